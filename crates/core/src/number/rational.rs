//! Exact rationals that need no allocation while they are small.

use std::cmp::Ordering;
use std::num::NonZeroU64;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use dashu_base::{BitTest, Gcd, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::Ty;
use super::random::combine;

/// In lowest terms, and `Small` whenever both parts fit in 63 bits, so that equality is structural.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Rational {
    Small(i64, NonZeroU64),
    Big(Arc<RBig>),
}

use Rational::{Big, Small};

pub fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b > 1 {
        (a, b) = (b, a % b);
    }
    if b == 1 { 1 } else { a }
}

impl Rational {
    pub const ZERO: Rational = Small(0, NonZeroU64::MIN);
    pub const ONE: Rational = Small(1, NonZeroU64::MIN);

    /// The parts must have no common factor.
    fn coprime(numerator: i128, denominator: u128) -> Rational {
        let small_denominator = i64::try_from(denominator).ok().and_then(|d| NonZeroU64::new(d as u64));
        match (i64::try_from(numerator), small_denominator) {
            (Ok(n), Some(d)) if n != i64::MIN => Small(n, d),
            _ => Big(Arc::new(RBig::from_parts(numerator.into(), denominator.into()))),
        }
    }

    pub fn from_big(x: RBig) -> Rational {
        match (i64::try_from(x.numerator()), i64::try_from(x.denominator())) {
            (Ok(n), Ok(d)) => Rational::coprime(n.into(), d as u128),
            _ => Big(Arc::new(x)),
        }
    }

    pub fn from_f64(x: f64) -> Option<Rational> {
        RBig::try_from(x).ok().map(Rational::from_big)
    }

    pub fn to_big(&self) -> RBig {
        match self {
            Small(n, d) => RBig::from_parts((*n).into(), d.get().into()),
            Big(x) => (**x).clone(),
        }
    }

    #[inline]
    pub fn to_f64(&self) -> f64 {
        match self {
            Small(n, NonZeroU64::MIN) => *n as f64,
            // Both parts are exact as doubles, so the one division rounds correctly.
            Small(n, d) if (n.unsigned_abs() | d.get()) >> f64::MANTISSA_DIGITS == 0 => *n as f64 / d.get() as f64,
            _ => self.to_big().to_f64().value(),
        }
    }

    /// Whether floating point holds it exactly. Every type but `f32` stands for a double here.
    pub fn fits(&self, ty: Ty) -> bool {
        let digits = if ty == Ty::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
        match self {
            Small(0, _) => true,
            Small(n, d) => d.is_power_of_two() && (n.unsigned_abs() >> n.trailing_zeros()) >> digits == 0,
            Big(_) => {
                Rational::from_f64(if ty == Ty::F32 { self.to_f32().into() } else { self.to_f64() }).as_ref()
                    == Some(self)
            }
        }
    }

    pub fn to_f32(&self) -> f32 {
        self.to_big().to_f32().value()
    }

    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self {
            Small(n, NonZeroU64::MIN) => Some(*n),
            _ => None,
        }
    }

    /// The low 64 bits of an integer, in two's complement.
    pub fn low_bits(&self) -> Option<i64> {
        match self {
            Big(x) if x.denominator().is_one() => {
                u64::try_from(x.numerator() & IBig::from(u64::MAX)).ok().map(|bits| bits as i64)
            }
            _ => self.to_i64(),
        }
    }

    /// The numerator and the denominator, each modulo `modulus`.
    pub fn parts_modulo(&self, modulus: u64) -> (u64, u64) {
        let (size, denominator) = match self {
            Small(n, d) => (n.unsigned_abs() % modulus, d.get() % modulus),
            Big(x) => (x.numerator().unsigned_abs() % modulus, x.denominator() % modulus),
        };
        (if self.is_negative() && size > 0 { modulus - size } else { size }, denominator)
    }

    /// A hash of all its digits that is the same on every machine.
    pub fn digest(&self) -> u64 {
        match self {
            Small(n, d) => combine(*n as u64, d.get()),
            Big(x) => {
                let bytes = x.numerator().to_le_bytes().into_iter().chain(x.denominator().to_le_bytes());
                bytes.fold(0, |digest, byte| combine(digest, byte.into()))
            }
        }
    }

    pub fn is_integer(&self) -> bool {
        match self {
            Small(_, d) => d.get() == 1,
            Big(x) => x.denominator().is_one(),
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Small(0, _))
    }

    pub fn is_one(&self) -> bool {
        matches!(self, Small(1, NonZeroU64::MIN))
    }

    /// Whether this is 1 or -1.
    pub fn is_unit(&self) -> bool {
        matches!(self, Small(1 | -1, NonZeroU64::MIN))
    }

    pub fn is_negative(&self) -> bool {
        match self {
            Small(n, _) => *n < 0,
            Big(x) => x.sign() == Sign::Negative,
        }
    }

    pub fn abs(&self) -> Rational {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The length in bits of the longer of the two parts.
    pub fn bits(&self) -> usize {
        match self {
            Small(n, d) => 64 - (n.unsigned_abs() | d.get()).leading_zeros() as usize,
            Big(x) => x.numerator().bit_len().max(x.denominator().bit_len()),
        }
    }

    /// The base-2 logarithm of its size, to within one; minus infinity for zero.
    pub fn log2(&self) -> f64 {
        match self {
            Small(n, d) => libm::log2(n.unsigned_abs() as f64 / d.get() as f64),
            Big(x) => x.numerator().bit_len() as f64 - x.denominator().bit_len() as f64,
        }
    }

    pub fn power_of_two(exponent: i64) -> Rational {
        let power = RBig::from(UBig::ONE << exponent.unsigned_abs() as usize);
        Rational::from_big(if exponent < 0 { RBig::ONE / power } else { power })
    }

    /// The nearest integer.
    pub fn round(&self) -> Rational {
        Rational::from_big(self.to_big().round().into())
    }

    /// `self` must not be zero.
    pub fn reciprocal(&self) -> Rational {
        match self {
            Small(n, d) => Rational::coprime(i128::from(d.get()) * i128::from(n.signum()), n.unsigned_abs().into()),
            Big(x) => Rational::from_big(RBig::ONE / &**x),
        }
    }

    /// `None` for a negative power of zero, and where the result would be longer than about `most_bits`.
    pub fn pow(&self, exponent: i64, most_bits: usize) -> Option<Rational> {
        if self.is_zero() && exponent < 0 {
            return None;
        }
        let size = exponent.unsigned_abs();
        if size == 0 || self.is_one() {
            return Some(Rational::ONE);
        }
        if (self.bits() as u64 - 1).saturating_mul(size) > most_bits as u64 {
            return None;
        }
        Some(crate::power(&if exponent < 0 { self.reciprocal() } else { self.clone() }, size, |a, b| a * b))
    }

    /// The root of a number that is not negative, where it is rational.
    pub fn root(&self, degree: usize) -> Option<Rational> {
        if self.is_negative() || degree > 64 {
            return None;
        }
        let exact = |n: UBig| Some(n.nth_root(degree)).filter(|root| root.pow(degree) == n);
        let (numerator, denominator) = self.to_big().into_parts();
        Some(Rational::from_big(RBig::from_parts(exact(numerator.unsigned_abs())?.into(), exact(denominator)?)))
    }

    pub fn floor(&self) -> Rational {
        Rational::from_big(self.to_big().floor().into())
    }

    pub fn truncate(&self) -> Rational {
        Rational::from_big(self.to_big().trunc().into())
    }

    /// The largest positive number of which both are whole multiples. They must not both be zero.
    pub fn gcd(&self, other: &Rational) -> Rational {
        if let (Small(a, b), Small(c, d)) = (self, other) {
            let denominator = u128::from(b.get() / gcd(b.get(), d.get())) * u128::from(d.get());
            return Rational::coprime(gcd(a.unsigned_abs(), c.unsigned_abs()).into(), denominator);
        }
        let ((a, b), (c, d)) = (self.to_big().into_parts(), other.to_big().into_parts());
        Rational::from_big(RBig::from_parts(a.gcd(c).into(), &b / (&b).gcd(&d) * d))
    }
}

impl From<i64> for Rational {
    fn from(n: i64) -> Rational {
        Rational::coprime(n.into(), 1)
    }
}

impl Add for &Rational {
    type Output = Rational;

    fn add(self, other: &Rational) -> Rational {
        let (Small(a, b), Small(c, d)) = (self, other) else {
            return Rational::from_big(self.to_big() + other.to_big());
        };
        let (a, b, c, d) = (i128::from(*a), b.get(), i128::from(*c), d.get());
        if b | d == 1 {
            return Rational::coprime(a + c, 1);
        }
        // Only a factor that the denominators share can divide the new numerator.
        let shared = gcd(b, d);
        let numerator = a * i128::from(d / shared) + c * i128::from(b / shared);
        let common = gcd(shared, (numerator.unsigned_abs() % u128::from(shared)) as u64);
        Rational::coprime(numerator / i128::from(common), u128::from(b / shared) * u128::from(d / common))
    }
}

impl Mul for &Rational {
    type Output = Rational;

    #[inline]
    fn mul(self, other: &Rational) -> Rational {
        let (Small(a, b), Small(c, d)) = (self, other) else {
            return Rational::from_big(self.to_big() * other.to_big());
        };
        let (b, d) = (b.get(), d.get());
        if b | d == 1 {
            return Rational::coprime(i128::from(*a) * i128::from(*c), 1);
        }
        let (first, second) = (gcd(a.unsigned_abs(), d), gcd(c.unsigned_abs(), b));
        let numerator = i128::from(a / first as i64) * i128::from(c / second as i64);
        Rational::coprime(numerator, u128::from(b / second) * u128::from(d / first))
    }
}

impl Neg for &Rational {
    type Output = Rational;

    fn neg(self) -> Rational {
        match self {
            Small(n, d) => Small(-n, *d),
            Big(x) => Big(Arc::new(-&**x)),
        }
    }
}

impl Sub for &Rational {
    type Output = Rational;

    fn sub(self, other: &Rational) -> Rational {
        self.add(&other.neg())
    }
}

impl Div for &Rational {
    type Output = Rational;

    fn div(self, other: &Rational) -> Rational {
        self.mul(&other.reciprocal())
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Rational) -> Ordering {
        match (self, other) {
            (Small(a, b), Small(c, d)) => {
                (i128::from(*a) * i128::from(d.get())).cmp(&(i128::from(*c) * i128::from(b.get())))
            }
            _ => self.to_big().cmp(&other.to_big()),
        }
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Rational) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_big_arithmetic_agree() {
        let parts = [0, 1, -1, 6, -35, 1 << 40, i64::MAX, i64::MIN];
        let numbers: Vec<RBig> = parts
            .iter()
            .flat_map(|&n| parts[1..].iter().map(move |&d| RBig::from_parts(n.into(), d.unsigned_abs().into())))
            .collect();
        for x in &numbers {
            for y in &numbers {
                let (a, b) = (Rational::from_big(x.clone()), Rational::from_big(y.clone()));
                assert_eq!(&a + &b, Rational::from_big(x + y));
                assert_eq!(&a - &b, Rational::from_big(x - y));
                assert_eq!(&a * &b, Rational::from_big(x * y));
                assert_eq!(a.cmp(&b), x.cmp(y));
                if !b.is_zero() {
                    assert_eq!(&a / &b, Rational::from_big(x / y));
                    assert!((&a / &a.gcd(&b)).is_integer());
                }
            }
        }
    }
}
