//! The format of a written time, inferred from one example so that another time can be written in it.

use chrono::{DateTime, Datelike, Timelike};
use tumblehop_windows::DateOrder;
use tumblehop_windows::calendar::{MONTH_NAMES, WEEKDAY_NAMES};
use tumblehop_windows::time::{DAY, SECOND};

/// Each field with the text that it had in the example.
pub struct TimeFormat<'a>(Vec<(Field, &'a str)>);

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Year,
    Month,
    MonthName,
    Day,
    /// The `th` of `4th`.
    DaySuffix,
    Weekday,
    /// `20260304`.
    CompactDate,
    /// `9:05`, `09:05:00.250`, `090500`, or the `9` of `9 AM`.
    Clock,
    Meridiem,
    /// Separators and the zone, which stay as they are.
    Literal,
}

const MERIDIEMS: [&str; 4] = ["am", "pm", "a.m.", "p.m."];

impl<'a> TimeFormat<'a> {
    /// `order` is for dates such as `3/4/2026`.
    pub fn of(example: &'a str, order: DateOrder) -> Self {
        let (mut format, mut rest) = (Self(Vec::new()), example);
        while !rest.is_empty() {
            let (field, length) = format.next_field(rest, order);
            format.0.push((field, &rest[..length]));
            rest = &rest[length..];
        }
        format
    }

    pub fn has_date(&self) -> bool {
        self.has(Field::Day) || self.has(Field::CompactDate)
    }

    fn has(&self, field: Field) -> bool {
        self.0.iter().any(|&(other, _)| other == field)
    }

    /// The field that `rest` starts with, and its length.
    fn next_field(&self, rest: &str, order: DateOrder) -> (Field, usize) {
        let digits = span(rest, |c| c.is_ascii_digit());
        let word = &rest[..span(rest, |c| c.is_ascii_alphabetic())];
        let is_name = |names: &[&str]| word.len() >= 3 && names.iter().any(|it| starts(it, word));
        let last = self.0.last().map(|&(field, _)| field);
        let has_clock = self.has(Field::Clock);
        if digits > 0 {
            self.number_field(rest, digits, order)
        } else if has_clock && rest.starts_with(['+', '-']) {
            (Field::Literal, 1 + span(&rest[1..], |c| c.is_ascii_digit() || c == ':'))
        } else if has_clock && rest.starts_with(['(', '[']) {
            (Field::Literal, rest.len())
        } else if let Some(meridiem) = meridiem(rest).filter(|_| has_clock) {
            (Field::Meridiem, meridiem.len())
        } else if is_name(&MONTH_NAMES) {
            (Field::MonthName, word.len())
        } else if is_name(&WEEKDAY_NAMES) {
            (Field::Weekday, word.len())
        } else if last == Some(Field::Day) && word.len() == 2 {
            (Field::DaySuffix, 2)
        } else {
            (Field::Literal, word.len().max(rest.chars().next().map_or(0, char::len_utf8)))
        }
    }

    fn number_field(&self, rest: &str, digits: usize, order: DateOrder) -> (Field, usize) {
        let after = &rest[digits..];
        let has_month = self.has(Field::Month) || self.has(Field::MonthName);
        let is_date_whole = self.has(Field::CompactDate)
            || has_month && self.has(Field::Day) && self.has(Field::Year);
        let is_hour = after.starts_with(':') || meridiem(after.trim_start()).is_some();
        if !self.has(Field::Clock) && (is_date_whole || digits <= 2 && is_hour) {
            let whole = span(rest, |c| c.is_ascii_digit() || c == ':');
            let fraction = rest[whole..].strip_prefix(['.', ',']);
            let places = fraction.map_or(0, |it| span(it, |c| c.is_ascii_digit()));
            return (Field::Clock, if places > 0 { whole + 1 + places } else { whole });
        }
        let is_before_number = after.chars().nth(1).is_some_and(|c| c.is_ascii_digit());
        let is_month_first =
            order == DateOrder::MonthFirst && after.starts_with(['/', '-']) && is_before_number;
        let field = match digits {
            8 => Field::CompactDate,
            4 => Field::Year,
            _ if has_month && self.has(Field::Day) => Field::Year,
            _ if has_month => Field::Day,
            _ if self.has(Field::Day) || self.has(Field::Year) || is_month_first => Field::Month,
            _ => Field::Day,
        };
        (field, digits)
    }

    /// Writes a local time. It adds a clock, seconds or decimals only where the time needs them.
    pub fn write(&self, time: i64) -> String {
        let at = DateTime::from_timestamp_micros(time).unwrap_or_default();
        let date_width = if self.is_padded(&[Field::Month, Field::Day]) { 2 } else { 1 };
        let mut text = String::new();
        for &(field, example) in &self.0 {
            text += &match field {
                // Two digits are read as a year from 1970 to 2069.
                Field::Year if example.len() == 2 && (1970..2070).contains(&at.year()) => {
                    format!("{:02}", at.year() % 100)
                }
                Field::Year => format!("{:04}", at.year()),
                Field::Month => format!("{:0date_width$}", at.month()),
                Field::Day => format!("{:0date_width$}", at.day()),
                Field::MonthName => name_like(example, MONTH_NAMES[at.month0() as usize]),
                Field::Weekday => {
                    name_like(example, WEEKDAY_NAMES[at.weekday().num_days_from_monday() as usize])
                }
                Field::DaySuffix => {
                    let ordinal = crate::wording::ordinal(at.day() as usize);
                    in_case_of(example, ordinal.trim_start_matches(|c: char| c.is_ascii_digit()))
                }
                Field::CompactDate => format!("{:04}{:02}{:02}", at.year(), at.month(), at.day()),
                Field::Clock => self.clock(example, time),
                Field::Meridiem => {
                    in_case_of(example, if at.hour() < 12 { "a" } else { "p" }) + &example[1..]
                }
                Field::Literal => example.into(),
            };
        }
        if !self.has(Field::Clock) && time.rem_euclid(DAY) != 0 {
            text += &format!(" {}", self.clock("00:00", time));
        }
        text
    }

    fn clock(&self, example: &str, time: i64) -> String {
        let at = DateTime::from_timestamp_micros(time).unwrap_or_default();
        let (whole, fraction) = example.split_at(example.find(['.', ',']).unwrap_or(example.len()));
        let is_compact = whole.len() > 2 && !whole.contains(':');
        let (separator, parts) =
            if is_compact { ("", whole.len() / 2) } else { (":", whole.split(':').count()) };

        let micros = format!("{:06}", time.rem_euclid(SECOND));
        let places = micros.trim_end_matches('0').len().max(fraction.len().saturating_sub(1));
        let hour = if self.has(Field::Meridiem) { at.hour12().1 } else { at.hour() };
        let width = if is_compact || self.is_padded(&[Field::Clock]) { 2 } else { 1 };
        let has_seconds = parts > 2 || at.second() != 0 || places > 0;

        let mut text = format!("{hour:0width$}");
        if parts > 1 || at.minute() != 0 || has_seconds {
            text += &format!("{separator}{:02}", at.minute());
        }
        if has_seconds {
            text += &format!("{separator}{:02}", at.second());
        }
        if places > 0 {
            text += &format!("{}{micros:0<places$.places$}", fraction.get(..1).unwrap_or("."));
        }
        text
    }

    /// Whether these fields have a leading zero. From 10 up it does not show, so custom decides.
    fn is_padded(&self, fields: &[Field]) -> bool {
        let examples = self.0.iter().filter(|(field, _)| fields.contains(field));
        let shown =
            examples.map(|(_, it)| &it[..span(it, |c| c.is_ascii_digit())]).find_map(|it| {
                if it.len() == 1 { Some(false) } else { it.starts_with('0').then_some(true) }
            });
        let is_prose =
            self.has(Field::MonthName) && self.0.iter().all(|it| !["/", "-"].contains(&it.1));
        let is_date = !fields.contains(&Field::Clock);
        shown.unwrap_or(!(self.has(Field::Meridiem) || is_date && is_prose))
    }
}

/// The length of the run of such characters that `text` starts with.
fn span(text: &str, belongs: fn(char) -> bool) -> usize {
    text.len() - text.trim_start_matches(belongs).len()
}

fn starts(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

fn meridiem(text: &str) -> Option<&'static str> {
    MERIDIEMS.into_iter().find(|meridiem| starts(text, meridiem))
}

/// A month or a weekday, in full if the example is.
fn name_like(example: &str, name: &str) -> String {
    let mut names = MONTH_NAMES.iter().chain(&WEEKDAY_NAMES);
    let is_full = example.len() > 3 && names.any(|name| name.eq_ignore_ascii_case(example));
    in_case_of(example, if is_full { name } else { &name[..3] })
}

fn in_case_of(example: &str, text: &str) -> String {
    if example == example.to_uppercase() {
        text.to_uppercase()
    } else if example == example.to_lowercase() {
        text.to_lowercase()
    } else {
        text.into()
    }
}
