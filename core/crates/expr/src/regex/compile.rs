//! Thompson's construction: a pattern's tree to an automaton over UTF-8 bytes.
//!
//! Each function takes the state that follows a node, and returns the state at which the node
//! starts. It gives `None` when the automaton passes its limit.

use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{Builder, Transition};
use regex_automata::util::primitives::StateID;
use regex_syntax::utf8::Utf8Sequences;
use tumblehop_diagnostics::prelude::{Vec, vec};

use super::{Class, Node};

/// A search takes time in proportion to the states, for each byte of text.
const MAX_STATES: usize = 50_000;
/// It also keeps the position of every group for every state.
const MAX_STATES_TIMES_GROUPS: usize = 200_000;

pub fn compile(node: &Node) -> Option<PikeVM> {
    let mut builder = Builder::new();
    builder.set_utf8(true);
    builder.start_pattern().ok()?;
    let matched = builder.add_match().ok()?;
    let start = group(&mut builder, 0, node, matched)?;
    builder.finish_pattern(start).ok()?;
    let unanchored = builder.add_union(vec![start]).ok()?;
    let any_byte = builder.add_range(Transition { start: 0, end: 255, next: unanchored }).ok()?;
    builder.patch(unanchored, any_byte).ok()?;
    let nfa = builder.build(start, unanchored).ok()?;
    if nfa.states().len() * nfa.group_info().all_group_len() > MAX_STATES_TIMES_GROUPS {
        return None;
    }
    PikeVM::new_from_nfa(nfa).ok()
}

fn add(builder: &mut Builder, node: &Node, mut next: StateID) -> Option<StateID> {
    let start = match *node {
        Node::Class(ref class) => character(builder, class, next)?,
        Node::Look(look) => builder.add_look(next, look).ok()?,
        Node::Group(number, ref node) => group(builder, number, node, next)?,
        Node::Concatenation(ref nodes) if !nodes.is_empty() => {
            nodes.iter().rev().try_fold(next, |next, node| add(builder, node, next))?
        }
        // Even an empty node takes a state, so that the limit bounds how often it is repeated.
        Node::Concatenation(_) => builder.add_union(vec![next]).ok()?,
        Node::Alternation(ref nodes) => {
            let starts =
                nodes.iter().map(|node| add(builder, node, next)).collect::<Option<_>>()?;
            builder.add_union(starts).ok()?
        }
        Node::Repetition { ref node, max: Some(0), .. } => {
            // It is never reached, but its groups are still counted.
            add(builder, node, next)?;
            builder.add_union(vec![next]).ok()?
        }
        Node::Repetition { ref node, min, max, is_greedy } => {
            let exit = next;
            let choose = |builder: &mut Builder, choice, repeat| {
                let [first, second] = if is_greedy { [repeat, exit] } else { [exit, repeat] };
                builder.patch(choice, first).ok()?;
                builder.patch(choice, second).ok()
            };
            // From the last copy to the first. Without a maximum, the last one loops.
            let copies = max.unwrap_or(min.max(1));
            for copy in (0..copies).rev() {
                if max.is_none() && copy + 1 == copies {
                    let again = builder.add_union(Vec::new()).ok()?;
                    next = add(builder, node, again)?;
                    choose(builder, again, next)?;
                } else {
                    next = add(builder, node, next)?;
                }
                if copy >= min {
                    let optional = builder.add_union(Vec::new()).ok()?;
                    choose(builder, optional, next)?;
                    next = optional;
                }
            }
            next
        }
    };
    (start.as_usize() <= MAX_STATES).then_some(start)
}

fn group(builder: &mut Builder, number: u32, node: &Node, next: StateID) -> Option<StateID> {
    let end = builder.add_capture_end(next, number).ok()?;
    let start = add(builder, node, end)?;
    builder.add_capture_start(start, number, None).ok()
}

/// Where it can, one state tells all of the class's characters apart by their first byte.
fn character(builder: &mut Builder, class: &Class, next: StateID) -> Option<StateID> {
    let mut starts = Vec::new();
    let mut first_bytes: Vec<Transition> = Vec::new();
    for sequence in class.0.iter().flat_map(|&(first, last)| Utf8Sequences::new(first, last)) {
        let (first, rest) = sequence.as_slice().split_first()?;
        let next = rest.iter().rev().try_fold(next, |next, range| {
            builder.add_range(Transition { start: range.start, end: range.end, next }).ok()
        })?;
        let transition = Transition { start: first.start, end: first.end, next };
        // The transitions of one state must not overlap.
        if first_bytes.last().is_some_and(|last| last.end >= first.start) {
            starts.push(builder.add_range(transition).ok()?);
        } else {
            first_bytes.push(transition);
        }
    }
    starts.push(builder.add_sparse(first_bytes).ok()?);
    builder.add_union(starts).ok()
}
