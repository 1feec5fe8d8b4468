//! Why the command ends early.

use std::io;

use dagopt::{ErrorKind, Message};

use crate::output::language;
use crate::say;

pub struct Failure {
    /// In the user's language.
    pub message: String,
    pub status: u8,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn usage(cause: Message) -> Failure {
        Failure { message: say::error(cause).text(language()), status: 2 }
    }

    /// `file` names the source that the error points into.
    pub fn of(error: &dagopt::Error, file: &str) -> Failure {
        let status = match error.kind() {
            ErrorKind::Runtime => 1,
            ErrorKind::Internal => 3,
            _ => 2,
        };
        Failure { message: error.render_in(file, language()), status }
    }
}

/// The system's own words, but for the Chinese of the usual causes.
pub fn cause(error: io::Error) -> Message {
    match error.kind() {
        io::ErrorKind::NotFound => say::not_found(error),
        io::ErrorKind::PermissionDenied => say::no_permission(error),
        io::ErrorKind::IsADirectory => say::is_a_folder(error),
        _ => say::verbatim(error),
    }
}
