//! What the back ends that make machine code share: how that is entered, its frame, and its way out to scalar routines.

use std::ops::Range;

use dagopt_core::{Error, Math};

#[cfg(target_arch = "aarch64")]
use super::neon::{Executable, assemble};
#[cfg(target_arch = "x86_64")]
use super::x86::{Executable, assemble};
use super::{Backend, Stores};
use crate::math::Function;
use crate::say;
use crate::vector::Instruction;

// The frame is counted in vectors. It begins with the three operands of `mend`.
/// Where the registers wait while `mend` runs.
pub const SAVED_REGISTERS: u32 = 3;
/// Where the spilled values begin.
pub const FIRST_SLOT: u32 = SAVED_REGISTERS + 32;

/// Machine code, which is never writable once it can run.
pub struct Machine {
    pub executable: Executable,
    /// Where in the code the loop is entered.
    pub entry: usize,
    /// Where its twin with streamed stores is entered, if it has one.
    pub streaming_entry: Option<usize>,
    /// Each as often as the back end needs it.
    pub constants: Vec<u64>,
    pub frame_vectors: usize,
}

/// Defines what crosses between Rust and machine code. On x86-64 that follows System V's convention, also on Windows.
macro_rules! with_convention {
    ($convention:literal) => {
        type Entry = unsafe extern $convention fn(
            rows: *const *mut u8,
            start: usize,
            end: usize,
            frame: *mut u8,
            constants: *const u64,
        );

        /// # Safety
        ///
        /// The frame begins with three vectors of so many doubles.
        pub unsafe extern $convention fn mend(frame: *mut f64, lanes: usize, function: u32) {
            // SAFETY: the caller says so.
            mend_lanes(unsafe { std::slice::from_raw_parts_mut(frame, 3 * lanes) }, numbered(function));
        }
    };
}

#[cfg(target_arch = "x86_64")]
with_convention!("sysv64");
#[cfg(target_arch = "aarch64")]
with_convention!("C");

/// The number by which machine code names a function.
pub fn number_of(function: Function) -> u32 {
    match function {
        Function::Rem => 0,
        Function::Pow => 1,
        Function::Math(function) => 2 + function as u32,
    }
}

fn numbered(number: u32) -> Function {
    match number {
        0 => Function::Rem,
        1 => Function::Pow,
        _ => Function::Math(Math::ALL[number as usize - 2]),
    }
}

fn mend_lanes(vectors: &mut [f64], function: Function) {
    let (values, arguments) = vectors.split_at_mut(vectors.len() / 3);
    let (xs, ys) = arguments.split_at(values.len());
    // A single point fills all lanes, and is computed once.
    let (mut last_arguments, mut last_value) = (None, 0.0);
    for ((value, &x), &y) in values.iter_mut().zip(xs).zip(ys) {
        if value.is_nan() {
            let arguments = Some([x.to_bits(), y.to_bits()]);
            if arguments != last_arguments {
                (last_arguments, last_value) = (arguments, function.evaluate(x, y));
            }
            *value = last_value;
        }
    }
}

impl Machine {
    /// The processor must have the back end.
    pub fn new(code: &[Instruction], backend: Backend) -> Result<Machine, Error> {
        assemble(code, backend).map_err(|cause| Error::new(say::not_executable(cause.to_string())))
    }

    /// # Safety
    ///
    /// As for [`Engine::run`](super::Engine::run).
    pub unsafe fn run(&self, rows: *const *mut u8, bytes: Range<usize>, frame: *mut u8, stores: Stores) {
        let entry = if stores == Stores::Streamed { self.streaming_entry.unwrap_or(self.entry) } else { self.entry };
        // SAFETY: the code was assembled for this processor and this signature, and lives as long as `self`.
        unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.executable[entry..].as_ptr());
            entry(rows, bytes.start, bytes.end, frame, self.constants.as_ptr());
        }
    }
}
