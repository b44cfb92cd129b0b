//! Diagnostics, rejected rows and statistics. They are small, so serde converts them.

use serde::Serialize;
use tumblehop_data::{Field, Pool, Value};
use tumblehop_driver as run;
use tumblehop_runtime::{self as engine, InputStats, PartitionStats};
use wasm_bindgen::prelude::*;

use crate::encoding::{CellEncoder, new_pool};
use crate::protocol::{EncodedType, encode_type};

pub fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_else(JsValue::from)
}

#[derive(Serialize)]
pub struct Diagnostic<'a> {
    severity: &'a str,
    code: &'a str,
    message: &'a str,
    hint: Option<&'a str>,
    input: Option<&'a str>,
    /// Start, end, line and column.
    span: Option<[usize; 4]>,
    /// The message with its location marked, and the hint.
    rendered: String,
}

impl<'a> From<&'a tumblehop_diagnostics::Diagnostic> for Diagnostic<'a> {
    fn from(diagnostic: &'a tumblehop_diagnostics::Diagnostic) -> Self {
        Self {
            severity: diagnostic.severity().as_str(),
            code: diagnostic.code().as_str(),
            message: diagnostic.message(),
            hint: diagnostic.hint(),
            input: diagnostic.input(),
            span: diagnostic.location().map(|at| [at.start, at.end, at.line, at.column]),
            rendered: diagnostic.to_string(),
        }
    }
}

pub fn diagnostics(all: &[tumblehop_diagnostics::Diagnostic]) -> Vec<Diagnostic<'_>> {
    all.iter().map(Diagnostic::from).collect()
}

/// A diagnostic that wasm-bindgen can throw. The orphan rule forbids implementing that directly.
pub struct BindingError(tumblehop_diagnostics::Diagnostic);

pub type Result<T> = std::result::Result<T, BindingError>;

impl From<tumblehop_diagnostics::Diagnostic> for BindingError {
    fn from(diagnostic: tumblehop_diagnostics::Diagnostic) -> Self {
        Self(diagnostic)
    }
}

impl From<BindingError> for JsValue {
    fn from(BindingError(diagnostic): BindingError) -> Self {
        to_js(&Diagnostic::from(&diagnostic))
    }
}

#[derive(Serialize)]
struct Rejected<'a> {
    input: &'a str,
    index: usize,
    reason: &'a str,
    message: &'a str,
    row: Vec<EncodedField<'a>>,
}

#[derive(Serialize)]
pub struct Report<'a> {
    rejected: Vec<Rejected<'a>>,
    /// The dictionary of the rejected rows.
    texts: String,
    warnings: Vec<Diagnostic<'a>>,
}

impl<'a> From<&'a run::Report> for Report<'a> {
    fn from(report: &'a run::Report) -> Self {
        let mut encoder = FieldEncoder::new();
        let rejected = report.rejected.iter().map(|rejected| Rejected {
            input: &rejected.input,
            index: rejected.index,
            reason: rejected.reason.as_str(),
            message: &rejected.message,
            row: rejected.row.iter().map(|(name, value)| encoder.encode(name, value)).collect(),
        });
        let rejected = rejected.collect();
        Self {
            rejected,
            texts: encoder.cells.take_texts(),
            warnings: diagnostics(&report.warnings),
        }
    }
}

/// A column's name, type and value.
type EncodedField<'a> = (&'a str, EncodedType, f64);

/// Encodes single values as the columns of results are, with one dictionary for all their texts.
struct FieldEncoder {
    pool: Pool,
    cells: CellEncoder,
}

impl FieldEncoder {
    fn new() -> Self {
        Self { pool: new_pool(), cells: CellEncoder::default() }
    }

    fn encode<'a>(&mut self, name: &'a str, value: &Value) -> EncodedField<'a> {
        let (cell, ty) = (self.pool.cell(value), value.ty());
        (name, encode_type(ty), self.cells.encode(cell, ty, &self.pool))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats<'a> {
    working_rows: usize,
    stored_rows: usize,
    bytes: usize,
    inputs: Vec<Input<'a>>,
    /// The dictionary of the partitions' keys.
    texts: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Input<'a> {
    name: &'a str,
    accepted: f64,
    rejected: Vec<(&'a str, f64)>,
    has_watermark: bool,
    watermark: Option<f64>,
    /// `None` without `IDLE`.
    idle: Option<bool>,
    /// `None` without `PER`.
    partitions: Option<Vec<Partition<'a>>>,
    awaited_partitions: f64,
}

#[derive(Serialize)]
struct Partition<'a> {
    key: Vec<EncodedField<'a>>,
    watermark: Option<f64>,
    idle: bool,
    slowest: bool,
}

impl<'a> Partition<'a> {
    fn new(partition: &PartitionStats, columns: &'a [Field], encoder: &mut FieldEncoder) -> Self {
        let key = columns.iter().zip(&partition.key);
        Self {
            key: key.map(|(column, value)| encoder.encode(&column.name, value)).collect(),
            watermark: partition.watermark.map(crate::time::millis),
            idle: partition.is_idle,
            slowest: partition.is_slowest,
        }
    }
}

impl<'a> From<&'a engine::Stats> for Stats<'a> {
    fn from(stats: &'a engine::Stats) -> Self {
        let mut encoder = FieldEncoder::new();
        let input = |input: &'a InputStats| Input {
            name: &input.name,
            accepted: input.accepted as f64,
            rejected: input.rejected.iter().map(|&(why, n)| (why.as_str(), n as f64)).collect(),
            has_watermark: input.has_watermark,
            watermark: input.watermark.map(crate::time::millis),
            idle: input.is_idle,
            partitions: (!input.partition_columns.is_empty()).then(|| {
                let encode = |it| Partition::new(it, &input.partition_columns, &mut encoder);
                input.partitions.iter().map(encode).collect()
            }),
            awaited_partitions: input.awaited_partitions as f64,
        };
        let engine::Stats { working_rows, stored_rows, bytes, .. } = *stats;
        let inputs = stats.inputs.iter().map(input).collect();
        Self { working_rows, stored_rows, bytes, inputs, texts: encoder.cells.take_texts() }
    }
}
