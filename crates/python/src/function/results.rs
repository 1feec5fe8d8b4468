//! From the outputs of a routine to what a call returns.

use dagopt_jit::Rows;
use numpy::Complex64;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyDict, PyFloat, PyList, PyTuple};

use super::arrays::{self, Shape, View};

/// A result that is an array of this shape at each point, or a number.
#[derive(FromPyObject)]
pub struct Block {
    /// Its first output.
    pub start: usize,
    pub shape: Vec<usize>,
    /// If so, its real parts are followed by its imaginary parts.
    pub is_complex: bool,
    /// Whether it is only some places of the result, which Python puts together.
    #[pyo3(attribute("pattern"), from_py_with = is_given)]
    pub has_pattern: bool,
}

pub fn is_given(value: &Bound<PyAny>) -> PyResult<bool> {
    Ok(!value.is_none())
}

impl Block {
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    /// How many numbers make one item.
    pub fn parts(&self) -> usize {
        1 + usize::from(self.is_complex)
    }

    pub fn shape_at(&self, points: &[usize]) -> Shape {
        self.shape.iter().chain(points).copied().collect()
    }

    /// Adds a row for each of its outputs. They lie in an array that has its axes, and then those of the points.
    pub fn push_rows(&self, rows: &mut Rows, view: View, number_bytes: usize) {
        for part in 0..self.parts() {
            for mut item in 0..self.size() {
                let mut address = view.start.wrapping_add(part * number_bytes);
                for (&length, &stride) in self.shape.iter().zip(view.strides).rev() {
                    address = address.wrapping_offset((item % length) as isize * stride);
                    item /= length;
                }
                rows.push(address, &view.strides[self.shape.len()..]);
            }
        }
    }

    /// Its value, given the outputs of one point.
    #[inline]
    pub fn at_point<'py>(&self, py: Python<'py>, outputs: &[f64]) -> PyResult<Bound<'py, PyAny>> {
        match (self.shape.is_empty(), self.is_complex) {
            (true, false) => Ok(PyFloat::new(py, outputs[self.start]).into_any()),
            (true, true) => Ok(PyComplex::from_doubles(py, outputs[self.start], outputs[self.start + 1]).into_any()),
            (false, _) => self.array_at_point(py, &outputs[self.start..]),
        }
    }

    pub fn array_at_point<'py>(&self, py: Python<'py>, values: &[f64]) -> PyResult<Bound<'py, PyAny>> {
        let size = self.size();
        let dtype = if self.is_complex { numpy::dtype::<Complex64>(py) } else { numpy::dtype::<f64>(py) };
        let array = arrays::empty(&dtype, &self.shape)?;
        // SAFETY: the array is new, and has so many doubles.
        let numbers =
            unsafe { std::slice::from_raw_parts_mut(arrays::data(&array).cast::<f64>(), size * self.parts()) };
        for (item, parts) in numbers.chunks_mut(self.parts()).enumerate() {
            parts.iter_mut().enumerate().for_each(|(part, number)| *number = values[part * size + item]);
        }
        Ok(array.into_any())
    }
}

/// The containers in which the blocks are returned.
pub enum Nest {
    Block(usize),
    List(Vec<Nest>),
    Tuple(Vec<Nest>),
    Dict(Vec<(Py<PyAny>, Nest)>),
}

impl Nest {
    /// Adds the blocks within `results`, in order.
    pub fn of(results: &Bound<PyAny>, blocks: &mut Vec<Block>) -> PyResult<Nest> {
        if let Ok(dict) = results.cast::<PyDict>() {
            let items = dict.iter().map(|(key, item)| Ok((key.unbind(), Nest::of(&item, blocks)?)));
            return items.collect::<PyResult<_>>().map(Nest::Dict);
        }
        if results.is_instance_of::<PyList>() || results.is_instance_of::<PyTuple>() {
            let items = results.try_iter()?.map(|item| Nest::of(&item?, blocks)).collect::<PyResult<_>>()?;
            return Ok(if results.is_instance_of::<PyList>() { Nest::List(items) } else { Nest::Tuple(items) });
        }
        blocks.push(results.extract()?);
        Ok(Nest::Block(blocks.len() - 1))
    }

    /// The containers with the value of each block.
    #[inline]
    pub fn filled<'py>(&self, py: Python<'py>, value: &impl Fn(usize) -> Filled<'py>) -> Filled<'py> {
        if let Nest::Block(block) = *self { value(block) } else { self.container(py, value) }
    }

    fn container<'py>(&self, py: Python<'py>, value: &impl Fn(usize) -> Filled<'py>) -> Filled<'py> {
        Ok(match self {
            Nest::Block(block) => value(*block)?,
            Nest::List(items) => list(py, items, value)?.into_any(),
            Nest::Tuple(items) => list(py, items, value)?.to_tuple().into_any(),
            Nest::Dict(items) => {
                let dict = PyDict::new(py);
                items.iter().try_for_each(|(key, item)| dict.set_item(key, item.filled(py, value)?))?;
                dict.into_any()
            }
        })
    }
}

type Filled<'py> = PyResult<Bound<'py, PyAny>>;

/// The list is filled in place, since a call at one point spends most of its time here.
fn list<'py>(py: Python<'py>, items: &[Nest], value: &impl Fn(usize) -> Filled<'py>) -> PyResult<Bound<'py, PyList>> {
    // SAFETY: the list has a place for each item, and takes over its reference. Python frees a half filled one.
    unsafe {
        let list = Bound::from_owned_ptr_or_err(py, ffi::PyList_New(items.len() as isize))?;
        for (place, item) in items.iter().enumerate() {
            ffi::PyList_SetItem(list.as_ptr(), place as isize, item.filled(py, value)?.into_ptr());
        }
        Ok(list.cast_into_unchecked())
    }
}
