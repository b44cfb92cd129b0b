//! The state of a [`Pipeline`], its accessors, and the steps that all its operations share.

use alloc::rc::Rc;

use tumblehop_data::{Batch, Field, Marks, Pool, Rejected, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{Loaded, Loader, Origin};
use tumblehop_plan::Plan;
use tumblehop_runtime::{Config, Engine, Shape, Stats};
use tumblehop_sql::Undeclared;
use tumblehop_windows::time;

use super::event_log::{Event, Log};
use crate::arrival::Arrivals;
use crate::config::engine_config;
use crate::loaders::new_loader;
use crate::options::{Clock, Goal};
use crate::prepared::Setup;
use crate::program::{self, Program};

/// What calls have brought, beside changes.
#[derive(Debug, Default)]
pub struct Report {
    pub rejected: Vec<Rejected>,
    /// Notes too.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Open,
    Ended,
    /// A limit was passed in mid-call, so the engine holds half of it.
    Broken,
}

/// What a pipeline keeps for each input.
pub struct Intake {
    pub origin: Origin,
    pub loader: Loader,
    pub arrivals: Arrivals,
    /// Whether the warning that `_arrival` is ignored has been reported.
    pub has_ignored_arrivals: bool,
}

pub struct Pipeline {
    pub(super) program: Rc<Program>,
    pub(super) plan: Plan,
    pub(super) config: Config,
    pub(super) engine: Engine,
    /// One for each of the plan's inputs, of which the last are those of `undeclared`.
    pub(super) intakes: Vec<Intake>,
    pub(super) undeclared: Vec<Undeclared>,
    pub(super) clock: Clock,
    /// `None` until the clock is first set.
    pub(super) time: Option<i64>,
    /// Kept while a later row may still settle a type.
    pub(super) log: Option<Log>,
    pub(super) generation: u32,
    pub(super) state: State,
    pub(super) report: Report,
    /// About what the report's rejected rows take.
    pub(super) rejected_bytes: u64,
    /// The warnings about the script that have been given, which a new engine would give again.
    told: Vec<Diagnostic>,
    /// The buffers of the last call, for the next.
    pub(super) spare: Loaded,
}

impl Pipeline {
    pub(crate) fn new(setup: &Setup, goal: &Goal) -> Result<Self> {
        let (program, plan) = (setup.program.clone(), setup.bound.plan.clone());
        let warnings = setup.diagnostics();
        program.first_error(&warnings)?;
        let (options, live) = (&program.options, goal.live());
        let config = engine_config(setup, goal)?;
        let input_state = |input| Intake {
            origin: setup.origin(input),
            loader: new_loader(&setup.bound, input, setup.is_declared(input)),
            arrivals: Arrivals::default(),
            has_ignored_arrivals: false,
        };
        let mut pipeline = Self {
            engine: Engine::new(&plan, Pool::new(options.seed), config.clone())?,
            intakes: (0..plan.inputs.len()).map(input_state).collect(),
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
            let option = self.setting_name(Setting::DiscardResults);
            let hint = format!("Use the changes that it reports, or open it without {option}.");
            return Err(error.with_hint(hint));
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
        if self.needs_now() && self.state == State::Open { self.engine.next_wake() } else { None }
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

    pub(crate) fn config(&self) -> &Config {
        &self.config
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
            if let Some(log) = &self.log {
                log.mark(marks);
            }
        });
    }

    pub(super) fn setting_name(&self, setting: Setting) -> &'static str {
        self.config.limits.setting_names.get(setting)
    }

    /// Reports warnings about the script, each only once.
    pub(super) fn tell(&mut self, warnings: Vec<Diagnostic>) {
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
    pub(super) fn guard(&mut self, result: Result<()>) -> Result<()> {
        result.map_err(|error| {
            self.state = State::Broken;
            self.program.locate(error)
        })
    }

    #[inline]
    pub(super) fn ensure_open(&self) -> Result<()> {
        let message = match self.state {
            State::Open => return Ok(()),
            State::Ended => "The pipeline's input has ended, so it takes no more.",
            State::Broken => "The pipeline was closed when it passed a limit.",
        };
        Err(Diagnostic::error(Code::Closed, message).with_hint("Open a new pipeline."))
    }

    pub(super) fn has_unsettled_types(&self) -> bool {
        let is_untyped = |column: &Field| column.ty == Type::Null;
        self.undeclared.iter().any(|input| input.open || input.columns.iter().any(is_untyped))
    }

    #[inline]
    pub(super) fn set_wall_time(&mut self, now: i64) -> Result<()> {
        if self.needs_now() {
            self.apply(Event::Clock(now.clamp(time::EARLIEST, time::LATEST)))
        } else {
            Ok(())
        }
    }

    /// Tells the engine of something other than rows.
    #[inline]
    pub(super) fn apply(&mut self, event: Event) -> Result<()> {
        if let Event::Clock(time) = event {
            self.time = self.time.max(Some(time));
        }
        let applied = event.apply(&mut self.engine);
        if let Some(log) = &mut self.log {
            log.push(event);
        }
        self.guard(applied)
    }
}
