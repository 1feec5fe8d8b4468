//! What code costs. Whatever compares two programs, or two ways of building one, asks a [`CostModel`].

mod counts;
mod written;

use std::iter::Sum;
use std::ops::{Add, AddAssign};

pub use counts::Counts;

use crate::Objective;
use crate::ir::{Class, Dialect, Math, Op};
use crate::number::Value;

/// What the optimizer minimizes. The later fields only break ties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub total: usize,
    calls: usize,
    divisions: usize,
    multiplications: usize,
    negations: usize,
}

/// What a division counts for in [`Cost::tie_breaker`], where a multiplication counts for one.
const DIVISION_TIE: usize = 3;

impl Cost {
    /// The fields that break ties as one number, for a search that adds and subtracts small costs.
    pub fn tie_breaker(self) -> usize {
        DIVISION_TIE * self.divisions + self.multiplications
    }

    pub fn times(self, count: usize) -> Cost {
        let Cost { total, calls, divisions, multiplications, negations } = self;
        let [total, calls, divisions, multiplications, negations] =
            [total, calls, divisions, multiplications, negations].map(|n| n * count);
        Cost { total, calls, divisions, multiplications, negations }
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost {
            total: self.total + other.total,
            calls: self.calls + other.calls,
            divisions: self.divisions + other.divisions,
            multiplications: self.multiplications + other.multiplications,
            negations: self.negations + other.negations,
        }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Cost) {
        *self = *self + other;
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        costs.fold(Cost::default(), Cost::add)
    }
}

/// The price of each class of operator.
#[derive(Clone, Copy, Debug)]
pub struct CostModel {
    /// Where `-x` is written as `0 - x`, it costs as much.
    pays_for_negations: bool,
    /// Where a constant cannot be an operand, it needs an instruction.
    pays_for_copies: bool,
    objective: Objective,
}

/// Times, in halves of an addition. `bench/weights.py` measures them on vectors of doubles.
const ADDITION_TIME: usize = 2;
const DIVISION_TIME: usize = 8;
const ROOT_TIME: usize = 16;
const CALL_TIME: usize = 90;
const CUBE_ROOT_TIME: usize = 100;
const POWER_TIME: usize = 200;
/// A value that is read again later may have to be stored.
const KEEPING_TIME: usize = 1;

impl CostModel {
    pub fn new(dialect: Dialect) -> CostModel {
        CostModel {
            pays_for_negations: !dialect.has_negation,
            pays_for_copies: !dialect.immediates,
            objective: Objective::Operations,
        }
    }

    pub fn minimizing(self, objective: Objective) -> CostModel {
        CostModel { objective, ..self }
    }

    /// Whether the cost is time. A product is then free if its only reader is a sum, since the two are fused.
    #[inline]
    pub fn is_time(self) -> bool {
        self.objective == Objective::Time
    }

    /// What an addition costs.
    #[inline]
    pub fn unit(self) -> usize {
        if self.is_time() { ADDITION_TIME } else { 1 }
    }

    /// What it costs to keep a value alive for so many readers.
    pub fn of_keeping(self, uses: u32) -> Cost {
        Cost { total: if self.is_time() && uses > 1 { KEEPING_TIME } else { 0 }, ..Cost::default() }
    }

    #[inline]
    pub fn of_class(self, class: Class) -> Cost {
        let (nothing, one) = (Cost::default(), Cost { total: self.unit(), ..Cost::default() });
        match class {
            Class::Call if self.is_time() => Cost { total: CALL_TIME, ..nothing },
            Class::Division if self.is_time() => Cost { total: DIVISION_TIME, divisions: 1, ..nothing },
            Class::Addition | Class::Other => one,
            Class::Call => Cost { calls: 1, ..one },
            Class::Multiplication => Cost { multiplications: 1, ..one },
            Class::Division => Cost { divisions: 1, ..one },
            Class::Negation => {
                Cost { total: usize::from(self.pays_for_negations) * one.total, negations: 1, ..nothing }
            }
            Class::Copy => Cost { total: usize::from(self.pays_for_copies) * one.total, ..nothing },
            Class::Memory | Class::Control | Class::Nothing => nothing,
        }
    }

    /// `last` is the last operand, if it is a constant.
    #[inline]
    pub fn of(self, op: Op, last: Option<&Value>) -> Cost {
        let total = match op {
            Op::Math(Math::Abs | Math::Floor | Math::Ceil | Math::Sign) if self.is_time() => ADDITION_TIME,
            Op::Math(function) if self.is_time() && function.extreme().is_some() => ADDITION_TIME,
            Op::Math(Math::Sqrt) if self.is_time() => ROOT_TIME,
            Op::Math(Math::Cbrt) if self.is_time() => CUBE_ROOT_TIME,
            Op::Pow if self.is_time() && last.and_then(Value::to_i64).is_none() => POWER_TIME,
            Op::Pow => {
                return steps(op, last).into_iter().map(|(class, count)| self.of_class(class).times(count)).sum();
            }
            _ => return self.of_class(op.class()),
        };
        Cost { total, ..Cost::default() }
    }

    /// Whether the instructions of a block count besides its operations, so that it must not grow longer.
    pub fn counts_instructions(self) -> bool {
        self.pays_for_copies
    }
}

/// The steps that an operation stands for. An integer power is its square-and-multiply steps.
#[inline]
fn steps(op: Op, last: Option<&Value>) -> [(Class, usize); 2] {
    let exponent = if op == Op::Pow { last.and_then(Value::to_i64) } else { None };
    match exponent {
        Some(exponent) if exponent != 0 => {
            let size = exponent.unsigned_abs();
            let multiplications = (size.ilog2() + size.count_ones() - 1) as usize;
            [(Class::Multiplication, multiplications), (Class::Division, usize::from(exponent < 0))]
        }
        _ => [(op.class(), 1), (Class::Nothing, 0)],
    }
}
