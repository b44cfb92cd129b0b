//! `UNNEST`. It keeps no row, so every watermark passes.

use tumblehop_data::OrderKey;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::builder::Builder;
use crate::physical::nodes::Operator;
use crate::physical::properties::{ColumnProperties, PlanProperties};

pub fn unnest(
    builder: &mut Builder,
    mut properties: PlanProperties,
    array: &Expr,
    is_outer: bool,
) -> Result<PlanProperties> {
    let added = &builder.node().columns[properties.visible.len()..];
    let array = builder.append_hidden(&mut properties, core::slice::from_ref(array))?[0];
    let start = properties.width();
    properties.columns.extend(added.iter().map(|field| ColumnProperties::of(field.ty)));
    properties.visible.extend(start..start + added.len());
    let ordinality = properties.width() - 1;
    properties.order.push(OrderKey::ascending(ordinality));
    if let Some(key) = &mut properties.key {
        key.push(ordinality);
    }
    builder.add_unary(Operator::Unnest { array, is_outer }, properties)
}
