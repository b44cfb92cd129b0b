//! The result of format detection: which scanner reads the text, from where, and with what names.

use tumblehop_diagnostics::prelude::*;

use super::cursor::{Cursor, Stop};
use super::delimited::{Columns, Delimited};
use super::json::Json;
use super::pipe_table::PipeTable;
use super::token_buffer::Grid;
use super::xml::Xml;
use crate::record_error::RecordError;

/// The lines that are looked at.
pub const SAMPLE_LINES: usize = 64;

/// What a comma in a number may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separators {
    /// Only a thousands separator.
    Point,
    /// That or a decimal comma, as in text copied from a spreadsheet.
    Either,
    /// The same, but a decimal comma unless the numbers show otherwise.
    LikelyComma,
}

#[derive(Clone)]
pub enum Scanner {
    Delimited(Delimited),
    PipeTable(PipeTable),
    Json(Json),
    Xml(Xml),
}

impl Scanner {
    /// Reads one record, or something that is none, and says where the next starts.
    #[inline]
    pub fn record(&mut self, unread: Cursor, grid: &mut Grid) -> Result<usize, Stop> {
        match self {
            Self::Delimited(scanner) => scanner.record(unread, grid),
            Self::PipeTable(scanner) => scanner.record(unread, grid),
            Self::Json(scanner) => scanner.record(unread, grid),
            Self::Xml(scanner) => scanner.record(unread, grid),
        }
    }

    /// Whether a line end that is not in quotes ends a record.
    pub fn has_a_record_a_line(&self) -> bool {
        match self {
            Self::Delimited(_) | Self::PipeTable(_) => true,
            Self::Json(scanner) => !scanner.is_array,
            Self::Xml(_) => false,
        }
    }

    /// Checks that the text may end here.
    pub fn finish(&self, unread: Cursor) -> Result<usize, Stop> {
        match self {
            Self::Json(scanner) => scanner.finish(unread),
            Self::Xml(scanner) => scanner.finish(unread),
            Self::Delimited(_) | Self::PipeTable(_) => Ok(unread.at),
        }
    }
}

pub struct Layout {
    pub format: &'static str,
    pub scanner: Scanner,
    /// Where the first record may start.
    pub start: usize,
    /// The header's names.
    pub names: Vec<String>,
    pub separators: Separators,
    /// Whether the text is in a Markdown code block.
    pub is_fenced: bool,
    pub doubts: Vec<RecordError>,
}

impl Layout {
    pub fn new(format: &'static str, scanner: Scanner, start: usize) -> Self {
        let (names, doubts) = (Vec::new(), Vec::new());
        Self {
            format,
            scanner,
            start,
            names,
            separators: Separators::Point,
            is_fenced: false,
            doubts,
        }
    }

    pub fn delimited(delimiter: u8, columns: Columns, only: Option<String>, start: usize) -> Self {
        let (format, separators) = match delimiter {
            b';' => ("CSV with semicolons", Separators::LikelyComma),
            b'\t' => ("tab-separated text", Separators::Either),
            b'|' => ("CSV with bars", Separators::Point),
            _ => ("CSV", Separators::Point),
        };
        let scanner = Scanner::Delimited(Delimited::new(delimiter, columns, only));
        Self { separators, ..Self::new(format, scanner, start) }
    }
}
