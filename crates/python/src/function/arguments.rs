//! From the arguments of a call to the inputs of a routine.

use std::ops::Range;

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyIndexError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList};

use super::arrays::{Array, Dtype, Shape, View, has_dtype, numpy, shown};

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
struct Varying<'py> {
    number: usize,
    start: *mut u8,
    /// Its part of the lengths and the strides.
    axes: Range<usize>,
    /// It keeps the memory alive.
    _array: Array<'py>,
}

pub struct Inputs<'a, 'py> {
    dtype: &'a Dtype<'py>,
    /// One for each input. That of a varying one means nothing.
    pub numbers: Vec<f64>,
    varying: Vec<Varying<'py>>,
    lengths: Vec<usize>,
    strides: Vec<isize>,
    /// What all arguments broadcast to.
    pub shape: Shape,
}

fn is_number(value: &Bound<PyAny>) -> bool {
    value.is_exact_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>()
}

impl<'a, 'py> Inputs<'a, 'py> {
    pub fn new(count: usize, dtype: &'a Dtype<'py>) -> Inputs<'a, 'py> {
        let (varying, lengths, strides, shape) = Default::default();
        Inputs { dtype, numbers: vec![0.0; count], varying, lengths, strides, shape }
    }

    /// For each input, where its numbers are, unless it has only one.
    pub fn views(&self) -> Vec<Option<View<'_>>> {
        let mut views = vec![None; self.numbers.len()];
        for Varying { number, start, axes, .. } in &self.varying {
            views[*number] =
                Some(View { start: *start, shape: &self.lengths[axes.clone()], strides: &self.strides[axes.clone()] });
        }
        views
    }

    /// Solvers call with plain floats most, so those take a short way.
    #[inline]
    pub fn read(&mut self, parameter: &Parameter, argument: &Bound<'py, PyAny>) -> PyResult<()> {
        if let (0, [input]) = (parameter.depth, &parameter.inputs[..])
            && let Ok(float) = argument.cast_exact::<PyFloat>()
        {
            self.numbers[input.number] = float.value();
            return Ok(());
        }
        self.read_any(parameter, argument)
    }

    fn read_any(&mut self, parameter: &Parameter, argument: &Bound<'py, PyAny>) -> PyResult<()> {
        if let Some(length) = parameter.length
            && argument.len()? != length
        {
            let (name, found) = (&parameter.name, argument.len()?);
            return Err(PyValueError::new_err(format!("`{name}` must have {length} items, but has {found}")));
        }
        // An argument that no result depends on still has a say in the shape.
        if parameter.inputs.is_empty() && parameter.depth == 0 && !is_number(argument) {
            let shape: Vec<usize> = numpy(argument.py(), "shape", (argument,))?.extract()?;
            return self.broadcast(&shape);
        }
        if !parameter.inputs.is_empty()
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
        if has_dtype(array, self.dtype) {
            return Ok(array.clone());
        }
        let py = array.py();
        // NumPy would drop an imaginary part, read a string, and take `None` for NaN.
        let is_real = match array.dtype().kind() {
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
        if view.shape.is_empty() {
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
        if self.varying.is_empty() {
            self.varying.reserve(self.numbers.len());
            self.lengths.reserve(self.numbers.len());
            self.strides.reserve(self.numbers.len());
        }
        let axes = self.lengths.len()..self.lengths.len() + view.shape.len();
        for (&length, &stride) in view.shape.iter().zip(view.strides) {
            self.lengths.push(length);
            self.strides.push(stride);
        }
        self.varying.push(Varying { number: input.number, start: view.start, axes, _array: array.clone() });
        self.broadcast(view.shape)
    }

    fn broadcast(&mut self, lengths: &[usize]) -> PyResult<()> {
        while self.shape.len() < lengths.len() {
            self.shape.insert(0, 1);
        }
        let first = self.shape.len() - lengths.len();
        for (axis, &length) in (first..).zip(lengths) {
            if self.shape[axis] == 1 {
                self.shape[axis] = length;
            } else if length != 1 && length != self.shape[axis] {
                let (one, other) = (shown(&self.shape), shown(lengths));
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
