//! Compiled functions. A call with floats comes straight here, and runs no Python after the first of its kind.

mod arguments;
mod arrays;
mod low_level;
pub mod nodes;
mod out;
mod results;
mod returns;
mod spares;

use std::sync::Arc;

use dagopt::Precision;
use dagopt_jit::{Backend, Routine, Rows};
use numpy::{Complex32, Complex64};
use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

use self::arguments::{Input, Inputs, Manner, Numbers, Parameter};
use self::arrays::{Array, Dtype, NumpyFloats, View};
use self::out::Target;
use self::results::{Block, Nest, is_given};
use self::returns::{Decisions, Finish};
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
    #[pyo3(attribute("stand_in"), from_py_with = is_given)]
    stands_in: bool,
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
    manner: Manner,
    decisions: Decisions,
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
        let converts_arrays = precision == Precision::Single;
        let manner = if plan.stands_in { Manner::StandingIn { converts_arrays } } else { Manner::Converting };
        let (decisions, spares) = Default::default();
        Ok(Function { routine: routine.into(), parameters, keywords, blocks, nest, threads, manner, decisions, spares })
    }

    #[getter]
    fn backend(&self) -> String {
        self.routine.backend().to_string()
    }

    #[pyo3(signature = (*arguments, **named))]
    fn __call__<'py>(
        this: &Bound<'py, Self>,
        arguments: &Bound<'py, PyTuple>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, function) = (this.py(), this.get());
        let Keywords { given, out } = function.keywords(arguments.len(), named)?;
        let left_to_python = || this.call_method1(intern!(py, "_evaluate"), (arguments, named));
        let dtype = function.dtype(py, false);
        let manner = if out.is_some() { Manner::Converting } else { function.manner };
        let mut inputs = Inputs::new(function.routine.inputs(), &dtype, manner);
        let mut by_place = function.parameters.iter().zip(arguments.iter_borrowed());
        let read = by_place.try_for_each(|(parameter, argument)| inputs.read(parameter, &argument));
        match read.and_then(|()| given.iter().try_for_each(|(parameter, argument)| inputs.read(parameter, argument))) {
            Err(error) if function.manner == Manner::Converting || !error.is_instance_of::<PyException>(py) => {
                return Err(error);
            }
            Err(_) => return left_to_python(),
            Ok(()) => {}
        }
        if let Some(out) = out {
            if function.blocks.iter().any(|block| block.has_pattern) {
                return left_to_python();
            }
            return function.write_into(&out, &inputs).map(|()| out);
        }
        let Some(returns) = function.decisions.of(this, &inputs.kinds, inputs.numbers.len())? else {
            return left_to_python();
        };
        let finished = |block: usize, value: Bound<'py, PyAny>| match &returns.finishes[block] {
            Finish::Call(finish) => finish.bind(py).call1((value,)),
            _ => Ok(value),
        };
        let (results, has_nan) = if inputs.shape.is_empty() {
            let outputs = function.at_first_point(&inputs)?;
            let (outputs, numpy_floats) = (&outputs[..], NumpyFloats::new(py));
            let results = function.nest.filled(py, &|index| {
                let block = &function.blocks[index];
                match &returns.finishes[index] {
                    Finish::Nothing => block.at_point(py, outputs),
                    Finish::NumpyFloat => numpy_floats.make(outputs[block.start]),
                    Finish::Integer => (outputs[block.start] as i64).into_bound_py_any(py),
                    Finish::Array => block.array_at_point(py, &outputs[block.start..]),
                    Finish::Call(_) => finished(index, block.at_point(py, outputs)?),
                }
            })?;
            (results, returns.may_turn_complex && includes_nan(outputs))
        } else {
            let arrays = function.at_points(py, &inputs)?;
            // A power of plain floats is the same at all points, so one point shows whether it is NaN.
            let has_nan = returns.may_turn_complex && includes_nan(&function.at_first_point(&inputs)?);
            (function.nest.filled(py, &|block| finished(block, arrays[block].clone().into_any()))?, has_nan)
        };
        if has_nan {
            return this.call_method1(intern!(py, "_evaluate_or"), (arguments, named, results));
        }
        Ok(results)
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

fn includes_nan(outputs: &[f64]) -> bool {
    outputs.iter().any(|output| output.is_nan())
}

/// The arguments that were given by name.
struct Keywords<'a, 'py> {
    given: Vec<(&'a Parameter, Bound<'py, PyAny>)>,
    out: Option<Bound<'py, PyAny>>,
}

impl Function {
    /// It also checks that, with so many given by their places, each parameter has one argument.
    fn keywords<'py>(&self, by_place: usize, named: Option<&Bound<'py, PyDict>>) -> PyResult<Keywords<'_, 'py>> {
        let mut keywords = Keywords { given: Vec::new(), out: None };
        for (name, value) in named.into_iter().flatten() {
            let name: &str = name.extract()?;
            match self.keywords.iter().position(|keyword| keyword == name) {
                Some(index) if index >= by_place => keywords.given.push((&self.parameters[index], value)),
                _ if name == "out" => keywords.out = (!value.is_none()).then_some(value),
                Some(_) => return Err(PyTypeError::new_err(format!("the argument `{name}` was given twice"))),
                None => return Err(PyTypeError::new_err(format!("the function has no argument `{name}`"))),
            }
        }
        let (count, given) = (self.parameters.len(), by_place + keywords.given.len());
        if given != count {
            return Err(PyTypeError::new_err(format!("the function takes {count} arguments, but was given {given}")));
        }
        Ok(keywords)
    }

    fn dtype<'py>(&self, py: Python<'py>, is_complex: bool) -> Dtype<'py> {
        match (self.routine.precision() == Precision::Single, is_complex) {
            (false, false) => numpy::dtype::<f64>(py),
            (false, true) => numpy::dtype::<Complex64>(py),
            (true, false) => numpy::dtype::<f32>(py),
            (true, true) => numpy::dtype::<Complex32>(py),
        }
    }

    /// That of real results, and that of complex ones.
    fn dtypes<'py>(&self, py: Python<'py>) -> [Dtype<'py>; 2] {
        [self.dtype(py, false), self.dtype(py, true)]
    }

    fn number_bytes(&self) -> usize {
        if self.routine.precision() == Precision::Single { size_of::<f32>() } else { size_of::<f64>() }
    }

    #[inline]
    fn at_first_point(&self, inputs: &Inputs) -> PyResult<Numbers> {
        let mut outputs = Numbers::from_elem(0.0, self.routine.outputs());
        self.routine.at_point(&inputs.numbers, &mut outputs).map_err(raised)?;
        Ok(outputs)
    }

    /// An array for each block.
    fn at_points<'py>(&self, py: Python<'py>, inputs: &Inputs) -> PyResult<Vec<Array<'py>>> {
        let dtypes = self.dtypes(py);
        let arrays = self.spares.take(&self.blocks, &inputs.shape, &dtypes)?;
        self.run(py, inputs, arrays.iter().filter_map(|array| View::of(array, &[])))?;
        Ok(arrays)
    }

    fn write_into<'py>(&self, out: &Bound<'py, PyAny>, inputs: &Inputs) -> PyResult<()> {
        let py = out.py();
        let dtypes = self.dtypes(py);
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
