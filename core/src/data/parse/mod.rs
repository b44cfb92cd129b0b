//! Text to values. Data, literals and `CAST` all read text here, so they agree.

mod interval;
mod number;
mod scanner;
mod timestamp;

pub use interval::{IntervalFault, interval, interval_in, unit};
pub use number::{bigint, boolean, decimal, double};
pub(super) use scanner::Scanner;
pub(super) use timestamp::Parts;
pub use timestamp::{TimeFault, date_order, timestamp};

pub use super::calendar::Unit;
