//! Gives every variable a name that can be written.

use super::{Function, Names, Operand, Var};
use crate::number::literal;

/// Spells the names and operands of one function. Nameless variables become `t1`, `t2`, ... as they appear.
pub struct Speller<'a> {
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
    /// Gives the chosen temporaries the names that they are written with, so that they can be shown.
    pub fn name_temporaries(&mut self, is_chosen: impl Fn(Var) -> bool) {
        let (mut speller, mut names) = (Speller::new(self), Names::default());
        for instr in &self.code {
            instr.dest.some().into_iter().chain(self.reads(instr)).for_each(|var| drop(speller.operand(var)));
        }
        for var in self.variables() {
            let is_named = !self.name(var).is_empty() || speller.numbers[var.index()] != 0 && is_chosen(var);
            if is_named {
                names.intern(&speller.operand(var))
            } else {
                names.add_nameless()
            };
        }
        self.rename(names);
    }
}
