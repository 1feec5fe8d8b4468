//! For the languages whose values are arrays: each output is an array of its own, with the shape of all the inputs.

use rustc_hash::FxHashSet;

use super::kernel::{Action, Kernel, Term};

/// Whether each output is so already, since an operation makes it anew from all the inputs and arrays.
pub(super) fn whole_outputs(kernel: &Kernel) -> Vec<bool> {
    let mut is_whole = vec![false; kernel.outputs.len()];
    let sources = kernel.inputs.len() + kernel.array_parameters().count();
    if sources >= u128::BITS as usize {
        return is_whole;
    }
    // The sources whose shapes each step has, as bits. A lazy arm may not run, and a call may give any shape.
    let (mut shapes, mut delivered) = (Vec::<u128>::with_capacity(kernel.body.len()), FxHashSet::default());
    for step in &kernel.body {
        let shape_of = |term: &Term| match *term {
            Term::Step(operand) => shapes[operand],
            Term::Input(input) => 1 << input,
            Term::Element(array, _) if kernel.arrays[array].is_users() => 1 << (kernel.inputs.len() + array),
            Term::Element(..) | Term::Integer(_) | Term::Float(_) | Term::Exact(_) | Term::Index(_) | Term::Lazy(_) => {
                0
            }
        };
        if let (Action::Output(output), &[Term::Step(value)]) = (step.action, &step.operands[..]) {
            is_whole[output] = shapes[value] != 0 && shapes[value] == (1 << sources) - 1 && delivered.insert(value);
        }
        let is_elementwise = matches!(step.action, Action::Apply(_) | Action::Choose) && !step.is_lazy();
        shapes.push(if is_elementwise { step.operands.iter().fold(0, |all, term| all | shape_of(term)) } else { 0 });
    }
    is_whole
}
