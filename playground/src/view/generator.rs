//! The Generate button, and its dialog for seeded sample rows.

use model::generate::{MAX_ROWS, Recipe};
use model::page::Action;
use model::protocol::Command;
use web_sys::{HtmlDialogElement, HtmlInputElement};
use yew::prelude::*;

/// Each field's label, first value, least and most.
const FIELDS: [(&str, u32, u32, u32); 6] = [
    ("Rows", 30, 1, MAX_ROWS),
    ("Rows a minute", 1, 0, 1_000_000),
    ("Keys", 3, 1, 100_000),
    ("Out of order (%)", 0, 0, 100),
    ("Bursts (%)", 0, 0, 99),
    ("Seed", 1, 0, u32::MAX),
];
const RATE: usize = 1;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub input: usize,
    pub dispatch: Callback<Action>,
}

#[component]
pub fn Generator(props: &Props) -> Html {
    let dialog = use_node_ref();
    let fields = use_memo((), |()| FIELDS.map(|_| NodeRef::default()));
    let with_dialog = |act: fn(&HtmlDialogElement)| {
        let dialog = dialog.clone();
        move |_: MouseEvent| dialog.cast().iter().for_each(act)
    };
    use_effect_with(fields.clone(), |fields| {
        for (field, (_, first, ..)) in fields.iter().zip(FIELDS) {
            field
                .cast::<HtmlInputElement>()
                .inspect(|field| field.set_value_as_number(first.into()));
        }
    });
    let onsubmit = props.dispatch.reform({
        let (fields, input) = (fields.clone(), props.input);
        move |_| {
            let [rows, per_minute, keys, disorder, bursts, seed] = fields.each_ref().map(|field| {
                field.cast::<HtmlInputElement>().map_or(0.0, |field| field.value_as_number())
            });
            let [rows, keys, disorder, bursts, seed] =
                [rows, keys, disorder, bursts, seed].map(|number| number as u32);
            Action::Run(Command::Generate {
                input,
                recipe: Recipe { rows, per_minute, keys, disorder, bursts, seed },
            })
        }
    });
    let field = |(position, (label, _, least, most)): (usize, (&str, u32, u32, u32))| {
        let step = if position == RATE { "any" } else { "1" };
        html! {
            <label>{label}<input ref={&fields[position]} type="number" required=true min={least.to_string()} max={most.to_string()} {step} /></label>
        }
    };
    html! {
        <>
            <button type="button" onclick={with_dialog(|dialog| drop(dialog.show_modal()))}>{"Generate"}</button>
            <dialog ref={&dialog} aria-label="Generate rows">
                <form method="dialog" {onsubmit}>
                    <p><strong>{"Generate rows"}</strong></p>
                    <p>{"They take the place of this input's rows, with the same columns. Undo brings yours back."}</p>
                    <div class="fields">{for FIELDS.into_iter().enumerate().map(field)}</div>
                    <div class="actions">
                        <button type="button" onclick={with_dialog(HtmlDialogElement::close)}>{"Cancel"}</button>
                        <button class="primary">{"Generate rows"}</button>
                    </div>
                </form>
            </dialog>
        </>
    }
}
