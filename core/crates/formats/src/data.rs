//! The forms in which a host hands over an input's data.

use alloc::borrow::Cow;

use tumblehop_data::Type;
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::EpochUnit;

use crate::record_error::RecordError;

pub enum Data<'a> {
    /// A file's content, in any format that we read.
    Text(Cow<'a, str>),
    Chunks(Box<dyn Chunks + 'a>),
    Rows(Box<dyn Rows + 'a>),
}

impl Data<'_> {
    pub fn can_rewind(&self) -> bool {
        match self {
            Self::Chunks(chunks) => chunks.can_rewind(),
            Self::Rows(rows) => rows.can_rewind(),
            Self::Text(_) => true,
        }
    }

    /// What the host has found odd about the data so far.
    #[inline]
    pub(crate) fn warnings(&self) -> &[Diagnostic] {
        match self {
            Self::Chunks(chunks) => chunks.warnings(),
            Self::Rows(rows) => rows.warnings(),
            Self::Text(_) => &[],
        }
    }
}

/// A file's text as UTF-8, a bit at a time. The host decodes any other encoding.
pub trait Chunks {
    /// Appends the next bytes, which may end anywhere.
    fn read(&mut self, into: &mut Vec<u8>) -> Result<ReadStatus>;

    /// Whether the bytes can be read twice. If not, the first rows settle the types.
    fn can_rewind(&self) -> bool;

    fn rewind(&mut self);

    /// What the host has found odd about the text so far. Each is reported once.
    fn warnings(&self) -> &[Diagnostic] {
        &[]
    }
}

/// What a read of [`Chunks`] came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadStatus {
    More,
    /// Nothing yet.
    Waiting,
    /// Nothing yet, and the source has gone quiet: make do with what has come.
    Paused,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// [`Reader::piece`] has records.
    Piece,
    Waiting,
    Paused,
    End,
}

/// A host's rows, as columns of raw values, a piece at a time. The host owns the buffers.
pub trait Rows {
    /// Called before every pass, the first too.
    fn rewind(&mut self);

    /// If not, only the first rows, which settle the types, are read twice.
    fn can_rewind(&self) -> bool {
        true
    }

    /// Loads the next piece and says how many rows it has: 0 at the end, `None` if it has not come.
    fn advance(&mut self) -> Result<Option<usize>>;

    /// The fields so far. The list may grow from piece to piece, and keeps its order.
    fn names(&self) -> &[String];

    fn column(&self, field: usize) -> Column<'_>;

    /// An entry of the dictionary, which all columns share. Codes are small and dense.
    fn text(&self, code: u32) -> &str;

    /// Changes whenever a code changes its meaning.
    fn dictionary(&self) -> u32;

    /// The rows of this piece that are no records at all, in order.
    fn record_errors(&self) -> &[(usize, RecordError)] {
        &[]
    }

    /// What the host has found odd about the rows so far. Each is reported once.
    fn warnings(&self) -> &[Diagnostic] {
        &[]
    }
}

/// One field of a piece. Each value's kind says what its number stands for.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub kinds: Kinds<'a>,
    pub values: &'a [f64],
    pub host_type: Option<HostType>,
}

/// A field's type in the host's own schema, where the kinds of its values can't say it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostType {
    /// What an undeclared column of it is.
    pub ty: Type,
    /// What its integers count, if they stand for times or lengths of time.
    pub unit: Option<EpochUnit>,
}

#[derive(Clone, Copy)]
pub enum Kinds<'a> {
    All(Kind),
    /// A [`Kind`] for each row.
    Each(&'a [u8]),
}

impl Kinds<'_> {
    #[inline]
    pub(crate) fn at(self, row: usize) -> Kind {
        use Kind::*;
        const BY_NUMBER: [Kind; 12] = [
            Missing,
            Null,
            Number,
            Text,
            Date,
            Boolean,
            Digits,
            Nested,
            Invalid,
            Integer,
            Micros,
            Unsupported,
        ];
        match self {
            Self::All(kind) => kind,
            Self::Each(kinds) => *kinds
                .get(row)
                .and_then(|&kind| BY_NUMBER.get(usize::from(kind)))
                .unwrap_or(&Missing),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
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
}
