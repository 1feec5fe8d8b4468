//! A part as operations with two operands each. Signs are on the wires, so negation costs nothing here.

use std::ops::Neg;

use dagopt_core::field::{Field, Fraction};
use dagopt_core::{Class, Op, Rational, combine, modular};
use rustc_hash::FxHashMap;

/// The value of a gate, or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Wire(u32);

impl Wire {
    pub fn to(index: usize) -> Wire {
        Wire((index as u32) << 1)
    }

    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, condition: bool) -> Wire {
        Wire(self.0 ^ u32::from(condition))
    }

    pub fn plain(self) -> Wire {
        Wire(self.0 & !1)
    }

    /// The same wire in a circuit whose gates stand where `places` says.
    pub fn through(self, places: &[Wire]) -> Wire {
        places[self.index()].negated_if(self.is_negated())
    }
}

impl Neg for Wire {
    type Output = Wire;

    fn neg(self) -> Wire {
        self.negated_if(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Atom,
    /// The index of `a` is that of the constant, which is not negative.
    Const,
    /// In a part with one operator, that operator.
    Add,
    Mul,
    Div,
}

impl Kind {
    pub const ALL: [Kind; 5] = [Kind::Atom, Kind::Const, Kind::Add, Kind::Mul, Kind::Div];

    pub fn class(self) -> Class {
        match self {
            Kind::Atom => Class::Nothing,
            Kind::Const => Class::Copy,
            Kind::Add => Class::Addition,
            Kind::Mul => Class::Multiplication,
            Kind::Div => Class::Division,
        }
    }

    /// The residue of an operation, given those of its operands.
    pub fn apply(self, a: u64, b: u64) -> u64 {
        match self {
            Kind::Add => modular::add(a, b),
            Kind::Mul => modular::mul(a, b),
            _ => modular::mul(a, modular::inverse(b)),
        }
    }

    pub fn is_operation(self) -> bool {
        !matches!(self, Kind::Atom | Kind::Const)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Gate {
    pub kind: Kind,
    pub a: Wire,
    pub b: Wire,
}

/// The laws that hold in a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Law {
    Field,
    /// Coefficients stay whole, and there is no division.
    Ring,
    /// The one operator is associative, commutative and idempotent: `and`, `or`, a minimum or a maximum.
    Semilattice(Op),
    Xor,
}

impl Law {
    pub fn has_one_operator(self) -> bool {
        !matches!(self, Law::Field | Law::Ring)
    }
}

/// The atoms come first, and operands come before their users.
#[derive(Clone)]
pub(crate) struct Circuit {
    pub law: Law,
    pub atoms: usize,
    pub gates: Vec<Gate>,
    constants: Vec<Rational>,
    pub outputs: Vec<Wire>,
    /// Whether a value may be made as a difference of values that hold more than it does.
    pub may_cancel: bool,
}

impl Circuit {
    pub fn new(law: Law, atoms: usize) -> Circuit {
        let gates = vec![Gate { kind: Kind::Atom, a: Wire(0), b: Wire(0) }; atoms];
        Circuit { law, atoms, gates, constants: Vec::new(), outputs: Vec::new(), may_cancel: false }
    }

    pub fn push(&mut self, kind: Kind, a: Wire, b: Wire) -> Wire {
        self.gates.push(Gate { kind, a, b });
        Wire::to(self.gates.len() - 1)
    }

    pub fn push_constant(&mut self, value: &Rational) -> Wire {
        self.constants.push(value.abs());
        self.push(Kind::Const, Wire::to(self.constants.len() - 1), Wire(0)).negated_if(value.is_negative())
    }

    pub fn gate(&self, wire: Wire) -> Gate {
        self.gates[wire.index()]
    }

    /// The size of a constant, without the wire's sign.
    pub fn magnitude(&self, wire: Wire) -> Option<&Rational> {
        let gate = self.gate(wire);
        (gate.kind == Kind::Const).then(|| &self.constants[gate.a.index()])
    }

    pub fn constant(&self, wire: Wire) -> Option<Rational> {
        self.magnitude(wire).map(|size| if wire.is_negated() { -size } else { size.clone() })
    }

    pub fn constants(&self) -> &[Rational] {
        &self.constants
    }

    /// The gates after the atoms, and one more, so that it is never zero.
    pub fn size(&self) -> usize {
        self.gates.len() - self.atoms + 1
    }

    /// Under xor a value is its own negation, and no wire may claim a sign.
    pub fn without_signs_of_xor(mut self) -> Circuit {
        if self.law == Law::Xor {
            self.gates.iter_mut().for_each(|gate| (gate.a, gate.b) = (gate.a.plain(), gate.b.plain()));
            self.outputs.iter_mut().for_each(|output| *output = output.plain());
        }
        self
    }

    /// How many operations the outputs need.
    pub fn operations(&self) -> usize {
        self.gates.iter().zip(self.count_uses()).filter(|(gate, uses)| *uses > 0 && gate.kind.is_operation()).count()
    }

    /// The value of every gate. `leaf` gets the index of an atom, or the size of a constant.
    pub fn evaluate<T: Copy>(
        &self,
        leaf: impl Fn(usize, Option<&Rational>) -> T,
        negate: impl Fn(T) -> T,
        apply: impl Fn(Kind, T, T) -> T,
    ) -> Vec<T> {
        let mut values: Vec<T> = Vec::with_capacity(self.gates.len());
        for (index, gate) in self.gates.iter().enumerate() {
            let signed =
                |wire: Wire| if wire.is_negated() { negate(values[wire.index()]) } else { values[wire.index()] };
            values.push(match gate.kind {
                Kind::Atom | Kind::Const => leaf(index, self.magnitude(Wire::to(index))),
                kind => apply(kind, signed(gate.a), signed(gate.b)),
            });
        }
        values
    }

    /// The value of every gate at one random point.
    pub fn residues(&self) -> Vec<u64> {
        self.residues_at(0)
    }

    pub fn residues_at(&self, seed: u64) -> Vec<u64> {
        let leaf =
            |index, constant: Option<&Rational>| constant.map_or_else(|| modular::point(seed, index), modular::of);
        self.evaluate(leaf, modular::neg, Kind::apply)
    }

    /// The value of every output at one random point of a field.
    pub fn outputs_in(&self, field: Field) -> Vec<Fraction> {
        let leaf = |index, constant: Option<&Rational>| constant.map_or_else(|| field.point(index), |x| field.of(x));
        let values = self.evaluate(
            leaf,
            |x| field.negate(x),
            |kind, a, b| match kind {
                Kind::Add => field.add(a, b),
                Kind::Mul => field.multiply(a, b),
                _ => field.multiply(a, (b.1, b.0)),
            },
        );
        let signed =
            |wire: &Wire| if wire.is_negated() { field.negate(values[wire.index()]) } else { values[wire.index()] };
        self.outputs.iter().map(signed).collect()
    }

    /// A hash of its gates.
    pub fn digest(&self) -> u64 {
        let word = |gate: &Gate| (u64::from(gate.a.0) << 32 | u64::from(gate.b.0)).wrapping_add(gate.kind as u64);
        self.gates.iter().fold(0, |digest, gate| combine(digest, word(gate)))
    }

    /// Whether each gate is a factor or a divisor of a gate that is in use.
    pub fn find_factors(&self, uses: &[u32]) -> Vec<bool> {
        let mut is_factor = vec![false; self.gates.len()];
        for (gate, _) in
            self.gates.iter().zip(uses).filter(|(gate, uses)| **uses > 0 && matches!(gate.kind, Kind::Mul | Kind::Div))
        {
            (is_factor[gate.a.index()], is_factor[gate.b.index()]) = (true, true);
        }
        is_factor
    }

    /// The same circuit, but that the chosen outputs are computed as in `other`. Equal gates are shared.
    pub fn spliced(&self, other: &Circuit, is_chosen: &[bool]) -> Circuit {
        let (mut wiring, mut outputs) = (Wiring::new(self.law, self.atoms), self.outputs.clone());
        for (circuit, is_other) in [(self, false), (other, true)] {
            let own = || (0..is_chosen.len()).filter(|&output| is_chosen[output] == is_other);
            let uses = circuit.count_uses_by(own().map(|output| circuit.outputs[output]));
            let wires = wiring.copy(circuit, &uses, (0..self.atoms).map(Wire::to).collect());
            own().for_each(|output| outputs[output] = circuit.outputs[output].through(&wires));
        }
        wiring.finish(outputs, self.may_cancel)
    }

    /// Whether each output reads an operation that this one reads.
    pub fn outputs_sharing_with(&self, output: usize) -> Vec<bool> {
        let (uses, mut shares) = (self.count_uses_by([self.outputs[output]].into_iter()), Vec::<bool>::new());
        for (gate, uses) in self.gates.iter().zip(uses) {
            shares.push(gate.kind.is_operation() && (uses > 0 || shares[gate.a.index()] || shares[gate.b.index()]));
        }
        self.outputs.iter().map(|output| shares[output.index()]).collect()
    }

    /// The same circuit without the gates that no output needs.
    pub fn compacted(&self) -> Circuit {
        self.spliced(self, &vec![false; self.outputs.len()])
    }

    /// How often each gate is used by the outputs and by what they need. Zero means dead.
    pub fn count_uses(&self) -> Vec<u32> {
        self.count_uses_by(self.outputs.iter().copied())
    }

    fn count_uses_by(&self, outputs: impl Iterator<Item = Wire>) -> Vec<u32> {
        let mut uses = vec![0; self.gates.len()];
        outputs.for_each(|output| uses[output.index()] += 1);
        for (index, gate) in self.gates.iter().enumerate().rev() {
            if uses[index] > 0 && gate.kind.is_operation() {
                uses[gate.a.index()] += 1;
                uses[gate.b.index()] += 1;
            }
        }
        uses
    }
}

/// Makes a circuit in which no two gates are the same and no operation is trivial.
pub(crate) struct Wiring {
    circuit: Circuit,
    gates: FxHashMap<Gate, Wire>,
    constants: FxHashMap<Rational, Wire>,
}

impl Wiring {
    pub fn new(law: Law, atoms: usize) -> Wiring {
        Wiring { circuit: Circuit::new(law, atoms), gates: FxHashMap::default(), constants: FxHashMap::default() }
    }

    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    pub fn constant(&mut self, value: &Rational) -> Wire {
        let wire = self.constants.entry(value.abs()).or_insert_with_key(|size| self.circuit.push_constant(size));
        wire.negated_if(value.is_negative())
    }

    fn share(&mut self, kind: Kind, a: Wire, b: Wire) -> Wire {
        *self.gates.entry(Gate { kind, a, b }).or_insert_with(|| self.circuit.push(kind, a, b))
    }

    pub fn add(&mut self, a: Wire, b: Wire) -> Wire {
        let (a, b) = (a.min(b), a.max(b));
        match (self.circuit.constant(a), self.circuit.constant(b)) {
            (Some(a), Some(b)) => self.constant(&(&a + &b)),
            (Some(zero), _) if zero.is_zero() => b,
            (_, Some(zero)) if zero.is_zero() => a,
            _ => self.share(Kind::Add, a.plain(), b.negated_if(a.is_negated())).negated_if(a.is_negated()),
        }
    }

    pub fn mul(&mut self, a: Wire, b: Wire) -> Wire {
        let (is_negated, a, b) = (a.is_negated() != b.is_negated(), a.min(b).plain(), a.max(b).plain());
        let product = match (self.circuit.constant(a), self.circuit.constant(b)) {
            (Some(a), Some(b)) => self.constant(&(&a * &b)),
            (Some(one), _) if one.is_one() => b,
            (_, Some(one)) if one.is_one() => a,
            _ => self.share(Kind::Mul, a, b),
        };
        product.negated_if(is_negated)
    }

    pub fn div(&mut self, a: Wire, b: Wire) -> Wire {
        if let Some(divisor) = self.circuit.constant(b).filter(|divisor| !divisor.is_zero()) {
            let reciprocal = self.constant(&divisor.reciprocal());
            return self.mul(a, reciprocal);
        }
        self.share(Kind::Div, a.plain(), b.plain()).negated_if(a.is_negated() != b.is_negated())
    }

    pub fn operation(&mut self, kind: Kind, a: Wire, b: Wire) -> Wire {
        match kind {
            Kind::Add => self.add(a, b),
            Kind::Mul => self.mul(a, b),
            _ => self.div(a, b),
        }
    }

    /// Copies the gates that are in use, given the `wires` of the atoms. Returns the wire of every gate.
    pub fn copy(&mut self, circuit: &Circuit, uses: &[u32], mut wires: Vec<Wire>) -> Vec<Wire> {
        for (index, gate) in circuit.gates.iter().enumerate().skip(circuit.atoms) {
            wires.push(match gate.kind {
                _ if uses[index] == 0 => Wire::default(),
                Kind::Atom => Wire::to(index),
                Kind::Const => self.constant(&circuit.constants[gate.a.index()]),
                kind => self.operation(kind, gate.a.through(&wires), gate.b.through(&wires)),
            });
        }
        wires
    }

    pub fn finish(self, outputs: Vec<Wire>, may_cancel: bool) -> Circuit {
        Circuit { outputs, may_cancel, ..self.circuit }
    }
}
