//! The properties that every text reader must have, with format detection and type inference.

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::Diagnostic;
use tumblehop_driver::{self as driver, Description, Options, QueryResult, Replay, RunMode};
use tumblehop_formats::{Data, Text, TextOptions, write_csv};

use crate::chunked::{chunked, chunked_with};
use crate::{assert_helpful, assert_within, options, seeded_rng, values};

const ALL: &str = "SELECT * FROM t";
const TYPES: [Type; 8] = [
    Type::Boolean,
    Type::BigInt,
    Type::Double,
    Type::Decimal { precision: 20, scale: 2 },
    Type::Varchar,
    Type::Date,
    Type::Timestamp,
    Type::Interval,
];

/// False if the bytes are in a format whose name has none of `formats` in it. Such an input is
/// kept out of the corpus, so that each target stays with its own reader.
pub fn check(bytes: &[u8], formats: &[&str]) -> bool {
    let format = check_with(bytes, TextOptions::default());
    format.is_empty() || formats.iter().any(|wanted| format.contains(wanted))
}

/// Returns the name of the format that the bytes were read in, which is empty if there was none.
pub fn check_with(bytes: &[u8], options: TextOptions) -> &'static str {
    let mut random = seeded_rng(bytes);
    let (length, rejects) = (1 << random.u8(..8), random.bool());
    let Ok(text) = str::from_utf8(bytes) else {
        // Which error comes first may depend on the chunks.
        assert!(query(ALL, chunked(bytes, &[length]), true).is_err());
        return "";
    };
    let same_in_chunks = |script: &str| {
        let at_once = query(script, whole(text, options), rejects);
        let in_chunks = query(script, chunked_with(bytes, &[length], options), rejects);
        assert_eq!(outcome(&at_once), outcome(&in_chunks), "{script}, in chunks of {length}");
        at_once.ok()
    };
    let inferred = same_in_chunks(ALL);
    let found = describe_with(text, options);
    found.records.iter().for_each(|&span| assert_within(text, span));
    assert!(found.records.is_sorted_by(|a, b| a.end <= b.start), "records overlap");

    if let Some(answer) = inferred.filter(|answer| !answer.columns.is_empty()) {
        let rows = answer.rows.len() + answer.report.rejected.len();
        assert_eq!(rows, found.records.len(), "each record is a row, or is rejected");
        // Text that needed its format named, such as the lines of a printed table, may again.
        let as_csv = TextOptions { header: options.format.map(|_| true), ..TextOptions::default() };
        assert_reads_back(&answer, as_csv);
        let mut columns = answer.columns;
        let changed = random.usize(..columns.len());
        columns[changed].ty = TYPES[random.usize(..TYPES.len())];
        same_in_chunks(&declaring(&columns)).iter().for_each(|it| assert_reads_back(it, as_csv));
    }
    found.format
}

pub fn whole(text: &str, options: TextOptions) -> Data<'_> {
    Data::Text(Text { content: text.into(), options })
}

pub fn describe(text: &str) -> Description {
    describe_with(text, TextOptions::default())
}

fn describe_with(text: &str, text_options: TextOptions) -> Description {
    let inputs = vec![("t".into(), whole(text, text_options))];
    Replay::new(ALL, inputs, options(), RunMode::AllOutputs).describe().remove(0)
}

/// Runs a script whose input is `t`.
pub fn query(script: &str, data: Data, reject_bad_rows: bool) -> Result<QueryResult, Diagnostic> {
    let options = Options { reject_bad_rows, ..options() };
    driver::query(script, vec![("t".into(), data)], options, None).inspect_err(assert_helpful)
}

/// A script that gives all of a table with these columns.
pub fn declaring(columns: &[Field]) -> String {
    let column = |column: &Field| {
        let ty = if column.ty == Type::Null { Type::Varchar } else { column.ty };
        format!("\"{}\" {ty}", column.name.replace('"', "\"\""))
    };
    format!("CREATE TABLE t ({}); {ALL}", columns.iter().map(column).collect::<Vec<_>>().join(", "))
}

/// As text, in which NaN equals itself. It has no excerpts, which show only the chunks at hand.
fn outcome(result: &Result<QueryResult, Diagnostic>) -> String {
    match result {
        Ok(QueryResult { columns, rows, pool, report, .. }) => {
            format!("{columns:?} {:?} {:?}", values(columns, rows, pool), report.rejected)
        }
        Err(error) => {
            let place = error.location().map(|place| (place.start, place.line, place.column));
            format!("{} {place:?}", error.message())
        }
    }
}

fn assert_reads_back(QueryResult { columns, rows, pool, .. }: &QueryResult, options: TextOptions) {
    // A header's names are trimmed, even in quotes, and a blank one is given a name.
    if columns.iter().any(|Field { name, .. }| name.is_empty() || name != name.trim()) {
        return;
    }
    let csv = write_csv(columns, rows, pool, true);
    let again = query(&declaring(columns), whole(&csv, options), false);
    let again = again.unwrap_or_else(|error| panic!("our own CSV is refused: {error}\n{csv}"));
    assert_eq!(write_csv(&again.columns, &again.rows, &again.pool, true), csv);
}
