//! Checks what must hold of every batch that an operator emits.

use tumblehop_data::{Batch, Op};

/// In a debug build, panics unless every column is as long as `ops` and every update is a `Before`
/// directly followed by its `After`.
///
/// The batch of an *input* with its own `KEEP` is exempt: such an input stores no rows, so it sends
/// an update as an `After` alone, and the `KEEP` operator finds the old row.
#[inline]
#[track_caller]
pub fn debug_assert_valid(batch: &Batch) {
    if !cfg!(debug_assertions) {
        return;
    }
    for (index, column) in batch.columns.iter().enumerate() {
        assert_eq!(column.len(), batch.ops.len(), "column {index} is not as long as the ops");
    }
    let mut follows_before = false;
    for (row, &op) in batch.ops.iter().enumerate() {
        assert_eq!(op == Op::After, follows_before, "half of an update is missing at row {row}");
        follows_before = op == Op::Before;
    }
    assert!(!follows_before, "half of an update is missing at the end");
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use tumblehop_data::Cell;

    use super::*;

    fn is_accepted(ops: &[Op], column_length: usize) -> bool {
        let columns = alloc::vec![alloc::vec![Cell::NULL; column_length]];
        let batch = Batch { ops: ops.to_vec(), columns };
        std::panic::catch_unwind(|| debug_assert_valid(&batch)).is_ok()
    }

    #[test]
    fn ragged_columns_and_half_updates_are_caught() {
        use Op::{After, Before, Delete, Insert};
        assert!(is_accepted(&[], 0) && is_accepted(&[Delete, Before, After, Insert], 4));
        assert!(!is_accepted(&[Insert], 0) && !is_accepted(&[Insert], 2));
        for ops in [&[Before][..], &[After], &[Before, Insert, After], &[Before, After, After]] {
            assert!(!is_accepted(ops, ops.len()), "{ops:?}");
        }
    }
}
