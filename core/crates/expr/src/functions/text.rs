//! Functions on text. Positions and lengths count code points, and positions start at 1.

use super::prelude::*;

const UNARY: &str = "VARCHAR -> VARCHAR";
const TRIMS: &str = "VARCHAR, VARCHAR? -> VARCHAR";
const COUNTS: &str = "VARCHAR, BIGINT -> VARCHAR";
const PADS: &str = "VARCHAR, BIGINT, VARCHAR? -> VARCHAR";
const TESTS: &str = "VARCHAR, VARCHAR -> BOOLEAN";

table! { "Text"
    /// Joins two values as text. It is NULL if either is.
    "||" as "a || b", "3 || ' rides'" returns "3 rides" {
        "ANY, ANY -> VARCHAR" => Strict(|call| join(call, 0, ""));
    }
    /// Joins values as text, and skips NULLs.
    "CONCAT" as "CONCAT(a, …)", "CONCAT('a', NULL, 1)" returns "a1" {
        "ANY... -> VARCHAR" => NullAware(|call| join(call, 0, ""));
    }
    /// Joins values with a separator, and skips NULLs.
    "CONCAT_WS" as "CONCAT_WS(separator, a, …)", "CONCAT_WS('-', 'a', NULL, 'b')" returns "a-b" {
        "VARCHAR, ANY... -> VARCHAR" => NullAware(|call| {
            if call.cells[0].is_null() { NULL } else { join(call, 1, call.text(0)) }
        });
    }
    /// The number of code points.
    "LENGTH,CHAR_LENGTH,CHARACTER_LENGTH,LEN" as "LENGTH(text)", "LENGTH('Café')" returns "4" {
        "VARCHAR -> BIGINT" => Strict(|call| exact(length(call.text(0))));
    }
    /// The number of bytes in UTF-8.
    "OCTET_LENGTH" as "OCTET_LENGTH(text)", "OCTET_LENGTH('Café')" returns "5" {
        "VARCHAR -> BIGINT" => Strict(|call| exact(call.text(0).len() as i64));
    }
    /// In capitals.
    "UPPER,UCASE" as "UPPER(text)", "UPPER('Café')" returns "CAFÉ" {
        UNARY => Strict(|call| change_case(call, |_| true));
    }
    /// In small letters.
    "LOWER,LCASE" as "LOWER(text)", "LOWER('CAFÉ')" returns "café" {
        UNARY => Strict(|call| change_case(call, |_| false));
    }
    /// Each word with a capital, and then small letters.
    "INITCAP" as "INITCAP(text)", "INITCAP('new YORK')" returns "New York" {
        UNARY => Strict(|call| change_case(call, |before| !before.is_alphanumeric()));
    }
    /// Without spaces, or any of `characters`, at either end. Also written
    /// `TRIM([BOTH | LEADING | TRAILING] characters FROM text)`.
    "TRIM,BTRIM" as "TRIM(text [, characters])", "TRIM('--a-b-', '-')" returns "a-b" {
        TRIMS => Strict(|call| trim(call, true, true));
    }
    /// Trims the start.
    "LTRIM" as "LTRIM(text [, characters])", "LTRIM('0070', '0')" returns "70" {
        TRIMS => Strict(|call| trim(call, true, false));
    }
    /// Trims the end.
    "RTRIM" as "RTRIM(text [, characters])", "RTRIM('0070', '0')" returns "007" {
        TRIMS => Strict(|call| trim(call, false, true));
    }
    /// The part from position `start`, counted from 1. Also written
    /// `SUBSTRING(text FROM start FOR count)`.
    "SUBSTRING,SUBSTR" as "SUBSTRING(text, start [, count])",
    "SUBSTRING('window', 2, 3)" returns "ind" {
        "VARCHAR, BIGINT, BIGINT? -> VARCHAR" => Strict(substring);
    }
    /// The first `count` characters, or if negative all but that many at the end.
    "LEFT" as "LEFT(text, count)", "LEFT('window', 3)" returns "win" {
        COUNTS => Strict(|call| {
            call.write(split_at_count(call.text(0), call.integer(1), call.integer(1) < 0).0)
        });
    }
    /// The last `count` characters, or if negative all but that many at the start.
    "RIGHT" as "RIGHT(text, count)", "RIGHT('window', -4)" returns "ow" {
        COUNTS => Strict(|call| {
            call.write(split_at_count(call.text(0), call.integer(1), call.integer(1) >= 0).1)
        });
    }
    /// Where `part` first occurs, or 0.
    "POSITION,LOCATE" as "POSITION(part IN text)", "POSITION('do' IN 'window')" returns "4" {
        "VARCHAR, VARCHAR -> BIGINT" => Strict(|call| position(call.text(1), call.text(0)));
    }
    /// `POSITION` with the text first.
    "STRPOS,INSTR" as "STRPOS(text, part)", "STRPOS('window', 'x')" returns "0" {
        "VARCHAR, VARCHAR -> BIGINT" => Strict(|call| position(call.text(0), call.text(1)));
    }
    /// Whether the text has `part` in it.
    "CONTAINS" as "CONTAINS(text, part)", "CONTAINS('window', 'do')" returns "true" {
        TESTS => Strict(|call| boolean(call.text(0).contains(call.text(1))));
    }
    /// Whether the text starts with `part`.
    "STARTS_WITH,STARTSWITH" as "STARTS_WITH(text, part)",
    "STARTS_WITH('window', 'win')" returns "true" {
        TESTS => Strict(|call| boolean(call.text(0).starts_with(call.text(1))));
    }
    /// Whether the text ends with `part`.
    "ENDS_WITH,ENDSWITH" as "ENDS_WITH(text, part)", "ENDS_WITH('window', 'win')" returns "false" {
        TESTS => Strict(|call| boolean(call.text(0).ends_with(call.text(1))));
    }
    /// The `n`th part, counted from 1, or from the end if negative. Past the last it is empty.
    "SPLIT_PART" as "SPLIT_PART(text, separator, n)", "SPLIT_PART('a/b/c', '/', -1)" returns "c" {
        "VARCHAR, VARCHAR, BIGINT -> VARCHAR" => Strict(split_part);
    }
    /// The `n`th part, counted from 0. Past the last it is NULL.
    "SPLIT_INDEX" as "SPLIT_INDEX(text, separator, n)", "SPLIT_INDEX('a/b/c', '/', 1)" returns "b" {
        "VARCHAR, VARCHAR, BIGINT -> VARCHAR" => Strict(|call| {
            part(call, call.integer(2)).map_or(NULL, |part| call.write(part))
        });
    }
    /// With every `old` replaced by `new`.
    "REPLACE" as "REPLACE(text, old, new)", "REPLACE('a-b-c', '-', '+')" returns "a+b+c" {
        "VARCHAR, VARCHAR, VARCHAR -> VARCHAR" => Strict(replace);
    }
    /// With each character of `old` replaced by the one at its place in `new`, or dropped.
    "TRANSLATE" as "TRANSLATE(text, old, new)", "TRANSLATE('1.234,5', ',.', '.')" returns "1234.5" {
        "VARCHAR, VARCHAR, VARCHAR -> VARCHAR" => Strict(translate);
    }
    /// With `count` characters from `start`, by default as many as `new` has, replaced by `new`.
    "OVERLAY" as "OVERLAY(text PLACING new FROM start [FOR count])",
    "OVERLAY('window' PLACING 'ea' FROM 2 FOR 4)" returns "weaw" {
        "VARCHAR, VARCHAR, BIGINT, BIGINT? -> VARCHAR" => Strict(overlay);
    }
    /// Backwards.
    "REVERSE" as "REVERSE(text)", "REVERSE('hop')" returns "poh" { UNARY => Strict(reverse); }
    /// The text `count` times.
    "REPEAT" as "REPEAT(text, count)", "REPEAT('ab', 3)" returns "ababab" {
        COUNTS => Strict(|call| {
            write_repeated(call, call.text(0), length(call.text(0)).saturating_mul(call.integer(1)))
        });
    }
    /// Filled at the start, with spaces or `filler`, or cut, to `length`.
    "LPAD" as "LPAD(text, length [, filler])", "LPAD('7', 3, '0')" returns "007" {
        PADS => Strict(|call| pad(call, true));
    }
    /// Filled at the end, or cut, to `length`.
    "RPAD" as "RPAD(text, length [, filler])", "RPAD('a', 4, 'xy')" returns "axyx" {
        PADS => Strict(|call| pad(call, false));
    }
    /// The first character's code point, or 0.
    "ASCII,UNICODE" as "ASCII(text)", "ASCII('A')" returns "65" {
        "VARCHAR -> BIGINT" => Strict(|call| {
            exact(call.text(0).chars().next().map_or(0, u32::from))
        });
    }
    /// The character with this code point.
    "CHR,CHAR" as "CHR(code)", "CHR(233)" returns "é" { "BIGINT -> VARCHAR" => Strict(character); }
}

fn length(text: &str) -> i64 {
    text.chars().count() as i64
}

/// Splits after `count` characters, or before the last `count`. The sign is ignored.
fn split_at_count(text: &str, count: i64, from_end: bool) -> (&str, &str) {
    let size = count.saturating_abs();
    let skipped = if from_end { (length(text) - size).max(0) } else { size.min(text.len() as i64) };
    text.split_at(text.char_indices().nth(skipped as usize).map_or(text.len(), |(at, _)| at))
}

fn join(call: &mut Call, first: usize, separator: &str) -> KernelResult {
    let cells = call.cells;
    for (written, at) in (first..cells.len()).filter(|&at| !cells[at].is_null()).enumerate() {
        call.write(if written == 0 { "" } else { separator })?;
        call.write_argument(at)?;
    }
    Ok(KernelValue::Written)
}

/// `is_capital` is given the character before each.
fn change_case(call: &mut Call, is_capital: fn(char) -> bool) -> KernelResult {
    let mut before = ' ';
    for character in call.text(0).chars() {
        if character.is_ascii() {
            call.out.push(if is_capital(before) {
                character.to_ascii_uppercase()
            } else {
                character.to_ascii_lowercase()
            });
        } else if is_capital(before) {
            call.out.extend(character.to_uppercase());
        } else {
            call.out.extend(character.to_lowercase());
        }
        before = character;
    }
    call.write("")
}

fn trim(call: &mut Call, start: bool, end: bool) -> KernelResult {
    let (text, characters) = (call.text(0), check_pattern_length(call.text_or(1, " "))?);
    let text = text.trim_start_matches(|character| start && characters.contains(character));
    call.write(text.trim_end_matches(|character| end && characters.contains(character)))
}

fn substring(call: &mut Call) -> KernelResult {
    let skipped = call.integer(1).saturating_sub(1);
    let rest = split_at_count(call.text(0), skipped.max(0), false).1;
    match call.has(2).then(|| call.integer(2)) {
        None => call.write(rest),
        Some(..0) => Err("the count is negative"),
        // Positions before the first use up part of the count.
        Some(count) => call.write(split_at_count(rest, (count + skipped.min(0)).max(0), false).0),
    }
}

fn position(text: &str, part: &str) -> KernelResult {
    exact(text.find(part).map_or(0, |at| length(&text[..at]) + 1))
}

/// The text between the first argument's separators. An empty separator splits nothing.
fn parts<'a>(call: &Call<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    call.text(0).splitn(if call.text(1).is_empty() { 1 } else { usize::MAX }, call.text(1))
}

fn part<'a>(call: &Call<'a>, index: i64) -> Option<&'a str> {
    parts(call).nth(index.try_into().ok()?)
}

fn split_part(call: &mut Call) -> KernelResult {
    let index = match call.integer(2) {
        0 => return Err("parts are counted from 1"),
        from_end @ ..0 => parts(call).count() as i64 + from_end,
        number => number - 1,
    };
    call.write(part(call, index).unwrap_or(""))
}

fn replace(call: &mut Call) -> KernelResult {
    for (at, part) in parts(call).enumerate() {
        call.write(if at == 0 { "" } else { call.text(2) })?;
        call.write(part)?;
    }
    Ok(KernelValue::Written)
}

fn translate(call: &mut Call) -> KernelResult {
    let (old, new) = (check_pattern_length(call.text(1))?, call.text(2));
    for character in call.text(0).chars() {
        let at = old.chars().position(|old| old == character);
        call.out.extend(at.map_or(Some(character), |at| new.chars().nth(at)));
    }
    call.write("")
}

fn overlay(call: &mut Call) -> KernelResult {
    let (text, new, kept) = (call.text(0), call.text(1), call.integer(2).saturating_sub(1));
    if kept < 0 {
        return Err("positions are counted from 1");
    }
    call.write(split_at_count(text, kept, false).0)?;
    call.write(new)?;
    call.write(
        split_at_count(text, kept.saturating_add(call.integer_or(3, length(new))).max(0), false).1,
    )
}

fn reverse(call: &mut Call) -> KernelResult {
    call.out.extend(call.text(0).chars().rev());
    Ok(KernelValue::Written)
}

/// Writes `count` characters of `filler`, over and over.
fn write_repeated(call: &mut Call, filler: &str, count: i64) -> KernelResult {
    if count <= 0 || filler.is_empty() {
        return Ok(KernelValue::Written);
    }
    let (times, rest) = (count / length(filler), count % length(filler));
    if times.saturating_mul(filler.len() as i64) > MAX_TEXT_BYTES as i64 {
        return Err(TOO_LONG);
    }
    call.out.push_str(&filler.repeat(times as usize));
    call.write(split_at_count(filler, rest, false).0)
}

fn pad(call: &mut Call, at_start: bool) -> KernelResult {
    let wanted = call.integer(1).max(0);
    let text = split_at_count(call.text(0), wanted, false).0;
    call.write(if at_start { "" } else { text })?;
    write_repeated(call, call.text_or(2, " "), wanted - length(text))?;
    call.write(if at_start { text } else { "" })
}

fn character(call: &mut Call) -> KernelResult {
    let character = u32::try_from(call.integer(0)).ok().and_then(char::from_u32);
    call.out.push(character.ok_or("no character has this code point")?);
    Ok(KernelValue::Written)
}
