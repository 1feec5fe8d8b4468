//! From the arguments of a call to the inputs of a routine.

use std::ops::Range;

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyIndexError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyTuple};

use smallvec::SmallVec;

use super::arrays::{Array, Dtype, NumpyFloats, Shape, View, has_dtype, numpy, shown};

/// The inputs or the outputs of one point. Most fit the stack.
pub type Numbers = SmallVec<[f64; 32]>;

/// What an input is, as the bits that `_types.py` describes. A plain float has none.
pub type Kind = u32;
const NUMPY: Kind = 1;
const SMALL_INTEGER: Kind = 2;
const INTEGER: Kind = 4;
const FIRST_AXIS_BIT: usize = 3;
const MOST_AXES: usize = 8;
const SMALL_INTEGER_BITS: u32 = 10;

/// What is made of an argument that is no float, and no array in the routine's precision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// It is converted, if it is real and has no mask.
    Converting,
    /// It is an error, unless SymPy's code would treat it as a float. The kinds of the inputs are recorded.
    StandingIn {
        /// Whether the user has chosen a precision, to which all plain arrays are converted.
        converts_arrays: bool,
    },
}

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
    manner: Manner,
    /// One for each input, unless all are plain floats.
    pub kinds: Vec<Kind>,
    /// One for each input. That of a varying one is its first.
    pub numbers: Numbers,
    varying: Vec<Varying<'py>>,
    lengths: Vec<usize>,
    strides: Vec<isize>,
    /// What all arguments broadcast to.
    pub shape: Shape,
}

fn is_number(value: &Bound<PyAny>) -> bool {
    value.is_exact_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>()
}

/// Nobody reads this message, since SymPy's code takes over.
fn unusual() -> PyErr {
    PyTypeError::new_err("an argument is no float")
}

impl<'a, 'py> Inputs<'a, 'py> {
    pub fn new(count: usize, dtype: &'a Dtype<'py>, manner: Manner) -> Inputs<'a, 'py> {
        let (kinds, varying, lengths, strides, shape) = Default::default();
        Inputs { dtype, manner, kinds, numbers: Numbers::from_elem(0.0, count), varying, lengths, strides, shape }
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
        if self.manner == Manner::Converting
            && parameter.inputs.is_empty()
            && parameter.depth == 0
            && !is_number(argument)
        {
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
            } else if self.manner == Manner::Converting || value.is_instance_of::<PyTuple>() {
                item = Some(value.get_item(subscript)?);
            } else {
                return Err(unusual());
            }
        }
        let value = item.as_ref().unwrap_or(argument);
        if let Ok(array) = value.cast::<PyUntypedArray>() {
            return self.item(parameter, input, &self.converted(parameter, array)?, &[]);
        }
        if let Some(kind) = self.kind_of_number(value)? {
            self.numbers[input.number] = value.extract()?;
            self.record(input, kind);
            return Ok(());
        }
        let array = numpy(value.py(), "asarray", (value,))?;
        self.item(parameter, input, &self.converted(parameter, array.cast()?)?, &[])
    }

    /// `None` for what must be made an array first.
    fn kind_of_number(&self, value: &Bound<'py, PyAny>) -> PyResult<Option<Kind>> {
        if value.is_exact_instance_of::<PyFloat>() {
            return Ok(Some(0));
        }
        if NumpyFloats::new(value.py()).contains(value) {
            return Ok(Some(NUMPY));
        }
        let Manner::StandingIn { converts_arrays } = self.manner else { return Ok(is_number(value).then_some(0)) };
        if value.is_exact_instance_of::<PyInt>() {
            return match value.extract::<i64>()?.unsigned_abs() {
                size if size < 1 << SMALL_INTEGER_BITS => Ok(Some(SMALL_INTEGER)),
                size if size < 1 << f64::MANTISSA_DIGITS => Ok(Some(INTEGER)),
                _ => Err(unusual()),
            };
        }
        let is_list = value.is_exact_instance_of::<PyList>() || value.is_exact_instance_of::<PyTuple>();
        if is_list || converts_arrays && value.is_instance(&value.py().import("numpy")?.getattr("number")?)? {
            return Ok(None);
        }
        Err(unusual())
    }

    fn record(&mut self, input: &Input, kind: Kind) {
        if kind != 0 && self.manner != Manner::Converting {
            self.kinds.resize(self.numbers.len(), 0);
            self.kinds[input.number] = kind;
        }
    }

    /// The array in the routine's precision.
    fn converted(&self, parameter: &Parameter, array: &Array<'py>) -> PyResult<Array<'py>> {
        let py = array.py();
        if !array.is_exact_instance_of::<PyUntypedArray>() {
            if self.manner != Manner::Converting {
                return Err(unusual());
            }
            if array.is_instance(&py.import("numpy.ma")?.getattr("MaskedArray")?)? {
                return Err(PyTypeError::new_err(format!("`{}` has a mask, which would be lost", parameter.name)));
            }
        }
        if has_dtype(array, self.dtype) {
            return Ok(array.clone());
        }
        if let Manner::StandingIn { converts_arrays } = self.manner
            && (!converts_arrays || array.dtype().kind() == b'O')
        {
            return Err(unusual());
        }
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
        if self.manner != Manner::Converting {
            let mut kind = NUMPY;
            for (axis, &length) in view.shape.iter().rev().enumerate() {
                if axis >= MOST_AXES || length == 0 {
                    return Err(unusual());
                }
                kind |= (1 | Kind::from(length != 1) << MOST_AXES) << (FIRST_AXIS_BIT + axis);
            }
            self.record(input, kind);
        }
        if !view.shape.contains(&0) {
            // SAFETY: it is the first item of a live array, which has been converted.
            self.numbers[input.number] = unsafe {
                if self.dtype.itemsize() == size_of::<f32>() {
                    view.start.cast::<f32>().read_unaligned().into()
                } else {
                    view.start.cast::<f64>().read_unaligned()
                }
            };
        }
        if view.shape.is_empty() {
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
