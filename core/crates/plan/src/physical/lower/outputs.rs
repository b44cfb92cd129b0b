//! The ends of a query: `EMIT FINAL`, and the outputs themselves.

use tumblehop_diagnostics::prelude::*;

use super::builder::Builder;
use crate::physical::nodes::{Operator, SinkSpec};
use crate::physical::properties::PlanProperties;
use crate::physical::specs::{EvictionWatermark, ResultRetention};

pub fn emit_final(builder: &mut Builder, input: PlanProperties) -> Result<PlanProperties> {
    if !input.retracts && !input.is_windowed {
        return Ok(input);
    }
    let mut properties = builder.prune_columns(input)?;
    let (store, emit_when) = (properties.store(), properties.finality());

    // Rows that are held back may be behind any watermark but those of their own windows.
    let windows_of = |column: usize| {
        let column = properties.columns[column];
        column.window_bound.and(column.watermark).map(|watermark| watermark.set_by)
    };
    let is_kept = |&column: &usize| {
        let windows = windows_of(column);
        emit_when.iter().any(|by| {
            by.column == column || (windows.is_some() && windows == windows_of(by.column))
        })
    };
    let kept: Vec<usize> = (0..properties.width()).filter(is_kept).collect();
    properties.keep_watermarks(&kept);
    (properties.retracts, properties.keeps_record_boundaries) = (false, false);
    builder.add_unary(Operator::EmitFinal { store, emit_when }, properties)
}

pub fn sink(builder: &mut Builder, position: usize, input: PlanProperties) -> Result<()> {
    let (output, options) = (&builder.logical.outputs[position], builder.options);
    let properties = builder.prune_columns(input)?;
    let retention = options
        .retain
        .filter(|_| output.reported)
        .and_then(|retain| retention(&properties, retain));
    builder.physical.sinks.push(SinkSpec {
        output: position,
        name: output.name.clone(),
        columns: builder.node().columns.clone(),
        is_reported: output.reported,
        properties,
        stores_rows: options.store || retention.is_some(),
        reports_changes: options.report_changes && output.reported,
        retention,
        span: builder.span(),
    });
    Ok(())
}

/// `None` if no row is final before the input ends.
fn retention(properties: &PlanProperties, retain: i64) -> Option<ResultRetention> {
    let columns = properties.finality();
    if columns.is_empty() {
        return None;
    }
    // A window is `retain` behind once its end is; a plain time, once it is before that.
    let delay = |by: &EvictionWatermark| match properties.columns[by.column].window_bound {
        Some(bound) => retain + bound.to_end() - 1,
        None => retain,
    };
    let delays = columns.iter().map(delay).collect();
    Some(ResultRetention { columns, delays, inputs: properties.input_watermarks.clone() })
}
