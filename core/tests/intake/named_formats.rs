//! Text whose format the host names, and the advice that a wrong guess gives without that.

use tumblehop_formats::{Data, Delimiter, Format, Text, TextOptions};

use crate::chunked::chunked_with;
use crate::{query, rows};

const ALL: &str = "SELECT * FROM t";
const DETECT: TextOptions = TextOptions { format: None, delimiter: None, header: None };

fn format(format: Format) -> TextOptions {
    TextOptions { format: Some(format), ..DETECT }
}

fn delimiter(delimiter: &str) -> TextOptions {
    TextOptions { delimiter: Delimiter::new(delimiter), ..DETECT }
}

fn header(header: bool) -> TextOptions {
    TextOptions { header: Some(header), ..DETECT }
}

/// The columns and rows, then each warning after a `!`; or the error. Chunks must not change it.
fn read(script: &str, content: &str, options: TextOptions) -> String {
    let outcome = |data| match query(script, data) {
        Ok(answer) => {
            let columns = answer.columns.iter().map(|it| format!("{} {}", it.name, it.ty));
            let warnings = answer.report.warnings.iter();
            let warnings: String = warnings
                .map(|it| format!(" ! {} {}", it.message(), it.hint().unwrap_or_default()))
                .collect();
            format!("{}: {}{warnings}", columns.collect::<Vec<_>>().join(", "), rows(&answer))
        }
        Err(error) => format!("error: {} {}", error.message(), error.hint().unwrap_or_default()),
    };
    let whole = outcome(Data::Text(Text { content: content.to_string().into(), options }));
    for length in [1, 2, 7] {
        let in_chunks = outcome(chunked_with(content.as_bytes(), &[length], options));
        assert_eq!(in_chunks, whole, "in chunks of {length}");
    }
    whole
}

#[track_caller]
fn assert_says(outcome: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| outcome.contains(part)), "{outcome}");
}

#[test]
fn each_line_is_a_row_as_it_is_written() {
    let lines =
        |content| read("SELECT '<' || line || '>' AS l FROM t", content, format(Format::Lines));
    assert_eq!(
        lines("\u{feff}```\n a,\"b \nNULL\n{}"),
        "l VARCHAR: <```>; < a,\"b >; <NULL>; <{}>"
    );
    for content in ["\na\n\nb\n", "\r\na\r\n\r\nb\r\n", "\ra\r\rb", "\na\n\r\nb\r"] {
        assert_eq!(lines(content), "l VARCHAR: <>; <a>; <>; <b>", "{content:?}");
    }
}

#[test]
fn lines_are_text_whatever_they_hold() {
    for (content, expected) in [("", ""), ("1\n2", "1; 2"), ("2026-03-04", "2026-03-04")] {
        assert_eq!(read(ALL, content, format(Format::Lines)), format!("line VARCHAR: {expected}"));
    }
    let declared = |columns| {
        read(&format!("CREATE TABLE t ({columns}); {ALL}"), "1\n2", format(Format::Lines))
    };
    assert_eq!(declared("LINE INT"), "LINE BIGINT: 1; 2");
    assert_says(&declared("message TEXT"), &["error", "line 1", "no column named line"]);
}

#[test]
fn a_delimiter_is_the_only_one() {
    assert_eq!(read(ALL, "a,b:c\n1,x:2", delimiter(":")), "a,b VARCHAR, c BIGINT: 1,x 2");
    assert_eq!(read(ALL, "a b\n\"x y\" 2", delimiter(" ")), "a VARCHAR, b BIGINT: x y 2");
    assert_eq!(read(ALL, "a,b\nx,y", delimiter(";")), "a,b VARCHAR: x,y");
    assert_eq!(read(ALL, "Sales\n\na;b\nx;1,5", delimiter(";")), "a VARCHAR, b DOUBLE: x 1.5");
    assert!(["", "ab", "é", "\"", "\n"].iter().all(|text| Delimiter::new(text).is_none()));
}

#[test]
fn without_a_header_cells_go_by_position() {
    assert_eq!(read(ALL, "x;1\ny;2", header(false)), "column1 VARCHAR, column2 BIGINT: x 1; y 2");
    assert_eq!(read(ALL, "\n7\n8", header(false)), "column1 BIGINT: 7; 8");
    assert_says(&read(ALL, "x,1\ny,2,z", header(false)), &["x 1 NULL; y 2 z", "2 cells, not 3"]);
    let declared = "CREATE TABLE t (k TEXT, n INT); SELECT * FROM t";
    assert_eq!(read(declared, "n,1\nk,2", header(false)), "k VARCHAR, n BIGINT: n 1; k 2");
    assert_says(&read(declared, "x,1\ny,2,3", header(false)), &["error", "line 2", "3 cells"]);
}

#[test]
fn a_header_that_is_vouched_for_draws_no_warning() {
    assert_eq!(read(ALL, "k,2025\nx,1", header(true)), "k VARCHAR, 2025 BIGINT: x 1");
    assert_eq!(read(ALL, "Sales\nk,n\nx,1", header(true)), "k VARCHAR, n BIGINT: x 1");
    assert_eq!(read(ALL, "{k},[n]\nx,1", header(true)), "{k} VARCHAR, [n] BIGINT: x 1");
}

#[test]
fn a_banner_above_json_or_xml_is_skipped_with_a_warning() {
    let json = |content| read(ALL, content, format(Format::Json));
    let skipped = ["n BIGINT: 1; 2 ! ", "line 1", "skipped with the 1 after it"];
    assert_says(&json("Connected\n[10:04] ready\n{\"n\":1}\n{\"n\":2}"), &skipped);
    assert_says(&json("Connected\n\n> ready\n[\n{\"n\":1},{\"n\":2}]"), &skipped);
    assert_says(&read(ALL, "a\nb\n<r n='1'/><r n='2'/>", format(Format::Xml)), &skipped);
    assert_eq!(json("# export\n{\"n\":1}"), "n BIGINT: 1");
    assert_says(&json("# export\nn\n1"), &["error", "line 2", "not valid JSON"]);
}

#[test]
fn a_table_must_be_one() {
    let table = "| a | b |\n|---|---|\n| 1 | 2 |";
    assert_eq!(read(ALL, table, format(Format::Table)), "a BIGINT, b BIGINT: 1 2");
    assert_says(&read(ALL, "a,b\n1,2", format(Format::Table)), &["error", "line 1", "no table"]);
    assert_eq!(read(ALL, "a|b\n-|-\nx|y", format(Format::Csv)), "a VARCHAR, b VARCHAR: - -; x y");
}

#[test]
fn a_log_that_is_left_to_detection_names_the_format() {
    for log in [
        "192.0.2.7 - - [04/Mar/2026:10:00:01 +0000] \"GET /a\" 200\n192.0.2.8 - - [04/Mar/2026:10:00:02 +0000] \"GET /b?x=1,2\" 500",
        "192.0.2.7 - - [04/Mar/2026:10:00:01 +0000] \"GET /\" \"(KHTML, like Gecko)\"\n192.0.2.7 - - [04/Mar/2026:10:00:02 +0000] \"GET /\" \"a, b, c\"",
        "2026-03-04 10:00:01,123 INFO started\n2026-03-04 10:00:02,456 WARN slow",
        "Mar  4 10:00:01 host sshd[1]: Accepted\nMar  4 10:00:02 host sshd[1]: Closed",
        "[2026-03-04 10:00:01] started\n[2026-03-04 10:00:02] stopped",
        "[INFO] started\n[WARN] slow",
        "<34>Mar 4 10:00:01 host su: failed\n<34>Mar 4 10:00:02 host su: failed",
        "level=info msg=started\nlevel=warn msg=slow",
        "server is starting\nlistening on a port",
        "10:00:01 started",
    ] {
        for script in [
            "SELECT COUNT(*) FROM t",
            "SELECT line FROM t",
            "CREATE TABLE t (line TEXT); SELECT * FROM t",
        ] {
            assert_says(&read(script, log, DETECT), &["the format Lines"]);
        }
    }
}

#[test]
fn json_under_a_banner_names_the_format() {
    for content in [
        "Connected\n{\"n\":1}\n{\"n\":2}",
        "Hello, you\n{\"n\":1,\"k\":2}",
        "Data:\n[\n{\"n\":1}\n]",
    ] {
        for script in ["SELECT COUNT(*) FROM t", "SELECT n FROM t"] {
            assert_says(&read(script, content, DETECT), &["the format JSON"]);
        }
    }
}

#[test]
fn tables_are_not_taken_for_logs() {
    for content in [
        "Full name\nAnn Lee\nBo Ek",
        "shop,price at 10:00\nA,1",
        "INFO,ERROR\n1,2",
        "k,payload\nx,\"[\n{\"\"n\"\":1}]\"",
    ] {
        let outcome = read(ALL, content, DETECT);
        assert!(!outcome.contains('!') && !outcome.contains("error:"), "{outcome}");
    }
}
