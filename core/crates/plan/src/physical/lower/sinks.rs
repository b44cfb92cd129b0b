//! The outputs.

use tumblehop_diagnostics::prelude::*;

use super::builder::Builder;
use super::watermark_copies::Basis;
use crate::physical::nodes::SinkSpec;
use crate::physical::properties::PlanProperties;
use crate::physical::specs::EvictionWatermark;

pub fn sink(builder: &mut Builder, position: usize, input: PlanProperties) -> Result<()> {
    let (output, options) = (&builder.logical.outputs[position], builder.options);
    let properties = builder.prune_columns(input)?;
    let retention = match options.retain {
        Some(retain) if output.reported => retention(builder, &properties, retain),
        _ => Vec::new(),
    };
    builder.physical.sinks.push(SinkSpec {
        output: position,
        name: output.name.clone(),
        columns: builder.node().columns.clone(),
        is_reported: output.reported,
        properties,
        stores_rows: options.store || !retention.is_empty(),
        reports_changes: options.report_changes && output.reported,
        retention,
        span: builder.span(),
    });
    Ok(())
}

/// A row goes when it would be final if the inputs' watermarks were `retain` further behind.
fn retention(
    builder: &mut Builder,
    properties: &PlanProperties,
    retain: i64,
) -> Vec<EvictionWatermark> {
    let first_new = builder.physical.watermarks.len();
    let columns = builder.copy_watermarks(&properties.finality(), Basis::Delayed(retain));
    // An output is no node, so the one that it reads sets these.
    for watermark in &mut builder.physical.watermarks[first_new..] {
        watermark.node = properties.node;
    }
    columns
}
