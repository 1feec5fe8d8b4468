//! What a program was optimized from. Which rules hold depends on the platform, and a caller may name a target only
//! after optimizing: `(a + b) - a` is `b` in three-address code, but not in C.

use std::borrow::Cow;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use crate::{Algebra, Arith, EmitOptions, Error, Level, Options, Precision, Program};

#[derive(Debug)]
pub(crate) struct Origin {
    written: Program,
    /// They call nothing back, so nothing can be left half done in them.
    options: AssertUnwindSafe<Options>,
    /// The program for doubles and for floats, once it has been asked for.
    double: OnceLock<Program>,
    single: OnceLock<Program>,
}

impl Origin {
    pub fn new(written: &Program, options: &Options) -> Arc<Origin> {
        let mut options = options.clone();
        (options.progress, options.cancel) = (None, None);
        let mut written = written;
        if let Some(earlier) = &written.origin {
            (written, options.level) = (&earlier.written, options.level.max(earlier.options.level));
        }
        let (double, single) = Default::default();
        Arc::new(Origin { written: written.clone(), options: AssertUnwindSafe(options), double, single })
    }
}

impl Program {
    /// The program from which a function with these options is generated.
    pub(crate) fn fit_for(&self, emit: &EmitOptions) -> Result<Cow<'_, Program>, Error> {
        if self.code.arith != Arith::Real || !emit.target.is_floating_point() {
            return Ok(Cow::Borrowed(self));
        }
        let fitted = |options: Options| {
            let platform = options.platform.floating_point(true).precision(emit.precision);
            options.platform(platform)
        };
        let Some(origin) = &self.origin else { return self.optimize(&fitted(Level::O0.into())).map(Cow::Owned) };
        let dialect = self.code.dialect_under(&origin.options);
        let fits = dialect.is_floating_point && dialect.platform.precision == emit.precision;
        if fits || origin.options.algebra == Algebra::Exact {
            return Ok(Cow::Borrowed(self));
        }
        let known = if emit.precision == Precision::Single { &origin.single } else { &origin.double };
        if known.get().is_none() {
            let again = origin.written.optimize(&fitted(origin.options.0.clone()))?;
            known.get_or_init(|| again);
        }
        Ok(Cow::Borrowed(known.get().expect("it has just been set")))
    }
}
