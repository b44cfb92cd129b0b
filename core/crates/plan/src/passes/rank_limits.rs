//! Finds each top-N: a `ROW_NUMBER`, `RANK` or `DENSE_RANK` that a later filter holds below a constant.
//!
//! A bound on a column says that no output depends on a row in which it is higher, or NULL. So it
//! also passes an outer join towards the side that may be missing: the rows that the join then pads
//! have NULL there.

use alloc::collections::BTreeMap;

use tumblehop_data::Value;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use crate::logical::{JoinKind, OverCall, Plan, Relation, Windowing};

/// Deeper nestings of `AND` and `OR` set no bound, which keeps the recursion shallow.
const MOST_NESTED: usize = 16;

/// What the readers of an `OVER` keep of one of its ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RankLimit {
    /// A position among its calls, all of which are ranks.
    pub call: usize,
    /// The lowest bound that some reader sets by a plain comparison, with no join or other such step
    /// between. Other engines find only those.
    pub tightest: Option<u64>,
    /// The highest rank that any reader keeps. `None` if one of them keeps every row.
    pub loosest: Option<u64>,
}

/// The upper bounds on a column, as in [`RankLimit`].
#[derive(Clone, Copy, Default)]
struct Bound {
    tightest: Option<u64>,
    loosest: Option<u64>,
}

/// By column.
type Bounds = BTreeMap<usize, Bound>;

/// For each node that is an `OVER` on which `outputs` depend, the limit that its readers set.
pub fn rank_limits(plan: &Plan, outputs: &[usize]) -> Vec<Option<RankLimit>> {
    let mut limits = vec![None; plan.nodes.len()];
    if !plan.nodes.iter().any(|node| matches!(node.relation, Relation::Over { .. })) {
        return limits;
    }
    // `None` until the node has a reader.
    let mut bounds: Vec<Option<Bounds>> = vec![None; plan.nodes.len()];
    for &output in outputs {
        bounds[plan.outputs[output].node] = Some(Bounds::new());
    }
    for (id, node) in plan.nodes.iter().enumerate().rev() {
        let Some(own) = bounds[id].take() else { continue };
        if let Relation::Over { from, calls, .. } = &node.relation {
            limits[id] = limit_of(calls, plan.nodes[*from].columns.len(), &own);
        }
        for (side, source) in node.relation.sources().into_iter().enumerate() {
            add_reader(&mut bounds[source], &pass_on(plan, &node.relation, side, &own));
        }
    }
    limits
}

fn limit_of(calls: &[OverCall], first_column: usize, bounds: &Bounds) -> Option<RankLimit> {
    let is_rank =
        |call| matches!(call, &OverCall::RowNumber | &OverCall::Rank | &OverCall::DenseRank);
    if !calls.iter().all(is_rank) {
        return None;
    }
    let limits = bounds.range(first_column..).map(|(column, &Bound { tightest, loosest })| {
        RankLimit { call: column - first_column, tightest, loosest }
    });
    limits.min_by_key(|limit| limit.loosest.unwrap_or(u64::MAX))
}

/// The bounds that a relation sets on its source number `side`, given those that are set on it.
fn pass_on(plan: &Plan, relation: &Relation, side: usize, own: &Bounds) -> Bounds {
    let width = |node: usize| plan.nodes[node].columns.len();
    match relation {
        Relation::Project { exprs, .. } => moved(own, true, &|column| exprs[column].as_column()),
        Relation::Filter { condition, .. } => with_condition(own.clone(), Some(condition)),
        Relation::Union(_)
        | Relation::CurrentTime { .. }
        | Relation::Emit { .. }
        | Relation::Sort { offset: 0, limit: None, .. } => own.clone(),
        // A stream's order is that of every change that has reached it.
        Relation::Stream { .. } => {
            own.iter().map(|(&column, &bound)| (column, Bound { loosest: None, ..bound })).collect()
        }
        // These take or leave whole groups, partitions or rows.
        Relation::Aggregate { keys, .. } => {
            moved(own, false, &|column| keys.get(column)?.as_column())
        }
        Relation::Over { partition, .. } => moved(own, false, &|column| {
            partition.iter().filter_map(Expr::as_column).find(|&key| key == column)
        }),
        Relation::Window { from, windowing: Windowing::Fixed(_), .. } => {
            moved(own, false, &|column| (column < width(*from)).then_some(column))
        }
        Relation::Join { left, kind, condition, .. } => {
            let columns = if side == 0 { 0..width(*left) } else { width(*left)..usize::MAX };
            let must_match = match kind {
                JoinKind::Inner => true,
                JoinKind::Left => side == 1,
                JoinKind::Right => side == 0,
                _ if side == 0 || matches!(kind, JoinKind::Full) => false,
                // An as-of join would pick another row in place of one that is left out.
                _ => return Bounds::new(),
            };
            let all = with_condition(own.clone(), condition.as_ref().filter(|_| must_match));
            moved(&all, false, &|column| columns.contains(&column).then(|| column - columns.start))
        }
        _ => Bounds::new(),
    }
}

/// `bounds` on the columns that `source` gives. They are no longer plain unless the step `is_plain`.
fn moved(bounds: &Bounds, is_plain: bool, source: &dyn Fn(usize) -> Option<usize>) -> Bounds {
    let mut below = Bounds::new();
    for (&column, &bound) in bounds {
        if let Some(source) = source(column) {
            tighten(
                &mut below,
                source,
                Bound { tightest: bound.tightest.filter(|_| is_plain), ..bound },
            );
        }
    }
    below
}

fn with_condition(mut bounds: Bounds, condition: Option<&Expr>) -> Bounds {
    for conjunct in condition.into_iter().flat_map(Expr::conjuncts) {
        for (column, bound) in bounds_of(conjunct, 0) {
            tighten(&mut bounds, column, bound);
        }
    }
    bounds
}

/// One reader sets both this bound and any that is there.
fn tighten(bounds: &mut Bounds, column: usize, bound: Bound) {
    let least = |a: Option<u64>, b| a.into_iter().chain(b).min();
    let known = bounds.entry(column).or_default();
    known.tightest = least(known.tightest, bound.tightest);
    known.loosest = least(known.loosest, bound.loosest);
}

/// A node must keep what any of its readers keeps.
fn add_reader(bounds: &mut Option<Bounds>, reader: &Bounds) {
    let Some(bounds) = bounds else { return *bounds = Some(reader.clone()) };
    for (column, known) in bounds.iter_mut() {
        let other = reader.get(column).and_then(|bound| bound.loosest);
        known.loosest = known.loosest.zip(other).map(|(known, other)| known.max(other));
    }
    for (&column, &bound) in reader {
        tighten(bounds, column, Bound { loosest: None, ..bound });
    }
}

/// The bounds that hold wherever `condition` is true.
fn bounds_of(condition: &Expr, depth: usize) -> Bounds {
    let mut all = None;
    match condition.as_call() {
        Some(("AND", terms)) if depth < MOST_NESTED => {
            for (column, bound) in terms.iter().flat_map(|term| bounds_of(term, depth + 1)) {
                tighten(all.get_or_insert_default(), column, bound);
            }
        }
        Some(("OR", choices)) if depth < MOST_NESTED => {
            choices.iter().for_each(|choice| add_reader(&mut all, &bounds_of(choice, depth + 1)));
            all = all.map(|all| moved(&all, false, &Some));
        }
        _ => {
            if let Some((column, bound)) = comparison(condition) {
                tighten(all.get_or_insert_default(), column, bound);
            }
        }
    }
    all.unwrap_or_default()
}

/// The bound that `column <= n` or its like sets.
fn comparison(condition: &Expr) -> Option<(usize, Bound)> {
    use core::slice::from_ref;
    let (is_negated, (name, args)) = match condition.as_call()? {
        ("NOT", [negated]) => (true, negated.as_call()?),
        call => (false, call),
    };
    let is_reversed = args.first()?.as_literal().is_some();
    let (column, limits, is_strict) = match (name, args, is_reversed, is_negated) {
        ("<" | "<=" | "=", [column, limit], false, false) => (column, from_ref(limit), name == "<"),
        (">" | ">=" | "=", [limit, column], true, false) => (column, from_ref(limit), name == ">"),
        (">" | ">=", [column, limit], false, true) => (column, from_ref(limit), name == ">="),
        ("<" | "<=", [limit, column], true, true) => (column, from_ref(limit), name == "<="),
        ("BETWEEN", [column, _, limit], _, false) => (column, from_ref(limit), false),
        ("IN", [column, limits @ ..], _, false) => (column, limits, false),
        _ => return None,
    };
    let mut most = 0;
    for limit in limits {
        let &Value::BigInt(limit) = limit.as_literal()? else { return None };
        most = limit.max(most);
    }
    let loosest = Some((most as u64).saturating_sub(is_strict.into()));
    let tightest = loosest.filter(|_| !is_negated && name != "IN");
    Some((column.as_column()?, Bound { tightest, loosest }))
}
