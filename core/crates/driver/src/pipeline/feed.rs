//! Takes loaded records into the engine, on the clock, and reports those that are turned away.

use core::ops::Range;

use tumblehop_data::{Pool, Rejected};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{Handling, Loaded, Loader, RawBatch, SchemaInference};

use super::event_log::Event;
use super::state::Pipeline;
use crate::arrival::Arrivals;
use crate::queue::LoadTarget;

/// About what rejected rows take to keep.
pub fn bytes_of(rejected: &[Rejected]) -> u64 {
    rejected.iter().map(|row| row.bytes() as u64).sum()
}

impl LoadTarget for Pipeline {
    fn loader_and_pool(&mut self, input: usize) -> (&mut Loader, &mut Pool) {
        (&mut self.intakes[input].loader, self.engine.pool_mut())
    }

    fn handling(&self) -> Handling {
        let rejects_bad_rows = self.program.options.reject_bad_rows;
        Handling { reads_arrivals: self.is_replayed(), rejects_bad_rows, ..Handling::default() }
    }

    fn accepts_unbounded_data(&self) -> bool {
        self.is_live()
    }

    fn resolve_schema(&mut self, input: usize, survey: &SchemaInference) -> Result<()> {
        match self.settled_by(input, survey)? {
            Some(settled) => self.rebuild(settled),
            None => Ok(()),
        }
    }

    fn resolve_schema_from_batch(&mut self, input: usize, piece: &RawBatch) -> Result<()> {
        if self.log.is_some() {
            let mut survey = SchemaInference::default();
            survey.add(piece, false)?;
            self.resolve_schema(input, &survey)?;
        }
        Ok(())
    }
}

impl Pipeline {
    /// Gets records ready to be fed: passes their warnings on, and works out when they arrive.
    #[inline]
    pub(crate) fn receive(
        &mut self,
        input: usize,
        loaded: &mut Loaded,
        wants_arrivals: bool,
    ) -> Result<()> {
        self.report.warnings.append(&mut loaded.warnings);
        if loaded.records.is_empty() {
            return self.report_rejected(input, loaded, 0);
        }
        if self.log.is_some() {
            self.make_room_in_log(input, loaded.records.len())?;
        }
        let wants_arrivals = wants_arrivals || self.follows_arrivals();
        let (is_replayed, intake, declared) =
            (self.is_replayed(), &mut self.intakes[input], &self.plan.inputs[input]);
        if wants_arrivals {
            if intake.arrivals.stamp(loaded, declared) {
                let note = intake.arrivals.note(&self.plan, declared);
                self.tell_one(note);
            }
        } else if !is_replayed
            && intake.loader.has_arrivals()
            && !core::mem::replace(&mut intake.has_ignored_arrivals, true)
        {
            let message = format!(
                "The _arrival of rows for {} is ignored: they arrive when the clock says.",
                declared.name
            );
            let warning = Diagnostic::warning(Code::Clock, message).in_input(&declared.name);
            let clock = self.setting_name(Setting::DataClock);
            let hint = format!("To replay by it, open the pipeline with {clock}.");
            self.report.warnings.push(warning.with_hint(hint));
        }
        Ok(())
    }

    fn tell_one(&mut self, note: Option<Diagnostic>) {
        self.tell(note.into_iter().collect());
    }

    /// Says what time retention would have run on, in a replay that has had no row to say it of.
    pub(crate) fn note_idle_clock(&mut self) {
        if self.follows_arrivals()
            && !self.is_live()
            && !self.intakes.iter().any(|intake| intake.arrivals.has_begun())
        {
            let note = self
                .plan
                .inputs
                .first()
                .and_then(|input| Arrivals::default().note(&self.plan, input));
            self.tell_one(note);
        }
    }

    /// Feeds records that have been received, in runs that arrive at one time.
    pub(crate) fn feed(
        &mut self,
        input: usize,
        loaded: &mut Loaded,
        mut rows: Range<usize>,
    ) -> Result<()> {
        while !rows.is_empty() {
            let mut run = rows.clone();
            if self.follows_arrivals() {
                let arrivals = &loaded.arrivals[rows.clone()];
                let first = Some(arrivals[0]).filter(|arrival| !arrival.is_null());
                let time = first.map(|arrival| arrival.0).max(self.time).unwrap_or(0);
                self.apply(Event::Clock(time))?;
                run.end =
                    run.start + arrivals.iter().take_while(|arrival| arrival.0 <= time).count();
            }
            rows.start = run.end;
            if let Some(log) = &mut self.log {
                log.push_rows(input, &loaded.records, run.clone());
            }
            let fed = self.engine.feed(input, &loaded.records, run);
            self.guard(fed)?;
        }
        self.report_rejected(input, loaded, rows.end)
    }

    /// Reports, in their order, the rows that were turned away before the record `next`.
    #[inline]
    fn report_rejected(&mut self, input: usize, loaded: &mut Loaded, next: usize) -> Result<()> {
        let refused = self.engine.take_rejected();
        if refused.is_empty() && loaded.bad.is_empty() {
            return Ok(());
        }
        let next = loaded.records.indexes.get(next).map_or(usize::MAX, |&index| index as usize);
        let due = loaded.bad.partition_point(|row| row.index < next);
        self.rejected_bytes += bytes_of(&refused) + bytes_of(&loaded.bad[..due]);
        let mut refused = refused.into_iter().peekable();
        for unreadable in loaded.bad.drain(..due) {
            while let Some(row) = refused.next_if(|row| row.index < unreadable.index) {
                self.report.rejected.push(row);
            }
            self.report.rejected.push(unreadable);
            self.apply(Event::Unreadable { input })?;
        }
        self.report.rejected.extend(refused);
        if self.rejected_bytes <= self.config.limits.memory_bytes {
            return Ok(());
        }
        let last = self.report.rejected.last().map_or("", |row| &row.message);
        let message =
            format!("The list of rejected rows passes the limit on memory. The last: {last}");
        let error = self.config.limits.exceeded(
            Setting::MemoryBytes,
            message,
            "Fix what has them rejected",
        );
        self.guard(Err(error))
    }
}
