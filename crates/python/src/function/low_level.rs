//! A compiled function for SciPy's integrators, which call it without Python.

use std::ffi::{CStr, c_int, c_void};
use std::sync::Arc;

use dagopt_jit::Routine;
use pyo3::ffi;
use pyo3::prelude::*;
use smallvec::SmallVec;

const SIGNATURE: &CStr = c"double (int, double *, void *)";

/// A routine with one output.
pub struct Integrand {
    pub routine: Arc<Routine>,
    pub parameters: usize,
    /// The parameter that each input is.
    pub sources: Vec<usize>,
}

/// It cannot raise an exception, so a wrong number of arguments gives NaN.
unsafe extern "C" fn evaluate(count: c_int, arguments: *const f64, context: *mut c_void) -> f64 {
    // SAFETY: SciPy passes the capsule's context, unless the user has given it other data, and so many arguments.
    let (integrand, arguments) =
        unsafe { (&*context.cast::<Integrand>(), std::slice::from_raw_parts(arguments, count as usize)) };
    if arguments.len() != integrand.parameters {
        return f64::NAN;
    }
    let inputs: SmallVec<[f64; 16]> = integrand.sources.iter().map(|&source| arguments[source]).collect();
    let mut outputs = [0.0];
    integrand.routine.at_point(&inputs, &mut outputs).map_or(f64::NAN, |()| outputs[0])
}

unsafe extern "C" fn release(capsule: *mut ffi::PyObject) {
    // SAFETY: the context is the box that `capsule` has made.
    drop(unsafe { Box::from_raw(ffi::PyCapsule_GetContext(capsule).cast::<Integrand>()) });
}

pub fn capsule(py: Python, integrand: Integrand) -> PyResult<Bound<PyAny>> {
    // SAFETY: the name is static. Setting the context of a new capsule cannot fail.
    unsafe {
        let capsule = ffi::PyCapsule_New(evaluate as *mut c_void, SIGNATURE.as_ptr(), Some(release));
        let capsule = Bound::from_owned_ptr_or_err(py, capsule)?;
        ffi::PyCapsule_SetContext(capsule.as_ptr(), Box::into_raw(Box::new(integrand)).cast());
        Ok(capsule)
    }
}
