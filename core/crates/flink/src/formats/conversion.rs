//! The expression that makes a column's value from a field which Flink's formats can't type.
//!
//! Each uses `CAST`, which stops the job at a bad value. `TO_TIMESTAMP` would make it NULL.

use tumblehop_data::Type;
use tumblehop_formats::RawValue;
use tumblehop_windows::EpochUnit;

use super::value_formats::ValueFormats;
use crate::sql::{self, Precedence, Sql};

/// An offset at the end of a time. What comes before it tells it from the day of a date.
const OFFSET: &str = r"'(?<=.{16}) ?([+-]\d\d(:?\d\d)?)$'";

pub struct Conversion<'a> {
    pub ty: Type,
    pub has_microseconds: bool,
    pub value_formats: &'a ValueFormats,
    pub epoch_unit: EpochUnit,
    /// The header's cell, which Flink reads as a value of the column.
    pub header: Option<&'a str>,
    /// The condition that a row is not the header, where its cell alone does not tell.
    pub is_data: Option<Sql>,
    /// Whether times may come as text even if the sample has only numbers.
    pub accepts_text_time: bool,
}

impl Conversion<'_> {
    /// The type that the field is stored as, if that is not the column's own.
    pub fn stored_type(&self) -> Option<&'static str> {
        let ValueFormats { needs_cast, has_null_word, .. } = *self.value_formats;
        if self.stores_epoch() {
            Some(self.epoch_type())
        } else {
            (needs_cast || has_null_word || (self.header.is_some() && !self.is_text()))
                .then_some("STRING")
        }
    }

    /// The column's value, from a field of the stored type.
    pub fn value(&self, field: Sql) -> Sql {
        if self.stores_epoch() {
            return self.as_column_type(self.epoch_time(&field));
        }
        let (is_text, value_formats) = (self.is_text(), self.value_formats);
        let mut text = field;
        if let Some(is_data) = &self.is_data {
            text = Sql::atom(format!("CASE WHEN {is_data} THEN {text} END"));
        } else if let Some(header) = self.header.filter(|_| !is_text) {
            text = null_if(&text, header);
        }
        if value_formats.has_null_word {
            text = null_if(&text, "NULL");
        }
        if value_formats.has_spaces {
            text = null_if(&Sql::atom(format!("TRIM({text})")), "");
        }
        match self.ty {
            _ if is_text => text,
            Type::Date if !value_formats.needs_cast => text.cast("DATE"),
            Type::Timestamp | Type::Date => self.as_column_type(self.time(&text)),
            ty => text.cast(&sql::type_name(ty)),
        }
    }

    /// Whether the conversion has a cast that may change a bad value instead of failing.
    pub fn is_lenient(&self) -> bool {
        let is_exact = matches!(self.ty, Type::BigInt | Type::Interval | Type::Decimal { .. });
        self.value_formats.has_epoch || (is_exact && self.stored_type().is_some())
    }

    /// Whether the header's cell is spelt as a value may be, as `2026` or `y` is.
    pub fn is_header_a_value(&self) -> bool {
        let mut formats = ValueFormats::default();
        formats.add(self.header.map_or(RawValue::Null, RawValue::Untyped), self.ty, None);
        self.header.is_some() && formats.unreadable.is_none()
    }

    pub fn is_text(&self) -> bool {
        matches!(self.ty, Type::Varchar | Type::Null)
    }

    fn reads_text_time(&self) -> bool {
        self.accepts_text_time || self.value_formats.has_text_time
    }

    fn stores_epoch(&self) -> bool {
        let ValueFormats { has_epoch, has_spaces, has_null_word, .. } = *self.value_formats;
        has_epoch
            && !(self.reads_text_time() || has_spaces || has_null_word || self.header.is_some())
    }

    /// Seconds may have a fraction in later rows, which a BIGINT would drop silently.
    fn has_fraction(&self) -> bool {
        self.value_formats.has_fractional_epoch || self.epoch_unit == EpochUnit::Seconds
    }

    fn epoch_type(&self) -> &'static str {
        if self.has_fraction() { "DECIMAL(28, 9)" } else { "BIGINT" }
    }

    fn precision(&self) -> u32 {
        if self.has_microseconds { 6 } else { 3 }
    }

    fn as_timestamp(&self, value: &Sql) -> Sql {
        value.cast(&format!("TIMESTAMP({})", self.precision()))
    }

    fn as_column_type(&self, time: Sql) -> Sql {
        if self.ty == Type::Date { time.as_date() } else { time }
    }

    fn time(&self, text: &Sql) -> Sql {
        let from_number = || self.epoch_time(&text.cast(self.epoch_type()));
        match (self.value_formats.has_epoch, self.reads_text_time()) {
            (false, _) => self.iso_time(text),
            (true, false) => from_number(),
            (true, true) => Sql::atom(format!(
                "CASE WHEN {text} LIKE '____-%' THEN {} ELSE {} END",
                self.iso_time(text),
                from_number()
            )),
        }
    }

    /// Flink casts only `2026-03-14` and `2026-03-14 09:00:00.250`, so the text is made into that.
    fn iso_time(&self, text: &Sql) -> Sql {
        let mut local = text.text.clone();
        if self.value_formats.has_t_or_z {
            local = format!("REPLACE(REPLACE({local}, 'T', ' '), 'Z', '')");
        }
        if self.value_formats.has_offset {
            local = format!("REGEXP_REPLACE({local}, {OFFSET}, '')");
        }
        if self.value_formats.lacks_seconds {
            local = format!("REGEXP_REPLACE({local}, '(?<=^.{{16}})$', ':00')");
        }
        let local = self.as_timestamp(&Sql::atom(local));
        if !self.value_formats.has_offset {
            return local;
        }
        // As a number, -03:30 is -330.
        let offset = format!("COALESCE(REGEXP_EXTRACT({text}, {OFFSET}, 1), '+00')");
        let offset = format!("CAST(RPAD(REPLACE({offset}, ':', ''), 5, '0') AS INT)");
        let minutes = format!("{offset} / 100 * -60 - MOD({offset}, 100)");
        self.as_timestamp(&Sql::atom(format!("TIMESTAMPADD(MINUTE, {minutes}, {local})")))
    }

    fn epoch_time(&self, count: &Sql) -> Sql {
        let given: u32 = match self.epoch_unit {
            EpochUnit::Seconds => 0,
            EpochUnit::Millis => 3,
            EpochUnit::Micros => 6,
            EpochUnit::Nanos => 9,
        };
        let precision = self.precision();
        let factor = Sql::atom(10_u32.pow(given.abs_diff(precision)).to_string());
        let operator = if given < precision { "*" } else { "/" };
        let mut count = count.clone();
        if given != precision {
            count = count.infix(Precedence::Product, operator, &factor);
        }
        if self.has_fraction() {
            count = count.rounded();
        }
        self.as_timestamp(&Sql::atom(format!("TO_TIMESTAMP_LTZ({count}, {precision})")))
    }
}

fn null_if(text: &Sql, word: &str) -> Sql {
    Sql::atom(format!("NULLIF({text}, {})", sql::text(word)))
}
