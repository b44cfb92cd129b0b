//! Which names are zones, on a host that, like V8, accepts more than IANA's.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::{Code, Diagnostic};
use tumblehop_driver::{self as run, Options, QueryResult};
use tumblehop_formats::Data;

/// From `icuzones` in ICU's source.
const ICU_IDS: &str = "ACT AET AGT ART AST BET BST CAT CNT CST CTT EAT ECT IET IST JST MIT NET NST \
    PLT PNT PRT PST SST VST SystemV/AST4ADT SystemV/EST5EDT SystemV/CST6CDT SystemV/MST7MDT \
    SystemV/PST8PDT SystemV/YST9YDT SystemV/AST4 SystemV/EST5 SystemV/CST6 SystemV/MST7 \
    SystemV/PST8 SystemV/YST9 SystemV/HST10";

/// On this host, every name is a zone an hour ahead of UTC.
fn query(script: &str, rows: &str) -> Result<QueryResult, Diagnostic> {
    let options = Options { zones: Some(|_, _| Some(3600)), ..Options::default() };
    run::query(script, vec![("t".into(), Data::Text(rows.into()))], options, None)
}

fn hours(answer: &QueryResult) -> Vec<Value> {
    let cells = (0..answer.rows.len()).flat_map(|at| answer.rows.row(at));
    cells.map(|cell| answer.pool.value(cell, Type::BigInt)).collect()
}

fn hour_in(zone: &str) -> Result<QueryResult, Diagnostic> {
    query(&format!("SELECT HOUR(ts AT TIME ZONE '{zone}') FROM t"), "ts\n10:00\n")
}

#[test]
fn an_id_of_icu_is_refused_in_any_case_with_a_zone_that_is_accepted() {
    for id in ICU_IDS.split(' ').flat_map(|id| [id.to_uppercase(), id.to_lowercase()]) {
        let error = hour_in(&id).err().unwrap_or_else(|| panic!("{id} is accepted"));
        assert_eq!(error.code(), Code::Argument);
        assert!(error.message().contains(&id), "{error}");
        let meant = error.hint().unwrap().split('\'').nth(1).unwrap();
        assert!(meant.contains('/') && hour_in(meant).is_ok(), "{error}");
    }
}

#[test]
fn short_names_of_iana_are_zones() {
    for zone in "EST MST HST CET EET MET WET GMT PRC ROC ROK EST5EDT PST8PDT".split(' ') {
        assert_eq!(hours(&hour_in(zone).unwrap()), [Value::BigInt(11)], "{zone}");
    }
}

#[test]
fn an_id_of_icu_in_a_column_is_null_with_a_hint() {
    let rows = "ts,zone\n10:00,Europe/London\n10:00,bst\n";
    for time in ["ts AT TIME ZONE zone", "CONVERT_TZ(ts, 'UTC', zone)"] {
        let answer = query(&format!("SELECT HOUR({time}) FROM t"), rows).unwrap();
        assert_eq!(hours(&answer), [Value::BigInt(11), Value::Null]);
        let [warning] = &answer.report.warnings[..] else { panic!("not one warning") };
        assert!(warning.hint().unwrap().starts_with("Did you mean 'Europe/London'"), "{warning}");
    }
}
