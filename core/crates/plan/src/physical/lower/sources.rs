//! Where rows start: inputs and constants.

use tumblehop_data::{Field, OrderKey, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_windows::retention::Policy;

use super::builder::Builder;
use crate::logical::Input;
use crate::physical::nodes::Operator;
use crate::physical::properties::{
    ColumnProperties, ColumnWatermark, PlanProperties, WatermarkLoss, WatermarkRole,
};
use crate::physical::specs::{InputWatermarks, LateInserts, SourceSpec, WatermarkRule};

/// Its changes have the input's columns, the computed ones, and the arrival number. A history's
/// have one more, which tells its [`versions`] from the changes to its [`current_rows`].
pub fn source(builder: &mut Builder, position: usize) -> Result<PlanProperties> {
    let declared = &builder.logical.inputs[position];
    let computed = declared.computed.iter().map(|(name, expr)| Field::new(name, expr.ty));
    let input = Input {
        columns: declared.columns.iter().cloned().chain(computed).collect(),
        computed: declared.computed.clone(),
        keep: declared.keep.clone().filter(|keep| keep.policy != Policy::All),
        name: declared.name.clone(),
        key: declared.key.clone(),
        watermark: declared.watermark.clone(),
        ..*declared
    };
    let watermarks = input.watermark.as_ref().map(|strategy| {
        let mut watermark = |allowed_lateness| {
            builder.derive_watermark(WatermarkRule::Input { input: position, allowed_lateness })
        };
        let (on_time, allowed) = (watermark(0), strategy.allowed_lateness);
        InputWatermarks {
            on_time,
            promised: if allowed > 0 { watermark(allowed) } else { on_time },
        }
    });
    let admits_late_rows =
        builder.logical.flink || input.watermark.as_ref().is_some_and(|it| it.admits_late_rows);
    let late_inserts = if admits_late_rows { LateInserts::Admit } else { LateInserts::Reject };

    let is_keyed = !input.key.is_empty() && !input.is_stream;
    let arrival = input.columns.len();
    let types = input.columns.iter().map(|field| field.ty).chain([Type::BigInt]);
    let column = |(column, ty)| ColumnProperties {
        input_column: Some((position, column)),
        ..ColumnProperties::of(ty)
    };
    let mut properties = PlanProperties {
        columns: types.enumerate().map(column).collect(),
        visible: (0..arrival).collect(),
        order: vec![OrderKey::ascending(arrival)],
        key: is_keyed.then(|| input.key.clone()),
        arrival: builder.options.trace.then_some(arrival),
        retracts: is_keyed,
        keeps_record_boundaries: true,
        is_ordered_by_arrival: true,
        reads_watermarked_input: watermarks.is_some(),
        ..PlanProperties::default()
    };
    let (stores_rows, max_ahead) = (is_keyed && input.keep.is_none(), builder.options.max_ahead);
    let spec = SourceSpec { input, watermarks, late_inserts, max_ahead, stores_rows };
    if let Some((column, watermark)) = promise(&spec) {
        let time = &mut properties.columns[column];
        time.watermark = Some(watermark);
        if spec.input.is_history {
            // The row that a new version replaces may be of any age.
            *time = time.without_watermark(WatermarkLoss::History);
            properties.push(ColumnProperties::of(Type::Boolean));
        }
    }
    if declared.reads_clock() {
        follow_clock(builder, declared, &mut properties);
    }
    let properties = builder.add(Operator::Source(Box::new(spec)), Vec::new(), properties)?;
    builder.physical.nodes[position].span = declared.span;
    Ok(properties)
}

/// Gives the clock's watermark to the computed columns that rise with it.
fn follow_clock(builder: &mut Builder, input: &Input, properties: &mut PlanProperties) {
    let columns = vec![builder.arrival_time(properties.retracts)];
    let clock = PlanProperties { columns, ..PlanProperties::default() };
    let computed = &mut properties.columns[input.columns.len()..];
    for ((_, expr), column) in input.computed.iter().zip(computed) {
        if expr.reads(&|at| at == Input::PROCTIME) && !expr.reads(&|at| at != Input::PROCTIME) {
            let own = builder.computed_column(&clock, &expr.remap(&|_| 0));
            column.watermark = own.watermark.or(column.watermark);
            column.is_arrival_time = own.is_arrival_time;
            column.lost_watermark = own.lost_watermark.filter(|_| column.watermark.is_none());
            properties.reads_watermarked_input = true;
        }
    }
}

/// The column with the input's watermark, and that.
fn promise(spec: &SourceSpec) -> Option<(usize, ColumnWatermark)> {
    let watermark = ColumnWatermark {
        id: spec.watermarks?.promised,
        is_strict: spec.late_inserts == LateInserts::Reject,
        role: WatermarkRole::Decides,
    };
    Some((spec.input.watermark.as_ref()?.column, watermark))
}

/// The changes to an input's rows. Those of a history are the newest version of each key.
pub fn current_rows(builder: &mut Builder, position: usize) -> Result<PlanProperties> {
    let source = builder.physical.nodes[position].properties.clone();
    if !builder.logical.inputs[position].is_history {
        return Ok(source);
    }
    let is_current = is_change_to_current_rows(builder, &source)?;
    builder.add_unary(Operator::Filter(is_current), source)
}

/// Every version that a history has had. One more visible column is TRUE where that is a deletion.
pub fn versions(builder: &mut Builder, position: usize) -> Result<PlanProperties> {
    let source = &builder.physical.nodes[position];
    let mut properties = PlanProperties { key: None, retracts: false, ..source.properties.clone() };
    if let Operator::Source(spec) = &source.operator
        && let Some((column, watermark)) = promise(spec)
    {
        let time = &mut properties.columns[column];
        (time.watermark, time.lost_watermark) = (Some(watermark), None);
    }
    properties.visible.push(properties.width() - 1);
    let is_current = is_change_to_current_rows(builder, &properties)?;
    let is_version = tumblehop_expr::call("NOT", vec![is_current], builder.span())?;
    builder.add_unary(Operator::Filter(is_version), properties)
}

fn is_change_to_current_rows(builder: &Builder, history: &PlanProperties) -> Result<Expr> {
    let tag = builder.column(history, history.width() - 1);
    tumblehop_expr::call("IS NULL", vec![tag], builder.span())
}

/// The rows are numbered from `first_arrival`.
pub fn values(
    builder: &mut Builder,
    rows: &[Vec<Expr>],
    first_arrival: i64,
) -> Result<PlanProperties> {
    let mut properties = PlanProperties {
        is_ordered_by_arrival: true,
        is_bounded: true,
        is_constant: true,
        ..PlanProperties::default()
    };
    for field in &builder.node().columns {
        let column = properties.push(ColumnProperties::of(field.ty));
        properties.visible.push(column);
    }
    properties.order =
        vec![OrderKey::ascending(properties.push(ColumnProperties::of(Type::BigInt)))];
    let numbered = |(row, arrival): (&Vec<Expr>, i64)| {
        let number = Expr::literal(Value::BigInt(arrival), Type::BigInt, builder.span());
        row.iter().cloned().chain([number]).collect()
    };
    let rows = rows.iter().zip(first_arrival..).map(numbered).collect();
    builder.add(Operator::Values(rows), Vec::new(), properties)
}
