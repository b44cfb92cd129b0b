//! A slow, obvious reference model of a plan. After every step, each relation is recomputed in full
//! from its sources. Only inputs and `KEEP` have state.

mod aggregates;
mod joins;
mod keep;
mod over;
mod relations;
mod row;
mod values;
mod windows;

use tumblehop_data::{Operation, Reason, Value};
use tumblehop_plan::{Plan, Relation};

use crate::harness::{Action, Values};
use keep::RetainedRows;
use row::Row;
pub use windows::{fixed_windows, session_window};

#[derive(Default)]
struct Input {
    rows: Vec<Row>,
    retained: RetainedRows,
    watermark: Option<i64>,
}

pub struct Model<'a> {
    plan: &'a Plan,
    inputs: Vec<Input>,
    /// By node.
    retained: Vec<RetainedRows>,
    relations: Vec<Vec<Row>>,
    clock: i64,
    arrivals: usize,
    pub rejected: Vec<(usize, Reason)>,
}

impl<'a> Model<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let inputs = plan.inputs.iter().map(|_| Input::default()).collect();
        let (retained, relations) = plan.nodes.iter().map(|_| Default::default()).unzip();
        let mut model =
            Self { plan, inputs, retained, relations, clock: 0, arrivals: 0, rejected: Vec::new() };
        model.step();
        model
    }

    /// An output's current rows. `EMIT FINAL` is ignored.
    pub fn read(&self, output: usize) -> Vec<Values> {
        self.relations[self.plan.outputs[output].node]
            .iter()
            .map(|row| row.values.clone())
            .collect()
    }

    pub fn apply(&mut self, action: &Action) {
        match *action {
            Action::Clock(time) => {
                while let Some(expiry) = self.next_expiry().filter(|&expiry| expiry <= time) {
                    self.clock = expiry;
                    self.step();
                }
                self.clock = time;
            }
            Action::Watermark { input, time } if self.plan.inputs[input].watermark.is_some() => {
                self.inputs[input].watermark = self.inputs[input].watermark.max(Some(time));
                self.step();
            }
            Action::Watermark { .. } => {}
            Action::Record { input, operation, ref values } => {
                if let Err(reason) = self.record(input, operation, values) {
                    self.rejected.push((self.arrivals, reason));
                }
                self.arrivals += 1;
                self.step();
            }
        }
    }

    fn next_expiry(&self) -> Option<i64> {
        self.inputs
            .iter()
            .map(|input| &input.retained)
            .chain(&self.retained)
            .filter_map(RetainedRows::next_expiry)
            .min()
    }

    fn record(
        &mut self,
        input: usize,
        operation: Operation,
        values: &Values,
    ) -> Result<(), Reason> {
        use Operation::{Delete, Insert, SafeDelete, Update, Upsert};
        let (declared, input) = (&self.plan.inputs[input], &mut self.inputs[input]);
        let version = vec![Value::BigInt(self.arrivals as i64)];
        let key: Values = declared.key.iter().map(|&column| values[column].clone()).collect();
        if key.contains(&Value::Null) {
            return Err(Reason::NullKey);
        }
        let row = Row {
            values: values.clone(),
            id: if key.is_empty() { version.clone() } else { key },
            version,
        };
        if let Some(keep) = &declared.keep {
            match operation {
                Delete | SafeDelete => input.retained.delete(&row.id),
                Insert | Upsert if !input.retained.contains(&row.id) => {
                    input.retained.insert(keep, row, self.clock)
                }
                _ => input.retained.update(keep, row, self.clock),
            }
            return Ok(());
        }
        let stored = input.rows.iter().position(|other| other.id == row.id);
        match (operation, stored) {
            (Update | Delete | SafeDelete, _) if declared.key.is_empty() => {
                return Err(Reason::AppendOnly);
            }
            (Insert, Some(_)) => return Err(Reason::DuplicateKey),
            (Update | Delete, None) => return Err(Reason::MissingKey),
            _ => {}
        }
        let new = (!matches!(operation, Delete | SafeDelete)).then_some(row);
        if let Some(lateness) = &declared.watermark {
            let time = |row: &Row| values::time(&row.values[lateness.column]);
            let mut times = new.iter().chain(stored.map(|at| &input.rows[at])).filter_map(time);
            if times.any(|time| Some(time) < input.watermark) {
                return Err(Reason::Late);
            }
            input.watermark =
                input.watermark.max(new.as_ref().and_then(time).map(|time| time - lateness.delay));
        }
        stored.map(|at| input.rows.remove(at));
        input.rows.extend(new);
        Ok(())
    }

    fn step(&mut self) {
        let before = std::mem::take(&mut self.relations);
        for (id, node) in self.plan.nodes.iter().enumerate() {
            let rows = match &node.relation {
                &Relation::Input(input) => {
                    let input = &mut self.inputs[input];
                    input.retained.expire(self.clock);
                    input.rows.iter().cloned().chain(input.retained.rows()).collect()
                }
                Relation::Retain { from, keep, .. } => {
                    self.retained[id].expire(self.clock);
                    self.retained[id].apply_step(
                        keep,
                        &before[*from],
                        &self.relations[*from],
                        self.clock,
                    );
                    self.retained[id].rows().collect()
                }
                relation => {
                    let watermarks: Vec<_> = self.inputs.iter().map(|it| it.watermark).collect();
                    relations::compute(self.plan, relation, &self.relations, &watermarks)
                }
            };
            self.relations.push(rows);
        }
    }
}
