//! Times, counts and lists as people read them.

use chrono::{DateTime, Datelike, Timelike};
use serde::{Deserialize, Serialize};
use tumblehop_data::Value;
use tumblehop_diagnostics::Span;
use tumblehop_windows::calendar::MONTH_NAMES;
use tumblehop_windows::time::{DAY, HOUR, MINUTE, SECOND};
use tumblehop_windows::window::Window;

pub use tumblehop_data::print::duration;

/// How the times of one axis are written: as briefly as tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeStyle {
    /// "7.5 s", for a clock that starts from zero.
    Elapsed,
    /// "10:04", for times within this day, counted from 1970.
    Day(i64),
    /// "2026-03-04 10:04".
    Calendar,
}

impl TimeStyle {
    pub fn covering(first: i64, last: i64) -> Self {
        let day = first.div_euclid(DAY);
        if day == last.div_euclid(DAY) { Self::Day(day) } else { Self::Calendar }
    }

    pub fn format(self, time: i64) -> String {
        match self {
            Self::Elapsed => format!("{} s", seconds(time)),
            Self::Day(day) if time.div_euclid(DAY) == day => time_of_day(time, false),
            Self::Day(day) if time == (day + 1) * DAY => "24:00".into(),
            _ => format!("{} {}", date(time), time_of_day(time, false)),
        }
    }

    /// "[10:00, 10:05)": the start is in and the end is out.
    pub fn window(self, window: Window) -> String {
        let (start, day) = (self.format(window.start), window.start.div_euclid(DAY));
        // A date is said once.
        let is_within_day = self == Self::Calendar && window.end.div_euclid(DAY) == day;
        format!(
            "[{start}, {})",
            if is_within_day { Self::Day(day) } else { self }.format(window.end)
        )
    }
}

/// With the date and the seconds, whatever they are.
pub fn timestamp(time: i64) -> String {
    format!("{} {}", date(time), time_of_day(time, true))
}

pub fn date(time: i64) -> String {
    let at = DateTime::from_timestamp_micros(time).unwrap_or_default();
    format!("{:04}-{:02}-{:02}", at.year(), at.month(), at.day())
}

/// "4 March 2026", which nobody can misread.
pub fn date_in_words(time: i64) -> String {
    let at = DateTime::from_timestamp_micros(time).unwrap_or_default();
    format!("{} {} {}", at.day(), MONTH_NAMES[at.month0() as usize], at.year())
}

pub fn time_of_day(time: i64, with_seconds: bool) -> String {
    let at = DateTime::from_timestamp_micros(time).unwrap_or_default();
    let minutes = format!("{:02}:{:02}", at.hour(), at.minute());
    match time.rem_euclid(MINUTE) {
        0 if !with_seconds => minutes,
        rest => format!("{minutes}:{}{}", if rest < 10 * SECOND { "0" } else { "" }, seconds(rest)),
    }
}

/// Microseconds as seconds, with no more digits than they need.
pub fn seconds(micros: i64) -> String {
    let (sign, size) = (if micros < 0 { "-" } else { "" }, micros.abs());
    let text = format!("{sign}{}.{:06}", size / SECOND, size % SECOND);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

/// The largest unit that divides a length, as its count, SQL name and symbol.
pub fn in_whole_units(micros: i64) -> (i64, &'static str, &'static str) {
    let units = [
        (DAY, "DAY", "d"),
        (HOUR, "HOUR", "h"),
        (MINUTE, "MINUTE", "min"),
        (SECOND, "SECOND", "s"),
        (1000, "MILLISECOND", "ms"),
    ];
    let fits = |&(unit, ..): &(i64, _, _)| micros % unit == 0 && (micros != 0 || unit == SECOND);
    let (unit, name, symbol) = units.into_iter().find(fits).unwrap_or((1, "MICROSECOND", "µs"));
    (micros / unit, name, symbol)
}

/// A value for a cell or a label. A time that was written without a date is shown without one.
pub fn value(value: &Value) -> String {
    match *value {
        Value::Null => "NULL".into(),
        Value::Timestamp(time) if (0..DAY).contains(&time) => time_of_day(time, false),
        Value::Timestamp(DAY) => "24:00".into(),
        _ => value.to_string(),
    }
}

/// "line 7", for where a part of a script starts.
pub fn line_of(script: &str, span: Span) -> String {
    format!("line {}", script.get(..span.start).unwrap_or_default().matches('\n').count() + 1)
}

/// "100,000".
pub fn number(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", self::number(number / 1000), number % 1000),
    }
}

/// "1 row", "2 rows".
pub fn count(how_many: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(how_many), if how_many == 1 { "" } else { "s" })
}

/// "4th".
pub fn ordinal(position: usize) -> String {
    let suffix = match (position % 10, position % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{}{suffix}", number(position))
}

/// "a, b and c", cut short as "a, b, c, d and 7 more".
pub fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    const MAX_COUNT: usize = 5;
    let total = items.len();
    let mut shown: Vec<String> =
        items.take(if total > MAX_COUNT { MAX_COUNT - 1 } else { MAX_COUNT }).collect();
    if total > MAX_COUNT {
        shown.push(format!("{} more", number(total - shown.len())));
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// At most `most` characters, the last an ellipsis if any were cut.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.into();
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_as_short_as_its_style_allows() {
        assert_eq!(TimeStyle::Elapsed.format(7_500_000), "7.5 s");
        assert_eq!(TimeStyle::Elapsed.format(10 * SECOND), "10 s");
        assert_eq!(TimeStyle::Day(0).format(10 * HOUR + 4 * MINUTE), "10:04");
        assert_eq!(TimeStyle::Day(0).format(10 * HOUR + 250_000), "10:00:00.25");
        assert_eq!(TimeStyle::Day(0).format(-HOUR), "1969-12-31 23:00");
        assert_eq!(TimeStyle::Calendar.format(DAY), "1970-01-02 00:00");
    }

    #[test]
    fn a_long_list_says_how_much_it_leaves_out() {
        let first = |n: usize| list((1..n + 1).map(number));
        assert_eq!(first(1), "1");
        assert_eq!(first(3), "1, 2 and 3");
        assert_eq!(first(2004), "1, 2, 3, 4 and 2,000 more");
    }
}
