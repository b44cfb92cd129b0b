//! What an input's supplied rows show about the rows that the cluster will see.

use std::collections::HashSet;

use tumblehop_data::{Operation, Value};
use tumblehop_diagnostics::Result;
use tumblehop_driver::CheckedScript;
use tumblehop_plan::Input;
use tumblehop_windows::time::MILLISECOND;

use crate::formats::Layout;

/// Flink compiles the rows of a `VALUES` into code, and slows to a halt on many more.
pub const MAX_EMBEDDED_ROWS: usize = 2_000;

#[derive(Default)]
pub struct Sample {
    pub count: usize,
    /// The first rows, if they are to be embedded in the script.
    pub rows: Vec<Vec<Value>>,
    /// By stored column.
    pub has_null: Vec<bool>,
    pub has_microseconds: Vec<bool>,
    /// Whether some record does not simply add a row: it updates, deletes or breaks the key.
    pub has_changes: bool,
    /// Empty for rows that are embedded in the script, which Flink writes in its own way.
    pub layout: Layout,
}

impl Sample {
    pub fn read(
        checked: &mut CheckedScript,
        at: usize,
        input: &Input,
        embeds_rows: bool,
    ) -> Result<Self> {
        let none = vec![false; input.columns.len()];
        let layout =
            if embeds_rows { Layout::empty(input) } else { Layout::scan(checked, at, input)? };
        let mut sample =
            Self { has_null: none.clone(), has_microseconds: none, layout, ..Self::default() };
        let mut keys = HashSet::new();
        // Computed columns are not among the rows.
        let checks_key = input.key.iter().max().is_some_and(|&last| last < input.columns.len());
        checked.read(at, &mut |operation, row| {
            let key = || input.key.iter().map(|&column| &row[column]);
            let has_key = !checks_key || key().all(|value| *value != Value::Null);
            let is_new = !checks_key
                || (has_key && keys.insert(key().map(Value::to_string).collect::<Vec<_>>()));
            match operation {
                Operation::Delete | Operation::SafeDelete if input.is_stream => return,
                Operation::Update if input.is_stream => {}
                Operation::Insert | Operation::Upsert if is_new => {}
                Operation::Upsert if input.is_history && has_key => {}
                _ => sample.has_changes = true,
            }
            sample.add(row, embeds_rows);
        })?;
        Ok(sample)
    }

    fn add(&mut self, row: Vec<Value>, embeds_rows: bool) {
        for (column, value) in row.iter().enumerate() {
            self.has_null[column] |= *value == Value::Null;
            self.has_microseconds[column] |=
                matches!(value, Value::Timestamp(time) if time % MILLISECOND != 0);
        }
        self.count += 1;
        if embeds_rows && self.count <= MAX_EMBEDDED_ROWS {
            self.rows.push(row);
        }
    }
}
