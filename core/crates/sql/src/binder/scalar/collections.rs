//! The operators and calls on arrays, rows and lists that need more than the table of functions knows.

use tumblehop_data::{Shape, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Expr};
use tumblehop_names::{self as names, Indexed};
use tumblehop_plan::{Aggregate, AggregateCall, OverCall, Relation, SortKey};

use crate::binder::context::{AGGREGATE_PLACEHOLDERS, ExprContext, OVER_PLACEHOLDERS};
use crate::binder::literals::literal;
use crate::binder::state::{ALLOCATION_COST, Binder};
use crate::syntax::tree::{self, Call, ExprKind};

/// Whether an operator is for [`Binder::collection_operator`].
#[inline(never)]
pub fn is_bound_apart(name: &str, args: &[tree::Expr]) -> bool {
    let is_parameter = |arg: &tree::Expr| matches!(*arg.kind, ExprKind::Parameter(_));
    match name {
        "=" | "<>" | "IN" if matches!(*args[0].kind, ExprKind::Tuple(_)) => true,
        "IN" => args.iter().skip(1).any(is_parameter),
        "=" | "<>" => quantified_array(name, args).is_some(),
        _ => matches!(name, "ELEMENT_AT" | "->"),
    }
}

/// The array in `x = ANY(array)` or `x <> ALL(array)`.
fn quantified_array<'t>(name: &str, args: &'t [tree::Expr]) -> Option<&'t tree::Expr> {
    let ExprKind::Call(call) = &*args.get(1)?.kind else { return None };
    let is_quantifier = matches!((name, call.name.text.as_str()), ("=", "ANY") | ("<>", "ALL"));
    call.args.first().filter(|_| is_quantifier && call.args.len() == 1)
}

impl Binder<'_> {
    /// It recurses along a path, so the rest is in a frame of its own.
    #[inline(never)]
    pub(super) fn collection_operator(
        &mut self,
        name: &str,
        args: &[tree::Expr],
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        if let (ExprKind::Tuple(values), "=" | "<>" | "IN") = (&*args[0].kind, name) {
            return self.compare_rows(name, values, &args[1..], span, context);
        }
        let value = self.scalar(&args[0], context);
        self.apply_operator(name, value, args, span, context)
    }

    #[inline(never)]
    fn apply_operator(
        &mut self,
        name: &str,
        value: Expr,
        args: &[tree::Expr],
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        if name == "IN" {
            return self.is_in(value, &args[1..], span, context);
        }
        if let Some(array) = quantified_array(name, args) {
            let test = if self.list_parameter(array).is_some() {
                self.is_in(value, core::slice::from_ref(array), span, context)
            } else {
                let array = self.scalar(array, context);
                let array = self.as_array(array, context);
                self.call_giving_way("= ANY", vec![array, value], span, context)
            };
            return if name == "=" { test } else { self.call_function("NOT", vec![test], span) };
        }
        // In ksqlDB, `address->city` is a field of a struct.
        let field = args[1]
            .as_name()
            .filter(|_| name == "->" && matches!(value.ty.shape(), Some(Shape::Row(_))));
        let key = match field {
            Some(field) => literal(Value::Varchar(field.text.clone()), field.span),
            None => self.scalar(&args[1], context),
        };
        if name == "->" && field.is_none() {
            return self.call_giving_way(name, vec![value, key], span, context);
        }
        self.element_at(value, key, span, context)
    }

    /// `(a, b) = (c, d)`, or `IN` a list of such rows, as the comparisons of their values.
    #[inline(never)]
    fn compare_rows(
        &mut self,
        name: &str,
        values: &[tree::Expr],
        rows: &[tree::Expr],
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        let (values, mut matches) = (self.scalars(values, context), Vec::new());
        for row in rows {
            let others = match &*row.kind {
                ExprKind::Tuple(others) if others.len() == values.len() && !values.is_empty() => {
                    others
                }
                _ => {
                    let message =
                        "This must be a row of as many values as the one that it is compared with.";
                    self.error(Code::Type, row.span, message, "Write (a, b) = (1, 2).");
                    continue;
                }
            };
            let mut equalities = Vec::new();
            for (value, other) in values.iter().zip(others) {
                let pair = vec![self.copy_expr(value, other.span), self.scalar(other, context)];
                equalities.push(self.call_giving_way("=", pair, other.span, context));
            }
            matches.push(self.call_function("AND", equalities, row.span));
        }
        let test = match matches.len() {
            0 | 1 => matches.pop().unwrap_or_else(|| literal(Value::Null, span)),
            _ => self.call_function("OR", matches, span),
        };
        if name == "<>" { self.call_function("NOT", vec![test], span) } else { test }
    }

    /// A parameter that is a list stands for its elements, of which there may be none.
    fn is_in(
        &mut self,
        value: Expr,
        list: &[tree::Expr],
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        let mut args = vec![value];
        for item in list {
            match self.list_parameter(item) {
                Some(json) => args.append(&mut self.list_elements(&json, item.span)),
                None => args.push(self.scalar(item, context)),
            }
        }
        if args.len() == 1 {
            return literal(Value::Boolean(false), span);
        }
        self.call_giving_way("IN", args, span, context)
    }

    fn list_parameter(&self, written: &tree::Expr) -> Option<String> {
        let (ExprKind::Parameter(name), params) = (&*written.kind, &self.environment.params) else {
            return None;
        };
        let position =
            names::find(&name.text, params.iter().map(|(name, _)| name.as_str())).position()?;
        if let Value::Nested(json) = &params[position].1 { Some(json.clone()) } else { None }
    }

    pub(in crate::binder) fn list_elements(&mut self, json: &str, span: Span) -> Vec<Expr> {
        if !self.charge(json.len() + expr::json::parts(json).count() * ALLOCATION_COST, span) {
            return Vec::new();
        }
        let Some(elements) = expr::list_elements(json) else {
            let message = "This parameter is not a list of text, numbers, booleans or NULLs.";
            self.error(
                Code::Argument,
                span,
                message,
                "Pass anything else as JSON text, and CAST it.",
            );
            return Vec::new();
        };
        elements.into_iter().map(|element| literal(element, span)).collect()
    }

    /// A call of a scalar function, whose arguments are bound.
    #[inline(never)]
    pub(in crate::binder) fn scalar_call(
        &mut self,
        call: &Call,
        mut args: Vec<Expr>,
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        let name = call.name.text.as_str();
        match (name, args.len()) {
            ("ROW" | "STRUCT", 1..) => return self.row(&call.args, args, span),
            ("ELEMENT_AT", 2) => {
                let (key, value) = (args.remove(1), args.remove(0));
                return self.element_at(value, key, span, context);
            }
            ("CARDINALITY" | "ARRAY_LENGTH", 1) if args[0].ty == Type::Varchar => {
                let json = args.remove(0);
                args.push(self.follow(json, "", Type::array(Type::Varchar), span));
            }
            ("ARRAY_CONTAINS", 2) => {
                let array = self.as_array(args.remove(0), context);
                args.insert(0, array);
            }
            _ => {}
        }
        self.call_giving_way(name, args, span, context)
    }

    fn row(&mut self, written: &[tree::Expr], values: Vec<Expr>, span: Span) -> Expr {
        let mut names = Indexed::<String>::default();
        for (written, position) in written.iter().zip(1..) {
            names.push(match &*written.kind {
                ExprKind::Column { name, .. } => name.text.clone(),
                _ => format!("f{position}"),
            });
        }
        let fields = names::distinct(&names).into_iter().zip(values).collect();
        self.report_or_null(expr::row(fields, span), span)
    }

    /// The array of an `ARRAY_AGG`, from the placeholder for the JSON of its elements.
    pub(in crate::binder) fn collected_array(
        &mut self,
        elements: Expr,
        call: &Call,
        context: &ExprContext,
    ) -> Expr {
        let argument = elements.as_column().and_then(|position| {
            match position.checked_sub(OVER_PLACEHOLDERS) {
                Some(over) => context.overs.get(over)?.call.value(),
                None => context
                    .aggregates
                    .get(position.checked_sub(AGGREGATE_PLACEHOLDERS)?)?
                    .call
                    .argument
                    .as_ref(),
            }
        });
        let Some((_, [element])) = argument.and_then(Expr::as_call) else { return elements };
        let (span, key) = (elements.span, call.order.first());
        let descending = key.is_some_and(|key| key.descending);
        let direction = [descending, key.and_then(|key| key.nulls_first).unwrap_or(descending)];
        let ty = Shape::Array(element.ty).into_type().map_err(|error| error.at(span));
        self.report_or_null(
            ty.map(|ty| expr::array_of_json(elements, ty, call.distinct.then_some(direction))),
            span,
        )
    }

    /// Reports where nested values would be sorted, which would go by their JSON.
    pub(in crate::binder) fn check_nested_orders(&mut self) {
        let mut sorted: Vec<&Expr> = Vec::new();
        for node in &self.bound.plan.nodes {
            let (order, calls): (&[SortKey], Vec<&AggregateCall>) = match &node.relation {
                Relation::Sort { order, .. } => (order, Vec::new()),
                Relation::Aggregate { calls, .. } => (&[], calls.iter().collect()),
                Relation::Over { order, calls, .. } => {
                    let aggregates = calls.iter().filter_map(|call| match call {
                        OverCall::Aggregate(call, _) => Some(&**call),
                        _ => None,
                    });
                    (order, aggregates.collect())
                }
                _ => continue,
            };
            sorted.extend(
                order.iter().chain(calls.iter().flat_map(|call| &call.order)).map(|key| &key.expr),
            );
            let sorts = |call: &&&AggregateCall| {
                matches!(
                    call.function,
                    Aggregate::Min | Aggregate::Max | Aggregate::Percentile { .. }
                )
            };
            sorted.extend(calls.iter().filter(sorts).filter_map(|call| call.argument.as_ref()));
        }
        if let Some(span) = sorted.iter().find(|expr| expr.ty.is_nested()).map(|expr| expr.span) {
            self.report(expr::unordered_error(span));
        }
    }
}
