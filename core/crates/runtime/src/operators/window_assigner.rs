//! Assigns times to fixed windows (TUMBLE, HOP and CUMULATE), and tracks which are still open.

use core::ops::Range;

use tumblehop_data::{Batch, Cell};
use tumblehop_windows::window::Fixed;

use super::window_watermarks::WindowWatermarkTracker;
use crate::context::Context;
use crate::trace::StageHandle;

/// Fixed windows over a time column, and which of them are still open.
pub struct WindowAssigner {
    pub fixed: Fixed,
    /// The time column.
    pub time: usize,
    pub watermarks: Option<WindowWatermarkTracker>,
    /// The number of the first window that was not final at the last flush.
    pub first_open: i64,
    trace_stage: StageHandle,
}

impl WindowAssigner {
    pub fn new(
        fixed: Fixed,
        time: usize,
        watermarks: Option<WindowWatermarkTracker>,
        trace_stage: StageHandle,
    ) -> Self {
        Self { fixed, time, watermarks, first_open: i64::MIN, trace_stage }
    }

    /// The numbers of the open windows that contain `time`. If it is only in final windows, the row
    /// is reported late.
    #[inline]
    pub fn open_windows(&self, time: Cell, cx: &mut Context) -> Range<i64> {
        let all = if time.is_null() { 0..0 } else { self.fixed.numbers(time.0) };
        let open = all.start.max(self.first_open)..all.end;
        if open.is_empty()
            && !all.is_empty()
            && let Some(watermarks) = &self.watermarks
        {
            watermarks.reject(cx);
        }
        open
    }

    pub fn trace(&self, batch: &Batch, cx: &mut Context) {
        if let Some(stage) = self.trace_stage.stage() {
            cx.recorder.record_fixed_assignment(
                stage,
                batch,
                self.fixed,
                self.first_open,
                &cx.values.pool,
            );
        }
    }

    /// Catches up with the watermark, and returns whether any window became final.
    pub fn advance(&mut self, cx: &mut Context) -> bool {
        let Some(watermarks) = &mut self.watermarks else { return false };
        let Some(until) = watermarks.advance(cx) else { return false };
        let before = core::mem::replace(&mut self.first_open, self.fixed.first_ending_after(until));
        debug_assert!(before <= self.first_open, "a final window has reopened");
        before != self.first_open
    }
}
