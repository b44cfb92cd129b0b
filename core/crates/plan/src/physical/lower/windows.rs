//! Table functions, and how watermarks pass through them.

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::time::MILLISECOND;

use super::builder::Builder;
use crate::logical::{NodeId, Plan, Relation, Windowing};
use crate::passes::{Dependence, WindowGrouping};
use crate::physical::nodes::Operator;
use crate::physical::properties::{ColumnProperties, ColumnWatermark, PlanProperties, WindowBound};
use crate::physical::specs::{WindowSpec, WindowWatermarks};

/// A table function's arguments.
#[derive(Clone, Copy)]
pub struct TableFunction<'a> {
    from: NodeId,
    time: usize,
    pub windowing: Windowing,
    keys: &'a [usize],
    span: Span,
}

impl<'a> TableFunction<'a> {
    pub fn at(plan: &'a Plan, id: NodeId) -> Result<Self> {
        let node = &plan.nodes[id];
        let Relation::Window { from, time, windowing, ref keys } = node.relation else {
            return Err(Diagnostic::error(Code::Internal, "A table function was expected."));
        };
        Ok(Self { from, time, windowing, keys, span: node.span })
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
        // Where late rows still come, only an aggregate can drop them and so make its windows final.
        let source = input.columns[time].watermark.filter(|source| source.is_strict || is_grouped);
        let watermarks = source.map(|source| WindowWatermarks {
            source: source.id,
            bounds: [(); 3].map(|()| builder.new_watermark()),
            final_before_end: if source.is_strict { 0 } else { MILLISECOND },
            drops_late_rows: !source.is_strict,
        });

        let size = match windowing {
            Windowing::Fixed(fixed) => fixed.size(),
            Windowing::Session(session) => session.gap(),
        };
        let mut bounds = WindowBound::all(size).map(|bound| ColumnProperties {
            window_bound: Some(bound),
            ..ColumnProperties::of(Type::Timestamp)
        });
        if let Some(watermarks) = watermarks {
            for (column, id) in bounds.iter_mut().zip(watermarks.bounds) {
                column.watermark =
                    Some(ColumnWatermark { id, is_strict: true, set_by: builder.next_id() });
            }
            if watermarks.drops_late_rows && matches!(windowing, Windowing::Session(_)) {
                // Late rows can stretch an open session back without limit.
                bounds[0].watermark = None;
            }
        }
        let time_name = &builder.logical.nodes[self.from].columns[self.time].name;
        let trace = builder.trace(input, lanes, Some((time, time_name)));
        let spec = WindowSpec {
            windowing,
            time,
            keys: Vec::new(),
            watermarks,
            session_rows: None,
            trace,
            span,
        };
        (spec, bounds)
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
    properties.keep_watermarks(&[spec.time]);
    for column in &mut properties.columns {
        column.window_bound = None;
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
            // Any row of an open session may be emitted again.
            properties.columns[spec.time].watermark = bounds[0].watermark;
            (properties.retracts, properties.keeps_record_boundaries) = (true, false);
        }
    }
    builder.add_unary(Operator::Window(Box::new(spec)), properties)
}
