//! The calls that move a live pipeline. Each is all or nothing, and ends with a commit.

use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{
    Data, Dialect, Handling, LoadError, Loaded, Next, Reader, SchemaInference, Verb,
};
use tumblehop_windows::time;

use super::event_log::Event;
use super::feed::bytes_of;
use super::state::{Pipeline, State};
use crate::options::Clock;
use crate::queue::LoadTarget;

/// So much of the buffer that a call is read into is not counted against the memory limit, just as
/// the buffers that a file is read through are not.
const BUFFER_BYTES: u64 = 2 << 20;

impl Pipeline {
    /// Takes rows for an input. `now` is the wall time, which is read only if `needs_now`.
    pub fn write(&mut self, input: usize, verb: Verb, data: &mut Data, now: i64) -> Result<()> {
        self.ensure_open().map_err(|error| error.in_input(&self.plan.inputs[input].name))?;
        self.collect_garbage(&mut |_| {});
        let mut loaded = core::mem::take(&mut self.spare);
        let written = self
            .read_call(input, Handling { verb, ..self.handling() }, data, &mut loaded)
            .and_then(|()| {
                self.set_wall_time(now)?;
                self.receive(input, &mut loaded, false)?;
                let rows = 0..loaded.records.len();
                self.feed(input, &mut loaded, rows)?;
                self.commit()
            });
        if written.is_err() && !self.is_closed() {
            // The text of rows that were not taken must not count against the memory limit.
            self.collect_garbage(&mut |_| {});
        }
        // One huge call should not leave its memory behind.
        if loaded.records.len() <= 1 << 14 {
            self.spare = loaded;
        }
        written
    }

    /// Reads all of a call's data before the engine sees any, so that an error changes nothing.
    fn read_call(
        &mut self,
        input: usize,
        handling: Handling,
        data: &mut Data,
        out: &mut Loaded,
    ) -> Result<()> {
        let mut reader = Reader::default();
        if !matches!(data, Data::Rows(_)) {
            let columns = self.plan.inputs[input].columns.iter().filter(|_| !self.is_open(input));
            reader = Reader::new(Dialect {
                columns: columns.map(|column| column.name.clone()).collect(),
                ..Dialect::default()
            });
        }
        if !self.is_open(input) && data.can_rewind() {
            match self.load_call(input, None, handling, &mut reader, data, out) {
                Err(LoadError::NeedsSurvey) => reader.rewind(data),
                loaded => return loaded.map_err(LoadError::into_error),
            }
        }
        let (mut survey, origin) = (SchemaInference::default(), &self.intakes[input].origin);
        loop {
            let next = reader.next(data, origin)?;
            if let Some(piece) = reader.piece(data, origin) {
                survey.add(&piece, !handling.rejects_bad_rows)?;
            }
            if next != Next::Piece {
                break;
            }
        }
        reader.rewind(data);
        let settled = self.settled_by(input, &survey)?;
        let before = settled.as_ref().map(|settled| {
            let loader = self.loader_for(input, settled);
            core::mem::replace(&mut self.intakes[input].loader, loader)
        });
        let loaded = self
            .load_call(input, Some(&survey), handling, &mut reader, data, out)
            .map_err(LoadError::into_error);
        let taken = loaded.and_then(|()| settled.map_or(Ok(()), |settled| self.rebuild(settled)));
        if let (Err(_), Some(before)) = (&taken, before) {
            self.intakes[input].loader = before;
        }
        taken
    }

    #[inline]
    fn load_call(
        &mut self,
        input: usize,
        survey: Option<&SchemaInference>,
        handling: Handling,
        reader: &mut Reader,
        data: &mut Data,
        out: &mut Loaded,
    ) -> Result<(), LoadError> {
        let (intake, pool) = (&mut self.intakes[input], self.engine.pool_mut());
        out.clear(intake.loader.columns().len());
        let row_bytes = 8 * intake.loader.columns().len() as u64 + 16;
        let (pool_bytes, mut rejected_bytes) = (pool.bytes(), 0);
        let mut load = || -> Result<(), LoadError> {
            loop {
                let next = reader.next(data, &intake.origin)?;
                let Some(piece) = reader.piece(data, &intake.origin) else { return Ok(()) };
                if next != Next::Piece {
                    intake.loader.accept(&piece, handling, &mut out.warnings);
                    return Ok(());
                }
                let counted = out.bad.len();
                intake.loader.load(&piece, handling, survey, pool, out)?;
                rejected_bytes += bytes_of(&out.bad[counted..]);
                // Twice, as the engine will count it: the pool needs room to grow.
                let text_bytes = 2 * (pool.bytes() - pool_bytes) as u64;
                let cell_bytes =
                    (out.records.len() as u64 * row_bytes).saturating_sub(BUFFER_BYTES);
                let bytes = cell_bytes + text_bytes + rejected_bytes;
                if bytes > self.config.limits.memory_bytes {
                    let input = &intake.origin.input;
                    let message =
                        format!("The rows of one call on {input} pass the limit on memory.");
                    let advice = "Spread them over several calls";
                    let error = self.config.limits.exceeded(Setting::MemoryBytes, message, advice);
                    return Err(error.in_input(input).into());
                }
            }
        };
        load().inspect_err(|_| intake.loader.roll_back())?;
        reader.take_warnings(data, &intake.origin, &mut out.warnings);
        Ok(())
    }

    /// Moves a clock that is not the wall's. It never goes back.
    pub fn advance_clock(&mut self, time: i64) -> Result<()> {
        self.ensure_open()?;
        if self.clock == Clock::Wall {
            let message = "This pipeline runs on the wall clock, which can't be moved.";
            let manual = self.setting_name(Setting::ManualClock);
            let data = self.setting_name(Setting::DataClock);
            let hint = format!("Open it with {manual} or {data}.");
            return Err(Diagnostic::error(Code::Argument, message).with_hint(hint));
        }
        self.apply(Event::Clock(checked(time)?))?;
        self.commit()
    }

    pub fn advance_watermark(&mut self, input: usize, time: i64, now: i64) -> Result<()> {
        self.ensure_open()?;
        let (time, declared) = (checked(time)?, &self.plan.inputs[input]);
        if declared.lateness.is_none() {
            let error = Diagnostic::error(
                Code::Argument,
                format!("The input {} has no watermark to advance.", declared.name),
            );
            return Err(error
                .with_hint("Give its time column a LATENESS, or add a WATERMARK FOR it.")
                .in_input(&declared.name));
        }
        self.set_wall_time(now)?;
        self.apply(Event::Watermark { input, time })?;
        self.commit()
    }

    /// Lets the wall clock expire what is due.
    pub fn tick(&mut self, now: i64) -> Result<()> {
        self.ensure_open()?;
        self.set_wall_time(now)?;
        self.commit()
    }

    /// Makes every window final. Results can still be read.
    pub fn end(&mut self, now: i64) -> Result<()> {
        self.ensure_open()?;
        self.set_wall_time(now)?;
        (self.state, self.log) = (State::Ended, None);
        let ended = self.engine.end();
        self.finish_call(ended)
    }

    /// Does a bounded part of ending a replay, whose clock is not the wall's.
    pub(crate) fn end_some(&mut self) -> Result<()> {
        let ended = self.engine.end_some();
        if ended == Ok(true) {
            self.state = State::Ended;
        }
        self.finish_call(ended.map(drop))
    }

    /// Brings the outputs up to date with what a replay has fed.
    pub fn commit(&mut self) -> Result<()> {
        self.ensure_open()?;
        if let Some(log) = &mut self.log {
            log.commit();
        }
        let committed = self.engine.commit();
        self.finish_call(committed)
    }

    #[inline]
    fn finish_call(&mut self, result: Result<()>) -> Result<()> {
        let warnings = self.engine.take_warnings();
        if !warnings.is_empty() {
            self.tell(warnings);
        }
        self.guard(result)
    }
}

fn checked(time: i64) -> Result<i64> {
    if !time::in_range(time) {
        return Err(Diagnostic::error(
            Code::Argument,
            "The time is outside the years 0001 to 9999.",
        ));
    }
    Ok(time)
}
