//! Which state grows for as long as rows arrive, and what would bound it.

use tumblehop_diagnostics::SettingNames;
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::retention::Policy;

use super::nodes::{Operator, PhysicalNode, PhysicalPlan, SinkSpec};
use super::specs::WindowSpec;
use crate::logical::Windowing;

const ADD_A_WATERMARK: &str = "Give the time column a watermark with LATENESS and group or partition by window_start and window_end, or limit the source with KEEP.";

/// A note for each node and output whose state has no bound.
pub fn unbounded_state(plan: &PhysicalPlan, settings: SettingNames) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    notes.extend(plan.nodes.iter().filter_map(|node| node_growth(plan, node)));
    notes.extend(plan.sinks.iter().filter_map(|sink| sink_growth(sink, settings)));
    notes
}

fn note(span: Span, message: &str, hint: &str) -> Option<Diagnostic> {
    Some(Diagnostic::note(Code::Unbounded, message).at(span).with_hint(hint))
}

pub(super) fn node_growth(plan: &PhysicalPlan, node: &PhysicalNode) -> Option<Diagnostic> {
    if let Operator::Source(spec) = &node.operator
        && spec.stores_rows
    {
        let message =
            format!("{} remembers each of its keys until that key is deleted.", spec.input.name);
        return note(
            node.span,
            &message,
            "Declare it as an input window with its own KEEP, or without a key.",
        );
    }
    if node.inputs.iter().all(|&input| plan.nodes[input].properties.is_bounded) {
        return None;
    }
    let is_session = |window: &WindowSpec| matches!(window.windowing, Windowing::Session(_));
    match &node.operator {
        Operator::Window(window) | Operator::WindowAggregate(window, _)
            if is_session(window) && window.watermarks.is_none() =>
        {
            note(window.span, "No session is ever final, so all are kept.", ADD_A_WATERMARK)
        }
        Operator::WindowAggregate(window, _) if window.watermarks.is_none() => note(
            node.span,
            "No window of this aggregate is ever final, so all are kept.",
            ADD_A_WATERMARK,
        ),
        Operator::Aggregate(spec) if spec.eviction.is_none() => {
            let summarises = spec
                .accumulators
                .iter()
                .all(|call| call.function.has_fixed_size_state(call.distinct));
            if summarises && spec.keys.is_empty() {
                return None;
            }
            note(
                node.span,
                "No group of this aggregate is ever final, so all are kept.",
                ADD_A_WATERMARK,
            )
        }
        Operator::Join(spec) if spec.eviction.is_none() => {
            let hint = "Join on the bounds of windows whose time columns have a watermark, or limit both sides with KEEP.";
            note(node.span, "This join keeps every row of both sides.", hint)
        }
        Operator::Over { spec, .. } if spec.eviction.is_none() => {
            if spec.most_rows.is_some() && spec.partition.is_empty() {
                return None;
            }
            note(
                node.span,
                "No partition of this OVER or ORDER BY is ever final, so all are kept.",
                ADD_A_WATERMARK,
            )
        }
        Operator::Retain(spec) if !spec.policy.uses_clock() => {
            if spec.policy != Policy::All && spec.per.is_empty() {
                return None;
            }
            let hint = "Use KEEP with an interval, which also drops idle keys.";
            note(spec.span, "This window keeps rows for every key that it has seen.", hint)
        }
        Operator::EmitFinal { emit_when, .. } if emit_when.is_empty() => {
            let hint =
                "Give the time column a watermark with LATENESS, and group by its window's bounds.";
            note(node.span, "No row is final before the input ends, so all are held back.", hint)
        }
        _ => None,
    }
}

pub(super) fn sink_growth(sink: &SinkSpec, settings: SettingNames) -> Option<Diagnostic> {
    if !sink.stores_rows
        || !sink.is_reported
        || sink.retention.is_some()
        || sink.properties.is_bounded
    {
        return None;
    }
    let message = format!(
        "The output {} keeps all its rows for {}.",
        sink.name,
        settings.get(Setting::ReadCall)
    );
    let (discard, retain) =
        (settings.get(Setting::DiscardResults), settings.get(Setting::ResultRetention));
    let hint = format!(
        "Open it with {discard}, or with {retain} if its windows have a watermark; or limit it with KEEP."
    );
    note(sink.span, &message, &hint)
}
