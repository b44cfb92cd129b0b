//! Data that comes in chunks. The fuzz targets use it too.

use tumblehop_diagnostics::Diagnostic;
use tumblehop_formats::{Chunks, Data, ReadStatus, TextOptions};

/// Bytes in chunks of the given lengths, taken in turn.
struct Chunked {
    bytes: Vec<u8>,
    lengths: Vec<usize>,
    at: usize,
    options: TextOptions,
}

impl Chunks for Chunked {
    fn read(&mut self, into: &mut Vec<u8>) -> Result<ReadStatus, Diagnostic> {
        let end = self.bytes.len().min(self.at + self.lengths[self.at % self.lengths.len()]);
        into.extend(&self.bytes[self.at..end]);
        self.at = end;
        Ok(if end == self.bytes.len() { ReadStatus::End } else { ReadStatus::More })
    }

    fn can_rewind(&self) -> bool {
        true
    }

    fn rewind(&mut self) {
        self.at = 0;
    }

    fn options(&self) -> TextOptions {
        self.options
    }
}

pub fn chunked(bytes: &[u8], lengths: &[usize]) -> Data<'static> {
    chunked_with(bytes, lengths, TextOptions::default())
}

pub fn chunked_with(bytes: &[u8], lengths: &[usize], options: TextOptions) -> Data<'static> {
    Data::Chunks(Box::new(Chunked {
        bytes: bytes.to_vec(),
        lengths: lengths.to_vec(),
        at: 0,
        options,
    }))
}
