//! The errors and warnings under an editor, and the offer of a query that has none.

use model::document::{Side, Text};
use model::frame::{Choice, Problem, Suggestion};
use model::page::Action;
use yew::prelude::*;

use super::Ui;
use crate::mount::Pane;

impl Ui<'_> {
    /// The problems in some of the texts. They are folded away while an offer says it better.
    pub(super) fn problems(&self, is_wanted: fn(Text) -> bool) -> Html {
        let problems: Vec<_> =
            self.state.frame.problems.iter().filter(|it| is_wanted(it.text)).collect();
        let list = html! {
            <ul class="problems" tabindex="0" aria-label="Problems">{for problems.iter().map(|it| self.problem(it))}</ul>
        };
        let is_folded = self.offer().is_some_and(|offer| offer.replaces_errors)
            && problems.iter().all(|problem| problem.text != Text::Script(Side::B));
        let summary = match problems.len() {
            1 => "1 problem with these rows".into(),
            count => format!("{count} problems with these rows"),
        };
        html! {
            <div aria-live="polite">
                if problems.is_empty() {
                } else if is_folded {
                    <details class="folded"><summary>{summary}</summary>{list}</details>
                } else {
                    {list}
                }
            </div>
        }
    }

    /// It names its text if that may be out of sight, and its place is a button that goes there.
    fn problem(&self, problem: &Problem) -> Html {
        let state = self.state;
        let text = match problem.text {
            Text::Script(side) if state.document.compare.is_some() => {
                Some(format!("Query {}", side.letter()))
            }
            Text::Input(input) if input != state.input => {
                state.document.inputs.get(input).map(|it| it.name.clone())
            }
            _ => None,
        };
        let line = problem.line.map(|line| format!("line {line}"));
        let place = text.into_iter().chain(line).collect::<Vec<_>>().join(" ");
        let reveal = problem.range.map(|range| Action::Reveal(problem.text, range));
        html! {
            <li class={problem.severity.clone()}>
                <strong>
                    {&problem.severity}
                    if !place.is_empty() {
                        {", "}{self.text_button("place", &place, reveal.unwrap_or(Action::Show(problem.text)))}
                    }
                    {": "}
                </strong>
                {&problem.message}{" "}
                if let Some(hint) = &problem.hint { <span class="hint">{hint}{" "}</span> }
                if let Some(url) = &self.options.diagnostics_url {
                    <a href={format!("{url}#{}", problem.code)} target="_blank">{&problem.code}</a>
                }
            </li>
        }
    }

    /// The suggestion, if there is a pane to take it in.
    fn offer(&self) -> Option<&Suggestion> {
        let is_shown = self.is_editable() && self.has(Pane::Rows);
        self.state.frame.suggestion.as_ref().filter(|_| is_shown)
    }

    pub(super) fn suggestion(&self) -> Html {
        let choice = |(position, choice): (usize, &Choice)| {
            self.text_button("primary", &choice.label, Action::AcceptSuggestion(position))
        };
        html! {
            <div aria-live="polite">
                if let Some(offer) = self.offer() {
                    <div class="suggestion">
                        <span>{&offer.message}</span>
                        <span class="tools">{for offer.choices.iter().enumerate().map(choice)}</span>
                    </div>
                }
            </div>
        }
    }
}
