//! What a host says about some text, in place of what would otherwise be detected.

/// A family of text formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Delimited text, with any delimiter.
    Csv,
    /// An array of objects, or JSON Lines.
    Json,
    Xml,
    /// A table as Markdown or a SQL client prints it.
    Table,
    /// One row for each line, in the VARCHAR column `line`.
    Lines,
}

impl Format {
    /// The format with this name, in lower case.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "csv" => Self::Csv,
            "json" => Self::Json,
            "xml" => Self::Xml,
            "table" => Self::Table,
            "lines" => Self::Lines,
            _ => return None,
        })
    }
}

/// A character that can separate cells: any in ASCII but a quote or a line end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delimiter(pub(super) u8);

impl Delimiter {
    /// `None` unless the text is one such character.
    pub fn new(text: &str) -> Option<Self> {
        match *text.as_bytes() {
            [byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Some(Self(byte)),
            _ => None,
        }
    }
}

/// Whatever is `None` is detected. A delimiter or a header implies CSV, and applies only to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextOptions {
    pub format: Option<Format>,
    pub delimiter: Option<Delimiter>,
    /// Without a header, cells go to the declared columns by position, or else to `column1`,
    /// `column2` and so on.
    pub header: Option<bool>,
}

impl TextOptions {
    /// The format that these options name or imply.
    pub fn named_format(self) -> Option<Format> {
        let implies_csv = self.delimiter.is_some() || self.header.is_some();
        self.format.or(implies_csv.then_some(Format::Csv))
    }
}
