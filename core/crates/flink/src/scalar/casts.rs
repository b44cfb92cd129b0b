//! Casts, which must round, print and fail as ours do.

use tumblehop_data::{Shape, Type};
use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;

use crate::differences::{PRINTS_DOUBLE, READS_TEXT, unsupported};
use crate::select::Column;
use crate::sql::{self, Precedence, Sql};
use crate::writer::Writer;

impl Writer<'_> {
    pub(super) fn cast(&mut self, expr: &Expr, to: Type, columns: &[Column]) -> Result<Sql> {
        let (value, name) = (self.scalar(expr, columns)?, sql::type_name(to));
        Ok(match (expr.ty, to) {
            (from, _) if from == to => value,
            (Type::Interval | Type::Months, _) | (Type::Varchar, Type::Interval | Type::Months) => {
                let reason = "Flink neither reads nor prints intervals as text.";
                return unsupported(expr.span, reason, "Use a number of seconds.");
            }
            (Type::Nested(_), Type::Nested(_)) if casts_alike(expr.ty, to) => value.cast(&name),
            (Type::Nested(_), _) | (Type::Varchar, Type::Nested(_)) => {
                let reason =
                    format!("Flink does not cast {} to {to} as this script does.", expr.ty);
                return unsupported(expr.span, reason, "Cast its fields or elements one by one.");
            }
            (Type::Null, _) => Sql::atom(format!("TRY_CAST({value} AS {name})")),
            (Type::Varchar, _) => {
                self.note_once(&READS_TEXT, expr.span);
                Sql::atom(format!("TRY_CAST(TRIM({value}) AS {name})"))
            }
            (Type::Boolean, Type::Varchar) => Sql::atom(format!("LOWER({})", value.cast(&name))),
            (Type::Timestamp, Type::Varchar) => Sql::atom(format!(
                r"REGEXP_REPLACE(DATE_FORMAT({value}, 'yyyy-MM-dd HH:mm:ss.SSSSSS'), '\.?0*$', '')"
            )),
            (Type::Double, Type::Varchar) => {
                self.note_once(&PRINTS_DOUBLE, expr.span);
                value.cast(&name)
            }
            (_, Type::Boolean) => value.infix(Precedence::Comparison, "<>", &Sql::atom("0")),
            // Flink cuts the fraction off.
            (Type::Double, Type::BigInt) => rounded_to_even(&value).cast(&name),
            (Type::Decimal { .. }, Type::BigInt) => value.rounded(),
            (Type::Timestamp, Type::Date) => value.as_date(),
            _ => value.cast(&name),
        })
    }
}

/// Whether a cast of a nested value only renames its fields, or widens its numbers.
fn casts_alike(from: Type, to: Type) -> bool {
    match (from.shape(), to.shape()) {
        (Some(Shape::Array(from)), Some(Shape::Array(to))) => casts_alike(*from, *to),
        (Some(Shape::Map(a, x)), Some(Shape::Map(b, y))) => {
            casts_alike(*a, *b) && casts_alike(*x, *y)
        }
        (Some(Shape::Row(from)), Some(Shape::Row(to))) => {
            from.iter().zip(to).all(|(a, b)| casts_alike(a.ty, b.ty))
        }
        _ => from == to || (from.is_number() && tumblehop_expr::common_type(from, to) == Some(to)),
    }
}

/// Flink's `ROUND` takes a half away from zero.
pub fn rounded_to_even(double: &Sql) -> Sql {
    let x = double.parenthesised();
    Sql::atom(format!(
        "CASE WHEN {x} - FLOOR({x}) = 0.5 THEN 2 * ROUND({x} / 2) ELSE ROUND({x}) END"
    ))
}
