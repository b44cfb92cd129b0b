//! A running script: the engine, its clock, and what it has to report.

mod calls;
mod intake;
mod log;
mod settle;

use alloc::rc::Rc;

use tumblehop_data::{Batch, Marks, Pool, Rejected};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::Loaded;
use tumblehop_plan::Plan;
use tumblehop_runtime::{Config, Engine, Shape, Stats};
use tumblehop_sql::Undeclared;

use super::program::{self, Program};
use super::setup::Setup;
use super::{Clock, Goal, Live, Options};
use intake::Intake;
use log::{Event, Log};

/// What calls have brought, beside changes.
#[derive(Debug, Default)]
pub struct Report {
    pub rejected: Vec<Rejected>,
    /// Notes too.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    Ended,
    /// A limit was passed in mid-call, so the engine holds half of it.
    Broken,
}

pub struct Pipeline {
    program: Rc<Program>,
    plan: Plan,
    config: Config,
    engine: Engine,
    /// One for each of the plan's inputs, of which the last are those of `undeclared`.
    intakes: Vec<Intake>,
    undeclared: Vec<Undeclared>,
    clock: Clock,
    /// `None` until the clock is first set.
    time: Option<i64>,
    /// Kept while a later row may still settle a type.
    log: Option<Log>,
    generation: u32,
    state: State,
    report: Report,
    /// About what the report's rejected rows take.
    rejected_bytes: u64,
    /// The warnings about the script that have been given, which a new engine would give again.
    told: Vec<Diagnostic>,
    /// The buffers of the last call, for the next.
    spare: Loaded,
}

impl Pipeline {
    pub(crate) fn new(setup: &Setup, goal: &Goal) -> Result<Self> {
        let (program, plan) = (setup.program.clone(), setup.bound.plan.clone());
        let warnings = setup.diagnostics();
        program.first_error(&warnings)?;
        let (options, live) = (&program.options, goal.live());
        let config = Config {
            outputs: match goal {
                Goal::Output(name) => vec![program::find_output(&plan, name.as_deref())?],
                // What is neither kept nor reported need not be computed.
                Goal::Live(Live { discard: true, .. }) => (0..plan.outputs.len())
                    .filter(|&output| plan.outputs[output].reported)
                    .collect(),
                _ => (0..plan.outputs.len()).collect(),
            },
            store: !live.is_some_and(|live| live.discard),
            report_changes: live.is_some(),
            retain: live.and_then(|live| live.retain),
            idle: live.and_then(|live| live.idle),
            max_ahead: live.and_then(|live| live.max_ahead),
            trace: live.is_some_and(|live| live.trace),
            limits: options.limits,
            zones: options.zones,
            date_order: setup.bound.time_options.date_order,
        };
        let declared = plan.inputs.len().saturating_sub(setup.undeclared.len());
        let mut pipeline = Self {
            engine: Engine::new(&plan, Pool::new(options.seed), config.clone())?,
            intakes: (0..plan.inputs.len())
                .map(|position| Intake::new(&setup.bound, position, position >= declared))
                .collect(),
            undeclared: setup.undeclared.clone(),
            clock: live.map_or(Clock::Data, |live| live.clock),
            time: None,
            log: None,
            generation: 0,
            state: State::Open,
            report: Report::default(),
            rejected_bytes: 0,
            told: Vec::new(),
            spare: Loaded::default(),
            program,
            plan,
            config,
        };
        pipeline.tell(warnings);
        if let Some(live) = live.filter(|live| !live.trace) {
            pipeline.log = pipeline.has_unsettled_types().then(Log::default);
            pipeline.set_wall_time(live.now)?;
        }
        if pipeline.clock == Clock::Manual {
            pipeline.apply(Event::Clock(0))?;
        }
        Ok(pipeline)
    }

    /// The position of an input, which never changes.
    pub fn input(&self, name: &str) -> Result<usize> {
        let known: Vec<&str> = self.plan.inputs.iter().map(|input| input.name.as_str()).collect();
        program::find("input", name, &known).map_err(|error| error.in_input(name))
    }

    /// How many outputs the script has.
    pub fn outputs(&self) -> usize {
        self.plan.outputs.len()
    }

    /// The position of an output, by default the last.
    pub fn output(&self, name: Option<&str>) -> Result<usize> {
        program::find_output(&self.plan, name).map_err(|error| self.program.locate(error))
    }

    pub fn shape(&self, output: usize) -> Option<&Shape> {
        self.engine.shape(output)
    }

    /// The last call's net changes. Their cells are good until the next call.
    pub fn changes(&self, output: usize) -> &Batch {
        self.engine.changes(output)
    }

    pub fn read(&mut self, output: usize) -> Result<Batch> {
        if self.state == State::Broken {
            self.ensure_open()?;
        } else if !self.config.store {
            let error = Diagnostic::error(
                Code::Argument,
                "This pipeline does not keep its results, so they can't be read.",
            );
            return Err(error
                .with_hint("Use the changes that it reports, or open it without store: false."));
        }
        Ok(self.engine.read(output))
    }

    /// As [`Engine::drain`].
    pub(crate) fn drain(&mut self, output: usize, least_bytes: usize) -> Option<Batch> {
        self.engine.drain(output, least_bytes)
    }

    /// Moves whenever an output's rows or columns do.
    pub fn version(&self, output: usize) -> u64 {
        (u64::from(self.generation) << 40) + self.engine.version(output)
    }

    /// Moves when types have settled and the script was bound again, which may change every shape.
    pub fn generation(&self) -> u32 {
        self.generation
    }

    /// Whether calls must be told the wall time.
    pub fn needs_now(&self) -> bool {
        self.clock == Clock::Wall && self.engine.uses_clock()
    }

    /// The wall time at which to call [`tick`](Self::tick).
    pub fn next_wake(&self) -> Option<i64> {
        (self.needs_now() && self.state == State::Open).then(|| self.engine.next_wake())?
    }

    pub fn has_report(&self) -> bool {
        !self.report.rejected.is_empty() || !self.report.warnings.is_empty()
    }

    pub fn take_report(&mut self) -> Report {
        self.rejected_bytes = 0;
        core::mem::take(&mut self.report)
    }

    pub fn pool(&self) -> &Pool {
        self.engine.pool()
    }

    pub(crate) fn pool_mut(&mut self) -> &mut Pool {
        self.engine.pool_mut()
    }

    pub fn stats(&self) -> Stats {
        self.engine.stats()
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Whether a `limit` error has closed it.
    pub fn is_closed(&self) -> bool {
        self.state == State::Broken
    }

    pub(crate) fn options(&self) -> &Options {
        &self.program.options
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.state == State::Ended
    }

    pub(crate) fn is_live(&self) -> bool {
        self.config.report_changes
    }

    pub(crate) fn is_replayed(&self) -> bool {
        self.clock == Clock::Data
    }

    /// Whether the clock is set to each row's arrival.
    pub(crate) fn follows_arrivals(&self) -> bool {
        self.is_replayed() && (self.engine.uses_clock() || self.config.trace)
    }

    pub(crate) fn note_unbounded(&mut self) {
        self.tell(self.engine.unbounded());
    }

    /// Frees the text that nothing refers to, when that is due. `keep` marks the caller's own cells.
    pub(crate) fn collect_garbage(&mut self, keep: &mut dyn FnMut(&mut Marks)) {
        self.engine.collect_garbage(|marks| {
            keep(marks);
            self.log.iter().for_each(|log| log.mark(marks));
        });
    }

    /// Reports warnings about the script, each only once.
    fn tell(&mut self, warnings: Vec<Diagnostic>) {
        for warning in warnings {
            let warning = self.program.locate(warning);
            if !self.told.contains(&warning) {
                self.told.push(warning.clone());
                self.report.warnings.push(warning);
            }
        }
    }

    /// Passes on the engine's answer. After an error, it is of no more use.
    #[inline]
    fn guard(&mut self, result: Result<()>) -> Result<()> {
        result.map_err(|error| {
            self.state = State::Broken;
            self.program.locate(error)
        })
    }

    #[inline]
    fn ensure_open(&self) -> Result<()> {
        let message = match self.state {
            State::Open => return Ok(()),
            State::Ended => "The pipeline's input has ended, so it takes no more.",
            State::Broken => "The pipeline was closed when it passed a limit.",
        };
        Err(Diagnostic::error(Code::Closed, message).with_hint("Open a new pipeline."))
    }
}
