//! JSON and JSON Lines, with serde_json as a second opinion.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use serde_json::Map;
use tumblehop_data::{Field, Type, Value};
use tumblehop_formats::Data;
use tumblehop_fuzz::{mutate, reading, values};

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::words(data, size, most, seed)
});

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let _ = str::from_utf8(bytes).map(agrees_with_serde);
    if reading::check(bytes, &["JSON"]) { Corpus::Keep } else { Corpus::Reject }
});

/// An array of objects has a record for each, and the first member's strings are the same.
fn agrees_with_serde(text: &str) -> Option<()> {
    let objects: Vec<Map<String, serde_json::Value>> = serde_json::from_str(text).ok()?;
    assert_eq!(reading::describe(text).records.len(), objects.len());

    let name = objects.first()?.keys().next()?;
    let strings = objects.iter().map(|object| object.get(name)?.as_str());
    let strings = strings.map(|string| Some(vec![Value::Varchar(string?.into())]));
    let expected: Vec<_> = strings.collect::<Option<_>>()?;
    let script = reading::declaring(&[Field::new(name, Type::Varchar)]);
    let answer = reading::query(&script, Data::Text(text.into()), false).ok()?;
    if answer.report.rejected.is_empty() {
        assert_eq!(values(&answer.columns, &answer.rows, &answer.pool), expected);
    }
    Some(())
}
