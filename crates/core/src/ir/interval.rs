//! Ranges of real numbers. They only steer where errors are looked for, so their ends are not rounded outwards.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ALL: Interval = Interval { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// The least that holds these values; everything if one of them is not a number.
    pub fn around(values: &[f64]) -> Interval {
        if values.iter().any(|value| value.is_nan()) {
            return Interval::ALL;
        }
        let ends = values.iter().copied();
        Interval { low: ends.clone().fold(f64::INFINITY, f64::min), high: ends.fold(f64::NEG_INFINITY, f64::max) }
    }

    pub fn contains(self, x: f64) -> bool {
        self.low <= x && x <= self.high
    }

    pub fn largest_size(self) -> f64 {
        self.high.max(-self.low)
    }

    pub fn least_size(self) -> f64 {
        self.low.max(-self.high).max(0.0)
    }
}
