//! A run as plain values, for a page without JavaScript and for checking a learner's answer.

use serde::{Deserialize, Serialize};
use tumblehop_data::Value;

use super::runner::Runner;
use super::tables;
use crate::document::{Document, Side};
use crate::frame::{Problem, Sentence};
use crate::view::{OutputId, View};

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "StillOptions", optional_fields))]
pub struct PrintOptions {
    /// Of the picture, in pixels.
    pub width: u32,
    /// By default, the end.
    pub step: Option<usize>,
    /// By default, the script's last.
    pub output: Option<String>,
}

/// A run as plain values. With an error, it has nothing but the problems.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Still"))]
pub struct Printout {
    pub problems: Vec<Problem>,
    /// Markup for a page that has `picture.css`, unless the script has no window.
    pub svg: Option<String>,
    pub sentences: Vec<String>,
    /// The number of the last step.
    pub steps: usize,
    pub columns: Vec<String>,
    /// As `CAST` to VARCHAR gives them.
    pub rows: Vec<Vec<Option<String>>>,
    pub rejected: Vec<Rejection>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Rejection {
    pub input: String,
    pub index: usize,
    pub reason: &'static str,
}

impl Runner {
    pub fn print(mut self, document: Document, options: &PrintOptions) -> Printout {
        self.load(document.normalised());
        let output = options.output.clone().map(|name| OutputId { side: Side::A, name });
        let view = View { width: options.width, stop: options.step, output, ..View::default() };
        let frame = self.frame(&view);
        let (Some(shown), Some(loaded)) = (frame.shown, &self.loaded) else {
            return Printout { problems: frame.problems, ..Printout::default() };
        };

        let (run, trace_index) = (loaded.run(Side::A), &loaded.run(Side::A).trace_index);
        let snapshot = loaded.output(&view).map(|(_, output)| &run.replayer.snapshots[output]);
        let text = |value: &Value| (*value != Value::Null).then(|| value.to_string());
        let sentence = |Sentence { about, lead, rest }| {
            about.map_or(String::new(), |about| about + ": ") + &lead + &rest
        };
        let rejection = |step: usize| {
            let record = trace_index.record_at(step)?;
            let (input, index) =
                (trace_index.plan.inputs[record.input].name.clone(), record.position);
            Some(Rejection { input, index, reason: trace_index.rejection(step)?.0.as_str() })
        };
        Printout {
            problems: frame.problems,
            svg: (!trace_index.stages.is_empty()).then(|| shown.picture.to_svg()),
            sentences: shown.sentences.into_iter().map(sentence).collect(),
            steps: shown.playback.last,
            columns: snapshot
                .iter()
                .flat_map(|it| &it.columns)
                .map(|column| column.name.clone())
                .collect(),
            rows: snapshot
                .iter()
                .flat_map(|it| &it.rows)
                .map(|row| row.iter().map(text).collect())
                .collect(),
            rejected: tables::rejected_steps(loaded, Side::A)
                .into_iter()
                .filter_map(rejection)
                .collect(),
        }
    }
}
