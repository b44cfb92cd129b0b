//! What a host calls: a script and its data in, results out.
//!
//! ```text
//! Setup      parses, finds each input's data, surveys what needs it, binds
//! Replay     feeds that data in order of arrival, a bit at a time
//! Pipeline   the engine with its clock, and the calls of a live feed
//! ```
//!
//! [`query`] and [`Pipeline::open`] are loops over a [`Replay`].

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod arrival;
mod checked;
mod config;
#[cfg(feature = "trace")]
mod describe;
mod explain;
mod files;
mod inference_hints;
mod loaders;
mod options;
mod pipeline;
mod prepared;
mod program;
mod queue;
mod replay;
mod source;

pub use checked::Supplied;
#[cfg(feature = "trace")]
pub use describe::Description;
pub use explain::explain;
pub use files::{File, Files};
pub use options::{Clock, Goal, Inputs, Live, Options};
pub use pipeline::{Pipeline, Report};
pub use program::{declared_inputs, input_names};
pub use replay::{Answer, Replay, check, query};
pub use source::Progress;
