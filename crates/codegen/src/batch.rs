//! Puts a kernel into a loop over points. What depends on uniform inputs alone is computed once, before the loop.

use dagopt_core::{Diagnostic, matches};

use super::kernel::{Action, Batch, Kernel, Step, Term};
use crate::say;

pub(super) fn add_loop(kernel: &mut Kernel, uniform: &[String]) -> Result<(), Diagnostic> {
    let can_be_uniform =
        kernel.arrays.iter().filter(|array| array.is_users() && !array.is_written()).map(|array| &array.name);
    let names: Vec<&String> = kernel.inputs.iter().chain(can_be_uniform).collect();
    if let Some(pattern) = uniform.iter().find(|pattern| !names.iter().any(|name| matches(pattern, name))) {
        let fault = Diagnostic::new(say::not_uniform(pattern));
        return Err(fault.with_help(say::only_arrays_keep_names()));
    }
    let varies = |name: &String| !uniform.iter().any(|pattern| matches(pattern, name));
    for array in &mut kernel.arrays {
        array.varies = array.is_written() || !array.is_users() || varies(&array.name);
        if array.varies && array.extents.contains(&None) {
            let fault = Diagnostic::new(say::batch_needs_constant_indices(&array.name));
            return Err(fault.with_help(say::make_it_uniform()));
        }
    }
    let batch = Batch { count: "n".into(), index: "i".into(), varies: kernel.inputs.iter().map(varies).collect() };
    let mut is_inside: Vec<bool> = Vec::with_capacity(kernel.body.len());
    for step in &kernel.body {
        let reads_point = step.terms().any(|term| match *term {
            Term::Step(operand) => is_inside[operand],
            Term::Input(input) => batch.varies[input],
            Term::Element(array, _) => kernel.arrays[array].varies,
            Term::Integer(_) | Term::Float(_) | Term::Exact(_) | Term::Index(_) | Term::Lazy(_) => false,
        });
        let loads_point =
            step.actions().any(|action| matches!(action, Action::Load(array) if kernel.arrays[array].varies));
        is_inside.push(reads_point || loads_point || !step.action.has_value());
    }
    let (steps, mut positions) = (std::mem::take(&mut kernel.body), vec![0; is_inside.len()]);
    for is_loop in [false, true] {
        kernel.body.extend(is_loop.then(|| Step::new(Action::Loop, [])));
        for (index, step) in steps.iter().enumerate().filter(|&(index, _)| is_inside[index] == is_loop) {
            positions[index] = kernel.body.len();
            kernel.body.push(step.mapped(&|term| {
                if let Term::Step(old) = term { Term::Step(positions[*old]) } else { term.clone() }
            }));
        }
    }
    kernel.batch = Some(batch);
    Ok(())
}
