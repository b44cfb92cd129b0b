//! `LIKE` and `ILIKE`.

use core::convert::identity;

use super::prelude::*;
use crate::Wildcards;

const SIGNATURE: &str = "VARCHAR, VARCHAR, VARCHAR? -> BOOLEAN";

table! { "Text"
    /// Whether the whole text matches. `%` is any run of characters and `_` is any one. A
    /// backslash, or the `ESCAPE` character, makes the next one plain.
    "LIKE" as "text [NOT] LIKE pattern [ESCAPE character]", "'north' LIKE '_o%h'" returns "true" {
        SIGNATURE => Strict(|call| like(call, false));
    }
    /// `LIKE`, ignoring case.
    "ILIKE" as "text [NOT] ILIKE pattern [ESCAPE character]", "'CAFÉ' ILIKE '%fé'" returns "true" {
        SIGNATURE => Strict(|call| like(call, true));
    }
}

fn like(call: &mut Call, ignores_case: bool) -> KernelResult {
    let (mut text, pattern, escape) = (call.text(0), call.text(1), call.text_or(2, "\\"));
    // Only a `_` makes the search start again.
    check_pattern_length(pattern)
        .or_else(|error| if pattern.contains('_') { Err(error) } else { Ok(pattern) })?;
    let fold = if ignores_case { lower } else { identity };
    if ignores_case {
        call.out.extend(text.chars().map(lower));
        text = call.out;
    }
    let source = [call.cells[1], call.cells[call.cells.len() - 1]];
    let like = call.patterns.like.get(source, call.pool, || {
        let mut escape = escape.chars();
        Wildcards::new(pattern, ['%', '_'], escape.next(), fold).filter(|_| escape.next().is_none())
    });
    boolean(
        like.ok_or("the escape must be one character, and must not end the pattern")?.matches(text),
    )
}

fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}
