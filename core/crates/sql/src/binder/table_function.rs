//! TUMBLE, HOP, CUMULATE and SESSION in a `FROM`.

use tumblehop_data::print::duration;
use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::keywords::is_among;
use tumblehop_plan::{NodeId, Relation, Windowing};
use tumblehop_windows::window::{Fixed, Session, positive};

use super::Binder;
use super::scope::{Reach, Rows, Scope};
use super::signature::{WindowKind, names_columns};
use crate::TunableKind;
use crate::syntax::tree::{self, Argument, ArgumentValue, ExprKind, Name};

pub const BOUND_NAMES: [&str; 3] = ["window_start", "window_end", "window_time"];

/// Table functions of other engines.
const OTHER_FUNCTIONS: &str = "EXPLODE FLATTEN GENERATE_SERIES JSON_TABLE JSONB_ARRAY_ELEMENTS \
    ML_PREDICT RANGE READ_CSV READ_CSV_AUTO READ_JSON READ_PARQUET UNNEST VECTOR_SEARCH";

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn table_function(
        &mut self,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Scope {
        let Some(kind) = WindowKind::named(&name.text) else { return self.no_table_function(name) };
        let slots = match kind.arrange(arguments, span) {
            Ok(slots) => slots,
            Err(error) => {
                self.report(error);
                return self.unknown_scope("", span);
            }
        };
        let data = &arguments[0];
        let (scope, partition) = match &data.value {
            ArgumentValue::Table { source, partition } => (self.source(source), &partition[..]),
            _ => (self.bare_table(kind, data), &[][..]),
        };
        self.windowed_scope(kind, &scope, partition, &slots, span)
    }

    /// A table that is named without the word `TABLE`, and so was read as a column.
    #[inline(never)]
    fn bare_table(&mut self, kind: WindowKind, data: &Argument) -> Scope {
        if let ArgumentValue::Value(value) = &data.value
            && let ExprKind::Column { name, .. } = &*value.kind
        {
            return self.named_source(name, &mut false);
        }
        self.report(kind.wrong(data.span, "DATA must be a table or a subquery.".into()));
        self.unknown_scope("", data.span)
    }

    #[inline(never)]
    fn no_table_function(&mut self, name: &Name) -> Scope {
        if is_among(&name.text, OTHER_FUNCTIONS) {
            self.unsupported(
                &format!("The table function {}", name.text.to_ascii_uppercase()),
                "",
                name.span,
            );
        } else if !self.is_unreadable(name) {
            self.unknown(
                Code::UnknownFunction,
                "table function",
                name,
                &WindowKind::ALL.map(WindowKind::name),
                "",
            );
        }
        self.unknown_scope("", name.span)
    }

    #[inline(never)]
    fn windowed_scope(
        &mut self,
        kind: WindowKind,
        data: &Scope,
        partition: &[tree::Expr],
        slots: &[Option<&Argument>],
        span: Span,
    ) -> Scope {
        let rows = self.starred(data, span);
        let table = if let [(name, _)] = &data.tables[..] { name.as_str() } else { "" };
        let data = &self.scope(rows, table, span);

        let time = slots[1].and_then(|argument| self.timecol(kind, data, argument));
        let (key, lengths) =
            if kind == WindowKind::Session { (slots[2], &slots[3..]) } else { (None, &slots[2..]) };
        if let Some(first) =
            partition.first().filter(|_| key.is_some() || kind != WindowKind::Session)
        {
            let message = "PARTITION BY is allowed only in a SESSION without a KEY argument.";
            self.report(kind.wrong(first.span, message.into()));
        }
        let keys = key.map_or(partition, |key| self.described(kind, key));
        let keys = self.named_columns(data, keys);
        let mut written = Vec::new();
        for argument in lengths.iter().flatten() {
            match &argument.value {
                ArgumentValue::Value(length) => written.push(length),
                _ => self
                    .report(kind.wrong(argument.span, "This argument must be an interval.".into())),
            }
        }
        let mut windowing = None;
        if written.len() == lengths.iter().flatten().count() {
            let lengths = self.lengths(kind, &written, data, span);
            windowing = self.windowing(kind, &written, &lengths, span);
        }

        let node = self.add_window(rows.node, time, windowing, keys, span);
        let mut scope = self.scope(Rows { node, ..rows }, table, span);
        self.settle_bounds(&mut scope, data, span);
        scope
    }

    /// Decides which of the three new columns can be named, given those that `data` has already.
    fn settle_bounds(&mut self, scope: &mut Scope, data: &Scope, span: Span) {
        let has =
            |name: &str| data.columns.iter().any(|column| column.name.eq_ignore_ascii_case(name));
        if let Some(name) = BOUND_NAMES[..2].iter().find(|name| has(name)) {
            let message = format!("The input already has a column `{name}`.");
            let hint = format!(
                "Rename it in a subquery, as in {name} AS inner_{}.",
                &name["window_".len()..]
            );
            self.error(Code::Argument, span, &message, &hint);
        }
        scope.retain(&|column| column.position < data.columns.len() || !has(&column.name));
        if let Some(time) =
            scope.columns.last_mut().filter(|_| !has(BOUND_NAMES[2]) && !self.settings.flink)
        {
            time.reach = Reach::Named;
        }
    }

    /// The columns in a `DESCRIPTOR`, or the one that is named without it.
    fn described<'t>(&mut self, kind: WindowKind, argument: &'t Argument) -> &'t [tree::Expr] {
        match &argument.value {
            ArgumentValue::Descriptor(columns) if !columns.is_empty() => return columns,
            ArgumentValue::Value(column) if names_columns(argument, true) => {
                return core::slice::from_ref(column);
            }
            _ => self.report(kind.wrong(
                argument.span,
                "This argument must name a column, in DESCRIPTOR(…).".into(),
            )),
        }
        &[]
    }

    fn timecol(&mut self, kind: WindowKind, data: &Scope, argument: &Argument) -> Option<usize> {
        let [column, others @ ..] = self.described(kind, argument) else { return None };
        if !others.is_empty() {
            self.report(kind.wrong(
                argument.span,
                "The time argument (TIMECOL) must be exactly one column.".into(),
            ));
            return None;
        }
        let position = self.named_column(data, column)?;
        self.check_time(
            data.node,
            &Expr::column(position, self.columns(data.node)[position].ty, column.span),
        );
        Some(position)
    }

    /// Reports a time that is no TIMESTAMP, and asks the host to read it as one where it could.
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

    /// The value of each interval, or `None` for one that has drawn an error.
    pub(super) fn lengths(
        &mut self,
        kind: WindowKind,
        written: &[&tree::Expr],
        scope: &Scope,
        owner: Span,
    ) -> Vec<Option<i64>> {
        let lengths = written.iter().zip(kind.lengths()).map(|(expr, &(name, role))| {
            let length = self.length(expr, scope, name)?;
            self.tunable(role, expr, owner);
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
            self.report(self.environment.limits.passed("windowsPerRow", message, advice).at(place));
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
        self.add(relation, columns, span)
    }
}
