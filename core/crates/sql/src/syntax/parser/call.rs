//! Function calls: those with keywords between their arguments, aggregates, and `OVER`.

use tumblehop_data::{Value, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::FrameUnits;
use tumblehop_windows::time::DAY;

use super::cursor::{Parser, unsupported};
use super::expression::Precedence;
use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{Call, Expr, ExprKind, Frame, FrameBound, Over, SubqueryKind};

impl Parser<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self) -> Result<Expr> {
        let start = self.span();
        let mut call = self.call_name();
        match call.name.text.as_str() {
            "CAST" => return self.cast(start, false),
            "TRY_CAST" | "SAFE_CAST" => return self.cast(start, true),
            "EXISTS" => return self.subquery(SubqueryKind::Exists, None, start),
            _ if self.peek_query() && self.peek_any(1, "SELECT WITH") => {
                return Ok(self.query_as_argument(start));
            }
            _ => self.expect("(")?,
        }
        match call.name.text.as_str() {
            "EXTRACT" if self.peek_at(1, "FROM") => {
                call.args.push(self.word_as_text());
                self.advance();
                call.args.push(self.expression()?);
            }
            "POSITION" => {
                call.args.push(self.expression_above(Precedence::Membership)?);
                if !self.eat(",") {
                    self.expect("IN")?;
                }
                call.args.push(self.expression()?);
                self.reject_unsupported(&[("FROM", "POSITION with FROM", "")])?;
            }
            "JSON_VALUE" | "JSON_QUERY" | "JSON_EXISTS" => return self.json_call(call, start),
            "TRIM" => self.trim_arguments(&mut call)?,
            _ => self.arguments(&mut call)?,
        }
        self.close_list()?;
        self.after_arguments(&mut call)?;
        self.composite(ExprKind::Call(call), start)
    }

    #[inline(never)]
    fn call_name(&mut self) -> Box<Call> {
        let mut name = self.take_name();
        name.text.make_ascii_uppercase();
        Box::new(Call {
            name,
            args: Vec::new(),
            star: false,
            distinct: false,
            ignore_nulls: false,
            order: Vec::new(),
            filter: None,
            over: None,
        })
    }

    #[inline(never)]
    fn cast(&mut self, start: Span, is_try: bool) -> Result<Expr> {
        self.expect("(")?;
        // Older CCL puts the type first.
        let (value, ty) = if self.peek_type() && self.peek_at(1, ",") {
            let ty = self.data_type()?;
            self.advance();
            (self.expression()?, ty)
        } else {
            let value = self.expression()?;
            self.expect("AS")?;
            (value, self.data_type()?)
        };
        self.reject_unsupported(&[("FORMAT", "CAST with FORMAT", "")])?;
        self.eat("NOT NULL");
        self.expect(")")?;
        self.composite(ExprKind::Cast { value, ty, is_try }, start)
    }

    /// `RETURNING` is a cast. Of the clauses after it, only those that say what happens anyway are taken.
    #[inline(never)]
    fn json_call(&mut self, mut call: Box<Call>, start: Span) -> Result<Expr> {
        call.args = self.expressions()?;
        let ty = if self.eat("RETURNING") { Some(self.data_type()?) } else { None };
        for clause in [
            "WITHOUT ARRAY WRAPPER",
            "WITHOUT WRAPPER",
            "NULL ON EMPTY",
            "NULL ON ERROR",
            "FALSE ON ERROR",
        ] {
            self.eat(clause);
        }
        if self.peek_any(0, "DEFAULT ERROR EMPTY TRUE UNKNOWN WITH PASSING") {
            let feature = format!("{} in {}", self.text(0).to_ascii_uppercase(), call.name.text);
            return Err(unsupported(
                &feature,
                "For a value in place of NULL, use COALESCE.",
                self.span(),
            ));
        }
        self.close_list()?;
        let value = self.composite(ExprKind::Call(call), start)?;
        match ty {
            Some(ty) => self.composite(ExprKind::Cast { value, ty, is_try: true }, start),
            None => Ok(value),
        }
    }

    /// A unit such as the `HOUR` of `EXTRACT(HOUR FROM …)`, which functions take as text.
    #[inline(never)]
    pub(super) fn word_as_text(&mut self) -> Expr {
        let word = self.take_name();
        self.leaf(ExprKind::Literal(Value::Varchar(word.text)), word.span)
    }

    #[inline(never)]
    fn arguments(&mut self, call: &mut Call) -> Result<()> {
        call.star = self.eat("*");
        if call.star || self.peek(")") {
            return Ok(());
        }
        call.distinct = self.eat("DISTINCT");
        if !self.peek_any(1, ", )") {
            self.eat("ALL");
        }
        let is_window = call.name.text.starts_with("TUMBLE") || call.name.text.starts_with("HOP");
        call.args = self.list(if is_window { Self::window_argument } else { Self::expression })?;
        match call.name.text.as_str() {
            "FLOOR" | "CEIL" | "CEILING" if self.peek("TO") && self.kind(1) == TokenKind::Word => {
                self.advance();
                call.args.push(self.word_as_text());
            }
            "SUBSTRING" | "SUBSTR" | "OVERLAY" => {
                if self.peek("FOR") {
                    call.args.push(self.leaf(ExprKind::Literal(Value::BigInt(1)), self.span()));
                }
                for keyword in ["PLACING", "FROM", "FOR"] {
                    if self.eat(keyword) {
                        call.args.push(self.expression()?);
                    }
                }
            }
            _ => {}
        }
        self.null_treatment(call);
        if self.eat("ORDER BY") {
            call.order = self.order()?;
        }
        self.reject_unsupported(&[
            ("=>", "A named argument outside a table function", ""),
            ("VALUE", "A JSON constructor", ""),
            ("RETURNING", "", ""),
            ("SEPARATOR", "", "Use STRING_AGG(value, separator)."),
        ])
    }

    /// Calcite aligns a window in `GROUP BY` with a time of day, which is an offset from midnight.
    fn window_argument(&mut self) -> Result<Expr> {
        if !self.peek("TIME") || self.kind(1) != TokenKind::Text {
            return self.expression();
        }
        let start = self.span();
        self.advance();
        let Ok(offset @ 0..DAY) = parse::timestamp(self.text(0).trim_matches('\''), None) else {
            return Err(self.expected("a time of day, such as '0:12'"));
        };
        self.advance();
        Ok(self.leaf(ExprKind::Literal(Value::Interval(offset)), self.span_since(start)))
    }

    /// `TRIM([LEADING | TRAILING | BOTH] [characters] FROM text)`, or with plain arguments.
    #[inline(never)]
    fn trim_arguments(&mut self, call: &mut Call) -> Result<()> {
        if !self.peek_any(1, ", )") {
            if self.eat("LEADING") {
                call.name.text = "LTRIM".into();
            } else if self.eat("TRAILING") {
                call.name.text = "RTRIM".into();
            } else {
                self.eat("BOTH");
            }
        }
        if !self.peek("FROM") {
            call.args = self.expressions()?;
        }
        if self.eat("FROM") {
            call.args.insert(0, self.expression()?);
        }
        Ok(())
    }

    fn null_treatment(&mut self, call: &mut Call) {
        call.ignore_nulls |= !self.eat("RESPECT NULLS") && self.eat("IGNORE NULLS");
    }

    #[inline(never)]
    fn after_arguments(&mut self, call: &mut Call) -> Result<()> {
        if call.name.text == "NTH_VALUE" && self.peek_any(2, "OVER IGNORE RESPECT") {
            self.eat("FROM FIRST");
            self.reject_unsupported(&[("FROM LAST", "", "Reverse the ORDER BY and the frame.")])?;
        }
        self.null_treatment(call);
        self.reject_unsupported(&[("WITHIN DISTINCT", "", "")])?;
        if self.eat("WITHIN GROUP") {
            self.expect("( ORDER BY")?;
            call.order = self.order()?;
            self.close_list()?;
        }
        if self.eat("FILTER (") {
            self.expect("WHERE")?;
            call.filter = Some(self.expression()?);
            self.expect(")")?;
        }
        if self.peek("OVER") && (self.peek_at(1, "(") || self.peek_name(1)) {
            self.advance();
            call.over = Some(self.over()?);
        }
        Ok(())
    }

    /// A window's name, or its partition, order and frame in parentheses.
    #[inline(never)]
    pub(super) fn over(&mut self) -> Result<Over> {
        let (mut over, end) = (Over::default(), self.token(0).after_close);
        let is_spelt_out = self.eat("(");
        if !is_spelt_out || (self.peek_name(0) && !self.peek_any(0, "ROWS RANGE GROUPS")) {
            over.base = Some(self.name("a window's name")?);
        }
        if !is_spelt_out {
            return Ok(over);
        }
        if self.eat("PARTITION BY") {
            over.partition = self.expressions()?;
        }
        if self.eat("ORDER BY") {
            over.order = self.order()?;
        }
        self.reject_unsupported(&[(
            "SESSION WITH GAP",
            "",
            "Use the SESSION table function in FROM.",
        )])?;
        if self.peek_any(0, "ROWS RANGE GROUPS") {
            over.frame = Some(self.frame()?);
        }
        if self.peek("EXCLUDE") && !self.eat("EXCLUDE NO OTHERS") {
            let start = self.span();
            self.at = end.max(self.at);
            let hint = "To leave out the current row, end the frame at 1 PRECEDING, or subtract the row's value.";
            self.record_error(unsupported("EXCLUDE in a frame", hint, self.span_since(start)));
            return Ok(over);
        }
        self.expect(")")?;
        Ok(over)
    }

    #[inline(never)]
    fn frame(&mut self) -> Result<Box<Frame>> {
        let span = self.span();
        let units = match self.advance().to_ascii_uppercase().as_str() {
            "ROWS" => FrameUnits::Rows,
            "RANGE" => FrameUnits::Range,
            _ => FrameUnits::Groups,
        };
        let has_end = self.eat("BETWEEN");
        let (start, mut end) = (self.frame_bound()?, FrameBound::CurrentRow);
        if has_end {
            self.expect("AND")?;
            end = self.frame_bound()?;
        }
        Ok(Box::new(Frame { units, start, end, span: self.span_since(span) }))
    }

    fn frame_bound(&mut self) -> Result<FrameBound> {
        if self.eat("CURRENT") {
            return self.expect("ROW").map(|()| FrameBound::CurrentRow);
        }
        let offset = match self.eat("UNBOUNDED") {
            true => None,
            false => Some(self.expression_above(Precedence::Membership)?),
        };
        if self.eat("PRECEDING") {
            Ok(offset.map_or(FrameBound::UnboundedPreceding, FrameBound::Preceding))
        } else if self.eat("FOLLOWING") {
            Ok(offset.map_or(FrameBound::UnboundedFollowing, FrameBound::Following))
        } else {
            Err(self.expected("PRECEDING or FOLLOWING"))
        }
    }
}
