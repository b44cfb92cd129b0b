//! Rows of one width, side by side in one allocation. A freed slot is used again.

use tumblehop_data::Cell;
use tumblehop_diagnostics::prelude::*;

use super::StateVisitor;

pub struct Rows {
    width: usize,
    cells: Vec<Cell>,
    live: Vec<bool>,
    free: Vec<u32>,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, cells: Vec::new(), live: Vec::new(), free: Vec::new() }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.live.len() - self.free.len()
    }

    /// One more than the highest slot.
    pub fn capacity(&self) -> usize {
        self.live.len()
    }

    /// Adds a row. Cells that `cells` does not reach are NULL.
    #[inline]
    pub fn add(&mut self, cells: impl IntoIterator<Item = Cell>) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| self.grow());
        self.live[slot as usize] = true;
        self.set(slot, cells);
        slot
    }

    #[inline]
    fn grow(&mut self) -> u32 {
        let needed = (self.live.len() + 1) * self.width;
        if needed > self.cells.len() {
            // Some rows ahead, since one at a time is slow.
            self.cells.resize(needed + self.live.len().min(64) * self.width, Cell::NULL);
        }
        self.live.push(false);
        self.live.len() as u32 - 1
    }

    /// Overwrites a row's first cells.
    #[inline]
    pub fn set(&mut self, slot: u32, cells: impl IntoIterator<Item = Cell>) {
        self.get_mut(slot).iter_mut().zip(cells).for_each(|(place, cell)| *place = cell);
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) {
        // Blanked, so that a sweep need not know which slots are free.
        self.get_mut(slot).fill(Cell::NULL);
        self.live[slot as usize] = false;
        self.free.push(slot);
    }

    #[inline]
    pub fn holds(&self, slot: u32) -> bool {
        self.live.get(slot as usize) == Some(&true)
    }

    #[inline]
    pub fn get(&self, slot: u32) -> &[Cell] {
        &self.cells[slot as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn get_mut(&mut self, slot: u32) -> &mut [Cell] {
        &mut self.cells[slot as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn cells(&self, slot: u32) -> impl Iterator<Item = Cell> + Clone + '_ {
        self.get(slot).iter().copied()
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.live.len() as u32).filter(|&slot| self.holds(slot))
    }

    pub fn visit_state(&self, audit: &mut StateVisitor) {
        audit.rows += self.len();
        audit.cells(&self.cells);
        audit.list(&self.live);
        audit.list(&self.free);
    }
}
