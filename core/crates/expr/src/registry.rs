//! Looks functions up, by name, in the tables of `functions/`.

use tumblehop_names::is_listed;

use super::functions::{DESCRIPTIONS, TABLES};
use super::table::Description;
use super::tree::Function;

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
