//! The wasm-bindgen layer of the functions without SQL, in `../../js/windows`.
//!
//! Linked alone by `../standalone`, it is the small wasm that an app ships if it runs no SQL. The full wasm links it
//! too, and shares its readers of times and its conversions. Whatever it reaches counts against
//! the size that `tests/package/size.slow.mjs` allows.

#![forbid(unsafe_code)]

mod batch;
mod counted;
mod error;
mod live;
pub mod packed_strings;
mod parse_time;
pub mod time;

use wasm_bindgen::prelude::*;

/// As fast as the standard one, and 2 kB smaller.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// The one of the packed `candidates` that `name` is probably a misspelling of.
#[wasm_bindgen]
pub fn suggest(name: &str, candidates: &str) -> Option<String> {
    tumblehop_names::suggest(name, packed_strings::unpack(candidates)).map(String::from)
}
