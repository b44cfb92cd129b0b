//! Laws of aggregate functions.
