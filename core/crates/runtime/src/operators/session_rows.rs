//! SESSION on its own: each row with its session's bounds. When those move, its rows are updated.

use tumblehop_data::{Batch, Op};
use tumblehop_diagnostics::prelude::*;

use super::Operator;
use super::sessions::Sessions;
use super::window_marks::bounds;
use crate::context::Context;
use crate::state::StateVisitor;

/// Its sessions keep their rows as they were last given, with NULL bounds until then.
pub struct SessionRows {
    sessions: Sessions,
    /// The keys and slots of rows that came since the last flush. Some may have gone again.
    new_rows: Vec<(u32, u32)>,
    keys: Vec<u32>,
}

impl SessionRows {
    pub fn new(sessions: Sessions) -> Self {
        Self { sessions, new_rows: Vec::new(), keys: Vec::new() }
    }

    fn was_given(&self, member: u32) -> bool {
        let row = self.sessions.members.as_ref().and_then(|members| members.get(member).last());
        row.is_some_and(|bound| !bound.is_null())
    }

    fn give(&mut self, member: u32, session: u32, out: &mut Batch) {
        let (bounds, was_given) = (bounds(self.sessions.window(session)), self.was_given(member));
        let Some(members) = &mut self.sessions.members else { return };
        let row = members.get_mut(member);
        if !row.ends_with(&bounds) {
            if was_given {
                out.push(Op::Before, row.iter().copied());
            }
            row.last_chunk_mut().into_iter().for_each(|place| *place = bounds);
            out.push(if was_given { Op::After } else { Op::Insert }, row.iter().copied());
        }
    }
}

impl Operator for SessionRows {
    fn absorb(&mut self, _: usize, batch: &Batch, out: &mut Batch, cx: &mut Context) -> Result<()> {
        self.sessions.number_keys(batch, &mut self.keys);
        for row in 0..batch.len() {
            let key = self.keys[row];
            if batch.ops[row].adds() {
                let added = self.sessions.add(key, batch, row, cx);
                self.new_rows.extend(added.map(|added| (key, added.member)));
            } else if let Some(removed) = self.sessions.remove(key, batch, row, cx) {
                let was_given = self.was_given(removed.member);
                let Some(members) = &mut self.sessions.members else { continue };
                if was_given {
                    out.push(Op::Delete, members.cells(removed.member));
                }
                members.remove(removed.member);
            }
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        cx.afford(out, self.new_rows.len() as u64)?;
        for position in 0..self.sessions.dirty.len() {
            let slot = self.sessions.dirty[position];
            let entry = self.sessions.entries[slot as usize];
            if entry.is_open
                && (entry.has_merged || entry.given != Some(self.sessions.window(slot)))
            {
                self.sessions
                    .members_of(slot)
                    .into_iter()
                    .for_each(|member| self.give(member, slot, out));
            }
        }
        // Newest first, since a slot may have been used again, by another key.
        while let Some((key, member)) = self.new_rows.pop() {
            let is_held =
                self.sessions.members.as_ref().is_some_and(|members| members.holds(member));
            if is_held
                && !self.was_given(member)
                && let Some(session) = self.sessions.session_of(key, member)
            {
                self.give(member, session, out);
            }
        }
        self.sessions.settle(cx, &mut |_| {});
        Ok(())
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        self.sessions.visit_state(audit);
        audit.list(&self.new_rows);
    }
}
