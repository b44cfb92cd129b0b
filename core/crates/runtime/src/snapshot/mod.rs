//! Snapshots: the state between two transactions, in a form that later releases read.
//!
//! A snapshot is a set of *tables* of typed values. Each belongs to a *step* of the script, and each
//! column has a label that says what it holds, so nothing in it depends on node numbers, slots, pool
//! entries or hashes. `docs/stored.md` defines the format. **Every name of a step, table or column
//! is part of it:** a release that changes one, or needs another column, must still read the old.
//!
//! ```text
//! layout           names the steps of a plan, and labels their columns
//! step             what an operator saves to and restores from
//! writer, reader   tables to bytes and back; `encoding` does so for one column
//! ```
//!
//! An operator saves only what it can't work out again. To restore, it takes those rows through its
//! own insertion code and is then flushed, with its output discarded.
//!
//! The reader checks every value against its type, but can't check that two operators agree. So in a
//! restored engine an operator may be sent any rows of the right types, such as the retraction of a
//! row that it never had. It may then emit nonsense, but must not panic or loop.

mod columns;
mod encoding;
mod layout;
mod reader;
mod step;
mod writer;

pub use columns::Column;
pub(crate) use layout::{Layout, PlanLayout, Step};
pub use reader::{Reader, damaged};
pub(crate) use step::{Restorer, Saver};
use tumblehop_diagnostics::Result;
pub use writer::Writer;

const MAGIC: &[u8] = b"tumblehop snapshot\n";
const VERSION: u128 = 1;

/// Every operator must say how it is saved. `save` starts by taking `self` apart without `..`, so
/// that a new field does not compile until it is saved or passed over with a reason.
pub(crate) trait Snapshot {
    /// Called after a flush.
    fn save(&self, saver: &mut Saver);

    /// Called on a new operator, after those before it have been restored and flushed.
    fn restore(&mut self, restorer: &mut Restorer) -> Result<()>;
}

/// Implements [`Snapshot`] for an operator whose fields, which must all be listed, hold nothing
/// after a flush that a flush would not bring back.
macro_rules! saves_nothing {
    ($operator:ident { $($field:tt),* }) => {
        impl $crate::snapshot::Snapshot for $operator {
            fn save(&self, _: &mut $crate::snapshot::Saver) {
                let Self { $($field: _),* } = self;
            }

            fn restore(
                &mut self,
                _: &mut $crate::snapshot::Restorer,
            ) -> tumblehop_diagnostics::Result<()> {
                Ok(())
            }
        }
    };
}
pub(crate) use saves_nothing;
