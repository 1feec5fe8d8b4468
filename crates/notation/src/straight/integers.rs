//! LLVM's operations on numbers of any width, in the operators of one arithmetic.

use dagopt_core::{Draft, Math, Op, Operand, Relation, Ty, Value};

#[derive(Clone, Copy)]
pub(super) struct Number {
    pub value: Operand,
    ty: Ty,
}

pub(super) struct Integers<'a> {
    pub draft: Draft<'a>,
}

impl Integers<'_> {
    pub fn apply(&mut self, op: Op, operands: &[Operand]) -> Operand {
        self.draft.compute(self.draft.head(op), operands)
    }

    pub fn number(&mut self, n: i64) -> Operand {
        self.draft.constant(Value::of(self.draft.ty, n))
    }

    fn with(&mut self, op: Op, a: Operand, n: i64) -> Operand {
        let n = self.number(n);
        self.apply(op, &[a, n])
    }

    pub fn constant(&mut self, ty: Ty, value: &Value) -> Option<Number> {
        let value = match value {
            Value::Int(n) => Value::of(self.draft.ty, if ty == Ty::BOOL { n & 1 } else { *n }),
            _ if ty == self.draft.ty => value.clone(),
            _ => Value::from_rational(self.draft.ty, &value.to_rational()?)?,
        };
        Some(Number { value: self.draft.constant(value), ty })
    }

    pub fn input(&mut self, value: Operand, ty: Ty) -> Number {
        let value = if ty == Ty::BOOL { self.with(Op::Compare(Relation::Ne), value, 0) } else { self.wrap(value, ty) };
        Number { value, ty }
    }

    /// The bits of the arithmetic that a type lacks.
    fn spare_bits(&self, ty: Ty) -> i64 {
        self.draft.ty.width().zip(ty.width()).map_or(0, |(own, width)| i64::from(own) - i64::from(width))
    }

    fn wrap(&mut self, value: Operand, ty: Ty) -> Operand {
        match self.spare_bits(ty) {
            0 => value,
            _ if ty == Ty::BOOL => self.with(Op::And, value, 1),
            spare => [Op::Shl, Op::Shr].into_iter().fold(value, |value, op| self.with(op, value, spare)),
        }
    }

    fn signed(&mut self, x: Number) -> Operand {
        if x.ty == Ty::BOOL { self.apply(Op::Neg, &[x.value]) } else { x.value }
    }

    fn unsigned(&mut self, x: Number) -> Operand {
        if self.spare_bits(x.ty) == 0 || x.ty == Ty::BOOL {
            x.value
        } else {
            self.with(Op::And, x.value, x.ty.unsigned(-1) as i64)
        }
    }

    fn least(ty: Ty) -> i64 {
        -1 << (ty.width().unwrap_or(1) - 1)
    }

    /// Flipping the sign bits turns the unsigned order into the signed one.
    fn compare(&mut self, relation: Relation, operands: [Operand; 2]) -> Operand {
        use Relation::*;
        let signed = [(UnsignedLt, Lt), (UnsignedLe, Le), (UnsignedGt, Gt), (UnsignedGe, Ge)]
            .into_iter()
            .find(|pair| pair.0 == relation);
        let operands =
            operands.map(|x| if signed.is_some() { self.with(Op::Xor, x, Self::least(self.draft.ty)) } else { x });
        self.apply(Op::Compare(signed.map_or(relation, |pair| pair.1)), &operands)
    }

    fn shift_unsigned(&mut self, a: Operand, count: Operand) -> Operand {
        let least = self.number(Self::least(self.draft.ty));
        let (shifted, high) = (self.apply(Op::Shr, &[a, count]), self.apply(Op::Shr, &[least, count]));
        let low = [(Op::Shl, 1), (Op::Xor, -1)].into_iter().fold(high, |mask, (op, n)| self.with(op, mask, n));
        self.apply(Op::And, &[shifted, low])
    }

    /// Half of the dividend is positive, and its quotient is short by at most one.
    fn divide_unsigned(&mut self, a: Operand, b: Operand) -> Operand {
        let (zero, one) = (self.number(0), self.number(1));
        let half = self.shift_unsigned(a, one);
        let (half, is_large) = (self.apply(Op::Div, &[half, b]), self.with(Op::Compare(Relation::Lt), b, 0));
        let doubled = self.with(Op::Shl, half, 1);
        let quotient = self.apply(Op::Select, &[is_large, zero, doubled]);
        let product = self.apply(Op::Mul, &[quotient, b]);
        let rest = self.apply(Op::Sub, &[a, product]);
        let is_short = self.compare(Relation::UnsignedGe, [rest, b]);
        self.apply(Op::Add, &[quotient, is_short])
    }

    /// The value of an operation that gives a `ty`, before it is wrapped.
    fn value(&mut self, op: Op, ty: Ty, operands: &[Number]) -> Option<Operand> {
        let (&a, &b, plain): (_, _, Vec<Operand>) =
            (operands.first()?, operands.last()?, operands.iter().map(|x| x.value).collect());
        Some(match op {
            Op::Copy | Op::Truncate => a.value,
            Op::Not => self.with(Op::Compare(Relation::Eq), a.value, 0),
            Op::SignExtend => self.signed(a),
            Op::ZeroExtend => self.unsigned(a),
            Op::And | Op::Or | Op::Xor if !self.draft.ty.is_int() => {
                let ops = [
                    (Op::And, Op::Math(Math::Min)),
                    (Op::Or, Op::Math(Math::Max)),
                    (Op::Xor, Op::Compare(Relation::Ne)),
                ];
                self.apply(ops.iter().find(|ops| ops.0 == op)?.1, &plain)
            }
            Op::Compare(relation) => {
                let operands = [a, b]
                    .map(|x| if matches!(relation, Relation::Eq | Relation::Ne) { x.value } else { self.signed(x) });
                self.compare(relation, operands)
            }
            Op::UnsignedShr | Op::UnsignedDiv | Op::UnsignedRem => {
                let [x, y] = [a, b].map(|x| self.unsigned(x));
                match (op, self.spare_bits(ty)) {
                    (Op::UnsignedShr, 0) => self.shift_unsigned(x, y),
                    (Op::UnsignedDiv, 0) => self.divide_unsigned(x, y),
                    (_, 0) => {
                        let quotient = self.divide_unsigned(x, y);
                        let product = self.apply(Op::Mul, &[quotient, y]);
                        self.apply(Op::Sub, &[x, product])
                    }
                    (Op::UnsignedShr, _) => self.apply(Op::Shr, &[x, y]),
                    _ => self.apply(if op == Op::UnsignedDiv { Op::Div } else { Op::Rem }, &[x, y]),
                }
            }
            Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem | Op::Pow | Op::Math(_) | Op::Select => {
                op.takes(plain.len()).then(|| self.apply(op, &plain))?
            }
            Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr => self.apply(op, &plain),
            _ => return None,
        })
    }

    /// `None` if three-address code has no such operation.
    pub fn operation(&mut self, op: Op, ty: Ty, operands: &[Number]) -> Option<Number> {
        let value = self.value(op, ty, operands)?;
        use Op::*;
        let is_wrapped = matches!(op, Compare(_) | Select | Copy | Not | And | Or | Xor | SignExtend | ZeroExtend);
        Some(Number { value: if is_wrapped { value } else { self.wrap(value, ty) }, ty })
    }
}
