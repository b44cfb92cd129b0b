//! Diagnostics, rejected rows and statistics. They are small, so serde converts them.

use serde::Serialize;
use tumblehop_data::{Type, Value};
use tumblehop_driver as run;
use tumblehop_runtime::{self as engine, InputStats};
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
    /// Each column's name, type and value.
    row: Vec<(&'a str, EncodedType, f64)>,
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
        let (mut pool, mut encoder) = (new_pool(), CellEncoder::default());
        let mut encode = |(name, value): &'a (String, Value)| {
            let (cell, ty) = (pool.cell(value), type_of(value));
            (name.as_str(), encode_type(ty), encoder.encode(cell, ty, &pool))
        };
        let rejected = report.rejected.iter().map(|rejected| Rejected {
            input: &rejected.input,
            index: rejected.index,
            reason: rejected.reason.as_str(),
            message: &rejected.message,
            row: rejected.row.iter().map(&mut encode).collect(),
        });
        let rejected = rejected.collect();
        Self { rejected, texts: encoder.take_texts(), warnings: diagnostics(&report.warnings) }
    }
}

fn type_of(value: &Value) -> Type {
    match *value {
        Value::Boolean(_) => Type::Boolean,
        Value::BigInt(_) => Type::BigInt,
        Value::Double(_) => Type::Double,
        Value::Decimal { scale, .. } => Type::Decimal { precision: 38, scale },
        Value::Varchar(_) => Type::Varchar,
        Value::Date(_) => Type::Date,
        Value::Timestamp(_) => Type::Timestamp,
        Value::Interval(_) => Type::Interval,
        Value::Months(_) => Type::Months,
        _ => Type::Null,
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats<'a> {
    working_rows: usize,
    stored_rows: usize,
    bytes: usize,
    inputs: Vec<Input<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Input<'a> {
    name: &'a str,
    accepted: f64,
    rejected: Vec<(&'a str, f64)>,
    has_watermark: bool,
    watermark: Option<f64>,
}

impl<'a> From<&'a engine::Stats> for Stats<'a> {
    fn from(stats: &'a engine::Stats) -> Self {
        let input = |input: &'a InputStats| Input {
            name: &input.name,
            accepted: input.accepted as f64,
            rejected: input.rejected.iter().map(|&(why, n)| (why.as_str(), n as f64)).collect(),
            has_watermark: input.has_watermark,
            watermark: input.watermark.map(crate::time::millis),
        };
        let engine::Stats { working_rows, stored_rows, bytes, .. } = *stats;
        Self { working_rows, stored_rows, bytes, inputs: stats.inputs.iter().map(input).collect() }
    }
}
