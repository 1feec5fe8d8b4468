//! Drops the operations on integers that change no bit which is both uncertain and read.
//!
//! One pass backwards finds the bits of each value that its readers demand. In `((a & 255) + b) & 255` those of the
//! inner mask are the lowest eight, and it leaves them as they are.

use dagopt_core::{Flags, Head, Op, Var};

use super::known_bits::{Bits, KnownBits, is_plain_integer};
use crate::dag::{Block, Dag, NodeId, Operands, Rebuilder, rebuild};

const ALL: u64 = u64::MAX;

/// The bits on which these bits of a sum or a product depend.
fn with_lower(bits: u64) -> u64 {
    ALL.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

/// An operand that has the `demanded` bits of a node.
fn equal_operand(dag: &Dag, known: &KnownBits, node: NodeId, demanded: u64) -> Option<NodeId> {
    let (op, &[a, b]) = (dag.op(node), dag.operands(node)) else { return None };
    let is_equal = |kept: NodeId, other: NodeId| {
        let (kept, other) = (known.of(kept), known.of(other));
        match op {
            Op::And => (kept.may & !other.must) as u64 & demanded == 0,
            Op::Or => (other.may & !kept.must) as u64 & demanded == 0,
            Op::Xor => other.may as u64 & demanded == 0,
            Op::Add | Op::Sub => other.may as u64 & with_lower(demanded) == 0,
            _ => false,
        }
    };
    if is_equal(a, b) { Some(a) } else { (op != Op::Sub && is_equal(b, a)).then_some(b) }
}

/// The bits of the operand in `slot` on which the `demanded` bits of a node depend.
fn demand(dag: &Dag, known: &KnownBits, node: NodeId, slot: usize, demanded: u64) -> Option<u64> {
    let (head, operands) = (dag.head(node), dag.operands(node));
    if !is_plain_integer(head) {
        return None;
    }
    let other = operands.get(1 - slot.min(1)).copied();
    let count = other.and_then(|other| dag.integer(other)).map(|count| count as u64);
    let count = count.filter(|&count| Some(count) < head.ty.width().map(u64::from));
    // Only one operand may rely on the known bits of the other, which must then stay as they are.
    let certainty = |operand: NodeId| (known.of(operand).count(), operand);
    let relied_on = other.filter(|&other| certainty(other) > certainty(operands[slot]));
    let other = relied_on.map_or(Bits::UNKNOWN, |other| known.of(other));
    let sign = 1 << (dag.head(operands[slot]).ty.width()? - 1);
    Some(match head.op {
        Op::And => demanded & other.may as u64,
        Op::Or => demanded & !other.must as u64,
        Op::Xor | Op::Truncate | Op::ZeroExtend => demanded,
        Op::Select if slot > 0 => demanded,
        Op::Add | Op::Sub | Op::Neg => with_lower(demanded),
        Op::Mul => with_lower(demanded).checked_shr(other.may.trailing_zeros()).unwrap_or(0),
        _ if slot > 0 => return None,
        Op::Shl => count.map_or(with_lower(demanded), |count| demanded >> count),
        Op::UnsignedShr => demanded << count?,
        Op::Shr if demanded > with_lower(sign) >> count? => demanded << count? | sign,
        Op::Shr => demanded << count?,
        Op::SignExtend if demanded > with_lower(sign) => demanded | sign,
        Op::SignExtend => demanded,
        _ => return None,
    })
}

/// `None` if no operation is needless. Values within the block may change, though only in bits that nothing reads.
pub(super) fn simplify(block: &Block) -> Option<Block> {
    let (dag, known) = (&block.dag, KnownBits::new(&block.dag));
    // It is `None` for a node that nothing reads.
    let mut demands: Vec<Option<u64>> = vec![None; dag.len()];
    block.roots().for_each(|root| demands[root.index()] = Some(ALL));
    let mut equals = vec![None; dag.len()];
    for node in dag.ids().rev() {
        let (head, Some(mut demanded)) = (dag.head(node), demands[node.index()]) else { continue };
        if is_plain_integer(head) {
            demanded = head.ty.unsigned(demanded as i64);
            equals[node.index()] = equal_operand(dag, &known, node, demanded);
        }
        let mut ask = |operand: NodeId, bits: u64| *demands[operand.index()].get_or_insert(0) |= bits;
        match equals[node.index()] {
            Some(operand) => ask(operand, demanded),
            None => (dag.operands(node).iter().enumerate())
                .for_each(|(slot, &operand)| ask(operand, demand(dag, &known, node, slot, demanded).unwrap_or(ALL))),
        }
    }
    equals.iter().find(|equal| equal.is_some())?;
    // A value that may have changed loses its name, which a debugger or a reader would take for the old value.
    let (mut block, mut has_changed) = (block.clone(), vec![false; dag.len()]);
    for node in dag.ids().filter(|&node| is_plain_integer(dag.head(node))) {
        let ty = dag.head(node).ty;
        let is_partly_read = demands[node.index()].is_some_and(|bits| ty.wrap(bits as i64) != -1);
        let reads_change = dag.operands(node).iter().any(|operand| has_changed[operand.index()]);
        if is_partly_read && (reads_change || equals[node.index()].is_some()) {
            (has_changed[node.index()], block.origins[node.index()].name) = (true, Var::NONE);
        }
    }
    let replace = |out: &mut Rebuilder, node: NodeId| {
        if let Some(operand) = equals[node.index()] {
            return Some(out.copy(operand));
        }
        // A flag such as `nsw` is a promise about all bits of the operands.
        if dag.head(node).flags == Flags::NONE || !dag.operands(node).iter().any(|operand| has_changed[operand.index()])
        {
            return None;
        }
        let operands: Operands = dag.operands(node).iter().map(|&operand| out.copy(operand)).collect();
        Some(out.new.dag.insert(Head { flags: Flags::NONE, ..dag.head(node) }, &operands))
    };
    Some(rebuild(&block, replace).block)
}
