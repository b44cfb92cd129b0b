//! What a host chooses about a run. Times and lengths are in microseconds.

use alloc::rc::Rc;

use tumblehop_data::Value;
use tumblehop_diagnostics::Limits;
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::Data;
use tumblehop_windows::time::ZoneOffsets;

use crate::files::Files;

/// Data by the name of its input.
pub type Inputs<'a> = Vec<(String, Data<'a>)>;

#[derive(Clone, Default)]
pub struct Options {
    /// The values of `:name`.
    pub params: Vec<(String, Value)>,
    /// Where adapters find their files.
    pub files: Option<Rc<dyn Files>>,
    /// Whether a row that can't be read is listed as rejected, rather than an error.
    pub reject_bad_rows: bool,
    pub limits: Limits,
    pub zones: Option<ZoneOffsets>,
    /// Of the hash of text. It never changes a result.
    pub seed: u64,
}

/// What only a live pipeline takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Live {
    pub clock: Clock,
    /// The wall time at opening.
    pub now: i64,
    /// Whether results are only reported as changes, and not kept for reading.
    pub discard: bool,
    pub retain: Option<i64>,
    pub idle: Option<i64>,
    pub max_ahead: Option<i64>,
    pub trace: bool,
}

/// What time retention runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    /// The time that the host passes to each call.
    #[default]
    Wall,
    /// Starts at 0, and moves only when told to.
    Manual,
    /// The rows' own times of arrival.
    Data,
}

/// What a replay computes.
#[derive(Clone, Debug)]
pub enum Goal {
    /// One output, by default the script's last.
    Output(Option<String>),
    AllOutputs,
    /// All outputs, with their changes.
    Live(Live),
}

impl Goal {
    pub(crate) fn live(&self) -> Option<Live> {
        if let Self::Live(live) = self { Some(*live) } else { None }
    }
}
