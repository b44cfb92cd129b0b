//! `GROUP BY … FILL`.

use tumblehop_diagnostics::prelude::*;

use super::builder::Builder;
use crate::logical::{Fill, FilledColumn};
use crate::physical::nodes::Operator;
use crate::physical::properties::{PlanProperties, WatermarkLoss, WatermarkRole, WindowBound};
use crate::physical::specs::{FillSpec, WindowSpec};

pub fn fill(
    builder: &mut Builder,
    mut properties: PlanProperties,
    fill: &Fill,
) -> Result<PlanProperties> {
    // A fused aggregate also has the bounds that it does not group by, as hidden columns.
    let bound_of = |bound| WindowBound::ALL.iter().position(|&other| Some(other) == bound);
    let bounds = properties.columns.iter().map(|column| bound_of(column.window_bound));
    let mut columns: Vec<FilledColumn> =
        bounds.map(|bound| bound.map_or(FilledColumn::Null, FilledColumn::Bound)).collect();
    for (&column, &filled) in properties.visible.iter().zip(&fill.columns) {
        columns[column] = filled;
    }
    let having = |wanted: &dyn Fn(FilledColumn) -> bool| -> Vec<usize> {
        (0..columns.len()).filter(|&column| wanted(columns[column])).collect()
    };
    let keys = having(&|column| column == FilledColumn::Key);
    // The start comes last, since the windows of a CUMULATE share it.
    let column_of = |bound| columns.iter().position(|&it| it == FilledColumn::Bound(bound));
    let Some(window) = [1, 2, 0].into_iter().find_map(|bound| Some((column_of(bound)?, bound)))
    else {
        return Err(Diagnostic::error(Code::Internal, "FILL has no bound of a window to go by."));
    };
    let first_open_end = properties.columns[window.0].watermark.map(|of| match of.role {
        WatermarkRole::Implies(end) => end,
        _ => of.id,
    });

    // Every key is filled up to the first open window at each flush, so the bounds' watermarks hold.
    let bounds = having(&|column| matches!(column, FilledColumn::Bound(_)));
    properties.keep_watermarks(&bounds, WatermarkLoss::TableFunction);
    properties.is_bounded = properties.is_constant;
    let trace = table_function(builder).and_then(|it| Some((it.trace.as_ref()?, it.span)));
    let traced_window = trace.filter(|(trace, _)| trace.lanes.len() == keys.len()).map(|it| it.1);
    let spec = FillSpec { grid: fill.grid, columns, keys, window, first_open_end, traced_window };
    builder.add_unary(Operator::Fill(Box::new(spec)), properties)
}

/// That of the aggregate that has just been lowered.
fn table_function<'a>(builder: &'a Builder) -> Option<&'a WindowSpec> {
    builder.physical.nodes.iter().rev().find_map(|node| match &node.operator {
        Operator::Window(spec) | Operator::WindowAggregate(spec, _) => Some(&**spec),
        _ => None,
    })
}
