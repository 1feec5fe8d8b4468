//! Counting operations.

use std::ops::Add;

use crate::Program;
use crate::ir::{Dialect, Function, Head, Op};
use crate::number::Value;
use crate::schedule::translate;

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
    /// Bitwise operations, shifts, comparisons, casts and addresses.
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

/// What the optimizer minimises, in order of importance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cost {
    pub operations: usize,
    pub divisions: usize,
    pub multiplications: usize,
    pub negations: usize,
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost {
            operations: self.operations + other.operations,
            divisions: self.divisions + other.divisions,
            multiplications: self.multiplications + other.multiplications,
            negations: self.negations + other.negations,
        }
    }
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
    #[inline]
    pub(crate) fn add(&mut self, head: Head, last: Option<&Value>) {
        use Op::*;
        match head.op {
            Input | Label => return,
            Add | Sub | Offset => self.additions += 1,
            Mul => self.multiplications += 1,
            Div | Rem | UnsignedDiv | UnsignedRem => self.divisions += 1,
            Pow => match last.and_then(Value::to_i64) {
                Some(exponent) if exponent != 0 => {
                    let size = exponent.unsigned_abs();
                    self.multiplications += (size.ilog2() + size.count_ones() - 1) as usize;
                    self.divisions += usize::from(exponent < 0);
                }
                _ => self.calls += 1,
            },
            Math(_) | PureCall | Call | CallParams | Property | PureProperty => self.calls += 1,
            And | Or | Xor | Shl | Shr | UnsignedShr | Compare(_) | Select | Address => self.other += 1,
            Truncate | ZeroExtend | SignExtend | Reinterpret | ToChar | Not => self.other += 1,
            Neg => self.negations += 1,
            Load | Store | LoadPointer | StorePointer => self.memory += 1,
            Copy | Const => self.copies += 1,
            _ => {}
        }
        self.instructions += 1;
    }

    fn add_code(&mut self, function: &Function, dialect: Dialect) {
        let mut is_literal = vec![false; function.variable_count()];
        let mut after_branch = false;
        for instr in &function.code {
            let (head, operands) = (instr.head, function.operands(instr));
            let is_free = after_branch && head.op == Op::Goto || dialect.single_assignment && head.op == Op::Copy;
            after_branch = dialect.two_way_branches && matches!(head.op, Op::If(_));
            let on_literals = (head.op.is_infix() || matches!(head.op, Op::Neg | Op::Copy))
                && function.reads(instr).all(|var| is_literal[var.index()]);
            if let Some(dest) = instr.dest.some().filter(|&dest| function.name(dest).is_empty()) {
                is_literal[dest.index()] = on_literals && dialect.immediates;
            }
            if on_literals && head.op != Op::Copy {
                self.instructions += 1;
            } else if !is_free {
                self.add(head, operands.last().and_then(|&last| function.value(last)));
            }
        }
    }

    pub(crate) fn cost(&self, dialect: Dialect) -> Cost {
        // Where every instruction is paid for, so are negations and constants.
        let negations = if dialect.has_negation { 0 } else { self.negations };
        let constants = if dialect.immediates { 0 } else { self.copies };
        Cost {
            operations: self.operations() + negations + constants,
            divisions: self.divisions,
            multiplications: self.multiplications,
            negations: self.negations,
        }
    }
}

impl Program {
    /// Counts the operations in the code.
    ///
    /// ```
    /// let counts = dagopt::parse("y = x**4 - 2*x", &Default::default())?.counts();
    /// assert_eq!((counts.additions, counts.multiplications), (1, 3));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        self.functions.iter().for_each(|function| counts.add_code(&translate(function), self.dialect));
        counts
    }
}
