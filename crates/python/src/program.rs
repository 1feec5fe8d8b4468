//! Programs, and the options that say what they mean.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use dagopt::{
    Argument, EmitOptions, GraphFormat, Level, Operation, Options, ParseOptions, Statement, Target, ViewOptions,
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

    fn optimize(
        &self,
        py: Python,
        level: i64,
        algebra: &str,
        effort: u32,
        seed: u64,
        jobs: Option<usize>,
    ) -> PyResult<Program> {
        let level: Level = named(&level.to_string())?;
        let jobs = jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let (program, options) =
            (self.0.clone(), Options::from(level).algebra(named(algebra)?).effort(effort).seed(seed).jobs(jobs));
        let optimized =
            worker::run(py, move |is_wanted| program.optimize(&options.progress(move |_| is_wanted.load(Relaxed))));
        optimized.map(Program::from)
    }

    fn emit(&self, py: Python, target: &str, name: &str, arrays: bool, split: usize) -> PyResult<String> {
        let options = EmitOptions::from(named::<Target>(target)?).name(name).arrays(arrays).split(split);
        let program = self.0.clone();
        worker::run(py, move |_| program.emit(&options))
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
