//! CCL: schemas, windows and streams, `KEEP`, and adapters.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;

use super::cursor::{Parser, unsupported};
use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{
    Adapter, Amount, Column, Definition, Expr, ExprKind, Keep, Key, Name, Schema, Statement,
};

impl Parser<'_> {
    pub(super) fn named_schema(&mut self) -> Result<Statement> {
        let name = self.defined_name(false)?;
        self.reject_unsupported(&[
            ("INHERITS", "", "Write the columns out."),
            (
                ";",
                "CREATE SCHEMA without columns",
                "Remove the statement: all tables share one namespace.",
            ),
        ])?;
        Ok(Statement::Schema { name, columns: self.schema_columns()? })
    }

    fn schema_columns(&mut self) -> Result<Vec<Column>> {
        self.expect("(")?;
        let columns = self.list(|parser| {
            let name = parser.defined_column_name()?;
            let is_ccl_date = parser.eat_any("date seconddate");
            let ty = if is_ccl_date { Type::Timestamp } else { parser.data_type()? };
            let lateness = if parser.eat("LATENESS") { Some(parser.expression()?) } else { None };
            Ok(Column { is_ccl_date, lateness, ..Column::new(name, ty) })
        })?;
        self.close_list()?;
        Ok(columns)
    }

    /// What follows the name of a window or stream.
    pub(super) fn element(
        &mut self,
        mut element: Box<Definition>,
        is_input: bool,
    ) -> Result<Statement> {
        loop {
            let start = self.span();
            if element.schema.is_none() && (self.eat("SCHEMA") || self.peek("(")) {
                element.schema = Some(if self.peek("(") {
                    Schema::Columns(self.schema_columns()?)
                } else {
                    Schema::Named(self.name("a schema's name, or columns in parentheses")?)
                });
            } else if element.key.is_none() && self.eat("PRIMARY") {
                self.expect("KEY")?;
                let columns = if self.eat("DEDUCED") { Vec::new() } else { self.column_names()? };
                element.key = Some(Key { columns, span: self.span_since(start) });
            } else if element.keep.is_none() && self.peek("KEEP") {
                element.keep = Some(self.keep()?);
            } else {
                break;
            }
        }
        self.reject_unsupported(&[
            ("STORE", "", "Remove the clause: everything is held in memory."),
            ("AGES", "", ""),
            ("AUTOGENERATE", "", ""),
            ("PARTITION", "Partitioning an element", "Remove the clause."),
            ("PROPERTIES", "PROPERTIES of an element", "Remove the clause."),
            ("DECLARE", "", ""),
            ("WITH", "WITH on a stream or window", "Use CREATE TABLE."),
            ("WHERE", "WHERE on an input", "Filter in a window or stream that reads it."),
        ])?;
        if !is_input {
            self.expect("AS")?;
            Ok(Statement::Derived(element, self.query()?))
        } else if element.schema.is_none() {
            Err(self.expected("`SCHEMA`"))
        } else {
            Ok(Statement::Input(element))
        }
    }

    #[inline(never)]
    pub(super) fn keep(&mut self) -> Result<Keep> {
        let span = self.span();
        self.reject_unsupported(&[("KEEP UNTIL", "", "Use KEEP EVERY with OFFSET BY.")])?;
        self.expect("KEEP")?;
        let every = self.eat("EVERY");
        let amount = if !every && self.eat("ALL") {
            self.eat("ROWS");
            Amount::All
        } else if !every && self.eat("LAST") {
            self.eat("ROW");
            Amount::Last
        } else if (1..=2).any(|ahead| self.peek_any(ahead, "ROW ROWS")) {
            let count = self.amount()?;
            self.advance();
            Amount::Rows(count)
        } else {
            Amount::Time(self.keep_interval()?)
        };
        let mut keep = Keep { every, amount, slack: None, offset: None, per: Vec::new(), span };
        loop {
            if keep.slack.is_none() && self.eat("SLACK") {
                keep.slack = Some(self.amount()?);
            } else if keep.offset.is_none() && self.eat("OFFSET BY") {
                keep.offset = Some(self.keep_interval()?);
            } else if keep.per.is_empty() && self.eat("PER") {
                keep.per = self.columns()?;
            } else {
                keep.span = self.span_since(span);
                return Ok(keep);
            }
        }
    }

    /// `5 SECONDS`, `1 MIN 30 SEC`, or an interval as it is written elsewhere.
    fn keep_interval(&mut self) -> Result<Expr> {
        let start = self.span();
        if self.eat("INTERVAL") {
            return self.interval(start);
        }
        let length = 1 + usize::from(self.peek_any(0, "- + :"));
        if self.peek_unit(length) {
            return self.interval(start);
        }
        if self.peek(":") || self.kind(0) == TokenKind::Text {
            return self.amount();
        }
        if self.peek_name(0) && !self.peek_any(0, "PER ALL LAST ROW ROWS") && self.peek_unit(1) {
            let hint = "Write a number, or a parameter such as :age.";
            return Err(unsupported("A variable after KEEP", hint, start));
        }
        if self.kind(length - 1) != TokenKind::Number {
            return Err(
                self.expected("a count of rows or an interval, such as 5 ROWS or 5 SECONDS")
            );
        }
        self.at += length;
        Err(self.expected("ROWS, or a unit such as SECONDS"))
    }

    pub(super) fn attach(&mut self) -> Result<Statement> {
        let start = self.span();
        self.expect("ATTACH")?;
        let is_input = !self.eat("OUTPUT");
        self.expect(if is_input { "INPUT ADAPTER" } else { "ADAPTER" })?;
        let name = self.name("the adapter's name")?;
        self.expect("TYPE")?;
        let kind = self.name("the adapter's type, such as xml_in")?;
        self.expect("TO")?;
        let target = self.table_name()?;
        if self.eat("GROUP") {
            self.name("the group's name")?;
        }
        let has_properties = self.eat("PROPERTIES") && !self.at_statement_end();
        let properties = if has_properties { self.list(Self::property)? } else { Vec::new() };
        let span = self.span_since(start);
        Ok(Statement::Adapter(Adapter { name, is_input, kind, target, properties, span }))
    }

    fn property(&mut self) -> Result<(Name, Expr)> {
        let name = self.name("a property's name")?;
        self.expect("=")?;
        if self.kind(0) == TokenKind::Quoted {
            let Name { text, span } = self.take_name();
            return Ok((name, self.leaf(ExprKind::Literal(Value::Varchar(text)), span)));
        }
        Ok((name, self.expression()?))
    }
}
