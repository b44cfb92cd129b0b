//! The export to Flink SQL. Only the wasm of `tumblehop/flink` has it.

use js_sys::Array;
use tumblehop_flink::{Connector, Target};
use wasm_bindgen::prelude::*;

use crate::inputs::inputs;
use crate::packed_strings::unpack;
use crate::report::{Result, diagnostics, to_js};
use crate::settings::Settings;

#[wasm_bindgen]
extern "C" {
    /// Options that `../js/flink/export.ts` has validated.
    pub type FlinkSettings;

    #[wasm_bindgen(method, getter, js_name = isKafka)]
    fn is_kafka(this: &FlinkSettings) -> bool;
    #[wasm_bindgen(method, getter)]
    fn path(this: &FlinkSettings) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn servers(this: &FlinkSettings) -> Option<String>;
    /// The topic of the script's only input.
    #[wasm_bindgen(method, getter)]
    fn topic(this: &FlinkSettings) -> Option<String>;
    /// Each input and its topic, packed.
    #[wasm_bindgen(method, getter)]
    fn topics(this: &FlinkSettings) -> String;
    #[wasm_bindgen(method, getter)]
    fn format(this: &FlinkSettings) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn rows(this: &FlinkSettings) -> Option<bool>;
}

impl FlinkSettings {
    fn connector(&self) -> Connector {
        if !self.is_kafka() {
            return Connector::Filesystem { path: self.path() };
        }
        let packed = self.topics();
        let names: Vec<&str> = unpack(&packed).collect();
        let named = names.chunks_exact(2).map(|pair| (Some(pair[0].into()), pair[1].into()));
        let topics = named.chain(self.topic().map(|topic| (None, topic))).collect();
        Connector::Kafka { servers: self.servers(), topics }
    }
}

/// Returns `[sql, notes]`.
#[wasm_bindgen(js_name = toFlink)]
pub fn to_flink(
    script: &str,
    names: &str,
    sources: Vec<JsValue>,
    settings: &Settings,
    flink: &FlinkSettings,
) -> Result<Array> {
    let (output, connector) = (settings.output(), flink.connector());
    let target = Target { output, connector, format: flink.format(), rows: flink.rows() };
    let export =
        tumblehop_flink::export(script, inputs(names, sources), settings.options(), &target)?;
    Ok(Array::of2(&export.sql.into(), &to_js(&diagnostics(&export.notes))))
}
