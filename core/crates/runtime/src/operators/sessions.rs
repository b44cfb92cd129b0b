//! The open sessions of every key, which rows grow, merge, shrink and split. Shared by SESSION on
//! its own and SESSION under a `GROUP BY`.
//!
//! Each key's sessions are a sequence by time. Where rows can leave, or must be given again with
//! new bounds, each session's rows are a sequence too, so a merge or a split is one join or cut.

use tumblehop_data::{Batch, Cell};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::window::{Session, Window};

use super::window_marks::WindowMarks;
use crate::context::{Context, UNSET};
use crate::state::{Forest, KeyedRows, NONE, Schedule, StateVisitor, beside};
use crate::trace::{Probe, StageEvent};

#[derive(Clone, Copy)]
pub struct Entry {
    pub key: u32,
    last: i64,
    members: u32,
    /// Its bounds at the last flush.
    pub given: Option<Window>,
    /// Rows from another session have joined it since then.
    pub has_merged: bool,
    /// False once it is merged away or emptied. Its slot is freed at the next flush.
    pub is_open: bool,
    is_dirty: bool,
}

#[derive(Clone, Copy)]
struct Lane {
    root: u32,
    /// Its latest session, where nearly every row goes.
    latest: u32,
}

/// What a change did, beside changing the session `slot`.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub slot: u32,
    /// The row's slot in [`Sessions::members`], if rows are kept.
    pub member: u32,
    /// The session that was merged into this one, or split off it.
    pub other: u32,
}

pub struct Sessions {
    pub rule: Session,
    pub time: usize,
    key_columns: Vec<usize>,
    marks: Option<WindowMarks>,
    probe: Probe,
    pub keys: KeyedRows,
    lanes: Vec<Lane>,
    pub entries: Vec<Entry>,
    /// Each session's first time. A search reads only these, so side by side they stay in the cache.
    firsts: Vec<i64>,
    free: Vec<u32>,
    by_time: Forest,
    pub members: Option<KeyedRows>,
    members_by_time: Forest,
    pub dirty: Vec<u32>,
    /// Keys that may have no session left.
    doubtful_keys: Vec<u32>,
    by_start: Schedule,
    by_end: Schedule,
}

impl Sessions {
    pub fn new(
        rule: Session,
        time: usize,
        key_columns: Vec<usize>,
        members: Option<KeyedRows>,
        marks: Option<WindowMarks>,
        probe: Probe,
        seed: u64,
    ) -> Self {
        Self {
            keys: KeyedRows::keys(key_columns.len(), seed),
            rule,
            time,
            key_columns,
            marks,
            probe,
            members,
            lanes: Vec::new(),
            entries: Vec::new(),
            firsts: Vec::new(),
            free: Vec::new(),
            by_time: Forest::default(),
            members_by_time: Forest::default(),
            dirty: Vec::new(),
            doubtful_keys: Vec::new(),
            by_start: Schedule::default(),
            by_end: Schedule::default(),
        }
    }

    #[inline]
    pub fn window(&self, slot: u32) -> Window {
        self.rule.window(self.firsts[slot as usize], self.entries[slot as usize].last)
    }

    pub fn members_of(&self, slot: u32) -> Vec<u32> {
        self.members_by_time.all(self.entries[slot as usize].members)
    }

    /// Numbers the keys of a batch, for [`add`](Self::add) and [`remove`](Self::remove).
    pub fn number_keys(&mut self, batch: &Batch, keys: &mut Vec<u32>) {
        self.keys.number_all(batch, &self.key_columns, keys);
        self.lanes.resize(self.keys.capacity(), Lane { root: NONE, latest: NONE });
    }

    /// How many of a key's sessions start at or before `time`.
    fn position(&self, key: u32, time: i64) -> usize {
        self.by_time
            .position(self.lanes[key as usize].root, &|slot| self.firsts[slot as usize] <= time)
    }

    /// The session that a kept row is in.
    pub fn session_of(&self, key: u32, member: u32) -> Option<u32> {
        self.by_time.before(self.lanes[key as usize].root, self.position(key, self.time_of(member)))
    }

    #[inline]
    fn time_of(&self, member: u32) -> i64 {
        self.members.as_ref().map_or(UNSET, |members| members.get(member)[self.time].0)
    }

    fn member_position(&self, root: u32, member: u32) -> usize {
        let place = (self.time_of(member), member);
        self.members_by_time.position(root, &|other| (self.time_of(other), other) < place)
    }

    /// Whether a row matters only for its time, so that [`extend_latest`](Self::extend_latest) may do.
    pub fn only_counts_rows(&self) -> bool {
        self.members.is_none() && self.probe.stage().is_none()
    }

    /// The quick way for most rows: into their key's latest session, if that is dirty already.
    /// Replaces the keys of as many rows as go that way with their slots, and says how many.
    #[inline]
    pub fn extend_latest(&mut self, keys: &mut [u32], times: &[Cell]) -> usize {
        let (lanes, firsts, rule) = (&self.lanes[..], &self.firsts[..], self.rule);
        let entries = &mut self.entries[..];
        for (done, (key, &Cell(time))) in keys.iter_mut().zip(times).enumerate() {
            let slot = lanes[*key as usize].latest;
            match entries.get_mut(slot as usize).zip(firsts.get(slot as usize)) {
                Some((it, &first)) if it.is_dirty & (first <= time) & rule.joins(it.last, time) => {
                    (it.last, *key) = (it.last.max(time), slot);
                }
                _ => return done,
            }
        }
        keys.len()
    }

    /// Whether a row is earlier than its key's latest session, and could as well be added later.
    #[inline]
    pub fn can_wait(&self, key: u32, time: Cell) -> bool {
        let latest = self.firsts.get(self.lanes[key as usize].latest as usize);
        self.marks.is_none() && latest.is_some_and(|&first| time.0 < first)
    }

    /// Puts a row in its session. It has none if its time is NULL or it is late.
    pub fn add(
        &mut self,
        key: u32,
        batch: &Batch,
        row: usize,
        cx: &mut Context,
    ) -> Option<Outcome> {
        let time = batch.columns[self.time][row].0;
        let outcome = self.place(key, batch, row, cx);
        self.doubtful_keys.extend(outcome.is_none().then_some(key));
        if let Some(stage) = self.probe.stage() {
            let window = outcome.map(|outcome| self.window(outcome.slot));
            let missed = (window.is_none() && time != UNSET).then(|| self.rule.window(time, time));
            cx.recorder.assigned(
                stage,
                batch,
                row,
                window.as_slice(),
                missed.as_slice(),
                &cx.values.pool,
            );
        }
        outcome
    }

    fn place(&mut self, key: u32, batch: &Batch, row: usize, cx: &mut Context) -> Option<Outcome> {
        let time = Some(batch.columns[self.time][row]).filter(|time| !time.is_null())?.0;
        let Lane { root, latest } = self.lanes[key as usize];
        let [before, after] = match self.firsts.get(latest as usize) {
            Some(&first) if first <= time => [latest, NONE],
            _ => self.by_time.around(root, |slot| self.firsts[slot as usize] <= time),
        };
        let is_last = after == NONE;
        let (last, first) = (self.entries.get(before as usize), self.firsts.get(after as usize));
        let before = last.filter(|entry| self.rule.joins(entry.last, time)).map(|_| before);
        let after = first.filter(|&&first| self.rule.joins(time, first)).map(|_| after);
        let touched = [before.map(|it| self.window(it)), after.map(|it| self.window(it))];

        let slot = match before.or(after) {
            Some(slot) => slot,
            None if self
                .marks
                .is_some_and(|marks| marks.has_closed(self.rule.window(time, time).end)) =>
            {
                self.marks.inspect(|marks| marks.reject(cx));
                return None;
            }
            None if is_last => self.open(key, self.by_time.len(root), time, time, NONE),
            None => self.open(key, self.position(key, time), time, time, NONE),
        };
        let other = before.and(after).unwrap_or(NONE);
        if other != NONE {
            let Entry { last, members, .. } = self.entries[other as usize];
            let entry = &mut self.entries[slot as usize];
            entry.members = self.members_by_time.join(entry.members, members);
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
        let (first, entry) = (&mut self.firsts[slot as usize], &mut self.entries[slot as usize]);
        (*first, entry.last) = (time.min(*first), time.max(entry.last));
        self.touch(slot);

        self.record(slot, batch, row, cx, |lane, to| match touched {
            [Some(one), Some(other)] => StageEvent::Merged { lane, from: [one, other], to },
            [Some(from), _] | [_, Some(from)] => StageEvent::Resized { lane, from, to },
            [None, None] => StageEvent::Opened { lane, window: to },
        });
        Some(Outcome { slot, member, other })
    }

    /// Takes a row out of its session. The caller reads it and removes it from `members`.
    pub fn remove(
        &mut self,
        key: u32,
        batch: &Batch,
        row: usize,
        cx: &mut Context,
    ) -> Option<Outcome> {
        self.doubtful_keys.push(key);
        if let Some(stage) = self.probe.stage() {
            cx.recorder.removed(stage, batch, row);
        }
        let member = self.members.as_mut()?.find_row(batch, row)?;
        let position = self.position(key, self.time_of(member));
        let slot = self.by_time.before(self.lanes[key as usize].root, position)?;
        let (from, entry) = (self.window(slot), self.entries[slot as usize]);
        let place = self.member_position(entry.members, member);
        let mut root = self.members_by_time.remove(entry.members, place);
        let neighbours =
            [self.members_by_time.before(root, place), self.members_by_time.get(root, place)];

        let (mut first, mut last, mut other) = (from.start, entry.last, NONE);
        match neighbours.map(|member| member.map(|member| self.time_of(member))) {
            [None, None] => self.close(slot, position - 1),
            [None, Some(next)] => first = next,
            [Some(previous), None] => last = previous,
            [Some(previous), Some(next)] if self.rule.joins(previous, next) => {}
            [Some(previous), Some(next)] => {
                let (earlier, later) = self.members_by_time.cut(root, place);
                other = self.open(key, position, next, last, later);
                (root, last) = (earlier, previous);
            }
        }
        let entry = &mut self.entries[slot as usize];
        (self.firsts[slot as usize], entry.last, entry.members) = (first, last, root);
        self.touch(slot);

        self.record(slot, batch, row, cx, |lane, to| match (root, other) {
            (NONE, _) => StageEvent::Emptied { lane, window: from },
            (_, NONE) => StageEvent::Resized { lane, from, to },
            _ => StageEvent::Split { lane, from, to: [to, self.window(other)] },
        });
        Some(Outcome { slot, member, other })
    }

    /// Traces what a row did, from its lane and the window that the session `slot` now has.
    fn record(
        &self,
        slot: u32,
        batch: &Batch,
        row: usize,
        cx: &mut Context,
        happening: impl FnOnce(usize, Window) -> StageEvent,
    ) {
        if let Some(stage) = self.probe.stage() {
            let lane = cx.recorder.lane(stage, batch, row, &cx.values.pool);
            cx.recorder.record(stage, happening(lane, self.window(slot)));
        }
    }

    #[inline]
    fn touch(&mut self, slot: u32) {
        if !core::mem::replace(&mut self.entries[slot as usize].is_dirty, true) {
            self.dirty.push(slot);
        }
    }

    fn open(&mut self, key: u32, position: usize, first: i64, last: i64, members: u32) -> u32 {
        let entry = Entry {
            key,
            last,
            members,
            given: None,
            has_merged: false,
            is_open: true,
            is_dirty: false,
        };
        let slot = self.free.pop().unwrap_or_else(|| {
            self.entries.push(entry);
            self.entries.len() as u32 - 1
        });
        self.entries[slot as usize] = entry;
        *beside(&mut self.firsts, slot) = first;
        let lane = &mut self.lanes[key as usize];
        if position == self.by_time.len(lane.root) {
            (lane.root, lane.latest) = (self.by_time.push(lane.root, slot), slot);
        } else {
            lane.root = self.by_time.insert(lane.root, position, slot);
        }
        self.touch(slot);
        slot
    }

    fn close(&mut self, slot: u32, position: usize) {
        let entry = &mut self.entries[slot as usize];
        entry.is_open = false;
        let lane = &mut self.lanes[entry.key as usize];
        lane.root = self.by_time.remove(lane.root, position);
        lane.latest = self.by_time.last(lane.root).unwrap_or(NONE);
        if lane.root == NONE {
            self.doubtful_keys.push(entry.key);
        }
        self.touch(slot);
    }

    /// Ends a flush: frees closed and final sessions, showing each slot to `forget`, and passes the
    /// watermark on. Returns the end before which sessions are final.
    pub fn settle(&mut self, cx: &mut Context, forget: &mut dyn FnMut(u32)) -> i64 {
        self.clean(forget);
        let mut final_before = UNSET;
        if let Some(marks) = &mut self.marks {
            marks.advance(cx);
        }
        if let Some(marks) = self.marks
            && let Some(until) = marks.final_until(cx)
        {
            final_before = until + 1;
            while let Some(slot) = self.by_end.take_before(final_before) {
                let (key, first) = (self.entries[slot as usize].key, self.firsts[slot as usize]);
                for member in self.members_of(slot) {
                    self.members.iter_mut().for_each(|members| members.remove(member));
                }
                self.close(slot, self.position(key, first) - 1);
            }
            self.clean(forget);
            let start = self.by_start.earliest().map_or(until, |start| start.min(until));
            marks.publish(Window { start, end: final_before }, cx);
        }
        for key in self.doubtful_keys.drain(..) {
            if self.lanes[key as usize].root == NONE && self.keys.holds(key) {
                self.keys.remove(key);
            }
        }
        final_before
    }

    fn clean(&mut self, forget: &mut dyn FnMut(u32)) {
        while let Some(slot) = self.dirty.pop() {
            let window = self.window(slot);
            let entry = &mut self.entries[slot as usize];
            let given = entry.is_open.then_some(window);
            if self.marks.is_some() && given != entry.given {
                if let Some(Window { start, end }) = entry.given {
                    self.by_start.remove(Cell(start), slot);
                    self.by_end.remove(Cell(end), slot);
                }
                if let Some(Window { start, end }) = given {
                    self.by_start.add(Cell(start), slot);
                    self.by_end.add(Cell(end), slot);
                }
            }
            (entry.given, entry.has_merged, entry.is_dirty) = (given, false, false);
            if !entry.is_open {
                self.free.push(slot);
                forget(slot);
            }
        }
    }

    pub fn visit_state(&self, audit: &mut StateVisitor) {
        audit.rows += self.entries.len() - self.free.len();
        self.keys.visit_state(audit);
        self.members.iter().for_each(|members| members.visit_state(audit));
        [&self.by_time, &self.members_by_time]
            .into_iter()
            .for_each(|forest| forest.visit_state(audit));
        [&self.by_start, &self.by_end].into_iter().for_each(|schedule| schedule.visit_state(audit));
        audit.list(&self.entries);
        audit.list(&self.firsts);
        audit.list(&self.lanes);
        audit.list(&self.free);
        audit.list(&self.dirty);
        audit.list(&self.doubtful_keys);
    }
}
