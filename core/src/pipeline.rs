//! A running script, which takes rows for as long as they come.

use tumblehop_diagnostics::prelude::*;
use tumblehop_driver::{self as driver, Clock, Report};
use tumblehop_formats::WriteMode;
use tumblehop_runtime::Stats;

use crate::data::{Data, for_driver};
use crate::options::Options;
use crate::step::Step;
use crate::table::Table;

/// A running script. Each call that changes it returns a [`Step`] with what that did to the outputs.
///
/// It has no thread and reads no clock: the host tells it the time with
/// [`advance_clock`](Self::advance_clock). Times are microseconds from 1970. It is `Send`.
///
/// ```
/// use tumblehop::{Data, Options};
///
/// let script = "CREATE TABLE taps (at TIMESTAMP LATENESS INTERVAL '1' MINUTE);
///               SELECT window_start, COUNT(*) AS n FROM TUMBLE(taps, at, INTERVAL '5' MINUTE)
///               GROUP BY window_start EMIT FINAL";
/// let mut live = Options::new().open(script, [])?;
///
/// assert_eq!(live.insert("taps", Data::text("at\n10:01\n10:04"))?.changes().count(), 0);
/// let mut live = std::thread::spawn(move || live).join().unwrap();
/// assert_eq!(live.insert("taps", Data::text("at\n10:06"))?.changes().count(), 1);
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
///
/// # Errors
///
/// A call fails with `unknown-table` for a name that the script lacks, and with `data` for a value
/// that can't be read. Neither changes anything. A `limit` error in the engine closes the pipeline,
/// and later calls fail with `closed`, as writes do after [`end`](Self::end).
pub struct Pipeline {
    driver: driver::Pipeline,
    /// The host's clock. `None` on the data clock.
    now: Option<i64>,
    report: Report,
    has_changes: bool,
}

impl Options {
    /// Starts a live pipeline. `inputs` are its first rows, and give undeclared inputs their types.
    ///
    /// ```
    /// use tumblehop::{Data, Options};
    ///
    /// let mut live = Options::new().open("SELECT SUM(n) AS total FROM t", [("t", Data::text("n\n1"))])?;
    /// live.insert("t", Data::text("n\n2"))?;
    ///
    /// assert_eq!(live.read("result")?.to_csv(), "total\n3\n");
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`query`](crate::query).
    pub fn open<'a>(
        &self,
        script: &str,
        inputs: impl IntoIterator<Item = (&'a str, Data<'a>)>,
    ) -> Result<Pipeline, Diagnostic> {
        let driver =
            driver::Pipeline::open(script, for_driver(inputs), self.for_driver(), self.live)?;
        Ok(Pipeline::new(driver, self))
    }

    /// Goes on from a [`snapshot`](Pipeline::snapshot) of the same script. Its
    /// [`last_step`](Pipeline::last_step) has an insert for each stored row.
    ///
    /// ```
    /// use tumblehop::{Data, Options};
    ///
    /// let script = "SELECT SUM(n) AS total FROM t";
    /// let saved = Options::new().open(script, [("t", Data::text("n\n1"))])?.snapshot()?;
    /// let mut live = Options::new().restore(script, &saved)?;
    /// live.insert("t", Data::text("n\n2"))?;
    ///
    /// assert_eq!(live.read("result")?.to_csv(), "total\n3\n");
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `snapshot`, if it is damaged, or was made by a script or options that mean something else.
    pub fn restore(&self, script: &str, snapshot: &[u8]) -> Result<Pipeline, Diagnostic> {
        let options = self.for_driver();
        let driver = driver::Pipeline::restore(script, Vec::new(), options, self.live, snapshot)?;
        Ok(Pipeline::new(driver, self))
    }
}

impl Pipeline {
    fn new(mut driver: driver::Pipeline, options: &Options) -> Self {
        let now = (options.live.clock == Clock::Wall).then_some(options.live.now);
        Self { report: driver.take_report(), driver, now, has_changes: true }
    }

    /// What the last call brought, or before any call what the first rows did.
    ///
    /// ```
    /// let live = tumblehop::Options::new().open("VALUES (1), (2)", [])?;
    ///
    /// assert_eq!(live.last_step().changes().count(), 2);
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn last_step(&self) -> Step<'_> {
        Step { pipeline: &self.driver, report: &self.report, has_changes: self.has_changes }
    }

    fn transact(
        &mut self,
        call: impl FnOnce(&mut driver::Pipeline, i64) -> Result<()>,
    ) -> Result<Step<'_>> {
        let outcome = call(&mut self.driver, self.now.unwrap_or_default());
        self.has_changes = outcome.is_ok();
        self.report = if self.has_changes { self.driver.take_report() } else { Report::default() };
        outcome.map(|()| self.last_step())
    }

    fn write(&mut self, input: &str, mode: WriteMode, mut data: Data) -> Result<Step<'_>> {
        self.transact(|driver, now| driver.write(driver.input(input)?, mode, &mut data.0, now))
    }

    /// Adds rows. In this and the next three, a row with its own `_op` is a `data` error.
    ///
    /// ```
    /// use tumblehop::{Data, Options};
    ///
    /// let mut live = Options::new().open("CREATE TABLE t (id INT PRIMARY KEY, n INT); TABLE t", [])?;
    /// live.insert("t", Data::text("id,n\n1,10\n2,20"))?;
    /// live.update("t", Data::text("id,n\n1,11"))?;
    /// live.upsert("t", Data::text("id,n\n3,30"))?;
    /// live.delete("t", Data::text("id\n2"))?;
    /// live.apply("t", Data::text("_op,id,n\ndelete,3,\ninsert,4,40"))?;
    ///
    /// assert_eq!(live.read("result")?.to_csv(), "id,n\n1,11\n4,40\n");
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn insert(&mut self, input: &str, data: Data) -> Result<Step<'_>, Diagnostic> {
        self.write(input, WriteMode::Insert, data)
    }

    /// Replaces the rows that have these keys. See [`insert`](Self::insert) for an example.
    pub fn update(&mut self, input: &str, data: Data) -> Result<Step<'_>, Diagnostic> {
        self.write(input, WriteMode::Update, data)
    }

    /// Updates the rows whose keys are there, and inserts the others. See [`insert`](Self::insert).
    pub fn upsert(&mut self, input: &str, data: Data) -> Result<Step<'_>, Diagnostic> {
        self.write(input, WriteMode::Upsert, data)
    }

    /// Removes rows, which need only their keys. See [`insert`](Self::insert).
    pub fn delete(&mut self, input: &str, data: Data) -> Result<Step<'_>, Diagnostic> {
        self.write(input, WriteMode::Delete, data)
    }

    /// Does what each row says in its field `_op`. See [`insert`](Self::insert).
    pub fn apply(&mut self, input: &str, data: Data) -> Result<Step<'_>, Diagnostic> {
        self.write(input, WriteMode::Apply, data)
    }

    /// Moves the clock, which never goes back. Later rows arrive at this time.
    ///
    /// ```
    /// use tumblehop::{Change, Data, Options};
    ///
    /// let mut live = Options::new().open("SELECT * FROM t KEEP 1 SECOND", [("t", Data::text("n\n1"))])?;
    /// let step = live.advance_clock(1_000_000)?;
    ///
    /// assert!(matches!(step.changes().next(), Some(Change::Delete(_))));
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn advance_clock(&mut self, time: i64) -> Result<Step<'_>, Diagnostic> {
        match &mut self.now {
            Some(now) => {
                *now = time.max(*now);
                self.transact(driver::Pipeline::tick)
            }
            None => self.transact(|driver, _| driver.advance_clock(time)),
        }
    }

    /// The time at which [`advance_clock`](Self::advance_clock) may next change something, so that a
    /// host can sleep until then. See [`Options::start_clock`] for an example.
    pub fn next_wake(&self) -> Option<i64> {
        self.driver.engine().next_wake()
    }

    /// Sets an input's watermark, which never goes back.
    ///
    /// ```
    /// use tumblehop::Options;
    ///
    /// let mut live = Options::new().open("CREATE TABLE t (at TIMESTAMP, WATERMARK FOR at AS at); TABLE t", [])?;
    /// live.advance_watermark("t", 60_000_000)?;
    ///
    /// assert_eq!(live.stats().inputs[0].watermark, Some(60_000_000));
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn advance_watermark(&mut self, input: &str, time: i64) -> Result<Step<'_>, Diagnostic> {
        self.transact(|driver, now| driver.advance_watermark(driver.input(input)?, time, now))
    }

    /// Ends the input, which makes every row final. Outputs can still be read.
    ///
    /// ```
    /// use tumblehop::{Data, Options};
    ///
    /// let mut live = Options::new().open("SELECT SUM(n) FROM t EMIT FINAL", [("t", Data::text("n\n1"))])?;
    ///
    /// assert_eq!(live.end()?.changes().count(), 1);
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn end(&mut self) -> Result<Step<'_>, Diagnostic> {
        self.transact(driver::Pipeline::end)
    }

    /// A copy of the rows that an output has now. See [`Options::open`] for an example.
    pub fn read(&mut self, output: &str) -> Result<Table, Diagnostic> {
        let output = self.driver.output(Some(output))?;
        let rows = self.driver.read(output)?;
        let columns = self.driver.shape(output).map(|shape| shape.columns.clone());
        Ok(Table::copied(columns.unwrap_or_default(), rows, self.driver.pool()))
    }

    /// All its state, which opens in every later release. See [`Options::restore`] for an example.
    pub fn snapshot(&self) -> Result<Vec<u8>, Diagnostic> {
        self.driver.snapshot()
    }

    /// What it holds, and what its inputs have seen. See
    /// [`advance_watermark`](Self::advance_watermark) for an example.
    pub fn stats(&self) -> Stats {
        self.driver.stats()
    }
}

impl core::fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Pipeline").field(&self.stats()).finish()
    }
}
