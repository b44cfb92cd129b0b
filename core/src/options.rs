//! The options of a run.

use core::hash::BuildHasher;
use core::time::Duration;

use foldhash::quality::RandomState;
use tumblehop_data::Value;
use tumblehop_diagnostics::prelude::*;
use tumblehop_diagnostics::{Limits, SettingNames};
use tumblehop_driver::{self as driver, LiveOptions};
use tumblehop_windows::time::LONGEST;

/// How to run a script. Start from [`Options::new`], and chain what should differ.
///
/// ```
/// use tumblehop::{Data, Options, Value};
///
/// let options = Options::new().param("least", Value::BigInt(2));
/// let table = options.query("SELECT n FROM t WHERE n >= :least", [("t", Data::text("n\n1\n2"))])?;
///
/// assert_eq!(table.rows().collect::<Vec<_>>(), [[Value::BigInt(2)]]);
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    params: Vec<(String, Value)>,
    zones: Option<ZoneOffsets>,
    rejects_bad_rows: bool,
    limits: Limits,
    pub(crate) output: Option<String>,
    pub(crate) live: LiveOptions,
}

/// How large a run may grow. See [`Options::limit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The windows that one row may be in: 100,000 by default.
    WindowsPerRow,
    /// The rows of one result: 20 million.
    ResultRows,
    /// The pairs of rows that joins compare in one call: 500 million.
    JoinPairs,
    /// The bytes that a run holds: 2 GiB.
    MemoryBytes,
}

/// How many seconds a named zone is ahead of UTC at an instant, in microseconds from 1970. `None`
/// for a zone that is not known. See [`Options::zones`].
pub type ZoneOffsets = fn(zone: &str, instant: i64) -> Option<i32>;

impl Options {
    /// The defaults.
    ///
    /// ```
    /// assert_eq!(tumblehop::Options::new().query("SELECT 1", [])?.rows().len(), 1);
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives `:name` a value.
    ///
    /// ```
    /// use tumblehop::{Options, Value};
    ///
    /// let options = Options::new().param("who", Value::Varchar("Ann".into()));
    /// let table = options.query("SELECT :who AS who", [])?;
    ///
    /// assert_eq!(table.to_csv(), "who\nAnn\n");
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn param(mut self, name: &str, value: Value) -> Self {
        self.params.retain(|(known, _)| known != name);
        self.params.push((name.into(), value));
        self
    }

    /// Makes named time zones work. No zone database ships with this crate, so without it there are
    /// only UTC and fixed offsets. The crates `jiff` and `chrono-tz` can each answer.
    ///
    /// ```
    /// let options = tumblehop::Options::new().zones(|zone, _| (zone == "Asia/Tokyo").then_some(9 * 3600));
    /// let script = "SELECT TIMESTAMP '2026-03-04 10:00' AT TIME ZONE 'Asia/Tokyo' AS there";
    ///
    /// assert_eq!(options.query(script, [])?.to_csv(), "there\n2026-03-04 19:00:00\n");
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn zones(self, offsets: ZoneOffsets) -> Self {
        Self { zones: Some(offsets), ..self }
    }

    /// Lists a row that can't be read as rejected and goes on, where it would be an error.
    ///
    /// ```
    /// use tumblehop::{Data, Options, Reason};
    ///
    /// let script = "CREATE TABLE t (n BIGINT); SELECT n FROM t";
    /// let table = Options::new().reject_bad_rows().query(script, [("t", Data::text("n\n1\nmany"))])?;
    ///
    /// assert_eq!(table.rejected()[0].reason, Reason::Data);
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn reject_bad_rows(self) -> Self {
        Self { rejects_bad_rows: true, ..self }
    }

    /// Changes a limit. Passing one is a `limit` error.
    ///
    /// ```
    /// use tumblehop::{Code, Limit, Options};
    ///
    /// let options = Options::new().limit(Limit::ResultRows, 1);
    ///
    /// assert_eq!(options.query("VALUES (1), (2)", []).unwrap_err().code(), Code::Limit);
    /// ```
    pub fn limit(mut self, limit: Limit, most: u64) -> Self {
        *match limit {
            Limit::WindowsPerRow => &mut self.limits.windows_per_row,
            Limit::ResultRows => &mut self.limits.result_rows,
            Limit::JoinPairs => &mut self.limits.join_pairs,
            Limit::MemoryBytes => &mut self.limits.memory_bytes,
        } = most;
        self
    }

    /// The output that [`query`](Self::query) returns, in place of the script's last.
    ///
    /// ```
    /// let script = "CREATE VIEW one AS SELECT 1 AS n; CREATE VIEW two AS SELECT 2 AS n";
    ///
    /// assert_eq!(tumblehop::Options::new().output("one").query(script, [])?.to_csv(), "n\n1\n");
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn output(self, name: &str) -> Self {
        Self { output: Some(name.into()), ..self }
    }
}

/// The options that only a [`Pipeline`](crate::Pipeline) reads.
impl Options {
    /// Starts the clock at this time, in microseconds from 1970, and not at 0. From there
    /// [`Pipeline::advance_clock`](crate::Pipeline::advance_clock) moves it.
    ///
    /// ```
    /// let script = "CREATE TABLE t (n INT); INSERT INTO t VALUES (1); SELECT * FROM t KEEP 1 SECOND";
    /// let live = tumblehop::Options::new().start_clock(5_000_000).open(script, [])?;
    ///
    /// assert_eq!(live.next_wake(), Some(6_000_000));
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn start_clock(mut self, time: i64) -> Self {
        self.live.now = time;
        self
    }

    /// Moves the clock to each row's own time of arrival, as a query does.
    ///
    /// ```
    /// use tumblehop::{Data, Options};
    ///
    /// let script = "CREATE TABLE t (at TIMESTAMP); SELECT * FROM t KEEP 1 MINUTE";
    /// let mut live = Options::new().data_clock().open(script, [])?;
    /// live.insert("t", Data::text("at\n10:00\n10:05"))?;
    ///
    /// assert_eq!(live.read("result")?.rows().len(), 1);
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn data_clock(mut self) -> Self {
        self.live.clock = driver::Clock::Data;
        self
    }

    /// Only reports results as changes, and does not keep them to be read.
    ///
    /// ```
    /// let mut live = tumblehop::Options::new().discard_results().open("SELECT 1", [])?;
    ///
    /// assert_eq!(live.last_step().changes().count(), 1);
    /// assert!(live.read("result").is_err());
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn discard_results(mut self) -> Self {
        self.live.discard = true;
        self
    }

    /// Deletes the results of final windows this far behind the watermark.
    ///
    /// ```
    /// use core::time::Duration;
    /// use tumblehop::{Data, Options};
    ///
    /// let script = "CREATE TABLE t (at TIMESTAMP LATENESS INTERVAL '0' SECOND);
    ///               SELECT COUNT(*) FROM TUMBLE(t, at, INTERVAL '1' MINUTE) GROUP BY window_start";
    /// let options = Options::new().retain(Duration::from_secs(600));
    /// let mut live = options.open(script, [("t", Data::text("at\n10:00"))])?;
    /// live.insert("t", Data::text("at\n10:11"))?;
    ///
    /// assert_eq!(live.read("result")?.rows().len(), 1);
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn retain(mut self, behind: Duration) -> Self {
        self.live.retain = Some(microseconds(behind));
        self
    }

    /// After this long without a row, moves an input's watermark with the clock.
    ///
    /// ```
    /// use core::time::Duration;
    /// use tumblehop::{Data, Options};
    ///
    /// let script = "CREATE TABLE t (at TIMESTAMP LATENESS INTERVAL '0' SECOND);
    ///               SELECT COUNT(*) FROM TUMBLE(t, at, INTERVAL '1' MINUTE) GROUP BY window_start EMIT FINAL";
    /// let options = Options::new().idle(Duration::from_secs(5));
    /// let mut live = options.open(script, [("t", Data::text("at\n10:00"))])?;
    ///
    /// assert_eq!(live.advance_clock(60_000_000)?.changes().count(), 1);
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn idle(mut self, quiet: Duration) -> Self {
        self.live.idle = Some(microseconds(quiet));
        self
    }

    /// Rejects as [`Future`](crate::Reason::Future) a row that is this far ahead of the clock.
    ///
    /// ```
    /// use core::time::Duration;
    /// use tumblehop::{Data, Options, Reason};
    ///
    /// let options = Options::new().max_ahead(Duration::from_secs(60));
    /// let mut live = options.open("CREATE TABLE t (at TIMESTAMP); SELECT * FROM t", [])?;
    ///
    /// assert_eq!(live.insert("t", Data::text("at\n2999-01-01"))?.rejected()[0].reason, Reason::Future);
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn max_ahead(mut self, most: Duration) -> Self {
        self.live.max_ahead = Some(microseconds(most));
        self
    }
}

impl Options {
    pub(crate) fn for_driver(&self) -> driver::Options {
        driver::Options {
            params: self.params.clone(),
            reject_bad_rows: self.rejects_bad_rows,
            zones: self.zones,
            limits: Limits { setting_names: SettingNames::new(setting_name), ..self.limits },
            // foldhash seeds itself from addresses, the only source of randomness without `std`.
            seed: RandomState::default().hash_one(0),
            ..driver::Options::default()
        }
    }
}

/// No two times are further apart than [`LONGEST`], so any longer duration means the same.
fn microseconds(duration: Duration) -> i64 {
    i64::try_from(duration.as_micros()).map_or(LONGEST, |length| length.min(LONGEST))
}

fn setting_name(setting: Setting) -> &'static str {
    match setting {
        Setting::WindowsPerRow => "Limit::WindowsPerRow",
        Setting::ResultRows => "Limit::ResultRows",
        Setting::JoinPairs => "Limit::JoinPairs",
        Setting::MemoryBytes => "Limit::MemoryBytes",
        Setting::DiscardResults => "Options::discard_results",
        Setting::ResultRetention => "Options::retain",
        Setting::DataClock => "Options::data_clock",
        Setting::Parameters => "Options::param",
        Setting::TextFormat => "Data::csv or Data::json",
        Setting::LinesFormat => "Data::lines",
        Setting::JsonFormat => "Data::json",
        Setting::Header => "Data::csv",
        Setting::NoHeader => "Data::csv_without_header",
        Setting::ApplyCall => "Pipeline::apply",
        Setting::ReadCall => "Pipeline::read",
        other => SettingNames::default().get(other),
    }
}
