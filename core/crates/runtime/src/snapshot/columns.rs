//! The columns of a snapshot's tables, and the names by which tables and columns are found.

use core::ops::RangeInclusive;

use tumblehop_data::{Pool, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::time::{DAY, EARLIEST, LATEST, LONGEST, LONGEST_IN_MONTHS};

use crate::state::entry_or_default;

/// No run counts this far, and a count that starts here does not overflow.
const MOST_COUNTED: i64 = 1 << 53;

#[derive(Clone, Debug)]
pub struct Column {
    /// What it holds. Letter case is of no account.
    pub label: String,
    pub ty: Type,
    /// Whether its values are never NULL or negative.
    pub is_count: bool,
}

impl Column {
    pub fn new(label: &str, ty: Type) -> Self {
        Self { label: label.into(), ty, is_count: false }
    }

    pub fn count(label: &str) -> Self {
        Self { is_count: true, ..Self::new(label, Type::BigInt) }
    }

    /// The values that it may have, if they are integers.
    pub(super) fn range(&self) -> Option<RangeInclusive<i128>> {
        // Watermarks and the bounds of windows may lie outside the range of time.
        let (earliest, latest) = (EARLIEST - 2 * LONGEST, LATEST + 2 * LONGEST);
        let (least, most) = match self.ty {
            _ if self.is_count => (0, MOST_COUNTED),
            Type::Null => (1, 0),
            Type::Boolean => (0, 1),
            Type::BigInt => (i64::MIN, i64::MAX),
            Type::Decimal { .. } => return Some(1 - 10i128.pow(38)..=10i128.pow(38) - 1),
            Type::Date => (earliest / DAY, latest / DAY),
            Type::Timestamp => (earliest, latest),
            Type::Interval => (-2 * LONGEST, 2 * LONGEST),
            Type::Months => (-LONGEST_IN_MONTHS, LONGEST_IN_MONTHS),
            _ => return None,
        };
        Some(least.into()..=most.into())
    }
}

/// Numbers names densely from 0. A pool does that already, so the wasm needs no other map.
#[derive(Default)]
pub(super) struct Names {
    pool: Pool,
    /// By number, how often it has been made unique.
    uses: Vec<u32>,
}

impl Names {
    pub fn number(&mut self, name: &str) -> u32 {
        self.pool.intern(name).entry().unwrap_or_default()
    }

    /// `name` as it is stored: in lower case, and from its second use on with the number of that.
    pub fn unique(&mut self, name: &str) -> String {
        let name = name.to_ascii_lowercase();
        let number = self.number(&name);
        let uses = entry_or_default(&mut self.uses, number);
        *uses += 1;
        if *uses == 1 {
            name
        } else {
            self.unique(&format!("{name} #{}", self.uses[number as usize]))
        }
    }

    /// The name of a step's table.
    pub fn table(&mut self, step: &str, part: &str) -> String {
        self.unique(&format!("{step}: {part}"))
    }
}
