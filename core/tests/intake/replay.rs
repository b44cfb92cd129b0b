//! Initial data: the replay clock, several inputs, adapters, and streams.

use std::rc::Rc;

use tumblehop_diagnostics::{Code, Diagnostic};
use tumblehop_driver::{
    self as driver, LiveOptions, Options, Progress, QueryResult, Replay, RunMode,
};

use crate::{query, rows, shown, stream, text};

fn with_files(script: &str, files: &[(&str, &str)]) -> Result<QueryResult, Diagnostic> {
    let files: Vec<(String, String)> =
        files.iter().map(|&(path, text)| (path.into(), text.into())).collect();
    driver::query(
        script,
        Vec::new(),
        Options { files: Some(Rc::new(files)), ..Options::default() },
        None,
    )
}

#[test]
fn the_clock_runs_on_the_field_else_the_timestamp_else_a_count() {
    for (data, held, basis) in [
        (
            "id,ts,_arrival\n1,10:00,0\n2,10:00,4.9s\n3,10:00,5000\n4,10:00,\n5,10:00,1s",
            "3; 4; 5",
            "their _arrival",
        ),
        ("id,ts\n1,\n2,10:00:04\n3,10:00:05\n4,10:00:01", "3; 4", "their ts"),
        ("id\n0\n1\n2\n3\n4\n5\n6", "5; 6", "a second apart"),
        ("id\n", "", "a second apart"),
    ] {
        let answer = query("SELECT id FROM t KEEP EVERY 5 SECONDS", text(data)).unwrap();
        assert_eq!(rows(&answer), held);
        let [note] = &answer.report.warnings[..] else { panic!("{:?}", answer.report.warnings) };
        assert!(note.code() == Code::Clock && note.message().contains(basis), "{note}");
    }
}

#[test]
fn inputs_interleave_by_arrival_and_then_by_declaration() {
    let script = "CREATE TABLE a (v TEXT); CREATE TABLE b (v TEXT); INSERT INTO b VALUES ('b0');
        SELECT v FROM b UNION ALL SELECT v FROM a";
    let inputs = vec![
        ("b".into(), text("v,_arrival\nb1,1s\nb2,2s\nb9,9s")),
        ("a".into(), text("v,_arrival\na2,2s\na1,1s\na5,5s")),
    ];
    let mut replay = Replay::new(
        script,
        inputs,
        Options::default(),
        RunMode::Live(LiveOptions { clock: driver::Clock::Data, ..LiveOptions::default() }),
    );
    let mut order = Vec::new();
    while replay.feed(1).unwrap() == 1 {
        let pipeline = replay.pipeline().unwrap();
        pipeline.commit().unwrap();
        order.push(shown(
            &pipeline.shape(0).unwrap().columns,
            pipeline.changes(0),
            pipeline.pool(),
        ));
    }
    assert_eq!(order, ["b0", "b1", "a2", "a1", "b2", "a5", "b9"]);
}

#[test]
fn adapters_read_their_files_by_their_properties() {
    let script = |adapter: &str| {
        format!(
            "CREATE INPUT WINDOW W SCHEMA (Id integer, At timestamp) PRIMARY KEY (Id);
            ATTACH INPUT ADAPTER a {adapter}; SELECT * FROM W ORDER BY Id"
        )
    };
    let xml = script(
        "TYPE xml_in TO W PROPERTIES dir='./in/', filePattern='w?*.xml', matchStreamName=true, timestampFormat='%d/%m/%Y'",
    );
    let files = [
        ("in/w2.xml", "<W Id='1' At='3/4/2026'/><V Id='7'/>"),
        ("in/w1.xml", "<W Id='1'/><W Id='2'/>"),
        ("in/w.xml", "<W Id='8'/>"),
        ("out/w3.xml", "<W Id='9'/>"),
    ];
    assert_eq!(rows(&with_files(&xml, &files).unwrap()), "1 2026-04-03 00:00:00; 2 NULL");
    assert_eq!(with_files(&xml, &files[2..]).err().unwrap().code(), Code::Adapter);

    let dsv = script(
        "TYPE dsv_in TO W PROPERTIES dir='in', file='w.txt', delimiter='|', hasHeader=true, expectStreamNameOpcode=true",
    );
    let answer =
        with_files(&dsv, &[("w.txt", "s|o|x|y\nW|i|1|10:00\nW|i|2|\nV|i|3|\nW|d|1\nW|u|4|")])
            .unwrap();
    assert_eq!(rows(&answer), "2 NULL");
    assert_eq!(answer.report.rejected.iter().map(|row| row.index).collect::<Vec<_>>(), [3]);
    let error = with_files(&dsv, &[("w.txt", "s|o|x|y\nW|x|1|")]).err().unwrap();
    assert!(error.message().contains("line 2 of w.txt"), "{error}");
}

#[test]
fn bad_rows_are_rejected_in_their_place() {
    let script = "CREATE TABLE t (id INT PRIMARY KEY); SELECT * FROM t";
    let options = Options { reject_bad_rows: true, ..Options::default() };
    let data = "{\"id\": 1}\n{\"id\": \"x\"}\n{\"id\": 1}\n{\"id\"\n{\"id\": 2}\n{\"id\": 3, \"_op\": \"z\"}";
    let answer = driver::query(script, vec![("t".into(), text(data))], options, None).unwrap();
    assert_eq!(rows(&answer), "1; 2");
    let rejected: Vec<_> =
        answer.report.rejected.iter().map(|row| (row.index, row.reason.as_str())).collect();
    assert_eq!(rejected, [(1, "data"), (2, "duplicate-key"), (3, "data"), (5, "data")]);
}

#[test]
fn a_stream_takes_its_types_from_its_first_rows() {
    let read = |integers: usize| {
        query("SELECT SUM(n) FROM t", stream(&["n\n", &"1\n".repeat(integers), "0.5\n"]))
    };
    assert_eq!(rows(&read(9_999).unwrap()), "9999.5");
    let error = read(10_000).err().unwrap();
    assert!(error.hint().unwrap().contains("CREATE TABLE t (n DOUBLE);"), "{error}");
}

#[test]
fn a_growing_text_is_fed_as_it_comes() {
    let chunks = stream(&["k,n\n", "", "a,\nb,", "", "", "", "2\n", "", "c,3"]);
    let mut replay = Replay::new(
        "SELECT k, n + 1 FROM t",
        vec![("t".into(), chunks)],
        Options::default(),
        RunMode::Live(LiveOptions::default()),
    );
    let (mut steps, mut progress) = (Vec::new(), Progress::Working);
    while progress != Progress::Done {
        progress = replay.advance(usize::MAX).unwrap();
        if let Some(pipeline) = replay.pipeline().filter(|_| progress != Progress::Working) {
            pipeline.commit().unwrap();
            steps.push(shown(
                &pipeline.shape(0).unwrap().columns,
                pipeline.changes(0),
                pipeline.pool(),
            ));
        }
    }
    assert_eq!(steps, ["a NULL", "b 3", "c 4"]);
}

#[test]
fn check_reports_on_script_and_data() {
    let codes = |script, data| {
        tumblehop::check(script, &[("t", data)]).iter().map(Diagnostic::code).collect::<Vec<_>>()
    };
    assert_eq!(codes("SELECT a FROM t", "a\n1"), []);
    assert_eq!(codes("SELECT b FROM t; SELECT c FROM t", "a\n1"), [Code::UnknownColumn; 2]);
    assert_eq!(codes("CREATE TABLE t (a INT); SELECT a FROM t", "a\nx"), [Code::Data]);
    assert_eq!(codes("SELECT a FROM t", "{oops}"), [Code::Data]);
    assert_eq!(codes("CREATE TABLE tt (a INT); SELECT a FROM tt", "{oops}"), [Code::UnknownTable]);
    assert_eq!(
        driver::input_names("CREATE TABLE a (x INT); SELECT * FROM a, \"b\", c"),
        ["a", "b", "c"]
    );
}

#[test]
fn records_and_cells_have_their_places() {
    let data = "Sales\nk;at\n\na;\"10:00\"\r\nb; 10:05\n";
    let mut replay = Replay::new(
        "SELECT FROM",
        vec![("t".into(), text(data))],
        Options::default(),
        RunMode::AllOutputs,
    );
    let [description] = &replay.describe()[..] else { panic!() };
    let records: Vec<&str> =
        description.records.iter().map(|span| &data[span.start..span.end]).collect();
    assert_eq!(
        (description.format, records),
        ("CSV with semicolons", vec!["a;\"10:00\"", "b; 10:05"])
    );
    assert_eq!(description.columns[1].ty, tumblehop_data::Type::Timestamp);
    let cells = [0, 1]
        .map(|index| replay.cell_span("t", index, "AT").map(|span| &data[span.start..span.end]));
    assert_eq!(cells, [Some("10:00"), Some("10:05")]);
}
