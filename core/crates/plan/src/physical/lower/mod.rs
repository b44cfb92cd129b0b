//! Turns each logical node into physical ones, and derives their properties on the way.

mod aggregates;
mod builder;
mod emit;
mod expressions;
mod fill;
mod joins;
mod ordering;
mod processing_time;
mod retention;
mod series;
mod sinks;
mod sources;
mod unions;
mod unnest;
mod watermark_copies;
mod watermarks;
mod windows;

use builder::Builder;
use tumblehop_diagnostics::prelude::*;

use super::nodes::{PhysicalPlan, PlanOptions};
use super::properties::PlanProperties;
use crate::logical::{NodeId, Plan, Relation};
use crate::passes::{self, JoinConditions, RankLimit, WindowGrouping};

pub fn lower(logical: &Plan, options: &PlanOptions) -> Result<PhysicalPlan> {
    let groupings = passes::window_groupings(logical);
    let dependent_outputs = passes::dependent_outputs(logical, options.outputs, &groupings);
    // A one-shot query flushes once anyway, and no one sees an output that is neither stored nor reported.
    let is_seen = |&output: &usize| {
        options.report_changes && (options.store || logical.outputs[output].reported)
    };
    let only_final =
        passes::read_only_when_final(logical, options.outputs.iter().copied().filter(is_seen));
    let mut lowering = Lowering {
        builder: Builder::new(logical, options),
        groupings: &groupings,
        join_conditions: passes::join_conditions(logical),
        rank_limits: passes::rank_limits(logical, options.outputs),
        lowered: Vec::with_capacity(logical.nodes.len()),
        next_constant: FIRST_CONSTANT,
    };
    // An input rejects rows and moves its watermark whether an output reads it or not.
    for input in 0..logical.inputs.len() {
        sources::source(&mut lowering.builder, input)?;
    }
    for (id, outputs) in dependent_outputs.iter().enumerate() {
        (lowering.builder.current, lowering.builder.dependent_outputs) = (Some(id), outputs);
        lowering.builder.is_read_only_when_final = only_final[id];
        let mut properties = PlanProperties::default();
        if !outputs.is_empty() {
            properties = lowering.relation(id)?;
            lowering.builder.count_columns(&properties)?;
        }
        lowering.lowered.push(properties);
    }
    for &output in options.outputs {
        let id = logical.outputs[output].node;
        lowering.builder.current = Some(id);
        sinks::sink(&mut lowering.builder, output, lowering.lowered[id].clone())?;
    }
    Ok(lowering.builder.physical)
}

/// The arrival number of the first constant row. They come before any record, which starts at 0.
const FIRST_CONSTANT: i64 = -1 << 32;

struct Lowering<'a> {
    builder: Builder<'a>,
    groupings: &'a [Option<WindowGrouping>],
    join_conditions: JoinConditions<'a>,
    rank_limits: Vec<Option<RankLimit>>,
    /// By logical node. It is empty for one that no output needs.
    lowered: Vec<PlanProperties>,
    next_constant: i64,
}

impl Lowering<'_> {
    fn relation(&mut self, id: NodeId) -> Result<PlanProperties> {
        let (logical, builder) = (self.builder.logical, &mut self.builder);
        let input = |node: &NodeId| self.lowered[*node].clone();
        match &logical.nodes[id].relation {
            Relation::Input(position) => retention::input_with_own_keep(builder, *position),
            Relation::Values(rows) => {
                self.next_constant += rows.len() as i64;
                sources::values(builder, rows, self.next_constant - rows.len() as i64)
            }
            Relation::Series(series) => series::series(builder, series),
            Relation::Fill { from, fill } => fill::fill(builder, input(from), fill),
            Relation::Project { from, exprs } => builder.project(input(from), exprs),
            Relation::Filter { from, .. } if self.join_conditions.is_pushed_down[id] => {
                Ok(input(from))
            }
            Relation::Filter { from, condition } if processing_time::is_clock(logical, *from) => {
                processing_time::temporal_filter(builder, input(from), condition)
            }
            Relation::CurrentTime { from, time } => {
                processing_time::current_time(builder, input(from), *time)
            }
            Relation::Filter { from, condition } => builder.filter(input(from), condition),
            Relation::Window { from, .. } => windows::window(builder, id, input(from), None),
            Relation::Aggregate { from, keys, calls } => match &self.groupings[id] {
                Some(grouping) => {
                    let from = logical.nodes[grouping.window].relation.sources()[0];
                    aggregates::over_windows(builder, input(&from), grouping, keys, calls)
                }
                None => aggregates::aggregate(builder, input(from), keys, calls),
            },
            Relation::Join { left, right, kind, .. } => joins::join(
                builder,
                [input(left), input(right)],
                *kind,
                &self.join_conditions.conjuncts[id],
            ),
            Relation::Over { from, partition, order, calls } => {
                ordering::over(builder, input(from), partition, order, calls, self.rank_limits[id])
            }
            Relation::Sort { from, order, offset, limit } => {
                ordering::sort(builder, input(from), order, *offset, *limit)
            }
            Relation::Unnest { from, array, is_outer } => {
                unnest::unnest(builder, input(from), array, *is_outer)
            }
            Relation::Union(all) => {
                unions::union(builder, &all.iter().map(input).collect::<Vec<_>>())
            }
            Relation::Retain { from, keep, .. } => retention::retain(builder, input(from), keep),
            Relation::Stream { from } => retention::stream(builder, input(from)),
            Relation::Emit { from, policy } => emit::emit(builder, input(from), *policy),
        }
    }
}
