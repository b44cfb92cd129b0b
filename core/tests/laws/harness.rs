//! Drives an engine with typed records, and reads its outputs back as values.

use fastrand::Rng;
use tumblehop_data::{Batch, Op, Operation, Pool, Reason, Records, Type, Value};
use tumblehop_diagnostics::Severity;
use tumblehop_plan::Plan;
use tumblehop_runtime::{Config, Engine};
use tumblehop_sql::{Environment, syntax};
use tumblehop_windows::time::MINUTE;

pub type Values = Vec<Value>;

#[derive(Clone, Debug)]
pub enum Action {
    Record { input: usize, operation: Operation, values: Values },
    Clock(i64),
    Watermark { input: usize, time: i64 },
}

/// How far a law got with one random script.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    /// The result grew too large to check in reasonable time.
    Abandoned,
    /// Checked to the end, but the last view never had a row.
    NoRows,
    Rows,
}

impl Coverage {
    pub fn completed(had_rows: bool) -> Self {
        if had_rows { Self::Rows } else { Self::NoRows }
    }
}

/// Like [`each_seed`], and fails unless most seeds were checked to the end and had rows. Otherwise
/// a change to the generator or the engine could leave a law passing while it checks nothing.
pub fn each_seed_with_coverage(cases: u64, case: impl Fn(&mut Rng) -> Coverage) {
    let mut outcomes = Vec::new();
    each_seed(cases, |rng| outcomes.push(case(rng)));
    let count = |wanted| outcomes.iter().filter(|&&outcome| outcome == wanted).count();
    let (seeds, abandoned) = (outcomes.len(), count(Coverage::Abandoned));
    let with_rows = count(Coverage::Rows);
    let summary = format!("of {seeds} seeds, {abandoned} were abandoned and {with_rows} had rows");
    println!("{summary}");
    // Shares mean little over the few seeds that `SEED` or a small `CASES` picks.
    if seeds >= 100 {
        assert!(abandoned * 10 <= seeds && with_rows * 4 >= seeds * 3, "{summary}");
    }
}

/// Runs `case` once for each of `cases` seeds. `CASES` overrides that number, and `SEED` picks one
/// seed.
pub fn each_seed(cases: u64, mut case: impl FnMut(&mut Rng)) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let seeds = setting("SEED").map_or(0..setting("CASES").unwrap_or(cases), |seed| seed..seed + 1);
    for seed in seeds {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            case(&mut Rng::with_seed(seed))
        }));
        assert!(outcome.is_ok(), "failed with SEED={seed}");
    }
}

pub fn plan(script: &str) -> Plan {
    // An assertion inside the engine does not know the script.
    if std::env::var_os("SEED").is_some() {
        println!("{script}\n");
    }
    let (tree, mut problems) = syntax::parse(script);
    let bound = tumblehop_sql::bind(&tree, script, &Environment::default());
    problems.extend(bound.diagnostics);
    if let Some(error) = problems.into_iter().find(|problem| problem.severity() == Severity::Error)
    {
        panic!("{}\nin {script}", error.locate(script));
    }
    bound.plan
}

pub fn minute(minutes: i64) -> Value {
    Value::Timestamp(minutes * MINUTE)
}

pub fn insert(values: Values) -> Action {
    Action::Record { input: 0, operation: Operation::Insert, values }
}

pub struct Run {
    pub engine: Engine,
    pub outputs: Vec<usize>,
    fed: u32,
    always_sweeps: bool,
}

impl Run {
    pub fn new(plan: &Plan) -> Self {
        Self::with(plan, Config { store: true, report_changes: true, ..Config::default() })
    }

    /// Computes the outputs that `config` names or, if it names none, all that report changes.
    pub fn with(plan: &Plan, config: Config) -> Self {
        let mut outputs = config.outputs.clone();
        if outputs.is_empty() {
            outputs.extend((0..plan.outputs.len()).filter(|&output| plan.outputs[output].reported));
        }
        let mut engine =
            Engine::new(plan, Pool::new(7), Config { outputs: outputs.clone(), ..config }).unwrap();
        engine.advance_clock(0).unwrap();
        Self { engine, outputs, fed: 0, always_sweeps: false }
    }

    /// Whether to sweep the string pool after every feed and commit. Left to itself, the engine
    /// sweeps only far larger pools than these tests fill.
    pub fn sweeping(self, always_sweeps: bool) -> Self {
        Self { always_sweeps, ..self }
    }

    fn sweep_if_asked(&mut self) {
        if self.always_sweeps {
            self.engine.sweep(|_| {});
        }
    }

    /// Feeds the actions without committing. Consecutive records of one input go in as one batch.
    pub fn feed(&mut self, actions: &[Action]) {
        let input_of = |action: &Action| {
            if let Action::Record { input, .. } = action { Some(*input) } else { None }
        };
        for run in actions.chunk_by(|a, b| input_of(a).is_some() && input_of(a) == input_of(b)) {
            match run[0] {
                Action::Clock(time) => self.engine.advance_clock(time),
                Action::Watermark { input, time } => self.engine.advance_watermark(input, time),
                Action::Record { input, .. } => {
                    let records = self.records(run);
                    self.engine.feed(input, &records, 0..records.len())
                }
            }
            .unwrap();
            self.sweep_if_asked();
        }
    }

    fn records(&mut self, run: &[Action]) -> Records {
        let mut records = Records::default();
        for action in run {
            let Action::Record { operation, values, .. } = action else { continue };
            records.operations.push(*operation);
            records.indexes.push(self.fed);
            self.fed += 1;
            records.columns.resize(values.len(), Vec::new());
            for (column, value) in records.columns.iter_mut().zip(values) {
                column.push(self.engine.pool_mut().cell(value));
            }
        }
        records
    }

    /// Feeds the actions and commits.
    pub fn transact(&mut self, actions: &[Action]) {
        self.feed(actions);
        self.engine.commit().unwrap();
        self.sweep_if_asked();
    }

    /// A batch's rows as values, each followed by its key's values if the batch has them.
    fn values(&self, output: usize, batch: &Batch) -> Vec<Values> {
        let shape = self.engine.shape(output).unwrap();
        let types: Vec<Type> = shape
            .columns
            .iter()
            .map(|field| field.ty)
            .chain(shape.key.iter().flatten().copied())
            .collect();
        let row = |row| {
            batch
                .row(row)
                .zip(&types)
                .map(|(cell, &ty)| self.engine.pool().value(cell, ty))
                .collect()
        };
        (0..batch.len()).map(row).collect()
    }

    pub fn read(&self, output: usize) -> Vec<Values> {
        self.values(output, &self.engine.read(output))
    }

    /// The rows of the script's last output.
    pub fn result(&self) -> Vec<Values> {
        self.read(self.outputs[self.outputs.len() - 1])
    }

    pub fn changes(&self, output: usize) -> Vec<(Op, Values)> {
        let changes = self.engine.changes(output);
        changes.ops.iter().copied().zip(self.values(output, changes)).collect()
    }

    pub fn rejected(&mut self) -> Vec<(usize, Reason)> {
        self.engine.take_rejected().iter().map(|row| (row.index, row.reason)).collect()
    }
}

/// One line for each row. Doubles are rounded, since the model does not add them exactly.
pub fn lines(rows: &[Values]) -> Vec<String> {
    let cell = |value: &Value| match value {
        Value::Double(number) => format!("{:.6}", number + 1e-9),
        value => value.to_string(),
    };
    rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join(" | ")).collect()
}

pub fn sorted_lines(rows: &[Values]) -> Vec<String> {
    let mut lines = lines(rows);
    lines.sort();
    lines
}

/// Splits the actions into transactions of random lengths.
pub fn split_into_transactions<'a>(rng: &mut Rng, mut actions: &'a [Action]) -> Vec<&'a [Action]> {
    let (max_length, mut transactions) = ([1, 3, 20][rng.usize(..3)], Vec::new());
    while let Some(transaction) = actions
        .split_off(..rng.usize(1..=max_length).min(actions.len()))
        .filter(|transaction| !transaction.is_empty())
    {
        transactions.push(transaction);
    }
    transactions
}
