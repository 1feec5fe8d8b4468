//! From the arguments of a call to the inputs of a routine.

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyIndexError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList};

use super::arrays::{Array, Dtype, Shape, View, numpy, shown};

pub struct Parameter {
    pub name: String,
    /// How many subscripts lead to a number in it.
    pub depth: usize,
    /// How many items it has, if it is unpacked.
    pub length: Option<usize>,
    pub inputs: Vec<Input>,
}

/// An input of the routine, and where it is within its argument.
pub struct Input {
    pub number: usize,
    pub subscripts: Vec<usize>,
}

/// An input that is no single number.
pub struct Varying<'py> {
    pub number: usize,
    pub view: View,
    /// It keeps the memory alive.
    _array: Array<'py>,
}

pub struct Inputs<'a, 'py> {
    dtype: &'a Dtype<'py>,
    /// One for each input. That of a varying one means nothing.
    pub numbers: Vec<f64>,
    pub varying: Vec<Varying<'py>>,
    /// What all arguments broadcast to.
    pub shape: Shape,
}

fn is_number(value: &Bound<PyAny>) -> bool {
    value.is_exact_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>()
}

impl<'a, 'py> Inputs<'a, 'py> {
    pub fn new(count: usize, dtype: &'a Dtype<'py>) -> Inputs<'a, 'py> {
        Inputs { dtype, numbers: vec![0.0; count], varying: Vec::new(), shape: Shape::new() }
    }

    pub fn read(&mut self, parameter: &Parameter, argument: &Bound<'py, PyAny>) -> PyResult<()> {
        if let Some(length) = parameter.length
            && argument.len()? != length
        {
            let (name, found) = (&parameter.name, argument.len()?);
            return Err(PyValueError::new_err(format!("`{name}` must have {length} items, but has {found}")));
        }
        // An argument that no result depends on still has a say in the shape.
        if parameter.inputs.is_empty() && parameter.depth == 0 && !is_number(argument) {
            let shape: Vec<usize> = numpy(argument.py(), "shape", (argument,))?.extract()?;
            return self.broadcast(shape.into_iter());
        }
        if parameter.depth > 0
            && !parameter.inputs.is_empty()
            && let Some(array) = numeric(argument)
        {
            let array = self.converted(parameter, array)?;
            return parameter
                .inputs
                .iter()
                .try_for_each(|input| self.item(parameter, input, &array, &input.subscripts));
        }
        parameter.inputs.iter().try_for_each(|input| self.input(parameter, input, argument))
    }

    fn input(&mut self, parameter: &Parameter, input: &Input, argument: &Bound<'py, PyAny>) -> PyResult<()> {
        let mut item = None;
        for (depth, &subscript) in input.subscripts.iter().enumerate() {
            let value = item.as_ref().unwrap_or(argument);
            if let Ok(list) = value.cast_exact::<PyList>() {
                item = Some(list.get_item(subscript)?);
            } else if let Some(array) = numeric(value) {
                return self.item(parameter, input, &self.converted(parameter, array)?, &input.subscripts[depth..]);
            } else {
                item = Some(value.get_item(subscript)?);
            }
        }
        let value = item.as_ref().unwrap_or(argument);
        if !is_number(value) {
            if let Ok(array) = value.cast::<PyUntypedArray>() {
                return self.item(parameter, input, &self.converted(parameter, array)?, &[]);
            }
            if !value.is_instance_of::<PyFloat>() {
                let array = numpy(value.py(), "asarray", (value,))?;
                return self.item(parameter, input, &self.converted(parameter, array.cast()?)?, &[]);
            }
        }
        self.numbers[input.number] = value.extract()?;
        Ok(())
    }

    /// The array in the routine's precision.
    fn converted(&self, parameter: &Parameter, array: &Array<'py>) -> PyResult<Array<'py>> {
        let (py, dtype) = (array.py(), array.dtype());
        if dtype.is_equiv_to(self.dtype) {
            return Ok(array.clone());
        }
        // NumPy would drop an imaginary part, read a string, and take `None` for NaN.
        let is_real = match dtype.kind() {
            b'O' => !array.getattr(intern!(py, "flat"))?.try_iter()?.any(|item| item.and_then(real).is_err()),
            kind => b"biuf".contains(&kind),
        };
        if !is_real {
            return Err(PyTypeError::new_err(format!("`{}` must be real", parameter.name)));
        }
        Ok(numpy(py, "asarray", (array, self.dtype))?.cast_into()?)
    }

    fn item(&mut self, parameter: &Parameter, input: &Input, array: &Array<'py>, subscripts: &[usize]) -> PyResult<()> {
        let view = View::of(array, subscripts).ok_or_else(|| {
            let (name, shape) = (&parameter.name, shown(array.shape()));
            PyIndexError::new_err(format!("`{name}` has no item {subscripts:?} in an array of shape {shape}"))
        })?;
        if view.axes.is_empty() {
            // SAFETY: the view is one item of a live array, which has been converted.
            self.numbers[input.number] = unsafe {
                if self.dtype.itemsize() == size_of::<f32>() {
                    view.start.cast::<f32>().read_unaligned().into()
                } else {
                    view.start.cast::<f64>().read_unaligned()
                }
            };
            return Ok(());
        }
        self.broadcast(view.axes.iter().map(|axis| axis.length))?;
        if self.varying.is_empty() {
            self.varying.reserve(self.numbers.len());
        }
        self.varying.push(Varying { number: input.number, view, _array: array.clone() });
        Ok(())
    }

    fn broadcast(&mut self, lengths: impl ExactSizeIterator<Item = usize> + Clone) -> PyResult<()> {
        while self.shape.len() < lengths.len() {
            self.shape.insert(0, 1);
        }
        let first = self.shape.len() - lengths.len();
        for (axis, length) in (first..).zip(lengths.clone()) {
            if self.shape[axis] == 1 {
                self.shape[axis] = length;
            } else if length != 1 && length != self.shape[axis] {
                let (one, other) = (shown(&self.shape), shown(&Vec::from_iter(lengths)));
                return Err(PyValueError::new_err(format!("arrays of shapes {one} and {other} do not broadcast")));
            }
        }
        Ok(())
    }
}

/// The value, if it is an array whose items are no objects of Python's.
fn numeric<'a, 'py>(value: &'a Bound<'py, PyAny>) -> Option<&'a Array<'py>> {
    value.cast::<PyUntypedArray>().ok().filter(|array| array.dtype().kind() != b'O')
}

fn real(item: Bound<PyAny>) -> PyResult<f64> {
    item.extract()
}
