//! The settings that say how to read a time whose text or number does not say it all.

/// Which comes first in `3/4/2026`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// What a number counts when it stands for a timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EpochUnit {
    Seconds,
    Millis,
    Micros,
    Nanos,
}

/// A script's `epoch_unit` and `date_order`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spelling {
    pub epoch_unit: Option<EpochUnit>,
    pub date_order: Option<DateOrder>,
}
