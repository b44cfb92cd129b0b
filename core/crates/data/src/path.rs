//! Paths into nested values, written as text.
//!
//! A path is a column's name and then its steps, each of which starts with a character that Unicode
//! reserves for a program's own use. So a path is a name like any other: it can have a type in a
//! schema, or be a column of an input. The steps alone are a path from some value.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::keywords::quoted;

/// `wasm/js/input/paths.ts` reads paths too.
const MARK: char = '\u{fdd0}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    /// An object's member of exactly this name.
    Key(&'a str),
    /// The same, or else the one member whose name differs only in letter case.
    Field(&'a str),
    /// An array's element, from 1.
    Index(usize),
    /// Each element of an array.
    Each,
    /// It leads nowhere, and says what the name stands for.
    Role(Role),
}

/// What a name in an inferred schema stands for, if not for the values that its path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A column that those values are loaded into, with a type of its own.
    Loaded,
    /// The fact that all of them spell numbers of its type.
    SpellsNumbers,
    /// The fact that all of them spell times.
    SpellsTimes,
    /// The fact that the data has the path only in other letter cases.
    OtherCase,
}

const ROLES: [Role; 4] = [Role::Loaded, Role::SpellsNumbers, Role::SpellsTimes, Role::OtherCase];

/// `path`, and one more step.
pub fn join(path: &str, step: Step) -> String {
    match step {
        Step::Key(name) => format!("{path}{MARK}.{name}"),
        Step::Field(name) => format!("{path}{MARK}~{name}"),
        Step::Index(index) => format!("{path}{MARK}[{index}"),
        Step::Each => format!("{path}{MARK}*"),
        Step::Role(role) => format!("{path}{MARK}={}", role as usize),
    }
}

pub fn has_steps(path: &str) -> bool {
    path.contains(MARK)
}

/// The column's name, and the rest.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.find(MARK).unwrap_or(path.len()))
}

fn step(text: &str) -> Step<'_> {
    let (kind, rest) = text.split_at_checked(1).unwrap_or_default();
    let number = || crate::parse::bigint(rest).and_then(|it| usize::try_from(it).ok()).unwrap_or(0);
    match kind {
        "~" => Step::Field(rest),
        "[" => Step::Index(number()),
        "*" => Step::Each,
        "=" => Step::Role(ROLES[number() % ROLES.len()]),
        _ => Step::Key(rest),
    }
}

/// The first step of a path without a column, and the rest.
pub fn first_step(steps: &str) -> Option<(Step<'_>, &str)> {
    let (first, rest) = split(steps.strip_prefix(MARK)?);
    Some((step(first), rest))
}

/// The steps that lead somewhere.
pub fn steps(path: &str) -> impl Iterator<Item = Step<'_>> {
    path.split(MARK).skip(1).map(step).filter(|step| !matches!(step, Step::Role(_)))
}

pub fn role(path: &str) -> Option<Role> {
    if let Step::Role(role) = step(path.rsplit_once(MARK)?.1) { Some(role) } else { None }
}

/// The path as a schema has it: without a role, and with a [`Step::Key`] for each name.
pub fn plain(path: &str) -> String {
    steps(path).fold(split(path).0.into(), |plain: String, step| {
        join(&plain, if let Step::Field(name) = step { Step::Key(name) } else { step })
    })
}

/// The same path with a [`Step::Field`] for each name.
pub fn in_any_case(path: &str) -> String {
    path.replace("\u{fdd0}.", "\u{fdd0}~")
}

/// As a script writes it: `data.items[1].price`.
pub fn display(path: &str) -> String {
    let mut text = String::from(split(path).0);
    for step in steps(path) {
        text += &match step {
            Step::Key(name) | Step::Field(name) => format!(".{}", quoted(name)),
            Step::Index(index) => format!("[{index}]"),
            Step::Each | Step::Role(_) => "[*]".into(),
        };
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_read_back_whatever_their_names() {
        let all = [Step::Key("a.b"), Step::Index(2), Step::Each, Step::Field("=0"), Step::Key("")];
        let path = all.iter().fold("data".to_string(), |path, &step| join(&path, step));
        assert_eq!(steps(&path).collect::<Vec<_>>(), all);
        assert_eq!((split(&path).0, role(&path)), ("data", None));
        assert_eq!(display(&path), r#"data."a.b"[2][*]."=0"."""#);
        assert_eq!(role(&join(&path, Step::Role(Role::SpellsTimes))), Some(Role::SpellsTimes));
    }
}
