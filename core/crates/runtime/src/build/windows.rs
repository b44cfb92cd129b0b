//! Table functions, and how watermarks pass through them.

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::{NodeId, Relation, Windowing};
use tumblehop_windows::time::MILLISECOND;

use super::flow::{Bound, Column, Flow, Mark};
use super::survey::{Grouping, Part};
use super::{BOUND_IT, Builder};
use crate::operators::assign::{Assign, Windows};
use crate::operators::session_rows::SessionRows;
use crate::operators::sessions::Sessions;
use crate::operators::window_marks::WindowMarks;
use crate::state::KeyedRows;
use crate::trace::{Direct, Probe, Rule, Stage, Tap};

/// A table function's arguments.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub from: NodeId,
    pub time: usize,
    pub windowing: Windowing,
    pub keys: &'a [usize],
    span: Span,
}

/// What its operator needs, fused or not.
pub struct Prepared {
    pub time: usize,
    pub marks: Option<WindowMarks>,
    pub probe: Probe,
    /// The three that it adds.
    pub bounds: [Column; 3],
}

impl<'a> Builder<'a> {
    pub(super) fn function(&self, node: NodeId) -> Result<Function<'a>> {
        let node = &self.plan.nodes[node];
        let Relation::Window { from, time, windowing, ref keys } = node.relation else {
            return Err(Diagnostic::error(Code::Internal, "A table function was expected."));
        };
        Ok(Function { from, time, windowing, keys, span: node.span })
    }

    /// `lanes` are the names and columns that the trace goes by.
    pub(super) fn prepare(
        &mut self,
        function: Function,
        flow: &Flow,
        lanes: Vec<(String, usize)>,
        is_grouped: bool,
    ) -> Prepared {
        let time = flow.visible[function.time];
        let source = flow.columns[time].mark.filter(|mark| mark.is_firm || is_grouped);
        let marks = source.map(|mark| WindowMarks::new(mark.watermark, !mark.is_firm, self.cx));
        let judges = marks.is_some_and(|marks| marks.drops_late_rows());

        let (size, is_session) = match function.windowing {
            Windowing::Fixed(fixed) => (fixed.size(), false),
            Windowing::Session(session) => (session.gap(), true),
        };
        let mut bounds = Bound::all(size)
            .map(|bound| Column { bound: Some(bound), ..Column::of(Type::Timestamp) });
        for (column, &watermark) in
            bounds.iter_mut().zip(marks.iter().flat_map(|marks| &marks.bounds))
        {
            column.mark =
                Some(Mark { watermark, is_firm: true, family: self.built.graph.nodes.len() });
        }
        if is_session && judges {
            // Late rows can stretch an open session back without limit.
            bounds[0].mark = None;
        }
        if is_session && marks.is_none() && !flow.is_bounded {
            self.note_growth(function.span, "No session is ever final, so all are kept.", BOUND_IT);
        }

        let name = self.plan.nodes[function.from].columns[function.time].name.clone();
        let rule = Rule::Window { windowing: function.windowing, time: name };
        let closes = source.map(|mark| (mark.watermark.0, if judges { MILLISECOND } else { 0 }));
        let probe = self.probe(flow, rule, function.span, lanes, Some(time), closes);
        Prepared { time, marks, probe, bounds }
    }

    /// An operator that judges lateness must see each record with the watermark before it.
    pub(super) fn finish_window(&mut self, flow: Flow, marks: Option<WindowMarks>) -> Flow {
        if marks.is_some_and(|marks| marks.drops_late_rows()) {
            self.make_eager(flow.node);
        }
        Flow { is_windowed: true, ..flow }
    }

    /// The names and places of some of the columns that `flow` has as the plan's node `from`.
    pub(super) fn lanes(
        &self,
        from: NodeId,
        flow: &Flow,
        columns: &[usize],
    ) -> Vec<(String, usize)> {
        let lane = |&column: &usize| {
            (self.plan.nodes[from].columns[column].name.clone(), flow.visible[column])
        };
        columns.iter().map(lane).collect()
    }

    /// A table function that gives its rows one by one.
    pub(super) fn window(&mut self, node: NodeId, grouping: Option<&Grouping>) -> Result<Flow> {
        let function = self.function(node)?;
        let mut flow = self.narrow(self.flow(function.from)?)?;
        let lanes: Vec<usize> = match (function.windowing, grouping) {
            (Windowing::Fixed(_), Some(grouping)) => grouping
                .keys
                .iter()
                .filter_map(|&key| if let Part::Row(column) = key { column } else { None })
                .collect(),
            _ => function.keys.to_vec(),
        };
        let lanes = self.lanes(function.from, &flow, &lanes);
        let Prepared { time, marks, probe, bounds } =
            self.prepare(function, &flow, lanes, grouping.is_some());

        let (keys, start) = (flow.places(function.keys), flow.width());
        flow.keep_marks(&[time]);
        flow.columns.iter_mut().for_each(|column| column.bound = None);
        flow.columns.extend(bounds);
        flow.visible.extend(start..start + 3);
        let flow = match function.windowing {
            Windowing::Fixed(fixed) => {
                self.fan_out(fixed.most_windows());
                flow.order.push(OrderKey::ascending(start + 1));
                flow.key.iter_mut().for_each(|key| key.push(start + 1));
                self.then(Box::new(Assign::new(Windows::new(fixed, time, marks, probe))), flow)?
            }
            Windowing::Session(rule) => {
                let members = KeyedRows::new(flow.width(), flow.lookup(), self.seed());
                let sessions =
                    Sessions::new(rule, time, keys, Some(members), marks, probe, self.seed());
                // Any row of an open session may be given again.
                flow.columns[time].mark = bounds[0].mark;
                self.then(
                    Box::new(SessionRows::new(sessions)),
                    Flow { retracts: true, is_direct: false, ..flow },
                )?
            }
        };
        Ok(self.finish_window(flow, marks))
    }

    /// Adds a stage to the trace, if there is one, for an operator that reads `flow`.
    pub(super) fn probe(
        &mut self,
        flow: &Flow,
        rule: Rule,
        span: Span,
        lanes: Vec<(String, usize)>,
        time: Option<usize>,
        closes: Option<(usize, i64)>,
    ) -> Probe {
        if !self.cx.recorder.is_on() {
            return Probe::default();
        }
        self.make_eager(flow.node);
        let (lane_columns, lanes): (Vec<String>, Vec<usize>) = lanes.into_iter().unzip();
        let direct =
            flow.origin.and_then(|origin| flow.columns[origin].source).and_then(|(input, _)| {
                let in_input =
                    |&column: &usize| flow.columns[column].source.map(|(_, column)| column);
                let time = if let Some(time) = time { Some(in_input(&time)?) } else { None };
                Some(Direct {
                    input,
                    lanes: lanes.iter().map(in_input).collect::<Option<_>>()?,
                    time,
                })
            });
        let lanes = lanes.into_iter().map(|column| (column, flow.columns[column].ty)).collect();
        let tap =
            Tap { identity: flow.identity(), origin: flow.origin, lanes, time, closes, direct };
        let outputs = self.survey.outputs(self.current).to_vec();
        self.cx.recorder.add_stage(
            Stage { rule, span, outputs, lane_columns, lanes: Vec::new(), rows: Vec::new() },
            tap,
        )
    }
}
