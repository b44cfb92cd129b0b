//! The page's state, and the one reducer that changes it.
//!
//! ```text
//! event → Action → State::apply → State::next_request → worker → Action::Replied
//! ```

mod exchange;
mod files;
mod navigate;
mod undo;
mod view_state;

use std::collections::VecDeque;
use std::rc::Rc;

pub use exchange::{PATIENCE, Work};
pub use navigate::Navigation;
pub use view_state::ViewState;

use crate::document::{Document, Input, Side, Text};
use crate::frame::{Frame, Shown};
use crate::protocol::{Command, Reply, Subject, View};
use exchange::Exchange;
use undo::{Gesture, History};

#[derive(Clone, Debug)]
pub enum Action {
    /// Starts afresh on another document, with nothing to undo.
    Open(Document, ViewState),
    /// Puts another document in this one's place, in one undoable move.
    ReplaceDocument(Document, ViewState),
    Type(Text, Rc<str>),
    /// Replaces a text in one undoable move.
    Replace(Text, Rc<str>),
    /// Files that were dropped or chosen, by name.
    Load(Vec<(String, String)>),
    AddInput,
    RenameInput(String),
    RemoveInput,
    ToggleCompare,
    Show(Text),
    Undo,
    Redo,
    /// A drag begins: the axis holds still, and all that follows is undone as one.
    Grab,
    Release,
    Run(Command),
    Navigate(Navigation),
    Notify(Option<String>),
    Replied(Box<Reply>),
    /// The share of the running request that is done.
    Progress(f32),
    /// The worker was replaced. With a reason, this playground's run was the cause.
    Interrupted(Option<String>),
    Resume,
    /// Time has passed, which may be reason to give up on a run.
    Wait,
}

#[derive(Default)]
pub struct State {
    pub document: Document,
    pub view: View,
    pub frame: Frame,
    /// The script and the input that the editors show.
    pub side: Side,
    pub input: usize,
    pub is_playing: bool,
    /// Whether the picture last changed by a step, so that the change is worth animating.
    pub is_stepping: bool,
    pub notice: Option<String>,
    /// Counts the document's changes.
    pub revision: u32,
    history: History,
    commands: VecDeque<Command>,
    exchange: Exchange,
    /// The view's ranges from before a drag, and a number that tells drags apart.
    grabbed: Option<[Option<(i64, i64)>; 2]>,
    drags: u32,
}

impl State {
    pub fn shown(&self) -> Option<&Shown> {
        self.frame.shown.as_ref()
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    /// `now` is in milliseconds, from any start.
    pub fn apply(&mut self, action: Action, now: f64) {
        match action {
            Action::Open(document, view_state) => {
                (self.document, self.history) = (document.normalised(), History::default());
                self.changed();
                self.exchange.forget_last_good();
                self.reset_view(view_state);
            }
            Action::ReplaceDocument(replacement, view_state) => {
                let revision = self.revision;
                self.edit(Gesture::Single, now, |document| *document = replacement.normalised());
                if self.revision != revision {
                    self.exchange.forget_last_good();
                }
                self.reset_view(view_state);
            }
            Action::Type(text, content) => self.write(text, content, Gesture::Typing(text), now),
            Action::Replace(text, content) => self.write(text, content, Gesture::Single, now),
            Action::Load(files) => self.load(files, now),
            Action::AddInput => {
                let input = Input { name: self.document.free_name("rows"), text: "".into() };
                self.input = self.document.inputs.len();
                self.edit(Gesture::Single, now, |document| document.inputs.push(input));
            }
            Action::RenameInput(name) => self.rename_input(name.trim(), now),
            Action::RemoveInput if self.input < self.document.inputs.len() => {
                let position = self.input;
                self.edit(Gesture::Single, now, |document| drop(document.inputs.remove(position)));
            }
            Action::RemoveInput => {}
            Action::ToggleCompare => {
                (self.side, self.view.output) = (Side::B, None);
                self.edit(Gesture::Single, now, |document| {
                    document.compare = document.compare.is_none().then(|| document.script.clone());
                });
            }
            Action::Show(Text::Script(side)) => self.side = side,
            Action::Show(Text::Input(input)) => self.input = input,
            Action::Undo => self.travel(History::undo),
            Action::Redo => self.travel(History::redo),
            Action::Grab => self.grab(),
            Action::Release => self.view.ranges = self.grabbed.take().unwrap_or(self.view.ranges),
            Action::Run(command) => self.enqueue(command),
            Action::Navigate(navigation) => self.navigate(navigation),
            Action::Notify(notice) => self.notice = notice,
            Action::Replied(reply) => self.receive(*reply, now),
            Action::Progress(share) => self.exchange.progress(share),
            Action::Interrupted(reason) => self.interrupt(reason),
            Action::Resume => self.exchange.resume(),
            Action::Wait => {}
        }
        self.input = self.input.min(self.document.inputs.len().saturating_sub(1));
        if self.document.compare.is_none() {
            self.side = Side::A;
        }
    }

    fn reset_view(&mut self, view_state: ViewState) {
        let (width, titles) = (self.view.width, self.view.titles.take());
        self.view = View { width, titles, ..view_state.into_view() };
        (self.side, self.input, self.is_playing) = (Side::A, 0, false);
        self.drop_edits();
    }

    fn write(&mut self, text: Text, content: Rc<str>, gesture: Gesture, now: f64) {
        self.edit(gesture, now, |document| document.set(text, content));
        self.look_afresh(text);
        // Whoever pastes a script wants its whole result, not the step at which the last one stood.
        if gesture == Gesture::Single {
            self.view.stop = None;
        }
    }

    /// After a text is rewritten by hand, positions in it and in its run may mean something else.
    fn look_afresh(&mut self, text: Text) {
        (self.view.selected, self.view.hovered, self.is_playing) = (None, None, false);
        if let Text::Input(_) = text {
            (self.view.stop, self.view.ranges, self.view.first_lane) = (None, [None; 2], 0);
        }
    }

    fn edit(&mut self, gesture: Gesture, now: f64, change: impl FnOnce(&mut Document)) {
        let before = self.document.clone();
        change(&mut self.document);
        if self.document != before {
            self.history.record(before, gesture, now);
            self.changed();
        }
    }

    fn changed(&mut self) {
        self.revision += 1;
        (self.notice, self.is_stepping) = (None, false);
        self.exchange.resume();
    }

    fn rename_input(&mut self, name: &str, now: f64) {
        let position = self.input;
        if self.document.position(name).is_some_and(|other| other != position) {
            self.notice = Some(format!("Another input is named {name} already."));
        } else if !name.is_empty() && position < self.document.inputs.len() {
            self.edit(Gesture::Single, now, |document| {
                document.inputs[position].name = name.into()
            });
        }
    }

    fn travel(&mut self, direction: fn(&mut History, &mut Document) -> bool) {
        let before = self.document.clone();
        if !direction(&mut self.history, &mut self.document) {
            return;
        }
        // Show the text that changed, so that nothing is undone out of sight.
        let scripts = [Side::A, Side::B].map(Text::Script);
        let mut texts = scripts.into_iter().chain((0..self.document.inputs.len()).map(Text::Input));
        match texts.find(|&text| before.get(text) != self.document.get(text)) {
            Some(Text::Script(side)) => self.side = side,
            Some(Text::Input(input)) => self.input = input,
            None => {}
        }
        (self.view.selected, self.view.hovered) = (None, None);
        self.drop_edits();
        self.changed();
    }

    /// Edits that are waiting their turn were meant for a text that has gone.
    fn drop_edits(&mut self) {
        self.commands.retain(|command| matches!(command, Command::Export(_)));
    }

    fn grab(&mut self) {
        self.drags += 1;
        self.grabbed.get_or_insert(self.view.ranges);
        if let Some(shown) = self.shown() {
            self.view.ranges = shown.picture.scales.map(|scale| scale.map(|it| (it.from, it.to)));
        }
    }

    /// The subject after or before the selected one, in the order in which the picture has them.
    fn neighbour(&self, forwards: bool) -> Option<Subject> {
        let shown = self.shown()?;
        let mut subjects = shown.picture.subjects();
        if !forwards {
            subjects.reverse();
        }
        let selected = self.view.selected.filter(|it| subjects.contains(it)).or(shown.selected);
        let at = subjects.iter().position(|&subject| Some(subject) == selected);
        subjects.get(at.map_or(0, |at| (at + 1) % subjects.len())).copied()
    }
}
