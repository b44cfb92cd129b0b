//! Arrays, rows and maps, whose cells are their canonical JSON.

use tumblehop_data::path::Step;
use tumblehop_data::{Field, Shape};
use tumblehop_formats::nested::{MAX_ELEMENTS, find, json, leaf};

use super::prelude::*;
use crate::coerce::{cast, unify};

table! { "Arrays, rows and maps"
    /// An array of values of one type. Also written `[a, …]` and `ARRAY(a, …)`.
    "ARRAY" as "ARRAY[a, …]", "ARRAY[1, 2]" returns "[1,2]" {
        "-> SAME | SAME... -> SAME" => NullAware(make_array), |call| nest(call, Shape::Array(call.result));
    }
    /// A row. A field has the name of its column, or else `f1`, `f2` and so on. `CAST` renames them.
    "ROW,STRUCT" as "ROW(a, …)", "ROW(1, 'a')" returns r#"{"f1":1,"f2":"a"}"# {
        "ANY... -> ANY" => NullAware(make_row), |call| {
            let fields = call.args.iter().zip(1..).map(|(arg, at)| Field::new(format!("f{at}"), arg.ty));
            nest(call, Shape::Row(fields.collect()))
        };
    }
    /// A map, from keys and values by turns.
    "MAP" as "MAP[key, value, …]", "MAP['a', 1]" returns r#"{"a":1}"# {
        "ANY, ANY... -> ANY" => NullAware(make_map), type_map;
    }
    /// An array's element, from 1, or a map's value. NULL if there is none. Also written `x[key]`.
    "ELEMENT_AT" as "ELEMENT_AT(x, key)", "ARRAY[10, 20][2]" returns "20" {
        "ANY, ANY -> ANY" => Strict(element_at), type_element_at;
    }
    /// How many elements an array has, or entries a map.
    "CARDINALITY,ARRAY_LENGTH" as "CARDINALITY(x)", "CARDINALITY(ARRAY[1, NULL])" returns "2" {
        "ANY -> BIGINT" => Strict(|call| {
            let parts = json::parts(call.text(0)).count() as i64;
            exact(if call.text(0).starts_with('{') { parts / 2 } else { parts })
        }), |call| key_and_value(call).map(drop);
    }
    /// Whether an array has the value. Unlike `x = ANY(array)`, a NULL element never makes it NULL.
    "ARRAY_CONTAINS" as "ARRAY_CONTAINS(array, x)", "ARRAY_CONTAINS(ARRAY[1, NULL], 2)" returns "false" {
        "ANY, ANY -> BOOLEAN" => Strict(|call| boolean(contains(call)? == Some(true))), type_contains;
    }
    /// Equal to one of an array's elements, as with `IN`. `x <> ALL(array)` is its opposite.
    "= ANY" as "x = ANY(array)", "2 = ANY(ARRAY[1, 2])" returns "true" {
        "ANY, ANY -> BOOLEAN" => NullAware(|call| contains(call)?.map_or(NULL, boolean)), type_contains;
    }
    /// The parts of a text between a delimiter, or with an empty delimiter its characters.
    "SPLIT,STRING_TO_ARRAY,STRING_SPLIT" as "SPLIT(text, delimiter)", "SPLIT('a,b', ',')" returns r#"["a","b"]"# {
        "VARCHAR, VARCHAR -> ANY" => Strict(split), |call| nest(call, Shape::Array(Type::Varchar));
    }
    /// A map from pairs such as `a=1,b=2`. The delimiters are plain text, by default `,` and `=`.
    "STR_TO_MAP" as "STR_TO_MAP(text [, between_pairs [, inside_pair]])",
    "STR_TO_MAP('q=tea&page=2', '&', '=')['page']" returns "2" {
        "VARCHAR, VARCHAR?, VARCHAR? -> ANY" => Strict(text_to_map),
            |call| nest(call, Shape::Map(Type::Varchar, Type::Varchar));
    }
}

const TOO_MANY: KernelError = "there would be more than 1,000,000 elements";

fn nest(call: &mut PendingCall, shape: Shape) -> Result<()> {
    let span = call.args.first().map_or_else(Span::default, |arg| arg.span);
    call.result = shape.into_type().map_err(|error| error.at(span))?;
    Ok(())
}

/// Casts the expressions to the type that they have in common, and returns it.
fn cast_to_common(mut exprs: Vec<&mut Expr>) -> Result<Type> {
    let common = unify(&mut exprs, None)?;
    for expr in exprs {
        *expr = cast(expr.clone(), common, expr.span)?;
    }
    Ok(common)
}

fn type_map(call: &mut PendingCall) -> Result<()> {
    if call.args.len() % 2 == 1 {
        let error = Diagnostic::error(Code::Argument, "This key of a map has no value.");
        return Err(error
            .at(call.args[call.args.len() - 1].span)
            .with_hint("Write MAP['a', 1, 'b', 2]."));
    }
    let key = cast_to_common(call.args.iter_mut().step_by(2).collect())?;
    let value = cast_to_common(call.args.iter_mut().skip(1).step_by(2).collect())?;
    nest(call, Shape::Map(key, value))
}

fn not_a_collection(PendingCall { name, args, .. }: &PendingCall, wanted: &str) -> Diagnostic {
    let name = if *name == "ELEMENT_AT" { "[…]" } else { name };
    let error = Diagnostic::error(
        Code::Type,
        format!("{name} takes {wanted}, but this is {}.", args[0].ty),
    );
    error
        .at(args[0].span)
        .with_hint("CAST reads JSON text as one, as in CAST(x AS ARRAY<VARCHAR>).")
}

/// The types by which the first argument is indexed, and of what it holds.
fn key_and_value(call: &PendingCall) -> Result<(Type, Type)> {
    match call.args[0].ty.shape() {
        Some(&Shape::Array(element)) => Ok((Type::BigInt, element)),
        Some(&Shape::Map(key, value)) => Ok((key, value)),
        None if call.args[0].ty == Type::Null => Ok((Type::Null, Type::Null)),
        _ => Err(not_a_collection(call, "an array or a map")),
    }
}

fn type_element_at(call: &mut PendingCall) -> Result<()> {
    let (key, value) = key_and_value(call)?;
    let given = &mut call.args[1];
    cast_to_common(vec![&mut Expr::column(0, key, given.span), given])?;
    if key != Type::Null {
        *given = cast(given.clone(), key, given.span)?;
    }
    call.result = value;
    Ok(())
}

fn type_contains(call: &mut PendingCall) -> Result<()> {
    let [array, value] = &mut call.args[..] else { return Ok(()) };
    let Some(element) = array.ty.element().or((array.ty == Type::Null).then_some(Type::Null))
    else {
        return Err(not_a_collection(call, "an array"));
    };
    let common = cast_to_common(vec![&mut Expr::column(0, element, array.span), value])?;
    *array = cast(array.clone(), Type::array(common), array.span)?;
    Ok(())
}

fn make_array(call: &mut Call) -> KernelResult {
    call.out.push('[');
    for at in 0..call.cells.len() {
        json::separate(call.out);
        call.write_json(at)?;
    }
    call.write("]")
}

pub fn make_row(call: &mut Call) -> KernelResult {
    let Some(Shape::Row(fields)) = call.result.shape() else { return NULL };
    call.out.push('{');
    for (at, field) in fields.iter().enumerate() {
        json::separate(call.out);
        json::write_string(call.out, &field.name);
        call.out.push(':');
        call.write_json(at)?;
    }
    call.write("}")
}

fn quoted(text: &str) -> String {
    let mut json = String::new();
    json::write_string(&mut json, text);
    json
}

fn make_map(call: &mut Call) -> KernelResult {
    let (mut members, mut bytes) = (Vec::new(), 0);
    for at in (0..call.cells.len()).step_by(2) {
        if call.cells[at].is_null() {
            return Err("a map's key is NULL");
        }
        call.write_argument(at)?;
        let key = quoted(&core::mem::take(call.out));
        call.write_json(at + 1)?;
        bytes += key.len() + call.out.len();
        if bytes > MAX_TEXT_BYTES {
            return Err(TOO_LONG);
        }
        members.push((key, core::mem::take(call.out)));
    }
    json::write_object(call.out, members);
    call.write("")
}

fn element_at(call: &mut Call) -> KernelResult {
    let found = if call.text(0).starts_with('[') {
        find(call.text(0), Step::Index(usize::try_from(call.integer(1)).unwrap_or(0)))
    } else {
        call.write_argument(1)?;
        find(call.text(0), Step::Key(&core::mem::take(call.out)))
    };
    found.map_or(NULL, |json| call.give(leaf(json, call.result)))
}

/// `None` where `IN` would be NULL.
fn contains(call: &mut Call) -> Result<Option<bool>, KernelError> {
    call.write_json(1)?;
    let mut is_known = !call.cells[0].is_null();
    for element in json::parts(call.text(0)) {
        if element == "null" || call.cells[1].is_null() {
            is_known = false;
        } else if element == call.out {
            return Ok(Some(true));
        }
    }
    Ok(is_known.then_some(false))
}

fn split(call: &mut Call) -> KernelResult {
    let (text, delimiter) = (call.text(0), call.text(1));
    call.out.push('[');
    // An empty delimiter is also found before the first character and after the last.
    let parts = text.split(delimiter).filter(|part| !(delimiter.is_empty() && part.is_empty()));
    for (position, part) in parts.enumerate() {
        if position == MAX_ELEMENTS {
            return Err(TOO_MANY);
        }
        json::separate(call.out);
        json::write_string(call.out, part);
    }
    call.write("]")
}

fn text_to_map(call: &mut Call) -> KernelResult {
    let (between, inside, mut members) = (call.text_or(1, ","), call.text_or(2, "="), Vec::new());
    for pair in call.text(0).split(between).filter(|pair| !pair.is_empty()) {
        if members.len() == MAX_ELEMENTS {
            return Err(TOO_MANY);
        }
        members.push(match pair.split_once(inside) {
            Some((key, value)) => (quoted(key), quoted(value)),
            None => (quoted(pair), "null".into()),
        });
    }
    json::write_object(call.out, members);
    call.write("")
}
