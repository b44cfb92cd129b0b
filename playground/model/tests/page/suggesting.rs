//! The query that is offered for pasted rows.

use tumblehop_playground_model::document::Text;
use tumblehop_playground_model::protocol::{Command, Target};
use tumblehop_playground_model::view::Axis;

use super::*;

fn pasted(rows: &str) -> Page {
    let mut page = Page::new(TUMBLE, "k,ts\na,00:01");
    page.act(Action::Replace(Text::Input(0), rows.into()));
    page
}

#[test]
fn the_offer_stands_in_for_the_errors_and_lasts_as_long_as_they_do() {
    let mut page = pasted("at,who\n10:00,x");
    let offer = |page: &Page| page.state.frame.suggestion.as_ref().map(|it| it.replaces_errors);
    let script = |text: &str| Action::Type(Text::Script(Side::A), text.into());
    assert_eq!(offer(&page), Some(true));
    assert_eq!(offer(page.act(Action::AcceptSuggestion(0))), None);
    assert_eq!(offer(page.act(Action::Undo)), Some(true));
    assert_eq!(offer(page.act(script("SELEC"))), Some(false));
    assert_eq!(offer(page.act(script("SELECT who FROM t"))), None);
    assert_eq!(offer(page.act(script("SELECT wh FROM t"))), None);
}

#[test]
fn a_date_and_a_time_in_two_columns_make_one_time_that_can_be_dragged() {
    let mut page = pasted("day,clock,who\n2026-03-04,23:00,x\n2026-03-05,01:00,x");
    page.act(Action::AcceptSuggestion(0));
    assert_eq!(page.tooltips("dot"), ["row 1 at 2026-03-04 23:00", "row 2 at 2026-03-05 01:00"]);
    let earlier = Command::Move { axis: Axis::Event, to: Target::By(-MINUTE) };
    page.go(Navigation::Select(row(2))).act(Action::Run(earlier));
    assert!(page.rows().ends_with("2026-03-05,00:59,x"), "{}", page.rows());
}

#[test]
fn the_user_says_which_day_an_ambiguous_date_is() {
    for rows in
        ["k,ts\né,3/4/2026 10:00", "day,clock\n3/4/2026,10:00", r#"[{"at":"3/4/2026 10:00"}]"#]
    {
        for (choice, label, day) in
            [(0, "3 April 2026", "2026-04-03"), (1, "4 March 2026", "2026-03-04")]
        {
            let mut page = pasted(rows);
            assert_eq!(
                page.state.frame.suggestion.as_ref().expect(rows).choices[choice].label,
                label
            );
            page.act(Action::AcceptSuggestion(choice));
            assert!(page.table()[0].contains(&format!("{day} 10:00")), "{rows}");
            // A query that fits but for the order is kept.
            assert_eq!(page.state.document.script.ends_with(TUMBLE), rows.starts_with("k,ts"));
        }
    }
}

#[test]
fn a_column_of_many_repeating_names_or_ids_is_the_key() {
    for (name, prefix) in [("device", "d"), ("user_id", "")] {
        let line = |n: usize| format!("e{n},eu,{prefix}{},10:{:02},1\n", n % 200, n / 10);
        let rows: String = (0..600).map(line).collect();
        let mut page = pasted(&format!("event,region,{name},at,bytes\n{rows}"));
        assert_eq!(page.act(Action::AcceptSuggestion(0)).shown().picture.lanes, 200);
    }
}
