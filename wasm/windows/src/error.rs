//! Throws a diagnostic that has no place, as the plain object that `../../js/output/report.ts` reads.

use tumblehop_diagnostics::Diagnostic;
use wasm_bindgen::prelude::*;

pub struct WindowError(Diagnostic);

pub type Result<T> = std::result::Result<T, WindowError>;

impl From<Diagnostic> for WindowError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(diagnostic)
    }
}

impl From<WindowError> for JsValue {
    fn from(WindowError(diagnostic): WindowError) -> Self {
        object(&[
            ("severity", "error".into()),
            ("code", diagnostic.code().as_str().into()),
            ("message", diagnostic.message().into()),
            ("hint", diagnostic.hint().into()),
            ("rendered", JsValue::UNDEFINED),
        ])
    }
}

#[wasm_bindgen]
extern "C" {
    type Object;

    #[wasm_bindgen(constructor)]
    fn new() -> Object;
    #[wasm_bindgen(method, indexing_setter)]
    fn set(this: &Object, name: &str, value: &JsValue);
}

/// serde and js-sys would each add kilobytes to the wasm.
pub fn object(properties: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new();
    for (name, value) in properties {
        object.set(name, value);
    }
    object.into()
}
