//! Values and their types.

pub mod field;
pub mod literal;
pub mod modular;
pub mod random;
mod rational;

pub use rational::{Rational, gcd};

/// The type of a value, in one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ty(u8);

impl Ty {
    pub const REAL: Ty = Ty(0);
    pub const BOOL: Ty = Ty(1);
    pub const I32: Ty = Ty(32);
    pub const I64: Ty = Ty(64);
    pub const F32: Ty = Ty(65);
    pub const F64: Ty = Ty(66);
    /// The type of an instruction that gives no value.
    pub const VOID: Ty = Ty(67);
    /// A type that the optimizer only carries through.
    pub const OTHER: Ty = Ty(68);

    pub fn int(width: u32) -> Option<Ty> {
        (1..=64).contains(&width).then_some(Ty(width as u8))
    }

    /// The type at `index` in a notation's own table of types.
    pub fn listed(index: usize) -> Option<Ty> {
        u8::try_from(index + usize::from(Ty::OTHER.0)).ok().map(Ty)
    }

    pub fn list_index(self) -> Option<usize> {
        self.0.checked_sub(Ty::OTHER.0).map(usize::from)
    }

    pub fn width(self) -> Option<u32> {
        self.is_int().then_some(u32::from(self.0))
    }

    /// Its size in memory, if that is all its bits.
    pub fn bytes(self) -> Option<i64> {
        let bits = self.width().or([(Ty::F32, 32), (Ty::F64, 64)].iter().find(|row| row.0 == self).map(|row| row.1))?;
        (bits >= 8 && bits.is_power_of_two()).then_some(i64::from(bits / 8))
    }

    pub fn is_int(self) -> bool {
        (1..=64).contains(&self.0)
    }

    pub fn is_float(self) -> bool {
        self == Ty::F32 || self == Ty::F64
    }

    pub fn code(self) -> u32 {
        u32::from(self.0)
    }

    pub fn from_code(code: u32) -> Ty {
        Ty(code as u8)
    }

    /// Integers of every width are held sign-extended.
    pub fn wrap(self, bits: i64) -> i64 {
        let spare = 64 - self.width().unwrap_or(64);
        (bits << spare) >> spare
    }

    pub fn unsigned(self, bits: i64) -> u64 {
        bits as u64 & (u64::MAX >> (64 - self.width().unwrap_or(64)))
    }
}

/// A number. Floats are held as the bits of an `f64`, so that equality tells the two zeros apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Int(i64),
    Float(u64),
    Real(Rational),
}

impl Value {
    /// Rounds to `ty`. All NaNs become one NaN.
    pub fn float(ty: Ty, x: f64) -> Value {
        let rounded = if ty == Ty::F32 { f64::from(x as f32) } else { x };
        Value::Float(if rounded.is_nan() { f64::NAN } else { rounded }.to_bits())
    }

    #[inline]
    pub fn of(ty: Ty, n: i64) -> Value {
        match ty {
            Ty::REAL => Value::Real(n.into()),
            Ty::F32 | Ty::F64 => Value::float(ty, n as f64),
            _ => Value::Int(ty.wrap(n)),
        }
    }

    /// The nearest value of type `ty`, if there is a finite one. Integers wrap.
    pub fn from_rational(ty: Ty, x: &Rational) -> Option<Value> {
        match ty {
            Ty::REAL => Some(Value::Real(x.clone())),
            Ty::F32 => Some(Value::float(ty, f64::from(x.to_f32()))).filter(Value::is_finite),
            Ty::F64 => Some(Value::float(ty, x.to_f64())).filter(Value::is_finite),
            _ => x.low_bits().map(|bits| Value::Int(ty.wrap(bits))),
        }
    }

    #[inline]
    pub fn to_rational(&self) -> Option<Rational> {
        match self {
            Value::Int(n) => Some((*n).into()),
            Value::Float(bits) => Rational::from_f64(f64::from_bits(*bits)),
            Value::Real(x) => Some(x.clone()),
        }
    }

    #[inline]
    pub fn to_f64(&self) -> f64 {
        match self {
            Value::Int(n) => *n as f64,
            Value::Float(bits) => f64::from_bits(*bits),
            Value::Real(x) => x.to_f64(),
        }
    }

    /// The value as an integer, if it is exactly one. Negative zero is not.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self {
            Value::Int(n) => Some(*n),
            Value::Float(bits) => {
                let n = f64::from_bits(*bits) as i64;
                ((n as f64).to_bits() == *bits && n != i64::MAX).then_some(n)
            }
            Value::Real(x) => x.to_i64(),
        }
    }

    pub fn negated(&self, ty: Ty) -> Value {
        match self {
            Value::Int(n) => Value::Int(ty.wrap(n.wrapping_neg())),
            Value::Float(_) => Value::float(ty, -self.to_f64()),
            Value::Real(x) => Value::Real(-x),
        }
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        !matches!(self, Value::Float(bits) if !f64::from_bits(*bits).is_finite())
    }

    /// Whether it is a float that some machines flush to zero.
    pub fn is_subnormal(&self, ty: Ty) -> bool {
        ty == Ty::F32 && (self.to_f64() as f32).is_subnormal() || ty == Ty::F64 && self.to_f64().is_subnormal()
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        match self {
            Value::Int(n) => *n == 0,
            Value::Float(bits) => f64::from_bits(*bits) == 0.0,
            Value::Real(x) => x.is_zero(),
        }
    }
}
