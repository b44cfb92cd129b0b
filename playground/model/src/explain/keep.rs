//! What a step did to the rows that a `KEEP` holds.

use tumblehop_runtime::trace::StageEvent;
use tumblehop_windows::retention::Policy;

use super::context::StepContext;
use crate::wording::{count, duration, ordinal};

/// The sentence after its lead, without the full stop.
pub(super) fn describe(context: &StepContext, policy: Policy) -> String {
    let mut evicted = Vec::new();
    for what in &context.events {
        if let StageEvent::Evicted { rows, .. } = what {
            evicted.extend(rows);
        }
    }
    evicted.sort_unstable();
    let arrival = context.events.iter().find_map(|what| match **what {
        StageEvent::Kept { row, held, replaces: Some(old), expiry } => Some(describe_update(context, policy, [row, old], held, expiry)),
        StageEvent::Kept { row, held, expiry, .. } if evicted.is_empty() => Some(describe_insert(context, policy, row, held, expiry)),
        StageEvent::Kept { row, .. } => Some(describe_displacement(context, policy, row, &evicted)),
        StageEvent::UpdateDropped { row, held } => Some(format!(
            "updates a row that the window does not hold, and is left out: only an insert makes room, and there are {} already",
            count(held, &format!("{}row", context.lane(context.stage.marks[row].lane)))
        )),
        _ => None,
    });
    let departure = context.events.iter().find_map(|what| match **what {
        StageEvent::Removed { row } => Some(format!(
            "deletes {}, which frees its place and evicts nothing",
            context.rows(&[row])
        )),
        StageEvent::DeleteIgnored { .. } => {
            Some("deletes a row that has left the window already, so nothing changes".into())
        }
        _ => None,
    });
    match arrival.or(departure) {
        Some(what) if context.is_record() => format!(" {what}"),
        Some(what) => format!(", and the change that this brings {what}"),
        None => describe_expiry(context, policy, &evicted),
    }
}

fn describe_insert(
    context: &StepContext,
    policy: Policy,
    row: usize,
    held: usize,
    expiry: Option<i64>,
) -> String {
    let (mark, time_style) = (&context.stage.marks[row], context.stage.time_style);
    let (lane, now) = (context.lane(mark.lane), time_style.format(mark.time.unwrap_or(0)));
    let nth = format!("is the {} {lane}row", ordinal(held));
    let until = time_style.format(expiry.unwrap_or(0));
    match policy {
        Policy::EveryRows { count } if held as u64 >= count => {
            format!(
                "{nth} of {count}, so the batch is full, but it stays until the next {lane}insert"
            )
        }
        Policy::EveryRows { count } => {
            format!("{nth} of a batch of {count}, so it is kept and nothing leaves")
        }
        Policy::Rows { count, slack } if held as u64 > count => {
            format!(
                "{nth}, more than {count}, but with a slack of {slack} nothing leaves until there are {}",
                count.saturating_add(slack)
            )
        }
        Policy::Rows { count, .. } => {
            format!("{nth} of the {count} that are kept, so nothing leaves")
        }
        Policy::EveryTime { .. } => format!(
            "arrives at {now} and {nth} of the interval that ends at {until}, when all will leave"
        ),
        Policy::Time { age } => {
            format!("arrives at {now} and stays for {}, until {until}", duration(age))
        }
        _ => format!("{nth}, and all are kept"),
    }
}

fn describe_displacement(
    context: &StepContext,
    policy: Policy,
    row: usize,
    evicted: &[usize],
) -> String {
    let (lane, eviction) =
        (context.lane(context.stage.marks[row].lane), describe_eviction(context, evicted));
    match policy {
        Policy::EveryRows { count } => {
            let nth = ordinal(count as usize + 1);
            format!(
                "would be the {nth} {lane}row of a batch of {count}, so the window jumps: {eviction}, and it starts the next batch"
            )
        }
        Policy::Rows { count, slack } if slack > 1 => {
            let total = count.saturating_add(slack);
            format!(
                "makes {total} {lane}rows, which uses up the slack of {slack}, so the oldest go together: {eviction}"
            )
        }
        Policy::Rows { count, .. } => {
            format!(
                "would be the {} {lane}row where only {count} may stay, so the oldest goes: {eviction}",
                ordinal(count as usize + 1)
            )
        }
        _ => format!("is kept, and {eviction}"),
    }
}

fn describe_update(
    context: &StepContext,
    policy: Policy,
    [row, old]: [usize; 2],
    held: usize,
    expiry: Option<i64>,
) -> String {
    let held = count(held, &format!("{}row", context.lane(context.stage.marks[row].lane)));
    let old =
        if context.stage.marks[old].is_record { context.rows(&[old]) } else { "a row".into() };
    let effect = match (policy, expiry) {
        (Policy::Time { .. }, Some(expiry)) => {
            format!(
                " and restarts its age, so it stays until {}",
                context.stage.time_style.format(expiry)
            )
        }
        (Policy::Rows { .. }, _) => " and makes it the newest".into(),
        _ => " in place".into(),
    };
    format!("updates {old}{effect}; an update evicts nothing, so the window holds {held}")
}

fn describe_expiry(context: &StepContext, policy: Policy, evicted: &[usize]) -> String {
    let eviction = describe_eviction(context, evicted);
    match policy {
        Policy::EveryTime { interval, .. } => {
            format!(
                ", the end of an interval of {}, so the window jumps with no new row needed: {eviction}",
                duration(interval)
            )
        }
        Policy::Time { age } => {
            format!(", so {eviction}, at the age of {}", duration(age))
        }
        _ => format!(", and {eviction}"),
    }
}

fn describe_eviction(context: &StepContext, evicted: &[usize]) -> String {
    format!("{} {}", context.rows(evicted), if evicted.len() == 1 { "leaves" } else { "leave" })
}
