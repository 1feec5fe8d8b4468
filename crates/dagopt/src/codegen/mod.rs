//! A block as a complete function in another language.

use crate::{EmitOptions, Error, Program};

pub(crate) fn generate(_program: &Program, options: &EmitOptions) -> Result<String, Error> {
    Err(Error::new(format!("`{}` cannot be written yet", options.target)))
}
