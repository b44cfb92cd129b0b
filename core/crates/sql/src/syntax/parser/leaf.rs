//! The leaves of an expression: names, literals, intervals and parameters.

use tumblehop_data::decimal::MAX_DIGITS;
use tumblehop_data::parse::{self, IntervalError};
use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::calendar::Unit;
use tumblehop_windows::time::LONGEST;

use super::cursor::{Parser, unsupported};
use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{Expr, ExprKind};

impl Parser<'_> {
    /// An expression with none inside it.
    #[inline(never)]
    pub(super) fn atom(&mut self) -> Result<Expr> {
        let start = self.span();
        if matches!(self.kind(0), TokenKind::Number | TokenKind::Text) || self.peek_any(0, "- + :")
        {
            let literal = self.amount()?;
            // `0x1F` and `1_000` must not be read as a number with an alias.
            let touches = self.kind(0) == TokenKind::Word && self.span().start == literal.span.end;
            if touches && self.peek_name(0) && !self.source_text(literal.span).ends_with('\'') {
                let hint = "Write numbers in plain digits, and intervals as INTERVAL '5' SECOND.";
                return Err(self
                    .expected("a space or an operator after the number")
                    .with_hint(hint));
            }
            return Ok(literal);
        }
        let kind = if self.eat("NULL") {
            ExprKind::Literal(Value::Null)
        } else if self.peek_any(0, "TRUE FALSE") {
            ExprKind::Literal(Value::Boolean(self.advance().eq_ignore_ascii_case("TRUE")))
        } else if self.peek_typed_literal() {
            let ty = self.data_type()?;
            if self.kind(0) != TokenKind::Text {
                return Err(self.expected("text in quotes"));
            }
            let text = self.take_name().text;
            if ty == Type::Null { ExprKind::Invalid } else { ExprKind::Typed(ty, text) }
        } else {
            return self.column();
        };
        Ok(self.leaf(kind, self.span_since(start)))
    }

    fn peek_typed_literal(&self) -> bool {
        let has_zone = self.peek_any(1, "WITH WITHOUT") && self.peek_any(2, "TIME LOCAL");
        self.peek_type()
            && (self.kind(1) == TokenKind::Text || has_zone || self.peek("TIMESTAMP ("))
    }

    /// One name, or several with dots between them.
    fn column(&mut self) -> Result<Expr> {
        let (start, positional) = (self.span(), "Use a name, such as :size.");
        self.reject_unsupported(&[
            ("?", "A parameter without a name", positional),
            ("$", "A numbered parameter", positional),
            ("$$", "Text between dollar signs", "Use single quotes."),
            ("~", "The operator ~", ""),
            ("U &", "Text with Unicode escapes", "Write the characters themselves."),
        ])?;
        if !self.peek_name(0) {
            return Err(self.expected("an expression"));
        }
        if self.peek_any(0, "E X B N") && self.kind(1) == TokenKind::Text {
            return Err(unsupported(
                "A prefix on text, as in E'…' or X'…',",
                "Write the text in plain single quotes.",
                start,
            ));
        }
        let (mut outer, mut name) = (Vec::new(), self.take_name());
        while self.eat(".") {
            self.reject_unsupported(&[(
                "*",
                "A table's * inside an expression",
                "Name one of its columns.",
            )])?;
            if !matches!(self.kind(0), TokenKind::Word | TokenKind::Quoted) {
                return Err(self.expected("a column's name"));
            }
            outer.push(core::mem::replace(&mut name, self.take_name()));
        }
        let table = outer.pop();
        Ok(self.leaf(ExprKind::Column { outer, table, name }, self.span_since(start)))
    }

    fn column_or_path(&mut self) -> Result<Expr> {
        let mut path = self.column()?;
        while self.peek_any(0, "[ .") {
            path = self.postfix(path)?;
        }
        Ok(path)
    }

    /// `(a, t.b, …)`, or one column without the parentheses.
    pub(super) fn columns(&mut self) -> Result<Vec<Expr>> {
        if !self.eat("(") {
            return Ok(vec![self.column_or_path()?]);
        }
        let columns = self.list(Self::column_or_path)?;
        self.close_list()?;
        Ok(columns)
    }

    /// A number with any sign, a text, or a parameter.
    #[inline(never)]
    pub(super) fn amount(&mut self) -> Result<Expr> {
        let start = self.span();
        let kind = if self.peek(":") && matches!(self.kind(1), TokenKind::Word | TokenKind::Quoted)
        {
            self.advance();
            ExprKind::Parameter(self.take_name())
        } else if self.kind(0) == TokenKind::Text {
            ExprKind::Literal(Value::Varchar(self.take_name().text))
        } else {
            let digits = self.signed_number()?;
            let Some(value) = number(&digits) else {
                let error = Diagnostic::error(Code::Type, "This number is too large.");
                return Ok(self.invalid(error.with_hint("A DOUBLE goes up to 1.7e308."), start));
            };
            ExprKind::Literal(value)
        };
        Ok(self.leaf(kind, self.span_since(start)))
    }

    fn signed_number(&mut self) -> Result<String> {
        let sign = if self.peek("-") { "-" } else { "" };
        self.eat_any("- +");
        if self.kind(0) != TokenKind::Number {
            return Err(self.expected("a number"));
        }
        Ok([sign, self.advance()].concat())
    }

    fn unit(&mut self) -> Result<Unit> {
        let unit =
            parse::unit(self.text(0)).ok_or_else(|| self.expected("a unit, such as MINUTE"))?;
        self.advance();
        // A precision, as in `DAY(3)`, limits nothing here.
        if self.peek("(") && self.kind(1) == TokenKind::Number {
            self.skip_parentheses();
        }
        Ok(unit)
    }

    /// Whether the word `INTERVAL`, which comes next, starts one. It may also be a column.
    pub(super) fn peek_interval(&self) -> bool {
        match self.kind(1) {
            TokenKind::Text | TokenKind::Number => true,
            TokenKind::Symbol => {
                self.peek_any(1, ": (") || (self.peek_any(1, "- +") && self.peek_unit(3))
            }
            _ => self.peek_name(1) && self.peek_unit(2),
        }
    }

    /// What follows the word `INTERVAL`, or stands without it after `KEEP`.
    #[inline(never)]
    pub(super) fn interval(&mut self, start: Span) -> Result<Expr> {
        if self.peek_any(0, ": (") || self.peek_name(0) {
            return self.computed_interval(start);
        }
        let mut sum = self.interval_term()?;
        while self.kind(0) == TokenKind::Number && self.peek_unit(1) {
            let term = self.interval_term()?;
            sum = sum.and_then(|sum| add(sum, term?));
        }
        let span = self.span_since(start);
        Ok(match sum {
            Ok(value) => self.leaf(ExprKind::Literal(value), span),
            Err(fault) => {
                let message = format!("`{}` {}.", self.source_text(span), fault.reason());
                let hint = "Write it as INTERVAL '90' SECOND, INTERVAL '1:30' MINUTE TO SECOND \
                            or INTERVAL '1 minute 30 seconds'.";
                self.invalid(Diagnostic::error(Code::Interval, message).with_hint(hint), start)
            }
        })
    }

    fn interval_term(&mut self) -> Result<Result<Value, IntervalError>> {
        let is_text = self.kind(usize::from(self.peek_any(0, "- +"))) == TokenKind::Text;
        let is_negated = is_text && self.peek("-");
        let text = if is_text {
            self.eat_any("- +");
            self.take_name().text
        } else {
            self.signed_number()?
        };
        let names_units = text.bytes().any(|byte| byte.is_ascii_alphabetic());
        let value = if is_text && (names_units || !self.peek_unit(0)) {
            let value = parse::interval(&text);
            if value.is_err() && !names_units && self.peek_bare_alias() {
                self.unit()?;
            }
            value
        } else {
            let from = self.unit()?;
            let to = if self.peek("TO") && self.peek_unit(1) {
                self.advance();
                Some(self.unit()?)
            } else {
                None
            };
            parse::interval_in(&text, from, to)
        };
        Ok(value.map(|value| match value {
            Value::Interval(length) if is_negated => Value::Interval(-length),
            Value::Months(months) if is_negated => Value::Months(-months),
            value => value,
        }))
    }

    /// `INTERVAL :n MINUTE` or `INTERVAL (a + b) MINUTE`: so many of the unit.
    fn computed_interval(&mut self, start: Span) -> Result<Expr> {
        let is_enclosed = self.eat("(");
        let count = self.nested(if is_enclosed { Self::expression } else { Self::primary })?;
        if is_enclosed {
            self.expect(")")?;
        }
        if !self.peek_unit(0) {
            let cast = ExprKind::Cast { value: count, ty: Type::Interval, is_try: false };
            return self.composite(cast, start);
        }
        let one = match self.unit()? {
            Unit::Fixed(length) => Value::Interval(length),
            Unit::Months(months) => Value::Months(months),
        };
        let one = self.leaf(ExprKind::Literal(one), self.span_since(start));
        self.operator("*", vec![one, count], start)
    }
}

fn add(a: Value, b: Value) -> Result<Value, IntervalError> {
    match (a, b) {
        (Value::Interval(a), Value::Interval(b)) if (a + b).abs() <= LONGEST => {
            Ok(Value::Interval(a + b))
        }
        (Value::Interval(_), Value::Interval(_)) => Err(IntervalError::TooLong),
        (Value::Months(a), Value::Months(b)) => Ok(Value::Months(a + b)),
        _ => Err(IntervalError::Mixed),
    }
}

/// A BIGINT if it fits one, a DECIMAL if it has no exponent and fits that, and otherwise a DOUBLE.
fn number(text: &str) -> Option<Value> {
    let scale = text.find('.').map(|point| text.len() - point - 1);
    let whole = || parse::bigint(text).filter(|_| scale.is_none()).map(Value::BigInt);
    let exact = || {
        let scale = u8::try_from(scale.unwrap_or(0)).ok().filter(|&scale| scale <= MAX_DIGITS)?;
        Some(Value::Decimal { units: parse::decimal(text, scale)?, scale })
    };
    let approximate = || parse::double(text).filter(|x| x.is_finite()).map(Value::Double);
    if text.contains(['e', 'E']) {
        approximate()
    } else {
        whole().or_else(exact).or_else(approximate)
    }
}
