//! The shape of the table of functions, and looking things up in it.

use tumblehop_data::Type;
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::is_listed;

use super::Expr;
use super::functions::{DESCRIPTIONS, TABLES};
use super::kernel::Kernel;

/// A scalar function or operator, for the types that one kernel serves.
#[derive(Debug)]
pub struct Function {
    /// In capitals, or the operator's sign.
    pub name: &'static str,
    /// All its names, with commas between them.
    pub(crate) names: &'static str,
    /// What it takes and gives, such as `VARCHAR, BIGINT? -> VARCHAR`, with ` | ` between forms.
    /// `?` marks an optional parameter and `...` one that repeats. Besides the types there are:
    ///
    /// - `ANY`: any type, as it is
    /// - `SAME`: the type that all the `SAME` arguments have in common
    /// - `UNIT`: a constant such as `'hour'`, which the kernel gets as an interval
    /// - `ZONE`: the name of a time zone
    pub(crate) forms: &'static str,
    pub(crate) kernel: Kernel,
    pub(crate) rule: Option<Rule>,
}

/// What a form can't say: checks or rewrites constant arguments, and refines the result's type.
pub(crate) type Rule = fn(&mut Draft) -> Result<()>;

/// A call whose arguments fit one of the function's forms.
pub(crate) struct Draft<'a> {
    /// The name that it was called by.
    pub name: &'a str,
    pub args: Vec<Expr>,
    pub result: Type,
}

/// What the docs and the editor say of a function. A build that never asks for it leaves it out.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub group: &'static str,
    pub name: &'static str,
    /// All its names, with commas between them.
    pub names: &'static str,
    /// How it is written.
    pub signature: &'static str,
    pub summary: &'static str,
    /// An expression, and its value as text.
    pub example: &'static str,
    pub result: &'static str,
}

/// Every function and operator, in the order of the docs.
pub fn functions() -> impl Iterator<Item = Description> {
    let all = DESCRIPTIONS.iter().copied().flatten();
    all.map(|description| Description { summary: description.summary.trim(), ..*description })
}

/// Every name that can be called. Unlike [`functions`], it brings no descriptions into a build.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    all().flat_map(|function| function.names.split(','))
}

/// Whether there is a function of this name.
pub fn is_function(name: &str) -> bool {
    overloads(name).next().is_some()
}

pub(crate) fn overloads(name: &str) -> impl Iterator<Item = &'static Function> {
    all().filter(move |function| is_listed(name, function.names, b','))
}

pub(crate) fn all() -> impl Iterator<Item = &'static Function> + Clone {
    TABLES.iter().copied().flatten()
}

pub(crate) const fn first_name(names: &str) -> &str {
    let mut end = 0;
    while end < names.len() && names.as_bytes()[end] != b',' {
        end += 1;
    }
    names.split_at(end).0
}

/// Makes a file's `TABLE` and `DESCRIPTIONS` from entries like this one:
///
/// ```text
/// /// The summary.
/// "NAME,ALIAS" as "NAME(how, written)", "NAME('an', 'example')" gives "its value" {
///     "VARCHAR, VARCHAR -> VARCHAR" => Strict(kernel), optional_rule;
/// }
/// ```
macro_rules! table {
    (@rule) => { None };
    (@rule $rule:expr) => { Some($rule) };
    ($group:literal $(
        $(#[doc = $summary:literal])+
        $names:literal as $signature:literal, $example:literal gives $result:literal {
            $($forms:expr => $kernel:expr $(, $rule:expr)?;)+
        }
    )+) => {
        use $crate::table::{Description, Function, first_name};

        pub(crate) static TABLE: &[Function] = &[$($(Function {
            name: first_name($names),
            names: $names,
            forms: $forms,
            kernel: $kernel,
            rule: table!(@rule $($rule)?),
        },)+)+];

        pub(crate) static DESCRIPTIONS: &[Description] = &[$(Description {
            group: $group,
            name: first_name($names),
            names: $names,
            signature: $signature,
            summary: concat!($($summary),+),
            example: $example,
            result: $result,
        },)+];
    };
}
pub(crate) use table;
