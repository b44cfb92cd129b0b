//! The kinds of join.

use tumblehop_expr::Expr;

/// A cross join is an inner one without a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    AsOf(AsOf),
    Existence(Existence),
    /// Each left row is joined with the right rows that there are when it comes, and never again.
    Lookup {
        is_outer: bool,
    },
}

/// A join that only asks whether a left row has a match. Its result has no right columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existence {
    /// The left rows that have one.
    Semi,
    /// Those that have none.
    Anti,
    /// All left rows, with one more column that says whether they have. It is never NULL.
    Mark,
}

impl Existence {
    /// Whether the result has a left row that is matched, or one that is not.
    pub fn keeps(self, is_matched: bool) -> bool {
        self != if is_matched { Self::Anti } else { Self::Semi }
    }
}

/// Each left row picks at most one right row: the nearest in time, and of several there the last.
///
/// The conjuncts of its condition are, in this order: one inequality; `keys` equalities; and any
/// others, which the picked row must meet to be a match. Each of those comparisons has the left
/// side's operand first, and both operands have one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AsOf {
    /// Whether a left row without a match is in the result too.
    pub is_outer: bool,
    pub keys: usize,
    pub candidates: Candidates,
}

/// What an as-of join picks from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Candidates {
    /// `ASOF JOIN`: the rows of the right side.
    Rows,
    /// `FOR SYSTEM_TIME AS OF` a view of the latest row of each key. The right side has the rows
    /// that the view chooses from.
    ViewVersions,
    /// `FOR SYSTEM_TIME AS OF` a keyed table: all versions that it has had. The right side is the
    /// node of this input, whose own rows are only the newest.
    InputVersions(usize),
}

/// The operands of `a IS NOT DISTINCT FROM b`.
pub fn as_null_safe_equality(condition: &Expr) -> Option<&[Expr]> {
    let ("NOT", [distinct]) = condition.as_call()? else { return None };
    let ("IS DISTINCT FROM", operands) = distinct.as_call()? else { return None };
    Some(operands)
}
