//! The functions and operators, a table for each topic, each with its kernels below it.

mod arithmetic;
mod conversion;
mod dates;
mod fields;
mod formats;
mod like;
mod logic;
mod maths;
mod text;

pub(super) use conversion::{WHOLE, WIDEN, conversion};

use super::{Description, Function};

macro_rules! topics {
    ($($topic:ident),+) => {
        pub(super) static TABLES: &[&[Function]] = &[$($topic::TABLE),+];
        pub(super) static DESCRIPTIONS: &[&[Description]] = &[$($topic::DESCRIPTIONS),+];
    };
}

topics!(logic, conversion, arithmetic, maths, text, like, dates, fields, formats);

/// What every table needs.
mod prelude {
    pub(super) use crate::data::{Cell, Type, Value};
    pub(super) use crate::expr::Expr;
    pub(super) use crate::expr::kernel::Kernel::*;
    pub(super) use crate::expr::kernel::*;
    pub(super) use crate::expr::table::{Draft, table};
    pub(super) use crate::prelude::*;
}
