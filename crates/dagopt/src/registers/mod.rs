//! Code for the textbooks' register machine, from one basic block.

mod allocate;
mod order;
mod values;

pub(crate) use allocate::{Allocation, allocate};
pub(crate) use order::{ershov_numbers, heuristic_order};
pub(crate) use values::Values;

use crate::{Error, Program, RegisterMachine};

/// The shorter of the codes for the written order and for the heuristic one.
pub(crate) fn write(program: &Program, machine: RegisterMachine) -> Result<String, Error> {
    let values = Values::new(program, machine)?;
    let [written, reordered] = [values.operations().collect(), heuristic_order(&values)]
        .map(|order| allocate(&values, &order, machine.registers, false));
    let best = if reordered.instructions().count() < written.instructions().count() { reordered } else { written };
    Ok(best.instructions().map(|instruction| format!("{instruction}\n")).collect())
}
