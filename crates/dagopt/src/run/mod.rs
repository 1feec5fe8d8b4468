//! Runs programs.

mod arguments;
mod ball;
#[cfg(feature = "bril")]
mod bril;
mod machine;
mod memory;
mod world;

use std::fmt;

pub(crate) use ball::{Ball, Certainty};
pub(crate) use machine::{Code, Machine, Stop};
pub(crate) use world::World;

use crate::error::Diagnostic;
use crate::{Error, ErrorKind, Notation, Program};

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// The final value of each live name, then of each element stored to, then of `return`.
    pub results: Vec<(String, String)>,
    /// How many instructions ran.
    pub instructions: u64,
}

impl Program {
    /// Runs three-address code or Bril. What the program prints goes to `output`; if that fails, the run ends.
    ///
    /// For three-address code an argument is `x=3`, `a[2]=1/3`, `a=1,2,3`, `p=&x`, or a bare value for `read`.
    /// For Bril the arguments are those of `main`.
    ///
    /// ```
    /// let program = dagopt::parse("y = x * x; write y + 1", &Default::default())?;
    /// let mut printed = String::new();
    /// let run = program.run(&["x=3"], &mut printed)?;
    /// assert_eq!((printed.as_str(), run.results), ("10\n", vec![("y".into(), "9".into())]));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Input`] for a bad argument or for LLVM IR, and [`ErrorKind::Runtime`] if the program fails.
    pub fn run(&self, arguments: &[&str], output: &mut dyn fmt::Write) -> Result<Run, Error> {
        match self.notation {
            Notation::Tac => self.run_machine(arguments, output, |machine| {
                let results = machine.values().into_iter().map(|(name, value)| (name, machine.show(value)));
                Run { results: results.collect(), instructions: machine.instructions }
            }),
            #[cfg(feature = "bril")]
            Notation::Bril | Notation::BrilJson => bril::run(self, arguments, output),
            _ => Err(Error::new("LLVM IR cannot be run here; use `lli`, or compile it")),
        }
    }

    /// Runs three-address code, and lets `look` at the machine when it has ended.
    pub(crate) fn run_machine<T>(
        &self,
        arguments: &[&str],
        output: &mut dyn fmt::Write,
        look: impl FnOnce(&Machine) -> T,
    ) -> Result<T, Error> {
        let (world, code) = (World::given(self), Code::new(self));
        let mut machine = Machine::new(&code, &world);
        arguments::apply(&mut machine, arguments)?;
        match machine.run(u64::MAX, output) {
            Ok(()) | Err(Stop::Cut | Stop::TooLarge) => Ok(look(&machine)),
            Err(Stop::Fault(fault)) => Err(self.failure(*fault)),
        }
    }

    fn failure(&self, fault: Diagnostic) -> Error {
        Error::in_source(vec![fault], &self.source).of_kind(ErrorKind::Runtime)
    }
}
