//! Which promises of the written operations, such as LLVM's `nsw`, still hold for the new ones.
//!
//! A broken promise makes a value poison, and every output that reads it. So wherever an output was no poison, each
//! operation that it read with `nsw` had its exact value, a polynomial in the atoms. A new operation gets the flag if that
//! shows it to be exact too, for every output that now reads it.

use dagopt_core::field::{Field, Fraction};
use dagopt_core::{Flags, Op, Rational, Ty};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::verify::Scratch;
use crate::algebra::parts::circuit::Law;
use crate::dag::{Dag, NodeId};

/// Some of the outputs, a bit for each.
type Outputs = u128;

/// The operations of a part in one of its two forms.
struct Form<'a> {
    dag: &'a Dag,
    nodes: Vec<NodeId>,
    outputs: &'a [NodeId],
    /// Whether its atoms are inputs that name the written nodes.
    is_new: bool,
}

/// How the bits of an integer are read.
#[derive(Clone, Copy)]
struct Numbers {
    field: Field,
    ty: Ty,
    is_signed: bool,
}

/// The residue of each operation of a form.
type Residues = FxHashMap<NodeId, u64>;

impl Form<'_> {
    /// For each node, which of these outputs read it.
    fn readers(&self, outputs: &[NodeId]) -> FxHashMap<NodeId, Outputs> {
        let mut readers = FxHashMap::<NodeId, Outputs>::default();
        outputs.iter().enumerate().for_each(|(bit, &output)| *readers.entry(output).or_default() |= 1 << bit);
        for node in self.nodes.iter().rev() {
            if let Some(&bits) = readers.get(node) {
                self.dag.operands(*node).iter().for_each(|&operand| *readers.entry(operand).or_default() |= bits);
            }
        }
        readers
    }

    /// The residue of an operation that does not wrap around. An `or` is a sum where it is `disjoint`, and its constants are atoms.
    fn exact(&self, node: NodeId, residues: &Residues, numbers: Numbers) -> u64 {
        let (dag, field) = (self.dag, numbers.field);
        let (op, operands) = (dag.op(node), dag.operands(node));
        let [a, b] = [operands[0], operands[operands.len() - 1]].map(|operand| -> Fraction {
            match dag.integer(operand).filter(|_| op != Op::Or) {
                Some(n) if n < 0 && !numbers.is_signed => {
                    field.of(&(&Rational::from(n) + &Rational::power_of_two(numbers.ty.width().unwrap_or(0).into())))
                }
                Some(n) => field.of(&n.into()),
                None if self.is_new && dag.op(operand) == Op::Input => field.point(dag.head(operand).aux as usize),
                None => residues.get(&operand).map_or_else(|| field.point(operand.index()), |&residue| (residue, 1)),
            }
        });
        let (residue, _) = match (op, dag.integer(operands[operands.len() - 1])) {
            (Op::Shl, Some(count)) => field.multiply(a, field.of(&Rational::power_of_two(count))),
            (Op::Mul, _) => field.multiply(a, b),
            (Op::Sub, _) => field.add(a, field.negate(b)),
            (Op::Neg, _) => field.negate(a),
            _ => field.add(a, b),
        };
        residue
    }

    /// Operations with the same residue have the same bits.
    fn residues(&self, numbers: Numbers) -> Residues {
        let mut residues = Residues::default();
        for &node in &self.nodes {
            residues.insert(node, self.exact(node, &residues, numbers));
        }
        residues
    }
}

/// What is known of a new operation, for one flag.
#[derive(Clone, Copy)]
struct Fact {
    /// The written operation with the same bits, whose value it takes.
    twin: Option<NodeId>,
    /// Whether that value is what its operator makes of its operands' values.
    is_own: bool,
    /// Whether the value is made by adding and multiplying unsigned numbers. Then it is no less than any of its terms,
    /// and if it is in range, no wrapping of a factor can take it out.
    is_monotone: bool,
}

struct Proof<'a> {
    old: &'a Form<'a>,
    new: &'a Form<'a>,
    flag: Flags,
    facts: FxHashMap<NodeId, Fact>,
}

impl<'a> Proof<'a> {
    fn new(old: &'a Form, new: &'a Form, flag: Flags, numbers: Numbers) -> Proof<'a> {
        let has_flag = |node: NodeId| old.dag.head(node).flags.contains(flag);
        let [old_bits, new_bits] = [old, new].map(|form| form.residues(Numbers { is_signed: true, ..numbers }));
        let twins: FxHashMap<u64, NodeId> = old.nodes.iter().rev().map(|&node| (old_bits[&node], node)).collect();
        // An operation without the flag may have wrapped around, so its value counts as one more atom.
        let mut old_values = Residues::default();
        for &node in &old.nodes {
            let atom = numbers.field.point(node.index()).0;
            old_values.insert(node, if has_flag(node) { old.exact(node, &old_values, numbers) } else { atom });
        }
        let by_value: FxHashMap<u64, NodeId> = old.nodes.iter().rev().map(|&node| (old_values[&node], node)).collect();
        let (mut values, mut facts) = (Residues::default(), FxHashMap::<NodeId, Fact>::default());
        for &node in &new.nodes {
            let own = new.exact(node, &values, numbers);
            let twin = by_value.get(&own).or(twins.get(&new_bits[&node])).copied();
            let value = twin.map_or(own, |twin| old_values[&twin]);
            let is_monotone = |operand: &NodeId| {
                facts.get(operand).is_none_or(|fact| fact.is_monotone || fact.twin.is_some_and(|twin| !has_flag(twin)))
            };
            let is_growing = !numbers.is_signed && !matches!(new.dag.op(node), Op::Sub | Op::Neg);
            let is_monotone = value == own && is_growing && new.dag.operands(node).iter().all(is_monotone);
            values.insert(node, value);
            facts.insert(node, Fact { twin, is_own: value == own, is_monotone });
        }
        Proof { old, new, flag, facts }
    }

    /// Takes the flag from each new operation that it might make poison for one of these outputs.
    fn strike(&self, old_outputs: &[NodeId], new_outputs: &[NodeId], flags: &mut [Flags]) {
        let (dag, before, after) = (self.new.dag, self.old.readers(old_outputs), self.new.readers(new_outputs));
        // For each operation, the outputs that show its value to be in range.
        let mut in_range = FxHashMap::<NodeId, Outputs>::default();
        for node in self.new.nodes.iter().rev() {
            let (fact, operands) = (self.facts[node], dag.operands(*node));
            let own = in_range.entry(*node).or_default();
            *own |= match fact.twin {
                Some(twin) if self.old.dag.head(twin).flags.contains(self.flag) => *before.get(&twin).unwrap_or(&0),
                Some(_) => Outputs::MAX,
                None => 0,
            };
            // A value is in range if a multiple of it is. But the factor 0 shows nothing, and -1 has one exception.
            let passes_down = match dag.op(*node) {
                Op::Shl => fact.is_own,
                Op::Mul => {
                    fact.is_own && operands.iter().any(|&factor| !matches!(dag.integer(factor), None | Some(0 | -1)))
                }
                _ => fact.is_monotone,
            };
            if passes_down {
                let own = *own;
                operands.iter().for_each(|&operand| *in_range.entry(operand).or_default() |= own);
            }
        }
        for (node, readers) in self.new.nodes.iter().filter_map(|node| Some((node, after.get(node)?))) {
            let is_shown = |node: &NodeId| !self.facts.contains_key(node) || readers & !in_range[node] == 0;
            let fact = self.facts[node];
            if !(fact.is_own && is_shown(node) && (fact.is_monotone || dag.operands(*node).iter().all(is_shown))) {
                flags[node.index()].0 &= !self.flag.0;
            }
        }
    }
}

fn integer_flags(old: &Form, new: &Form, law: Law, field: Field) -> Vec<Flags> {
    let asked: &[Flags] = match law {
        Law::Ring => &[Flags::NO_UNSIGNED_WRAP, Flags::NO_SIGNED_WRAP],
        Law::Semilattice(Op::Or) => &[Flags::DISJOINT],
        _ => &[],
    };
    let mut flags = vec![Flags(asked.iter().fold(0, |all, flag| all | flag.0)); new.dag.len()];
    for &flag in asked {
        let numbers = Numbers { field, ty: old.dag.head(old.nodes[0]).ty, is_signed: flag == Flags::NO_SIGNED_WRAP };
        let (proof, chunk) = (Proof::new(old, new, flag, numbers), Outputs::BITS as usize);
        for (before, after) in old.outputs.chunks(chunk).zip(new.outputs.chunks(chunk)) {
            proof.strike(before, after, &mut flags);
        }
    }
    flags
}

/// The flags of floats allow changes, such as fusing. A new operation gets what all that its readers read allowed.
fn float_flags(old: &Form, new: &Form) -> Vec<Flags> {
    let mut allowed = FxHashMap::<NodeId, Flags>::default();
    for &node in &old.nodes {
        let inner = old.dag.operands(node).iter().filter_map(|operand| allowed.get(operand).copied());
        allowed.insert(node, inner.fold(old.dag.head(node).flags, Flags::merge));
    }
    let mut flags = vec![Flags(!Flags::KEEP.0); new.dag.len()];
    for (before, after) in old.outputs.iter().zip(new.outputs) {
        flags[after.index()] = flags[after.index()].merge(allowed[before]);
    }
    for &node in new.nodes.iter().rev() {
        for operand in new.dag.operands(node) {
            flags[operand.index()] = flags[operand.index()].merge(flags[node.index()]);
        }
    }
    flags
}

impl Lowering {
    /// Finds the flags of each gate, and of each output's negation. `dag` holds the written part.
    pub fn keep_flags(&mut self, dag: &Dag) {
        let (mut scratch, mut made, part) = (Scratch::new(dag), self.exact_trial(), &self.part);
        let outputs: Vec<NodeId> =
            (0..part.roots.len()).map(|index| self.output(index, &mut made, &mut scratch)).collect();
        let nodes = scratch.dag.ids().filter(|&node| !scratch.dag.operands(node).is_empty()).collect();
        let old = Form { dag, nodes: part.nodes.clone(), outputs: &part.roots, is_new: false };
        let new = Form { dag: &scratch.dag, nodes, outputs: &outputs, is_new: true };
        let flags = if part.head.ty.is_int() {
            integer_flags(&old, &new, part.written.law, part.field())
        } else {
            float_flags(&old, &new)
        };

        let of = |node: &NodeId| match node.some() {
            Some(node) if !new.dag.operands(node).is_empty() => flags[node.index()],
            _ => part.head.flags,
        };
        self.flags = made.nodes.iter().map(of).collect();
        self.negation_flags = outputs.iter().map(of).collect();
    }
}
