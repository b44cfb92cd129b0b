//! Processing time, and the watermark as a value.

use tumblehop_diagnostics::Result;
use tumblehop_plan::{CurrentTime, NodeId};

use crate::differences::unsupported;
use crate::select::Select;
use crate::writer::Writer;

impl Writer<'_> {
    pub(super) fn current_time(&mut self, _: NodeId, _: CurrentTime) -> Result<Select> {
        unsupported(self.span(), "The current time is not exported.", "Put the time in a column.")
    }

    pub(super) fn lookup_join(&self) -> Result<Select> {
        let reason =
            "Flink's look-up join needs a connector such as JDBC, and can't read files or a topic.";
        let hint = "Join FOR SYSTEM_TIME AS OF an event time, or use a plain join.";
        unsupported(self.span(), reason, hint)
    }
}
