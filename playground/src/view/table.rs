//! A table that holds only the rows in view, between spacers as tall as the rest.

use std::rc::Rc;

use model::frame::{Change, Column, Table, TableCell, TableRow};
use model::page::{Action, Navigation};
use model::view::Subject;
use web_sys::Element;
use yew::prelude::*;

use super::keys;

/// Pages start on a multiple of this many rows, so that a little scrolling asks for nothing.
const STRIDE: usize = 16;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub table: Rc<Table>,
    pub selected: Option<Subject>,
    pub filter: AttrValue,
    pub dispatch: Callback<Action>,
}

#[component]
pub fn VirtualTable(Props { table, selected, filter, dispatch }: &Props) -> Html {
    let scroller = use_node_ref();
    // Rows in another order, or other rows, are read from the top.
    use_effect_with((scroller.clone(), table.sort, filter.clone()), |(scroller, ..)| {
        scroller.cast::<Element>().inspect(|scroller| scroller.set_scroll_top(0));
    });
    use_effect_with((scroller.clone(), table.notable), |(scroller, notable)| {
        if let Some((scroller, row)) = scroller.cast::<Element>().zip(*notable) {
            reveal(&scroller, row);
        }
    });
    // Another table may take this one's place without any scrolling.
    use_effect_with((scroller.clone(), table.total), {
        let dispatch = dispatch.clone();
        move |(scroller, _)| {
            scroller.cast().iter().for_each(|scroller| dispatch.emit(scrolled(scroller)))
        }
    });
    let onscroll = dispatch.reform(|event: Event| scrolled(&event.target_unchecked_into()));
    let onkeydown = {
        let (table, selected, dispatch) = (table.clone(), *selected, dispatch.clone());
        move |event: KeyboardEvent| {
            keys::handle(&event, on_key(&event.key(), &table, selected), &dispatch)
        }
    };
    let spacer = |rows: usize| html! { if rows > 0 { <tr aria-hidden="true" style={format!("height: calc(var(--row) * {rows})")} /> } };
    let headings = (0..table.columns.len()).map(|column| heading(table, column, dispatch));
    let rows = table
        .rows
        .iter()
        .zip(table.first..)
        .map(|(it, position)| row(it, position, &table.columns, dispatch));
    html! {
        <>
            <div class="scroller" ref={scroller} tabindex="0" {onscroll} {onkeydown}>
                <table aria-rowcount={(table.total + 1).to_string()} onpointerleave={dispatch.reform(|_| Action::Navigate(Navigation::Hover(None)))}>
                    <thead>
                        <tr aria-rowindex="1"><th scope="col" class="sign"><span class="unseen">{"change"}</span></th>{for headings}</tr>
                    </thead>
                    <tbody>{spacer(table.first)}<>{for rows}</>{spacer(table.total - table.first - table.rows.len())}</tbody>
                </table>
            </div>
            if table.note.is_some() || !table.legend.is_empty() {
                <div class="footnotes">
                    if let Some(note) = &table.note { <p class="footnote">{note}</p> }
                    if !table.legend.is_empty() { <p class="legend">{table.legend.join(", ")}</p> }
                </div>
            }
        </>
    }
}

fn heading(table: &Table, position: usize, dispatch: &Callback<Action>) -> Html {
    let column = &table.columns[position];
    let sort = table.sort.filter(|sort| sort.column == position);
    let direction = sort.map(|sort| if sort.is_descending { "descending" } else { "ascending" });
    let onclick = dispatch.reform(move |_| Action::Navigate(Navigation::Sort(position)));
    html! {
        <th scope="col" class={column.is_numeric.then_some("number")} aria-sort={direction}>
            if table.is_sortable {
                <button type="button" title="Sort by this column" {onclick}>{&column.name}</button>
            } else {
                {&column.name}
            }
        </th>
    }
}

/// A date and its time are apart, so that a narrow table can put one over the other.
fn value(text: &str, column: &Column) -> Html {
    match text.split_once(' ').filter(|_| column.is_timestamp) {
        Some((date, time)) => {
            html! { <span class="timestamp"><span>{date}</span>{" "}<span>{time}</span></span> }
        }
        None => text.into(),
    }
}

fn row(row: &TableRow, position: usize, columns: &[Column], dispatch: &Callback<Action>) -> Html {
    let sign = row.change.map_or("", Change::sign);
    let change = row.change.map(|change| match change {
        Change::Insert => "inserted",
        Change::Update => "updated",
        Change::Delete => "deleted",
    });
    let cell = |(cell, column): (&TableCell, &Column)| {
        html! {
            <td class={classes!(column.is_numeric.then_some("number"), cell.text.is_none().then_some("null"))}>
                if let Some(was) = &cell.was { <del>{value(was, column)}</del> }
                {value(cell.text.as_deref().unwrap_or("NULL"), column)}
            </td>
        }
    };
    let subject = row.subject;
    html! {
        <tr class={classes!(change, row.is_linked.then_some("linked"))} aria-rowindex={(position + 2).to_string()}
            onpointerenter={dispatch.reform(move |_| Action::Navigate(Navigation::Hover(subject)))}
            onclick={dispatch.reform(move |_| Action::Navigate(Navigation::Select(subject)))}>
            <td class="sign" title={change}>{sign}{if row.differs { "≠" } else { "" }}</td>
            {for row.cells.iter().zip(columns).map(cell)}
        </tr>
    }
}

/// The arrows select the row above or below.
fn on_key(key: &str, table: &Table, selected: Option<Subject>) -> Option<Action> {
    let subjects: Vec<_> = table.rows.iter().filter_map(|row| row.subject).collect();
    let at = subjects.iter().position(|&subject| Some(subject) == selected);
    let subject = match key {
        "ArrowDown" => Some(*subjects.get(at.map_or(0, |at| at + 1))?),
        "ArrowUp" => Some(*subjects.get(at?.checked_sub(1)?)?),
        "Escape" => None,
        _ => return None,
    };
    Some(Action::Navigate(Navigation::Select(subject)))
}

fn scrolled(scroller: &Element) -> Action {
    let top = (f64::from(scroller.scroll_top()) / row_height(scroller)) as usize;
    Action::Navigate(Navigation::Scroll((top / STRIDE).saturating_sub(1) * STRIDE))
}

/// Every row is as tall as the heading.
fn row_height(scroller: &Element) -> f64 {
    let heading = scroller.query_selector("thead").ok().flatten();
    heading.map_or(0.0, |heading| heading.get_bounding_client_rect().height()).max(1.0)
}

/// Scrolls a row into view, unless the pointer is over the table and would lose its place.
fn reveal(scroller: &Element, row: usize) {
    let height = row_height(scroller);
    let (top, least) =
        (height * row as f64, height * (row + 2) as f64 - f64::from(scroller.client_height()));
    let is_pointed_at = scroller.matches(":hover:not(:focus)").unwrap_or(false);
    if !is_pointed_at && !(least..=top).contains(&f64::from(scroller.scroll_top())) {
        scroller.set_scroll_top(((top + least) / 2.0) as i32);
    }
}
