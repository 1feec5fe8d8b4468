//! A function as machine code, whatever its precision.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use dagopt_core::{Error, Formulas, Precision};

use crate::backend::Engine;
use crate::{Backend, Float, Rows, points, say, vector};

/// What moving one number from or to its row counts for, in instructions.
const ROW_WORK: usize = 8;
/// A thread is worth starting for about this many instructions times points.
const THREAD_WORK: usize = 8_000_000;
/// The points are dealt out in so many shares for each thread, so that a slow thread delays the others little.
const SHARES_PER_THREAD: usize = 4;

/// Machine code that computes numbered outputs from numbered inputs. Dropping it frees the code.
pub struct Routine {
    pub(crate) engine: Engine,
    pub(crate) backend: Backend,
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    precision: Precision,
    work_per_point: usize,
}

impl Routine {
    /// The formulas may have numbered inputs and outputs, constants, choices, and the arithmetic and the mathematical
    /// functions of floats. They are computed in their order. A product is fused with a sum unless either is fragile.
    pub fn new(formulas: &Formulas, precision: Precision, backend: Backend) -> Result<Routine, Error> {
        let vector::Lowered { code, inputs, outputs } = vector::lower(formulas, precision)?;
        let work_per_point = code.len() + ROW_WORK * (inputs + outputs);
        Ok(Routine { engine: Engine::new(code, backend)?, backend, inputs, outputs, precision, work_per_point })
    }

    /// What runs it.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// That of its rows.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// How many inputs it has.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// How many outputs it has.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// About how many instructions so many points take, if each were computed alone.
    pub fn work(&self, count: usize) -> usize {
        count.saturating_mul(self.work_per_point)
    }

    /// Computes one point, in its own precision.
    pub fn at_point<T: Float>(&self, inputs: &[T], outputs: &mut [T]) -> Result<(), Error> {
        match self.precision {
            Precision::Single => points::at_point::<f32, T>(self, inputs, outputs),
            _ => points::at_point::<f64, T>(self, inputs, outputs),
        }
    }

    /// Computes all points. If they are many, it asks how many threads it may use. None outlives the call, so a
    /// process can fork between calls.
    ///
    /// # Safety
    ///
    /// Each row must hold numbers of the routine's precision and size, at any alignment. Those of the inputs must be
    /// readable. Those of the outputs must be writable, and overlap no others.
    pub unsafe fn run(&self, rows: &Rows, most_threads: impl FnOnce() -> usize) -> Result<(), Error> {
        if rows.starts.len() != self.inputs + self.outputs {
            return Err(Error::new(say::wrong_rows(self.inputs, self.outputs)));
        }
        // SAFETY: the caller answers for the rows, and no two threads get the same points.
        let compute = |points| unsafe {
            match self.precision {
                Precision::Single => points::at_points::<f32>(self, rows, points),
                _ => points::at_points::<f64>(self, rows, points),
            }
        };
        let count = rows.count();
        let useful_threads = self.work(count) / THREAD_WORK;
        let threads = if useful_threads > 1 { useful_threads.min(most_threads()) } else { 1 };
        if threads <= 1 {
            return if count == 0 { Ok(()) } else { compute(0..count) };
        }
        let share = count.div_ceil(threads * SHARES_PER_THREAD).next_multiple_of(self.backend.vector_bytes());
        let next = AtomicUsize::new(0);
        let work = || loop {
            let start = next.fetch_add(share, Relaxed);
            if start >= count {
                return Ok(());
            }
            compute(start..count.min(start + share))?;
        };
        thread::scope(|scope| {
            // If a thread cannot be started, the others take its shares.
            let helpers: Vec<_> = (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
            work()?;
            helpers.into_iter().try_for_each(|helper| helper.join().expect("computing does not panic"))
        })
    }
}
