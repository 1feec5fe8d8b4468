//! From the outputs of a routine to what a call returns.

use std::sync::Mutex;

use dagopt_jit::Rows;
use numpy::{Complex64, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyDict, PyFloat, PyList, PyTuple};
use smallvec::SmallVec;

use super::arrays::{self, Array, Axis, Shape};

const LINE_BYTES: usize = 64;
/// The memory of so many calls is remembered, up to this size each. A loop holds one result while it asks for the next.
const SPARES: usize = 2;
const SPARE_BYTES: usize = 64 << 20;

/// A result that is an array of this shape at each point, or a number.
#[derive(FromPyObject)]
pub struct Block {
    /// Its first output.
    pub start: usize,
    pub shape: Vec<usize>,
    /// If so, its real parts are followed by its imaginary parts.
    pub is_complex: bool,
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
    pub fn push_rows(&self, rows: &mut Rows, start: *mut u8, axes: &[Axis], number_bytes: usize) {
        let (own_axes, point_axes) = axes.split_at(self.shape.len());
        for part in 0..self.parts() {
            for mut item in 0..self.size() {
                let mut address = start.wrapping_add(part * number_bytes);
                for axis in own_axes.iter().rev() {
                    address = address.wrapping_offset((item % axis.length) as isize * axis.stride);
                    item /= axis.length;
                }
                rows.push(address, point_axes.iter().map(|axis| axis.stride));
            }
        }
    }

    /// Its value, given the outputs of one point.
    pub fn at_point<'py>(&self, py: Python<'py>, outputs: &[f64]) -> PyResult<Bound<'py, PyAny>> {
        let (size, values) = (self.size(), &outputs[self.start..]);
        if self.shape.is_empty() && self.is_complex {
            return Ok(PyComplex::from_doubles(py, values[0], values[1]).into_any());
        }
        if self.shape.is_empty() {
            return Ok(PyFloat::new(py, values[0]).into_any());
        }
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
    pub fn filled<'py>(
        &self,
        py: Python<'py>,
        values: &mut [Option<Bound<'py, PyAny>>],
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut all = |items: &[Nest]| {
            let mut filled = Vec::with_capacity(items.len());
            for item in items {
                filled.push(if let Nest::Block(block) = *item {
                    taken(values, block)
                } else {
                    item.filled(py, values)?
                });
            }
            PyResult::Ok(filled)
        };
        Ok(match self {
            Nest::Block(block) => taken(values, *block),
            Nest::List(items) => PyList::new(py, all(items)?)?.into_any(),
            Nest::Tuple(items) => PyTuple::new(py, all(items)?)?.into_any(),
            Nest::Dict(items) => {
                let dict = PyDict::new(py);
                items.iter().try_for_each(|(key, item)| dict.set_item(key, item.filled(py, values)?))?;
                dict.into_any()
            }
        })
    }
}

fn taken<'py>(values: &mut [Option<Bound<'py, PyAny>>], block: usize) -> Bound<'py, PyAny> {
    values[block].take().expect("each block has one place")
}

/// The axes of an array in C's order.
pub fn dense_axes(shape: &[usize], item_bytes: usize) -> SmallVec<[Axis; 4]> {
    let mut axes: SmallVec<[Axis; 4]> = shape.iter().map(|&length| Axis { length, stride: 0 }).collect();
    let mut stride = item_bytes;
    for axis in axes.iter_mut().rev() {
        axis.stride = stride as isize;
        stride = stride.wrapping_mul(axis.length);
    }
    axes
}

/// The room for so many bytes of results. It is an odd number of lines, so that the rows of a call do not all compete
/// for a few sets of the cache.
pub fn padded(bytes: usize) -> usize {
    (bytes.div_ceil(LINE_BYTES) | 1).saturating_mul(LINE_BYTES)
}

/// Memory for results. Fresh pages take longer to touch than most formulas take, so what no result holds is used again.
#[derive(Default)]
pub struct Spares(Mutex<Vec<Py<PyUntypedArray>>>);

impl Spares {
    /// An array, and the address in it of so many bytes that begin a line of the cache.
    pub fn take<'py>(&self, py: Python<'py>, bytes: usize) -> PyResult<(Array<'py>, *mut u8)> {
        let bytes = bytes.saturating_add(LINE_BYTES);
        if bytes > isize::MAX as usize {
            return Err(PyMemoryError::new_err("the results are too large"));
        }
        let array = match self.free(py, bytes) {
            Some(array) => array,
            None => self.remembered(arrays::empty(&numpy::dtype::<u8>(py), &[bytes])?),
        };
        let start = arrays::data(&array).map_addr(|address| address.next_multiple_of(LINE_BYTES));
        Ok((array, start))
    }

    /// Each view of an array refers to it, so one that has a single reference has no views.
    fn free<'py>(&self, py: Python<'py>, bytes: usize) -> Option<Array<'py>> {
        // SAFETY: the object is alive.
        let is_alone = |array: &Array| unsafe { pyo3::ffi::Py_REFCNT(array.as_ptr()) } == 1;
        let spares = self.0.try_lock().ok()?;
        spares.iter().map(|spare| spare.bind(py)).find(|spare| is_alone(spare) && spare.shape() == [bytes]).cloned()
    }

    fn remembered<'py>(&self, array: Array<'py>) -> Array<'py> {
        if array.len() <= SPARE_BYTES
            && let Ok(mut spares) = self.0.try_lock()
        {
            spares.insert(0, array.clone().unbind());
            spares.truncate(SPARES);
        }
        array
    }
}
