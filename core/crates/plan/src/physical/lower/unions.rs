//! `UNION ALL`: one order for the rows of all branches, and the least of their watermarks.

use tumblehop_data::{OrderKey, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::builder::Builder;
use crate::physical::nodes::Operator;
use crate::physical::properties::{ColumnProperties, ColumnWatermark, PlanProperties};
use crate::physical::specs::WatermarkId;

/// Views that each unite the one before with itself double its rows every time.
const MOST_BRANCHES: usize = 100_000;

/// The watermarks that a union or a join sets, each to the least of some others.
#[derive(Default)]
pub struct LeastWatermarks(pub Vec<(WatermarkId, Vec<WatermarkId>)>);

impl LeastWatermarks {
    /// Adds the least of the watermarks of `columns`, if they all have one.
    pub fn add(
        &mut self,
        builder: &mut Builder,
        columns: &[ColumnProperties],
    ) -> Option<ColumnWatermark> {
        let all: Vec<ColumnWatermark> =
            columns.iter().map(|column| column.watermark).collect::<Option<_>>()?;
        let id = builder.new_watermark();
        self.0.push((id, all.iter().map(|watermark| watermark.id).collect()));
        let is_strict = all.iter().all(|watermark| watermark.is_strict);
        Some(ColumnWatermark { id, is_strict, set_by: builder.next_id() })
    }
}

/// Rows go by arrival where every branch does, and then by branch and each branch's own order.
pub fn union(builder: &mut Builder, branches: &[PlanProperties]) -> Result<PlanProperties> {
    let mut result = PlanProperties::combining(branches);
    result.branches = branches.iter().map(|branch| branch.branches.max(1)).sum();
    if result.branches > MOST_BRANCHES {
        let message =
            "With its views expanded, the UNION has more branches than the limit of 100,000.";
        return Err(builder.too_large(message, "Group the rows before the next UNION."));
    }
    result.is_ordered_by_arrival = branches.iter().all(|branch| branch.is_ordered_by_arrival);
    let mut least = LeastWatermarks::default();
    for (position, field) in builder.node().columns.iter().enumerate() {
        let columns: Vec<ColumnProperties> =
            branches.iter().map(|branch| branch.columns[branch.visible[position]]).collect();
        let window_bound = columns[0]
            .window_bound
            .filter(|&bound| columns.iter().all(|column| column.window_bound == Some(bound)));
        let watermark = least.add(builder, &columns);
        let column = result.push(ColumnProperties {
            window_bound,
            watermark,
            ..ColumnProperties::of(field.ty)
        });
        result.visible.push(column);
    }
    // The order starts with the arrival number, if all branches have one, and the branch's number.
    let arrival_keys = usize::from(result.is_ordered_by_arrival);
    for _ in 0..=arrival_keys {
        let column = result.push(ColumnProperties::of(Type::BigInt));
        result.order.push(OrderKey::ascending(column));
    }
    if result.is_ordered_by_arrival && builder.options.trace {
        result.arrival = Some(result.order[0].column);
    }
    let positions_of = |branch: &PlanProperties| {
        share_order(&mut result, arrival_keys + 1, branch, &branch.order[arrival_keys..])
    };
    let order_positions: Vec<_> = branches.iter().map(positions_of).collect();

    let mut inputs = Vec::new();
    for ((branch, positions), number) in branches.iter().zip(order_positions).zip(0..) {
        let (arrival, order) = branch.order.split_at(arrival_keys);
        let columns = branch.visible.iter().copied().chain(arrival.iter().map(|key| key.column));
        let mut exprs: Vec<Expr> = columns.map(|column| builder.column(branch, column)).collect();
        exprs.push(Expr::literal(Value::BigInt(number), Type::BigInt, builder.span()));
        exprs.resize(result.width(), Expr::literal(Value::Null, Type::Null, builder.span()));
        for (key, position) in order.iter().zip(positions) {
            exprs[position] = builder.column(branch, key.column);
        }
        let aligned = PlanProperties { node: branch.node, ..result.clone() };
        inputs.push(builder.add_unary(Operator::Project(exprs), aligned)?.node);
    }
    let result = builder.add(Operator::Union, inputs, result)?;
    builder.physical.nodes[result.node].least_watermarks = least.0;
    Ok(result)
}

/// The columns of `union` for a branch's `keys`, from position `at` in its order on. Branches share
/// those that sort the same way, or each row would have a column for every branch.
fn share_order(
    union: &mut PlanProperties,
    mut at: usize,
    branch: &PlanProperties,
    keys: &[OrderKey],
) -> Vec<usize> {
    let mut positions = Vec::new();
    for key in keys {
        let ty = branch.columns[key.column].ty;
        let fits = |shared: &OrderKey| {
            *shared == key.at(shared.column) && union.columns[shared.column].ty == ty
        };
        at += union.order[at..].iter().take_while(|shared| !fits(shared)).count();
        if at == union.order.len() {
            let column = union.push(ColumnProperties::of(ty));
            union.order.push(key.at(column));
        }
        positions.push(union.order[at].column);
        at += 1;
    }
    positions
}
