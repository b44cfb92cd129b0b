//! The Plan tab.

use tumblehop_playground_model::document::Text;
use tumblehop_playground_model::frame::PlanStep;
use tumblehop_playground_model::view::Tab;

use super::*;

const ROWS: &str = "ts,k\n10:01,a\n10:12,b";

fn plan(page: &Page) -> &[PlanStep] {
    page.shown().plan.as_deref().unwrap()
}

fn has_growing_aggregate(page: &Page) -> bool {
    let grows = |step: &PlanStep| step.growth.as_ref().is_some_and(|growth| growth.hint.is_some());
    plan(page).iter().any(|step| step.key == "k" && grows(step))
}

#[test]
fn the_plan_is_sent_only_for_its_tab_and_is_not_that_of_the_traced_run() {
    let mut page = Page::new("SELECT k FROM t WHERE k <> 'a'", ROWS);
    assert!(page.shown().plan.is_none());
    page.go(Navigation::Tab(Tab::Plan));
    assert!(plan(&page).last().unwrap().title.starts_with("Output"));
    assert!(plan(&page).iter().all(|step| !step.is_per_record));
    assert_eq!(ViewState::of(&page.state.view).tab, Tab::Plan);
    assert!(page.go(Navigation::Tab(Tab::Result)).shown().plan.is_none());
}

#[test]
fn the_plan_follows_edits_and_the_script_in_view() {
    let mut page = Page::new("SELECT k, COUNT(*) AS n FROM t GROUP BY k", ROWS);
    assert!(has_growing_aggregate(page.go(Navigation::Tab(Tab::Plan))));
    page.act(Action::ToggleCompare);
    page.act(Action::Type(Text::Script(Side::B), "SELECT k FROM t".into()));
    assert!(!has_growing_aggregate(&page));
    assert!(has_growing_aggregate(page.act(Action::Show(Text::Script(Side::A)))));
}

#[test]
fn the_plan_is_of_the_chosen_output() {
    let script = "CREATE VIEW counts AS SELECT k, COUNT(*) AS n FROM t GROUP BY k;
        CREATE VIEW names AS SELECT k FROM t";
    let mut page = Page::new(script, ROWS);
    page.go(Navigation::Tab(Tab::Plan));
    assert_eq!(plan(&page).last().unwrap().title, "Output names");
    assert!(!has_growing_aggregate(&page));
    page.go(Navigation::Output(0));
    assert_eq!(plan(&page).last().unwrap().title, "Output counts");
    assert!(has_growing_aggregate(&page));
}
