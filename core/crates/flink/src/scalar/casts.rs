//! Casts, which must round, print and fail as ours do.

use tumblehop_data::Type;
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

/// Flink's `ROUND` takes a half away from zero.
pub fn rounded_to_even(double: &Sql) -> Sql {
    let x = double.parenthesised();
    Sql::atom(format!(
        "CASE WHEN {x} - FLOOR({x}) = 0.5 THEN 2 * ROUND({x} / 2) ELSE ROUND({x}) END"
    ))
}
