//! Saves a `KEEP`: its rows from oldest to newest, and how many it has numbered.

use tumblehop_data::{Cell, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::retention::Policy;

use super::Retain;
use crate::operators::Operator;
use crate::snapshot::{Column, Restorer, Saver, Snapshot, Step};

pub const ROWS: &str = "kept rows";
pub const NUMBERED: &str = "numbered rows";

impl Retain {
    /// Only where each row has its own age is that saved. The rows of a jumping window all leave at
    /// the clock's next jump.
    fn saved_columns(&self, step: &Step) -> Vec<Column> {
        let has_ages = matches!(self.policy, Policy::Time { .. });
        step.output.with(has_ages.then(|| Column::new("kept since", Type::Timestamp)).as_slice())
    }
}

impl Snapshot for Retain {
    fn save(&self, saver: &mut Saver) {
        let Self {
            store,
            last_sequence_number,
            policy: _,
            per: _,
            order: _,
            trace_stage: _,
            retainer: _,
            group_slots: _,
        } = self;
        let (slots, step): (Vec<u32>, _) = (store.rows.slots().collect(), saver.step);
        let mut rows = store.rows.gather(&slots, store.rows.width());
        rows.columns
            .push(slots.iter().map(|&slot| Cell(store.row_states[slot as usize].since)).collect());
        saver.table(ROWS, &self.saved_columns(step), &rows, &step.output.order);
        saver.count(NUMBERED, *last_sequence_number);
    }

    fn restore(&mut self, restorer: &mut Restorer) -> Result<()> {
        let mut rows = restorer.table(ROWS, &self.saved_columns(restorer.step))?;
        let added = rows.columns.split_off(self.store.rows.width() - 1);
        let (numbered, clock, mut out) =
            (restorer.count(NUMBERED)?, restorer.cx.clock, restorer.discarded());
        self.store.groups.intern_all(&rows, &self.per, &mut self.group_slots);
        for (row, &Cell(number)) in added[0].iter().enumerate() {
            restorer.check_memory_at(row, &|visitor| self.visit_state(visitor))?;
            let since = added.get(1).map_or(clock, |times| times[row].0);
            let has_expired = self.next_expiry().is_some_and(|it| it <= since);
            restorer.require(number > self.last_sequence_number && number <= numbered)?;
            restorer.require(since <= clock && !has_expired)?;
            (restorer.cx.clock, self.last_sequence_number) = (since, number - 1);
            self.expire(&mut out, restorer.cx);
            self.insert(&rows, row, &mut out, restorer.cx);
        }
        (restorer.cx.clock, self.last_sequence_number) = (clock, numbered);
        Ok(())
    }
}
