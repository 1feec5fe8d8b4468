//! A block as a complete function in another language. This is a part of the crate `dagopt`, and has no stable API.
//!
//! The passes up to the writers know no language. They work on a `Kernel`, in which each value is
//! computed once.

#![forbid(unsafe_code)]
#![deny(clippy::wildcard_enum_match_arm)]

mod batch;
mod broadcast;
mod c;
mod c_names;
mod flat;
mod fortran;
mod guard;
mod header;
mod kernel;
mod lines;
mod llvm;
mod lower;
mod mathematica;
mod matlab;
mod names;
mod operator;
mod order;
mod python;
#[allow(clippy::wildcard_enum_match_arm, reason = "the machine has few instructions, and refuses the rest")]
pub mod registers;
mod rust;
mod say;
mod split;
mod survey;
mod text;
mod truth;

use dagopt_core::{Arith, Diagnostic, EmitOptions, Error, Program, Target};

pub use flat::{Flat, flatten};
use header::Header;
use kernel::Kernel;
use names::{Namer, Rules};

/// What the passes must know of a language.
pub struct Language {
    title: &'static str,
    names: Rules,
    /// Whether the inner lengths of an array are part of its type.
    needs_extents: bool,
    /// The mathematical functions that it cannot call.
    lacks: &'static [dagopt_core::Math],
    /// Whether it computes both arms of a choice, as code on whole arrays must.
    is_elementwise: bool,
    abilities: &'static [Ability],
    write: fn(&Kernel, &Header, Namer) -> Result<String, Diagnostic>,
}

/// What not every language has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ability {
    /// Integers that wrap, and floats that round as written.
    MachineNumbers,
    /// Parts that hand values on through an array.
    Parts,
    Batches,
    /// Fractions and irrational constants that are not rounded.
    ExactNumbers,
    /// Calls on constants cost nothing, and give the digits that they would give at run time.
    Folding,
}

impl Language {
    fn has(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }

    /// Refuses the first option that this language cannot honour.
    fn expect_abilities(&self, program: &Program, options: &EmitOptions) -> Result<(), Error> {
        let refusal = |what| Error::new(say::cannot_have(self.title, what));
        Err(if program.arith != Arith::Real && !self.has(Ability::MachineNumbers) {
            refusal(say::other_arithmetic(program.arith))
        } else if options.split > 0 && !self.has(Ability::Parts) {
            refusal(say::parts())
        } else if options.batch && !self.has(Ability::Batches) {
            refusal(say::batch())
        } else if options.batch && options.split > 0 {
            refusal(say::batch_in_parts())
        } else if !options.batch && !options.uniform.is_empty() {
            refusal(say::uniform_inputs()).with_help(say::goes_with_batch())
        } else {
            return Ok(());
        })
    }
}

/// `None` for a target that is a notation of programs.
#[expect(clippy::wildcard_enum_match_arm, reason = "the enum is open")]
pub fn language(target: Target) -> Option<&'static Language> {
    match target {
        Target::C => Some(&c::LANGUAGE),
        Target::Rust => Some(&rust::LANGUAGE),
        Target::Python => Some(&python::LANGUAGE),
        Target::Fortran => Some(&fortran::LANGUAGE),
        Target::Matlab => Some(&matlab::LANGUAGE),
        Target::Mathematica => Some(&mathematica::LANGUAGE),
        Target::Llvm => Some(&llvm::LANGUAGE),
        _ => None,
    }
}

pub fn generate(program: &Program, options: &EmitOptions, language: &'static Language) -> Result<String, Error> {
    let placed = |fault| Error::in_source(vec![fault], &program.source);
    language.expect_abilities(program, options)?;
    let mut kernel = lower::lower(program, options, language).map_err(placed)?;
    // Vectors compute both arms of a choice, as code on whole arrays does.
    let is_elementwise = language.is_elementwise || options.batch && kernel.ty.is_float();
    guard::guard(&mut kernel, language.title, is_elementwise).map_err(placed)?;
    kernel.body = order::arrange(std::mem::take(&mut kernel.body));
    split::split(&mut kernel, options.split);
    let mut namer = Namer::new(if options.header && options.target == Target::C {
        &c_names::HEADER_RULES
    } else {
        &language.names
    });
    if options.batch {
        batch::add_loop(&mut kernel, &options.uniform).map_err(placed)?;
    }
    let renamed = namer.rename(&mut kernel);
    (language.write)(&kernel, &Header::new(program, &kernel, &renamed), namer).map_err(placed)
}
