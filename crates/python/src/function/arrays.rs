//! NumPy's arrays, as far as compiled functions need them.

use std::ops::Range;
use std::ptr::null_mut;

use dagopt_jit::Rows;
use numpy::npyffi::{NPY_ARRAY_WRITEABLE, NpyTypes, PY_ARRAY_API, get_type_object};
use numpy::{PyArrayDescr, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::ffi;
use pyo3::prelude::*;
use smallvec::SmallVec;

pub type Array<'py> = Bound<'py, PyUntypedArray>;
pub type Dtype<'py> = Bound<'py, PyArrayDescr>;
pub type Shape = SmallVec<[usize; 4]>;

/// An array, or the item of it that has so many subscripts.
///
/// Python code can reshape an array, so none may run while a view of it is held.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub start: *mut u8,
    pub shape: &'a [usize],
    /// In bytes.
    pub strides: &'a [isize],
}

impl<'a> View<'a> {
    /// `None` unless the array has this item along its first axes.
    pub fn of(array: &'a Array, subscripts: &[usize]) -> Option<View<'a>> {
        let (shape, strides) = (array.shape(), array.strides());
        let mut start = data(array);
        for (axis, &subscript) in subscripts.iter().enumerate() {
            if subscript >= *shape.get(axis)? {
                return None;
            }
            start = start.wrapping_offset(subscript as isize * strides[axis]);
        }
        Some(View { start, shape: &shape[subscripts.len()..], strides: &strides[subscripts.len()..] })
    }

    /// The addresses between which its items lie.
    pub fn bounds(self, item_bytes: usize) -> Range<usize> {
        let (mut low, mut high) = (self.start.addr(), self.start.addr() + item_bytes);
        for (&length, &stride) in self.shape.iter().zip(self.strides) {
            let end = if stride < 0 { &mut low } else { &mut high };
            *end = end.wrapping_add_signed(stride * length.saturating_sub(1) as isize);
        }
        low..high
    }

    /// Adds it as a row, broadcast to the shape of the points.
    pub fn push_to(self, rows: &mut Rows, points: &[usize]) {
        if self.shape.len() == points.len() && self.shape.iter().all(|&length| length != 1) {
            return rows.push(self.start, self.strides);
        }
        let mut strides = SmallVec::<[isize; 4]>::from_elem(0, points.len() - self.shape.len());
        strides
            .extend(self.shape.iter().zip(self.strides).map(|(&length, &stride)| if length == 1 { 0 } else { stride }));
        rows.push(self.start, &strides);
    }
}

/// All that Python can change about an array, other than its items and its lengths.
#[derive(PartialEq, Eq)]
pub struct State {
    data: usize,
    dtype: usize,
    flags: i32,
    has_weak_references: bool,
}

impl State {
    pub fn of(array: &Array) -> State {
        // SAFETY: the pointer is that of a live array.
        let fields = unsafe { &(*array.as_array_ptr()).fields };
        let has_weak_references = !fields.weakreflist.is_null();
        State { data: fields.data.addr(), dtype: fields.descr.addr(), flags: fields.flags, has_weak_references }
    }
}

pub fn has_dtype(array: &Array, dtype: &Dtype) -> bool {
    State::of(array).dtype == dtype.as_ptr().addr() || array.dtype().is_equiv_to(dtype)
}

pub fn data(array: &Array) -> *mut u8 {
    // SAFETY: the pointer is that of a live array.
    unsafe { (*array.as_array_ptr()).fields.data.cast() }
}

pub fn is_writable(array: &Array) -> bool {
    // SAFETY: the pointer is that of a live array.
    unsafe { (*array.as_array_ptr()).fields.flags & NPY_ARRAY_WRITEABLE != 0 }
}

/// A new array in C's order, whose items have no values yet.
pub fn empty<'py>(dtype: &Dtype<'py>, shape: &[usize]) -> PyResult<Array<'py>> {
    // SAFETY: without an address, NumPy allocates the memory.
    unsafe { array_at(dtype, shape, null_mut(), 0) }
}

/// An array in C's order within the memory of `base`, which it keeps alive.
///
/// # Safety
///
/// All its items must lie within `base`.
pub unsafe fn within<'py>(
    base: &Array<'py>,
    start: *mut u8,
    dtype: &Dtype<'py>,
    shape: &[usize],
) -> PyResult<Array<'py>> {
    // SAFETY: the caller answers for the memory. NumPy takes over the reference to the base, even if it fails.
    unsafe {
        let array = array_at(dtype, shape, start, NPY_ARRAY_WRITEABLE)?;
        if PY_ARRAY_API.PyArray_SetBaseObject(base.py(), array.as_array_ptr(), base.clone().into_ptr()) < 0 {
            return Err(PyErr::fetch(base.py()));
        }
        Ok(array)
    }
}

unsafe fn array_at<'py>(dtype: &Dtype<'py>, shape: &[usize], start: *mut u8, flags: i32) -> PyResult<Array<'py>> {
    let (py, lengths) = (dtype.py(), shape.as_ptr().cast_mut().cast());
    // SAFETY: NumPy only reads the lengths, and takes over the reference to the dtype.
    unsafe {
        let (class, dtype) = (get_type_object(py, NpyTypes::PyArray_Type), dtype.clone().into_dtype_ptr());
        let (axes, start) = (shape.len() as i32, start.cast());
        let array =
            PY_ARRAY_API.PyArray_NewFromDescr(py, class, dtype, axes, lengths, null_mut(), start, flags, null_mut());
        Ok(Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked())
    }
}

/// How NumPy lays out one of its floats.
#[repr(C)]
struct NumpyFloat {
    head: ffi::PyObject,
    value: f64,
}

/// The class of those floats.
pub struct NumpyFloats<'py> {
    py: Python<'py>,
    class: *mut ffi::PyTypeObject,
}

impl<'py> NumpyFloats<'py> {
    pub fn new(py: Python<'py>) -> NumpyFloats<'py> {
        // SAFETY: it only fetches the address of the class.
        NumpyFloats { py, class: unsafe { get_type_object(py, NpyTypes::PyDoubleArrType_Type) } }
    }

    pub fn contains(&self, value: &Bound<PyAny>) -> bool {
        value.get_type_ptr() == self.class
    }

    /// It does what NumPy's `PyArrayScalar_New` does, which the crate `numpy` lacks.
    #[inline]
    pub fn make(&self, value: f64) -> PyResult<Bound<'py, PyAny>> {
        // SAFETY: the class has this layout, and frees its objects with `PyObject_Free`.
        unsafe {
            let object = Bound::from_owned_ptr_or_err(self.py, ffi::PyObject_New(self.class))?;
            (*object.as_ptr().cast::<NumpyFloat>()).value = value;
            Ok(object)
        }
    }
}

/// Calls the function of NumPy that has this name.
pub fn numpy<'py>(
    py: Python<'py>,
    name: &str,
    arguments: impl pyo3::call::PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import(pyo3::intern!(py, "numpy"))?.call_method1(name, arguments)
}

/// As Python writes a tuple.
pub fn shown(shape: &[usize]) -> String {
    let lengths: Vec<String> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}
