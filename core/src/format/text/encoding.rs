//! Bytes to text: UTF-8, UTF-16 or Windows-1252, told apart by the bytes themselves.
//!
//! The first character outside ASCII decides between UTF-8 and Windows-1252, so the result does not
//! depend on how the bytes are cut into chunks.

use crate::prelude::*;

/// What Windows-1252 has at 0x80 to 0x9F. The rest is Latin-1.
const WINDOWS_1252: [u16; 32] = [
    0x20AC, 0x81, 0x201A, 0x192, 0x201E, 0x2026, 0x2020, 0x2021, 0x2C6, 0x2030, 0x160, 0x2039,
    0x152, 0x8D, 0x17D, 0x8F, 0x90, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014, 0x2DC,
    0x2122, 0x161, 0x203A, 0x153, 0x9D, 0x17E, 0x178,
];

/// How files that are taken for text by mistake begin.
const SIGNATURES: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "is an Excel workbook or a ZIP archive, not text"),
    (b"\xD0\xCF\x11\xE0", "is an Excel workbook, not text"),
    (b"\x1F\x8B", "is compressed with gzip"),
    (b"PAR1\x15", "is a Parquet file, not text"),
    (b"%PDF-", "is a PDF document, not text"),
    (b"\xFF\xFE\0\0", "is in UTF-32"),
    (b"\0\0", "is not text"),
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Encoding {
    #[default]
    Unknown,
    AsciiSoFar,
    Utf8,
    Windows1252,
    Utf16 {
        is_big_endian: bool,
    },
}

/// What is wrong with some bytes, as the rest of a sentence about them.
pub type Undecodable = &'static str;

pub const HINT: &str = "Save it as CSV or JSON, in UTF-8.";

#[derive(Default)]
pub struct Decoder {
    encoding: Encoding,
    /// How many bytes outside ASCII have just come in a row.
    run: usize,
    /// Western text has no long runs of those; Cyrillic, Greek and East Asian code pages do.
    pub looks_foreign: bool,
}

impl Decoder {
    /// Appends to `text`, and says how many bytes it used: all but a character that is cut short.
    pub fn decode(
        &mut self,
        bytes: &[u8],
        is_last: bool,
        text: &mut String,
    ) -> Result<usize, Undecodable> {
        if self.encoding == Encoding::Unknown {
            if bytes.len() < 5 && !is_last {
                return Ok(0);
            }
            if let Some((_, problem)) =
                SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start))
            {
                return Err(problem);
            }
            self.encoding = match bytes {
                [0xFF, 0xFE, ..] | [_, 0, ..] => Encoding::Utf16 { is_big_endian: false },
                [0xFE, 0xFF, ..] | [0, _, ..] => Encoding::Utf16 { is_big_endian: true },
                _ => Encoding::AsciiSoFar,
            };
        }
        match self.encoding {
            Encoding::Utf16 { is_big_endian } => utf16(bytes, is_big_endian, is_last, text),
            Encoding::Windows1252 => Ok(self.windows_1252(bytes, text)),
            _ => self.utf8(bytes, is_last, text),
        }
    }

    fn utf8(
        &mut self,
        bytes: &[u8],
        is_last: bool,
        text: &mut String,
    ) -> Result<usize, Undecodable> {
        let (valid, is_broken) = match str::from_utf8(bytes) {
            Ok(valid) => (valid, false),
            Err(error) => (
                str::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default(),
                is_last || error.error_len().is_some(),
            ),
        };
        text.push_str(valid);
        if self.encoding == Encoding::AsciiSoFar && !valid.is_ascii() {
            self.encoding = Encoding::Utf8;
        }
        if !is_broken {
            return Ok(valid.len());
        } else if self.encoding == Encoding::Utf8 {
            return Err("starts in UTF-8, but has bytes that are not UTF-8");
        }
        self.encoding = Encoding::Windows1252;
        Ok(valid.len() + self.windows_1252(&bytes[valid.len()..], text))
    }

    fn windows_1252(&mut self, bytes: &[u8], text: &mut String) -> usize {
        for &byte in bytes {
            self.run = if byte.is_ascii() { 0 } else { self.run + 1 };
            self.looks_foreign |= self.run == 4;
            let special = WINDOWS_1252.get(usize::from(byte).wrapping_sub(0x80));
            text.push(special.and_then(|&code| char::from_u32(code.into())).unwrap_or(byte.into()));
        }
        bytes.len()
    }
}

fn utf16(
    bytes: &[u8],
    is_big_endian: bool,
    is_last: bool,
    text: &mut String,
) -> Result<usize, Undecodable> {
    let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let mut used = 0;
    for decoded in char::decode_utf16(bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]]))) {
        let Ok(character) = decoded else { break };
        text.push(character);
        used += 2 * character.len_utf16();
    }
    let may_go_on = if is_last { used == bytes.len() } else { bytes.len() - used < 4 };
    if may_go_on { Ok(used) } else { Err("starts in UTF-16, but has bytes that are not UTF-16") }
}

/// The text of a whole file, without its byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let mut text = String::new();
    Decoder::default().decode(bytes, true, &mut text).map_err(|problem| {
        Diagnostic::error(Code::Data, format!("The file {problem}.")).with_hint(HINT)
    })?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}
