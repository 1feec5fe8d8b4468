//! Interleaves chains of instructions that do not depend on each other.
//!
//! The formulas come in an order that keeps few values alive, in which each instruction tends to wait for the one
//! before it. A processor looks ahead by only two or three calls of `exp`. So this simulates one, and fills each wait
//! with the nearest instruction that could start, until values computed ahead of their turn fill half the registers.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use crate::vector::{Instruction, Op};

/// How far ahead an instruction may be taken from.
const WINDOW: usize = 200;
/// The latency of a product. Time is counted in the instructions that a processor could start meanwhile.
const PRODUCT_LATENCY: usize = 10;

fn latency(op: Op) -> usize {
    match op {
        Op::Div | Op::Sqrt => 4 * PRODUCT_LATENCY,
        Op::Mul | Op::MulAdd { .. } | Op::Choose(_) | Op::Load(_) => PRODUCT_LATENCY,
        _ => PRODUCT_LATENCY / 2,
    }
}

/// The places of the instructions that are no constants, in their new order.
pub fn schedule(code: &[Instruction], registers: usize) -> Vec<u32> {
    let is_constant = |place: usize| matches!(code[place].op, Op::Constant(_));
    let mut readers = vec![SmallVec::<[u32; 4]>::new(); code.len()];
    let mut awaited = vec![0; code.len()];
    for (place, instruction) in code.iter().enumerate() {
        for &operand in instruction.operands.iter().filter(|&&operand| !is_constant(operand as usize)) {
            readers[operand as usize].push(place as u32);
            awaited[place] += 1;
        }
    }
    let mut reads_left: Vec<usize> = readers.iter().map(SmallVec::len).collect();
    let mut ready: BTreeSet<usize> =
        (0..code.len()).filter(|&place| awaited[place] == 0 && !is_constant(place)).collect();
    // When each instruction can start, and the live values that were computed ahead of their turn.
    let (mut starts, mut early) = (vec![0; code.len()], Vec::<usize>::new());
    let (mut order, mut now) = (Vec::with_capacity(code.len()), 0);
    while let Some(&due) = ready.first() {
        early.retain(|&place| place > due && reads_left[place] > 0);
        let may_go = |&place: &usize| {
            let ends_a_life = || code[place].operands.iter().any(|&operand| reads_left[operand as usize] == 1);
            place == due || early.len() < registers / 2 || ends_a_life()
        };
        let mut next = due;
        for place in ready.range(due..due + WINDOW).copied().filter(may_go) {
            if starts[place] < starts[next] {
                next = place;
            }
            if starts[next] <= now {
                break;
            }
        }
        ready.remove(&next);
        order.push(next as u32);
        early.push(next);
        now = starts[next].max(now) + 1;
        for &operand in code[next].operands.iter().filter(|&&operand| !is_constant(operand as usize)) {
            reads_left[operand as usize] -= 1;
        }
        for reader in readers[next].iter().map(|&reader| reader as usize) {
            starts[reader] = starts[reader].max(now + latency(code[next].op));
            awaited[reader] -= 1;
            if awaited[reader] == 0 {
                ready.insert(reader);
            }
        }
    }
    order
}
