//! What follows a value and binds tightest: casts, and steps into a nested value. Also the
//! constructors in brackets, and the arguments of `UNNEST`.

use tumblehop_data::Value;
use tumblehop_diagnostics::prelude::*;

use crate::syntax::lexer::TokenKind;
use crate::syntax::parser::cursor::Parser;
use crate::syntax::tree::{Argument, ArgumentValue, Expr, ExprKind, Name, SourceKind};

impl Parser<'_> {
    /// One of `::type`, `[key]`, `.name`, `-> key` and `->> key`.
    #[inline(never)]
    pub(in crate::syntax::parser) fn postfix(&mut self, value: Expr) -> Result<Expr> {
        let start = value.span;
        let (name, key) = match self.advance() {
            "::" => {
                let ty = self.data_type()?;
                return self.composite(ExprKind::Cast { value, ty, is_try: false }, start);
            }
            "[" => ("ELEMENT_AT", self.nested(Self::subscript)?),
            "." if matches!(self.kind(0), TokenKind::Word | TokenKind::Quoted) => {
                ("ELEMENT_AT", self.word_as_text())
            }
            "." => return Err(self.expected("a field's name")),
            "->" => ("->", self.nested(Self::primary)?),
            _ => ("->>", self.nested(Self::primary)?),
        };
        self.operator(name, vec![value, key], start)
    }

    fn subscript(&mut self) -> Result<Expr> {
        let key = self.expression()?;
        self.reject_unsupported(&[(":", "A slice of an array", "Use UNNEST … WITH ORDINALITY.")])?;
        self.expect("]").map(|()| key)
    }

    /// `ARRAY[…]`, `[…]` or `MAP[…]`.
    #[inline(never)]
    pub(super) fn constructor(&mut self) -> Result<Expr> {
        let (start, name) = (self.span(), if self.peek("MAP") { "MAP" } else { "ARRAY" });
        self.eat(name);
        self.expect("[")?;
        let values = if self.peek("]") { Vec::new() } else { self.expressions()? };
        if !self.eat("]") {
            return Err(self.expected("`,` or `]`"));
        }
        self.operator(name, values, start)
    }

    /// `UNNEST(…)`. A `WITH ORDINALITY` after it becomes a last argument of that name.
    #[inline(never)]
    pub(in crate::syntax::parser) fn unnest(&mut self) -> Result<SourceKind> {
        let function = self.take_name();
        self.expect("(")?;
        let argument = |name, value: Expr| Argument {
            name,
            span: value.span,
            value: ArgumentValue::Value(value),
        };
        let mut arguments: Vec<_> =
            self.expressions()?.into_iter().map(|array| argument(None, array)).collect();
        self.close_list()?;
        let span = self.span();
        if self.eat("WITH ORDINALITY") {
            let name = Name { text: "ORDINALITY".into(), span };
            arguments.push(argument(
                Some(name),
                self.leaf(ExprKind::Literal(Value::Boolean(true)), span),
            ));
        }
        Ok(SourceKind::Function(function, arguments))
    }
}
