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

use super::{Description, Function};
pub(crate) use conversion::{WHOLE, WIDEN, conversion};

macro_rules! topics {
    ($($topic:ident),+) => {
        pub(crate) static TABLES: &[&[Function]] = &[$($topic::TABLE),+];
        pub(crate) static DESCRIPTIONS: &[&[Description]] = &[$($topic::DESCRIPTIONS),+];
    };
}

topics!(logic, conversion, arithmetic, maths, text, like, dates, fields, formats);

/// What every table needs.
mod prelude {
    pub(crate) use crate::Expr;
    pub(crate) use crate::kernel::Kernel::*;
    pub(crate) use crate::kernel::*;
    pub(crate) use crate::table::{Draft, table};
    pub(crate) use tumblehop_data::{Cell, Type, Value};
    pub(crate) use tumblehop_diagnostics::prelude::*;
}
