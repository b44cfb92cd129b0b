//! The warning for `AT TIME ZONE` on a time that is already a zone's wall time.
//!
//! PostgreSQL has two timestamp types, so there the second `AT TIME ZONE` undoes the first. Here
//! every operand is a UTC instant, and the time shifts twice. The check is a pass over the finished
//! plan, where aliases, subqueries, views and groups have all become columns.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::keywords::is_among;
use tumblehop_plan::{JoinKind, Node, OverCall, Plan, Relation, SortKey};

use super::state::Binder;
use crate::syntax::MAX_DIAGNOSTICS;

const UTC_NAMES: &str = "UTC UCT GMT Zulu Universal Etc/UTC Etc/UCT Etc/GMT Etc/Zulu \
    Etc/Universal +00:00 -00:00 +0000 -0000 +00 -00";
/// In bytes. A longer expression is not repeated in a hint.
const MAX_QUOTED_BYTES: usize = 500;

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn check_wall_times(&mut self) {
        let mut pass = WallTimes { script: self.text, nodes: Vec::new(), warnings: Vec::new() };
        for node in &self.bound.plan.nodes {
            let columns = pass.node(node, &self.bound.plan);
            pass.nodes.push(columns);
        }
        pass.warnings.into_iter().for_each(|warning| self.report(warning));
    }
}

struct WallTimes<'a> {
    script: &'a str,
    /// For each node so far, which of its columns hold wall times.
    nodes: Vec<Vec<bool>>,
    warnings: Vec<Diagnostic>,
}

impl WallTimes<'_> {
    /// Checks the node's expressions, and says which of its columns hold wall times.
    fn node(&mut self, node: &Node, plan: &Plan) -> Vec<bool> {
        let sources = node.relation.sources();
        let mut input: Vec<bool> = Vec::new();
        for &source in &sources {
            input.extend(&self.nodes[source]);
        }
        // The expressions that give new columns, and those that only select or order rows.
        let (mut computed, mut others): (Vec<Option<&Expr>>, Vec<&Expr>) = (Vec::new(), Vec::new());
        let mut columns = Vec::new();
        match &node.relation {
            Relation::Input(position) => {
                let table = &plan.inputs[*position];
                columns.resize(table.columns.len(), false);
                computed.extend(table.computed.iter().map(|(_, expr)| Some(expr)));
            }
            Relation::Values(rows) => {
                for row in rows {
                    let row: Vec<bool> = row.iter().map(|expr| self.expr(expr, &[])).collect();
                    merge(&mut columns, &row);
                }
            }
            Relation::Union(all) => all.iter().for_each(|&at| merge(&mut columns, &self.nodes[at])),
            Relation::Project { exprs, .. } => computed.extend(exprs.iter().map(Some)),
            Relation::Aggregate { keys, calls, .. } => {
                computed.extend(keys.iter().map(Some));
                for call in calls {
                    computed.push(call.argument.as_ref());
                    others.extend(call.filter.iter().chain(sorted_by(&call.order)));
                }
            }
            Relation::Over { partition, order, calls, .. } => {
                columns.clone_from(&input);
                others.extend(partition.iter().chain(sorted_by(order)));
                for call in calls {
                    computed.push(match call {
                        OverCall::LagOrLead { value, default, .. } => {
                            others.push(default);
                            Some(value)
                        }
                        OverCall::Aggregate(call, _) => {
                            others.extend(&call.filter);
                            call.argument.as_ref()
                        }
                        call => call.value(),
                    });
                }
            }
            Relation::Window { time, .. } => {
                columns.clone_from(&input);
                columns.resize(node.columns.len(), input.get(*time) == Some(&true));
            }
            relation => {
                columns.clone_from(&input);
                match relation {
                    Relation::Filter { condition, .. } => others.push(condition),
                    Relation::Join { left, kind, condition, .. } => {
                        others.extend(condition);
                        if matches!(kind, JoinKind::Existence(_)) {
                            columns.truncate(self.nodes[*left].len());
                        }
                    }
                    Relation::Sort { order, .. } => others.extend(sorted_by(order)),
                    _ => {}
                }
            }
        }
        for expr in others {
            self.expr(expr, &input);
        }
        for expr in computed {
            columns.push(expr.is_some_and(|expr| self.expr(expr, &input)));
        }
        columns.resize(node.columns.len(), false);
        columns
    }

    /// Checks an expression over `columns`, and returns whether it gives a wall time.
    fn expr(&mut self, expr: &Expr, columns: &[bool]) -> bool {
        let holds_time = matches!(expr.ty, Type::Timestamp | Type::Date | Type::Varchar);
        let Some((name, args)) = expr.as_call() else {
            return holds_time && expr.as_column().is_some_and(|at| columns.get(at) == Some(&true));
        };
        let mut reads_wall_time = false;
        for arg in args {
            reads_wall_time |= self.expr(arg, columns);
        }
        if let Some((time, zone)) = as_shift(expr) {
            if reads_wall_time && !is_utc(zone) {
                self.warn(expr.span, time, zone);
            }
            return !is_utc(zone);
        }
        match (name, args) {
            ("CONVERT_TZ", [_, _, zone]) | ("CONVERT_TIMEZONE", [_, zone, _]) => !is_utc(zone),
            _ => holds_time && reads_wall_time,
        }
    }

    #[inline(never)]
    fn warn(&mut self, span: Span, time: &Expr, zone: &Expr) {
        if self.warnings.len() == MAX_DIAGNOSTICS {
            return;
        }
        let text = |expr: &Expr| self.script.get(expr.span.start..expr.span.end).unwrap_or("");
        let truncated = match time.as_call() {
            Some(("DATE_TRUNC", [unit, wall])) => as_shift(wall).map(|shift| (unit, shift)),
            _ => None,
        };
        let remedy = match truncated {
            _ if text(time).len() + text(zone).len() > MAX_QUOTED_BYTES => {
                "use CONVERT_TZ from that zone to 'UTC'".into()
            }
            Some((unit, (instant, first_zone))) if first_zone == zone => {
                format!("write `DATE_TRUNC({}, {}, {})`", text(unit), text(instant), text(zone))
            }
            _ => format!("write `CONVERT_TZ({}, {}, 'UTC')`", text(time), text(zone)),
        };
        let message = "This time is already local to a zone, so it is shifted a second time. \
                       PostgreSQL would convert it back to UTC.";
        let hint = format!("To get the UTC instant, {remedy}.");
        self.warnings.push(Diagnostic::warning(Code::Argument, message).at(span).with_hint(hint));
    }
}

/// The time and the zone of `AT TIME ZONE`, in either spelling.
fn as_shift(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match expr.as_call()? {
        ("AT TIME ZONE", [time, zone]) | ("TIMEZONE", [zone, time]) => Some((time, zone)),
        _ => None,
    }
}

fn is_utc(zone: &Expr) -> bool {
    matches!(zone.as_literal(), Some(Value::Varchar(name)) if is_among(name, UTC_NAMES))
}

fn sorted_by(order: &[SortKey]) -> impl Iterator<Item = &Expr> {
    order.iter().map(|key| &key.expr)
}

/// A column holds wall times if any of the rows or relations that it unites does.
fn merge(columns: &mut Vec<bool>, other: &[bool]) {
    columns.resize(other.len(), false);
    columns.iter_mut().zip(other).for_each(|(column, other)| *column |= other);
}
