//! Builds the message and hint for each [`ConversionError`].

use tumblehop_data::{Field, Type, parse};
use tumblehop_diagnostics::SettingNames;
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::keywords::quoted;
use tumblehop_windows::{DateOrder, EpochUnit};

use super::conversion_error::ConversionError;
use super::convert::ColumnConverter;
use super::date_like::DateLikeNumber;
use crate::raw_value::RawValue;

impl ConversionError {
    /// `declaration` is the statement that would fix the input's types, if they are inferred.
    pub fn to_diagnostic(
        self,
        raw: RawValue,
        field: &str,
        place: &str,
        converter: &ColumnConverter,
        declaration: &str,
        setting_names: SettingNames,
    ) -> Diagnostic {
        let ty = converter.ty;
        let (problem, hint) = match self {
            Self::InvalidValue => {
                let message =
                    format!("The value in column {field}, {place}, is {}.", raw.to_value());
                return Diagnostic::error(Code::Data, message)
                    .with_hint(match raw {
                        RawValue::Unsupported(_) => "No SQL type here holds it. Convert it to text first, or leave the column unread.",
                        _ => "Give text, a number, a boolean, a valid date or null.",
                    });
            }
            Self::Unreadable => (format!("can't be read as {ty}"), format_hint(raw, converter)),
            Self::Fraction => (
                format!("is not a whole number, as {ty} needs"),
                "Declare the column as DOUBLE or DECIMAL.".to_string(),
            ),
            Self::TooManyPlaces => (format!("would be rounded as {ty}"), String::new()),
            Self::OutOfRange => (format!("is outside the range of {ty}"), String::new()),
            Self::Code => {
                (format!("is a code that would lose its spelling as {ty}"), String::new())
            }
            Self::Untyped => {
                ("is in a column whose type could not be inferred".to_string(), String::new())
            }
            Self::AmbiguousDateOrder => (
                "may have the day or the month first".to_string(),
                "Start the script with `SET date_order = 'dmy';` or `SET date_order = 'mdy';`."
                    .to_string(),
            ),
            Self::ConflictingDateOrder => {
                let first =
                    if converter.order == Some(DateOrder::DayFirst) { "day" } else { "month" };
                (
                    format!("does not have the {first} first, as the column's dates do"),
                    "A column has one order: that of date_order, or else of its first date that shows one.".to_string(),
                )
            }
            Self::AmbiguousDecimalMark => (
                "may have a decimal mark or a thousands separator".to_string(),
                "Write the numbers with a decimal point and without thousands separators."
                    .to_string(),
            ),
            Self::LikelyEpochUnit(unit) => (
                format!(
                    "looks like {} from 1970, but without epoch_unit a number is milliseconds",
                    unit.plural()
                ),
                unit_hint(raw, field, unit),
            ),
            Self::NotAnObject | Self::NotAnArray => (
                format!("is not an {}", if self == Self::NotAnArray { "array" } else { "object" }),
                "Where the shape varies, use JSON_VALUE, which gives NULL for another shape."
                    .to_string(),
            ),
            Self::InvalidJson => (
                "is not valid JSON".to_string(),
                "To read what is valid and skip the rest, use JSON_VALUE.".to_string(),
            ),
            Self::TooDeep => {
                ("nests deeper than the limit of 200 levels".to_string(), "Flatten it.".to_string())
            }
            Self::TooLong => (
                "passes the limit of 1,000,000 elements or 32 MB".to_string(),
                "Spread it over several rows.".to_string(),
            ),
            Self::AmbiguousField => (
                "is in one of two fields that both match the column when case is ignored"
                    .to_string(),
                "Spell the column exactly as the field that it should read.".to_string(),
            ),
            Self::UnknownOperation => (
                "is not an operation".to_string(),
                "Write insert, update, delete, upsert or safedelete, or i, u, d, p or s."
                    .to_string(),
            ),
            Self::UnexpectedOperation => (
                "sets the row's operation, which this call does not allow".to_string(),
                format!(
                    "Remove the field, or use {} to let each row say its operation.",
                    setting_names.get(Setting::ApplyCall)
                ),
            ),
            Self::InvalidArrival => (
                "is not a time of arrival".to_string(),
                "Write a timestamp, a number of milliseconds, or text such as 4.9s.".to_string(),
            ),
        };
        let is_about_type = matches!(
            self,
            Self::Unreadable
                | Self::Fraction
                | Self::TooManyPlaces
                | Self::OutOfRange
                | Self::Code
                | Self::Untyped
        );
        let hint = if converter.is_inferred && is_about_type && (ty != Type::Timestamp) {
            format!("The input's first rows settled its types. Declare them instead: {declaration}")
        } else if converter.is_inferred && is_about_type {
            format!("{hint} If the column holds other values too, declare the input: {declaration}")
        } else {
            hint
        };
        let error = Diagnostic::error(
            if matches!(self, Self::TooDeep | Self::TooLong) { Code::Limit } else { Code::Data },
            format!("The value {} in column {field}, {place}, {problem}.", raw.excerpt()),
        );
        if hint.is_empty() { error } else { error.with_hint(hint.trim_start()) }
    }
}

fn unit_hint(raw: RawValue, field: &str, unit: EpochUnit) -> String {
    let setting = format!("`SET epoch_unit = '{}';`", unit.symbol());
    match parse::double(&raw.to_value().to_string()).and_then(DateLikeNumber::of) {
        Some(date) => format!(
            "If it is {}, compute the time in a subquery with `{}`. If not, start the script with {setting}.",
            date.description(),
            date.conversion(field),
        ),
        None => format!("Start the script with {setting}, or with 'ms' if it is milliseconds."),
    }
}

fn format_hint(raw: RawValue, converter: &ColumnConverter) -> String {
    if let Some(pattern) = &converter.pattern {
        return format!("The adapter reads this column as '{}'.", pattern.1);
    }
    match converter.ty {
        ty if ty.element().is_some() => "Write a JSON array, such as [1, 2].",
        Type::Nested(_) => "Write a JSON object, such as {\"a\": 1}.",
        _ if matches!(raw, RawValue::Nested(_)) => {
            "An object or array is read as a ROW, MAP or ARRAY, or as VARCHAR, which holds its JSON."
        }
        Type::Timestamp | Type::Date => "Write a date that exists, such as 2026-03-04 10:15:00.",
        Type::Boolean => "Write true or false.",
        Type::Interval | Type::Months => "Write a length of time such as 90s or 3 months.",
        _ => {
            "Write a number such as 1234.5, with no unit. A missing value is an empty cell or NULL."
        }
    }
    .to_string()
}

/// The type that would hold the value that failed as well as the values of type `ty`.
pub fn widened(ty: Type, error: ConversionError) -> Type {
    if ty.is_number()
        && matches!(
            error,
            ConversionError::Fraction
                | ConversionError::TooManyPlaces
                | ConversionError::OutOfRange
        )
    {
        Type::Double
    } else {
        Type::Varchar
    }
}

/// The `CREATE TABLE` that declares these columns.
pub fn declaration(input: &str, columns: &[Field]) -> String {
    let column = |column: &Field| {
        format!(
            "{} {}",
            quoted(&column.name),
            if column.ty == Type::Null { Type::Varchar } else { column.ty }
        )
    };
    format!(
        "CREATE TABLE {} ({});",
        quoted(input),
        columns.iter().map(column).collect::<Vec<_>>().join(", ")
    )
}
