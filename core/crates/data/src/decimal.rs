//! Exact numbers: an `i128` that counts units of 10<sup>−scale</sup>.

use tumblehop_diagnostics::prelude::*;

use super::{Value, parse};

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

/// The same number in another scale, with a half rounded away from zero.
#[inline]
pub fn rescale(units: i128, from: u8, to: u8) -> Option<i128> {
    match to.checked_sub(from) {
        Some(0) => Some(units),
        Some(more) => multiply(units, power(more), 0),
        None => divide(units, power(from - to), 0),
    }
}

/// `a` × `b` ÷ 10<sup>`dropped`</sup>, rounded. `dropped` is at most 38.
#[inline]
pub fn multiply(a: i128, b: i128, dropped: u8) -> Option<i128> {
    if let (Ok(a), Ok(b), 0) = (i64::try_from(a), i64::try_from(b), dropped) {
        return Some(i128::from(a) * i128::from(b));
    }
    let divisor = power(dropped).unsigned_abs();
    let (quotient, rest) = multiply_and_divide(a.unsigned_abs(), b.unsigned_abs(), divisor)?;
    rounded(quotient, rest, divisor, (a < 0) != (b < 0))
}

/// `a` × 10<sup>`added`</sup> ÷ `b`, rounded.
pub fn divide(a: i128, b: i128, mut added: u8) -> Option<i128> {
    let divisor = b.unsigned_abs();
    let (mut quotient, mut rest) =
        (a.unsigned_abs().checked_div(divisor)?, a.unsigned_abs() % divisor);
    while added > 0 {
        let step = added.min(MAX_DIGITS);
        let factor = power(step).unsigned_abs();
        let (digits, left) = multiply_and_divide(rest, factor, divisor)?;
        (quotient, rest) = (quotient.checked_mul(factor)?.checked_add(digits)?, left);
        added -= step;
    }
    rounded(quotient, rest, divisor, (a < 0) != (b < 0))
}

fn rounded(quotient: u128, rest: u128, divisor: u128, is_negative: bool) -> Option<i128> {
    let size = i128::try_from(quotient.checked_add((rest >= divisor - rest).into())?).ok()?;
    Some(if is_negative { -size } else { size })
}

/// The quotient and remainder of `a` × `b` ÷ `divisor`, where the product may need 256 bits.
/// The divisor is at most 2<sup>127</sup>.
fn multiply_and_divide(a: u128, b: u128, divisor: u128) -> Option<(u128, u128)> {
    if let Some(product) = a.checked_mul(b) {
        return Some((product / divisor, product % divisor));
    }
    // Double and add, a bit of `b` at a time, carrying from the remainder to the quotient.
    let add = |(quotient, rest): (u128, u128), (more, more_rest): (u128, u128)| {
        let carries = rest + more_rest >= divisor;
        let quotient = quotient.checked_add(more)?.checked_add(carries.into())?;
        Some((quotient, rest + more_rest - if carries { divisor } else { 0 }))
    };
    let once = (a / divisor, a % divisor);
    (0..u128::BITS).rev().try_fold((0, 0), |sum, bit| {
        let twice = add(sum, sum)?;
        if b >> bit & 1 == 1 { add(twice, once) } else { Some(twice) }
    })
}

/// The nearest double.
#[inline]
pub fn to_double(units: i128, scale: u8) -> f64 {
    match i64::try_from(units) {
        Ok(whole) if scale == 0 => whole as f64,
        // Both are exact as doubles, so the quotient is rounded only once.
        Ok(small) if small.unsigned_abs() <= 1 << 53 && scale <= 18 => {
            small as f64 / power(scale) as i64 as f64
        }
        _ => parse::double(&Value::Decimal { units, scale }.to_string()).unwrap_or(f64::NAN),
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigInt;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// Numbers of every length up to 38 digits.
    fn units() -> impl Strategy<Value = i128> {
        (1 - power(38)..power(38), 0..127).prop_map(|(units, shift)| units >> shift)
    }

    fn rounded_quotient(a: BigInt, b: BigInt) -> Option<i128> {
        let away = if a.sign() == b.sign() { b.clone() } else { -b.clone() };
        ((a * 2_u8 + away) / (b * 2_u8)).try_into().ok()
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 5000, ..Config::default()
        })]

        #[test]
        fn it_agrees_with_unbounded_integers(a in units(), b in units(), digits in 0..=76_u8) {
            let ten_to = |digits: u8| BigInt::from(10).pow(digits.into());
            let product = rounded_quotient(BigInt::from(a) * b, ten_to(digits / 2));
            prop_assert_eq!(multiply(a, b, digits / 2), product);
            let quotient = (b != 0).then(|| rounded_quotient(ten_to(digits) * a, b.into()));
            prop_assert_eq!(divide(a, b, digits), quotient.flatten());
        }

        #[test]
        fn the_double_is_the_nearest(units in units(), scale in 0..=38_u8) {
            prop_assert_eq!(Ok(to_double(units, scale)), format!("{units}e-{scale}").parse());
        }
    }
}
