//! What is known about the changes that a node emits.

use alloc::collections::BTreeMap;

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;

use super::specs::{EvictionWatermark, StoreSpec, WatermarkId};

/// Which bound of a window a column is. The earlier kinds show sooner that a window is final.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WindowBound {
    End,
    Time,
    Start,
}

impl WindowBound {
    /// In the order of the columns that a table function adds.
    pub const ALL: [Self; 3] = [Self::Start, Self::End, Self::Time];
}

#[derive(Clone, Copy, Debug)]
pub struct ColumnWatermark {
    pub id: WatermarkId,
    /// Whether no row is ever behind it. Under Flink's rule some may be, until a window aggregate.
    pub is_strict: bool,
    pub role: WatermarkRole,
}

/// Whether a row that is behind a watermark counts as final. It always does if the relation has no
/// column left with the other watermark that is named here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WatermarkRole {
    Decides,
    /// The row is then behind that one too, so only that need be watched.
    Implies(WatermarkId),
    /// The row waits for that one, as the rows of a table function wait for their window.
    WaitsFor(WatermarkId),
}

/// What took a column's watermark away. The `unbounded` note names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WatermarkLoss {
    Expression,
    Keep,
    Union,
    Join,
    History,
    Aggregate,
    Over,
    TableFunction,
    Emit,
    /// An arrival time in rows that may be retracted.
    Retraction,
    TemporalFilter,
}

#[derive(Clone, Copy, Debug)]
pub struct ColumnProperties {
    pub ty: Type,
    pub window_bound: Option<WindowBound>,
    pub watermark: Option<ColumnWatermark>,
    /// Set if it has no watermark, but comes from a column that had one.
    pub lost_watermark: Option<WatermarkLoss>,
    /// The input, and the column there, that it is a copy of.
    pub input_column: Option<(usize, usize)>,
    /// Whether it is `PROCTIME()`, or a copy of that.
    pub is_arrival_time: bool,
}

impl ColumnProperties {
    /// A column of which only the type is known.
    pub fn of(ty: Type) -> Self {
        Self {
            ty,
            window_bound: None,
            watermark: None,
            lost_watermark: None,
            input_column: None,
            is_arrival_time: false,
        }
    }

    /// A value that is computed from `sources`, in a way that keeps none of their watermarks.
    pub fn computed(ty: Type, sources: impl Iterator<Item = Self>, loss: WatermarkLoss) -> Self {
        let mut losses = sources.filter_map(|source| source.without_watermark(loss).lost_watermark);
        Self { lost_watermark: losses.next(), ..Self::of(ty) }
    }

    #[must_use]
    pub fn without_watermark(self, loss: WatermarkLoss) -> Self {
        let lost_watermark = self.watermark.map(|_| loss).or(self.lost_watermark);
        Self { watermark: None, lost_watermark, ..self }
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
    /// If set, a row with NULL in this column is never retracted. It lasts through projections and
    /// filters, and must be one of the `order`.
    pub retractable_if: Option<usize>,
    /// Each record's changes come on their own and in order, however records are batched.
    pub keeps_record_boundaries: bool,
    /// The order starts with the arrival number.
    pub is_ordered_by_arrival: bool,
    /// The rows come from a table function, so `EMIT FINAL` waits for their windows.
    pub is_windowed: bool,
    /// It never has more than some number of rows.
    pub is_bounded: bool,
    /// It reads no input, so all its rows are emitted before any record arrives.
    pub is_constant: bool,
    /// How many branches of `UNION ALL` lead to it, with views expanded.
    pub branches: usize,
    /// Whether some input that it depends on has a watermark.
    pub reads_watermarked_input: bool,
}

impl PlanProperties {
    /// What holds of an operator that combines the rows of these. It has no columns yet.
    pub fn combining(all: &[Self]) -> Self {
        Self {
            retracts: all.iter().any(|input| input.retracts),
            is_windowed: all.iter().any(|input| input.is_windowed),
            is_bounded: all.iter().all(|input| input.is_bounded),
            is_constant: all.iter().all(|input| input.is_constant),
            reads_watermarked_input: all.iter().any(|input| input.reads_watermarked_input),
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

    /// A row is final as soon as one of these columns is behind its watermark.
    pub fn finality(&self) -> Vec<EvictionWatermark> {
        self.finality_among(&mut (0..self.width()))
    }

    /// The column of `key` that shows soonest that a key is final, by its position in `key`.
    pub fn eviction_by(&self, key: &[usize]) -> Option<EvictionWatermark> {
        let best = *self.finality_among(&mut key.iter().copied()).first()?;
        let column = key.iter().position(|&column| column == best.column)?;
        Some(EvictionWatermark { column, ..best })
    }

    /// The same as [`finality`](Self::finality), if the relation had only `columns`.
    pub fn finality_among(
        &self,
        columns: &mut dyn Iterator<Item = usize>,
    ) -> Vec<EvictionWatermark> {
        // The first column with each watermark. Any other is a copy of it.
        let mut first_columns = BTreeMap::new();
        for column in columns {
            if let Some(watermark) = self.columns[column].strict_watermark() {
                first_columns.entry(watermark).or_insert(column);
            }
        }
        let mut found: Vec<EvictionWatermark> = Vec::new();
        // Any bound of a window comes before a plain time.
        let [start, end, time] = WindowBound::ALL.map(Some);
        for bound in [end, time, start, None] {
            for (&watermark, &column) in &first_columns {
                let properties = self.columns[column];
                let is_needed = match properties.watermark.map(|watermark| watermark.role) {
                    Some(WatermarkRole::Implies(other) | WatermarkRole::WaitsFor(other)) => {
                        !first_columns.contains_key(&other)
                    }
                    _ => true,
                };
                if is_needed && properties.window_bound == bound {
                    found.push(EvictionWatermark { column, watermark });
                }
            }
        }
        found
    }

    /// Drops the watermarks of all columns but `kept`.
    pub fn keep_watermarks(&mut self, kept: &[usize], loss: WatermarkLoss) {
        for (position, column) in self.columns.iter_mut().enumerate() {
            if !kept.contains(&position) {
                *column = column.without_watermark(loss);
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
