//! Every value of every type is one 64-bit cell.
//!
//! ```text
//! i64::MIN            NULL
//! the next 2^32       an entry of the pool: text, or an exact number that does not fit inline
//! all the rest        inline, and ordered as the values are
//! ```
//!
//! Each value has one encoding, so cells are hashed, compared, copied and kept alive without
//! knowing their type. That keeps the operators free of generics and the wasm small.

/// One value. Its column's [`Type`](super::Type) says how to read it.
///
/// | Type | Inline |
/// |---|---|
/// | BOOLEAN | 0 or 1 |
/// | BIGINT, DECIMAL | the number, in units of its scale: use [`Pool::exact`](super::Pool::exact) |
/// | DOUBLE | its bits, reordered: use [`Cell::double`] |
/// | DATE | days from 1970 |
/// | TIMESTAMP, INTERVAL | microseconds, or months for an interval in months |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Cell(pub i64);

impl Cell {
    pub const NULL: Self = Self(i64::MIN);
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    /// The lowest cell that is neither NULL nor in the pool.
    pub const FIRST_INLINE: i64 = i64::MIN + 1 + (1 << 32);

    #[inline]
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    #[inline]
    pub fn is_inline(self) -> bool {
        self.0 >= Self::FIRST_INLINE
    }

    #[inline]
    pub fn boolean(value: bool) -> Self {
        Self(i64::from(value))
    }

    /// There is one zero and one NaN, which is the largest number, as in PostgreSQL.
    #[inline]
    pub fn double(value: f64) -> Self {
        let bits = if value.is_nan() { 0x7ff8 << 48 } else { (value + 0.0).to_bits() };
        Self(flip_negative(bits as i64))
    }

    #[inline]
    pub fn as_double(self) -> f64 {
        f64::from_bits(flip_negative(self.0) as u64)
    }

    #[inline]
    pub fn pooled(entry: u32) -> Self {
        Self(i64::MIN + 1 + i64::from(entry))
    }

    /// Its number in the pool, if it is there. Numbers are small and dense.
    #[inline]
    pub fn entry(self) -> Option<u32> {
        u32::try_from(self.0.wrapping_sub(i64::MIN + 1)).ok()
    }
}

/// Makes the bits of doubles order as integers do, and back again.
#[inline]
fn flip_negative(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_are_inline_and_keep_their_order() {
        let rising = [f64::NEG_INFINITY, f64::MIN, -1.5, -5e-324, 0.0, 5e-324, 2.0, f64::INFINITY];
        let cells = rising.map(Cell::double);
        assert!(cells.iter().all(|cell| cell.is_inline() && cell.entry().is_none()));
        assert!(cells.is_sorted_by(|a, b| a.0 < b.0));
        assert_eq!(cells.map(Cell::as_double), rising);
        assert_eq!(Cell::double(-0.0), Cell::double(0.0));
        assert!(Cell::double(-f64::NAN).0 > Cell::double(f64::INFINITY).0);
    }

    #[test]
    fn the_three_ranges_do_not_overlap() {
        assert_eq!(Cell::NULL.entry(), None);
        assert_eq!(Cell(i64::MAX).entry(), None);
        assert_eq!(Cell(Cell::FIRST_INLINE).entry(), None);
        for entry in [0, u32::MAX] {
            assert_eq!(Cell::pooled(entry).entry(), Some(entry));
            assert!(!Cell::pooled(entry).is_inline() && !Cell::pooled(entry).is_null());
        }
    }
}
