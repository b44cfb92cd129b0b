//! Lays rows of values out as the columns that the loader takes from any host.

use core::sync::atomic::{AtomicU32, Ordering};

use alloc::borrow::Cow;

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{BATCH_RECORDS, Column, HostType, Kind, Kinds, RecordError, Rows};

/// A double holds every whole number up to this.
const MOST_EXACT: u64 = 1 << 53;

pub struct ValueRows<'a, R> {
    names: Vec<String>,
    rows: &'a [R],
    /// By field. `None` if its values are of several types, or all NULL.
    types: Vec<Option<Type>>,
    next_row: usize,

    // The current batch.
    /// By field, each value's kind and its number.
    columns: Vec<(Vec<u8>, Vec<f64>)>,
    texts: Vec<Cow<'a, str>>,
    dictionary: u32,
    errors: Vec<(usize, RecordError)>,
}

impl<'a, R: AsRef<[Value]>> ValueRows<'a, R> {
    pub fn new(names: &[&str], rows: &'a [R]) -> Self {
        let type_of = |field| common_type(rows.iter().filter_map(|row| row.as_ref().get(field)));
        Self {
            names: names.iter().map(|name| name.to_string()).collect(),
            rows,
            types: (0..names.len()).map(type_of).collect(),
            next_row: 0,
            columns: vec![Default::default(); names.len()],
            texts: Vec::new(),
            dictionary: 0,
            errors: Vec::new(),
        }
    }
}

/// A nested value is JSON text to an input, as it is from any host.
fn type_of(value: &Value) -> Type {
    match value.ty() {
        Type::Decimal { scale, .. } => Type::Decimal { precision: 38, scale },
        Type::Nested(_) => Type::Varchar,
        ty => ty,
    }
}

fn common_type<'a>(values: impl Iterator<Item = &'a Value>) -> Option<Type> {
    let mut types = values.map(type_of).filter(|&ty| ty != Type::Null);
    let first = types.next()?;
    types.try_fold(first, |common, ty| match (common, ty) {
        (Type::Decimal { scale: most, .. }, Type::Decimal { scale, .. }) => {
            Some(if scale > most { ty } else { common })
        }
        _ => (ty == common).then_some(ty),
    })
}

/// What a double can't hold exactly goes to `texts`.
fn encode<'a>(value: &'a Value, texts: &mut Vec<Cow<'a, str>>) -> (Kind, f64) {
    let (kind, text) = match *value {
        Value::Null => return (Kind::Null, 0.0),
        Value::Boolean(value) => return (Kind::Boolean, value.into()),
        Value::Double(number) => return (Kind::Number, number),
        Value::BigInt(number) if number.unsigned_abs() <= MOST_EXACT => {
            return (Kind::Integer, number as f64);
        }
        Value::Timestamp(time) if time.unsigned_abs() <= MOST_EXACT => {
            return (Kind::Micros, time as f64);
        }
        Value::Varchar(ref text) => (Kind::Text, Cow::Borrowed(text.as_str())),
        Value::BigInt(_) | Value::Decimal { .. } => (Kind::Digits, value.to_string().into()),
        _ => (Kind::Text, value.to_string().into()),
    };
    texts.push(text);
    (kind, (texts.len() - 1) as f64)
}

impl<R: AsRef<[Value]>> Rows for ValueRows<'_, R> {
    fn rewind(&mut self) {
        self.next_row = 0;
    }

    fn advance(&mut self) -> Result<Option<usize>> {
        // Each batch numbers its texts anew, and an input remembers codes from call to call.
        static NEXT_DICTIONARY: AtomicU32 = AtomicU32::new(1);
        self.dictionary = NEXT_DICTIONARY.fetch_add(1, Ordering::Relaxed);
        let rest = &self.rows[self.next_row..];
        let rows = &rest[..rest.len().min(BATCH_RECORDS)];
        self.next_row += rows.len();
        self.texts.clear();
        for (field, (kinds, numbers)) in self.columns.iter_mut().enumerate() {
            kinds.clear();
            numbers.clear();
            for row in rows {
                let (kind, number) =
                    encode(row.as_ref().get(field).unwrap_or(&Value::Null), &mut self.texts);
                kinds.push(kind as u8);
                numbers.push(number);
            }
        }
        let widths = rows.iter().map(|row| row.as_ref().len()).enumerate();
        let errors = widths.filter(|&(_, width)| width != self.names.len()).map(|(row, width)| {
            let problem = format!("has {width} values for {} names", self.names.len());
            (
                row,
                RecordError::new(Span::default(), problem)
                    .hint("Use Value::Null where there is none."),
            )
        });
        self.errors = errors.collect();
        Ok(Some(rows.len()))
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn column(&self, field: usize) -> Column<'_> {
        let (kinds, values) = &self.columns[field];
        let host_type = self.types[field].map(|ty| HostType { ty, unit: None });
        Column { kinds: Kinds::Each(kinds), values, host_type }
    }

    fn text(&self, code: u32) -> &str {
        self.texts.get(code as usize).map_or("", |text| text)
    }

    fn dictionary(&self) -> u32 {
        self.dictionary
    }

    fn record_errors(&self) -> &[(usize, RecordError)] {
        &self.errors
    }
}
