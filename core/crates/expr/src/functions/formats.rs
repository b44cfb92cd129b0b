//! Times to and from text.

use tumblehop_data::parse;
use tumblehop_data::pattern::Dialect::{self, Java, Postgres, Strftime};
use tumblehop_data::pattern::Pattern;
use tumblehop_windows::time::{SECOND, in_range};

use super::conversion::{from_text, is_epoch, time_or_date};
use super::epochs::from_epoch;
use super::prelude::*;

const FORMATS: &str = "TIMESTAMP, VARCHAR -> VARCHAR";

table! { "Times as text and numbers"
    /// A time from seconds since 1970, or from text. The pattern may be in any of the three styles.
    "TO_TIMESTAMP,STRPTIME" as "TO_TIMESTAMP(x [, pattern])",
    "TO_TIMESTAMP('14/03/26 9:05', 'DD/MM/YY HH24:MI')" returns "2026-03-14 09:05:00" {
        "VARCHAR -> TIMESTAMP" => Strict(from_text_or_seconds);
        "VARCHAR, VARCHAR -> TIMESTAMP" => Strict(|call| parse_time(call, 0, 1)),
            |call| check_pattern(&call.args[1], None);
        @monotonic(Argument(0))
        "DECIMAL -> TIMESTAMP | DOUBLE -> TIMESTAMP" => Strict(|call| from_epoch(call, 0));
        @monotonic(Argument(0)) "TIMESTAMP -> TIMESTAMP" => Strict(|call| exact(call.integer(0)));
    }
    /// The date of a time, or one from text.
    "TO_DATE,DATE" as "TO_DATE(x [, pattern])",
    "TO_DATE('20260314', 'yyyyMMdd')" returns "2026-03-14" {
        "VARCHAR -> DATE" => Strict(from_text);
        "VARCHAR, VARCHAR -> DATE" => Strict(|call| parse_time(call, 0, 1)),
            |call| check_pattern(&call.args[1], None);
        @monotonic(Argument(0))
        "TIMESTAMP -> DATE" => Strict(|call| time_or_date(call, call.integer(0)));
    }
    /// `TO_TIMESTAMP` with the pattern first.
    "PARSE_TIMESTAMP" as "PARSE_TIMESTAMP(pattern, text)",
    "PARSE_TIMESTAMP('%d %b %Y', '14 Mar 2026')" returns "2026-03-14 00:00:00" {
        "VARCHAR, VARCHAR -> TIMESTAMP" => Strict(|call| parse_time(call, 1, 0)),
            |call| check_pattern(&call.args[0], None);
    }
    /// Seconds since 1970 as text, by a Java pattern if there is one.
    "FROM_UNIXTIME" as "FROM_UNIXTIME(seconds [, pattern])",
    "FROM_UNIXTIME(44)" returns "1970-01-01 00:00:44" {
        "BIGINT, VARCHAR? -> VARCHAR" => Strict(format_epoch),
            |call| call.args.get(1).map_or(Ok(()), |arg| check_pattern(arg, Some(Java)));
    }
    /// A time as text, by a PostgreSQL pattern.
    "TO_CHAR" as "TO_CHAR(time, pattern)",
    "TO_CHAR(TIMESTAMP '2026-03-14 13:05', 'Dy DD Mon, HH24:MI')" returns "Sat 14 Mar, 13:05" {
        FORMATS => Strict(|call| format_time(call, call.integer(0), 1, Postgres)),
            |call| check_pattern(&call.args[1], Some(Postgres));
    }
    /// A time as text, by a Java pattern.
    "DATE_FORMAT" as "DATE_FORMAT(time, pattern)",
    "DATE_FORMAT(TIMESTAMP '2026-03-14 13:05', 'MMM d, h:mm a')" returns "Mar 14, 1:05 PM" {
        FORMATS => Strict(|call| format_time(call, call.integer(0), 1, Java)),
            |call| check_pattern(&call.args[1], Some(Java));
    }
    /// A time as text, by a strftime pattern, which may also come first.
    "STRFTIME,FORMAT_TIMESTAMP,FORMAT_DATE" as "STRFTIME(time, pattern)",
    "STRFTIME(DATE '2026-03-14', '%G-W%V')" returns "2026-W11" {
        FORMATS => Strict(|call| format_time(call, call.integer(0), 1, Strftime)),
            |call| check_pattern(&call.args[1], Some(Strftime));
        "VARCHAR, TIMESTAMP -> VARCHAR" =>
            Strict(|call| format_time(call, call.integer(1), 0, Strftime)),
            |call| check_pattern(&call.args[0], Some(Strftime));
    }
}

const UNKNOWN_FIELD: KernelError = "the pattern has a field that is not known";

/// The style of a pattern for `TO_TIMESTAMP`, which PostgreSQL and Flink both have.
fn dialect_of(pattern: &str) -> Dialect {
    let has = |marks: &[&str]| marks.iter().any(|mark| pattern.contains(mark));
    if has(&["%"]) {
        Strftime
    } else if has(&["MI", "mi", "24", "12", "Mon", "MON"]) {
        Postgres
    } else if has(&[":mm", "Hmm"]) || (has(&["M"]) && has(&["yy", "d"])) {
        Java
    } else {
        Postgres
    }
}

/// A constant pattern that could never work is an error, not a column of NULLs.
fn check_pattern(pattern: &Expr, dialect: Option<Dialect>) -> Result<()> {
    let Some(text) = pattern.as_text() else { return Ok(()) };
    let dialect = dialect.unwrap_or_else(|| dialect_of(text));
    Pattern::new(text, dialect).map(drop).ok_or_else(|| {
        let hint = match dialect {
            Strftime => "Write it like '%Y-%m-%d %H:%M:%S'.",
            Java => "Write it like 'yyyy-MM-dd HH:mm:ss', with other letters in single quotes.",
            Postgres => {
                "Write it like 'YYYY-MM-DD HH24:MI:SS', with other letters in double quotes."
            }
        };
        let error =
            Diagnostic::error(Code::Argument, "This pattern has a field that is not known.");
        error.at(pattern.span).with_hint(hint)
    })
}

/// Seconds in quotes are read as they are without them.
fn from_text_or_seconds(call: &mut Call) -> KernelResult {
    let text = call.text(0).trim();
    from_text(call).or_else(|error| {
        checked(parse::decimal(text, 6).filter(|_| is_epoch(text))).map_err(|_| error)
    })
}

fn parse_time(call: &mut Call, text: usize, at: usize) -> KernelResult {
    let (text, source) = (call.text(text), call.text(at));
    let make = || Pattern::new(source, dialect_of(source));
    let pattern =
        call.patterns.pattern.get([call.cells[at]; 2], call.pool, make).ok_or(UNKNOWN_FIELD)?;
    let time = pattern.read(text).ok_or("the text does not fit the pattern")?;
    time_or_date(call, time)
}

fn format_time(call: &mut Call, time: i64, at: usize, dialect: Dialect) -> KernelResult {
    let source = call.text(at);
    let make = || Pattern::new(source, dialect);
    let pattern =
        call.patterns.pattern.get([call.cells[at]; 2], call.pool, make).ok_or(UNKNOWN_FIELD)?;
    pattern.write(call.out, time);
    call.write("")
}

fn format_epoch(call: &mut Call) -> KernelResult {
    let time =
        call.integer(0).checked_mul(SECOND).filter(|&time| in_range(time)).ok_or(OUT_OF_RANGE)?;
    if call.has(1) {
        format_time(call, time, 1, Java)
    } else {
        call.write(&Value::Timestamp(time).to_string())
    }
}
