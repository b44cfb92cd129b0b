//! The functions of regular expressions, and `SIMILAR TO`.

use super::prelude::*;
use crate::regex::{PatternError, Regex, RegexSource, Syntax};

table! { "Regular expressions"
    /// Whether some part of the text matches. It is also written `text ~ pattern`, or with the
    /// operator `RLIKE` or `REGEXP`. `!~` is its opposite, and `~*` and `!~*` ignore case.
    "REGEXP_LIKE,REGEXP,RLIKE,REGEXP_CONTAINS" as "REGEXP_LIKE(text, pattern [, flags])",
    "REGEXP_LIKE('GET /cart/17', '^get /\\w+', 'i')" returns "true" {
        "VARCHAR, VARCHAR, VARCHAR? -> BOOLEAN" => Strict(|call| like(call, Syntax::Postgres)),
            |call| check(call, 2, &JAVA_LIKE);
    }
    /// The first match, or what one of its groups matched, counted from 1. NULL if there is none.
    "REGEXP_EXTRACT" as "REGEXP_EXTRACT(text, pattern [, group [, flags]])",
    "REGEXP_EXTRACT('GET /cart/17', '/(\\w+)/(\\d+)', 2)" returns "17" {
        "VARCHAR, VARCHAR, BIGINT?, VARCHAR? -> VARCHAR" =>
            Strict(|call| extract(call, Syntax::Postgres)),
            |call| check(call, 3, &JAVA_EXTRACT);
    }
    /// The text with its first match replaced, or with the flag `g` all of them. In the
    /// replacement, `\1` to `\9` are groups, `\&` or `\0` is the match, and `\\` is a backslash.
    "REGEXP_REPLACE" as "REGEXP_REPLACE(text, pattern, replacement [, flags])",
    "REGEXP_REPLACE('/cart/17/item/4', '\\d+', ':id', 'g')" returns "/cart/:id/item/:id" {
        "VARCHAR, VARCHAR, VARCHAR, VARCHAR? -> VARCHAR" =>
            Strict(|call| replace(call, Syntax::Postgres)),
            |call| check(call, 3, &JAVA_REPLACE);
    }
    /// Whether the whole text matches. It is `LIKE` with a regular expression's alternatives,
    /// groups, classes and repetition. A `.` is plain.
    "SIMILAR TO" as "text [NOT] SIMILAR TO pattern [ESCAPE character]",
    "'GET /cart/17' SIMILAR TO 'GET %/[0-9]+'" returns "true" {
        "VARCHAR, VARCHAR, VARCHAR? -> BOOLEAN" => Strict(|call| like(call, Syntax::Similar)),
            check_similar;
    }
}

// Under Flink's semantics, these take the place of those in the table.
static JAVA_LIKE: Function =
    Function::internal("REGEXP_LIKE", Strict(|call| like(call, Syntax::Java)));
static JAVA_EXTRACT: Function =
    Function::internal("REGEXP_EXTRACT", Strict(|call| extract(call, Syntax::Java)));
static JAVA_REPLACE: Function =
    Function::internal("REGEXP_REPLACE", Strict(|call| replace(call, Syntax::Java)));

/// A constant pattern that could never work is an error, not a column of NULLs. The argument at
/// `flags` is optional.
fn check(call: &mut PendingCall, flags: usize, in_java: &'static Function) -> Result<()> {
    let syntax = if call.is_flink { Syntax::Java } else { Syntax::Postgres };
    if call.is_flink {
        call.function = in_java;
    }
    let Some(groups) = check_pattern(&call.args, flags, syntax)? else { return Ok(()) };
    let Some(third) = call.args.get(2).filter(|_| flags > 2) else { return Ok(()) };
    let is_known = match third.as_literal() {
        Some(&Value::BigInt(group)) => (0..=groups as i64).contains(&group),
        _ => true,
    };
    if is_known {
        return Ok(());
    }
    let error = Diagnostic::error(Code::Argument, "The pattern has no group of this number.");
    Err(error.at(third.span).with_hint("Groups count from 1, by their `(`. The whole match is 0."))
}

fn check_similar(PendingCall { args, is_flink, .. }: &mut PendingCall) -> Result<()> {
    if args.len() == 2 {
        // In Flink a pattern has no escape character unless it names one.
        let escape = Value::Varchar(if *is_flink { "" } else { "\\" }.into());
        args.push(Expr::literal(escape, Type::Varchar, args[1].span));
    }
    check_pattern(args, 2, Syntax::Similar).map(drop)
}

/// How many groups the pattern has, if it and its options are constant.
fn check_pattern(args: &[Expr], options: usize, syntax: Syntax) -> Result<Option<usize>> {
    let options = args.get(options).map_or(Some(""), Expr::as_text);
    let (Some(pattern), Some(options)) = (args[1].as_text(), options) else { return Ok(None) };
    let PatternError { code, reason } = match Regex::new(RegexSource { pattern, options, syntax }) {
        Ok(regex) => return Ok(Some(regex.groups())),
        Err(error) => error,
    };
    let hint = match code {
        Code::Unsupported => {
            "Match the text around it too, and take out a group with REGEXP_EXTRACT."
        }
        Code::Limit => {
            "It may have 4,096 bytes, 50 levels and counts up to 1,000. Use several patterns."
        }
        _ => "A backslash makes a punctuation mark plain.",
    };
    let error = Diagnostic::error(code, format!("This pattern can't be used: {reason}."));
    Err(error.at(args[1].span).with_hint(hint))
}

/// The second argument, with the optional one at `options`.
fn source<'a>(call: &Call<'a>, options: usize, syntax: Syntax) -> RegexSource<'a> {
    RegexSource { pattern: call.text(1), options: call.text_or(options, ""), syntax }
}

fn like(call: &mut Call, syntax: Syntax) -> KernelResult {
    let (text, source) = (call.text(0), source(call, 2, syntax));
    // To Flink an empty pattern matches nothing.
    if syntax == Syntax::Java && source.pattern.is_empty() && !call.has(2) {
        return boolean(false);
    }
    boolean(call.regexes.get(source).map_err(|error| error.reason)?.is_match(text))
}

fn extract(call: &mut Call, syntax: Syntax) -> KernelResult {
    let (text, source, group) = (call.text(0), source(call, 3, syntax), call.integer_or(2, 0));
    let regex = call.regexes.get(source).map_err(|error| error.reason)?;
    if !(0..=regex.groups() as i64).contains(&group) {
        return Err("the pattern has no group of this number");
    }
    let found = regex.find(text, 0).and_then(|_| regex.group(text, group as usize));
    found.map_or(NULL, |found| call.write(found))
}

/// Flink replaces every match, and takes the replacement as plain text.
fn replace(call: &mut Call, syntax: Syntax) -> KernelResult {
    let (text, source, replacement) = (call.text(0), source(call, 3, syntax), call.text(2));
    let is_java = syntax == Syntax::Java;
    let regex = call.regexes.get(source).map_err(|error| error.reason)?;
    let (mut copied, mut from) = (0, 0);
    while let Some(found) = regex.find(text, from) {
        append(call.out, &text[copied..found.start])?;
        if is_java {
            append(call.out, replacement)?;
        } else {
            append_expanded(call.out, replacement, &|number| regex.group(text, number))?;
        }
        (copied, from) = (found.end, found.end);
        if found.is_empty() {
            from += text[from..].chars().next().map_or(1, char::len_utf8);
        }
        if from > text.len() || !(is_java || source.options.contains('g')) {
            break;
        }
    }
    call.write(&text[copied..])
}

/// Appends a replacement, with the groups that it names.
fn append_expanded<'a>(
    out: &mut String,
    mut replacement: &str,
    group: &dyn Fn(usize) -> Option<&'a str>,
) -> KernelResult {
    while let Some((plain, rest)) = replacement.split_once('\\') {
        let (inserted, length) = match rest.as_bytes() {
            [digit @ b'0'..=b'9', ..] => (group(usize::from(digit - b'0')), 1),
            [b'&', ..] => (group(0), 1),
            [b'\\', ..] => (Some("\\"), 1),
            _ => (Some("\\"), 0),
        };
        append(out, plain)?;
        append(out, inserted.unwrap_or(""))?;
        replacement = &rest[length..];
    }
    append(out, replacement)
}
