//! Where an instruction of LLVM on integers gives poison, or has undefined behaviour.

use dagopt_core::{Head, Math, Op, Relation};

use super::run::Datum;
use crate::circuit::{Bit, Gates, constant, sign};

/// Whether a word lies outside a range that may wrap. Equal ends make the empty one.
pub(super) fn is_outside(gates: &mut Gates, word: &[Bit], range: [i64; 2]) -> Bit {
    let [low, high] = range.map(|end| constant(end, word.len()));
    let [distance, length] = [word, &high].map(|end| gates.difference(end, &low));
    gates.holds(Relation::UnsignedGe, &distance, &length)
}

/// Whether the result is another number than the operation gives in a width that has room for it.
fn wraps(gates: &mut Gates, op: Op, operands: [&[Bit]; 2], result: &[Bit], is_signed: bool) -> Bit {
    let width = if op == Op::Mul { 2 * result.len() } else { result.len() + 1 };
    let [a, b, result] = [operands[0], operands[1], result].map(|word| gates.extended(word, width, is_signed));
    let exact = match op {
        Op::Add => gates.sum(&a, &b),
        Op::Sub => gates.difference(&a, &b),
        _ => gates.product(&a, &b),
    };
    !gates.equal(&exact, &result)
}

/// Whether an operation makes poison of operands that are none. `has` tells its flags. `None` for one that is unknown.
pub(super) fn is_poison(
    gates: &mut Gates,
    head: Head,
    operands: &[&[Bit]],
    result: &[Bit],
    has: &dyn Fn(&str) -> bool,
) -> Option<Bit> {
    let (a, b, mut causes) = (operands[0], operands[operands.len() - 1], Vec::new());
    if matches!(head.op, Op::Shl | Op::Shr | Op::UnsignedShr) {
        causes.push(gates.holds(Relation::UnsignedGe, b, &constant(b.len() as i64, b.len())));
    }
    for flag in ["nuw", "nsw", "exact", "disjoint", "nneg", "samesign"].into_iter().filter(|flag| has(flag)) {
        let is_signed = flag == "nsw";
        let mut is_lost_by = |undo: Op| {
            let back =
                gates.apply(Head::new(undo, head.operand_ty()), &[result, b][..if undo.takes(1) { 1 } else { 2 }])?;
            Some(!gates.equal(&back, a))
        };
        causes.push(match (head.op, flag) {
            (Op::Add | Op::Sub | Op::Mul, "nsw" | "nuw") => wraps(gates, head.op, [a, b], result, is_signed),
            (Op::Shl, "nsw" | "nuw") => is_lost_by(if is_signed { Op::Shr } else { Op::UnsignedShr })?,
            (Op::Shr | Op::UnsignedShr, "exact") => is_lost_by(Op::Shl)?,
            (Op::Div | Op::UnsignedDiv, "exact") => is_lost_by(Op::Mul)?,
            (Op::Truncate, "nsw" | "nuw") => !gates.equal(&gates.extended(result, a.len(), is_signed), a),
            (Op::Math(Math::Abs), "nsw") => sign(result),
            (Op::Or, "disjoint") => {
                let both = gates.apply(Head::new(Op::And, head.ty), operands)?;
                gates.any(&both)
            }
            (Op::ZeroExtend, "nneg") => sign(a),
            (Op::Compare(_), "samesign") => gates.xor(sign(a), sign(b)),
            _ => return None,
        });
    }
    Some(gates.any(&causes))
}

/// A division is undefined if its divisor may be zero, or its quotient too large. Poison may be any number.
pub(super) fn is_undefined(gates: &mut Gates, op: Op, operands: &[Datum]) -> Bit {
    let (true, [a, b]) = (op.is_division(), operands) else { return Bit::FALSE };
    let (mut causes, width) = (vec![b.is_poison, !gates.any(&b.word)], a.word.len());
    if matches!(op, Op::Div | Op::Rem) {
        let is_least = gates.equal(&a.word, &constant(-1 << (width - 1), width));
        let both = [gates.or(is_least, a.is_poison), gates.equal(&b.word, &constant(-1, width))];
        causes.push(gates.and(both[0], both[1]));
    }
    gates.any(&causes)
}
