//! Frees the sessions that are closed or final, and keeps the watermark of `window_start`.

use tumblehop_data::Cell;
use tumblehop_windows::window::Window;

use super::Sessions;
use crate::context::{Context, UNSET};
use crate::state::NONE;
use crate::watermarks::AwaitedWatermarks;

impl Sessions {
    /// Ends a flush: passes each session that has become final to `on_final`, and evicts those and
    /// the closed ones, passing each slot to `on_evict`. Sessions that end before the returned time
    /// are final.
    pub fn finish_flush(
        &mut self,
        cx: &mut Context,
        on_final: &mut dyn FnMut(&Self, u32),
        on_evict: &mut dyn FnMut(u32),
    ) -> i64 {
        self.clear_dirty(on_evict);
        let mut final_before = UNSET;
        if let Some(watermarks) = &mut self.watermarks {
            watermarks.advance(cx);
        }
        if let Some(watermarks) = self.watermarks
            && let Some(until) = watermarks.final_until(cx)
        {
            final_before = until + 1;
            while let Some(slot) = self.by_end.pop_before(final_before) {
                on_final(self, slot);
                let (key, first) =
                    (self.entries[slot as usize].key, self.first_times[slot as usize]);
                for member in self.members_of(slot) {
                    if let Some(members) = &mut self.members {
                        members.remove(member);
                    }
                }
                self.close(slot, self.position(key, first) - 1);
            }
            self.clear_dirty(on_evict);
            watermarks.publish_session_start(self.by_start.earliest(), cx);
        }
        for key in self.maybe_empty_keys.drain(..) {
            if self.by_key[key as usize].root == NONE && self.keys.contains(key) {
                self.keys.remove(key);
            }
        }
        self.windows_before.clear();
        final_before
    }

    pub fn await_watermarks(&self, awaited: &mut AwaitedWatermarks) {
        if let Some((watermarks, end)) = self.watermarks.zip(self.by_end.earliest()) {
            watermarks.await_end(end, awaited);
        }
    }

    /// Ends the last flush, after which only the watermark matters.
    pub fn finish_last_flush(&self, cx: &mut Context) {
        let Some(watermarks) = self.watermarks else { return };
        let until = watermarks.final_until(cx).unwrap_or(UNSET);
        let open = (0..).zip(&self.entries).filter(|(_, entry)| entry.is_open);
        let windows = open.map(|(slot, _)| self.window(slot)).filter(|window| window.end > until);
        watermarks.publish_session_start(windows.map(|window| window.start).min(), cx);
    }

    /// Moves the timers of dirty sessions to their new bounds, and frees the slots of closed ones.
    fn clear_dirty(&mut self, on_evict: &mut dyn FnMut(u32)) {
        while let Some(slot) = self.dirty.pop() {
            let window = self.window(slot);
            let entry = &mut self.entries[slot as usize];
            debug_assert!(entry.is_dirty && self.first_times[slot as usize] <= entry.last);
            let flushed_window = entry.is_open.then_some(window);
            if self.watermarks.is_some() && flushed_window != entry.flushed_window {
                if let Some(Window { start, end }) = entry.flushed_window {
                    self.by_start.remove(Cell(start), slot);
                    self.by_end.remove(Cell(end), slot);
                }
                if let Some(Window { start, end }) = flushed_window {
                    self.by_start.add(Cell(start), slot);
                    self.by_end.add(Cell(end), slot);
                }
            }
            (entry.flushed_window, entry.has_merged, entry.is_dirty) =
                (flushed_window, false, false);
            if !entry.is_open {
                self.free.push(slot);
                on_evict(slot);
            }
        }
    }
}
