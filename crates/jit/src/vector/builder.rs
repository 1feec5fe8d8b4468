//! Collects instructions. Equal ones are made once, so a sine and a cosine share all but their last steps.

use std::cell::RefCell;

use dagopt_core::Precision;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Instruction, Op, Value};
use crate::backend::interpreter;

/// Only so many instructions are remembered at a time, so that their table stays in the cache.
const REMEMBERED: usize = 16_000;

#[derive(Default)]
pub struct Builder {
    code: RefCell<Vec<Instruction>>,
    /// A constant is never forgotten, since values are compared by their places.
    constants: RefCell<FxHashMap<Instruction, u32>>,
    recent: RefCell<FxHashMap<Instruction, u32>>,
}

impl Builder {
    pub fn apply(&self, op: Op, precision: Precision, operands: &[Value]) -> Value<'_> {
        let is_foldable = !operands.is_empty() && !matches!(op, Op::Store(_));
        if is_foldable && operands.iter().all(|operand| operand.bits().is_some()) {
            let word = |slot: usize| [operands.get(slot).and_then(|operand| operand.bits()).unwrap_or(0)];
            let last = word(operands.len() - 1);
            let [bits] = interpreter::apply(op, precision, [&word(0), &word(1), &word(2), &last]);
            return self.apply(Op::Constant(bits), precision, &[]);
        }
        let instruction = Instruction { op, precision, operands: operands.iter().map(|value| value.place).collect() };
        let is_constant = matches!(op, Op::Constant(_));
        let mut places = if is_constant { self.constants.borrow_mut() } else { self.recent.borrow_mut() };
        if !is_constant && places.len() == REMEMBERED {
            places.clear();
        }
        let place = *places.entry(instruction).or_insert_with_key(|instruction| {
            let mut code = self.code.borrow_mut();
            code.push(instruction.clone());
            code.len() as u32 - 1
        });
        Value { builder: self, place, precision }
    }

    pub fn number(&self, x: f64, precision: Precision) -> Value<'_> {
        let bits = if precision == Precision::Single { interpreter::packed([x as f32; 2]) } else { x.to_bits() };
        self.apply(Op::Constant(bits), precision, &[])
    }

    pub fn op(&self, value: Value) -> Op {
        self.code.borrow()[value.place as usize].op
    }

    pub fn operand(&self, value: Value, slot: usize) -> Value<'_> {
        let code = self.code.borrow();
        let place = code[value.place as usize].operands[slot];
        Value { builder: self, place, precision: code[place as usize].precision }
    }

    /// The instructions that the stores need.
    pub fn finish(self) -> Vec<Instruction> {
        let code = self.code.into_inner();
        let mut is_needed = vec![false; code.len()];
        for (place, instruction) in code.iter().enumerate().rev() {
            if is_needed[place] || matches!(instruction.op, Op::Store(_)) {
                is_needed[place] = true;
                instruction.operands.iter().for_each(|&operand| is_needed[operand as usize] = true);
            }
        }
        let (mut kept, mut new_places) = (Vec::new(), Vec::with_capacity(code.len()));
        for (instruction, is_needed) in code.into_iter().zip(is_needed) {
            new_places.push(kept.len() as u32);
            if is_needed {
                let operands: SmallVec<_> = instruction.operands.iter().map(|&old| new_places[old as usize]).collect();
                kept.push(Instruction { operands, ..instruction });
            }
        }
        kept
    }
}
