//! What a step did to the rows that a `KEEP` holds.

use tumblehop_runtime::trace::StageEvent;
use tumblehop_windows::retention::Policy;

use super::context::Telling;
use crate::wording::{count, duration, ordinal};

/// The sentence after its lead, without the full stop.
pub(super) fn tell(telling: &Telling, policy: Policy) -> String {
    let mut evicted = Vec::new();
    for what in &telling.happenings {
        if let StageEvent::Evicted { rows, .. } = what {
            evicted.extend(rows);
        }
    }
    evicted.sort_unstable();
    let arrival = telling.happenings.iter().find_map(|what| match **what {
        StageEvent::Kept { row, held, replaces: Some(old), expiry } => Some(updating(telling, policy, [row, old], held, expiry)),
        StageEvent::Kept { row, held, expiry, .. } if evicted.is_empty() => Some(entering(telling, policy, row, held, expiry)),
        StageEvent::Kept { row, .. } => Some(displacing(telling, policy, row, &evicted)),
        StageEvent::UpdateDropped { row, held } => Some(format!(
            "updates a row that the window does not hold, and is left out: only an insert makes room, and there are {} already",
            count(held, &format!("{}row", telling.lane(telling.scene.marks[row].lane)))
        )),
        _ => None,
    });
    let departure = telling.happenings.iter().find_map(|what| match **what {
        StageEvent::Removed { row } => Some(format!(
            "deletes {}, which frees its place and evicts nothing",
            telling.rows(&[row])
        )),
        StageEvent::DeleteIgnored { .. } => {
            Some("deletes a row that has left the window already, so nothing changes".into())
        }
        _ => None,
    });
    match arrival.or(departure) {
        Some(what) if telling.is_record() => format!(" {what}"),
        Some(what) => format!(", and the change that this brings {what}"),
        None => expiring(telling, policy, &evicted),
    }
}

fn entering(
    telling: &Telling,
    policy: Policy,
    row: usize,
    held: usize,
    expiry: Option<i64>,
) -> String {
    let (mark, dial) = (&telling.scene.marks[row], telling.scene.dial);
    let (lane, now) = (telling.lane(mark.lane), dial.read(mark.time.unwrap_or(0)));
    let nth = format!("is the {} {lane}row", ordinal(held));
    let until = dial.read(expiry.unwrap_or(0));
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

fn displacing(telling: &Telling, policy: Policy, row: usize, evicted: &[usize]) -> String {
    let (lane, leaving) = (telling.lane(telling.scene.marks[row].lane), leaving(telling, evicted));
    match policy {
        Policy::EveryRows { count } => {
            let nth = ordinal(count as usize + 1);
            format!(
                "would be the {nth} {lane}row of a batch of {count}, so the window jumps: {leaving}, and it starts the next batch"
            )
        }
        Policy::Rows { count, slack } if slack > 1 => {
            let total = count.saturating_add(slack);
            format!(
                "makes {total} {lane}rows, which uses up the slack of {slack}, so the oldest go together: {leaving}"
            )
        }
        Policy::Rows { count, .. } => {
            format!(
                "would be the {} {lane}row where only {count} may stay, so the oldest goes: {leaving}",
                ordinal(count as usize + 1)
            )
        }
        _ => format!("is kept, and {leaving}"),
    }
}

fn updating(
    telling: &Telling,
    policy: Policy,
    [row, old]: [usize; 2],
    held: usize,
    expiry: Option<i64>,
) -> String {
    let held = count(held, &format!("{}row", telling.lane(telling.scene.marks[row].lane)));
    let old =
        if telling.scene.marks[old].is_record { telling.rows(&[old]) } else { "a row".into() };
    let effect = match (policy, expiry) {
        (Policy::Time { .. }, Some(expiry)) => {
            format!(" and restarts its age, so it stays until {}", telling.scene.dial.read(expiry))
        }
        (Policy::Rows { .. }, _) => " and makes it the newest".into(),
        _ => " in place".into(),
    };
    format!("updates {old}{effect}; an update evicts nothing, so the window holds {held}")
}

fn expiring(telling: &Telling, policy: Policy, evicted: &[usize]) -> String {
    let leaving = leaving(telling, evicted);
    match policy {
        Policy::EveryTime { interval, .. } => {
            format!(
                ", the end of an interval of {}, so the window jumps with no new row needed: {leaving}",
                duration(interval)
            )
        }
        Policy::Time { age } => format!(", so {leaving}, at the age of {}", duration(age)),
        _ => format!(", and {leaving}"),
    }
}

fn leaving(telling: &Telling, evicted: &[usize]) -> String {
    format!("{} {}", telling.rows(evicted), if evicted.len() == 1 { "leaves" } else { "leave" })
}
