//! What each operator does, in a line.

use tumblehop_data::print::duration;
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::retention::Policy;

use super::names::ColumnNames;
use crate::logical::Windowing;
use crate::physical::nodes::{Operator, PhysicalNode};
use crate::physical::specs::{JoinSpec, OverSpec, WindowSpec};

/// `names` are those of every node's columns.
pub fn title(node: &PhysicalNode, names: &[ColumnNames]) -> String {
    let own = &names[node.properties.node];
    let input = node.inputs.first().map_or(own, |&input| &names[input]);
    match &node.operator {
        Operator::Source(spec) => format!("Input {}", spec.input.name),
        Operator::Values(_) => "Constant rows".into(),
        Operator::Project(exprs) => {
            let computed = exprs.iter().filter(|expr| expr.as_call().is_some());
            let computed: Vec<String> = computed.map(|expr| input.expression(expr)).collect();
            if computed.is_empty() {
                "Select columns".into()
            } else {
                format!("Compute {}", computed.join(", "))
            }
        }
        Operator::Filter(condition) => format!("Filter by {}", input.expression(condition)),
        Operator::Window(window) => {
            table_function(window, input) + &clause(" for each", input.list(&window.keys))
        }
        Operator::WindowAggregate(window, _) => {
            format!(
                "Aggregate {}{}",
                table_function(window, input),
                clause(" for each", input.list(&window.keys))
            )
        }
        Operator::Aggregate(spec) if spec.keys.is_empty() => "Aggregate all rows".into(),
        Operator::Aggregate(spec) => format!("Aggregate for each {}", input.list(&spec.keys)),
        Operator::Join(spec) => join(spec, [input, &names[node.inputs[1]]], own),
        Operator::Union => "UNION ALL".into(),
        Operator::Over { spec, .. } => over(spec, input),
        Operator::Consolidate { .. } => "Net the changes of each record".into(),
        Operator::Retain(spec) => keep(spec.policy) + &clause(" PER", input.list(&spec.per)),
        Operator::Stream => "Turn updates into inserts, and drop deletes".into(),
        Operator::EmitFinal { .. } => "EMIT FINAL".into(),
    }
}

/// Nothing if `text` is empty.
fn clause(words: &str, text: String) -> String {
    if text.is_empty() { text } else { format!("{words} {text}") }
}

fn table_function(window: &WindowSpec, input: &ColumnNames) -> String {
    let time = input.get(window.time);
    let fixed = match window.windowing {
        Windowing::Session(session) => {
            return format!("SESSION({time}, gap {})", duration(session.gap()));
        }
        Windowing::Fixed(fixed) => fixed,
    };
    let (step, size) = (duration(fixed.step()), duration(fixed.size()));
    if fixed.is_cumulative() {
        format!("CUMULATE({time}, step {step}, size {size})")
    } else if step == size {
        format!("TUMBLE({time}, size {size})")
    } else {
        format!("HOP({time}, slide {step}, size {size})")
    }
}

fn join(spec: &JoinSpec, inputs: [&ColumnNames; 2], own: &ColumnNames) -> String {
    let [left, right] = &spec.sides;
    let kind = match (left.is_outer, right.is_outer) {
        (false, false) => "Inner",
        (true, false) => "Left",
        (false, true) => "Right",
        (true, true) => "Full",
    };
    let equality = |(&left, &right)| format!("{} = {}", inputs[0].get(left), inputs[1].get(right));
    let keys: Vec<String> = left.keys.iter().zip(&right.keys).map(equality).collect();
    let keys = if keys.is_empty() {
        "of every pair of rows".into()
    } else {
        format!("on {}", keys.join(", "))
    };
    let residual = spec.residual.as_ref().map(|residual| own.expression(residual));
    format!("{kind} join {keys}{}", clause(", where", residual.unwrap_or_default()))
}

fn over(spec: &OverSpec, input: &ColumnNames) -> String {
    let what = match spec.top.as_ref().map(|top| (top.range.start, top.range.end)) {
        None => "OVER".into(),
        Some((1, end)) if end < u64::MAX => format!("Top {}", end - 1),
        Some((start, u64::MAX)) => format!("Rows from {start} on"),
        Some((start, end)) => format!("Rows {start} to {}", end - 1),
    };
    what + &clause(" by", input.order(&spec.order[..spec.peer_keys]))
        + &clause(" for each", input.list(&spec.partition))
}

fn keep(policy: Policy) -> String {
    match policy {
        Policy::EveryRows { count } => format!("KEEP EVERY {count} ROWS"),
        Policy::EveryTime { interval, .. } => format!("KEEP EVERY {}", duration(interval)),
        Policy::Rows { count, .. } => format!("KEEP {count} ROWS"),
        Policy::Time { age } => format!("KEEP {}", duration(age)),
        _ => "KEEP ALL".into(),
    }
}
