//! Inputs, and the relations whose rows depend on the order of changes and not just on their sum.

use tumblehop_data::{Field, OrderKey, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::RowIdentity;
use tumblehop_plan::{Input, Keep};
use tumblehop_windows::retention::Policy;

use super::Builder;
use super::flow::{Column, Flow, Mark};
use crate::operators::Operator;
use crate::operators::net::Net;
use crate::operators::retain::Retain;
use crate::operators::retain_inserts::RetainInserts;
use crate::operators::stream::Stream;
use crate::source::Source;
use crate::trace::Rule;

impl Builder<'_> {
    pub(super) fn source(&mut self, position: usize) -> Result<Flow> {
        let input = &self.plan.inputs[position];
        let computed = input.computed.iter().map(|(name, expr)| Field::new(name, expr.ty));
        let input = Input {
            columns: input.columns.iter().cloned().chain(computed).collect(),
            keep: input.keep.clone().filter(|keep| keep.policy != Policy::All),
            ..input.clone()
        };
        let node = self.built.graph.nodes.len();
        let source = Source::new(&input, node, self.plan.flink, self.config.max_ahead, self.cx);

        let is_keyed = !input.key.is_empty() && !input.is_stream;
        let arrival = input.columns.len();
        let types = input.columns.iter().map(|field| field.ty).chain([Type::BigInt]);
        let mut flow = Flow {
            columns: types
                .zip(0..)
                .map(|(ty, column)| Column { source: Some((position, column)), ..Column::of(ty) })
                .collect(),
            visible: (0..arrival).collect(),
            order: vec![OrderKey::ascending(arrival)],
            key: is_keyed.then(|| input.key.clone()),
            origin: self.cx.recorder.is_on().then_some(arrival),
            retracts: is_keyed,
            is_direct: true,
            is_by_arrival: true,
            inputs: source.watermark.into_iter().collect(),
            ..Flow::default()
        };
        if let Some((lateness, watermark)) = input.lateness.zip(source.watermark) {
            flow.columns[lateness.column].mark =
                Some(Mark { watermark, is_firm: !self.plan.flink, family: node });
        }
        if is_keyed && input.keep.is_none() {
            let message =
                format!("{} remembers each of its keys until that is deleted.", input.name);
            self.note_growth(
                input.span,
                &message,
                "Declare it as an input window with its own KEEP, or without a key.",
            );
        }
        self.built.sources.push(source);
        self.add(None, Vec::new(), flow)
    }

    pub(super) fn own_keep(&mut self, input: usize, flow: Flow) -> Result<Flow> {
        let Some(keep) = self.built.sources[input].input.keep.clone() else { return Ok(flow) };
        let identity = flow
            .key
            .clone()
            .map_or(RowIdentity::None, |key| RowIdentity::Key { key, order: Vec::new() });
        self.retained(flow, &keep, identity)
    }

    /// Makes `flow` give each step's net change by `key`, whatever the batching.
    fn step_by_step(&mut self, flow: Flow, key: Option<Vec<usize>>) -> Result<Flow> {
        if flow.is_direct {
            return Ok(flow);
        }
        let key = key.or_else(|| flow.key.clone()).unwrap_or_else(|| flow.identity());
        let net = Net::passing(flow.width(), key, flow.order.clone());
        let flow = self.then(Box::new(net), flow)?;
        self.make_eager(flow.node);
        Ok(flow)
    }

    pub(super) fn retain(
        &mut self,
        flow: Flow,
        keep: &Keep,
        key: Option<&[usize]>,
    ) -> Result<Flow> {
        if keep.policy == Policy::All && key.is_none() {
            return Ok(flow);
        }
        let flow = self.narrow(flow)?;
        let key = key.map(|key| flow.places(key));
        let flow = self.step_by_step(flow, key.clone())?;
        let identity = match (&key, flow.lookup()) {
            (Some(key), _) => RowIdentity::Key { key: key.clone(), order: flow.identity() },
            (None, order) => order.map_or(RowIdentity::None, RowIdentity::Order),
        };
        self.retained(Flow { key: key.or(flow.key), ..flow }, keep, identity)
    }

    fn retained(&mut self, flow: Flow, keep: &Keep, identity: RowIdentity) -> Result<Flow> {
        let evicts = keep.policy != Policy::All;
        self.built.expires |= keep.policy.uses_clock();
        let has_limit = keep.policy.uses_clock() || (evicts && keep.per.is_empty());
        if !flow.is_bounded && !has_limit {
            let hint = "KEEP by time bounds it whatever the keys are.";
            self.note_growth(
                keep.span,
                "This window keeps rows for every key that it has seen.",
                hint,
            );
        }
        let lanes = self.lanes(self.current, &flow, &keep.per);
        let probe = evicts
            .then(|| self.probe(&flow, Rule::Keep(keep.policy), keep.span, lanes, None, None));
        let per = flow.places(&keep.per);
        let (policy, probe) = (
            keep.policy.checked().map_err(|error| error.at(keep.span))?,
            probe.unwrap_or_default(),
        );
        let only_comes = matches!(identity, RowIdentity::None) && probe.stage().is_none();
        let retain: Box<dyn Operator> = if only_comes && !policy.uses_clock() {
            Box::new(RetainInserts::new(policy, per, flow.width(), self.seed()))
        } else {
            Box::new(Retain::new(policy, per, identity, flow.width(), probe, self.seed())?)
        };

        let mut flow = numbered(flow);
        flow.keep_marks(&[]);
        self.then(
            retain,
            Flow {
                retracts: true,
                is_direct: false,
                is_bounded: flow.is_bounded || evicts,
                ..flow
            },
        )
    }

    pub(super) fn stream(&mut self, flow: Flow) -> Result<Flow> {
        if !flow.retracts {
            return Ok(Flow { key: None, ..flow });
        }
        let flow = numbered(self.step_by_step(flow, None)?);
        self.then(
            Box::<Stream>::default(),
            Flow { key: None, retracts: false, is_bounded: false, ..flow },
        )
    }
}

/// `flow` in the order of one more column, in which its operator numbers the rows.
fn numbered(mut flow: Flow) -> Flow {
    let number = flow.push(Column::of(Type::BigInt));
    Flow { order: vec![OrderKey::ascending(number)], is_by_arrival: false, ..flow }
}
