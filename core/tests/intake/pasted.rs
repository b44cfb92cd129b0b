//! Text as people paste it gets the right values, or a message that names the cause.

use tumblehop_diagnostics::{Code, Severity};

use crate::{chunked, query, rows, text};

const ALL: &str = "SELECT * FROM t";

fn declared(columns: &str) -> String {
    format!("CREATE TABLE t ({columns}); {ALL}")
}

/// The columns and rows, and then each warning.
fn read(script: &str, data: &str) -> String {
    let answer = query(script, text(data)).unwrap_or_else(|error| panic!("{data:?}: {error}"));
    let columns: Vec<String> =
        answer.columns.iter().map(|column| format!("{} {}", column.name, column.ty)).collect();
    let warnings =
        answer.report.warnings.iter().filter(|warning| warning.severity() == Severity::Warning);
    let warnings: String = warnings.map(|warning| format!(" ! {}", warning.message())).collect();
    format!("{}: {}{warnings}", columns.join(", "), rows(&answer))
}

#[track_caller]
fn fails(script: &str, data: &str, code: Code, mentions: &[&str]) {
    let error = query(script, text(data))
        .err()
        .unwrap_or_else(|| panic!("{data:?} gave {}", read(script, data)));
    assert_eq!(error.code(), code, "{error}");
    for mention in mentions {
        assert!(error.to_string().contains(mention), "{error}\nlacks {mention}");
    }
}

#[test]
fn titles_padding_and_frames_are_not_rows() {
    for data in [
        "k,n\na,1\nb,2",
        "\u{feff}\r\n k , n \r\n\r\n a , 1\r\n,\r\n\"b\" , \"2\" \r\n  \r\n",
        "k,n,\na,1,\nb,2,\n",
        "Sales\nExported on Monday\nk,n\na,1\nb,2\n",
        "Sales,\n,\nk,n\na,1\nb,2\n",
        "Sales, by shop\nk;n\na;1\nb;2\n",
        "sep=;\nk;n\na;1\nb;2\n",
        "Sales\n-----\nk\tn\na\t1\nb\t2\n",
        "```csv\nk,n\na,1\nb,2\n```\n",
        "```json\n[{\"k\": \"a\", \"n\": 1}, {\"k\": \"b\", \"n\": 2}]\n```",
        "{\"k\": \"a\", \"n\": 1}\n\x0c\n{\"k\": \"b\", \"n\": 2}\x0c",
        "```xml\n<s k='a' n='1'/>\n<s k='b' n='2'/>\n```\n",
        "## Sales\n\nk | n\n--|--\na | 1\nb | 2\n",
        "db=# select * from t;\n k | n \n---+---\n a | 1\n b | 2\n(2 rows)\n\n",
        "{\"k\": \"a\",\n \"n\": 1},\n{\"n\": 2, \"k\": \"b\"}",
        "// Exported\n[{\"k\": \"a\", \"n\": 1}, {\"k\": \"b\", \"n\": 2}]",
        "D from t;\n┌─────┬─────┐\n│ k │ n │\n│ varchar │ int32 │\n├─────┼─────┤\n│ a │ 1 │\n│ b │ 2 │\n└─────┴─────┘\n",
        "┌───┬───┐\n│ k │ n │\n├───┼───┤\n│ a │ 1 │\n│ b │ 2 │\n├───┴───┤\n│ 2 rows  2 columns │\n└───────┘",
        " k │ n \n───┼───\n a │ 1\n b │ 2\n(2 rows)\n",
        "# Exported\nk,n\na,1\nb,2",
        " k | n \n---+---\n a | 1\n b | 2\n(2 rows)\n\nTime: 1.2 ms\n",
        "┌───┬───┐\n│ k │ n │\n├───┼───┤\n│ a │ 1 │\n│ b │ 2 │\n└───┴───┘\nRun Time (s): real 0.001",
        "<!DOCTYPE r><r xmlns='x'><s k='a' n='1'></s><s n=' 2 ' k='&#x62;'/></r>",
    ] {
        assert_eq!(read(ALL, data), "k VARCHAR, n BIGINT: a 1; b 2", "{data:?}");
        let bytewise = query(ALL, chunked(data.as_bytes(), &[1])).map(|answer| rows(&answer));
        assert_eq!(bytewise.as_deref(), Ok("a 1; b 2"), "{data:?}");
        assert_eq!(
            read(&declared("k TEXT, n INT"), data),
            "k VARCHAR, n BIGINT: a 1; b 2",
            "{data:?}"
        );
    }
}

#[test]
fn a_line_that_could_be_a_row_is_never_skipped_in_silence() {
    for title in ["Sales, by shop", "Exported,2026-03-04"] {
        let read = read(ALL, &format!("{title}\n\nk,n\na,1"));
        assert!(read.starts_with("k VARCHAR, n BIGINT: a 1 ! The record in line 1 "), "{read}");
    }
    assert_eq!(read(ALL, "a,b\nx,y\n\np,q\n1,2"), "a VARCHAR, b VARCHAR: x y; p q; 1 2");
    assert!(read(ALL, "name\nann\n\nbob\n12").contains("skipped as a title"));
}

#[test]
fn a_comment_as_wide_as_the_rows_is_no_header() {
    for comment in ["# Sales, by shop", "#exported,2026-03-04", "# One, two\n# Three, four"] {
        let read = read(ALL, &format!("{comment}\nk,n\na,1"));
        assert!(read.starts_with("k VARCHAR, n BIGINT: a 1 ! The record in line 1 "), "{read}");
    }
    for data in ["# Sales, by shop\nk,v\na,b", "# Exported\n# by Ann\nname\nBob"] {
        assert!(read(ALL, data).contains("looks like a comment"), "{data:?}");
    }
    assert_eq!(read(ALL, "#,k\nx,y\n2,b"), "# VARCHAR, k VARCHAR: x y; 2 b");
    assert_eq!(read(ALL, "# sold,k\n1,a"), "# sold BIGINT, k VARCHAR: 1 a");
    assert_eq!(read(ALL, "#tag,k\n#a,b"), "#tag VARCHAR, k VARCHAR: #a b");
}

#[test]
fn a_title_and_a_total_leave_one_row_its_columns() {
    assert_eq!(
        read(ALL, "Sales\nk,n\na,1\nTotal"),
        "k VARCHAR, n BIGINT: a 1; Total NULL ! The record in line 4 of input t has 1 cell, not 2."
    );
}

#[test]
fn columns_separated_by_spaces_draw_a_warning() {
    for data in ["k  n\na  1", "k n\na 1\nb 2", "at k\n2026-03-04 10:00 tea", "x y\n1.5 2"] {
        assert!(read(ALL, data).contains("spaces part no columns"), "{data:?}");
    }
    for data in ["Full name\nAnn Smith", "Sold at\n2026-03-04 10:00", "\"Street name\"\n1 Lane"] {
        assert!(!read(ALL, data).contains('!'), "{data:?}");
    }
}

#[test]
fn one_column_loses_no_row() {
    assert_eq!(read(ALL, " k \n---\n Time: 1 ms\n(1 row)\nTime: 2 ms"), "k VARCHAR: Time: 1 ms");
    assert_eq!(read(ALL, "name\nann\nSmith, John\nbob"), "name VARCHAR: ann; Smith, John; bob");
    assert_eq!(read(ALL, "Counts\n\nn\n1\n2"), "n BIGINT: 1; 2");
    assert_eq!(read(ALL, " n \n---\n 1\n(1 row)"), "n BIGINT: 1");
    assert_eq!(
        read(ALL, "at\nMar 4, 2026\nMar 5, 2026"),
        "at TIMESTAMP: 2026-03-04 00:00:00; 2026-03-05 00:00:00"
    );
}

#[test]
fn a_column_has_the_first_type_that_fits_all_of_it() {
    for (cells, expected) in [
        ("1 -2", "BIGINT: 1; -2"),
        ("1 2.5 1e3", "DOUBLE: 1; 2.5; 1000"),
        ("TRUE false", "BOOLEAN: true; false"),
        ("10:04 2026-03-04", "TIMESTAMP: 1970-01-01 10:04:00; 2026-03-04 00:00:00"),
        ("007 8", "VARCHAR: 007; 8"),
        ("+4915112345678 1", "VARCHAR: +4915112345678; 1"),
        ("12345678901234567890123 1", "VARCHAR: 12345678901234567890123; 1"),
        ("1 true", "VARCHAR: 1; true"),
        ("NULL \"\" 3", "BIGINT: NULL; NULL; 3"),
        ("\"NULL\" '=1", "VARCHAR: NULL; '=1"),
    ] {
        assert_eq!(read(ALL, &format!("v\n{}", cells.replace(' ', "\n"))), format!("v {expected}"));
    }
    assert_eq!(
        read(ALL, r#"[{"a": "1"}, {"b": {"c": [1, "x y"]}}]"#),
        r#"a VARCHAR, b VARCHAR: 1 NULL; NULL {"c":[1,"x y"]}"#
    );
}

#[test]
fn the_value_that_made_a_column_text_is_named() {
    let data = "n\n1\n2\nn/a\n10";
    fails("SELECT SUM(n) FROM t", data, Code::Type, &["'n/a' in line 4"]);
    let quoted = r#"{"n": "1.5"} {"n": "none"}"#;
    fails("SELECT n + 1 FROM t", quoted, Code::Type, &["value '1.5' in line 1"]);
    fails(
        "SELECT n FROM t",
        r#"{"rows": [{"n": 1}]}"#,
        Code::UnknownColumn,
        &["nested in rows", "rows.n"],
    );
    assert_eq!(read(ALL, "| n |\n|---|\n| <NULL> |\n| 1 |"), "n BIGINT: NULL; 1");
    assert!(read("SELECT MAX(n) FROM t", data).contains("! The column n is VARCHAR because of"));
}

#[test]
fn separators_in_numbers_go_by_the_column_and_then_by_the_file() {
    for (data, expected) in [
        ("k,n\na,\"1,234.5\"\nb,\"2,000\"", "a 1234.5; b 2000"),
        ("k;n\na;1.234\nb;2,5", "a 1234; b 2.5"),
        ("k;n\na;1.234\nb;2.5", "a 1.234; b 2.5"),
        ("k;n\na;1,234\nb;2", "a 1.234; b 2"),
        ("k;n\na;-1 234,5\nb;1'000.25", "a -1234.5; b 1000.25"),
        ("k;n;x\na;1.234;0,5\nb;2;1", "a 1234; b 2"),
        ("k\tn\na\t1.234\nb\t2", "a 1.234; b 2"),
    ] {
        for script in ["SELECT k, n FROM t", &declared("k TEXT, n DOUBLE")] {
            assert_eq!(read(script, data).split_once(": ").unwrap().1, expected, "{data:?}");
        }
    }
    assert!(read(ALL, "k;n\na;1.234").contains("a 1.234 ! The value '1.234'"));
    fails(ALL, "k\tn\na\t1,234", Code::Data, &["'1,234'", "thousands"]);
    fails(&declared("n INT"), "n\n1.5", Code::Data, &["whole"]);
    fails(&declared("n DECIMAL(3, 1)"), "n\n100", Code::Data, &["range"]);
}

#[test]
fn the_order_of_dates_is_inferred_from_the_whole_column() {
    let late_proof = format!("at\n{}3/14/2026", "3/4/2026\n".repeat(5000));
    let first = "SELECT MIN(at) AS at FROM t";
    for declaration in ["", "CREATE TABLE t (at TIMESTAMP);"] {
        let script = format!("{declaration} {first}");
        assert_eq!(read(&script, &late_proof), "at TIMESTAMP: 2026-03-04 00:00:00");
        assert_eq!(
            read(&format!("SET date_order = 'dmy'; {script}"), "at\n3/4/2026"),
            "at TIMESTAMP: 2026-04-03 00:00:00"
        );
        fails(&script, "at\n3/4/2026", Code::Data, &["date_order", "line 2"]);
        fails(&script, "at\n14/3/2026\n3/15/2026", Code::Data, &["'3/15/2026'", "day first"]);
    }
}

#[test]
fn a_number_is_a_time_only_in_a_known_unit() {
    let script = "SELECT at FROM TUMBLE(t, at, INTERVAL 1 DAY)";
    let expected = "at TIMESTAMP: 2026-03-14 09:00:00.25";
    assert_eq!(read(script, "at\n1773478800250").trim_end_matches('0'), expected);
    for (unit, number) in
        [("s", "1773478800.25"), ("us", "1773478800250000"), ("ns", "1773478800250000999")]
    {
        let data = format!("at\n{number}");
        assert_eq!(
            read(&format!("SET epoch_unit = '{unit}'; {script}"), &data).trim_end_matches('0'),
            expected
        );
        fails(script, &data, Code::Data, &[&format!("epoch_unit = '{unit}'")]);
    }
    assert!(read(&declared("at TIMESTAMP"), "at\n46095.375").contains("count of days"));
    fails(script, "at\n5", Code::Type, &["TIMESTAMP"]);
    fails(script, "at\nsoon", Code::Type, &["TIMESTAMP"]);
    fails(
        script,
        "at\n10:00\nsoon\nlater",
        Code::Data,
        &["'soon'", "column at", "line 3 of input t"],
    );
}

#[test]
fn odd_headers_and_rows_are_named() {
    assert!(
        read(ALL, "a,a,,b\n1,2,3,4")
            .starts_with("a BIGINT, a_2 BIGINT, column3 BIGINT, b BIGINT: 1 2 3 4 ! ")
    );
    assert_eq!(
        read(ALL, "a,b\n1\n2,3"),
        "a BIGINT, b BIGINT: 1 NULL; 2 3 ! The record in line 2 of input t has 1 cell, not 2."
    );
    assert!(read(ALL, "1,x\n2,y").contains("looks like a row"));
    assert!(
        read(&declared("a INT, total INT"), "A,totl\n1,2")
            .contains("1 NULL ! The data of input t has no field total")
    );
    fails(&declared("a INT, b TEXT"), "1,x\n2,y", Code::Data, &["looks like a row"]);
    fails(ALL, "a,b\n1,2,3\n4,5,6", Code::Data, &["line 2", "3 cells, not 2"]);
    fails(ALL, "a,b\n1,\"open\n2,x", Code::Data, &["line 2", "not closed"]);
    fails(ALL, "a,b\n1,\"6\" nail\"", Code::Data, &["after the quote"]);
    fails(ALL, "{\"a\": 1}\n{\"a\": 2\n{\"a\": 3}", Code::Data, &["line 2", "not valid JSON"]);
    fails(ALL, "[{\"a\": 1}", Code::Data, &["cut short"]);
    fails(ALL, "[[1, 2]]", Code::Data, &["not a JSON object"]);
    fails(ALL, &format!("{{\"a\": {}", "[".repeat(100_000)), Code::Limit, &["200"]);
    fails(ALL, "<r><a>1</a></r>", Code::Data, &["attribute"]);
    fails(ALL, "<!DOCTYPE r [<!ENTITY a 'b'>]><r a='&a;'/>", Code::Data, &["DOCTYPE"]);
    fails(ALL, &format!("a\n\"{}", "x".repeat(33 << 20)), Code::Limit, &["32 MB"]);
}

#[test]
fn a_declared_name_with_a_quote_in_it_finds_the_header() {
    // Cut at its tab, the header is two cells as well.
    let script = declared("\"a\"\"\" INT, \"b\t\"\"\" INT");
    assert_eq!(read(&script, "\"a\"\"\",\"b\t\"\"\"\n"), "a\" BIGINT, b\t\" BIGINT: ");
    let script = declared("\"6\"\" nails\" INT");
    assert_eq!(
        read(&script, "Stock\n\"6\"\" nails\"\n3\n").split(" ! ").next(),
        Some("6\" nails BIGINT: 3")
    );
}

#[test]
fn a_printed_table_inside_a_quoted_cell_is_text() {
    for table in ["| a | b |\n|---|---|\n| 1 | 2 |", "┌───┐\n│ a │\n├───┤\n│ 1 │\n└───┘"]
    {
        for start in ["", "See 6\" nails:\n"] {
            let note = [start, table].concat();
            let csv = format!("n,note\n1,\"{}\"\n", note.replace('"', "\"\""));
            assert_eq!(read(ALL, &csv), format!("n BIGINT, note VARCHAR: 1 {note}"));
            // A space may come before the quote that opens a cell.
            let padded = csv.replacen(",\"", ", \"", 1);
            assert_eq!(read(ALL, &padded), format!("n BIGINT, note VARCHAR: 1 {note}"));
        }
    }
    // The cell goes on past the lines that detection samples.
    let long = format!("┌───┐\n│ a │\n├───┤\n{}└───┘", "│ 1 │\n".repeat(100));
    assert_eq!(
        read(ALL, &format!("n,note\n1,\"{long}\"\n")),
        format!("n BIGINT, note VARCHAR: 1 {long}")
    );
    // Between the bars of a printed table, a quote opens nothing.
    assert_eq!(read(ALL, "| \"k | n |\n|---|---|\n| a\" | 1 |\n"), "\"k VARCHAR, n BIGINT: a\" 1");
    assert_eq!(read(ALL, "6\" nails\n\n| n |\n|---|\n| 1 |\n"), "n BIGINT: 1");
}

#[test]
fn an_error_far_into_a_file_has_its_place() {
    let data = format!("k,n\r\n{}😀,oops\r\n", "é,1\r\n".repeat(70_000));
    for source in [text(&data), chunked(data.as_bytes(), &[997])] {
        let error = query(&declared("k TEXT, n INT"), source).err().unwrap();
        let place = error.location().unwrap();
        assert_eq!(
            (error.input(), place.line, place.column, place.start),
            (Some("t"), 70_002, 4, 350_008)
        );
    }
}

#[test]
fn bytes_that_are_not_utf8_have_their_place() {
    for bytes in [&b"k\nCaf\xC3\xA9\nCaf\xE9\n"[..], b"k\nCaf\xC3\xA9\nCaf\xC3"] {
        let error = query(ALL, chunked(bytes, &[1])).err().unwrap();
        let place = error.location().unwrap();
        assert!(error.message().contains("not UTF-8"));
        assert_eq!((place.line, place.column), (3, 4));
    }
}

#[test]
fn csv_guards_text_but_not_numbers() {
    let table = tumblehop::query(ALL, &[("t", "=k,n\n=1+1,-1\n\"@a,b\",2")]).unwrap();
    assert_eq!(table.to_csv(), "'=k,n\n'=1+1,-1\n\"'@a,b\",2\n");
    assert_eq!(table.to_raw_csv(), "=k,n\n=1+1,-1\n\"@a,b\",2\n");
}

#[test]
fn a_table_that_cannot_be_read_whole_says_so() {
    let cut = "┌───┐\n│ n │\n├───┤\n│ 1 │\n│ · │\n│ 9 │\n├───┤\n│ 9 rows │\n│ (2 shown) │\n└───┘";
    fails(ALL, cut, Code::Data, &["line 9", "not shown whole"]);
    fails(ALL, "┌─k─┬─n─┐\n│ a │ 1 │\n└───┴───┘", Code::Data, &["line 2", "no rule"]);
}

#[test]
fn a_small_number_is_no_date() {
    for number in ["20260304", "46085"] {
        fails(&declared("d DATE"), &format!("d\n{number}"), Code::Data, &[number, "DATE"]);
    }
    assert_eq!(
        read(&declared("d DATE"), "d\n0\n86400000\n1773478800000"),
        "d DATE: 1970-01-01; 1970-01-02; 2026-03-14"
    );
}

#[test]
fn every_cell_may_be_quoted_whatever_the_first_column_holds() {
    let rows = |text: &str| {
        let table = tumblehop::query("SELECT * FROM t", &[("t", text)]).unwrap();
        format!("{:?}", table.rows().collect::<Vec<_>>())
    };
    for first in ["2026-03-14 09:05:00", "7", "tea"] {
        for delimiter in [",", ";", "\t", "|"] {
            let lines = [["a", "shop", "total"], [first, "Kiosk", "3"], [first, "Stall", "4"]];
            let plain = lines.map(|cells| cells.join(delimiter)).join("\n");
            let quoted = lines.map(|cells| cells.map(|cell| format!("\"{cell}\"")).join(delimiter));
            assert_eq!(rows(&quoted.join("\n")), rows(&plain), "{plain}");
            assert!(rows(&plain).contains("Stall"));
        }
    }
}
