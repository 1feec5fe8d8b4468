//! Calls the compiled functions of `dagopt.lambdify`. `python/dagopt/_driver.c` defines them.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyTuple};

/// Computes one point.
type One = unsafe extern "C" fn(inputs: *const f64, outputs: *mut f64);
/// Computes the points from `start` to `end`, and returns whether it had the memory. A row is an address and a stride.
type Many = unsafe extern "C" fn(start: usize, end: usize, rows: *const isize) -> i32;

#[pyclass(frozen, module = "dagopt._native")]
pub struct Kernel {
    one: One,
    many: Many,
    /// For each argument, how many subscripts lead to a number in it, and how long it must be if that is known.
    arguments: Vec<(usize, Option<usize>)>,
    /// For each input, its argument and its subscripts.
    paths: Vec<(usize, Vec<usize>)>,
    outputs: usize,
}

/// Gives an argument as nested lists, if its items are numbers and not arrays.
fn listed<'py>(argument: Bound<'py, PyAny>, depth: usize) -> Option<Bound<'py, PyAny>> {
    let py = argument.py();
    if argument.is_instance_of::<PyFloat>()
        || argument.is_instance_of::<PyInt>()
        || argument.is_instance_of::<PyList>()
        || argument.is_instance_of::<PyTuple>()
    {
        return Some(argument);
    }
    let dimensions: usize = argument.getattr(intern!(py, "ndim")).ok()?.extract().ok()?;
    (dimensions == depth).then(|| argument.call_method0(intern!(py, "tolist")).ok()).flatten()
}

#[pymethods]
impl Kernel {
    /// `one` and `many` are the addresses of the functions, whose library must never be unloaded.
    #[new]
    fn new(
        one: usize,
        many: usize,
        arguments: Vec<(usize, Option<usize>)>,
        paths: Vec<(usize, Vec<usize>)>,
        outputs: usize,
    ) -> Kernel {
        // SAFETY: the only caller takes both addresses from a library that it has built from the driver.
        let (one, many) = unsafe { (std::mem::transmute::<usize, One>(one), std::mem::transmute::<usize, Many>(many)) };
        Kernel { one, many, arguments, paths, outputs }
    }

    /// The outputs, if every input is one number. Solvers call this most, so it does not go through NumPy.
    fn at_point(&self, arguments: &Bound<PyTuple>) -> Option<Vec<f64>> {
        let fitting = |(argument, &(depth, length)): (_, &(usize, Option<usize>))| {
            listed(argument, depth).filter(|list| length.is_none_or(|length| list.len().is_ok_and(|own| own == length)))
        };
        if arguments.len() != self.arguments.len() {
            return None;
        }
        let lists: Vec<_> = arguments.iter().zip(&self.arguments).map(fitting).collect::<Option<_>>()?;
        let is_array = |(list, shape): (&Bound<PyAny>, &(usize, _))| {
            shape.0 == 0 && !list.is_instance_of::<PyFloat>() && !list.is_instance_of::<PyInt>()
        };
        if lists.iter().zip(&self.arguments).any(is_array) {
            return None;
        }
        let input = |(argument, subscripts): &(usize, Vec<usize>)| {
            let item =
                subscripts.iter().try_fold(lists[*argument].clone(), |list, &index| match list.cast::<PyList>() {
                    Ok(list) => list.get_item(index).ok(),
                    Err(_) => list.get_item(index).ok(),
                })?;
            (item.is_instance_of::<PyFloat>() || item.is_instance_of::<PyInt>()).then(|| item.extract().ok()).flatten()
        };
        let (inputs, mut outputs) =
            (self.paths.iter().map(input).collect::<Option<Vec<f64>>>()?, vec![0.0; self.outputs]);
        // SAFETY: the function reads one number for each path, and writes one for each output.
        unsafe { (self.one)(inputs.as_ptr(), outputs.as_mut_ptr()) };
        Some(outputs)
    }

    /// `rows` has an address and a stride for each input, and then for each output.
    fn at_points(&self, py: Python, count: usize, rows: Vec<isize>, threads: usize) -> PyResult<()> {
        assert_eq!(rows.len(), 2 * (self.paths.len() + self.outputs));
        let share = count.div_ceil(threads.max(1)).max(1);
        // SAFETY: the caller keeps the arrays alive, each has `count` items, and no two threads write the same.
        let compute = |start: usize| unsafe { (self.many)(start, count.min(start + share), rows.as_ptr()) } != 0;
        let is_done = py.detach(|| {
            std::thread::scope(|scope| {
                let others: Vec<_> =
                    (share..count).step_by(share).map(|start| scope.spawn(move || compute(start))).collect();
                compute(0) && others.into_iter().all(|other| other.join().unwrap_or(false))
            })
        });
        if is_done { Ok(()) } else { Err(pyo3::exceptions::PyMemoryError::new_err(())) }
    }
}
