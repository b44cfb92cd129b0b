//! Function calls, and their `OVER`.

use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::FrameUnits;

use super::{Expr, Name, Order};

#[derive(Debug)]
pub struct Call {
    /// In capitals.
    pub name: Name,
    pub args: Vec<Expr>,
    /// `COUNT(*)`.
    pub star: bool,
    pub distinct: bool,
    pub ignore_nulls: bool,
    /// Inside the parentheses, or `WITHIN GROUP`.
    pub order: Vec<Order>,
    pub filter: Option<Expr>,
    pub over: Option<Over>,
}

#[derive(Debug, Default)]
pub struct Over {
    /// A name from the `WINDOW` clause.
    pub base: Option<Name>,
    pub partition: Vec<Expr>,
    pub order: Vec<Order>,
    pub frame: Option<Box<Frame>>,
}

#[derive(Debug)]
pub struct Frame {
    pub units: FrameUnits,
    pub start: FrameBound,
    pub end: FrameBound,
    pub span: Span,
}

#[derive(Debug)]
pub enum FrameBound {
    UnboundedPreceding,
    Preceding(Expr),
    CurrentRow,
    Following(Expr),
    UnboundedFollowing,
}
