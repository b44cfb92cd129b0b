//! Binds `KEEP` to a retention policy, and checks that it is allowed where it stands.

use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::{Keep, NodeId, Relation};
use tumblehop_windows::retention::Policy;

use super::scope::Scope;
use super::state::Binder;
use crate::TunableKind;
use crate::syntax::tree::{self, Amount, Element};

impl Binder<'_> {
    /// A `KEEP` in a `FROM`.
    pub(super) fn keep_in_from(
        &mut self,
        scope: &Scope,
        keep: &tree::Keep,
        is_stream: bool,
    ) -> NodeId {
        if self.element == Element::Stream {
            let message = "A stream retains no rows, so its query can't have a KEEP.";
            self.error(Code::Retention, keep.span, message, "Make it a WINDOW or a DELTA STREAM.");
        } else if is_stream && !self.settings.keep_on_streams {
            let hint =
                "Read it into a window first, or allow this with SET keep_on_streams = true.";
            self.error(Code::Retention, keep.span, "A stream in FROM can't have a KEEP.", hint);
        }
        let mut from = scope.node;
        let per = self.columns_for(scope, &mut from, &keep.per);
        match self.keep(keep, per, scope) {
            Some(keep) => {
                let span = keep.span;
                self.add_with_same_columns(from, Relation::Retain { from, keep, key: None }, span)
            }
            None => from,
        }
    }

    /// The `KEEP` of a named element, whose columns are the scope's.
    pub(super) fn element_keep(
        &mut self,
        definition: &tree::Definition,
        scope: &Scope,
    ) -> Option<Keep> {
        let keep = definition.keep.as_ref()?;
        let (message, hint) = match definition.element {
            Element::Window | Element::Table => {
                let per = self.named_columns(scope, &keep.per);
                return self.keep(keep, per, scope);
            }
            Element::Stream => (
                "A stream retains no rows, so it can't have a KEEP.",
                "Make it a WINDOW with a PRIMARY KEY.",
            ),
            Element::DeltaStream => (
                "A delta stream can't have a KEEP of its own.",
                "Put the KEEP after the source in FROM, or make it a WINDOW.",
            ),
        };
        self.error(Code::Retention, keep.span, message, hint);
        None
    }

    /// `None` for `KEEP ALL`, which is the same as no `KEEP`, and after an error.
    fn keep(&mut self, keep: &tree::Keep, per: Vec<usize>, scope: &Scope) -> Option<Keep> {
        let (counts, times) = (
            matches!(keep.amount, Amount::Rows(_) | Amount::Last),
            matches!(keep.amount, Amount::Time(_)),
        );
        if let Some(slack) = keep.slack.as_ref().filter(|_| keep.every || !counts) {
            let message = "SLACK goes only with a count of rows, and not with EVERY.";
            self.error(Code::Retention, slack.span, message, "Write KEEP 100 ROWS SLACK 10.");
            return None;
        }
        if let Some(offset) = keep.offset.as_ref().filter(|_| !keep.every || !times) {
            let message = "OFFSET BY goes only with EVERY and an interval.";
            self.error(
                Code::Retention,
                offset.span,
                message,
                "Write KEEP EVERY 1 HOUR OFFSET BY 15 MINUTES.",
            );
            return None;
        }
        let policy = self.policy(keep, scope)?.checked();
        let policy = policy.map_err(|error| self.report(error.at(keep.span))).ok()?;
        Some(Keep { policy, per, span: keep.span })
    }

    fn policy(&mut self, keep: &tree::Keep, scope: &Scope) -> Option<Policy> {
        let mut rows = |count: &tree::Expr, kind, what| {
            self.record_tunable(kind, count, keep.span);
            self.constant_count(count, 1, Code::Retention, what)
        };
        let slack =
            keep.slack.as_ref().map_or(Some(1), |slack| rows(slack, TunableKind::Slack, "SLACK"));
        Some(match &keep.amount {
            Amount::All => return None,
            Amount::Last => Policy::Rows { count: 1, slack: slack? },
            Amount::Rows(count) => match rows(count, TunableKind::Count, "The count of rows")? {
                count if keep.every => Policy::EveryRows { count },
                count => Policy::Rows { count, slack: slack? },
            },
            Amount::Time(interval) => {
                let mut length = |length: &tree::Expr, kind, what| {
                    self.record_tunable(kind, length, keep.span);
                    self.constant_interval(length, scope, what)
                };
                let offset = keep
                    .offset
                    .as_ref()
                    .map_or(Some(0), |offset| length(offset, TunableKind::Offset, "offset"));
                match length(interval, TunableKind::Size, "interval of a KEEP")? {
                    interval if keep.every => Policy::EveryTime { interval, offset: offset? },
                    age => Policy::Time { age },
                }
            }
        })
    }
}
