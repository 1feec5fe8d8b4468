//! An integer as a sum of multiples of bitwise functions and of other values.

use std::collections::BTreeMap;

use dagopt_core::{Op, Ty};
use smallvec::SmallVec;

use super::functions::{MOST_VARIABLES, Table, apply, variable};
use crate::algebra::local::known_bits::is_plain_integer;
use crate::algebra::local::logic;
use crate::dag::{Dag, NodeId};

/// A sum is opened through at most so many operations that other sums may open too, and a bitwise function through so many.
const MOST_LINEAR: usize = 256;
const MOST_BITWISE: usize = 12;

/// A variable of a bitwise function. A mask counts as one, and a negative mask as the complement of one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Leaf {
    Node(NodeId),
    Mask(i64),
}

pub(super) type Leaves = SmallVec<[Leaf; MOST_VARIABLES]>;

pub(super) fn is_bitwise(dag: &Dag, node: NodeId) -> bool {
    dag.head(node).is_plain() && logic::is_bitwise(dag.op(node))
}

/// An operation as multiples of its operands, plus a constant.
pub(super) struct Linear {
    pub operands: SmallVec<[(NodeId, i64); 2]>,
    constant: i64,
}

pub(super) fn linear(dag: &Dag, node: NodeId) -> Option<Linear> {
    let (head, operands) = (dag.head(node), dag.operands(node));
    // Among single bits, a sum is a xor.
    if !is_plain_integer(head) || head.ty == Ty::BOOL {
        return None;
    }
    let with_constant = || match *operands {
        [a, b] => dag.integer(b).map(|constant| (a, constant)).or_else(|| Some((b, dag.integer(a)?))),
        _ => None,
    };
    let (terms, constant): (&[(NodeId, i64)], i64) = match (head.op, operands) {
        (Op::Add, &[a, b]) => (&[(a, 1), (b, 1)], 0),
        (Op::Sub, &[a, b]) => (&[(a, 1), (b, -1)], 0),
        (Op::Neg, &[a]) => (&[(a, -1)], 0),
        (Op::Mul, _) => (&[with_constant()?], 0),
        (Op::Shl, &[a, count]) => {
            let width = i64::from(head.ty.width()?);
            (&[(a, 1 << dag.integer(count).filter(|count| (0..width).contains(count))?)], 0)
        }
        (Op::Xor, _) => (&[(with_constant().filter(|&(_, mask)| mask == -1)?.0, -1)], -1),
        _ => return None,
    };
    Some(Linear { operands: terms.into(), constant })
}

/// A bitwise function within a sum.
pub(super) struct Cone {
    /// Its operations, the latest first.
    pub nodes: SmallVec<[NodeId; MOST_BITWISE]>,
    /// In order.
    pub leaves: Leaves,
}

impl Cone {
    /// It is opened as far as that leaves few enough variables.
    pub fn of(dag: &Dag, root: NodeId) -> Option<Cone> {
        let (mut nodes, mut best) = (SmallVec::new(), None);
        let mut open = SmallVec::<[NodeId; 2 * MOST_BITWISE]>::from_slice(&[root]);
        while nodes.len() < MOST_BITWISE
            && let Some(place) = open.iter().rposition(|&node| is_bitwise(dag, node))
        {
            let node = open.remove(place);
            nodes.push(node);
            open.extend_from_slice(dag.operands(node));
            open.sort_unstable();
            open.dedup();
            let mut leaves: SmallVec<[Leaf; 2 * MOST_BITWISE]> =
                open.iter().filter_map(|&node| leaf(dag, node)).collect();
            leaves.sort_unstable();
            leaves.dedup();
            if leaves.len() <= MOST_VARIABLES {
                best = Some((nodes.len(), Leaves::from_slice(&leaves)));
            }
        }
        let (length, leaves) = best?;
        nodes.truncate(length);
        Some(Cone { nodes, leaves })
    }

    /// Its truth table, in variables among which are its own.
    pub fn table(&self, dag: &Dag, variables: &[Leaf]) -> Table {
        let mut tables = vec![0; self.nodes.len()];
        for (place, &node) in self.nodes.iter().enumerate().rev() {
            let [a, b] = [0, 1].map(|slot| {
                let operand = dag.operands(node)[slot];
                if let Some(inner) = self.nodes.iter().position(|&inner| inner == operand) {
                    return tables[inner];
                }
                let own = leaf(dag, operand);
                let table = variables.iter().position(|&leaf| Some(leaf) == own).map_or(0, variable);
                if dag.integer(operand).is_some_and(i64::is_negative) { !table } else { table }
            });
            tables[place] = apply(dag.op(node), a, b);
        }
        tables[0]
    }
}

/// `None` for 0 and -1.
fn leaf(dag: &Dag, node: NodeId) -> Option<Leaf> {
    match dag.integer(node) {
        Some(0 | -1) => None,
        Some(mask) => Some(Leaf::Mask(mask.max(!mask))),
        None => Some(Leaf::Node(node)),
    }
}

pub(super) struct Sum {
    pub ty: Ty,
    pub terms: BTreeMap<NodeId, i64>,
    pub constant: i64,
    /// The operations that have been opened, the latest first.
    pub nodes: Vec<NodeId>,
    /// Whether others read one of those too.
    pub has_shared: bool,
}

impl Sum {
    /// It opens the operations that nothing else reads, and at most `shared` others, but none that `stays`.
    pub fn of(dag: &Dag, uses: &[u32], root: NodeId, mut shared: usize, stays: impl Fn(NodeId) -> bool) -> Sum {
        #[derive(Default)]
        struct Pending {
            coefficient: i64,
            reads: u32,
            /// Whether another sum may open it too.
            is_common: bool,
        }
        let ty = dag.head(root).ty;
        let mut sum = Sum { ty, terms: BTreeMap::new(), constant: 0, nodes: Vec::new(), has_shared: false };
        let mut pending =
            BTreeMap::from([(root, Pending { coefficient: 1, reads: uses[root.index()], is_common: false })]);
        let mut common = 0;
        while let Some((node, Pending { coefficient, reads, is_common })) = pending.pop_last() {
            let is_private = reads == uses[node.index()];
            let may_open = !stays(node) && (!is_common || common < MOST_LINEAR) && (is_private || shared > 0);
            match (dag.integer(node), linear(dag, node)) {
                (Some(constant), _) => sum.add_constant(coefficient.wrapping_mul(constant)),
                (_, Some(Linear { operands, constant })) if may_open => {
                    shared -= usize::from(!is_private);
                    sum.has_shared |= !is_private;
                    common += usize::from(is_common);
                    sum.nodes.push(node);
                    sum.add_constant(coefficient.wrapping_mul(constant));
                    for (operand, factor) in operands {
                        let own = pending.entry(operand).or_default();
                        own.coefficient = own.coefficient.wrapping_add(coefficient.wrapping_mul(factor));
                        own.reads += u32::from(is_private);
                        own.is_common = is_common || uses[operand.index()] > 1;
                    }
                }
                _ => sum.add(Leaf::Node(node), coefficient),
            }
        }
        sum
    }

    pub fn add_constant(&mut self, constant: i64) {
        self.constant = self.ty.wrap(self.constant.wrapping_add(constant));
    }

    pub fn add(&mut self, leaf: Leaf, coefficient: i64) {
        match leaf {
            Leaf::Mask(mask) => self.add_constant(coefficient.wrapping_mul(mask)),
            Leaf::Node(node) => match self.coefficient_plus(leaf, coefficient) {
                0 => _ = self.terms.remove(&node),
                total => _ = self.terms.insert(node, total),
            },
        }
    }

    pub fn coefficient_plus(&self, leaf: Leaf, more: i64) -> i64 {
        self.ty.wrap(self.coefficient(leaf).wrapping_add(more))
    }

    pub fn coefficient(&self, leaf: Leaf) -> i64 {
        match leaf {
            Leaf::Node(node) => self.terms.get(&node).copied().unwrap_or(0),
            Leaf::Mask(_) => 0,
        }
    }
}
