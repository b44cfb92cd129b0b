//! Tests of whole scripts: the text cases, damaged copies of them, scripts at the limits,
//! hints that are applied, the names of zones, and what the binder tells an editor.

mod case;
mod damage;
mod hints;
mod limits;
mod outcome;
mod properties;
mod snapshots;
mod tunables;
mod zones;

#[test]
fn every_case_has_its_stated_outcome() {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let cases: Vec<_> =
        case::all().into_iter().filter(|case| case.name.contains(&wanted)).collect();
    let failure =
        |case: &case::Case| Some(format!("{}: {}", case.name, outcome::verify(case).err()?));
    let failures: Vec<String> = cases.iter().filter_map(failure).collect();
    assert!(!cases.is_empty(), "no case has `{wanted}` in its name");
    assert!(
        failures.is_empty(),
        "{} of {} failed\n\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n\n")
    );
}

#[test]
fn a_misstated_case_fails() {
    let verify = |outcome: &str| {
        let text = format!("=== two\nSELECT n FROM t\n--- input t\nn\n1\n2\n{outcome}");
        outcome::verify(&case::parse("inline", &text)[0])
    };
    assert_eq!(verify("--- result\nn\n1\n2"), Ok(()));
    assert_eq!(verify("--- unordered\nn\n2\n1"), Ok(()));
    for wrong in [
        "",
        "--- result\nn\n2\n1",
        "--- result\nm\n1\n2",
        "--- unordered\nn\n1",
        "--- unordered\nn\n1\n2\n2",
        "--- result\nn\n1\n2\n--- rejected\n0 late",
        "--- diagnostics\nerror type «n»",
    ] {
        assert!(verify(wrong).is_err(), "{wrong}");
    }
}
