//! Arithmetic modulo the prime 2^61 - 1, for fingerprints and for testing identities.

use dashu_base::{Sign, UnsignedAbs};

use super::Rational;

pub(crate) const PRIME: u64 = (1 << 61) - 1;

pub(crate) fn add(a: u64, b: u64) -> u64 {
    let sum = a + b;
    if sum >= PRIME { sum - PRIME } else { sum }
}

pub(crate) fn neg(a: u64) -> u64 {
    if a == 0 { 0 } else { PRIME - a }
}

pub(crate) fn sub(a: u64, b: u64) -> u64 {
    add(a, neg(b))
}

pub(crate) fn mul(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    add(product as u64 & PRIME, (product >> 61) as u64)
}

pub(crate) fn pow(mut base: u64, mut exponent: u64) -> u64 {
    let mut product = 1;
    while exponent > 0 {
        if exponent & 1 == 1 {
            product = mul(product, base);
        }
        base = mul(base, base);
        exponent >>= 1;
    }
    product
}

/// The inverse of zero is taken as zero.
pub(crate) fn inverse(a: u64) -> u64 {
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

pub(crate) fn of(x: &Rational) -> u64 {
    let (negative, numerator, denominator) = match x {
        Rational::Small(n, d) => (*n < 0, n.unsigned_abs() % PRIME, d.get() % PRIME),
        Rational::Big(x) => (x.sign() == Sign::Negative, x.numerator().unsigned_abs() % PRIME, x.denominator() % PRIME),
    };
    let size = if denominator == 1 { numerator } else { mul(numerator, inverse(denominator)) };
    if negative { neg(size) } else { size }
}

/// The fraction with both parts below 2^30 that `a` stands for, if there is one.
pub(crate) fn reconstruct(a: u64) -> Option<Rational> {
    const BOUND: i64 = 1 << 30;
    let (mut r, mut next_r, mut t, mut next_t) = (PRIME as i64, a as i64, 0, 1i64);
    while next_r >= BOUND {
        let quotient = r / next_r;
        (r, next_r, t, next_t) = (next_r, r - quotient * next_r, next_t, t - quotient * next_t);
    }
    (next_t.abs() < BOUND).then(|| &Rational::from(next_r) / &Rational::from(next_t))
}
