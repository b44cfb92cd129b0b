//! Builds the trace from what operators report, and keeps track of which rows and windows they mean.

use alloc::collections::BTreeMap;

use tumblehop_data::{Batch, Cell, Op, Pool, Records};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{RetainSpec, TraceSpec, WindowSpec};
use tumblehop_windows::window::{Fixed, Window};

use super::{Cause, Event, Row, Rule, Stage, StageEvent, Step, Trace};

/// An operator's place in the trace, if one is being recorded.
#[derive(Clone, Copy, Default)]
pub struct Probe(Option<usize>);

impl Probe {
    /// Always `None` without the feature, which takes all recording out of the npm package.
    #[inline]
    pub fn stage(self) -> Option<usize> {
        self.0.filter(|_| cfg!(feature = "trace"))
    }
}

/// Where a stage's batches hold what the trace needs.
struct Tap {
    spec: TraceSpec,
    time: Option<usize>,
    /// The watermark that makes its windows final, and how much sooner than their end.
    closes: Option<(usize, i64)>,
}

struct Watch {
    tap: Tap,
    lanes: BTreeMap<Vec<i64>, usize>,
    /// Of a table function, its rows by identity; of a `KEEP`, by slot.
    rows: BTreeMap<Vec<i64>, usize>,
    /// The windows that are not final, by end, start and lane, with a fixed window's count of rows.
    open: BTreeMap<(i64, i64, usize), usize>,
    replaced: Option<usize>,
}

pub struct Recorder {
    is_on: bool,
    pub trace: Trace,
    watches: Vec<Watch>,
    /// The step of each record, by arrival number.
    arrivals: Vec<usize>,
    bytes: usize,
}

fn name(columns: impl IntoIterator<Item = Cell>) -> Vec<i64> {
    columns.into_iter().map(|cell| cell.0).collect()
}

impl Recorder {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, trace: Trace::default(), watches: Vec::new(), arrivals: Vec::new(), bytes: 0 }
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        cfg!(feature = "trace") && self.is_on
    }

    /// Roughly.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Adds a stage for a table function, if the plan traces it.
    pub fn add_window(&mut self, window: &WindowSpec) -> Probe {
        let Some(spec) = window.trace.as_ref().filter(|_| self.is_on()) else { return Probe(None) };
        let rule = Rule::Window { windowing: window.windowing, time: spec.time_name.clone() };
        let closes = window.watermarks.map(|by| (by.source.0, by.final_before_end));
        self.add_stage(
            rule,
            window.span,
            Tap { spec: spec.clone(), time: Some(window.time), closes },
        )
    }

    /// Adds a stage for a `KEEP`, if the plan traces it.
    pub fn add_keep(&mut self, keep: &RetainSpec) -> Probe {
        let Some(spec) = keep.trace.as_ref().filter(|_| self.is_on()) else { return Probe(None) };
        self.add_stage(
            Rule::Keep(keep.policy),
            keep.span,
            Tap { spec: spec.clone(), time: None, closes: None },
        )
    }

    fn add_stage(&mut self, rule: Rule, span: Span, tap: Tap) -> Probe {
        let (outputs, lane_columns) = (tap.spec.outputs.clone(), tap.spec.lane_names.clone());
        self.trace.stages.push(Stage {
            rule,
            span,
            outputs,
            lane_columns,
            lanes: Vec::new(),
            rows: Vec::new(),
        });
        let (lanes, rows, open) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        self.watches.push(Watch { tap, lanes, rows, open, replaced: None });
        Probe(Some(self.watches.len() - 1))
    }

    #[inline]
    pub fn begin(&mut self, clock: i64, cause: impl FnOnce() -> Cause) {
        if self.is_on() {
            let cause = cause();
            if let Cause::Record { values, .. } = &cause {
                self.arrivals.push(self.trace.steps.len());
                self.bytes += size_of::<Step>() + size_of_val(values.as_slice());
            }
            let clock = (clock != i64::MIN).then_some(clock);
            self.trace.steps.push(Step { cause, clock, events: Vec::new() });
        }
    }

    pub fn event(&mut self, event: Event) {
        self.bytes += 2 * size_of::<Event>();
        self.trace
            .steps
            .last_mut()
            .into_iter()
            .zip([event])
            .for_each(|(step, event)| step.events.push(event));
    }

    pub fn record(&mut self, stage: usize, what: StageEvent) {
        let (lane, gone, come): (_, &[Window], &[Window]) = match &what {
            StageEvent::Resized { from, to, .. } if from == to => return,
            StageEvent::Opened { lane, window } => (*lane, &[], &[*window]),
            StageEvent::Resized { lane, from, to } => (*lane, &[*from], &[*to]),
            StageEvent::Merged { lane, from, to } => (*lane, from, &[*to]),
            StageEvent::Split { lane, from, to } => (*lane, &[*from], to),
            StageEvent::Emptied { lane, window } | StageEvent::Final { lane, window } => {
                (*lane, &[*window], &[])
            }
            _ => (0, &[], &[]),
        };
        let open = &mut self.watches[stage].open;
        for window in gone {
            open.remove(&(window.end, window.start, lane));
        }
        for window in come {
            open.insert((window.end, window.start, lane), 0);
        }
        self.event(Event::Stage { stage, what });
    }

    fn lane_of(&mut self, stage: usize, cells: Vec<Cell>, pool: &Pool) -> usize {
        let (watch, lanes) = (&mut self.watches[stage], &mut self.trace.stages[stage].lanes);
        *watch.lanes.entry(name(cells.iter().copied())).or_insert_with(|| {
            lanes.push(
                cells
                    .iter()
                    .zip(&watch.tap.spec.lanes)
                    .map(|(&cell, &(_, ty))| pool.value(cell, ty))
                    .collect(),
            );
            lanes.len() - 1
        })
    }

    pub fn lane(&mut self, stage: usize, batch: &Batch, row: usize, pool: &Pool) -> usize {
        let cells = self.watches[stage]
            .tap
            .spec
            .lanes
            .iter()
            .map(|&(column, _)| batch.columns[column][row]);
        self.lane_of(stage, cells.collect(), pool)
    }

    fn add_row(&mut self, stage: usize, origin: Option<usize>, lane: usize, time: i64) -> usize {
        self.bytes += 4 * size_of::<Row>();
        let rows = &mut self.trace.stages[stage].rows;
        // A NULL and a clock that has not been set are the same number.
        rows.push(Row { origin, lane, time: (time != i64::MIN).then_some(time) });
        rows.len() - 1
    }

    /// Lists a row that has reached a stage, at `time`.
    pub fn arrive(
        &mut self,
        stage: usize,
        batch: &Batch,
        row: usize,
        time: i64,
        pool: &Pool,
    ) -> usize {
        let arrival =
            self.watches[stage].tap.spec.arrival.map(|column| batch.columns[column][row].0);
        let origin =
            arrival.and_then(|arrival| self.arrivals.get(usize::try_from(arrival).ok()?).copied());
        let lane = self.lane(stage, batch, row, pool);
        self.add_row(stage, origin, lane, time)
    }

    /// Shows the step's rejected record in every stage that it was bound for.
    pub fn turned_away(
        &mut self,
        input: usize,
        records: &Records,
        row: usize,
        clock: i64,
        pool: &Pool,
    ) {
        let origin = self.arrivals.last().copied();
        for stage in 0..self.watches.len() {
            let direct = self.watches[stage].tap.spec.in_input.as_ref();
            let Some(direct) = direct.filter(|direct| direct.input == input) else { continue };
            let time = direct.time.map_or(clock, |column| records.columns[column][row].0);
            let cells = direct.lanes.iter().map(|&column| records.columns[column][row]).collect();
            // A row that an aggregate found late has reached its stage already.
            let rows = &self.trace.stages[stage].rows;
            let reached = rows.last().filter(|last| last.origin == origin).map(|_| rows.len() - 1);
            let row = reached.unwrap_or_else(|| {
                let lane = self.lane_of(stage, cells, pool);
                self.add_row(stage, origin, lane, time)
            });
            self.record(stage, StageEvent::TurnedAway { row });
        }
    }
}

/// Table functions.
impl Recorder {
    fn identity(&self, stage: usize, batch: &Batch, row: usize) -> Vec<i64> {
        name(self.watches[stage].tap.spec.identity.iter().map(|&column| batch.columns[column][row]))
    }

    fn time(&self, stage: usize, batch: &Batch, row: usize) -> Cell {
        self.watches[stage].tap.time.map_or(Cell::NULL, |column| batch.columns[column][row])
    }

    pub fn assigned(
        &mut self,
        stage: usize,
        batch: &Batch,
        row: usize,
        windows: &[Window],
        missed: &[Window],
        pool: &Pool,
    ) {
        let (identity, time) = (self.identity(stage, batch, row), self.time(stage, batch, row));
        let row = self.arrive(stage, batch, row, time.0, pool);
        self.watches[stage].rows.insert(identity, row);
        self.bytes += size_of_val(windows) + size_of_val(missed);
        let replaces = self.watches[stage].replaced.take();
        self.record(
            stage,
            StageEvent::Assigned {
                row,
                windows: windows.to_vec(),
                missed: missed.to_vec(),
                replaces,
            },
        );
    }

    pub fn removed(&mut self, stage: usize, batch: &Batch, row: usize) {
        let identity = self.identity(stage, batch, row);
        if let Some(removed) = self.watches[stage].rows.remove(&identity) {
            self.watches[stage].replaced = (batch.ops[row] == Op::Before).then_some(removed);
            self.record(stage, StageEvent::Removed { row: removed });
        }
    }

    /// A batch's way into fixed windows, of which those numbered below `first_open` are final.
    pub fn assign(
        &mut self,
        stage: usize,
        batch: &Batch,
        fixed: Fixed,
        first_open: i64,
        pool: &Pool,
    ) {
        for (row, op) in batch.ops.iter().enumerate() {
            let (lane, time) = (self.lane(stage, batch, row, pool), self.time(stage, batch, row));
            let numbers = if time.is_null() { 0..0 } else { fixed.numbers(time.0) };
            let all: Vec<Window> = numbers.clone().map(|number| fixed.window(number)).collect();
            let (missed, windows) =
                all.split_at(numbers.filter(|&number| number < first_open).count());
            if !op.adds() {
                self.removed(stage, batch, row);
            }
            for &window in windows {
                let key = (window.end, window.start, lane);
                if !self.watches[stage].open.contains_key(&key) {
                    self.record(stage, StageEvent::Opened { lane, window });
                }
                let count = self.watches[stage].open.entry(key).or_default();
                *count = if op.adds() { *count + 1 } else { count.saturating_sub(1) };
                if *count == 0 {
                    self.record(stage, StageEvent::Emptied { lane, window });
                }
            }
            if op.adds() {
                self.assigned(stage, batch, row, windows, missed, pool);
            }
        }
    }

    pub fn note_final(&mut self, watermarks: &[i64], is_ending: bool) {
        for stage in 0..self.watches.len() {
            let closes = self.watches[stage].tap.closes;
            let until =
                closes.map_or(i64::MIN, |(name, sooner)| watermarks[name].saturating_add(sooner));
            while let Some(&(end, start, lane)) = self.watches[stage].open.keys().next()
                && (is_ending || end <= until)
            {
                self.record(stage, StageEvent::Final { lane, window: Window { start, end } });
            }
        }
    }
}

/// `KEEP`, which names its rows by slot.
impl Recorder {
    fn take_slot(&mut self, stage: usize, slot: u32) -> Option<usize> {
        self.watches[stage].rows.remove([slot.into()].as_slice())
    }

    /// `row` took `slot`, or without one found no room, in place of the row in `old_slot`.
    pub fn kept(
        &mut self,
        stage: usize,
        row: usize,
        slot: Option<u32>,
        old_slot: Option<u32>,
        held: usize,
        expiry: Option<i64>,
    ) {
        let replaces = old_slot.and_then(|slot| self.take_slot(stage, slot));
        replaces.inspect(|&row| self.record(stage, StageEvent::Removed { row }));
        let Some(slot) = slot else { return self.record(stage, StageEvent::LeftOut { row, held }) };
        self.watches[stage].rows.insert(vec![slot.into()], row);
        self.record(stage, StageEvent::Kept { row, held, replaces, expiry });
    }

    pub fn deleted(&mut self, stage: usize, slot: u32) {
        self.take_slot(stage, slot).inspect(|&row| self.record(stage, StageEvent::Removed { row }));
    }

    pub fn already_gone(&mut self, stage: usize, batch: &Batch, row: usize, pool: &Pool) {
        let lane = self.lane(stage, batch, row, pool);
        self.record(stage, StageEvent::AlreadyGone { lane });
    }

    pub fn evicted(&mut self, stage: usize, slots: &[u32], by: Option<usize>) {
        let mut lanes: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &slot in slots {
            if let Some(row) = self.take_slot(stage, slot) {
                lanes.entry(self.trace.stages[stage].rows[row].lane).or_default().push(row);
            }
        }
        lanes
            .into_iter()
            .for_each(|(lane, rows)| self.record(stage, StageEvent::Evicted { lane, rows, by }));
    }
}
