//! Runs one script over a document's rows: once with the trace, and again as far as playback has come.

mod cascade;
mod key_filter;
mod lineage;
mod places;
mod player;

use std::borrow::Cow;
use std::rc::Rc;

use tumblehop_diagnostics::{Diagnostic, Limits, Severity};
use tumblehop_driver::{Clock, Description, Inputs, LiveOptions, Options, Replay, RunMode};
use tumblehop_flink::Target;
use tumblehop_formats::Data;
use tumblehop_plan::physical::Step;
use tumblehop_windows::time::ZoneOffsets;

use crate::document::{Document, Side, Text};
use crate::story::Story;
pub use cascade::Cascade;
pub use lineage::{Lineage, Origin};
pub use places::{Place, Places, described_input};
pub use player::{Line, Player, RowChange, Snapshot, fingerprint};

/// Records fed between reports of progress.
const PIECE: usize = 5000;
const RESULT_ROWS: u64 = 1_000_000;
const MEMORY_BYTES: u64 = 768 << 20;

/// What the browser provides.
#[derive(Clone, Default)]
pub struct Host {
    pub zones: Option<ZoneOffsets>,
    /// Random, so that no data can be made to collide in the engine's hash tables.
    pub seed: u64,
    /// Hears what share of a long run is done.
    pub progress: Option<Rc<dyn Fn(f32)>>,
}

/// One of a document's scripts, with all that it takes to run it.
#[derive(Clone)]
pub struct Job {
    pub document: Document,
    pub side: Side,
    pub host: Host,
}

pub struct Run {
    pub job: Job,
    pub story: Story,
    pub places: Places,
    /// One for each output.
    pub lineages: Vec<Lineage>,
    pub cascades: Vec<Cascade>,
    pub can_run_on: bool,
    pub player: Player,
}

/// What came of trying a job. The descriptions are there even if it failed.
pub struct Attempt {
    pub run: Option<Run>,
    pub descriptions: Vec<Description>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Job {
    pub fn script(&self) -> &str {
        self.document.get(Text::Script(self.side)).map_or("", |script| script)
    }

    fn inputs(&self) -> Inputs<'static> {
        let supplied = self.document.inputs.iter().filter(|input| !input.is_file());
        supplied
            .map(|input| (input.name.clone(), Data::Text(Cow::Owned(input.text.to_string()))))
            .collect()
    }

    fn options(&self) -> Options {
        let files = self.document.inputs.iter().filter(|input| input.is_file());
        let files: Vec<_> = files.map(|file| (file.name.clone(), file.text.to_string())).collect();
        let mut limits = Limits::default();
        (limits.result_rows, limits.memory_bytes) = (RESULT_ROWS, MEMORY_BYTES);
        Options {
            files: Some(Rc::new(files)),
            limits,
            zones: self.host.zones,
            seed: self.host.seed,
            ..Options::default()
        }
    }

    /// With the rows carried along, unless there are too many for that.
    pub fn to_flink(&self, output: &str) -> tumblehop_diagnostics::Result<String> {
        let export = |rows| {
            let target =
                Target { output: Some(output.into()), rows: Some(rows), ..Target::default() };
            tumblehop_flink::export(self.script(), self.inputs(), self.options(), &target)
        };
        let bare = |_| {
            export(false).map(|it| format!("-- The rows could not be carried along.\n{}", it.sql))
        };
        export(true).map(|it| it.sql).or_else(bare)
    }

    /// The plan by which the package's `query` would compute `output`. The playground's own run is
    /// no guide to that, since the trace makes every operator take one record at a time.
    pub fn plan_steps(&self, output: &str) -> Result<Vec<Step>, Diagnostic> {
        let mode = RunMode::Output(Some(output.into()));
        Replay::new(self.script(), self.inputs(), self.options(), mode).plan_steps()
    }

    pub fn replay(&self, trace: bool) -> Replay<'static> {
        let goal =
            RunMode::Live(LiveOptions { clock: Clock::Data, trace, ..LiveOptions::default() });
        Replay::new(self.script(), self.inputs(), self.options(), goal)
    }

    /// With `run_on`, the clock goes on after the last row until nothing is left to expire.
    pub fn attempt(&self, run_on: bool) -> Attempt {
        let mut replay = self.replay(true);
        let ready = replay.feed(0);
        let descriptions = replay.describe();
        match ready.and_then(|_| self.trace(replay, &descriptions, run_on)) {
            Ok((run, diagnostics)) => Attempt { run: Some(run), descriptions, diagnostics },
            Err(error) => {
                // A run stops at its first error, where a check finds them all.
                let mut diagnostics =
                    tumblehop_driver::check(self.script(), self.inputs(), self.options());
                if !diagnostics.iter().any(|found| found.severity() == Severity::Error) {
                    diagnostics.insert(0, error);
                }
                Attempt { run: None, descriptions, diagnostics }
            }
        }
    }

    fn trace(
        &self,
        mut replay: Replay,
        descriptions: &[Description],
        run_on: bool,
    ) -> Result<(Run, Vec<Diagnostic>), Diagnostic> {
        let total: usize = descriptions.iter().map(|description| description.records.len()).sum();
        let mut fed = 0;
        while replay.feed(PIECE)? == PIECE {
            fed += PIECE;
            self.host.progress.iter().for_each(|report| report(fed as f32 / total.max(fed) as f32));
        }
        let mut pipeline = replay.into_pipeline()?;
        pipeline.commit()?;
        let can_run_on = pipeline.engine().next_wake().is_some();
        while let Some(expiry) = pipeline.engine().next_wake().filter(|_| run_on) {
            pipeline.advance_clock(expiry)?;
        }
        pipeline.end(0)?;

        let mut trace = pipeline.engine().trace().clone();
        key_filter::drop_filtered_lanes(pipeline.plan(), &mut trace, self.host.zones);
        let story = Story::new(pipeline.plan().clone(), trace, self.script());
        let places = Places::new(&self.document, descriptions, &story);
        let lineages =
            story.plan.outputs.iter().map(|output| Lineage::of(&story.plan, output.node)).collect();
        let run = Run {
            job: self.clone(),
            cascades: Cascade::all(&story),
            story,
            places,
            lineages,
            can_run_on,
            player: Player::default(),
        };
        Ok((run, pipeline.take_report().warnings))
    }
}
