//! The operators, wired together, and one pass of changes through them.

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::WatermarkId;

use super::context::{Context, UNSET};
use super::operators::Operator;
use super::sink::Sink;
use super::state::StateVisitor;

pub struct Node {
    /// `None` for an input, whose batch its source fills.
    pub operator: Option<Box<dyn Operator>>,
    pub sources: Vec<usize>,
    /// Flushes after every step, because something downstream depends on the history of changes.
    pub is_eager: bool,
    /// Watermarks that it sets, each to the smallest of some others.
    pub least: Vec<(WatermarkId, Vec<WatermarkId>)>,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// Takes what the inputs' batches hold.
    Rows,
    /// The clock has reached an expiry.
    Expiry,
    /// The end of a call: every operator gives what it held back.
    Flush,
    /// The rest of a `Flush` in which a node is still catching up. The nodes after it only take.
    Behind,
}

/// A node reads only nodes before it.
#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// What each node gave in this pass. They are kept, so a live row allocates nothing.
    pub batches: Vec<Batch>,
    /// By position among the plan's outputs.
    pub sinks: Vec<Option<Sink>>,
    /// The node at which the last `Flush` stopped, and the next goes on.
    pub behind: Option<usize>,
}

impl Graph {
    /// Returns how many changes moved.
    pub fn run(&mut self, mut pass: Pass, cx: &mut Context) -> Result<usize> {
        let (first, mut moved, mut bytes) = (self.behind.take().unwrap_or(0), 0, 0);
        for (position, node) in self.nodes.iter_mut().enumerate().skip(first) {
            let (before, rest) = self.batches.split_at_mut(position);
            let out = &mut rest[0];
            if node.run(before, out, pass, cx).map_err(|error| error.at(node.span))? {
                (self.behind, pass) = (Some(position), Pass::Behind);
            }
            // Every node's changes are held until the pass ends, which is too late for an audit.
            (moved, bytes) = (moved + out.len(), bytes + out.bytes() as u64);
            if bytes > cx.limits.memory_bytes {
                return Err(cx.out_of_memory().at(node.span));
            }
        }
        let is_only_reader = self.sinks.iter().flatten().nth(1).is_none();
        for sink in self.sinks.iter_mut().flatten().filter(|_| moved > 0) {
            let (batch, span) = (&mut self.batches[sink.node], self.nodes[sink.node].span);
            if !batch.is_empty() {
                sink.absorb(batch, is_only_reader, cx).map_err(|error| error.at(span))?;
            }
        }
        self.batches.iter_mut().for_each(Batch::clear);
        Ok(moved)
    }

    fn operators(&self) -> impl Iterator<Item = &dyn Operator> {
        self.nodes.iter().filter_map(|node| node.operator.as_deref())
    }

    pub fn next_expiry(&self) -> Option<i64> {
        self.operators().filter_map(Operator::next_expiry).min()
    }

    pub fn audit_operators(&self, audit: &mut StateVisitor) {
        self.operators().for_each(|operator| operator.visit_state(audit));
        self.batches.iter().for_each(|batch| audit.batch(batch));
    }
}

impl Node {
    /// Says whether the node is still catching up.
    #[inline]
    fn run(
        &mut self,
        batches: &[Batch],
        out: &mut Batch,
        pass: Pass,
        cx: &mut Context,
    ) -> Result<bool> {
        let Some(operator) = &mut self.operator else { return Ok(false) };
        if pass == Pass::Expiry {
            operator.expire(out, cx);
        }
        for (side, &source) in self.sources.iter().enumerate() {
            if !batches[source].is_empty() {
                operator.absorb(side, &batches[source], out, cx)?;
            }
        }
        if pass == Pass::Flush || (self.is_eager && pass != Pass::Behind) {
            while operator.catch_up(out, cx)? {
                if !self.is_eager {
                    return cx.check_text().map(|()| true);
                }
            }
            for (least, of) in &self.least {
                cx.watermarks[least.0] =
                    of.iter().map(|&name| cx.watermark(name)).min().unwrap_or(UNSET);
            }
            operator.flush(out, cx)?;
        }
        cx.check_text().map(|()| false)
    }
}
