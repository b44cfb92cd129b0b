//! Reads the bytes of a file from a JavaScript source.

use tumblehop_diagnostics::{Diagnostic, Result};
use tumblehop_formats::{Chunks, Delimiter, Format, ReadStatus, TextOptions};

use crate::memory::grow_ahead;
use crate::packed_strings::unpack;
use crate::protocol::SourceStatus;
use crate::source::Source;

const CHUNK_BYTES: usize = 1 << 17;

pub struct HostChunks {
    source: Source,
    file_name: String,
    options: TextOptions,
    warnings: Vec<Diagnostic>,
}

impl HostChunks {
    pub fn new(source: Source) -> Self {
        let packed = source.text_options();
        let mut parts = unpack(&packed);
        let [file_name, format, delimiter, header] =
            [(); 4].map(|()| parts.next().unwrap_or_default());
        let options = TextOptions {
            format: Format::from_name(format),
            delimiter: Delimiter::new(delimiter),
            header: header.parse().ok(),
        };
        Self { source, file_name: file_name.into(), options, warnings: Vec::new() }
    }
}

impl Chunks for HostChunks {
    fn read(&mut self, into: &mut Vec<u8>) -> Result<ReadStatus> {
        grow_ahead();
        let before = into.len();
        into.resize(before + CHUNK_BYTES, 0);
        let status = self.source.read(into[before..].as_mut_ptr(), CHUNK_BYTES);
        into.truncate(before + status.max(0) as usize);
        self.warnings = self.source.warnings();
        match status {
            _ if status == SourceStatus::Error as i32 => Err(self.source.last_error()),
            _ if status == SourceStatus::Waiting as i32 => Ok(ReadStatus::Waiting),
            _ if status == SourceStatus::Paused as i32 => Ok(ReadStatus::Paused),
            _ if status == SourceStatus::End as i32 => Ok(ReadStatus::End),
            _ => Ok(ReadStatus::More),
        }
    }

    fn can_rewind(&self) -> bool {
        self.source.can_rewind()
    }

    fn rewind(&mut self) {
        self.source.rewind();
    }

    fn options(&self) -> TextOptions {
        self.options
    }

    fn file_name(&self) -> Option<&str> {
        Some(self.file_name.as_str()).filter(|name| !name.is_empty())
    }

    fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
