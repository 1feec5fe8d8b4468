//! A block as a complete function in another language.
//!
//! The passes up to the writers know no language. They work on a [`kernel::Kernel`], in which each value is
//! computed once.

#![deny(clippy::wildcard_enum_match_arm)]

mod batch;
mod c;
mod c_names;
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
mod rust;
mod split;
mod text;
mod truth;

use crate::error::Diagnostic;
use crate::{Arith, EmitOptions, Error, Program, Target};
use header::Header;
use kernel::Kernel;
use names::{Namer, Rules};

/// What the passes must know of a language.
pub(crate) struct Language {
    title: &'static str,
    names: Rules,
    /// Whether the inner lengths of an array are part of its type.
    needs_extents: bool,
    /// The mathematical functions that it cannot call.
    lacks: &'static [crate::ir::Math],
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
}

impl Language {
    fn has(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }

    /// The first flag that this language cannot honour.
    fn lacking(&self, program: &Program, options: &EmitOptions) -> Option<String> {
        let needs = [
            (program.arith != Arith::Real && !self.has(Ability::MachineNumbers), format!("--arith {}", program.arith)),
            (options.split > 0 && !self.has(Ability::Parts), "--split".into()),
            (options.batch && !self.has(Ability::Batches), "--batch".into()),
            (options.batch && options.split > 0, "--batch --split".into()),
            (!options.batch && !options.uniform.is_empty(), "--uniform".into()),
        ];
        needs.into_iter().find(|need| need.0).map(|need| need.1)
    }
}

/// `None` for a target that is a notation of programs.
pub(crate) fn language(target: Target) -> Option<&'static Language> {
    match target {
        Target::C => Some(&c::LANGUAGE),
        Target::Rust => Some(&rust::LANGUAGE),
        Target::Python => Some(&python::LANGUAGE),
        Target::Fortran => Some(&fortran::LANGUAGE),
        Target::Matlab => Some(&matlab::LANGUAGE),
        Target::Mathematica => Some(&mathematica::LANGUAGE),
        Target::Llvm => Some(&llvm::LANGUAGE),
        Target::Same | Target::Asm | Target::Tac | Target::Quad | Target::Triple | Target::Bril | Target::BrilJson => {
            None
        }
    }
}

pub(crate) fn generate(program: &Program, options: &EmitOptions, language: &'static Language) -> Result<String, Error> {
    let placed = |fault| Error::in_source(vec![fault], &program.source);
    if let Some(flag) = language.lacking(program, options) {
        let error =
            Error::new(format!("a generated function in {} cannot have {}", language.title, format_args!("`{flag}`")));
        return Err(if flag == "--uniform" { error.with_help("it goes with `--batch`") } else { error });
    }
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
