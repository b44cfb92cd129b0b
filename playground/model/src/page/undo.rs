//! One history for the whole document, so that typing, dragging and sliding are undone in the order done.

use std::collections::VecDeque;

use crate::document::{Document, Side, Text};

/// What made an edit. Edits of one gesture are undone together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Single,
    Typing(Text),
    /// By keys. With a pointer it is a drag.
    Sliding(Side, usize),
    Drag(u32),
}

/// A pause this long, in milliseconds, ends a run of typing or sliding.
const PAUSE: f64 = 700.0;
/// Past this much text the oldest versions are dropped.
const MAX_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct History {
    past: VecDeque<Document>,
    future: Vec<Document>,
    last: Option<(Gesture, f64)>,
}

impl History {
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn record(&mut self, before: Document, after: &Document, gesture: Gesture, now: f64) {
        let continues =
            self.last.replace((gesture, now)).is_some_and(|(last, then)| match gesture {
                Gesture::Single => false,
                Gesture::Drag(_) => last == gesture,
                Gesture::Typing(_) | Gesture::Sliding(..) => last == gesture && now - then < PAUSE,
            });
        self.future.clear();
        if continues {
            // A gesture that is back where it began has left nothing to undo.
            if self.past.back() == Some(after) {
                self.past.pop_back();
                self.last = None;
            }
            return;
        }
        self.past.push_back(before);
        let mut bytes: usize = self.past.iter().map(Document::bytes).sum();
        while bytes > MAX_BYTES && self.past.len() > 1 {
            bytes -= self.past.pop_front().map_or(0, |oldest| oldest.bytes());
        }
    }

    pub fn undo(&mut self, document: &mut Document) -> bool {
        self.last = None;
        let earlier = self.past.pop_back();
        earlier.map(|earlier| self.future.push(std::mem::replace(document, earlier))).is_some()
    }

    pub fn redo(&mut self, document: &mut Document) -> bool {
        self.last = None;
        let later = self.future.pop();
        later.map(|later| self.past.push_back(std::mem::replace(document, later))).is_some()
    }
}
