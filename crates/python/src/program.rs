//! Programs, and the options that say what they mean.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use dagopt::{Comparison, Diagnostic, Level, Math, Options, ParseOptions, Request, ViewOptions, Voice};
use pyo3::prelude::*;

use crate::report::Report;
use crate::voice::VOICE;
use crate::{named, worker};

#[pyclass(frozen, module = "dagopt._native")]
pub struct Meaning(pub ParseOptions);

#[pymethods]
impl Meaning {
    #[new]
    fn new(
        notation: Option<&str>,
        arith: &str,
        live: Option<Vec<String>>,
        dead: Vec<String>,
        pure: Vec<String>,
        impure: Vec<String>,
        ranges: Vec<(String, f64, f64)>,
    ) -> PyResult<Meaning> {
        let options = ParseOptions::default().notation(named(notation.unwrap_or("tac"))?).arith(named(arith)?);
        let options = options.is_surely_tac(notation.is_some()).dead(dead).pure(pure).impure(impure);
        let options = ranges.into_iter().fold(options, |options, (names, low, high)| options.range(names, low..=high));
        Ok(Meaning(live.into_iter().fold(options, ParseOptions::live)))
    }
}

#[pyclass(frozen, module = "dagopt._native")]
pub struct Effort(pub Options);

#[pymethods]
impl Effort {
    #[new]
    fn new(
        level: i64,
        algebra: &str,
        cost: &str,
        precision: &str,
        effort: u32,
        seed: u64,
        jobs: Option<usize>,
    ) -> PyResult<Effort> {
        let options = Options::from(named::<Level>(&level.to_string())?).algebra(named(algebra)?).cost(named(cost)?);
        let jobs = jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        Ok(Effort(options.precision(named(precision)?).effort(effort).seed(seed).jobs(jobs)))
    }

    fn with_digits(&self, digits: u32) -> Effort {
        Effort(self.0.clone().digits(digits))
    }

    /// For exact values that may be complex, and a caller who can write only these functions.
    fn for_complex(&self, functions: Vec<String>) -> Effort {
        let functions = functions.iter().filter_map(|name| Math::named(name));
        Effort(self.0.clone().platform(self.0.platform.complex(true).floating_point(false).functions(functions)))
    }
}

/// The class of this name in `_options.py`.
#[derive(FromPyObject)]
struct Derivatives {
    wrt: Vec<String>,
    order: u32,
    sparse: bool,
    alone: bool,
    direction: Option<String>,
}

pub fn while_wanted(options: Options, is_wanted: Arc<AtomicBool>) -> Options {
    options.cancel(move || !is_wanted.load(Relaxed))
}

/// Options for work that takes none, only so that it can be cancelled.
pub fn watch(is_wanted: Arc<AtomicBool>) -> Options {
    while_wanted(Options::default(), is_wanted)
}

/// Python puts the word "warning" before each by itself.
pub fn warnings(warnings: &[Diagnostic], source: &str) -> Vec<String> {
    warnings.iter().map(|warning| warning.render(|message| message, source, "input", VOICE)).collect()
}

#[pyclass(frozen, module = "dagopt._native")]
pub struct Program(Arc<dagopt::Program>);

impl From<dagopt::Program> for Program {
    fn from(program: dagopt::Program) -> Program {
        Program(Arc::new(program))
    }
}

#[pymethods]
impl Program {
    #[new]
    fn new(py: Python, text: String, meaning: &Meaning) -> PyResult<Program> {
        let options = meaning.0.clone();
        worker::run(py, move |_| dagopt::parse(text, &options)).map(Program::from)
    }

    fn optimize(&self, py: Python, effort: &Effort, derivatives: Option<Derivatives>, prove: bool) -> PyResult<Report> {
        let (program, options) = (Arc::clone(&self.0), effort.0.clone());
        let mut request = Request::default().prove(prove);
        if let Some(Derivatives { wrt, order, sparse, alone, direction }) = derivatives {
            request = request.wrt(wrt).order(order).sparse(sparse).derivatives_alone(alone).direction(direction);
        }
        let run = move |is_wanted| request.options(while_wanted(options, is_wanted)).run(Arc::unwrap_or_clone(program));
        Ok(Report(worker::run(py, run)?.into()))
    }

    /// Whether no difference was found, whether that is proved, an input that shows one, and all that in words.
    fn check(&self, py: Python, other: &Program, language: &str) -> PyResult<(bool, bool, Vec<String>, String)> {
        let (program, other) = (self.0.clone(), other.0.clone());
        let comparison = worker::run(py, move |is_wanted| program.check_until(&other, &watch(is_wanted)))?;
        let input =
            if let Comparison::Different(difference) = &comparison { difference.input.clone() } else { Vec::new() };
        Ok((
            comparison.is_equivalent(),
            comparison == Comparison::Proved,
            input,
            comparison.finding().text(Voice { language: named(language)?, ..VOICE }),
        ))
    }

    /// The results, and what the program printed.
    fn run(&self, py: Python, arguments: Vec<String>) -> PyResult<(Vec<(String, String)>, String)> {
        let (program, mut printed) = (self.0.clone(), String::new());
        worker::run(py, move |is_wanted| {
            let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
            Ok((program.run_until(&arguments, &mut printed, &watch(is_wanted))?.results, printed))
        })
    }

    fn explain(
        &self,
        py: Python,
        format: &str,
        language: &str,
        analysis: Option<&str>,
        effort: &Effort,
    ) -> PyResult<String> {
        let (program, format) = (self.0.clone(), named(format)?);
        let (view, options) = (ViewOptions::default().language(named(language)?), effort.0.clone());
        let view = analysis.map(named).transpose()?.into_iter().fold(view, ViewOptions::analysis);
        worker::run(py, move |is_wanted| program.explain(format, &view.optimize(while_wanted(options, is_wanted))))
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().iter().map(|note| note.text(VOICE)).collect()
    }

    fn warnings(&self) -> Vec<String> {
        warnings(self.0.warnings(), self.0.source())
    }
}
