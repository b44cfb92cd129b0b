//! What schema inference has found about the values that an expression takes from the inputs.

use tumblehop_data::Type;
use tumblehop_data::path::{self, Role, Step};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Expr};
use tumblehop_plan::{NodeId, paths};

use crate::binder::context::{AGGREGATE_PLACEHOLDERS, ExprContext, OVER_PLACEHOLDERS};
use crate::binder::state::{ALLOCATION_COST, Binder};

/// A way to read a value other than as its inferred type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Number,
    Time,
    Text,
}

impl Binder<'_> {
    fn origins(&mut self, node: NodeId, value: &Expr, steps: &str) -> Option<Vec<(usize, String)>> {
        let (mut work, outer) =
            (0, &|column| self.outer_value(column).map(|(node, value)| (node, value.clone())));
        let origins = paths::origins(&self.bound.plan, node, value, steps, outer, &mut work)
            .filter(|_| self.budget > 0);
        self.charge(work * ALLOCATION_COST / 10, value.span);
        Some(origins?.into_iter().map(|(input, name)| (input, path::plain(&name))).collect())
    }

    /// The type that an undeclared input's schema has for a path, or for a fact about one.
    fn inferred_type(&self, input: usize, name: &str, role: Option<Role>) -> Option<Type> {
        let position = (input + self.environment.undeclared.len())
            .checked_sub(self.bound.plan.inputs.len())?;
        let schema = self.environment.inferred.get(position)?;
        let name = role.map_or_else(|| name.into(), |role| path::join(name, Step::Role(role)));
        Some(schema[schema.exactly(&name)?].ty)
    }

    fn root_type(&self, input: usize, name: &str) -> Option<Type> {
        let columns = &self.bound.plan.inputs[input].columns;
        columns.iter().find(|column| column.name == path::split(name).0).map(|column| column.ty)
    }

    /// The type of what `steps` lead to from `value`, and whether the data spells them in other
    /// letter cases. `None` unless it comes from undeclared inputs, which this asks to infer it.
    pub(super) fn inferred_path(
        &mut self,
        value: &Expr,
        steps: &str,
        context: &ExprContext,
    ) -> Option<(Type, bool)> {
        let picked = picked_value(value, context).unwrap_or_else(|| value.clone());
        let origins = self.origins(rows_of(context)?, &picked, steps)?;
        if origins.iter().any(|(input, _)| self.is_declared(*input)) {
            return None;
        }
        let (mut common, mut is_other_case) = (Type::Null, false);
        for origin in origins {
            let (input, name) = (origin.0, &origin.1);
            let unknown =
                self.root_type(input, name).filter(|&ty| ty == Type::Null).unwrap_or(Type::Varchar);
            let ty = self.inferred_type(input, name, None).unwrap_or(unknown);
            common = expr::common_type(common, ty).unwrap_or(Type::Varchar);
            is_other_case |= self.inferred_type(input, name, Some(Role::OtherCase)).is_some();
            if self.charge(self.bound.named_paths.len(), value.span)
                && !self.bound.named_paths.contains(&origin)
            {
                self.bound.named_paths.push(origin);
            }
        }
        Some((common, is_other_case))
    }

    /// Asks the caller to read as times the inferred paths that `time` comes from, as it does
    /// columns. Returns whether there are any.
    pub(in crate::binder) fn want_path_as_time(&mut self, node: NodeId, time: &Expr) -> bool {
        let mut is_inferred = false;
        for (input, name) in self.origins(node, time, "").unwrap_or_default() {
            if self.inferred_type(input, &name, None).is_some() {
                is_inferred = true;
                if !matches!(time.ty, Type::Timestamp | Type::Null) {
                    self.bound
                        .wanted_as_time
                        .push((self.bound.plan.inputs[input].name.clone(), name));
                }
            }
        }
        is_inferred
    }

    /// The type that a column or path has when it is read in this way, if all its values allow that.
    pub(super) fn type_when_read(
        &mut self,
        value: &Expr,
        reading: Reading,
        context: &ExprContext,
    ) -> Option<Type> {
        let wanted = match reading {
            Reading::Number if !value.ty.is_number() => Type::Double,
            Reading::Time if value.ty != Type::Timestamp => Type::Timestamp,
            Reading::Text if value.ty != Type::Varchar => Type::Varchar,
            _ => return None,
        };
        if matches!(value.ty, Type::Null | Type::Nested(_)) {
            return None;
        }
        // Nothing is known of a path into JSON that was not inferred, so the script is believed.
        let Some(origins) = rows_of(context).and_then(|node| self.origins(node, value, "")) else {
            return expr::as_path(value)
                .filter(|(start, _)| start.ty == Type::Varchar)
                .map(|_| wanted);
        };
        let mut common = Type::Null;
        for (input, name) in origins {
            let fact = |role| self.inferred_type(input, &name, Some(role));
            let is_unknown = path::has_steps(&name)
                && self.inferred_type(input, &name, None).is_none()
                && self.root_type(input, &name) == Some(Type::Varchar);
            let has_unit = self.settings.time_options.epoch_unit.is_some();
            let ty = match reading {
                _ if is_unknown => wanted,
                _ if self.is_declared(input) => return None,
                Reading::Number => fact(Role::SpellsNumbers)?,
                Reading::Time if has_unit && fact(Role::SpellsNumbers).is_some() => wanted,
                Reading::Time => fact(Role::SpellsTimes)?,
                Reading::Text => wanted,
            };
            common = expr::common_type(common, ty)?;
        }
        Some(common)
    }

    /// Text that holds JSON as the array that it spells. Any other value stays as it is.
    pub(in crate::binder) fn as_array(&mut self, value: Expr, context: &ExprContext) -> Expr {
        if value.ty.is_nested() {
            return value;
        }
        let span = value.span;
        let ty = match (self.inferred_path(&value, &path::join("", Step::Each), context), value.ty)
        {
            (_, Type::Null) => return value,
            (Some((element, _)), _) | (None, element @ Type::Varchar) => Type::array(element),
            (None, _) => return value,
        };
        self.follow(value, "", ty, span)
    }
}

/// The node that an expression reads. A computed column is bound before its input has one.
fn rows_of(context: &ExprContext) -> Option<NodeId> {
    (context.clause != "a computed column").then_some(context.scope.node)
}

/// For the placeholder of a call that gives one of its argument's values, such as `LAG`, that argument.
fn picked_value(value: &Expr, context: &ExprContext) -> Option<Expr> {
    let (start, steps) = expr::as_path(value).unwrap_or((value, String::new()));
    let position = start.as_column()?;
    let argument = match position.checked_sub(OVER_PLACEHOLDERS) {
        Some(over) => context.overs.get(over)?.call.value()?,
        None => context
            .aggregates
            .get(position.checked_sub(AGGREGATE_PLACEHOLDERS)?)?
            .call
            .argument
            .as_ref()?,
    };
    let is_picked = argument.ty == start.ty
        && (argument.as_column().is_some() || expr::as_path(argument).is_some());
    is_picked.then(|| expr::follow(argument.clone(), &steps, value.ty, None, value.span))
}
