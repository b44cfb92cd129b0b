//! Binds the clauses about time: an input's `LATENESS` or `WATERMARK FOR`, and a query's `EMIT`.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::keywords::quoted;
use tumblehop_names::same_ignoring_case;
use tumblehop_plan::{EmitPolicy, NodeId, Relation, WatermarkStrategy};

use super::scope::Scope;
use super::state::Binder;
use crate::TunableKind;
use crate::syntax::tree::{self, Column, Definition, Emit, ExprKind, Name, Watermark};

/// A watermark as it is written, in either form.
struct Written<'a> {
    column: &'a Name,
    delay: Option<&'a tree::Expr>,
    clauses: Option<&'a Watermark>,
}

impl Binder<'_> {
    pub(super) fn watermark_strategy(
        &mut self,
        definition: &Definition,
        declared: &[Column],
        table: &Scope,
    ) -> Option<WatermarkStrategy> {
        let Written { column: name, delay, clauses } =
            self.only_watermark(definition, declared, table)?;
        let delay = delay.map_or(Some(0), |delay| {
            let length = self.length_of_time(delay, table, "lateness", 0)?;
            self.record_tunable(TunableKind::Lateness, delay, definition.name.span);
            Some(length)
        });
        let mut strategy = clauses.map(|it| self.watermark_clauses(it, table)).unwrap_or_default();
        let column = self.resolve_column(table, None, name)?;
        if !matches!(column.ty, Type::Timestamp | Type::Null) {
            let message =
                format!("A watermark needs a TIMESTAMP, but `{}` is {}.", column.name, column.ty);
            self.error(Code::Type, name.span, &message, "Declare the column as TIMESTAMP.");
            return None;
        }
        (strategy.column, strategy.delay) = (column.position, delay?);
        strategy.idle = strategy.idle.or(self.settings.idle);
        Some(strategy)
    }

    fn only_watermark<'a>(
        &mut self,
        definition: &'a Definition,
        declared: &'a [Column],
        table: &Scope,
    ) -> Option<Written<'a>> {
        let mut written = Vec::new();
        for Column { name, lateness, .. } in declared.iter().filter(|it| it.lateness.is_some()) {
            written.push(Written { column: name, delay: lateness.as_ref(), clauses: None });
        }
        for watermark @ Watermark { column, value, .. } in &definition.watermarks {
            let is_column = |expr: &tree::Expr| {
                expr.as_name().is_some_and(|name| same_ignoring_case(&name.text, &column.text))
            };
            let delay = match &*value.kind {
                ExprKind::Operator("-", operands) if is_column(&operands[0]) => operands.get(1),
                _ if is_column(value) => None,
                _ => {
                    let hint = format!(
                        "Write WATERMARK FOR {0} AS {0} - INTERVAL '5' SECOND.",
                        quoted(&column.text)
                    );
                    let feature = "A watermark other than its column minus an interval";
                    self.unsupported(feature, &hint, value.span);
                    continue;
                }
            };
            written.push(Written { column, delay, clauses: Some(watermark) });
        }
        let mut only: Option<Written> = None;
        for watermark in written {
            let (name, delay) =
                (watermark.column, watermark.delay.and_then(tree::Expr::as_literal));
            let is_number = matches!(delay, Some(Value::BigInt(_)));
            let (what, hint) = match (table.find(None, &name.text).map(|it| it.ty), &only) {
                (Ok(ty), _) if ty == Type::Date || (ty == Type::BigInt && is_number) => (
                    format!("A watermark on {ty}"),
                    "Declare the column as TIMESTAMP, and give an interval.",
                ),
                (_, None) => {
                    only = Some(watermark);
                    continue;
                }
                (Ok(Type::Timestamp), Some(first))
                    if !same_ignoring_case(&first.column.text, &name.text) =>
                {
                    (
                        "A second watermark on one input".into(),
                        "Keep only the one that the windows use.",
                    )
                }
                _ => {
                    self.unsupported("A second watermark on one input", "Keep one.", name.span);
                    continue;
                }
            };
            // Without it no row is lost, so a script for Feldera, which has these, can still run.
            let message = format!("{what} is ignored: it makes no row late and frees no state.");
            self.report(
                Diagnostic::warning(Code::Unsupported, message).at(name.span).with_hint(hint),
            );
        }
        only
    }

    /// All but the column and the delay.
    fn watermark_clauses(&mut self, watermark: &Watermark, table: &Scope) -> WatermarkStrategy {
        let mut strategy = WatermarkStrategy::default();
        for name in &watermark.per {
            let Some(column) = self.resolve_column(table, None, name) else { continue };
            if same_ignoring_case(&name.text, &watermark.column.text) {
                let message =
                    "Each time would be a partition of its own, so the watermark would never move.";
                let hint =
                    "Name the column that says which partition, shard or device a row is from.";
                self.error(Code::Argument, name.span, message, hint);
            } else if !strategy.per.contains(&column.position) {
                strategy.per.push(column.position);
            }
        }
        if let Some(count) = &watermark.partitions {
            strategy.partitions = self.constant_count(count, 1, Code::Argument, "PARTITIONS");
            if watermark.per.is_empty() {
                let message = "PARTITIONS needs PER, which says what a partition is.";
                let hint = "Write PER (column) before it.";
                self.error(Code::Argument, count.span, message, hint);
            }
        }
        if let Some(idle) = &watermark.idle {
            strategy.idle = self.length_of_time(idle, table, "idle timeout", 1);
        }
        if let Some(allowed) = &watermark.allowed_lateness {
            let allowed = self.length_of_time(allowed, table, "allowed lateness", 0);
            strategy.allowed_lateness = allowed.unwrap_or_default();
        }
        strategy
    }

    /// Adds the node that holds the changes of `from` back.
    #[inline(never)]
    pub(super) fn emit(&mut self, from: NodeId, emit: &Emit, query: Span) -> NodeId {
        let every = emit.every.as_ref();
        let every = every
            .and_then(|it| self.length_of_time(it, &Scope::default(), "interval of EMIT EVERY", 1));
        let policy = EmitPolicy { every, on_time: emit.on_time };
        // A note on rows that are never final is about the whole query.
        let span = if policy == EmitPolicy::FINAL { query } else { emit.span };
        self.add_with_same_columns(from, Relation::Emit { from, policy }, span)
    }

    /// A constant interval of at least `least` microseconds, which is 0 or 1.
    fn length_of_time(
        &mut self,
        expr: &tree::Expr,
        scope: &Scope,
        what: &str,
        least: i64,
    ) -> Option<i64> {
        let length = self.constant_interval(expr, scope, what)?;
        if length < least {
            let (problem, hint) = match least {
                0 => ("can't be negative", "Use zero or more."),
                _ => ("must be positive", "Write an interval such as INTERVAL '5' SECOND."),
            };
            self.error(Code::Interval, expr.span, &format!("The {what} {problem}."), hint);
        }
        Some(length.max(least))
    }
}
