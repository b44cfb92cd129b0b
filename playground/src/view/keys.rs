//! What keys do.

use model::page::{Action, Navigation};
use model::picture::Picture;
use model::protocol::{Command, Target};
use model::view::Axis;
use web_sys::Element;
use yew::prelude::*;

pub const ZOOM: f64 = 1.6;

pub const PICTURE_HELP: &str = "Left and right arrows step, Space plays, up and down select a row or window. \
    Shift with an arrow moves the selected row, or pans. Plus and minus zoom, and 0 fits. D duplicates the row, and Delete removes it.";

pub fn handle(event: &KeyboardEvent, action: Option<Action>, dispatch: &Callback<Action>) {
    if let Some(action) = action {
        event.prevent_default();
        dispatch.emit(action);
    }
}

/// Undo and redo work wherever the focus is, except in a small field that has its own.
pub fn history(event: &KeyboardEvent) -> Option<Action> {
    let is_in_field = event
        .target_dyn_into::<Element>()
        .is_some_and(|it| it.matches("input:not([type=range], [type=checkbox])").unwrap_or(false));
    match event.key().to_lowercase().as_str() {
        _ if is_in_field || event.alt_key() || !(event.ctrl_key() || event.meta_key()) => None,
        "z" if event.shift_key() => Some(Action::Redo),
        "z" => Some(Action::Undo),
        "y" => Some(Action::Redo),
        _ => None,
    }
}

pub fn in_picture(event: &KeyboardEvent, picture: &Picture, can_edit_row: bool) -> Option<Action> {
    let navigation = match (event.key().as_str(), event.shift_key()) {
        _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return None,
        ("ArrowLeft", true) if can_edit_row => return Some(nudge(picture, -1)),
        ("ArrowRight", true) if can_edit_row => return Some(nudge(picture, 1)),
        ("Delete" | "Backspace", _) if can_edit_row => return Some(Action::Run(Command::Delete)),
        ("d" | "D" | "Insert", _) if can_edit_row => return Some(Action::Run(Command::Duplicate)),
        ("ArrowLeft", true) => Navigation::Pan(-0.2),
        ("ArrowRight", true) => Navigation::Pan(0.2),
        ("ArrowLeft" | "PageUp", _) => Navigation::Step(-1),
        ("ArrowRight" | "PageDown", _) => Navigation::Step(1),
        ("ArrowUp", _) => Navigation::SelectNext { forwards: false },
        ("ArrowDown", _) => Navigation::SelectNext { forwards: true },
        ("Home", _) => Navigation::Seek(Some(0)),
        ("End", _) => Navigation::Seek(None),
        (" ", _) => Navigation::TogglePlay,
        ("+" | "=", _) => Navigation::Zoom { factor: ZOOM, share: 0.5 },
        ("-", _) => Navigation::Zoom { factor: 1.0 / ZOOM, share: 0.5 },
        ("0", _) => Navigation::Fit,
        ("Escape", _) => Navigation::Select(None),
        _ => return None,
    };
    Some(Action::Navigate(navigation))
}

/// Moves the selected row a few pixels' worth of time, earlier or later.
pub fn nudge(picture: &Picture, direction: i64) -> Action {
    let axis =
        if picture.scales[Axis::Event as usize].is_some() { Axis::Event } else { Axis::Clock };
    let snap_interval = picture.scales[axis as usize].map_or(0, |scale| scale.snap_interval());
    Action::Run(Command::Move { axis, to: Target::By(direction * snap_interval) })
}
