//! Whatever is written in a format reads back the same, in any encoding and any chunks.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tumblehop_data::Value;
use tumblehop_driver::QueryResult;
use tumblehop_formats::{Data, write_csv};
use tumblehop_windows::time::{EARLIEST, LATEST};

use crate::{chunked, query, text};

const NAMES: [&str; 5] = ["note", "id", "price", "ok", "at"];
const SCRIPT: &str = "CREATE TABLE t (note VARCHAR, id BIGINT, price DOUBLE, ok BOOLEAN, at TIMESTAMP); SELECT * FROM t";
const ANY_TEXT: &str = "[a-c0-9 ,;|\t\r\n\"'\\\\<>&=+\\[{`#é€😀-]{0,8}|NULL";
/// Printed tables have no quotes, so they can't hold line ends or spaces at the edges.
const PRINTED_TEXT: &str = "[a-c\"'é]([a-c0-9 ,;|\"<&😀-]{0,6}[a-c\"])?";

type Rows = Vec<Vec<Value>>;

fn any_rows(note: &'static str) -> impl Strategy<Value = Rows> {
    fn or_null(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
        prop::option::weighted(0.8, values).prop_map(|value| value.unwrap_or(Value::Null))
    }
    let doubles = prop_oneof![
        prop::num::f64::NORMAL,
        (-99_999..99_999).prop_map(|cents| f64::from(cents) / 100.0)
    ];
    let row = [
        or_null(note.prop_map(Value::Varchar)).boxed(),
        any::<i64>().prop_map(Value::BigInt).boxed(),
        or_null(doubles.prop_map(Value::Double)).boxed(),
        or_null(any::<bool>().prop_map(Value::Boolean)).boxed(),
        or_null((EARLIEST..=LATEST).prop_map(Value::Timestamp)).boxed(),
    ];
    prop::collection::vec(row.prop_map(Vec::from), 0..90)
}

#[derive(Clone, Debug)]
struct FileStyle {
    line_end: &'static str,
    has_mark: bool,
    chunks: Vec<usize>,
}

fn any_file_style() -> impl Strategy<Value = FileStyle> {
    (
        prop::sample::select(&["\n", "\r\n", "\r"][..]),
        any::<bool>(),
        prop::collection::vec(1..200usize, 1..5),
    )
        .prop_map(|(line_end, has_mark, chunks)| FileStyle { line_end, has_mark, chunks })
}

fn values(answer: &QueryResult) -> Rows {
    let row = |row| {
        answer
            .rows
            .row(row)
            .zip(&answer.columns)
            .map(|(cell, column)| answer.pool.value(cell, column.ty))
    };
    (0..answer.rows.len()).map(|at| row(at).collect()).collect()
}

fn reads_back(lines: Vec<String>, style: &FileStyle, rows: &Rows) {
    let written =
        format!("{}{}", if style.has_mark { "\u{feff}" } else { "" }, lines.join(style.line_end));
    for data in [text(&written), chunked(written.as_bytes(), &style.chunks)] {
        let answer = query(SCRIPT, data).unwrap_or_else(|error| panic!("{error}\n{written}"));
        assert_eq!(values(&answer), *rows, "{written}");
        assert_eq!(answer.report.warnings, [], "{written}");
    }
}

/// The header and then each row, with `write` for text.
fn table(rows: &Rows, delimiter: &str, write: impl Fn(&str) -> String) -> Vec<String> {
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::Varchar(text) => write(text),
        value => value.to_string(),
    };
    let rows = rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join(delimiter));
    [NAMES.join(delimiter)].into_iter().chain(rows).collect()
}

fn object(row: &[Value]) -> String {
    let escaped = |text: &str| -> String {
        let unit = |unit: u16| match unit {
            0x22 | 0x5C => format!("\\{}", char::from(unit as u8)),
            0x20..0x7F => char::from(unit as u8).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        text.encode_utf16().map(unit).collect()
    };
    let members = NAMES.iter().zip(row).map(|(name, value)| match value {
        Value::Null => format!("\"{name}\": null"),
        Value::Varchar(_) | Value::Timestamp(_) => {
            format!("\"{name}\": \"{}\"", escaped(&value.to_string()))
        }
        value => format!("\"{name}\":{value}"),
    });
    format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
}

/// The same answer, or the same error at the same line.
fn outcome(data: Data) -> Result<Rows, String> {
    let answer = query("SELECT * FROM t", data).map_err(|error| error.message().to_string())?;
    Ok(values(&answer)
        .into_iter()
        .map(|row| row.iter().map(|value| Value::Varchar(format!("{value:?}"))).collect())
        .collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn delimited(rows in any_rows(ANY_TEXT), style in any_file_style(), delimiter in "[,;|\t]") {
        reads_back(table(&rows, &delimiter, |text| format!("\"{}\"", text.replace('"', "\"\""))), &style, &rows);
    }

    #[test]
    fn markdown(rows in any_rows(PRINTED_TEXT), style in any_file_style()) {
        let lines = table(&rows, " | ", |text| text.replace('|', "\\|"));
        let mut lines: Vec<String> = lines.iter().map(|line| format!("| {line} |")).collect();
        lines.insert(1, "|:--|--:|---|---|---|".into());
        reads_back(lines, &style, &rows);
    }

    #[test]
    fn psql_and_mysql(rows in any_rows(PRINTED_TEXT), style in any_file_style()) {
        let bare = table(&rows, " | ", |text| text.replace('|', "\\|"));
        let mut psql: Vec<String> = bare.iter().map(|line| format!(" {line}")).collect();
        psql.insert(1, "----+--+--+--+--".into());
        psql.push(format!("({} rows)", rows.len()));
        reads_back(psql, &style, &rows);

        let mut mysql: Vec<String> = bare.iter().map(|line| format!("| {line} |")).collect();
        for at in [mysql.len(), 1, 0] {
            mysql.insert(at, "+----+--+--+--+--+".into());
        }
        mysql.push(format!("{} rows in set (0.00 sec)", rows.len()));
        reads_back(mysql, &style, &rows);
    }

    #[test]
    fn json_and_json_lines(rows in any_rows(ANY_TEXT), style in any_file_style()) {
        let objects: Vec<String> = rows.iter().map(|row| object(row)).collect();
        reads_back(vec!["[".into(), objects.join(&format!(",{}", style.line_end)), "]".into()], &style, &rows);
        reads_back(objects, &style, &rows);
    }

    #[test]
    fn xml(rows in any_rows(ANY_TEXT), style in any_file_style(), has_root: bool) {
        let escaped = |c: char| if "<&\"\t\r\n€".contains(c) { format!("&#{};", u32::from(c)) } else { c.to_string() };
        let attribute = |(name, value): (&&str, &Value)| format!(" {name}=\"{}\"", value.to_string().chars().map(escaped).collect::<String>());
        let element = |row: &Vec<Value>| format!("<t{}/>", NAMES.iter().zip(row).map(attribute).collect::<String>());
        let rows: Rows = rows.into_iter().filter(|row| !row.contains(&Value::Null)).collect();
        let mut lines: Vec<String> = rows.iter().map(element).collect();
        if has_root {
            // An element with attributes and no children is a record, so an empty root has none.
            let attributes = if rows.is_empty() { "" } else { " count=\"many\"" };
            lines.insert(0, format!("<?xml version=\"1.0\"?><!-- <t id=\"1\"/> --><all{attributes}>"));
            lines.push("</all>".into());
        }
        reads_back(lines, &style, &rows);
    }

    #[test]
    fn our_own_raw_csv(rows in any_rows(ANY_TEXT), columns in prop::sample::subsequence(&NAMES[..], 1..=3)) {
        let objects: Vec<String> = rows.iter().map(|row| object(row)).collect();
        let script = SCRIPT.replace('*', &columns.join(", "));
        let first = query(&script, text(&objects.join("\n"))).unwrap();
        let csv = write_csv(&first.columns, &first.rows, &first.pool, true);
        assert_eq!(values(&query(&script, text(&csv)).unwrap()), values(&first), "{csv}");
    }

    #[test]
    fn junk_never_panics_and_reads_the_same_in_any_chunks(
        junk in prop::collection::vec(
            ("(\\[\\{\"a\":|\\{\"a\":|<r a=\"|a,b\n|a;b\n|\\|a\\|b\\|\n\\|-\\|-\\|\n|```)?([-0-2a,;|\t\r\n\"\\\\<>/&:.\\[\\]{}é =]|\"/>|\"a\":|<!--|NULL){0,30}", 1..9usize),
            50,
        )
    ) {
        for (junk, chunk) in junk {
            assert_eq!(outcome(chunked(junk.as_bytes(), &[chunk])), outcome(text(&junk)), "{junk:?} in chunks of {chunk}");
        }
    }
}
