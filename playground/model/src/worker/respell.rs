//! Writes a new time the way the user wrote the old one.

use tumblehop::data::parse;
use tumblehop::data::time::{DAY, MILLISECOND, SECOND};

use crate::wording;

/// Writes `time` in the manner of `old`, which stood for `was`.
pub fn respelt(old: &str, was: i64, time: i64, with_seconds: bool) -> String {
    if let Some(number) = parse::double(old) {
        let is_unit = |unit: &i64| (number * *unit as f64 - was as f64).abs() < *unit as f64;
        return match [MILLISECOND, SECOND, 1].into_iter().find(is_unit) {
            None if number > 1e17 => format!("{time}000"),
            Some(SECOND) => wording::seconds(time),
            Some(1) => time.to_string(),
            _ => time.div_euclid(MILLISECOND).to_string(),
        };
    }
    if !old.contains(':') && parse::interval(old).is_ok() {
        return format!("{}s", wording::seconds(time.max(0)));
    }
    if (0..DAY).contains(&was) && !old.contains("1970") {
        return wording::time_of_day(time.clamp(0, DAY - SECOND), with_seconds);
    }
    let (date, clock) = (wording::date(time), wording::time_of_day(time, with_seconds));
    let separator = if old.get(10..11) == Some("T") { 'T' } else { ' ' };
    let has_zone =
        old.ends_with('Z') || old.get(16..).is_some_and(|rest| rest.contains(['+', '-']));
    let is_same_day =
        date == wording::date(was) && !has_zone && old.ends_with(|c: char| c.is_ascii_digit());
    if let Some((own_date, _)) =
        old.rsplit_once(' ').filter(|(_, time)| is_same_day && time.contains(':'))
    {
        return format!("{own_date} {clock}");
    }
    format!("{date}{separator}{clock}{}", if has_zone { "Z" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use tumblehop::data::time::{HOUR, MINUTE};

    #[test]
    fn a_time_keeps_its_spelling() {
        let day = 20_516 * DAY;
        for (old, was, later) in [
            ("10:04", 10 * HOUR + 4 * MINUTE, "10:05"),
            ("10:04:00", 10 * HOUR + 4 * MINUTE, "10:05:00"),
            ("4.9s", 4_900_000, "64.9s"),
            ("1500", 1_500_000, "61500"),
            ("1772582400", day, "1772582460"),
            ("1772582400000", day, "1772582460000"),
            ("2026-03-04T00:00:00Z", day, "2026-03-04T00:01:00Z"),
            ("2026-03-04T01:00:00+01:00", day, "2026-03-04T00:01:00Z"),
            ("4.3.2026 00:00", day, "4.3.2026 00:01"),
            ("2026-03-04", day, "2026-03-04 00:01"),
        ] {
            assert_eq!(respelt(old, was, was + MINUTE, old.matches(':').count() > 1), later);
        }
    }
}
