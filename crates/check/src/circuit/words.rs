//! The operators on integers, as gates.

use std::cmp::Ordering;

use dagopt_core::{Head, Math, Op, Relation, Value, eval};

use super::gates::{Bit, Gates};

/// The lowest bit comes first.
pub(crate) type Word = Vec<Bit>;

pub(crate) fn constant(value: i64, width: usize) -> Word {
    (0..width).map(|place| Bit::from(value >> place.min(63) & 1 == 1)).collect()
}

/// The signed number that a word is, if all its bits are constants.
pub(crate) fn value_of(word: &[Bit]) -> Option<i64> {
    if word.iter().any(|bit| bit.gate() != 0) {
        return None;
    }
    Some(word.iter().rfold(-i64::from(sign(word) == Bit::TRUE), |value, &bit| value << 1 | i64::from(bit == Bit::TRUE)))
}

pub(crate) fn sign(word: &[Bit]) -> Bit {
    word[word.len() - 1]
}

fn resized(word: &[Bit], width: usize, filling: Bit) -> Word {
    let mut word = word.to_vec();
    word.resize(width, filling);
    word
}

fn complement(word: &[Bit]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

impl Gates {
    pub fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let mut are_equal = Bit::TRUE;
        for (&a, &b) in a.iter().zip(b) {
            let differ = self.xor(a, b);
            are_equal = self.and(are_equal, !differ);
            if are_equal == Bit::FALSE {
                break;
            }
        }
        are_equal
    }

    pub fn choose(&mut self, condition: Bit, a: &[Bit], b: &[Bit]) -> Word {
        a.iter().zip(b).map(|(&a, &b)| self.choice(condition, a, b)).collect()
    }

    /// The word in another width. It gains zeros, or copies of its sign.
    pub fn extended(&self, word: &[Bit], width: usize, is_signed: bool) -> Word {
        resized(word, width, if is_signed { sign(word) } else { Bit::FALSE })
    }

    fn sum_with_carry(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> Word {
        let mut sum = Word::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let half = self.xor(a, b);
            sum.push(self.xor(half, carry));
            carry = self.majority([a, b, carry]);
        }
        sum
    }

    pub fn sum(&mut self, a: &[Bit], b: &[Bit]) -> Word {
        self.sum_with_carry(a, b, Bit::FALSE)
    }

    pub fn difference(&mut self, a: &[Bit], b: &[Bit]) -> Word {
        self.sum_with_carry(a, &complement(b), Bit::TRUE)
    }

    fn negated_where(&mut self, condition: Bit, word: &[Bit]) -> Word {
        let negated = self.difference(&constant(0, word.len()), word);
        self.choose(condition, &negated, word)
    }

    pub fn product(&mut self, a: &[Bit], b: &[Bit]) -> Word {
        // Each bit of the multiplier that may be set costs an addition. The order also makes `a*b` and `b*a` one word.
        let key = |word: &[Bit]| (word.iter().any(|bit| bit.gate() != 0), word.to_vec());
        let (multiplier, multiplicand) = if key(a) <= key(b) { (a, b) } else { (b, a) };
        let is_negative = multiplier.iter().all(|bit| bit.gate() == 0) && sign(multiplier) == Bit::TRUE;
        let multiplier = self.negated_where(is_negative.into(), multiplier);
        let mut product = constant(0, a.len());
        for (place, &digit) in multiplier.iter().enumerate().filter(|(_, digit)| **digit != Bit::FALSE) {
            let row: Word = multiplicand[..a.len() - place].iter().map(|&bit| self.and(digit, bit)).collect();
            let high = self.sum(&product[place..], &row);
            product[place..].copy_from_slice(&high);
        }
        self.negated_where(is_negative.into(), &product)
    }

    /// Whether `a < b`, as unsigned numbers.
    fn is_below(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        !a.iter().zip(b).fold(Bit::TRUE, |carry, (&a, &b)| self.majority([a, !b, carry]))
    }

    pub fn holds(&mut self, relation: Relation, a: &[Bit], b: &[Bit]) -> Bit {
        if matches!(relation, Relation::Eq | Relation::Ne) {
            let are_equal = self.equal(a, b);
            return if relation == Relation::Eq { are_equal } else { !are_equal };
        }
        // Flipping the signs turns the signed order into the unsigned one.
        let [a, b] = [a, b].map(|word| {
            if relation.is_unsigned() {
                word.to_vec()
            } else {
                resized(&word[..word.len() - 1], word.len(), !sign(word))
            }
        });
        match [Ordering::Less, Ordering::Equal].map(|ordering| relation.accepts(ordering)) {
            [true, false] => self.is_below(&a, &b),
            [true, true] => !self.is_below(&b, &a),
            [false, false] => self.is_below(&b, &a),
            [false, true] => !self.is_below(&a, &b),
        }
    }

    /// By long division. Its value for a divisor of zero means nothing.
    fn unsigned_quotient(&mut self, a: &[Bit], b: &[Bit]) -> Word {
        let (mut rest, mut quotient) = (Word::new(), constant(0, a.len()));
        for place in (0..a.len()).rev() {
            rest.insert(0, a[place]);
            let (low, high) = b.split_at(rest.len());
            let causes = [self.any(high), self.is_below(&rest, low)];
            quotient[place] = !self.any(&causes);
            let reduced = self.difference(&rest, low);
            rest = self.choose(quotient[place], &reduced, &rest);
        }
        quotient
    }

    fn quotient(&mut self, a: &[Bit], b: &[Bit], is_signed: bool) -> Word {
        if !is_signed {
            return self.unsigned_quotient(a, b);
        }
        let [dividend, divisor] = [a, b].map(|word| self.negated_where(sign(word), word));
        let (size, is_negative) = (self.unsigned_quotient(&dividend, &divisor), self.xor(sign(a), sign(b)));
        self.negated_where(is_negative, &size)
    }

    /// Only the bits of the count that the width needs are read.
    fn shifted(&mut self, op: Op, word: &[Bit], count: &[Bit]) -> Word {
        let (mut word, width) = (word.to_vec(), word.len());
        let filling = if op == Op::Shr { sign(&word) } else { Bit::FALSE };
        for (stage, &digit) in count.iter().enumerate().take(width.next_power_of_two().ilog2() as usize) {
            let step = 1 << stage;
            let moved = if op == Op::Shl {
                [&constant(0, step), &word[..width - step]].concat()
            } else {
                resized(&word[step..], width, filling)
            };
            word = self.choose(digit, &moved, &word);
        }
        word
    }

    /// The value of an operation on integers, wherever it has one. `None` for an operator that has no gates.
    pub fn apply(&mut self, head: Head, operands: &[&[Bit]]) -> Option<Word> {
        let (width, a, b) = (head.ty.width()? as usize, *operands.first()?, *operands.last()?);
        self.requests += width;
        let values: Option<Vec<Value>> = operands.iter().map(|word| value_of(word).map(Value::Int)).collect();
        if let Some(Ok(Value::Int(value))) = values.map(|values| eval::apply(head, &Vec::from_iter(&values), 0)) {
            return Some(constant(value, width));
        }
        let mut each_bit =
            |gate: fn(&mut Gates, Bit, Bit) -> Bit| a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect();
        Some(match head.op {
            Op::And => each_bit(Gates::and),
            Op::Or => each_bit(Gates::or),
            Op::Xor => each_bit(Gates::xor),
            Op::Copy | Op::Math(Math::Floor | Math::Ceil) => a.to_vec(),
            Op::Neg => self.negated_where(Bit::TRUE, a),
            Op::Add => self.sum(a, b),
            Op::Sub => self.difference(a, b),
            Op::Mul => self.product(a, b),
            Op::Div | Op::UnsignedDiv => self.quotient(a, b, head.op == Op::Div),
            // Programs mostly have one form where the other has the other, and a solver could not link the two.
            Op::Rem | Op::UnsignedRem => {
                let quotient = self.quotient(a, b, head.op == Op::Rem);
                let multiple = self.product(&quotient, b);
                self.difference(a, &multiple)
            }
            Op::Shl | Op::Shr | Op::UnsignedShr => self.shifted(head.op, a, b),
            Op::Compare(relation) => resized(&[self.holds(relation, a, b)], width, Bit::FALSE),
            Op::Truncate | Op::ZeroExtend | Op::SignExtend => self.extended(a, width, head.op == Op::SignExtend),
            Op::Select => {
                let condition = self.any(a);
                self.choose(condition, operands[1], b)
            }
            Op::Math(Math::Abs) => self.negated_where(sign(a), a),
            Op::Math(Math::Sign) => resized(&[self.any(a)], width, sign(a)),
            op => {
                let takes_second = self.holds(op.extreme()?.relation, b, a);
                self.choose(takes_second, b, a)
            }
        })
    }
}
