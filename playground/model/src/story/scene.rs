//! One table function or `KEEP`: its rows as marks and its windows as bars, lane by lane.

use tumblehop_data::{Reason, Value};
use tumblehop_diagnostics::Span;
use tumblehop_plan::Windowing;
use tumblehop_runtime::trace::Rule;
use tumblehop_windows::retention::Policy;
use tumblehop_windows::time::HOUR;
use tumblehop_windows::window::Window;

use crate::view::Axis;
use crate::wording::{self, Dial, count, duration};

pub struct Scene {
    /// What tells it from the script's others. The only window of a nameless query has none.
    pub name: Option<String>,
    pub rule: Rule,
    pub span: Span,
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    pub lane_columns: Vec<String>,
    pub lanes: Vec<Lane>,
    /// In order of arrival.
    pub marks: Vec<Mark>,
    pub bars: Vec<Bar>,
    /// The first and last time that it ever draws.
    pub extent: Option<(i64, i64)>,
    pub dial: Dial,
}

#[derive(Default)]
pub struct Lane {
    pub key: Vec<Value>,
    /// Those with a time, in order of it.
    pub marks: Vec<usize>,
    /// In order of their start.
    pub bars: Vec<usize>,
    /// How high its windows, or its rows' stays, stack.
    pub levels: usize,
}

pub struct Mark {
    pub lane: usize,
    pub time: Option<i64>,
    pub born: usize,
    pub gone: Option<(usize, Exit)>,
    pub fate: Fate,
    /// False for a row that a query made.
    pub is_record: bool,
    pub replaces: Option<usize>,
    /// Under a `KEEP`: how high its stay is drawn, and its batch if the window jumps.
    pub level: usize,
    pub batch: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Placed,
    /// Its time is NULL, or falls between windows.
    Windowless,
    Rejected(Reason),
    /// An update that found no room.
    LeftOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Evicted,
    Deleted,
    Replaced,
}

/// A window for as long as its bounds stay the same, or a jumping window's batch.
pub struct Bar {
    pub lane: usize,
    pub window: Window,
    pub born: usize,
    pub gone: Option<usize>,
    pub final_at: Option<usize>,
    /// The first bar of the session that it grew out of; otherwise its own position.
    pub identity: usize,
    pub level: usize,
}

impl Mark {
    /// Whether it counts, once `done` steps have happened.
    pub fn is_held(&self, done: usize) -> bool {
        self.fate == Fate::Placed && self.born < done && self.exit(done).is_none()
    }

    pub fn exit(&self, done: usize) -> Option<(usize, Exit)> {
        self.gone.filter(|&(step, _)| step < done)
    }
}

impl Bar {
    pub fn exists(&self, done: usize) -> bool {
        self.born < done && self.gone.is_none_or(|step| step >= done)
    }

    pub fn is_final(&self, done: usize) -> bool {
        self.final_at.is_some_and(|step| step < done)
    }

    /// Whether a mark of its lane was put in it. A window that is final takes no more.
    fn takes(&self, mark: &Mark) -> bool {
        mark.time.is_some_and(|time| self.window.contains(time))
            && self.final_at.is_none_or(|step| mark.born <= step)
    }
}

impl Lane {
    pub fn label(&self) -> String {
        self.key.iter().map(wording::value).collect::<Vec<_>>().join(", ")
    }
}

impl Scene {
    pub fn axis(&self) -> Axis {
        if self.policy().is_some() { Axis::Clock } else { Axis::Event }
    }

    pub fn policy(&self) -> Option<Policy> {
        if let Rule::Keep(policy) = self.rule { Some(policy) } else { None }
    }

    pub fn gap(&self) -> Option<i64> {
        let Rule::Window { windowing: Windowing::Session(session), .. } = self.rule else {
            return None;
        };
        Some(session.gap())
    }

    /// The mark that the record of this step made, if it came so far.
    pub fn mark_born(&self, step: usize) -> Option<usize> {
        let first = self.marks.partition_point(|mark| mark.born < step);
        let mut born = self.marks[first..].iter().take_while(|mark| mark.born == step);
        born.position(|mark| mark.is_record).map(|offset| first + offset)
    }

    /// A lane's marks from `from` up to and including `to`.
    pub fn marks_between(&self, lane: usize, from: i64, to: i64) -> &[usize] {
        let marks = &self.lanes[lane].marks;
        let first = marks.partition_point(|&mark| self.marks[mark].time < Some(from));
        let rest = &marks[first..];
        &rest[..rest.partition_point(|&mark| self.marks[mark].time <= Some(to))]
    }

    /// The marks in a window, or those that a batch holds or held at its end.
    pub fn members(&self, position: usize, done: usize) -> impl Iterator<Item = usize> {
        let bar = &self.bars[position];
        let near = self.marks_between(bar.lane, bar.window.start, bar.window.end);
        near.iter().copied().filter(move |&mark| {
            let mark = &self.marks[mark];
            match mark.batch {
                Some(batch) => {
                    batch == position && mark.is_held(done.min(bar.gone.unwrap_or(done)))
                }
                None => self.policy().is_none() && mark.is_held(done) && bar.takes(mark),
            }
        })
    }

    /// The windows that hold a mark, or its batch.
    pub fn bars_of(&self, mark: usize, done: usize) -> Vec<usize> {
        let mark = &self.marks[mark];
        if self.policy().is_some() || !mark.is_held(done) {
            return mark.batch.filter(|_| mark.born < done).into_iter().collect();
        }
        let holds = |&bar: &usize| self.bars[bar].exists(done) && self.bars[bar].takes(mark);
        self.lanes[mark.lane].bars.iter().copied().filter(holds).collect()
    }

    /// Such as "SESSION per drink, gap 10 minutes" or "KEEP EVERY 3 ROWS PER (Ticker)".
    pub fn title(&self) -> String {
        let columns = self.lane_columns.join(", ");
        let per = |before: &str, after: &str| {
            if columns.is_empty() { String::new() } else { format!("{before}{columns}{after}") }
        };
        let unless_zero = |words: &str, length: i64| {
            if length == 0 { String::new() } else { format!("{words} {}", duration(length)) }
        };
        match self.rule {
            Rule::Window { windowing: Windowing::Session(session), .. } => {
                format!("SESSION{}, gap {}", per(" per ", ""), duration(session.gap()))
            }
            Rule::Window { windowing: Windowing::Fixed(fixed), .. } => {
                let (name, step) = match fixed.step() {
                    step if fixed.is_cumulative() => ("CUMULATE", unless_zero(", step", step)),
                    step if step != fixed.size() => ("HOP", unless_zero(", slide", step)),
                    _ => ("TUMBLE", String::new()),
                };
                let (size, offset) =
                    (duration(fixed.size()), unless_zero(", offset", fixed.alignment()));
                format!("{name}{}{step}, size {size}{offset}", per(" per ", ""))
            }
            Rule::Keep(policy) => {
                let rows = |rows: u64| count(rows as usize, "row");
                let amount = match policy {
                    Policy::EveryRows { count } => format!("every {}", rows(count)),
                    Policy::EveryTime { interval, offset } => {
                        format!("every {}{}", duration(interval), unless_zero(" offset by", offset))
                    }
                    Policy::Rows { count, slack: 1 } => rows(count),
                    Policy::Rows { count, slack } => format!("{} slack {slack}", rows(count)),
                    Policy::Time { age } => duration(age),
                    _ => "all".into(),
                };
                format!("KEEP {}{}", amount.to_uppercase(), per(" PER (", ")"))
            }
        }
    }
}

/// A clock that stays within an hour of zero is a stopwatch, not a time of day.
pub(super) fn dial(axis: Axis, first: i64, last: i64) -> Dial {
    if axis == Axis::Clock && first > -HOUR && last < HOUR {
        Dial::Elapsed
    } else {
        Dial::covering(first, last)
    }
}
