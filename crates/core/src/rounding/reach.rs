//! How near a value comes to overflow or underflow, when all inputs are as large or as small as they may be.
//!
//! Sizes are binary logarithms, so they themselves never overflow: a product adds them, and a sum takes the larger.

use super::Format;
use crate::ir::Interval;

/// The size of an input without a range, at the one extreme and with the other sign at the other.
const EXTREME: f32 = 1000.0;
/// Sizes are cut off here, so that a long chain of squares stays finite.
const LARGEST: f32 = 1e30;
/// The share by which sizes may differ through their own rounding.
const TOLERANCE: f32 = 1e-4;

/// New code may go further than the written code by this share of its format's binary orders, and in any case as far
/// as the second share.
const SLACK: f32 = 0.047;
const SAFE: f32 = 0.88;

/// Each field has one entry for the large inputs, and one for the small.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    size: [f32; 2],
    /// The furthest that the size of this value, or of any on the way to it, lies from that of one.
    peak: [f32; 2],
}

/// How far a value may reach.
#[derive(Clone, Copy)]
pub struct Limit([f32; 2]);

impl Reach {
    fn of_size(size: [f32; 2], operands: [Reach; 2]) -> Reach {
        let size = size.map(|size| size.clamp(-LARGEST, LARGEST));
        Reach { size, peak: [0, 1].map(|end| size[end].abs().max(operands[0].peak[end]).max(operands[1].peak[end])) }
    }

    pub fn constant(log2: f64) -> Reach {
        Reach::of_size([if log2.is_finite() { log2 as f32 } else { 0.0 }; 2], Default::default())
    }

    /// A value that may be anything in its range, computed from `operands`.
    pub fn anywhere(range: Interval, operands: [Reach; 2]) -> Reach {
        let size = |x: f64| (libm::log2(x) as f32).clamp(-EXTREME, EXTREME);
        Reach::of_size([size(range.largest_size()), size(range.least_size())], operands)
    }

    #[inline]
    pub fn sum(self, other: Reach) -> Reach {
        Reach::of_size([0, 1].map(|end| self.size[end].max(other.size[end])), [self, other])
    }

    /// `self * other ** exponent`.
    #[inline]
    pub fn times_power(self, other: Reach, exponent: f32) -> Reach {
        Reach::of_size([0, 1].map(|end| self.size[end] + exponent * other.size[end]), [self, other])
    }

    /// The limit for code that stands for this value. It may go a little further, as `2 * (x * y)` does beyond
    /// `(2 * x) * y`, and as far as is safe for the format in any case.
    pub fn limit(self, format: Format) -> Limit {
        let (slack, safe) = (SLACK * format.orders as f32, SAFE * format.orders as f32);
        Limit(self.peak.map(|peak| (peak * (1.0 + TOLERANCE) + slack).max(safe)))
    }

    #[inline]
    pub fn is_within(self, limit: Limit) -> bool {
        self.peak[0] <= limit.0[0] && self.peak[1] <= limit.0[1]
    }
}

impl Limit {
    pub const NONE: Limit = Limit([f32::INFINITY; 2]);

    #[inline]
    pub fn min(self, other: Limit) -> Limit {
        Limit([0, 1].map(|end| self.0[end].min(other.0[end])))
    }
}
