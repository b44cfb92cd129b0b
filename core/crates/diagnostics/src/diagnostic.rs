//! The one type for every error, warning and note.

use core::fmt;

use crate::location::Location;
use crate::prelude::*;

pub type Result<T, E = Diagnostic> = core::result::Result<T, E>;

/// How much a [`Diagnostic`] matters.
///
/// ```
/// let problems = tumblehop::check("SELECT * FROM t", &[("t", "a,b\n1")]);
///
/// assert_eq!(problems[0].severity(), tumblehop::Severity::Warning);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Nothing ran, or nothing changed.
    Error,
    /// It ran, but perhaps not as meant.
    Warning,
    /// Worth knowing.
    Note,
}

impl Severity {
    /// `error`, `warning` or `note`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// The kind of a [`Diagnostic`].
        ///
        /// ```
        /// let error = tumblehop::query("SELECT * FROM nowhere", &[]).unwrap_err();
        ///
        /// assert_eq!(error.code(), tumblehop::Code::UnknownTable);
        /// assert_eq!(error.code().as_str(), "unknown-table");
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Code { $($(#[$doc])* $variant,)* }

        impl Code {
            #[doc(hidden)]
            pub const ALL: &[Code] = &[$(Self::$variant,)*];

            /// The name that users see, such as `unknown-column`.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

codes! {
    /// The script does not parse.
    Syntax = "syntax",
    /// No input, view or window has this name.
    UnknownTable = "unknown-table",
    /// No column has this name, or several do.
    UnknownColumn = "unknown-column",
    /// No function has this name.
    UnknownFunction = "unknown-function",
    /// A name that is defined twice.
    DuplicateName = "duplicate-name",
    /// A column that is neither grouped nor aggregated, or an aggregate where none may stand.
    Grouping = "grouping",
    /// A value or column of the wrong type.
    Type = "type",
    /// An interval that no window can have.
    Interval = "interval",
    /// A missing, unknown or wrong argument, option or setting.
    Argument = "argument",
    /// A `KEEP` where none may stand.
    Retention = "retention",
    /// A primary key that is missing or can't be deduced.
    Key = "key",
    /// An adapter that can't run.
    Adapter = "adapter",
    /// Rows that can't be read.
    Data = "data",
    /// Work that is past a limit.
    Limit = "limit",
    /// Valid in another engine, but not here.
    Unsupported = "unsupported",
    /// A call on a pipeline that has ended or closed.
    Closed = "closed",
    /// A value that could not be computed, and is NULL.
    Value = "value",
    /// Which clock time retention ran on.
    Clock = "clock",
    /// State that grows for as long as rows arrive.
    Unbounded = "unbounded",
    /// A place where Flink may answer an exported script otherwise.
    Differs = "differs",
    /// A snapshot that can't be made or restored.
    Snapshot = "snapshot",
    /// A fault in tumblehop itself.
    Internal = "internal",
}

/// An error, warning or note: what is wrong, where, and what to do about it.
///
/// Displayed, it also shows the line with the place marked, and the hint.
///
/// ```
/// let error = tumblehop::query("SELECT amont FROM t", &[("t", "amount\n3")]).unwrap_err();
///
/// assert_eq!(error.message(), "There is no column `amont`.");
/// assert_eq!(error.hint(), Some("Did you mean `amount`?"));
/// assert!(error.to_string().contains("at script:1:8"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    severity: Severity,
    code: Code,
    message: String,
    hint: Option<String>,
    input: Option<String>,
    span: Option<Span>,
    location: Option<Location>,
}

impl Diagnostic {
    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// Its kind.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// What is wrong, in one sentence.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// The input's name, if the place is in data and not in the script.
    pub fn input(&self) -> Option<&str> {
        self.0.input.as_deref()
    }

    /// The place, if it is in text.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }
}

#[doc(hidden)]
impl Diagnostic {
    #[cold]
    fn new(severity: Severity, code: Code, message: String) -> Self {
        let (hint, input, span, location) = (None, None, None, None);
        Self(Box::new(Details { severity, code, message, hint, input, span, location }))
    }

    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message.into())
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message.into())
    }

    pub fn note(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message.into())
    }

    pub fn at(mut self, span: Span) -> Self {
        self.0.span = Some(span);
        self
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    pub fn in_input(mut self, name: &str) -> Self {
        self.0.input = Some(name.to_string());
        self
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    /// Resolves the span to a location in `text`, unless the location is already set.
    pub fn locate(mut self, text: &str) -> Self {
        if self.0.location.is_none() {
            self.0.location = self.0.span.map(|span| Location::find(text, span));
        }
        self
    }

    pub fn with_location(mut self, location: Location) -> Self {
        self.0.location = Some(location);
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())?;
        if let Some(Location { line, column, excerpt, .. }) = self.location() {
            write!(f, "\n  at {}:{line}:{column}", self.input().unwrap_or("script"))?;
            for line in excerpt.lines() {
                write!(f, "\n  | {line}")?;
            }
        }
        self.hint().map_or(Ok(()), |hint| write!(f, "\n  hint: {hint}"))
    }
}

impl core::error::Error for Diagnostic {}
