//! What is known about the changes that a node emits.

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::time::MILLISECOND;

use super::specs::{EvictionWatermark, StoreSpec, WatermarkId};

/// Which bound of a window a column is. The earlier kinds show sooner that a window is final.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WindowBound {
    End,
    Time,
    Start { size: i64 },
}

impl WindowBound {
    /// In the order of the columns that a table function adds.
    pub fn all(size: i64) -> [Self; 3] {
        [Self::Start { size }, Self::End, Self::Time]
    }

    /// How far after it the window ends.
    pub fn to_end(self) -> i64 {
        match self {
            Self::End => 0,
            Self::Time => MILLISECOND,
            Self::Start { size } => size,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ColumnWatermark {
    pub id: WatermarkId,
    /// Whether no row is ever behind it. Under Flink's rule some may be, until a window aggregate.
    pub is_strict: bool,
    /// The node that sets it. The bounds of the same windows share that, and become final together.
    pub set_by: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct ColumnProperties {
    pub ty: Type,
    pub window_bound: Option<WindowBound>,
    pub watermark: Option<ColumnWatermark>,
    /// The input, and the column there, that it is a copy of.
    pub input_column: Option<(usize, usize)>,
}

impl ColumnProperties {
    /// A column of which only the type is known.
    pub fn of(ty: Type) -> Self {
        Self { ty, window_bound: None, watermark: None, input_column: None }
    }

    pub fn strict_watermark(self) -> Option<WatermarkId> {
        self.watermark.filter(|watermark| watermark.is_strict).map(|watermark| watermark.id)
    }
}

#[derive(Clone, Debug, Default)]
pub struct PlanProperties {
    /// The node whose batches these describe.
    pub node: usize,
    /// Those of its batches, hidden ones too. The other lists are positions in this one.
    pub columns: Vec<ColumnProperties>,
    /// The columns of the logical plan.
    pub visible: Vec<usize>,
    /// Sorts the rows, and tells any two apart.
    pub order: Vec<OrderKey>,
    /// The columns under which a delete and an insert are an update.
    pub key: Option<Vec<usize>>,
    /// The arrival number of the record behind a row. It is carried only for the trace.
    pub arrival: Option<usize>,
    pub retracts: bool,
    /// Each record's changes come on their own and in order, however records are batched.
    pub keeps_record_boundaries: bool,
    /// The order starts with the arrival number.
    pub is_ordered_by_arrival: bool,
    /// The rows come from a table function, so `EMIT FINAL` waits for their windows.
    pub is_windowed: bool,
    /// It never has more than some number of rows.
    pub is_bounded: bool,
    /// How many branches of `UNION ALL` lead to it, with views expanded.
    pub branches: usize,
    /// The watermarks of the inputs that it depends on.
    pub input_watermarks: Vec<WatermarkId>,
}

impl PlanProperties {
    /// What holds of an operator that combines the rows of these. It has no columns yet.
    pub fn combining(all: &[Self]) -> Self {
        let mut input_watermarks = Vec::new();
        for watermark in all.iter().flat_map(|input| &input.input_watermarks) {
            if !input_watermarks.contains(watermark) {
                input_watermarks.push(*watermark);
            }
        }
        Self {
            retracts: all.iter().any(|input| input.retracts),
            is_windowed: all.iter().any(|input| input.is_windowed),
            is_bounded: all.iter().all(|input| input.is_bounded),
            input_watermarks,
            ..Self::default()
        }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Adds a hidden column and returns its position.
    pub fn push(&mut self, column: ColumnProperties) -> usize {
        self.columns.push(column);
        self.width() - 1
    }

    /// Where some columns of the logical plan are.
    pub fn positions(&self, logical: &[usize]) -> Vec<usize> {
        logical.iter().map(|&column| self.visible[column]).collect()
    }

    /// The columns that tell any two rows apart.
    pub fn identity(&self) -> Vec<usize> {
        self.order.iter().map(|key| key.column).collect()
    }

    /// How to store its rows so that a retracted one is found.
    pub fn store(&self) -> StoreSpec {
        StoreSpec { width: self.width(), lookup: self.retracts.then(|| self.identity()) }
    }

    /// Whether the rows so far are always the start of the final result, in its order.
    pub fn is_append_only(&self) -> bool {
        !self.retracts && self.keeps_record_boundaries && self.is_ordered_by_arrival
    }

    /// The columns that show soonest that a row is final.
    pub fn finality(&self) -> Vec<EvictionWatermark> {
        self.finality_among(&mut (0..self.width()))
    }

    /// The best column of `key` for that, by its position in `key`.
    pub fn eviction_by(&self, key: &[usize]) -> Option<EvictionWatermark> {
        let best = *self.finality_among(&mut key.iter().copied()).first()?;
        let column = key.iter().position(|&column| column == best.column)?;
        Some(EvictionWatermark { column, ..best })
    }

    fn finality_among(&self, columns: &mut dyn Iterator<Item = usize>) -> Vec<EvictionWatermark> {
        let mut found: Vec<EvictionWatermark> = Vec::new();
        for column in columns {
            if let Some(watermark) = self.columns[column].strict_watermark() {
                found.push(EvictionWatermark { column, watermark });
            }
        }
        // Any bound of a window comes before a plain time.
        let rank = |found: &EvictionWatermark| {
            let bound = self.columns[found.column].window_bound;
            (bound.is_none(), bound)
        };
        let best = found.iter().map(rank).min();
        found.retain(|found| Some(rank(found)) == best);
        found
    }

    /// Drops the watermarks of all columns but `kept`.
    pub fn keep_watermarks(&mut self, kept: &[usize]) {
        for (position, column) in self.columns.iter_mut().enumerate() {
            if !kept.contains(&position) {
                column.watermark = None;
            }
        }
    }

    /// Every column that something downstream may need, whether it is visible or not.
    pub fn required_columns(&self) -> Vec<usize> {
        let mut required = self.identity();
        required.extend(self.key.iter().flatten().chain(&self.arrival));
        required.extend(self.finality().iter().map(|found| found.column));
        required
    }
}
