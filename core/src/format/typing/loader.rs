//! Turns the pieces of one input's data into records for the engine.

use alloc::rc::Rc;

use super::Survey;
use super::convert::{Context, Rule, as_text};
use super::fields::{Fields, Judging};
use super::misfit::{Misfit, declaration, widened};
use super::quick::{Quick, TextCache};
use crate::data::pattern::{Dialect, Pattern};
use crate::data::{Cell, DateOrder, Field, Pool, Spelling, Type};
use crate::engine::{Operation, Reason, Records, Rejected};
use crate::format::piece::{Piece, Raw};
use crate::format::text::TextReader;
use crate::prelude::*;

/// What a call asks for its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verb {
    Insert,
    Update,
    Upsert,
    Delete,
    /// Each row says its own operation.
    #[default]
    Apply,
}

/// How the records of some data are taken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Handling {
    pub verb: Verb,
    /// Through an adapter a row is an upsert unless it says otherwise.
    pub is_adapted: bool,
    /// Makes every operation one that a keyed input can't reject.
    pub safe_operations: bool,
    pub skips_deletes: bool,
    pub reads_arrivals: bool,
    pub rejects_bad_rows: bool,
    /// Added to each record's position, for data that follows other data.
    pub first_index: usize,
}

/// Records that are ready for the engine.
#[derive(Clone, Default)]
pub struct Loaded {
    pub records: Records,
    /// Each record's `_arrival`, up to the last piece that had the field.
    pub arrivals: Vec<Cell>,
    /// The rows that could not be read, in order.
    pub bad: Vec<Rejected>,
    pub warnings: Vec<Diagnostic>,
}

impl Loaded {
    #[inline]
    pub fn clear(&mut self, width: usize) {
        let records = &mut self.records;
        records.columns.resize(width, Vec::new());
        records.columns.iter_mut().for_each(Vec::clear);
        records.operations.clear();
        records.indexes.clear();
        self.arrivals.clear();
        self.bad.clear();
        self.warnings.clear();
    }
}

pub enum Halt {
    /// A value can be read only once all the data has been surveyed.
    NeedsSurvey,
    Error(Diagnostic),
}

impl From<Diagnostic> for Halt {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

/// The first value of a row that can't be read.
#[derive(Clone, Copy)]
struct Fault {
    field: usize,
    /// A position in [`Loader::rules`].
    rule: usize,
    misfit: Misfit,
}

/// The faults of one piece, by row. Empty if there are none.
#[derive(Default)]
struct Faults(Vec<Option<Fault>>);

impl Faults {
    #[cold]
    fn add(&mut self, row: usize, fault: Fault) {
        self.0.resize(self.0.len().max(row + 1), None);
        self.0[row].get_or_insert(fault);
    }
}

#[derive(Clone, Default)]
pub struct Loader {
    columns: Vec<Field>,
    /// One for each column, then one for `_arrival`.
    rules: Vec<Rule>,
    /// The rules' date orders as of the last data that was taken.
    settled_orders: Vec<Option<DateOrder>>,
    fields: Fields,
    texts: TextCache,
    scratch: String,
    plain: String,
    /// Whether the data in hand has had a record other than a delete.
    has_whole_rows: bool,
    has_assumed: bool,
}

impl Loader {
    /// Sets the input's columns. One that it had before keeps its date order.
    pub fn set_columns(&mut self, columns: &[Field], is_inferred: bool, spelling: Spelling) {
        let order = |position| self.settled_orders.get(position).copied().flatten();
        let rule = |ty, is_inferred, order: Option<DateOrder>| {
            let Spelling { epoch_unit, date_order } = spelling;
            Rule { ty, is_inferred, epoch_unit, order: date_order.or(order), pattern: None }
        };
        let known = |column: &Field| self.columns.iter().position(|old| old.name == column.name);
        let rules = columns
            .iter()
            .map(|column| rule(column.ty, is_inferred, known(column).and_then(order)));
        self.rules =
            rules.chain([rule(Type::Timestamp, false, order(self.columns.len()))]).collect();
        self.settled_orders = self.rules.iter().map(|rule| rule.order).collect();
        self.columns = columns.to_vec();
        self.fields.forget();
    }

    /// Sets the strftime pattern of each column of times, from its position.
    pub fn set_patterns<'a>(&mut self, pattern: &dyn Fn(usize) -> Option<&'a str>) {
        for (position, rule) in self.rules.iter_mut().enumerate().take(self.columns.len()) {
            let text =
                pattern(position).filter(|_| matches!(rule.ty, Type::Timestamp | Type::Date));
            rule.pattern = text.and_then(|text| {
                Some(Rc::new((Pattern::new(text, Dialect::Strftime)?, text.into())))
            });
        }
    }

    /// Whether the last piece had the field `_arrival`.
    pub fn has_arrivals(&self) -> bool {
        !self.fields.arrivals.is_empty()
    }

    /// Ends some data that was taken whole. `end` is its reader's last, empty piece.
    #[inline]
    pub fn accept(&mut self, end: &Piece, handling: Handling, warnings: &mut Vec<Diagnostic>) {
        self.settled_orders
            .iter_mut()
            .zip(&self.rules)
            .for_each(|(order, rule)| *order = rule.order);
        if end.first_index + end.rows > 0 {
            let is_inferred = self.rules.first().is_some_and(|rule| rule.is_inferred);
            let is_strict =
                is_inferred || handling.is_adapted || end.text().is_some_and(TextReader::is_xml);
            let judging =
                Judging { needs_all: core::mem::take(&mut self.has_whole_rows), is_strict };
            self.fields.judge(end, &self.columns, judging, warnings);
        }
        self.has_assumed = false;
    }

    /// Forgets what data that was not taken has settled.
    pub fn roll_back(&mut self) {
        self.rules
            .iter_mut()
            .zip(&self.settled_orders)
            .for_each(|(rule, order)| rule.order = *order);
        (self.has_whole_rows, self.has_assumed) = (false, false);
    }

    /// Appends a piece's records to `out`, which is not to be used after a halt.
    pub fn load(
        &mut self,
        piece: &Piece,
        handling: Handling,
        survey: Option<&Survey>,
        pool: &mut Pool,
        out: &mut Loaded,
    ) -> Result<(), Halt> {
        self.fields.update(piece.names, &self.columns);
        let (start, mut faults) = (out.records.len(), Faults::default());
        self.operations(piece, handling, &mut out.records.operations, &mut faults);
        let first = handling.first_index + piece.first_index;
        out.records.indexes.extend((first..first + piece.rows).map(|index| index as u32));

        let reads_arrivals = handling.reads_arrivals && self.has_arrivals();
        let arrivals = Some(&mut out.arrivals).filter(|_| reads_arrivals);
        for (rule, cells) in out.records.columns.iter_mut().chain(arrivals).enumerate() {
            cells.resize(start + piece.rows, Cell::NULL);
            let mut work =
                Work { piece, survey, pool, faults: &mut faults, warnings: &mut out.warnings };
            self.column(rule, &mut cells[start..], &mut work)?;
        }
        if !faults.0.is_empty() || !piece.flaws().is_empty() || handling.skips_deletes {
            self.sift(piece, handling, &faults, out)?;
        }
        let operations = &out.records.operations[start..];
        self.has_whole_rows |= operations.iter().any(|&operation| !deletes(operation));
        Ok(())
    }

    fn operations(
        &mut self,
        piece: &Piece,
        handling: Handling,
        out: &mut Vec<Operation>,
        faults: &mut Faults,
    ) {
        let given = match handling.verb {
            Verb::Apply if handling.is_adapted => Operation::Upsert,
            Verb::Insert | Verb::Apply => Operation::Insert,
            Verb::Update => Operation::Update,
            Verb::Upsert => Operation::Upsert,
            Verb::Delete => Operation::Delete,
        };
        let start = out.len();
        out.resize(start + piece.rows, given);
        for &field in &self.fields.operations {
            let values = piece.values(field);
            for (row, slot) in out[start..].iter_mut().enumerate() {
                let raw = values.get(row, &mut self.scratch);
                let misfit = match as_text(raw).and_then(operation) {
                    _ if raw.is_null() || as_text(raw) == Some("") => continue,
                    _ if handling.verb != Verb::Apply => Misfit::OwnOperation,
                    None => Misfit::NoOperation,
                    Some(operation) => {
                        *slot = operation;
                        continue;
                    }
                };
                faults.add(row, Fault { field, rule: self.columns.len(), misfit });
            }
        }
        if handling.safe_operations {
            for slot in &mut out[start..] {
                *slot = if deletes(*slot) { Operation::SafeDelete } else { Operation::Upsert };
            }
        }
    }

    /// Fills the cells of one column, or of the arrivals.
    #[inline]
    fn column(&mut self, position: usize, cells: &mut [Cell], work: &mut Work) -> Result<(), Halt> {
        let mut row = 0;
        let Some(&[field]) = self.fields.sources.get(position).map(Vec::as_slice) else {
            return (0..cells.len())
                .try_for_each(|row| self.cell(position, row, &mut cells[row], work));
        };
        let (values, separators) = (work.piece.values(field), work.piece.separators());
        loop {
            let mut quick = Quick {
                rule: &self.rules[position],
                separators,
                pool: work.pool,
                texts: &mut self.texts,
            };
            let filled = quick.fill(values, row, &mut cells[row..]);
            if filled == 0 {
                self.cell(position, row, &mut cells[row], work)?;
            }
            row += filled.max(1);
            if row == cells.len() {
                return Ok(());
            }
        }
    }

    /// Reads one value by the general rules, from the first matching field that the row has.
    fn cell(
        &mut self,
        position: usize,
        row: usize,
        slot: &mut Cell,
        work: &mut Work,
    ) -> Result<(), Halt> {
        let (piece, is_arrival) = (work.piece, position == self.columns.len());
        let sources = self.fields.sources.get(position).unwrap_or(&self.fields.arrivals);
        let mut present = sources.iter().filter(|&&field| {
            sources.len() == 1 || piece.raw(field, row, &mut self.plain) != Raw::Missing
        });
        let Some(&field) = present.next() else { return Ok(()) };
        let name = &piece.names[field];
        let is_contested =
            !is_arrival && *name != self.columns[position].name && present.next().is_some();

        let rule = &mut self.rules[position];
        let raw = piece.raw(field, row, &mut self.scratch);
        let mut cx = Context {
            pool: work.pool,
            plain: &mut self.plain,
            separators: piece.separators(),
            marks: None,
            has_assumed: false,
        };
        let read = |rule: &mut Rule, cx: &mut Context| {
            if is_arrival { rule.arrival(raw, cx) } else { rule.cell(raw, cx) }
        };
        let mut cell = if is_contested { Err(Misfit::Contested) } else { read(rule, &mut cx) };
        if cell.is_err_and(Misfit::is_open) {
            let survey = work.survey.ok_or(Halt::NeedsSurvey)?;
            if let Some(evidence) = survey.of(field, name) {
                (rule.order, cx.marks) =
                    (rule.order.or(evidence.order), Some(survey.marks(evidence)));
                cell = read(rule, &mut cx);
            }
        }
        if cx.has_assumed && !core::mem::replace(&mut self.has_assumed, true) {
            let span = piece.span(row, Some(field));
            let message = format!(
                "The point in {} in column {name}, {}, is read as a decimal point, but could separate thousands.",
                raw.to_value(),
                piece.place(row, span)
            );
            let warning = Diagnostic::warning(Code::Data, message)
                .with_hint("If it does, remove the thousands separators.");
            work.warnings.push(piece.locate(warning, span));
        }
        match cell {
            Ok(cell) => *slot = cell,
            Err(Misfit::Unreadable) if is_arrival => {
                work.faults.add(row, Fault { field, rule: position, misfit: Misfit::NoArrival })
            }
            Err(misfit) => work.faults.add(row, Fault { field, rule: position, misfit }),
        }
        Ok(())
    }

    /// Takes the piece's bad rows and skipped deletes out of `out`, or fails at the first bad row.
    fn sift(
        &mut self,
        piece: &Piece,
        handling: Handling,
        faults: &Faults,
        out: &mut Loaded,
    ) -> Result<()> {
        let records = &mut out.records;
        let start = records.len() - piece.rows;
        let mut flaws = piece.flaws().iter().peekable();
        let mut kept = start;
        for (row, at) in (start..records.len()).enumerate() {
            let flaw = flaws
                .next_if(|(flawed, _)| *flawed == row)
                .map(|(_, flaw)| piece.flaw_error(row, flaw));
            if handling.skips_deletes && deletes(records.operations[at]) {
                continue;
            }
            let fault = faults.0.get(row).copied().flatten();
            if let Some((error, span)) =
                flaw.or_else(|| fault.map(|fault| self.error(piece, row, fault)))
            {
                if !handling.rejects_bad_rows {
                    return Err(piece.locate(error, span));
                }
                out.bad.push(self.rejected(piece, row, records.indexes[at], &error));
                continue;
            }
            records.operations[kept] = records.operations[at];
            records.indexes[kept] = records.indexes[at];
            for cells in records
                .columns
                .iter_mut()
                .chain([&mut out.arrivals])
                .filter(|cells| at < cells.len())
            {
                cells[kept] = cells[at];
            }
            kept += 1;
        }
        records.operations.truncate(kept);
        records.indexes.truncate(kept);
        records
            .columns
            .iter_mut()
            .chain([&mut out.arrivals])
            .for_each(|cells| cells.truncate(kept));
        Ok(())
    }

    fn error(&mut self, piece: &Piece, row: usize, fault: Fault) -> (Diagnostic, Option<Span>) {
        let Fault { field, rule, misfit } = fault;
        let mut columns = self.columns.clone();
        if let Some(column) = columns.get_mut(rule) {
            column.ty = widened(column.ty, misfit);
        }
        let (span, declaration) =
            (piece.span(row, Some(field)), declaration(&piece.origin.input, &columns));
        let raw = piece.raw(field, row, &mut self.scratch);
        (
            misfit.error(
                raw,
                &piece.names[field],
                &piece.place(row, span),
                &self.rules[rule],
                &declaration,
            ),
            span,
        )
    }

    fn rejected(&mut self, piece: &Piece, row: usize, index: u32, error: &Diagnostic) -> Rejected {
        let values = piece.names.iter().enumerate().filter_map(|(field, name)| {
            let raw = piece.raw(field, row, &mut self.scratch);
            (raw != Raw::Missing).then(|| (name.clone(), raw.to_value()))
        });
        Rejected {
            input: piece.origin.input.clone(),
            index: index as usize,
            reason: Reason::Data,
            message: error.message().to_string(),
            row: values.collect(),
        }
    }
}

/// What one piece is loaded with.
struct Work<'a> {
    piece: &'a Piece<'a>,
    survey: Option<&'a Survey>,
    pool: &'a mut Pool,
    faults: &'a mut Faults,
    warnings: &'a mut Vec<Diagnostic>,
}

fn deletes(operation: Operation) -> bool {
    matches!(operation, Operation::Delete | Operation::SafeDelete)
}

fn operation(text: &str) -> Option<Operation> {
    use Operation::*;
    let known = [("i", Insert), ("u", Update), ("d", Delete), ("p", Upsert), ("s", SafeDelete)];
    let is_named = |(letter, operation): &(&str, Operation)| {
        text.eq_ignore_ascii_case(letter) || text.eq_ignore_ascii_case(operation.as_str())
    };
    known.into_iter().find(is_named).map(|(_, operation)| operation)
}
