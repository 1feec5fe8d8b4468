//! Turns a circuit into nodes of a DAG.

mod flags;
pub(crate) mod verify;

use dagopt_core::{Flags, Head, Op, Ty, Value, modular};
use rustc_hash::FxHashMap;

use crate::algebra::parts::Part;
use crate::algebra::parts::circuit::{Circuit, Kind, Law, Wire};
use crate::algebra::parts::signs::Signs;
use crate::dag::{Block, Dag, NodeId, Rebuilder, Rebuilt, rebuild};

/// In a part of more operations than this, the names of inner values are not looked for.
const NAMED_NODES: usize = 2_000;

/// Where the new nodes go.
pub(crate) trait Sink {
    fn dag(&mut self) -> &mut Dag;

    /// The new node for an atom.
    fn atom(&mut self, old: NodeId) -> NodeId;

    /// A new node has the value of an old one.
    fn inherit_name(&mut self, _new: NodeId, _old: NodeId) {}
}

impl Sink for Rebuilder<'_> {
    fn dag(&mut self) -> &mut Dag {
        &mut self.new.dag
    }

    fn atom(&mut self, old: NodeId) -> NodeId {
        self.copy(old)
    }

    fn inherit_name(&mut self, new: NodeId, old: NodeId) {
        Rebuilder::inherit_name(self, new, old);
    }
}

/// The nodes made so far for the gates, and the type and flags that they get.
pub(crate) struct Made {
    head: Head,
    nodes: Vec<NodeId>,
}

pub(crate) struct Lowering {
    pub part: Part,
    pub circuit: Circuit,
    signs: Signs,
    /// For a gate whose code has the value of an old node: that node, whose name it takes.
    namesakes: FxHashMap<usize, NodeId>,
    /// In a minimum or a maximum, the first atom that each gate reads. That operand stays first, since it decides at NaN.
    first_atoms: Vec<usize>,
    /// The flags of each gate, and of the negation of each output. They are empty if all have those of the part.
    flags: Vec<Flags>,
    negation_flags: Vec<Flags>,
}

impl Lowering {
    pub fn new(part: Part, circuit: Circuit) -> Lowering {
        let signs = Signs::new(&part, &circuit, &circuit.count_uses());
        let mut namesakes = FxHashMap::default();
        if part.nodes.len() <= NAMED_NODES {
            let (named, new) = (part.nodes_by_residue(), circuit.residues());
            let value = |index: usize| modular::negated_if(new[index], signs.is_opposite(Wire::to(index)));
            let namesake = |index: usize| Some((index, *named.get(&value(index))?));
            namesakes.extend((circuit.atoms..circuit.gates.len()).filter_map(namesake));
        }
        let is_extreme = matches!(circuit.law, Law::Semilattice(op) if op.extreme().is_some());
        let first_atoms =
            if is_extreme { circuit.evaluate(|atom, _| atom, |atom| atom, |_, a, b| a.min(b)) } else { Vec::new() };
        Lowering { part, circuit, signs, namesakes, first_atoms, flags: Vec::new(), negation_flags: Vec::new() }
    }

    pub fn start(&self) -> Made {
        Made { head: self.part.head, nodes: vec![NodeId::NONE; self.circuit.gates.len()] }
    }

    /// Like `start`, but no constant is rounded.
    pub fn exact_trial(&self) -> Made {
        Made {
            head: if self.part.head.ty.is_float() { Head::new(Op::Add, Ty::REAL) } else { self.part.head },
            ..self.start()
        }
    }

    /// Makes the node for one of the part's roots, and those that it needs.
    pub fn output(&self, index: usize, made: &mut Made, out: &mut impl Sink) -> NodeId {
        let output = self.circuit.outputs[index];
        let mut pending = vec![output];
        while let Some(&wire) = pending.last() {
            let gate = self.circuit.gate(wire);
            let is_missing =
                |wire: &Wire| made.nodes[wire.index()] == NodeId::NONE && self.circuit.magnitude(*wire).is_none();
            if !is_missing(&wire) {
                pending.pop();
            } else if gate.kind == Kind::Atom {
                made.nodes[wire.index()] = out.atom(self.part.atoms[wire.index()]);
            } else if let Some(operand) = [gate.a, gate.b].into_iter().find(is_missing) {
                pending.push(operand);
            } else {
                let node = self.operation(wire.plain(), made, out);
                made.nodes[wire.index()] = node;
                self.namesakes.get(&wire.index()).into_iter().for_each(|&old| out.inherit_name(node, old));
            }
        }
        match self.operand(output, made, out) {
            (node, true) => {
                let flags = self.negation_flags.get(index).copied().unwrap_or(made.head.flags);
                out.dag().insert(Head { op: Op::Neg, flags, ..made.head }, &[node])
            }
            (node, false) => node,
        }
    }

    /// A node for a wire, and whether it holds the negation. A constant never does.
    fn operand(&self, wire: Wire, made: &Made, out: &mut impl Sink) -> (NodeId, bool) {
        let ty = made.head.ty;
        match self.circuit.constant(wire) {
            Some(value) => {
                (out.dag().constant(ty, Value::from_rational(ty, &value).expect("the part admits it")), false)
            }
            None => (made.nodes[wire.index()], self.signs.is_opposite(wire)),
        }
    }

    fn operation(&self, own: Wire, made: &Made, out: &mut impl Sink) -> NodeId {
        let (gate, is_flipped) = (self.circuit.gate(own), self.signs.is_opposite(own));
        let head = Head { flags: self.flags.get(own.index()).copied().unwrap_or(made.head.flags), ..made.head };
        let is_constant = |wire| self.circuit.magnitude(wire).is_some();
        let (op, count) = self.part.operator(&self.circuit, gate);
        // As people write them: `x + 1`, but `2 * x`.
        let constant_first = op == Op::Mul && !self.part.dialect.constants_last;
        let mut wires = [gate.a, gate.b];
        if op != Op::Div {
            wires.sort_by_key(|&wire| (is_constant(wire) != constant_first, made.nodes[wire.index()]));
            wires.sort_by_key(|wire| self.first_atoms.get(wire.index()));
        }
        if gate.kind == Kind::Add {
            let [a, b] = wires.map(|wire| wire.negated_if(is_flipped));
            let subtracts_constant =
                is_constant(b) && b.is_negated() && !self.signs.is_opposite(a) && !self.part.dialect.constants_last;
            let ((a, minus_a), (b, minus_b)) =
                (self.operand(a, made, out), self.operand(b.negated_if(subtracts_constant), made, out));
            return match (minus_a, minus_b || subtracts_constant) {
                (true, _) => out.dag().insert(Head { op: Op::Sub, ..head }, &[b, a]),
                (_, true) => out.dag().insert(Head { op: Op::Sub, ..head }, &[a, b]),
                _ => out.dag().insert(Head { op, ..head }, &[a, b]),
            };
        }
        // If the sign is not right already, there is a constant to take it.
        let is_wrong = is_flipped ^ self.signs.is_opposite(wires[0]) ^ self.signs.is_opposite(wires[1]);
        let [a, b] = wires.map(|wire| self.operand(wire.plain().negated_if(is_wrong), made, out).0);
        match count {
            Some(count) if !is_wrong => {
                let count = out.dag().number(head.ty, count);
                out.dag().insert(Head { op: Op::Shl, ..head }, &[a, count])
            }
            _ => out.dag().insert(Head { op: if op == Op::Div { op } else { Op::Mul }, ..head }, &[a, b]),
        }
    }
}

/// The block with new nodes for these parts of it.
pub(crate) fn lower(block: &Block, lowerings: &[Box<Lowering>]) -> Rebuilt {
    let mut owners = vec![u32::MAX; block.dag.len()];
    for (index, lowering) in lowerings.iter().enumerate() {
        lowering.part.nodes.iter().for_each(|node| owners[node.index()] = index as u32);
    }
    let mut states: Vec<_> = lowerings.iter().map(|lowering| (lowering.start(), 0)).collect();
    rebuild(block, |out, node| {
        let owner = owners[node.index()] as usize;
        let (lowering, (made, done)) = (lowerings.get(owner)?, &mut states[owner]);
        if lowering.part.roots.get(*done) != Some(&node) {
            return Some(NodeId::NONE);
        }
        *done += 1;
        Some(lowering.output(*done - 1, made, out))
    })
}
