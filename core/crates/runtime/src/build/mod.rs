//! From a plan to operators. This is where the engine learns what never retracts, which columns
//! have watermarks, what can be fused, and which operators must see every step.

mod aggregates;
mod flow;
mod history;
mod joins;
mod outputs;
mod projection;
mod ranking;
mod survey;
mod windows;

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::{NodeId, Plan, Relation};

use super::config::Config;
use super::context::Context;
use super::graph::{Graph, Node};
use super::operators::Operator;
use super::source::Source;
use flow::Flow;
use survey::Survey;

/// Records go through the operators this many at a time, which keeps their columns in the cache.
const PIECE: usize = 4096;
/// Hidden columns add up through joins and unions, so even a short script can have too many.
const MOST_COLUMNS: usize = 20_000;
const MOST_COLUMNS_IN_ALL: usize = 4_000_000;
/// A wide plan takes fewer records at a time, so that all its batches have about this many cells.
const CELLS_A_PASS: usize = 1 << 24;

pub struct Built {
    pub graph: Graph,
    pub sources: Vec<Source>,
    pub piece: usize,
    /// Whether the clock evicts rows.
    pub expires: bool,
    pub unbounded: Vec<Diagnostic>,
}

struct Builder<'a> {
    plan: &'a Plan,
    config: &'a Config,
    cx: &'a mut Context,
    survey: &'a Survey,
    built: Built,
    /// By the plan's node, for those that are needed.
    flows: Vec<Option<Flow>>,
    /// The plan's node that is being built.
    current: NodeId,
    /// The arrival number of the next constant row. They come before any record, which starts at 0.
    next_constant: i64,
    /// Of all flows so far.
    columns: usize,
}

pub fn build(plan: &Plan, config: &Config, cx: &mut Context) -> Result<Built> {
    let survey = Survey::of(plan, &config.outputs);
    let (graph, sources, unbounded) = (Graph::default(), Vec::new(), Vec::new());
    let piece = if cx.recorder.is_on() { 1 } else { PIECE };
    let built = Built { graph, sources, piece, expires: false, unbounded };
    let flows = Vec::new();
    let mut builder = Builder {
        plan,
        config,
        cx,
        survey: &survey,
        built,
        flows,
        current: 0,
        next_constant: -1 << 32,
        columns: 0,
    };

    let inputs: Vec<Flow> =
        (0..plan.inputs.len()).map(|input| builder.source(input)).collect::<Result<_>>()?;
    for node in 0..plan.nodes.len() {
        builder.current = node;
        let flow = survey.is_needed(node).then(|| builder.relation(node, &inputs)).transpose()?;
        flow.iter().try_for_each(|flow| builder.count_columns(flow))?;
        builder.flows.push(flow);
    }
    builder.built.graph.sinks.resize_with(plan.outputs.len(), || None);
    config.outputs.iter().try_for_each(|&output| builder.sink(output))?;
    builder.built.piece = builder.built.piece.min(1 + CELLS_A_PASS / (1 + builder.columns));
    Ok(builder.built)
}

impl Builder<'_> {
    fn relation(&mut self, node: NodeId, inputs: &[Flow]) -> Result<Flow> {
        match &self.plan.nodes[node].relation {
            &Relation::Input(input) => self.own_keep(input, inputs[input].clone()),
            Relation::Values(rows) => self.values(rows),
            Relation::Project { from, exprs } => self.project(self.flow(*from)?, exprs),
            Relation::Filter { from, .. } if self.survey.is_folded(node) => self.flow(*from),
            Relation::Filter { from, condition } => self.filter(self.flow(*from)?, condition),
            Relation::Window { .. } => self.window(node, None),
            Relation::Aggregate { from, keys, calls } => self.aggregate(*from, keys, calls),
            Relation::Join { left, right, kind, .. } => {
                self.join([self.flow(*left)?, self.flow(*right)?], *kind)
            }
            Relation::Over { from, partition, order, calls } => {
                self.over(self.flow(*from)?, partition, order, calls)
            }
            Relation::Sort { from, order, offset, limit } => {
                self.sort(self.flow(*from)?, order, *offset, *limit)
            }
            Relation::Union(all) => {
                self.union(all.iter().map(|&from| self.flow(from)).collect::<Result<_>>()?)
            }
            Relation::Retain { from, keep, key } => {
                self.retain(self.flow(*from)?, keep, key.as_deref())
            }
            Relation::Stream { from } => self.stream(self.flow(*from)?),
            Relation::Final { from } => self.emit_final(self.flow(*from)?),
        }
    }

    fn flow(&self, node: NodeId) -> Result<Flow> {
        let flow = self.flows.get(node).and_then(Clone::clone);
        flow.ok_or_else(|| {
            Diagnostic::error(Code::Internal, "A relation is read before it is built.")
        })
    }

    fn span(&self) -> Span {
        self.plan.nodes.get(self.current).map_or_else(Span::default, |node| node.span)
    }

    fn seed(&self) -> u64 {
        self.cx.pool().seed()
    }

    fn too_large(&self, message: &str, hint: &str) -> Diagnostic {
        Diagnostic::error(Code::Limit, message).at(self.span()).with_hint(hint)
    }

    fn count_columns(&mut self, flow: &Flow) -> Result<()> {
        self.columns += flow.width();
        if flow.width() > MOST_COLUMNS || self.columns > MOST_COLUMNS_IN_ALL {
            let message = "With hidden ones, the columns pass the limit of 20,000 in a step or 4 million in all.";
            return Err(self.too_large(message, "Join fewer relations, or order by fewer keys."));
        }
        Ok(())
    }

    /// Adds the operator that gives `flow`, reading `sources`.
    fn add(
        &mut self,
        operator: Option<Box<dyn Operator>>,
        sources: Vec<usize>,
        flow: Flow,
    ) -> Result<Flow> {
        let span = self.span();
        self.count_columns(&flow)?;
        let Graph { nodes, batches, .. } = &mut self.built.graph;
        nodes.push(Node { operator, sources, is_eager: false, least: Vec::new(), span });
        batches.push(Batch::new(flow.columns.len()));
        Ok(Flow { node: nodes.len() - 1, ..flow })
    }

    /// Adds an operator with one source, `flow.node`, that gives `flow`.
    fn then(&mut self, operator: Box<dyn Operator>, flow: Flow) -> Result<Flow> {
        self.add(Some(operator), vec![flow.node], flow)
    }

    /// Makes `node` and all that feeds it give their changes one record at a time.
    fn make_eager(&mut self, node: usize) {
        self.built.piece = 1;
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            let node = &mut self.built.graph.nodes[node];
            if !core::mem::replace(&mut node.is_eager, true) {
                pending.extend(&node.sources);
            }
        }
    }

    /// An operator gives up to `factor` rows for one, so fewer go in at a time.
    fn fan_out(&mut self, factor: i64) {
        let factor = usize::try_from(factor).unwrap_or(PIECE);
        self.built.piece = self.built.piece.min((4 * PIECE / factor.max(1)).max(1));
    }

    fn note_growth(&mut self, span: Span, message: &str, hint: &str) {
        self.built
            .unbounded
            .push(Diagnostic::note(Code::Unbounded, message).at(span).with_hint(hint));
    }
}

const BOUND_IT: &str = "Give the time column a watermark with LATENESS and go by its window's bounds, or limit the source with KEEP.";
