//! `UNNEST`, which Flink has as the right side of a join.

use tumblehop_data::Shape;
use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;
use tumblehop_plan::{NodeId, node_usage};

use crate::differences::unsupported;
use crate::select::{Column, Select};
use crate::sql::{self, Sql};
use crate::writer::Writer;

impl Writer<'_> {
    pub(super) fn unnest(&mut self, from: NodeId, array: &Expr, is_outer: bool) -> Result<Select> {
        if is_outer {
            let hint = "Use CROSS JOIN, and add the rows without elements by UNION ALL.";
            return unsupported(
                self.span(),
                "Flink can't be relied on for a LEFT JOIN with UNNEST.",
                hint,
            );
        }
        let mut select = self.source(from);
        select = self.nest(select, from);
        let array_sql = self.scalar(array, &select.columns)?;
        let (width, fields) = (select.columns.len(), &self.plan.nodes[self.node].columns);
        let element = fields[width].ty;
        // Flink spreads an element that is a row over several columns.
        let spread = match (array.ty.shape(), element.shape()) {
            (Some(Shape::Array(_)), Some(Shape::Row(fields))) => fields.len(),
            _ => 0,
        };
        let count = if spread > 0 { spread + 1 } else { fields.len() - width };
        let is_taken = |name: &str| select.stored.iter().any(|stored| stored == name);
        let name = |number| Sql::column(&sql::unused_name(&format!("part{number}"), is_taken));
        let mut parts: Vec<Sql> = (1..=count).map(name).collect();
        let is_numbered = node_usage(self.plan)[self.node][fields.len() - 1].is_read;
        let names = sql::list(&parts[..count - usize::from(!is_numbered)], ", ");
        let ordinality = if is_numbered { " WITH ORDINALITY" } else { "" };
        select.from +=
            &format!("\nCROSS JOIN UNNEST({array_sql}){ordinality} AS unnested ({names})");
        let position = if is_numbered { parts[count - 1].clone() } else { Sql::atom("NULL") };
        parts[count - 1] = position.cast("BIGINT");
        if spread > 0 {
            let row = sql::constructor(&parts[..spread], element, array.span)?;
            parts.splice(..spread, [row]);
        }
        select.columns.extend(parts.into_iter().map(|part| Column::new("", part)));
        (select.stored, select.is_computed) = (Vec::new(), true);
        Ok(select)
    }
}
