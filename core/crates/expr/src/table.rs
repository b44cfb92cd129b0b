//! The `table!` macro, in which each file of `functions/` declares its functions and their docs.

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
    /// Whether some call of it on a column with a watermark has one too.
    pub keeps_watermark: bool,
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
/// "NAME,ALIAS" as "NAME(how, written)", "NAME('an', 'example')" returns "its value" {
///     "VARCHAR, VARCHAR -> VARCHAR" => Strict(kernel), optional_rule;
///     @monotonic(Argument(0)) "TIMESTAMP -> DATE" => Strict(kernel);
/// }
/// ```
///
/// `@monotonic` gives the [`Monotonicity`](crate::monotonic::Monotonicity) of a kernel that has one.
macro_rules! table {
    (@optional) => { None };
    (@optional $value:expr) => { Some($value) };
    (@is_given) => { false };
    (@is_given $value:expr) => { true };
    ($group:literal $(
        $(#[doc = $summary:literal])+
        $names:literal as $signature:literal, $example:literal returns $result:literal {
            $($(@monotonic($monotonic:expr))? $signatures:expr => $kernel:expr $(, $rule:expr)?;)+
        }
    )+) => {
        use $crate::table::{Description, first_name};
        use $crate::tree::Function;

        pub(crate) static TABLE: &[Function] = &[$($(Function {
            name: first_name($names),
            names: $names,
            signatures: $signatures,
            kernel: $kernel,
            rule: table!(@optional $($rule)?),
            monotonicity: table!(@optional $($monotonic)?),
        },)+)+];

        pub(crate) static DESCRIPTIONS: &[Description] = &[$(Description {
            group: $group,
            name: first_name($names),
            names: $names,
            signature: $signature,
            summary: concat!($($summary),+),
            example: $example,
            result: $result,
            keeps_watermark: $(table!(@is_given $($monotonic)?))|+,
        },)+];
    };
}
pub(crate) use table;
