//! The cost by which an answer is marked: that of its text, with nothing folded, shared or moved on its behalf.

use std::collections::BTreeSet;

use super::steps;
use crate::Program;
use crate::flow::{FlowGraph, find_loops};
use crate::ir::{Class, Function, Instr, Op, translate};
use crate::number::{Ty, Value};

/// How many times a loop is taken to run, as the textbooks take it.
const TURNS: u64 = 10;
/// What a product or a quotient in a loop costs, so that strength reduction pays for the statements that set it up.
const PRODUCT_IN_LOOP: u64 = 2;

/// How many natural loops each block lies in. Those with one header are one loop.
fn depths(graph: &FlowGraph) -> Vec<u32> {
    let successors: Vec<Vec<usize>> =
        graph.blocks.iter().map(|block| block.successors.iter().map(|&next| next as usize).collect()).collect();
    let loops = find_loops(&successors).1;
    let members: BTreeSet<[usize; 2]> =
        loops.iter().flat_map(|natural| natural.blocks.iter().map(|&block| [block, natural.header])).collect();
    let mut depths = vec![0; graph.blocks.len()];
    members.into_iter().for_each(|[block, _]| depths[block] += 1);
    depths
}

/// Whether it is a fraction in lowest terms, such as `1/3`, which is the only way to write that number.
fn is_fraction(function: &Function, instr: &Instr) -> bool {
    let number = |slot: usize| function.value(function.operands(instr)[slot])?.to_rational().filter(|x| x.is_integer());
    instr.head.op == Op::Div
        && instr.head.ty == Ty::REAL
        && number(0).zip(number(1)).is_some_and(|(a, b)| !b.is_unit() && !b.is_zero() && a.gcd(&b).is_unit())
}

fn cost(function: &Function, instr: &Instr, is_in_loop: bool) -> u64 {
    let (op, operands) = (instr.head.op, function.operands(instr));
    let is_free = matches!(op.class(), Class::Copy | Class::Control | Class::Nothing) && op != Op::Opaque;
    if is_free || is_fraction(function, instr) {
        return 0;
    }
    // The books themselves write both `2 * x` and `x + x`.
    let doubles =
        op == Op::Mul && operands.iter().any(|&operand| function.value(operand).and_then(Value::to_i64) == Some(2));
    let of_steps = |(class, count): (Class, usize)| {
        let is_dear = is_in_loop && !doubles && matches!(class, Class::Multiplication | Class::Division);
        count as u64 * if is_dear { PRODUCT_IN_LOOP } else { 1 }
    };
    steps(op, operands.last().and_then(|&last| function.value(last))).into_iter().map(of_steps).sum::<u64>().max(1)
}

impl Program {
    pub fn cost_as_written(&self) -> u64 {
        let mut total = 0u64;
        for function in self.functions.iter().map(translate) {
            let graph = FlowGraph::new(&function);
            for (block, depth) in depths(&graph).into_iter().enumerate() {
                let once: u64 =
                    graph.code(&function, block).iter().map(|instr| cost(&function, instr, depth > 0)).sum();
                total = total.saturating_add(once.saturating_mul(TURNS.saturating_pow(depth)));
            }
        }
        total
    }
}
