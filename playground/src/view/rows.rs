//! The rows pane: a tab for each input, its text, and what was detected in it.

use model::document::{Input, Text};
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
            <div class="pane rows" role="group" aria-label="Rows" tabindex="-1">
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
                {self.suggestion()}
                if let Some(input) = shown {
                    <>{self.editor(Text::Input(state.input), format!("Rows of {}", input.name))}</>
                } else {
                    <p class="empty">{"There are no inputs. Add one, or drop a file here."}</p>
                }
                {self.problems(|text| matches!(text, Text::Input(_)))}
                if let Some(input) = shown { {self.detected(input)} }
            </div>
        }
    }

    fn detected(&self, input: &Input) -> Html {
        let detected = self.state.frame.detected.get(self.state.input).cloned().unwrap_or_default();
        let column = |(name, ty): (String, String)| html! { <span class="column">{name}{" "}<span>{ty}</span></span> };
        html! {
            <div class="detected">
                <p tabindex="0"><strong>{detected.summary}</strong>{for detected.columns.into_iter().map(column)}</p>
                if self.is_editable() {
                    <div class="settings">
                        {self.format_menus(input)}
                        <Name name={input.name.clone()} onrename={self.dispatch.reform(Action::RenameInput)} />
                        {self.icon_button(BIN, "Remove this input", true, Action::RemoveInput)}
                    </div>
                }
            </div>
        }
    }
}

#[derive(Properties)]
struct NameProps {
    name: AttrValue,
    onrename: Callback<String>,
}

/// Drawn again only when the name changes, so that a frame's arrival does not undo what is being typed.
impl PartialEq for NameProps {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[component]
fn Name(props: &NameProps) -> Html {
    let title = "What the query calls this input. With a dot, as in Trades.xml, it is a file for an adapter.";
    let name = props.name.clone();
    let onchange = props.onrename.reform(move |event: Event| {
        let field = event.target_unchecked_into::<HtmlInputElement>();
        let typed = field.value();
        // If the new name is refused, nothing else would take it out of the field.
        field.set_value(&name);
        typed
    });
    html! {
        <label class="tools" {title}>
            <span><span class="unseen">{"Input's "}</span>{"name"}</span>
            <input type="text" spellcheck="false" autocapitalize="off" value={&props.name} {onchange} />
        </label>
    }
}
