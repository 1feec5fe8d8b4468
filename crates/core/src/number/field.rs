//! Arithmetic modulo a prime that is drawn after the input is known, so that no input can be built around it.

use super::Rational;
use super::random::{Random, combine};

/// A numerator and a denominator, which spares computing inverses.
pub type Fraction = (u64, u64);

/// Miller and Rabin's test with these bases is exact below 2^64 (Jim Sinclair's set).
const WITNESSES: [u64; 7] = [2, 325, 9375, 28178, 450775, 9780504, 1795265022];
/// Trial division by these rules out most candidates.
const SMALL_PRIMES: [u64; 11] = [3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

#[derive(Clone, Copy)]
pub struct Field {
    prime: u64,
}

impl Field {
    /// A prime of 63 bits that depends on `seed` and on every digit of `constants`, and divides none of them.
    pub fn avoiding<'a>(seed: u64, constants: impl Iterator<Item = &'a Rational> + Clone) -> Field {
        let mut random = Random::new(constants.clone().fold(seed, |seed, constant| combine(seed, constant.digest())));
        loop {
            let field = Field { prime: random.bits() >> 1 | 1 << 62 | 1 };
            let is_unit = |constant: &Rational| constant.is_zero() || matches!(field.of(constant), (1.., 1..));
            if field.is_prime() && constants.clone().all(is_unit) {
                return field;
            }
        }
    }

    fn is_prime(self) -> bool {
        let (last, twos) = (self.prime - 1, (self.prime - 1).trailing_zeros());
        let passes = |&base: &u64| {
            let step =
                |power, bit: u32| self.times(self.times(power, power), if last >> bit & 1 == 1 { base } else { 1 });
            let power = (twos..u64::BITS).rev().fold(1, step);
            power == 1
                || std::iter::successors(Some(power), |&x| Some(self.times(x, x)))
                    .take(twos as usize)
                    .any(|x| x == last)
        };
        SMALL_PRIMES.iter().all(|small| !self.prime.is_multiple_of(*small)) && WITNESSES.iter().all(passes)
    }

    fn times(self, a: u64, b: u64) -> u64 {
        if b == 1 { a } else { (u128::from(a) * u128::from(b) % u128::from(self.prime)) as u64 }
    }

    pub fn of(self, x: &Rational) -> Fraction {
        x.parts_modulo(self.prime)
    }

    /// A value that looks random.
    pub fn point(self, index: usize) -> Fraction {
        (combine(self.prime, index as u64) % self.prime, 1)
    }

    pub fn negate(self, (a, b): Fraction) -> Fraction {
        (if a == 0 { 0 } else { self.prime - a }, b)
    }

    pub fn add(self, (a, b): Fraction, (c, d): Fraction) -> Fraction {
        let sum = self.times(a, d) + self.times(c, b);
        (if sum >= self.prime { sum - self.prime } else { sum }, self.times(b, d))
    }

    pub fn multiply(self, (a, b): Fraction, (c, d): Fraction) -> Fraction {
        (self.times(a, c), self.times(b, d))
    }

    /// Whether `new` is `old`, and divides by zero only if that does.
    pub fn are_equal(self, (a, b): Fraction, (c, d): Fraction) -> bool {
        self.times(a, d) == self.times(c, b) && (d != 0 || b == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::Field;
    use crate::number::Rational;

    #[test]
    fn primes_are_told_from_strong_pseudoprimes() {
        assert!(Field { prime: (1 << 61) - 1 }.is_prime());
        assert!(!Field { prime: 3_825_123_056_546_413_051 }.is_prime());
    }

    #[test]
    fn a_constant_made_from_the_prime_changes_it() {
        let prime = Field::avoiding(0, [].iter()).prime;
        assert_ne!(Field::avoiding(0, [Rational::from(prime as i64 + 1)].iter()).prime, prime);
    }
}
