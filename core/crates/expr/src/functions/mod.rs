//! The functions and operators, a table for each topic, each with its kernels below it.

mod arithmetic;
mod conversion;
mod dates;
mod fields;
mod formats;
mod like;
mod logic;
mod maths;
mod prelude;
mod text;
mod zones;

use super::{Description, Function};
pub(crate) use conversion::{WHOLE, WIDEN, conversion};

macro_rules! topics {
    ($($topic:ident),+) => {
        pub(crate) static TABLES: &[&[Function]] = &[$($topic::TABLE),+];
        pub(crate) static DESCRIPTIONS: &[&[Description]] = &[$($topic::DESCRIPTIONS),+];
    };
}

topics!(logic, conversion, arithmetic, maths, text, like, dates, zones, fields, formats);
