//! What the page has sent to the worker, and whether the worker is still at it.

use super::undo::Gesture;
use crate::protocol::Command;
use crate::view::View;

/// An edit restarts the worker if its run has lasted this many milliseconds.
pub const RESTART_AFTER_MS: u32 = 1500;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Work {
    #[default]
    Idle,
    /// `number` tells requests apart. `progress` is known only once rows are being run.
    Running { number: u32, progress: Option<f32> },
    /// Nothing runs until the document changes or the user asks. It holds the reason.
    Stopped(String),
}

#[derive(Default)]
pub struct Exchange {
    pub work: Work,
    pub requests: u32,
    pub asked_at: f64,
    /// The revision and view that the worker was last given.
    pub revision: Option<u32>,
    pub view: View,
    pub command: Option<(Command, Gesture)>,
    pub is_new_document: bool,
    /// The revision that the frame shows.
    pub answered: Option<u32>,
}

impl Exchange {
    pub fn progress(&mut self, share: f32) {
        if let Work::Running { progress, .. } = &mut self.work {
            *progress = Some(share);
        }
    }

    pub fn resume(&mut self) {
        if let Work::Stopped(_) = self.work {
            self.work = Work::Idle;
        }
    }

    /// The picture of one document must not stand in for another that fails.
    pub fn forget_last_good(&mut self) {
        self.is_new_document = true;
    }
}
