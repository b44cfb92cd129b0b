//! `UNION ALL`, which keeps Flink's time attribute only if every side has it in the same place.

use tumblehop_data::Type;
use tumblehop_plan::NodeId;

use crate::select::{Select, Stage};
use crate::writer::Writer;

impl Writer<'_> {
    pub(super) fn union(&mut self, nodes: &[NodeId]) -> Select {
        let fields = &self.plan.nodes[self.node].columns;
        let mut sides: Vec<Select> =
            nodes.iter().map(|&node| self.source_at(node, Stage::Over)).collect();
        let has_clock =
            self.usage[self.node].needs_clock && sides.iter().all(|side| side.clock.is_some());
        let is_clock =
            |side: &Select, at: usize| side.clock.as_ref() == Some(&side.columns[at].sql);
        let shared = (0..fields.len()).find(|&at| sides.iter().all(|side| is_clock(side, at)));
        for side in &mut sides {
            side.rename(fields.iter().map(|field| field.name.as_str()));
            // Flink refuses to unite a time attribute with a plain time, which a cast makes of it.
            for (at, column) in side.columns.iter_mut().enumerate() {
                if fields[at].ty == Type::Timestamp && shared != Some(at) {
                    column.sql = column.sql.cast("TIMESTAMP(6)");
                }
                column.role = None;
            }
            if let Some(clock) = side.clock.take().filter(|_| has_clock && shared.is_none()) {
                side.add("event_time", clock);
            }
        }

        let mut union = Select { stage: Stage::Limit, windows: None, ..sides.remove(0) };
        for mut side in sides {
            for (column, other) in union.columns.iter_mut().zip(&side.columns) {
                column.after_clock =
                    column.after_clock.filter(|after| Some(*after) == other.after_clock);
                column.may_lack_time |= other.may_lack_time;
            }
            union.tail += &format!("\nUNION ALL\n{}", side.render());
            union.remarks.append(&mut side.remarks);
            union.updates |= side.updates;
            union.is_provisional |= side.is_provisional;
            union.has_lateness |= side.has_lateness;
        }
        union.tail = union.tail.trim_start().into();
        if has_clock {
            union = self.step(union, self.node);
            union.clock = Some(union.columns[shared.unwrap_or(fields.len())].sql.clone());
            union.columns.truncate(fields.len());
        }
        union
    }
}
