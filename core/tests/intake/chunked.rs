//! Data that comes in chunks. The fuzz targets use it too.

use tumblehop_diagnostics::Diagnostic;
use tumblehop_formats::{Chunks, Data, ReadStatus};

/// Bytes in chunks of the given lengths, taken in turn.
struct Chunked {
    bytes: Vec<u8>,
    lengths: Vec<usize>,
    at: usize,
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
}

pub fn chunked(bytes: &[u8], lengths: &[usize]) -> Data<'static> {
    Data::Chunks(Box::new(Chunked { bytes: bytes.to_vec(), lengths: lengths.to_vec(), at: 0 }))
}
