//! `dagopt._native`: the library's builder and programs, for the Python code in `python/dagopt`.
//! Its types are in `python/dagopt/_native.pyi`.

mod builder;
mod function;
mod program;
mod reading;
mod report;
mod source;
mod voice;
mod worker;

use pyo3::prelude::*;

use voice::{Error, raised};

/// The `dagopt` command.
#[pyfunction]
fn main(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| dagopt_cli::main(arguments))
}

/// One of the library's named choices.
fn named<T: std::str::FromStr<Err = dagopt::Error>>(name: &str) -> PyResult<T> {
    name.parse().map_err(raised)
}

/// Whether dagopt would take a call with this name for one of its own functions.
#[pyfunction]
fn is_mathematical(name: &str, arity: usize) -> bool {
    dagopt::Math::named(name).is_some_and(|function| function.arity() == arity)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULT_EFFORT", dagopt::Options::DEFAULT_EFFORT)?;
    module.add("DEFAULT_MIN_GAIN", dagopt_source::SourceOptions::DEFAULT_MIN_GAIN)?;
    let error = module.py().get_type::<Error>();
    ["line", "column"].into_iter().try_for_each(|name| error.setattr(name, module.py().None()))?;
    module.add("Error", error)?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(is_mathematical, module)?)?;
    module.add_function(wrap_pyfunction!(reading::post_order, module)?)?;
    module.add_class::<reading::Reading>()?;
    module.add_class::<function::Function>()?;
    module.add_class::<source::Source>()?;
    module.add_class::<program::Effort>()?;
    module.add_class::<builder::Builder>()?;
    module.add_class::<program::Meaning>()?;
    module.add_class::<report::Flat>()?;
    module.add_class::<report::Report>()?;
    module.add_class::<program::Program>()
}
