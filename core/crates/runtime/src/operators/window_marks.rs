//! How a watermark on a time column becomes watermarks on the bounds of its windows.

use tumblehop_data::Cell;
use tumblehop_plan::physical::WatermarkId;
use tumblehop_windows::time::MILLISECOND;
use tumblehop_windows::window::Window;

use crate::context::{Context, UNSET};

/// A window as the columns `window_start`, `window_end` and `window_time`.
#[inline]
pub fn bounds(window: Window) -> [Cell; 3] {
    [Cell(window.start), Cell(window.end), Cell(window.end - MILLISECOND)]
}

#[derive(Clone, Copy)]
pub struct WindowMarks {
    source: WatermarkId,
    /// Flink's rule: late rows come this far and are judged here, and a window is final 1 ms sooner.
    judges: bool,
    /// Those of the three [`bounds`].
    pub bounds: [WatermarkId; 3],
    /// The source's watermark when the operator last flushed, which is what a row is judged against.
    seen: i64,
}

impl WindowMarks {
    pub fn new(source: WatermarkId, judges: bool, cx: &mut Context) -> Self {
        Self { source, judges, bounds: [(); 3].map(|()| cx.new_watermark()), seen: UNSET }
    }

    pub fn drops_late_rows(&self) -> bool {
        self.judges
    }

    fn reach(&self, watermark: i64) -> Option<i64> {
        (watermark != UNSET).then(|| watermark + if self.judges { MILLISECOND } else { 0 })
    }

    /// Windows that end at or before this are final, by the source's watermark as it is now.
    pub fn final_until(&self, cx: &Context) -> Option<i64> {
        self.reach(cx.watermark(self.source))
    }

    /// Catches up with the source, and returns [`final_until`](Self::final_until) if that moved.
    pub fn advance(&mut self, cx: &Context) -> Option<i64> {
        let before = core::mem::replace(&mut self.seen, cx.watermark(self.source));
        self.reach(self.seen).filter(|_| before != self.seen)
    }

    /// Whether a window that ends at `end` was final before this step's row.
    pub fn has_closed(&self, end: i64) -> bool {
        self.judges && self.reach(self.seen).is_some_and(|reach| end <= reach)
    }

    pub fn reject(&self, cx: &mut Context) {
        cx.late = Some(self.seen);
    }

    /// Tells those downstream that no window will change that starts or ends before `earliest` does.
    pub fn publish(&self, earliest: Window, cx: &mut Context) {
        for (name, bound) in self.bounds.into_iter().zip(bounds(earliest)) {
            cx.watermarks[name.0] = cx.watermarks[name.0].max(bound.0);
        }
    }
}
