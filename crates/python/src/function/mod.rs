//! Compiled functions. A call comes straight here, and runs no Python.

mod arguments;
mod arrays;
mod low_level;
pub mod nodes;
mod out;
mod results;

use std::sync::Arc;

use dagopt::Precision;
use dagopt_jit::{Backend, Routine, Rows};
use numpy::{Complex32, Complex64, PyArrayDescrMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use self::arguments::{Input, Inputs, Parameter};
use self::arrays::{Axis, Dtype};
use self::results::{Block, Nest, Spares};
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
        let mut values = match out {
            Some(out) => return self.write_into(&out, &inputs).map(|()| out),
            None if inputs.shape.is_empty() => self.at_point(py, &inputs.numbers)?,
            None => self.at_points(py, &inputs)?,
        };
        self.nest.filled(py, &mut values)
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

/// The value of each block.
type Values<'py> = Vec<Option<Bound<'py, PyAny>>>;

impl Function {
    fn dtype<'py>(&self, py: Python<'py>, is_complex: bool) -> Dtype<'py> {
        match (self.routine.precision() == Precision::Single, is_complex) {
            (false, false) => numpy::dtype::<f64>(py),
            (false, true) => numpy::dtype::<Complex64>(py),
            (true, false) => numpy::dtype::<f32>(py),
            (true, true) => numpy::dtype::<Complex32>(py),
        }
    }

    fn at_point<'py>(&self, py: Python<'py>, inputs: &[f64]) -> PyResult<Values<'py>> {
        let mut outputs = vec![0.0; self.routine.outputs()];
        self.routine.at_point(inputs, &mut outputs).map_err(raised)?;
        let mut values = Vec::with_capacity(self.blocks.len());
        for block in &self.blocks {
            values.push(Some(block.at_point(py, &outputs)?));
        }
        Ok(values)
    }

    /// All blocks share one piece of memory.
    fn at_points<'py>(&self, py: Python<'py>, inputs: &Inputs) -> PyResult<Values<'py>> {
        let dtypes = [false, true].map(|is_complex| self.dtype(py, is_complex));
        let number_bytes = dtypes[0].itemsize();
        let row_bytes = inputs.shape.iter().fold(number_bytes, |bytes, &length| bytes.saturating_mul(length));
        let room = |block: &Block| results::padded(row_bytes.saturating_mul(block.size() * block.parts()));
        let (memory, mut start) = self.spares.take(py, self.blocks.iter().map(room).fold(0, usize::saturating_add))?;
        let mut values = Vec::with_capacity(self.blocks.len());
        self.run(py, inputs, |rows| {
            for block in &self.blocks {
                let shape = block.shape_at(&inputs.shape);
                // SAFETY: the memory has room for each block.
                let array = unsafe { arrays::within(&memory, start, &dtypes[usize::from(block.is_complex)], &shape) }?;
                block.push_rows(rows, start, &results::dense_axes(&shape, number_bytes * block.parts()), number_bytes);
                values.push(Some(array.into_any()));
                start = start.wrapping_add(room(block));
            }
            Ok(())
        })?;
        Ok(values)
    }

    fn write_into<'py>(&self, out: &Bound<'py, PyAny>, inputs: &Inputs) -> PyResult<()> {
        let py = out.py();
        let dtypes = [false, true].map(|is_complex| self.dtype(py, is_complex));
        let (number_bytes, targets) =
            (dtypes[0].itemsize(), out::targets(out, &self.nest, &self.blocks, &inputs.shape)?);
        let pairs = || self.blocks.iter().zip(&targets);
        if pairs().all(|(block, target)| target.can_take(&dtypes[usize::from(block.is_complex)]))
            && !out::may_overlap(inputs.varying.iter().map(|input| input.view.bounds(number_bytes)), &targets)
        {
            return self.run(py, inputs, |rows| {
                pairs().for_each(|(block, target)| {
                    block.push_rows(rows, target.view.start, &target.view.axes, number_bytes)
                });
                Ok(())
            });
        }
        for (target, value) in targets.iter().zip(self.at_points(py, inputs)?) {
            arrays::numpy(py, "copyto", (target.to_array()?, value))?;
        }
        Ok(())
    }

    /// `add_outputs` adds a row for each output. Those must overlap no others, and live until the call is over.
    fn run(&self, py: Python, inputs: &Inputs, add_outputs: impl FnOnce(&mut Rows) -> PyResult<()>) -> PyResult<()> {
        let routine = &*self.routine;
        let is_single = routine.precision() == Precision::Single;
        let floats: Vec<f32> = if is_single { inputs.numbers.iter().map(|&x| x as f32).collect() } else { Vec::new() };
        let mut varying = vec![None; routine.inputs()];
        inputs.varying.iter().for_each(|input| varying[input.number] = Some(&input.view));
        let mut rows = Rows::new(&inputs.shape, routine.inputs() + routine.outputs());
        for (number, view) in varying.into_iter().enumerate() {
            let broadcast = |axis: &Axis| if axis.length == 1 { 0 } else { axis.stride };
            match view {
                Some(view) => rows.push(view.start, view.axes.iter().map(broadcast)),
                None if is_single => rows.push((&raw const floats[number]).cast_mut().cast(), std::iter::empty()),
                None => rows.push((&raw const inputs.numbers[number]).cast_mut().cast(), std::iter::empty()),
            }
        }
        add_outputs(&mut rows)?;
        let most_threads =
            || self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        // SAFETY: each row lies in a live array of the routine's precision, whose shape broadcasts to that of the rows.
        let compute = || unsafe { routine.run(&rows, most_threads) };
        let done = if routine.work(rows.count()) < DETACHED_WORK { compute() } else { py.detach(compute) };
        done.map_err(raised)
    }
}
