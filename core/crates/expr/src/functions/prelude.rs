//! The imports that every table of functions needs.

pub(crate) use crate::Expr;
pub(crate) use crate::kernel::Kernel::*;
pub(crate) use crate::kernel::*;
pub(crate) use crate::monotonic::Monotonicity::{self, *};
pub(crate) use crate::table::table;
pub(crate) use crate::tree::PendingCall;
pub(crate) use tumblehop_data::{Cell, Type, Value};
pub(crate) use tumblehop_diagnostics::prelude::*;
