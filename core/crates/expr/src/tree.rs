//! The tree of a bound, typed expression, and the functions that it calls.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::{self as names, Digest, mix};

use super::kernel::Kernel;
use super::monotonic::Monotonicity;

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    /// A column of the relation that the expression reads, by position.
    Column(usize),
    Literal(Value),
    /// Operators, `CASE` and `CAST` are functions too. `AND` and `OR` take any number of arguments.
    Call(&'static Function, Vec<Expr>),
}

/// Written by hand, since a derived one would take twice the stack for each level of the tree.
impl Clone for Expr {
    fn clone(&self) -> Self {
        self.remap(&|position| position)
    }
}

/// Equal where they compute the same, wherever they were written.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty
            && match (&self.kind, &other.kind) {
                (ExprKind::Column(a), ExprKind::Column(b)) => a == b,
                (ExprKind::Literal(a), ExprKind::Literal(b)) => a == b,
                (ExprKind::Call(f, a), ExprKind::Call(g, b)) => f.name == g.name && a == b,
                _ => false,
            }
    }
}

impl Digest for Expr {
    fn digest(&self) -> i64 {
        // Each level of a tall tree may be looked up, so a digest must not read all of it.
        self.digest_of_last(&mut 32)
    }
}

impl Digest for &Expr {
    fn digest(&self) -> i64 {
        Expr::digest(self)
    }
}

impl Expr {
    /// Hashes at most `terms` terms. The last arguments come first, since in a chain such as `a + b
    /// + c` they are nearest to the root.
    fn digest_of_last(&self, terms: &mut usize) -> i64 {
        *terms -= 1;
        match &self.kind {
            ExprKind::Column(position) => !(*position as i64),
            ExprKind::Literal(Value::BigInt(n) | Value::Date(n) | Value::Timestamp(n)) => *n,
            ExprKind::Literal(Value::Decimal { units, .. }) => *units as i64,
            // Adding zero turns -0.0 into 0.0, which it equals.
            ExprKind::Literal(Value::Double(number)) => (number + 0.0).to_bits() as i64,
            ExprKind::Literal(Value::Varchar(text)) => names::digest(text),
            ExprKind::Literal(_) => 0,
            ExprKind::Call(function, args) => {
                let read = |arg: &Self| (*terms > 0).then(|| arg.digest_of_last(terms));
                args.iter().rev().map_while(read).fold(names::digest(function.name), mix)
            }
        }
    }

    pub fn column(position: usize, ty: Type, span: Span) -> Self {
        Self { kind: ExprKind::Column(position), ty, span }
    }

    pub fn literal(value: Value, ty: Type, span: Span) -> Self {
        Self { kind: ExprKind::Literal(value), ty, span }
    }

    pub fn as_column(&self) -> Option<usize> {
        if let ExprKind::Column(position) = self.kind { Some(position) } else { None }
    }

    pub fn as_literal(&self) -> Option<&Value> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    /// The text, if it is a text literal.
    pub fn as_text(&self) -> Option<&str> {
        if let Some(Value::Varchar(text)) = self.as_literal() { Some(text) } else { None }
    }

    pub fn as_call(&self) -> Option<(&'static str, &[Expr])> {
        if let ExprKind::Call(function, args) = &self.kind {
            Some((function.name, args))
        } else {
            None
        }
    }

    /// Whether it reads a column for which `test` holds.
    pub fn reads(&self, test: &dyn Fn(usize) -> bool) -> bool {
        match &self.kind {
            ExprKind::Column(position) => test(*position),
            ExprKind::Literal(_) => false,
            ExprKind::Call(_, args) => args.iter().any(|arg| arg.reads(test)),
        }
    }

    /// How many calls it has.
    pub fn calls(&self) -> usize {
        self.as_call().map_or(0, |(_, args)| 1 + args.iter().map(Self::calls).sum::<usize>())
    }

    /// The same expression over a relation whose columns are in other positions.
    #[must_use]
    pub fn remap(&self, position: &dyn Fn(usize) -> usize) -> Self {
        // A chain such as `a + b + c` is as tall as it is long, so first arguments take a loop.
        let (mut calls, mut leftmost) = (Vec::new(), self);
        while let ExprKind::Call(function, args) = &leftmost.kind
            && let Some((first, rest)) = args.split_first()
        {
            calls.push((leftmost, *function, rest));
            leftmost = first;
        }
        let mut remapped = leftmost.remap_leaf(position);
        while let Some((call, function, rest)) = calls.pop() {
            let mut args = Vec::with_capacity(1 + rest.len());
            args.push(remapped);
            for arg in rest {
                args.push(arg.remap(position));
            }
            remapped = Self { kind: ExprKind::Call(function, args), ..*call };
        }
        remapped
    }

    /// For an expression without arguments. Inlined, it would enlarge the stack frame of `remap`.
    #[inline(never)]
    fn remap_leaf(&self, position: &dyn Fn(usize) -> usize) -> Self {
        let kind = match &self.kind {
            ExprKind::Column(old) => ExprKind::Column(position(*old)),
            ExprKind::Literal(value) => ExprKind::Literal(value.clone()),
            ExprKind::Call(function, _) => ExprKind::Call(function, Vec::new()),
        };
        Self { kind, ..*self }
    }

    /// The conditions that must all hold for this one to.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        match self.as_call() {
            Some(("AND", args)) => args.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }
}

/// A scalar function or operator, for the types that one kernel serves.
#[derive(Debug)]
pub struct Function {
    /// In capitals, or the operator's sign.
    pub name: &'static str,
    /// All its names, with commas between them.
    pub(crate) names: &'static str,
    /// Such as `VARCHAR, BIGINT? -> VARCHAR`, with ` | ` between one signature and the next.
    /// `?` marks an optional parameter and `...` one that repeats. Besides the types there are:
    ///
    /// - `ANY`: any type, as it is
    /// - `SAME`: the type that all the `SAME` arguments have in common
    /// - `TEXT`: a VARCHAR other than a literal, which is left for a signature that reads it
    /// - `UNIT`: a constant such as `'hour'`, which the kernel gets as an interval
    /// - `ZONE`: the name of a time zone
    pub(crate) signatures: &'static str,
    pub(crate) kernel: Kernel,
    pub(crate) rule: Option<Rule>,
    pub(crate) monotonicity: Option<Monotonicity>,
}

impl Function {
    /// One that is in no table, so that scripts can't name it.
    pub(crate) const fn internal(name: &'static str, kernel: Kernel) -> Self {
        Self { name, names: "", signatures: "", kernel, rule: None, monotonicity: None }
    }
}

/// A step after a signature has matched: it checks or rewrites constant arguments, and refines the
/// result's type.
pub(crate) type Rule = fn(&mut PendingCall) -> Result<()>;

/// A call whose arguments fit one of the function's signatures.
pub(crate) struct PendingCall<'a> {
    /// The name that it was called by.
    pub name: &'a str,
    /// A rule may put a function of the same name, with another kernel, in its place.
    pub function: &'static Function,
    pub args: Vec<Expr>,
    pub result: Type,
    pub is_flink: bool,
}
