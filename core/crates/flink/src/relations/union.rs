//! `UNION ALL`, which keeps Flink's time attribute only if every side has it in the same place.

use tumblehop_data::Type;
use tumblehop_plan::NodeId;

use crate::select::{Clause, Select};
use crate::writer::Writer;

impl Writer<'_> {
    pub(super) fn union(&mut self, nodes: &[NodeId]) -> Select {
        let fields = &self.plan.nodes[self.node].columns;
        let mut sides: Vec<Select> =
            nodes.iter().map(|&node| self.source_at(node, Clause::Over)).collect();
        let has_time_attribute = self.usage[self.node].needs_time_attribute
            && sides.iter().all(|side| side.time_attribute.is_some());
        let is_time_attribute =
            |side: &Select, at: usize| side.time_attribute.as_ref() == Some(&side.columns[at].sql);
        let shared =
            (0..fields.len()).find(|&at| sides.iter().all(|side| is_time_attribute(side, at)));
        for side in &mut sides {
            side.rename(fields.iter().map(|field| field.name.as_str()));
            // Flink refuses to unite a time attribute with a plain time, which a cast makes of it.
            for (at, column) in side.columns.iter_mut().enumerate() {
                if fields[at].ty == Type::Timestamp && shared != Some(at) {
                    column.sql = column.sql.cast("TIMESTAMP(6)");
                }
                column.role = None;
            }
            if let Some(time_attribute) =
                side.time_attribute.take().filter(|_| has_time_attribute && shared.is_none())
            {
                side.add("event_time", time_attribute);
            }
        }

        let mut union = Select { last_clause: Clause::Limit, windows: None, ..sides.remove(0) };
        for mut side in sides {
            for (column, other) in union.columns.iter_mut().zip(&side.columns) {
                column.attribute_offset =
                    column.attribute_offset.filter(|after| Some(*after) == other.attribute_offset);
                column.is_nullable_time |= other.is_nullable_time;
            }
            union.tail += &format!("\nUNION ALL\n{}", side.render());
            union.comments.append(&mut side.comments);
            union.updates |= side.updates;
            union.has_early_results |= side.has_early_results;
            union.has_lateness |= side.has_lateness;
        }
        union.tail = union.tail.trim_start().into();
        if has_time_attribute {
            union = self.nest(union, self.node);
            union.time_attribute = Some(union.columns[shared.unwrap_or(fields.len())].sql.clone());
            union.columns.truncate(fields.len());
        }
        union
    }
}
