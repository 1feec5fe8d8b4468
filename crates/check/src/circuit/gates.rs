//! A network of logic gates, in which equal gates are one and constants are folded.

use std::ops::Not;

use dagopt_core::{Random, combine};
use rustc_hash::FxHashMap;

/// The most gates in a network, and the most that may be asked for, since those that fold take time too.
const MOST_GATES: usize = 400_000;
const MOST_REQUESTS: usize = 40_000_000;

/// The output of a gate, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Bit(u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub(super) fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub(super) fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    fn negated_if(self, condition: bool) -> Bit {
        Bit(self.0 ^ u32::from(condition))
    }

    /// `outputs` has the value of each gate.
    pub(super) fn is_true_in(self, outputs: &[bool]) -> bool {
        outputs[self.gate()] != self.is_negated()
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negated_if(true)
    }
}

impl From<bool> for Bit {
    fn from(value: bool) -> Bit {
        Bit(value.into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    False,
    Input,
    And([Bit; 2]),
    Xor([Bit; 2]),
    /// The condition, and the values where it is true and false.
    Choice([Bit; 3]),
    Majority([Bit; 3]),
}

impl Gate {
    pub fn operands(&self) -> &[Bit] {
        match self {
            Gate::False | Gate::Input => &[],
            Gate::And(operands) | Gate::Xor(operands) => operands,
            Gate::Choice(operands) | Gate::Majority(operands) => operands,
        }
    }

    /// Its output for many inputs at once, one in each bit.
    pub fn output(self, value: impl Fn(Bit) -> u128) -> u128 {
        match self {
            Gate::False | Gate::Input => 0,
            Gate::And([a, b]) => value(a) & value(b),
            Gate::Xor([a, b]) => value(a) ^ value(b),
            Gate::Choice([condition, a, b]) => value(condition) & value(a) | !value(condition) & value(b),
            Gate::Majority([a, b, c]) => value(a) & value(b) | value(c) & (value(a) | value(b)),
        }
    }
}

pub(crate) struct Gates {
    /// Operands come first.
    pub(super) list: Vec<Gate>,
    /// The output of each gate for 128 random inputs.
    samples: Vec<u128>,
    known: FxHashMap<Gate, Bit>,
    pub requests: usize,
}

impl Gates {
    pub fn new() -> Gates {
        Gates { list: vec![Gate::False], samples: vec![0], known: FxHashMap::default(), requests: 0 }
    }

    /// Once it is full, new gates are wrong, and no question gets an answer.
    pub fn is_full(&self) -> bool {
        self.list.len() >= MOST_GATES || self.requests >= MOST_REQUESTS
    }

    fn push(&mut self, gate: Gate, samples: u128) -> Bit {
        if self.list.len() >= MOST_GATES {
            return Bit::FALSE;
        }
        self.list.push(gate);
        self.samples.push(samples);
        Bit(2 * (self.list.len() as u32 - 1))
    }

    pub(super) fn input(&mut self, random: &mut Random) -> Bit {
        self.push(Gate::Input, u128::from(random.bits()) << 64 | u128::from(random.bits()))
    }

    fn samples(&self, bit: Bit) -> u128 {
        if bit.is_negated() { !self.samples[bit.gate()] } else { self.samples[bit.gate()] }
    }

    /// `None` if the samples are all the same, and so say little.
    pub(super) fn hash_of_samples(&self, word: &[Bit]) -> Option<u64> {
        let samples = || word.iter().map(|&bit| self.samples(bit));
        if samples().all(|samples| samples == 0 || samples == u128::MAX) {
            return None;
        }
        Some(samples().fold(0, |hash, samples| combine(combine(hash, samples as u64), (samples >> 64) as u64)))
    }

    fn insert(&mut self, gate: Gate) -> Bit {
        if let Some(&known) = self.known.get(&gate) {
            return known;
        }
        let bit = self.push(gate, gate.output(|operand| self.samples(operand)));
        if bit != Bit::FALSE {
            self.known.insert(gate, bit);
        }
        bit
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        self.requests += 1;
        match (a.min(b), a.max(b)) {
            (a, b) if a == Bit::FALSE || a == !b => Bit::FALSE,
            (a, b) if a == Bit::TRUE || a == b => b,
            (a, b) => self.insert(Gate::And([a, b])),
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn any(&mut self, bits: &[Bit]) -> Bit {
        bits.iter().fold(Bit::FALSE, |any, &bit| self.or(any, bit))
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        self.requests += 1;
        let is_negated = a.is_negated() != b.is_negated();
        let [a, b] = [a.min(b), a.max(b)].map(|bit| bit.negated_if(bit.is_negated()));
        let plain = match a {
            _ if a == b => Bit::FALSE,
            Bit::FALSE => b,
            _ => self.insert(Gate::Xor([a, b])),
        };
        plain.negated_if(is_negated)
    }

    pub fn choice(&mut self, condition: Bit, a: Bit, b: Bit) -> Bit {
        self.requests += 1;
        let (condition, a, b) = if condition.is_negated() { (!condition, b, a) } else { (condition, a, b) };
        match (a, b) {
            _ if condition == Bit::FALSE || a == b => b,
            (Bit::TRUE, _) => self.or(condition, b),
            (Bit::FALSE, _) => self.and(!condition, b),
            (_, Bit::TRUE) => self.or(!condition, a),
            (_, Bit::FALSE) => self.and(condition, a),
            _ if a == !b => self.xor(condition, b),
            _ => self.insert(Gate::Choice([condition, a, b])),
        }
    }

    pub(super) fn majority(&mut self, mut operands: [Bit; 3]) -> Bit {
        operands.sort_unstable();
        match operands {
            [Bit::FALSE, a, b] => self.and(a, b),
            [Bit::TRUE, a, b] => self.or(a, b),
            [a, b, other] | [other, a, b] if a.gate() == b.gate() => {
                if a == b {
                    a
                } else {
                    other
                }
            }
            // Negating all operands negates the output, so that `a - b` and `~(~a + b)` share their carries.
            [first, ..] => {
                let plain = self.insert(Gate::Majority(operands.map(|bit| bit.negated_if(first.is_negated()))));
                plain.negated_if(first.is_negated())
            }
        }
    }
}
