//! The data of one call of `feed` (`../js/live/feed.ts`), which is inserted a batch at a time.

use tumblehop_driver::StreamedInsert;
use wasm_bindgen::prelude::*;

use crate::protocol::ReplayStatus;
use crate::report::Result;

#[wasm_bindgen]
pub struct Feed(pub(crate) StreamedInsert<'static>);

#[wasm_bindgen]
impl Feed {
    /// Reads the next batch. After `Working`, the pipeline's `insertBatch` inserts it.
    pub fn advance(&mut self) -> Result<ReplayStatus> {
        Ok(self.0.advance()?.into())
    }
}
