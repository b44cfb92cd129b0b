//! What the page asks of the engine about text, without running anything.

use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::bridge::to_js;

/// A name as a script must write it.
#[wasm_bindgen]
pub fn quoted(name: &str) -> String {
    tumblehop_names::keywords::quoted(name)
}

/// The words to highlight and complete.
#[wasm_bindgen]
pub fn vocabulary() -> JsValue {
    #[derive(Serialize)]
    struct Vocabulary {
        keywords: &'static [&'static str],
        /// Names, signatures and summaries.
        functions: Vec<(&'static str, &'static str, &'static str)>,
    }
    let functions = tumblehop_expr::functions().map(|it| (it.name, it.signature, it.summary));
    to_js(&Vocabulary {
        keywords: tumblehop_names::keywords::KEYWORDS,
        functions: functions.collect(),
    })
}
