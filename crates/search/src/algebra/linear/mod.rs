//! Linear maps: the stretches of a circuit that only add, and multiply by constants.
//!
//! Each stretch is a circuit of its own, whose atoms are whatever the stretch reads.

pub(crate) mod butterflies;
pub(crate) mod elimination;
pub(crate) mod matrix;
pub(crate) mod walk;

use dagopt_core::Random;
use dagopt_core::sets::Sets;
use rustc_hash::FxHashMap;

use super::parts::circuit::{Circuit, Gate, Kind, Law, Wire, Wiring};

pub(crate) struct Map {
    pub circuit: Circuit,
    /// The gates of the whole circuit that are its atoms, and those that are its outputs.
    inputs: Vec<usize>,
    outputs: Vec<usize>,
    /// How many products lie on the longest path to it.
    level: u32,
}

/// The constant and the other operand of a product with a constant.
fn scaling(circuit: &Circuit, Gate { kind, a, b }: Gate) -> Option<(Wire, Wire)> {
    [(a, b), (b, a)].into_iter().find(|&(factor, _)| kind == Kind::Mul && circuit.magnitude(factor).is_some())
}

/// The linear maps of a circuit, each after those that it reads. Maps on one level that share a value are one.
pub(crate) fn maps(circuit: &Circuit) -> Vec<Map> {
    let (uses, count) = (circuit.count_uses(), circuit.gates.len());
    let terms = |index: usize| match (circuit.gates[index], scaling(circuit, circuit.gates[index])) {
        _ if uses[index] == 0 => None,
        (_, Some((_, scaled))) => Some([scaled; 2]),
        (Gate { kind, a, b }, _) => (kind == Kind::Add).then_some([a, b]),
    };
    let (mut levels, mut sets, mut readers) = (vec![0; count], Sets::new(count), FxHashMap::default());
    for (index, gate) in circuit.gates.iter().enumerate().filter(|(_, gate)| gate.kind.is_operation()) {
        let level = levels[gate.a.index()].max(levels[gate.b.index()]) + u32::from(terms(index).is_none());
        levels[index] = level;
        for term in terms(index).into_iter().flatten().map(Wire::index) {
            let is_inner = terms(term).is_some() && levels[term] == level;
            let other = if is_inner { term } else { *readers.entry((term, level)).or_insert(index) };
            sets.join(index as u32, other as u32);
        }
    }
    let owners: Vec<Option<u32>> = (0..count).map(|index| terms(index).map(|_| sets.find(index as u32))).collect();
    let (mut is_read, mut members) = (vec![false; count], vec![Vec::new(); count]);
    circuit.outputs.iter().for_each(|output| is_read[output.index()] = true);
    for (index, gate) in circuit.gates.iter().enumerate().filter(|&(i, gate)| uses[i] > 0 && gate.kind.is_operation()) {
        [gate.a, gate.b]
            .iter()
            .for_each(|operand| is_read[operand.index()] |= owners[operand.index()] != owners[index]);
        owners[index].into_iter().for_each(|owner| members[owner as usize].push(index));
    }
    let map = |members: Vec<usize>| {
        let read = members.iter().flat_map(|&index| terms(index)).flatten().map(Wire::index);
        let mut inputs: Vec<usize> = read.filter(|&term| owners[term] != owners[members[0]]).collect();
        inputs.sort_unstable();
        inputs.dedup();
        let mut wires: FxHashMap<usize, Wire> = inputs.iter().copied().zip((0..).map(Wire::to)).collect();
        let mut own = Circuit::new(circuit.law, inputs.len());
        for &index in &members {
            let (gate, wire) = (circuit.gates[index], |old: Wire| wires[&old.index()].negated_if(old.is_negated()));
            let (a, b) = match scaling(circuit, gate).and_then(|(factor, x)| Some((circuit.constant(factor)?, x))) {
                Some((factor, scaled)) => (own.push_constant(&factor), wire(scaled)),
                None => (wire(gate.a), wire(gate.b)),
            };
            wires.insert(index, own.push(gate.kind, a, b));
        }
        let outputs: Vec<usize> = members.iter().copied().filter(|&index| is_read[index]).collect();
        own.outputs = outputs.iter().map(|output| wires[output]).collect();
        Map { circuit: own, inputs, outputs, level: levels[members[0]] }
    };
    let mut maps: Vec<Map> = members.into_iter().filter(|members| !members.is_empty()).map(map).collect();
    maps.sort_by_key(|map| map.level);
    maps
}

/// The circuit with other circuits for its `maps`.
pub(crate) fn joined(circuit: &Circuit, maps: &[Map]) -> Circuit {
    let mut wiring = Wiring::new(circuit.law, circuit.atoms);
    let mut wires: Vec<Option<Wire>> =
        (0..circuit.gates.len()).map(|index| (index < circuit.atoms).then(|| Wire::to(index))).collect();
    let mut owners = vec![None; circuit.gates.len()];
    maps.iter().for_each(|map| map.outputs.iter().for_each(|&output| owners[output] = Some(map)));
    let mut pending: Vec<usize> = circuit.outputs.iter().rev().map(|output| output.index()).collect();
    while let Some(&index) = pending.last() {
        let gate = circuit.gates[index];
        let operands = [gate.a.index(), gate.b.index()];
        let needs = owners[index].map_or(&operands[..2 * usize::from(gate.kind.is_operation())], |map| &map.inputs);
        let height = pending.len();
        pending.extend(needs.iter().filter(|&&need| wires[index].is_none() && wires[need].is_none()));
        if pending.len() > height || pending.pop().is_some_and(|index| wires[index].is_some()) {
            continue;
        }
        let operands: Vec<Wire> = needs.iter().filter_map(|&need| wires[need]).collect();
        if let Some(map) = owners[index] {
            let inner = wiring.copy(&map.circuit, &map.circuit.count_uses(), operands);
            map.outputs.iter().zip(&map.circuit.outputs).for_each(|(&old, new)| wires[old] = Some(new.through(&inner)));
        } else if let Some(constant) = circuit.magnitude(Wire::to(index)) {
            wires[index] = Some(wiring.constant(constant));
        } else {
            let (a, b) = (operands[0].negated_if(gate.a.is_negated()), operands[1].negated_if(gate.b.is_negated()));
            wires[index] = Some(if gate.kind == Kind::Div { wiring.div(a, b) } else { wiring.mul(a, b) });
        }
    }
    let output = |output: &Wire| wires[output.index()].map(|wire| wire.negated_if(output.is_negated()));
    wiring.finish(circuit.outputs.iter().filter_map(output).collect(), true)
}

/// A circuit for the transposed matrix: every wire is turned round, so that a value with k readers becomes a sum of k
/// terms. The count of additions changes by that of the outputs less that of the inputs, so a saving carries over.
///
/// `None` if an atom is not read. The terms of each sum are added in a random order.
pub(crate) fn transposed(map: &Circuit, random: &mut Random) -> Option<Circuit> {
    let mut new = Circuit::new(map.law, map.outputs.len());
    let mut terms: Vec<Vec<Wire>> = vec![Vec::new(); map.gates.len()];
    for (atom, output) in map.outputs.iter().enumerate() {
        terms[output.index()].push(Wire::to(atom).negated_if(output.is_negated()));
    }
    for (index, &gate) in map.gates.iter().enumerate().rev() {
        random.shuffle(&mut terms[index]);
        let sum = terms[index].drain(..).reduce(|a, b| new.push(Kind::Add, a, b));
        let mut pass = |to: Wire, sum: Wire| terms[to.index()].push(sum.negated_if(to.is_negated()));
        match (gate.kind, sum, scaling(map, gate)) {
            (Kind::Atom, ..) => new.outputs.push(sum?),
            (_, None, _) => {}
            (_, Some(sum), Some((factor, scaled))) => {
                let factor = new.push_constant(&map.constant(factor)?);
                pass(scaled, new.push(Kind::Mul, factor, sum));
            }
            (_, Some(sum), None) => [gate.a, gate.b].into_iter().for_each(|operand| pass(operand, sum)),
        }
    }
    new.outputs.reverse();
    Some(new)
}

/// Whether terms can cancel under a law.
pub(crate) fn cancels(law: Law) -> bool {
    !matches!(law, Law::Semilattice(_))
}
