//! Writes results to standard output or a file, and messages to standard error.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use console::{Alignment, pad_str};
use dagopt::{Language, Message};

use crate::failure::{self, Failure, Outcome};
use crate::say;

/// The most symbolic links that are followed in a row, as in Linux.
const MOST_LINKS: usize = 40;
const FIGURE_WIDTH: usize = 10;
/// A larger figure is written with an exponent.
const LARGEST_PLAIN: f64 = 1000.0;

static LANGUAGE: OnceLock<Language> = OnceLock::new();

pub fn set_language(language: Language) {
    LANGUAGE.get_or_init(|| language);
}

pub fn language() -> Language {
    LANGUAGE.get().copied().unwrap_or_default()
}

/// A row of a table of figures. Its cells are padded by their width on a terminal.
pub fn row(label: Message, width: usize, cells: impl IntoIterator<Item = Message>) -> String {
    let padded = |cell: Message, width, side| pad_str(&cell.text(language()), width, side, None).into_owned();
    let figures = cells.into_iter().map(|cell| padded(cell, FIGURE_WIDTH, Alignment::Right));
    padded(label, width, Alignment::Left) + &figures.collect::<String>()
}

/// In lower case; empty if there is none.
pub fn extension(path: Option<&Path>) -> String {
    path.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A rounding error, as a multiple of its bound.
pub fn multiple(error: f64) -> Message {
    say::verbatim(if error < LARGEST_PLAIN { format!("{error:.2}") } else { format!("{error:.1e}") })
}

/// Prints text on standard error, if anyone still listens.
pub fn show(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// The same for a message, in the user's language.
pub fn tell(message: Message) {
    show(&message.text(language()));
}

/// A closed pipe means that the reader has seen enough, and is no failure.
pub fn written(result: io::Result<()>, name: Message) -> Outcome {
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::usage(say::cannot_write(name, failure::cause(cause))))
        }
        _ => Ok(()),
    }
}

pub fn write(path: Option<&Path>, text: impl AsRef<[u8]>) -> Outcome {
    let text = text.as_ref();
    match path.filter(|path| path.as_os_str() != "-") {
        Some(path) => written(replace(path, text), say::verbatim(path.display())),
        None => written(print(text), say::the_output()),
    }
}

fn print(text: &[u8]) -> io::Result<()> {
    io::stdout().write_all(text).and_then(|()| io::stdout().flush())
}

/// The number of the open stream that a path such as `/dev/stdout` leads to. The file behind it is the caller's, who
/// may be appending to it, so it must not be replaced.
fn descriptor(path: &Path) -> Option<OsString> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let is_stream = |link: &PathBuf| {
        let folder = link.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"))
    };
    let mut links = std::iter::successors(std::path::absolute(path).ok(), follow).take(MOST_LINKS);
    links.find(is_stream)?.file_name().map(OsStr::to_owned)
}

/// The file has either its old contents or all of the new.
fn replace(path: &Path, text: &[u8]) -> io::Result<()> {
    match descriptor(path).as_deref().and_then(OsStr::to_str) {
        Some("1") => return print(text),
        Some("2") => return io::stderr().write_all(text),
        Some(_) => return std::fs::File::options().append(true).open(path)?.write_all(text),
        None => {}
    }
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return std::fs::write(path, text);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut file =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| std::fs::File::create_new(path))?;
    file.write_all(text)?;
    old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
