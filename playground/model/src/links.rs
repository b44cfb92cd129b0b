//! Which records, windows and result rows belong together, for highlighting and for the labels on bars.

use std::collections::{HashMap, HashSet};

use tumblehop_data::Value;

use crate::run::{Origin, Run, fingerprint};
use crate::view::RecordId;
use crate::wording;

/// All in one run that goes with what is pointed at.
#[derive(Default)]
pub struct Linked {
    pub records: HashSet<RecordId>,
    /// By stage and bar.
    pub bars: HashSet<(usize, usize)>,
    /// Rows of the output that is shown.
    pub results: HashSet<usize>,
}

impl Linked {
    pub fn only_record(&self) -> Option<RecordId> {
        self.records.iter().next().copied().filter(|_| self.records.len() == 1)
    }
}

/// A result row that is about a window.
#[derive(Clone, Copy)]
struct Pair {
    output: usize,
    row: usize,
    stage: usize,
    bar: usize,
}

/// A run's results matched with its windows, at one stop.
#[derive(Default)]
pub struct Matches {
    steps_done: usize,
    pairs: Vec<Pair>,
    /// The computed columns of each window's result row, by stage and bar.
    pub labels: HashMap<(usize, usize), String>,
}

impl Matches {
    pub fn new(run: &Run, steps_done: usize) -> Self {
        let mut matches = Self { steps_done, ..Self::default() };
        for (position, stage) in run.trace_index.stages.iter().enumerate() {
            let mut is_labelled = false;
            for &output in &stage.outputs {
                let pairs = pairs(run, position, output, steps_done);
                is_labelled = is_labelled || matches.label(run, &pairs);
                matches.pairs.extend(pairs);
            }
        }
        matches
    }

    /// Labels each window that has one row, and that row alone, in an output. Says whether any got one.
    fn label(&mut self, run: &Run, pairs: &[Pair]) -> bool {
        let mut rows: HashMap<usize, usize> = HashMap::new();
        pairs.iter().for_each(|pair| *rows.entry(pair.bar).or_default() += 1);
        let before = self.labels.len();
        for pairs in pairs.chunk_by(|a, b| a.row == b.row) {
            let &[Pair { output, row, stage, bar }] = pairs else { continue };
            let snapshot = &run.replayer.snapshots[output];
            let columns =
                snapshot.columns.iter().zip(&snapshot.rows[row]).zip(&run.lineages[output].0);
            let computed = columns.filter(|(_, origins)| origins.is_empty());
            let parts: Vec<_> = computed
                .map(|((column, value), _)| format!("{} {}", column.name, brief(value)))
                .collect();
            if rows[&bar] == 1 && !parts.is_empty() {
                self.labels.insert((stage, bar), parts.join(" · "));
            }
        }
        self.labels.len() > before
    }

    pub fn of_record(&self, run: &Run, output: Option<usize>, record: RecordId) -> Linked {
        let mut linked = Linked { records: HashSet::from([record]), ..Linked::default() };
        let Some(step) = run.trace_index.step_of(record) else { return linked };
        for (position, stage) in run.trace_index.stages.iter().enumerate() {
            let bars = stage.mark_added_at(step).map(|mark| stage.bars_of(mark, self.steps_done));
            linked.bars.extend(bars.into_iter().flatten().map(|bar| (position, bar)));
        }
        self.add_outer_bars(run, &mut linked.bars);
        if let Some(output) = output {
            let is_of_record = |&row: &usize| carries(run, output, row, record);
            linked.results = if self.pairs.iter().any(|pair| pair.output == output) {
                self.rows_of(output, &linked.bars).filter(is_of_record).collect()
            } else if self.counts(run, output, record) {
                (0..run.replayer.snapshots[output].rows.len()).filter(is_of_record).collect()
            } else {
                HashSet::new()
            };
        }
        linked
    }

    pub fn of_bar(&self, run: &Run, output: Option<usize>, position: usize, bar: usize) -> Linked {
        let Some(stage) =
            run.trace_index.stages.get(position).filter(|stage| bar < stage.bars.len())
        else {
            return Linked::default();
        };
        let bars = HashSet::from([(position, bar)]);
        let records = self.records_in(run, bars.clone()).into_iter().collect();
        let mut linked = Linked { records, bars, results: HashSet::new() };
        self.add_outer_bars(run, &mut linked.bars);
        if let Some(output) = output {
            linked.results = self.rows_of(output, &linked.bars).collect();
            // A batch has no bounds in the result, so its rows are found through its records.
            if stage.policy().is_some()
                && stage.bars[bar].exists(self.steps_done)
                && stage.outputs.contains(&output)
            {
                for &record in linked.records.iter().take(200) {
                    linked.results.extend(self.of_record(run, Some(output), record).results);
                }
            }
        }
        linked
    }

    pub fn of_result(&self, run: &Run, output: usize, row: usize) -> Linked {
        if row >= run.replayer.snapshots[output].rows.len() {
            return Linked::default();
        }
        let pairs = self.pairs.iter().filter(|pair| (pair.output, pair.row) == (output, row));
        let bars: HashSet<_> = pairs.map(|pair| (pair.stage, pair.bar)).collect();
        let candidates: Vec<_> = if bars.is_empty() {
            (0..self.steps_done)
                .filter_map(|step| run.trace_index.record_at(step))
                .filter(|&it| self.counts(run, output, it))
                .collect()
        } else {
            self.records_in(run, bars.clone())
        };
        let records =
            candidates.into_iter().filter(|&record| carries(run, output, row, record)).collect();
        Linked { records, bars, results: HashSet::from([row]) }
    }

    /// Adds the windows that these windows are rows of, through any number of cascades.
    fn add_outer_bars(&self, run: &Run, bars: &mut HashSet<(usize, usize)>) {
        for cascade in &run.cascades {
            for (_, bar) in bars.clone().into_iter().filter(|&(stage, _)| stage == cascade.inner) {
                let outer = cascade.outer_bars(&run.trace_index, bar, self.steps_done);
                bars.extend(outer.into_iter().map(|bar| (cascade.outer, bar)));
            }
        }
    }

    /// The records in these windows, and in the windows that are their rows.
    fn records_in(&self, run: &Run, mut bars: HashSet<(usize, usize)>) -> Vec<RecordId> {
        for cascade in run.cascades.iter().rev() {
            for (_, bar) in bars.clone().into_iter().filter(|&(stage, _)| stage == cascade.outer) {
                let inner = cascade.inner_bars(&run.trace_index, bar, self.steps_done);
                bars.extend(inner.into_iter().map(|bar| (cascade.inner, bar)));
            }
        }
        let records = |(stage, bar): (usize, usize)| {
            let stage = &run.trace_index.stages[stage];
            stage
                .members(bar, self.steps_done)
                .filter_map(|mark| run.trace_index.record_of(&stage.marks[mark]))
        };
        bars.into_iter().flat_map(records).collect()
    }

    fn rows_of(
        &self,
        output: usize,
        bars: &HashSet<(usize, usize)>,
    ) -> impl Iterator<Item = usize> {
        let is_wanted =
            move |pair: &&Pair| pair.output == output && bars.contains(&(pair.stage, pair.bar));
        self.pairs.iter().filter(is_wanted).map(|pair| pair.row)
    }

    /// Whether a record has arrived, and is held by the windows on the way to an output.
    fn counts(&self, run: &Run, output: usize, record: RecordId) -> bool {
        let Some(step) = run.trace_index.step_of(record).filter(|&step| step < self.steps_done)
        else {
            return false;
        };
        let mut stages = run
            .trace_index
            .stages
            .iter()
            .filter(|it| it.outputs.contains(&output) && it.inputs.contains(&record.input));
        stages.all(|stage| {
            stage.mark_added_at(step).is_some_and(|mark| stage.marks[mark].is_held(self.steps_done))
        })
    }
}

/// Whether a result row has a record's values in every column that comes unchanged from its input.
fn carries(run: &Run, output: usize, row: usize, record: RecordId) -> bool {
    let values =
        run.trace_index.step_of(record).map_or(&[][..], |step| run.trace_index.values(step));
    let mut columns = run.lineages[output].0.iter().zip(&run.replayer.snapshots[output].rows[row]);
    columns.all(|(origins, value)| {
        origins.iter().all(|origin| match *origin {
            Origin::Input { input, column } if input == record.input => {
                values.get(column).is_none_or(|own| own == value)
            }
            _ => true,
        })
    })
}

/// Matches on whichever of a window's bounds and lane columns the output has, in order of row.
fn pairs(run: &Run, position: usize, output: usize, steps_done: usize) -> Vec<Pair> {
    let (stage, lineage) = (&run.trace_index.stages[position], &run.lineages[output]);
    let bounds = [Origin::Start(stage.span), Origin::End(stage.span)]
        .map(|origin| lineage.column_from(&origin));
    if bounds == [None, None] {
        return Vec::new();
    }
    let lanes = stage
        .lane_columns
        .iter()
        .map(|name| lineage.column_from(&Origin::Through(stage.span, name.clone())));
    let columns: Vec<_> = bounds.into_iter().chain(lanes).collect();

    let mut bars: HashMap<u64, Vec<usize>> = HashMap::new();
    for (at, bar) in stage.bars.iter().enumerate().filter(|(_, bar)| bar.exists(steps_done)) {
        let bounds = [bar.window.start, bar.window.end].map(Value::Timestamp);
        let values = bounds.iter().chain(&stage.lanes[bar.lane].key).zip(&columns);
        bars.entry(fingerprint(values.filter_map(|(value, column)| column.map(|_| value))))
            .or_default()
            .push(at);
    }
    let mut pairs = Vec::new();
    for (row, values) in run.replayer.snapshots[output].rows.iter().enumerate() {
        let found = bars.get(&fingerprint(columns.iter().flatten().map(|&column| &values[column])));
        // With neither lane nor both bounds selected, a row could be of any number of windows.
        pairs.extend(found.into_iter().flatten().take(64).map(|&bar| Pair {
            output,
            row,
            stage: position,
            bar,
        }));
    }
    pairs
}

/// A bar has no room for sixteen digits.
fn brief(value: &Value) -> String {
    match *value {
        Value::Double(number) if number.abs() >= 1.0 && number.abs() < 1e12 => {
            Value::Double((number * 100.0).round() / 100.0).to_string()
        }
        _ => wording::shortened(&wording::value(value), 24),
    }
}
