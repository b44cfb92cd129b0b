//! All that an engine has been told, so that one with other types can be brought to the same state.

use core::ops::Range;

use crate::data::Marks;
use crate::engine::{Engine, Reason, Records};
use crate::prelude::*;

pub enum Event {
    Rows {
        input: usize,
        records: Box<Records>,
    },
    Clock(i64),
    Watermark {
        input: usize,
        time: i64,
    },
    /// A row that could not be read, which is only counted.
    Unreadable {
        input: usize,
    },
}

impl Event {
    #[inline]
    pub fn apply(&self, engine: &mut Engine) -> Result<()> {
        match *self {
            Self::Rows { input, ref records } => engine.feed(input, records, 0..records.len()),
            Self::Clock(time) => engine.advance_clock(time),
            Self::Watermark { input, time } => engine.advance_watermark(input, time),
            Self::Unreadable { input } => {
                engine.count_rejected(input, Reason::Data);
                Ok(())
            }
        }
    }
}

#[derive(Default)]
pub struct Log {
    events: Vec<Event>,
    /// How many of the events the last commit reported on.
    committed: Option<usize>,
    /// Rows and watermarks. The clock's moves take no more room than these do.
    pub length: usize,
}

impl Log {
    pub fn push(&mut self, event: Event) {
        self.length += usize::from(!matches!(event, Event::Clock(_)));
        self.events.push(event);
    }

    pub fn push_rows(&mut self, input: usize, from: &Records, rows: Range<usize>) {
        self.length += rows.len();
        let records = Records {
            operations: from.operations[rows.clone()].to_vec(),
            columns: from.columns.iter().map(|cells| cells[rows.clone()].to_vec()).collect(),
            indexes: from.indexes[rows].to_vec(),
        };
        self.events.push(Event::Rows { input, records: Box::new(records) });
    }

    pub fn commit(&mut self) {
        // The first setting of the clock stays: it is when an idle input was last heard from.
        while let [_, .., Event::Clock(earlier), Event::Clock(later)] = &mut self.events[..] {
            *earlier = i64::max(*earlier, *later);
            self.events.pop();
        }
        self.committed = Some(self.events.len());
    }

    /// Leaves to the next commit just the changes that have not been reported.
    pub fn replay(&self, engine: &mut Engine) -> Result<()> {
        let (reported, rest) = self.events.split_at(self.committed.unwrap_or(0));
        reported.iter().try_for_each(|event| event.apply(engine))?;
        if self.committed.is_some() {
            engine.commit()?;
        }
        rest.iter().try_for_each(|event| event.apply(engine))?;
        engine.take_rejected();
        Ok(())
    }

    pub fn mark(&self, marks: &mut Marks) {
        for event in &self.events {
            if let Event::Rows { records, .. } = event {
                records.columns.iter().for_each(|cells| marks.keep(cells));
            }
        }
    }
}
