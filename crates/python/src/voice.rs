//! Errors and messages in Python's words: an option is a keyword argument.

use dagopt::{ErrorKind, Language, Setting, Voice};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(dagopt, Error, PyValueError, "The input or an option is wrong, unsupported, or past a limit.");

pub const VOICE: Voice = Voice { language: Language::English, setting: keyword };
/// `rewrite` has a name of its own for one option.
pub const REWRITE_VOICE: Voice = Voice {
    setting: |setting, value, language| match setting {
        Setting::From => Some("language=".into()),
        _ => keyword(setting, value, language),
    },
    ..VOICE
};

fn keyword(setting: Setting, value: Option<&str>, _: Language) -> Option<String> {
    let name = match setting {
        Setting::Algebra => "algebra=",
        Setting::Arith => "arith=",
        Setting::Arrays => "arrays=True",
        Setting::Batch => "batch=True",
        Setting::Dead => "dead=",
        Setting::Define => "define=",
        Setting::From => "notation=",
        Setting::Function => "function=",
        Setting::Impure => "impure=",
        Setting::Live => "live=",
        Setting::Mathematica => "dagopt.optimize(text, notation=\"mathematica\")",
        Setting::Name => "name=",
        Setting::NoOverlap => "may_overlap=False",
        Setting::Pure => "pure=",
        Setting::Range => "ranges=",
        Setting::Real => "real=",
        Setting::Rewrite => "dagopt.rewrite",
        Setting::Sparse => "sparse=True",
        Setting::Split => "split=",
        Setting::Uniform => "uniform=",
        _ => return None,
    };
    Some(value.map_or_else(|| name.into(), |value| format!("{name}\"{value}\"")))
}

pub fn raised(error: dagopt::Error) -> PyErr {
    raised_in(VOICE, error)
}

pub fn raised_in(voice: Voice, error: dagopt::Error) -> PyErr {
    let message = error.titled(|message| message, "input", voice);
    if error.kind() == ErrorKind::Internal {
        return PyRuntimeError::new_err(message);
    }
    let raised = Error::new_err(message);
    let place = |py: Python, (line, column)| {
        raised.value(py).setattr("line", line).and_then(|()| raised.value(py).setattr("column", column))
    };
    error.position().and_then(|position| Python::attach(|py| place(py, position)).err()).unwrap_or(raised)
}
