//! The interface of a JavaScript `Source` (`../js/input/source.ts`), from which data is pulled.
//!
//! JavaScript writes directly into buffers whose addresses it is passed. It never throws through
//! wasm frames: it returns `SourceStatus::Error`, and the error is then fetched as a diagnostic.

use std::iter;

use tumblehop_diagnostics::{Code, Diagnostic, Span};
use tumblehop_formats::RecordError;
use wasm_bindgen::prelude::*;

use crate::packed_strings::unpack;

#[wasm_bindgen]
extern "C" {
    pub type Source;

    /// Whether it supplies rows. Otherwise it supplies the bytes of a file.
    #[wasm_bindgen(method, getter, js_name = isRows)]
    pub fn is_rows(this: &Source) -> bool;
    #[wasm_bindgen(method, getter, js_name = canRewind)]
    pub fn can_rewind(this: &Source) -> bool;
    /// The last error's code, message, hint and input, packed.
    #[wasm_bindgen(method, js_name = lastError)]
    fn packed_error(this: &Source) -> String;
    /// The message and hint of each warning so far, packed.
    #[wasm_bindgen(method, getter, js_name = warnings)]
    fn packed_warnings(this: &Source) -> String;

    /// Loads the batch that begins at row `start`. Returns `BatchFlag`s or a `SourceStatus`.
    #[wasm_bindgen(method)]
    pub fn load(this: &Source, start: usize) -> i32;
    #[wasm_bindgen(method, js_name = takeNames)]
    pub fn take_names(this: &Source) -> String;
    /// Four bytes for each field, which `../js/input/host-type.ts` describes.
    #[wasm_bindgen(method, js_name = hostTypes)]
    pub fn host_types(this: &Source) -> Vec<u8>;
    #[wasm_bindgen(method, js_name = takeTexts)]
    pub fn take_texts(this: &Source) -> String;
    /// The position and problem of each unreadable row in the batch, packed.
    #[wasm_bindgen(method, js_name = recordErrors)]
    fn packed_record_errors(this: &Source) -> String;
    /// The paths to read, and the fields to serialise, each packed.
    #[wasm_bindgen(method)]
    pub fn select(this: &Source, paths: &str, whole: &str);
    #[wasm_bindgen(method, js_name = deferredJSON)]
    pub fn deferred_json(this: &Source, number: u32) -> String;
    #[wasm_bindgen(method, js_name = copyTo)]
    pub fn copy_to(this: &Source, values: *mut f64, kinds: *mut u8);

    /// The file's name, format, delimiter and header, packed. Each is empty if it is not given.
    #[wasm_bindgen(method, js_name = textOptions)]
    pub fn text_options(this: &Source) -> String;
    /// Returns the number of bytes that it wrote, or a `SourceStatus`.
    #[wasm_bindgen(method)]
    pub fn read(this: &Source, into: *mut u8, capacity: usize) -> i32;
    #[wasm_bindgen(method)]
    pub fn rewind(this: &Source);
}

impl Source {
    #[cold]
    pub fn record_errors(&self) -> Vec<(usize, RecordError)> {
        let packed = self.packed_record_errors();
        let mut parts = unpack(&packed);
        let error = |problem| {
            let hint = "A row is an object with a property for each column. Mark lines or files with text().";
            RecordError::new(Span::default(), problem).hint(hint)
        };
        iter::from_fn(|| Some((parts.next()?.parse().ok()?, error(parts.next()?)))).collect()
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let packed = self.packed_warnings();
        let mut parts = unpack(&packed);
        iter::from_fn(|| {
            Some(Diagnostic::warning(Code::Data, parts.next()?).with_hint(parts.next()?))
        })
        .collect()
    }

    #[cold]
    pub fn last_error(&self) -> Diagnostic {
        let packed = self.packed_error();
        let mut parts = unpack(&packed);
        let [code, message, hint, input] = [(); 4].map(|()| parts.next().unwrap_or_default());
        let code = Code::ALL.iter().find(|known| known.as_str() == code);
        Diagnostic::error(*code.unwrap_or(&Code::Data), message).with_hint(hint).in_input(input)
    }
}
