//! The clauses about time: `WATERMARK FOR` and `EMIT`.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::keywords::quoted;

use super::cursor::Parser;
use crate::syntax::tree::{Emit, Name, Watermark};

impl Parser<'_> {
    /// What follows `WATERMARK FOR`. Its clauses may come in any order.
    pub(super) fn watermark(&mut self) -> Result<Watermark> {
        let column = self.name("a column's name")?;
        self.expect("AS")?;
        let value = self.expression()?;
        let (mut per, mut partitions, mut idle, mut allowed_lateness) =
            (Vec::new(), None, None, None);
        loop {
            if per.is_empty() && self.eat("PER") {
                per = if self.peek("(") {
                    self.column_names()?
                } else {
                    vec![self.name("a column's name")?]
                };
            } else if partitions.is_none() && self.eat("PARTITIONS") {
                partitions = Some(self.expression()?);
            } else if idle.is_none() && self.eat("IDLE") {
                idle = Some(self.expression()?);
            } else if allowed_lateness.is_none() && self.eat("ALLOWED") {
                self.expect("LATENESS")?;
                allowed_lateness = Some(self.expression()?);
            } else {
                return Ok(Watermark { column, value, per, partitions, idle, allowed_lateness });
            }
        }
    }

    /// After the `LATENESS` of `column`, where these clauses are easily written by mistake.
    pub(super) fn reject_watermark_clauses(&self, column: &Name) -> Result<()> {
        if !self.peek_any(0, "PER PARTITIONS IDLE ALLOWED") {
            return Ok(());
        }
        let message = "PER, PARTITIONS, IDLE and ALLOWED LATENESS belong to WATERMARK FOR.";
        let hint = format!(
            "In place of LATENESS, write WATERMARK FOR {0} AS {0} - INTERVAL '5' SECOND after the columns, and then the clause.",
            quoted(&column.text)
        );
        Err(Diagnostic::error(Code::Syntax, message).with_hint(hint).at(self.span()))
    }

    /// `None` without the clause, and for `EMIT CHANGES`.
    #[inline(never)]
    pub(super) fn emit(&mut self) -> Result<Option<Box<Emit>>> {
        let start = self.span();
        if !self.eat("EMIT") || self.eat("CHANGES") {
            return Ok(None);
        }
        let (mut every, mut on_time) = (None, false);
        if self.eat("EVERY") {
            every = Some(self.expression()?);
            on_time = self.eat(", ON TIME");
        } else if self.eat("ON TIME") {
            on_time = true;
            if self.eat(", EVERY") {
                every = Some(self.expression()?);
            }
        } else if !self.eat("FINAL") && !self.eat("ON WINDOW CLOSE") {
            return Err(self.expected("CHANGES, FINAL, EVERY, ON TIME or ON WINDOW CLOSE"));
        }
        Ok(Some(Box::new(Emit { every, on_time, span: self.span_since(start) })))
    }
}
