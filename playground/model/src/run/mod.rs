//! Runs one script over a document's rows: once with the trace, and again as far as playback has come.

mod cascade;
mod job;
mod key_filter;
mod lineage;
mod places;
mod player;
mod traced;

pub use job::{Host, Job};
pub use lineage::Origin;
pub use places::{Place, described_input};
pub use player::{Line, RowChange, Snapshot, fingerprint};
pub use traced::{Attempt, Run};
