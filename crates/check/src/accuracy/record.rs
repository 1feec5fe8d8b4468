//! Turns two programs into tapes with the same inputs and outputs.

use std::collections::BTreeMap;

use dagopt_core::rounding::{Format, Tape};
use dagopt_core::{
    Arith, Error, Interval, Message, Node, Notation, Obstacle, Op, Place, Program, Rational, Scalars, Var,
};
use smallvec::SmallVec;

use crate::check::with_results_of;
use crate::say;

pub(super) struct Recording {
    pub tape: Tape,
    /// What each constant has more than its rounded value.
    pub constant_errors: Vec<f64>,
}

pub(super) struct Pair {
    pub recordings: [Recording; 2],
    /// The names of the inputs and of the outputs.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

fn refusal(what: Message) -> Error {
    Error::new(say::rounding_not_measured(what))
}

fn scalars(program: &Program) -> Result<Scalars, Error> {
    Scalars::of(program).map_err(|Obstacle { head, .. }| match head.op {
        _ if head.clobbers() => refusal(say::side_effects()),
        Op::Load | Op::Store => refusal(say::computed_array()),
        Op::Offset => refusal(say::computed_index()),
        op if op.has_target() => refusal(say::jump()),
        op => refusal(say::code(op.symbol())),
    })
}

/// The outputs are the results of the first.
pub(super) fn record(programs @ [first, second]: [&Program; 2], format: Format) -> Result<Pair, Error> {
    if programs.iter().any(|program| program.notation != Notation::Tac || program.arith != Arith::Real) {
        return Err(Error::new(say::rounding_needs_reals()));
    }
    let (sides, mut ranges) = ([scalars(first)?, scalars(&with_results_of(first, second))?], BTreeMap::new());
    for (side, frame) in sides.iter().zip(programs.map(|program| &program.functions[0].frame)) {
        for input in &side.inputs {
            let range = frame.names.find(&input.place.name).and_then(|var| frame.ranges.get(&Var(var)));
            ranges.entry(input.place.to_string()).or_insert(range.copied().unwrap_or(Interval::ALL));
        }
    }
    let mut outputs: Vec<Place> = sides[0].results.iter().map(|result| result.place.clone()).collect();
    let variables = outputs.partition_point(|place| place.indices.is_empty());
    outputs[variables..].sort_by_cached_key(Place::to_string);
    let (mut empty, inputs) = (Tape::new(format), ranges.keys().cloned().collect::<Vec<_>>());
    ranges.values().for_each(|&range| _ = empty.input(range, false));
    let returns = sides[0].formulas.returned.is_some();
    let [first, second] = sides.map(|side| recording(&side, empty.clone(), &inputs, &outputs, returns));
    let outputs = outputs.iter().map(Place::to_string).chain(returns.then(|| "return".into())).collect();
    Ok(Pair { recordings: [first?, second?], inputs, outputs })
}

/// `tape` has the inputs, whose names are sorted.
fn recording(
    side: &Scalars,
    tape: Tape,
    inputs: &[String],
    outputs: &[Place],
    returns: bool,
) -> Result<Recording, Error> {
    let (mut recording, mut steps) = (Recording { tape, constant_errors: Vec::new() }, vec![0; side.same_as.len()]);
    let input = |place: &Place| inputs.binary_search(&place.to_string()).ok().map(|step| step as u32);
    side.inputs.iter().for_each(|placed| steps[placed.value] = input(&placed.place).expect("it is an input"));
    // Each literal is rounded, and so is each operation on literals. Only what floats lack is computed exactly.
    let constant = |node: usize| match side.formulas.nodes[node].arithmetic() {
        Some(op) if !op.needs_integers() => None,
        _ => side.constants[node].as_ref()?.to_rational(),
    };
    let step = |recording: &mut Recording, steps: &[u32], node: usize| {
        let Some(value) = constant(side.same_as[node]) else { return steps[side.same_as[node]] };
        let format = recording.tape.format;
        let (nearest, is_rounded) = (format.nearest(&value), !value.fits(format.ty));
        let rounded = if is_rounded { Rational::from_f64(nearest) } else { None };
        recording.constant_errors.push(rounded.map_or(0.0, |rounded| (&value - &rounded).to_f64()));
        recording.tape.constant(nearest, is_rounded)
    };
    for (index, node) in side.formulas.nodes.iter().enumerate() {
        match node.arithmetic() {
            Some(op) if op.needs_integers() && side.constants[index].is_some() => {}
            Some(op) if !op.needs_integers() => {
                let operands = node.operands().into_iter().map(|operand| step(&mut recording, &steps, operand));
                let operands: SmallVec<[u32; 3]> = operands.collect();
                steps[index] = recording.tape.push(op, &operands);
            }
            Some(op) => return Err(refusal(say::code(op.symbol()))),
            None if matches!(node, Node::Call(..)) => return Err(refusal(say::code("call"))),
            None => {}
        }
    }
    let missing = |name: &str| Error::new(say::second_gives_no_value(name));
    for place in outputs {
        let output = side.values.get(place).map(|&node| step(&mut recording, &steps, node)).or_else(|| input(place));
        recording.tape.outputs.push(output.ok_or_else(|| missing(&place.to_string()))?);
    }
    if returns {
        let output = step(&mut recording, &steps, side.formulas.returned.ok_or_else(|| missing("return"))?);
        recording.tape.outputs.push(output);
    }
    Ok(recording)
}
