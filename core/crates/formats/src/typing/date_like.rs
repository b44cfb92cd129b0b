//! Recognises numbers that would be read as a count from 1970, but were more likely written as a
//! date.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::keywords::quoted;
use tumblehop_windows::calendar;

/// What may follow the eight digits of the day: how many digits, and the whole pattern.
const PATTERNS: [(u32, &str); 5] = [
    (0, "yyyyMMdd"),
    (2, "yyyyMMddHH"),
    (4, "yyyyMMddHHmm"),
    (6, "yyyyMMddHHmmss"),
    (9, "yyyyMMddHHmmssSSS"),
];

/// A smaller number is not inferred to be a time unless the script sets `epoch_unit`.
pub const SMALLEST_EPOCH: f64 = 1e8;

/// The range of milliseconds from 1970 that overlaps no date of 1900 to 2099 written as digits.
pub const UNMISTAKABLE_MILLIS: (f64, f64) = (2.1e11, 1.9e13);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateLikeNumber {
    /// A date from 1900 to 2099 without separators, such as `20260304101530`, and its pattern.
    Digits(&'static str),
    /// A time from 1982 to 2064 as spreadsheets count it, in days from 1899-12-30.
    SerialDay,
}

impl DateLikeNumber {
    pub fn of(number: f64) -> Option<Self> {
        if (30_000.0..60_000.0).contains(&number) {
            return Some(Self::SerialDay);
        }
        let digits = number as i64;
        let &(places, pattern) = PATTERNS.iter().find(|(places, _)| {
            (19_000_101..21_000_000).contains(&(digits / 10_i64.pow(*places)))
        })?;
        let (day, clock) = (digits / 10_i64.pow(places), digits % 10_i64.pow(places));
        let clock = clock * 10_i64.pow(9 - places) / 1000;
        calendar::days((day / 10_000) as i32, (day / 100 % 100) as u32, (day % 100) as u32)?;
        let is_clock = clock / 10_000 < 24 && clock / 100 % 100 < 60 && clock % 100 < 60;
        (is_clock && digits as f64 == number).then_some(Self::Digits(pattern))
    }

    /// A noun phrase to follow "looks like" in a message.
    pub fn description(self) -> &'static str {
        match self {
            Self::Digits(_) => "a date written as digits",
            Self::SerialDay => "a spreadsheet's count of days",
        }
    }

    /// The SQL that makes a time of a column of such numbers.
    pub fn conversion(self, column: &str) -> String {
        let column = quoted(column);
        match self {
            Self::Digits(pattern) => {
                format!("TO_TIMESTAMP(CAST({column} AS VARCHAR), '{pattern}')")
            }
            // Rounded, since 10:00 is saved as a fraction that may be just short of it.
            Self::SerialDay => format!("TO_TIMESTAMP(ROUND(({column} - 25569) * 86400))"),
        }
    }
}
