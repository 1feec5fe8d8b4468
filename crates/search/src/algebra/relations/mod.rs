//! Relations among the atoms of a part: `sin**2 + cos**2 = 1`, `cosh**2 - sinh**2 = 1`, and `r*r = s` for a root.
//!
//! The search takes atoms to be independent. So the relations are applied before it, which gives it more blocks to
//! start from, and once more to its result.

mod pass;
mod polynomial;
mod values;

use std::collections::BTreeSet;

use dagopt_core::{Math, Op, Options, Rational, Ty, Value, modular};
use rustc_hash::FxHashMap;

use super::local::rewrite;
use super::lower::Lowering;
use super::parts::circuit::{Circuit, Kind, Law, Wire};
use super::parts::{Part, Partition};
use super::search::{Meter, Search};
use super::stable::{Care, Probes, Survey};
use crate::dag::{Block, Dag, NodeId};
use crate::ranges::InputRanges;

/// A part is gone through for at least so many relations, and for more until that has taken this many gates.
const FEWEST_PASSES: usize = 12;
const PASSED_GATES: usize = 100_000;

/// How far a reduction may go. Each does all that the one before it does, and only the first keeps accuracy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// Only so far that every bracket which can cancel stays a bracket.
    Brackets,
    /// Brackets are multiplied out where that lowers the degree, as in the law of cosines.
    Degree,
    /// No square of a cosine is left.
    Sines,
}

/// `weight * sine**2 + cosine**2 = square`. A root stands for both atoms, and has no weight.
struct Relation {
    sine: Wire,
    cosine: Wire,
    weight: i64,
    square: Square,
    /// Whether every gate may read both atoms.
    are_both_at_hand: bool,
}

enum Square {
    Constant(Rational),
    Atom(Wire),
    /// The place among the part's outputs.
    Output(usize),
}

/// The function and the argument of a call that can have a relation.
fn related_call(dag: &Dag, node: NodeId) -> Option<(Math, NodeId)> {
    use Math::*;
    let (head, operands) = (dag.head(node), dag.operands(node));
    let is_half = |exponent| dag.value(exponent).and_then(Value::to_rational) == Some(Rational::from(2).reciprocal());
    match head.op {
        _ if head.ty != Ty::REAL || !head.is_open() => None,
        Op::Math(function @ (Sin | Cos | Sinh | Cosh | Sqrt)) => Some((function, operands[0])),
        Op::Pow if is_half(operands[1]) => Some((Sqrt, operands[0])),
        _ => None,
    }
}

/// What an angle has in common with its opposite, since the relations hold whatever its sign.
fn without_sign(dag: &Dag, angle: NodeId) -> [NodeId; 2] {
    match (dag.op(angle), dag.operands(angle)) {
        _ if !dag.head(angle).is_open() => [angle, NodeId::NONE],
        (Op::Sub, &[a, b]) => [a.min(b), a.max(b)],
        (Op::Neg, &[a]) => [a, NodeId::NONE],
        _ => [angle, NodeId::NONE],
    }
}

/// The relations of a part, in the order of its atoms.
fn relations(dag: &Dag, part: &Part) -> Vec<Relation> {
    let calls = || part.atoms.iter().enumerate().filter_map(|(place, &atom)| Some((related_call(dag, atom)?, place)));
    let mut places: FxHashMap<_, usize> =
        calls().map(|((function, angle), place)| ((function, without_sign(dag, angle)), place)).collect();
    let relation = |((function, argument), own): ((Math, NodeId), usize)| {
        let one = Square::Constant(Rational::ONE);
        let (sine, weight, square) = match function {
            Math::Cos => (places.remove(&(Math::Sin, without_sign(dag, argument)))?, 1, one),
            Math::Cosh => (places.remove(&(Math::Sinh, without_sign(dag, argument)))?, -1, one),
            Math::Sqrt => (own, 0, radicand(dag, part, argument)?),
            _ => return None,
        };
        let are_both_at_hand = part.ranks[sine].max(part.ranks[own]) <= part.roots[0].0;
        Some(Relation { sine: Wire::to(sine), cosine: Wire::to(own), weight, square, are_both_at_hand })
    };
    calls().filter_map(relation).collect()
}

fn radicand(dag: &Dag, part: &Part, node: NodeId) -> Option<Square> {
    if let Some(value) = dag.value(node) {
        return value.to_rational().map(Square::Constant);
    }
    match part.roots.binary_search(&node) {
        Ok(place) => Some(Square::Output(place)),
        Err(_) => part.atoms.binary_search(&node).ok().map(|place| Square::Atom(Wire::to(place))),
    }
}

/// Random residues for the atoms, of which each sine and its cosine lie on their curve. So values that are equal only
/// by another relation than the one in hand are found to be equal too.
fn residues(atoms: usize, relations: &[Relation]) -> Vec<u64> {
    let mut residues: Vec<u64> = (0..atoms).map(|atom| modular::point(0, atom)).collect();
    for relation in relations.iter().filter(|relation| relation.weight != 0) {
        // With the tangent `t` of half the angle, they are `2*t/(1 + t*t)` and `(1 - t*t)/(1 + t*t)`.
        let tangent = residues[relation.sine.index()];
        let square = modular::negated_if(modular::mul(tangent, tangent), relation.weight < 0);
        let scale = modular::inverse(modular::add(1, square));
        residues[relation.sine.index()] = modular::mul(modular::add(tangent, tangent), scale);
        residues[relation.cosine.index()] = modular::mul(modular::sub(1, square), scale);
    }
    residues
}

/// For each relation, how many products read its atoms in both factors. Without one, it cannot apply.
fn count_squares(circuit: &Circuit, relations: &[Relation]) -> Vec<usize> {
    let mut counts = Vec::with_capacity(relations.len());
    for relations in relations.chunks(u128::BITS as usize) {
        let (mut reads, mut own) = (vec![0u128; circuit.gates.len()], vec![0; relations.len()]);
        for (bit, relation) in relations.iter().enumerate() {
            (reads[relation.sine.index()], reads[relation.cosine.index()]) = (1 << bit, 1 << bit);
        }
        for (index, gate) in circuit.gates.iter().enumerate().filter(|(_, gate)| gate.kind.is_operation()) {
            let (a, b) = (reads[gate.a.index()], reads[gate.b.index()]);
            reads[index] = a | b;
            let mut both = if gate.kind == Kind::Add { 0 } else { a & b };
            while both != 0 {
                own[both.trailing_zeros() as usize] += 1;
                both &= both - 1;
            }
        }
        counts.append(&mut own);
    }
    counts
}

/// A part on its way through the extents.
struct Reduction {
    index: usize,
    relations: Vec<Relation>,
    residues: Vec<u64>,
    circuit: Circuit,
}

impl Reduction {
    fn new(dag: &Dag, index: usize, part: Part) -> Option<Reduction> {
        let relations = relations(dag, &part);
        let residues = residues(part.atoms.len(), &relations);
        let counts = count_squares(&part.written, &relations);
        // The outermost rotation of a chain is in most products, and leaves least behind if it goes first.
        let mut counted: Vec<(usize, Relation)> = counts.into_iter().zip(relations).collect();
        counted.retain(|&(count, _)| count > 0);
        counted.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
        counted.truncate((PASSED_GATES / part.written.size()).max(FEWEST_PASSES));
        let relations: Vec<Relation> = counted.into_iter().map(|(_, relation)| relation).collect();
        (!relations.is_empty()).then_some(Reduction { index, relations, residues, circuit: part.written })
    }

    /// Returns whether the circuit has changed.
    fn advance(&mut self, extent: Extent, options: &Options) -> bool {
        let mut has_changed = false;
        for relation in &self.relations {
            if let Some(simpler) = pass::reduce(&self.circuit, relation, extent, &self.residues, options) {
                (self.circuit, has_changed) = (simpler, true);
            }
        }
        has_changed
    }
}

/// The block as each extent leaves it, where that differs from the one before.
pub(crate) fn reduced(block: &Block, extents: &[Extent], ranges: InputRanges, search: &Search) -> Vec<Block> {
    let dag = &block.dag;
    if dag.ids().all(|node| related_call(dag, node).is_none()) {
        return Vec::new();
    }
    let partition = Partition::new(block);
    let calls = |index: usize| {
        let read = partition.members[index].iter().flat_map(|&node| dag.operands(node));
        read.filter_map(|&atom| related_call(dag, atom))
    };
    let part = |index: usize| {
        let roots = calls(index).filter(|call| call.0 == Math::Sqrt);
        partition.part_with(block, index, search.model, roots.map(|(_, radicand)| radicand))
    };
    let parts =
        (0..partition.members.len()).filter(|&index| calls(index).next().is_some()).map(|index| (index, part(index)));
    let parts = parts.filter(|(_, part)| part.written.law == Law::Field);
    let mut reductions: Vec<Reduction> = parts.filter_map(|(index, part)| Reduction::new(dag, index, part)).collect();

    let (mut blocks, mut changed) = (Vec::new(), BTreeSet::new());
    for &extent in extents {
        let newly: Vec<usize> =
            (0..reductions.len()).filter(|&own| reductions[own].advance(extent, search.options)).collect();
        if !newly.is_empty() {
            changed.extend(newly);
            let survey = dag.dialect.keeps_accuracy.then(|| Survey::new(dag, ranges));
            let lowering =
                |&own: &usize| lowering(part(reductions[own].index), &reductions[own].circuit, survey.as_ref());
            blocks.extend(replaced(block, &changed.iter().filter_map(lowering).collect::<Vec<_>>()));
        }
    }
    blocks
}

/// An output whose new products could leave the range of the format stays as it was written.
fn lowering(part: Part, circuit: &Circuit, survey: Option<&Survey>) -> Option<Lowering> {
    let circuit = circuit.compacted();
    let is_out = match survey.and_then(|survey| Care::new(&part, survey)) {
        Some(care) => Probes::new(&part, &care, 0, &Meter::default()).outputs_out_of_range(&circuit),
        None => vec![false; part.roots.len()],
    };
    let circuit = circuit.spliced(&part.written, &is_out);
    (is_out.contains(&false) && part.admits(&circuit)).then(|| Lowering::new(part, circuit))
}

/// The field of the search knows no roots, so the new outputs are checked as local rewrites are.
fn replaced(block: &Block, lowerings: &[Lowering]) -> Option<Block> {
    let mut places = FxHashMap::default();
    for (owner, lowering) in lowerings.iter().enumerate() {
        places.extend(lowering.part.roots.iter().enumerate().map(|(place, &root)| (root, (owner, place))));
    }
    let mut made: Vec<_> = lowerings.iter().map(Lowering::start).collect();
    let (new, has_changed) = rewrite(block, |out, node| {
        let &(owner, place) = places.get(&node)?;
        Some(lowerings[owner].output(place, &mut made[owner], out))
    });
    has_changed.then_some(new)
}
