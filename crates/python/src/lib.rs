//! `dagopt._native`: the library's builder and programs, for the Python code in `python/dagopt`.
//! Its types are in `python/dagopt/_native.pyi`.

mod builder;
mod program;
mod worker;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(dagopt, Error, PyValueError, "The input or an option is wrong, unsupported, or past a limit.");

fn raised(error: dagopt::Error) -> PyErr {
    let text = error.to_string();
    let message = text.strip_prefix("error: ").unwrap_or(&text).to_owned();
    if error.kind() == dagopt::ErrorKind::Internal { PyRuntimeError::new_err(message) } else { Error::new_err(message) }
}

/// One of the library's named choices.
fn named<T: std::str::FromStr<Err = dagopt::Error>>(name: &str) -> PyResult<T> {
    name.parse().map_err(raised)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULT_EFFORT", dagopt::Options::DEFAULT_EFFORT)?;
    module.add("Error", module.py().get_type::<Error>())?;
    module.add_class::<builder::Builder>()?;
    module.add_class::<program::Meaning>()?;
    module.add_class::<program::Program>()
}
