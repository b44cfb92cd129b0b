//! The rows pane: a tab for each input, its text, and what was detected in it.

use model::document::{Input, Side, Text};
use model::page::Action;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Ui;
use super::generator::Generator;

const PLUS: &str = "M8 3v10M3 8h10";
pub(super) const BIN: &str = "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9";

impl Ui<'_> {
    pub(super) fn rows_pane(&self) -> Html {
        let state = self.state;
        let tab = |(position, input): (usize, &Input)| {
            self.choice(&input.name, position == state.input, Action::Show(Text::Input(position)))
        };
        let bridge = self.bridge.clone();
        let shown = state.document.inputs.get(state.input);
        html! {
            <div class="pane rows" role="group" aria-label="Rows">
                <div class="bar">
                    <>{for state.document.inputs.iter().enumerate().map(tab)}</>
                    if self.is_editable() {
                        {self.icon_button(PLUS, "Add an input", true, Action::AddInput)}
                        <span class="tools">
                            <button type="button" onclick={move |_| bridge.choose_files()}>{"Open file"}</button>
                            if shown.is_some_and(|input| !input.is_file()) { <Generator input={state.input} dispatch={&self.dispatch} /> }
                        </span>
                    }
                </div>
                if let Some(input) = shown {
                    <>{self.editor(Text::Input(state.input), format!("Rows of {}", input.name))}</>
                } else {
                    <p class="empty">{"There are no inputs. Add one, or drop a file here."}</p>
                }
                {self.problems(|text| matches!(text, Text::Input(_)))}
                {self.suggestion()}
                if let Some(input) = shown { {self.detected(input)} }
            </div>
        }
    }

    fn suggestion(&self) -> Html {
        let Some(script) = self.state.frame.suggestion.as_deref().filter(|_| self.is_editable())
        else {
            return Html::default();
        };
        let action = Action::Replace(Text::Script(Side::A), script.into());
        html! {
            <div class="suggestion">
                <span>{"The query does not fit these rows."}</span>
                {self.text_button("primary", "Write one that does", action)}
            </div>
        }
    }

    fn detected(&self, input: &Input) -> Html {
        let detected = self.state.frame.detected.get(self.state.input).cloned().unwrap_or_default();
        let column = |(name, ty): (String, String)| html! { <span class="column">{name}{" "}<span>{ty}</span></span> };
        let rename = |event: Event| {
            Action::RenameInput(event.target_unchecked_into::<HtmlInputElement>().value())
        };
        html! {
            <div class="detected">
                <p tabindex="0"><strong>{detected.summary}</strong>{for detected.columns.into_iter().map(column)}</p>
                if self.is_editable() {
                    <span class="tools">
                        <Name name={input.name.clone()} onchange={self.dispatch.reform(rename)} />
                    </span>
                    {self.icon_button(BIN, "Remove this input", true, Action::RemoveInput)}
                }
            </div>
        }
    }
}

#[derive(Properties)]
struct NameProps {
    name: AttrValue,
    onchange: Callback<Event>,
}

/// Drawn again only when the name changes, so that a frame's arrival does not undo what is being typed.
impl PartialEq for NameProps {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[component]
fn Name(props: &NameProps) -> Html {
    let title = "The input's name. One with a dot, such as Trades.xml, is a file for an adapter.";
    html! { <input type="text" aria-label="Input's name" {title} spellcheck="false" value={&props.name} onchange={&props.onchange} /> }
}
