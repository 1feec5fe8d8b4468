//! The bitwise laws that mix two operators. Each turns three operations into two.

use crate::dag::NodeId;
use crate::dag::Rebuilder;
use crate::ir::Op;

/// The new node for an old one, if a law applies. `uses` are those of the old nodes.
pub(crate) fn distribute(out: &mut Rebuilder, node: NodeId, uses: &[u32]) -> Option<NodeId> {
    let (dag, head) = (&out.old.dag, out.old.dag.head(node));
    let (Op::And | Op::Or | Op::Xor, &[left, right]) = (head.op, dag.operands(node)) else { return None };
    let inner = dag.op(left);
    if inner != dag.op(right)
        || ![node, left, right].into_iter().all(|node| dag.head(node).is_plain())
        || uses[left.index()] + uses[right.index()] > 2
    {
        return None;
    }
    let (&[a, b], &[c, d]) = (dag.operands(left), dag.operands(right)) else { return None };
    let pairings = [(b, d, a, c), (a, c, b, d), (a, d, b, c), (b, c, a, d)];
    let (common, _, x, y) = pairings
        .into_iter()
        .take(if inner.mirrored().is_some() { 4 } else { 1 })
        .find(|pairing| pairing.0 == pairing.1)?;
    let joined = match (head.op, inner) {
        // x & m | y & m ==> (x | y) & m, and x << k | y << k ==> (x | y) << k
        (Op::Or | Op::Xor, Op::And) | (Op::And, Op::Or) | (_, Op::Shl | Op::Shr | Op::UnsignedShr) => head.op,
        // ~x & ~y ==> ~(x | y)
        (Op::And, Op::Xor) if dag.integer(common) == Some(-1) => Op::Or,
        (Op::Or, Op::Xor) if dag.integer(common) == Some(-1) => Op::And,
        _ => return None,
    };
    let [common, x, y] = [common, x, y].map(|operand| out.copy(operand));
    let dag = &mut out.new.dag;
    let joined = dag.derive(head, joined, &[x, y]);
    Some(dag.derive(head, inner, &[joined, common]))
}
