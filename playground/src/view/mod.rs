//! The panes. Most are plain functions of the state; those that hold something of the DOM's are components.

mod canvas;
mod editor;
mod generator;
mod keys;
mod playback;
mod range;
mod results;
mod rows;
mod script;
mod table;
mod timeline;

use model::document::Text;
use model::frame::Problem;
use model::page::{Action, Navigation, State, Work};
use yew::prelude::*;

use crate::bridge::Bridge;
use crate::mount::{Options, Pane};

/// What every pane draws from.
pub struct Ui<'a> {
    pub state: &'a State,
    pub bridge: &'a Bridge,
    pub options: &'a Options,
    pub dispatch: Callback<Action>,
    pub canvas: &'a NodeRef,
}

impl Ui<'_> {
    pub fn playground(&self) -> Html {
        let has_editors = self.has(Pane::Script) || self.has(Pane::Rows);
        let is_busy = matches!(self.state.work(), Work::Running { .. })
            || !self.state.is_frame_current() && *self.state.work() == Work::Idle;
        let dispatch = self.dispatch.clone();
        let onkeydown =
            Callback::from(move |event| keys::handle(&event, keys::history(&event), &dispatch));
        html! {
            <div class={classes!("playground", has_editors.then_some("has-editors"))} data-busy={is_busy.to_string()} tabindex="-1" {onkeydown}>
                if has_editors {
                    <div class="editors">
                        if self.has(Pane::Script) { {self.script_pane()} }
                        if self.has(Pane::Rows) { {self.rows_pane()} }
                    </div>
                }
                <div class="output">
                    {self.timeline_pane()}
                    if self.has(Pane::Result) { {self.results_pane()} }
                </div>
            </div>
        }
    }

    fn has(&self, pane: Pane) -> bool {
        self.options.panes.contains(&pane)
    }

    fn is_editable(&self) -> bool {
        !self.options.read_only
    }

    fn on(&self, action: Action) -> Callback<MouseEvent> {
        self.dispatch.reform(move |_| action.clone())
    }

    /// With nothing to do it is not `disabled`, which would take the keyboard's focus from it.
    fn icon_button(
        &self,
        path: &'static str,
        name: &'static str,
        is_enabled: bool,
        action: Action,
    ) -> Html {
        let onclick = is_enabled.then(|| self.on(action));
        html! {
            <button type="button" class="square" aria-label={name} title={name} aria-disabled={(!is_enabled).then_some("true")} {onclick}>
                <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg>
            </button>
        }
    }

    fn text_button(&self, class: &'static str, text: &str, action: Action) -> Html {
        html! { <button type="button" {class} onclick={self.on(action)}>{text}</button> }
    }

    /// One of several choices, or a switch.
    fn choice(&self, text: &str, is_chosen: bool, action: Action) -> Html {
        html! { <button type="button" class="choice" aria-pressed={is_chosen.to_string()} onclick={self.on(action)}>{text}</button> }
    }

    fn view_choice(&self, text: &str, is_chosen: bool, navigation: Navigation) -> Html {
        self.choice(text, is_chosen, Action::Navigate(navigation))
    }

    /// The problems in some of the texts, with the name of any text that is not in sight.
    fn problems(&self, is_wanted: fn(Text) -> bool) -> Html {
        let item = |problem: &Problem| {
            let place = match problem.text {
                Text::Script(side) if self.state.document.compare.is_some() => {
                    Some(format!("Query {}", side.letter()))
                }
                Text::Input(input) if input != self.state.input => {
                    self.state.document.inputs.get(input).map(|it| it.name.clone())
                }
                _ => None,
            };
            let place: Vec<_> =
                place.into_iter().chain(problem.line.map(|line| format!("line {line}"))).collect();
            let place =
                if place.is_empty() { String::new() } else { format!(", {}", place.join(" ")) };
            html! {
                <li class={problem.severity.clone()}>
                    <strong>{&problem.severity}{place}{": "}</strong>{&problem.message}{" "}
                    if let Some(hint) = &problem.hint { <span class="hint">{hint}{" "}</span> }
                    if let Some(url) = &self.options.diagnostics_url {
                        <a href={format!("{url}#{}", problem.code)} target="_blank">{&problem.code}</a>
                    }
                </li>
            }
        };
        let items: Vec<_> = self
            .state
            .frame
            .problems
            .iter()
            .filter(|problem| is_wanted(problem.text))
            .map(item)
            .collect();
        html! {
            <div aria-live="polite">
                if !items.is_empty() { <ul class="problems" tabindex="0" aria-label="Problems">{items}</ul> }
            </div>
        }
    }
}
