//! Reads the program from a file, standard input or the command line.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use dagopt::limits::INPUT_BYTES;
use dagopt::{Arith, Message, Notation, Program};
use dagopt_source::Language;
use encoding_rs::Encoding;

use crate::args::{Meaning, Origin, Source};
use crate::failure::{self, Failure, Outcome};
use crate::output::{self, extension};
use crate::say;

/// A program, and the name by which messages call its source.
pub struct Input {
    pub program: Program,
    pub name: String,
}

impl Source {
    /// What messages call it.
    pub fn name(&self) -> String {
        let file = self.file.as_deref().filter(|file| file.as_os_str() != "-");
        file.map_or(if self.text.is_some() { "<text>" } else { "<stdin>" }.into(), Path::to_string_lossy).into_owned()
    }
}

impl Input {
    pub fn read(source: &Source, meaning: &Meaning) -> Outcome<Input> {
        let file = source.file.as_deref().filter(|file| file.as_os_str() != "-");
        let name = source.name();
        let text = match &source.text {
            Some(text) => text.clone(),
            None => decode(bytes(file, &name)?, &meaning.encoding, &name)?,
        };
        let origin = match (meaning.from, file) {
            (Some(origin), _) => origin,
            (None, Some(file)) => origin_of(file)?,
            (None, None) => Origin::Notation(Notation::Tac),
        };
        let parsed = match origin {
            Origin::Notation(notation) => dagopt::parse(text, &meaning.options(notation)),
            Origin::Source(language) => {
                if matches!(meaning.arith, Arith::I32 | Arith::I64)
                    && !matches!(language, Language::C | Language::Cpp | Language::Fortran | Language::FixedFortran)
                {
                    return Err(Failure::usage(say::integer_division_differs()));
                }
                let options =
                    meaning.declarations.options(file.map_or(language, |file| language.in_file(file)), &meaning.pure);
                let translation =
                    dagopt_source::translate(&text, &options).map_err(|error| Failure::of(&error, &name))?;
                tell_notes(&translation.notes, meaning.quiet);
                translation.program(&meaning.options(Notation::Tac))
            }
        };
        let program = parsed.map_err(|error| Failure::of(&error, &name))?;
        program.render_warnings(&name, output::language()).iter().for_each(|warning| output::show(warning));
        tell_notes(program.notes(), meaning.quiet);
        Ok(Input { program, name })
    }

    /// Turns an error about this program into a failure of the command.
    pub fn checked<T>(&self, result: Result<T, dagopt::Error>) -> Outcome<T> {
        result.map_err(|error| Failure::of(&error, &self.name))
    }
}

/// The language that a file's extension stands for.
fn origin_of(file: &Path) -> Outcome<Origin> {
    Ok(match extension(Some(file)).as_str() {
        "bril" => Origin::Notation(Notation::Bril),
        "json" => Origin::Notation(Notation::BrilJson),
        "ll" => Origin::Notation(Notation::Llvm),
        "wl" | "wls" => Origin::Source(Language::Mathematica),
        "rs" | "java" | "js" | "ts" | "go" | "jl" | "cs" | "pas" | "r" => {
            return Err(Failure::usage(say::no_reader(file.display())));
        }
        _ => Language::of_file(file).map_or(Origin::Notation(Notation::Tac), Origin::Source),
    })
}

fn tell_notes(notes: &[Message], is_quiet: bool) {
    if !is_quiet {
        notes.iter().cloned().map(say::note).for_each(output::tell);
    }
}

pub fn bytes(file: Option<&Path>, name: &str) -> Outcome<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), INPUT_BYTES as u64 + 1);
    let size = match file {
        Some(path) => File::open(path).and_then(|file| match file.metadata()?.len() {
            size if size >= most => Ok(most as usize),
            size => {
                bytes.reserve_exact(size as usize + 1);
                file.take(most).read_to_end(&mut bytes)
            }
        }),
        None => std::io::stdin().lock().take(most).read_to_end(&mut bytes),
    };
    if size.map_err(|cause| Failure::usage(say::cannot_read(name, failure::cause(cause))))? > INPUT_BYTES {
        return Err(Failure::usage(say::file_too_large(name, INPUT_BYTES >> 20)));
    }
    Ok(bytes)
}

fn decode(bytes: Vec<u8>, label: &str, name: &str) -> Outcome<String> {
    let unknown = || Failure::usage(say::unknown_encoding(label));
    let (text, encoding, is_malformed) = Encoding::for_label(label.as_bytes()).ok_or_else(unknown)?.decode(&bytes);
    if is_malformed {
        let line = 1 + text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count();
        let mut failure = Failure::usage(say::wrong_encoding(name, line, encoding.name()));
        failure.message += &format!("\n{}", say::help(say::name_the_encoding()).text(output::language()));
        return Err(failure);
    }
    // Text that needed no change keeps its buffer, which spares a large input a copy.
    if matches!(text, Cow::Borrowed(same) if same.len() == bytes.len()) {
        return Ok(String::from_utf8(bytes).unwrap_or_default());
    }
    Ok(text.into_owned())
}
