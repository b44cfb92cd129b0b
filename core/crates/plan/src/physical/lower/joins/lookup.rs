//! Look-up joins. Only a left row causes a change, so the left side's watermarks pass as they are.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::condition::Condition;
use super::{conjunction, side_by_side};
use crate::physical::lower::builder::Builder;
use crate::physical::lower::processing_time::{decision_store, in_order_of_arrival};
use crate::physical::nodes::Operator;
use crate::physical::properties::PlanProperties;
use crate::physical::specs::LookupJoinSpec;

/// Its changes have the left columns and then the right ones.
pub fn join(
    builder: &mut Builder,
    [left, right]: [PlanProperties; 2],
    is_outer: bool,
    conjuncts: &[&Expr],
) -> Result<PlanProperties> {
    let mut inputs = [in_order_of_arrival(builder, left)?, builder.prune_columns(right)?];
    let Condition { keys, required: [_, required], residual, .. } =
        Condition::new(builder, &mut inputs, conjuncts, false)?;
    let [left, right] = &inputs;
    let has_one_match =
        right.key.as_ref().is_some_and(|key| key.iter().all(|column| keys[1].contains(column)));

    let mut result = side_by_side(&inputs);
    result.columns[..left.width()].copy_from_slice(&left.columns);
    result.order.extend(right.order.iter().map(|key| key.at(key.column + left.width())));
    (result.retracts, result.is_windowed) = (left.retracts, left.is_windowed);
    result.is_bounded |= left.is_bounded && has_one_match;
    result.keeps_record_boundaries =
        left.keeps_record_boundaries && !left.retracts && has_one_match;
    (result.arrival, result.is_ordered_by_arrival) = (left.arrival, left.is_ordered_by_arrival);

    let is_right_in_step = right.is_constant
        || (right.keeps_record_boundaries && !share_a_node(builder, left.node, right.node));
    let spec = LookupJoinSpec {
        keys,
        required,
        right: right.store(),
        is_outer,
        residual: conjunction(builder, residual, &result)?,
        decisions: decision_store(left),
        needs_single_records: !is_right_in_step,
    };
    builder.add(Operator::LookupJoin(Box::new(spec)), vec![right.node, left.node], result)
}

/// Whether one record can change both.
fn share_a_node(builder: &Builder, left: usize, right: usize) -> bool {
    let mut feeds = vec![[false; 2]; builder.next_id()];
    (feeds[left][0], feeds[right][1]) = (true, true);
    for (id, node) in builder.physical.nodes.iter().enumerate().rev() {
        for &input in &node.inputs {
            feeds[input] = [0, 1].map(|side| feeds[input][side] || feeds[id][side]);
        }
    }
    feeds.contains(&[true; 2])
}
