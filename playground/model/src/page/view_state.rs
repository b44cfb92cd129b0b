//! The part of the view that a host can read and set, and that a link carries.

use serde::{Deserialize, Serialize};

use crate::document::Side;
use crate::view::{OutputId, Plot, Tab, View};

/// What marks an output of the compared script.
const SIDE_B: &str = "B: ";

/// The `ViewState` of `www/src/document.ts`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ViewState {
    pub step: Option<usize>,
    pub run_clock_on: bool,
    pub view: Plot,
    pub tab: Tab,
    pub output: Option<String>,
}

impl ViewState {
    pub fn of(view: &View) -> Self {
        let output = view.output.as_ref().map(|OutputId { side, name }| match side {
            Side::A => name.clone(),
            Side::B => format!("{SIDE_B}{name}"),
        });
        Self { step: view.stop, run_clock_on: view.run_on, view: view.plot, tab: view.tab, output }
    }

    /// A view with this state, and with all else at its default.
    pub fn into_view(self) -> View {
        let output = self.output.map(|name| match name.strip_prefix(SIDE_B) {
            Some(name) => OutputId { side: Side::B, name: name.into() },
            None => OutputId { side: Side::A, name },
        });
        View {
            stop: self.step,
            run_on: self.run_clock_on,
            plot: self.view,
            tab: self.tab,
            output,
            ..View::default()
        }
    }
}
