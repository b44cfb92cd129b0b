//! What is known about the changes that one operator gives.

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{EvictionWatermark, WatermarkId};
use tumblehop_windows::time::MILLISECOND;

use crate::state::KeyedRows;

/// Which bound of a window a column is. The earlier kinds tell sooner that a window is final.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bound {
    End,
    Time,
    Start { size: i64 },
}

impl Bound {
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

#[derive(Clone, Copy)]
pub struct Mark {
    pub watermark: WatermarkId,
    /// False under Flink's rule until a window aggregate, since late rows may still come.
    pub is_firm: bool,
    /// Shared by the bounds of the same windows, which become final together.
    pub family: usize,
}

#[derive(Clone, Copy)]
pub struct Column {
    pub ty: Type,
    pub bound: Option<Bound>,
    pub mark: Option<Mark>,
    /// The input and the column there that it is a copy of.
    pub source: Option<(usize, usize)>,
}

impl Column {
    pub fn of(ty: Type) -> Self {
        Self { ty, bound: None, mark: None, source: None }
    }

    pub fn firm(self) -> Option<WatermarkId> {
        self.mark.filter(|mark| mark.is_firm).map(|mark| mark.watermark)
    }
}

#[derive(Clone, Default)]
pub struct Flow {
    /// In the graph.
    pub node: usize,
    /// Those of its batches, hidden ones too. The other lists are positions in this one.
    pub columns: Vec<Column>,
    /// The columns that the plan knows of.
    pub visible: Vec<usize>,
    /// Sorts the rows, and tells any two apart.
    pub order: Vec<OrderKey>,
    pub key: Option<Vec<usize>>,
    /// The arrival number of the record behind a row. Kept only for the trace.
    pub origin: Option<usize>,
    pub retracts: bool,
    /// Each record's changes come on their own and in order, however records are batched.
    pub is_direct: bool,
    /// The order starts with the arrival number.
    pub is_by_arrival: bool,
    pub is_windowed: bool,
    /// It never holds more than some number of rows.
    pub is_bounded: bool,
    /// How many branches of `UNION ALL` lead to it, with views written out.
    pub branches: usize,
    /// The watermarks of the inputs behind it.
    pub inputs: Vec<WatermarkId>,
}

impl Flow {
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Adds a hidden column and returns its position.
    pub fn push(&mut self, column: Column) -> usize {
        self.columns.push(column);
        self.width() - 1
    }

    /// Where some of the visible columns are.
    pub fn places(&self, visible: &[usize]) -> Vec<usize> {
        visible.iter().map(|&position| self.visible[position]).collect()
    }

    pub fn identity(&self) -> Vec<usize> {
        self.order.iter().map(|key| key.column).collect()
    }

    /// How to find a row that is taken back; `None` if none ever is.
    pub fn lookup(&self) -> Option<Vec<usize>> {
        self.retracts.then(|| self.identity())
    }

    /// A store for its rows, with room for `more` columns.
    pub fn store(&self, more: usize, seed: u64) -> KeyedRows {
        KeyedRows::new(self.width() + more, self.lookup(), seed)
    }

    /// The columns, of `among`, that best tell when a row is final.
    pub fn due_among(&self, among: &[usize]) -> Vec<EvictionWatermark> {
        let due = |&column: &usize| {
            Some(EvictionWatermark { column, watermark: self.columns[column].firm()? })
        };
        let rank = |due: &EvictionWatermark| {
            (self.columns[due.column].bound.is_none(), self.columns[due.column].bound)
        };
        let best = among.iter().filter_map(due).map(|due| rank(&due)).min();
        among.iter().filter_map(due).filter(|due| Some(rank(due)) == best).collect()
    }

    pub fn due(&self) -> Vec<EvictionWatermark> {
        self.due_among(&(0..self.width()).collect::<Vec<_>>())
    }

    /// The best of `key` for that, as a position in `key`.
    pub fn due_part(&self, key: &[usize]) -> Option<(usize, WatermarkId)> {
        let due = *self.due_among(key).first()?;
        Some((key.iter().position(|&column| column == due.column)?, due.watermark))
    }

    /// Drops the watermarks of all columns but `kept`.
    pub fn keep_marks(&mut self, kept: &[usize]) {
        for (position, column) in self.columns.iter_mut().enumerate() {
            column.mark = column.mark.filter(|_| kept.contains(&position));
        }
    }

    /// Every column that something downstream may need, the visible ones aside.
    pub fn hidden(&self) -> Vec<usize> {
        let mut hidden = self.identity();
        hidden.extend(self.key.iter().flatten().chain(&self.origin));
        hidden.extend(self.due().iter().map(|due| due.column));
        hidden
    }

    /// The facts of an operator that mixes several flows' rows, with no columns yet.
    pub fn mixing(flows: &[Flow]) -> Self {
        let mut inputs = Vec::new();
        for &input in flows.iter().flat_map(|flow| &flow.inputs) {
            inputs.extend((!inputs.contains(&input)).then_some(input));
        }
        Self {
            retracts: flows.iter().any(|flow| flow.retracts),
            is_windowed: flows.iter().any(|flow| flow.is_windowed),
            is_bounded: flows.iter().all(|flow| flow.is_bounded),
            inputs,
            ..Self::default()
        }
    }
}
