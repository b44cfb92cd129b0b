//! Writes to a live pipeline: that a failed one changes nothing, and how types are resolved.

use tumblehop_data::Type;
use tumblehop_diagnostics::{Code, Diagnostic, Setting, SettingNames};
use tumblehop_driver::{Clock, LiveOptions, Options, Pipeline};
use tumblehop_formats::WriteMode;

use crate::{shown, text};

/// Opens a pipeline whose inputs are supplied empty.
fn open(script: &str, inputs: &[&str], clock: Clock) -> Pipeline {
    let inputs = inputs.iter().map(|name| (name.to_string(), text("[]"))).collect();
    let mut pipeline = Pipeline::open(
        script,
        inputs,
        Options::default(),
        LiveOptions { clock, ..LiveOptions::default() },
    )
    .unwrap();
    pipeline.take_report();
    pipeline
}

/// The rows that changed.
fn insert(pipeline: &mut Pipeline, input: &str, data: &str) -> Result<String, Diagnostic> {
    pipeline.write(pipeline.input(input)?, WriteMode::Insert, &mut text(data), 0)?;
    let output = pipeline.output(None)?;
    Ok(shown(&pipeline.shape(output).unwrap().columns, pipeline.changes(output), pipeline.pool()))
}

fn read(pipeline: &mut Pipeline) -> String {
    let output = pipeline.output(None).unwrap();
    let rows = pipeline.read(output).unwrap();
    shown(&pipeline.shape(output).unwrap().columns, &rows, pipeline.pool())
}

#[test]
fn a_failed_write_resolves_neither_types_nor_date_order() {
    for script in
        ["SELECT at, n FROM t", "CREATE TABLE t (at TIMESTAMP, n DOUBLE); SELECT * FROM t"]
    {
        let pipeline = &mut open(script, &["t"], Clock::Wall);
        assert_eq!(
            insert(pipeline, "t", "at,n\n14/3/2026,1\n3/15/2026,1").unwrap_err().code(),
            Code::Data
        );
        assert!(
            insert(pipeline, "t", "at,n\n3/4/2026,1")
                .unwrap_err()
                .hint()
                .unwrap()
                .contains("date_order")
        );
        assert_eq!(
            insert(pipeline, "t", "at,n\n3/14/2026,1.5").unwrap(),
            "2026-03-14 00:00:00 1.5"
        );
        assert_eq!(insert(pipeline, "t", "at,n\n3/4/2026,1").unwrap(), "2026-03-04 00:00:00 1");
        assert_eq!(insert(pipeline, "t", "at,n,_op\n3/4/2026,1,d").unwrap_err().code(), Code::Data);
        assert_eq!(pipeline.stats().inputs[0].accepted, 2);
    }
}

#[test]
fn later_rows_resolve_the_types_that_the_first_left_unknown() {
    let script = "SELECT a.k, SUM(a.n) AS n, MAX(b.label) AS label FROM a LEFT JOIN b ON a.k = b.k GROUP BY a.k";
    let pipeline = &mut open(script, &["a", "b"], Clock::Wall);
    assert_eq!(
        insert(pipeline, "a", r#"[{"k": "x"}, {"k": "y"}]"#).unwrap(),
        "x NULL NULL; y NULL NULL"
    );
    assert_eq!(insert(pipeline, "a", r#"{"k": "x", "n": "many"}"#).unwrap_err().code(), Code::Type);
    assert_eq!(insert(pipeline, "a", r#"{"k": "x", "n": 2}"#).unwrap(), "x NULL NULL; x 2 NULL");
    assert_eq!(insert(pipeline, "b", "k,label\ny,why").unwrap(), "y NULL NULL; y NULL why");
    assert_eq!(read(pipeline), "x 2 NULL; y NULL why");

    pipeline.take_report();
    for warnings in [1, 0] {
        insert(pipeline, "a", r#"{"k": "x", "n": 1, "new": 1}"#).unwrap();
        assert_eq!(pipeline.take_report().warnings.len(), warnings);
    }
    assert!(
        insert(pipeline, "a", "k,n\nx,007").unwrap_err().hint().unwrap().contains("CREATE TABLE a")
    );
}

#[test]
fn the_clock_is_replayed_with_the_rows() {
    let pipeline = &mut open("SELECT * FROM t KEEP 5 SECONDS", &["t"], Clock::Manual);
    insert(pipeline, "t", "id,n\n1,").unwrap();
    pipeline.advance_clock(3_000_000).unwrap();
    insert(pipeline, "t", "id,n\n2,").unwrap();
    pipeline.advance_clock(5_000_000).unwrap();
    assert_eq!(insert(pipeline, "t", "id,n,_arrival\n3,7,1h").unwrap(), "3 7");
    assert_eq!(
        pipeline
            .take_report()
            .warnings
            .iter()
            .filter(|warning| warning.code() == Code::Clock)
            .count(),
        1
    );
    assert_eq!(read(pipeline), "2 NULL; 3 7");
    pipeline.advance_clock(8_000_000).unwrap();
    assert_eq!(read(pipeline), "3 7");
}

#[test]
fn a_column_without_values_is_given_a_type_in_the_end() {
    let pipeline = &mut open("SELECT COUNT(*), MAX(label), SUM(n) FROM t", &["t"], Clock::Wall);
    let rows = format!("id,label,n\n{}", "1,,\n".repeat(6000));
    insert(pipeline, "t", &rows).unwrap();
    assert_eq!(insert(pipeline, "t", &rows).unwrap(), "6000 NULL NULL; 12000 NULL NULL");
    let types: Vec<Type> =
        pipeline.plan().inputs[0].columns.iter().map(|column| column.ty).collect();
    assert_eq!(types, [Type::BigInt, Type::Varchar, Type::Double]);
    assert_eq!(pipeline.take_report().warnings.len(), 2);
}

#[test]
fn the_wall_clock_is_the_hosts_and_the_end_is_final() {
    let pipeline = &mut open(
        "CREATE TABLE t (id INT); SELECT * FROM t KEEP EVERY 5 SECONDS",
        &[],
        Clock::Wall,
    );
    pipeline.write(0, WriteMode::Insert, &mut text("id\n1"), 7_000_000).unwrap();
    assert_eq!(pipeline.next_wake(), Some(10_000_000));
    assert_eq!(pipeline.advance_clock(10_000_000).unwrap_err().code(), Code::Argument);
    pipeline.tick(10_000_000).unwrap();
    assert_eq!(insert(pipeline, "t", "id\n2").unwrap(), "2");
    pipeline.end(0).unwrap();
    assert_eq!(insert(pipeline, "t", "id\n3").unwrap_err().code(), Code::Closed);
    assert_eq!((read(pipeline), pipeline.next_wake()), ("2".to_string(), None));
}

#[test]
fn hints_name_settings_as_the_host_does() {
    let hints = |setting_names| {
        let mut options = Options::default();
        options.limits.setting_names = setting_names;
        let live = LiveOptions { discard: true, ..LiveOptions::default() };
        let script = "CREATE TABLE t (id INT); SELECT * FROM t";
        let mut pipeline = Pipeline::open(script, Vec::new(), options, live).unwrap();
        let errors = [
            pipeline.advance_clock(1).unwrap_err(),
            pipeline.read(0).unwrap_err(),
            insert(&mut pipeline, "t", "id,_op\n1,d").unwrap_err(),
        ];
        errors.map(|error| error.hint().unwrap().to_string())
    };
    let flags = SettingNames::new(|setting| match setting {
        Setting::ManualClock => "--manual",
        Setting::DataClock => "--replay",
        Setting::DiscardResults => "--discard",
        Setting::ApplyCall => "--mixed",
        _ => "--other",
    });
    let [clock, read, write] = hints(flags);
    assert_eq!(clock, "Open it with --manual or --replay.");
    assert!(read.ends_with("without --discard.") && write.contains("use --mixed to"));
    assert_eq!(
        hints(SettingNames::default())[0],
        "Open it with the manual clock or the data clock."
    );
}
