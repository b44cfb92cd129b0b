//! Warnings for values that convert without error, but may have been meant otherwise.

use alloc::collections::BTreeMap;

use tumblehop_data::Cell;
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::keywords::quoted;

use super::date_like::DateLikeNumber;
use crate::raw_value::RawValue;

/// The most values of one key column whose spelling is remembered.
const MAX_SPELLINGS: usize = 1 << 16;

#[derive(Clone, Debug)]
pub enum AmbiguityWarning {
    /// A number like `1.234` among semicolons, with no other number to go by.
    DecimalPoint,
    /// A number that is read as milliseconds from 1970.
    DateLike(DateLikeNumber),
    /// A key that is the same number as an earlier one, which was spelt like this.
    RespeltKey(Box<str>),
}

impl AmbiguityWarning {
    /// Each is reported once for a field.
    pub const KINDS: [&'static str; 3] = ["decimal point", "like a date", "respelt key"];

    pub fn kind(&self) -> &'static str {
        Self::KINDS[match self {
            Self::DecimalPoint => 0,
            Self::DateLike(_) => 1,
            Self::RespeltKey(_) => 2,
        }]
    }

    pub fn warning(&self, raw: RawValue, field: &str, place: &str) -> Diagnostic {
        let (problem, hint) = match self {
            Self::DecimalPoint => (
                "is read with a decimal point, which could also separate thousands".into(),
                "If it does, remove the thousands separators.".into(),
            ),
            Self::DateLike(date) => (
                format!("is read as milliseconds from 1970, but looks like {}", date.description()),
                format!(
                    "Leave the column a number, and compute the time in a subquery with `{}`. \
                     If it is milliseconds, start the script with `SET epoch_unit = 'ms';`.",
                    date.conversion(field)
                ),
            ),
            Self::RespeltKey(earlier) => (
                format!("is the same number as the earlier '{earlier}', so the two are one key"),
                format!(
                    "To keep them apart, declare the input with CREATE TABLE and the column as `{} VARCHAR`.",
                    quoted(field)
                ),
            ),
        };
        let message = format!("The value {} in column {field}, {place}, {problem}.", raw.excerpt());
        Diagnostic::warning(Code::Data, message).with_hint(hint)
    }
}

/// How each number in a key column was first written. `1.1` and `1.10` may be two versions.
#[derive(Clone, Default)]
pub struct KeySpellings(BTreeMap<i64, Box<str>>);

impl KeySpellings {
    pub fn check(&mut self, number: Cell, written: &str) -> Option<AmbiguityWarning> {
        if let Some(earlier) = self.0.get(&number.0) {
            return (**earlier != *written).then(|| AmbiguityWarning::RespeltKey(earlier.clone()));
        }
        // Longer text has lost digits, and is no key that anyone typed.
        if self.0.len() < MAX_SPELLINGS && written.len() <= 32 {
            self.0.insert(number.0, written.into());
        }
        None
    }
}
