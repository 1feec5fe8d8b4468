//! The ways to run instructions.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod allocate;
pub mod interpreter;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod machine;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod schedule;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::fmt;
use std::ops::Range;

use dagopt_core::Error;

use crate::say;
use crate::vector::Instruction;

/// What runs a compiled function. All give the same bits, but for those of a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// x86-64, with eight doubles in a vector.
    Avx512,
    /// x86-64, with four.
    Avx2,
    /// AArch64, with two.
    Neon,
    /// An interpreter, for any processor.
    Portable,
}

impl Backend {
    /// Those that this processor can run, from the fastest on.
    pub fn available() -> Vec<Backend> {
        let mut backends = Vec::new();
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            if is_x86_feature_detected!("avx512f") {
                backends.push(Backend::Avx512);
            }
            backends.push(Backend::Avx2);
        }
        backends.extend(cfg!(target_arch = "aarch64").then_some(Backend::Neon));
        backends.push(Backend::Portable);
        backends
    }

    /// The fastest that this processor can run.
    pub fn best() -> Backend {
        Backend::available()[0]
    }

    pub(crate) fn vector_bytes(self) -> usize {
        match self {
            Backend::Avx512 => 64,
            Backend::Avx2 => 32,
            Backend::Neon => 16,
            Backend::Portable => interpreter::VECTOR_BYTES,
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Backend::Avx512 => "avx512",
            Backend::Avx2 => "avx2",
            Backend::Neon => "neon",
            Backend::Portable => "portable",
        })
    }
}

/// Where the outputs go first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stores {
    Cached,
    /// Past the caches, if the back end can. Each output must then begin a line of the cache.
    Streamed,
}

/// A loop over vectors of points.
pub enum Engine {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    Machine(machine::Machine),
    Interpreted(Vec<Instruction>),
}

impl Engine {
    pub fn new(code: Vec<Instruction>, backend: Backend) -> Result<Engine, Error> {
        match backend {
            Backend::Portable => Ok(Engine::Interpreted(code)),
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            _ if Backend::available().contains(&backend) => machine::Machine::new(&code, backend).map(Engine::Machine),
            _ => Err(Error::new(say::missing_backend(backend.to_string()))),
        }
    }

    /// How many vectors of memory it needs for itself.
    pub fn frame_vectors(&self) -> usize {
        match self {
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            Engine::Machine(machine) => machine.frame_vectors,
            Engine::Interpreted(code) => code.len(),
        }
    }

    /// Computes these bytes of each row.
    ///
    /// # Safety
    ///
    /// The bytes are one or more whole vectors. `rows` has a pointer for each input and then for each output, after
    /// which those bytes can be read, or written. `frame` is aligned to a vector, and nobody else uses it.
    pub unsafe fn run(&self, rows: *const *mut u8, bytes: Range<usize>, frame: *mut u8, stores: Stores) {
        // SAFETY: both ask what this function asks.
        unsafe {
            match (self, stores) {
                #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
                (Engine::Machine(machine), _) => machine.run(rows, bytes, frame, stores),
                (Engine::Interpreted(code), _) => interpreter::run(code, rows, bytes, frame),
            }
        }
    }
}
