//! Rounding, powers, logarithms and angles.

use core::f64::consts::PI;

use tumblehop_data::decimal::{self, MAX_DIGITS};

use super::dates;
use super::prelude::*;
use crate::constant;
use crate::types::{decimal_type, whole_digits};

const UNARY: &str = "DOUBLE -> DOUBLE";
const BINARY: &str = "DOUBLE, DOUBLE -> DOUBLE";
const EXACT: &str = "BIGINT -> BIGINT | DECIMAL -> DECIMAL";
const EXACT_TO_PLACES: &str = "BIGINT, BIGINT? -> BIGINT | DECIMAL, BIGINT? -> DECIMAL";

table! { "Maths"
    /// Rounds to `places` after the point, or before it if negative. A half goes away from zero,
    /// but for a DOUBLE without `places` to the even neighbour.
    "ROUND" as "ROUND(x [, places])", "ROUND(2.345, 2)" returns "2.35" {
        EXACT_TO_PLACES =>
            Strict(|call| round_exact(call, |rest, step| rest.abs() >= step - rest.abs())),
            rounded_type;
        UNARY => Strict(|call| double(libm::rint(call.double(0))));
        "DOUBLE, BIGINT -> DOUBLE" => Strict(|call| round_double(call, 0.5));
    }
    /// Cuts off what comes after `places`.
    "TRUNC,TRUNCATE" as "TRUNC(x [, places])", "TRUNC(-2.349, 2)" returns "-2.34" {
        EXACT_TO_PLACES => Strict(|call| round_exact(call, |_, _| false)), rounded_type;
        "DOUBLE, BIGINT? -> DOUBLE" => Strict(|call| round_double(call, 0.0));
    }
    /// Rounds down: a number to a whole one, or a time to a unit.
    "FLOOR" as "FLOOR(x [TO unit])", "FLOOR(-2.5)" returns "-3" {
        @monotonic(Argument(0))
        EXACT => Strict(|call| round_exact(call, |rest, _| rest < 0)), rounded_type;
        @monotonic(Argument(0)) UNARY => Strict(|call| double(libm::floor(call.double(0))));
        @monotonic(Argument(0)) dates::TO_UNIT => Strict(dates::floor);
    }
    /// Rounds up: a number to a whole one, or a time to a unit.
    "CEIL,CEILING" as "CEIL(x [TO unit])",
    "CEIL(TIMESTAMP '2026-03-14 09:05' TO HOUR)" returns "2026-03-14 10:00:00" {
        @monotonic(Argument(0))
        EXACT => Strict(|call| round_exact(call, |rest, _| rest > 0)), rounded_type;
        @monotonic(Argument(0)) UNARY => Strict(|call| double(libm::ceil(call.double(0))));
        @monotonic(Argument(0)) dates::TO_UNIT => Strict(dates::ceil);
    }
    /// Which of `count` equal buckets from `start` to `end` holds `x`, from 1. Before `start` it is
    /// 0, and from `end` on it is `count` + 1.
    "WIDTH_BUCKET" as "WIDTH_BUCKET(x, start, end, count)",
    "WIDTH_BUCKET(250, 0, 1000, 10)" returns "3" {
        "DECIMAL, DECIMAL, DECIMAL, BIGINT -> BIGINT \
         | DOUBLE, DOUBLE, DOUBLE, BIGINT -> BIGINT" => Strict(width_bucket);
    }
    /// -1, 0 or 1.
    "SIGN" as "SIGN(x)", "SIGN(-8)" returns "-1" {
        "DECIMAL -> BIGINT" => Strict(|call| exact(call.exact(0).signum()));
        UNARY => Strict(|call| {
            double(if call.double(0) == 0.0 { 0.0 } else { call.double(0).signum() })
        });
    }
    /// `x` to the power of `y`.
    "POWER,POW,^" as "POWER(x, y)", "POWER(2, 10)" returns "1024" {
        BINARY => Strict(|call| double(libm::pow(call.double(0), call.double(1))));
    }
    /// The square root.
    "SQRT" as "SQRT(x)", "SQRT(2.25)" returns "1.5" {
        UNARY => Strict(|call| double(libm::sqrt(call.double(0))));
    }
    /// The cube root.
    "CBRT" as "CBRT(x)", "CBRT(-27)" returns "-3" {
        UNARY => Strict(|call| double(libm::cbrt(call.double(0))));
    }
    /// e to the power of `x`.
    "EXP" as "EXP(x)", "EXP(0)" returns "1" {
        UNARY => Strict(|call| double(libm::exp(call.double(0))));
    }
    /// The natural logarithm.
    "LN" as "LN(x)", "LN(1)" returns "0" {
        UNARY => Strict(|call| double(libm::log(call.double(0))));
    }
    /// The logarithm to `base`, or to 10.
    "LOG" as "LOG([base,] x)", "LOG(2, 8)" returns "3" {
        "DOUBLE, DOUBLE? -> DOUBLE" => Strict(logarithm);
    }
    /// The logarithm to 10.
    "LOG10" as "LOG10(x)", "LOG10(1000)" returns "3" { UNARY => Strict(logarithm); }
    /// The logarithm to 2.
    "LOG2" as "LOG2(x)", "LOG2(1024)" returns "10" {
        UNARY => Strict(|call| double(libm::log2(call.double(0))));
    }
    /// Whether a DOUBLE is NaN.
    "ISNAN,IS_NAN" as "ISNAN(x)", "ISNAN(CAST('NaN' AS DOUBLE))" returns "true" {
        "DOUBLE -> BOOLEAN" => Strict(|call| boolean(call.double(0).is_nan()));
    }
    /// π.
    "PI" as "PI()", "PI()" returns "3.141592653589793" { "-> DOUBLE" => Strict(|_| double(PI)); }
    /// Radians as degrees.
    "DEGREES" as "DEGREES(x)", "DEGREES(PI())" returns "180" {
        UNARY => Strict(|call| double(call.double(0).to_degrees()));
    }
    /// Degrees as radians.
    "RADIANS" as "RADIANS(x)", "RADIANS(90) / PI()" returns "0.5" {
        UNARY => Strict(|call| double(call.double(0).to_radians()));
    }
    /// The sine. Angles are in radians.
    "SIN" as "SIN(x)", "SIN(PI() / 2)" returns "1" {
        UNARY => Strict(|call| double(libm::sin(call.double(0))));
    }
    /// The cosine.
    "COS" as "COS(x)", "COS(PI())" returns "-1" {
        UNARY => Strict(|call| double(libm::cos(call.double(0))));
    }
    /// The tangent.
    "TAN" as "TAN(x)", "ROUND(TAN(PI() / 4), 9)" returns "1" {
        UNARY => Strict(|call| double(libm::tan(call.double(0))));
    }
    /// The angle whose sine is `x`.
    "ASIN" as "ASIN(x)", "DEGREES(ASIN(1))" returns "90" {
        UNARY => Strict(|call| double(libm::asin(call.double(0))));
    }
    /// The angle whose cosine is `x`.
    "ACOS" as "ACOS(x)", "DEGREES(ACOS(-1))" returns "180" {
        UNARY => Strict(|call| double(libm::acos(call.double(0))));
    }
    /// The angle whose tangent is `x`.
    "ATAN" as "ATAN(x)", "DEGREES(ATAN(1))" returns "45" {
        UNARY => Strict(|call| double(libm::atan(call.double(0))));
    }
    /// The angle of the point (`x`, `y`).
    "ATAN2" as "ATAN2(y, x)", "DEGREES(ATAN2(1, -1))" returns "135" {
        BINARY => Strict(|call| double(libm::atan2(call.double(0), call.double(1))));
    }
}

/// Rounds towards zero, and then a step away from it if `rounds_away(rest, step)`.
fn round_exact(call: &Call, rounds_away: fn(i128, i128) -> bool) -> KernelResult {
    let dropped = i64::from(call.scale(0)).saturating_sub(call.integer_or(1, 0)).max(0);
    if dropped > MAX_DIGITS.into() {
        return exact(0);
    }
    let (units, step) = (call.exact(0), decimal::power(dropped as u8));
    let rest = units % step;
    let rounded = units - rest + if rounds_away(rest, step) { rest.signum() * step } else { 0 };
    checked(decimal::rescale(rounded, call.scale(0), scale_of(call.result)))
}

/// With constant `places`, a DECIMAL gets that scale.
fn rounded_type(PendingCall { args, result, .. }: &mut PendingCall) -> Result<()> {
    if let Type::Decimal { .. } = result {
        let (whole, scale) = (whole_digits(args[0].ty) + 1, scale_of(args[0].ty));
        let most = MAX_DIGITS.saturating_sub(whole).max(scale);
        let scale = match args.get(1).map(|places| constant(places, None)) {
            None => 0,
            Some(Some(Value::BigInt(places))) => places.clamp(0, most.into()) as u8,
            Some(_) => scale,
        };
        *result = decimal_type(whole, scale);
    }
    Ok(())
}

/// Rounds a double as it is written: 1.005 is a half, though the nearest double lies just below.
/// A step up is taken from `slack` of a step before it.
fn round_double(call: &Call, slack: f64) -> KernelResult {
    let (number, places) = (call.double(0), call.integer_or(1, 0));
    let factor = libm::pow(10.0, places.unsigned_abs().min(308) as f64);
    let (size, is_coarse) = (number.abs(), places < 0);
    let unscale = |steps: f64| if is_coarse { steps * factor } else { steps / factor };
    let steps = libm::round(if is_coarse { size / factor } else { size * factor });
    // Past this a double has no digits left to drop.
    if !number.is_finite() || steps >= (1_u64 << 52) as f64 {
        return double(number);
    }
    // Scaling rounds, so it may be a step out either way.
    let is_reached = |steps: &f64| unscale(steps - slack) <= size;
    let steps = [steps + 1.0, steps].into_iter().find(is_reached).unwrap_or(steps - 1.0);
    double(unscale(steps).copysign(number))
}

fn width_bucket(call: &mut Call) -> KernelResult {
    let count = i128::from(call.integer(3));
    if count <= 0 {
        return Err("the count of buckets is not positive");
    }
    let whole_buckets = match exact_buckets_before(call, count) {
        Some(whole_buckets) => whole_buckets,
        None => {
            let [value, start, end] = [0, 1, 2].map(|at| match call.types[at] {
                Type::Double => call.double(at),
                _ => decimal::to_double(call.exact(at), call.scale(at)),
            });
            if value.is_nan() || start == end || !(end - start).is_finite() {
                return Err("the bounds must be finite and differ, and the value must be a number");
            }
            // Multiplying first is exact for whole numbers, where 29 / 100 × 100 is less than 29.
            let scaled = (value - start) * count as f64;
            let buckets = if scaled.is_finite() {
                scaled / (end - start)
            } else {
                (value - start) / (end - start) * count as f64
            };
            let is_before_end = if start < end { value < end } else { value > end };
            let whole_buckets = libm::floor(buckets) as i128;
            if is_before_end { whole_buckets.min(count - 1) } else { count }
        }
    };
    exact(whole_buckets.clamp(-1, count) + 1)
}

/// How many whole buckets lie between the start and the value. `None` if exact numbers can't say.
fn exact_buckets_before(call: &Call, count: i128) -> Option<i128> {
    if call.types[0] == Type::Double {
        return None;
    }
    let scale = call.scale(0).max(call.scale(1)).max(call.scale(2));
    let aligned = |at| decimal::rescale(call.exact(at), call.scale(at), scale);
    let from_start = |at| aligned(at)?.checked_sub(aligned(1)?);
    let width = from_start(2)?;
    from_start(0)?.checked_mul(count * width.signum())?.checked_div_euclid(width.checked_abs()?)
}

fn logarithm(call: &mut Call) -> KernelResult {
    let first = libm::log10(call.double(0));
    if !call.has(1) {
        return double(first);
    }
    let (base, number) = (call.double(0), call.double(1));
    let power = if base > 0.0 { libm::log10(number) / first } else { f64::NAN };
    // The quotient of two rounded logarithms can just miss a whole power.
    let nearest = libm::round(power);
    double(if libm::pow(base, nearest) == number { nearest } else { power })
}
