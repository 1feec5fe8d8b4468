//! From a program to machine code.

use dagopt_codegen::Flat;
use dagopt_notation::Straight;

#[cfg(feature = "jit")]
use crate::{Backend, Compiled, Float, say};
use crate::{EmitOptions, Error, Notation, Precision, Program, Target};

impl Program {
    /// What machine code is made from. A program whose arithmetic is `f64` or `f32` keeps that precision.
    #[doc(hidden)]
    pub fn flatten(&self, precision: Precision) -> Result<Flat, Error> {
        let options = self.with_packed_arrays(EmitOptions::from(Target::C).precision(precision));
        if self.code.notation == Notation::Tac {
            return dagopt_codegen::flatten(&self.fit_for(&options)?.code, options);
        }
        let (_, block) = Straight::chosen(&self.code, None)?;
        dagopt_codegen::flatten(&block, options)
    }

    /// The program as machine code for this processor, in doubles or in floats. Optimize it first.
    ///
    /// ```
    /// use dagopt::{Objective, Options};
    ///
    /// let program = dagopt::parse("r = sqrt(x*x + y*y); u = x/r", &Default::default())?;
    /// let function = program.optimize(&Options::default().cost(Objective::Time))?.compile::<f64>()?;
    /// assert_eq!(function.inputs(), ["x", "y"]);
    ///
    /// let (mut r, mut u) = ([0.0; 2], [0.0; 2]);
    /// function.at_points(&[&[3.0, 0.0], &[4.0]], &mut [&mut r, &mut u])?;
    /// assert_eq!((r, u), ([5.0, 4.0], [0.6, 0.0]));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For what a [generated function](Self::emit) cannot have. Also for integers, a call of the user's own function,
    /// a computed index, an array that is both read and written, and floats of the other precision.
    #[cfg(feature = "jit")]
    pub fn compile<T: Float>(&self) -> Result<Compiled<T>, Error> {
        self.compile_for(Backend::best())
    }

    /// Like [`compile`](Self::compile), for one of the [available](Backend::available) back ends.
    #[cfg(feature = "jit")]
    pub fn compile_for<T: Float>(&self, backend: Backend) -> Result<Compiled<T>, Error> {
        let flat = self.flatten(T::PRECISION)?;
        if flat.precision != T::PRECISION {
            return Err(Error::new(say::other_precision(flat.precision.to_string())));
        }
        let [inputs, outputs] = [flat.inputs, flat.outputs].map(|all| all.iter().map(ToString::to_string).collect());
        Compiled::new(&flat.formulas, inputs, outputs, backend)
    }
}
