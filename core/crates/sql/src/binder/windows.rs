//! Checks a window's time column and intervals, and adds its node. Table functions in `FROM` and
//! windows in `GROUP BY` both use this.

use tumblehop_data::print::duration;
use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::{NodeId, Relation, Windowing};
use tumblehop_windows::window::{Fixed, Session, positive};

use super::scope::Scope;
use super::signature::WindowKind;
use super::state::Binder;
use crate::TunableKind;
use crate::syntax::tree;

pub const BOUND_NAMES: [&str; 3] = ["window_start", "window_end", "window_time"];

impl Binder<'_> {
    /// Reports a time column that is not a TIMESTAMP. If it comes from an undeclared input, this
    /// also asks the caller, through `wanted_as_time`, to read it as one.
    pub(super) fn check_time(&mut self, node: NodeId, time: &Expr) {
        if matches!(time.ty, Type::Timestamp | Type::Null) {
            return;
        }
        let lineage = time.as_column().map(|column| self.lineage(node, column, time.span));
        let mut is_undeclared = false;
        for (node, column) in lineage.unwrap_or_default() {
            if let Relation::Input(input) = self.bound.plan.nodes[node].relation
                && !self.is_declared(input)
            {
                let input = &self.bound.plan.inputs[input];
                let wanted = (input.name.clone(), input.columns[column].name.clone());
                is_undeclared = true;
                if !self.bound.wanted_as_time.contains(&wanted) {
                    self.bound.wanted_as_time.push(wanted);
                }
            }
        }
        let hint = match time.ty {
            Type::BigInt | Type::Double if is_undeclared => {
                "If it counts from 1970, say in which unit, as in SET epoch_unit = 's'."
            }
            Type::Varchar if is_undeclared => {
                "Times look like 2026-03-04 10:00:00, or 10:00 alone."
            }
            _ => "Declare it as TIMESTAMP, or convert it in a subquery.",
        };
        let message = format!(
            "The time `{}` is {}, but must be TIMESTAMP.",
            self.source_text(time.span),
            time.ty
        );
        self.error(Code::Type, time.span, &message, hint);
    }

    /// The value of each interval, or `None` for one that had an error.
    pub(super) fn window_lengths(
        &mut self,
        kind: WindowKind,
        written: &[&tree::Expr],
        scope: &Scope,
        owner: Span,
    ) -> Vec<Option<i64>> {
        let lengths = written.iter().zip(kind.lengths()).map(|(expr, &(name, role))| {
            let length = self.constant_interval(expr, scope, name)?;
            self.record_tunable(role, expr, owner);
            if role == TunableKind::Offset {
                return Some(length);
            }
            positive(name, length).map_err(|error| self.report(error.at(expr.span))).ok()
        });
        lengths.collect()
    }

    pub(super) fn windowing(
        &mut self,
        kind: WindowKind,
        written: &[&tree::Expr],
        lengths: &[Option<i64>],
        span: Span,
    ) -> Option<Windowing> {
        let lengths: Vec<i64> = lengths.iter().copied().collect::<Option<_>>()?;
        let (fixed, offset) = match (kind, &lengths[..]) {
            (WindowKind::Tumble, [size, offset @ ..]) => (Fixed::tumble(*size), offset),
            (WindowKind::Hop, [slide, size, offset @ ..]) => (Fixed::hop(*slide, *size), offset),
            (WindowKind::Cumulate, [step, size, offset @ ..]) => {
                (Fixed::cumulate(*step, *size), offset)
            }
            (WindowKind::Tumble | WindowKind::Hop | WindowKind::Cumulate, _) => return None,
            (WindowKind::Session, lengths) => {
                let session = Session::new(*lengths.first()?).ok()?;
                return Some(Windowing::Session(if self.settings.flink {
                    session.inclusive()
                } else {
                    session
                }));
            }
        };
        let place = written.get(1).map_or(span, |size| written[0].span.to(size.span));
        let fixed = fixed.map_err(|error| self.report(error.at(place))).ok()?;
        let (most, limit) =
            (fixed.most_windows().unsigned_abs(), self.environment.limits.windows_per_row);
        if most > limit {
            let message = format!("Each row would be in {most} windows, and the limit is {limit}.");
            let advice = "Let the windows start less often";
            self.report(
                self.environment.limits.exceeded(Setting::WindowsPerRow, message, advice).at(place),
            );
        } else if fixed.step() > fixed.size() {
            let (slide, size) = (duration(fixed.step()), duration(fixed.size()));
            let message = format!(
                "The slide ({slide}) is longer than the size ({size}), so rows that fall between windows are left out."
            );
            let warning = Diagnostic::warning(Code::Interval, message).at(place);
            self.report(
                warning.with_hint("The slide comes first, then the size. Were they swapped?"),
            );
        }
        Some(Windowing::Fixed(fixed.offset(offset.first().copied().unwrap_or(0))))
    }

    /// After an error the node still has its columns, so that the rest can be checked.
    pub(super) fn add_window(
        &mut self,
        from: NodeId,
        time: Option<usize>,
        windowing: Option<Windowing>,
        keys: Vec<usize>,
        span: Span,
    ) -> NodeId {
        let mut columns = self.columns(from).to_vec();
        columns.extend(BOUND_NAMES.map(|name| Field::new(name, Type::Timestamp)));
        let relation = match (time, windowing) {
            (Some(time), Some(windowing)) => Relation::Window { from, time, windowing, keys },
            _ => Relation::Values(Vec::new()),
        };
        self.add_node(relation, columns, span)
    }
}
