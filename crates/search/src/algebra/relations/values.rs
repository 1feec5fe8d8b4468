//! A circuit under construction, in which a value is also known by its residue.

use dagopt_core::Rational;
use dagopt_core::modular::{self, size};
use rustc_hash::FxHashMap;

use crate::algebra::parts::circuit::{Circuit, Kind, Law, Wire, Wiring};

/// A residue is taken for a constant if that has at most so many bits. One residue in 2^29 is such by chance.
const CONSTANT_BITS: usize = 16;

pub(super) struct Values {
    wiring: Wiring,
    /// By gate.
    residues: Vec<u64>,
    /// The first gate with each residue, up to its sign.
    gates: FxHashMap<u64, Known>,
    pub one: Wire,
}

#[derive(Clone, Copy)]
struct Known {
    wire: Wire,
    /// Whether the circuit computes it in any case. Otherwise it was made in case it should be needed.
    is_paid: bool,
}

impl Values {
    /// `atoms` are their residues.
    pub fn new(atoms: &[u64]) -> Values {
        let mut wiring = Wiring::new(Law::Field, atoms.len());
        let one = wiring.constant(&Rational::ONE);
        let known = |(index, &residue)| (size(residue), Known { wire: Wire::to(index), is_paid: true });
        let gates = atoms.iter().enumerate().map(known).collect();
        let mut values = Values { wiring, residues: atoms.to_vec(), gates, one };
        values.catch_up();
        values
    }

    pub fn residue(&self, wire: Wire) -> u64 {
        modular::negated_if(self.residues[wire.index()], wire.is_negated())
    }

    fn apply(&self, kind: Kind, a: Wire, b: Wire) -> u64 {
        kind.apply(self.residue(a), self.residue(b))
    }

    fn catch_up(&mut self) {
        for wire in (self.residues.len()..self.wiring.circuit().gates.len()).map(Wire::to) {
            let (circuit, gate) = (self.wiring.circuit(), self.wiring.circuit().gate(wire));
            let residue = circuit.magnitude(wire).map_or_else(|| self.apply(gate.kind, gate.a, gate.b), modular::of);
            self.residues.push(residue);
            self.gates.entry(size(residue)).or_insert(Known { wire, is_paid: false });
        }
    }

    pub fn constant(&mut self, value: &Rational) -> Wire {
        let wire = self.wiring.constant(value);
        self.catch_up();
        wire
    }

    pub fn as_constant(&self, wire: Wire) -> Option<Rational> {
        self.wiring.circuit().constant(wire)
    }

    /// Just this operation, since another form of its value may round differently.
    pub fn as_written(&mut self, kind: Kind, a: Wire, b: Wire) -> Wire {
        let wire = self.wiring.operation(kind, a, b);
        self.catch_up();
        wire
    }

    /// Any form of the operation's value that there is already, or else a new gate.
    pub fn make(&mut self, kind: Kind, a: Wire, b: Wire) -> Wire {
        let residue = self.apply(kind, a, b);
        match self.gates.get(&size(residue)) {
            Some(known) => self.signed(known.wire, residue),
            None => self.as_written(kind, a, b),
        }
    }

    fn signed(&self, wire: Wire, residue: u64) -> Wire {
        wire.negated_if(self.residue(wire) != residue)
    }

    /// Notes that the circuit computes this value in any case.
    pub fn pay(&mut self, wire: Wire) {
        let known = Known { wire, is_paid: true };
        let first = self.gates.entry(size(self.residue(wire))).or_insert(known);
        if !first.is_paid {
            *first = known;
        }
    }

    /// A wire with this residue that costs nothing more: a short constant, or a value that is paid for.
    pub fn free(&mut self, residue: u64) -> Option<Wire> {
        match self.gates.get(&size(residue)) {
            Some(known) if known.is_paid => Some(self.signed(known.wire, residue)),
            _ => {
                let constant = modular::reconstruct(residue).filter(|constant| constant.bits() <= CONSTANT_BITS)?;
                Some(self.constant(&constant))
            }
        }
    }

    pub fn finish(self, outputs: Vec<Wire>) -> Circuit {
        self.wiring.finish(outputs, true)
    }
}
