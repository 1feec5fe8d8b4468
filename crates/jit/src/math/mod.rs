//! The mathematical functions, as instructions.
//!
//! Each reduces its argument, sums a polynomial, and carries the largest terms in [pairs](pair::Pair), so that little
//! more than its last rounding is lost. Floats are computed as doubles. For a rare argument, such as an angle over
//! 2^30, a formula gives NaN on purpose, and [`Op::Mend`] then asks the scalar routine.

mod circular;
#[rustfmt::skip]
mod coefficients;
mod exponential;
mod logarithm;
mod pair;
mod series;

use dagopt_core::{Math, Precision};

use self::pair::Pair;
use crate::vector::{Half, Op, Value};

/// Adding this rounds a number under 2^51 to a whole one, which then stands in the low bits of the sum.
const ROUNDER: f64 = 1.5 * power_of_two(52);
const MANTISSA_BITS: u8 = 52;
const EXPONENT_BIAS: f64 = 1023.0;
/// Under this, `x` is the nearest double to `sinh(x)`, `asinh(x)` and `atanh(x)`.
const LINEAR: f64 = power_of_two(-27);

const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + EXPONENT_BIAS as i64) as u64) << MANTISSA_BITS)
}

/// What no single instruction computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Rem,
    Pow,
    Math(Math),
}

impl Function {
    /// The scalar routine. A function of one argument ignores `y`.
    pub fn evaluate(self, x: f64, y: f64) -> f64 {
        match self {
            Function::Rem => libm::fmod(x, y),
            Function::Pow => libm::pow(x, y),
            Function::Math(function) => function.approximate(x, y),
        }
    }
}

/// A function of one argument has it twice.
pub fn apply<'a>(function: Function, x: Value<'a>, y: Value<'a>) -> Value<'a> {
    if x.precision == Precision::Double {
        return in_doubles(function, x, y);
    }
    let halves = [Half::First, Half::Second].map(|half| {
        let [x, y] = [x, y].map(|value| x.builder.apply(Op::Widen(half), Precision::Double, &[value]));
        in_doubles(function, x, y)
    });
    x.builder.apply(Op::Narrow, Precision::Single, &halves)
}

fn in_doubles<'a>(function: Function, x: Value<'a>, y: Value<'a>) -> Value<'a> {
    let mostly = match function {
        Function::Math(Math::Exp) => return exponential::exp(x),
        Function::Math(Math::Exp2) => return exponential::exp2(x),
        Function::Math(Math::Expm1) => return exponential::expm1(x),
        Function::Math(Math::Sinh) => return exponential::sinh(x),
        Function::Math(Math::Cosh) => return exponential::cosh(x),
        Function::Math(Math::Tanh) => return exponential::tanh(x),
        Function::Math(Math::Asin) => return circular::asin(x),
        Function::Math(Math::Acos) => return circular::acos(x),
        Function::Math(Math::Sin) => circular::sin(x),
        Function::Math(Math::Cos) => circular::cos(x),
        Function::Math(Math::Tan) => circular::tan(x),
        Function::Math(Math::Atan) => circular::atan2(x, x.number(1.0)),
        Function::Math(Math::Atan2) => circular::atan2(x, y),
        Function::Math(Math::Log) => logarithm::log(x),
        Function::Math(Math::Log2) => logarithm::scaled_log(x, coefficients::LOG2_E),
        Function::Math(Math::Log10) => logarithm::scaled_log(x, coefficients::LOG10_E),
        Function::Math(Math::Log1p) => logarithm::log1p(x),
        Function::Math(Math::Asinh) => logarithm::asinh(x),
        Function::Math(Math::Acosh) => logarithm::acosh(x),
        Function::Math(Math::Atanh) => logarithm::atanh(x),
        Function::Math(Math::Cbrt) => cbrt(x),
        Function::Math(Math::Hypot) => hypot(x, y),
        Function::Pow => pow(x, y),
        Function::Rem => remainder(x, y),
        Function::Math(_) => x.number(f64::NAN),
    };
    x.builder.apply(Op::Mend(function), Precision::Double, &[mostly, x, y])
}

fn pow<'a>(x: Value<'a>, y: Value<'a>) -> Value<'a> {
    let size = exponential::exp_of_pair(logarithm::precise_log(x.abs()).times(y.into()));
    let is_whole = |value: Value<'a>| value.floor().equal(value);
    let power_of_minus_one = is_whole(y).choose(is_whole(y * 0.5).choose(1.0, -1.0), f64::NAN);
    size * x.less(0.0).choose(power_of_minus_one, 1.0)
}

fn cbrt(x: Value) -> Value {
    let third = Pair::constant(x, coefficients::THIRD);
    exponential::exp_of_pair(logarithm::log_as_pair(x.abs()).times(third)) | x.sign_bit()
}

/// It is NaN where a square overflows, or where the rounding errors of the squares may underflow.
fn hypot<'a>(x: Value<'a>, y: Value<'a>) -> Value<'a> {
    const LEAST_SQUARE: f64 = power_of_two(-900);
    let square = Pair::product(x, x).plus(Pair::product(y, y)).normalized();
    square.high.less(LEAST_SQUARE).choose(f64::NAN, square.sqrt().rounded())
}

/// If the rest lies from zero to the divisor, then the quotient was right, and the rest is exact.
fn remainder<'a>(x: Value<'a>, y: Value<'a>) -> Value<'a> {
    let (dividend, divisor) = (x.abs(), y.abs());
    let rest = (-(dividend / divisor).floor()).mul_add(divisor, dividend);
    rest.less(0.0).choose(f64::NAN, rest.less(divisor).choose(rest | x.sign_bit(), f64::NAN))
}
