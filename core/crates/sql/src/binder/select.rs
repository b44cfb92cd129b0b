//! One `SELECT`, as a chain of nodes in the order that its clauses apply:
//!
//! ```text
//! FROM → WHERE → GROUP BY → HAVING → OVER → QUALIFY → the list → DISTINCT → ORDER BY and LIMIT
//! ```

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::{self as names, Found, Indexed};
use tumblehop_plan::{NodeId, OverCall, Relation, SortKey};

use super::context::{Allows, OVERS, Site, Windowed};
use super::literals::{literal, null};
use super::scalar::sort_key;
use super::scope::{Open, Reach, Rows, Scope};
use super::state::Binder;
use crate::syntax::tree::{self, ExprKind, Item, Name, Query, Select};

type Items = Vec<(String, Expr)>;

impl Binder<'_> {
    /// `end` is the query whose `ORDER BY` and `LIMIT` are this `SELECT`'s own.
    pub(super) fn select(&mut self, select: &Select, end: Option<&Query>) -> Rows {
        let scope = match &select.from {
            Some(source) => self.source(source),
            None => {
                let node = self.add(Relation::Values(vec![Vec::new()]), Vec::new(), select.span);
                Scope { node, ..Scope::default() }
            }
        };
        self.select_from(&scope, select, end)
    }

    #[inline(never)]
    fn select_from(&mut self, scope: &Scope, select: &Select, end: Option<&Query>) -> Rows {
        let (span, group) = (select.span, select.group.as_ref());
        let site = &mut Site::new(scope, "SELECT");
        site.named_windows = &select.windows;

        let faults = self.faults;
        self.group_window(group, site);
        let mut is_sound = self.faults == faults;
        let (mut items, open) = self.items(&select.items, site);
        site.enter(("WHERE", Allows::Scalars));
        let filter = select.filter.as_ref().map(|filter| self.condition(filter, site));
        let faults = self.faults;
        self.group_keys(group, &items, site);
        is_sound &= self.faults == faults;

        site.is_after_grouping =
            group.is_some() || select.having.is_some() || !site.aggregates.is_empty();
        site.enter(("HAVING", Allows::Aggregates));
        let mut having = select.having.as_ref().map(|having| self.condition(having, site));
        site.enter(("QUALIFY", Allows::Overs));
        let mut qualify = select.qualify.as_ref().map(|qualify| self.condition(qualify, site));
        let mut order = self.result_order(end.map_or(&[], |query| &query.order), &items, site);
        let mut first_of_each = self.distinct_on(select, &order, &items, site);

        let mut node = self.filter(scope.node, filter);
        let mut overs = site.overs.take();
        let mut later: Vec<&mut Expr> = items.iter_mut().map(|(_, expr)| expr).collect();
        later.extend(qualify.iter_mut().chain(&mut first_of_each));
        later.extend(order.iter_mut().map(|key| &mut key.expr));
        if site.is_after_grouping || !site.aggregates.is_empty() {
            let mut earlier: Vec<&mut Expr> = overs.iter_mut().flat_map(Windowed::exprs).collect();
            earlier.extend(&mut having);
            for expr in later.iter_mut().map(|expr| &mut **expr).chain(earlier) {
                self.regroup(expr, true, is_sound, site);
            }
            if self.budget == 0 {
                return self.unknown_rows(span);
            }
            node = self.add_groups(node, site, span);
        }
        node = self.filter(node, having);
        let (node, positions) = self.add_overs(node, &overs);
        if self.budget == 0 {
            return self.unknown_rows(span);
        }
        for expr in later.into_iter().filter(|_| !overs.is_empty()) {
            *expr = expr.remap(&|at| at.checked_sub(OVERS).map_or(at, |over| positions[over]));
        }
        let node = self.filter(node, qualify);
        let node = self.filter(node, first_of_each);
        Rows { node: self.result(node, items, order, select, end), open }
    }

    /// The list itself, `DISTINCT` and `ORDER BY`.
    fn result(
        &mut self,
        from: NodeId,
        mut items: Items,
        mut order: Vec<SortKey>,
        select: &Select,
        end: Option<&Query>,
    ) -> NodeId {
        self.name_apart(&mut items, select.span);
        let mut positions = Vec::new();
        if !order.is_empty() {
            let selected: Indexed<&Expr> = items.iter().map(|(_, expr)| expr).collect();
            positions.extend(order.iter().map(|key| selected.position(&&key.expr)));
        }
        if let Some(other) = positions.iter().position(Option::is_none) {
            let span = order[other].expr.span;
            if select.distinct && order[other].expr != null(span) {
                let message = "With DISTINCT, ORDER BY can use only selected values.";
                self.error(Code::Grouping, span, message, "Select it too, or use GROUP BY.");
            }
            if !select.distinct {
                let sorted = self.sort(from, order, end);
                return self.project(sorted, items, select.span);
            }
            order.clear();
        }
        for (key, position) in order.iter_mut().zip(positions.into_iter().flatten()) {
            key.expr = Expr::column(position, key.expr.ty, key.expr.span);
        }
        let mut node = self.project(from, items, select.span);
        if select.distinct {
            node = self.distinct(node, select.span);
        }
        self.sort(node, order, end)
    }

    fn items<'s>(&mut self, list: &'s [Item], site: &mut Site<'s>) -> (Items, Open) {
        site.enter(("SELECT", Allows::Overs));
        let (mut items, mut open) = (Items::new(), Open::No);
        for item in list {
            let span = match item {
                Item::Star { table, except, span } => {
                    open =
                        open.or(self.star(site.scope, table.as_ref(), except, *span, &mut items));
                    *span
                }
                Item::Value { value, alias, has_as } => {
                    let faults = self.faults;
                    let expr = self.scalar(value, site);
                    if let Some(alias) = alias.as_ref().filter(|_| !has_as && self.faults == faults)
                    {
                        self.check_column_alias(value, alias, site.scope);
                    }
                    let name = match (alias, &*value.kind) {
                        (Some(alias), _) => &alias.text,
                        (None, ExprKind::Column { name, .. }) => {
                            declared_spelling(name, &expr, site.scope)
                        }
                        _ => self.source_text(value.span),
                    };
                    if let Some(alias) = alias {
                        site.aliases.push((&alias.text, expr.clone()));
                    }
                    items.push((name.to_string(), expr));
                    value.span
                }
            };
            if !self.fits(items.len(), span) {
                break;
            }
        }
        (items, open)
    }

    fn star(
        &mut self,
        scope: &Scope,
        table: Option<&Name>,
        except: &[Name],
        span: Span,
        items: &mut Items,
    ) -> Open {
        let qualifier = match table.map(|table| self.qualifier(scope, table)) {
            Some(None) => return Open::Unknown,
            qualifier => qualifier.flatten(),
        };
        if scope.tables.is_empty() {
            self.error(Code::Syntax, span, "SELECT * needs a FROM.", "Name the table after FROM.");
            return Open::Unknown;
        }
        let left_out = except.iter().filter_map(|name| self.column(scope, table, name));
        let left_out: Vec<usize> = left_out.map(|column| column.position).collect();
        self.spend(scope.columns.len() * (1 + left_out.len()), span);
        for column in scope.within(qualifier).take_while(|_| self.budget > 0) {
            if column.reach != Reach::Named && !left_out.contains(&column.position) {
                items.push((column.name.clone(), column.expr(span)));
            }
        }
        scope.open(qualifier)
    }

    /// A repeated name gets `_2`, `_3` and so on, passing over any that is taken.
    pub(super) fn name_apart(&mut self, items: &mut Items, span: Span) {
        let names = names_of(items);
        let is_repeat = |(at, name): &(usize, &&str)| names.exactly(name) != Some(*at);
        let repeats = names.iter().enumerate().filter(is_repeat).count();
        if repeats == 0 || !self.spend(repeats * items.len(), span) {
            return;
        }
        // `distinct` names an empty header cell by its position, whereas a query may select a
        // column as "". A prefix on every name keeps them all from being empty.
        let prefixed = items.iter().map(|(name, _)| format!("_{name}")).collect();
        for ((name, _), distinct) in items.iter_mut().zip(names::distinct(&prefixed)) {
            *name = distinct[1..].to_string();
        }
    }

    /// In `ORDER BY`, a name alone is one of the result's `names` before it is one of the `FROM`.
    fn result_key(
        &mut self,
        key: &tree::Expr,
        items: &Items,
        names: &Indexed<&str>,
        site: &mut Site,
    ) -> Expr {
        if !self.spend(items.len(), key.span) {
            return null(key.span);
        }
        match key.as_name().map(|name| (name, names.find(&name.text))) {
            Some((_, Found::One(position))) => {
                self.selected_again(&items[position].1, key.span, site)
            }
            Some((name, Found::Several)) if site.scope.find(None, &name.text).is_err() => {
                let message = format!("`{}` could mean more than one column.", name.text);
                self.error(Code::UnknownColumn, key.span, &message, "Give them different aliases.");
                null(key.span)
            }
            _ => self.by_position(key, items, site).unwrap_or_else(|| self.scalar(key, site)),
        }
    }

    pub(super) fn result_order(
        &mut self,
        order: &[tree::Order],
        items: &Items,
        site: &mut Site,
    ) -> Vec<SortKey> {
        if order.is_empty() {
            return Vec::new();
        }
        site.clause = "ORDER BY";
        let names = names_of(items);
        order
            .iter()
            .map(|key| sort_key(self.result_key(&key.value, items, &names, site), key))
            .collect()
    }

    /// `DISTINCT ON (keys)` as a condition: the row is the first of its keys.
    fn distinct_on(
        &mut self,
        select: &Select,
        order: &[SortKey],
        items: &Items,
        site: &mut Site,
    ) -> Option<Expr> {
        let (keys, span) = (&select.distinct_on, select.distinct_on.first()?.span);
        self.fits(keys.len(), span);
        site.enter(("DISTINCT ON", Allows::Aggregates));
        let names = names_of(items);
        let partition = keys.iter().map(|key| self.result_key(key, items, &names, site)).collect();
        if order.iter().any(|key| Allows::needed_by(&key.expr) == Allows::Overs)
            || select.qualify.is_some()
        {
            self.unsupported("DISTINCT ON after a function with OVER", "Use a subquery.", span);
            return None;
        }
        let (order, call, column) =
            (order.to_vec(), OverCall::RowNumber, Field::new("DISTINCT ON", Type::BigInt));
        let number = site.gather_over(Windowed { partition, order, call, column, span });
        Some(self.apply("=", vec![number, literal(Value::BigInt(1), span)], span))
    }
}

fn names_of(items: &Items) -> Indexed<&str> {
    items.iter().map(|(name, _)| name.as_str()).collect()
}

/// A column keeps the spelling that it was declared with, however the query spells it.
fn declared_spelling<'n>(written: &'n Name, expr: &Expr, scope: &'n Scope) -> &'n str {
    let mut alike = scope.columns.like(&written.text.as_str()).map(|at| &scope.columns[at]);
    let column = alike.find(|column| Some(column.position) == expr.as_column());
    let declared = column.map(|column| column.name.as_str());
    declared.filter(|name| names::same_ignoring_case(name, &written.text)).unwrap_or(&written.text)
}
