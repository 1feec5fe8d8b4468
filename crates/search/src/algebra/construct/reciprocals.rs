//! Turns divisions into products with reciprocals, where that leaves fewer divisions.

use crate::algebra::parts::circuit::{Circuit, Kind, Wire, Wiring};

/// Products nest at most this deep in a divisor whose reciprocal is made from those of its factors.
const DEEPEST: usize = 6;

/// `a/x + b/x + c/(x*x)` becomes `r = 1/x; a*r + b*r + c*(r*r)`. `None` if no division would go.
pub(crate) fn with_reciprocals(circuit: &Circuit) -> Option<Circuit> {
    let (gates, uses) = (&circuit.gates, circuit.count_uses());
    let mut divisions = vec![0; gates.len()];
    let quotients =
        || gates.iter().zip(&uses).filter(|(gate, uses)| gate.kind == Kind::Div && **uses > 0).map(|(gate, _)| gate);
    quotients().for_each(|gate| divisions[gate.b.index()] += 1);
    // How deep the products are that give each gate's reciprocal without a division of its own, if any do.
    let mut depths: Vec<Option<usize>> = Vec::with_capacity(gates.len());
    for (index, gate) in gates.iter().enumerate() {
        let of = |wire: Wire| {
            depths[wire.index()].or((divisions[wire.index()] > 0 || circuit.magnitude(wire).is_some()).then_some(0))
        };
        let depth = (gate.kind == Kind::Mul && uses[index] > 0).then(|| Some(1 + of(gate.a)?.max(of(gate.b)?)));
        depths.push(depth.flatten().filter(|&depth| depth <= DEEPEST));
    }
    let mut is_inverted: Vec<bool> =
        (0..gates.len()).map(|index| divisions[index] > 1 || divisions[index] > 0 && depths[index].is_some()).collect();
    for (index, gate) in gates.iter().enumerate().rev() {
        if is_inverted[index] && depths[index].is_some() {
            (is_inverted[gate.a.index()], is_inverted[gate.b.index()]) = (true, true);
        }
    }
    quotients().find(|gate| is_inverted[gate.b.index()])?;
    let mut wiring = Wiring::new(circuit.law, circuit.atoms);
    let (one, mut wires, mut inverses) = (wiring.constant(&1.into()), Vec::new(), Vec::new());
    for (index, gate) in gates.iter().enumerate() {
        let constant = circuit.magnitude(Wire::to(index));
        let wire = match gate.kind {
            Kind::Atom => Wire::to(index),
            _ if uses[index] == 0 => one,
            Kind::Const => wiring.constant(constant?),
            Kind::Add => wiring.add(gate.a.through(&wires), gate.b.through(&wires)),
            Kind::Mul => wiring.mul(gate.a.through(&wires), gate.b.through(&wires)),
            Kind::Div if is_inverted[gate.b.index()] => wiring.mul(gate.a.through(&wires), gate.b.through(&inverses)),
            Kind::Div => wiring.div(gate.a.through(&wires), gate.b.through(&wires)),
        };
        wires.push(wire);
        inverses.push(match constant {
            _ if !is_inverted[index] => one,
            Some(constant) => wiring.constant(&Some(constant).filter(|constant| !constant.is_zero())?.reciprocal()),
            None if depths[index].is_some() => wiring.mul(gate.a.through(&inverses), gate.b.through(&inverses)),
            None => wiring.div(one, wire),
        });
    }
    Some(wiring.finish(circuit.outputs.iter().map(|output| output.through(&wires)).collect(), circuit.may_cancel))
}
