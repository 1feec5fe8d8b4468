//! Finds out how many lanes the values of an optimized function have.
//!
//! An element-wise operation has as many as its operands. Only a value made of constants alone can come to stand for
//! vectors of two lengths, and the function is then left as it was.

use dagopt_core::{Function, Instr, Op, Var};

use super::Body;

/// A new value may be read in a block that stands before its own. At most so many passes are made to find them all.
const MOST_PASSES: usize = 8;

/// The lanes that each operand of an instruction must have, given those of its result.
fn of_operands<'a>(body: &'a Body, instr: &Instr, own: u32) -> impl Iterator<Item = u32> + use<'a> {
    let listed: Option<Vec<u32>> = match instr.head.op {
        Op::PureCall => body.signatures.get(&instr.head.aux).map(|types| types.iter().map(|of| of.lanes).collect()),
        Op::Opaque | Op::OpaqueJump => {
            let operands = body.references_of(instr.head.aux).iter().filter(|reference| reference.is_operand);
            Some(operands.map(|reference| body.lanes_of(reference.var)).collect())
        }
        _ => None,
    };
    listed.into_iter().flatten().chain(std::iter::repeat(own))
}

/// The lanes of each variable; empty if there are no vectors. `None` if they do not fit together.
pub(super) fn infer(function: &Function, body: &Body) -> Option<Vec<u32>> {
    if body.lanes.is_empty() {
        return Some(Vec::new());
    }
    let is_written = |var: Var| !function.name(var).is_empty();
    let mut lanes: Vec<Option<u32>> =
        function.variables().map(|var| is_written(var).then(|| body.lanes_of(var))).collect();
    for _ in 0..MOST_PASSES {
        if function.code.iter().all(|instr| instr.dest.some().is_none_or(|dest| lanes[dest.index()].is_some())) {
            break;
        }
        for instr in function.code.iter().filter(|instr| instr.dest != Var::NONE) {
            let found = match (instr.head.op, function.reads(instr).next()) {
                (Op::PureCall, _) => of_operands(body, instr, 0).next(),
                (Op::Opaque | Op::OpaqueJump, _) | (_, None) => Some(body.lanes_of(body.dest(instr.statement))),
                (_, Some(operand)) => lanes[operand.index()],
            };
            lanes[instr.dest.index()] = lanes[instr.dest.index()].or(found);
        }
    }
    let fits = |instr: &Instr| {
        let own = instr.dest.some().map_or(Some(0), |dest| lanes[dest.index()]);
        let wanted = of_operands(body, instr, own.unwrap_or(0));
        let mut operands = function.operands(instr).iter().zip(wanted);
        own.is_some()
            && operands.all(|(operand, wanted)| operand.var().is_none_or(|var| lanes[var.index()] == Some(wanted)))
    };
    function.code.iter().all(fits).then(|| lanes.iter().map(|lanes| lanes.unwrap_or(0)).collect())
}
