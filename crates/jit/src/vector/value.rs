//! A vector that is being computed, with operators that add instructions. Each shortcut here keeps every bit.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Shl, Shr, Sub};

use dagopt_core::Precision;

use super::{Builder, Op, Test};

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub builder: &'a Builder,
    pub place: u32,
    pub precision: Precision,
}

/// A value, or a number that stands for a constant.
pub trait Operand<'a>: Copy {
    /// It takes the builder and the precision from `other`.
    fn beside(self, other: Value<'a>) -> Value<'a>;
}

impl<'a> Operand<'a> for Value<'a> {
    fn beside(self, _: Value<'a>) -> Value<'a> {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Value<'a>) -> Value<'a> {
        other.number(self)
    }
}

/// A comparison, which is computed by each choice that asks it.
#[derive(Clone, Copy)]
pub struct Condition<'a> {
    test: Test,
    left: Value<'a>,
    right: Value<'a>,
    is_negated: bool,
}

impl<'a> Condition<'a> {
    pub fn negated(self) -> Condition<'a> {
        Condition { is_negated: !self.is_negated, ..self }
    }

    pub fn choose(self, then: impl Operand<'a>, otherwise: impl Operand<'a>) -> Value<'a> {
        let (mut then, mut otherwise) = (then.beside(self.left), otherwise.beside(self.left));
        if self.is_negated {
            std::mem::swap(&mut then, &mut otherwise);
        }
        if then.is(otherwise) {
            return then;
        }
        self.left.apply(Op::Choose(self.test), &[self.left, self.right, then, otherwise])
    }
}

impl<'a> Value<'a> {
    fn apply(self, op: Op, operands: &[Value<'a>]) -> Value<'a> {
        self.builder.apply(op, self.precision, operands)
    }

    pub fn unary(self, op: Op) -> Value<'a> {
        self.apply(op, &[self])
    }

    pub fn binary(self, op: Op, other: impl Operand<'a>) -> Value<'a> {
        self.apply(op, &[self, other.beside(self)])
    }

    /// A constant in the same precision.
    pub fn number(self, x: f64) -> Value<'a> {
        self.builder.number(x, self.precision)
    }

    /// A constant with these bits in each word.
    pub fn word(self, bits: u64) -> Value<'a> {
        self.apply(Op::Constant(bits), &[])
    }

    /// The bits of each word, if it is a constant.
    pub fn bits(self) -> Option<u64> {
        if let Op::Constant(bits) = self.builder.op(self) { Some(bits) } else { None }
    }

    pub fn is(self, other: impl Operand<'a>) -> bool {
        self.place == other.beside(self).place
    }

    /// The value of which it is the negation.
    fn unnegated(self) -> Option<Value<'a>> {
        let is_negation = self.builder.op(self) == Op::Xor && self.builder.operand(self, 1).is(-0.0);
        is_negation.then(|| self.builder.operand(self, 0))
    }

    /// `self*factor + addend`, rounded once.
    pub fn mul_add(self, factor: impl Operand<'a>, addend: impl Operand<'a>) -> Value<'a> {
        let mut operands = [self, factor.beside(self), addend.beside(self)];
        let mut is_negated = [false; 3];
        for (operand, is_negated) in operands.iter_mut().zip(&mut is_negated) {
            if let Some(plain) = operand.unnegated() {
                (*operand, *is_negated) = (plain, true);
            }
        }
        let op = Op::MulAdd { negates_product: is_negated[0] != is_negated[1], negates_addend: is_negated[2] };
        self.apply(op, &operands)
    }

    pub fn sqrt(self) -> Value<'a> {
        self.unary(Op::Sqrt)
    }

    pub fn floor(self) -> Value<'a> {
        self.unary(Op::Floor)
    }

    pub fn abs(self) -> Value<'a> {
        self & self.word(!self.number(-0.0).bits().expect("a number is a constant"))
    }

    /// The sign alone, as 0 or -0.
    pub fn sign_bit(self) -> Value<'a> {
        self & -0.0
    }

    fn compare(self, test: Test, other: impl Operand<'a>) -> Condition<'a> {
        Condition { test, left: self, right: other.beside(self), is_negated: false }
    }

    pub fn less(self, other: impl Operand<'a>) -> Condition<'a> {
        self.compare(Test::Less, other)
    }

    pub fn less_or_equal(self, other: impl Operand<'a>) -> Condition<'a> {
        self.compare(Test::LessOrEqual, other)
    }

    pub fn greater(self, other: impl Operand<'a>) -> Condition<'a> {
        other.beside(self).less(self)
    }

    pub fn greater_or_equal(self, other: impl Operand<'a>) -> Condition<'a> {
        other.beside(self).less_or_equal(self)
    }

    pub fn equal(self, other: impl Operand<'a>) -> Condition<'a> {
        self.compare(Test::Equal, other)
    }

    /// Where it is not zero. For the 1 or 0 of a comparison, that is the comparison itself.
    pub fn truth(self) -> Condition<'a> {
        if let Op::Choose(test) = self.builder.op(self) {
            let [left, right, then, otherwise] = [0, 1, 2, 3].map(|slot| self.builder.operand(self, slot));
            if then.is(1.0) && otherwise.is(0.0) || then.is(0.0) && otherwise.is(1.0) {
                return Condition { test, left, right, is_negated: then.is(0.0) };
            }
        }
        self.equal(0.0).negated()
    }

    /// NaN stays NaN.
    pub fn at_most(self, limit: f64) -> Value<'a> {
        self.greater(limit).choose(limit, self)
    }

    pub fn at_least(self, limit: f64) -> Value<'a> {
        self.less(limit).choose(limit, self)
    }
}

impl<'a> Neg for Value<'a> {
    type Output = Value<'a>;

    fn neg(self) -> Value<'a> {
        self.unnegated().unwrap_or_else(|| self.binary(Op::Xor, -0.0))
    }
}

impl<'a, T: Operand<'a>> Add<T> for Value<'a> {
    type Output = Value<'a>;

    fn add(self, other: T) -> Value<'a> {
        let other = other.beside(self);
        match (self.unnegated(), other.unnegated()) {
            (_, Some(subtracted)) => self.binary(Op::Sub, subtracted),
            (Some(subtracted), None) => other.binary(Op::Sub, subtracted),
            (None, None) => self.binary(Op::Add, other),
        }
    }
}

impl<'a, T: Operand<'a>> Sub<T> for Value<'a> {
    type Output = Value<'a>;

    fn sub(self, other: T) -> Value<'a> {
        let other = other.beside(self);
        other.unnegated().map_or_else(|| self.binary(Op::Sub, other), |added| self.add(added))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident;)*) => {$(
        impl<'a, T: Operand<'a>> $trait<T> for Value<'a> {
            type Output = Value<'a>;

            fn $method(self, other: T) -> Value<'a> {
                self.binary(Op::$op, other)
            }
        }
    )*};
}

operators! {
    Mul mul Mul;
    Div div Div;
    BitAnd bitand And;
    BitOr bitor Or;
    BitXor bitxor Xor;
}

impl<'a> Shl<u8> for Value<'a> {
    type Output = Value<'a>;

    fn shl(self, bits: u8) -> Value<'a> {
        self.unary(Op::ShiftLeft(bits))
    }
}

impl<'a> Shr<u8> for Value<'a> {
    type Output = Value<'a>;

    fn shr(self, bits: u8) -> Value<'a> {
        self.unary(Op::ShiftRight(bits))
    }
}
