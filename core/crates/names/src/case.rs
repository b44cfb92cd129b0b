//! Compares names without regard to case.

use memchr::memchr2_iter;

pub fn same_ignoring_case(a: &str, b: &str) -> bool {
    // Names are searched in lists, and those of a long list mostly differ at the end.
    if let (Some(a), Some(b)) = (a.as_bytes().last(), b.as_bytes().last())
        && (a | b).is_ascii()
        && !a.eq_ignore_ascii_case(b)
    {
        return false;
    }
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { folded(a).eq(folded(b)) }
}

/// Whether `word` is in a list of words joined by `separator`, ignoring case.
pub fn is_listed(word: &str, list: &str, separator: u8) -> bool {
    let (word, list) = (word.as_bytes(), list.as_bytes());
    let Some(initial) = word.first().filter(|_| !word.contains(&separator)) else { return false };
    // Every name in a script is looked up in long lists, so only offsets with the right first
    // letter are compared.
    let is_edge = |at: usize| list.get(at).is_none_or(|&byte| byte == separator);
    let is_here = |start: usize| {
        let end = start + word.len();
        is_edge(start.wrapping_sub(1))
            && is_edge(end)
            && list.get(start..end).is_some_and(|listed| listed.eq_ignore_ascii_case(word))
    };
    memchr2_iter(initial.to_ascii_uppercase(), initial.to_ascii_lowercase(), list).any(is_here)
}

pub fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_word_is_listed() {
        let list = "IN INTO _op ( LEFT";
        for word in ["in", "Into", "_OP", "(", "left"] {
            assert!(is_listed(word, list, b' '), "{word}");
        }
        for word in ["", "INT", "TO", "op", "IN INTO", "LEFTS", " "] {
            assert!(!is_listed(word, list, b' '), "{word}");
        }
    }
}
