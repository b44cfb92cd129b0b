//! Makes an operator for each node of the physical plan. Every decision was taken there.

use tumblehop_data::{Batch, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Evaluator, Expr};
use tumblehop_plan::Windowing;
use tumblehop_plan::physical::{
    self, JoinSide, PhysicalNode, PhysicalPlan, RetainSpec, StoreSpec, WindowAggregateSpec,
    WindowSpec,
};
use tumblehop_windows::window::{Fixed, Session};

use crate::accumulate::Accumulators;
use crate::context::Context;
use crate::graph::{Graph, Node};
use crate::operators::Operator;
use crate::operators::aggregate::Aggregate;
use crate::operators::assign::Assign;
use crate::operators::consolidate::Consolidate;
use crate::operators::emit_final::EmitFinal;
use crate::operators::filter::Filter;
use crate::operators::fixed_aggregate::FixedAggregate;
use crate::operators::join::{Join, Side};
use crate::operators::over::Over;
use crate::operators::project::Project;
use crate::operators::results::EmittedResults;
use crate::operators::retain::Retain;
use crate::operators::retain_append_only::AppendOnlyRetain;
use crate::operators::session_aggregate::SessionAggregate;
use crate::operators::session_rows::SessionRows;
use crate::operators::sessions::Sessions;
use crate::operators::stream::Stream;
use crate::operators::union::Union;
use crate::operators::values::Values;
use crate::operators::watermark_buffer::WatermarkBuffer;
use crate::operators::window_assigner::WindowAssigner;
use crate::operators::window_watermarks::WindowWatermarkTracker;
use crate::sink::Sink;
use crate::source::Source;
use crate::state::KeyedRows;

/// Returns the graph, and a source for each input.
pub fn build(plan: &PhysicalPlan, cx: &mut Context) -> Result<(Graph, Vec<Source>)> {
    let mut builder = Builder { seed: cx.pool().seed(), plan, cx, sources: Vec::new() };
    let mut nodes = Vec::with_capacity(plan.nodes.len());
    for node in &plan.nodes {
        nodes.push(Node::new(node, builder.operator(node)?));
    }
    let sinks = plan.sinks.iter().map(|spec| Sink::new(spec, builder.seed)).collect();
    Ok((Graph::new(plan, nodes, sinks), builder.sources))
}

struct Builder<'a> {
    plan: &'a PhysicalPlan,
    cx: &'a mut Context,
    /// Of every hash table.
    seed: u64,
    sources: Vec<Source>,
}

impl Builder<'_> {
    /// `None` for a source, which the engine feeds itself.
    fn operator(&mut self, node: &PhysicalNode) -> Result<Option<Box<dyn Operator>>> {
        let (seed, width) = (self.seed, node.properties.width());
        Ok(Some(match &node.operator {
            physical::Operator::Source(spec) => {
                self.sources.push(Source::new(spec, self.cx));
                return Ok(None);
            }
            physical::Operator::Values(rows) => Box::new(Values(self.constants(rows, width))),
            physical::Operator::Project(exprs) => {
                Box::new(Project(exprs.iter().map(|expr| self.evaluator(expr)).collect()))
            }
            physical::Operator::Filter(condition) => {
                Box::new(Filter::new(self.evaluator(condition)))
            }
            physical::Operator::Window(spec) => match spec.windowing {
                Windowing::Fixed(fixed) => Box::new(Assign::new(self.fixed_windows(spec, fixed))),
                Windowing::Session(session) => {
                    Box::new(SessionRows::new(self.sessions(spec, session)))
                }
            },
            physical::Operator::WindowAggregate(window, spec) => {
                self.window_aggregate(node, window, spec)
            }
            physical::Operator::Aggregate(spec) => {
                let accumulators = Accumulators::new(&spec.accumulators, spec.input_retracts, seed);
                Box::new(Aggregate::new(spec.keys.clone(), accumulators, spec.eviction, seed))
            }
            physical::Operator::Join(spec) => {
                let residual = spec.residual.as_ref().map(|residual| self.evaluator(residual));
                let eviction = spec.eviction.map(|by| (by.column, by.watermark));
                let side = |side: &JoinSide| {
                    Side::new(
                        side.store.width,
                        side.keys.clone(),
                        side.is_outer,
                        self.store(&side.store),
                    )
                };
                Box::new(Join::new(spec.sides.each_ref().map(side), residual, eviction, seed))
            }
            physical::Operator::Union => Box::new(Union),
            physical::Operator::Over { spec, accumulators, lookup } => {
                let accumulators = Accumulators::new(accumulators, true, seed);
                Box::new(Over::new((**spec).clone(), lookup.clone(), accumulators, seed))
            }
            physical::Operator::Consolidate { key, order } => {
                Box::new(Consolidate::for_operator(width, key.clone(), order.clone()))
            }
            physical::Operator::Retain(spec) => {
                self.retain(spec, self.plan.nodes[node.inputs[0]].properties.width())?
            }
            physical::Operator::Stream => Box::<Stream>::default(),
            physical::Operator::EmitFinal { store, emit_when } => {
                Box::new(EmitFinal(WatermarkBuffer::new(self.store(store), emit_when)))
            }
        }))
    }

    fn evaluator(&mut self, expr: &Expr) -> Evaluator {
        self.cx.values.calls += expr.calls();
        Evaluator::new(expr, self.cx.pool_mut())
    }

    fn store(&self, spec: &StoreSpec) -> KeyedRows {
        KeyedRows::new(spec.width, spec.lookup.clone(), self.seed)
    }

    fn constants(&mut self, rows: &[Vec<Expr>], width: usize) -> Batch {
        let mut one_row = Batch::new(0);
        one_row.push(Op::Insert, []);
        let (mut batch, mut cells) = (Batch::new(width), Vec::new());
        for row in rows {
            for expr in row {
                Evaluator::new(expr, self.cx.pool_mut()).evaluate(
                    &one_row,
                    &mut cells,
                    &mut self.cx.values,
                );
            }
            batch.push(Op::Insert, cells.drain(..));
        }
        batch
    }

    fn fixed_windows(&mut self, spec: &WindowSpec, fixed: Fixed) -> WindowAssigner {
        WindowAssigner::new(
            fixed,
            spec.time,
            spec.watermarks.map(WindowWatermarkTracker::new),
            self.cx.recorder.add_window(spec),
        )
    }

    fn sessions(&mut self, spec: &WindowSpec, session: Session) -> Sessions {
        let rows = spec.session_rows.as_ref().map(|store| self.store(store));
        let (watermarks, probe) =
            (spec.watermarks.map(WindowWatermarkTracker::new), self.cx.recorder.add_window(spec));
        Sessions::new(session, spec.time, spec.keys.clone(), rows, watermarks, probe, self.seed)
    }

    fn window_aggregate(
        &mut self,
        node: &PhysicalNode,
        window: &WindowSpec,
        spec: &WindowAggregateSpec,
    ) -> Box<dyn Operator> {
        let accumulators = Accumulators::new(&spec.accumulators, spec.input_retracts, self.seed);
        match window.windowing {
            Windowing::Fixed(fixed) => Box::new(FixedAggregate::new(
                self.fixed_windows(window, fixed),
                window.keys.clone(),
                accumulators,
                self.seed,
            )),
            Windowing::Session(session) => {
                let window_end = window.watermarks.map(|_| window.keys.len() + 1);
                let results = EmittedResults::new(
                    node.properties.width(),
                    node.properties.identity(),
                    window_end,
                    self.seed,
                );
                Box::new(SessionAggregate::new(
                    self.sessions(window, session),
                    spec.filter,
                    accumulators,
                    results,
                ))
            }
        }
    }

    /// `width` is that of its input.
    fn retain(&mut self, spec: &RetainSpec, width: usize) -> Result<Box<dyn Operator>> {
        if spec.is_queue {
            return Ok(Box::new(AppendOnlyRetain::new(
                spec.policy,
                spec.per.clone(),
                width,
                self.seed,
            )));
        }
        let probe = self.cx.recorder.add_keep(spec);
        Ok(Box::new(Retain::new(
            spec.policy,
            spec.per.clone(),
            spec.identity.clone(),
            width,
            probe,
            self.seed,
        )?))
    }
}
