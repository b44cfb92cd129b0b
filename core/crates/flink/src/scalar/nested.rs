//! Paths, and the functions of arrays, rows, maps and JSON.

use tumblehop_data::path::{self, Step};
use tumblehop_data::{Shape, Type, Value};
use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;

use super::call::Call;
use crate::differences::{READS_TEXT, unsupported};
use crate::sql::{self, Sql};
use crate::writer::Writer;

impl Writer<'_> {
    /// `None` for a call of any other function.
    pub(super) fn nested_call(&mut self, call: &Call) -> Result<Option<Sql>> {
        let is_flink = self.plan.flink;
        let mut values = || {
            call.args.iter().map(|arg| self.value(arg, call.columns)).collect::<Result<Vec<_>>>()
        };
        let text = match (call.name, call.args) {
            ("PATH", _) => return self.path(call).map(Some),
            ("ARRAY" | "ROW" | "MAP", _) => {
                let parts: Vec<Sql> = values()?
                    .iter()
                    .zip(call.args)
                    .map(|(sql, arg)| sql.cast(&sql::type_name(arg.ty)))
                    .collect();
                return sql::constructor(&parts, call.whole.ty, call.whole.span).map(Some);
            }
            ("CARDINALITY", _) => format!("CAST(CARDINALITY({}) AS BIGINT)", values()?[0]),
            ("ARRAY_CONTAINS", _) => {
                let values = values()?;
                format!(
                    "CASE WHEN {} THEN ARRAY_CONTAINS({}, {}) END",
                    values[1].is_not_null(),
                    values[0],
                    values[1]
                )
            }
            ("ELEMENT_AT", [collection, _]) => {
                let values = values()?;
                let key = if collection.ty.element().is_some() {
                    values[1].cast("INT")
                } else {
                    values[1].clone()
                };
                format!("{}[{key}]", values[0])
            }
            ("SPLIT", [_, delimiter])
                if delimiter.as_text().is_some_and(|it| it.chars().count() == 1) =>
            {
                let values = values()?;
                // To Flink an empty text has no parts.
                format!(
                    "CASE WHEN {0} = '' THEN ARRAY[CAST('' AS STRING)] ELSE SPLIT({0}, {1}) END",
                    values[0].parenthesised(),
                    values[1]
                )
            }
            ("JSON_VALUE" | "JSON_QUERY" | "JSON_EXISTS", [json, path])
                if json.ty == Type::Varchar && (is_flink || call.name != "JSON_EXISTS") =>
            {
                if path.as_text().is_none_or(|text| text.contains('"')) {
                    return call.unsupported();
                }
                format!("{}({})", call.name, sql::list(values()?, ", "))
            }
            ("=" | "<>" | "IN" | "IS DISTINCT FROM" | "NULLIF", [first, ..])
                if first.ty.is_nested() =>
            {
                return call.unsupported();
            }
            _ => return Ok(None),
        };
        Ok(Some(Sql::atom(text)))
    }

    fn path(&mut self, call: &Call) -> Result<Sql> {
        let (value, ty) = (&call.args[0], call.whole.ty);
        let step = call.args[1].as_text().and_then(|steps| path::steps(steps).next());
        let Some(shape) = value.ty.shape() else { return self.path_into_json(call) };
        let value = self.scalar(value, call.columns)?;
        Ok(Sql::atom(match (shape, step) {
            (Shape::Row(_), Some(Step::Key(name) | Step::Field(name))) => {
                format!("{value}.{}", sql::name(name))
            }
            (_, Some(Step::Key(key))) => format!("{value}[{}]", sql::text(key)),
            (_, Some(Step::Index(index @ 1..0x7fff_ffff))) => format!("{value}[{index}]"),
            _ => return sql::literal(&Value::Null, ty, call.whole.span),
        }))
    }

    fn path_into_json(&mut self, call: &Call) -> Result<Sql> {
        let (mut start, mut steps, Expr { ty, span, .. }) = (call.whole, String::new(), call.whole);
        while let Some(("PATH", [value, step, _])) =
            start.as_call().filter(|(_, args)| !args[0].ty.is_nested())
        {
            steps.insert_str(0, step.as_text().unwrap_or_default());
            start = value;
        }
        let refuse = |what: &str| {
            let reason = format!("Flink does not read {what} as this script does.");
            unsupported(
                *span,
                reason,
                "Declare the input's types with CREATE TABLE, using ROW and ARRAY.",
            )
        };
        if !matches!(start.ty, Type::Varchar | Type::Null) {
            return refuse("a column as another type than its inferred one");
        } else if !(ty.is_number() || matches!(ty, Type::Varchar | Type::Boolean | Type::Null)) {
            return refuse(&format!("{ty} from text or JSON"));
        }
        let mut json_path = String::from("lax $");
        for step in path::steps(&steps) {
            json_path += &match step {
                Step::Key(name) if !name.contains(['\'', '"', '\\']) => format!("['{name}']"),
                Step::Index(index @ 1..) => format!("[{}]", index - 1),
                _ => return refuse("this path into JSON"),
            };
        }
        let (json, json_path) = (self.scalar(start, call.columns)?, sql::text(&json_path));
        let text = match ty {
            _ if steps.is_empty() => json.to_string(),
            Type::Varchar => format!(
                "COALESCE(JSON_VALUE({json}, {json_path}), JSON_QUERY({json}, {json_path}))"
            ),
            _ => format!("JSON_VALUE({json}, {json_path})"),
        };
        if *ty == Type::Varchar {
            return Ok(Sql::atom(text));
        }
        self.note_once(&READS_TEXT, *span);
        Ok(Sql::atom(format!("TRY_CAST({text} AS {})", sql::type_name(*ty))))
    }
}
