//! Paths and nested types over any text, with serde_json as a second opinion.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use serde_json::{Value as Json, json};
use tumblehop_data::Value;
use tumblehop_formats::Data;
use tumblehop_fuzz::{mutate, reading, values};

/// Each may refuse its data, but none may panic.
const SCRIPTS: [&str; 6] = [
    "SELECT d.data.s, d.items[1].n * 2, d[2][1], LENGTH(d.id) FROM t",
    "SELECT e, e.n, place FROM t LEFT JOIN UNNEST(d.items) WITH ORDINALITY AS u (e, place) ON TRUE",
    "SELECT d->'data'->>0, JSON_QUERY(d, '$.items[0]'), JSON_VALUE(d, d), CARDINALITY(d) FROM t",
    "CREATE TABLE t (d ROW<id INT, data MAP<STRING, STRING>, items ROW<n DECIMAL(5, 1), at TIMESTAMP>[]>);
     SELECT d, ARRAY_AGG(DISTINCT n) FROM t, UNNEST(d.items) GROUP BY d",
    "CREATE TABLE t (d STRING); SELECT CAST(CAST(d AS MAP<STRING, STRING[]>) AS MAP<INT, DATE[]>) FROM t",
    "CREATE TABLE t (d STRING); SELECT STR_TO_MAP(d, ',', ':')[d], SPLIT(d, '\"')[2] FROM t",
];

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::words(data, size, most, seed)
});

fuzz_target!(|text: &str| -> Corpus {
    let in_a_string = json!({ "d": text }).to_string();
    for data in [&in_a_string, &format!("{{\"d\": {text}}}")] {
        SCRIPTS.iter().for_each(|script| drop(rows(script, data)));
    }
    let _ = agrees_with_serde(text, &in_a_string);
    Corpus::Keep
});

fn rows(script: &str, data: &str) -> Option<Vec<Vec<Value>>> {
    let answer = reading::query(script, Data::Text(data.into()), false).ok()?;
    Some(values(&answer.columns, &answer.rows, &answer.pool))
}

/// The path to a document's first string leads to it: scanned with its record, looked up in a
/// string, and computed by the query.
fn agrees_with_serde(text: &str, in_a_string: &str) -> Option<()> {
    let (document, mut steps) = (serde_json::from_str::<Json>(text).ok()?, String::new());
    let mut value = &document;
    let expected = loop {
        value = match value {
            Json::Array(elements) => {
                steps += &format!("[{}]", elements.len());
                elements.last()?
            }
            Json::Object(members) => {
                // The engine keeps this character for its own paths.
                let (name, value) = members.iter().find(|(name, _)| !name.contains('\u{fdd0}'))?;
                steps += &format!("['{}']", name.replace('\'', "''"));
                value
            }
            _ => break value.as_str().filter(|_| !steps.is_empty())?,
        };
    };
    let scanned = format!("{{\"d\": {text}}}");
    for (start, data) in [("d", &*scanned), ("d", in_a_string), ("(d || '')", in_a_string)] {
        let script = format!("CREATE TABLE t (d STRING); SELECT {start}{steps} FROM t");
        assert_eq!(
            rows(&script, data),
            Some(vec![vec![Value::Varchar(expected.into())]]),
            "{script}"
        );
    }
    Some(())
}
