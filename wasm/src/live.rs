//! A live pipeline. Its other half is `../js/live/connection.ts`.
//!
//! A call that changes it answers with the address of a buffer of doubles, so that one row costs
//! no allocation, string or object:
//!
//! ```text
//! flags, length, next wake, then for each output that changed:
//!     its position, n, n operations, n values of each column, n values of each key column
//! ```

use serde::Serialize;
use tumblehop_diagnostics::{Code, Diagnostic, Result as Outcome};
use tumblehop_driver::{Goal, Pipeline, Replay};
use tumblehop_formats::{Data, Verb};
use wasm_bindgen::prelude::*;

use crate::export::{Column, Exporter, columns};
use crate::print::Printer;
use crate::query::{progress_code, read_table};
use crate::report::{Report, Result, Stats, Thrown, to_js};
use crate::settings::Settings;
use crate::source::{data, inputs};
use crate::time::{micros, millis};

const FAILED: u32 = 1;
const HAS_REPORT: u32 = 2;
const NEW_SHAPES: u32 = 4;
const NEW_DICTIONARY: u32 = 8;
const NEW_TEXTS: u32 = 16;
const NEEDS_NOW: u32 = 32;

const HEADER: usize = 3;
/// One large call must not hold its buffer for ever.
const DOUBLES_KEPT: usize = 1 << 16;
const VERBS: [Verb; 5] = [Verb::Insert, Verb::Update, Verb::Upsert, Verb::Delete, Verb::Apply];

enum State {
    Open(Box<Pipeline>),
    /// Its first inputs are still arriving, as standard input does for `--changes`.
    Following(Box<Replay<'static>>),
}

impl State {
    #[inline]
    fn pipeline(&mut self) -> Outcome<&mut Pipeline> {
        let early = || Diagnostic::error(Code::Internal, "The pipeline has not started yet.");
        match self {
            Self::Open(pipeline) => Ok(pipeline),
            Self::Following(replay) => replay.pipeline().ok_or_else(early),
        }
    }
}

#[derive(Serialize)]
struct Shape<'a> {
    name: &'a str,
    columns: Vec<Column<'a>>,
    key: Option<Vec<String>>,
}

#[wasm_bindgen]
pub struct Live {
    state: State,
    /// Each input's rows come through one source, whose buffers and dictionary outlast a call.
    sources: Vec<Option<Data<'static>>>,
    exporter: Exporter,
    /// The pipeline's generation and the pool's sweeps, as of the last answer.
    seen: Option<(u32, u32)>,
    answer: Vec<f64>,
    error: Option<Diagnostic>,
}

impl Live {
    fn new(state: State) -> Self {
        let (sources, answer) = (Vec::new(), Vec::new());
        Self { state, sources, exporter: Exporter::default(), seen: None, answer, error: None }
    }

    #[inline]
    fn change(&mut self, call: impl FnOnce(&mut Pipeline) -> Outcome<()>) -> *const f64 {
        let outcome = self.state.pipeline().and_then(call);
        self.answer(outcome)
    }

    fn answer(&mut self, outcome: Outcome<()>) -> *const f64 {
        self.answer.clear();
        self.answer.shrink_to(DOUBLES_KEPT);
        self.answer.extend([0.0; HEADER]);
        let flags = outcome.and_then(|()| self.export_changes()).unwrap_or_else(|error| {
            self.error = Some(error);
            FAILED
        });
        self.answer[0] = flags.into();
        self.answer[1] = self.answer.len() as f64;
        self.answer.as_ptr()
    }

    fn export_changes(&mut self) -> Outcome<u32> {
        let Self { state, exporter, seen, answer, .. } = self;
        let pipeline = &*state.pipeline()?;
        let flag = |flag: u32, holds: bool| if holds { flag } else { 0 };

        let now = (pipeline.generation(), pipeline.pool().sweeps());
        let mut flags = flag(NEW_SHAPES, seen.is_none_or(|(generation, _)| generation != now.0));
        if seen.replace(now) != Some(now) || exporter.is_full() {
            *exporter = Exporter::default();
            flags |= NEW_DICTIONARY;
        }
        answer[2] = pipeline.next_wake().map_or(f64::INFINITY, millis);
        for output in 0..pipeline.outputs() {
            let Some(shape) = pipeline.shape(output).filter(|shape| shape.reported) else {
                continue;
            };
            let changes = pipeline.changes(output);
            if changes.is_empty() {
                continue;
            }
            answer.extend([output as f64, changes.len() as f64]);
            answer.extend(changes.ops.iter().map(|&op| f64::from(op as u8)));
            let types = shape.columns.iter().map(|field| &field.ty);
            for (&ty, cells) in types.chain(shape.key.iter().flatten()).zip(&changes.columns) {
                exporter.extend(answer, cells, ty, pipeline.pool());
            }
        }
        Ok(flags
            | flag(NEW_TEXTS, exporter.has_texts())
            | flag(HAS_REPORT, pipeline.has_report())
            | flag(NEEDS_NOW, pipeline.needs_now()))
    }
}

/// Starting, and the calls that answer with changes.
#[wasm_bindgen]
impl Live {
    pub fn open(
        script: &str,
        names: &str,
        sources: Vec<JsValue>,
        settings: &Settings,
        now: f64,
    ) -> Result<Live> {
        let (inputs, live) = (inputs(names, sources), settings.live(now));
        let pipeline = Pipeline::open(script, inputs, settings.options(), live)?;
        Ok(Self::new(State::Open(Box::new(pipeline))))
    }

    /// What opening brought.
    pub fn initial(&mut self) -> *const f64 {
        self.answer(Ok(()))
    }

    pub fn follow(
        script: &str,
        names: &str,
        sources: Vec<JsValue>,
        settings: &Settings,
        now: f64,
    ) -> Live {
        let goal = Goal::Live(settings.live(now));
        let replay = Replay::new(script, inputs(names, sources), settings.options(), goal);
        Self::new(State::Following(Box::new(replay)))
    }

    /// Takes at most one more row of the inputs that it follows. `commit` then gives the changes.
    pub fn advance(&mut self) -> Result<i32> {
        Ok(progress_code(match &mut self.state {
            State::Following(replay) => replay.advance(1)?,
            State::Open(_) => tumblehop_driver::Progress::Done,
        }))
    }

    pub fn commit(&mut self) -> *const f64 {
        self.change(Pipeline::commit)
    }

    /// From now on `write` takes the input's rows from `source`.
    pub fn attach(&mut self, input: usize, source: JsValue) {
        self.sources.resize_with(self.sources.len().max(input + 1), || None);
        self.sources[input] = Some(data(source));
    }

    /// Writes the rows that the input's source holds now.
    pub fn write(&mut self, input: usize, verb: usize, now: f64) -> *const f64 {
        let outcome = self.state.pipeline().and_then(|pipeline| {
            let rows = self.sources.get_mut(input).and_then(Option::as_mut);
            rows.map_or(Ok(()), |rows| pipeline.write(input, VERBS[verb], rows, micros(now)))
        });
        self.answer(outcome)
    }

    #[wasm_bindgen(js_name = writeFile)]
    pub fn write_file(&mut self, input: usize, verb: usize, file: JsValue, now: f64) -> *const f64 {
        self.change(|pipeline| pipeline.write(input, VERBS[verb], &mut data(file), micros(now)))
    }

    #[wasm_bindgen(js_name = advanceClock)]
    pub fn advance_clock(&mut self, time: f64) -> *const f64 {
        self.change(|pipeline| pipeline.advance_clock(micros(time)))
    }

    #[wasm_bindgen(js_name = advanceWatermark)]
    pub fn advance_watermark(&mut self, input: usize, time: f64, now: f64) -> *const f64 {
        self.change(|pipeline| pipeline.advance_watermark(input, micros(time), micros(now)))
    }

    pub fn tick(&mut self, now: f64) -> *const f64 {
        self.change(|pipeline| pipeline.tick(micros(now)))
    }

    pub fn end(&mut self, now: f64) -> *const f64 {
        self.change(|pipeline| pipeline.end(micros(now)))
    }
}

/// What an answer's flags announce.
#[wasm_bindgen]
impl Live {
    #[wasm_bindgen(js_name = takeError)]
    pub fn take_error(&mut self) -> JsValue {
        self.error.take().map(Thrown::from).into()
    }

    #[wasm_bindgen(js_name = takeReport)]
    pub fn take_report(&mut self) -> Result<JsValue> {
        Ok(to_js(&Report::from(&self.state.pipeline()?.take_report())))
    }

    #[wasm_bindgen(js_name = takeTexts)]
    pub fn take_texts(&mut self) -> String {
        self.exporter.take_texts()
    }

    pub fn shapes(&mut self) -> Result<JsValue> {
        let pipeline = &*self.state.pipeline()?;
        let shapes = (0..pipeline.outputs()).map(|output| {
            pipeline.shape(output).map(|shape| Shape {
                name: &shape.name,
                columns: columns(&shape.columns),
                key: shape.key.as_ref().map(|key| key.iter().map(ToString::to_string).collect()),
            })
        });
        Ok(to_js(&shapes.collect::<Vec<_>>()))
    }
}

/// Looking without changing.
#[wasm_bindgen]
impl Live {
    #[wasm_bindgen(js_name = hasStarted)]
    pub fn has_started(&mut self) -> bool {
        self.state.pipeline().is_ok()
    }

    #[wasm_bindgen(js_name = isClosed)]
    pub fn is_closed(&mut self) -> bool {
        self.state.pipeline().is_ok_and(|pipeline| pipeline.is_closed())
    }

    pub fn input(&mut self, name: &str) -> Result<usize> {
        Ok(self.state.pipeline()?.input(name)?)
    }

    pub fn output(&mut self, name: Option<String>) -> Result<usize> {
        Ok(self.state.pipeline()?.output(name.as_deref())?)
    }

    pub fn version(&mut self, output: usize) -> f64 {
        self.state.pipeline().map_or(0.0, |pipeline| pipeline.version(output) as f64)
    }

    pub fn read(&mut self, output: usize) -> Result<JsValue> {
        Ok(read_table(self.state.pipeline()?, output)?)
    }

    /// An output's last changes as CSV, with an `_op` column, so that they can be read back.
    #[wasm_bindgen(js_name = changesAsCsv)]
    pub fn changes_as_csv(&mut self, output: usize, header: bool, raw: bool) -> Result<String> {
        let pipeline = &*self.state.pipeline()?;
        let columns = pipeline.shape(output).map_or(&[][..], |shape| &shape.columns);
        Ok(Printer::of_changes(columns, pipeline.changes(output), pipeline.pool()).csv(header, raw))
    }

    pub fn stats(&mut self) -> Result<JsValue> {
        Ok(to_js(&Stats::from(&self.state.pipeline()?.stats())))
    }
}
