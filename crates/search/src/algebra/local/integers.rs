//! Laws of shifts, quotients and remainders.

use dagopt_core::{Flags, Head, Op};

use crate::dag::{Dag, NodeId, Rebuilder};

/// The new node for an old one, if a law applies. `uses` are those of the old nodes.
pub(super) fn simplify(out: &mut Rebuilder, node: NodeId, uses: &[u32]) -> Option<NodeId> {
    let (dag, head) = (&out.old.dag, out.old.dag.head(node));
    let (&[left, right], true) = (dag.operands(node), head.is_plain()) else { return None };
    // A division that traps has its place among the effects, and no other may take it.
    let divides = head.ty.is_int() && !dag.dialect.division_traps;
    let private = |inner: NodeId, op: Op| if uses[inner.index()] == 1 { operands(dag, inner, op) } else { None };
    let (op, old) = match head.op {
        // x << k | y << k ==> (x | y) << k
        Op::And | Op::Or | Op::Xor if matches!(dag.op(left), Op::Shl | Op::Shr | Op::UnsignedShr) => {
            let ([x, count], [y, same]) = (private(left, dag.op(left))?, private(right, dag.op(left))?);
            let [x, y, count] = (count == same).then(|| [x, y, count].map(|operand| out.copy(operand)))?;
            // Shifts with a flag lose no bit, so what held of the shifted values holds of `x` and `y`.
            let shift = Head { flags: dag.head(left).flags.merge(dag.head(right).flags), ..dag.head(left) };
            let flags = if shift.flags == Flags::NONE { Flags::NONE } else { head.flags };
            let joined = out.new.dag.insert(Head { flags, ..head }, &[x, y]);
            return Some(out.new.dag.insert(shift, &[joined, count]));
        }
        // n - n / d * d ==> n % d
        Op::Sub if divides => {
            let [a, b] = private(right, Op::Mul)?;
            let is_quotient =
                |&(quotient, divisor): &(NodeId, NodeId)| private(quotient, Op::Div) == Some([left, divisor]);
            (Op::Rem, [left, [(a, b), (b, a)].into_iter().find(is_quotient)?.1])
        }
        // n % 12 % 4 ==> n % 4, and n % 4 % 12 ==> n % 4
        Op::Rem if divides => {
            let [n, first] = operands(dag, left, Op::Rem)?;
            match (positive(dag, first), positive(dag, right)) {
                _ if first == right => (Op::Rem, [n, first]),
                (Some(a), Some(b)) if a <= b => (Op::Rem, [n, first]),
                (Some(a), Some(b)) if a % b == 0 => (Op::Rem, [n, right]),
                _ => return None,
            }
        }
        // n / 3 / 4 ==> n / 12
        Op::Div if divides => {
            let [n, first] = private(left, Op::Div)?;
            let product = positive(dag, first)?.checked_mul(positive(dag, right)?).filter(|&n| head.ty.wrap(n) == n)?;
            let operands = [out.copy(n), out.new.dag.number(head.ty, product)];
            return Some(out.new.dag.derive(head, Op::Div, &operands));
        }
        _ => return None,
    };
    let new = old.map(|operand| out.copy(operand));
    Some(out.new.dag.derive(head, op, &new))
}

fn operands(dag: &Dag, node: NodeId, op: Op) -> Option<[NodeId; 2]> {
    if dag.op(node) == op && dag.head(node).is_plain() { dag.operands(node).try_into().ok() } else { None }
}

fn positive(dag: &Dag, node: NodeId) -> Option<i64> {
    dag.integer(node).filter(|&n| n > 0)
}
