//! Checks the condition of an `ASOF JOIN`, and puts it in the form that the plan asks for.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, common_type};
use tumblehop_plan::{AsOf, Candidates, JoinKind};

use crate::binder::state::Binder;
use crate::syntax::tree::Join;

/// Each comparison, and the one that means the same with its operands swapped.
const COMPARISONS: [(&str, &str); 5] =
    [("=", "="), ("<", ">"), ("<=", ">="), (">", "<"), (">=", "<=")];

/// Tells the columns of a join's two sides apart.
#[derive(Clone, Copy)]
pub struct Sides {
    pub left_width: usize,
}

/// Of a value of the left row with one of the right row.
pub struct Comparison {
    pub operator: &'static str,
    pub operands: [Expr; 2],
    pub span: Span,
}

impl Sides {
    fn reads(self, side: usize, expr: &Expr) -> bool {
        expr.reads(&|column| usize::from(column >= self.left_width) == side)
    }

    pub fn comparison(self, term: &Expr) -> Option<Comparison> {
        let (name, [a, b]) = term.as_call()? else { return None };
        let &(straight, swapped) = COMPARISONS.iter().find(|(operator, _)| *operator == name)?;
        let mut ways = [(straight, a, b), (swapped, b, a)].into_iter();
        let (operator, left, right) =
            ways.find(|(_, left, right)| !self.reads(1, left) && !self.reads(0, right))?;
        Some(Comparison { operator, operands: [left.clone(), right.clone()], span: term.span })
    }
}

impl Binder<'_> {
    /// `None` after an error.
    pub(super) fn as_of_condition(
        &mut self,
        sides: Sides,
        terms: Vec<&Expr>,
        join: &Join,
    ) -> Option<(JoinKind, Option<Expr>)> {
        let (mut comparisons, mut others) = (Vec::new(), Vec::new());
        let mut inequality: Option<Comparison> = None;
        for term in terms {
            match sides.comparison(term) {
                _ if compares_with_null(term) => return Some(never_matching(join)),
                _ if !sides.reads(1, term) => others.push(term.clone()),
                Some(key) if key.operator == "=" => comparisons.push(key),
                Some(time) if sides.reads(0, term) && inequality.is_none() => {
                    inequality = Some(time)
                }
                Some(_) if sides.reads(0, term) => {
                    let message =
                        "An ASOF JOIN takes exactly one inequality, and this is a second.";
                    let hint =
                        "Keep the one that says which row is nearest, and move the other to WHERE.";
                    self.error(Code::Argument, term.span, message, hint);
                    return None;
                }
                _ => {
                    let message = "An ASOF JOIN compares its two sides only by equalities and exactly one inequality.";
                    let hint = "To pick among fewer rows, filter the right side in a subquery. To test the picked row, use WHERE.";
                    self.error(Code::Argument, term.span, message, hint);
                    return None;
                }
            }
        }
        let Some(inequality) = inequality else {
            let message = "An ASOF JOIN needs an inequality between its two sides, to say which row is nearest.";
            let hint = "Add one such as a.ts >= b.ts, for the latest row of b at the time of a.";
            self.error(Code::Argument, join.span, message, hint);
            return None;
        };
        comparisons.insert(0, inequality);
        Some(self.plan_as_of(comparisons, others, Candidates::Rows, join))
    }

    /// `comparisons` are the inequality, and then the keys.
    pub(super) fn plan_as_of(
        &mut self,
        comparisons: Vec<Comparison>,
        others: Vec<Expr>,
        candidates: Candidates,
        join: &Join,
    ) -> (JoinKind, Option<Expr>) {
        let as_of = AsOf { is_outer: join.preserves_left, keys: comparisons.len() - 1, candidates };
        let mut terms = Vec::new();
        for Comparison { operator, operands: [left, right], span } in comparisons {
            let ty = common_type(left.ty, right.ty).unwrap_or(left.ty);
            let operands = vec![self.cast(left, ty), self.cast(right, ty)];
            let term = self.call_function(operator, operands, span);
            if term.as_call().is_none() {
                return never_matching(join);
            }
            terms.push(term);
        }
        terms.extend(others);
        (JoinKind::AsOf(as_of), self.conjunction(terms, join.span))
    }
}

/// The columns of an empty input do so too, until their types are known.
pub fn compares_with_null(term: &Expr) -> bool {
    let is_null = |expr: &Expr| expr.as_literal() == Some(&Value::Null);
    is_null(term)
        || term.as_call().is_some_and(|(name, operands)| {
            COMPARISONS.iter().any(|(operator, _)| *operator == name)
                && operands.iter().any(is_null)
        })
}

/// For a condition that compares with NULL. There is nothing to pick from, so any join will do.
pub fn never_matching(join: &Join) -> (JoinKind, Option<Expr>) {
    let kind = if join.preserves_left { JoinKind::Left } else { JoinKind::Inner };
    (kind, Some(Expr::literal(Value::Boolean(false), Type::Boolean, join.span)))
}
