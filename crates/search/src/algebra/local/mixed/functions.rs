//! Bitwise functions of a few variables, each with a shortest formula and with its normal form.

use dagopt_core::Op;
use rustc_hash::FxHashSet;

pub(super) const MOST_VARIABLES: usize = 4;
const ROWS: usize = 1 << MOST_VARIABLES;
/// The longest formulas that are listed, by the number of variables. Up to three variables, that is nearly all functions.
const MOST_OPERATIONS: [usize; MOST_VARIABLES + 1] = [0, 1, 2, 5, 3];

/// A truth table. Bit `row` is the value where just the variables in the set `row` are one.
pub(super) type Table = u16;

/// The coefficient of each conjunction, by its set of variables. The empty one has all bits set, and so is -1.
pub(super) type NormalForm = [i64; ROWS];

pub(super) fn variable(number: usize) -> Table {
    (0..ROWS).filter(|row| row >> number & 1 == 1).fold(0, |table, row| table | 1 << row)
}

pub(super) fn apply(op: Op, a: Table, b: Table) -> Table {
    match op {
        Op::And => a & b,
        Op::Or => a | b,
        _ => a ^ b,
    }
}

/// By inclusion and exclusion: `a | b` is `a + b - (a & b)`.
pub(super) fn normal_form(table: Table) -> NormalForm {
    let mut form: NormalForm = std::array::from_fn(|row| i64::from(table >> row & 1));
    for bit in (0..MOST_VARIABLES).map(|number| 1 << number) {
        for row in (0..ROWS).filter(|row| row & bit != 0) {
            form[row] -= form[row ^ bit];
        }
    }
    form
}

#[derive(Clone, Copy)]
pub(super) enum Formula {
    Variable(usize),
    /// The operands are places in the list of functions.
    Not(usize),
    Gate(Op, usize, usize),
}

pub(super) struct Function {
    pub table: Table,
    pub form: NormalForm,
    pub formula: Formula,
    pub operations: usize,
    /// The variables that the formula reads, as a set, and whether it reads one twice.
    pub reads: usize,
    pub repeats: bool,
}

/// The functions of so many variables, the shortest first. So the variables themselves come first.
pub(super) fn list(variables: usize) -> Vec<Function> {
    let (mut all, mut seen) = (Vec::<Function>::new(), FxHashSet::from_iter([0, Table::MAX]));
    let mut add = |all: &mut Vec<Function>, table, formula, operations, reads, repeats| {
        if seen.insert(table) {
            all.push(Function { table, form: normal_form(table), formula, operations, reads, repeats });
        }
    };
    for number in 0..variables {
        add(&mut all, variable(number), Formula::Variable(number), 0, 1 << number, false);
    }
    for operations in 1..=MOST_OPERATIONS[variables] {
        for second in 0..all.len() {
            let Function { table, operations: own, reads, repeats, .. } = all[second];
            if own + 1 == operations {
                add(&mut all, !table, Formula::Not(second), operations, reads, repeats);
            }
            let start = all.partition_point(|first| first.operations + own + 1 < operations);
            let end = all.partition_point(|first| first.operations + own < operations).min(second);
            for first in start..end {
                let repeats = repeats || all[first].repeats || reads & all[first].reads != 0;
                for op in [Op::And, Op::Or, Op::Xor] {
                    let (table, reads) = (apply(op, all[first].table, table), reads | all[first].reads);
                    add(&mut all, table, Formula::Gate(op, first, second), operations, reads, repeats);
                }
            }
        }
    }
    all
}
