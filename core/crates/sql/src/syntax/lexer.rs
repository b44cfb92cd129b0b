//! Splits a script into tokens. It never fails: unreadable text is a token that no rule accepts.

use tumblehop_diagnostics::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A keyword or a name.
    Word,
    /// A name in `"` or backticks.
    Quoted,
    Text,
    Number,
    /// Punctuation, an operator, or a stray character.
    Symbol,
    /// A quote or comment that runs to the end of the script.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// For `(`, the position of the token after its `)`, or of the end.
    pub after_close: usize,
}

const LONG_SYMBOLS: [&str; 12] =
    ["<=>", "->>", "<=", ">=", "<>", "!=", "==", "=>", "||", "::", "->", "$$"];

/// The script's tokens, the last of which is [`TokenKind::End`].
pub fn tokens(script: &str) -> Vec<Token> {
    let (mut tokens, mut open) = (Vec::<Token>::new(), Vec::new());
    let mut start = 0;
    loop {
        let (kind, length) = next(&script[start..]);
        let span = Span::new(start, start + length);
        start = span.end;
        let Some(kind) = kind else { continue };
        let here = tokens.len();
        tokens.push(Token { kind, span, after_close: here });
        match &script[span.start..span.end] {
            "(" => open.push(here),
            ")" => open.pop().into_iter().for_each(|at| tokens[at].after_close = here + 1),
            ";" | "" => open.drain(..).for_each(|at| tokens[at].after_close = here),
            _ => {}
        }
        if kind == TokenKind::End {
            return tokens;
        }
    }
}

/// The kind and length of what `rest` starts with. Space and comments have no kind.
fn next(rest: &str) -> (Option<TokenKind>, usize) {
    let Some(first) = rest.chars().next() else { return (Some(TokenKind::End), 0) };
    let run = |test: fn(char) -> bool| rest.find(|c| !test(c)).unwrap_or(rest.len());
    let closed = |kind, length: Option<usize>| {
        length.map_or((Some(TokenKind::Unclosed), rest.len()), |length| (kind, length))
    };
    match rest.as_bytes() {
        _ if is_space(first) => (None, run(is_space)),
        [b'-', b'-', ..] | [b'/', b'/', ..] => (None, run(|c| c != '\n' && c != '\r')),
        [b'/', b'*', body @ ..] => {
            closed(None, body.windows(2).position(|pair| pair == b"*/").map(|at| at + 4))
        }
        [b'\'', ..] => closed(Some(TokenKind::Text), quoted(rest.as_bytes())),
        [b'"' | b'`', ..] => closed(Some(TokenKind::Quoted), quoted(rest.as_bytes())),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            (Some(TokenKind::Number), number(rest.as_bytes()))
        }
        _ if first != '$' && is_in_word(first) => (Some(TokenKind::Word), run(is_in_word)),
        _ => {
            let long = LONG_SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
            (Some(TokenKind::Symbol), long.map_or(first.len_utf8(), |symbol| symbol.len()))
        }
    }
}

/// Text copied from a web page brings byte order marks and zero-width spaces along.
fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}'
}

/// Any script's letters, but not the typographic quotes, dashes and signs that editors put in.
fn is_in_word(c: char) -> bool {
    match c {
        '\0'..='\u{bf}' => c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | 'µ'),
        '×' | '÷' | '\u{2000}'..='\u{2bff}' | '\u{ff01}'..='\u{ff0f}' | '；' => false,
        _ => !is_space(c),
    }
}

/// The length up to the closing quote. A doubled quote stands for itself.
fn quoted(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += 1 + bytes[at..].iter().position(|&byte| byte == bytes[0])?;
        if bytes.get(at) != Some(&bytes[0]) {
            return Some(at);
        }
        at += 1;
    }
}

fn number(bytes: &[u8]) -> usize {
    let digits =
        |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let mut end = digits(0);
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            digits(end + 2)
        }
        _ => end,
    }
}

/// What a [`TokenKind::Text`] or [`TokenKind::Quoted`] token stands for.
pub fn unquote(token: &str) -> String {
    let mut characters = token.chars();
    let quote = characters.next();
    characters.next_back();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(character);
        if Some(character) == quote {
            characters.next();
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(script: &str) -> Vec<&str> {
        tokens(script).iter().map(|token| &script[token.span.start..token.span.end]).collect()
    }

    #[test]
    fn comments_and_space_part_tokens() {
        let script = "\u{feff}a--b\r größe// c\n/* ; */1.5e-3<=>.5::'it''s'";
        assert_eq!(texts(script), ["a", "größe", "1.5e-3", "<=>", ".5", "::", "'it''s'", ""]);
    }

    #[test]
    fn a_doubled_quote_is_one() {
        assert_eq!(unquote("'it''s \"so\"'"), "it's \"so\"");
        assert_eq!(unquote("`a``b`"), "a`b");
        assert_eq!(unquote("''"), "");
    }

    #[test]
    fn what_is_never_closed_runs_to_the_end() {
        for script in ["'a''", "\"é", "/*/", "`"] {
            assert_eq!(texts(script), [script, ""]);
            assert_eq!(tokens(script)[0].kind, TokenKind::Unclosed);
        }
    }
}
