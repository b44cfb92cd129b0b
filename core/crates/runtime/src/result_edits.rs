//! Says how an output's ordered rows differ from those that were last read, so that a host can
//! update its copy at the cost of what changed.
//!
//! ```text
//! last read   a b c d       removed    1 3
//! now         x a c y       added      x at 0, y at 3
//! ```
//!
//! It keeps the order keys of the rows that were last read, and the net changes since. Both only
//! mirror the sink's store, so a snapshot leaves them out.

use core::cmp::Ordering;
use core::mem::replace;

use tumblehop_data::{Batch, Cell, OrderKey, Pool};
use tumblehop_diagnostics::prelude::*;

use crate::operators::consolidate::Consolidate;
use crate::state::{KeyedRows, NONE, StateVisitor};

/// Pending changes are not consolidated before there are this many.
const MIN_PENDING: usize = 1024;

#[derive(Debug, Default)]
pub struct ResultEdits {
    /// Whether `added` is the whole result. The lists are then empty.
    pub is_whole: bool,
    /// Positions in the last result, ascending.
    pub removed: Vec<u32>,
    /// The new rows, in order.
    pub added: Batch,
    /// Where each of `added` is in the new result.
    pub positions: Vec<u32>,
    /// For each of `added`, the position of a removed row with the same values, or `u32::MAX`.
    pub moved_from: Vec<u32>,
}

pub struct EditTracker {
    // Parameters.
    /// The sink's columns that are tracked: the visible ones, then those of the order.
    columns: Vec<usize>,
    visible: usize,
    /// On positions in `columns`.
    order: Vec<OrderKey>,

    // State.
    /// For each key of `order`, its cells in the rows that were last read.
    keys: Vec<Vec<Cell>>,
    length: usize,

    // Pending since the last read.
    changes: Consolidate,
    consolidate_at: usize,
}

impl EditTracker {
    /// `read` gives some columns of all the sink's rows, in order.
    pub fn start(
        visible: &[usize],
        order: &[OrderKey],
        read: &dyn Fn(&[usize]) -> Batch,
    ) -> (Self, ResultEdits) {
        let mut columns = visible.to_vec();
        columns.extend(order.iter().map(|key| key.column));
        let (visible, width) = (visible.len(), columns.len());
        let order: Vec<_> = order.iter().zip(visible..).map(|(key, at)| key.at(at)).collect();
        let mut added = read(&columns);
        let tracker = Self {
            columns,
            visible,
            keys: added.columns.split_off(visible),
            length: added.len(),
            changes: Consolidate::for_output(width, (0..width).collect(), None, order.clone()),
            order,
            consolidate_at: MIN_PENDING,
        };
        (tracker, ResultEdits { is_whole: true, added, ..ResultEdits::default() })
    }

    /// However long nobody reads, what is pending stays in proportion to the two results.
    pub fn record(&mut self, batch: &Batch, pool: &Pool) {
        let pending = &mut self.changes.pending;
        pending.ops.extend_from_slice(&batch.ops);
        for (cells, &column) in pending.columns.iter_mut().zip(&self.columns) {
            cells.extend_from_slice(&batch.columns[column]);
        }
        if pending.len() >= self.consolidate_at {
            let net = self.take_net_changes(pool);
            self.consolidate_at = MIN_PENDING.max(2 * net.len());
            self.changes.pending.append(&net);
        }
    }

    /// Deletes and then inserts, each in order.
    fn take_net_changes(&mut self, pool: &Pool) -> Batch {
        let mut net = Batch::new(self.columns.len());
        self.changes.consolidate_into(&mut net, pool);
        net
    }

    /// `None` if the order does not tell a deleted row from another. The tracker must then be
    /// started again.
    pub fn take_edits(&mut self, pool: &Pool) -> Option<ResultEdits> {
        let mut net = self.take_net_changes(pool);
        self.consolidate_at = MIN_PENDING;
        let deletes = net.ops.iter().take_while(|op| !op.adds()).count();
        let (mut removed, mut positions) = (Vec::new(), Vec::new());
        for row in 0..net.len() {
            let position = self.first_not_before(&net, row, pool);
            let is_at = |at| at < self.length && self.compare(at, &net, row, pool).is_eq();
            if row >= deletes {
                let removed_before = removed.partition_point(|&at| (at as usize) < position);
                positions.push((position - removed_before + row - deletes) as u32);
            } else if is_at(position) && !is_at(position + 1) {
                removed.push(position as u32);
            } else {
                return None;
            }
        }
        let moved_from = self.find_moves(&net, &removed, pool);
        net.remove_first(deletes);
        for (cells, added) in self.keys.iter_mut().zip(net.columns.split_off(self.visible)) {
            splice(cells, &removed, &positions, &added);
        }
        self.length = self.length - deletes + net.len();
        Some(ResultEdits { is_whole: false, removed, added: net, positions, moved_from })
    }

    /// Compares the row that was last read at `position` with a row of `changes`.
    fn compare(&self, position: usize, changes: &Batch, row: usize, pool: &Pool) -> Ordering {
        for (key, cells) in self.order.iter().zip(&self.keys) {
            let (read, changed) = (cells[position], changes.columns[key.column][row]);
            if read != changed {
                return key.compare(read, changed, pool);
            }
        }
        Ordering::Equal
    }

    fn first_not_before(&self, changes: &Batch, row: usize, pool: &Pool) -> usize {
        let (mut low, mut high) = (0, self.length);
        while low < high {
            let middle = low.midpoint(high);
            if self.compare(middle, changes, row, pool).is_lt() {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// Pairs inserts with deletes that differ only in hidden columns, such as an unselected rank.
    fn find_moves(&self, net: &Batch, removed: &[u32], pool: &Pool) -> Vec<u32> {
        let (visible, mut ids): (Vec<_>, _) = ((0..self.visible).collect(), Vec::new());
        KeyedRows::keys(self.visible, pool.seed()).intern_all(net, &visible, &mut ids);
        // For each id, a linked list of its deletes.
        let (mut first, mut next) = (vec![NONE; net.len()], vec![NONE; removed.len()]);
        for delete in (0..removed.len()).rev() {
            next[delete] = replace(&mut first[ids[delete] as usize], delete as u32);
        }
        let take_delete = |&id: &u32| match first[id as usize] {
            NONE => NONE,
            delete => {
                first[id as usize] = next[delete as usize];
                removed[delete as usize]
            }
        };
        ids[removed.len()..].iter().map(take_delete).collect()
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.keys.iter().for_each(|cells| visitor.cells(cells));
        visitor.batch(&self.changes.pending);
    }
}

/// Takes out the cells at `removed`, and puts `added` at `positions`.
fn splice(cells: &mut Vec<Cell>, removed: &[u32], positions: &[u32], added: &[Cell]) {
    if removed != positions {
        for (gaps, &at) in removed.iter().enumerate() {
            let end = removed.get(gaps + 1).map_or(cells.len(), |&next| next as usize);
            cells.copy_within(at as usize + 1..end, at as usize - gaps);
        }
        let mut end = cells.len() - removed.len();
        cells.resize(end + added.len(), Cell::NULL);
        for (earlier, &at) in positions.iter().enumerate().rev() {
            let start = at as usize - earlier;
            cells.copy_within(start..end, at as usize + 1);
            end = start;
        }
    }
    for (&at, &cell) in positions.iter().zip(added) {
        cells[at as usize] = cell;
    }
}
