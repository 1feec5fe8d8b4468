//! Reads the program from a file, standard input or the command line.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use dagopt::limits::INPUT_BYTES;
use dagopt::{Arith, Notation, Program};
use dagopt_source::Language;
use encoding_rs::Encoding;

use crate::args::{Meaning, Origin, Source, names};
use crate::failure::{Failure, Outcome};
use crate::output::{extension, tell};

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
        let origin = meaning.from.unwrap_or(Origin::Notation(match extension(file).as_str() {
            "bril" => Notation::Bril,
            "json" => Notation::BrilJson,
            "ll" => Notation::Llvm,
            _ => Notation::Tac,
        }));
        let (parsed, name) = match origin {
            Origin::Notation(notation) => (dagopt::parse(text, &meaning.options(notation)), name),
            Origin::Source(language) => {
                if matches!(meaning.arith, Arith::I32 | Arith::I64)
                    && !matches!(language, Language::C | Language::Cpp | Language::Fortran)
                {
                    return Err(Failure::usage("this language does not divide as `--arith i32` and `--arith i64` do"));
                }
                let is_fixed =
                    language == Language::Fortran && file.and_then(Language::of_file) == Some(Language::FixedFortran);
                let options = meaning
                    .declarations
                    .options(if is_fixed { Language::FixedFortran } else { language }, &meaning.pure);
                let translation =
                    dagopt_source::translate(&text, &options).map_err(|error| Failure::of(&error, &name))?;
                translation.notes.iter().filter(|_| !meaning.quiet).for_each(|note| tell(&format!("note: {note}")));
                // From here on, places are those of the translation.
                (
                    translation.parse(&meaning.options(Notation::Tac), &names(&meaning.pure).collect::<Vec<_>>()),
                    format!("{name} (as tac)"),
                )
            }
        };
        let program = parsed.map_err(|error| Failure::of(&error, &name))?;
        program.render_warnings(&name).iter().for_each(|warning| tell(warning));
        program.notes().iter().filter(|_| !meaning.quiet).for_each(|note| tell(&format!("note: {note}")));
        Ok(Input { program, name })
    }

    /// Turns an error about this program into a failure of the command.
    pub fn checked<T>(&self, result: Result<T, dagopt::Error>) -> Outcome<T> {
        result.map_err(|error| Failure::of(&error, &self.name))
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
    if size.map_err(|cause| Failure::usage(format!("cannot read {name}: {cause}")))? > INPUT_BYTES {
        return Err(Failure::usage(format!("{name} is larger than {} MiB, which is the limit", INPUT_BYTES >> 20)));
    }
    Ok(bytes)
}

fn decode(bytes: Vec<u8>, label: &str, name: &str) -> Outcome<String> {
    let unknown = || Failure::usage(format!("`{label}` is not an encoding; try utf-8, gbk, big5 or utf-16le"));
    let (text, encoding, is_malformed) = Encoding::for_label(label.as_bytes()).ok_or_else(unknown)?.decode(&bytes);
    if is_malformed {
        let line = 1 + text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count();
        let cause = format!("{name}:{line}: this is not {} text", encoding.name());
        return Err(Failure::usage([&cause, "help: name the file's encoding, as in `--encoding gbk`"].join("\n")));
    }
    // Text that needed no change keeps its buffer, which spares a large input a copy.
    if matches!(text, Cow::Borrowed(same) if same.len() == bytes.len()) {
        return Ok(String::from_utf8(bytes).unwrap_or_default());
    }
    Ok(text.into_owned())
}
