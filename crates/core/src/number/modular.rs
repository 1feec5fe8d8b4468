//! Arithmetic modulo a prime, for fingerprints and for testing identities.

use super::Rational;
use crate::ir::Op;

/// Close to a power of two, for speed, but no number that a program is likely to hold. Half of one less is also
/// prime, so that powers do not repeat.
pub const PRIME: u64 = (1 << 61) - SHORTFALL;
const SHORTFALL: u64 = 0x2f3a_9e61;

#[inline]
pub fn add(a: u64, b: u64) -> u64 {
    let sum = a + b;
    if sum >= PRIME { sum - PRIME } else { sum }
}

#[inline]
pub fn neg(a: u64) -> u64 {
    if a == 0 { 0 } else { PRIME - a }
}

#[inline]
pub fn negated_if(a: u64, condition: bool) -> u64 {
    if condition { neg(a) } else { a }
}

/// What a residue has in common with its negation.
#[inline]
pub fn size(a: u64) -> u64 {
    a.min(neg(a))
}

#[inline]
pub fn sub(a: u64, b: u64) -> u64 {
    add(a, neg(b))
}

#[inline]
pub fn mul(a: u64, b: u64) -> u64 {
    const LOW: u64 = (1 << 61) - 1;
    let product = u128::from(a) * u128::from(b);
    let folded = u128::from((product >> 61) as u64) * u128::from(SHORTFALL) + u128::from(product as u64 & LOW);
    add(folded as u64 & LOW, (folded >> 61) as u64 * SHORTFALL)
}

pub fn pow(base: u64, exponent: u64) -> u64 {
    if exponent == 0 { 1 } else { crate::power(&base, exponent, |&a, &b| mul(a, b)) }
}

/// The inverse of zero is taken as zero.
pub fn inverse(a: u64) -> u64 {
    if a <= 1 {
        return a;
    }
    if a > PRIME / 2 {
        return neg(inverse(PRIME - a));
    }
    // Euclid's algorithm takes only a few steps for the small numbers that most coefficients are.
    let (mut r, mut next_r, mut t, mut next_t) = (PRIME as i64, a as i64, 0, 1);
    while next_r != 0 {
        let quotient = r / next_r;
        (r, next_r, t, next_t) = (next_r, r - quotient * next_r, next_t, t - quotient * next_t);
    }
    t.rem_euclid(PRIME as i64) as u64
}

/// The value of one of a field's operators, of which a negation reads only `a`. `None` for any other, or where it has none.
pub fn apply(op: Op, a: u64, b: u64) -> Option<u64> {
    match op {
        Op::Neg => Some(neg(a)),
        Op::Add => Some(add(a, b)),
        Op::Sub => Some(sub(a, b)),
        Op::Mul => Some(mul(a, b)),
        Op::Div if b != 0 => Some(mul(a, inverse(b))),
        _ => None,
    }
}

#[inline]
pub fn of_integer(n: i64) -> u64 {
    n.rem_euclid(PRIME as i64) as u64
}

pub fn of(x: &Rational) -> u64 {
    x.to_i64().map(of_integer).unwrap_or_else(|| {
        let (numerator, denominator) = x.parts_modulo(PRIME);
        mul(numerator, inverse(denominator))
    })
}

/// The fraction with both parts below 2^30 that `a` stands for, if there is one.
pub fn reconstruct(a: u64) -> Option<Rational> {
    const BOUND: i64 = 1 << 30;
    let (mut r, mut next_r, mut t, mut next_t) = (PRIME as i64, a as i64, 0, 1i64);
    while next_r >= BOUND {
        let quotient = r / next_r;
        (r, next_r, t, next_t) = (next_r, r - quotient * next_r, next_t, t - quotient * next_t);
    }
    (next_t.abs() < BOUND).then(|| &Rational::from(next_r) / &Rational::from(next_t))
}

/// A residue other than zero that looks random.
pub fn point(seed: u64, index: usize) -> u64 {
    1 + super::random::combine(seed, index as u64) % (PRIME - 1)
}
