//! Translates the functions of numbers and text, from a table of templates.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::Result;

use super::call::Call;
use super::casts::rounded_to_even;
use crate::differences::{COUNTS, Difference, EMPTY_PARTS, LETTERS, OVERFLOW};
use crate::sql::{self, Precedence, Sql};
use crate::writer::Writer;

/// Names, the number of arguments, and the template. In that `$0` is the first argument, `@0` the
/// same in parentheses if it needs them, `#0` the same as a count, and `$f` the function's name.
/// A `CASE` gives NULL where Flink would give NaN.
#[rustfmt::skip]
const TEMPLATES: [(&str, usize, &str, Option<&Difference>); 36] = [
    ("ABS FLOOR CEIL SIN COS TAN ATAN DEGREES RADIANS REVERSE", 1, "$f($0)", None),
    ("NEGATE",          1, "(-@0)", None),
    ("ROUND",           1, "ROUND($0)", None),
    ("ROUND",           2, "ROUND($0, #1)", None),
    ("TRUNC",           1, "TRUNCATE($0, 0)", None),
    ("TRUNC",           2, "TRUNCATE($0, #1)", None),
    ("SIGN",            1, "SIGN($0)", None),
    ("EXP",             1, "EXP($0)", Some(&OVERFLOW)),
    ("POWER",           2, "POWER($0, $1)", Some(&OVERFLOW)),
    ("SQRT",            1, "CASE WHEN @0 >= 0 THEN SQRT($0) END", None),
    ("LN LOG10 LOG2",   1, "CASE WHEN @0 > 0 THEN $f($0) END", None),
    ("LOG",             1, "CASE WHEN @0 > 0 THEN LOG10($0) END", None),
    ("LOG",             2, "CASE WHEN @0 > 0 AND @0 <> 1 AND @1 > 0 THEN LOG($0, $1) END", None),
    ("ASIN ACOS",       1, "CASE WHEN ABS($0) <= 1 THEN $f($0) END", None),
    ("ATAN2 NULLIF",    2, "$f($0, $1)", None),
    ("LENGTH",          1, "CHAR_LENGTH($0)", None),
    ("UPPER LOWER",     1, "$f($0)", Some(&LETTERS)),
    ("TRIM",            1, "TRIM($0)", None),
    ("TRIM",            2, "BTRIM($0, $1)", None),
    ("LTRIM RTRIM",     1, "$f($0)", None),
    ("LTRIM RTRIM",     2, "$f($0, $1)", None),
    ("SUBSTRING",       2, "SUBSTRING($0 FROM #1)", None),
    ("SUBSTRING",       3, "SUBSTRING($0 FROM #1 FOR #2)", None),
    ("LEFT RIGHT REPEAT", 2, "$f($0, #1)", None),
    ("POSITION",        2, "LOCATE($0, $1)", Some(&LETTERS)),
    ("STRPOS",          2, "LOCATE($1, $0)", Some(&LETTERS)),
    ("CONTAINS",        2, "(LOCATE($1, $0) > 0)", None),
    ("STARTS_WITH",     2, "STARTSWITH($0, $1)", None),
    ("ENDS_WITH",       2, "ENDSWITH($0, $1)", None),
    ("REPLACE",         3, "CASE WHEN @1 = '' AND @2 IS NOT NULL THEN $0 ELSE REPLACE($0, $1, $2) END", None),
    ("LPAD RPAD",       2, "$f($0, #1, ' ')", Some(&LETTERS)),
    ("LPAD RPAD",       3, "$f($0, #1, $2)", Some(&LETTERS)),
    ("SPLIT_INDEX",     3, "SPLIT_INDEX($0, $1, #2)", Some(&EMPTY_PARTS)),
    ("SPLIT_PART",      3, "COALESCE(SPLIT_INDEX($0, $1, #2 - 1), CASE WHEN @0 || @1 IS NOT NULL THEN '' END)", Some(&EMPTY_PARTS)),
    ("LIKE",            3, "(@0 LIKE @1 ESCAPE @2)", None),
    ("ILIKE",           3, "(LOWER($0) LIKE LOWER($1) ESCAPE @2)", Some(&LETTERS)),
];

impl Writer<'_> {
    pub(super) fn function(&mut self, call: &Call) -> Result<Sql> {
        if matches!(call.name, "||" | "CONCAT" | "CONCAT_WS") {
            return self.concatenation(call);
        }
        let args = call.args.iter().map(|arg| self.scalar(arg, call.columns));
        let mut args = args.collect::<Result<Vec<_>>>()?;
        match (call.name, &args[..]) {
            ("ROUND", [value]) if call.whole.ty == Type::Double => {
                return Ok(rounded_to_even(value));
            }
            ("SPLIT_PART", _) if !matches!(call.args[2].as_literal(), Some(Value::BigInt(1..))) => {
                return call.unsupported();
            }
            // In Flink a pattern has no escape character unless it names one.
            ("LIKE" | "ILIKE", [_, _]) => args.push(Sql::atom(r"'\'")),
            _ => {}
        }
        let fits = |(names, count, ..): &&(&str, usize, _, _)| {
            *count == args.len() && names.split(' ').any(|name| name == call.name)
        };
        let Some(&(_, _, template, difference)) = TEMPLATES.iter().find(fits) else {
            return call.unsupported();
        };
        if let Some(difference) = difference {
            self.note_once(difference, call.whole.span);
        }
        let (mut sql, mut rest) = (Sql::atom(""), template);
        while let Some(at) = rest.find(['$', '@', '#']) {
            let (marker, position) = (&rest[at..=at], rest[at + 1..at + 2].parse::<usize>());
            sql.text += &rest[..at];
            sql.text += &match (marker, position) {
                (_, Err(_)) => call.name.to_string(),
                ("$", Ok(position)) => args[position].to_string(),
                ("@", Ok(position)) => args[position].parenthesised(),
                (_, Ok(position)) => self.count(call, position, &args[position]),
            };
            rest = &rest[at + 2..];
        }
        sql.text += rest;
        let gives_int = matches!(call.name, "LENGTH" | "POSITION" | "STRPOS" | "SIGN");
        Ok(if gives_int && call.whole.ty == Type::BigInt { sql.cast("BIGINT") } else { sql })
    }

    /// Flink takes counts as INTs.
    fn count(&mut self, call: &Call, position: usize, count: &Sql) -> String {
        let given = call.args[position].as_literal();
        if call.whole.ty == Type::Varchar && !matches!(given, Some(Value::BigInt(1..))) {
            self.note(&COUNTS, call.args[position].span);
        }
        if given.is_some() { count.to_string() } else { count.cast("INT").text }
    }

    fn concatenation(&mut self, call: &Call) -> Result<Sql> {
        let parts = call.args.iter().map(|arg| self.cast(arg, Type::Varchar, call.columns));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(match call.name {
            "||" => {
                Sql::new(Precedence::Sum, sql::list(parts.iter().map(Sql::parenthesised), " || "))
            }
            // Flink's CONCAT is NULL if a part is.
            "CONCAT" => Sql::atom(format!("CONCAT_WS('', {})", sql::list(parts, ", "))),
            _ => Sql::atom(format!("CONCAT_WS({})", sql::list(parts, ", "))),
        })
    }
}
