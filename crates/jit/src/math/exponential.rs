//! `exp` and the hyperbolic functions. They hold for every argument.

use super::coefficients::{EXP, LN_2, LOG2_E};
use super::pair::Pair;
use super::series::polynomial;
use super::{EXPONENT_BIAS, LINEAR, MANTISSA_BITS, ROUNDER};
use crate::vector::{Op, Value};

/// Beyond this, `exp` is zero or infinite, and so is `exp2` beyond one and a half times as much.
const SATURATION: f64 = 746.0;
/// Beyond this, `exp(-x)` vanishes beside 1.
const NEGLIGIBLE: f64 = 44.0;
/// So does `2**-n` beyond this, even in a pair.
const NEGLIGIBLE_POWER: f64 = 120.0;

/// `2**power * (1 + fraction)`, where the power is whole and `1 + fraction` lies from `sqrt(1/2)` to `sqrt(2)`.
#[derive(Clone, Copy)]
struct Exponential<'a> {
    power: Value<'a>,
    fraction: Pair<'a>,
}

impl<'a> Exponential<'a> {
    /// `exp(x)`. The low part of `x` must be under 2^-40.
    fn of(x: Pair<'a>) -> Exponential<'a> {
        let power = x.high.mul_add(LOG2_E[0], ROUNDER) - ROUNDER;
        // The high part is exact, since its leading bits cancel.
        let rest = Pair { high: power.mul_add(-LN_2[0], x.high), low: power.mul_add(-LN_2[1], x.low) };
        Exponential::reduced(power, rest)
    }

    /// `2**power * exp(rest)`.
    fn reduced(power: Value<'a>, rest: Pair<'a>) -> Exponential<'a> {
        let (x, half) = (rest.high, rest.high * 0.5);
        let high = half.mul_add(x, x);
        let error = half.mul_add(x, x - high);
        let low = (x * x * x).mul_add(polynomial(x, EXP), error);
        Exponential { power, fraction: Pair { high, low: rest.low.mul_add(power.number(1.0) + high + low, low) } }
    }

    fn mantissa(self) -> Pair<'a> {
        Pair::from(self.power.number(1.0)).plus_smaller(self.fraction)
    }

    /// What 1 is on the scale of the mantissa.
    fn unit(self) -> Value<'a> {
        (self.power.number(ROUNDER + EXPONENT_BIAS) - self.power.at_most(NEGLIGIBLE_POWER)) << MANTISSA_BITS
    }

    /// The mantissa plus `addend`, with all the bits of a small result.
    fn mantissa_plus(self, addend: Value<'a>) -> Pair<'a> {
        Pair::sum(addend.number(1.0), addend).plus(self.fraction)
    }

    fn rounded(self) -> Value<'a> {
        times_power_of_two(self.mantissa().rounded(), self.power)
    }
}

/// There are two factors, since the whole power may be out of range.
fn times_power_of_two<'a>(x: Value<'a>, power: Value<'a>) -> Value<'a> {
    let first = power.mul_add(0.5, ROUNDER + EXPONENT_BIAS);
    let second = (power + (ROUNDER + 2.0 * EXPONENT_BIAS)).binary(Op::SubWords, first);
    x * (first << MANTISSA_BITS) * (second << MANTISSA_BITS)
}

fn clamped(x: Value, limit: f64) -> Value {
    x.at_most(limit).at_least(-limit)
}

pub fn exp(x: Value) -> Value {
    Exponential::of(clamped(x, SATURATION).into()).rounded()
}

pub fn exp_of_pair(x: Pair) -> Value {
    let high = clamped(x.high, SATURATION);
    Exponential::of(Pair { high, low: high.equal(x.high).choose(x.low, 0.0) }).rounded()
}

pub fn exp2(x: Value) -> Value {
    let x = clamped(x, 1.5 * SATURATION);
    let power = (x + ROUNDER) - ROUNDER;
    Exponential::reduced(power, Pair::constant(x, LN_2).times((x - power).into())).rounded()
}

pub fn expm1(x: Value) -> Value {
    let exp = Exponential::of(x.at_most(SATURATION).at_least(-NEGLIGIBLE).into());
    times_power_of_two(exp.mantissa_plus(-exp.unit()).rounded(), exp.power) | x.sign_bit()
}

/// `(exp(|x|) + sign*exp(-|x|)) / 2`.
fn mean_of_exponentials(x: Value, sign: f64) -> Value {
    let exp = Exponential::of(x.abs().at_most(SATURATION).into());
    let mantissa = exp.mantissa().normalized();
    let inverse = Pair::from(x.number(1.0)).over(mantissa).scaled(exp.unit() * exp.unit());
    let sum = mantissa.plus_smaller(if sign < 0.0 { -inverse } else { inverse });
    times_power_of_two(sum.rounded(), exp.power - 1.0)
}

pub fn sinh(x: Value) -> Value {
    x.abs().less(LINEAR).choose(x, mean_of_exponentials(x, -1.0) | x.sign_bit())
}

pub fn cosh(x: Value) -> Value {
    mean_of_exponentials(x, 1.0)
}

pub fn tanh(x: Value) -> Value {
    let exp = Exponential::of((x.abs() * 2.0).at_most(NEGLIGIBLE).into());
    let quotient = exp.mantissa_plus(-exp.unit()).normalized().over(exp.mantissa_plus(exp.unit()).normalized());
    quotient.rounded() | x.sign_bit()
}
