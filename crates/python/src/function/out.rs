//! The arrays that a caller gives to write into.

use std::ops::Range;

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};

use super::arrays::{Array, Dtype, View, has_dtype, is_writable, shown};
use super::results::{Block, Nest};

/// Where one block goes.
pub struct Target<'py> {
    array: Array<'py>,
    /// Its row, if the array has one for each block.
    row: Option<usize>,
}

impl<'py> Target<'py> {
    pub fn view(&self) -> Option<View<'_>> {
        View::of(&self.array, self.row.as_slice())
    }

    pub fn can_take(&self, dtype: &Dtype<'py>) -> bool {
        is_writable(&self.array) && has_dtype(&self.array, dtype)
    }

    pub fn to_array(&self) -> PyResult<Bound<'py, PyAny>> {
        match self.row {
            Some(row) => self.array.get_item((row, self.array.py().Ellipsis())),
            None => Ok(self.array.clone().into_any()),
        }
    }
}

/// One for each block.
pub fn targets<'py>(
    out: &Bound<'py, PyAny>,
    nest: &Nest,
    blocks: &[Block],
    points: &[usize],
) -> PyResult<Vec<Target<'py>>> {
    let mut items = Vec::with_capacity(blocks.len());
    let has_rows = matches!(nest, Nest::List(_) | Nest::Tuple(_)) && out.is_instance_of::<PyUntypedArray>();
    if !has_rows {
        add_items(out, nest, &mut items)?;
    }
    let count = if has_rows { out.len().unwrap_or(0) } else { items.len() };
    if count != blocks.len() {
        return Err(PyValueError::new_err(format!("`out` must have {} arrays, but has {count}", blocks.len())));
    }
    let mut targets = Vec::with_capacity(count);
    for (index, block) in blocks.iter().enumerate() {
        let (item, row) = if has_rows { (out, Some(index)) } else { (&items[index], None) };
        let shape = block.shape_at(points);
        if let Ok(array) = item.cast::<PyUntypedArray>()
            && let Some(view) = View::of(array, row.as_slice())
            && view.shape == &shape[..]
        {
            targets.push(Target { array: array.clone(), row });
        } else {
            return Err(PyValueError::new_err(format!("`out` needs an array of shape {}", shown(&shape))));
        }
    }
    Ok(targets)
}

/// Adds what stands in `out` where the results have their blocks.
fn add_items<'py>(out: &Bound<'py, PyAny>, nest: &Nest, items: &mut Vec<Bound<'py, PyAny>>) -> PyResult<()> {
    let is_sequence = out.is_instance_of::<PyList>() || out.is_instance_of::<PyTuple>();
    match nest {
        Nest::Dict(inner) if out.is_instance_of::<PyDict>() => {
            inner.iter().try_for_each(|(key, nest)| add_items(&out.get_item(key)?, nest, items))
        }
        Nest::List(inner) | Nest::Tuple(inner) if is_sequence && out.len()? == inner.len() => {
            out.try_iter()?.zip(inner).try_for_each(|(item, nest)| add_items(&item?, nest, items))
        }
        // A plain list of arrays serves for any nest, as `out=(y,)` does for a ufunc.
        _ if is_sequence => out.try_iter()?.try_for_each(|item| item.map(|item| items.push(item))),
        _ => {
            items.push(out.clone());
            Ok(())
        }
    }
}

/// Whether a target may share memory with an input or with another target.
pub fn may_overlap(inputs: impl Iterator<Item = Range<usize>>, targets: &[Target]) -> bool {
    // The rows of one array count as that array, since their bounds overlap if it is in Fortran's order.
    let wholes = targets.iter().filter(|target| target.row.is_none_or(|row| row == 0));
    let bounds = |target: &Target| Some(View::of(&target.array, &[])?.bounds(target.array.dtype().itemsize()));
    let mut written: Vec<Range<usize>> = wholes.filter_map(bounds).collect();
    written.sort_unstable_by_key(|range| range.start);
    let meets_written = |read: Range<usize>| {
        let first_after = written.partition_point(|range| range.end <= read.start);
        written.get(first_after).is_some_and(|range| range.start < read.end)
    };
    written.windows(2).any(|pair| pair[0].end > pair[1].start) || { inputs }.any(meets_written)
}
