//! The `KEEP` policies: which rows a window retains, and when it evicts them.
//!
//! ```
//! use tumblehop::retention::{Policy, Retainer};
//!
//! // KEEP EVERY 2 ROWS, all in group 0.
//! let mut window = Retainer::new(Policy::EveryRows { count: 2 })?;
//! let mut evicted = Vec::new();
//! for row in ["a", "b", "c"] {
//!     window.insert(0, row, |old| evicted.push(old));
//! }
//! assert_eq!(evicted, ["a", "b"]);
//! assert!(window.rows(0).eq(&["c"]));
//!
//! // KEEP 5 SECONDS, on a clock that counts seconds.
//! let mut window = Retainer::new(Policy::Time { age: 5 })?;
//! window.advance(10, drop);
//! window.insert(0, "d", drop);
//! assert_eq!(window.next_expiry(), Some(15));
//! window.advance(15, |old| assert_eq!(old, "d"));
//! assert_eq!(window.len(0), 0);
//! # Ok::<(), tumblehop::Diagnostic>(())
//! ```

mod policy;
mod retainer;

pub use policy::Policy;
pub use retainer::{Handle, Retainer};
