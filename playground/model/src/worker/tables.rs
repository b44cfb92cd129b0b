//! The part of the Result, Changes or Rejected table that is in view.

use tumblehop_data::{Field, Type, Value};

use super::loaded_runs::LoadedRuns;
use super::result_rows;
use crate::compare::ResultDiff;
use crate::document::Side;
use crate::frame::{Change, Column, Table, TableCell, TableRow};
use crate::links::Linked;
use crate::run::{Line, RowChange, Snapshot};
use crate::view::{Sort, Subject, Tab, View};
use crate::wording::{self, count, shortened};

/// Longer text is cut short in a cell. An export has it all.
const MAX_CHARACTERS: usize = 200;
/// So many rows can be taken in without a filter.
const FEW_ROWS: usize = 24;

pub fn table(
    loaded: &LoadedRuns,
    view: &View,
    listing: Option<&ResultListing>,
    linked: &[Linked],
    rejected: &[usize],
) -> Table {
    let output = loaded.output(view);
    let side = output.map_or(Side::A, |(side, _)| side);
    let linked = &linked[side as usize];
    match (view.tab, output, listing) {
        (Tab::Rejected, ..) => rejections(loaded, view, side, linked, rejected),
        (Tab::Changes, Some((_, output)), _) => changes(loaded, view, side, output),
        (_, _, Some(listing)) => result(loaded, view, listing, linked),
        (Tab::Chart, ..) | (Tab::Plan, Some(_), _) => Table::default(),
        _ => Table {
            note: Some("The script has no query, so there is no result.".into()),
            ..Table::default()
        },
    }
}

/// The steps so far whose record was rejected.
pub fn rejected_steps(loaded: &LoadedRuns, side: Side) -> Vec<usize> {
    let trace_index = &loaded.run(side).trace_index;
    (0..loaded.latest(trace_index).end)
        .filter(|&step| trace_index.rejection(step).is_some())
        .collect()
}

fn page(columns: Vec<Column>, total: usize, view: &View, row: &dyn Fn(usize) -> TableRow) -> Table {
    let first = view.first_row.min(total.saturating_sub(Table::PAGE));
    let rows = (first..total.min(first + Table::PAGE)).map(row).collect();
    Table { columns, total, first, rows, ..Table::default() }
}

/// The Result table's lines at one stop. They are kept, since every hover and scroll asks for them.
pub struct ResultListing {
    /// What they were listed for.
    settings: ((Side, usize), String, Option<Sort>),
    stop: usize,
    lines: Vec<Line>,
    diff: Option<ResultDiff>,
}

impl ResultListing {
    /// Reuses `kept` if it still applies. It must be of the same runs.
    pub fn new(loaded: &LoadedRuns, view: &View, kept: Option<Self>) -> Option<Self> {
        let (side, output) = loaded.output(view).filter(|_| view.tab == Tab::Result)?;
        let snapshot = &loaded.run(side).replayer.snapshots[output];
        let sort = view.sort.filter(|sort| sort.column < snapshot.columns.len());
        let settings = ((side, output), view.filter.clone(), sort);
        if let Some(kept) =
            kept.filter(|kept| kept.settings == settings && kept.stop == loaded.stop)
        {
            return Some(kept);
        }
        let lines = result_rows::lines(snapshot, loaded.is_at_end(), &view.filter, sort);
        let diff = compared(loaded, side, output)
            .map(|compared| ResultDiff::new(side, snapshot, compared));
        Some(Self { settings, stop: loaded.stop, lines, diff })
    }
}

fn result(loaded: &LoadedRuns, view: &View, listing: &ResultListing, linked: &Linked) -> Table {
    let ResultListing { settings: ((side, output), filter, sort), lines, diff, .. } = listing;
    let run = loaded.run(*side);
    let (snapshot, is_at_end) = (&run.replayer.snapshots[*output], loaded.is_at_end());
    let is_linked = |line: &Line| line.row.is_some_and(|row| linked.results.contains(&row));
    let change_of = |line: &Line| line.change.map(|change| &snapshot.log[change]);
    let row = |position: usize| {
        let line = &lines[position];
        TableRow {
            change: change_of(line).map(|change| change.change),
            cells: match change_of(line) {
                Some(change) if !is_at_end => changed_cells(change),
                _ => snapshot.values(*line).iter().map(cell).collect(),
            },
            subject: line.row.map(Subject::Result),
            is_linked: is_linked(line),
            differs: diff.as_ref().zip(line.row).is_some_and(|(diff, row)| diff.is_unmatched[row]),
        }
    };

    // At the end the result is there to be read from the top. On the way, scroll to its changes.
    let changed = lines.iter().position(|line| line.change.is_some()).filter(|_| !is_at_end);
    let mut notes = Vec::from_iter(diff.as_ref().map(|diff| diff.summary.clone()));
    if !filter.trim().is_empty() {
        let passed = lines.iter().filter(|line| line.row.is_some()).count();
        let total = count(snapshot.rows.len(), "row");
        notes.insert(0, format!("The filter leaves {} of {total}.", wording::number(passed)));
    } else if lines.is_empty() {
        notes.insert(0, "No rows at this step.".into());
    }
    let step = if is_at_end { " by the last step" } else { " by this step" };
    Table {
        notable: lines.iter().position(is_linked).or(changed),
        is_sortable: true,
        sort: *sort,
        is_filterable: run.trace_index.steps.len().max(snapshot.rows.len()) > FEW_ROWS,
        legend: legend(lines.iter().filter_map(change_of), step),
        note: (!notes.is_empty()).then(|| notes.join(" ")),
        ..page(columns(&snapshot.columns).collect(), lines.len(), view, &row)
    }
}

/// Explains only the signs that are there. `when` follows the last of them.
fn legend<'a>(changes: impl Iterator<Item = &'a RowChange> + Clone, when: &str) -> Vec<String> {
    let meanings =
        [(Change::Insert, "added"), (Change::Update, "changed"), (Change::Delete, "removed")];
    let mut entries = Vec::new();
    for (kind, meaning) in meanings {
        if changes.clone().any(|change| change.change == kind) {
            entries.push(format!("{} {meaning}", kind.sign()));
        }
    }
    if let Some(last) = entries.last_mut() {
        last.push_str(when);
    }
    entries
}

/// The compared script's output of the same name, or else its last.
fn compared(loaded: &LoadedRuns, side: Side, output: usize) -> Option<&Snapshot> {
    let (name, compared) = (
        &loaded.run(side).trace_index.plan.outputs[output].name,
        loaded.runs.get(side.other() as usize)?,
    );
    let namesake = compared.trace_index.plan.outputs.iter().position(|output| output.name == *name);
    namesake.map_or(compared.replayer.snapshots.last(), |output| {
        compared.replayer.snapshots.get(output)
    })
}

fn changes(loaded: &LoadedRuns, view: &View, side: Side, output: usize) -> Table {
    let replayer = &loaded.run(side).replayer;
    let Snapshot { log, columns: fields, .. } = &replayer.snapshots[output];
    let row = |position: usize| {
        let change = &log[position];
        let cells = [text(loaded.stop_name(change.stop))]
            .into_iter()
            .chain(changed_cells(change))
            .collect();
        TableRow { change: Some(change.change), cells, ..TableRow::default() }
    };
    let mut table =
        page([heading("step")].into_iter().chain(columns(fields)).collect(), log.len(), view, &row);
    table.notable = log.len().checked_sub(1);
    table.legend = legend(log.iter(), "");
    table.note = match replayer.logged_from {
        0 => log.is_empty().then(|| "No changes so far.".into()),
        first => Some(format!(
            "Changes from {} on. Step back to see earlier ones.",
            loaded.stop_name(first)
        )),
    };
    table
}

fn rejections(
    loaded: &LoadedRuns,
    view: &View,
    side: Side,
    linked: &Linked,
    steps: &[usize],
) -> Table {
    let trace_index = &loaded.run(side).trace_index;
    let row = |position: usize| {
        let (step, record) = (steps[position], trace_index.record_at(steps[position]));
        let why = trace_index
            .rejection(step)
            .map(|(reason, message)| (reason.as_str().to_owned(), message.to_owned()));
        let (reason, message) = why.unwrap_or_default();
        let values =
            trace_index.values(step).iter().map(wording::value).collect::<Vec<_>>().join(", ");
        TableRow {
            cells: [
                record.map(|record| trace_index.row_name(record)).unwrap_or_default(),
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
    Column { name: name.into(), is_numeric: false, is_timestamp: false }
}

fn columns(fields: &[Field]) -> impl Iterator<Item = Column> {
    fields.iter().map(|field| Column {
        name: field.name.clone(),
        is_numeric: field.ty.is_number(),
        is_timestamp: field.ty == Type::Timestamp,
    })
}

fn text(text: String) -> TableCell {
    TableCell { text: Some(shortened(&text, MAX_CHARACTERS)), was: None }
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
        was: was(column).map(|old| shortened(&wording::value(old), MAX_CHARACTERS)),
        ..cell(value)
    };
    change.row.iter().enumerate().map(changed).collect()
}
