//! Parses and formats timestamps by a pattern.
//!
//! Adapters use strftime's patterns, Flink's functions Java's, and PostgreSQL's functions their
//! own. Each dialect is only a table of spellings for the same fields. chrono parses only
//! strftime's.

use chrono::{Datelike, NaiveDate};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::calendar::{self, MONTH_NAMES, WEEKDAY_NAMES};
use tumblehop_windows::time::{self, DAY, HOUR, MINUTE, SECOND};

use super::parse::{Scanner, TimestampParts};
use super::print;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `%Y-%m-%d %H:%M:%S`
    Strftime,
    /// `yyyy-MM-dd HH:mm:ss`
    Java,
    /// `YYYY-MM-DD HH24:MI:SS`
    Postgres,
}

/// What an element of a pattern stands for. A number in it is a width in digits or letters.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Year(u8),
    IsoYear,
    Quarter,
    Month(u8),
    MonthName(u8),
    IsoWeek,
    Day(u8),
    DayOfYear,
    WeekdayName(u8),
    Hour(u8),
    Hour12(u8),
    Minute(u8),
    Second(u8),
    Fraction(u8),
    /// A point and a fraction, or nothing.
    PointAndFraction,
    Meridiem,
    Zone,
    Epoch,
    /// Short for this pattern, which is strftime's.
    Run(&'static str),
    Literal(char),
}
use Field::*;

/// The width of a name in full.
const FULL: u8 = 9;

/// Each dialect's spellings, with spaces between them; a longer one comes before its prefixes.
#[rustfmt::skip]
const SPELLINGS: [(Field, [&str; 3]); 34] = [
    (Year(4),           ["%Y",       "yyyy YYYY uuuu", "YYYY"]),
    (Year(2),           ["%y",       "yy",             "YY"]),
    (IsoYear,           ["%G",       "",               "IYYY"]),
    (Quarter,           ["%q",       "Q",              "Q"]),
    (MonthName(FULL),   ["%B",       "MMMM",           "MONTH"]),
    (MonthName(3),      ["%b %h",    "MMM",            "MON"]),
    (Month(2),          ["%m",       "MM",             "MM"]),
    (Month(1),          ["%-m",      "M",              ""]),
    (IsoWeek,           ["%V",       "ww",             "IW"]),
    (DayOfYear,         ["%j",       "DDD",            "DDD"]),
    (Day(2),            ["%d",       "dd",             "DD"]),
    (Day(1),            ["%-d %e",   "d",              ""]),
    (WeekdayName(FULL), ["%A",       "EEEE",           "DAY"]),
    (WeekdayName(3),    ["%a",       "EEE E",          "DY"]),
    (Hour(2),           ["%H",       "HH",             "HH24"]),
    (Hour(1),           ["%-H %k",   "H",              ""]),
    (Hour12(2),         ["%I",       "hh",             "HH12 HH"]),
    (Hour12(1),         ["%-I %l",   "h",              ""]),
    (Minute(2),         ["%M",       "mm",             "MI"]),
    (Minute(1),         ["%-M",      "m",              ""]),
    (Second(2),         ["%S",       "ss",             "SS"]),
    (Second(1),         ["%-S",      "s",              ""]),
    (Fraction(6),       ["%f %6f",   "SSSSSS",         "US FF6"]),
    (Fraction(3),       ["%3f %L",   "SSS",            "MS FF3"]),
    (Fraction(2),       ["",         "SS",             "FF2"]),
    (Fraction(1),       ["",         "S",              "FF1"]),
    (PointAndFraction,  ["%.f",      "",               ""]),
    (Meridiem,          ["%p",       "a",              "AM PM"]),
    (Zone,              ["%z %:z %Z", "XXX XX X Z z",  "TZH:TZM TZH OF TZ"]),
    (Epoch,             ["%s",       "",               ""]),
    (Run("%Y-%m-%d"),   ["%F",       "",               ""]),
    (Run("%m/%d/%y"),   ["%D",       "",               ""]),
    (Run("%H:%M:%S"),   ["%T",       "",               ""]),
    (Run("%H:%M"),      ["%R",       "",               ""]),
];

/// A parsed pattern.
pub struct Pattern(Vec<Element>);

#[derive(Clone, Copy)]
struct Element {
    field: Field,
    style: Style,
}

/// What PostgreSQL's `FM`, and the case of `MON`, `Mon` and `mon`, ask for.
#[derive(Clone, Copy, Default)]
struct Style {
    is_bare: bool,
    pads_names: bool,
    is_upper: Option<bool>,
}

impl Pattern {
    /// `None` if the pattern has a field that we do not know.
    pub fn new(pattern: &str, dialect: Dialect) -> Option<Self> {
        let (mut elements, mut scanner, mut is_quoted) = (Vec::new(), Scanner(pattern), false);
        let is_postgres = dialect == Dialect::Postgres;
        let quote = [None, Some('\''), Some('"')][dialect as usize];
        while !scanner.is_done() {
            let is_bare = is_postgres && !is_quoted && scanner.eat_text("FM");
            let mut style = Style { is_bare, ..Style::default() };
            let rest = scanner.0;
            let field = if is_quoted { None } else { Self::field(&mut scanner, dialect) };
            let field = match field {
                Some(Run(run)) => {
                    elements.extend(Self::new(run, Dialect::Strftime)?.0);
                    continue;
                }
                Some(field) => field,
                None => {
                    let next = rest.chars().next()?;
                    scanner.0 = &rest[next.len_utf8()..];
                    let is_unknown = match dialect {
                        Dialect::Strftime => next == '%' && !scanner.eat(b'%'),
                        Dialect::Java => next.is_ascii_alphabetic() && next != 'T',
                        Dialect::Postgres => {
                            next.is_ascii_alphabetic() && next != 'T' && next != 'Z'
                        }
                    };
                    if is_unknown && !is_quoted {
                        return None;
                    }
                    if Some(next) == quote && !(next == '\'' && scanner.eat(b'\'')) {
                        is_quoted = !is_quoted;
                        continue;
                    }
                    Literal(next)
                }
            };
            if is_postgres && let [first, second, ..] = rest.as_bytes() {
                style.pads_names = !style.is_bare;
                let is_upper = first.is_ascii_uppercase();
                style.is_upper = (is_upper == second.is_ascii_uppercase()).then_some(is_upper);
            }
            elements.push(Element { field, style });
        }
        Some(Self(elements))
    }

    fn field(scanner: &mut Scanner, dialect: Dialect) -> Option<Field> {
        let mut is_next = |spelling: &str| {
            let has_case = dialect != Dialect::Postgres;
            (!has_case || scanner.0.starts_with(spelling)) && scanner.eat_text(spelling)
        };
        let mut rows = SPELLINGS.iter();
        let row =
            rows.find(|(_, row)| row[dialect as usize].split_terminator(' ').any(&mut is_next));
        row.map(|&(field, _)| field)
    }

    /// The instant that `text` spells. Fields that the pattern lacks are as on 1970-01-01.
    pub fn read(&self, text: &str) -> Option<i64> {
        let (mut parts, scanner) = (TimestampParts::default(), &mut Scanner(text.trim()));
        let (mut day_of_year, mut epoch) = (None, 0);
        let name = |scanner: &mut Scanner, names: &[&str]| {
            let at = names.iter().position(|name| scanner.eat_text(name));
            at.or_else(|| names.iter().position(|name| scanner.eat_text(&name[..3])))
        };
        for (at, element) in self.0.iter().enumerate() {
            scanner.spaces();
            match element.field {
                Year(2) => parts.year = Some(TimestampParts::full_year(scanner.number(2, 2)?)),
                Year(_) => parts.year = Some(scanner.number(4, 4)?),
                Month(_) => parts.month = Some(scanner.number(1, 2)?),
                MonthName(_) => parts.month = Some(name(scanner, &MONTH_NAMES)? as i64 + 1),
                Day(_) => parts.day = Some(scanner.number(1, 2)?),
                DayOfYear => day_of_year = Some(scanner.number(1, 3)?),
                WeekdayName(_) => drop(name(scanner, &WEEKDAY_NAMES)?),
                Hour(_) | Hour12(_) => parts.hour = Some(scanner.number(1, 2)?),
                Minute(_) => parts.minute = scanner.number(1, 2)?,
                Second(_) | PointAndFraction => {
                    if element.field != PointAndFraction {
                        parts.second = scanner.number(1, 2)?;
                    }
                    // SAP's `timestampFormat` ends at `%S`, and its data goes on to milliseconds.
                    let point_follows =
                        self.0.get(at + 1).is_some_and(|next| next.field == Literal('.'));
                    if !point_follows && scanner.eat(b'.') {
                        parts.micros = scanner.fraction()?;
                    }
                }
                Fraction(_) => parts.micros = scanner.fraction()?,
                Meridiem => parts.is_afternoon = Some(TimestampParts::meridiem(scanner)?),
                Zone => parts.zone(scanner)?,
                Epoch => epoch = scanner.sign().unwrap_or(1) * scanner.number(1, 12)? * SECOND,
                Literal(space) if space.is_whitespace() => {}
                Literal(letter) => scanner.0 = scanner.0.strip_prefix(letter)?,
                IsoYear | IsoWeek | Quarter | Run(_) => return None,
            }
        }
        if let Some(day) = day_of_year {
            let date = NaiveDate::from_yo_opt(parts.year.unwrap_or(1970) as i32, day as u32)?;
            (parts.month, parts.day) = (Some(date.month().into()), Some(date.day().into()));
        }
        Some(parts.time()? + epoch).filter(|&time| scanner.is_done() && time::in_range(time))
    }

    pub fn write(&self, out: &mut String, time: i64) {
        let (date, clock) = (calendar::date(time), time.rem_euclid(DAY));
        for &Element { field, style } in &self.0 {
            let mut name = |name: &str, width: u8| {
                let start = out.len();
                out.push_str(&name[..name.len().min(width.into())]);
                match style.is_upper {
                    Some(true) => out[start..].make_ascii_uppercase(),
                    Some(false) => out[start..].make_ascii_lowercase(),
                    None => {}
                }
                while style.pads_names && out.len() < start + usize::from(width) {
                    out.push(' ');
                }
                None
            };
            let number = match field {
                Year(2) => Some((i64::from(date.year()) % 100, 2)),
                Year(width) => Some((date.year().into(), width)),
                IsoYear => Some((date.iso_week().year().into(), 4)),
                Quarter => Some((date.quarter().into(), 1)),
                Month(width) => Some((date.month().into(), width)),
                IsoWeek => Some((date.iso_week().week().into(), 2)),
                Day(width) => Some((date.day().into(), width)),
                DayOfYear => Some((date.ordinal().into(), 3)),
                Hour(width) => Some((clock / HOUR, width)),
                Hour12(width) => Some(((clock / HOUR + 11) % 12 + 1, width)),
                Minute(width) => Some((clock / MINUTE % 60, width)),
                Second(width) => Some((clock / SECOND % 60, width)),
                Fraction(width) => Some((clock % SECOND / 10_i64.pow(6 - u32::from(width)), width)),
                Epoch => Some((time.div_euclid(SECOND), 1)),
                MonthName(width) => name(MONTH_NAMES[date.month0() as usize], width),
                WeekdayName(width) => name(WEEKDAY_NAMES[date.weekday() as usize], width),
                Meridiem => name(if clock < 12 * HOUR { "AM" } else { "PM" }, 2),
                Zone => name("+00:00", 6),
                PointAndFraction => {
                    print::fraction(out, clock % SECOND);
                    None
                }
                Literal(letter) => {
                    out.push(letter);
                    None
                }
                Run(_) => None,
            };
            if let Some((number, width)) = number {
                let is_bare = style.is_bare && !matches!(field, Fraction(_));
                print::padded(out, number, if is_bare { 1 } else { width.into() });
            }
        }
    }
}
