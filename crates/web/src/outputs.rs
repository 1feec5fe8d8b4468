//! Finds the outputs that a program cannot be written as, so that the page does not offer them.

use dagopt::{Algebra, Error, Level, Options, Program, Target};

/// The outputs that the page has.
const TARGETS: &str = "same tac quad triple asm c rust python fortran matlab mathematica llvm bril bril-json";

pub struct Refusal {
    pub target: &'static str,
    pub error: Error,
}

/// Tries every output.
pub fn refusals(program: &Program) -> Vec<Refusal> {
    // Under exact algebra a function is written from the program as it stands, with no new search for floating point.
    let Ok(program) = program.optimize(&Options::from(Level::O0).algebra(Algebra::Exact)) else { return Vec::new() };
    let mut refusals = Vec::new();
    for target in TARGETS.split(' ') {
        if let Err(error) = target.parse::<Target>().and_then(|target| program.emit(&target.into())) {
            refusals.push(Refusal { target, error });
        }
    }
    refusals
}
