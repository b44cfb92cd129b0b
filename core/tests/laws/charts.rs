//! Laws of windows for charts.
