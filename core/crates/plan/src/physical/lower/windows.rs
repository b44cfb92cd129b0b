//! Table functions, and how watermarks pass through them.

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::time::MILLISECOND;

use super::builder::Builder;
use crate::logical::{NodeId, Plan, Relation, WindowClosing, Windowing};
use crate::passes::{Dependence, WindowGrouping};
use crate::physical::nodes::Operator;
use crate::physical::properties::{
    ColumnProperties, ColumnWatermark, PlanProperties, WatermarkLoss, WatermarkRole, WindowBound,
};
use crate::physical::specs::{WatermarkRule, WindowSpec, WindowWatermarks};

/// A table function's arguments.
#[derive(Clone, Copy)]
pub struct TableFunction<'a> {
    from: NodeId,
    time: usize,
    pub windowing: Windowing,
    keys: &'a [usize],
    closing: WindowClosing,
    span: Span,
}

impl<'a> TableFunction<'a> {
    pub fn at(plan: &'a Plan, id: NodeId) -> Result<Self> {
        let node = &plan.nodes[id];
        let Relation::Window { from, time, windowing, ref keys } = node.relation else {
            return Err(Diagnostic::error(Code::Internal, "A table function was expected."));
        };
        Ok(Self {
            from,
            time,
            windowing,
            keys,
            closing: WindowClosing::of(plan, id),
            span: node.span,
        })
    }

    /// What its operator needs, fused or not, but for `keys` and `session_rows`; and the three
    /// columns that it adds. `lanes` are the columns of `input` that the trace goes by.
    pub fn spec(
        self,
        builder: &mut Builder,
        input: &PlanProperties,
        lanes: &mut dyn Iterator<Item = (usize, &str)>,
        is_grouped: bool,
    ) -> (WindowSpec, [ColumnProperties; 3]) {
        let Self { windowing, span, .. } = self;
        let time = input.visible[self.time];
        let of_time = input.columns[time];
        let mut bounds = WindowBound::ALL.map(|bound| ColumnProperties {
            window_bound: Some(bound),
            lost_watermark: of_time.lost_watermark,
            ..ColumnProperties::of(Type::Timestamp)
        });
        // Where late rows still come, only an aggregate can drop them and so make its windows final.
        let drops_late_rows = is_grouped && self.closing != WindowClosing::Never;
        let source = of_time.watermark.filter(|source| source.is_strict || drops_late_rows);
        let watermarks = source
            .map(|source| bound_watermarks(builder, self, source, input.retracts, &mut bounds));
        let time_name = &builder.logical.nodes[self.from].columns[self.time].name;
        let trace = builder.trace(input, lanes, Some((time, time_name)));
        let spec = WindowSpec {
            windowing,
            time,
            keys: Vec::new(),
            watermarks,
            closing: self.closing,
            session_rows: None,
            keeps_rows_only_to_cut: false,
            emits_when_final: false,
            judges_rows_alone: self.closing == WindowClosing::AtWatermark,
            trace,
            span,
        };
        (spec, bounds)
    }
}

/// Gives `bounds` the watermarks that follow from `source`, which is that of the time column.
fn bound_watermarks(
    builder: &mut Builder,
    TableFunction { windowing, closing, .. }: TableFunction,
    source: ColumnWatermark,
    input_retracts: bool,
    bounds: &mut [ColumnProperties; 3],
) -> WindowWatermarks {
    let is_joined_at_end = matches!(windowing, Windowing::Session(it) if it.is_inclusive());
    let margin = match closing {
        WindowClosing::AfterGrace(grace) => -grace - i64::from(is_joined_at_end),
        _ if source.is_strict => -i64::from(is_joined_at_end),
        WindowClosing::BySemantics if builder.logical.flink => MILLISECOND,
        _ => 0,
    };
    let of = source.id;
    let end = builder.derive_watermark(match windowing {
        Windowing::Fixed(grid) => WatermarkRule::WindowEnd { of, grid, margin },
        // Under Flink's rule a row at the watermark may still be deleted. If the row before it is
        // exactly one gap earlier, that leaves a new session that ends at the watermark.
        Windowing::Session(_) if !source.is_strict && input_retracts => {
            WatermarkRule::Least(vec![(of, 0)])
        }
        Windowing::Session(_) => WatermarkRule::Least(vec![(of, margin + 1)]),
    });
    let start = match windowing {
        Windowing::Fixed(grid) => Some(WatermarkRule::WindowStart { of: end, grid }),
        // Late rows can stretch an open session back without limit.
        Windowing::Session(_) if !source.is_strict => None,
        Windowing::Session(session) => Some(WatermarkRule::SessionStart { of, gap: session.gap() }),
    };
    let start = start.map(|rule| builder.derive_watermark(rule));
    let mut time = vec![(end, -MILLISECOND)];
    if builder.logical.flink && closing == WindowClosing::BySemantics {
        // Flink passes its input's watermark on unchanged, so later windows end when they do there.
        time.push((of, margin.max(0)));
    }
    let time = builder.derive_watermark(WatermarkRule::Least(time));

    for (column, id) in bounds.iter_mut().zip([start, Some(end), Some(time)]) {
        let role =
            if id == Some(end) { WatermarkRole::Decides } else { WatermarkRole::Implies(end) };
        column.watermark = id.map(|id| ColumnWatermark { id, is_strict: true, role });
    }
    WindowWatermarks {
        source: of,
        final_before_end: margin,
        drops_late_rows: !source.is_strict,
        session_start: start.filter(|_| matches!(windowing, Windowing::Session(_))),
    }
}

/// A table function that emits its rows one by one. With a `grouping` it is that aggregate's own.
pub fn window(
    builder: &mut Builder,
    id: NodeId,
    input: PlanProperties,
    grouping: Option<&WindowGrouping>,
) -> Result<PlanProperties> {
    let function = TableFunction::at(builder.logical, id)?;
    let mut properties = builder.prune_columns(input)?;
    let lanes: Vec<usize> = match (function.windowing, grouping) {
        (Windowing::Fixed(_), Some(grouping)) => {
            let column_of =
                |key: &Dependence| if let Dependence::Row(column) = *key { column } else { None };
            grouping.keys.iter().filter_map(column_of).collect()
        }
        _ => function.keys.to_vec(),
    };
    let fields = &builder.logical.nodes[function.from].columns;
    let lanes =
        &mut lanes.iter().map(|&column| (properties.visible[column], fields[column].name.as_str()));
    let (mut spec, bounds) = function.spec(builder, &properties, lanes, grouping.is_some());
    spec.keys = properties.positions(function.keys);

    let start = properties.width();
    let is_session = matches!(function.windowing, Windowing::Session(_));
    // Any row of an open session may be emitted again, so only its time keeps a watermark.
    if is_session {
        properties.keep_watermarks(&[], WatermarkLoss::TableFunction);
        // It has the start's value under an id of its own, since columns that share one are copies.
        properties.columns[spec.time].watermark = bounds[0].watermark.map(|start| {
            ColumnWatermark { role: start.role, ..builder.least_watermark(&[(start, 0)]) }
        });
    }
    let end = bounds[1].watermark.map(|end| end.id);
    for column in &mut properties.columns {
        column.window_bound = None;
        match (&mut column.watermark, end) {
            (Some(watermark), Some(end)) if !is_session => {
                watermark.role = WatermarkRole::WaitsFor(end)
            }
            (Some(_), Some(_)) => {}
            // The windows are never final, so nothing else may make their rows count as final.
            (Some(watermark), None) if !watermark.is_strict => {}
            _ => *column = column.without_watermark(WatermarkLoss::TableFunction),
        }
    }
    properties.columns.extend(bounds);
    properties.visible.extend(start..start + 3);
    properties.is_windowed = true;
    match function.windowing {
        Windowing::Fixed(_) => {
            let end = start + 1;
            properties.order.push(OrderKey::ascending(end));
            if let Some(key) = &mut properties.key {
                key.push(end);
            }
        }
        Windowing::Session(_) => {
            spec.session_rows = Some(properties.store());
            spec.emits_when_final = builder.is_read_only_when_final && !properties.is_constant;
            properties.retracts = !spec.emits_when_final;
            properties.keeps_record_boundaries = false;
        }
    }
    builder.add_unary(Operator::Window(Box::new(spec)), properties)
}
