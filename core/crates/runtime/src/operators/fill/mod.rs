//! `GROUP BY … FILL`: adds a row for each empty window of each key, from the key's first window up
//! to the *horizon*. That is the first window that is after every key's newest and is not final.
//!
//! - **Input:** the changes of an aggregate over fixed windows, none of them to a final window.
//! - **Output:** at each flush, the net changes to those rows and to the added ones.
//! - **State:** the result of each window that has rows. Of the final ones, each key keeps only its
//!   last. Added rows are not stored: each follows from the result before it.

mod results;

use core::ops::Range;

use tumblehop_data::{Batch, Cell, Op, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::FilledColumn;
use tumblehop_plan::physical::{FillSpec, PhysicalNode};
use tumblehop_windows::grid::WindowFinder;
use tumblehop_windows::time::{LATEST, MILLISECOND};
use tumblehop_windows::window::Window;

use self::results::{Entry, WindowResults};
use super::Operator;
use super::window_watermarks::bounds;
use crate::build::Builder;
use crate::context::{Context, UNSET};
use crate::snapshot::{Restorer, Saver, Snapshot};
use crate::state::{NONE, StateVisitor};
use crate::trace::StageHandle;
use crate::watermarks::AwaitedWatermarks;

struct Fill {
    // Parameters.
    spec: FillSpec,
    trace_stage: StageHandle,

    // Lasting state.
    results: WindowResults,
    /// The end of the horizon at the last flush.
    horizon: i64,

    // Caches.
    windows: WindowFinder,

    // Scratch space.
    /// The key slot of each row of the current batch.
    keys: Vec<u32>,
}

/// Where a window's row comes from, by the slot of a stored result.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    None,
    Own(u32),
    /// The window is empty, and this is the key's result before it.
    Previous(u32),
}

/// Consecutive windows of one key whose rows change in the same way.
struct Run {
    ends: Range<i64>,
    /// The old one and the new.
    sources: [Source; 2],
}

pub fn build(
    spec: &FillSpec,
    _: &PhysicalNode,
    builder: &mut Builder,
) -> Result<Box<dyn Operator>> {
    let (width, has_watermark) = (spec.columns.len(), spec.first_open_end.is_some());
    Ok(Box::new(Fill {
        trace_stage: builder.cx.recorder.last_stage_at(spec.traced_window),
        results: WindowResults::new(width, spec.keys.len(), has_watermark, builder.seed),
        horizon: UNSET,
        windows: WindowFinder::new(spec.grid),
        keys: Vec::new(),
        spec: spec.clone(),
    }))
}

impl Fill {
    fn end_of(&mut self, batch: &Batch, row: usize) -> i64 {
        let (column, bound) = self.spec.window;
        let time = batch.columns[column][row].0;
        match bound {
            0 => self.windows.slice(time).last_end,
            1 => time,
            _ => time + MILLISECOND,
        }
    }

    /// Takes in the changes since the last flush. Returns the ends of the first window that is not
    /// final, and of the horizon.
    fn next_horizon(&mut self, cx: &Context) -> (i64, i64) {
        let first_open_end = self.spec.first_open_end.map_or(UNSET, |id| cx.watermark(id));
        let newest = self.results.update_newest_end();
        let after_newest = newest.map_or(UNSET, |end| self.windows.first_ending_after(end).end);
        (first_open_end, after_newest.max(first_open_end))
    }

    fn cells(&self, source: Source, window: Window) -> impl Iterator<Item = Cell> {
        let row = match source {
            Source::Own(slot) | Source::Previous(slot) => self.results.rows.get(slot),
            Source::None => &[],
        };
        row.iter().zip(&self.spec.columns).map(move |(&cell, column)| match *column {
            _ if matches!(source, Source::Own(_)) => cell,
            FilledColumn::Key | FilledColumn::Previous => cell,
            FilledColumn::Bound(bound) => bounds(window)[bound],
            FilledColumn::Zero => Cell(0),
            FilledColumn::Null => Cell::NULL,
        })
    }

    /// What has changed, if the old and the new horizon end at `horizons`. Each marked result stands
    /// for its own window and the empty ones after it.
    fn changed_runs(&mut self, horizons: [i64; 2], cx: &Context) -> Vec<Run> {
        let [near, far] = [horizons[0].min(horizons[1]), horizons[0].max(horizons[1])];
        if near != far {
            self.results.mark_last_before(near);
        }
        let (mut runs, mut last_slot, mut previous) = (Vec::new(), NONE, [NONE; 2]);
        for slot in self.results.sorted_dirty(cx.pool()) {
            let Entry { key, end, versions, .. } = self.results.entries[slot as usize];
            let entry = |slot: u32| self.results.entries.get(slot as usize);
            let before = self.results.around(key, end)[0];
            if before == NONE || before != last_slot {
                previous = entry(before).map_or([NONE; 2], |entry| entry.versions);
            }
            let next =
                entry(self.results.around(key, end + 1)[1]).map_or(far, |entry| entry.end.min(far));
            let own_window = (end..end + 1, versions);
            let gap = [end + 1..next.min(near), near.max(end + 1)..next].map(|it| (it, [NONE; 2]));
            for (ends, own) in [own_window].into_iter().chain(gap).filter(|it| !it.0.is_empty()) {
                let sources = [0, 1].map(|version| {
                    if own[version] != NONE {
                        previous[version] = own[version];
                        Source::Own(own[version])
                    } else if previous[version] != NONE && ends.start < horizons[version] {
                        Source::Previous(previous[version])
                    } else {
                        Source::None
                    }
                });
                if self.may_differ(sources) {
                    runs.push(Run { ends, sources });
                }
            }
            last_slot = slot;
        }
        runs
    }

    fn may_differ(&self, [old, new]: [Source; 2]) -> bool {
        match (old, new) {
            // A long gap must cost nothing if the change before it does not show in it.
            (Source::Previous(_), Source::Previous(_)) => {
                let any_window = Window { start: 0, end: 0 };
                !self.cells(old, any_window).eq(self.cells(new, any_window))
            }
            _ => old != new,
        }
    }

    /// One stray row years ahead can ask for more rows than could ever be built.
    fn check_size(&self, runs: &[Run], out: &Batch, cx: &Context) -> Result<()> {
        let (mut added, mut changes, mut longest) = (0_u64, 0_u64, (0, 0));
        for Run { ends, sources: [old, new] } in runs {
            let count = match ends.end - ends.start {
                1 => 1,
                _ => self.spec.grid.count(ends.start - 1, ends.end).saturating_sub(1),
            };
            let halves = u64::from(*old != Source::None) + u64::from(*new != Source::None);
            changes = changes.saturating_add(count * halves);
            if *old == Source::None {
                added = added.saturating_add(count);
                longest = longest.max((count, ends.end));
            }
        }
        let limit = cx.limits.result_rows;
        if added <= limit {
            return cx.check_room(out, changes.min(u64::MAX / 2));
        }
        let until = Value::Timestamp(longest.1.min(LATEST));
        let message = format!(
            "FILL would add more rows than the limit of {limit}, for windows up to {until}."
        );
        let advice = "Filter out rows with a stray time, use longer windows or fewer keys";
        Err(cx.limits.exceeded(Setting::ResultRows, message, advice))
    }

    fn emit(&mut self, Run { ends, sources: [old, new] }: Run, out: &mut Batch, cx: &mut Context) {
        let mut window = self.windows.first_ending_after(ends.start - 1);
        while window.end < ends.end {
            let cells = |source| self.cells(source, window);
            if old == Source::None {
                out.push(Op::Insert, cells(new));
            } else if new == Source::None {
                out.push(Op::Delete, cells(old));
            } else if !cells(old).eq(cells(new)) {
                out.push(Op::Before, cells(old));
                out.push(Op::After, cells(new));
            }
            if let Some(stage) = self.trace_stage.stage() {
                self.trace(stage, [old, new], window, cx);
            }
            window = self.windows.after(window);
        }
    }

    fn trace(&self, stage: usize, sources: [Source; 2], window: Window, cx: &mut Context) {
        let (slot, is_filled) = match sources {
            [Source::Previous(_), Source::Previous(_)] => return,
            [Source::Previous(slot), _] => (slot, false),
            [_, Source::Previous(slot)] => (slot, true),
            _ => return,
        };
        let key = self.spec.keys.iter().map(|&column| self.results.rows.get(slot)[column]);
        cx.recorder.record_fill(stage, key.collect(), window, is_filled, &cx.values.pool);
    }
}

impl Operator for Fill {
    fn process(&mut self, _: usize, batch: &Batch, _: &mut Batch, _: &mut Context) -> Result<()> {
        self.results.intern_keys(batch, &self.spec.keys, &mut self.keys);
        for row in 0..batch.len() {
            // Only a damaged snapshot leads to a row without a window.
            if batch.columns[self.spec.window.0][row].is_null() {
                continue;
            }
            let end = self.end_of(batch, row);
            self.results.apply(self.keys[row], end, batch, row);
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        let (first_open_end, horizon) = self.next_horizon(cx);
        let runs = self.changed_runs([self.horizon, horizon], cx);
        self.check_size(&runs, out, cx)?;
        runs.into_iter().for_each(|run| self.emit(run, out, cx));
        self.horizon = horizon;
        if !cx.is_ending {
            self.results.finish_flush(first_open_end);
        }
        Ok(())
    }

    fn await_watermarks(&self, awaited: &mut AwaitedWatermarks) {
        let has_keys = self.results.rows.len() > 0;
        awaited.pass(self.spec.first_open_end, has_keys.then_some(self.horizon));
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.results.visit_state(visitor);
        visitor.allocation(self.windows.bytes());
    }
}

impl Snapshot for Fill {
    fn save(&self, saver: &mut Saver) {
        let Self { results, spec: _, trace_stage: _, horizon: _, windows: _, keys: _ } = self;
        saver.rows("results", saver.step.inputs[0], &results.rows);
    }

    fn restore(&mut self, restorer: &mut Restorer) -> Result<()> {
        let rows = restorer.table("results", &restorer.step.inputs[0].columns)?;
        restorer.replay(self, 0, &rows)?;
        // A flush would build every added row, only for it to be discarded.
        let (first_open_end, horizon) = self.next_horizon(restorer.cx);
        self.horizon = horizon;
        self.results.finish_flush(first_open_end);
        Ok(())
    }
}
