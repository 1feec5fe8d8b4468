//! Source text in other languages.

use dagopt_source::{Language, SourceOptions};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::program::{Effort, Meaning, Program, while_wanted};
use crate::voice::{REWRITE_VOICE, VOICE, raised_in};
use crate::{Error, named, worker};

#[pyclass(frozen, module = "dagopt._native")]
pub struct Source(SourceOptions);

/// The name of a changed function, and its operations before and after.
type Change = (String, usize, usize);

#[pymethods]
impl Source {
    /// With no language, the path's extension picks one.
    #[new]
    fn new(
        language: Option<&str>,
        path: &str,
        functions: Vec<String>,
        pure: Vec<String>,
        real: Vec<String>,
        defines: Vec<String>,
        may_overlap: bool,
    ) -> PyResult<Source> {
        let language = language.map(named).transpose()?.or(Language::of_file(path.as_ref()));
        let language = language.ok_or_else(|| Error::new_err("name the language of the source with `language=`"))?;
        let language = language.in_file(path.as_ref());
        let options = SourceOptions::new(language).functions(functions).pure(pure).real(real).may_overlap(may_overlap);
        Ok(Source(defines.into_iter().fold(options, SourceOptions::define)))
    }

    fn rewrite<'py>(
        &self,
        py: Python<'py>,
        source: Vec<u8>,
        effort: &Effort,
        min_gain: f64,
    ) -> PyResult<(Bound<'py, PyBytes>, Vec<Change>, Vec<String>)> {
        let (reading, options) = (self.0.clone().min_gain(min_gain), effort.0.clone());
        let done = worker::run(py, move |is_wanted| {
            Ok(dagopt_source::rewrite(&source, &reading, &while_wanted(options, is_wanted)))
        })?;
        let done = done.map_err(|error| raised_in(REWRITE_VOICE, error))?;
        let changes = done.changes.into_iter().map(|change| (change.function, change.before, change.after)).collect();
        Ok((PyBytes::new(py, &done.source), changes, done.notes.iter().map(|note| note.text(REWRITE_VOICE)).collect()))
    }

    /// The program, and what its translation assumed.
    fn read(&self, py: Python, text: String, meaning: &Meaning) -> PyResult<(Program, Vec<String>)> {
        let (reading, options) = (self.0.clone(), meaning.0.clone());
        worker::run(py, move |_| {
            let translation = dagopt_source::translate(&text, &reading)?;
            Ok((translation.program(&options)?.into(), translation.notes.iter().map(|note| note.text(VOICE)).collect()))
        })
    }
}
