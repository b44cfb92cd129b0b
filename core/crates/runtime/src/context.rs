//! What all the operators of one engine share.

use tumblehop_data::{Batch, Pool};
use tumblehop_diagnostics::Limits;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr as expr;
use tumblehop_plan::physical::{EvictionWatermark, WatermarkId};

use super::Config;
use crate::trace::Recorder;

/// A watermark or clock that has not been set: before every time.
pub const UNSET: i64 = i64::MIN;

/// A record whose windows were all final when it came.
pub struct LateRow {
    pub record: usize,
    /// The watermark that it missed.
    pub watermark: i64,
}

pub struct Context {
    pub values: expr::Context,
    /// By [`WatermarkId`].
    pub watermarks: Vec<i64>,
    /// For the expressions that watermarks go through, so that those draw no warning.
    pub watermark_values: expr::Context,
    pub clock: i64,
    /// Nothing comes after this step, so no operator needs to remember what it emits.
    pub is_ending: bool,
    /// Whether the state came from a snapshot, and so operators can't be trusted to agree.
    pub is_restored: bool,
    /// The position in its batch of the record that per-record nodes are taking.
    pub record: usize,
    /// The records of this batch that window operators have dropped, in order.
    pub late_rows: Vec<LateRow>,
    /// The pairs of rows that joins have compared in this transaction.
    pub pairs: u64,
    pub limits: Limits,
    pub recorder: Recorder,
}

impl Context {
    pub fn new(pool: Pool, config: &Config, watermarks: usize) -> Self {
        let (limits, recorder) = (config.limits, Recorder::new(config.trace));
        let mut values = expr::Context::new(pool, config.zones);
        values.date_order = config.date_order;
        // The pool's text is one allocation, which doubles as it grows.
        values.pool_limit = usize::try_from(limits.memory_bytes / 4).unwrap_or(usize::MAX);
        Self {
            values,
            watermarks: vec![UNSET; watermarks],
            watermark_values: expr::Context::new(Pool::default(), config.zones),
            clock: UNSET,
            is_ending: false,
            is_restored: false,
            record: 0,
            late_rows: Vec::new(),
            pairs: 0,
            limits,
            recorder,
        }
    }

    #[inline]
    pub fn pool(&self) -> &Pool {
        &self.values.pool
    }

    #[inline]
    pub fn pool_mut(&mut self) -> &mut Pool {
        &mut self.values.pool
    }

    /// Reports the current record as late. If several operators drop it, the last one's watermark stands.
    pub fn drop_late_row(&mut self, watermark: i64) {
        self.late_rows.pop_if(|late| late.record == self.record);
        self.late_rows.push(LateRow { record: self.record, watermark });
    }

    #[inline]
    pub fn watermark(&self, id: WatermarkId) -> i64 {
        self.watermarks[id.0]
    }

    /// Moves a watermark to `time`, unless it is past that.
    #[inline]
    pub fn raise_watermark(&mut self, id: WatermarkId, time: i64) {
        self.watermarks[id.0] = self.watermarks[id.0].max(time);
    }

    /// The value of its column before which rows are final. Without a watermark, none are.
    #[inline]
    pub fn final_before(&self, eviction: Option<EvictionWatermark>) -> i64 {
        eviction.map_or(UNSET, |eviction| self.watermark(eviction.watermark))
    }

    /// Checks, before an operator that multiplies rows adds `more` to `out`, that they will fit.
    pub fn check_room(&self, out: &Batch, more: u64) -> Result<()> {
        // A third, because the next operators copy them and lists grow by doubling.
        let bytes = (out.len() as u64 + more).saturating_mul(8 * out.columns.len() as u64 + 1);
        if bytes > self.limits.memory_bytes / 3 { Err(self.out_of_memory()) } else { Ok(()) }
    }

    /// Whether text of this length may be built. If not, the step fails when the operator returns.
    pub fn has_room_for_text(&mut self, length: usize) -> bool {
        self.values.is_exhausted |= self.pool().bytes() + length > self.values.pool_limit;
        !self.values.is_exhausted
    }

    #[inline]
    pub fn check_text(&self) -> Result<()> {
        if self.values.is_exhausted { Err(self.out_of_memory()) } else { Ok(()) }
    }

    pub fn out_of_memory(&self) -> Diagnostic {
        let limit = self.limits.memory_bytes;
        let message = format!("The query needs more memory than its limit of {limit} bytes.");
        let advice = "Narrow it with WHERE, a join condition, a watermark or KEEP";
        self.limits.exceeded(Setting::MemoryBytes, message, advice)
    }

    /// Checks that joins may compare `more` pairs of rows in this transaction.
    #[inline]
    pub fn check_join_pairs(&self, more: u64) -> Result<()> {
        let limit = self.limits.join_pairs;
        if self.pairs + more <= limit {
            return Ok(());
        }
        let message = format!("The join compares more pairs of rows than the limit of {limit}.");
        Err(self.limits.exceeded(
            Setting::JoinPairs,
            message,
            "Join on equal keys that fewer rows share",
        ))
    }
}
