//! The trace, rearranged so that any moment of a run can be looked at without running it again.
//!
//! Everything has the step at which it came and went. A moment is a count of steps, called `done`.

mod build;
mod index;
mod names;
mod scene;

pub use index::{Moment, Phase, Story};
pub use scene::{Bar, Exit, Fate, Lane, Mark, Scene};
