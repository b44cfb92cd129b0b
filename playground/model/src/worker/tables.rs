//! The part of the Result, Changes or Rejected table that is in view.

use std::collections::HashSet;

use tumblehop::{Field, Value};

use super::showing::Showing;
use crate::document::Side;
use crate::frame::{Column, Table, TableCell, TableRow};
use crate::links::Linked;
use crate::protocol::{Subject, Tab, View};
use crate::run::{Line, RowChange, Snapshot, fingerprint};
use crate::wording::{self, count, shortened};

/// Longer text is cut short in a cell. An export has it all.
const MOST_CHARACTERS: usize = 200;

pub fn table(showing: &Showing, view: &View, linked: &[Linked], rejected: &[usize]) -> Table {
    let output = showing.output(view);
    let side = output.map_or(Side::A, |(side, _)| side);
    let linked = &linked[side as usize];
    match (view.tab, output) {
        (Tab::Rejected, _) => rejections(showing, view, side, linked, rejected),
        (_, None) => Table {
            note: Some("The script has no query, so there is no result.".into()),
            ..Table::default()
        },
        (Tab::Changes, Some((_, output))) => changes(showing, view, side, output),
        (_, Some((_, output))) => result(showing, view, side, output, linked),
    }
}

/// The steps so far whose record was turned away.
pub fn rejected_steps(showing: &Showing, side: Side) -> Vec<usize> {
    let story = &showing.run(side).story;
    (0..showing.latest(story).end).filter(|&step| story.rejection(step).is_some()).collect()
}

fn page(columns: Vec<Column>, total: usize, view: &View, row: &dyn Fn(usize) -> TableRow) -> Table {
    let first = view.first_row.min(total.saturating_sub(Table::PAGE));
    let rows = (first..total.min(first + Table::PAGE)).map(row).collect();
    Table { columns, total, first, rows, notable: None, note: None }
}

fn result(showing: &Showing, view: &View, side: Side, output: usize, linked: &Linked) -> Table {
    let snapshot = &showing.run(side).player.snapshots[output];
    let rival = rival(showing, side, output)
        .map(|rival| (rival, rival.rows.iter().map(fingerprint).collect::<HashSet<_>>()));
    let differs = |row: &Vec<Value>| {
        rival.as_ref().is_some_and(|(_, theirs)| !theirs.contains(&fingerprint(row)))
    };
    let is_linked = |line: &Line| line.row.is_some_and(|row| linked.results.contains(&row));
    let row = |position: usize| {
        let line = &snapshot.lines[position];
        let (change, values) = (
            line.change.map(|change| &snapshot.log[change]),
            line.row.map(|row| &snapshot.rows[row]),
        );
        TableRow {
            change: change.map(|change| change.change),
            cells: change
                .map_or_else(|| values.into_iter().flatten().map(cell).collect(), changed_cells),
            subject: line.row.map(Subject::Result),
            is_linked: is_linked(line),
            differs: values.is_some_and(differs),
        }
    };
    let mut table = page(columns(&snapshot.columns).collect(), snapshot.lines.len(), view, &row);
    // At the end the result is there to be read from the top. On the way, its changes are the news.
    let changed = snapshot
        .lines
        .iter()
        .position(|line| line.change.is_some())
        .filter(|_| view.stop.is_some());
    table.notable = snapshot.lines.iter().position(is_linked).or(changed);
    table.note = match &rival {
        Some((rival, _)) => {
            let other = side.other().letter();
            let ours: HashSet<_> = snapshot.rows.iter().map(fingerprint).collect();
            let only_theirs =
                rival.rows.iter().filter(|&row| !ours.contains(&fingerprint(row))).count();
            Some(match (snapshot.rows.iter().filter(|row| differs(row)).count(), only_theirs) {
                (0, 0) => "Both scripts give the same rows.".into(),
                (0, theirs) => {
                    format!("{other} gives all of these, and {} more.", wording::number(theirs))
                }
                (ours, theirs) => format!(
                    "≠ marks what {other} does not give: {}. {other} has {} of its own.",
                    count(ours, "row"),
                    count(theirs, "row")
                ),
            })
        }
        None => snapshot.lines.is_empty().then(|| "No rows at this step.".into()),
    };
    table
}

/// The compared script's output of the same name, or else its last.
fn rival(showing: &Showing, side: Side, output: usize) -> Option<&Snapshot> {
    let (name, rival) = (
        &showing.run(side).story.plan.outputs[output].name,
        showing.runs.get(side.other() as usize)?,
    );
    let namesake = rival.story.plan.outputs.iter().position(|output| output.name == *name);
    namesake.map_or(rival.player.snapshots.last(), |output| rival.player.snapshots.get(output))
}

fn changes(showing: &Showing, view: &View, side: Side, output: usize) -> Table {
    let player = &showing.run(side).player;
    let Snapshot { log, columns: fields, .. } = &player.snapshots[output];
    let row = |position: usize| {
        let change = &log[position];
        let cells = [text(showing.stop_name(change.stop))]
            .into_iter()
            .chain(changed_cells(change))
            .collect();
        TableRow { change: Some(change.change), cells, ..TableRow::default() }
    };
    let mut table =
        page([heading("step")].into_iter().chain(columns(fields)).collect(), log.len(), view, &row);
    table.notable = log.len().checked_sub(1);
    table.note = match player.logged_from {
        0 => log.is_empty().then(|| "No changes so far.".into()),
        first => Some(format!(
            "Changes from {} on. Step back to see earlier ones.",
            showing.stop_name(first)
        )),
    };
    table
}

fn rejections(
    showing: &Showing,
    view: &View,
    side: Side,
    linked: &Linked,
    steps: &[usize],
) -> Table {
    let story = &showing.run(side).story;
    let row = |position: usize| {
        let (step, record) = (steps[position], story.record_at(steps[position]));
        let why = story
            .rejection(step)
            .map(|(reason, message)| (reason.as_str().to_owned(), message.to_owned()));
        let (reason, message) = why.unwrap_or_default();
        let values = story.values(step).iter().map(wording::value).collect::<Vec<_>>().join(", ");
        TableRow {
            cells: [
                record.map(|record| story.row_name(record)).unwrap_or_default(),
                reason,
                values,
                message,
            ]
            .map(text)
            .into(),
            subject: record.map(|record| Subject::Row { side, record }),
            is_linked: record.is_some_and(|record| linked.records.contains(&record)),
            ..TableRow::default()
        }
    };
    let table =
        page(["row", "reason", "values", "why"].map(heading).into(), steps.len(), view, &row);
    Table { note: steps.is_empty().then(|| "No row has been rejected.".into()), ..table }
}

fn heading(name: &str) -> Column {
    Column { name: name.into(), is_numeric: false }
}

fn columns(fields: &[Field]) -> impl Iterator<Item = Column> {
    fields.iter().map(|field| Column { name: field.name.clone(), is_numeric: field.ty.is_number() })
}

fn text(text: String) -> TableCell {
    TableCell { text: Some(shortened(&text, MOST_CHARACTERS)), was: None }
}

fn cell(value: &Value) -> TableCell {
    if *value == Value::Null {
        TableCell { text: None, was: None }
    } else {
        text(wording::value(value))
    }
}

fn changed_cells(change: &RowChange) -> Vec<TableCell> {
    let was = |column: usize| {
        change
            .before
            .as_ref()
            .map(|before| &before[column])
            .filter(|&old| *old != change.row[column])
    };
    let changed = |(column, value)| TableCell {
        was: was(column).map(|old| shortened(&wording::value(old), MOST_CHARACTERS)),
        ..cell(value)
    };
    change.row.iter().enumerate().map(changed).collect()
}
