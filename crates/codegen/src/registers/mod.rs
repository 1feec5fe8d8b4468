//! Code for the textbooks' register machine, from one basic block.

mod allocate;
mod order;
mod values;

pub use allocate::{Allocation, allocate};
pub use order::{ershov_numbers, heuristic_order};
pub use values::Values;

use dagopt_core::{Error, Program, RegisterMachine};

/// The shorter of the codes for the written order and for the heuristic one.
pub fn write(program: &Program, machine: RegisterMachine) -> Result<String, Error> {
    let values = Values::new(program, machine)?;
    let [written, reordered] = [values.operations().collect(), heuristic_order(&values)]
        .map(|order| allocate(&values, &order, machine.registers, false));
    let best = if reordered.instructions().count() < written.instructions().count() { reordered } else { written };
    Ok(best.instructions().map(|instruction| format!("{instruction}\n")).collect())
}
