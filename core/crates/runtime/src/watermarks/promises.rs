//! In a debug build, checks that no node emits a change behind a watermark that it has passed on.

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{EvictionWatermark, PlanProperties};

use crate::context::{Context, UNSET};

/// Each strict watermark of a node, as it stood after the node's last flush.
pub struct Promises(Vec<(EvictionWatermark, i64)>);

impl Promises {
    pub fn new(properties: &PlanProperties) -> Self {
        let columns = properties.columns.iter().enumerate().filter(|_| cfg!(debug_assertions));
        let promises = columns.filter_map(|(column, properties)| {
            Some((EvictionWatermark { column, watermark: properties.strict_watermark()? }, UNSET))
        });
        Self(promises.collect())
    }

    /// `out` is what the node has just emitted.
    #[inline]
    pub fn check(&mut self, out: &Batch, has_flushed: bool, cx: &Context) {
        if !cfg!(debug_assertions) || cx.is_restored {
            return;
        }
        for (EvictionWatermark { column, watermark }, promised) in &mut self.0 {
            let behind = out.columns[*column].iter().find(|it| !it.is_null() && it.0 < *promised);
            assert!(behind.is_none(), "{behind:?} in column {column} is behind {promised}");
            if has_flushed {
                assert!(cx.watermark(*watermark) >= *promised, "a watermark has gone back");
                *promised = cx.watermark(*watermark);
            }
        }
    }
}
