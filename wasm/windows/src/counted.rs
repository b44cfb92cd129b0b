//! The batches of `KEEP EVERY count ROWS`, for `jumping` over an array and live.

use tumblehop_windows::retention::Policy;

use crate::error::Result;

#[derive(Default)]
pub struct Batch {
    pub key: u32,
    /// The positions of its first row and of one past its last.
    pub bounds: [f64; 2],
    pub rows: Vec<u32>,
}

pub struct CountedBatches {
    policy: Policy,
    /// By key. Some may be empty.
    pub filling: Vec<Batch>,
    /// In the order in which they became full.
    pub full: Vec<Batch>,
}

impl CountedBatches {
    pub fn new(count: f64) -> Result<Self> {
        let policy = Policy::EveryRows { count: count as u64 }.checked()?;
        Ok(Self { policy, filling: Vec::new(), full: Vec::new() })
    }

    pub fn insert(&mut self, key: u32, position: f64, row: u32) {
        while self.filling.len() <= key as usize {
            self.filling.push(Batch::default());
        }
        let batch = &mut self.filling[key as usize];
        let start = if batch.rows.is_empty() { position } else { batch.bounds[0] };
        (batch.key, batch.bounds) = (key, [start, position + 1.0]);
        batch.rows.push(row);
        // It is full if the next row would evict it.
        if self.policy.evictions(batch.rows.len() as u64, 1) > 0 {
            self.full.push(std::mem::take(batch));
        }
    }
}
