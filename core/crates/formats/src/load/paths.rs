//! Loads the columns that are filled from a path: a value inside a field, or a field that the
//! script reads as another type than its column's.

use alloc::sync::Arc;

use tumblehop_data::{Cell, Field, Type, path};
use tumblehop_diagnostics::prelude::*;

use super::loaded::LoadError;
use super::loader::{LoadContext, Loader};
use super::row_errors::RowError;
use crate::data::Selection;
use crate::nested::{Mismatch, PathReader, json};
use crate::raw_batch::{RawBatch, Values};
use crate::raw_value::RawValue;
use crate::typing::conversion_error::ConversionError;
use crate::typing::convert::ConversionContext;
use crate::typing::fast_path::FastPath;
use crate::typing::inference::SchemaInference;

#[derive(Clone, Default)]
pub struct Paths {
    /// The position of the first column that is filled from a path. All later ones are too.
    pub first_column: usize,
    /// The paths of those columns.
    loaded: PathReader,
    /// By column before `first_column`, whether one of them starts there.
    is_root: Vec<bool>,
    /// The paths that have had no value yet, and so have no type.
    untyped: PathReader,
    pub selection: Arc<Selection>,
    /// The paths that an inference pass must find types for.
    named: Arc<Selection>,
}

impl Paths {
    pub fn new(columns: &[Field]) -> Self {
        let first_column = columns.partition_point(|column| !path::has_steps(&column.name));
        let paths: Vec<String> = columns[first_column..].iter().map(|it| it.name.clone()).collect();
        let is_root = |column: &Field| paths.iter().any(|it| path::split(it).0 == column.name);
        let is_root = columns[..first_column].iter().map(is_root).collect();
        Self { first_column, loaded: PathReader::new(&paths), is_root, ..Self::default() }
    }

    /// Finds the paths' values in a batch. Unless it `is_inferred`, none may be the first of a path.
    #[inline]
    pub fn scan(
        &mut self,
        batch: &RawBatch,
        is_inferred: bool,
        bad_shape: &mut dyn FnMut(usize, RowError),
    ) -> Result<(), LoadError> {
        if self.loaded.len() > 0 {
            self.loaded.scan(batch);
        }
        if self.untyped.len() > 0 && self.has_first_value(batch, bad_shape) && !is_inferred {
            return Err(LoadError::NeedsInference);
        }
        Ok(())
    }

    fn has_first_value(
        &mut self,
        batch: &RawBatch,
        bad_shape: &mut dyn FnMut(usize, RowError),
    ) -> bool {
        self.untyped.scan(batch);
        let (mut has_value, scratch) = (false, &mut String::new());
        let column = self.first_column + self.loaded.len();
        for position in 0..self.untyped.len() {
            let Some(field) = self.untyped.field(position) else { continue };
            let steps = path::in_any_case(path::split(self.untyped.path(position)).1);
            let values = self.untyped.values(position, batch);
            for row in 0..batch.rows {
                if !values.is_missing(row) {
                    has_value |= !values.get(row, scratch).is_null();
                } else if let Err((cause, obstacle)) =
                    PathReader::select(batch, field, row, &steps, &mut |raw| {
                        has_value |= !raw.is_null()
                    })
                {
                    bad_shape(row, RowError { field, column, cause, mismatch: Some(obstacle) });
                }
            }
        }
        has_value
    }
}

impl Loader {
    /// Sets the paths that the script names, and those of them that have no type yet. Call it after
    /// the columns and their usage are set.
    pub fn set_paths(&mut self, named: &[String], untyped: &[String]) {
        self.paths.named = Arc::new(Selection { paths: named.to_vec(), whole: Vec::new() });
        self.paths.untyped = PathReader::new(untyped);
        self.update_selection();
    }

    pub(super) fn update_selection(&mut self) {
        let Paths { loaded, untyped, first_column, .. } = &self.paths;
        let mut selection = Selection::default();
        for reader in [loaded, untyped] {
            selection
                .paths
                .extend((0..reader.len()).map(|position| reader.path(position).to_string()));
        }
        for (position, Field { name, ty, .. }) in self.columns.iter().enumerate() {
            let is_whole = if position < *first_column {
                !self.converters[position].is_unread
            } else {
                path::steps(name).next().is_none()
            };
            if is_whole && matches!(ty, Type::Varchar | Type::Nested(_)) {
                selection.whole.push(path::split(name).0.to_string());
            }
        }
        self.paths.selection = Arc::new(selection);
    }

    /// What an inference pass needs of a host's nested values.
    pub fn inference_selection(&self) -> &Arc<Selection> {
        &self.paths.named
    }

    pub fn new_inference(&self) -> SchemaInference {
        SchemaInference::with_paths(&self.paths.named.paths)
    }

    /// The columns that are filled from fields.
    pub fn field_columns(&self) -> &[Field] {
        &self.columns[..self.paths.first_column]
    }

    /// Whether the script reads only paths from a column, so that it need not be loaded itself.
    #[inline]
    pub(super) fn is_replaced(&self, column: usize) -> bool {
        self.converters[column].is_unread && self.paths.is_root.get(column) == Some(&true)
    }

    pub(super) fn load_path(
        &mut self,
        column: usize,
        cells: &mut [Cell],
        context: &mut LoadContext,
    ) -> Result<(), LoadError> {
        let (batch, position) = (context.batch, column - self.paths.first_column);
        let Some(field) = self.paths.loaded.field(position) else { return Ok(()) };
        let values = self.paths.loaded.values(position, batch);
        let (name, converter) = (&self.columns[column].name, &mut self.converters[column]);
        let (steps, separators) = (path::split(name).1, batch.separators());
        let (scratch, plain) = (&mut String::new(), &mut String::new());
        let mut row = 0;
        while row < cells.len() {
            // The fast path takes a missing value for NULL, where here it is still to be looked for.
            if matches!(values, Values::Tokens(..)) || !values.is_missing(row) {
                let (pool, texts) = (&mut *context.pool, &mut self.texts);
                let filled = FastPath { converter, separators, pool, texts }.fill(
                    values,
                    row,
                    &mut cells[row..],
                );
                row += filled;
                if filled > 0 {
                    continue;
                }
            }
            let (mut outcome, inference) = (Ok(Cell::NULL), context.inference);
            let mut convert = |raw: RawValue| {
                let mut cx = ConversionContext::new(context.pool, plain, separators);
                let mut cell = converter.convert(raw, &mut cx);
                if let Some(inference) =
                    inference.filter(|_| cell.is_err_and(ConversionError::needs_inference))
                    && let Some(stats) = inference.field_stats(0, &path::plain(name))
                {
                    (converter.order, cx.marks) =
                        (converter.order.or(stats.order), Some(inference.marks(stats)));
                    cell = converter.convert(raw, &mut cx);
                }
                outcome = cell
                    .map_err(|cause| (cause, mismatch_at(steps, raw, converter.ty, cx.mismatch)));
            };
            match values.get(row, scratch) {
                RawValue::Missing => {
                    if let Err(obstacle) =
                        PathReader::select(batch, field, row, steps, &mut convert)
                    {
                        outcome = Err(obstacle);
                    }
                }
                raw => convert(raw),
            }
            match outcome {
                Ok(cell) => cells[row] = cell,
                Err((cause, _)) if cause.needs_inference() && inference.is_none() => {
                    return Err(LoadError::NeedsInference);
                }
                Err((cause, mismatch)) => {
                    context
                        .row_errors
                        .add(row, RowError { field, column, cause, mismatch: Some(mismatch) });
                }
            }
            row += 1;
        }
        Ok(())
    }
}

/// Where a field's bad value is: at `steps`, where it is `raw`, or `inside` that.
#[cold]
fn mismatch_at(
    steps: &str,
    raw: RawValue,
    ty: Type,
    inside: Option<Box<Mismatch>>,
) -> Box<Mismatch> {
    let mut mismatch = inside.unwrap_or_else(|| {
        let mut json = String::new();
        match raw {
            RawValue::Text(text) | RawValue::Untyped(text) => json::write_string(&mut json, text),
            _ => json = raw.to_value().to_string(),
        }
        Box::new(Mismatch { steps: String::new(), steps_left: String::new(), json, ty })
    });
    mismatch.steps.insert_str(0, steps);
    mismatch
}
