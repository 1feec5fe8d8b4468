//! Counting operations.

use super::{Cost, CostModel, steps};
use crate::Program;
use crate::ir::{Class, Dialect, Function, Op, translate};
use crate::number::Value;

/// How many operations of each kind some code has.
///
/// An integer power counts as its square-and-multiply steps, and arithmetic on literals alone is free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Additions and subtractions.
    pub additions: usize,
    /// Multiplications.
    pub multiplications: usize,
    /// Divisions and remainders.
    pub divisions: usize,
    /// Calls, property reads, and powers whose exponent is not a constant integer.
    pub calls: usize,
    /// Bitwise operations, shifts, comparisons, choices, casts and addresses.
    pub other: usize,
    /// Negations, which are not counted among the operations.
    pub negations: usize,
    /// Loads and stores, likewise.
    pub memory: usize,
    /// Copies of variables and constants, likewise.
    pub copies: usize,
    /// All instructions but labels.
    pub instructions: usize,
}

impl Counts {
    /// Additions, multiplications, divisions, calls and other operations together.
    pub fn operations(&self) -> usize {
        self.additions + self.multiplications + self.divisions + self.calls + self.other
    }

    /// Every figure with its name, the operations first.
    pub fn named(&self) -> Vec<(&'static str, usize)> {
        vec![
            ("operations", self.operations()),
            ("additions", self.additions),
            ("multiplications", self.multiplications),
            ("divisions", self.divisions),
            ("calls", self.calls),
            ("other", self.other),
            ("negations", self.negations),
            ("memory", self.memory),
            ("copies", self.copies),
            ("instructions", self.instructions),
        ]
    }

    /// `last` is the last operand, if it is a constant.
    fn add(&mut self, op: Op, last: Option<&Value>) {
        for (class, count) in steps(op, last) {
            *match class {
                Class::Addition => &mut self.additions,
                Class::Multiplication => &mut self.multiplications,
                Class::Division => &mut self.divisions,
                Class::Call => &mut self.calls,
                Class::Other => &mut self.other,
                Class::Negation => &mut self.negations,
                Class::Memory => &mut self.memory,
                Class::Copy => &mut self.copies,
                Class::Control | Class::Nothing => continue,
            } += count;
        }
        self.instructions += usize::from(op.class() != Class::Nothing);
    }

    fn add_code(&mut self, function: &Function, dialect: Dialect) {
        // For each temporary made of literals alone: its block, counted from one.
        let (mut literal_in, mut block) = (vec![0; function.variable_count()], 1);
        let mut after_branch = false;
        for instr in &function.code {
            let (head, operands) = (instr.head, function.operands(instr));
            let is_free = after_branch && head.op == Op::Goto || dialect.single_assignment && head.op == Op::Copy;
            after_branch = dialect.two_way_branches && matches!(head.op, Op::If(_));
            block += u32::from(head.op == Op::Label);
            let on_literals = (head.op.is_infix() || matches!(head.op, Op::Neg | Op::Copy))
                && function.reads(instr).all(|var| literal_in[var.index()] == block);
            if let Some(dest) = instr.dest.some().filter(|&dest| function.name(dest).is_empty()) {
                literal_in[dest.index()] = if on_literals && dialect.immediates && !head.is_kept() { block } else { 0 };
            }
            if on_literals && head.op != Op::Copy {
                self.instructions += 1;
            } else if !is_free {
                self.add(head.op, operands.last().and_then(|&last| function.value(last)));
            }
        }
    }
}

impl Program {
    pub fn cost(&self, model: CostModel) -> Cost {
        let of = |function: &Function| {
            function
                .code
                .iter()
                .map(|instr| {
                    model.of(instr.head.op, function.operands(instr).last().and_then(|&last| function.value(last)))
                })
                .sum()
        };
        self.functions.iter().map(of).sum()
    }

    /// Counts the operations in the code.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        self.functions.iter().for_each(|function| counts.add_code(&translate(function), self.dialect));
        counts
    }
}
