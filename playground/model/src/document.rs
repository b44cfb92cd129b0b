//! The user's work. It is text and nothing else: every control edits it, and all else follows from it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tumblehop_formats::{Delimiter, Format, TextOptions};

/// Scripts and the rows that they read. Clones share their text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "PlaygroundDocument", optional_fields))]
pub struct Document {
    pub script: Rc<str>,
    /// A second script, to run over the same rows.
    #[serde(default)]
    pub compare: Option<Rc<str>>,
    pub inputs: Vec<Input>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Input {
    /// A name with a dot, such as `Trades.xml`, is a file for adapters.
    pub name: String,
    pub text: Rc<str>,
    /// These three are as in the package's `text`. What is left out, or is not known, is detected.
    #[serde(default)]
    pub format: Option<String>,
    #[serde(default)]
    pub delimiter: Option<String>,
    #[serde(default)]
    pub header: Option<bool>,
}

/// A change to how an input's text is read. `None` leaves it to detection.
#[derive(Clone, Debug, PartialEq)]
pub enum FormatChoice {
    Format(Option<&'static str>),
    Delimiter(Option<String>),
    Header(Option<bool>),
}

/// Which of two compared scripts. A lone script is `A`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Side {
    #[default]
    A,
    B,
}

/// One of a document's texts. An input is given by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DocumentText"))]
pub enum Text {
    Script(Side),
    Input(usize),
}

impl Side {
    pub fn letter(self) -> &'static str {
        if self == Self::A { "A" } else { "B" }
    }

    pub fn other(self) -> Self {
        if self == Self::A { Self::B } else { Self::A }
    }
}

impl Input {
    /// An input whose format is detected.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), ..Self::default() }
    }

    pub fn text_options(&self) -> TextOptions {
        TextOptions {
            format: self.format.as_deref().and_then(Format::from_name),
            delimiter: self.delimiter.as_deref().and_then(Delimiter::new),
            header: self.header,
        }
    }

    /// Whether its text is said to be CSV, and so takes a delimiter and a header.
    pub fn is_csv(&self) -> bool {
        self.text_options().named_format() == Some(Format::Csv)
    }

    pub fn choose(&mut self, choice: FormatChoice) {
        match choice {
            FormatChoice::Format(format) => {
                (self.format, self.delimiter, self.header) = (format.map(String::from), None, None);
            }
            FormatChoice::Delimiter(delimiter) => self.delimiter = delimiter,
            FormatChoice::Header(header) => self.header = header,
        }
    }

    /// A name with an extension, such as `Trades.xml`, is a file for adapters to find.
    pub fn is_file(&self) -> bool {
        self.name.contains('.')
    }
}

impl Document {
    pub fn sides(&self) -> &'static [Side] {
        if self.compare.is_some() { &[Side::A, Side::B] } else { &[Side::A] }
    }

    pub fn get(&self, text: Text) -> Option<&Rc<str>> {
        match text {
            Text::Script(Side::A) => Some(&self.script),
            Text::Script(Side::B) => self.compare.as_ref(),
            Text::Input(position) => self.inputs.get(position).map(|input| &input.text),
        }
    }

    pub fn set(&mut self, text: Text, content: Rc<str>) {
        let content = with_plain_line_ends(content);
        match text {
            Text::Script(Side::A) => self.script = content,
            Text::Script(Side::B) => self.compare = Some(content),
            Text::Input(position) => {
                if let Some(input) = self.inputs.get_mut(position) {
                    input.text = content;
                }
            }
        }
    }

    /// The same document as an editor holds it, so that places in it mean the same to both.
    #[must_use]
    pub fn normalised(self) -> Self {
        let plain = |input: Input| Input { text: with_plain_line_ends(input.text), ..input };
        Self {
            script: with_plain_line_ends(self.script),
            compare: self.compare.map(with_plain_line_ends),
            inputs: self.inputs.into_iter().map(plain).collect(),
        }
    }

    pub fn bytes(&self) -> usize {
        let inputs = self.inputs.iter().map(|input| &input.text);
        inputs.chain([&self.script]).chain(&self.compare).map(|text| text.len()).sum()
    }

    /// `wanted`, with a number added if an input has that name already.
    pub fn free_name(&self, wanted: &str) -> String {
        let is_free = |name: &String| self.position(name).is_none();
        let numbered = (2..).map(|number| format!("{wanted}{number}"));
        [wanted.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        let exact = self.inputs.iter().position(|input| input.name == name);
        exact.or_else(|| self.inputs.iter().position(|input| input.name.eq_ignore_ascii_case(name)))
    }
}

fn with_plain_line_ends(text: Rc<str>) -> Rc<str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}
