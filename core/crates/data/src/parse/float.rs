//! Parses floating-point numbers. Callers trim the text.

use lexical_parse_float::FromLexical;

/// The nearest double, as JavaScript's `Number` gives it for a decimal numeral.
pub fn double(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    // The parser would take these words in any case, but `Nan` and `INF` are more likely names.
    let is_numeral = matches!(unsigned.bytes().next()?, b'0'..=b'9' | b'.');
    let is_number = is_numeral || matches!(unsigned, "Infinity" | "NaN" | "inf" | "nan");
    // The standard library's parser has a table that would be 3% of the wasm.
    if is_number { f64::from_lexical(text.as_bytes()).ok() } else { None }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use tumblehop_diagnostics::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_double_reads_as_in_the_standard_library(
            text in prop_oneof![
                "[-+]?[0-9]{0,40}\\.?[0-9]{0,40}([eE][-+]?[0-9]{0,3})?",
                "[-+]?(Infinity|NaN|inf|nan|[0-9.e+-]{1,5})",
                prop::num::f64::ANY.prop_map(|number| format!("{number:e}")),
            ],
        ) {
            let printed = |number: f64| format!("{number:e}");
            prop_assert_eq!(super::double(&text).map(printed), text.parse().ok().map(printed));
        }
    }
}
