//! Cuts a long function into parts, which hand values on through one array.

use std::collections::BTreeSet;

use super::kernel::{Action, Array, Kernel, Part, Purpose, Step, Term, arrays_used};

/// Leaves a function of at most `most` operations whole, as it does all if `most` is zero.
pub(super) fn split(kernel: &mut Kernel, most: usize) {
    let mut operations = 0_usize;
    let part_of = |step: &Step| {
        operations += step
            .actions()
            .filter(|action| matches!(action, Action::Apply(_) | Action::Choose | Action::Call(_)))
            .count();
        operations.saturating_sub(1).checked_div(most).unwrap_or(0)
    };
    let mut parts: Vec<usize> = kernel.body.iter().map(part_of).collect();
    // A choice with lazy steps stays whole, and so may skip a number.
    parts.chunk_by_mut(|a, b| a == b).enumerate().for_each(|(number, steps)| steps.fill(number));
    let Some(&last_part @ 1..) = parts.last() else { return };
    let steps = std::mem::take(&mut kernel.body);
    let mut last_reader = parts.clone();
    for (step, &part) in steps.iter().zip(&parts) {
        step.reads().for_each(|operand| last_reader[operand] = part);
    }

    // The array holds the inputs, the outputs, and then the values that outlive their parts.
    let (work, first_output) = (kernel.arrays.len(), kernel.inputs.len());
    let element = |slot: usize| Term::Element(work, [slot as u64].into());
    let store = |slot: usize, value: Term| Step::new(Action::Store(work), [Term::Index(slot as u64), value]);
    let mut length = first_output + kernel.outputs.len();
    let (mut free, mut freed_after) = (Vec::new(), vec![Vec::new(); last_part + 1]);
    let (mut slots, mut positions) = (vec![0; steps.len()], vec![0; steps.len()]);
    let mut bodies: Vec<Vec<Step>> = vec![Vec::new(); last_part + 1];
    for (index, (step, &part)) in steps.iter().zip(&parts).enumerate() {
        if part > 0 {
            free.append(&mut freed_after[part - 1]);
        }
        let step = step.mapped(&|term| match *term {
            Term::Step(operand) if parts[operand] == part => Term::Step(positions[operand]),
            Term::Step(operand) => element(slots[operand]),
            Term::Input(input) => element(input),
            Term::Integer(_) | Term::Float(_) | Term::Exact(_) | Term::Index(_) | Term::Element(..) | Term::Lazy(_) => {
                term.clone()
            }
        });
        let body = &mut bodies[part];
        if let Action::Output(output) = step.action {
            body.push(store(first_output + output, step.operands[0].clone()));
        } else {
            body.push(step);
        }
        positions[index] = body.len() - 1;
        if last_reader[index] > part {
            slots[index] = free.pop().unwrap_or(length);
            length = length.max(slots[index] + 1);
            freed_after[last_reader[index]].push(slots[index]);
            body.push(store(slots[index], Term::Step(positions[index])));
        }
    }

    kernel.body.extend((0..first_output).map(|input| store(input, Term::Input(input))));
    kernel.body.extend((0..=last_part).map(|part| Step::new(Action::Part(part), [])));
    let outputs = 0..kernel.outputs.len();
    kernel.body.extend(outputs.map(|output| Step::new(Action::Output(output), [element(first_output + output)])));
    kernel.arrays.extend((length > 0).then(|| Array::of_length("work", length, Purpose::Work)));
    for steps in bodies {
        let callee = |action| if let Action::Call(callee) = action { Some(callee) } else { None };
        let callees =
            steps.iter().flat_map(Step::actions).filter_map(callee).collect::<BTreeSet<_>>().into_iter().collect();
        let name = format!("{}_part{}", kernel.name, kernel.parts.len() + 1);
        kernel.parts.push(Part { name, arrays: arrays_used(steps.iter()), callees, steps });
    }
}
