//! Wraps the inputs and files that JavaScript passes as the core's `Data` and `Files`.

use tumblehop_driver::{File, Files, Inputs};
use tumblehop_formats::Data;
use wasm_bindgen::prelude::*;

use crate::host_chunks::HostChunks;
use crate::host_rows::HostRows;
use crate::packed_strings::unpack;
use crate::source::Source;

#[wasm_bindgen]
extern "C" {
    /// An entry of the option `files`.
    pub type HostFile;

    #[wasm_bindgen(method)]
    fn open(this: &HostFile) -> JsValue;

    /// The file system in which the command's adapters find their files.
    pub type Disk;

    /// File names, packed.
    #[wasm_bindgen(method)]
    fn list(this: &Disk, dir: &str) -> String;
    #[wasm_bindgen(method)]
    fn open(this: &Disk, dir: &str, name: &str) -> Option<Source>;
}

/// `source` is either a short file's text or a `Source`.
pub fn data(source: JsValue) -> Data<'static> {
    if let Some(text) = source.as_string() {
        return Data::Text(text.into());
    }
    let source: Source = source.unchecked_into();
    if source.is_rows() {
        Data::Rows(Box::new(HostRows::new(source)))
    } else {
        Data::Chunks(Box::new(HostChunks::new(source)))
    }
}

pub fn inputs(names: &str, sources: Vec<JsValue>) -> Inputs<'static> {
    unpack(names).map(String::from).zip(sources.into_iter().map(data)).collect()
}

impl File for HostFile {
    fn open(&self) -> Data<'static> {
        data(HostFile::open(self))
    }
}

impl Files for Disk {
    fn list(&self, dir: &str) -> Vec<String> {
        unpack(&Disk::list(self, dir)).map(String::from).collect()
    }

    fn open(&self, dir: &str, name: &str) -> Option<Data<'static>> {
        Disk::open(self, dir, name).map(|source| data(source.into()))
    }
}
