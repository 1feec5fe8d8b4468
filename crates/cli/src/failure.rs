//! Why a command failed, and the exit status that says so.

use dagopt::ErrorKind;

pub struct Failure {
    pub message: String,
    pub status: u8,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn usage(cause: impl std::fmt::Display) -> Failure {
        Failure { message: format!("error: {cause}"), status: 2 }
    }

    /// `file` names the source that the error points into.
    pub fn of(error: &dagopt::Error, file: &str) -> Failure {
        let status = match error.kind() {
            ErrorKind::Runtime => 1,
            ErrorKind::Internal => 3,
            _ => 2,
        };
        Failure { message: error.render(file), status }
    }
}
