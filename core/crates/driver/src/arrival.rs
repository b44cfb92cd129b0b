//! When replayed rows arrive: at their `_arrival`, else at their first timestamp, else a second apart.

use tumblehop_data::{Cell, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::Loaded;
use tumblehop_plan::{Input, Plan, Relation};
use tumblehop_windows::time::{LATEST, SECOND};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Basis {
    Field,
    Column(usize),
    Count,
}

/// The arrivals of one input's rows.
#[derive(Clone, Debug, Default)]
pub struct Arrivals {
    /// `None` until its first row.
    basis: Option<Basis>,
    /// When the next row arrives, if nothing else says.
    next: i64,
}

impl Arrivals {
    /// Gives every record its arrival; NULL leaves the clock where it is. True if that is on another
    /// basis than before.
    pub fn stamp(&mut self, loaded: &mut Loaded, input: &Input) -> bool {
        let has_field = !loaded.arrivals.is_empty() || self.basis == Some(Basis::Field);
        let basis = if has_field { Basis::Field } else { Self::without_field(input) };
        match basis {
            Basis::Field => loaded.arrivals.resize(loaded.records.len(), Cell::NULL),
            Basis::Column(column) => {
                loaded.arrivals.extend_from_slice(&loaded.records.columns[column])
            }
            Basis::Count => loaded.arrivals.resize_with(loaded.records.len(), || {
                let arrival = self.next;
                self.next = LATEST.min(arrival + SECOND);
                Cell(arrival)
            }),
        }
        self.basis.replace(basis) != Some(basis)
    }

    fn without_field(input: &Input) -> Basis {
        let column = input.columns.iter().position(|column| column.ty == Type::Timestamp);
        column.map_or(Basis::Count, Basis::Column)
    }

    pub fn has_begun(&self) -> bool {
        self.basis.is_some()
    }

    /// Says what the clock runs on, if the script has time retention.
    pub fn note(&self, plan: &Plan, input: &Input) -> Option<Diagnostic> {
        let span = time_retention(plan)?;
        let when = match self.basis.unwrap_or(Self::without_field(input)) {
            Basis::Field => "at their _arrival".to_string(),
            Basis::Column(column) => {
                format!("at their {}, its first TIMESTAMP column", input.columns[column].name)
            }
            Basis::Count => "a second apart from 0, as it has no TIMESTAMP column".to_string(),
        };
        let message = format!(
            "Time retention runs on arrival time, and the rows of {} arrive {when}.",
            input.name
        );
        let note = Diagnostic::note(Code::Clock, message).at(span);
        let hint = "To choose when a row arrives, give it a field _arrival, such as 4.9s.";
        Some(if self.basis == Some(Basis::Field) { note } else { note.with_hint(hint) })
    }
}

/// The first `KEEP` that goes by the clock.
fn time_retention(plan: &Plan) -> Option<Span> {
    let of_nodes = plan.nodes.iter().filter_map(|node| match &node.relation {
        Relation::Retain { keep, .. } => Some(keep),
        _ => None,
    });
    let mut keeps = plan.inputs.iter().filter_map(|input| input.keep.as_ref()).chain(of_nodes);
    keeps.find(|keep| keep.policy.uses_clock()).map(|keep| keep.span)
}

/// Whether rows of two inputs can meet, so that it matters which came first.
pub fn inputs_meet(plan: &Plan) -> bool {
    // For each node, one input that it reads.
    let mut reads: Vec<Option<usize>> = Vec::new();
    for node in &plan.nodes {
        let mut read = if let Relation::Input(input) = node.relation { Some(input) } else { None };
        for other in node.relation.sources().into_iter().filter_map(|source| reads[source]) {
            if read.replace(other).is_some_and(|first| first != other) {
                return true;
            }
        }
        reads.push(read);
    }
    false
}
