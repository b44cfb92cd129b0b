//! Describes `OVER` and top-N.

use tumblehop_data::OrderKey;
use tumblehop_diagnostics::prelude::*;

use super::describe::{Describe, Growth, Names, clause, until};
use super::growth::missing_watermark;
use crate::physical::properties::PlanProperties;
use crate::physical::specs::{
    Boundary, FrameAggregation, FrameSpec, OverSpec, PartitionSpec, TopNSpec,
};

const ALL_ARE_KEPT: &str = "No partition of this OVER or ORDER BY is ever final, so all are kept.";

impl PartitionSpec {
    fn title(&self, what: &str, is_mirrored: bool, names: &Names) -> String {
        let written = |key: &OrderKey| if is_mirrored { key.reversed() } else { *key };
        let order: Vec<OrderKey> = self.order[..self.peer_keys].iter().map(written).collect();
        let input = names.inputs[0];
        [what, &clause(" by", input.order(&order)), &clause(" for each", input.list(&self.keys))]
            .concat()
    }

    fn state(&self, rows: &str, names: &Names) -> String {
        format!("{rows} of each partition{}", until(self.eviction, &self.keys, names.inputs[0]))
    }
}

impl Describe for OverSpec {
    fn title(&self, names: &Names) -> String {
        self.partitions.title("OVER", self.is_mirrored, names)
    }

    fn state(&self, names: &Names) -> String {
        let rows = match self.time_order {
            Some(_) => "the rows that may still change or be read,",
            None => "the rows",
        };
        self.partitions.state(rows, names)
    }

    fn growth(&self, inputs: &[&PlanProperties]) -> Option<Growth> {
        let PartitionSpec { keys, eviction: None, .. } = &self.partitions else { return None };
        let Some(time_order) = &self.time_order else {
            return Some(Growth::new(ALL_ARE_KEPT, self.why_no_row_is_final(inputs[0])));
        };
        let keeps_every_value = |frame: &FrameSpec| {
            frame.start == Boundary::Unbounded && frame.aggregation != FrameAggregation::Partials
        };
        if self.frames.iter().any(keeps_every_value) {
            return Some(Growth::new(
                "A running percentile, DISTINCT or list keeps the values of all rows so far.",
                "Give its frame a start, as in ROWS 99 PRECEDING, or partition by a window.",
            ));
        }
        let mut reaches = time_order.retains.iter().chain(&self.looks_ahead);
        let counts_rows = reaches.any(|reach| reach.time_offset().is_none());
        (!keys.is_empty() && (counts_rows || time_order.retains_previous)).then(|| {
            Growth::new(
                "This OVER keeps the last rows of every key for ever, since the next row may read them.",
                "That is bounded if the keys are. Otherwise partition by a window or a DATE_TRUNC of the time too, or use a RANGE of fixed length.",
            )
        })
    }
}

impl OverSpec {
    fn why_no_row_is_final(&self, input: &PlanProperties) -> &'static str {
        let PartitionSpec { keys, order, peer_keys, .. } = &self.partitions;
        let first = order[..*peer_keys].first();
        let Some(time) = first.filter(|key| input.columns[key.column].strict_watermark().is_some())
        else {
            let columns: Vec<usize> =
                keys.iter().copied().chain(first.map(|key| key.column)).collect();
            return missing_watermark(input, &columns);
        };
        if time.descending || self.looks_ahead.contains(&Boundary::Unbounded) || !time.nulls_first {
            "The time has a watermark, but a function here reads later rows without limit. Bound its frame, order by the time ascending, or partition by a window."
        } else {
            "The time has a watermark, but the frame can reach rows with a NULL time, which are never late. Remove NULLS FIRST or NULLS LAST."
        }
    }
}

impl Describe for TopNSpec {
    fn title(&self, names: &Names) -> String {
        let what = match (self.range.start, self.range.end) {
            (1, end) if end < u64::MAX => format!("Top {}", end - 1),
            (start, u64::MAX) => format!("Rows from {start} on"),
            (start, end) => format!("Rows {start} to {}", end - 1),
        };
        self.partitions.title(&what, false, names)
    }

    fn state(&self, names: &Names) -> String {
        let rows = match self.most_rows() {
            Some(most) => format!("the top {most}"),
            None if self.keeps_only_the_top() => format!("the top {} and ties", self.range.end - 1),
            None => "the rows".into(),
        };
        self.partitions.state(&rows, names)
    }

    fn growth(&self, inputs: &[&PlanProperties]) -> Option<Growth> {
        let PartitionSpec { keys, eviction: None, .. } = &self.partitions else { return None };
        let is_bounded =
            self.most_rows().is_some() || (self.keeps_only_the_top() && self.time.is_some());
        if is_bounded && keys.is_empty() {
            return None;
        }
        let message = match self.keeps_only_the_top() {
            true if keys.is_empty() => "This top-N keeps all the rows that tie for its ranks.",
            true => {
                "No partition of this top-N is ever final, so the top rows of every key are kept."
            }
            false => ALL_ARE_KEPT,
        };
        Some(Growth::new(message, missing_watermark(inputs[0], keys)))
    }
}

impl TopNSpec {
    fn keeps_only_the_top(&self) -> bool {
        (self.discards_losers || self.time.is_some()) && self.range.end < u64::MAX
    }
}
