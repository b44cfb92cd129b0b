//! Follows the watermarks: makes rows final in order of time, and evicts what no row can read again.
//!
//! ```text
//!                         ┌── a later frame ──┐
//! evicted · · · · · · · · ● ● ● ● ● ● ● ○ ○ ○ ○ ○      ● final   ○ may still change
//! ```

use core::ops::Range;

use tumblehop_data::{Batch, Cell, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{Boundary, TimeOrder};

use super::Over;
use super::view::{Side, View};
use crate::context::Context;

impl Over {
    pub(super) fn follow_watermarks(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        if cx.is_ending {
            for key in self.partitions.keys.slots().collect::<Vec<u32>>() {
                self.emit_rest(key, out, cx)?;
            }
            return Ok(());
        }
        if let Some(watermark) = self.spec.time_order.as_ref().map(|it| cx.watermark(it.watermark))
        {
            while let Some(key) = self.timers.pop_before(watermark) {
                self.progress[key as usize].timer = None;
                self.advance(key, out, cx)?;
            }
        }
        while let Some(key) = self.partitions.next_final(cx) {
            self.emit_rest(key, out, cx)?;
            self.evict_partition(key, cx);
        }
        Ok(())
    }

    /// Emits the rows that have waited to be final, as their partition will not change again.
    fn emit_rest(&mut self, key: u32, out: &mut Batch, cx: &mut Context) -> Result<()> {
        if !self.emits_only_final() {
            return Ok(());
        }
        self.recompute(
            key,
            self.progress[key as usize].final_rows..self.partitions.len(key),
            out,
            cx,
        )
    }

    /// Brings one partition up to the watermark of its time, and frees it if it is then empty.
    pub(super) fn advance(&mut self, key: u32, out: &mut Batch, cx: &mut Context) -> Result<()> {
        if let Some(order) = self.spec.time_order.as_ref().filter(|_| !cx.is_ending) {
            let watermark = cx.watermark(order.watermark);
            let view = View::new(&self.partitions, &self.indexes, key);
            let first = self.first_timed_row(&view);
            let start = first + self.progress[key as usize].final_rows;
            let (mut end, mut next_final) = (start, None);
            while next_final.is_none() {
                match view.final_after(&self.spec.looks_ahead, end, cx.pool()) {
                    Cell::NULL => break,
                    Cell(time) if time < watermark => end += 1,
                    Cell(time) => next_final = Some(time),
                }
            }
            let (retained, next_expiry) = retention(order, &view, first..end, watermark, cx.pool());

            if self.emits_only_final() {
                self.recompute(key, start..end, out, cx)?;
            }
            for position in start..end {
                let slot = self.partitions.slot(key, position).unwrap_or_default();
                self.partitions.release(slot);
            }
            self.evict_rows(key, first..retained, cx);
            self.progress[key as usize].final_rows = end - retained;
            self.set_timer(key, next_final.into_iter().chain(next_expiry).min());
        }
        if self.partitions.len(key) == 0 {
            self.evict_partition(key, cx);
        }
        Ok(())
    }

    /// Rows without a time are never final, even where they come first.
    pub(super) fn first_timed_row(&self, view: &View) -> usize {
        let time = self.spec.partitions.order[0];
        if time.nulls_first { view.search(&|row| row[time.column].is_null()) } else { 0 }
    }

    fn evict_rows(&mut self, key: u32, range: Range<usize>, cx: &mut Context) {
        if range.is_empty() {
            return;
        }
        let view = View::new(&self.partitions, &self.indexes, key);
        for aggregates in self.aggregates.iter_mut().flatten() {
            aggregates.evict(&view, range.clone(), cx.pool());
        }
        let first_row =
            self.partitions.slot(key, range.end).map(|slot| self.partitions.rows.get(slot));
        for index in &mut self.indexes {
            index.evict_before(key, first_row, cx.pool());
        }
        for _ in range.clone() {
            let slot = self.partitions.slot(key, range.start).unwrap_or_default();
            self.recorder.evicted(slot, cx);
            self.partitions.unlink(key, range.start);
            self.partitions.free(slot);
        }
        self.progress[key as usize].evicted += range.len() as i64;
    }
}

/// The first of the `final_rows` that a later row may read, or their end. With it, the time after
/// which the watermark alone moves that on.
fn retention(
    order: &TimeOrder,
    view: &View,
    final_rows: Range<usize>,
    watermark: i64,
    pool: &Pool,
) -> (usize, Option<i64>) {
    let Some(last_final) = final_rows.clone().last().and_then(|last| view.row(last)) else {
        return (final_rows.start, None);
    };
    let time = view.partitions.spec.order[0];
    let time_at =
        |position| view.row(position).map(|row| row[time.column]).filter(|it| !it.is_null());
    // Of the rows that may still change or come.
    let earliest = time_at(final_rows.end).map_or(watermark, |time| time.0.min(watermark));
    let (mut retained, mut expiry) = (final_rows.end, None);
    for &reach in &order.retains {
        let start = match (reach, reach.time_offset()) {
            (_, Some(offset)) => {
                let from = Cell(earliest.saturating_add(offset).max(Cell::FIRST_INLINE));
                let start = view.search(&|row| time.compare(row[time.column], from, pool).is_lt());
                let leaves = time_at(start).map(|time| time.0.saturating_sub(offset));
                expiry = expiry.into_iter().chain(leaves.filter(|&time| time >= watermark)).min();
                start
            }
            // The next row may be a peer of the last final one.
            (Boundary::Indexed { .. }, _) => view.seek(reach, Side::Start, (last_final, 0), pool),
            _ => view.seek(reach, Side::Start, (last_final, final_rows.end), pool),
        };
        retained = retained.min(start);
    }
    (retained.saturating_sub(order.retains_previous.into()).max(final_rows.start), expiry)
}
