//! Joins: which equalities are hashed, and which watermarks pass through.

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::builder::Builder;
use crate::logical::JoinKind;
use crate::physical::nodes::Operator;
use crate::physical::properties::{ColumnProperties, PlanProperties, WatermarkLoss};
use crate::physical::specs::{JoinSide, JoinSpec};

/// Its changes have the left columns, the right ones, and one that says which sides are there.
pub fn join(
    builder: &mut Builder,
    [left, right]: [PlanProperties; 2],
    kind: JoinKind,
    conjuncts: &[&Expr],
) -> Result<PlanProperties> {
    let (mut left, mut right) = (builder.prune_columns(left)?, builder.prune_columns(right)?);
    let (mut left_keys, mut right_keys, mut residual) = (Vec::new(), Vec::new(), Vec::new());
    for &conjunct in conjuncts {
        if let Some([left_key, right_key]) = equi_join_key(conjunct, left.visible.len()) {
            left_keys.push(left_key);
            right_keys.push(right_key);
        } else {
            residual.push(conjunct.clone());
        }
    }
    let left_keys = builder.append_hidden(&mut left, &left_keys)?;
    let right_keys = builder.append_hidden(&mut right, &right_keys)?;
    let (shift, sides) = (left.width(), [left, right]);

    let mut result = PlanProperties::combining(&sides);
    result.retracts |= kind != JoinKind::Inner;
    for (side, shift) in sides.iter().zip([0, shift]) {
        result.columns.extend(
            side.columns.iter().map(|&column| column.without_watermark(WatermarkLoss::Join)),
        );
        result.visible.extend(side.visible.iter().map(|column| column + shift));
        result.order.extend(side.order.iter().map(|key| key.at(key.column + shift)));
    }
    let padding = result.push(ColumnProperties::of(Type::BigInt));
    result.order.push(OrderKey::ascending(padding));

    let [left, right] = &sides;
    for (&left_key, &right_key) in left_keys.iter().zip(&right_keys) {
        let both = left.columns[left_key].watermark.zip(right.columns[right_key].watermark);
        let Some((ours, theirs)) = both else { continue };
        builder.follow_when_idle(&[ours, theirs]);
        // Each has its own, since an outer join pads one of the two with NULL.
        for column in [left_key, right_key + shift] {
            result.columns[column].watermark =
                Some(builder.least_watermark(&[(ours, 0), (theirs, 0)]));
        }
    }
    // A column that is in two equalities keeps the last one's watermark, so both sides are checked.
    let eviction = result.eviction_by(&left_keys).filter(|eviction| {
        let right_key = right_keys[eviction.column];
        right.columns[right_key].strict_watermark().is_some()
            && left_keys.iter().filter(|&&key| key == left_keys[eviction.column]).count() == 1
    });

    let side = |input: &PlanProperties, keys, outer: JoinKind| JoinSide {
        keys,
        is_outer: kind == outer || kind == JoinKind::Full,
        store: input.store(),
    };
    let spec = JoinSpec {
        sides: [side(left, left_keys, JoinKind::Left), side(right, right_keys, JoinKind::Right)],
        residual: builder
            .conjunction(residual)?
            .map(|residual| residual.remap(&|column| result.visible[column])),
        eviction,
    };
    builder.add(Operator::Join(Box::new(spec)), vec![left.node, right.node], result)
}

/// The two sides of `left = right`, if each reads one side of the join and their cells compare.
fn equi_join_key(condition: &Expr, left_width: usize) -> Option<[Expr; 2]> {
    let ("=", [a, b]) = condition.as_call()? else { return None };
    let is_comparable = match (a.ty, b.ty) {
        (Type::Decimal { scale: a, .. }, Type::Decimal { scale: b, .. }) => a == b,
        (a, b) => a == b,
    };
    let is_left = |expr: &Expr| !expr.reads(&|column| column >= left_width);
    let is_right = |expr: &Expr| !expr.reads(&|column| column < left_width);
    let (left, right) =
        [(a, b), (b, a)].into_iter().find(|(left, right)| is_left(left) && is_right(right))?;
    is_comparable.then(|| [left.clone(), right.remap(&|column| column - left_width)])
}
