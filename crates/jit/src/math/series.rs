//! Polynomials.

use super::pair::Pair;
use crate::vector::Value;

/// `x + x**3 * (c0 + c1*x**2 + ...)`.
pub struct OddSeries {
    /// The first coefficients. Their terms are so large that they are summed in pairs.
    pub leading: &'static [[f64; 2]],
    pub rest: &'static [f64],
}

/// The constant term comes first. The even and the odd powers are two chains, which a processor runs side by side.
pub fn polynomial<'a>(x: Value<'a>, coefficients: &[f64]) -> Value<'a> {
    let square = x * x;
    let horner = |first: usize| {
        let terms = coefficients[first..].iter().step_by(2).rev().map(|&coefficient| x.number(coefficient));
        terms.reduce(|sum, coefficient| sum.mul_add(square, coefficient)).expect("there are over two coefficients")
    };
    // The largest term is added last, so that only one rounding is as large as its own.
    horner(2).mul_add(x, horner(1)).mul_add(x, coefficients[0])
}

impl OddSeries {
    /// `x` must be normalized. The result is not.
    pub fn at<'a>(&self, x: Pair<'a>) -> Pair<'a> {
        let square = x.squared();
        let rest = polynomial(square.high, self.rest);
        let Some((&last, others)) = self.leading.split_last() else {
            let small = x.high.mul_add(rest, x.low * (3.0 * self.rest[0]));
            return x.plus_low_times(small, square.high);
        };
        let mut sum = Pair::constant(rest, last).plus_low_times(rest, square.high);
        for &coefficient in others.iter().rev() {
            sum = Pair::constant(rest, coefficient).plus_smaller(square.times(sum));
        }
        x.plus_smaller(x.times(square).times(sum))
    }
}
