//! Numbers with more bits than a double, as the sum of two.

use std::ops::Neg;

use crate::vector::{Condition, Value};

/// The low part need not be as small as a rounding error. It often holds the small terms of a series.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub high: Value<'a>,
    pub low: Value<'a>,
}

impl<'a> From<Value<'a>> for Pair<'a> {
    fn from(high: Value<'a>) -> Pair<'a> {
        Pair { high, low: high.number(0.0) }
    }
}

impl<'a> Neg for Pair<'a> {
    type Output = Pair<'a>;

    fn neg(self) -> Pair<'a> {
        Pair { high: -self.high, low: -self.low }
    }
}

impl<'a> Pair<'a> {
    pub fn constant(beside: Value<'a>, [high, low]: [f64; 2]) -> Pair<'a> {
        Pair { high: beside.number(high), low: beside.number(low) }
    }

    /// Exact, by Knuth's method.
    pub fn sum(a: Value<'a>, b: Value<'a>) -> Pair<'a> {
        let high = a + b;
        let part_of_b = high - a;
        Pair { high, low: (a - (high - part_of_b)) + (b - part_of_b) }
    }

    /// Exact if `larger` is a multiple of the last place of `smaller`, as zero and any larger number are.
    pub fn ordered_sum(larger: Value<'a>, smaller: Value<'a>) -> Pair<'a> {
        let high = larger + smaller;
        Pair { high, low: (larger - high) + smaller }
    }

    /// Exact, unless it overflows or underflows.
    pub fn product(a: Value<'a>, b: Value<'a>) -> Pair<'a> {
        let high = a * b;
        Pair { high, low: a.mul_add(b, -high) }
    }

    pub fn choose(condition: Condition<'a>, then: Pair<'a>, otherwise: Pair<'a>) -> Pair<'a> {
        Pair { high: condition.choose(then.high, otherwise.high), low: condition.choose(then.low, otherwise.low) }
    }

    /// Adds to the low part.
    pub fn plus_low(self, small: Value<'a>) -> Pair<'a> {
        if small.is(0.0) {
            return self;
        }
        Pair { low: if self.low.is(0.0) { small } else { self.low + small }, ..self }
    }

    /// Adds `small * factor` to the low part.
    pub fn plus_low_times(self, small: Value<'a>, factor: Value<'a>) -> Pair<'a> {
        if small.is(0.0) {
            return self;
        }
        Pair { low: small.mul_add(factor, self.low), ..self }
    }

    pub fn plus(self, other: Pair<'a>) -> Pair<'a> {
        Pair::sum(self.high, other.high).plus_low(self.low).plus_low(other.low)
    }

    /// Like [`ordered_sum`](Self::ordered_sum).
    pub fn plus_smaller(self, other: Pair<'a>) -> Pair<'a> {
        Pair::ordered_sum(self.high, other.high).plus_low(self.low).plus_low(other.low)
    }

    /// One of the two must be [normalized](Self::normalized).
    pub fn times(self, other: Pair<'a>) -> Pair<'a> {
        Pair::product(self.high, other.high).plus_low_times(self.low, other.high).plus_low_times(other.low, self.high)
    }

    /// It must be normalized.
    pub fn squared(self) -> Pair<'a> {
        Pair::product(self.high, self.high).plus_low_times(self.low, self.high + self.high)
    }

    /// The factor must be a power of two, or its negative.
    pub fn scaled(self, factor: Value<'a>) -> Pair<'a> {
        Pair { high: self.high * factor, low: self.low * factor }
    }

    /// The divisor must be normalized.
    pub fn over(self, divisor: Pair<'a>) -> Pair<'a> {
        let reciprocal = self.high.number(1.0) / divisor.high;
        let high = self.high * reciprocal;
        let rest = Pair { high, low: (-high).mul_add(divisor.high, self.high) };
        Pair { high, low: rest.plus_low(self.low).plus_low_times(divisor.low, -high).low * reciprocal }
    }

    /// It must be normalized.
    pub fn sqrt(self) -> Pair<'a> {
        let high = self.high.sqrt();
        let rest = Pair { high, low: (-high).mul_add(high, self.high) }.plus_low(self.low).low;
        Pair { high, low: rest / (high + high).at_least(f64::MIN_POSITIVE) }
    }

    /// The same number, with a low part that is only the rounding error of the high one.
    pub fn normalized(self) -> Pair<'a> {
        Pair::ordered_sum(self.high, self.low)
    }

    pub fn rounded(self) -> Value<'a> {
        self.high + self.low
    }
}
