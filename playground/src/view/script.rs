//! The query pane: the script or the two that are compared, its problems and its sliders.

use model::document::{Side, Text};
use model::frame::Slider;
use model::page::Action;
use model::protocol::Command;
use yew::prelude::*;

use super::Ui;
use super::range::Range;

const UNDO: &str = "M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7";
const REDO: &str = "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3";

impl Ui<'_> {
    pub(super) fn script_pane(&self) -> Html {
        let state = self.state;
        let is_comparing = state.document.compare.is_some();
        let tab = |side: Side| {
            self.choice(
                &format!("Query {}", side.letter()),
                side == state.side,
                Action::Show(Text::Script(side)),
            )
        };
        let sliders = state
            .frame
            .sliders
            .iter()
            .filter(|slider| slider.side == state.side && self.is_editable());
        let sliders: Vec<_> = sliders.map(|slider| self.slider(slider)).collect();
        html! {
            <div class="pane script" role="group" aria-label="Query" tabindex="-1">
                <div class="bar">
                    if is_comparing { {tab(Side::A)}{tab(Side::B)} } else { <strong>{"Query"}</strong> }
                    if self.is_editable() {
                        <span class="tools">
                            {self.icon_button(UNDO, "Undo", state.can_undo(), Action::Undo)}
                            {self.icon_button(REDO, "Redo", state.can_redo(), Action::Redo)}
                            {self.text_button("", if is_comparing { "Remove B" } else { "Compare" }, Action::ToggleCompare)}
                        </span>
                    }
                </div>
                <>{self.editor(Text::Script(state.side), if state.side == Side::A { "Script" } else { "Script B" }.into())}</>
                {self.problems(|text| matches!(text, Text::Script(_)))}
                if !sliders.is_empty() { <div class="sliders">{sliders}</div> }
            </div>
        }
    }

    fn slider(&self, slider: &Slider) -> Html {
        let (side, literal) = (slider.side, slider.literal);
        let values: Vec<_> = slider.notches.iter().map(|&(value, _)| value).collect();
        let pending =
            self.state.tuning(side, literal).and_then(|value| values.binary_search(&value).ok());
        let (position, last) = (pending.unwrap_or(slider.position), values.len() - 1);
        let reading = slider.notches[position].1.clone();
        let tune = move |position: usize| {
            Action::Run(Command::Tune { side, slider: literal, value: values[position.min(last)] })
        };
        let ondrag =
            self.dispatch.reform(|is_held| if is_held { Action::Grab } else { Action::Release });
        html! {
            <>
                <span title={slider.name.clone()}>{&slider.name}</span>
                <Range name={slider.name.clone()} {position} {last} reading={reading.clone()} onslide={self.dispatch.reform(tune)} {ondrag} />
                <strong>{reading}</strong>
            </>
        }
    }
}
