//! What the trace says about joins.

/// A join in the script.
#[derive(Clone, Debug)]
pub enum JoinStage {}

#[derive(Clone, Debug, PartialEq)]
pub enum JoinEvent {}
