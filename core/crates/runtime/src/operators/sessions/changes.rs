//! Adds a row to its session, or removes it.

use tumblehop_data::{Batch, Cell};

use super::{KeySessions, SessionChange, Sessions};
use crate::context::Context;
use crate::state::NONE;

impl Sessions {
    /// Whether rows are neither stored nor traced, which [`extend_latest`](Self::extend_latest)
    /// requires.
    pub fn has_fast_path(&self) -> bool {
        self.members.is_none() && self.trace_stage.stage().is_none()
    }

    /// The fast path, for rows that belong to their key's latest session when that is already
    /// dirty. Handles rows until one does not, replaces their entries in `keys` with their
    /// sessions' slots, and returns how many it handled.
    #[inline]
    pub fn extend_latest(&mut self, keys: &mut [u32], times: &[Cell]) -> usize {
        let (by_key, first_times, rule) = (&self.by_key[..], &self.first_times[..], self.rule);
        let entries = &mut self.entries[..];
        for (done, (key, &Cell(time))) in keys.iter_mut().zip(times).enumerate() {
            let slot = by_key[*key as usize].latest;
            match entries.get_mut(slot as usize).zip(first_times.get(slot as usize)) {
                Some((entry, &first))
                    if entry.is_dirty & (first <= time) & rule.joins(entry.last, time) =>
                {
                    (entry.last, *key) = (entry.last.max(time), slot);
                }
                _ => return done,
            }
        }
        keys.len()
    }

    /// Whether a row is earlier than its key's latest session and, since there is no watermark, may
    /// be added later instead.
    #[inline]
    pub fn can_defer(&self, key: u32, time: Cell) -> bool {
        let latest = self.first_times.get(self.by_key[key as usize].latest as usize);
        self.watermarks.is_none() && latest.is_some_and(|&first| time.0 < first)
    }

    /// Adds a row to its session. Returns `None` if its time is NULL or it is late.
    pub fn add(
        &mut self,
        key: u32,
        batch: &Batch,
        row: usize,
        cx: &mut Context,
    ) -> Option<SessionChange> {
        let change = self.add_to_session(key, batch, row, cx);
        if change.is_none() {
            self.maybe_empty_keys.push(key);
        }
        if let Some(stage) = self.trace_stage.stage() {
            self.trace_added(stage, change.map(|_| key), batch, row, cx);
        }
        change
    }

    /// The sessions before and after `time` that a row there joins, and whether none at all is after it.
    #[inline]
    fn joined_sessions(&self, key: u32, time: i64) -> (Option<u32>, Option<u32>, bool) {
        let KeySessions { root, latest } = self.by_key[key as usize];
        debug_assert_eq!(latest, self.by_time.last(root).unwrap_or(NONE));
        let first = |slot: u32| self.first_times[slot as usize];
        let [before, after] = match latest {
            _ if latest != NONE && first(latest) <= time => [latest, NONE],
            _ => self.by_time.neighbours(root, |slot| first(slot) <= time),
        };
        let before = self.entries.get(before as usize).and_then(|entry| {
            // Until the cuts are settled, a session may be longer than the maximum duration.
            let joins = self.rule.extends(first(before), entry.last, time) || time <= entry.last;
            joins.then_some(before)
        });
        let joins_after = self.entries.get(after as usize).is_some_and(|entry| match before {
            // If only a part of it fits, that is left to the cuts.
            Some(before) => {
                self.rule.joins(time, first(after))
                    && entry.last < self.rule.latest_end(first(before))
            }
            None => self.rule.extends(time, time, first(after)),
        });
        (before, joins_after.then_some(after), after == NONE)
    }

    /// Whether no insert can move the session's start any more, and so none of its rows either.
    pub(super) fn has_fixed_start(&self, slot: u32) -> bool {
        let flushed = self.entries[slot as usize].flushed_window;
        flushed.zip(self.watermarks).is_some_and(|(window, by)| by.has_reached(window.start))
    }

    fn add_to_session(
        &mut self,
        key: u32,
        batch: &Batch,
        row: usize,
        cx: &mut Context,
    ) -> Option<SessionChange> {
        let time = Some(batch.columns[self.time][row]).filter(|time| !time.is_null())?.0;
        // Only a damaged snapshot leads to such a row. It would have a session cut that has no rows.
        if self.keeps_rows_only_to_cut && self.watermarks.is_some_and(|it| it.has_reached(time + 1))
        {
            return None;
        }
        let (before, after, is_last) = self.joined_sessions(key, time);
        if let Some(watermarks) = self.watermarks.as_ref().filter(|_| self.judges_rows_alone)
            && watermarks.has_closed(self.rule.window(time, time).end)
        {
            watermarks.reject(cx);
            return None;
        }
        // A row is late only if it starts a session, and that would be final already.
        if let (None, Some(watermarks)) = (before, &self.watermarks) {
            let last = after.map_or(time, |after| self.entries[after as usize].last);
            if watermarks.has_closed(self.rule.window(time, last).end) {
                watermarks.reject(cx);
                return None;
            }
        }
        let slot = before.or(after).unwrap_or_else(|| {
            let count = self.by_time.len(self.by_key[key as usize].root);
            self.open(key, if is_last { count } else { self.position(key, time) }, time, time, NONE)
        });
        self.mark_dirty(slot);
        if let Some(after) = before.and(after) {
            self.merge(slot, after);
        }
        let stays = self.keeps_rows_only_to_cut && self.has_fixed_start(slot);
        let members = self.members.as_mut().filter(|_| !stays);
        let member = members.map_or(NONE, |members| members.add(batch.row(row)));
        if member != NONE {
            let root = self.entries[slot as usize].members;
            let position = self.member_position(root, member);
            self.entries[slot as usize].members =
                self.members_by_time.insert(root, position, member);
        }
        let (first, entry) =
            (&mut self.first_times[slot as usize], &mut self.entries[slot as usize]);
        (*first, entry.last) = (time.min(*first), time.max(entry.last));
        Some(SessionChange { slot, member })
    }

    /// Removes a row from its session. It stays in `members` for the caller to read and remove.
    pub fn remove(
        &mut self,
        key: u32,
        batch: &Batch,
        row: usize,
        cx: &mut Context,
    ) -> Option<SessionChange> {
        self.maybe_empty_keys.push(key);
        if let Some(stage) = self.trace_stage.stage() {
            cx.recorder.record_removed(stage, batch, row);
        }
        let member = self.members.as_mut()?.find_in_group(batch, row, &self.key_columns)?;
        let position = self.position(key, self.time_of(member));
        let slot = self.by_time.before(self.by_key[key as usize].root, position)?;
        self.mark_dirty(slot);
        let root = self.entries[slot as usize].members;
        let member_position = self.member_position(root, member);
        let root = self.members_by_time.remove(root, member_position);
        self.entries[slot as usize].members = root;
        let neighbours = [
            self.members_by_time.before(root, member_position),
            self.members_by_time.get(root, member_position),
        ];
        match neighbours.map(|member| member.map(|member| self.time_of(member))) {
            [None, None] => self.close(slot, position - 1),
            [None, Some(next)] => self.first_times[slot as usize] = next,
            [Some(previous), None] => self.entries[slot as usize].last = previous,
            [Some(previous), Some(next)] if self.rule.joins(previous, next) => {}
            [Some(_), Some(next)] => _ = self.split(slot, next),
        }
        if let Some(stage) = self.trace_stage.stage() {
            self.trace_windows(stage, batch, row, cx);
        }
        Some(SessionChange { slot, member })
    }
}
