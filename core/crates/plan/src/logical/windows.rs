//! Table functions, and `FILL`.

use tumblehop_data::Value;
use tumblehop_data::print::duration;
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::calendar::Unit;
use tumblehop_windows::grid::Grid;
use tumblehop_windows::window::Session;

use super::{NodeId, Plan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Windowing {
    Fixed(Grid),
    Session(Session),
}

/// `GROUP BY … FILL`. It reads the aggregate directly.
#[derive(Clone, Debug)]
pub struct Fill {
    pub grid: Grid,
    /// For each column of the aggregate.
    pub columns: Vec<FilledColumn>,
}

/// What an empty window has in a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilledColumn {
    /// A key of the `GROUP BY` that is no bound.
    Key,
    /// `window_start`, `window_end` or `window_time`, as 0, 1 and 2.
    Bound(usize),
    Zero,
    Null,
    /// The value in the key's window before.
    Previous,
}

/// `GENERATE_SERIES`: `count` values, each a `step` after the one before. They are in the units of
/// the node's one column, which is BIGINT, DECIMAL or TIMESTAMP.
#[derive(Clone, Copy, Debug)]
pub struct Series {
    pub first: i64,
    pub step: Unit,
    pub count: u64,
}

/// A size, slide or step in words.
pub fn describe_length(length: Unit) -> String {
    match length {
        Unit::Fixed(length) => duration(length),
        Unit::Months(months) => Value::Months(months).to_string(),
    }
}

/// When a window aggregate closes a window, and from then on drops the rows that come for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WindowClosing {
    /// As the script's semantics say.
    #[default]
    BySemantics,
    /// Spark's rule: when the watermark reaches its end. A row is dropped if the session that it
    /// would make alone is closed, even if it touches an open one.
    AtWatermark,
    /// ksqlDB's rule: when the watermark is this far past its end, or for a session further.
    AfterGrace(i64),
    /// Not before the input ends.
    Never,
}

impl WindowClosing {
    pub fn of(plan: &Plan, window: NodeId) -> Self {
        let own = plan.window_closings.iter().find(|(node, _)| *node == window);
        own.map_or(Self::BySemantics, |&(_, closing)| closing)
    }
}
