//! The open sessions of every key, which changes extend, merge, shrink and split. Both SESSION
//! operators keep their state here.
//!
//! Each key's sessions are a sequence ordered by time. If rows can be retracted, or must be emitted
//! again with new bounds, each session's rows (its *members*) are such a sequence too. A merge is
//! then one concatenation of trees, and a split one cut.

mod changes;
mod eviction;
mod regrouping;
mod snapshot;
mod trace;

use alloc::collections::BTreeMap;

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::WindowSpec;
use tumblehop_windows::window::{Session, Window};

use super::window_watermarks::WindowWatermarkTracker;
use crate::context::UNSET;
use crate::state::{Forest, KeyedRows, NONE, StateVisitor, TimerQueue, entry_or_default};
use crate::trace::StageHandle;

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

/// A row that was added to the session `slot`, or removed from it.
#[derive(Clone, Copy)]
pub struct SessionChange {
    pub slot: u32,
    /// The row's slot in [`Sessions::members`], or `NONE` if it is not stored.
    pub member: u32,
}

/// Rows that have moved from one session to another.
pub enum Move {
    /// All of them, so that `from` is closed.
    Merged {
        from: u32,
        to: u32,
    },
    Split {
        from: u32,
        to: u32,
        members: Vec<u32>,
    },
}

pub struct Sessions {
    // Parameters.
    pub rule: Session,
    /// The time column.
    pub time: usize,
    key_columns: Vec<usize>,
    keeps_rows_only_to_cut: bool,
    judges_rows_alone: bool,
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
    /// In order, for the operator to take. They come after the change that caused them.
    pub moves: Vec<Move>,

    // Scratch space.
    /// For the trace: the window that each session had before the current row changed it.
    windows_before: BTreeMap<u32, Option<Window>>,
}

impl Sessions {
    pub fn new(
        rule: Session,
        spec: &WindowSpec,
        members: Option<KeyedRows>,
        watermarks: Option<WindowWatermarkTracker>,
        trace_stage: StageHandle,
        seed: u64,
    ) -> Self {
        Self {
            keys: KeyedRows::keys(spec.keys.len(), seed),
            rule,
            time: spec.time,
            key_columns: spec.keys.clone(),
            keeps_rows_only_to_cut: spec.keeps_rows_only_to_cut,
            judges_rows_alone: spec.judges_rows_alone,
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
            moves: Vec::new(),
            windows_before: BTreeMap::new(),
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
        self.resize_keys();
    }

    fn resize_keys(&mut self) {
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
        self.session_at(key, self.time_of(member))
    }

    /// The key's last session that starts at or before `time`.
    fn session_at(&self, key: u32, time: i64) -> Option<u32> {
        self.by_time.before(self.by_key[key as usize].root, self.position(key, time))
    }

    #[inline]
    fn time_of(&self, member: u32) -> i64 {
        self.members.as_ref().map_or(UNSET, |members| members.get(member)[self.time].0)
    }

    fn member_position(&self, root: u32, member: u32) -> usize {
        let sort_key = (self.time_of(member), member);
        self.members_by_time.position(root, &|other| (self.time_of(other), other) < sort_key)
    }

    /// Call it before changing the session.
    #[inline]
    fn mark_dirty(&mut self, slot: u32) {
        self.remember_window(slot);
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
            is_open: false,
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
        self.entries[slot as usize].is_open = true;
        slot
    }

    /// Unlinks the session at `position` among its key's sessions. A flush frees its slot.
    fn close(&mut self, slot: u32, position: usize) {
        self.mark_dirty(slot);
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
        visitor.list(&self.moves);
        visitor.list(&self.maybe_empty_keys);
    }
}
