//! A script with its data, as one text: each input starts at a line `--- name`.

use std::rc::Rc;

use tumblehop_driver::{Inputs, Options};
use tumblehop_formats::Data;

pub struct Sample<'a> {
    pub script: &'a str,
    /// By name. One with a dot in its name is a file for adapters.
    pub texts: Vec<(&'a str, &'a str)>,
}

impl<'a> Sample<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parts = text.split("\n--- ");
        let script = parts.next().unwrap_or_default();
        Self { script, texts: parts.filter_map(|part| part.split_once('\n')).collect() }
    }

    pub fn inputs(&self) -> Inputs<'a> {
        let inputs = self.texts.iter().filter(|(name, _)| !name.contains('.'));
        inputs.map(|&(name, text)| (name.into(), Data::Text(text.into()))).collect()
    }

    pub fn options(&self) -> Options {
        let files = self.texts.iter().filter(|(name, _)| name.contains('.'));
        let files: Vec<(String, String)> =
            files.map(|&(name, text)| (name.into(), text.into())).collect();
        Options { files: Some(Rc::new(files)), ..crate::options() }
    }
}
