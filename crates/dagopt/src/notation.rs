//! Chooses the reader and the writer.

use std::sync::Arc;

use crate::error::Diagnostic;
use crate::ir::{Extra, Span, Style};
use crate::limits::INPUT_BYTES;
use crate::schedule::translate;
use crate::{EmitOptions, Error, Notation, ParseOptions, Program, Target, bril, llvm, tac};

/// Reads a program.
///
/// ```
/// use dagopt::{Arith, ParseOptions};
///
/// let program = dagopt::parse("x = a*b + 7/2", &ParseOptions::default().arith(Arith::I32).live(["x"]))?;
/// assert_eq!(program.counts().multiplications, 1);
/// # Ok::<(), dagopt::Error>(())
/// ```
///
/// # Errors
///
/// For faults in the text, with their places, and for input past one of the [`limits`](crate::limits).
pub fn parse(text: impl Into<String>, options: &ParseOptions) -> Result<Program, Error> {
    let source = Arc::new(text.into());
    if source.len() > INPUT_BYTES {
        return Err(Error::new(format!("the input is larger than {} MiB, which is the limit", INPUT_BYTES >> 20)));
    }
    let parsed = match options.notation {
        Notation::Tac => tac::parse(&source, options),
        Notation::Bril => bril::parse_text(&source),
        Notation::BrilJson => bril::parse_json(&source),
        Notation::Llvm => llvm::parse(&source),
    };
    let mut program = parsed.map_err(|error| match source.find("\x1b[") {
        Some(at) => {
            let fault = Diagnostic::at(Span::new(at, at + 2), "the text holds a terminal's colour codes");
            Error::in_source(vec![fault.with_help("save it again with colours turned off")], &source)
        }
        None => error,
    })?;
    if program.functions.iter().all(|function| function.code.is_empty()) {
        program.notes.push("the input holds no code to optimize".into());
    }
    Ok(program)
}

impl Program {
    /// Writes the program as code.
    ///
    /// ```
    /// use dagopt::Target;
    ///
    /// let program = dagopt::parse("x := a * (b + c)", &Default::default())?;
    /// assert_eq!(program.emit(&Target::Same.into())?, "t1 := b + c\nx := a * t1\n");
    /// assert_eq!(program.emit(&Target::Quad.into())?, "(+, b, c, t1)\n(*, a, t1, x)\n");
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the target cannot express something in the program.
    pub fn emit(&self, options: &EmitOptions) -> Result<String, Error> {
        let target = match (options.target, self.notation) {
            (Target::Same, Notation::Tac) if self.style.quadruples => Target::Quad,
            (Target::Same, Notation::Bril) => Target::Bril,
            (Target::Same, Notation::BrilJson) => Target::BrilJson,
            (Target::Same, Notation::Llvm) => Target::Llvm,
            (target, _) => target,
        };
        let block = || translate(&self.functions[0]);
        match (&self.extra, target) {
            (Extra::None, Target::Same) => Ok(tac::write(&block(), self.style)),
            (Extra::None, Target::Tac) => Ok(tac::write(&block(), Style::default())),
            (Extra::None, Target::Quad) => Ok(tac::write_quadruples(&block(), self.style)),
            (Extra::None, Target::Triple) => Ok(tac::write_triples(&block(), self.style)),
            (Extra::Bril(types), Target::Bril) => Ok(bril::write_text(&self.functions, types)),
            (Extra::Bril(types), Target::BrilJson) => Ok(bril::write_json(&self.functions, types)),
            (Extra::Llvm(module), Target::Llvm) => Ok(llvm::write(self, module)),
            (Extra::None, Target::C | Target::Rust | Target::Python | Target::Fortran | Target::Llvm) => {
                crate::codegen::generate(self, options)
            }
            _ => Err(Error::new(format!("a program in `{}` cannot be written as `{target}`", self.notation))),
        }
    }
}
