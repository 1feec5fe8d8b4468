//! The floating-point format in which real numbers are computed.

use crate::ir::{Math, Op};
use crate::number::{Rational, Ty};

/// An exact result that leaves fewer of its binary digits unused than this is taken for luck.
const SPARE_DIGITS: u32 = 8;
/// A round number has at most this many binary digits.
const ROUND_DIGITS: u32 = 3;
/// Code whose values come within this many binary orders of overflow is as good as out of range.
const HEADROOM: f64 = 8.0;

/// Values of either format are held in doubles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub ty: Ty,
    /// Its binary digits.
    pub digits: u32,
    /// Its normal numbers lie within this many binary orders of one.
    pub orders: f64,
}

impl Format {
    /// Every type but `f32` stands for a double.
    pub fn of(ty: Ty) -> Format {
        if ty == Ty::F32 {
            Format { ty, digits: f32::MANTISSA_DIGITS, orders: f64::from(1 - f32::MIN_EXP) }
        } else {
            Format { ty: Ty::F64, digits: f64::MANTISSA_DIGITS, orders: f64::from(1 - f64::MIN_EXP) }
        }
    }

    #[inline(always)]
    pub fn round(self, x: f64) -> f64 {
        if self.ty == Ty::F32 { f64::from(x as f32) } else { x }
    }

    pub fn nearest(self, x: &Rational) -> f64 {
        self.round(x.to_f64())
    }

    /// The relative error of one rounding.
    #[inline]
    pub fn unit(self) -> f64 {
        1.0 / (1u64 << self.digits) as f64
    }

    /// The sizes of the values that are well within its range.
    pub fn sizes(self) -> std::ops::Range<f64> {
        libm::exp2(HEADROOM - self.orders)..libm::exp2(self.orders - HEADROOM)
    }

    /// A quick test. All that is [exact](Self::is_exact) passes it, and few other sums and products do.
    #[inline(always)]
    pub fn may_be_exact(self, op: Op, [a, b]: [f64; 2], value: f64) -> bool {
        let ends_in_zeros = |x: f64, count: u32| x.to_bits() & ((1 << count) - 1) == 0;
        let is_short = ends_in_zeros(value, f64::MANTISSA_DIGITS - self.digits + SPARE_DIGITS);
        match op {
            Op::Add | Op::Sub => is_short | (a == 0.0) | (b == 0.0) | (a.abs() == b.abs()),
            Op::Mul => {
                is_short | ends_in_zeros(a, f64::MANTISSA_DIGITS - 1) | ends_in_zeros(b, f64::MANTISSA_DIGITS - 1)
            }
            _ => true,
        }
    }

    /// Whether an operation on `a` and `b` gave `value` with no rounding, as `1 * x` and `3 + 4` do. A sum of two long
    /// numbers is often exact by luck, which does not count.
    pub fn is_exact(self, op: Op, [a, b]: [f64; 2], value: f64) -> bool {
        let is_short = |digits: u32| digits + SPARE_DIGITS <= self.digits;
        let multiply_exactly = |a: f64, b: f64| length(a).min(length(b)) <= 1 || is_short(length(a) + length(b));
        match op {
            Op::Add | Op::Sub if a == 0.0 || b == 0.0 || a.abs() == b.abs() => true,
            Op::Add => is_short(length(value)) && a + b == value && sum_error(a, b) == 0.0,
            Op::Sub => is_short(length(value)) && a - b == value && sum_error(a, -b) == 0.0,
            Op::Mul => multiply_exactly(a, b),
            Op::Div => multiply_exactly(value, b) && value * b == a,
            Op::Math(Math::Sqrt) => multiply_exactly(value, value) && value * value == a,
            Op::Pow if a.abs() == 1.0 || b == 0.0 || b == 1.0 => true,
            Op::Pow => b.fract() == 0.0 && (length(a) <= 1 || b > 0.0 && is_short(length(a) * b.min(64.0) as u32)),
            // `cos(x)` is 1 for every tiny `x`, whereas `exp(x)` has then lost `x`.
            Op::Math(function) => value == 1.0 && (a == 0.0 || matches!(function, Math::Cos | Math::Cosh)),
            _ => false,
        }
    }
}

/// Whether a number is as round as 1, 10 or 0.75.
pub fn is_round(x: f64) -> bool {
    length(x) <= ROUND_DIGITS
}

/// How many binary digits a number has, from its first one to its last.
fn length(x: f64) -> u32 {
    if x == 0.0 {
        return 0;
    }
    f64::MANTISSA_DIGITS - x.to_bits().trailing_zeros().min(f64::MANTISSA_DIGITS - 1)
}

/// The error of `a + b` in doubles, by Knuth's two-sum.
pub fn sum_error(a: f64, b: f64) -> f64 {
    let part = (a + b) - a;
    (a - ((a + b) - part)) + (b - part)
}
