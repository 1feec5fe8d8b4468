//! The circular functions and their inverses.

use std::f64::consts::{FRAC_2_PI, SQRT_2};

use super::coefficients::{ASIN, ATAN, COS, HALF_PI, QUARTER_PI, SIN};
use super::pair::Pair;
use super::series::polynomial;
use super::{ROUNDER, power_of_two};
use crate::vector::{Condition, Value};

/// Up to here three parts of pi leave 60 bits of the rest, even of the doubles that are nearest to a multiple of pi/2.
const LARGEST_ANGLE: f64 = power_of_two(30);
const TAN_OF_EIGHTH_PI: f64 = SQRT_2 - 1.0;
/// `atan2` scales sides over this down, and others up, so that no sum overflows and no rounding error underflows.
const LONG_SIDE: f64 = power_of_two(500);
const SIDE_SCALES: [f64; 2] = [power_of_two(-30), power_of_two(200)];

/// `|x|` as a number of right angles and a rest. It is NaN for too large an angle.
struct Reduced<'a> {
    /// The number is in its low bits.
    quadrant: Value<'a>,
    /// Of the rest.
    sin: Pair<'a>,
    cos: Pair<'a>,
}

impl<'a> Reduced<'a> {
    fn of(x: Value<'a>) -> Reduced<'a> {
        let angle = x.abs().less(LARGEST_ANGLE).choose(x.abs(), f64::NAN);
        let quadrant = angle.mul_add(FRAC_2_PI, ROUNDER);
        let count = quadrant - ROUNDER;
        // The first step is exact, and gives a multiple of 2^-53, which makes the ordered sum exact too.
        let first = Pair::from(count.mul_add(-HALF_PI[0], angle));
        let rest = first.plus_smaller(Pair::constant(x, [-HALF_PI[1], -HALF_PI[2]]).times(count.into()));

        let square = rest.squared();
        let high = square.high.mul_add(-0.5, 1.0);
        let error = square.low.mul_add(-0.5, square.high.mul_add(-0.5, x.number(1.0) - high));
        let low = (square.high * square.high).mul_add(polynomial(square.high, COS), error);
        Reduced { quadrant, sin: SIN.at(rest), cos: Pair { high, low } }
    }

    /// Has the sign bit set in an odd quadrant.
    fn parity(&self) -> Value<'a> {
        self.quadrant << 63
    }

    fn is_odd(&self) -> Condition<'a> {
        (self.parity() | 1.0).less(0.0)
    }

    /// Has the sign bit set in the lower half of the circle.
    fn half_turns(&self) -> Value<'a> {
        self.quadrant << 62
    }
}

pub fn sin(x: Value) -> Value {
    let angle = Reduced::of(x);
    angle.is_odd().choose(angle.cos.rounded(), angle.sin.rounded()) ^ (angle.half_turns() ^ x).sign_bit()
}

pub fn cos(x: Value) -> Value {
    let angle = Reduced::of(x);
    angle.is_odd().choose(angle.sin.rounded(), angle.cos.rounded()) ^ (angle.half_turns() ^ angle.parity()).sign_bit()
}

pub fn tan(x: Value) -> Value {
    let angle = Reduced::of(x);
    let (sin, cos) = (angle.sin.normalized(), angle.cos.normalized());
    let quotient = Pair::choose(angle.is_odd(), cos, sin).over(Pair::choose(angle.is_odd(), sin, cos));
    quotient.rounded() ^ (angle.parity() ^ x.sign_bit())
}

/// `quarters*pi/4 + angle`, for up to four quarters. Their product with the high part of pi is exact.
fn turned<'a>(quarters: Value<'a>, angle: Pair<'a>) -> Value<'a> {
    Pair { high: quarters * QUARTER_PI[0], low: quarters * QUARTER_PI[1] }.plus_smaller(angle).rounded()
}

/// It is NaN if both sides are zero, or if one is infinite.
pub fn atan2<'a>(y: Value<'a>, x: Value<'a>) -> Value<'a> {
    let is_steep = y.abs().greater(x.abs());
    let long = is_steep.choose(y.abs(), x.abs());
    let scale = long.greater(LONG_SIDE).choose(SIDE_SCALES[0], SIDE_SCALES[1]);
    let (long, short) = (long * scale, is_steep.choose(x.abs(), y.abs()) * scale);

    // atan(s/l) is pi/4 + atan((s - l)/(s + l)).
    let is_wide = short.greater(long * TAN_OF_EIGHTH_PI);
    let above = Pair::ordered_sum(-is_wide.choose(long, 0.0), short);
    let angle = ATAN.at(above.over(Pair::ordered_sum(long, is_wide.choose(short, 0.0))));
    let quarters = is_wide.choose(1.0, is_steep.choose(2.0, 0.0));
    let sign = is_steep.choose(-1.0, 1.0);
    let is_left = x.less(0.0);
    let quarters = is_left.choose(x.number(4.0) - quarters, quarters);
    turned(quarters, angle.scaled(is_left.choose(-sign, sign))) | y.sign_bit()
}

fn is_steep(x: Value) -> Condition {
    x.abs().greater(0.5)
}

/// `asin(|x|)`, or where that [is steep](is_steep), `acos(|x|)/2`.
fn small_arc(x: Value) -> Pair {
    let root = Pair::from(x.abs().mul_add(-0.5, 0.5)).sqrt();
    ASIN.at(Pair::choose(is_steep(x), root, x.abs().into()))
}

pub fn asin(x: Value) -> Value {
    turned(is_steep(x).choose(2.0, 0.0), small_arc(x).scaled(is_steep(x).choose(-2.0, 1.0))) | x.sign_bit()
}

pub fn acos(x: Value) -> Value {
    let quarters = is_steep(x).choose(x.less(0.0).choose(4.0, 0.0), 2.0);
    turned(quarters, small_arc(x).scaled(is_steep(x).choose(2.0, -1.0) ^ x.sign_bit()))
}
