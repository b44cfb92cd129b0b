//! The menus that say how an input's text is read, where detection would guess wrong.

use model::document::{FormatChoice, Input};
use model::page::Action;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::Ui;

const DETECT: &str = "Detect";
const FORMATS: [(&str, Option<&str>); 6] = [
    (DETECT, None),
    ("CSV", Some("csv")),
    ("JSON", Some("json")),
    ("XML", Some("xml")),
    ("Table", Some("table")),
    ("Lines", Some("lines")),
];
const DELIMITERS: [(&str, Option<&str>); 7] = [
    (DETECT, None),
    ("Comma", Some(",")),
    ("Semicolon", Some(";")),
    ("Tab", Some("\t")),
    ("Bar", Some("|")),
    ("Space", Some(" ")),
    ("Colon", Some(":")),
];
const HEADERS: [(&str, Option<bool>); 3] =
    [(DETECT, None), ("Yes", Some(true)), ("No", Some(false))];

impl Ui<'_> {
    pub(super) fn format_menus(&self, input: &Input) -> Html {
        let format = if input.is_csv() { Some("csv") } else { input.format.as_deref() };
        let formats = FORMATS.map(|(label, it)| (label, FormatChoice::Format(it), it == format));
        let delimiter = input.delimiter.as_deref();
        // A link or a file may have a delimiter that the menu does not offer.
        let other = delimiter.filter(|_| DELIMITERS.iter().all(|it| it.1 != delimiter));
        let delimiters: Vec<_> = DELIMITERS
            .into_iter()
            .chain(other.map(|other| (other, Some(other))))
            .map(|(label, it)| {
                (label, FormatChoice::Delimiter(it.map(String::from)), it == delimiter)
            })
            .collect();
        let headers =
            HEADERS.map(|(label, it)| (label, FormatChoice::Header(it), it == input.header));
        html! {
            <>
                {self.format_menu("Format", &formats)}
                if input.is_csv() {
                    {self.format_menu("Delimiter", &delimiters)}
                    {self.format_menu("Header", &headers)}
                }
            </>
        }
    }

    /// Each entry has its label, what it chooses, and whether it is the current one.
    fn format_menu(&self, name: &'static str, entries: &[(&str, FormatChoice, bool)]) -> Html {
        let choices: Vec<_> = entries.iter().map(|entry| entry.1.clone()).collect();
        let onchange = self.dispatch.filter_reform(move |event: Event| {
            let position = event.target_unchecked_into::<HtmlSelectElement>().selected_index();
            choices.get(position as usize).cloned().map(Action::ChooseFormat)
        });
        // Once an option has been picked by hand, a browser ignores its attribute `selected`. The
        // key makes a new element of each that changes, so that undo shows in the menu.
        let option = |&(label, _, selected): &(&str, FormatChoice, bool)| {
            html! { <option key={format!("{label} {selected}")} {selected}>{label}</option> }
        };
        html! {
            <label class="menu-field">
                <span>{name}</span>
                <select aria-label={name} onchange={move |event| { onchange.emit(event); }}>{for entries.iter().map(option)}</select>
            </label>
        }
    }
}
