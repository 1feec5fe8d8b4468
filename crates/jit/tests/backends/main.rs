//! One set of tests for every back end that the processor has. `tests/tools/test_neon.py` runs them on AArch64.

mod formulas;
mod functions;
#[cfg(unix)]
mod memory;
mod programs;

use dagopt_core::Formulas;
use dagopt_jit::{Backend, Compiled, Float};

fn compiled<T: Float>(formulas: &Formulas, backend: Backend) -> Compiled<T> {
    Compiled::new(formulas, Vec::new(), Vec::new(), backend).unwrap()
}

/// A row for each output.
fn computed<T: Float>(function: &Compiled<T>, inputs: &[Vec<T>], outputs: usize) -> Vec<Vec<T>> {
    let mut rows = vec![vec![T::default(); inputs[0].len()]; outputs];
    let inputs: Vec<&[T]> = inputs.iter().map(Vec::as_slice).collect();
    function.at_points(&inputs, &mut rows.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>()).unwrap();
    rows
}

fn is_same<T: Float>(a: T, b: T) -> bool {
    a.widened().to_bits() == b.widened().to_bits() || a.widened().is_nan() && b.widened().is_nan()
}

#[test]
fn the_processor_has_its_machine_code() {
    assert_eq!(Backend::available().last(), Some(&Backend::Portable));
    assert_eq!(Backend::best() == Backend::Neon, cfg!(target_arch = "aarch64"));
}
