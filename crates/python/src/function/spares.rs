//! The arrays in which results are returned.
//!
//! Making an array, and touching fresh pages, takes longer than most formulas. So a function keeps the arrays of its
//! last calls, and uses them again once nothing else refers to them or to their memory, as `zip` does with its tuple.

use std::sync::Mutex;

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

use super::arrays::{self, Array, Dtype, Shape, State};
use super::results::Block;

const LINE_BYTES: usize = 64;
/// The arrays of so many calls are kept, up to this size each. A loop holds one result while it asks for the next.
const SPARES: usize = 2;
const SPARE_BYTES: usize = 64 << 20;

struct Kept {
    array: Py<PyUntypedArray>,
    /// As it was made.
    state: State,
}

/// The arrays of one call. They are views of one piece of memory.
struct Spare {
    points: Shape,
    memory: Py<PyUntypedArray>,
    arrays: Vec<Kept>,
}

#[derive(Default)]
pub struct Spares(Mutex<Vec<Spare>>);

fn references(array: &Py<PyUntypedArray>) -> usize {
    // SAFETY: the object is alive.
    unsafe { pyo3::ffi::Py_REFCNT(array.as_ptr()) as usize }
}

impl Spare {
    /// A view of a view refers to the memory itself.
    fn is_free(&self, py: Python, blocks: &[Block]) -> bool {
        let is_untouched = |(kept, block): (&Kept, &Block)| {
            let array = kept.array.bind(py);
            let has_shape = array.shape().iter().eq(block.shape.iter().chain(&self.points));
            references(&kept.array) == 1 && State::of(array) == kept.state && has_shape
        };
        references(&self.memory) == 1 + self.arrays.len() && self.arrays.iter().zip(blocks).all(is_untouched)
    }
}

impl Spares {
    /// An array for each block, whose items have no values yet. `dtypes` has the real one and the complex one.
    pub fn take<'py>(&self, blocks: &[Block], points: &[usize], dtypes: &[Dtype<'py>; 2]) -> PyResult<Vec<Array<'py>>> {
        let py = dtypes[0].py();
        // Nothing waits for the lock, so it cannot hang a process that has forked.
        if let Ok(spares) = self.0.try_lock()
            && let Some(spare) = spares.iter().find(|spare| spare.points[..] == *points && spare.is_free(py, blocks))
        {
            return Ok(spare.arrays.iter().map(|kept| kept.array.bind(py).clone()).collect());
        }
        let row_bytes = points.iter().fold(dtypes[0].itemsize(), |bytes, &length| bytes.saturating_mul(length));
        let room = |block: &Block| padded(row_bytes.saturating_mul(block.size() * block.parts()));
        let bytes = blocks.iter().map(room).fold(LINE_BYTES, usize::saturating_add);
        if bytes > isize::MAX as usize {
            return Err(PyMemoryError::new_err("the results are too large"));
        }
        let memory = arrays::empty(&numpy::dtype::<u8>(py), &[bytes])?;
        let mut start = arrays::data(&memory).map_addr(|address| address.next_multiple_of(LINE_BYTES));
        let mut arrays = Vec::with_capacity(blocks.len());
        for block in blocks {
            let dtype = &dtypes[usize::from(block.is_complex)];
            // SAFETY: the memory has room for each block.
            arrays.push(unsafe { arrays::within(&memory, start, dtype, &block.shape_at(points)) }?);
            start = start.wrapping_add(room(block));
        }
        if bytes <= SPARE_BYTES {
            let kept = arrays.iter().map(|array| Kept { array: array.clone().unbind(), state: State::of(array) });
            self.keep(Spare { points: Shape::from_slice(points), memory: memory.unbind(), arrays: kept.collect() });
        }
        Ok(arrays)
    }

    fn keep(&self, spare: Spare) {
        if let Ok(mut spares) = self.0.try_lock() {
            spares.insert(0, spare);
            spares.truncate(SPARES);
        }
    }
}

/// The room for so many bytes of results. It is an odd number of lines, so that the rows of a call do not all compete
/// for a few sets of the cache.
fn padded(bytes: usize) -> usize {
    (bytes.div_ceil(LINE_BYTES) | 1).saturating_mul(LINE_BYTES)
}
