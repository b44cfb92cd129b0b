//! Saving and restoring changes no later step, and no snapshot brings the engine down.

mod damage;
mod scenarios;

use tumblehop_data::Pool;
use tumblehop_diagnostics::Result;
use tumblehop_plan::Plan;
use tumblehop_runtime::snapshot::{Reader, Writer};
use tumblehop_runtime::{Config, Engine};

use self::scenarios::Scenario;
use crate::harness::{Coverage, Run, each_seed_with_coverage, plan, split_into_transactions};

/// A seed is abandoned once the engine holds this many rows.
const MAX_ROWS: usize = 2000;

/// An engine with what it was made from.
struct Saveable<'a> {
    run: Run,
    plan: &'a Plan,
    config: Config,
}

impl<'a> Saveable<'a> {
    fn new(plan: &'a Plan, config: Config) -> Self {
        let mut run = Run::with(plan, config.clone());
        run.transact(&[]);
        Self { config: Config { outputs: run.outputs.clone(), ..config }, run, plan }
    }

    fn save(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        self.run.engine.save(self.plan, &self.config, &mut writer).unwrap();
        writer.finish()
    }

    /// Replaces the engine with a new one, whose hashes have `seed`.
    fn restore(&mut self, snapshot: &[u8], seed: u64) -> Result<()> {
        let mut reader = Reader::new(snapshot, self.config.limits)?;
        self.run.engine = Engine::new(self.plan, Pool::new(seed), self.config.clone())?;
        self.run.engine.restore(self.plan, &self.config, &mut reader)?;
        reader.finish()
    }

    fn is_too_large(&self) -> bool {
        let stats = self.run.engine.stats();
        stats.working_rows + stats.stored_rows > MAX_ROWS
    }

    /// All that a host can see between two steps. As text, NaN equals itself.
    fn shown(&self) -> String {
        let (run, stats) = (&self.run, self.run.engine.stats());
        let results: Vec<_> = run.outputs.iter().map(|&output| run.read(output)).collect();
        format!("{results:?}\n{:?}\n{:?}", stats.inputs, run.engine.next_wake())
    }

    fn last_step(&mut self) -> String {
        let run = &mut self.run;
        let changes: Vec<_> = run.outputs.iter().map(|&output| run.changes(output)).collect();
        format!("{changes:?}\n{:?}", run.engine.take_rejected())
    }
}

#[test]
fn saving_and_restoring_changes_no_later_step() {
    each_seed_with_coverage(150, |rng| {
        let Scenario { script, config, actions } = Scenario::random(rng);
        let plan = plan(&script);
        let [mut original, mut restored] = [(); 2].map(|()| Saveable::new(&plan, config.clone()));
        restored.run = restored.run.sweeping(rng.bool());
        let (one_in, mut had_rows) = ([1, 4][rng.usize(..2)], false);
        for transaction in
            split_into_transactions(rng, &actions).into_iter().map(Some).chain([None])
        {
            for side in [&mut original, &mut restored] {
                match transaction {
                    Some(transaction) => side.run.transact(transaction),
                    None => side.run.engine.end().unwrap(),
                }
            }
            if original.is_too_large() {
                return Coverage::Abandoned;
            }
            had_rows |= original.run.outputs.iter().any(|&it| !original.run.changes(it).is_empty());
            assert_eq!(restored.last_step(), original.last_step(), "{script}");
            if rng.u8(..one_in) == 0 {
                let snapshot = restored.save();
                // The two have other hashes, slots and pool entries.
                let [ours, theirs] = [&snapshot, &original.save()].map(|it| damage::tables(it));
                let differing = ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs);
                assert_eq!((differing, ours.len()), (None, theirs.len()), "{script}");
                restored
                    .restore(&snapshot, rng.u64(..))
                    .unwrap_or_else(|it| panic!("{it}\n{script}"));
            }
            assert_eq!(restored.shown(), original.shown(), "{script}");
        }
        Coverage::completed(had_rows)
    });
}
