//! Several files that feed one input.

use tumblehop_data::Type;
use tumblehop_driver::{self as driver, Options, QueryResult};
use tumblehop_formats::Data;

use crate::{rows, stream, text};

fn query(script: &str, files: Vec<Data>) -> QueryResult {
    let inputs = files.into_iter().map(|file| ("t".to_string(), file)).collect();
    driver::query(script, inputs, Options::default(), None).unwrap()
}

#[test]
fn each_file_has_its_own_format_and_header() {
    for script in ["SELECT k, n FROM t", "CREATE TABLE t (k TEXT, n INT); SELECT * FROM t"] {
        let files =
            vec![text("k,n\na,1"), text(""), stream(&["n;k\n2", ";b"]), text(r#"{"k":"c","n":3}"#)];
        assert_eq!(rows(&query(script, files)), "a 1; b 2; c 3");
    }
}

#[test]
fn types_fit_all_the_files() {
    let answer = query("SELECT * FROM t", vec![text("a,b,c\n1,2,"), text("a,b,c,d\n1.5,x,true,4")]);
    let types: Vec<Type> = answer.columns.iter().map(|column| column.ty).collect();
    assert_eq!(types, [Type::Double, Type::Varchar, Type::Boolean, Type::BigInt]);
    assert_eq!(rows(&answer).to_lowercase(), "1 2 null null; 1.5 x true 4");
}

#[test]
fn a_decimal_mark_is_that_of_its_own_file() {
    let files = vec![text("k;n\na;1,234"), text("k,n\nb,\"1,234\"")];
    assert_eq!(rows(&query("SELECT n FROM t", files)), "1.234; 1234");
}

#[test]
fn an_ambiguous_date_in_a_later_file_loses_no_earlier_file() {
    let script = "CREATE TABLE t (d DATE); SELECT * FROM t";
    let first = format!("d\n{}", "2026-01-01\n".repeat(3));
    let files = vec![crate::chunked(first.as_bytes(), &[4]), text("d\n3/4/2026\n14/4/2026")];
    assert_eq!(
        rows(&query(script, files)),
        "2026-01-01; 2026-01-01; 2026-01-01; 2026-04-03; 2026-04-14"
    );
}

#[test]
fn a_later_file_that_lacks_a_column_draws_one_warning() {
    let answer = query("SELECT * FROM t", vec![text("a,b\n1,2"), text("a\n3"), text("a\n4")]);
    let [warning] = &answer.report.warnings[..] else { panic!("{:?}", answer.report.warnings) };
    assert!(warning.message().contains("has no field b"), "{warning}");
}
