//! Phrases that several of the binder's messages and hints share.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;

/// A hint for a name that is not among `known`: the closest of them, or else a list of them, or
/// else `otherwise`.
pub fn suggestion_hint(
    name: &str,
    known: &[&str],
    spell: &dyn Fn(&str) -> String,
    otherwise: &str,
) -> String {
    const SHOWN: usize = 12;
    if let Some(near) = names::suggest(name, known.iter().copied()) {
        return format!("Did you mean `{}`?", spell(near));
    }
    if known.is_empty() || known.len() > 5 * SHOWN {
        return otherwise.to_string();
    }
    let distinct = known.iter().enumerate().filter(|&(at, name)| !known[..at].contains(name));
    let choices: Vec<String> = distinct.map(|(_, name)| spell(name)).collect();
    let end = if choices.len() > SHOWN { ", …" } else { "." };
    format!("Choose from {}{end}", choices[..choices.len().min(SHOWN)].join(", "))
}

/// `1 column`, `2 columns`.
pub fn pluralised(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
