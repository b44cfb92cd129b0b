//! The signatures of the window functions, and the matching of arguments to their parameters.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;
use tumblehop_names::keywords::is_among;

use super::scalar::is_path_or_column;
use super::wording::suggestion_hint;
use crate::TunableKind;
use crate::syntax::tree::{Argument, ArgumentValue, Name};

const OPTIONAL: &str = "KEY OFFSET TIME_ZONE MAX_DURATION";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WindowKind {
    Tumble,
    Hop,
    Cumulate,
    Session,
}

impl WindowKind {
    pub const ALL: [Self; 4] = [Self::Tumble, Self::Hop, Self::Cumulate, Self::Session];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        self.signature().split('(').next().unwrap_or("")
    }

    fn signature(self) -> &'static str {
        match self {
            Self::Tumble => {
                "TUMBLE(data, DESCRIPTOR(timecol), size [, offset] [, TIME_ZONE => zone])"
            }
            Self::Hop => {
                "HOP(data, DESCRIPTOR(timecol), slide, size [, offset] [, TIME_ZONE => zone])"
            }
            Self::Cumulate => {
                "CUMULATE(data, DESCRIPTOR(timecol), step, size [, offset] [, TIME_ZONE => zone])"
            }
            Self::Session => {
                "SESSION(data, DESCRIPTOR(timecol) [, DESCRIPTOR(key)], size [, MAX_DURATION => length])"
            }
        }
    }

    /// The intervals that it takes, in order.
    pub fn lengths(self) -> &'static [(&'static str, TunableKind)] {
        const SIZE: (&str, TunableKind) = ("size", TunableKind::Size);
        const OFFSET: (&str, TunableKind) = ("offset", TunableKind::Offset);
        match self {
            Self::Tumble => &[SIZE, OFFSET],
            Self::Hop => &[("slide", TunableKind::Slide), SIZE, OFFSET],
            Self::Cumulate => &[("step", TunableKind::Step), SIZE, OFFSET],
            Self::Session => &[("gap", TunableKind::Gap)],
        }
    }

    pub fn takes(self, lengths: usize) -> bool {
        let most = self.lengths().len();
        lengths == most || (lengths + 1 == most && self != Self::Session)
    }

    pub fn lengths_in_words(self) -> &'static str {
        match self {
            Self::Tumble => "a size",
            Self::Hop => "a slide and a size",
            Self::Cumulate => "a step and a size",
            Self::Session => "a gap",
        }
    }

    /// The last can only be given by name.
    fn parameters(self) -> &'static [&'static str] {
        match self {
            Self::Tumble => &["DATA", "TIMECOL", "SIZE", "OFFSET", "TIME_ZONE"],
            Self::Hop => &["DATA", "TIMECOL", "SLIDE", "SIZE", "OFFSET", "TIME_ZONE"],
            Self::Cumulate => &["DATA", "TIMECOL", "STEP", "SIZE", "OFFSET", "TIME_ZONE"],
            Self::Session => &["DATA", "TIMECOL", "KEY", "SIZE", "MAX_DURATION"],
        }
    }

    pub fn argument_error(self, span: Span, message: String) -> Diagnostic {
        Diagnostic::error(Code::Argument, message)
            .at(span)
            .with_hint(format!("Write {}.", self.signature()))
    }

    /// For each of its parameters, the argument. Only the [`OPTIONAL`] ones may have none.
    #[inline(never)]
    pub fn match_arguments(
        self,
        arguments: &[Argument],
        span: Span,
    ) -> Result<Vec<Option<&Argument>>> {
        let (function, parameters) = (self.name(), self.parameters());
        let mut slots = vec![None; parameters.len()];
        let mut next = Some(0);
        for (position, argument) in arguments.iter().enumerate() {
            let argument_error = |message| Err(self.argument_error(argument.span, message));
            let slot = match (&argument.name, next) {
                (Some(name), _) => self.parameter(name)?,
                (None, None) => {
                    return argument_error(
                        "An argument without a name can't follow a named one.".into(),
                    );
                }
                // The third of SESSION is its key only if it looks like one.
                (None, Some(2))
                    if self == Self::Session
                        && !names_columns(argument, position + 1 < arguments.len()) =>
                {
                    3
                }
                (None, Some(slot)) if slot + 1 < parameters.len() => slot,
                (None, Some(_)) => {
                    return argument_error(format!("{function} has too many arguments."));
                }
            };
            next = argument.name.is_none().then_some(slot + 1);
            if slots[slot].replace(argument).is_some() {
                return argument_error(format!("{} is given twice.", parameters[slot]));
            }
            if slot == 0 && position > 0 {
                return argument_error("DATA must be the first argument.".into());
            }
        }
        let is_missing =
            |&(name, slot): &(&&str, &Option<_>)| slot.is_none() && !is_among(name, OPTIONAL);
        match parameters.iter().zip(&slots).find(is_missing) {
            Some((name, _)) => {
                Err(self
                    .argument_error(span, format!("{function} is missing its {name} argument.")))
            }
            None => Ok(slots),
        }
    }

    fn parameter(self, name: &Name) -> Result<usize> {
        // Flink's name for a session's size.
        let is_gap = self == Self::Session && name.text.eq_ignore_ascii_case("GAP");
        let found = names::find(
            if is_gap { "SIZE" } else { &name.text },
            self.parameters().iter().copied(),
        );
        found.position().ok_or_else(|| {
            self.argument_error(
                name.span,
                format!("{} has no argument `{}`.", self.name(), name.text),
            )
            .with_hint(suggestion_hint(
                &name.text,
                self.parameters(),
                &str::to_string,
                "",
            ))
        })
    }
}

pub fn names_columns(argument: &Argument, may_be_bare: bool) -> bool {
    match &argument.value {
        ArgumentValue::Value(value) => may_be_bare && is_path_or_column(value),
        _ => true,
    }
}
