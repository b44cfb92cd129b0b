//! Parses a `FROM`: names, subqueries, table functions, and joins of them.

use tumblehop_diagnostics::prelude::*;

use super::cursor::{Parser, unsupported};
use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{
    Alias, Argument, ArgumentValue, Expr, Join, JoinCondition, Source, SourceKind,
};

const JOIN_WORDS: &str = "JOIN INNER LEFT RIGHT FULL CROSS NATURAL ASOF SEMI ANTI OUTER";
const TABLE_FUNCTIONS: &str = "TUMBLE HOP CUMULATE SESSION GENERATE_SERIES";

/// What stands before the right side of a join.
struct JoinWords {
    natural: bool,
    cross: bool,
    preserves_left: bool,
    preserves_right: bool,
    is_as_of: bool,
    span: Span,
}

impl Parser<'_> {
    /// A comma binds looser than `JOIN`.
    #[inline(never)]
    pub(super) fn sources(&mut self) -> Result<Box<Source>> {
        let (first, mut joins) = (self.joined(false)?, Vec::new());
        while self.eat(",") {
            let right = self.joined(false)?;
            let (span, condition) = (right.span, JoinCondition::None);
            joins.push(Join {
                preserves_left: false,
                preserves_right: false,
                is_as_of: false,
                right,
                match_condition: None,
                condition,
                span,
            });
        }
        Ok(self.chain_of_joins(first, joins))
    }

    fn joined(&mut self, is_inner: bool) -> Result<Box<Source>> {
        let (first, mut joins) = (self.source()?, Vec::new());
        while self.peek_any(0, JOIN_WORDS) {
            joins.push(if is_inner { self.nested(Self::join) } else { self.join() }?);
        }
        Ok(self.chain_of_joins(first, joins))
    }

    #[inline(never)]
    fn chain_of_joins(&self, first: Box<Source>, joins: Vec<Join>) -> Box<Source> {
        let start = first.span;
        if joins.is_empty() {
            first
        } else {
            self.plain_source(SourceKind::Joined(first, joins), start)
        }
    }

    #[inline(never)]
    fn plain_source(&self, kind: SourceKind, start: Span) -> Box<Source> {
        Box::new(Source {
            kind,
            alias: None,
            keep: None,
            system_time: None,
            span: self.span_since(start),
        })
    }

    #[inline(never)]
    fn join(&mut self) -> Result<Join> {
        let JoinWords { natural, cross, preserves_left, preserves_right, is_as_of, span } =
            self.join_words()?;
        let (right, match_condition) = if is_as_of {
            self.as_of_source()?
        } else if natural || cross {
            (self.source()?, None)
        } else {
            // In `a JOIN b JOIN c ON … ON …`, the second join is the right side of the first.
            (self.joined(true)?, None)
        };
        let condition = if natural {
            JoinCondition::Natural
        } else if !cross && self.eat("ON") {
            JoinCondition::On(self.expression()?)
        } else if !cross && self.eat("USING") {
            JoinCondition::Using(self.column_names()?)
        } else if cross || match_condition.is_some() {
            JoinCondition::None
        } else {
            let hint = match is_as_of {
                true => "Say which rows match, as in ON a.k = b.k AND a.ts >= b.ts.",
                false => "Say which rows match, or write CROSS JOIN for all pairs.",
            };
            return Err(self.expected("`ON` or `USING`").with_hint(hint));
        };
        Ok(Join {
            preserves_left,
            preserves_right,
            is_as_of,
            right,
            match_condition,
            condition,
            span,
        })
    }

    /// DuckDB puts `ASOF` before `LEFT`, and Feldera after it.
    #[inline(never)]
    fn join_words(&mut self) -> Result<JoinWords> {
        let start = self.span();
        let (natural, mut is_as_of) = (self.eat("NATURAL"), self.eat("ASOF"));
        let cross = self.peek("CROSS");
        let (preserves_left, preserves_right) =
            (self.peek_any(0, "LEFT FULL"), self.peek_any(0, "RIGHT FULL"));
        self.reject_unsupported(&[("OUTER APPLY", "", ""), ("CROSS APPLY", "", "")])?;
        if self.eat_any("INNER LEFT RIGHT FULL CROSS") && (preserves_left || preserves_right) {
            self.eat("OUTER");
        }
        is_as_of = is_as_of || self.eat("ASOF");
        self.reject_unsupported(&[
            ("SEMI", "SEMI JOIN", "Join with a SELECT DISTINCT of the other side's keys."),
            ("ANTI", "ANTI JOIN", "Use LEFT JOIN, and keep the rows where the other side IS NULL."),
        ])?;
        self.expect("JOIN")?;
        let span = self.span_since(start);
        if is_as_of && (natural || cross || preserves_right) {
            let hint = "Use ASOF JOIN or ASOF LEFT JOIN, where each left row picks a right row.";
            return Err(unsupported("A RIGHT, FULL, CROSS or NATURAL ASOF JOIN", hint, span));
        }
        Ok(JoinWords { natural, cross, preserves_left, preserves_right, is_as_of, span })
    }

    /// The right side of an as-of join, and the `MATCH_CONDITION` after it.
    #[inline(never)]
    fn as_of_source(&mut self) -> Result<(Box<Source>, Option<Box<Expr>>)> {
        let mut source = self.unnamed_source()?;
        self.after_source(&mut source, |it| it.peek_bare_alias() && !it.peek("MATCH_CONDITION"))?;
        let condition = if self.eat("MATCH_CONDITION") { Some(self.expression()?) } else { None };
        Ok((source, condition.map(Box::new)))
    }

    fn source(&mut self) -> Result<Box<Source>> {
        let mut source = self.unnamed_source()?;
        self.after_source(&mut source, |parser| parser.peek_bare_alias())?;
        Ok(source)
    }

    #[inline(never)]
    fn unnamed_source(&mut self) -> Result<Box<Source>> {
        let start = self.span();
        self.reject_unsupported(&[
            ("LATERAL", "", ""),
            ("UNNEST (", "UNNEST", ""),
            ("VALUES (", "A bare VALUES in FROM", "Put it in parentheses."),
        ])?;
        if self.peek("TABLE (") {
            self.advance();
        }
        let kind = if self.peek_query() {
            SourceKind::Query(self.parenthesised_query()?)
        } else if self.eat("(") {
            let inner = self.nested(Self::sources)?;
            self.expect(")")?;
            if inner.alias.is_none() && inner.keep.is_none() && inner.system_time.is_none() {
                return Ok(inner);
            }
            SourceKind::Joined(inner, Vec::new())
        } else if self.peek_name(0) && self.peek_at(1, "(") {
            self.nested(Self::table_function)?
        } else {
            SourceKind::Named(self.table_name()?)
        };
        Ok(self.plain_source(kind, start))
    }

    /// An alias, a `KEEP` and a `FOR SYSTEM_TIME`, in any order.
    #[inline(never)]
    fn after_source(
        &mut self,
        source: &mut Source,
        peek_bare_alias: fn(&Self) -> bool,
    ) -> Result<()> {
        loop {
            self.reject_unsupported(&[
                ("MATCH_RECOGNIZE", "", ""),
                ("TABLESAMPLE", "", ""),
                ("PIVOT", "", "Use aggregates with FILTER."),
                ("UNPIVOT", "", "Use UNION ALL."),
                ("WITH ORDINALITY", "", ""),
            ])?;
            let is_bare = peek_bare_alias(self);
            if source.alias.is_none() && (is_bare || self.eat("AS")) {
                let alias = self.alias()?;
                let may_be_table = is_bare
                    && alias.columns.is_empty()
                    && !self.peek_any(0, "ON USING MATCH_CONDITION");
                source.alias = Some(Alias { may_be_table, ..alias });
            } else if source.keep.is_none() && self.peek("KEEP") {
                source.keep = Some(Box::new(self.keep()?));
            } else if source.system_time.is_none() && self.eat("FOR SYSTEM_TIME") {
                self.expect("AS OF")?;
                source.system_time = Some(Box::new(self.expression()?));
            } else {
                return Ok(());
            }
        }
    }

    #[inline(never)]
    pub(super) fn alias(&mut self) -> Result<Alias> {
        let name = self.name("a name")?;
        let columns = if self.peek("(") { self.column_names()? } else { Vec::new() };
        Ok(Alias { name, columns, may_be_table: false })
    }

    #[inline(never)]
    fn table_function(&mut self) -> Result<SourceKind> {
        let name = self.take_name();
        self.expect("(")?;
        let arguments = if self.peek(")") { Vec::new() } else { self.list(Self::argument)? };
        self.close_list()?;
        Ok(SourceKind::Function(name, arguments))
    }

    fn argument(&mut self) -> Result<Argument> {
        let start = self.span();
        let is_named =
            matches!(self.kind(0), TokenKind::Word | TokenKind::Quoted) && self.peek_at(1, "=>");
        let name = is_named.then(|| self.take_name());
        self.at += usize::from(is_named);
        let value = if self.peek_any(0, "TABLE SELECT WITH")
            || self.peek_query()
            || self.peek_any(1, "PARTITION KEEP")
            || (self.peek_any(0, TABLE_FUNCTIONS) && self.peek_at(1, "("))
        {
            self.table_argument()?
        } else if self.peek("DESCRIPTOR (") {
            self.advance();
            ArgumentValue::Descriptor(self.descriptor()?)
        } else {
            ArgumentValue::Value(self.expression()?)
        };
        Ok(Argument { name, value, span: self.span_since(start) })
    }

    fn descriptor(&mut self) -> Result<Vec<Expr>> {
        if self.eat("( )") { Ok(Vec::new()) } else { self.columns() }
    }

    #[inline(never)]
    fn table_argument(&mut self) -> Result<ArgumentValue> {
        if self.peek_any(0, "SELECT WITH") {
            return Err(self.expected("a table").with_hint("Put the subquery in parentheses."));
        }
        self.eat("TABLE");
        let mut source = self.unnamed_source()?;
        self.after_source(&mut source, |_| false)?;
        let partition = if self.eat("PARTITION BY") { self.columns()? } else { Vec::new() };
        self.reject_unsupported(&[(
            "ORDER BY",
            "ORDER BY on a table argument",
            "Remove it: the window's time column orders the rows.",
        )])?;
        Ok(ArgumentValue::Table { source, partition })
    }
}
