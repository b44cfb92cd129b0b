//! The worker's side of one playground: it keeps the runs, and answers for what is in view.

mod edit;
mod export;
mod plan;
mod printout;
mod render;
mod report;
mod respell;
mod result_rows;
mod runner;
mod showing;
mod sliders;
mod suggest;
mod tables;
mod time_format;

pub use crate::run::Host;
pub use printout::{PrintOptions, Printout};
pub use runner::Runner;
