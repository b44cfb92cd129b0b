//! `KEEP` and CCL streams, whose rows depend on the order of changes and not just on their sum.

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::retention::Policy;

use super::builder::Builder;
use super::sources::current_rows;
use crate::logical::Keep;
use crate::physical::nodes::Operator;
use crate::physical::properties::{ColumnProperties, PlanProperties, WatermarkLoss};
use crate::physical::specs::{RetainSpec, RowIdentity};

pub fn input_with_own_keep(builder: &mut Builder, position: usize) -> Result<PlanProperties> {
    let source = current_rows(builder, position)?;
    let keep = builder.logical.inputs[position].keep.as_ref();
    let Some(keep) = keep.filter(|keep| keep.policy != Policy::All) else { return Ok(source) };
    let identity = match source.key.clone() {
        Some(key) => RowIdentity::Key { key, order: Vec::new() },
        None => RowIdentity::None,
    };
    add_retain(builder, source, keep, identity)
}

/// If it declares a key, a row replaces the one that has the same.
pub fn retain(builder: &mut Builder, input: PlanProperties, keep: &Keep) -> Result<PlanProperties> {
    if keep.policy == Policy::All && builder.declared_key(&input).is_none() {
        return Ok(input);
    }
    let input = builder.prune_columns(input)?;
    let key = builder.declared_key(&input);
    let input = consolidate(builder, input, key.clone())?;
    let identity = match &key {
        Some(key) => RowIdentity::Key { key: key.clone(), order: input.identity() },
        None if input.retracts => RowIdentity::Order(input.identity()),
        None => RowIdentity::None,
    };
    add_retain(builder, PlanProperties { key: key.or(input.key), ..input }, keep, identity)
}

pub fn stream(builder: &mut Builder, input: PlanProperties) -> Result<PlanProperties> {
    if !input.retracts {
        return Ok(PlanProperties { key: None, ..input });
    }
    let numbered = numbered(consolidate(builder, input, None)?);
    builder.add_unary(
        Operator::Stream,
        PlanProperties { key: None, retracts: false, is_bounded: false, ..numbered },
    )
}

/// Makes `input` emit each record's net change by `key`, whatever the batching.
pub fn consolidate(
    builder: &mut Builder,
    input: PlanProperties,
    key: Option<Vec<usize>>,
) -> Result<PlanProperties> {
    if input.keeps_record_boundaries {
        return Ok(input);
    }
    let key = key.or_else(|| input.key.clone()).unwrap_or_else(|| input.identity());
    builder.add_unary(Operator::Consolidate { key, order: input.order.clone() }, input)
}

fn add_retain(
    builder: &mut Builder,
    input: PlanProperties,
    keep: &Keep,
    identity: RowIdentity,
) -> Result<PlanProperties> {
    let policy = keep.policy.checked().map_err(|error| error.at(keep.span))?;
    let (evicts, per) = (policy != Policy::All, input.positions(&keep.per));
    let names = keep.per.iter().map(|&column| builder.node().columns[column].name.as_str());
    let trace = builder.trace(&input, &mut per.iter().copied().zip(names), None).filter(|_| evicts);
    let is_queue = matches!(identity, RowIdentity::None) && trace.is_none() && !policy.uses_clock();
    let spec = RetainSpec { policy, per, identity, is_queue, trace, span: keep.span };

    let mut properties = numbered(input);
    // An evicted row may be as old as any.
    properties.keep_watermarks(&[], WatermarkLoss::Keep);
    (properties.retracts, properties.keeps_record_boundaries) = (true, false);
    properties.is_bounded |= evicts;
    properties.is_constant = false;
    builder.add_unary(Operator::Retain(Box::new(spec)), properties)
}

/// `input` in the order of one more column, in which its operator numbers the rows.
fn numbered(mut input: PlanProperties) -> PlanProperties {
    let number = input.push(ColumnProperties::of(Type::BigInt));
    PlanProperties {
        order: vec![OrderKey::ascending(number)],
        is_ordered_by_arrival: false,
        ..input
    }
}
