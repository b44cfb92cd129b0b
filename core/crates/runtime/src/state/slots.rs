//! Helpers for lists that are indexed by slot.

use tumblehop_diagnostics::prelude::*;

/// No slot. As an index it is past the end of any list, so `get` returns `None` for it.
pub const NONE: u32 = u32::MAX;

/// The entry for `slot`, after growing `list` with default values if it is too short.
#[inline(always)]
pub fn entry_or_default<T: Default>(list: &mut Vec<T>, slot: u32) -> &mut T {
    debug_assert_ne!(slot, NONE);
    if slot as usize >= list.len() {
        list.resize_with(slot as usize + 1, T::default);
    }
    &mut list[slot as usize]
}
