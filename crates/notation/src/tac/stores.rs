//! Tells where a text shows that the slots of its `[]=` stand in the other order.

use dagopt_core::{Function, Op, Operand, Var};
use rustc_hash::FxHashSet;

/// What a function does with its names, apart from storing.
pub(super) struct Usage {
    /// The names whose elements are read.
    arrays: FxHashSet<Var>,
    /// The names that hold the value of an operator that gives no address, or go into one.
    numbers: FxHashSet<Var>,
}

impl Usage {
    pub fn of(function: &Function) -> Usage {
        let mut usage = Usage { arrays: FxHashSet::default(), numbers: FxHashSet::default() };
        let mut addresses = FxHashSet::default();
        for instr in &function.code {
            let is_plain_variable = |operand: &Operand| operand.var().is_some_and(|var| !addresses.contains(&var));
            match instr.head.op {
                Op::Load => {
                    usage.arrays.extend(function.operands(instr)[0].var());
                    usage.numbers.extend(instr.dest.some());
                }
                // The books compute a base by subtracting a constant, or from `addr(A)`.
                Op::Add | Op::Sub if function.operands(instr).iter().all(is_plain_variable) => {
                    usage.numbers.extend(instr.dest.some());
                }
                Op::PureCall | Op::Address => addresses.extend(instr.dest.some()),
                Op::Mul | Op::Div | Op::Rem | Op::Pow | Op::Neg | Op::Math(_) => {
                    usage.numbers.extend(function.reads(instr).chain(instr.dest.some()));
                }
                _ => {}
            }
        }
        usage
    }

    /// Whether `base[i] = value` makes less sense than `value[i] = base`.
    pub fn is_reversed(&self, base: Operand, value: Operand) -> bool {
        let (Some(base), Some(value)) = (base.var(), value.var()) else { return false };
        if self.arrays.contains(&base) {
            return false;
        }
        self.arrays.contains(&value) || self.numbers.contains(&base) && !self.numbers.contains(&value)
    }
}
