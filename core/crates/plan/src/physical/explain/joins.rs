//! Describes joins.

use tumblehop_diagnostics::prelude::*;

use super::describe::{Describe, Growth, Names, clause};
use super::growth::missing_watermark;
use crate::logical::Existence;
use crate::physical::properties::PlanProperties;
use crate::physical::specs::{AsOfJoinSpec, JoinSpec};

const SIDES: [&str; 2] = ["left", "right"];

impl Describe for JoinSpec {
    fn title(&self, names: &Names) -> String {
        let [left, right] = &self.sides;
        let kind = match (self.existence.map(|it| it.kind), left.is_outer, right.is_outer) {
            (Some(Existence::Semi), ..) => "Semi",
            (Some(Existence::Anti), ..) => "Anti",
            (Some(Existence::Mark), ..) => "Mark",
            (None, false, false) => "Inner",
            (None, true, false) => "Left",
            (None, false, true) => "Right",
            (None, true, true) => "Full",
        };
        let keys = equalities([&left.keys, &right.keys], names);
        let (sort, keys) = match (left.index.is_some(), keys.is_empty()) {
            (true, _) => (" interval", clause(" on", keys)),
            (false, true) if self.existence.is_some() && self.residual.is_none() => {
                ("", " with any right row".into())
            }
            (false, true) => ("", " of every pair of rows".into()),
            (false, false) => ("", clause(" on", keys)),
        };
        let pair = names.inputs[0].beside(names.inputs[1]);
        let own = if self.existence.is_some() { &pair } else { names.own };
        let residual = self.residual.as_ref().map(|residual| own.expression(residual));
        format!("{kind}{sort} join{keys}{}", clause(", where", residual.unwrap_or_default()))
    }

    fn state(&self, names: &Names) -> String {
        if let Some(side) = self.constant_side {
            return format!("the constant rows of the {} side", SIDES[side]);
        }
        let until = [0, 1].map(|side| {
            let mut closing = self.bounds.iter().filter(|bound| bound.earlier != side);
            let Some(bound) = self.sides[side]
                .eviction
                .first()
                .and_then(|by| closing.find(|bound| bound.columns[side] == by.column))
            else {
                return String::new();
            };
            let time = names.inputs[side].get(bound.columns[side]);
            match bound.is_equality && bound.gap == 0 {
                true => format!(", freed when the watermark passes {time}"),
                false => ", each freed when the other side's watermark passes its interval".into(),
            }
        });
        let existence = self.existence.filter(|it| it.is_match_final);
        match until {
            [left, right] if existence.is_some() => {
                let is_one = existence.is_some_and(|it| it.is_decided_by_key);
                let rows = if is_one { "one right row for each key" } else { "the right rows" };
                format!("the left rows without a match{left}; {rows}{right}")
            }
            [left, right] if left == right => format!("the rows of both sides{left}"),
            [left, right] => format!("the left rows{left}; the right rows{right}"),
        }
    }

    fn growth(&self, inputs: &[&PlanProperties]) -> Option<Growth> {
        let keeps_one_row =
            self.existence.is_some_and(|it| it.is_match_final && it.is_decided_by_key)
                && self.sides[1].keys.is_empty();
        let grows = [0, 1].map(|side| {
            self.constant_side.is_none()
                && !(side == 1 && keeps_one_row)
                && self.sides[side].eviction.is_empty()
                && !inputs[side].is_bounded
        });
        let (side, message) = growing_side(grows)?;
        let closing = self.bounds.iter().filter(|bound| bound.earlier != side);
        let times: Vec<usize> = closing.map(|bound| bound.columns[1 - side]).collect();
        let hint = if self.bounds.is_empty() && self.existence.is_some() {
            "Nothing limits how far apart in time two rows can match. In the subquery's WHERE, bound its time by the outer row's with BETWEEN or equal windows, or limit the rows with KEEP.".into()
        } else if self.bounds.is_empty() {
            "Nothing limits how far apart in time two rows can match. Join on equal windows or with BETWEEN, over times that have a watermark, or limit the rows with KEEP.".into()
        } else if times.is_empty() {
            format!(
                "A {} row can match {} rows of any later time. Bound the time at both ends, as BETWEEN does.",
                SIDES[side],
                SIDES[1 - side]
            )
        } else {
            without_watermark(inputs, 1 - side, &times)
        };
        Some(Growth::new(message, hint))
    }
}

impl Describe for AsOfJoinSpec {
    fn title(&self, names: &Names) -> String {
        let [left, right] = &self.sides;
        let residual = self.residual.as_ref().map(|residual| names.own.expression(residual));
        format!(
            "{} as-of join{}, to the nearest row with {} {}{} {}{}",
            if self.is_outer { "Left" } else { "Inner" },
            clause(" on", equalities([&left.keys, &right.keys], names)),
            names.inputs[0].get(left.time),
            if self.is_forward { "<" } else { ">" },
            if self.is_strict { "" } else { "=" },
            names.inputs[1].get(right.time),
            clause(", if", residual.unwrap_or_default()),
        )
    }

    fn state(&self, _: &Names) -> String {
        match self.sides.each_ref().map(|side| side.eviction.is_some()) {
            _ if self.is_right_constant => "the constant rows of the right side",
            [false, _] => "the rows of both sides",
            [true, false] => "the left rows whose pick can still change, and all right rows",
            [true, true] => {
                "the left rows whose pick can still change, and the right rows that can still be picked"
            }
        }
        .into()
    }

    fn growth(&self, inputs: &[&PlanProperties]) -> Option<Growth> {
        let grows = [0, 1].map(|side| {
            !self.is_right_constant
                && self.sides[side].eviction.is_none()
                && !inputs[side].is_bounded
        });
        let (_, message) = growing_side(grows)?;
        let lacking = usize::from(self.sides[0].eviction.is_none());
        Some(Growth::new(message, without_watermark(inputs, lacking, &[self.sides[lacking].time])))
    }
}

fn equalities([left, right]: [&[usize]; 2], names: &Names) -> String {
    let equality =
        |(&left, &right)| format!("{} = {}", names.inputs[0].get(left), names.inputs[1].get(right));
    left.iter().zip(right).map(equality).collect::<Vec<_>>().join(", ")
}

/// The first side that grows, and the message that names all that do.
fn growing_side(grows: [bool; 2]) -> Option<(usize, String)> {
    let side = grows.iter().position(|&grows| grows)?;
    let which =
        if grows == [true; 2] { "both sides".into() } else { format!("its {} side", SIDES[side]) };
    Some((side, format!("This join keeps every row of {which}.")))
}

/// Why none of the `times` on `side` has the watermark that would free rows.
fn without_watermark(inputs: &[&PlanProperties], side: usize, times: &[usize]) -> String {
    let cause = match inputs[side].reads_watermarked_input {
        true => missing_watermark(inputs[side], times),
        false => "Give that time a watermark with LATENESS, or limit the rows with KEEP.",
    };
    format!("A row of any time may still come on the {} side. {cause}", SIDES[side])
}
