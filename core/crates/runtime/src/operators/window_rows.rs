//! The rows that a fused aggregate is about to give, so that it can fill them a column at a time.

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::window::Window;

use super::window_marks::bounds;
use crate::accumulate::Accumulators;
use crate::context::Context;
use crate::state::Rows;

#[derive(Default)]
pub struct WindowRows {
    rows: Vec<(u32, Window)>,
    slots: Vec<u32>,
}

impl WindowRows {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Asks for the window of a numbered key, whose calls are in `slot`.
    #[inline]
    pub fn push(&mut self, key: u32, window: Window, slot: u32) {
        self.rows.push((key, window));
        self.slots.push(slot);
    }

    /// Moves them to `out`: the keys, the three bounds, then the calls.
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
