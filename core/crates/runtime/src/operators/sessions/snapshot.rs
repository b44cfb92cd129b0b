//! Saves sessions. One whose rows are needed again is saved as those, from which it forms again. Any
//! other is *summarised*, as its key and the times of its first and last row.

use tumblehop_data::{Batch, Cell, Op, Type};
use tumblehop_diagnostics::prelude::*;

use super::Sessions;
use crate::snapshot::{Column, Restorer, Saver};
use crate::state::NONE;

const ROWS: &str = "rows of sessions";

impl Sessions {
    fn is_summarised(&self, slot: u32) -> bool {
        self.members.is_none() || (self.keeps_rows_only_to_cut && self.has_fixed_start(slot))
    }

    /// The same for a session that starts at `time`, while the operator is restored.
    fn was_summarised(&self, time: i64, restorer: &Restorer) -> bool {
        let is_fixed = self.watermarks.is_some_and(|mut watermarks| {
            watermarks.advance(restorer.cx);
            watermarks.has_reached(time)
        });
        self.members.is_none() || (self.keeps_rows_only_to_cut && is_fixed)
    }

    /// `output` starts with the keys.
    pub fn summary_columns(&self, output: &[Column]) -> Vec<Column> {
        let times = ["first time", "last time"].map(|label| Column::new(label, Type::Timestamp));
        [&output[..self.key_columns.len()], &times].concat()
    }

    /// Saves the rows, and returns the summaries with their slots.
    pub fn save(&self, saver: &mut Saver) -> (Batch, Vec<u32>) {
        let Self {
            keys,
            entries,
            first_times,
            members,
            members_by_time,
            // Parameters.
            rule: _,
            time: _,
            key_columns: _,
            keeps_rows_only_to_cut: _,
            judges_rows_alone: _,
            trace_stage: _,
            // Rebuilt.
            watermarks: _,
            by_key: _,
            free: _,
            by_time: _,
            by_start: _,
            by_end: _,
            // Empty after a flush.
            dirty: _,
            maybe_empty_keys: _,
            moves: _,
            windows_before: _,
        } = self;
        let (mut summaries, mut slots, mut rows) =
            (Batch::new(keys.width() + 2), Vec::new(), Vec::new());
        for (slot, entry) in (0..).zip(entries).filter(|(_, entry)| entry.is_open) {
            if self.is_summarised(slot) {
                let times = [first_times[slot as usize], entry.last].map(Cell);
                summaries.push(Op::Insert, keys.cells(entry.key).chain(times));
                slots.push(slot);
            } else {
                members_by_time.collect(entry.members, 0..usize::MAX, &mut rows);
            }
        }
        if let Some(members) = members {
            let input = saver.step.inputs[0];
            saver.table(
                ROWS,
                &input.columns,
                &members.gather(&rows, input.columns.len()),
                &input.order,
            );
        }
        (summaries, slots)
    }

    /// Opens a session for each of `summaries`, which are in order, and returns their slots.
    pub fn restore_summaries(
        &mut self,
        summaries: &Batch,
        restorer: &Restorer,
    ) -> Result<Vec<u32>> {
        let (width, mut slots) = (self.key_columns.len(), Vec::new());
        self.keys.intern_all(summaries, &(0..width).collect::<Vec<_>>(), &mut slots);
        self.resize_keys();
        for (row, slot) in slots.iter_mut().enumerate() {
            restorer.check_memory_at(row, &|visitor| self.visit_state(visitor))?;
            let [first, last] = [width, width + 1].map(|column| summaries.columns[column][row]);
            let of_key = self.by_key[*slot as usize];
            let joins_latest = self.entries.get(of_key.latest as usize).is_some_and(|latest| {
                let start = self.first_times[of_key.latest as usize];
                first.0 <= latest.last || self.rule.extends(start, latest.last, first.0)
            });
            let has_bounds =
                !first.is_null() && (first.0..self.rule.latest_end(first.0)).contains(&last.0);
            restorer
                .require(has_bounds && !joins_latest && self.was_summarised(first.0, restorer))?;
            *slot = self.open(*slot, self.by_time.len(of_key.root), first.0, last.0, NONE);
        }
        Ok(slots)
    }

    /// The rows that were saved, for the operator to replay.
    pub fn read_rows(&self, restorer: &mut Restorer) -> Result<Batch> {
        let rows = restorer.table(ROWS, &restorer.step.inputs[0].columns)?;
        let earliest = rows.columns[self.time].iter().map(|time| time.0).min();
        restorer.require(earliest.is_none_or(|time| !self.was_summarised(time, restorer)))?;
        Ok(rows)
    }
}
