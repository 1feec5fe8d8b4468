//! Programs, and the options that say what they mean.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dagopt::{
    Argument, Comparison, EmitOptions, GraphFormat, Level, Operation, Options, ParseOptions, Statement, Target,
    ViewOptions,
};
use pyo3::prelude::*;

use crate::builder::OPERATORS;
use crate::{Error, named, worker};

#[pyclass(frozen, module = "dagopt._native")]
pub struct Meaning(pub ParseOptions);

#[pymethods]
impl Meaning {
    #[new]
    fn new(
        notation: &str,
        arith: &str,
        live: Option<Vec<String>>,
        dead: Vec<String>,
        pure: Vec<String>,
        impure: Vec<String>,
        ranges: Vec<(String, f64, f64)>,
    ) -> PyResult<Meaning> {
        let options = ParseOptions::default().notation(named(notation)?).arith(named(arith)?);
        let options = options.dead(dead).pure(pure).impure(impure);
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
}

pub fn while_wanted(options: Options, is_wanted: Arc<AtomicBool>) -> Options {
    options.cancel(move || !is_wanted.load(Relaxed))
}

/// The choices of `Optimized.emit`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Style {
    name: String,
    arrays: bool,
    split: usize,
    precision: String,
    header: bool,
    index_from_one: bool,
    batch: bool,
    uniform: Vec<String>,
}

#[pyclass(frozen, module = "dagopt._native")]
pub struct Program(Arc<dagopt::Program>);

impl From<dagopt::Program> for Program {
    fn from(program: dagopt::Program) -> Program {
        Program(Arc::new(program))
    }
}

/// The target, the operator or function, and the operands.
type Row = (String, String, Vec<String>);

fn row(statement: Statement) -> Option<Row> {
    let operator = match statement.operation {
        Operation::Copy => "=".into(),
        Operation::Negate => "neg".into(),
        Operation::Binary(binary) => OPERATORS.iter().find(|known| known.1 == binary)?.0.into(),
        Operation::Choose => "?".into(),
        Operation::Call(function) => function,
        _ => return None,
    };
    let text =
        |operand| if let Argument::Variable(text) | Argument::Constant(text) = operand { Some(text) } else { None };
    Some((statement.target?, operator, statement.operands.into_iter().map(text).collect::<Option<_>>()?))
}

#[pymethods]
impl Program {
    #[new]
    fn new(py: Python, text: String, meaning: &Meaning) -> PyResult<Program> {
        let options = meaning.0.clone();
        worker::run(py, move |_| dagopt::parse(text, &options)).map(Program::from)
    }

    fn optimize(&self, py: Python, effort: &Effort) -> PyResult<Program> {
        let (program, options) = (self.0.clone(), effort.0.clone());
        worker::run(py, move |is_wanted| program.optimize(&while_wanted(options, is_wanted))).map(Program::from)
    }

    fn derivatives(&self, py: Python, wrt: Vec<String>, order: u32, effort: &Effort) -> PyResult<Program> {
        let (program, options) = (self.0.clone(), effort.0.clone());
        let derive = move |is_wanted| {
            program.derivatives(
                &wrt.iter().map(String::as_str).collect::<Vec<_>>(),
                order,
                &while_wanted(options, is_wanted),
            )
        };
        worker::run(py, derive).map(Program::from)
    }

    fn emit(&self, py: Python, target: &str, style: Style) -> PyResult<String> {
        let options =
            EmitOptions::from(named::<Target>(target)?).name(style.name).arrays(style.arrays).split(style.split);
        let options =
            options.precision(named(&style.precision)?).header(style.header).indexes_from_one(style.index_from_one);
        let (program, options) = (self.0.clone(), options.batch(style.batch).uniform(style.uniform));
        worker::run(py, move |_| program.emit(&options))
    }

    /// Whether no difference was found, whether that is proved, an input that shows one, and all that in words.
    fn check(&self, py: Python, other: &Program, language: &str) -> PyResult<(bool, bool, Vec<String>, String)> {
        let (program, other) = (self.0.clone(), other.0.clone());
        let comparison = worker::run(py, move |_| program.check(&other))?;
        let input =
            if let Comparison::Different(difference) = &comparison { difference.input.clone() } else { Vec::new() };
        Ok((comparison.is_equivalent(), comparison == Comparison::Proved, input, comparison.describe(named(language)?)))
    }

    /// The shortest program that is known, the lower bound, and that in words.
    fn prove(&self, py: Python, effort: &Effort) -> PyResult<(Program, usize, String)> {
        let (program, options) = (self.0.clone(), effort.0.clone());
        let found = worker::run(py, move |is_wanted| program.prove(&while_wanted(options, is_wanted)))?;
        Ok((found.program.clone().into(), found.lower_bound, found.describe(Default::default())))
    }

    /// The results, and what the program printed.
    fn run(&self, py: Python, arguments: Vec<String>) -> PyResult<(Vec<(String, String)>, String)> {
        let (program, mut printed) = (self.0.clone(), String::new());
        worker::run(py, move |_| {
            Ok((program.run(&arguments.iter().map(String::as_str).collect::<Vec<_>>(), &mut printed)?.results, printed))
        })
    }

    fn explain(&self, py: Python, format: &str, language: &str, effort: &Effort) -> PyResult<String> {
        let (program, format) = (self.0.clone(), named(format)?);
        let options = ViewOptions::default().language(named(language)?).optimize(effort.0.clone());
        worker::run(py, move |_| program.explain(format, &options))
    }

    /// For each array: its lengths, whether it is read, and whether it is written.
    fn shapes(&self) -> Vec<(Vec<Option<u64>>, bool, bool)> {
        self.0.signature().shapes.into_iter().map(|shape| (shape.lengths, shape.is_read, shape.is_written)).collect()
    }

    fn picture(&self, py: Python, style: &str) -> PyResult<String> {
        let (program, options) = (self.0.clone(), ViewOptions::default().style(named(style)?));
        worker::run(py, move |_| program.dag(GraphFormat::Svg, &options))
    }

    fn counts(&self, py: Python) -> Vec<(&'static str, usize)> {
        py.detach(|| self.0.counts().named())
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().to_vec()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.render_warnings("input")
    }

    /// The inputs, the arrays, the outputs and the functions.
    fn signature(&self) -> [Vec<String>; 4] {
        let signature = self.0.signature();
        [signature.inputs, signature.arrays, signature.outputs, signature.functions]
    }

    fn statements(&self, py: Python) -> PyResult<Vec<Row>> {
        let rows = py.detach(|| self.0.statements().into_iter().map(row).collect::<Option<_>>());
        rows.ok_or_else(|| Error::new_err("the program has more than arithmetic, choices and calls"))
    }
}
