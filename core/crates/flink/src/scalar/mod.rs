//! Translates expressions. The operators are in this file, and the functions in those beside it.

mod call;
mod casts;
mod functions;
mod nested;
mod regexes;
mod times;

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::{Code, Diagnostic, Result};
use tumblehop_expr::{self as expr, Expr, ExprKind};

use crate::differences::{DECIMAL_PLACES, OVERFLOW, REMAINDER};
use crate::select::Column;
use crate::sql::{self, Precedence, Sql};
use crate::writer::Writer;
use call::Call;

/// A rewrite may repeat its argument, so nesting can double an expression at each level.
const MAX_EXPRESSION_BYTES: usize = 1 << 18;

impl Writer<'_> {
    /// Translates an expression, with a cast where Flink would infer a narrower type: to Flink, an
    /// integer made of constants has 32 bits.
    pub fn value(&mut self, expr: &Expr, columns: &[Column]) -> Result<Sql> {
        let sql = self.scalar(expr, columns)?;
        Ok(if is_32_bit(expr) { sql.cast("BIGINT") } else { sql })
    }

    pub fn scalar(&mut self, expr: &Expr, columns: &[Column]) -> Result<Sql> {
        let sql = match &expr.kind {
            ExprKind::Column(position) => columns[*position].sql.clone(),
            ExprKind::Literal(value) => sql::literal(value, expr.ty, expr.span)?,
            ExprKind::Call(function, args) => match self.constant(expr) {
                Some(value) => sql::literal(&value, expr.ty, expr.span)?,
                None => self.call(&Call { name: function.name, args, whole: expr, columns })?,
            },
        };
        if sql.text.len() > MAX_EXPRESSION_BYTES {
            let error = Diagnostic::error(
                Code::Limit,
                "In Flink's spelling this expression passes the limit of 256 KiB.",
            );
            return Err(error.with_hint("Compute parts of it in a subquery.").at(expr.span));
        }
        Ok(sql)
    }

    fn constant(&self, expr: &Expr) -> Option<Value> {
        if expr.reads(&|_| true) { None } else { expr::constant(expr, self.zones) }
    }

    fn arguments(&mut self, call: &Call) -> Result<Vec<Sql>> {
        // Beside a DOUBLE, Flink reads a plain number as one too.
        let has_double = call.args.len() == 2
            && call.args.iter().all(|arg| arg.ty == Type::Double)
            && call.args.iter().any(|arg| arg.as_column().is_some());
        let argument = |arg: &Expr| {
            let mut sql = self.scalar(arg, call.columns)?;
            if has_double
                && arg.as_literal().is_some()
                && sql.text.len() < 16
                && sql.text.ends_with("E0")
            {
                sql.text.truncate(sql.text.len() - 2);
            }
            Ok(sql)
        };
        call.args.iter().map(argument).collect()
    }

    fn call(&mut self, call: &Call) -> Result<Sql> {
        let is_of_time = |arg: &Expr| matches!(arg.ty, Type::Timestamp | Type::Date);
        if let Some(sql) = self.nested_call(call)? {
            return Ok(sql);
        }
        match call.name {
            "+" | "-" if call.args.iter().any(is_of_time) => self.time_arithmetic(call),
            "+" | "-" | "*" | "/" | "%" => self.arithmetic(call),
            "CAST" | "TRY_CAST" | "WHOLE" => self.cast(&call.args[0], call.whole.ty, call.columns),
            "REGEXP_LIKE" | "REGEXP_EXTRACT" | "REGEXP_REPLACE" | "SIMILAR TO" => self.regex(call),
            Expr::SEVERAL_ROWS => Ok(Sql::atom("NULL").cast(&sql::type_name(call.whole.ty))),
            "NOT" => self.negation(&call.args[0], call.columns),
            _ => match self.operator(call)? {
                Some(sql) => Ok(sql),
                None => self.time_function(call)?.map_or_else(|| self.function(call), Ok),
            },
        }
    }

    fn operator(&mut self, call: &Call) -> Result<Option<Sql>> {
        let precedence = match call.name {
            "OR" => Precedence::Or,
            "AND" => Precedence::And,
            "=" | "<>" | "<" | "<=" | ">" | ">=" | "IS DISTINCT FROM" | "BETWEEN" | "IN" => {
                Precedence::Comparison
            }
            "IS NULL" | "IS TRUE" | "IS FALSE" => Precedence::Comparison,
            "CASE" | "IF" | "COALESCE" | "GREATEST" | "LEAST" => Precedence::Atom,
            _ => return Ok(None),
        };
        let args = self.arguments(call)?;
        let operands: Vec<String> = args.iter().map(|arg| arg.inside(precedence)).collect();
        let text = match (call.name, &operands[..]) {
            ("BETWEEN", [value, low, high]) => format!("{value} BETWEEN {low} AND {high}"),
            ("IN", [value, items @ ..]) => format!("{value} IN ({})", items.join(", ")),
            ("IS NULL" | "IS TRUE" | "IS FALSE", [value]) => format!("{value} {}", call.name),
            ("CASE" | "IF", _) => {
                let branches = args.chunks(2).map(|branch| match branch {
                    [when, then] => format!("WHEN {when} THEN {then}"),
                    _ => format!("ELSE {}", branch[0]),
                });
                format!("CASE {} END", sql::list(branches, " "))
            }
            ("COALESCE" | "GREATEST" | "LEAST", [_]) => return Ok(args.into_iter().next()),
            ("COALESCE", _) => format!("COALESCE({})", sql::list(&args, ", ")),
            // In Flink one NULL makes these NULL, so each argument falls back on the others.
            ("GREATEST" | "LEAST", _) if args.len() <= 16 => {
                let each = (0..args.len()).map(|at| {
                    format!("COALESCE({})", sql::list(args[at..].iter().chain(&args[..at]), ", "))
                });
                format!("{}({})", call.name, sql::list(each, ", "))
            }
            ("GREATEST" | "LEAST", _) => return call.unsupported(),
            _ => operands.join(&format!(" {} ", call.name)),
        };
        Ok(Some(Sql::new(precedence, text)))
    }

    fn negation(&mut self, condition: &Expr, columns: &[Column]) -> Result<Sql> {
        if let Some(("IS NULL", [value])) = condition.as_call() {
            return Ok(self.scalar(value, columns)?.is_not_null());
        }
        Ok(Sql::new(
            Precedence::Not,
            format!("NOT {}", self.scalar(condition, columns)?.parenthesised()),
        ))
    }

    fn arithmetic(&mut self, call: &Call) -> Result<Sql> {
        let (ty, span) = (call.whole.ty, call.whole.span);
        let ([a, b], Ok([mut left, mut right])) =
            (call.args, <[Sql; 2]>::try_from(self.arguments(call)?))
        else {
            return call.unsupported();
        };
        // Intervals are whole milliseconds, of which products and quotients can have fractions.
        let scales_interval =
            matches!(call.name, "*" | "/") && (a.ty == Type::Interval || b.ty == Type::Interval);
        if scales_interval {
            left = left.cast("DOUBLE");
        } else if is_32_bit(a) && (is_32_bit(b) || call.name == "%") {
            left = left.cast("BIGINT");
        }
        let divides = matches!(call.name, "/" | "%");
        let is_guarded =
            b.as_call().is_some_and(|(name, args)| name == "NULLIF" && is_zero(&args[1]));
        if divides && !is_guarded && (b.as_literal().is_none() || is_zero(b)) {
            right = Sql::atom(format!("NULLIF({right}, 0)"));
        }
        match ty {
            Type::Decimal { precision, .. } if precision == 38 || call.name == "/" => {
                self.note(&DECIMAL_PLACES, span)
            }
            Type::BigInt | Type::Double if !divides => self.note_once(&OVERFLOW, span),
            Type::Months => return call.unsupported(),
            _ => {}
        }
        let result = match call.name {
            "%" if ty == Type::Double => {
                let quotient = left.infix(Precedence::Product, "/", &right);
                let whole = Sql::atom(format!("(SIGN({quotient}) * FLOOR(ABS({quotient})))"));
                self.note_once(&REMAINDER, span);
                left.infix(Precedence::Sum, "-", &right.infix(Precedence::Product, "*", &whole))
            }
            // The remainder has the divisor's type.
            "%" => Sql::atom(format!("MOD({left}, {right})")).cast(&sql::type_name(ty)),
            "+" | "-" => left.infix(Precedence::Sum, call.name, &right),
            _ => left.infix(Precedence::Product, call.name, &right),
        };
        Ok(if scales_interval && ty == Type::Interval { result.rounded() } else { result })
    }

    /// Translates a select list. A column that is selected unchanged keeps its properties.
    pub fn columns(&mut self, exprs: &[Expr], from: &[Column]) -> Result<Vec<Column>> {
        let column = |expr: &Expr| match expr.as_column() {
            Some(position) => Ok(from[position].clone()),
            None => Ok(Column::new("", self.value(expr, from)?)),
        };
        exprs.iter().map(column).collect()
    }
}

fn is_zero(expr: &Expr) -> bool {
    match expr.as_literal() {
        Some(Value::Double(number)) => *number == 0.0,
        other => matches!(
            other,
            Some(Value::BigInt(0) | Value::Interval(0) | Value::Decimal { units: 0, .. })
        ),
    }
}

fn is_32_bit(expr: &Expr) -> bool {
    let is_integer = |expr: &Expr| matches!(expr.ty, Type::BigInt | Type::Interval);
    is_integer(expr)
        && match expr.as_call() {
            Some(("CASE" | "IF" | "COALESCE" | "GREATEST" | "LEAST" | "NEGATE" | "ABS", args)) => {
                args.iter().filter(|arg| is_integer(arg)).all(is_32_bit)
            }
            Some(("NULLIF", args)) => is_32_bit(&args[0]),
            _ => !expr.reads(&|_| true) && expr.as_literal() != Some(&Value::Null),
        }
}
