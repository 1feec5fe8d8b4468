//! Splits a block into parts, and lifts each into a circuit.

use std::sync::OnceLock;

use dagopt_core::sets::Sets;
use dagopt_core::{Class, CostModel, Flags, Head, Math, Op, Rational, Ty};
use rustc_hash::FxHashMap;

use super::Part;
use super::circuit::{Circuit, Kind, Law, Wire};
use super::scopes::scopes;
use crate::dag::{Block, Dag, NodeId, NodeMap};

/// A part ends once it has this many outputs and bracketed sums, which keeps the work on a huge block within the
/// caches. A long formula that is multiplied out has few of either, and stays whole.
const MOST_PIECES: usize = 4096;

/// Whether a node is a minimum or a maximum whose operands may be regrouped. Those of `min` and `max` may not where NaN
/// counts, since they take it from their first operand alone.
pub(crate) fn is_semilattice(dag: &Dag, node: NodeId) -> bool {
    let (head, Some(extreme)) = (dag.head(node), dag.op(node).extreme()) else { return false };
    let is_symmetric = extreme.tested_slot.is_some() || !dag.dialect.heeds_nan();
    head.is_plain() && (head.ty.is_int() || head.ty == Ty::REAL && is_symmetric && !dag.dialect.platform.is_complex)
}

fn law(dag: &Dag, node: NodeId) -> Option<(Ty, Law)> {
    let (head, operands) = (dag.head(node), dag.operands(node));
    let is_field =
        head.ty == Ty::REAL || head.ty.is_float() && dag.dialect.fast_math && head.flags.contains(Flags::FIELD);
    let is_finite = || operands.iter().filter_map(|&operand| dag.value(operand)).all(|value| value.is_finite());
    let law = match head.op {
        _ if !head.is_plain() || !(head.ty.is_int() || is_field && is_finite()) => return None,
        // It was too large to fold.
        _ if operands.iter().all(|&operand| dag.op(operand) == Op::Const) => return None,
        Op::Add | Op::Sub | Op::Mul | Op::Neg if is_field => Law::Field,
        Op::Div if is_field && !dag.value(operands[1]).is_some_and(|divisor| divisor.is_zero()) => Law::Field,
        Op::Add | Op::Sub | Op::Mul | Op::Neg => Law::Ring,
        Op::Shl if (0..i64::from(head.ty.width()?)).contains(&dag.integer(operands[1])?) => Law::Ring,
        op if matches!(op, Op::And | Op::Or) || is_semilattice(dag, node) => Law::Semilattice(op),
        Op::Xor => Law::Xor,
        _ => return None,
    };
    Some((head.ty, law))
}

/// Whether a node can be made at the start of the block, wherever it stands now.
pub(crate) fn is_always_available(block: &Block, node: NodeId, is_step: &[bool]) -> bool {
    let dag = &block.dag;
    let is_leaf =
        |node: &NodeId| matches!(dag.op(*node), Op::Input | Op::Const) && !block.late_inputs.contains_key(node);
    is_leaf(&node)
        || matches!(dag.op(node), Op::Math(_) | Op::Load)
            && !is_step[node.index()]
            && dag.operands(node).iter().all(is_leaf)
}

/// The operations of each part, and which of them are read from outside it.
pub(crate) struct Partition {
    pub members: Vec<Vec<NodeId>>,
    is_root: Vec<bool>,
    is_step: Vec<bool>,
    is_steep: Vec<bool>,
}

impl Partition {
    pub fn new(block: &Block) -> Partition {
        let (dag, uses) = (&block.dag, block.count_uses());
        let live = || dag.ids().filter(|node| uses[node.index()] > 0);
        let scopes = scopes(block);
        let scoped_law = |node: NodeId| Some((law(dag, node)?, scopes.get(node.index()).copied().unwrap_or(0)));
        let laws: Vec<_> = dag.ids().map(|node| if uses[node.index()] > 0 { scoped_law(node) } else { None }).collect();
        let (mut is_root, mut is_step) = (vec![false; dag.len()], vec![false; dag.len()]);
        for step in &block.steps {
            is_step[step.node.index()] |= step.is_effect();
            is_root[step.node.index()] |= !step.is_effect();
        }
        for node in live() {
            let outside = dag.operands(node).iter().filter(|operand| laws[operand.index()] != laws[node.index()]);
            outside.for_each(|operand| is_root[operand.index()] = true);
        }
        let mut is_steep = vec![false; dag.len()];
        let has_pole = |&node: &NodeId| {
            matches!(dag.op(node), Op::Pow | Op::Math(Math::Sqrt | Math::Cbrt | Math::Log | Math::Log2 | Math::Log10))
        };
        live().filter(has_pole).for_each(|node| is_steep[dag.operands(node)[0].index()] = true);
        let mut sets = Sets::new(dag.len());
        let (mut start, mut pieces) = (NodeId(0), 0);
        // The first reader of each atom under each law, so that parts which share atoms are one.
        let mut readers = FxHashMap::default();
        for (node, law) in dag.ids().filter_map(|node| Some((node, laws[node.index()]?))) {
            for &operand in dag.operands(node).iter().filter(|&&operand| dag.op(operand) != Op::Const) {
                if operand >= start && laws[operand.index()] == Some(law) {
                    sets.join(node.0, operand.0);
                } else {
                    is_root[operand.index()] = true;
                    sets.join(node.0, *readers.entry((operand, law)).or_insert(node.0));
                }
            }
            let is_sum = |node: NodeId| matches!(dag.op(node), Op::Add | Op::Sub);
            let has_bracket = !is_sum(node)
                && dag.operands(node).iter().any(|&operand| is_sum(operand) && uses[operand.index()] == 1);
            pieces += usize::from(is_root[node.index()] || has_bracket);
            if pieces == MOST_PIECES {
                (start, pieces) = (NodeId(node.0 + 1), 0);
                readers.clear();
            }
        }
        let (mut members, mut places) = (Vec::<Vec<NodeId>>::new(), vec![0; dag.len()]);
        for node in dag.ids().filter(|node| laws[node.index()].is_some()) {
            let first = sets.find(node.0) as usize;
            if first == node.index() {
                places[first] = members.len() as u32;
                members.push(Vec::new());
            }
            members[places[first] as usize].push(node);
        }
        members.retain(|nodes| nodes.len() > 1 || dag.op(nodes[0]) == Op::Div);
        Partition { members, is_root, is_step, is_steep }
    }

    pub fn part(&self, block: &Block, index: usize, model: CostModel) -> Part {
        self.part_with(block, index, model, std::iter::empty())
    }

    /// A part that may also read the nodes in `more`.
    pub fn part_with(&self, block: &Block, index: usize, model: CostModel, more: impl Iterator<Item = NodeId>) -> Part {
        let (dag, nodes) = (&block.dag, self.members[index].clone());
        let (ty, law) = law(dag, nodes[0]).expect("a member has a law");
        let mut wires = NodeMap::new(&nodes);
        nodes.iter().for_each(|&node| wires.insert(node, Wire::default()));
        let is_atom =
            |node: &NodeId| wires.get(*node).is_none() && (law.has_one_operator() || dag.op(*node) != Op::Const);
        let mut atoms: Vec<NodeId> =
            nodes.iter().flat_map(|&node| dag.operands(node)).copied().chain(more).filter(is_atom).collect();
        atoms.sort_unstable_by_key(|&atom| (dag.op(atom) != Op::Const, atom));
        atoms.dedup();
        atoms.iter().enumerate().for_each(|(index, &atom)| wires.insert(atom, Wire::to(index)));
        let mut written = Circuit::new(law, atoms.len());
        for &node in &nodes {
            let wire = lift(dag, node, &mut wires, &mut written);
            wires.insert(node, wire);
        }
        let roots: Vec<NodeId> = nodes.iter().copied().filter(|node| self.is_root[node.index()]).collect();
        let wire = |&node: &NodeId| wires.get(node).expect("it has been lifted");
        written.outputs = roots.iter().map(wire).collect();
        let flags =
            if ty.is_float() { nodes.iter().map(|&node| dag.head(node).flags).reduce(Flags::merge) } else { None };
        let rank = |&atom: &NodeId| if is_always_available(block, atom, &self.is_step) { 0 } else { atom.0 + 1 };
        let cost =
            dag.cost(model, nodes.iter().copied()) + model.of_class(Class::Copy).times(written.constants().len());
        let part = Part {
            head: Head { flags: flags.unwrap_or_default(), ..Head::new(Op::Add, ty) },
            dialect: dag.dialect,
            model,
            literal_atoms: atoms.partition_point(|&atom| dag.op(atom) == Op::Const),
            ranks: atoms.iter().map(rank).collect(),
            is_steep: roots.iter().map(|root| self.is_steep[root.index()]).collect(),
            largest_integer: dag.dialect.largest_integer,
            shifts: ty.is_int() && dag.dialect.prefers_shifts || nodes.iter().any(|&node| dag.op(node) == Op::Shl),
            wires: nodes.iter().map(wire).collect(),
            nodes_by_residue: OnceLock::new(),
            check: OnceLock::new(),
            nodes,
            atoms,
            roots,
            written,
            cost,
        };
        // The time of an operation depends on its neighbours, which only a circuit shows.
        if model.is_time() {
            Part {
                cost: part.cost_of(&part.written)
                    + model.of_class(Class::Addition).times((part.nodes.len() + 1).saturating_sub(part.written.size())),
                ..part
            }
        } else {
            part
        }
    }
}

/// Adds one operation to the circuit. `wires` has all its operands but the constants that are still unused.
fn lift(dag: &Dag, node: NodeId, wires: &mut NodeMap<Wire>, circuit: &mut Circuit) -> Wire {
    let (op, operands) = (dag.op(node), dag.operands(node));
    let number = |node| dag.value(node).and_then(|value| value.to_rational());
    let last = operands[operands.len() - 1];
    let factor = match (op, number(last)) {
        (Op::Shl, Some(count)) => count.to_i64().and_then(|count| Rational::from(2).pow(count, usize::MAX)),
        (Op::Div, Some(divisor)) => Some(divisor.reciprocal()),
        _ => None,
    };
    let mut wire = |node| {
        wires.get(node).unwrap_or_else(|| {
            let constant = circuit.push_constant(&number(node).expect("it is finite"));
            wires.insert(node, constant);
            constant
        })
    };
    let a = wire(operands[0]);
    if let Some(factor) = factor {
        let factor = circuit.push_constant(&factor);
        return circuit.push(Kind::Mul, a, factor);
    }
    let b = wire(last);
    match op {
        Op::Neg => -a,
        Op::Sub if circuit.magnitude(a).is_some_and(Rational::is_zero) => -b,
        Op::Sub => circuit.push(Kind::Add, a, -b),
        Op::Mul => circuit.push(Kind::Mul, a, b),
        Op::Div => circuit.push(Kind::Div, a, b),
        _ => circuit.push(Kind::Add, a, b),
    }
}
