//! The numbers of formulas.

use std::fmt;

use crate::Message;
use crate::number::{Rational, Ty, Value, literal};

/// An integer, a float or a fraction of any size. Its `Display` is exact.
#[derive(Clone, Debug)]
pub struct Number {
    #[doc(hidden)]
    pub ty: Ty,
    #[doc(hidden)]
    pub value: Value,
}

impl Number {
    /// The same number in an arithmetic. Among real numbers a float stands for its shortest decimal, such as 0.1.
    #[doc(hidden)]
    pub fn in_type(&self, ty: Ty) -> Result<Value, Message> {
        match &self.value {
            value if self.ty == ty => Ok(value.clone()),
            Value::Int(n) => Ok(Value::of(ty, *n)),
            Value::Float(_) => literal::parse_signed(ty, &self.to_string()),
            Value::Real(x) => literal::convert(ty, x, self),
        }
    }

    /// The nearest double.
    pub fn to_f64(&self) -> f64 {
        self.value.to_f64()
    }

    /// The number as an integer, if it is exactly one and fits.
    pub fn to_i64(&self) -> Option<i64> {
        self.value.to_i64()
    }
}

/// Numbers are equal if their values are, whatever their kinds.
impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        let exact = self.value.to_rational().zip(other.value.to_rational());
        exact.map_or(self.to_f64() == other.to_f64(), |(own, other)| own == other)
    }
}

impl From<i32> for Number {
    fn from(n: i32) -> Number {
        i64::from(n).into()
    }
}

impl From<i64> for Number {
    fn from(n: i64) -> Number {
        Number { ty: Ty::I64, value: Value::Int(n) }
    }
}

impl From<f64> for Number {
    fn from(x: f64) -> Number {
        Number { ty: Ty::F64, value: Value::float(Ty::F64, x) }
    }
}

impl From<Rational> for Number {
    fn from(x: Rational) -> Number {
        Number { ty: Ty::REAL, value: Value::Real(x) }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(literal::format(self.ty, &self.value).trim_matches(['(', ')']))
    }
}
