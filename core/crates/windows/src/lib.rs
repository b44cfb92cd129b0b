//! Window arithmetic, the `KEEP` policies, and time. It works on integers, and knows nothing of SQL
//! or of columns.
//!
//! - [`window`] maps a time to the TUMBLE, HOP, CUMULATE or SESSION windows that contain it.
//! - [`grid`] adds a time zone's calendar to the first three.
//! - [`retention`] decides which rows a `KEEP` policy evicts.
//! - [`time`], [`calendar`] and [`zone`] compute with microseconds from 1970, and [`timestamp`]
//!   parses text to them.
//!
//! `tumblehop` exports [`window`] and [`retention`] as they are, so those two are released API.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

pub mod calendar;
pub mod grid;
#[deny(missing_docs)]
pub mod retention;
mod scanner;
pub mod time;
mod time_options;
pub mod timestamp;
#[deny(missing_docs)]
pub mod window;
pub mod zone;

pub use scanner::Scanner;
pub use time_options::{DateOrder, EpochUnit, TimeParseOptions};
