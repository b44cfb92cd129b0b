//! The few containers that all operators keep their state in. Rows are named by slot number.

mod audit;
mod forest;
mod keyed;
mod order;
mod rows;
mod schedule;

pub use audit::StateVisitor;
pub use forest::Forest;
pub use keyed::KeyedRows;
pub use order::{compare, sorted};
pub use rows::Rows;
pub use schedule::Schedule;

/// No slot. As an index it is past the end of any list, so `get` skips it.
pub const NONE: u32 = u32::MAX;

/// The entry for `slot` in a list that runs beside some rows, which grows to hold it.
#[inline(always)]
pub fn beside<T: Default>(list: &mut alloc::vec::Vec<T>, slot: u32) -> &mut T {
    if slot as usize >= list.len() {
        list.resize_with(slot as usize + 1, T::default);
    }
    &mut list[slot as usize]
}
