//! Compiled functions. A call comes straight here, and runs no Python.

mod arguments;
mod arrays;
mod low_level;
pub mod nodes;
mod out;
mod results;
mod spares;

use std::sync::Arc;

use dagopt::Precision;
use dagopt_jit::{Backend, Routine, Rows};
use numpy::{Complex32, Complex64};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use self::arguments::{Input, Inputs, Parameter};
use self::arrays::{Array, Dtype, View};
use self::out::Target;
use self::results::{Block, Nest};
use self::spares::Spares;
use crate::{Error, named, raised};

/// Below so many instructions times points, a call is over before another thread could make use of the GIL.
const DETACHED_WORK: usize = 100_000;

/// The `Plan` of `_compiled.py`.
#[derive(FromPyObject)]
struct Plan<'py> {
    nodes: Bound<'py, PyAny>,
    fusable: Vec<usize>,
    precision: String,
    names: Vec<String>,
    arguments: Vec<(usize, Option<usize>)>,
    paths: Vec<(usize, Vec<usize>)>,
    results: Bound<'py, PyAny>,
}

#[pyclass(frozen, subclass, module = "dagopt._native")]
pub struct Function {
    routine: Arc<Routine>,
    parameters: Vec<Parameter>,
    /// The name by which each argument can be given.
    keywords: Vec<String>,
    /// In the order of their outputs.
    blocks: Vec<Block>,
    nest: Nest,
    threads: Option<usize>,
    spares: Spares,
}

fn backend_named(name: Option<&str>) -> PyResult<Backend> {
    let available = Backend::available();
    let found = available.iter().find(|backend| name.is_none_or(|name| backend.to_string() == name));
    found.copied().ok_or_else(|| {
        let names: Vec<String> = available.iter().map(Backend::to_string).collect();
        Error::new_err(format!("DAGOPT_BACKEND must be one that this processor can run: {}", names.join(", ")))
    })
}

#[pymethods]
impl Function {
    #[new]
    fn new(
        py: Python,
        plan: Plan,
        keywords: Vec<String>,
        threads: Option<usize>,
        backend: Option<&str>,
    ) -> PyResult<Function> {
        let formulas = nodes::formulas(&plan.nodes, &plan.fusable)?;
        let (precision, backend) = (named(&plan.precision)?, backend_named(backend)?);
        let routine = py.detach(|| Routine::new(&formulas, precision, backend)).map_err(raised)?;
        let damaged = || Error::new_err("the parts of the compiled function do not fit together");

        let parameter = |(name, (depth, length))| Parameter { name, depth, length, inputs: Vec::new() };
        let mut parameters: Vec<Parameter> = plan.names.into_iter().zip(plan.arguments).map(parameter).collect();
        let inputs = plan.paths.len();
        for (number, (argument, subscripts)) in plan.paths.into_iter().enumerate() {
            parameters.get_mut(argument).ok_or_else(damaged)?.inputs.push(Input { number, subscripts });
        }
        let mut blocks = Vec::new();
        let nest = Nest::of(&plan.results, &mut blocks)?;
        let mut outputs = 0;
        for block in &blocks {
            if block.start != outputs {
                return Err(damaged());
            }
            outputs += block.size() * block.parts();
        }
        if inputs != routine.inputs() || outputs != routine.outputs() || keywords.len() != parameters.len() {
            return Err(damaged());
        }
        Ok(Function { routine: routine.into(), parameters, keywords, blocks, nest, threads, spares: Spares::default() })
    }

    #[getter]
    fn backend(&self) -> String {
        self.routine.backend().to_string()
    }

    #[pyo3(signature = (*arguments, **named))]
    fn __call__<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, dtype) = (arguments.py(), self.dtype(arguments.py(), false));
        let mut inputs = Inputs::new(self.routine.inputs(), &dtype);
        let mut out = None;
        let mut given = arguments.len();
        for (name, value) in named.into_iter().flatten() {
            let name: &str = name.extract()?;
            match self.keywords.iter().position(|keyword| keyword == name) {
                Some(index) if index >= arguments.len() => {
                    inputs.read(&self.parameters[index], &value)?;
                    given += 1;
                }
                _ if name == "out" => out = (!value.is_none()).then_some(value),
                Some(_) => return Err(PyTypeError::new_err(format!("the argument `{name}` was given twice"))),
                None => return Err(PyTypeError::new_err(format!("the function has no argument `{name}`"))),
            }
        }
        if given != self.parameters.len() {
            let count = self.parameters.len();
            return Err(PyTypeError::new_err(format!("the function takes {count} arguments, but was given {given}")));
        }
        for (parameter, argument) in self.parameters.iter().zip(arguments.iter_borrowed()) {
            inputs.read(parameter, &argument)?;
        }
        if let Some(out) = out {
            return self.write_into(&out, &inputs).map(|()| out);
        }
        if inputs.shape.is_empty() {
            let mut outputs = vec![0.0; self.routine.outputs()];
            self.routine.at_point(&inputs.numbers, &mut outputs).map_err(raised)?;
            return self.nest.filled(py, &|block| self.blocks[block].at_point(py, &outputs));
        }
        let arrays = self.at_points(py, &inputs)?;
        self.nest.filled(py, &|block| Ok(arrays[block].clone().into_any()))
    }

    /// What a `scipy.LowLevelCallable` is made from.
    fn _capsule<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        if self.routine.outputs() != 1 || self.parameters.iter().any(|parameter| parameter.depth > 0) {
            return Err(Error::new_err("SciPy can call only a function of plain numbers that has one real result"));
        }
        let mut sources = vec![0; self.routine.inputs()];
        for (index, parameter) in self.parameters.iter().enumerate() {
            parameter.inputs.iter().for_each(|input| sources[input.number] = index);
        }
        let (routine, parameters) = (self.routine.clone(), self.parameters.len());
        low_level::capsule(py, low_level::Integrand { routine, parameters, sources })
    }
}

impl Function {
    fn dtype<'py>(&self, py: Python<'py>, is_complex: bool) -> Dtype<'py> {
        match (self.routine.precision() == Precision::Single, is_complex) {
            (false, false) => numpy::dtype::<f64>(py),
            (false, true) => numpy::dtype::<Complex64>(py),
            (true, false) => numpy::dtype::<f32>(py),
            (true, true) => numpy::dtype::<Complex32>(py),
        }
    }

    fn number_bytes(&self) -> usize {
        if self.routine.precision() == Precision::Single { size_of::<f32>() } else { size_of::<f64>() }
    }

    /// An array for each block.
    fn at_points<'py>(&self, py: Python<'py>, inputs: &Inputs) -> PyResult<Vec<Array<'py>>> {
        let dtypes = [false, true].map(|is_complex| self.dtype(py, is_complex));
        let arrays = self.spares.take(&self.blocks, &inputs.shape, &dtypes)?;
        self.run(py, inputs, arrays.iter().filter_map(|array| View::of(array, &[])))?;
        Ok(arrays)
    }

    fn write_into<'py>(&self, out: &Bound<'py, PyAny>, inputs: &Inputs) -> PyResult<()> {
        let py = out.py();
        let dtypes = [false, true].map(|is_complex| self.dtype(py, is_complex));
        let targets = out::targets(out, &self.nest, &self.blocks, &inputs.shape)?;
        let fits = |(block, target): (&Block, &Target)| target.can_take(&dtypes[usize::from(block.is_complex)]);
        let read = inputs.views().into_iter().flatten().map(|view| view.bounds(self.number_bytes()));
        if self.blocks.iter().zip(&targets).all(fits) && !out::may_overlap(read, &targets) {
            return self.run(py, inputs, targets.iter().filter_map(Target::view));
        }
        for (target, value) in targets.iter().zip(self.at_points(py, inputs)?) {
            arrays::numpy(py, "copyto", (target.to_array()?, value))?;
        }
        Ok(())
    }

    /// `outputs` has a view for each block, of its shape and dtype. They overlap nothing, and outlive the call.
    fn run<'a>(&self, py: Python, inputs: &Inputs, outputs: impl Iterator<Item = View<'a>>) -> PyResult<()> {
        let routine = &*self.routine;
        let is_single = routine.precision() == Precision::Single;
        let floats: Vec<f32> = if is_single { inputs.numbers.iter().map(|&x| x as f32).collect() } else { Vec::new() };
        let mut rows = Rows::new(&inputs.shape, self.number_bytes(), routine.inputs() + routine.outputs());
        for (number, view) in inputs.views().into_iter().enumerate() {
            match view {
                Some(view) => view.push_to(&mut rows, &inputs.shape),
                None if is_single => rows.push_uniform((&raw const floats[number]).cast_mut().cast()),
                None => rows.push_uniform((&raw const inputs.numbers[number]).cast_mut().cast()),
            }
        }
        self.blocks.iter().zip(outputs).for_each(|(block, view)| block.push_rows(&mut rows, view, self.number_bytes()));
        let most_threads =
            || self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        // SAFETY: each row lies in a live array of the routine's precision, whose shape broadcasts to that of the rows.
        let compute = || unsafe { routine.run(&rows, most_threads) };
        let done = if routine.work(rows.count()) < DETACHED_WORK { compute() } else { py.detach(compute) };
        done.map_err(raised)
    }
}
