//! Numbers the values of two blocks, so that equal numbers are proved to be equal values.

use dagopt_core::{Operand, Program};
use rustc_hash::FxHashMap;

use super::symbolic::State;
use super::terms::{Term, Terms};
use crate::run::World;

/// The values that an instruction reads, and the one that it assigns.
pub struct Numbered {
    pub operands: Vec<usize>,
    pub value: Option<usize>,
}

/// One entry for each instruction of each program; `None` if their normal forms are too large.
pub fn number_values(programs: [&Program; 2]) -> Option<[Vec<Numbered>; 2]> {
    let (world, mut terms) = (World::new(programs[0], programs[1]), Terms::new(programs[0].arith.ty()));
    let mut numbers = FxHashMap::<Term, usize>::default();
    let [first, second] = programs.map(|program| {
        let function = &program.functions[0];
        let mut state = State::new(function, &world, &mut terms);
        let mut number = |state: &mut State, operand: Operand| {
            let count = numbers.len();
            Some(*numbers.entry(state.operand(operand)?).or_insert(count))
        };
        let numbered = function.code.iter().map(|instr| {
            let operands =
                function.operands(instr).iter().map(|&operand| number(&mut state, operand)).collect::<Option<_>>()?;
            state.step(instr, None)?;
            Some(Numbered { operands, value: instr.dest.some().and_then(|dest| number(&mut state, dest.into())) })
        });
        numbered.collect::<Option<Vec<_>>>()
    });
    Some([first?, second?])
}
