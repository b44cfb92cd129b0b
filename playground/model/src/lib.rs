//! The playground without a browser.
//!
//! ```text
//! page:    Action → State ─────── Request ──────▶ worker:  Runner → Run → Story
//!          elements ◀── Frame ─── Reply ───────            picture, explain, links, tables
//! ```
//!
//! No window is computed here. All that is drawn or said comes from the engine's trace.

#![forbid(unsafe_code)]

pub mod document;
pub mod frame;
pub mod generate;
pub mod page;
pub mod picture;
pub mod protocol;
pub mod view;
pub mod worker;

mod compare;
mod explain;
mod links;
mod run;
mod story;
mod wording;
