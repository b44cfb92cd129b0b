//! Takes out of the trace the lanes that a `WHERE` on their key discards.
//!
//! The engine filters rows before a grouped fixed window, so those lanes never reach the trace. It
//! filters after a session or a `KEEP`, since any other condition would change what they hold.

use tumblehop_data::{Batch, Op, Pool, Value};
use tumblehop_diagnostics::Span;
use tumblehop_expr::{Context, Evaluator, Expr};
use tumblehop_plan::{NodeId, Plan, Relation};
use tumblehop_runtime::trace::{Event, StageEvent, Trace};
use tumblehop_windows::time::ZoneOffsets;

pub fn drop_filtered_lanes(plan: &Plan, trace: &mut Trace, zones: Option<ZoneOffsets>) {
    for (position, stage) in trace.stages.iter_mut().enumerate() {
        let conditions = key_conditions(plan, stage.span);
        if conditions.is_empty() {
            continue;
        }
        let passes = evaluate(&conditions, &stage.lanes, zones);
        let lanes = retain_numbered(&mut stage.lanes, |lane, _| passes[lane]);
        let rows = retain_numbered(&mut stage.rows, |_, row| passes[row.lane]);
        for row in &mut stage.rows {
            row.lane = lanes[row.lane].unwrap_or_default();
        }
        for step in &mut trace.steps {
            step.events.retain_mut(|event| match event {
                Event::Stage { stage, event: what } if *stage == position => {
                    renumber(what, &lanes, &rows).is_some()
                }
                _ => true,
            });
        }
    }
}

/// The conditions that every row of the window at `span` must pass, as expressions over its key.
fn key_conditions(plan: &Plan, span: Span) -> Vec<Expr> {
    let keyed = plan.nodes.iter().enumerate().find_map(|(id, node)| match &node.relation {
        Relation::Window { keys, .. } if node.span == span => Some((id, keys)),
        Relation::Retain { keep, .. } if keep.span == span => Some((id, &keep.per)),
        _ => None,
    });
    let Some((mut node, keys)) = keyed.filter(|(_, keys)| !keys.is_empty()) else {
        return Vec::new();
    };
    // For each column of `node`, the part of the key that it is.
    let mut parts: Vec<_> = (0..plan.nodes[node].columns.len())
        .map(|column| keys.iter().position(|&key| key == column))
        .collect();
    let mut conditions = Vec::new();
    while let Some(reader) = sole_reader(plan, node) {
        match &plan.nodes[reader].relation {
            Relation::Filter { condition, .. } => {
                for conjunct in condition.conjuncts() {
                    if !conjunct.reads(&|column| parts[column].is_none()) {
                        conditions.push(conjunct.remap(&|column| parts[column].unwrap_or(0)));
                    }
                }
            }
            Relation::Project { exprs, .. } => {
                parts = exprs.iter().map(|expr| parts[expr.as_column()?]).collect();
            }
            _ => break,
        }
        node = reader;
    }
    conditions
}

fn sole_reader(plan: &Plan, node: NodeId) -> Option<NodeId> {
    let mut readers =
        (0..plan.nodes.len()).filter(|&id| plan.nodes[id].relation.sources().contains(&node));
    let is_output = plan.outputs.iter().any(|output| output.node == node);
    match (readers.next(), readers.next()) {
        (Some(reader), None) if !is_output => Some(reader),
        _ => None,
    }
}

/// Whether each key passes all the conditions.
fn evaluate(conditions: &[Expr], keys: &[Vec<Value>], zones: Option<ZoneOffsets>) -> Vec<bool> {
    let Some(first) = keys.first() else { return Vec::new() };
    let (mut context, mut batch) = (Context::new(Pool::new(0), zones), Batch::new(first.len()));
    for key in keys {
        batch.push(Op::Insert, key.iter().map(|value| context.pool.cell(value)));
    }
    let mut passes = vec![true; keys.len()];
    for condition in conditions {
        let mut cells = Vec::new();
        Evaluator::new(condition, &mut context.pool).evaluate(&batch, &mut cells, &mut context);
        for (passes, cell) in passes.iter_mut().zip(cells) {
            *passes &= context.pool.value(cell, condition.ty) == Value::Boolean(true);
        }
    }
    // A condition that can't be computed here, for want of the script's settings, hides nothing.
    if context.warnings.is_empty() { passes } else { vec![true; keys.len()] }
}

/// Keeps the wanted items, and gives each old position's new one.
fn retain_numbered<T>(
    items: &mut Vec<T>,
    is_wanted: impl Fn(usize, &T) -> bool,
) -> Vec<Option<usize>> {
    let (mut numbers, mut kept) = (Vec::with_capacity(items.len()), 0);
    items.retain(|item| {
        let is_kept = is_wanted(numbers.len(), item);
        numbers.push(is_kept.then_some(kept));
        kept += usize::from(is_kept);
        is_kept
    });
    numbers
}

/// `None` if it happened in a lane that is gone.
fn renumber(what: &mut StageEvent, lanes: &[Option<usize>], rows: &[Option<usize>]) -> Option<()> {
    match what {
        StageEvent::Assigned { row, replaces, .. } | StageEvent::Kept { row, replaces, .. } => {
            (*row, *replaces) = (rows[*row]?, replaces.and_then(|old| rows[old]));
        }
        StageEvent::Rejected { row }
        | StageEvent::Removed { row }
        | StageEvent::UpdateDropped { row, .. } => *row = rows[*row]?,
        StageEvent::Opened { lane, .. }
        | StageEvent::Resized { lane, .. }
        | StageEvent::Merged { lane, .. }
        | StageEvent::Split { lane, .. }
        | StageEvent::Recut { lane, .. }
        | StageEvent::Filled { lane, .. }
        | StageEvent::Unfilled { lane, .. }
        | StageEvent::Emptied { lane, .. }
        | StageEvent::Final { lane, .. }
        | StageEvent::DeleteIgnored { lane } => *lane = lanes[*lane]?,
        StageEvent::Evicted { lane, rows: evicted, by } => {
            (*lane, *by) = (lanes[*lane]?, by.and_then(|row| rows[row]));
            *evicted = evicted.iter().filter_map(|&row| rows[row]).collect();
        }
    }
    Some(())
}
