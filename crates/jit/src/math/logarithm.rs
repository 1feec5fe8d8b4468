//! Logarithms and the inverse hyperbolic functions. Each gives NaN where its result is not finite, and the logarithm
//! of a subnormal number is NaN too.

use std::f64::consts::FRAC_1_SQRT_2;

use super::coefficients::{LN_2, LOG, PRECISE_LOG};
use super::pair::Pair;
use super::series::OddSeries;
use super::{EXPONENT_BIAS, LINEAR, MANTISSA_BITS, ROUNDER, power_of_two};
use crate::vector::{Op, Value};

/// Over this a square may overflow, so the argument is first divided by `2**SHIFT`.
const HUGE: f64 = power_of_two(500);
const SHIFT: i64 = 520;
/// Under this, `x` is the nearest double to `log1p(x)`.
const TINY: f64 = power_of_two(-54);

/// `log(x * 2**shift)`. `x` must be normalized, and under 2^1022 if it has a low part.
fn log_of_pair<'a>(x: Pair<'a>, shift: Option<Value<'a>>, series: &OddSeries) -> Pair<'a> {
    // Moving the bits by this much makes the exponent change at sqrt(1/2), so that the mantissa is near 1.
    let offset = x.high.word(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = x.high.binary(Op::AddWords, offset) >> MANTISSA_BITS;
    let inverse_scale = x.high.number(power_of_two(1023)).binary(Op::SubWords, exponent << MANTISSA_BITS);
    let mantissa = x.high.binary(Op::SubWords, exponent << MANTISSA_BITS).binary(Op::AddWords, 1.0);
    // The product with zero makes NaN of an infinity.
    let unbiased = x.high.mul_add(0.0, (exponent | ROUNDER) - (ROUNDER + EXPONENT_BIAS));
    let power = x.high.less(f64::MIN_POSITIVE).choose(f64::NAN, shift.map_or(unbiased, |shift| unbiased + shift));
    let fraction =
        if x.low.is(0.0) { (mantissa - 1.0).into() } else { Pair::ordered_sum(mantissa - 1.0, x.low * inverse_scale) };

    // log(1 + f) is 2*atanh(t/2), where t = f/(1 + f/2).
    let half = fraction.high * 0.5;
    let reciprocal = half.number(1.0) / (half + 1.0);
    let high = fraction.high * reciprocal;
    let rest = Pair { high, low: (-high).mul_add(half, fraction.high - high) };
    let low = rest.plus_low_times(fraction.low, high.mul_add(-0.5, 1.0)).low * reciprocal;
    Pair::constant(power, LN_2).times(power.into()).plus_smaller(series.at(Pair { high, low }))
}

pub fn log(x: Value) -> Value {
    log_of_pair(x.into(), None, &LOG).rounded()
}

/// It is normalized.
pub fn log_as_pair(x: Value) -> Pair {
    log_of_pair(x.into(), None, &LOG).normalized()
}

/// It is right to 66 bits, and normalized.
pub fn precise_log(x: Value) -> Pair {
    log_of_pair(x.into(), None, &PRECISE_LOG).normalized()
}

pub fn scaled_log(x: Value, factor: [f64; 2]) -> Value {
    log_as_pair(x).times(Pair::constant(x, factor)).rounded()
}

pub fn log1p(x: Value) -> Value {
    let sum = Pair::sum(x.number(1.0), x.less(HUGE).choose(x, f64::NAN));
    x.abs().less(TINY).choose(x, log_of_pair(sum, None, &LOG).rounded())
}

/// `log(x + sqrt(x*x + addend))`, where `x` is not negative.
fn log_with_root(x: Value, addend: f64) -> Value {
    let is_huge = x.greater(HUGE);
    let x = x * is_huge.choose(power_of_two(-SHIFT), 1.0);
    let root = Pair::product(x, x).plus(is_huge.choose(0.0, addend).into()).normalized().sqrt();
    log_of_pair(root.plus(x.into()).normalized(), Some(is_huge.choose(SHIFT as f64, 0.0)), &LOG).rounded()
}

pub fn asinh(x: Value) -> Value {
    x.abs().less(LINEAR).choose(x, log_with_root(x.abs(), 1.0) | x.sign_bit())
}

pub fn acosh(x: Value) -> Value {
    log_with_root(x.less(1.0).choose(f64::NAN, x), -1.0)
}

pub fn atanh(x: Value) -> Value {
    let (one, size) = (x.number(1.0), x.abs());
    let quotient = Pair::ordered_sum(one, size).over(Pair::ordered_sum(one, -size)).normalized();
    size.less(LINEAR).choose(x, (log_of_pair(quotient, None, &LOG).rounded() * 0.5) | x.sign_bit())
}
