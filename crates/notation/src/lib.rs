//! Reads and writes three-address code, Bril and LLVM IR. It is a part of the crate `dagopt`, and has no stable API.

#![forbid(unsafe_code)]

#[cfg(feature = "bril")]
pub mod bril;
#[cfg(feature = "llvm")]
mod llvm;
mod say;
mod straight;
mod tac;

use std::sync::Arc;

use dagopt_core::limits::INPUT_BYTES;
use dagopt_core::{Diagnostic, EmitOptions, Error, Notation, ParseOptions, Program, Span, Style, Target, translate};
pub use straight::{Manner, Straight};
pub use tac::is_built_in;

/// Reads a program.
pub fn parse(text: String, options: &ParseOptions) -> Result<Program, Error> {
    let source = Arc::new(text);
    if source.len() > INPUT_BYTES {
        return Err(Error::new(say::input_too_large(INPUT_BYTES >> 20)));
    }
    let parsed = match options.notation {
        Notation::Tac => tac::parse(&source, options),
        #[cfg(feature = "bril")]
        Notation::Bril => bril::parse_text(&source),
        #[cfg(feature = "bril")]
        Notation::BrilJson => bril::parse_json(&source),
        #[cfg(feature = "llvm")]
        Notation::Llvm => llvm::parse(&source, options.jobs),

        notation => Err(Error::left_out(if notation == Notation::Llvm { "llvm" } else { "bril" })),
    };
    let mut program = parsed.map_err(|error| match source.find("\x1b[") {
        Some(at) => {
            let fault = Diagnostic::at(Span::new(at, at + 2), say::colour_codes());
            Error::in_source(vec![fault.with_help(say::turn_colours_off())], &source)
        }
        None => error,
    })?;
    if program.functions.iter().all(|function| function.code.is_empty()) {
        program.notes.push(say::no_code());
    }
    Ok(program)
}

/// Writes a program in its own notation, or in a close relative of that.
pub fn write(program: &Program, options: &EmitOptions) -> Result<String, Error> {
    if let Some(text) = program.extra.as_ref().and_then(|extra| extra.write(program, options)) {
        return Ok(text);
    }
    let (block, style) = (|| translate(&program.functions[0]), program.style);
    match (options.target, program.notation) {
        (Target::Same, Notation::Tac) if !style.quadruples => Ok(tac::write(&block(), style)),
        (Target::Tac, Notation::Tac) => Ok(tac::write(&block(), Style::default())),
        (Target::Same | Target::Quad, Notation::Tac) => Ok(tac::write_quadruples(&block(), style)),
        (Target::Triple, Notation::Tac) => Ok(tac::write_triples(&block(), style)),
        (target, notation) => Err(Error::new(say::cannot_convert(notation, target))),
    }
}
