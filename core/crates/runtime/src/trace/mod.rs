//! A record of what the operators did, step by step. The playground draws and explains a run from
//! this alone.

mod events;
mod recorder;

pub use events::{Cause, Event, Row, Rule, Stage, StageEvent, Step, Trace};
pub(crate) use recorder::{Recorder, StageHandle};
