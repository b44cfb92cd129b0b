//! What the trace says about `OVER`.

/// An `OVER` in the script.
#[derive(Clone, Debug)]
pub enum FrameStage {}

#[derive(Clone, Debug, PartialEq)]
pub enum FrameEvent {}
