//! TUMBLE, HOP and CUMULATE on their own: each row once for each of its windows, with the bounds.

use core::ops::Range;

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::window::Fixed;

use super::Operator;
use super::window_marks::{WindowMarks, bounds};
use crate::context::Context;
use crate::trace::Probe;

/// Fixed windows over a time column, and which of them are still open.
pub struct Windows {
    pub fixed: Fixed,
    pub time: usize,
    pub marks: Option<WindowMarks>,
    /// The number of the first window that was not final at the last flush.
    pub first_open: i64,
    probe: Probe,
}

impl Windows {
    pub fn new(fixed: Fixed, time: usize, marks: Option<WindowMarks>, probe: Probe) -> Self {
        Self { fixed, time, marks, first_open: i64::MIN, probe }
    }

    /// The numbers of a time's open windows. If it has only final ones, the row is rejected.
    #[inline]
    pub fn open(&self, time: Cell, cx: &mut Context) -> Range<i64> {
        let all = if time.is_null() { 0..0 } else { self.fixed.numbers(time.0) };
        let open = all.start.max(self.first_open)..all.end;
        if open.is_empty() && !all.is_empty() {
            self.marks.inspect(|marks| marks.reject(cx));
        }
        open
    }

    pub fn trace(&self, batch: &Batch, cx: &mut Context) {
        if let Some(stage) = self.probe.stage() {
            cx.recorder.assign(stage, batch, self.fixed, self.first_open, &cx.values.pool);
        }
    }

    /// Passes the watermark on, and says whether that made any window final.
    pub fn advance(&mut self, cx: &mut Context) -> bool {
        let Some(marks) = &mut self.marks else { return false };
        let Some(until) = marks.advance(cx) else { return false };
        let before = core::mem::replace(&mut self.first_open, self.fixed.first_ending_after(until));
        marks.publish(self.fixed.window(self.first_open), cx);
        before != self.first_open
    }
}

pub struct Assign {
    windows: Windows,
    rows: Vec<u32>,
}

impl Assign {
    pub fn new(windows: Windows) -> Self {
        Self { windows, rows: Vec::new() }
    }
}

impl Operator for Assign {
    fn absorb(&mut self, _: usize, batch: &Batch, out: &mut Batch, cx: &mut Context) -> Result<()> {
        let Windows { fixed, time, .. } = self.windows;
        cx.afford(out, (batch.len() as u64).saturating_mul(fixed.most_windows() as u64))?;
        self.windows.trace(batch, cx);
        self.rows.clear();
        for (row, &time) in batch.columns[time].iter().enumerate() {
            for number in self.windows.open(time, cx) {
                self.rows.push(row as u32);
                out.ops.push(if batch.ops[row].adds() { Op::Insert } else { Op::Delete });
                let added = &mut out.columns[batch.columns.len()..];
                added
                    .iter_mut()
                    .zip(bounds(fixed.window(number)))
                    .for_each(|(column, cell)| column.push(cell));
            }
        }
        out.gather(batch, &self.rows);
        Ok(())
    }

    fn flush(&mut self, _: &mut Batch, cx: &mut Context) -> Result<()> {
        self.windows.advance(cx);
        Ok(())
    }
}
