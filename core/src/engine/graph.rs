//! The operators, wired together, and one pass of changes through them.

use super::context::{Context, UNSET, Watermark};
use super::operators::Operator;
use super::sink::Sink;
use super::state::Audit;
use crate::data::Batch;
use crate::prelude::*;

pub struct Node {
    /// `None` for an input, whose batch its source fills.
    pub operator: Option<Box<dyn Operator>>,
    pub sources: Vec<usize>,
    /// Flushes after every step, because something downstream depends on the history of changes.
    pub is_eager: bool,
    /// Watermarks that it sets, each to the smallest of some others.
    pub least: Vec<(Watermark, Vec<Watermark>)>,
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
}

/// A node reads only nodes before it.
#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// What each node gave in this pass. They are kept, so a live row allocates nothing.
    pub batches: Vec<Batch>,
    /// By position among the plan's outputs.
    pub sinks: Vec<Option<Sink>>,
}

impl Graph {
    /// Returns how many changes moved.
    pub fn run(&mut self, pass: Pass, cx: &mut Context) -> Result<usize> {
        for (position, node) in self.nodes.iter_mut().enumerate() {
            let (before, rest) = self.batches.split_at_mut(position);
            node.run(before, &mut rest[0], pass, cx).map_err(|error| error.at(node.span))?;
        }
        let moved = self.batches.iter().map(Batch::len).sum();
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

    pub fn audit_operators(&self, audit: &mut Audit) {
        self.operators().for_each(|operator| operator.audit(audit));
        self.batches.iter().for_each(|batch| audit.batch(batch));
    }
}

impl Node {
    #[inline]
    fn run(
        &mut self,
        batches: &[Batch],
        out: &mut Batch,
        pass: Pass,
        cx: &mut Context,
    ) -> Result<()> {
        let Some(operator) = &mut self.operator else { return Ok(()) };
        if pass == Pass::Expiry {
            operator.expire(out, cx);
        }
        for (side, &source) in self.sources.iter().enumerate() {
            if !batches[source].is_empty() {
                operator.absorb(side, &batches[source], out, cx)?;
            }
        }
        if self.is_eager || pass == Pass::Flush {
            for (least, of) in &self.least {
                cx.watermarks[least.0] =
                    of.iter().map(|&name| cx.watermark(name)).min().unwrap_or(UNSET);
            }
            operator.flush(out, cx)?;
        }
        cx.check_text()
    }
}
