//! Prints values as `CAST` to VARCHAR and CSV output do. All of it parses back to the same value.

use core::fmt;

use chrono::Datelike;
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::calendar;
use tumblehop_windows::time::{DAY, HOUR, MILLISECOND, MINUTE, SECOND};

use super::{Cell, Pool, Type, Value};

/// Appends a cell's text. NULL has none.
pub fn write(out: &mut String, cell: Cell, ty: Type, pool: &Pool) {
    match ty {
        _ if cell.is_null() => {}
        Type::Varchar | Type::Nested(_) => out.push_str(pool.text(cell)),
        _ => value(out, &pool.value(cell, ty)),
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        value(&mut text, self);
        f.pad(&text)
    }
}

fn value(out: &mut String, value: &Value) {
    match *value {
        Value::Null => out.push_str("NULL"),
        Value::Boolean(value) => out.push_str(if value { "true" } else { "false" }),
        Value::BigInt(value) => padded(out, value, 1),
        Value::Double(value) => out.push_str(ryu_js::Buffer::new().format(value)),
        Value::Decimal { units, scale } => decimal(out, units, scale),
        Value::Varchar(ref text) | Value::Nested(ref text) => out.push_str(text),
        Value::Date(days) => date(out, days.saturating_mul(DAY)),
        Value::Timestamp(time) => {
            date(out, time);
            out.push(' ');
            clock(out, time.rem_euclid(DAY));
        }
        Value::Interval(micros) => interval(out, micros),
        Value::Months(months) => years_and_months(out, months),
    }
}

/// A number with at least `width` digits; at most 20.
pub(crate) fn padded(out: &mut String, number: i64, width: usize) {
    let (mut digits, mut rest) = ([b'0'; 20], number.unsigned_abs());
    let mut start = digits.len();
    while rest > 0 {
        start -= 1;
        digits[start] += (rest % 10) as u8;
        rest /= 10;
    }
    if number < 0 {
        out.push('-');
    }
    out.extend(digits[start.min(digits.len() - width)..].iter().map(|&digit| char::from(digit)));
}

fn decimal(out: &mut String, units: i128, scale: u8) {
    if units < 0 {
        out.push('-');
    }
    let start = out.len();
    digits(out, units.unsigned_abs());
    while out.len() - start <= usize::from(scale) {
        out.insert(start, '0');
    }
    if scale > 0 {
        out.insert(out.len() - usize::from(scale), '.');
    }
}

fn digits(out: &mut String, number: u128) {
    const CHUNK: u128 = 10_u128.pow(18);
    if number < CHUNK {
        padded(out, number as i64, 1);
    } else {
        digits(out, number / CHUNK);
        padded(out, (number % CHUNK) as i64, 18);
    }
}

fn date(out: &mut String, time: i64) {
    let date = calendar::date(time);
    padded(out, date.year().into(), 4);
    for part in [date.month(), date.day()] {
        out.push('-');
        padded(out, part.into(), 2);
    }
}

fn clock(out: &mut String, micros: i64) {
    padded(out, micros / HOUR, 2);
    for unit in [MINUTE, SECOND] {
        out.push(':');
        padded(out, micros / unit % 60, 2);
    }
    fraction(out, micros % SECOND);
}

/// The point and the digits of part of a second, without the zeros at their end.
pub(crate) fn fraction(out: &mut String, micros: i64) {
    if micros != 0 {
        out.push('.');
        padded(out, micros, 6);
        out.truncate(out.trim_end_matches('0').len());
    }
}

fn count(out: &mut String, count: i64, unit: &str) {
    padded(out, count, 1);
    out.push(' ');
    out.push_str(unit);
    if count != 1 {
        out.push('s');
    }
}

/// `1 day 02:00:00`, as PostgreSQL has it.
fn interval(out: &mut String, micros: i64) {
    let (days, rest) = (micros / DAY, micros % DAY);
    if days != 0 {
        count(out, days, "day");
        if rest == 0 {
            return;
        }
        out.push(' ');
    }
    if rest < 0 {
        out.push('-');
    }
    clock(out, rest.abs());
}

/// `1 year 2 mons`, as PostgreSQL has it.
fn years_and_months(out: &mut String, months: i64) {
    if months / 12 != 0 {
        count(out, months / 12, "year");
        if months % 12 == 0 {
            return;
        }
        out.push(' ');
    }
    count(out, months % 12, "mon");
}

/// A length of time for a sentence: `10 minutes`, `1 hour 30 minutes`, `4.9 seconds`.
pub fn duration(micros: i64) -> String {
    let mut out = String::from(if micros < 0 { "-" } else { "" });
    let mut rest = micros.saturating_abs();
    match rest {
        1..MILLISECOND => count(&mut out, rest, "microsecond"),
        MILLISECOND..SECOND if rest % MILLISECOND == 0 => {
            count(&mut out, rest / MILLISECOND, "millisecond");
        }
        _ => {
            for (length, unit) in [(DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")] {
                if rest >= length {
                    count(&mut out, rest / length, unit);
                    rest %= length;
                    if rest == 0 {
                        return out;
                    }
                    out.push(' ');
                }
            }
            padded(&mut out, rest / SECOND, 1);
            fraction(&mut out, rest % SECOND);
            out.push_str(if rest == SECOND { " second" } else { " seconds" });
        }
    }
    out
}
