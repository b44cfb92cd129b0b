//! Table functions.

use tumblehop_windows::window::{Fixed, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Windowing {
    Fixed(Fixed),
    Session(Session),
}

/// `GROUP BY … FILL`.
#[derive(Clone, Debug)]
pub enum Fill {}

/// `GENERATE_SERIES`.
#[derive(Clone, Debug)]
pub enum Series {}
