//! TUMBLE, HOP, CUMULATE and SESSION as plain arithmetic.
//!
//! Times and lengths are integers in any one unit. Windows are aligned to time 0, hold their start
//! and not their end, and work before time 0 as after it. [`LiveWindows`] builds them a row at
//! a time.
//!
//! ```
//! use tumblehop::window::{Fixed, Session, Window};
//!
//! // Five minutes long, a new one every two.
//! let hop = Fixed::hop(2, 5)?;
//! let windows: Vec<_> = hop.windows(7).collect();
//! assert_eq!(windows, [Window { start: 4, end: 9 }, Window { start: 6, end: 11 }]);
//!
//! // Ten quiet minutes end a session.
//! let sessions = Session::new(10)?.windows([13, 0, 4, 23]);
//! assert_eq!(sessions, [Window { start: 0, end: 23 }, Window { start: 23, end: 33 }]);
//! # Ok::<(), tumblehop::Diagnostic>(())
//! ```

mod bounds;
mod fixed;
mod live;
mod session;

#[doc(hidden)]
pub use bounds::positive;
pub use bounds::{MAX, Window};
pub use fixed::Fixed;
#[doc(hidden)]
pub use live::DenseLiveWindows;
pub use live::{Inserted, LiveWindows, WindowRows};
pub use session::Session;
