//! Exact numbers: an `i128` that counts units of 10<sup>−scale</sup>.

/// The most digits that a DECIMAL has.
pub const MAX_DIGITS: u8 = 38;

const POWERS: [i128; MAX_DIGITS as usize + 1] = {
    let mut powers = [1; MAX_DIGITS as usize + 1];
    let mut at = 1;
    while at < powers.len() {
        powers[at] = powers[at - 1] * 10;
        at += 1;
    }
    powers
};

/// Ten to the power of `digits`, which is at most 38.
#[inline]
pub fn power(digits: u8) -> i128 {
    POWERS[usize::from(digits.min(MAX_DIGITS))]
}

#[inline]
pub fn fits(units: i128, precision: u8) -> bool {
    units.unsigned_abs() < power(precision).unsigned_abs()
}
