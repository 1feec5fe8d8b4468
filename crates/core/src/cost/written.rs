//! The cost by which an answer is marked: that of its text, with nothing folded, shared or moved on its behalf.

use std::collections::BTreeSet;

use super::steps;
use crate::Program;
use crate::flow::{FlowGraph, find_loops, irreducible_cycles};
use crate::ir::{Class, Function, Instr, Op, Var, translate};
use crate::number::{Ty, Value};

/// How many times a loop is taken to run, as the textbooks take it.
const TURNS: u64 = 10;
/// What a product or a quotient in a loop costs, so that strength reduction pays for the statements that set it up.
const PRODUCT_IN_LOOP: u64 = 2;

/// How many loops each block lies in. Those with one header are one loop.
fn depths(graph: &FlowGraph) -> Vec<u32> {
    let successors = graph.successor_lists();
    let loops = find_loops(&successors).1;
    let members: BTreeSet<[usize; 2]> =
        loops.iter().flat_map(|natural| natural.blocks.iter().map(|&block| [block, natural.header])).collect();
    let mut depths = vec![0; graph.blocks.len()];
    members.into_iter().for_each(|[block, _]| depths[block] += 1);
    irreducible_cycles(&successors, &loops).concat().into_iter().for_each(|block| depths[block] = depths[block].max(1));
    depths
}

/// For each variable, the depth of the deepest loop that counts with it, or tests a counter against it; else zero.
fn counting_depths(function: &Function, graph: &FlowGraph, depths: &[u32]) -> Vec<u32> {
    let code = || {
        depths
            .iter()
            .enumerate()
            .flat_map(|(block, &depth)| graph.code(function, block).iter().map(move |instr| (instr, depth)))
    };
    let (mut assigned, mut counting) = (vec![0; function.variable_count()], vec![0; function.variable_count()]);
    for (instr, depth) in code().filter(|(instr, _)| instr.dest != Var::NONE) {
        assigned[instr.dest.index()] = depth.max(assigned[instr.dest.index()]);
    }
    for (instr, depth) in code().filter(|(instr, _)| matches!(instr.head.op, Op::Add | Op::Sub)) {
        let mut changing = function.reads(instr).filter(|var| assigned[var.index()] >= depth);
        if changing.next() == Some(instr.dest) && changing.next().is_none() {
            counting[instr.dest.index()] = depth.max(counting[instr.dest.index()]);
        }
    }
    let counters = counting.clone();
    for (test, depth) in code().filter(|(instr, _)| matches!(instr.head.op, Op::If(_) | Op::IfFalse(_))) {
        if function.reads(test).any(|var| counters[var.index()] > 0) {
            function.reads(test).for_each(|var| counting[var.index()] = depth.max(counting[var.index()]));
        }
    }
    counting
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
            let depths = depths(&graph);
            let counting = counting_depths(&function, &graph, &depths);
            for (block, &depth) in depths.iter().enumerate() {
                // The books' strength reduction leaves `t = 4 * i` before the loop, even right after `i = 0`.
                let sets_up = |instr: &Instr| {
                    instr.head.op == Op::Mul
                        && function.reads(instr).next().is_some()
                        && counting[instr.dest.index()] > depth
                };
                let paid = graph.code(&function, block).iter().filter(|instr| !sets_up(instr));
                let once: u64 = paid.map(|instr| cost(&function, instr, depth > 0)).sum();
                total = total.saturating_add(once.saturating_mul(TURNS.saturating_pow(depth)));
            }
        }
        total
    }
}
