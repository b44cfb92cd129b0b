//! The inputs of a script.

use tumblehop_data::Field;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::{Keep, WatermarkStrategy};

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub columns: Vec<Field>,
    /// Columns that the engine computes from `columns` as each row arrives. They follow those in
    /// the input's node, and the positions below may be theirs. They may read [`Self::PROCTIME`].
    pub computed: Vec<(String, Expr)>,
    /// The primary key; empty for an input that only takes inserts.
    pub key: Vec<usize>,
    /// A CCL stream: an update is an insert, and a delete is dropped.
    pub is_stream: bool,
    /// Whether `FOR SYSTEM_TIME AS OF` reads it. Each upsert then adds a version, at the time in the
    /// watermark's column, and the input's rows are the newest version of each key.
    pub is_history: bool,
    /// The input's own `KEEP`. The engine applies it: the plan has no node for it.
    pub keep: Option<Keep>,
    pub watermark: Option<WatermarkStrategy>,
    pub span: Span,
}

impl Input {
    /// The position at which a computed column reads the clock. No real column is there.
    pub const PROCTIME: usize = 1 << 26;

    /// Whether any computed column does.
    pub fn reads_clock(&self) -> bool {
        self.computed.iter().any(|(_, expr)| expr.reads(&|column| column == Self::PROCTIME))
    }

    /// Whether this column of the input's node is just `PROCTIME()`.
    pub fn is_proctime(&self, column: usize) -> bool {
        let computed = column.checked_sub(self.columns.len()).and_then(|at| self.computed.get(at));
        computed.is_some_and(|(_, expr)| expr.as_column() == Some(Self::PROCTIME))
    }
}
