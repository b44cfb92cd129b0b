//! What the page asks of the worker. The answer is always a whole [`Frame`], of what is in view alone.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::document::{Document, Side, Text};
use crate::frame::Frame;
use crate::generate::Recipe;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// Left out when the worker has it already.
    pub document: Option<Document>,
    /// Whether the document is another one altogether, not an edit of the last.
    pub is_new_document: bool,
    pub view: View,
    pub command: Option<Command>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub outcome: Option<Outcome>,
    /// It shows the document after the outcome's edit.
    pub frame: Frame,
}

/// What the user is looking at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// The place in playback: 0 is before the first row, and `None` is the end.
    pub stop: Option<usize>,
    /// Whether the clock runs on after the last row, until nothing is left to expire.
    pub run_on: bool,
    pub plot: Plot,
    /// The picture's width in pixels.
    pub width: u32,
    /// The times in view on each [`Axis`]; `None` fits them all.
    pub ranges: [Option<(i64, i64)>; 2],
    /// Only lanes whose key has this text in it are drawn.
    pub key_search: String,
    /// A position among those lanes.
    pub first_lane: usize,
    /// Whether the user has chosen lanes since the last step, so that the step's own is not added.
    pub has_chosen_lanes: bool,
    pub hovered: Option<Subject>,
    pub selected: Option<Subject>,
    pub tab: Tab,
    /// `None` is script A's last, and a name that its script lacks is that script's last.
    pub output: Option<OutputId>,
    pub sort: Option<Sort>,
    /// Text that a result row must have, or a comparison such as `n > 5`.
    pub filter: String,
    /// The first table row to send.
    pub first_row: usize,
    /// The result column to chart; `None` is the last numeric one.
    pub charted: Option<usize>,
    /// The host's titles for two compared runs, which keep their windows' sizes out of the picture.
    pub titles: Option<[String; 2]>,
}

/// The order of the result table, where it is not the query's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    pub column: usize,
    pub is_descending: bool,
}

/// An output by name, so that it is the same one after an edit and in a link.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OutputId {
    pub side: Side,
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Plot {
    #[default]
    Timeline,
    /// Event time against arrival.
    Arrival,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tab {
    #[default]
    Result,
    Changes,
    Rejected,
    Chart,
    Plan,
}

/// Table functions run on the rows' own time, and `KEEP` on the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Axis {
    Event,
    Clock,
}

/// A record: its input's position in the plan, and its own among that input's records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RecordId {
    pub input: usize,
    pub position: usize,
}

/// Something that can be pointed at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    Row {
        side: Side,
        record: RecordId,
    },
    /// A window, or a jumping window's batch.
    Bar {
        side: Side,
        scene: usize,
        bar: usize,
    },
    /// A row of the result table.
    Result(usize),
    /// Whichever record is at this UTF-16 offset of an input's text.
    Place {
        input: usize,
        offset: usize,
    },
}

/// Work that needs the run, and so is done where the run is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Gives the selected row another time.
    Move {
        axis: Axis,
        to: Target,
    },
    Delete,
    /// Adds a row like the selected one, a little later.
    Duplicate,
    Add {
        side: Side,
        scene: usize,
        lane: Option<usize>,
        time: i64,
    },
    /// Sets the literal behind a slider.
    Tune {
        side: Side,
        slider: usize,
        value: i64,
    },
    Generate {
        input: usize,
        recipe: Recipe,
    },
    Export(Export),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    At(i64),
    By(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Export {
    Svg,
    Csv,
    Json,
    Js,
    Flink,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Edited {
        text: Text,
        content: Rc<str>,
        selected: Option<Subject>,
    },
    /// The command could not be carried out, for this reason.
    Refused(String),
    Exported(Result<String, String>),
}
