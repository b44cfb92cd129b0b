//! The names of types, as each engine spells them.

use tumblehop_data::decimal::MAX_DIGITS;
use tumblehop_data::{Field, Shape, Type, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;
use tumblehop_names::keywords::is_among;

use super::cursor::{Parser, unsupported};
use crate::syntax::lexer::TokenKind;

const TYPES: [(&str, Type); 9] = [
    ("BOOLEAN BOOL", Type::Boolean),
    ("BIGINT INTEGER INT SMALLINT TINYINT LONG INT2 INT4 INT8 INT64", Type::BigInt),
    ("DOUBLE FLOAT REAL FLOAT4 FLOAT8 FLOAT32 FLOAT64", Type::Double),
    // PostgreSQL's has any scale. The standard's 0 would round prices silently.
    ("DECIMAL NUMERIC DEC NUMBER", Type::Decimal { precision: MAX_DIGITS, scale: 9 }),
    ("MONEY", Type::Decimal { precision: MAX_DIGITS, scale: 4 }),
    ("VARCHAR STRING TEXT CHAR CHARACTER NVARCHAR", Type::Varchar),
    ("DATE", Type::Date),
    (
        "TIMESTAMP TIMESTAMPTZ TIMESTAMP_LTZ TIMESTAMP_NTZ DATETIME SECONDDATE MSDATE BIGDATETIME",
        Type::Timestamp,
    ),
    ("INTERVAL", Type::Interval),
];

const OTHER_TYPES: &str = "ARRAY BIGSERIAL BINARY BLOB BYTEA BYTES GEOMETRY JSON JSONB LIST MAP \
    MULTISET RAW ROW SERIAL STRUCT TIME UUID VARBINARY VARIANT VECTOR XML";

impl Parser<'_> {
    fn named_type(&self) -> Option<Type> {
        TYPES.iter().find(|(names, _)| self.peek_any(0, names)).map(|&(_, ty)| ty)
    }

    pub(super) fn peek_type(&self) -> bool {
        self.peek_type_at(0)
    }

    pub(super) fn peek_type_at(&self, ahead: usize) -> bool {
        self.peek_known_type_at(ahead) || self.peek_any(ahead, OTHER_TYPES)
    }

    pub(super) fn peek_known_type_at(&self, ahead: usize) -> bool {
        TYPES.iter().any(|(names, _)| self.peek_any(ahead, names))
    }

    /// A type that is unknown or unsupported is recorded as an error, and is [`Type::Null`].
    #[inline(never)]
    pub(super) fn data_type(&mut self) -> Result<Type> {
        if self.kind(0) != TokenKind::Word || !self.peek_name(0) {
            return Err(self.expected("a type, such as VARCHAR or TIMESTAMP"));
        }
        let (start, known, is_money) = (self.span(), self.named_type(), self.peek("MONEY"));
        let word = self.advance();
        self.eat_any("PRECISION VARYING");
        let mut ty = match known {
            Some(Type::Decimal { .. }) if self.peek("(") => self.decimal_type(start, is_money)?,
            Some(Type::Interval) => self.interval_type(),
            Some(ty) => ty,
            None if is_among(word, "JSON JSONB") => Type::Varchar,
            None if is_among(word, "ARRAY MAP ROW STRUCT") && self.peek_any(0, "< (") => {
                let shape = self.shape(word)?;
                self.nested_type(shape, start)
            }
            None => self.unknown_type(word, start),
        };
        self.skip_parentheses();
        self.eat("UNSIGNED");
        let _ = self.eat("WITH TIME ZONE")
            || self.eat("WITHOUT TIME ZONE")
            || self.eat("WITH LOCAL TIME ZONE");
        while self.eat("[ ]") || self.eat("ARRAY") {
            ty = self.nested_type(Shape::Array(ty), start);
        }
        if self.eat("MULTISET") {
            ty = self.unknown_type("MULTISET", self.span_since(start));
        }
        Ok(ty)
    }

    /// What follows `ARRAY`, `MAP`, `ROW` or `STRUCT`, in `<…>` or `(…)`.
    #[inline(never)]
    fn shape(&mut self, word: &str) -> Result<Shape> {
        let close = if self.advance() == "<" { ">" } else { ")" };
        let shape = if is_among(word, "ARRAY") {
            Shape::Array(self.part_type()?)
        } else if is_among(word, "MAP") {
            let key = self.part_type()?;
            self.expect(",")?;
            Shape::Map(key, self.part_type()?)
        } else {
            Shape::Row(self.row_fields()?)
        };
        self.expect(close).map(|()| shape)
    }

    fn part_type(&mut self) -> Result<Type> {
        let ty = self.nested(Self::data_type)?;
        _ = self.eat("NOT NULL") || self.eat("NULL");
        Ok(ty)
    }

    fn row_fields(&mut self) -> Result<Vec<Field>> {
        let mut fields = names::Indexed::<Field>::default();
        while fields.is_empty() || self.eat(",") {
            if !matches!(self.kind(0), TokenKind::Word | TokenKind::Quoted) {
                return Err(self.expected("a field's name"));
            }
            let name = self.take_name();
            if fields.exactly(&name.text).is_some() {
                let error = Diagnostic::error(
                    Code::DuplicateName,
                    format!("There are two fields named `{}`.", name.text),
                );
                self.record_error(error.at(name.span).with_hint("Rename one of them."));
            }
            self.eat(":");
            fields.push(Field::new(name.text, self.part_type()?));
            self.eat("COMMENT");
            self.at += usize::from(self.kind(0) == TokenKind::Text);
        }
        Ok(fields.take())
    }

    /// [`Type::Null`] if it, or a type in it, has an error.
    fn nested_type(&mut self, shape: Shape, start: Span) -> Type {
        let ty = shape.into_type().unwrap_or_else(|error| {
            self.record_error(error.at(self.span_since(start)));
            Type::Null
        });
        if ty.has_leaf(|ty| ty == Type::Null) { Type::Null } else { ty }
    }

    fn decimal_type(&mut self, start: Span, is_money: bool) -> Result<Type> {
        self.expect("(")?;
        let digits = self.list(|parser| {
            let number =
                parse::bigint(parser.text(0)).ok_or_else(|| parser.expected("a number"))?;
            parser.advance();
            Ok(u8::try_from(number).unwrap_or(u8::MAX))
        })?;
        self.close_list()?;
        let (precision, scale) = match digits[..] {
            [scale] if is_money => (MAX_DIGITS, scale),
            [precision] => (precision, 0),
            [precision, scale] => (precision, scale),
            _ => (0, 0),
        };
        if (1..=MAX_DIGITS).contains(&precision) && scale <= precision {
            return Ok(Type::Decimal { precision, scale });
        }
        let message = "A DECIMAL's precision must be 1 to 38, and its scale at most its precision.";
        let error = Diagnostic::error(Code::Type, message).at(self.span_since(start));
        self.record_error(error.with_hint("DECIMAL(10, 2) holds up to 99999999.99."));
        Ok(Type::Null)
    }

    /// What follows `INTERVAL`, as in `INTERVAL DAY TO SECOND(3)`.
    fn interval_type(&mut self) -> Type {
        let ty = if self.peek_any(0, "YEAR MONTH") { Type::Months } else { Type::Interval };
        while self.eat_any("YEAR MONTH DAY HOUR MINUTE SECOND") {
            self.skip_parentheses();
            self.eat("TO");
        }
        ty
    }

    fn unknown_type(&mut self, word: &str, span: Span) -> Type {
        let error = if is_among(word, "ARRAY MAP ROW STRUCT") {
            let error = Diagnostic::error(Code::Type, "This type must say what it holds.").at(span);
            error.with_hint(
                "Write ARRAY<BIGINT>, MAP<VARCHAR, DOUBLE> or ROW<id BIGINT, name VARCHAR>.",
            )
        } else if is_among(word, OTHER_TYPES) {
            let feature = format!("The type {}", word.to_ascii_uppercase());
            unsupported(&feature, "Leave the column out, or read it as VARCHAR.", span)
        } else {
            let all = TYPES.iter().flat_map(|(names, _)| names.split(' '));
            let hint = names::suggest(word, all).map_or_else(
                || {
                    "Use BOOLEAN, BIGINT, DOUBLE, DECIMAL, VARCHAR, DATE, TIMESTAMP or INTERVAL."
                        .into()
                },
                |name| format!("Did you mean {name}?"),
            );
            let message = format!("There is no type `{word}`.");
            Diagnostic::error(Code::Type, message).with_hint(hint).at(span)
        };
        self.record_error(error);
        // The members of `MULTISET<ARRAY<INT>>`.
        let mut depth = usize::from(self.eat("<"));
        while depth > 0 && !self.at_statement_end() {
            depth = depth + usize::from(self.peek("<")) - usize::from(self.peek(">"));
            self.advance();
        }
        Type::Null
    }
}
