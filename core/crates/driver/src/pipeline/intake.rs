//! Takes loaded records into the engine, on the clock, and reports those that are turned away.

use core::ops::Range;

use tumblehop_data::{Rejected, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{Handling, LoadError, Loaded, Loader, Origin, RawBatch, SchemaInference};
use tumblehop_sql::{Adapter, Bound};

use super::Pipeline;
use super::log::Event;
use crate::arrival::Arrivals;

/// What a pipeline keeps for each input.
pub struct Intake {
    pub origin: Origin,
    pub loader: Loader,
    arrivals: Arrivals,
    has_ignored_arrivals: bool,
}

impl Intake {
    pub fn new(bound: &Bound, position: usize, is_inferred: bool) -> Self {
        let (mut loader, input) = (Loader::default(), &bound.plan.inputs[position]);
        if is_inferred {
            set_inferred_columns(&mut loader, bound, position);
        } else {
            loader.set_columns(&input.columns, false, bound.time_options);
        }
        let origin = Origin { input: input.name.clone(), file: None };
        Self { origin, loader, arrivals: Arrivals::default(), has_ignored_arrivals: false }
    }
}

/// Makes `loader` that of an undeclared input, as it is bound now.
pub fn set_inferred_columns(loader: &mut Loader, bound: &Bound, input: usize) {
    let columns = &bound.plan.inputs[input].columns;
    if columns.is_empty() || loader.columns() != columns {
        loader.set_columns(columns, true, bound.time_options);
    }
    for (column, usage) in bound.usage.get(input).into_iter().flatten().enumerate() {
        loader.set_usage(column, usage.is_read, usage.is_key);
    }
}

/// About what rejected rows take to keep.
pub fn bytes_of(rejected: &[Rejected]) -> u64 {
    rejected.iter().map(|row| row.bytes() as u64).sum()
}

impl Pipeline {
    pub(crate) fn handling(&self) -> Handling {
        let rejects_bad_rows = self.program.options.reject_bad_rows;
        Handling { reads_arrivals: self.is_replayed(), rejects_bad_rows, ..Handling::default() }
    }

    /// Reads an input's times by an adapter's patterns, or without one in any spelling.
    pub(crate) fn read_times_as(&mut self, input: usize, adapter: Option<&Adapter>) {
        let columns = &self.plan.inputs[input].columns;
        self.intakes[input].loader.set_patterns(&|column| {
            let adapter = adapter?;
            let is_date =
                columns[column].ty == Type::Date || adapter.date_columns.contains(&column);
            if is_date {
                adapter.date_format.as_deref()
            } else {
                adapter.timestamp_format.as_deref()
            }
        });
    }

    pub(crate) fn load(
        &mut self,
        input: usize,
        piece: &RawBatch,
        handling: Handling,
        survey: Option<&SchemaInference>,
        out: &mut Loaded,
    ) -> Result<(), LoadError> {
        let loader = &mut self.intakes[input].loader;
        out.records.columns.resize(loader.columns().len(), Vec::new());
        loader.load(piece, handling, survey, self.engine.pool_mut(), out)
    }

    pub(crate) fn accept(
        &mut self,
        input: usize,
        end: &RawBatch,
        handling: Handling,
        out: &mut Loaded,
    ) {
        self.intakes[input].loader.accept(end, handling, &mut out.warnings);
    }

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
            self.report
                .warnings
                .push(warning.with_hint("To replay by it, open the pipeline with clock: 'data'."));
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
        let due = loaded.bad.partition_point(|bad| bad.index < next);
        self.rejected_bytes += bytes_of(&refused) + bytes_of(&loaded.bad[..due]);
        let mut refused = refused.into_iter().peekable();
        for bad in loaded.bad.drain(..due) {
            self.report
                .rejected
                .extend(core::iter::from_fn(|| refused.next_if(|row| row.index < bad.index)));
            self.report.rejected.push(bad);
            self.apply(Event::Unreadable { input })?;
        }
        self.report.rejected.extend(refused);
        let has_room = self.rejected_bytes <= self.config.limits.memory_bytes;
        let listed = has_room.then_some(()).ok_or_else(|| {
            let last = self.report.rejected.last().map_or("", |row| &row.message);
            let message =
                format!("The list of rejected rows passes the limit on memory. The last: {last}");
            self.config.limits.passed("memoryBytes", message, "Fix what has them rejected")
        });
        self.guard(listed)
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
