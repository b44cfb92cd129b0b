//! Feeds a script its first data, a bit at a time and in order of arrival.
//!
//! Declared inputs are read once, in the hope that each value says what it means. If one like
//! `3/4/2026` does not, its data is surveyed and the replay starts again.

use tumblehop_data::{Batch, Field, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::LoadError;
use tumblehop_runtime::{Engine, Shape};

use crate::arrival::inputs_meet;
use crate::options::{Clock, Goal, Inputs, Live, Options};
use crate::pipeline::{Pipeline, Report};
use crate::prepared::Setup;
use crate::program::find_output;
use crate::queue::Queue;
use crate::source::{Part, Progress};

/// A step feeds no more records once the engine has done this much [work](tumblehop_runtime::Engine::work).
const WORK_A_STEP: u64 = 1 << 16;
/// A result smaller than this is not worth giving out before the end, when an error may still come.
const DRAINED_BYTES: usize = 4 << 20;

/// One output's rows at the end of the input.
pub struct Answer {
    pub name: String,
    pub columns: Vec<Field>,
    pub rows: Batch,
    pub pool: Pool,
    pub report: Report,
}

pub struct Replay<'a> {
    pub(crate) setup: Setup<'a>,
    goal: Goal,
    /// `None` until the surveys are done.
    pipeline: Option<Pipeline>,
    /// One for each input, in order of declaration.
    queues: Vec<Queue>,
    interleaves: bool,
    /// Whether records are only read, to see if they can be.
    is_dry: bool,
    fed: usize,
    /// How many rows of the result have been given out, and how many of those a new start will
    /// bring again.
    drained: usize,
    repeated: usize,
    failure: Option<Diagnostic>,
}

/// Replays the inputs to their end, and gives the named output or else the last.
pub fn query(
    script: &str,
    inputs: Inputs,
    options: Options,
    output: Option<&str>,
) -> Result<Answer> {
    Replay::new(script, inputs, options, Goal::Output(output.map(String::from))).finish()
}

/// Every problem in a script, and the first that stops its data from being read.
pub fn check(script: &str, inputs: Inputs, options: Options) -> Vec<Diagnostic> {
    let mut replay =
        Replay { is_dry: true, ..Replay::new(script, inputs, options, Goal::AllOutputs) };
    let mut failures = Vec::new();
    loop {
        match replay.setup.survey() {
            Ok(Progress::Working) => {}
            Ok(_) => break,
            Err(error) => failures.push(error),
        }
    }
    if !failures.is_empty() {
        // As if the undeclared inputs were empty, so that a column that was not reached is no error.
        failures.splice(..0, replay.setup.diagnostics());
        return failures;
    }
    replay.setup.bind();
    let mut problems = replay.setup.diagnostics();
    if replay.setup.program.first_error(&problems).is_ok() {
        let no_result = find_output(&replay.setup.bound.plan, None).err();
        let failure = replay.feed(usize::MAX).err();
        if let Some(pipeline) = &mut replay.pipeline {
            problems = pipeline.take_report().warnings;
        }
        problems.extend(failure.or(no_result.map(|error| replay.setup.program.locate(error))));
    }
    problems
}

impl Pipeline {
    /// Starts a live pipeline on its first rows, and commits them.
    pub fn open(script: &str, inputs: Inputs, options: Options, live: Live) -> Result<Self> {
        let mut pipeline =
            Replay::start(script, inputs, options, Goal::Live(live), true).into_pipeline()?;
        pipeline.commit()?;
        pipeline.note_unbounded();
        Ok(pipeline)
    }
}

impl<'a> Replay<'a> {
    pub fn new(script: &str, inputs: Inputs<'a>, options: Options, goal: Goal) -> Self {
        // What a host has seen of a live replay can't be taken back.
        let may_start_again = goal.live().is_none();
        Self::start(script, inputs, options, goal, may_start_again)
    }

    fn start(
        script: &str,
        inputs: Inputs<'a>,
        options: Options,
        goal: Goal,
        may_start_again: bool,
    ) -> Self {
        let mut setup = Setup::new(script, inputs, options);
        if !(may_start_again && setup.parts.iter().all(|part| part.data.can_rewind())) {
            setup.infer_all_sources();
        }
        let failure = setup.check_script().err();
        Self {
            setup,
            goal,
            pipeline: None,
            queues: Vec::new(),
            interleaves: false,
            is_dry: false,
            fed: 0,
            drained: 0,
            repeated: 0,
            failure,
        }
    }

    /// Does a bounded bit of work: reads a piece of each input at most, and feeds at most `records`.
    pub fn advance(&mut self, records: usize) -> Result<Progress> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let stepped = if self.pipeline.is_some() { self.step(records) } else { self.prepare() };
        let progress = match stepped {
            Ok(progress) => Ok(progress),
            Err(LoadError::Error(error)) => Err(self.setup.program.locate(error)),
            Err(LoadError::NeedsSurvey) => {
                for part in &mut self.setup.parts {
                    part.reader.rewind(&mut part.data);
                }
                (self.pipeline, self.fed, self.repeated) = (None, 0, self.drained);
                Ok(Progress::Working)
            }
        };
        progress.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// As [`advance`](Self::advance), but it goes on to end the input, a bit at a time too.
    pub fn advance_to_end(&mut self, records: usize) -> Result<Progress> {
        let progress = self.advance(records)?;
        match &mut self.pipeline {
            Some(pipeline) if progress == Progress::Done && !pipeline.has_ended() => {
                pipeline.end_some().inspect_err(|error| self.failure = Some(error.clone()))?;
                Ok(Progress::Working)
            }
            _ => Ok(progress),
        }
    }

    /// Takes out the start of the wanted output, if no later record can change it and there is
    /// plenty of it. [`finish`](Self::finish) then gives the rest. The cells are good until the next step.
    pub fn drain(&mut self) -> Option<(&Shape, Batch, &Pool)> {
        let (Goal::Output(name), Some(pipeline)) = (&self.goal, &mut self.pipeline) else {
            return None;
        };
        let output = pipeline.output(name.as_deref()).ok()?;
        let mut rows = pipeline.drain(output, DRAINED_BYTES)?;
        self.repeated -= rows.remove_first(self.repeated);
        self.drained += rows.len();
        Some((pipeline.shape(output)?, rows, pipeline.pool()))
    }

    /// Feeds so many more records, or as many as have come, and says how many that was.
    pub fn feed(&mut self, records: usize) -> Result<usize> {
        let before = self.fed;
        let done = |replay: &Self| replay.fed.saturating_sub(before);
        while (self.pipeline.is_none() || done(self) < records)
            && self.advance(records - done(self))? == Progress::Working
        {}
        Ok(done(self))
    }

    /// `None` until the types are settled and the script is bound.
    pub fn pipeline(&mut self) -> Option<&mut Pipeline> {
        self.pipeline.as_mut()
    }

    /// Feeds the rest, and does not commit.
    pub fn into_pipeline(mut self) -> Result<Pipeline> {
        self.feed(usize::MAX)?;
        let is_done = self.queues.iter().all(|queue| queue.is_done);
        match self.pipeline {
            Some(pipeline) if is_done => Ok(pipeline),
            _ => Err(Diagnostic::error(
                Code::Argument,
                "An input's data has not all come, and this call can't wait for it.",
            )),
        }
    }

    /// Feeds the rest, and ends the input.
    pub fn into_ended_pipeline(self) -> Result<Pipeline> {
        let mut pipeline = self.into_pipeline()?;
        if !pipeline.has_ended() {
            pipeline.end(0)?;
        }
        Ok(pipeline)
    }

    /// Feeds the rest, ends the input, and reads the output that was asked for, or else the last.
    pub fn finish(self) -> Result<Answer> {
        let name = if let Goal::Output(name) = &self.goal { name.clone() } else { None };
        let repeated = self.repeated;
        let mut pipeline = self.into_ended_pipeline()?;
        let output = pipeline.output(name.as_deref())?;
        let (mut rows, plan) = (pipeline.read(output)?, pipeline.plan());
        rows.remove_first(repeated);
        let name = plan.outputs[output].name.clone();
        let columns = pipeline.shape(output).map(|shape| shape.columns.clone()).unwrap_or_default();
        Ok(Answer {
            name,
            columns,
            rows,
            pool: core::mem::take(pipeline.pool_mut()),
            report: pipeline.take_report(),
        })
    }

    fn prepare(&mut self) -> Result<Progress, LoadError> {
        let progress = self.setup.survey()?;
        // A live feed whose order does not matter starts without the parts that are silent.
        let may_overtake = self.goal.live().is_some_and(|live| live.clock != Clock::Data);
        let is_early = matches!(progress, Progress::Waiting(_));
        if progress == Progress::Working
            || (is_early && !(may_overtake && self.setup.has_rows_ready()))
        {
            return Ok(progress);
        }
        self.setup.bind();
        let pipeline = match Pipeline::new(&self.setup, &self.goal) {
            // The columns of the silent parts may yet mend the script.
            Err(_) if is_early => return Ok(progress),
            pipeline => pipeline?,
        };
        let plan = pipeline.plan();
        self.queues = (0..plan.inputs.len()).map(Queue::new).collect();
        self.interleaves =
            pipeline.is_replayed() && (pipeline.follows_arrivals() || inputs_meet(plan));
        self.pipeline = Some(pipeline);
        Ok(Progress::Working)
    }

    fn step(&mut self, most: usize) -> Result<Progress, LoadError> {
        let Self { pipeline: Some(pipeline), queues, setup, .. } = self else {
            return Ok(Progress::Working);
        };
        let mut waiting = None;
        for position in 0..queues.len() {
            let needs_refill = !queues[position].has_records() && !queues[position].is_done;
            if needs_refill && !must_wait(position, &setup.parts, pipeline) {
                pipeline.collect_garbage(&mut |marks| {
                    queues.iter().for_each(|queue| queue.mark(marks))
                });
                let queue = &mut queues[position];
                let progress = queue.refill(setup, pipeline)?;
                pipeline.receive(queue.input, &mut queue.loaded, self.interleaves)?;
                match progress {
                    Progress::Working if !queue.has_records() => return Ok(progress),
                    // Only a live feed whose order does not matter may overtake a slow one.
                    Progress::Waiting(_) if self.interleaves || !pipeline.is_live() => {
                        return Ok(progress);
                    }
                    Progress::Waiting(_) => waiting = waiting.or(Some(progress)),
                    _ => {}
                }
            }
            if queues[position].has_records() && !self.interleaves {
                break;
            }
        }
        let mut left = most.min(1 << 14);
        let work = pipeline.engine().work();
        while let Some((position, length)) =
            next_run(queues, self.interleaves, left, pipeline.engine())
        {
            let queue = &mut queues[position];
            let rows = queue.fed..queue.fed + length;
            (queue.fed, left, self.fed) = (rows.end, left - length, self.fed + length);
            if !self.is_dry {
                pipeline.feed(queue.input, &mut queue.loaded, rows)?;
            }
            if left == 0 || !queue.has_records() || pipeline.engine().work() - work > WORK_A_STEP {
                return Ok(Progress::Working);
            }
        }
        if waiting.is_none() {
            pipeline.note_idle_clock();
        }
        Ok(waiting.unwrap_or(Progress::Done))
    }
}

/// Whether an input must wait for one that a live feed has started without.
fn must_wait(input: usize, parts: &[Part], pipeline: &mut Pipeline) -> bool {
    let mut silent = parts.iter().filter(|part| part.needs_survey()).map(|part| part.input);
    !silent.clone().any(|other| other == input) && silent.any(|other| !pipeline.can_overtake(other))
}

/// The queue whose records come next, and how many of them come before any other queue's.
fn next_run(
    queues: &[Queue],
    interleaves: bool,
    most: usize,
    engine: &Engine,
) -> Option<(usize, usize)> {
    let ready = || queues.iter().enumerate().filter(|(_, queue)| queue.has_records());
    let left = |queue: &Queue| {
        most.min(engine.batch_size(queue.input)).min(queue.loaded.records.len() - queue.fed)
    };
    if !interleaves {
        return ready().next().map(|(position, queue)| (position, left(queue)));
    }
    let heads = || ready().map(|(position, queue)| (queue.loaded.arrivals[queue.fed].0, position));
    let (_, position) = heads().min()?;
    let (queue, rival) = (&queues[position], heads().filter(|head| head.1 != position).min());
    let arrivals = queue.loaded.arrivals[queue.fed..].iter().take(left(queue));
    Some((
        position,
        arrivals
            .take_while(|arrival| rival.is_none_or(|rival| (arrival.0, position) < rival))
            .count(),
    ))
}
