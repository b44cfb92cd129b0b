//! The ends of a query: `EMIT FINAL`, and the outputs themselves.

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;

use super::Builder;
use super::flow::Flow;
use crate::operators::emit_final::{EmitFinal, Waiting};
use crate::operators::net::Net;
use crate::report::Shape;
use crate::sink::{Expiry, Sink, Store};

impl Builder<'_> {
    pub(super) fn emit_final(&mut self, flow: Flow) -> Result<Flow> {
        if !flow.retracts && !flow.is_windowed {
            return Ok(flow);
        }
        let mut flow = self.narrow(flow)?;
        let due = flow.due();
        if due.is_empty() && !flow.is_bounded {
            let hint =
                "Give the time column a watermark with LATENESS, and group by its window's bounds.";
            self.note_growth(
                self.span(),
                "No row is final before the input ends, so all are held back.",
                hint,
            );
        }
        let waiting = Waiting::new(flow.store(0, self.seed()), &due);

        // Rows that are held back may be behind any watermark but those of their own windows.
        let family = |column: usize| {
            flow.columns[column]
                .mark
                .filter(|_| flow.columns[column].bound.is_some())
                .map(|mark| mark.family)
        };
        let is_kept = |&column: &usize| {
            due.iter().any(|due| {
                due.column == column
                    || family(column).is_some() && family(column) == family(due.column)
            })
        };
        let kept: Vec<usize> = (0..flow.width()).filter(is_kept).collect();
        flow.keep_marks(&kept);
        self.then(Box::new(EmitFinal(waiting)), Flow { retracts: false, is_direct: false, ..flow })
    }

    pub(super) fn sink(&mut self, position: usize) -> Result<()> {
        let output = &self.plan.outputs[position];
        self.current = output.node;
        let flow = self.narrow(self.flow(output.node)?)?;

        let mut due = flow.due();
        let expiry =
            self.config.retain.filter(|_| !due.is_empty() && output.reported).map(|retain| {
                // A window is `retain` behind once its end is; a plain time, once it is before that.
                let behind = |column: usize| {
                    flow.columns[column].bound.map_or(retain, |bound| retain + bound.to_end() - 1)
                };
                Expiry {
                    behind: due.iter().map(|due| behind(due.column)).collect(),
                    inputs: flow.inputs.clone(),
                }
            });
        if expiry.is_none() {
            if self.config.store && output.reported && !flow.is_bounded {
                let message = format!("The output {} keeps all its rows for read().", output.name);
                let hint = "Open it with store: false, or with retain if its windows have a watermark; or limit it with KEEP.";
                self.note_growth(self.span(), &message, hint);
            }
            due.clear();
        }
        let store = (self.config.store || expiry.is_some()).then(|| Store {
            listed: Batch::new(flow.width()),
            indexed: Waiting::new(flow.store(0, self.seed()), &due),
            expiry,
        });

        let reported: Vec<usize> =
            flow.visible.iter().chain(flow.key.iter().flatten()).copied().collect();
        let shape = Shape {
            name: output.name.clone(),
            columns: self.plan.nodes[output.node].columns.clone(),
            key: flow
                .key
                .as_ref()
                .map(|key| key.iter().map(|&column| flow.columns[column].ty).collect()),
            reported: output.reported,
        };
        let changes = Batch::new(reported.len());
        let net = (self.config.report_changes && output.reported)
            .then(|| Net::reporting(flow.width(), reported, flow.key.clone(), flow.order.clone()));
        let is_append_only = !flow.retracts && flow.is_direct && flow.is_by_arrival;
        let Flow { node, visible, order, .. } = flow;
        let sink = Sink {
            shape,
            node,
            visible,
            order,
            store,
            net,
            changes,
            version: 0,
            has_changed: false,
            is_append_only,
            drained: 0,
        };
        self.built.graph.sinks[position] = Some(sink);
        Ok(())
    }
}
