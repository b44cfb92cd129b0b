//! What the drawing functions draw from: a run at one step, and one of its stages with its scale.

use std::collections::HashMap;

use super::scale::Scale;
use crate::document::Side;
use crate::links::Linked;
use crate::story::{Scene, Story};

/// The lanes of a scene that are drawn at once.
pub const LANES: usize = 8;
/// Lane colours repeat after this many.
pub const COLOURS: usize = 6;

/// One script's run at one moment.
pub struct Still<'a> {
    pub side: Side,
    pub story: &'a Story,
    /// The steps that have just happened. Its end is the count of all that have.
    pub latest: std::ops::Range<usize>,
    /// What the result says of each window, by scene and bar.
    pub labels: &'a HashMap<(usize, usize), String>,
    /// What goes with the hovered thing, or else with the selected one.
    pub linked: &'a Linked,
    pub selection: Option<&'a Linked>,
}

/// One scene of a still, and its like in the script that it is compared with.
#[derive(Clone, Copy)]
pub struct Act<'a> {
    pub still: &'a Still<'a>,
    pub position: usize,
    pub scene: &'a Scene,
    pub rival: Option<(&'a Still<'a>, &'a Scene)>,
    pub scale: Scale,
    pub done: usize,
}

pub fn colour(lane: usize) -> String {
    format!("colour{}", lane % COLOURS)
}

impl Act<'_> {
    /// One lane's share of a number of figures, which keeps a scene quick to draw however many it has.
    pub fn share(&self, figures: usize) -> usize {
        figures / self.scene.lanes.len().clamp(2, LANES)
    }

    pub fn key(&self, kind: &str, number: usize) -> String {
        format!("{}{}{kind}{number}", self.still.side.letter(), self.position)
    }
}
