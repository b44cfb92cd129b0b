//! Laws of joins on time.
