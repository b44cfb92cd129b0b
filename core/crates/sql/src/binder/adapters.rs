//! `ATTACH … ADAPTER`: checks the properties and the target. The host reads the files.

use tumblehop_data::Value;
use tumblehop_data::pattern::{Dialect, Pattern};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;
use tumblehop_names::keywords::is_among;

use super::scope::Scope;
use super::state::Binder;
use crate::syntax::tree::{self, ExprKind, Name};
use crate::{Adapter, AdapterFormat};

/// Where a property's value goes, by its type.
#[derive(Clone, Copy)]
enum Slot {
    Text(fn(&mut Adapter) -> &mut Option<String>),
    Pattern(fn(&mut Adapter) -> &mut Option<String>),
    Flag(fn(&mut Adapter) -> &mut bool),
    BlockSize,
    Delimiter,
}

/// Each property, and the one format that has it, if only one does.
const PROPERTIES: [(&str, Option<AdapterFormat>, Slot); 12] = [
    ("dir", None, Slot::Text(|adapter| &mut adapter.dir)),
    ("file", None, Slot::Text(|adapter| &mut adapter.file)),
    ("filePattern", None, Slot::Text(|adapter| &mut adapter.file_pattern)),
    ("safeOps", None, Slot::Flag(|adapter| &mut adapter.safe_ops)),
    ("skipDels", None, Slot::Flag(|adapter| &mut adapter.skip_deletes)),
    ("blockSize", None, Slot::BlockSize),
    ("dateFormat", None, Slot::Pattern(|adapter| &mut adapter.date_format)),
    ("timestampFormat", None, Slot::Pattern(|adapter| &mut adapter.timestamp_format)),
    ("matchStreamName", None, Slot::Flag(|adapter| &mut adapter.match_stream_name)),
    ("delimiter", Some(AdapterFormat::Delimited), Slot::Delimiter),
    ("hasHeader", Some(AdapterFormat::Delimited), Slot::Flag(|adapter| &mut adapter.has_header)),
    (
        "expectStreamNameOpcode",
        Some(AdapterFormat::Delimited),
        Slot::Flag(|adapter| &mut adapter.expect_stream_name_opcode),
    ),
];

/// SAP's adapters have these too. They do nothing at their defaults, which its editor writes out.
const OTHER_PROPERTIES: &str = "pollperiod repeatCount repeatField fieldCount propertyset";

impl Binder<'_> {
    pub(super) fn adapter(&mut self, written: &tree::Adapter) {
        let format = match &written.kind.text {
            kind if written.is_input && kind.eq_ignore_ascii_case("xml_in") => AdapterFormat::Xml,
            kind if written.is_input && kind.eq_ignore_ascii_case("dsv_in") => {
                AdapterFormat::Delimited
            }
            kind => {
                let message =
                    format!("The adapter `{}` of type {kind} is ignored.", written.name.text);
                let hint = "Only the input adapters xml_in and dsv_in run.";
                return self.report(
                    Diagnostic::warning(Code::Adapter, message)
                        .at(written.kind.span)
                        .with_hint(hint),
                );
            }
        };
        let (name, span, errors_before) =
            (written.name.text.clone(), written.span, self.error_count);
        let mut adapter =
            Adapter { name, format, span, block_size: 1, delimiter: b',', ..Adapter::default() };
        let mut given = [false; PROPERTIES.len()];
        for (name, value) in &written.properties {
            let Some(property) = self.property(format, name, value) else { continue };
            if core::mem::replace(&mut given[property], true) {
                let message = format!("`{}` is given twice.", name.text);
                self.error(Code::Adapter, name.span, &message, "Remove one of them.");
            } else if let Err(wanted) =
                set(&mut adapter, PROPERTIES[property].2, self.property_value(value))
            {
                let message =
                    format!("`{}` has a value of the wrong kind.", PROPERTIES[property].0);
                self.error(Code::Adapter, value.span, &message, &format!("It takes {wanted}."));
            }
        }
        if self.error_count == errors_before
            && let Some(input) = self.target(&written.target)
        {
            let date_columns = self.date_columns[input].clone();
            self.bound.adapters.push(Adapter { input, date_columns, ..adapter });
        }
    }

    /// A position in [`PROPERTIES`].
    fn property(
        &mut self,
        format: AdapterFormat,
        name: &Name,
        value: &tree::Expr,
    ) -> Option<usize> {
        // The properties of one format alone come last.
        let own =
            PROPERTIES.iter().take_while(|(_, only, _)| only.is_none_or(|only| only == format));
        let known: Vec<&str> = own.map(|(name, ..)| *name).collect();
        let found = names::find(&name.text, known.iter().copied()).position();
        if is_among(&name.text, OTHER_PROPERTIES) {
            if !is_among(self.source_text(value.span), "0 '-'") {
                self.unsupported(&format!("The property {}", name.text), "Remove it.", name.span);
            }
        } else if found.is_none() {
            self.report_unknown_name(Code::Adapter, "property", name, &known, "");
        }
        found
    }

    /// `None` after an error. A value that is not constant gives NULL, which no property accepts.
    fn property_value(&mut self, value: &tree::Expr) -> Option<Value> {
        if let ExprKind::Column { name, .. } = &*value.kind {
            return (!self.is_unparsed_name(name)).then_some(Value::Null);
        }
        self.scalar_without_errors(value, &Scope::default(), "a property")
            .and_then(|value| self.constant(&value))
    }

    fn target(&mut self, name: &Name) -> Option<usize> {
        let input = self.find_table(name).position().and_then(|table| self.tables[table].input);
        if input.is_none() && !self.is_unparsed_name(name) {
            let known: Vec<String> =
                self.bound.plan.inputs.iter().map(|input| input.name.clone()).collect();
            let known: Vec<&str> = known.iter().map(String::as_str).collect();
            self.report_unknown_name(
                Code::Adapter,
                "input",
                name,
                &known,
                "Declare it with CREATE INPUT WINDOW.",
            );
        }
        input
    }
}

/// The error says what the property takes.
fn set(adapter: &mut Adapter, slot: Slot, value: Option<Value>) -> Result<(), &'static str> {
    let Some(value) = value else { return Ok(()) };
    match (slot, value) {
        (Slot::Text(field), Value::Varchar(text)) => *field(adapter) = Some(text),
        (Slot::Text(_), _) => return Err("text in single quotes"),
        (Slot::Pattern(field), Value::Varchar(text))
            if Pattern::new(&text, Dialect::Strftime).is_some() =>
        {
            *field(adapter) = Some(text)
        }
        (Slot::Pattern(_), _) => return Err("a strftime pattern, such as '%Y-%m-%dT%H:%M:%S'"),
        (Slot::Flag(field), Value::Boolean(flag)) => *field(adapter) = flag,
        (Slot::Flag(_), _) => return Err("true or false, without quotes"),
        (Slot::BlockSize, Value::BigInt(size @ 1..)) => {
            adapter.block_size = usize::try_from(size).unwrap_or(usize::MAX)
        }
        (Slot::BlockSize, _) => return Err("a whole number of at least 1"),
        (Slot::Delimiter, Value::Varchar(text)) if text == "\\t" => adapter.delimiter = b'\t',
        (Slot::Delimiter, Value::Varchar(text))
            if text.len() == 1 && !text.contains(['"', '\n', '\r']) =>
        {
            adapter.delimiter = text.as_bytes()[0];
        }
        (Slot::Delimiter, _) => return Err("one ASCII character, such as ';' or '\\t'"),
    }
    Ok(())
}
