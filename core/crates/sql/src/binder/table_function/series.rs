//! Binds `GENERATE_SERIES(start, stop [, step])`.

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::{Relation, Series};
use tumblehop_windows::calendar::Unit;

use crate::binder::scope::{BoundRelation, Column, ExtraColumns, Scope, Visibility};
use crate::binder::state::Binder;
use crate::syntax::tree::{self, Argument, ArgumentValue, Name, Source, SourceKind};

pub const NAME: &str = "GENERATE_SERIES";
const COLUMN: &str = "generate_series";
const HINT: &str = "Write GENERATE_SERIES(1, 10 [, 2]), or GENERATE_SERIES(TIMESTAMP '2026-03-01', TIMESTAMP '2026-03-31', INTERVAL '1' DAY).";

pub fn is_series(function: &Name) -> bool {
    function.text.eq_ignore_ascii_case(NAME)
}

/// The values that `step` leads to from `first`, up to and including `last`. As in PostgreSQL, each
/// follows from the one before, so a series of months that meets a short one stays on that day.
fn count(first: i64, last: i64, step: Unit) -> u128 {
    let Unit::Fixed(step) = step else {
        let is_rising = step.length_range()[0] > 0;
        let times = core::iter::successors(Some(first), |&time| step.add(time, 1));
        let is_within = |time: &i64| if is_rising { *time <= last } else { *time >= last };
        return times.take_while(is_within).count() as u128;
    };
    if first != last && (first < last) != (step > 0) {
        return 0;
    }
    u128::from(first.abs_diff(last) / step.unsigned_abs()) + 1
}

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn generate_series(&mut self, arguments: &[Argument], span: Span) -> Scope {
        let Some((series, ty)) = self.series(arguments, span) else {
            return self.error_scope(COLUMN, span);
        };
        let node = self.add_node(Relation::Series(series), vec![Field::new(COLUMN, ty)], span);
        self.scope(BoundRelation { node, extra_columns: ExtraColumns::None }, COLUMN, span)
    }

    /// As in PostgreSQL, an alias without a list of columns names the column too. DuckDB's name for
    /// it still works.
    pub(in crate::binder) fn name_series_by_alias(scope: &mut Scope, source: &Source) {
        if let (SourceKind::Function(function, _), Some(alias)) = (&source.kind, &source.alias)
            && is_series(function)
            && !alias.name.text.eq_ignore_ascii_case(COLUMN)
            && let Some(column) = scope.columns.first().cloned()
        {
            let named = Column { name: alias.name.text.clone(), ..column.clone() };
            let hidden = Column { visibility: Visibility::HiddenFromStar, ..column };
            scope.columns = vec![named, hidden].into();
        }
    }

    fn series(&mut self, arguments: &[Argument], span: Span) -> Option<(Series, Type)> {
        let positional = arguments.iter().map(|argument| match &argument.value {
            ArgumentValue::Value(value) if argument.name.is_none() => Some(value),
            _ => None,
        });
        let written: Vec<&tree::Expr> = positional.collect::<Option<_>>().unwrap_or_default();
        if !(2..=3).contains(&written.len()) {
            let message =
                "GENERATE_SERIES takes a start, a stop and a step: constants, without names.";
            self.error(Code::Argument, span, message, HINT);
            return None;
        }
        let (ty, [first, last], step) = self.series_arguments(&written, span)?;
        let (Some(first), Some(last), Some(step)) = (first, last, step) else {
            return Some((Series { first: 0, step: Unit::Fixed(1), count: 0 }, ty));
        };
        if step.length_range()[0] == 0 {
            let hint = "Give a positive step, or a negative one to count down.";
            self.error(Code::Argument, written[2].span, "The step can't be zero.", hint);
            return None;
        }
        let (count, limits) = (count(first, last, step), self.environment.limits);
        if count > limits.result_rows.into() {
            let limit = limits.result_rows;
            let message = format!("The series has more rows than the limit of {limit}.");
            let advice = "Use a longer step or a shorter range";
            self.report(limits.exceeded(Setting::ResultRows, message, advice).at(span));
            return None;
        }
        Some((Series { first, step, count: count as u64 }, ty))
    }

    /// The type, the start and stop, and the step. A NULL is `None`.
    fn series_arguments(
        &mut self,
        written: &[&tree::Expr],
        span: Span,
    ) -> Option<(Type, [Option<i64>; 2], Option<Unit>)> {
        let (scope, errors_before) = (&Scope::default(), self.error_count);
        let bound = written.iter().map(|expr| self.scalar_without_errors(expr, scope, NAME));
        let mut bound = bound.collect::<Option<Vec<_>>>()?;
        let is_time = |ty| matches!(ty, Type::Timestamp | Type::Date | Type::Varchar);
        let (ty, mut step) = if bound[..2].iter().any(|expr| is_time(expr.ty))
            || bound.get(2).is_some_and(|step| matches!(step.ty, Type::Interval | Type::Months))
        {
            if let Some(other) = bound[..2].iter().find(|it| !is_time(it.ty) && it.ty != Type::Null)
            {
                let message = format!("A series of times can't start or stop at a {}.", other.ty);
                self.error(Code::Type, other.span, &message, HINT);
                return None;
            }
            let Some(step) = written.get(2) else {
                self.error(Code::Argument, span, "A series of times needs a step.", HINT);
                return None;
            };
            let is_null = bound.pop().is_some_and(|step| step.ty == Type::Null);
            (
                Type::Timestamp,
                if is_null { None } else { Some(self.constant_length(step, scope, "step")?) },
            )
        } else {
            let all = &mut bound.iter_mut().collect::<Vec<_>>();
            let ty = match self.unify(all, "The start, stop and step") {
                _ if self.error_count > errors_before => return None,
                Type::Null => Type::BigInt,
                ty @ (Type::BigInt | Type::Decimal { .. }) => ty,
                other => {
                    let message = format!("There is no series of {other}.");
                    let hint = "Use whole numbers, decimals such as 0.5, timestamps or dates.";
                    self.error(Code::Type, span, &message, hint);
                    return None;
                }
            };
            let scale = if let Type::Decimal { scale, .. } = ty { scale } else { 0 };
            (ty, Some(Unit::Fixed(10_i64.saturating_pow(scale.into()))))
        };
        let mut units = Vec::new();
        for expr in bound {
            let span = expr.span;
            units.push(
                match self.constant_as(expr, ty).map_err(|error| self.report(error)).ok()? {
                    Value::BigInt(units) | Value::Timestamp(units) => Some(units),
                    Value::Decimal { units, scale }
                        if scale <= 18 && i64::try_from(units).is_ok() =>
                    {
                        Some(units as i64)
                    }
                    Value::Null => None,
                    _ => {
                        let message = "A series of decimals can have at most 18 digits.";
                        self.error(
                            Code::Type,
                            span,
                            message,
                            "Multiply a series of whole numbers.",
                        );
                        return None;
                    }
                },
            );
        }
        if let Some(written) = units.get(2) {
            step = written.map(Unit::Fixed);
        }
        Some((ty, [units[0], units[1]], step))
    }
}
