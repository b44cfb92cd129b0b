//! Errors and warnings about a whole record, made before its input and line number are known.

use tumblehop_diagnostics::SettingNames;
use tumblehop_diagnostics::prelude::*;

use crate::text::Alternative;

/// A problem with a record as a whole. It can be reported as an error or as a warning.
#[derive(Clone, Debug)]
pub struct RecordError {
    pub span: Span,
    pub(crate) code: Code,
    /// Completes the sentence "The record in line 3 of input t …".
    problem: String,
    hint: &'static str,
    /// Set if the cause may be that the text is read in the wrong way.
    pub(crate) alternative: Option<Alternative>,
}

impl RecordError {
    #[cold]
    pub fn new(span: Span, problem: impl Into<String>) -> Self {
        Self { span, code: Code::Data, problem: problem.into(), hint: "", alternative: None }
    }

    pub fn limit(span: Span, problem: &str, hint: &'static str) -> Self {
        Self { code: Code::Limit, hint, ..Self::new(span, problem) }
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    /// Adds an alternative to an error about data that has none.
    pub(crate) fn or_read_as(self, alternative: Option<Alternative>) -> Self {
        let alternative = alternative.filter(|_| self.code == Code::Data);
        Self { alternative: self.alternative.or(alternative), ..self }
    }

    pub fn moved(self, by: usize) -> Self {
        Self { span: Span::new(self.span.start + by, self.span.end + by), ..self }
    }

    pub fn error(&self, place: &str, names: SettingNames) -> Diagnostic {
        self.diagnostic(Diagnostic::error, place, names)
    }

    pub fn warning(&self, place: &str, names: SettingNames) -> Diagnostic {
        self.diagnostic(Diagnostic::warning, place, names)
    }

    fn diagnostic(
        &self,
        new: fn(Code, String) -> Diagnostic,
        place: &str,
        names: SettingNames,
    ) -> Diagnostic {
        let diagnostic = new(self.code, format!("The record in {place} {}.", self.problem));
        let advice = self.alternative.map(|alternative| alternative.advice(names));
        let hint = format!("{} {}", self.hint, advice.unwrap_or_default());
        if hint.trim().is_empty() { diagnostic } else { diagnostic.with_hint(hint.trim()) }
    }
}
