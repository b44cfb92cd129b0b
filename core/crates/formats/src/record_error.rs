//! Errors and warnings about a whole record, made before its input and line number are known.

use tumblehop_diagnostics::prelude::*;

/// A problem with a record as a whole. It can be reported as an error or as a warning.
#[derive(Clone, Debug)]
pub struct RecordError {
    pub span: Span,
    code: Code,
    /// Completes the sentence "The record in line 3 of input t …".
    problem: String,
    hint: &'static str,
}

impl RecordError {
    #[cold]
    pub fn new(span: Span, problem: impl Into<String>) -> Self {
        Self { span, code: Code::Data, problem: problem.into(), hint: "" }
    }

    pub fn limit(span: Span, problem: &str, hint: &'static str) -> Self {
        Self { code: Code::Limit, hint, ..Self::new(span, problem) }
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    pub fn moved(self, by: usize) -> Self {
        Self { span: Span::new(self.span.start + by, self.span.end + by), ..self }
    }

    pub fn error(&self, place: &str) -> Diagnostic {
        self.diagnostic(Diagnostic::error, place)
    }

    pub fn warning(&self, place: &str) -> Diagnostic {
        self.diagnostic(Diagnostic::warning, place)
    }

    fn diagnostic(&self, new: fn(Code, String) -> Diagnostic, place: &str) -> Diagnostic {
        let diagnostic = new(self.code, format!("The record in {place} {}.", self.problem));
        if self.hint.is_empty() { diagnostic } else { diagnostic.with_hint(self.hint) }
    }
}
