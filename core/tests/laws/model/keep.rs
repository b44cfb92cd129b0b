//! `KEEP`, as one list of rows from oldest to newest.

use tumblehop_plan::Keep;
use tumblehop_windows::retention::Policy;

use super::row::Row;
use crate::harness::Values;

#[derive(Default)]
pub struct RetainedRows(Vec<(Row, Option<i64>)>);

fn same_group(keep: &Keep, a: &Row, b: &Row) -> bool {
    keep.per.iter().all(|&column| a.values[column] == b.values[column])
}

impl RetainedRows {
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        self.0.iter().map(|(row, _)| row.clone())
    }

    pub fn contains(&self, id: &Values) -> bool {
        self.rows().any(|row| row.id == *id)
    }

    pub fn next_expiry(&self) -> Option<i64> {
        self.0.iter().filter_map(|&(_, expiry)| expiry).min()
    }

    pub fn expire(&mut self, clock: i64) {
        self.0.retain(|(_, expiry)| expiry.is_none_or(|expiry| expiry > clock));
    }

    pub fn delete(&mut self, id: &Values) {
        self.0.retain(|(row, _)| row.id != *id);
    }

    fn group(&self, keep: &Keep, row: &Row) -> Vec<Row> {
        self.rows().filter(|other| same_group(keep, row, other)).collect()
    }

    fn add(&mut self, keep: &Keep, row: Row, clock: i64) {
        let expiry = match keep.policy {
            Policy::Time { age } => Some(clock + age),
            Policy::EveryTime { interval, offset } => {
                (-100..).map(|k| offset + k * interval).find(|&edge| edge > clock)
            }
            _ => None,
        };
        self.0.push((row, expiry));
    }

    pub fn insert(&mut self, keep: &Keep, row: Row, clock: i64) {
        let group = self.group(keep, &row);
        self.add(keep, row, clock);
        let evictions = match keep.policy {
            Policy::EveryRows { count } if group.len() as u64 >= count => group.len(),
            Policy::Rows { count, slack } if group.len() as u64 + 1 >= count + slack => {
                slack as usize
            }
            _ => 0,
        };
        group[..evictions].iter().for_each(|old| self.delete(&old.id));
    }

    pub fn update(&mut self, keep: &Keep, row: Row, clock: i64) {
        let same_group_position =
            self.0.iter().position(|(old, _)| old.id == row.id && same_group(keep, old, &row));
        if let (Some(at), Policy::EveryRows { .. } | Policy::EveryTime { .. }) =
            (same_group_position, keep.policy)
        {
            self.0[at].0 = row;
            return;
        }
        self.delete(&row.id);
        let has_room = match keep.policy {
            Policy::EveryRows { count } | Policy::Rows { count, .. } => {
                (self.group(keep, &row).len() as u64) < count
            }
            _ => true,
        };
        if same_group_position.is_some() || has_room {
            self.add(keep, row, clock);
        }
    }

    /// Applies the net change of its source over one step, deletes first.
    pub fn apply_step(&mut self, keep: &Keep, before: &[Row], after: &[Row], clock: i64) {
        for deleted in before.iter().filter(|old| after.iter().all(|row| row.id != old.id)) {
            self.delete(&deleted.id);
        }
        for row in after {
            match before.iter().find(|old| old.id == row.id) {
                None => self.insert(keep, row.clone(), clock),
                Some(old) if old.version != row.version => self.update(keep, row.clone(), clock),
                Some(_) => {}
            }
        }
    }
}
