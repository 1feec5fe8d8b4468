//! Chooses the reader and the writer.

mod integers;
mod straight;

use std::sync::Arc;

pub(crate) use straight::{Manner, Straight};

use crate::error::{Diagnostic, Span};
use crate::ir::{Function, translate};
use crate::limits::INPUT_BYTES;
use crate::tac::Style;
use crate::{EmitOptions, Error, Notation, ParseOptions, Program, Target, codegen, registers, tac};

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
        #[cfg(feature = "bril")]
        Notation::Bril => crate::bril::parse_text(&source),
        #[cfg(feature = "bril")]
        Notation::BrilJson => crate::bril::parse_json(&source),
        #[cfg(feature = "llvm")]
        Notation::Llvm => crate::llvm::parse(&source, options.jobs),
        #[cfg(not(all(feature = "bril", feature = "llvm")))]
        notation => Err(Error::left_out(if notation == Notation::Llvm { "llvm" } else { "bril" })),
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
        if let Some(text) = self.extra.as_ref().and_then(|extra| extra.write(self, options)) {
            return Ok(text);
        }
        let (block, style) = (|| translate(&self.functions[0]), Style::of(self));
        match (options.target, self.notation) {
            (Target::Same, Notation::Tac) if !style.quadruples => Ok(tac::write(&block(), style)),
            (Target::Tac, Notation::Tac) => Ok(tac::write(&block(), Style::default())),
            (Target::Same | Target::Quad, Notation::Tac) => Ok(tac::write_quadruples(&block(), style)),
            (Target::Asm, ..) => registers::write(self, options.machine),
            (Target::Triple, Notation::Tac) => Ok(tac::write_triples(&block(), style)),
            (target, notation) => match codegen::language(target) {
                Some(language) if notation == Notation::Tac => codegen::generate(self, options, language),
                Some(language) => {
                    let (name, block) = self.as_read()?.as_block(options.name.as_deref())?;
                    codegen::generate(&block, &options.clone().name(name), language)
                }
                None => Err(Error::new(format!("a program in `{notation}` cannot be written as `{target}`"))),
            },
        }
    }

    /// LLVM IR or Bril as it would be read from its own text, so that each instruction has its statement.
    pub(crate) fn as_read(&self) -> Result<Program, Error> {
        let program = parse(self.emit(&Target::Same.into())?, &ParseOptions::default().notation(self.notation))?;
        match program.functions.is_empty() || program.extra.as_ref().is_some_and(|extra| extra.hides_functions()) {
            true => Err(Error::new("the program has no function, or one that dagopt cannot look into")),
            false => Ok(program),
        }
    }

    /// The only function, or the one with this name, as three-address code; and the name that it gets.
    fn as_block(&self, name: Option<&str>) -> Result<(String, Program), Error> {
        let is_chosen = |function: &Function| self.functions.len() == 1 || Some(function.frame.name.as_str()) == name;
        let index = self.functions.iter().position(is_chosen);
        let index = index
            .ok_or_else(|| Error::new("the program has several functions").with_help("choose one with `--name`"))?;
        let function = Straight::new(self, index);
        let manner = Manner { arith: Straight::arith(&[&function])?, names: function.names(), models_poison: false };
        let own = Some(function.name())
            .filter(|own| *own != "main" && own.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
        Ok((name.or(own).unwrap_or("compute").to_owned(), function.translate(&manner)?))
    }
}
