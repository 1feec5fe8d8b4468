//! LLVM IR as text.

use std::sync::Arc;

use crate::{Error, Program};

#[derive(Debug)]
pub(crate) struct Module;

pub(crate) fn parse(_source: &Arc<String>) -> Result<Program, Error> {
    Err(Error::new("LLVM IR cannot be read yet"))
}

pub(crate) fn write(program: &Program, _module: &Module) -> String {
    program.source.to_string()
}
