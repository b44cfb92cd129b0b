//! Parses ksqlDB's `CREATE STREAM` and its `WINDOW` clause.
//!
//! A stream is a table without a key, or a view. The time of its records is one more column, which
//! the parser adds to the declaration or the select list.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;

use super::cursor::{Parser, unsupported};
use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{
    Body, CARRIED_BOUNDS, Call, Column, Definition, Element, Expr, ExprKind, Grouping, Ignored,
    Item, Name, Query, RECORD_TIME, Schema, Statement, WindowClause,
};

impl Parser<'_> {
    /// After `CREATE STREAM`: whether this is ksqlDB's and not CCL's. A stream with a query and
    /// no `WITH` could be either, and is ksqlDB's if an earlier one was.
    pub(super) fn peek_ksqldb_stream(&self) -> bool {
        let mut after = if self.peek("IF NOT EXISTS") { 4 } else { 1 };
        if self.peek_at(after, "(") {
            after = self.token(after).after_close - self.at;
            return self.peek_any(after, "WITH ;");
        }
        self.peek_at(after, "WITH (") || (self.has_ksqldb_stream && self.peek_at(after, "AS"))
    }

    pub(super) fn ksqldb_stream(&mut self) -> Result<Statement> {
        self.has_ksqldb_stream = true;
        let is_input = self.peek_at(if self.peek("IF NOT EXISTS") { 4 } else { 1 }, "(");
        let mut stream = self.definition(Element::Table, is_input)?;
        if is_input {
            self.table_columns(&mut stream)?;
        }
        let time = self.stream_properties(&mut stream)?;
        let name = Name { text: RECORD_TIME.into(), span: stream.name.span };
        if let Some(Schema::Columns(columns)) = &mut stream.schema {
            let time = time.unwrap_or_else(|| self.implied_call("PROCTIME", Vec::new(), name.span));
            columns.push(Column { computed: Some(time), ..Column::new(name, Type::Null) });
            return Ok(Statement::Input(stream));
        }
        if self.at_statement_end() {
            let hint = "Write its columns in parentheses after its name.";
            return Err(unsupported("A stream whose schema is in a registry", hint, name.span));
        }
        self.expect("AS")?;
        let mut query = self.query()?;
        if let Body::Select(select) = &mut query.body
            && select.group.is_none()
            && !select.distinct
        {
            let value = time.unwrap_or_else(|| self.implied_call(RECORD_TIME, vec![], name.span));
            select.items.push(Item::Value { value, alias: Some(name), has_as: true });
        }
        self.carry_window_bounds(&mut query);
        Ok(Statement::Derived(stream, query))
    }

    /// Reads any `WITH (…)`, and returns the time of a record if that names its column.
    fn stream_properties(&mut self, stream: &mut Definition) -> Result<Option<Expr>> {
        let start = self.span();
        if !self.eat("WITH (") {
            return Ok(None);
        }
        let properties = self.list(|parser| {
            let name = parser.take_name();
            parser.expect("=")?;
            if !matches!(parser.kind(0), TokenKind::Text | TokenKind::Number | TokenKind::Word) {
                return Err(parser.expected("text in quotes, or a number"));
            }
            Ok((name, parser.take_name()))
        })?;
        self.close_list()?;
        let (mut column, mut format, mut has_others) = (None, None, false);
        for (name, value) in properties {
            match name.text.to_ascii_uppercase().as_str() {
                "TIMESTAMP" => column = Some(value),
                "TIMESTAMP_FORMAT" => format = Some(value),
                _ => has_others = true,
            }
        }
        if has_others {
            let message = "These options are ignored, except TIMESTAMP and TIMESTAMP_FORMAT.";
            stream.ignored.push(Ignored::about_source(self.span_since(start), message));
        }
        let Some(Name { text, span }) = column else { return Ok(None) };
        let name = Name { text: text.trim_matches('`').into(), span };
        let mut args =
            vec![self.leaf(ExprKind::Column { outer: Vec::new(), table: None, name }, span)];
        if let Some(Name { text, span }) = format {
            args.push(self.leaf(ExprKind::Literal(Value::Varchar(text)), span));
        }
        Ok(Some(self.implied_call(RECORD_TIME, args, span)))
    }

    /// A call that the script implies and does not spell out. Its arguments are leaves.
    fn implied_call(&self, name: &str, args: Vec<Expr>, span: Span) -> Expr {
        let call = Call {
            name: Name { text: name.into(), span },
            args,
            star: false,
            distinct: false,
            ignore_nulls: false,
            order: Vec::new(),
            filter: None,
            over: None,
        };
        Expr { height: 2, ..self.leaf(ExprKind::Call(Box::new(call)), span) }
    }

    /// What reads a windowed table can name `WINDOWSTART` and `WINDOWEND`, selected or not.
    pub(super) fn carry_window_bounds(&self, query: &mut Query) {
        let Body::Select(select) = &mut query.body else { return };
        let Some(Grouping::Windowed(clause, _)) = &select.group else { return };
        for text in CARRIED_BOUNDS.into_iter().filter(|_| !select.distinct) {
            let name = Name { text: text.into(), span: clause.span };
            let value = self.leaf(
                ExprKind::Column { outer: Vec::new(), table: None, name: name.clone() },
                name.span,
            );
            select.items.push(Item::Value { value, alias: Some(name), has_as: true });
        }
    }

    /// ksqlDB's `WINDOW`, if that comes next, and not the standard's list of windows for `OVER`.
    #[inline(never)]
    pub(super) fn window_clause(&mut self) -> Result<Option<Box<WindowClause>>> {
        let is_kind = |ahead: &usize| {
            self.peek_any(*ahead, "TUMBLING HOPPING SESSION") && self.peek_at(ahead + 1, "(")
        };
        // A name may stand before the kind. Nothing can refer to it.
        let Some(ahead) = (1..=2).find(is_kind).filter(|_| self.peek("WINDOW")) else {
            return Ok(None);
        };
        let start = self.span();
        self.at += ahead;
        let (is_session, is_hopping) = (self.peek("SESSION"), self.peek("HOPPING"));
        self.advance();
        self.expect(if is_session { "(" } else { "( SIZE" })?;
        let (size, mut advance) = (self.duration()?, None);
        if is_hopping {
            self.expect(", ADVANCE BY")?;
            advance = Some(self.duration()?);
        }
        let (mut retention, mut grace) = (None, None);
        while self.eat(",") {
            if retention.is_none() && self.eat("RETENTION") {
                retention = Some(self.duration()?);
            } else if grace.is_none() && self.eat("GRACE PERIOD") {
                grace = Some(self.duration()?);
            } else {
                return Err(self.expected("RETENTION or GRACE PERIOD"));
            }
        }
        self.close_list()?;
        let span = self.span_since(start);
        Ok(Some(Box::new(WindowClause { is_session, size, advance, retention, grace, span })))
    }

    /// `5 MINUTES`, or an interval as it is written elsewhere.
    fn duration(&mut self) -> Result<Expr> {
        let start = self.span();
        if self.kind(0) == TokenKind::Number || (self.peek_any(0, "- :") && self.peek_unit(2)) {
            return self.interval(start);
        }
        self.expression()
    }
}
