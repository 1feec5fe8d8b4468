//! Runs programs.

mod arguments;
mod ball;
#[cfg(feature = "bril")]
mod bril;
mod machine;
mod memory;
mod unknown;
mod world;

use std::fmt;

use dagopt_core::{Diagnostic, Error, ErrorKind, Notation, Number, Options, Program, Value};

use crate::say;

pub use ball::{Ball, Certainty};
pub use machine::{Code, Machine, Stop};
pub use unknown::{Unknown, random_value};
pub use world::World;

/// So many instructions run between two looks at whether the run is cancelled.
const UNWATCHED_INSTRUCTIONS: u64 = 16;

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// The final value of each live name, then of each element stored to, then of `return`.
    pub results: Vec<(String, String)>,
    /// How many instructions ran.
    pub instructions: u64,
}

/// Runs three-address code or Bril. What the program prints goes to `output`; if that fails, the run ends.
pub fn run(program: &Program, arguments: &[&str], output: &mut dyn fmt::Write, watch: &Options) -> Result<Run, Error> {
    match program.notation {
        Notation::Tac => {
            let give = |machine: &mut Machine| {
                arguments.iter().filter_map(|text| arguments::give_text(machine, text).err()).collect()
            };
            run_machine(program, give, output, watch, |machine| {
                let results = machine.values().into_iter().map(|(name, value)| (name, machine.show(value)));
                Run { results: results.collect(), instructions: machine.instructions }
            })
        }
        #[cfg(feature = "bril")]
        Notation::Bril | Notation::BrilJson => bril::run(program, arguments, output, watch),
        _ => Err(Error::new(say::llvm_cannot_run())),
    }
}

/// Runs three-address code on numbers. An input is a variable, or an element such as `a[2]`.
pub fn evaluate(program: &Program, inputs: &[(&str, Number)]) -> Result<Vec<(String, Number)>, Error> {
    program.expect_three_address_code()?;
    let give = |machine: &mut Machine| {
        inputs.iter().filter_map(|(place, number)| arguments::give_number(machine, place, number).err()).collect()
    };
    let number = |(name, value): (String, &Value)| (name, Number { ty: program.arith.ty(), value: value.clone() });
    run_machine(program, give, &mut String::new(), &Options::default(), |machine| {
        machine.values().into_iter().map(number).collect()
    })
}

/// Lets `give` set the inputs and say which were wrong, and lets `look` at the machine when it has ended.
fn run_machine<T>(
    program: &Program,
    give: impl FnOnce(&mut Machine) -> Vec<Diagnostic>,
    output: &mut dyn fmt::Write,
    watch: &Options,
    look: impl FnOnce(&Machine) -> T,
) -> Result<T, Error> {
    let (world, code) = (World::given(program), Code::new(program));
    let mut machine = Machine::new(&code, &world);
    let faults = give(&mut machine);
    if !faults.is_empty() {
        return Err(Error::in_source(faults, &Default::default()));
    }
    loop {
        match machine.run(machine.instructions + UNWATCHED_INSTRUCTIONS, output) {
            Err(Stop::Cut) => watch.unless_cancelled()?,
            Ok(()) | Err(Stop::Unheard | Stop::TooLarge) => return Ok(look(&machine)),
            Err(Stop::Fault(fault)) => return Err(failure(program, *fault)),
        }
    }
}

fn failure(program: &Program, fault: Diagnostic) -> Error {
    Error::in_source(vec![fault], &program.source).of_kind(ErrorKind::Runtime)
}
