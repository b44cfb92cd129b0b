//! What becomes of partitions, idleness, allowed lateness and emit policies in Flink.

use tumblehop_plan::{EmitPolicy, NodeId, Relation};
use tumblehop_windows::time::MILLISECOND;

use crate::differences::{Difference, NOT_FINAL};
use crate::select::Select;
use crate::writer::Writer;

const PARTITIONS: Difference = Difference(
    "Flink has a watermark for each partition of the source, not for each value of PER.",
    "Write the rows so that each value of those columns has a Kafka partition of its own.",
);
const ONE_IDLE_TIMEOUT: Difference = Difference(
    "Flink's idle timeout holds for every input, so all get the longest IDLE.",
    "With Kafka, give each table its own 'scan.watermark.idle-timeout'.",
);
const ALLOWED_LATENESS: Difference = Difference(
    "Flink SQL has no allowed lateness, so it is added to the watermark's delay. The same rows count.",
    "For a result on time and its corrections, use the DataStream API.",
);
const NO_EARLY_RESULTS: Difference = Difference(
    "Flink SQL has no EMIT EVERY or EMIT ON TIME. It gives a window's rows once, when the window is \
     final, and other rows at each change.",
    "CUMULATE gives early results.",
);

impl Writer<'_> {
    /// Notes what the current node, if it is an input, says of its watermark that Flink can't.
    pub fn note_watermark_clauses(&mut self) {
        let Relation::Input(input) = self.plan.nodes[self.node].relation else { return };
        let input = &self.plan.inputs[input];
        let Some(strategy) = &input.watermark else { return };
        if !strategy.per.is_empty() {
            self.note(&PARTITIONS, input.span);
        }
        if strategy.idle != self.idle_timeout() {
            self.note(&ONE_IDLE_TIMEOUT, input.span);
        }
        if strategy.allowed_lateness > 0 {
            self.note(&ALLOWED_LATENESS, input.span);
        }
    }

    fn idle_timeout(&self) -> Option<i64> {
        self.plan.inputs.iter().filter_map(|input| input.watermark.as_ref()?.idle).max()
    }

    /// The statement that sets the idle timeout, if the script has one.
    pub fn idle_setting(&self) -> Option<String> {
        // Rounded up, since a timeout of zero means none.
        let millis = (self.idle_timeout()? + MILLISECOND - 1) / MILLISECOND;
        Some(format!("SET 'table.exec.source.idle-timeout' = '{millis} ms';"))
    }

    pub fn emit(&mut self, from: NodeId, policy: EmitPolicy) -> Select {
        let select = self.source(from);
        if policy != EmitPolicy::FINAL {
            self.note(&NO_EARLY_RESULTS, self.span());
        } else if select.updates {
            self.note(&NOT_FINAL, self.span());
        }
        Select { has_early_results: false, ..select }
    }
}
