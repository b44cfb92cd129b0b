//! Parses units of time, and intervals in words, in SQL's compound forms and in ISO 8601.

use tumblehop_names::is_listed;
use tumblehop_windows::time::{
    DAY, HOUR, LONGEST, LONGEST_IN_MONTHS, MILLISECOND, MINUTE, SECOND, WEEK,
};

use super::{Scanner, Unit, decimal};
use crate::Value;

/// Why text is no interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntervalError {
    Unreadable,
    /// Longer than the range of time.
    TooLong,
    /// It has both months and a fixed length, as `1 month 2 days` does.
    Mixed,
}

impl IntervalError {
    /// The end of a sentence that starts with the interval.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Unreadable => "is not an interval",
            Self::TooLong => "is longer than the range of time",
            Self::Mixed => "mixes months with days or shorter units",
        }
    }
}

type Result<T> = core::result::Result<T, IntervalError>;
use IntervalError::Unreadable;

const YEAR: Unit = Unit::Months(12);
const MONTH: Unit = Unit::Months(1);
/// Amounts are read to this many places: exact to the microsecond even in weeks.
const PLACES: u8 = 13;

const UNITS: [(&str, Unit); 13] = [
    ("microsecond microsec micro usec us", Unit::Fixed(1)),
    ("millisecond millisec milli msec ms", Unit::Fixed(MILLISECOND)),
    ("second sec s", Unit::Fixed(SECOND)),
    ("minute min m", Unit::Fixed(MINUTE)),
    ("hour hr h", Unit::Fixed(HOUR)),
    ("day d", Unit::Fixed(DAY)),
    ("week wk w", Unit::Fixed(WEEK)),
    ("month mon mo", MONTH),
    ("quarter qtr", Unit::Months(3)),
    ("year yr y", YEAR),
    ("decade", Unit::Months(120)),
    ("century centuries", Unit::Months(1200)),
    ("millennium millennia", Unit::Months(12_000)),
];

/// The unit that a word names, in any case, singular or plural.
pub fn unit(word: &str) -> Option<Unit> {
    let singular = word.strip_suffix(['s', 'S']).unwrap_or(word);
    let is_named = |names| {
        is_listed(word, names, b' ') || (singular.len() > 1 && is_listed(singular, names, b' '))
    };
    UNITS.iter().find(|(names, _)| is_named(names)).map(|&(_, unit)| unit)
}

/// `1 hour 30 minutes`, `90s`, `1h30m`, `1 day 02:00:00`, `1 02:00:00` or `PT1H30M`. A sign
/// belongs to the amount that it stands before, as in PostgreSQL.
pub fn interval(text: &str) -> Result<Value> {
    let scanner = &mut Scanner(text.trim());
    if scanner.eat(b'P') {
        return iso(scanner);
    }
    let mut sum = Sum::default();
    while !scanner.is_done() {
        let sign = scanner.sign().unwrap_or(1);
        let mut ahead = *scanner;
        let count = amount(&mut ahead)?;
        let is_clock = ahead.peek() == Some(b':');
        ahead.spaces();
        if let Some(unit) = unit(ahead.word()) {
            sum.add(count * i128::from(sign), unit)?;
            *scanner = ahead;
        } else {
            let first = Unit::Fixed(if is_clock { HOUR } else { DAY });
            // A number alone could be seconds, as in PostgreSQL, or milliseconds, as in JavaScript.
            if !scanner.0.contains(':') {
                return Err(Unreadable);
            }
            sum.add_fields(scanner, sign, first, Unit::Fixed(SECOND))?;
        }
        scanner.eat(b',');
        scanner.spaces();
    }
    sum.value()
}

/// The text of `INTERVAL '0.5' SECOND` or `INTERVAL '1:30' HOUR TO MINUTE`.
pub fn interval_in(text: &str, from: Unit, to: Option<Unit>) -> Result<Value> {
    let (mut sum, scanner) = (Sum::default(), &mut Scanner(text.trim()));
    let sign = scanner.sign().unwrap_or(1);
    scanner.spaces();
    let last = sum.add_fields(scanner, sign, from, to.unwrap_or(from))?;
    // `'30' MINUTE TO SECOND` is minutes to some engines and seconds to others.
    let is_clear = last != from || to.is_none_or(|to| to == from);
    if scanner.is_done() && is_clear { sum.value() } else { Err(Unreadable) }
}

fn iso(scanner: &mut Scanner) -> Result<Value> {
    let (mut sum, mut in_time) = (Sum::default(), false);
    while !scanner.is_done() {
        in_time |= scanner.eat(b'T');
        let count = i128::from(scanner.sign().unwrap_or(1)) * amount(scanner)?;
        let unit = match scanner.one_of(if in_time { b"HMS" } else { b"YMWD" }) {
            Some(b'M') if !in_time => Some(MONTH),
            letter => letter.and_then(|letter| unit(char::from(letter).encode_utf8(&mut [0; 4]))),
        };
        sum.add(count, unit.ok_or(Unreadable)?)?;
    }
    sum.value()
}

/// An unsigned number, to [`PLACES`] places.
fn amount(scanner: &mut Scanner) -> Result<i128> {
    let start = scanner.0;
    let mut digits = scanner.digits().len();
    if scanner.eat(b'.') {
        digits += scanner.digits().len();
    }
    let error = if digits == 0 { Unreadable } else { IntervalError::TooLong };
    decimal(&start[..start.len() - scanner.0.len()], PLACES).ok_or(error)
}

/// The terms so far, to [`PLACES`] places. A kind that has had no term is `None`.
#[derive(Default)]
struct Sum {
    micros: Option<i128>,
    months: Option<i128>,
}

impl Sum {
    const ONE: i128 = 10_i128.pow(PLACES as u32);

    fn add(&mut self, count: i128, unit: Unit) -> Result<()> {
        let (total, length) = match unit {
            Unit::Fixed(length) => (self.micros.get_or_insert(0), length),
            Unit::Months(length) => (self.months.get_or_insert(0), length),
        };
        let sum = count.checked_mul(length.into()).and_then(|term| total.checked_add(term));
        *total = sum.ok_or(IntervalError::TooLong)?;
        Ok(())
    }

    /// Adds the fields of `1 02:30:00` or `1-6`, from `unit` to at most `last`. Returns the unit of
    /// the last one that was present.
    fn add_fields(
        &mut self,
        text: &mut Scanner,
        sign: i64,
        mut unit: Unit,
        last: Unit,
    ) -> Result<Unit> {
        let mut count = amount(text)?;
        loop {
            self.add(count * i128::from(sign), unit)?;
            let (separator, next, limit) = match unit {
                _ if unit == last => return Ok(unit),
                Unit::Fixed(DAY) => (b' ', Unit::Fixed(HOUR), 24),
                Unit::Fixed(HOUR) => (b':', Unit::Fixed(MINUTE), 60),
                Unit::Fixed(MINUTE) => (b':', Unit::Fixed(SECOND), 60),
                YEAR => (b'-', MONTH, 12),
                _ => return Err(Unreadable),
            };
            let is_whole = count % Self::ONE == 0;
            if !text.eat(separator) {
                return if is_whole { Ok(unit) } else { Err(Unreadable) };
            }
            (unit, count) = (next, amount(text)?);
            if !is_whole || count >= limit * Self::ONE {
                return Err(Unreadable);
            }
        }
    }

    fn value(self) -> Result<Value> {
        let whole = |total: i128, longest: i64| {
            let rounded = (total.unsigned_abs() + Self::ONE as u128 / 2) / Self::ONE as u128;
            let length = i64::try_from(rounded).ok().filter(|&length| length <= longest);
            length.map(|length| length * total.signum() as i64).ok_or(IntervalError::TooLong)
        };
        match (self.micros, self.months) {
            (None, None) => Err(Unreadable),
            (Some(micros), None | Some(0)) => whole(micros, LONGEST).map(Value::Interval),
            (None | Some(0), Some(months)) if months % Self::ONE == 0 => {
                whole(months, LONGEST_IN_MONTHS).map(Value::Months)
            }
            _ => Err(IntervalError::Mixed),
        }
    }
}
