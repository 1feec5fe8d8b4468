//! What a program was made from. Which rules hold depends on the platform, and a caller may name a target only after
//! optimizing: `(a + b) - a` is `b` in three-address code, but not in C.

use std::borrow::Cow;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use dagopt_core::Ty;

use crate::{Algebra, EmitOptions, Error, Level, Notation, Options, Precision, Program, Request};

#[derive(Debug)]
pub(crate) struct Origin {
    /// It has no origin of its own.
    written: Program,
    /// All that has been done to it. It calls nothing back, so nothing in it can be left half done.
    request: AssertUnwindSafe<Request>,
    /// The floating-point format for which all that was done, if there is one.
    precision: Option<Precision>,
    /// The same made again for doubles and for floats, once that has been asked for.
    double: OnceLock<Program>,
    single: OnceLock<Program>,
}

impl Program {
    /// The code that `request` has made of this program.
    pub(crate) fn successor(&self, code: Arc<dagopt_core::Program>, mut request: Request) -> Program {
        if code.dialect.ty != Ty::REAL {
            return Program { code, origin: None };
        }
        (request.options.progress, request.options.cancel) = (None, None);
        let dialect = self.code.dialect_under(&request.options);
        let mut precision = if dialect.is_floating_point { Some(dialect.platform.precision) } else { None };
        let mut written = Program { code: self.code.clone(), origin: None };
        // One request cannot derive twice.
        if let Some(earlier) = &self.origin
            && (request.wrt.is_empty() || earlier.request.wrt.is_empty())
        {
            written = earlier.written.clone();
            request.options.level = request.options.level.max(earlier.request.options.level);
            request.prove |= earlier.request.prove;
            if request.wrt.is_empty() {
                request = earlier.request.clone().options(request.options).prove(request.prove);
            }
            if precision != earlier.precision {
                precision = None;
            }
        }
        let (request, double, single) = (AssertUnwindSafe(request), OnceLock::new(), OnceLock::new());
        Program { code, origin: Some(Arc::new(Origin { written, request, precision, double, single })) }
    }

    /// Adds the arrays of sparse derivatives to those that are packed.
    pub(crate) fn with_packed_arrays(&self, mut emit: EmitOptions) -> EmitOptions {
        if let Some(origin) = self.origin.as_ref().filter(|origin| origin.request.sparse) {
            let written = origin.written.signature().arrays;
            emit.packed = self.signature().arrays.into_iter().filter(|array| !written.contains(array)).collect();
        }
        emit
    }

    /// Does beforehand any optimizing that a function with these options needs, so that `watch` can cancel it.
    #[doc(hidden)]
    pub fn prepare(&self, emit: &EmitOptions, watch: &Options) -> Result<(), Error> {
        if self.origin.is_some() && self.code.notation == Notation::Tac {
            self.fit_until(emit, watch)?;
        }
        Ok(())
    }

    /// The program from which a function with these options is generated.
    pub(crate) fn fit_for(&self, emit: &EmitOptions) -> Result<Cow<'_, Program>, Error> {
        self.fit_until(emit, &Options::default())
    }

    fn fit_until(&self, emit: &EmitOptions, watch: &Options) -> Result<Cow<'_, Program>, Error> {
        if self.code.dialect.ty != Ty::REAL || !emit.target.is_floating_point() {
            return Ok(Cow::Borrowed(self));
        }
        let fitted = |mut options: Options| {
            options.cancel = watch.cancel.clone();
            let platform = options.platform.floating_point(true).precision(emit.precision);
            options.platform(platform)
        };
        let Some(origin) = &self.origin else { return self.optimize(&fitted(Level::O0.into())).map(Cow::Owned) };
        if origin.precision == Some(emit.precision) || origin.request.options.algebra == Algebra::Exact {
            return Ok(Cow::Borrowed(self));
        }
        let known = if emit.precision == Precision::Single { &origin.single } else { &origin.double };
        if let Some(program) = known.get() {
            return Ok(Cow::Borrowed(program));
        }
        let request = origin.request.clone().options(fitted(origin.request.options.clone()));
        let again = request.run(origin.written.clone())?.optimized;
        Ok(Cow::Borrowed(known.get_or_init(|| again)))
    }
}
