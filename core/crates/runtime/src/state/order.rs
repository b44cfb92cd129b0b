//! Compares and sorts rows by a list of order keys.

use core::cmp::Ordering;

use tumblehop_data::{Batch, Cell, OrderKey, Pool};
use tumblehop_diagnostics::prelude::*;

use super::KeyedRows;

#[inline]
pub fn compare(order: &[OrderKey], a: &[Cell], b: &[Cell], pool: &Pool) -> Ordering {
    let differs = order.iter().find(|key| a[key.column] != b[key.column]);
    differs.map_or(Ordering::Equal, |key| key.compare(a[key.column], b[key.column], pool))
}

/// The engine's one comparison sort: each further copy would add kilobytes to the wasm.
fn sort_by(slots: &mut [u32], compare: &dyn Fn(u32, u32) -> Ordering) {
    slots.sort_unstable_by(|&a, &b| compare(a, b));
}

/// Sorts `rows`, which are positions in `batch`. The sort is not stable.
pub fn sorted(mut rows: Vec<u32>, batch: &Batch, order: &[OrderKey], pool: &Pool) -> Vec<u32> {
    let compare = |a: u32, b: u32| {
        for key in order {
            let column = &batch.columns[key.column];
            let (a, b) = (column[a as usize], column[b as usize]);
            if a != b {
                return key.compare(a, b, pool);
            }
        }
        Ordering::Equal
    };
    if rows.len() < MIN_ROWS_FOR_RADIX_SORT {
        sort_by(&mut rows, &compare);
    } else if !rows.is_sorted_by(|&a, &b| compare(a, b).is_le()) {
        for &key in order.iter().rev() {
            radix_sort(&mut rows, &radix_keys(&batch.columns[key.column], key, pool));
        }
    }
    rows
}

const MIN_ROWS_FOR_RADIX_SORT: usize = 256;
const DIGIT_BITS: u32 = 11;

/// Maps each cell to a small unsigned integer that sorts as the cell does.
fn radix_keys(column: &[Cell], key: OrderKey, pool: &Pool) -> Vec<u64> {
    if column.iter().all(|cell| cell.is_inline()) {
        let (low, high) = column
            .iter()
            .fold((i64::MAX, i64::MIN), |(low, high), cell| (low.min(cell.0), high.max(cell.0)));
        let first = if key.descending { high } else { low };
        return column.iter().map(|cell| cell.0.abs_diff(first)).collect();
    }
    // Pooled values are ranked first, so that text is compared per distinct value and not per row.
    let mut distinct = KeyedRows::keys(1, pool.seed());
    let ids: Vec<u32> = column.iter().map(|&cell| distinct.intern(&[cell])).collect();
    let mut ranked: Vec<u32> = distinct.slots().collect();
    sort_by(&mut ranked, &|a, b| key.compare(distinct.get(a)[0], distinct.get(b)[0], pool));
    let mut ranks = vec![0; ranked.len()];
    ranked.iter().zip(0..).for_each(|(&id, rank)| ranks[id as usize] = rank);
    ids.iter().map(|&id| ranks[id as usize]).collect()
}

/// A stable LSD radix sort, over only the bits that are set in some key.
fn radix_sort(rows: &mut Vec<u32>, radix_keys: &[u64]) {
    let used = radix_keys.iter().fold(0, |used, key| used | key);
    let mut buffer = vec![0; rows.len()];
    for shift in (used.trailing_zeros()..64 - used.leading_zeros()).step_by(DIGIT_BITS as usize) {
        let digit = |row: u32| (radix_keys[row as usize] >> shift) as usize % (1 << DIGIT_BITS);
        let mut next = [0u32; 1 << DIGIT_BITS];
        rows.iter().for_each(|&row| next[digit(row)] += 1);
        // Turns each digit's count into the position of its first row.
        next.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
        for &row in rows.iter() {
            let position = &mut next[digit(row)];
            buffer[*position as usize] = row;
            *position += 1;
        }
        core::mem::swap(rows, &mut buffer);
    }
}
