//! Finding a key, a time and a result row among many, and telling windows apart.

use tumblehop_playground_model::page::Search;
use tumblehop_windows::time::DAY;

use super::*;

/// 4 March 2026.
const MIDNIGHT: i64 = 20_516 * DAY;

/// Key n has one row, n hours after midnight, with the value n % 7.
fn many_keys(script: &str) -> Page {
    let row = |n: usize| format!("key{n},2026-03-{:02} {:02}:00,{}\n", 4 + n / 24, n % 24, n % 7);
    Page::new(script, &format!("k,ts,v\n{}", (0..200).map(row).collect::<String>()))
}

#[test]
fn a_key_is_found_and_playback_brings_its_own_lane_without_moving_the_axis() {
    let mut page = many_keys(TUMBLE);
    let scales = page.shown().picture.scales;
    page.act(Action::Search(Search::Key("KEY19".into())));
    assert_eq!(page.texts("lane")[..2], ["key19", "key190"]);
    assert_eq!(page.go(Navigation::Lanes(8)).texts("lane"), ["key197", "key198", "key199"]);
    assert_eq!(page.go(Navigation::Seek(Some(51))).texts("lane").last(), Some(&"key50"));
    assert_eq!(page.shown().picture.focus.unwrap().band.lane, Some(50));
    assert_eq!(
        page.go(Navigation::Select(Some(Subject::Result(30)))).texts("lane")[3..],
        ["key30"]
    );
    assert_eq!(page.shown().picture.scales, scales);
}

#[test]
fn the_axis_goes_to_a_typed_time_and_follows_playback_only_when_it_must() {
    let mut page = many_keys(TUMBLE);
    let scale = |page: &Page| page.shown().picture.scales[0].unwrap();
    let middle = |page: &Page| (scale(page).from + scale(page).to) / 2;
    page.act(Action::Search(Search::Time("6 Mar 2026 2:10".into())));
    assert_eq!(middle(&page), MIDNIGHT + 2 * DAY + 130 * MINUTE);
    page.act(Action::Search(Search::Time("3:00".into())));
    assert_eq!(middle(&page), MIDNIGHT + 2 * DAY + 180 * MINUTE);

    // Row 52 is at that time, and row 1 two days before.
    let before = scale(&page);
    assert_eq!(scale(page.go(Navigation::Seek(Some(52)))), before);
    assert!(scale(page.go(Navigation::Seek(Some(1)))).shows(MIDNIGHT));

    for (typed, reason) in [("soon", "no time"), ("3/4/2026", "day or"), ("2027-01-01", "nothing")]
    {
        page.act(Action::Search(Search::Time(typed.into())));
        assert!(page.state.notice.as_ref().is_some_and(|it| it.contains(reason)), "{typed}");
        assert_eq!(page.go(Navigation::Step(1)).state.notice, None);
    }
}

#[test]
fn the_result_is_filtered_and_sorted() {
    let mut page = many_keys("SELECT k, NULLIF(v, 0) * 2.5 AS w, ts FROM t");
    let mut passing =
        |filter: &str| page.act(Action::Search(Search::Filter(filter.into()))).shown().table.total;
    assert_eq!(passing("w >= 12.5"), (0..200).filter(|n| n % 7 >= 5).count());
    assert_eq!(passing("ts < 2026-03-05"), 24);
    assert_eq!(passing("ts = 23:00"), 200 / 24);
    assert_eq!(passing("k = key1"), 1);
    assert_eq!(passing("03-04 KEY1"), 11);

    // Those are keys 1 and 10 to 19, and key 14 has the NULL.
    let mut sorted = || {
        let rows = page.go(Navigation::Sort(1)).table();
        [&rows[0], &rows[10]].map(|row| row.split(' ').next().unwrap().to_owned())
    };
    assert_eq!(
        [sorted(), sorted(), sorted()],
        [["key1", "key14"], ["key13", "key14"], ["key1", "key19"]]
    );
}

#[test]
fn a_where_on_the_key_narrows_every_kind_of_window() {
    let rows = "k,ts,v\na,00:01,1\nb,00:02,1\na,00:03,2\nb,00:04,2\n";
    let session = "TABLE(SESSION(TABLE t, DESCRIPTOR(ts), DESCRIPTOR(k), INTERVAL '5' MINUTE))";
    for script in [
        format!(
            "SELECT k, window_start, COUNT(*) FROM {session} WHERE k = 'b' GROUP BY k, window_start, window_end"
        ),
        format!(
            "SELECT * FROM (SELECT v, k AS who FROM {session}) WHERE UPPER(who) > 'A' AND v = 1"
        ),
        "SELECT * FROM t KEEP 1 ROWS PER (k) WHERE k = 'b'".into(),
    ] {
        let mut page = Page::new(&script, rows);
        assert_eq!((page.texts("lane"), page.figures("dot").len()), (vec!["b"], 2), "{script}");
        assert!(page.go(Navigation::Seek(Some(3))).sentence().contains("filters it out"));
    }
    // Here rows of either key may pass.
    let either = format!("SELECT * FROM {session} WHERE k = 'b' OR v = 1");
    assert_eq!(Page::new(&either, rows).texts("lane"), ["a", "b"]);
}

#[test]
fn windows_and_their_sliders_have_names_that_tell_them_apart() {
    let sliders =
        |page: &Page| page.state.frame.sliders.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    let branch = "SELECT k FROM t KEEP 2 ROWS";
    let page = Page::new(&format!("{branch}\nUNION ALL\n{branch}"), "k\na");
    assert_eq!(page.texts("title"), ["line 1: KEEP 2 ROWS", "line 3: KEEP 2 ROWS"]);
    assert_eq!(sliders(&page), ["rows (line 1)", "rows (line 3)"]);

    let page = Page::new(&format!("CREATE VIEW x AS {branch}; CREATE VIEW y AS {branch}"), "k\na");
    assert_eq!(sliders(&page), ["rows (x)", "rows (y)"]);
}

#[test]
fn the_axis_names_the_day_that_it_starts_on_and_midnight_has_its_time() {
    let mut page =
        Page::new(TUMBLE, "k,ts\na,2026-03-04 23:55\na,2026-03-05 00:05\na,2026-03-09 12:00");
    assert!(page.texts("axis").contains(&"event time (UTC), from 2026-03-04"));
    assert_eq!(
        page.tooltips("bar")[..2],
        ["a [2026-03-04 23:50, 2026-03-05 00:00)", "a [2026-03-05 00:00, 00:10)"]
    );

    page = Page::new(TUMBLE, "k,ts\na,2026-03-04 12:00");
    page.go(Navigation::Pan(200.0));
    assert!(page.texts("axis").contains(&"event time (UTC), from 2026-03-05"));
}
