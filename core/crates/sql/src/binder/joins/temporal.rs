//! Binds `JOIN b FOR SYSTEM_TIME AS OF a.ts`, as an as-of join with the versions of `b`. With a
//! processing time it is a look-up in the current rows of `b`.

use tumblehop_data::Type;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::JoinKind;

use super::as_of::{Comparison, Sides, compares_with_null, never_matching};
use super::versions::Versions;
use crate::binder::context::ExprContext;
use crate::binder::scope::{ExtraColumns, Scope};
use crate::binder::state::Binder;
use crate::syntax::tree::Join;

pub struct TemporalJoin {
    /// Of the left row.
    time: Expr,
    /// `None` for a look-up.
    versions: Option<Versions>,
}

impl Binder<'_> {
    /// If `join` is a temporal one without an error, makes `right` the scope of its versions.
    #[inline(never)]
    pub(super) fn temporal_join(
        &mut self,
        left: &Scope,
        right: &mut Scope,
        join: &Join,
    ) -> Option<TemporalJoin> {
        let written = join.right.system_time.as_ref()?;
        let span = written.span;
        if join.is_as_of || join.preserves_right {
            let hint = "Use JOIN or LEFT JOIN.";
            self.unsupported(
                "FOR SYSTEM_TIME AS OF in a RIGHT, FULL or ASOF join",
                hint,
                join.span,
            );
            return None;
        }
        let errors_before = self.error_count;
        let time = self.scalar(written, &mut ExprContext::new(left, "FOR SYSTEM_TIME AS OF"));
        if self.error_count > errors_before || right.extra_columns(None) == ExtraColumns::Unknown {
            return None;
        }
        if !matches!(time.ty, Type::Timestamp | Type::Date | Type::Null) {
            let message =
                format!("The time in FOR SYSTEM_TIME AS OF is {}, not TIMESTAMP.", time.ty);
            self.error(Code::Type, span, &message, "Name a time column of the left side.");
            return None;
        }
        if self.is_processing_time(left.node, &time) {
            return Some(TemporalJoin { time, versions: None });
        }
        Some(TemporalJoin { time, versions: Some(self.versions(right, join.right.span)?) })
    }

    /// Equalities with the right side's key say whose version to pick. The other `terms` test that.
    pub(super) fn temporal_condition(
        &mut self,
        TemporalJoin { time, versions }: TemporalJoin,
        sides: Sides,
        terms: Vec<&Expr>,
        join: &Join,
    ) -> Option<(JoinKind, Option<Expr>)> {
        let Some(versions) = versions else {
            let condition = self.conjunction(terms.into_iter().cloned().collect(), join.span);
            return Some((JoinKind::Lookup { is_outer: join.preserves_left }, condition));
        };
        let in_join = |expr: &Expr| expr.remap(&|column| column + sides.left_width);
        let (span, operands) = (time.span, [time, in_join(&versions.time)]);
        let mut comparisons = vec![Comparison { operator: ">=", operands, span }];
        let mut others: Vec<Expr> = versions.is_shown.iter().map(in_join).collect();
        let mut missing = versions.key;
        for term in terms {
            if compares_with_null(term) {
                return Some(never_matching(join));
            }
            let equality = sides.comparison(term).filter(|it| it.operator == "=");
            let column = equality.as_ref().and_then(|it| uncast(&it.operands[1]).as_column());
            let part = column.and_then(|column| {
                missing.iter().position(|part| part.copies.contains(&(column - sides.left_width)))
            });
            match part.zip(equality) {
                Some((part, equality)) => {
                    missing.remove(part);
                    comparisons.push(equality);
                }
                None => others.push(term.clone()),
            }
        }
        if let Some(part) = missing.first() {
            let message = "A temporal join must equate the whole key of its right side with values of the left side.";
            let hint = format!("Add an equality with {} to ON.", part.name);
            self.error(Code::Key, join.span, message, &hint);
            return None;
        }
        Some(self.plan_as_of(comparisons, others, versions.candidates, join))
    }
}

/// A comparison casts an operand whose type is the narrower.
fn uncast(expr: &Expr) -> &Expr {
    if let Some(("CAST", [value, ..])) = expr.as_call() { value } else { expr }
}
