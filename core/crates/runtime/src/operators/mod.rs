//! The operators, one a file. Each takes batches of changes and gives the changes of its result.
//!
//! Every relation has an *order*: columns, often hidden, that sort its rows and tell any two apart.
//! That is how an operator finds a row that is taken back, and how ties fall the same way however
//! rows were batched.

pub mod aggregate;
pub mod assign;
pub mod emit_final;
pub mod filter;
pub mod fixed_aggregate;
pub mod join;
pub mod net;
pub mod over;
pub mod project;
pub mod results;
pub mod retain;
pub mod retain_inserts;
pub mod session_aggregate;
pub mod session_rows;
pub mod sessions;
mod slices;
mod slide;
pub mod stream;
pub mod union;
pub mod values;
pub mod window_marks;
mod window_rows;

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;

use super::context::Context;
use super::state::StateVisitor;

pub trait Operator {
    /// Takes changes from its source number `side`. It may hold back what they lead to.
    fn absorb(
        &mut self,
        side: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()>;

    /// Does a piece of the work that it has put off, and says whether more is left. Called before
    /// a flush until none is.
    fn catch_up(&mut self, _out: &mut Batch, _cx: &mut Context) -> Result<bool> {
        Ok(false)
    }

    /// Gives the net of what it held back, and then frees what the watermark has passed.
    ///
    /// Called once a call, so many rows cost only their net change; and after every step if
    /// something downstream depends on the history of changes, as a `KEEP` does.
    fn flush(&mut self, _out: &mut Batch, _cx: &mut Context) -> Result<()> {
        Ok(())
    }

    /// When the clock will next change its result.
    fn next_expiry(&self) -> Option<i64> {
        None
    }

    /// The clock has reached some operator's expiry.
    fn expire(&mut self, _out: &mut Batch, _cx: &mut Context) {}

    /// Shows all that it holds from one step to the next.
    fn visit_state(&self, _audit: &mut StateVisitor) {}
}
