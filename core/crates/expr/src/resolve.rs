//! Resolves a name and arguments to a typed call: picks the best signature, and adds the casts.

use core::mem;

use tumblehop_data::decimal::MAX_DIGITS;
use tumblehop_data::{Type, Value, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::is_listed;
use tumblehop_windows::DateOrder;
use tumblehop_windows::calendar::Unit;
use tumblehop_windows::time::ZoneOffsets;
use tumblehop_windows::zone::Zone;

use super::coerce::{read_literal, unify};
use super::functions::WHOLE;
use super::kernel::Kernel;
use super::registry;
use super::tree::PendingCall;
use super::{Expr, ExprKind, Function, cast, constant};

/// Other engines' functions that we lack, and what to say. A name that ends in `_` is a prefix.
const UNSUPPORTED: [(&str, &str); 6] = [
    ("UNNEST,EXPLODE", "Put it in FROM, as in FROM t CROSS JOIN UNNEST(t.items) AS u (item)."),
    (
        "CURRENT_,LOCALTIME,GETDATE,SYSDATE,CLOCK_TIMESTAMP,TODAY",
        "For the time on the pipeline's clock, use NOW() or CURRENT_DATE.",
    ),
    (
        "RAND,RAND_INTEGER,RANDOM,UUID,GEN_RANDOM_UUID",
        "A result depends only on the rows. Put the random value in a column.",
    ),
    ("REGEXP_", "Use REGEXP_LIKE, REGEXP_EXTRACT or REGEXP_REPLACE."),
    ("DATE_ADD,DATE_SUB,AGE", "Use TIMESTAMPADD or TIMESTAMPDIFF."),
    (
        "JSON_,JSONB_,ARRAY_,MAP_,ELEMENT,\
         MD5,SHA1,SHA256,ENCODE,DECODE,TO_BASE64,FROM_BASE64,TO_HEX,HEX,FORMAT,TO_NUMBER,\
         PARSE_URL,GCD,LCM,COT,SINH,COSH,TANH",
        "Compute the value before you supply the rows.",
    ),
];

/// The settings of a script that bear on what a call means.
#[derive(Clone, Copy, Default)]
pub struct ScriptSettings {
    /// With one, a text literal such as `'3/4/2026'` can stand for a time.
    pub date_order: Option<DateOrder>,
    pub is_flink: bool,
}

/// The call of a function or operator, whose name is in capitals.
pub fn call(name: &str, args: Vec<Expr>, span: Span) -> Result<Expr> {
    call_with_settings(name, args, span, ScriptSettings::default())
}

/// A [`call`] as it is written in a script.
pub fn call_with_settings(
    name: &str,
    mut args: Vec<Expr>,
    span: Span,
    ScriptSettings { date_order, is_flink }: ScriptSettings,
) -> Result<Expr> {
    let signatures: Vec<Signature> =
        registry::overloads(name).flat_map(Signature::all_of).collect();
    if signatures.is_empty() {
        return Err(unknown_function_error(name).at(span));
    }
    let matching: Vec<_> = signatures
        .iter()
        .filter_map(|signature| Some((signature.cost(&args, date_order)?, signature)))
        .collect();
    let Some(&(_, signature)) = matching.iter().min_by_key(|(cost, _)| *cost) else {
        return Err(mismatch_error(name, &signatures, &args).at(span));
    };
    // While an empty input's types are unknown, so is the choice between signatures.
    let is_type_pending = matching.iter().any(|(_, other)| other.result != signature.result)
        && args.iter().any(|arg| arg.ty == Type::Null);

    let count = args.len();
    let same =
        args.iter_mut().enumerate().filter(|(at, _)| signature.parameter(*at, count) == "SAME");
    let common = unify(&mut same.map(|(_, arg)| arg).collect::<Vec<_>>(), date_order)?;
    for (at, arg) in args.iter_mut().enumerate() {
        let given = mem::replace(arg, Expr::literal(Value::Null, Type::Null, span));
        *arg = coerce_argument(given, signature.parameter(at, count), common, date_order)?;
    }
    let result = named_type(signature.result).unwrap_or(common);
    let mut pending = PendingCall { name, function: signature.function, args, result, is_flink };
    if let Some(rule) = signature.function.rule {
        rule(&mut pending)?;
    }
    if pending.args.iter().any(|arg| arg.ty.is_nested())
        && is_listed(name, "< <= > >= BETWEEN GREATEST LEAST", b' ')
    {
        return Err(unordered_error(span));
    }
    let ty = if is_type_pending { Type::Null } else { pending.result };
    Ok(Expr { kind: ExprKind::Call(pending.function, pending.args), ty, span })
}

/// The error for putting nested values in order.
pub fn unordered_error(span: Span) -> Diagnostic {
    let error = Diagnostic::error(
        Code::Unsupported,
        "Putting arrays, rows or maps in order is not supported.",
    );
    error.at(span).with_hint("Use their fields or elements, one by one.")
}

/// Checks that the constant zones among one call's own arguments exist.
pub fn check_zones(expr: &Expr, zones: Option<ZoneOffsets>) -> Result<()> {
    let ExprKind::Call(function, args) = &expr.kind else { return Ok(()) };
    for (at, arg) in args.iter().enumerate() {
        if Signature::all_of(function)
            .any(|signature| signature.parameter(at, args.len()) == "ZONE")
            && let Some(Value::Varchar(name)) = constant(arg, zones)
        {
            Zone::new(&name, zones).map_err(|error| error.at(arg.span))?;
        }
    }
    Ok(())
}

/// One of a function's [`signatures`](Function::signatures).
struct Signature {
    function: &'static Function,
    parameters: &'static str,
    result: &'static str,
}

impl Signature {
    fn all_of(function: &'static Function) -> impl Iterator<Item = Self> {
        function.signatures.split('|').filter_map(move |signature| {
            let (parameters, result) = signature.split_once("->")?;
            Some(Self { function, parameters: parameters.trim(), result: result.trim() })
        })
    }

    fn takes(&self, count: usize) -> bool {
        let listed = self.parameters.split_terminator(',');
        let least = listed.clone().filter(|parameter| !parameter.ends_with('?')).count();
        count >= least && (count <= listed.count() || self.parameters.ends_with('.'))
    }

    fn parameter(&self, at: usize, count: usize) -> &'static str {
        if matches!(self.function.kernel, Kernel::Case) {
            return if at.is_multiple_of(2) && at + 1 < count { "BOOLEAN" } else { "SAME" };
        }
        let parameter = self.parameters.split(',').take(at + 1).last();
        parameter.unwrap_or("").trim_matches([' ', '?', '.'])
    }

    /// The cost of converting the arguments to the parameters. `None` if they can't be converted.
    fn cost(&self, args: &[Expr], date_order: Option<DateOrder>) -> Option<usize> {
        let costs = args
            .iter()
            .enumerate()
            .map(|(at, arg)| cost(arg, self.parameter(at, args.len()), date_order));
        if self.takes(args.len()) { costs.sum() } else { None }
    }
}

fn named_type(name: &str) -> Option<Type> {
    Some(match name {
        "BOOLEAN" => Type::Boolean,
        "BIGINT" => Type::BigInt,
        "DOUBLE" => Type::Double,
        // The function's rule works out the digits.
        "DECIMAL" => Type::Decimal { precision: MAX_DIGITS, scale: 0 },
        "VARCHAR" | "TEXT" | "ZONE" | "UNIT" => Type::Varchar,
        "DATE" => Type::Date,
        "TIMESTAMP" => Type::Timestamp,
        "INTERVAL" => Type::Interval,
        "MONTHS" => Type::Months,
        _ => return None,
    })
}

fn cost(arg: &Expr, parameter: &str, date_order: Option<DateOrder>) -> Option<usize> {
    let Some(wanted) = named_type(parameter) else { return Some(0) };
    Some(match (arg.ty, wanted) {
        _ if parameter == "TEXT" && arg.as_literal().is_some() => return None,
        (Type::Null, _) | (Type::Decimal { .. }, Type::Decimal { .. }) => 0,
        (given, _) if given == wanted => 0,
        (Type::BigInt, Type::Decimal { .. }) | (Type::Date, Type::Timestamp) => 1,
        (given, Type::Double) if given.is_number() => 2,
        // A count that came from JavaScript is a DOUBLE.
        (given, Type::BigInt) if given.is_number() => 8,
        _ => 3 + cost(&read_literal(arg, wanted, date_order)?, parameter, date_order)?,
    })
}

/// Converts an argument to its parameter's type. It must have a [`cost`].
fn coerce_argument(
    arg: Expr,
    parameter: &str,
    common: Type,
    date_order: Option<DateOrder>,
) -> Result<Expr> {
    let span = arg.span;
    let wanted = match parameter {
        "ANY" => return Ok(arg),
        "UNIT" => return unit(&arg),
        _ => named_type(parameter).unwrap_or(common),
    };
    let arg = read_literal(&arg, wanted, date_order).unwrap_or(arg);
    match (arg.ty, wanted) {
        // Kernels read a BIGINT as a DECIMAL without a fraction.
        (Type::BigInt | Type::Decimal { .. }, _) if parameter == "DECIMAL" => Ok(arg),
        (Type::Double | Type::Decimal { .. }, Type::BigInt) => {
            let call = Expr { kind: ExprKind::Call(&WHOLE, vec![arg]), ty: wanted, span };
            let value = constant(&call, None).filter(|value| *value != Value::Null);
            Ok(value.map_or(call, |value| Expr::literal(value, wanted, span)))
        }
        _ => cast(arg, wanted, span),
    }
}

fn unit(arg: &Expr) -> Result<Expr> {
    match arg.as_text().and_then(parse::unit) {
        Some(Unit::Fixed(micros)) => {
            Ok(Expr::literal(Value::Interval(micros), Type::Interval, arg.span))
        }
        Some(Unit::Months(count)) => {
            Ok(Expr::literal(Value::Months(count), Type::Months, arg.span))
        }
        None => {
            Err(Diagnostic::error(Code::Argument, "This must be a unit of time, as a constant.")
                .at(arg.span)
                .with_hint("Among the units are second, minute, hour, day, week, month and year."))
        }
    }
}

fn unknown_function_error(name: &str) -> Diagnostic {
    let is_named = |known: &str| name == known || (known.ends_with('_') && name.starts_with(known));
    if let Some((_, hint)) = UNSUPPORTED.iter().find(|(names, _)| names.split(',').any(is_named)) {
        return Diagnostic::error(Code::Unsupported, format!("{name} is not supported."))
            .with_hint(*hint);
    }
    Diagnostic::error(Code::UnknownFunction, format!("There is no function `{name}`."))
}

fn mismatch_error(name: &str, signatures: &[Signature], args: &[Expr]) -> Diagnostic {
    let name = if name == "NEGATE" { "-" } else { name };
    let kind =
        if name.starts_with(|c: char| c.is_ascii_alphabetic()) { "" } else { "The operator " };
    let mut hint = String::from("It takes");
    // An operator has many signatures. Those that suit the first argument are the ones to show.
    let suits = |signature: &Signature| {
        args.first()
            .is_some_and(|arg| cost(arg, signature.parameter(0, args.len()), None) == Some(0))
    };
    let shown: Vec<_> = signatures
        .iter()
        .filter(|signature| suits(signature) || !signatures.iter().any(suits))
        .collect();
    for (at, signature) in shown.iter().enumerate() {
        let separator = if at == 0 {
            ""
        } else if at + 1 == shown.len() {
            " or"
        } else {
            ","
        };
        hint += &format!(
            "{separator} ({})",
            signature
                .parameters
                .replace("SAME", "ANY")
                .replace("TEXT", "VARCHAR")
                .replace("MONTHS", "INTERVAL in months")
        );
    }
    let error = if signatures.iter().any(|signature| signature.takes(args.len())) {
        let types: Vec<_> = args.iter().take(8).map(|arg| arg.ty.to_string()).collect();
        hint += ". CAST changes a value's type";
        Diagnostic::error(Code::Type, format!("{kind}{name} does not take ({}).", types.join(", ")))
    } else {
        let plural = if args.len() == 1 { "" } else { "s" };
        Diagnostic::error(
            Code::Argument,
            format!("{name} does not take {} argument{plural}.", args.len()),
        )
    };
    let legend = if hint.contains('?') { " A ? marks an optional argument." } else { "" };
    error.with_hint(hint + "." + legend)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_signature_in_the_table_is_well_formed() {
        let is_known = |name| named_type(name).is_some() || matches!(name, "ANY" | "SAME");
        for function in registry::all() {
            assert_eq!(Signature::all_of(function).count(), function.signatures.split('|').count());
            for signature in Signature::all_of(function) {
                let count = signature.parameters.split_terminator(',').count();
                let mut names =
                    (0..count).map(|at| signature.parameter(at, count)).chain([signature.result]);
                assert!(names.all(is_known), "{}", function.name);
                assert!(
                    signature.result != "DECIMAL" || function.rule.is_some(),
                    "{}",
                    function.name
                );
            }
        }
    }
}
