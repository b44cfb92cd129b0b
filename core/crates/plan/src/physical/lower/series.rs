//! `GENERATE_SERIES`.

use tumblehop_data::OrderKey;
use tumblehop_diagnostics::prelude::*;

use super::builder::Builder;
use crate::logical::Series;
use crate::physical::nodes::Operator;
use crate::physical::properties::{ColumnProperties, PlanProperties};

pub fn series(builder: &mut Builder, series: &Series) -> Result<PlanProperties> {
    let ty = builder.node().columns[0].ty;
    let descending = series.step.length_range()[0] < 0;
    let properties = PlanProperties {
        columns: vec![ColumnProperties::of(ty)],
        visible: vec![0],
        order: vec![OrderKey { descending, ..OrderKey::ascending(0) }],
        is_bounded: true,
        is_constant: true,
        ..PlanProperties::default()
    };
    builder.add(Operator::Series(*series), Vec::new(), properties)
}
