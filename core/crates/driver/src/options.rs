//! The options that a host sets for a run. Times and lengths are in microseconds.

use alloc::rc::Rc;

use tumblehop_data::Value;
use tumblehop_diagnostics::Limits;
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::Data;
use tumblehop_windows::time::ZoneOffsets;

use crate::files::Files;

/// Data by the name of its input. Several with one name feed that input in turn.
pub type Inputs<'a> = Vec<(String, Data<'a>)>;

/// The options of every kind of run.
#[derive(Clone, Default)]
pub struct Options {
    /// The values of `:name`.
    pub params: Vec<(String, Value)>,
    /// Where adapters find their files.
    pub files: Option<Rc<dyn Files>>,
    /// Whether a row that can't be read is listed as rejected, rather than an error.
    pub reject_bad_rows: bool,
    pub limits: Limits,
    /// The host's time zone lookup. Without it only UTC and fixed offsets work.
    pub zones: Option<ZoneOffsets>,
    /// Seeds the hash of strings. It never changes a result.
    pub seed: u64,
}

/// The [`Options`] that a pipeline keeps. The host's files are not among them, so that it is `Send`.
#[derive(Default)]
pub struct LastingOptions {
    pub params: Vec<(String, Value)>,
    pub reject_bad_rows: bool,
    pub limits: Limits,
    pub zones: Option<ZoneOffsets>,
    pub seed: u64,
}

impl Options {
    pub(crate) fn split(self) -> (LastingOptions, Option<Rc<dyn Files>>) {
        let Self { params, files, reject_bad_rows, limits, zones, seed } = self;
        (LastingOptions { params, reject_bad_rows, limits, zones, seed }, files)
    }
}

/// The options that only a live pipeline takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct LiveOptions {
    pub clock: Clock,
    /// The wall time at opening.
    pub now: i64,
    /// Whether results are only reported as changes, and not kept for reading.
    pub discard: bool,
    /// How far behind the watermark a stored result may fall before it is evicted.
    pub retain: Option<i64>,
    /// How long an input may be without rows before the clock advances its watermark.
    pub idle: Option<i64>,
    /// How far ahead of the clock a row's time may be before the row is rejected.
    pub max_ahead: Option<i64>,
    /// Whether the engine records a trace of what it does.
    pub trace: bool,
}

/// The source of processing time, by which `KEEP` evicts.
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
pub enum RunMode {
    /// One output, by default the script's last.
    Output(Option<String>),
    AllOutputs,
    /// All outputs, with their changes.
    Live(LiveOptions),
}

impl RunMode {
    pub(crate) fn live(&self) -> Option<LiveOptions> {
        if let Self::Live(live) = self { Some(*live) } else { None }
    }
}
