//! Chooses an input's format, and builds the schema that reads its sample in that format.

use tumblehop_data::Type;
use tumblehop_windows::EpochUnit;

use super::conversion::Conversion;
use super::layout::{Format, Layout};
use super::schema::TableSchema;
use crate::differences;
use crate::writer::Writer;

impl Writer<'_> {
    pub fn table_schema(&mut self, position: usize) -> TableSchema {
        let (input, sample) = (&self.plan.inputs[position], &self.samples[position]);
        let own = match sample.layout.format {
            Some(Format::Csv { .. }) => Some("csv"),
            Some(Format::Json | Format::Rows) => Some("json"),
            Some(Format::Other(_)) | None => None,
        };
        let format = self.target.format.as_deref().or(own).unwrap_or("json");
        let unwritten = Layout::empty(input);
        let layout = if own == Some(format) { &sample.layout } else { &unwritten };
        match &sample.layout.format {
            Some(other) if own != Some(format) => self.note_other_format(input, other, format),
            _ => self.note_format_problems(input, layout),
        }

        let conversions = input.columns.iter().enumerate().map(|(at, column)| Conversion {
            ty: column.ty,
            has_microseconds: sample.has_microseconds[at],
            value_formats: &layout.value_formats[at],
            epoch_unit: self.bound.time_options.epoch_unit.unwrap_or(EpochUnit::Millis),
            header: None,
            is_data: None,
            // Objects say nothing of how their files will be written.
            accepts_text_time: layout.format == Some(Format::Rows),
        });
        let mut conversions: Vec<_> = conversions.collect();
        let columns: Vec<&str> = input.columns.iter().map(|column| column.name.as_str()).collect();
        let mut schema = TableSchema::default();
        schema.options.push(("format", format.into()));
        let stored = match &layout.format {
            Some(Format::Csv { delimiter, header }) => {
                schema.set_csv_options(*delimiter, layout.has_padding);
                schema.store_by_position(&columns, &layout.fields, header, &mut conversions)
            }
            _ => schema.store_by_name(&columns, &layout.fields, &conversions),
        };
        for ((name, stored), conversion) in columns.iter().zip(&stored).zip(&conversions) {
            schema.add_converted(name, stored, conversion);
        }

        if format == "csv" {
            schema.options.push(("csv.null-literal", String::new()));
            if input.columns.iter().any(|column| column.ty == Type::Varchar) {
                self.note_once(&differences::EMPTY_TEXT, input.span);
            }
        }
        if schema.is_data.is_some() {
            self.note(&differences::HEADER, input.span);
        }
        if conversions.iter().any(Conversion::is_lenient) {
            self.note_once(&differences::LENIENT_CASTS, input.span);
        }
        schema
    }
}
