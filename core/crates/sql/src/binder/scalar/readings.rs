//! An inferred type gives way to the script. Where a call can't take a value as its inferred type,
//! that one use reads it as the numbers or times that its text spells, or as that text.

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Expr};
use tumblehop_names::keywords::is_among;
use tumblehop_plan::{Aggregate, AggregateCall, OverCall};

use super::Reading;
use crate::binder::context::{
    AGGREGATE_PLACEHOLDERS, BoundAggregate, BoundOverCall, ExprContext, OUTER_PLACEHOLDERS,
    OVER_PLACEHOLDERS,
};
use crate::binder::literals::null;
use crate::binder::state::Binder;

const READINGS: [Reading; 3] = [Reading::Number, Reading::Time, Reading::Text];

/// How many calls such as `CASE` a reading goes through, and how many arguments are tried singly.
const MAX_TRIES: usize = 8;

/// One attempt to read a value in another way.
#[derive(Clone, Copy)]
struct Attempt {
    reading: Reading,
    /// Only the type is wanted, so no aggregate may be added to the query.
    is_trial: bool,
    depth: usize,
}

/// What has the same type in a call, and is cheap to copy.
fn stand_in(arg: &Expr) -> Expr {
    if arg.as_literal().is_some() { arg.clone() } else { Expr::column(0, arg.ty, arg.span) }
}

impl Binder<'_> {
    #[inline(never)]
    pub(in crate::binder) fn call_giving_way(
        &mut self,
        name: &str,
        mut args: Vec<Expr>,
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        let is_inferred = !self.environment.undeclared.is_empty();
        let may_give_way =
            |arg: &Expr| arg.as_literal().is_none() && (is_inferred || arg.ty == Type::Varchar);
        let is_routine = is_among(name, "AND OR NOT")
            || (is_among(name, "+ - * / = <> < <= > >=")
                && args.iter().all(|arg| arg.ty.is_number()));
        if !is_routine
            && args.iter().any(may_give_way)
            && self.has_type_error(name, args.iter().map(stand_in).collect())
        {
            self.give_way(name, &mut args, context);
        }
        self.call_function(name, args, span)
    }

    fn has_type_error(&self, name: &str, args: Vec<Expr>) -> bool {
        let call = expr::call_with_settings(name, args, Span::default(), self.script_settings());
        call.is_err_and(|error| error.code() == Code::Type)
    }

    /// Changes the fewest arguments with which the call can be made, if any do.
    fn give_way(&mut self, name: &str, args: &mut [Expr], context: &mut ExprContext) {
        for reading in READINGS {
            if reading == Reading::Text && compares_by_mistake(name, args) {
                return;
            }
            let mut others = Vec::new();
            for (at, arg) in args.iter().enumerate() {
                others.extend(
                    self.attempt(arg, Attempt { reading, is_trial: true, depth: 0 }, context)
                        .map(|it| (at, it.ty)),
                );
            }
            // Two values of different types do not become comparable by both being text.
            let together = (others.len() > 1
                && !(reading == Reading::Text && is_among(name, "= <>")))
            .then_some(&others[..]);
            for changes in others.chunks(1).take(MAX_TRIES).chain(together) {
                let mut trial: Vec<Expr> = args.iter().map(stand_in).collect();
                changes.iter().for_each(|&(at, ty)| trial[at].ty = ty);
                if !self.has_type_error(name, trial) {
                    for &(at, _) in changes {
                        if let Some(read) = self.read_as(&args[at], reading, context) {
                            args[at] = read;
                        }
                    }
                    return;
                }
            }
        }
    }

    #[inline(never)]
    pub(super) fn cast_giving_way(
        &mut self,
        mut value: Expr,
        ty: Type,
        is_try: bool,
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        let can_cast = |value: &Expr| expr::cast(Expr::column(0, value.ty, span), ty, span).is_ok();
        if ty != Type::Null && !can_cast(&value) {
            let wanted = match ty {
                Type::Timestamp | Type::Date => Reading::Time,
                _ if ty.is_number() => Reading::Number,
                _ => Reading::Text,
            };
            let read = self.read_as(&value, wanted, context).filter(|_| ty != Type::Interval);
            value = read.unwrap_or(value);
        }
        match self.settings.time_options.epoch_unit {
            Some(unit)
                if value.ty == Type::Varchar
                    && ty.has_leaf(|ty| matches!(ty, Type::Timestamp | Type::Date)) =>
            {
                expr::cast_as_data(value, ty, unit, is_try, span)
            }
            _ => self.explicit_cast(value, ty, is_try, span),
        }
    }

    /// `value` read in another way. `None` if its type is not inferred, or its values rule that out.
    pub(in crate::binder) fn read_as(
        &mut self,
        value: &Expr,
        reading: Reading,
        context: &mut ExprContext,
    ) -> Option<Expr> {
        self.attempt(value, Attempt { reading, is_trial: false, depth: 0 }, context)
    }

    fn attempt(
        &mut self,
        value: &Expr,
        attempt: Attempt,
        context: &mut ExprContext,
    ) -> Option<Expr> {
        if attempt.depth == MAX_TRIES || !self.charge(1, value.span) {
            return None;
        }
        let inner = Attempt { depth: attempt.depth + 1, ..attempt };
        match (value.as_column(), value.as_call()) {
            (Some(position @ OVER_PLACEHOLDERS..OUTER_PLACEHOLDERS), _) => {
                self.attempt_over(position - OVER_PLACEHOLDERS, inner, context)
            }
            (Some(position @ AGGREGATE_PLACEHOLDERS..OVER_PLACEHOLDERS), _) => {
                let BoundAggregate { call, column, .. } =
                    context.aggregates.get(position - AGGREGATE_PLACEHOLDERS)?;
                let name = column.name.clone();
                let (call, ty) = self.attempt_aggregate(call.clone(), inner, context)?;
                let aggregate =
                    BoundAggregate { call, column: Field::new(name, ty), is_type_pending: false };
                Some(if attempt.is_trial {
                    Expr::column(0, ty, value.span)
                } else {
                    context.register_aggregate(aggregate, value.span)
                })
            }
            (_, Some((name @ ("CASE" | "IF" | "COALESCE" | "NULLIF"), args))) => {
                let mut read = Vec::new();
                for (at, arg) in args.iter().enumerate() {
                    let is_condition =
                        matches!(name, "CASE" | "IF") && at % 2 == 0 && at + 1 < args.len();
                    read.push(match arg.as_literal() {
                        Some(Value::Null) => null(arg.span),
                        _ if is_condition || arg.as_text().is_some() => {
                            self.copy_expr(arg, arg.span)
                        }
                        _ => self.attempt(arg, inner, context)?,
                    });
                }
                expr::call_with_settings(name, read, value.span, self.script_settings()).ok()
            }
            _ => {
                let ty = self.type_when_read(value, attempt.reading, context)?;
                let start = self.copy_expr(value, value.span);
                Some(self.follow(start, "", ty, value.span))
            }
        }
    }

    /// In `MAX(price) - MIN(price)` it is the prices that are read as numbers, not the greatest text.
    fn attempt_aggregate(
        &mut self,
        call: AggregateCall,
        attempt: Attempt,
        context: &mut ExprContext,
    ) -> Option<(AggregateCall, Type)> {
        if !matches!(
            call.function,
            Aggregate::Min | Aggregate::Max | Aggregate::First | Aggregate::Last
        ) {
            return None;
        }
        let argument = self.attempt(call.argument.as_ref()?, attempt, context)?;
        let ty = argument.ty;
        match attempt.reading {
            Reading::Text => Some((call.picking(argument)?, ty)),
            _ => Some((AggregateCall { argument: Some(argument), ..call }, ty)),
        }
    }

    fn attempt_over(
        &mut self,
        position: usize,
        attempt: Attempt,
        context: &mut ExprContext,
    ) -> Option<Expr> {
        let BoundOverCall { partition, order, call, column, span } = context.overs.get(position)?;
        let (partition, order, mut call, name, span) =
            (partition.clone(), order.clone(), call.clone(), column.name.clone(), *span);
        let ty = match &mut call {
            OverCall::Aggregate(aggregate, _) => {
                let ty;
                (**aggregate, ty) =
                    self.attempt_aggregate((**aggregate).clone(), attempt, context)?;
                ty
            }
            OverCall::LagOrLead { value, default, .. } => {
                *value = self.attempt(value, attempt, context)?;
                *default = match default.as_literal() {
                    Some(_) => expr::cast(default.clone(), value.ty, default.span).ok()?,
                    None => {
                        self.attempt(default, attempt, context).filter(|it| it.ty == value.ty)?
                    }
                };
                value.ty
            }
            OverCall::NthValue { value, .. } => {
                *value = self.attempt(value, attempt, context)?;
                value.ty
            }
            _ => return None,
        };
        let over = BoundOverCall { partition, order, call, column: Field::new(name, ty), span };
        Some(if attempt.is_trial {
            Expr::column(0, ty, span)
        } else {
            context.register_over_call(over)
        })
    }
}

/// Whether comparing as text would hide a mistake: `price > 'ten'`, or `ts = '2026-02-30'`.
fn compares_by_mistake(name: &str, args: &[Expr]) -> bool {
    let is_misspelt_time = |arg: &Expr| {
        arg.as_text().is_some_and(|text| text.starts_with(|c: char| c.is_ascii_digit()))
    };
    is_among(name, "< <= > >= BETWEEN GREATEST LEAST")
        || (is_among(name, "= <> IN")
            && args.iter().any(|arg| arg.ty == Type::Timestamp)
            && args.iter().any(is_misspelt_time))
}
