//! Binds paths into nested values: `a.b`, `a['b']` and `a[1]`.
//!
//! Each step is a call of its own, so that `a.b.c` is seen to follow from a group key `a.b`.

use tumblehop_data::path::{self, Step};
use tumblehop_data::{Field, Shape, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Expr};
use tumblehop_names::{self as names, Found};
use tumblehop_plan::NodeId;

use crate::binder::context::ExprContext;
use crate::binder::literals::{literal, null};
use crate::binder::scope::{ExtraColumns, Scope};
use crate::binder::state::Binder;
use crate::syntax::tree::{self, ExprKind, Name};

/// The most steps of one path, which is also how deep JSON may nest.
const MAX_STEPS: usize = 200;

impl Binder<'_> {
    /// The path that these names with dots between them are. `None` if the last two are a table and
    /// its column, or were meant to be.
    #[inline(never)]
    pub(super) fn dotted_path(
        &mut self,
        outer: &[Name],
        table: &Name,
        name: &Name,
        context: &mut ExprContext,
    ) -> Option<Expr> {
        let scope = context.scope;
        let find_table = |name: &Name| {
            let known = || scope.tables.iter().map(|(known, _)| known.as_str());
            known()
                .find(|known| *known == name.text)
                .or_else(|| known().find(|known| names::same_ignoring_case(known, &name.text)))
        };
        let qualifier = find_table(table);
        if qualifier.is_some() && !matches!(scope.find(qualifier, &name.text), Err(Found::None)) {
            return None;
        }
        let all: Vec<&Name> = outer.iter().chain([table, name]).collect();
        self.charge(all.len() * scope.tables.len(), name.span);
        let is_column = !matches!(scope.find(None, &all[0].text), Err(Found::None))
            || context.alias(&all[0].text).is_some();
        // An alias of `UNNEST` may be both a table and its one column.
        let is_table_of_next = |at: usize| match find_table(&outer[at]) {
            Some(table) => at > 0 || !is_column || scope.find(Some(table), &all[1].text).is_ok(),
            None => false,
        };
        let (table, column) = match (0..outer.len()).find(|&at| is_table_of_next(at)) {
            Some(at) => (Some(all[at]), at + 1),
            None if is_column => (None, 0),
            None if qualifier.is_none()
                && matches!(scope.extra_columns(None), ExtraColumns::OfEmptyInput(_)) =>
            {
                (None, 0)
            }
            None => return None,
        };
        let start = all[0].span;
        let mut value = self.name(&[], table, all[column], start.to(all[column].span), context);
        for name in &all[column + 1..] {
            let key = literal(Value::Varchar(name.text.clone()), name.span);
            value = self.element_at(value, key, start.to(name.span), context);
        }
        Some(value)
    }

    /// `value[key]`, or `value.key`.
    #[inline(never)]
    pub(super) fn element_at(
        &mut self,
        value: Expr,
        key: Expr,
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        let constant = self.constant(&key);
        let step = match &constant {
            Some(Value::Varchar(name)) => Some(Step::Key(name)),
            Some(Value::BigInt(index)) => Some(Step::Index(usize::try_from(*index).unwrap_or(0))),
            _ => None,
        };
        if expr::as_path(&value).is_some_and(|(_, steps)| path::steps(&steps).count() >= MAX_STEPS)
        {
            self.error(
                Code::Limit,
                span,
                "The path is longer than the limit of 200 steps.",
                "No data nests so deep.",
            );
            return null(span);
        }
        let (step, ty) = match (value.ty.shape(), step) {
            (Some(Shape::Row(fields)), _) => match self.field(fields, step, key.span) {
                Some(found) => found,
                None => return null(span),
            },
            (Some(&Shape::Array(ty)), Some(step @ Step::Index(_)))
            | (Some(&Shape::Map(Type::Varchar, ty)), Some(step @ Step::Key(_))) => (step, ty),
            (None, Some(step)) => return self.step_into_json(value, step, span, context),
            (None, None) if key.ty == Type::Varchar && value.ty == Type::Varchar => {
                let ty = Shape::Map(Type::Varchar, Type::Varchar).into_type().unwrap_or(Type::Null);
                let map = self.follow(value, "", ty, span);
                return self.call_function("ELEMENT_AT", vec![map, key], span);
            }
            _ => {
                let value = self.as_array(value, context);
                return self.call_giving_way("ELEMENT_AT", vec![value, key], span, context);
            }
        };
        self.follow(value, &path::join("", step), ty, span)
    }

    pub(in crate::binder) fn follow(
        &mut self,
        value: Expr,
        steps: &str,
        ty: Type,
        span: Span,
    ) -> Expr {
        self.bound.has_paths = true;
        expr::follow(value, steps, ty, self.settings.time_options.epoch_unit, span)
    }

    /// The step to a row's field, by its name or position, and its type.
    fn field(
        &mut self,
        fields: &'static [Field],
        step: Option<Step>,
        span: Span,
    ) -> Option<(Step<'static>, Type)> {
        self.charge(fields.len(), span);
        let known: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        let found = match step {
            Some(Step::Key(name)) => names::find(name, known.iter().copied()).position(),
            Some(Step::Index(index)) => {
                index.checked_sub(1).filter(|&position| position < fields.len())
            }
            _ => None,
        };
        let Some(position) = found else {
            let hint = format!("The row's fields are {:.200}.", known.join(", "));
            let name =
                Name { text: self.source_text(span).trim_matches(['\'', '"', '`']).into(), span };
            self.report_unknown_name(Code::UnknownColumn, "field", &name, &known, &hint);
            return None;
        };
        Some((step_to_field(fields, position), fields[position].ty))
    }

    /// A step into text that holds JSON, or into a column that has no declared type.
    fn step_into_json(
        &mut self,
        value: Expr,
        step: Step,
        span: Span,
        context: &ExprContext,
    ) -> Expr {
        let steps = path::join("", step);
        match (self.inferred_path(&value, &steps, context), value.ty) {
            (Some((ty, true)), _) => self.follow(value, &path::in_any_case(&steps), ty, span),
            (Some((ty, false)), _) | (None, ty @ (Type::Varchar | Type::Null)) => {
                self.follow(value, &steps, ty, span)
            }
            (None, ty) => {
                let message = format!(
                    "`{}` is {ty}, which has no fields or elements.",
                    self.source_text(value.span)
                );
                self.error(
                    Code::Type,
                    span,
                    &message,
                    "Declare it as a ROW, MAP or ARRAY, or as VARCHAR for JSON.",
                );
                null(span)
            }
        }
    }

    /// The position in `node` of a column or path that a `DESCRIPTOR`, `PER` or `PARTITION BY`
    /// names. For a path, `node` becomes one that has it after the scope's columns.
    pub(in crate::binder) fn column_for(
        &mut self,
        scope: &Scope,
        node: &mut NodeId,
        written: &tree::Expr,
        is_time: bool,
    ) -> Option<usize> {
        if !is_path_or_column(written) || written.as_name().is_some() {
            return self.named_column(scope, written);
        }
        let context = &mut ExprContext::new(scope, "a list of columns");
        let mut value = self.scalar(written, context);
        if is_time && value.as_column().is_none() && !self.want_path_as_time(scope.node, &value) {
            value = self.read_as(&value, super::Reading::Time, context).unwrap_or(value);
        }
        if value.as_column().is_some() || value.as_literal().is_some() {
            return value.as_column();
        }
        let mut items = self.identity_projection(*node, written.span);
        items.push((self.source_text(written.span).into(), value));
        *node = self.project(*node, items, written.span);
        Some(self.columns(*node).len() - 1)
    }

    /// The same for several keys, without duplicates.
    pub(in crate::binder) fn columns_for(
        &mut self,
        scope: &Scope,
        node: &mut NodeId,
        written: &[tree::Expr],
    ) -> Vec<usize> {
        let mut positions = Vec::new();
        for key in written {
            let position = self.column_for(scope, node, key, false);
            positions.extend(position.filter(|position| !positions.contains(position)));
        }
        positions
    }
}

pub fn is_path_or_column(written: &tree::Expr) -> bool {
    matches!(*written.kind, ExprKind::Column { .. } | ExprKind::Operator("ELEMENT_AT", _))
}

/// Data may spell a field in any letter case, unless only that tells it from another.
pub fn step_to_field(fields: &[Field], position: usize) -> Step<'_> {
    let name = &fields[position].name;
    let alike = fields.iter().filter(|field| names::same_ignoring_case(&field.name, name));
    if alike.count() > 1 { Step::Key(name) } else { Step::Field(name) }
}
