//! The functions that look into JSON text. They give NULL for any other text and any other shape.

use tumblehop_data::parse;
use tumblehop_data::path::Step;
use tumblehop_formats::nested::{find, json};

use super::prelude::*;

const BY_KEY: &str = "ANY, VARCHAR -> VARCHAR | ANY, BIGINT -> VARCHAR";

table! { "JSON"
    /// The JSON of an object's member, or of an array's element from 0, or below 0 from its end.
    "->" as "json -> key", r#"'{"a": ["x"]}' -> 'a' -> 0"# returns r#""x""# {
        BY_KEY => Strict(|call| by_key(call)?.map_or(NULL, |json| write_json(call, json))), check;
    }
    /// The same as text: a string without its quotes, and NULL for `null`.
    "->>" as "json ->> key", r#"'{"a": "x"}' ->> 'a'"# returns "x" {
        BY_KEY => Strict(|call| by_key(call)?.map_or(NULL, |json| write_text(call, json))), check;
    }
    /// The string, number or boolean at a path such as `$.a[0]['b c']`, as text or as the type.
    "JSON_VALUE" as "JSON_VALUE(json, path [RETURNING type])",
    r#"JSON_VALUE('{"a": [1, 2]}', '$.a[1]' RETURNING INT)"# returns "2" {
        "ANY, VARCHAR -> VARCHAR" => Strict(|call| {
            by_path(call)?.filter(|json| !is_container(json)).map_or(NULL, |json| write_text(call, json))
        }), check;
    }
    /// The JSON of the object or array at a path.
    "JSON_QUERY" as "JSON_QUERY(json, path)", r#"JSON_QUERY('{"a": [1, 2]}', '$.a')"# returns "[1,2]" {
        "ANY, VARCHAR -> VARCHAR" => Strict(|call| {
            by_path(call)?.filter(|json| is_container(json)).map_or(NULL, |json| write_text(call, json))
        }), check;
    }
    /// Whether there is a value at a path. A `null` is one, except under Flink's semantics.
    "JSON_EXISTS" as "JSON_EXISTS(json, path)", r#"JSON_EXISTS('{"a": null}', '$.a')"# returns "true" {
        "ANY, VARCHAR -> BOOLEAN" => Strict(|call| boolean(by_path(call)?.is_some())), |call| {
            if call.is_flink {
                call.function = &EXISTS_IN_FLINK;
            }
            check(call)
        };
    }
}

static EXISTS_IN_FLINK: Function = Function::internal(
    "JSON_EXISTS",
    Strict(|call| boolean(by_path(call)?.is_some_and(|json| json != "null"))),
);

const BAD_PATH: KernelError = "the path is not one of names and positions, such as $.a[0]";

fn is_container(json: &str) -> bool {
    json.starts_with(['[', '{'])
}

fn write_text(call: &mut Call, json: &str) -> KernelResult {
    json::text(json, &mut String::new()).map_or(NULL, |text| call.write(text))
}

fn write_json(call: &mut Call, json: &str) -> KernelResult {
    if is_container(json) { write_text(call, json) } else { call.write(json) }
}

/// As in MySQL and DuckDB, the operators take a path too.
fn is_path(key: &str) -> bool {
    key.starts_with("$.") || key.starts_with("$[")
}

/// The first argument must be text or nested, and a constant path must be one.
fn check(call: &mut PendingCall) -> Result<()> {
    let [json, path] = &call.args[..] else { return Ok(()) };
    if !matches!(json.ty, Type::Varchar | Type::Nested(_) | Type::Null) {
        let error = Diagnostic::error(
            Code::Type,
            format!("{} takes JSON, but this is {}.", call.name, json.ty),
        );
        return Err(error.at(json.span).with_hint("Give it text, or an array, row or map."));
    }
    let text = path.as_text().filter(|text| is_path(text) || !call.name.starts_with('-'));
    let Some(text) = text.filter(|text| parse_path(text).is_none()) else { return Ok(()) };
    let (code, message) = match text.contains(['*', '?', ':', '(']) || text.contains("..") {
        true => (
            Code::Unsupported,
            "A wildcard, slice, filter or method in a JSON path is not supported.",
        ),
        false => (Code::Argument, "This is not a JSON path."),
    };
    let hint =
        "Write names and positions from 0, as in '$.items[0].price'. UNNEST takes every element.";
    Err(Diagnostic::error(code, message).at(path.span).with_hint(hint))
}

fn parse_path(text: &str) -> Option<Vec<Step<'_>>> {
    let text = text.trim();
    let text = text.strip_prefix("lax ").or(text.strip_prefix("strict ")).unwrap_or(text);
    let (mut rest, mut steps) = (text.trim_start().strip_prefix('$')?, Vec::new());
    while !rest.is_empty() {
        let step;
        (step, rest) = match rest.as_bytes() {
            [b'.', b'"', ..] => {
                rest[2..].split_once('"').map(|(name, rest)| (Step::Key(name), rest))?
            }
            [b'[', quote @ (b'"' | b'\''), ..] => {
                let (name, rest) = rest[2..].split_once(char::from(*quote))?;
                (Step::Key(name), rest.strip_prefix(']')?)
            }
            [b'[', ..] => {
                let (digits, rest) = rest[1..].split_once(']')?;
                (
                    Step::Index(
                        usize::try_from(parse::bigint(digits.trim())?).ok()?.checked_add(1)?,
                    ),
                    rest,
                )
            }
            [b'.', ..] => {
                let (name, rest) =
                    rest[1..].split_at(rest[1..].find(['.', '[']).unwrap_or(rest.len() - 1));
                (!name.is_empty() && !name.contains(['*', '?', '(']))
                    .then_some((Step::Key(name), rest))?
            }
            _ => return None,
        };
        steps.push(step);
    }
    Some(steps)
}

fn document<'a>(call: &Call<'a>) -> Option<&'a str> {
    Some(call.text(0).trim()).filter(|json| call.types[0].is_nested() || json::is_valid(json))
}

fn by_path<'a>(call: &Call<'a>) -> Result<Option<&'a str>, KernelError> {
    let steps = parse_path(call.text(1)).ok_or(BAD_PATH)?;
    Ok(document(call).and_then(|json| steps.into_iter().try_fold(json, find)))
}

fn by_key<'a>(call: &Call<'a>) -> Result<Option<&'a str>, KernelError> {
    if call.types[1] == Type::Varchar && is_path(call.text(1)) {
        return by_path(call);
    }
    Ok(document(call).and_then(|json| {
        if call.types[1] == Type::Varchar {
            return find(json, Step::Key(call.text(1)));
        }
        let index = call.integer(1);
        let index = if index < 0 { index + json::parts(json).count() as i64 } else { index };
        find(json, Step::Index(usize::try_from(index).ok()?.checked_add(1)?))
    }))
}
