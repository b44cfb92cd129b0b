//! Laws of frames.
