//! A block as a complete function in another language.
//!
//! The passes up to the writers know no language. They work on a [`kernel::Kernel`], in which each value is
//! computed once.

#![deny(clippy::wildcard_enum_match_arm)]

mod c;
mod c_names;
mod fortran;
mod guard;
mod header;
mod kernel;
mod lines;
mod llvm;
mod lower;
mod names;
mod operator;
mod order;
mod python;
mod rust;
mod split;
mod text;
mod truth;

use crate::error::Diagnostic;
use crate::{EmitOptions, Error, Program, Target};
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
    write: fn(&Kernel, &Header, Namer) -> Result<String, Diagnostic>,
}

/// `None` for a target that is a notation of programs.
pub(crate) fn language(target: Target) -> Option<&'static Language> {
    match target {
        Target::C => Some(&c::LANGUAGE),
        Target::Rust => Some(&rust::LANGUAGE),
        Target::Python => Some(&python::LANGUAGE),
        Target::Fortran => Some(&fortran::LANGUAGE),
        Target::Llvm => Some(&llvm::LANGUAGE),
        Target::Same | Target::Asm | Target::Tac | Target::Quad | Target::Triple | Target::Bril | Target::BrilJson => {
            None
        }
    }
}

pub(crate) fn generate(program: &Program, options: &EmitOptions, language: &'static Language) -> Result<String, Error> {
    let placed = |fault| Error::in_source(vec![fault], &program.source);
    let mut kernel = lower::lower(program, options, language).map_err(placed)?;
    guard::guard(&mut kernel, language).map_err(placed)?;
    kernel.body = order::arrange(std::mem::take(&mut kernel.body));
    split::split(&mut kernel, options.split);
    let mut namer = Namer::new(&language.names);
    let renamed = namer.rename(&mut kernel);
    (language.write)(&kernel, &Header::new(program, &kernel, &renamed), namer).map_err(placed)
}
