//! `dagopt._native`: the library's builder and programs, for the Python code in `python/dagopt`.
//! Its types are in `python/dagopt/_native.pyi`.

mod builder;
mod kernel;
mod program;
mod source;
mod worker;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(dagopt, Error, PyValueError, "The input or an option is wrong, unsupported, or past a limit.");

fn raised(error: dagopt::Error) -> PyErr {
    let text = error.to_string();
    let message = text.strip_prefix("error: ").unwrap_or(&text).to_owned();
    if error.kind() == dagopt::ErrorKind::Internal {
        return PyRuntimeError::new_err(message);
    }
    let raised = Error::new_err(message);
    let place = |py: Python, (line, column)| {
        raised.value(py).setattr("line", line).and_then(|()| raised.value(py).setattr("column", column))
    };
    error.position().and_then(|position| Python::attach(|py| place(py, position)).err()).unwrap_or(raised)
}

/// The `dagopt` command.
#[pyfunction]
fn main(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| dagopt_cli::main(arguments))
}

/// One of the library's named choices.
fn named<T: std::str::FromStr<Err = dagopt::Error>>(name: &str) -> PyResult<T> {
    name.parse().map_err(raised)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULT_EFFORT", dagopt::Options::DEFAULT_EFFORT)?;
    let error = module.py().get_type::<Error>();
    ["line", "column"].into_iter().try_for_each(|name| error.setattr(name, module.py().None()))?;
    module.add("Error", error)?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_class::<kernel::Kernel>()?;
    module.add_class::<source::Source>()?;
    module.add_class::<program::Effort>()?;
    module.add_class::<builder::Builder>()?;
    module.add_class::<program::Meaning>()?;
    module.add_class::<program::Program>()
}
