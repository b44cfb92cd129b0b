//! Writes a pattern for Java, spelling out all that depends on flags or on the syntax.

use regex_automata::util::look::Look;
use tumblehop_diagnostics::prelude::{String, format};

use super::{Class, Node, RegexSource};

impl RegexSource<'_> {
    /// A pattern that matches the same in Java, with the same groups. `None` if this is invalid.
    pub fn to_java(self) -> Option<String> {
        let mut pattern = String::new();
        write(&self.parse().ok()?, &mut pattern);
        // Flink's `REGEXP` takes an empty pattern to match nothing.
        Some(if pattern.is_empty() { "(?:)".into() } else { pattern })
    }
}

fn write(node: &Node, out: &mut String) {
    match node {
        Node::Class(class) => write_class(class, out),
        Node::Look(look) => out.push_str(match look {
            Look::Start => r"\A",
            Look::End => r"\z",
            Look::StartLF => r"(?<![^\n])",
            Look::EndLF => r"(?![^\n])",
            Look::WordStartAscii => r"(?<!\w)(?=\w)",
            Look::WordEndAscii => r"(?<=\w)(?!\w)",
            // In older Javas, `\b` takes the letters of all alphabets to be in a word.
            Look::WordAscii => r"(?:(?<!\w)(?=\w)|(?<=\w)(?!\w))",
            _ => r"(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))",
        }),
        Node::Concatenation(nodes) => {
            for node in nodes {
                match node {
                    Node::Alternation(_) => write_enclosed("(?:", node, out),
                    _ => write(node, out),
                }
            }
        }
        Node::Alternation(nodes) => {
            for (at, node) in nodes.iter().enumerate() {
                out.push_str(if at > 0 { "|" } else { "" });
                write(node, out);
            }
        }
        Node::Group(_, node) => write_enclosed("(", node, out),
        Node::Repetition { node, min, max, is_greedy } => {
            match **node {
                Node::Class(_) | Node::Group(..) => write(node, out),
                _ => write_enclosed("(?:", node, out),
            }
            match (min, max) {
                (0, None) => out.push('*'),
                (1, None) => out.push('+'),
                (0, Some(1)) => out.push('?'),
                (_, None) => *out += &format!("{{{min},}}"),
                (_, Some(max)) => *out += &format!("{{{min},{max}}}"),
            }
            out.push_str(if *is_greedy { "" } else { "?" });
        }
    }
}

fn write_enclosed(opening: &str, node: &Node, out: &mut String) {
    out.push_str(opening);
    write(node, out);
    out.push(')');
}

fn write_class(class: &Class, out: &mut String) {
    let complement = class.negated();
    let (opening, listed) = match class.0[..] {
        [] => return out.push_str(r"[^\s\S]"),
        [('\0', char::MAX)] => return out.push_str("(?s:.)"),
        [(first, last)] if first == last => return write_character(first, out),
        [.., (_, char::MAX)] => ("[^", &complement),
        _ => ("[", class),
    };
    out.push_str(opening);
    for &(first, last) in &listed.0 {
        write_character(first, out);
        if first != last {
            out.push('-');
            write_character(last, out);
        }
    }
    out.push(']');
}

fn write_character(character: char, out: &mut String) {
    if character.is_control() {
        *out += &format!(r"\x{{{:X}}}", character as u32);
    } else {
        out.push_str(if r"\.[]{}()*+-?^$|&".contains(character) { r"\" } else { "" });
        out.push(character);
    }
}
