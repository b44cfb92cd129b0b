//! Collects the windows that a fused aggregate is about to emit, so that their rows can be built a
//! column at a time.

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::window::Window;

use super::window_watermarks::bounds;
use crate::accumulate::Accumulators;
use crate::context::Context;
use crate::state::Rows;

#[derive(Default)]
pub struct WindowRowBuilder {
    rows: Vec<(u32, Window)>,
    slots: Vec<u32>,
}

impl WindowRowBuilder {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Queues a window of the key in slot `key`, whose accumulators are in `slot`.
    #[inline]
    pub fn push(&mut self, key: u32, window: Window, slot: u32) {
        self.rows.push((key, window));
        self.slots.push(slot);
    }

    /// Appends a row to `out` for each queued window, and empties the queue. The columns are the
    /// keys, the three bounds, then the calls.
    pub fn read(
        &mut self,
        keys: &Rows,
        accumulators: &Accumulators,
        out: &mut Batch,
        cx: &mut Context,
    ) {
        let (key_columns, rest) = out.columns.split_at_mut(keys.width());
        for (part, column) in key_columns.iter_mut().enumerate() {
            column.extend(self.rows.iter().map(|&(key, _)| keys.get(key)[part]));
        }
        for (bound, column) in rest[..3].iter_mut().enumerate() {
            column.extend(self.rows.iter().map(|&(_, window)| bounds(window)[bound]));
        }
        accumulators.read(&self.slots, out, cx);
        self.rows.clear();
        self.slots.clear();
    }
}
