//! Reads the trace's events into scenes, in one pass, and stacks what would overlap.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use tumblehop_data::Reason;
use tumblehop_runtime::trace::{Event, Stage, StageEvent, Step};
use tumblehop_windows::retention::Policy;
use tumblehop_windows::window::Window;

use super::scene::{Bar, Exit, Fate, Lane, Mark, Scene, dial};
use crate::wording::Dial;

pub fn scenes(stages: Vec<Stage>, inputs: Vec<Vec<usize>>, steps: &[Step]) -> Vec<Scene> {
    let mut builders: Vec<_> = stages.into_iter().zip(inputs).map(Builder::new).collect();
    for (position, step) in steps.iter().enumerate() {
        for event in &step.events {
            if let Event::Stage { stage, event: what } = event {
                builders[*stage].read(what, position, step);
            }
        }
    }
    let last_clock = steps.iter().rev().find_map(|step| step.clock);
    builders.into_iter().map(|builder| builder.finish(last_clock)).collect()
}

struct Builder {
    scene: Scene,
    /// The bar of each window that exists, by lane and bounds.
    windows: HashMap<(usize, Window), usize>,
    /// For each lane of a `KEEP`: the batch that is filling, and the levels that rows have left.
    batches: Vec<Option<usize>>,
    free_levels: Vec<BinaryHeap<Reverse<usize>>>,
}

impl Builder {
    fn new((stage, inputs): (Stage, Vec<usize>)) -> Self {
        let Stage { rule, span, outputs, lane_columns, lanes, rows } = stage;
        let marks = rows.into_iter().map(|row| Mark {
            lane: row.lane,
            time: row.time,
            born: row.origin.unwrap_or(0),
            gone: None,
            fate: Fate::Placed,
            is_record: row.origin.is_some(),
            replaces: None,
            level: 0,
            batch: None,
        });
        let (batches, free_levels) =
            (vec![None; lanes.len()], vec![BinaryHeap::new(); lanes.len()]);
        let lanes = lanes.into_iter().map(|key| Lane { key, ..Lane::default() }).collect();
        let (marks, bars, extent, dial) = (marks.collect(), Vec::new(), None, Dial::Calendar);
        let scene = Scene {
            name: None,
            rule,
            span,
            inputs,
            outputs,
            lane_columns,
            lanes,
            marks,
            bars,
            extent,
            dial,
        };
        Self { scene, windows: HashMap::new(), batches, free_levels }
    }

    fn read(&mut self, what: &StageEvent, now: usize, step: &Step) {
        match *what {
            StageEvent::Assigned { row, ref windows, ref missed, replaces } => {
                let fate = match (windows.is_empty(), missed.is_empty()) {
                    (true, true) => Fate::Windowless,
                    (true, false) => Fate::Rejected(Reason::Late),
                    (false, _) => Fate::Placed,
                };
                self.arrive(row, now, fate, replaces);
            }
            StageEvent::Rejected { row } => {
                let reason = rejection(step).map(|(reason, _)| reason);
                self.pass_by(row, now, Fate::Rejected(reason.unwrap_or(Reason::Late)));
            }
            StageEvent::UpdateDropped { row, .. } => self.pass_by(row, now, Fate::LeftOut),
            StageEvent::Removed { row } => self.leave(row, now, Exit::Deleted),
            StageEvent::Opened { lane, window } => self.open(lane, window, now, None),
            StageEvent::Resized { lane, from, to } => self.reshape(lane, &[from], &[to], now),
            StageEvent::Merged { lane, from, to } => self.reshape(lane, &from, &[to], now),
            StageEvent::Split { lane, from, to } => self.reshape(lane, &[from], &to, now),
            StageEvent::Emptied { lane, window } => self.reshape(lane, &[window], &[], now),
            StageEvent::Final { lane, window } => {
                if let Some(&bar) = self.windows.get(&(lane, window)) {
                    self.scene.bars[bar].final_at.get_or_insert(now);
                }
            }
            StageEvent::Kept { row, replaces, expiry, .. } => self.keep(row, now, replaces, expiry),
            StageEvent::DeleteIgnored { .. } => {}
            StageEvent::Evicted { lane, ref rows, .. } => {
                rows.iter().for_each(|&row| self.leave(row, now, Exit::Evicted));
                if let Some(batch) = self.batches[lane].take() {
                    let batch = &mut self.scene.bars[batch];
                    (batch.gone, batch.window.end) =
                        (Some(now), step.clock.unwrap_or(batch.window.end));
                }
            }
        }
    }

    fn arrive(&mut self, row: usize, now: usize, fate: Fate, replaces: Option<usize>) {
        let mark = &mut self.scene.marks[row];
        (mark.born, mark.fate, mark.replaces) = (now, fate, replaces);
        if let Some(old) = replaces {
            self.leave(old, now, Exit::Replaced);
        }
    }

    /// A row that is not let in still needs a level for its dot.
    fn pass_by(&mut self, row: usize, now: usize, fate: Fate) {
        self.arrive(row, now, fate, None);
        if self.scene.policy().is_some() {
            let level = self.take_level(row, None);
            self.free_levels[self.scene.marks[row].lane].push(Reverse(level));
        }
    }

    fn leave(&mut self, row: usize, now: usize, exit: Exit) {
        let is_kept = self.scene.policy().is_some();
        let mark = &mut self.scene.marks[row];
        if mark.gone.replace((now, exit)).is_none() && is_kept {
            self.free_levels[mark.lane].push(Reverse(mark.level));
        }
    }

    /// Gives a row the level that it prefers if that is free, and otherwise the lowest that is.
    fn take_level(&mut self, row: usize, preferred: Option<usize>) -> usize {
        let mark = &mut self.scene.marks[row];
        let (free, lane) = (&mut self.free_levels[mark.lane], &mut self.scene.lanes[mark.lane]);
        let before = free.len();
        if let Some(preferred) = preferred {
            free.retain(|&Reverse(level)| level != preferred);
        }
        let taken = preferred.filter(|_| free.len() < before);
        mark.level = taken.or_else(|| free.pop().map(|level| level.0)).unwrap_or(lane.levels);
        lane.levels = lane.levels.max(mark.level + 1);
        mark.level
    }

    fn keep(&mut self, row: usize, now: usize, replaces: Option<usize>, expiry: Option<i64>) {
        self.arrive(row, now, Fate::Placed, replaces);
        self.take_level(row, replaces.map(|old| self.scene.marks[old].level));
        let (lane, time) = (self.scene.marks[row].lane, self.scene.marks[row].time.unwrap_or(0));
        let window = match (self.scene.policy(), expiry) {
            (Some(Policy::EveryTime { interval, .. }), Some(end)) => {
                Window { start: end - interval, end }
            }
            (Some(Policy::EveryRows { .. }), _) => Window { start: time, end: time },
            _ => return,
        };
        // A batch that deletes have emptied is never evicted, but its interval ends all the same.
        let is_current =
            |&batch: &usize| expiry.is_none() || self.scene.bars[batch].window == window;
        let batch = self.batches[lane]
            .filter(is_current)
            .unwrap_or_else(|| self.add_bar(lane, window, now, None));
        self.scene.bars[batch].window.end = window.end;
        (self.batches[lane], self.scene.marks[row].batch) = (Some(batch), Some(batch));
    }

    fn add_bar(
        &mut self,
        lane: usize,
        window: Window,
        born: usize,
        identity: Option<usize>,
    ) -> usize {
        let position = self.scene.bars.len();
        let identity = identity.unwrap_or(position);
        self.scene.bars.push(Bar {
            lane,
            window,
            born,
            gone: None,
            final_at: None,
            identity,
            level: 0,
        });
        self.scene.lanes[lane].bars.push(position);
        position
    }

    fn open(&mut self, lane: usize, window: Window, now: usize, identity: Option<usize>) {
        let bar = self.add_bar(lane, window, now, identity);
        self.windows.insert((lane, window), bar);
    }

    /// Some windows give way to others, of which the first carries on from the first.
    fn reshape(&mut self, lane: usize, from: &[Window], to: &[Window], now: usize) {
        let mut identity = None;
        for bar in from.iter().filter_map(|&window| self.windows.remove(&(lane, window))) {
            self.scene.bars[bar].gone = Some(now);
            identity.get_or_insert(self.scene.bars[bar].identity);
        }
        to.iter().for_each(|&window| self.open(lane, window, now, identity.take()));
    }

    fn finish(self, last_clock: Option<i64>) -> Scene {
        let mut scene = self.scene;
        let timed =
            scene.marks.iter().enumerate().filter_map(|(at, mark)| Some((mark.time?, 0, at)));
        for mark in in_order(timed) {
            scene.lanes[scene.marks[mark].lane].marks.push(mark);
        }
        let is_keep = scene.policy().is_some();
        if !is_keep {
            let can_overlap = scene.gap().is_none();
            scene.lanes.iter_mut().for_each(|lane| stack(lane, &mut scene.bars, can_overlap));
        }
        let edges = scene.bars.iter().flat_map(|bar| [bar.window.start, bar.window.end]);
        let times = scene.marks.iter().filter_map(|mark| mark.time).chain(edges);
        let times = times.chain(last_clock.filter(|_| is_keep));
        scene.extent = times.clone().min().zip(times.max());
        // The rows decide it: a window may reach into a day that none of them is in.
        let arrivals = scene.marks.iter().filter_map(|mark| mark.time);
        let (first, last) = arrivals.clone().min().zip(arrivals.max()).unwrap_or_default();
        scene.dial = dial(scene.axis(), first, last);
        scene
    }
}

/// Positions, sorted by the two times that come with each.
fn in_order(keyed: impl Iterator<Item = (i64, i64, usize)>) -> Vec<usize> {
    let mut keyed: Vec<_> = keyed.collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(.., position)| position).collect()
}

/// Sorts a lane's windows and puts each on the level that has been free longest, which makes a staircase.
fn stack(lane: &mut Lane, bars: &mut [Bar], can_overlap: bool) {
    lane.bars =
        in_order(lane.bars.iter().map(|&at| (bars[at].window.start, bars[at].window.end, at)));
    lane.levels = 1;
    if !can_overlap {
        return;
    }
    let mut ends: BinaryHeap<Reverse<(i64, usize)>> = BinaryHeap::new();
    let mut last = None;
    for &position in &lane.bars {
        let bar = &mut bars[position];
        // A window that was emptied and opened again is two bars, which never show together.
        if let Some((_, level)) = last.filter(|&(window, _)| window == bar.window) {
            bar.level = level;
            continue;
        }
        let is_free = ends.peek().is_some_and(|&Reverse((end, _))| end <= bar.window.start);
        let reused = if is_free { ends.pop() } else { None };
        bar.level = reused.map_or(ends.len(), |Reverse((_, level))| level);
        ends.push(Reverse((bar.window.end, bar.level)));
        last = Some((bar.window, bar.level));
    }
    lane.levels = ends.len().max(1);
}

/// Why the record of `step` was rejected, if it was.
pub fn rejection(step: &Step) -> Option<(Reason, &str)> {
    step.events.iter().find_map(|event| match event {
        Event::Rejected { reason, message } => Some((*reason, message.as_str())),
        _ => None,
    })
}
