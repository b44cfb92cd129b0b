//! Links the functions without SQL into a wasm of their own. It is a crate apart, because Cargo
//! does no link-time optimisation of one that is also a library.

#![forbid(unsafe_code)]

use tumblehop_wasm_windows as _;
