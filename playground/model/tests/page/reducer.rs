//! Undo, files, and what happens when the worker is slower than the user.

use tumblehop_playground_model::document::Text;
use tumblehop_playground_model::page::Work;
use tumblehop_playground_model::protocol::{Command, Target};
use tumblehop_playground_model::view::Axis;
use tumblehop_windows::time::{EARLIEST, LATEST};

use super::*;

const ROWS: &str = "k,ts\na,00:01\n";

#[test]
fn a_whole_drag_is_undone_at_once_and_in_turn_with_typing() {
    let mut page = Page::new(TUMBLE, ROWS);
    page.act(Action::Type(Text::Input(0), "k,ts\nb,00:01\n".into()))
        .go(Navigation::Select(row(1)))
        .act(Action::Grab);
    for minutes in 2..6 {
        page.act(Action::Run(Command::Move {
            axis: Axis::Event,
            to: Target::At(minutes * MINUTE),
        }));
    }
    assert_eq!(page.act(Action::Release).rows(), "k,ts\nb,00:05\n");
    assert_eq!(page.act(Action::Undo).rows(), "k,ts\nb,00:01\n");
    assert_eq!(page.act(Action::Undo).rows(), ROWS);
    assert_eq!(page.act(Action::Redo).act(Action::Redo).rows(), "k,ts\nb,00:05\n");
}

#[test]
fn typing_wins_over_an_edit_that_was_on_its_way() {
    let mut page = Page::new(TUMBLE, ROWS);
    page.go(Navigation::Select(row(1)));
    page.state.apply(Action::Run(Command::Delete), 0.0);
    let request = page.state.next_request(0.0).unwrap();
    page.state.apply(Action::Type(Text::Input(0), "k,ts\nz,00:02".into()), 0.0);
    assert!(page.state.next_request(0.0).is_none() && page.state.is_run_obsolete(2000.0));

    let reply = page.runner.answer(request);
    assert_eq!(page.act(Action::Replied(Box::new(reply))).rows(), "k,ts\nz,00:02");
    assert_eq!(page.tooltips("bar"), ["z [00:00, 00:10)"]);
}

#[test]
fn a_stopped_run_waits_for_an_edit_and_then_sends_the_new_worker_the_document() {
    let mut page = Page::new(TUMBLE, ROWS);
    page.runner = Runner::default();
    page.act(Action::Interrupted(Some("Stopped.".into()))).go(Navigation::Step(-1));
    assert_eq!(*page.state.work(), Work::Stopped("Stopped.".into()));
    page.act(Action::Type(Text::Script(Side::A), SESSION.into()));
    assert_eq!(page.go(Navigation::Seek(None)).tooltips("bar"), ["[00:01, 00:11)"]);
}

#[test]
fn an_error_keeps_the_last_picture_but_not_another_documents() {
    let mut page = Page::new(TUMBLE, ROWS);
    page.act(Action::Type(Text::Script(Side::A), "SELEC".into()));
    assert!(page.state.frame.is_stale && page.state.shown().is_some());
    assert!(
        page.act(Action::Open(document("SELEC", ROWS), ViewState::default()))
            .state
            .shown()
            .is_none()
    );
}

#[test]
fn a_file_goes_where_the_script_wants_it() {
    let names_after = |script: &str, files: &[&str]| {
        let mut page = Page::new(script, ROWS);
        page.act(Action::Load(files.iter().map(|&name| (name.into(), "new\r\n".into())).collect()));
        let name = |input: &Input| {
            format!("{}{}", input.name, if &*input.text == "new\n" { "*" } else { "" })
        };
        page.state.document.inputs.iter().map(name).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names_after(TUMBLE, &["export (3).csv"]), "t*");
    assert_eq!(names_after(TUMBLE, &["T.json", "other.csv"]), "t* other*");
    assert_eq!(names_after("SELECT * FROM t, users", &["users.csv"]), "t users*");
    assert_eq!(names_after("PROPERTIES file='in.xml'", &["in.xml"]), "t in.xml*");
    assert_eq!(names_after(TUMBLE, &["query.sql"]), "t");
}

#[test]
fn zooming_out_stops_at_the_whole_range_of_time() {
    let mut page = Page::new(TUMBLE, ROWS);
    for _ in 0..40 {
        page.go(Navigation::Zoom { factor: 0.5, share: 0.5 });
    }
    let scale = page.shown().picture.scales[0].unwrap();
    assert_eq!((scale.from, scale.to), (EARLIEST, LATEST));
}

#[test]
fn a_replaced_document_is_brought_back_by_one_undo() {
    let mut page = Page::new(TUMBLE, ROWS);
    page.act(Action::ReplaceDocument(document(SESSION, "ts\n00:02"), ViewState::default()));
    assert_eq!(page.tooltips("bar"), ["[00:02, 00:12)"]);
    assert_eq!(page.act(Action::Undo).state.document, document(TUMBLE, ROWS));
}

#[test]
fn a_seek_before_the_first_answer_for_a_document_holds() {
    let longer = document(TUMBLE, "k,ts\na,00:01\na,00:02\na,00:03\na,00:04");
    for (mut page, stop) in [(Page::default(), 0), (Page::new(TUMBLE, ROWS), 3)] {
        page.state.apply(Action::Open(longer.clone(), ViewState::default()), 0.0);
        page.state.apply(Action::Navigate(Navigation::Seek(Some(stop))), 0.0);
        assert_eq!(page.go(Navigation::Resize(900)).shown().playback.stop, stop);
    }
}

#[test]
fn a_hosts_titles_keep_the_windows_sizes_out_of_the_picture() {
    let mut page = Page::new(TUMBLE, ROWS);
    page.state.view.titles = Some(["Yours".into(), "Wanted".into()]);
    let compared = Document { compare: Some(SESSION.into()), ..document(TUMBLE, ROWS) };
    let svg = page.act(Action::Open(compared, ViewState::default())).shown().picture.to_svg();
    assert!(svg.contains("B: Wanted") && !svg.contains("SESSION") && !svg.contains("10 minutes"));
}
