//! The notes on where Flink may answer differently, and the error for what it can't express.

use tumblehop_diagnostics::{Code, Diagnostic, Result, Span};

/// A note's message and hint.
pub struct Difference<'a>(pub &'a str, pub &'a str);

const PREVIEW: &str = "SET semantics = 'flink' previews Flink's answer here.";

pub const SESSION_GAP: Difference =
    Difference("In Flink, rows exactly one gap apart share a session.", PREVIEW);
pub const LATE_RULE: Difference = Difference(
    "Flink does not reject a late row at the input. A window aggregate counts it in those of its \
     windows that are still open.",
    PREVIEW,
);
pub const LATE_TIMING: Difference = Difference(
    "On a cluster the watermark moves on a timer and with the slowest partition, so fewer rows may \
     be late than here.",
    "Allow enough lateness that no row is late.",
);
pub const DROPS_LATE: Difference = Difference(
    "Flink may also drop late rows here, which is not only a window aggregate.",
    "Allow enough lateness that no row is late.",
);
pub const KEEPS_LATE: Difference = Difference(
    "Flink has no watermark for this time, so its windows are computed by arithmetic. No row is \
     late for them, and their state is kept for ever.",
    "Put the window straight over an input's time column, or over window_time.",
);
pub const UNFUSED: Difference = Difference(
    "A group here is not exactly one window, so to Flink it is a plain aggregate. No row is late \
     for it, and its state is kept for ever.",
    "Group the table function's rows by window_start and window_end.",
);
pub const VARIANCE: Difference = Difference(
    "Flink computes a variance from the sum of squares, which loses digits where the values are \
     large and close together.",
    "Subtract a typical value first.",
);
pub const NO_WATERMARK: Difference = Difference(
    "This input has no lateness, so its watermark stands still. Flink gives its windows when the \
     input ends, which a topic never does.",
    "Declare the input, with LATENESS or WATERMARK FOR on its time column.",
);
pub const NULL_TIME: Difference = Difference(
    "A row whose time is NULL stops a Flink job.",
    "Supply such a row when exporting, and the script is written to allow them.",
);
pub const MICROSECONDS: Difference = Difference(
    "Flink's windows and time arithmetic count milliseconds, so microseconds are cut off.",
    "It matters only for times less than a millisecond apart.",
);
pub const ONLY_FINAL: Difference = Difference(
    "Flink gives a window's rows once, when the window is final, as EMIT FINAL does.",
    "CUMULATE gives early results.",
);
pub const NOT_FINAL: Difference = Difference(
    "Flink has no EMIT FINAL, so this query's rows may change before they settle.",
    "Write them to a sink that takes updates.",
);
pub const KEY: Difference = Difference(
    "Flink does not check this key. The rows must be inserts, each with a key of its own that is \
     not NULL.",
    "For updates and deletes, change the table to a changelog format such as debezium-json.",
);
pub const ARRIVAL: Difference = Difference(
    "This goes by the order of arrival, which a cluster keeps only within one file or partition.",
    "Keep the rows of one key in one partition.",
);
pub const TIES: Difference = Difference(
    "Among rows that tie, Flink may choose another order.",
    "Add columns to ORDER BY until no rows tie.",
);
pub const UNORDERED: Difference = Difference(
    "A stream has no final order, so this ORDER BY is left out.",
    "Sort the rows where they are read, or add a LIMIT.",
);
pub const EMPTY_TOTAL: Difference = Difference(
    "While it has no rows, an aggregate without GROUP BY gives no row in Flink.",
    "Read a missing row as a count of 0.",
);
pub const HOLDS_ROWS: Difference = Difference(
    "Flink's FIRST_VALUE and LAST_VALUE skip NULLs and go by arrival, so this collects the group's \
     values in arrays, and its state grows with the rows.",
    "Keep the groups small, or use a top-N.",
);
pub const LIST_ORDER: Difference =
    Difference("Flink may join the values in another order.", "Treat the list as a set.");
pub const OVERFLOW: Difference = Difference(
    "On overflow, Flink's BIGINT wraps round and its DOUBLE is Infinity or NaN, not NULL.",
    "CAST to DECIMAL(38, 0) if integers can pass 2^63.",
);
pub const ROUNDING: Difference = Difference(
    "Flink rounds a sum of DOUBLEs at each row, so its last digits may differ. After a huge value \
     has left the sum, all of them may.",
    "Use DECIMAL for exact sums.",
);
pub const DECIMAL_PLACES: Difference = Difference(
    "Flink may keep fewer places of this DECIMAL, down to 6.",
    "CAST the operands to fewer digits, or ROUND the result.",
);
pub const INTERVAL_VALUES: Difference = Difference(
    "Flink has no columns of intervals, so these are BIGINTs that count milliseconds.",
    "EXTRACT(EPOCH FROM …) gives the same number in both.",
);
pub const UNTYPED: Difference = Difference(
    "A column that holds only NULL in the supplied rows is declared as STRING.",
    "Declare the input with CREATE TABLE to give it a type.",
);
pub const EMPTY_TEXT: Difference = Difference(
    "In CSV, Flink reads empty text as NULL, even in quotes.",
    "Use JSON to tell them apart.",
);
pub const HEADER: Difference = Difference(
    "Flink's CSV has no header, so this table reads the header as a row, and its view leaves out \
     every row that is like it.",
    "Keep the columns of every file in the sample's order.",
);
pub const LENIENT_CASTS: Difference = Difference(
    "This table converts what it reads. Most bad values stop the job, but Flink reads 1.5 as the \
     BIGINT 1, and a number that is too large for a DECIMAL or a time as NULL.",
    "Check for such values where the rows are written.",
);
pub const READS_TEXT: Difference = Difference(
    "Flink reads text by rules of its own: fewer spellings of a time, and '1.5' as the BIGINT 1.",
    "Declare the column with its type.",
);
pub const PRINTS_DOUBLE: Difference = Difference(
    "Flink prints a DOUBLE as Java does, so 1 is '1.0' and 10000000 is '1.0E7'.",
    "CAST it to DECIMAL first.",
);
pub const COUNTS: Difference = Difference(
    "Flink answers otherwise where this count or position is zero or negative.",
    "Make sure that it is positive.",
);
pub const EMPTY_PARTS: Difference = Difference(
    "Flink finds no part in empty text, and splits at white space if the separator is empty.",
    "Make sure that neither is empty.",
);
pub const REMAINDER: Difference = Difference(
    "Flink has no remainder of DOUBLEs. It is computed from the quotient, which is exact only for \
     whole numbers.",
    "CAST both sides to DECIMAL.",
);
pub const LETTERS: Difference = Difference(
    "Flink may answer otherwise for rare characters, such as ß, İ and emoji.",
    "It does not matter for ASCII text.",
);
pub const BEFORE_1970: Difference = Difference(
    "Flink gets the fields of a time before 1970 wrong.",
    "For such times, use DATE_FORMAT.",
);
pub const ZONE_NAME: Difference = Difference(
    "Flink takes a zone that Java does not know, in just this spelling, for UTC.",
    "Write the name as the zone database does, such as 'Europe/Berlin'.",
);
pub const ADAPTER: Difference = Difference(
    "Flink has no adapters, so this input is read by the table's connector.",
    "Put its rows there, or supply them and carry them along.",
);
pub const INSERTS: Difference = Difference(
    "The rows of this INSERT are left out.",
    "To carry them along, export with rows for the filesystem connector.",
);

impl Difference<'_> {
    pub fn at(&self, span: Span) -> Diagnostic {
        Diagnostic::note(Code::Differs, self.0).with_hint(self.1).at(span)
    }
}

pub fn unsupported<T>(span: Span, reason: impl Into<String>, hint: &str) -> Result<T> {
    Err(Diagnostic::error(Code::Unsupported, reason).with_hint(hint).at(span))
}

pub fn others_left_out(error: &Diagnostic) -> Diagnostic {
    let message = format!("Outputs that the query does not read are left out. {}", error.message());
    Diagnostic::note(Code::Unsupported, message).at(error.span().unwrap_or_default())
}
