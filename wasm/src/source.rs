//! Data that JavaScript holds, pulled a piece at a time. Its other half is `../js/input`.
//!
//! JavaScript writes straight into buffers whose addresses it is handed. It never throws through
//! the engine: it answers with a fault, which becomes a diagnostic like any other.

use std::iter;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use tumblehop_data::Type;
use tumblehop_diagnostics::{Code, Diagnostic, Result, Span};
use tumblehop_driver::{File, Files, Inputs};
use tumblehop_formats::{Chunks, Column, Data, HostType, Kinds, ReadStatus, RecordError, Rows};
use wasm_bindgen::prelude::*;

use crate::memory::grow_ahead;
use crate::texts::unpack;
use crate::time::EPOCH_UNITS;

#[wasm_bindgen]
extern "C" {
    pub type Source;

    #[wasm_bindgen(method, getter, js_name = isRows)]
    fn is_rows(this: &Source) -> bool;
    /// The last fault's code, message, hint and input, packed.
    #[wasm_bindgen(method)]
    fn fault(this: &Source) -> String;
    /// The message and hint of each warning so far, packed.
    #[wasm_bindgen(method, getter, js_name = warnings)]
    fn packed_warnings(this: &Source) -> String;

    /// Loads the piece that begins at row `start`. Answers with its length and flags, or a code.
    #[wasm_bindgen(method)]
    fn load(this: &Source, start: usize) -> i32;
    #[wasm_bindgen(method, js_name = takeNames)]
    fn take_names(this: &Source) -> String;
    /// Three bytes for each field, which `../js/input/host-type.ts` describes.
    #[wasm_bindgen(method, js_name = hostTypes)]
    fn host_types(this: &Source) -> Vec<u8>;
    #[wasm_bindgen(method, js_name = takeTexts)]
    fn take_texts(this: &Source) -> String;
    /// The position and problem of each row that is no record, packed.
    #[wasm_bindgen(method, js_name = flaws)]
    fn packed_flaws(this: &Source) -> String;
    #[wasm_bindgen(method, js_name = copyTo)]
    fn copy_to(this: &Source, values: *mut f64, kinds: *mut u8);

    /// Answers with how many bytes it wrote, or with one of the codes below.
    #[wasm_bindgen(method)]
    fn read(this: &Source, into: *mut u8, capacity: usize) -> i32;
    #[wasm_bindgen(method, getter, js_name = canRewind)]
    fn can_rewind(this: &Source) -> bool;
    #[wasm_bindgen(method)]
    fn rewind(this: &Source);

    /// One of the option `files`.
    pub type HostFile;

    #[wasm_bindgen(method)]
    fn open(this: &HostFile) -> JsValue;

    /// Where adapters find their files.
    pub type Disk;

    /// File names, packed.
    #[wasm_bindgen(method)]
    fn list(this: &Disk, dir: &str) -> String;
    #[wasm_bindgen(method)]
    fn open(this: &Disk, dir: &str, name: &str) -> Option<Source>;
}

const FAULT: i32 = -1;
const WAITING: i32 = -2;
const PAUSED: i32 = -3;
const END: i32 = -4;

const LAST_PIECE: i32 = 1;
const NEW_NAMES: i32 = 2;
const NEW_TEXTS: i32 = 4;
const NEW_DICTIONARY: i32 = 8;
const HAS_FLAWS: i32 = 16;
const HAS_WARNINGS: i32 = 32;
const FLAG_BITS: i32 = 6;

const CHUNK_BYTES: usize = 1 << 17;

/// `source` is a short text itself, or an object to pull from.
pub fn data(source: JsValue) -> Data<'static> {
    if let Some(text) = source.as_string() {
        return Data::Text(text.into());
    }
    let source: Source = source.unchecked_into();
    if source.is_rows() {
        Data::Rows(Box::new(HostRows::new(source)))
    } else {
        Data::Chunks(Box::new(HostChunks { source, warnings: Vec::new() }))
    }
}

pub fn inputs(names: &str, sources: Vec<JsValue>) -> Inputs<'static> {
    unpack(names).map(String::from).zip(sources.into_iter().map(data)).collect()
}

impl Source {
    #[cold]
    fn record_errors(&self) -> Vec<(usize, RecordError)> {
        let packed = self.packed_flaws();
        let mut parts = unpack(&packed);
        let flaw = |problem| {
            let hint = "A row is an object with a property for each column.";
            RecordError::new(Span::default(), problem).hint(hint)
        };
        iter::from_fn(|| Some((parts.next()?.parse().ok()?, flaw(parts.next()?)))).collect()
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let packed = self.packed_warnings();
        let mut parts = unpack(&packed);
        iter::from_fn(|| {
            Some(Diagnostic::warning(Code::Data, parts.next()?).with_hint(parts.next()?))
        })
        .collect()
    }

    #[cold]
    fn diagnostic(&self) -> Diagnostic {
        let packed = self.fault();
        let mut parts = unpack(&packed);
        let [code, message, hint, input] = [(); 4].map(|()| parts.next().unwrap_or_default());
        let code = Code::ALL.iter().find(|known| known.as_str() == code);
        Diagnostic::error(*code.unwrap_or(&Code::Data), message).with_hint(hint).in_input(input)
    }
}

struct HostChunks {
    source: Source,
    warnings: Vec<Diagnostic>,
}

impl Chunks for HostChunks {
    fn read(&mut self, into: &mut Vec<u8>) -> Result<ReadStatus> {
        grow_ahead();
        let before = into.len();
        into.resize(before + CHUNK_BYTES, 0);
        let answer = self.source.read(into[before..].as_mut_ptr(), CHUNK_BYTES);
        into.truncate(before + answer.max(0) as usize);
        self.warnings = self.source.warnings();
        match answer {
            FAULT => Err(self.source.diagnostic()),
            WAITING => Ok(ReadStatus::Waiting),
            PAUSED => Ok(ReadStatus::Paused),
            END => Ok(ReadStatus::End),
            _ => Ok(ReadStatus::More),
        }
    }

    fn can_rewind(&self) -> bool {
        self.source.can_rewind()
    }

    fn rewind(&mut self) {
        self.source.rewind();
    }

    fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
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

/// A copy of the dictionary that JavaScript codes its strings with.
struct Dictionary {
    number: u32,
    text: String,
    places: Vec<Range<usize>>,
}

impl Dictionary {
    fn new() -> Self {
        static MADE: AtomicU32 = AtomicU32::new(1);
        let number = MADE.fetch_add(1, Ordering::Relaxed);
        Self { number, text: String::new(), places: Vec::new() }
    }

    fn extend(&mut self, packed: &str) {
        for text in unpack(packed) {
            self.places.push(self.text.len()..self.text.len() + text.len());
            self.text.push_str(text);
        }
    }
}

fn host_type(&[tag, first, second]: &[u8; 3]) -> Option<HostType> {
    let ty = match tag {
        1 => {
            return Some(HostType {
                ty: Type::Decimal { precision: first, scale: second },
                unit: None,
            });
        }
        2 => Type::Timestamp,
        3 => Type::Interval,
        4 => Type::Months,
        _ => return None,
    };
    Some(HostType { ty, unit: EPOCH_UNITS.get(usize::from(first)).copied() })
}

pub struct HostRows {
    source: Source,
    /// The first row of the next piece, or `None` after the last.
    next: Option<usize>,
    length: usize,
    names: Vec<String>,
    host_types: Vec<Option<HostType>>,
    dictionary: Dictionary,
    warnings: Vec<Diagnostic>,
    flaws: Vec<(usize, RecordError)>,
    /// One field after another, each `length` long.
    values: Vec<f64>,
    kinds: Vec<u8>,
}

impl HostRows {
    pub fn new(source: Source) -> Self {
        Self {
            source,
            next: Some(0),
            length: 0,
            names: Vec::new(),
            host_types: Vec::new(),
            dictionary: Dictionary::new(),
            warnings: Vec::new(),
            flaws: Vec::new(),
            values: Vec::new(),
            kinds: Vec::new(),
        }
    }
}

impl Rows for HostRows {
    fn rewind(&mut self) {
        self.next = Some(0);
    }

    fn can_rewind(&self) -> bool {
        self.source.can_rewind()
    }

    fn advance(&mut self) -> Result<Option<usize>> {
        let Some(start) = self.next else { return Ok(Some(0)) };
        grow_ahead();
        let answer = match self.source.load(start) {
            FAULT => return Err(self.source.diagnostic()),
            WAITING => return Ok(None),
            answer => answer,
        };
        if answer & NEW_NAMES != 0 {
            self.names = unpack(&self.source.take_names()).map(String::from).collect();
            self.host_types =
                self.source.host_types().as_chunks().0.iter().map(host_type).collect();
        }
        if answer & NEW_DICTIONARY != 0 {
            self.dictionary = Dictionary::new();
        }
        if answer & NEW_TEXTS != 0 {
            self.dictionary.extend(&self.source.take_texts());
        }
        self.flaws = if answer & HAS_FLAWS == 0 { Vec::new() } else { self.source.record_errors() };
        self.warnings =
            if answer & HAS_WARNINGS == 0 { Vec::new() } else { self.source.warnings() };
        self.length = (answer >> FLAG_BITS) as usize;
        self.next = (answer & LAST_PIECE == 0).then_some(start + self.length);
        let cells = self.length * self.names.len();
        self.values.resize(cells, 0.0);
        self.kinds.resize(cells, 0);
        self.source.copy_to(self.values.as_mut_ptr(), self.kinds.as_mut_ptr());
        Ok(Some(self.length))
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn column(&self, field: usize) -> Column<'_> {
        let cells = field * self.length..(field + 1) * self.length;
        let (kinds, host_type) = (Kinds::Each(&self.kinds[cells.clone()]), self.host_types[field]);
        Column { kinds, values: &self.values[cells], host_type }
    }

    fn text(&self, code: u32) -> &str {
        let Dictionary { text, places, .. } = &self.dictionary;
        places.get(code as usize).map_or("", |place| &text[place.clone()])
    }

    fn dictionary(&self) -> u32 {
        self.dictionary.number
    }

    fn record_errors(&self) -> &[(usize, RecordError)] {
        &self.flaws
    }

    fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
