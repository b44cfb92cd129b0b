//! The policy for growing wasm memory.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const PAGE_BYTES: usize = 1 << 16;

/// If the memory has grown since the last call, ensures that a further eighth of its size is free.
///
/// Otherwise it grows a page at a time, and each step can trigger a garbage collection in V8.
pub fn grow_ahead() {
    static LAST_PAGES: AtomicUsize = AtomicUsize::new(0);
    if pages() > LAST_PAGES.load(Relaxed) {
        // Pages that are never written cost nothing, and a failed reservation is harmless.
        let mut room = Vec::<u8>::new();
        _ = black_box(&mut room).try_reserve_exact(pages() / 8 * PAGE_BYTES);
        LAST_PAGES.store(pages(), Relaxed);
        black_box(room);
    }
}

fn pages() -> usize {
    #[cfg(target_arch = "wasm32")]
    return std::arch::wasm32::memory_size::<0>();
    #[cfg(not(target_arch = "wasm32"))]
    0
}
