//! Where each record is in the document's text.

use std::ops::Range;

use tumblehop_driver::Description;
use tumblehop_runtime::trace::Cause;

use crate::document::Document;
use crate::trace_index::TraceIndex;
use crate::view::RecordId;

#[derive(Clone, Debug)]
pub struct RecordLocation {
    pub record: RecordId,
    /// A position in the document's inputs.
    pub input: usize,
    /// The number by which the readers know it.
    pub index: usize,
    pub bytes: Range<usize>,
    /// The same in UTF-16 units, as the editor counts.
    pub units: Range<usize>,
}

/// A row that the script inserts has no place.
pub struct RecordLocations {
    /// For each of the document's inputs, in the order of its text.
    pub in_text: Vec<Vec<RecordLocation>>,
    /// For each of the plan's inputs, how many rows make one step of playback.
    pub block_sizes: Vec<usize>,
}

/// The document's input that a description is of.
pub fn described_input(document: &Document, description: &Description) -> Option<usize> {
    let Some(file) = &description.file else { return document.position(&description.input) };
    let base = |path: &str| path.rsplit('/').next().map(str::to_owned);
    document
        .position(file)
        .or_else(|| document.inputs.iter().position(|input| base(&input.name) == base(file)))
}

impl RecordLocations {
    pub fn new(
        document: &Document,
        descriptions: &[Description],
        trace_index: &TraceIndex,
    ) -> Self {
        let mut in_text = vec![Vec::new(); document.inputs.len()];
        let mut block_sizes = vec![1; trace_index.plan.inputs.len()];
        for description in descriptions {
            let planned = trace_index
                .plan
                .inputs
                .iter()
                .position(|input| input.name.eq_ignore_ascii_case(&description.input));
            let (Some(planned), Some(input)) = (planned, described_input(document, description))
            else {
                continue;
            };
            block_sizes[planned] = description.block_size.max(1);
            let text = &document.inputs[input].text;
            let (mut byte, mut unit) = (0, 0);
            let mut units_at = |to: usize| {
                unit += text.get(byte..to).map_or(0, |passed| passed.encode_utf16().count());
                byte = to.max(byte);
                unit
            };
            let mut locations = Vec::new();
            for (position, &step) in
                trace_index.records[planned].iter().enumerate().skip(description.inserted)
            {
                let Cause::Record { index, .. } = trace_index.steps[step].cause else { continue };
                let span = index
                    .checked_sub(description.first_index)
                    .and_then(|nth| description.records.get(nth));
                let Some((span, whole)) =
                    span.and_then(|span| Some((span, text.get(span.start..span.end)?)))
                else {
                    continue;
                };
                let bytes = span.start..span.start + whole.trim_end_matches('\n').len();
                let units = units_at(bytes.start)..units_at(bytes.end);
                locations.push(RecordLocation {
                    record: RecordId { input: planned, position },
                    input,
                    index,
                    bytes,
                    units,
                });
            }
            in_text[input] = locations;
        }
        Self { in_text, block_sizes }
    }

    pub fn of(&self, record: RecordId) -> Option<&RecordLocation> {
        let key = |record: RecordId| (record.input, record.position);
        self.in_text.iter().find_map(|locations| {
            locations.get(
                locations
                    .binary_search_by_key(&key(record), |location| key(location.record))
                    .ok()?,
            )
        })
    }

    /// The record at an offset of the editor's, or at the end of whose line it is.
    pub fn at(&self, input: usize, offset: usize) -> Option<RecordId> {
        let locations = self.in_text.get(input)?;
        let location = locations
            [..locations.partition_point(|location| location.units.start <= offset)]
            .last()?;
        let is_last = locations.last().is_some_and(|last| last.record == location.record);
        (offset <= location.units.end + usize::from(!is_last)).then_some(location.record)
    }
}
