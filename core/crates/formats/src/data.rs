//! The forms in which a host supplies an input's data.

use alloc::borrow::Cow;
use alloc::sync::Arc;

use tumblehop_data::Type;
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::EpochUnit;

use crate::record_error::RecordError;
use crate::text::TextOptions;

/// One input's data: whole text, text in chunks, or rows that the host has already parsed.
pub enum Data<'a> {
    /// A file's content, in any format that we read.
    Text(Text<'a>),
    Chunks(Box<dyn Chunks + 'a>),
    Rows(Box<dyn Rows + 'a>),
}

/// The whole of a file's text. It converts from a string, with everything left to detection.
#[derive(Clone, Debug)]
pub struct Text<'a> {
    pub content: Cow<'a, str>,
    pub options: TextOptions,
}

impl<'a, T: Into<Cow<'a, str>>> From<T> for Text<'a> {
    fn from(content: T) -> Self {
        Self { content: content.into(), options: TextOptions::default() }
    }
}

impl Data<'_> {
    /// The name by which messages tell it from the other files of its input.
    pub fn file_name(&self) -> Option<&str> {
        if let Self::Chunks(chunks) = self { chunks.file_name() } else { None }
    }

    pub(crate) fn text_options(&self) -> TextOptions {
        match self {
            Self::Text(text) => text.options,
            Self::Chunks(chunks) => chunks.options(),
            Self::Rows(_) => TextOptions::default(),
        }
    }

    /// Tells a host which of its nested values the next pass needs.
    #[inline]
    pub fn select(&mut self, selection: &Arc<Selection>) {
        if let Self::Rows(rows) = self {
            rows.select(selection);
        }
    }

    pub fn can_rewind(&self) -> bool {
        match self {
            Self::Chunks(chunks) => chunks.can_rewind(),
            Self::Rows(rows) => rows.can_rewind(),
            Self::Text(_) => true,
        }
    }

    /// The host's warnings about the data so far.
    #[inline]
    pub(crate) fn warnings(&self) -> &[Diagnostic] {
        match self {
            Self::Chunks(chunks) => chunks.warnings(),
            Self::Rows(rows) => rows.warnings(),
            Self::Text(_) => &[],
        }
    }
}

/// A file's text as chunks of UTF-8. The host decodes any other encoding.
pub trait Chunks {
    /// Appends the next bytes, which may end anywhere.
    fn read(&mut self, into: &mut Vec<u8>) -> Result<ReadStatus>;

    /// Whether the bytes can be read twice. If not, types are inferred from the first rows only.
    fn can_rewind(&self) -> bool;

    fn rewind(&mut self);

    fn options(&self) -> TextOptions {
        TextOptions::default()
    }

    /// Set if it is one of several files that feed an input.
    fn file_name(&self) -> Option<&str> {
        None
    }

    /// The host's warnings about the text so far. Each is reported once.
    fn warnings(&self) -> &[Diagnostic] {
        &[]
    }
}

/// The outcome of [`Chunks::read`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadStatus {
    More,
    /// Nothing yet.
    Waiting,
    /// Nothing yet, and the source is idle: go on with the data so far, without waiting for a full
    /// sample.
    Paused,
    End,
}

/// The outcome of asking a reader for its next batch. `Waiting` and `Paused` are as in
/// [`ReadStatus`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextBatch {
    /// A batch of records is ready.
    Ready,
    Waiting,
    Paused,
    End,
}

/// What a pass needs of the objects and arrays in a host's rows. It saves work, and changes no result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// The [paths](tumblehop_data::path) that it reads.
    pub paths: Vec<String>,
    /// The fields that it needs whole, in any letter case. Any other may be [`Kind::Deferred`].
    pub whole: Vec<String>,
}

/// A host's rows, as columns of raw values, a batch at a time. The host owns the buffers.
pub trait Rows {
    /// Called before every pass, the first too.
    fn rewind(&mut self);

    /// Whether all rows can be read twice. If not, only those that types are inferred from are.
    fn can_rewind(&self) -> bool {
        true
    }

    /// Loads the next batch and returns its number of rows: 0 at the end, `None` if it is not
    /// ready.
    fn advance(&mut self) -> Result<Option<usize>>;

    /// The fields so far. The list may grow from batch to batch, and keeps its order.
    fn names(&self) -> &[String];

    fn column(&self, field: usize) -> Column<'_>;

    /// Applies from the next batch on.
    fn select(&mut self, _selection: &Arc<Selection>) {}

    /// The values of a selected path. One is [`Kind::Missing`] if the host has left it undecided.
    fn path_column(&self, _path: &str) -> Option<Column<'_>> {
        None
    }

    /// The JSON of a [`Kind::Deferred`] value, or else a description of why it has none.
    fn deferred_json(&self, _number: u32) -> String {
        String::new()
    }

    /// An entry of the dictionary, which all columns share. Codes are small and dense.
    fn text(&self, code: u32) -> &str;

    /// The dictionary's version, which changes whenever a code changes its meaning.
    fn dictionary(&self) -> u32;

    /// The rows of this batch that are malformed as a whole, in order.
    fn record_errors(&self) -> &[(usize, RecordError)] {
        &[]
    }

    /// The host's warnings about the rows so far. Each is reported once.
    fn warnings(&self) -> &[Diagnostic] {
        &[]
    }
}

/// One field of a batch. Each value's kind says what its number stands for.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub kinds: Kinds<'a>,
    pub values: &'a [f64],
    pub host_type: Option<HostType>,
}

/// A field's type in the host's own schema, where the kinds of its values can't say it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostType {
    /// The type to infer for it.
    pub ty: Type,
    /// The unit of its integers, if they stand for times or durations.
    pub unit: Option<EpochUnit>,
}

/// The kinds of a column's values.
#[derive(Clone, Copy)]
pub enum Kinds<'a> {
    All(Kind),
    /// A [`Kind`] for each row.
    Each(&'a [u8]),
}

impl Kinds<'_> {
    #[inline]
    pub(crate) fn at(self, row: usize) -> Kind {
        match self {
            Self::All(kind) => kind,
            Self::Each(kinds) => *kinds
                .get(row)
                .and_then(|&kind| Kind::BY_NUMBER.get(usize::from(kind)))
                .unwrap_or(&Kind::Missing),
        }
    }
}

/// Declares [`Kind`] and the table that decodes it from one list, so that they can't disagree.
macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        /// How to read the number that a host stores for a value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Kind { $($(#[$doc])* $kind),* }

        impl Kind {
            const BY_NUMBER: &[Self] = &[$(Self::$kind),*];
        }
    };
}

kinds! {
    /// The row lacks this field.
    Missing,
    Null,
    /// A floating-point number.
    Number,
    /// A code in the dictionary.
    Text,
    /// Milliseconds from 1970.
    Date,
    /// 0 or 1.
    Boolean,
    /// The code of a number's decimal text.
    Digits,
    /// The code of an object or array as JSON.
    Nested,
    /// The code of a description, such as "an Invalid Date", of a value that is broken.
    Invalid,
    /// A whole number of at most 53 bits.
    Integer,
    /// Microseconds from 1970.
    Micros,
    /// The code of a description, such as "a Uint8Array", of a value that no type of ours holds.
    Unsupported,
    /// The number of an object or array whose JSON the host makes only if it is asked to.
    Deferred,
}
