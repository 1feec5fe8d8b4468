//! Gives every variable a name that can be written.

use super::{Function, Names, Op, Operand, Var};
use crate::number::literal;

/// Spells the names and operands of one function. Nameless variables become `t1`, `t2`, ... as they appear.
pub(crate) struct Speller<'a> {
    pub function: &'a Function,
    numbers: Vec<u32>,
    last_number: u32,
}

impl<'a> Speller<'a> {
    pub fn new(function: &'a Function) -> Speller<'a> {
        Speller { function, numbers: vec![0; function.variable_count()], last_number: 0 }
    }

    fn fresh_number(&mut self) -> u32 {
        let frame = &self.function.frame;
        let mut name = String::new();
        loop {
            self.last_number += 1;
            name.clear();
            name.push('t');
            name.push_str(itoa::Buffer::new().format(self.last_number));
            if frame.names.find(&name).is_none() && frame.symbols.find(&name).is_none() {
                return self.last_number;
            }
        }
    }

    #[inline]
    pub fn push_name(&mut self, out: &mut String, var: Var) {
        let name = self.function.name(var);
        if !name.is_empty() {
            return out.push_str(name);
        }
        if self.numbers[var.index()] == 0 {
            self.numbers[var.index()] = self.fresh_number();
        }
        out.push('t');
        out.push_str(itoa::Buffer::new().format(self.numbers[var.index()]));
    }

    #[inline]
    pub fn push_operand(&mut self, out: &mut String, operand: Operand) {
        match operand.constant() {
            Some(index) => {
                let (ty, value) = self.function.constants.get(index);
                literal::write(out, *ty, value);
            }
            None => self.push_name(out, Var(operand.into())),
        }
    }

    pub fn operand(&mut self, operand: impl Into<Operand>) -> String {
        let mut text = String::new();
        self.push_operand(&mut text, operand.into());
        text
    }
}

impl Function {
    /// Gives each temporary that passes from one block to another the name that it is written with, so that it can be
    /// shown as a leaf.
    pub fn name_passing_temporaries(&mut self) {
        let (mut speller, mut block) = (Speller::new(self), 1);
        let (mut assigned_in, mut passes) = (vec![0; self.variable_count()], vec![false; self.variable_count()]);
        for instr in &self.code {
            block += u32::from(instr.head.op == Op::Label);
            instr.dest.some().into_iter().chain(self.reads(instr)).for_each(|var| drop(speller.operand(var)));
            self.reads(instr).for_each(|var| passes[var.index()] |= assigned_in[var.index()] != block);
            instr.dest.some().into_iter().for_each(|dest| assigned_in[dest.index()] = block);
            block += u32::from(instr.head.op.ends_block());
        }
        let mut names = Names::default();
        for var in self.variables() {
            match passes[var.index()] || !self.name(var).is_empty() {
                true => names.intern(&speller.operand(var)),
                false => names.add_nameless(),
            };
        }
        self.rename(names);
    }
}
