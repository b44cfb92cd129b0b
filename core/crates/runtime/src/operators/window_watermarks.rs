//! Which windows the watermark on their time column has made final.

use tumblehop_data::Cell;
use tumblehop_plan::physical::WindowWatermarks;
use tumblehop_windows::time::MILLISECOND;
use tumblehop_windows::window::Window;

use crate::context::{Context, UNSET};
use crate::watermarks::AwaitedWatermarks;

/// A window as the columns `window_start`, `window_end` and `window_time`.
#[inline]
pub fn bounds(window: Window) -> [Cell; 3] {
    [Cell(window.start), Cell(window.end), Cell(window.end - MILLISECOND)]
}

/// How far one window operator has followed its input's watermark.
#[derive(Clone, Copy)]
pub struct WindowWatermarkTracker {
    spec: WindowWatermarks,
    /// The input's watermark when the operator last flushed. A row is late or not by this.
    seen: i64,
}

impl WindowWatermarkTracker {
    pub fn new(spec: WindowWatermarks) -> Self {
        Self { spec, seen: UNSET }
    }

    pub fn drops_late_rows(&self) -> bool {
        self.spec.drops_late_rows
    }

    fn final_until_at(&self, watermark: i64) -> Option<i64> {
        (watermark != UNSET).then(|| watermark + self.spec.final_before_end)
    }

    /// Windows that end at or before this are final, by the input's watermark as it is now.
    pub fn final_until(&self, cx: &Context) -> Option<i64> {
        self.final_until_at(cx.watermark(self.spec.source))
    }

    /// Awaits the watermark that makes a window with this `end` final.
    pub fn await_end(&self, end: i64, awaited: &mut AwaitedWatermarks) {
        awaited.reach(self.spec.source, end - self.spec.final_before_end);
    }

    /// Catches up with the input, and returns [`final_until`](Self::final_until) if that moved.
    pub fn advance(&mut self, cx: &Context) -> Option<i64> {
        let before = core::mem::replace(&mut self.seen, cx.watermark(self.spec.source));
        self.final_until_at(self.seen).filter(|_| before != self.seen)
    }

    /// Whether a window that ends at `end` was final before the current record.
    pub fn has_closed(&self, end: i64) -> bool {
        self.drops_late_rows() && self.final_until_at(self.seen).is_some_and(|until| end <= until)
    }

    /// Whether, since the last flush, no row can come before `time`.
    pub fn has_reached(&self, time: i64) -> bool {
        !self.drops_late_rows() && time <= self.seen
    }

    pub fn reject(&self, cx: &mut Context) {
        cx.drop_late_row(self.seen);
    }

    /// Tells those downstream that no session will change that starts before `earliest_open` and
    /// before the input's watermark.
    pub fn publish_session_start(&self, earliest_open: Option<i64>, cx: &mut Context) {
        if let Some(id) = self.spec.session_start {
            let watermark = cx.watermark(self.spec.source);
            cx.raise_watermark(id, earliest_open.map_or(watermark, |start| start.min(watermark)));
        }
    }
}
