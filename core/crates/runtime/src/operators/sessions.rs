//! The open sessions of every key, which changes extend, merge, shrink and split. Both SESSION
//! operators keep their state here.
//!
//! Each key's sessions are a sequence ordered by time. If rows can be retracted, or must be emitted
//! again with new bounds, each session's rows (its *members*) are such a sequence too. A merge is
//! then one concatenation of trees, and a split one cut.

use tumblehop_data::{Batch, Cell};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::window::{Session, Window};

use super::window_watermarks::WindowWatermarkTracker;
use crate::context::{Context, UNSET};
use crate::state::{Forest, KeyedRows, NONE, StateVisitor, TimerQueue, entry_or_default};
use crate::trace::{StageEvent, StageHandle};

#[derive(Clone, Copy)]
pub struct SessionState {
    pub key: u32,
    /// The time of its last row.
    last: i64,
    /// The root of its rows in `Sessions::members_by_time`.
    members: u32,
    /// Its bounds at the last flush.
    pub flushed_window: Option<Window>,
    /// Whether another session has been merged into it since then.
    pub has_merged: bool,
    /// False once it is merged into another, emptied or final. A flush then frees its slot.
    pub is_open: bool,
    is_dirty: bool,
}

#[derive(Clone, Copy)]
struct KeySessions {
    /// The root of the key's sessions in `Sessions::by_time`.
    root: u32,
    /// Its latest session, which nearly every row belongs to.
    latest: u32,
}

/// The effect of adding or removing a row in the session `slot`.
#[derive(Clone, Copy)]
pub struct SessionChange {
    pub slot: u32,
    /// The row's slot in [`Sessions::members`], or `NONE` if rows are not stored.
    pub member: u32,
    /// The session that was merged into this one or split off it, or `NONE`.
    pub other: u32,
}

pub struct Sessions {
    // Parameters.
    pub rule: Session,
    /// The time column.
    pub time: usize,
    key_columns: Vec<usize>,
    trace_stage: StageHandle,

    // Lasting state.
    watermarks: Option<WindowWatermarkTracker>,
    pub keys: KeyedRows,
    /// By slot of `keys`.
    by_key: Vec<KeySessions>,
    /// By session slot.
    pub entries: Vec<SessionState>,
    /// The time of each session's first row. A search reads only these, so they are stored apart
    /// from `entries` to fit in the CPU cache.
    first_times: Vec<i64>,
    free: Vec<u32>,
    by_time: Forest,
    /// The rows of open sessions, if they must be stored.
    pub members: Option<KeyedRows>,
    members_by_time: Forest,
    /// Sessions by their bounds at the last flush. Both are empty without a watermark.
    by_start: TimerQueue,
    by_end: TimerQueue,

    // Pending since the last flush.
    pub dirty: Vec<u32>,
    /// Keys to evict if they have no session left.
    maybe_empty_keys: Vec<u32>,
}

impl Sessions {
    pub fn new(
        rule: Session,
        time: usize,
        key_columns: Vec<usize>,
        members: Option<KeyedRows>,
        watermarks: Option<WindowWatermarkTracker>,
        trace_stage: StageHandle,
        seed: u64,
    ) -> Self {
        Self {
            keys: KeyedRows::keys(key_columns.len(), seed),
            rule,
            time,
            key_columns,
            watermarks,
            trace_stage,
            members,
            by_key: Vec::new(),
            entries: Vec::new(),
            first_times: Vec::new(),
            free: Vec::new(),
            by_time: Forest::default(),
            members_by_time: Forest::default(),
            dirty: Vec::new(),
            maybe_empty_keys: Vec::new(),
            by_start: TimerQueue::default(),
            by_end: TimerQueue::default(),
        }
    }

    #[inline]
    pub fn window(&self, slot: u32) -> Window {
        self.rule.window(self.first_times[slot as usize], self.entries[slot as usize].last)
    }

    pub fn members_of(&self, slot: u32) -> Vec<u32> {
        self.members_by_time.all(self.entries[slot as usize].members)
    }

    /// Finds the key slot of each row of a batch, for [`add`](Self::add) and
    /// [`remove`](Self::remove).
    pub fn intern_keys(&mut self, batch: &Batch, keys: &mut Vec<u32>) {
        self.keys.intern_all(batch, &self.key_columns, keys);
        self.by_key.resize(self.keys.capacity(), KeySessions { root: NONE, latest: NONE });
    }

    /// How many of a key's sessions start at or before `time`.
    fn position(&self, key: u32, time: i64) -> usize {
        self.by_time.position(self.by_key[key as usize].root, &|slot| {
            self.first_times[slot as usize] <= time
        })
    }

    /// The session that a stored row is in.
    pub fn session_of(&self, key: u32, member: u32) -> Option<u32> {
        self.by_time
            .before(self.by_key[key as usize].root, self.position(key, self.time_of(member)))
    }

    #[inline]
    fn time_of(&self, member: u32) -> i64 {
        self.members.as_ref().map_or(UNSET, |members| members.get(member)[self.time].0)
    }

    fn member_position(&self, root: u32, member: u32) -> usize {
        let sort_key = (self.time_of(member), member);
        self.members_by_time.position(root, &|other| (self.time_of(other), other) < sort_key)
    }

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
        let time = batch.columns[self.time][row].0;
        let change = self.add_to_session(key, batch, row, cx);
        if change.is_none() {
            self.maybe_empty_keys.push(key);
        }
        if let Some(stage) = self.trace_stage.stage() {
            let window = change.map(|change| self.window(change.slot));
            let missed = (window.is_none() && time != UNSET).then(|| self.rule.window(time, time));
            cx.recorder.record_assigned(
                stage,
                batch,
                row,
                window.as_slice(),
                missed.as_slice(),
                &cx.values.pool,
            );
        }
        change
    }

    fn add_to_session(
        &mut self,
        key: u32,
        batch: &Batch,
        row: usize,
        cx: &mut Context,
    ) -> Option<SessionChange> {
        let time = batch.columns[self.time][row];
        if time.is_null() {
            return None;
        }
        let time = time.0;
        let KeySessions { root, latest } = self.by_key[key as usize];
        debug_assert_eq!(latest, self.by_time.last(root).unwrap_or(NONE));
        let [before, after] = match self.first_times.get(latest as usize) {
            Some(&first) if first <= time => [latest, NONE],
            _ => self.by_time.neighbours(root, |slot| self.first_times[slot as usize] <= time),
        };
        let is_last = after == NONE;
        let (last, first) =
            (self.entries.get(before as usize), self.first_times.get(after as usize));
        let before = last.filter(|entry| self.rule.joins(entry.last, time)).map(|_| before);
        let after = first.filter(|&&first| self.rule.joins(time, first)).map(|_| after);
        let joined_windows =
            [before.map(|slot| self.window(slot)), after.map(|slot| self.window(slot))];

        // A row is late only if it joins no open session and its own would be final already.
        if before.or(after).is_none()
            && let Some(watermarks) = &self.watermarks
            && watermarks.has_closed(self.rule.window(time, time).end)
        {
            watermarks.reject(cx);
            return None;
        }
        let slot = match before.or(after) {
            Some(slot) => slot,
            None if is_last => self.open(key, self.by_time.len(root), time, time, NONE),
            None => self.open(key, self.position(key, time), time, time, NONE),
        };
        let other = before.and(after).unwrap_or(NONE);
        if other != NONE {
            let SessionState { last, members, .. } = self.entries[other as usize];
            let entry = &mut self.entries[slot as usize];
            entry.members = self.members_by_time.concat(entry.members, members);
            (entry.last, entry.has_merged) = (last, true);
            self.close(other, self.position(key, time));
        }
        let member = self.members.as_mut().map_or(NONE, |members| members.add(batch.row(row)));
        if member != NONE {
            let root = self.entries[slot as usize].members;
            let position = self.member_position(root, member);
            self.entries[slot as usize].members =
                self.members_by_time.insert(root, position, member);
        }
        let (first, entry) =
            (&mut self.first_times[slot as usize], &mut self.entries[slot as usize]);
        (*first, entry.last) = (time.min(*first), time.max(entry.last));
        self.mark_dirty(slot);

        self.record(slot, batch, row, cx, |lane, to| match joined_windows {
            [Some(one), Some(other)] => StageEvent::Merged { lane, from: [one, other], to },
            [Some(from), _] | [_, Some(from)] => StageEvent::Resized { lane, from, to },
            [None, None] => StageEvent::Opened { lane, window: to },
        });
        Some(SessionChange { slot, member, other })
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
        let member = self.members.as_mut()?.find_row(batch, row)?;
        let position = self.position(key, self.time_of(member));
        let slot = self.by_time.before(self.by_key[key as usize].root, position)?;
        let (from, entry) = (self.window(slot), self.entries[slot as usize]);
        let member_position = self.member_position(entry.members, member);
        let mut root = self.members_by_time.remove(entry.members, member_position);
        let neighbours = [
            self.members_by_time.before(root, member_position),
            self.members_by_time.get(root, member_position),
        ];

        let (mut first, mut last, mut other) = (from.start, entry.last, NONE);
        match neighbours.map(|member| member.map(|member| self.time_of(member))) {
            [None, None] => self.close(slot, position - 1),
            [None, Some(next)] => first = next,
            [Some(previous), None] => last = previous,
            [Some(previous), Some(next)] if self.rule.joins(previous, next) => {}
            [Some(previous), Some(next)] => {
                let (earlier, later) = self.members_by_time.split(root, member_position);
                other = self.open(key, position, next, last, later);
                (root, last) = (earlier, previous);
            }
        }
        let entry = &mut self.entries[slot as usize];
        (self.first_times[slot as usize], entry.last, entry.members) = (first, last, root);
        self.mark_dirty(slot);

        self.record(slot, batch, row, cx, |lane, to| match (root, other) {
            (NONE, _) => StageEvent::Emptied { lane, window: from },
            (_, NONE) => StageEvent::Resized { lane, from, to },
            _ => StageEvent::Split { lane, from, to: [to, self.window(other)] },
        });
        Some(SessionChange { slot, member, other })
    }

    /// If tracing, records the event that `make_event` builds from the row's lane and the current
    /// window of the session `slot`.
    fn record(
        &self,
        slot: u32,
        batch: &Batch,
        row: usize,
        cx: &mut Context,
        make_event: impl FnOnce(usize, Window) -> StageEvent,
    ) {
        if let Some(stage) = self.trace_stage.stage() {
            let lane = cx.recorder.lane(stage, batch, row, &cx.values.pool);
            cx.recorder.record(stage, make_event(lane, self.window(slot)));
        }
    }

    #[inline]
    fn mark_dirty(&mut self, slot: u32) {
        if !core::mem::replace(&mut self.entries[slot as usize].is_dirty, true) {
            self.dirty.push(slot);
        }
    }

    /// Creates a session at `position` among its key's sessions.
    fn open(&mut self, key: u32, position: usize, first: i64, last: i64, members: u32) -> u32 {
        let entry = SessionState {
            key,
            last,
            members,
            flushed_window: None,
            has_merged: false,
            is_open: true,
            is_dirty: false,
        };
        let slot = self.free.pop().unwrap_or_else(|| {
            self.entries.push(entry);
            self.entries.len() as u32 - 1
        });
        self.entries[slot as usize] = entry;
        *entry_or_default(&mut self.first_times, slot) = first;
        let sessions = &mut self.by_key[key as usize];
        if position == self.by_time.len(sessions.root) {
            (sessions.root, sessions.latest) = (self.by_time.push(sessions.root, slot), slot);
        } else {
            sessions.root = self.by_time.insert(sessions.root, position, slot);
        }
        self.mark_dirty(slot);
        slot
    }

    /// Unlinks the session at `position` among its key's sessions. A flush frees its slot.
    fn close(&mut self, slot: u32, position: usize) {
        let entry = &mut self.entries[slot as usize];
        debug_assert!(entry.is_open, "a session is closed twice");
        debug_assert_eq!(
            self.by_time.get(self.by_key[entry.key as usize].root, position),
            Some(slot)
        );
        entry.is_open = false;
        let sessions = &mut self.by_key[entry.key as usize];
        sessions.root = self.by_time.remove(sessions.root, position);
        sessions.latest = self.by_time.last(sessions.root).unwrap_or(NONE);
        if sessions.root == NONE {
            self.maybe_empty_keys.push(entry.key);
        }
        self.mark_dirty(slot);
    }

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
        final_before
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

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        visitor.rows += self.entries.len() - self.free.len();
        self.keys.visit_state(visitor);
        if let Some(members) = &self.members {
            members.visit_state(visitor);
        }
        self.by_time.visit_state(visitor);
        self.members_by_time.visit_state(visitor);
        self.by_start.visit_state(visitor);
        self.by_end.visit_state(visitor);
        visitor.list(&self.entries);
        visitor.list(&self.first_times);
        visitor.list(&self.by_key);
        visitor.list(&self.free);
        visitor.list(&self.dirty);
        visitor.list(&self.maybe_empty_keys);
    }
}
