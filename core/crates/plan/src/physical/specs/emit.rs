//! The parameters of the operator that holds changes back.

use tumblehop_diagnostics::prelude::*;

use super::{EvictionWatermark, HeldWatermark, StoreSpec};
use crate::logical::EmitPolicy;

#[derive(Clone, Debug)]
pub struct EmitSpec {
    pub policy: EmitPolicy,
    /// Its lookup is the key, if there is one, so that both halves of an update leave together.
    pub store: StoreSpec,
    /// A change is emitted as soon as one of these columns is behind its watermark.
    pub emit_when: Vec<EvictionWatermark>,
    /// The further columns that make a retraction due. Their watermarks imply one of the others only
    /// for rows that still exist: a session that is gone may start before every open one, and yet
    /// end after the watermark.
    pub also_retract_when: Vec<EvictionWatermark>,
    /// The columns of `emit_when`, with the watermarks that make a row final. They differ under `ON TIME`.
    pub final_when: Vec<EvictionWatermark>,
    /// A row with NULL in this column is never retracted, so it is emitted at once.
    pub retractable_if: Option<usize>,
    pub held: Vec<HeldWatermark>,
    /// Whether updates may move a row that was shown early to on time and back. That takes the early
    /// version away, so what shows depends on every version of the row.
    pub needs_single_records: bool,
    /// Whether the script has no such `EMIT`, and this only saves the next operator work.
    pub is_deferral: bool,
    /// The outputs that depend on it, if the trace shows it.
    pub traced_outputs: Option<Vec<usize>>,
}
