//! The safe way to call a routine.

use std::fmt;
use std::marker::PhantomData;

use dagopt_core::{Error, Formulas, Precision};

use crate::{Backend, Routine, Rows, say};

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// `f64` or `f32`.
pub trait Float: Copy + Default + sealed::Sealed {
    #[doc(hidden)]
    const PRECISION: Precision;
    #[doc(hidden)]
    fn rounded(x: f64) -> Self;
    #[doc(hidden)]
    fn widened(self) -> f64;
}

impl Float for f64 {
    const PRECISION: Precision = Precision::Double;

    #[inline]
    fn rounded(x: f64) -> f64 {
        x
    }

    #[inline]
    fn widened(self) -> f64 {
        self
    }
}

impl Float for f32 {
    const PRECISION: Precision = Precision::Single;

    #[inline]
    fn rounded(x: f64) -> f32 {
        x as f32
    }

    #[inline]
    fn widened(self) -> f64 {
        self.into()
    }
}

/// A program as machine code. Several threads may call it at once, and dropping it frees the code.
pub struct Compiled<T> {
    routine: Routine,
    inputs: Vec<String>,
    outputs: Vec<String>,
    numbers: PhantomData<T>,
}

impl<T: Float> Compiled<T> {
    #[doc(hidden)]
    pub fn new(
        formulas: &Formulas,
        inputs: Vec<String>,
        outputs: Vec<String>,
        backend: Backend,
    ) -> Result<Self, Error> {
        Ok(Compiled { routine: Routine::new(formulas, T::PRECISION, backend)?, inputs, outputs, numbers: PhantomData })
    }

    /// The names of the inputs, in order. After the variables come the elements that are read, such as `w[1]`.
    pub fn inputs(&self) -> &[String] {
        &self.inputs
    }

    /// The names of the outputs, in order. After the variables come all elements of the arrays that are written.
    pub fn outputs(&self) -> &[String] {
        &self.outputs
    }

    /// What runs it.
    pub fn backend(&self) -> Backend {
        self.routine.backend()
    }

    /// Computes one point.
    ///
    /// # Errors
    ///
    /// Unless there is a number for each input, and a place for each output.
    pub fn at_point(&self, inputs: &[T], outputs: &mut [T]) -> Result<(), Error> {
        self.routine.at_point(inputs, outputs)
    }

    /// Computes many points on this thread, from a row for each input into a row for each output. An input with one
    /// number has it at every point.
    ///
    /// # Errors
    ///
    /// If a row is missing or left over, or if the lengths differ otherwise.
    pub fn at_points(&self, inputs: &[&[T]], outputs: &mut [&mut [T]]) -> Result<(), Error> {
        if inputs.len() != self.routine.inputs() || outputs.len() != self.routine.outputs() {
            return Err(Error::new(say::wrong_rows(self.routine.inputs(), self.routine.outputs())));
        }
        let Some(count) = outputs.first().map(|row| row.len()) else { return Ok(()) };
        if outputs.iter().any(|row| row.len() != count) || inputs.iter().any(|row| ![1, count].contains(&row.len())) {
            return Err(Error::new(say::unequal_rows()));
        }
        let mut rows = Rows::new(&[count], size_of::<T>(), inputs.len() + outputs.len());
        for row in inputs {
            let start = row.as_ptr().cast_mut().cast();
            if row.len() == count { rows.push_dense(start) } else { rows.push_uniform(start) }
        }
        outputs.iter_mut().for_each(|row| rows.push_dense(row.as_mut_ptr().cast()));
        // SAFETY: each row is a slice of the right type and length, and those that are written are borrowed alone.
        unsafe { self.routine.run(&rows, || 1) }
    }
}

impl<T> fmt::Debug for Compiled<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Compiled")
            .field("inputs", &self.inputs)
            .field("outputs", &self.outputs)
            .finish_non_exhaustive()
    }
}
