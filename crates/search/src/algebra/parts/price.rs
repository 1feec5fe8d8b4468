//! Whether a circuit may stand for a part, and what it will cost there.

use std::num::FpCategory;

use dagopt_core::limits::FOLDED_BITS;
use dagopt_core::{Class, Cost, Op, Rational, Ty, Value};

use super::Part;
use super::circuit::{Circuit, Gate, Kind, Law, Wire};
use super::signs::Signs;

/// A fraction with shorter parts than this is certainly a normal double.
const NORMAL_BITS: usize = 1000;
/// How far the float that is written may lie from its constant: the rounding of a normal `f32`.
const FLOAT_TOLERANCE: f64 = 1e-7;

/// For each output, the union of `of_atom` over the atoms that it reads.
fn gather<T: Copy + Default>(circuit: &Circuit, of_atom: impl Fn(usize) -> T, union: impl Fn(T, T) -> T) -> Vec<T> {
    let values = circuit.evaluate(
        |index, constant| constant.map_or_else(|| of_atom(index), |_| T::default()),
        |value| value,
        |_, a, b| union(a, b),
    );
    circuit.outputs.iter().map(|wire| values[wire.index()]).collect()
}

impl Part {
    /// Whether a circuit with the right values can be written in this part's place.
    pub fn admits(&self, circuit: &Circuit) -> bool {
        let longest = self.written.constants().iter().map(Rational::bits).fold(FOLDED_BITS, usize::max);
        // Generated code refuses a constant that its type cannot hold.
        let category = |constant: &Rational| match self.dialect.platform.precision.ty() {
            Ty::F32 => (constant.to_f64() as f32).classify(),
            _ if constant.bits() < NORMAL_BITS => FpCategory::Normal,
            _ => constant.to_f64().classify(),
        };
        let is_normal = |constant: &Rational| constant.is_zero() || category(constant) == FpCategory::Normal;
        let is_lost = |constant: &Rational| !is_normal(constant) && category(constant) != FpCategory::Subnormal;
        let is_beyond_range = || self.written.constants().iter().any(is_lost);
        let is_writable = |constant: &Rational| match Value::from_rational(self.head.ty, constant) {
            Some(value @ Value::Float(_)) => {
                let is_new_subnormal = value.is_subnormal(self.head.ty) && !self.written.constants().contains(constant);
                constant.is_zero()
                    || (value.to_f64() / constant.to_f64() - 1.0).abs() < FLOAT_TOLERANCE && !is_new_subnormal
            }
            Some(Value::Real(_)) => {
                constant.bits() <= longest
                    && (is_normal(constant) || is_beyond_range() || self.written.constants().contains(constant))
            }
            Some(Value::Int(n)) => n.unsigned_abs() <= self.largest_integer,
            value => value.is_some(),
        };
        // Through cancellation an output may read an atom that it does not depend on, which may come later or be poison.
        let ranks = || gather(circuit, |atom| self.ranks[atom], u32::max);
        let reads_no_more = |group: usize| {
            let bit = |atom: usize| u128::from(atom / 128 == group) << (atom % 128);
            let [before, after] = [&self.written, circuit].map(|circuit| gather(circuit, bit, |a, b| a | b));
            before.iter().zip(after).all(|(before, after)| after & !before == 0)
        };
        circuit.constants().iter().all(is_writable)
            && ranks().iter().zip(&self.roots).all(|(&rank, root)| rank <= root.0)
            && (!self.dialect.poison || !circuit.may_cancel || (0..circuit.atoms.div_ceil(128)).all(reads_no_more))
    }

    /// The operator that a gate becomes, and for a shift its count.
    pub fn operator(&self, circuit: &Circuit, gate: Gate) -> (Op, Option<i64>) {
        let factor = || circuit.magnitude(gate.a).or(circuit.magnitude(gate.b)).and_then(Rational::to_i64);
        let width = self.head.ty.width().unwrap_or(0);
        let is_shift = |factor: &i64| self.shifts && factor.count_ones() == 1 && factor.ilog2() < width;
        match (gate.kind, circuit.law) {
            (Kind::Mul, _) => {
                factor().filter(is_shift).map_or((Op::Mul, None), |factor| (Op::Shl, Some(factor.ilog2().into())))
            }
            (Kind::Div, _) => (Op::Div, None),
            (_, Law::Semilattice(op)) => (op, None),
            (_, Law::Xor) => (Op::Xor, None),
            _ => (Op::Add, None),
        }
    }

    pub fn cost_of(&self, circuit: &Circuit) -> Cost {
        let uses = circuit.count_uses();
        let mut cost = self.model.of_class(Class::Negation).times(Signs::new(self, circuit, &uses).negations);
        let mut is_fused = vec![false; if self.model.is_time() { uses.len() } else { 0 }];
        for (index, gate) in circuit
            .gates
            .iter()
            .enumerate()
            .filter(|&(index, gate)| self.model.is_time() && uses[index] > 0 && gate.kind.is_operation())
        {
            let is_product = |wire: &Wire| {
                gate.kind == Kind::Add && circuit.gate(*wire).kind == Kind::Mul && uses[wire.index()] == 1
            };
            [gate.a, gate.b]
                .into_iter()
                .find(is_product)
                .into_iter()
                .for_each(|product| is_fused[product.index()] = true);
            cost += self.model.of_keeping(uses[index]);
        }
        let mut is_literal: Vec<bool> = (0..circuit.gates.len()).map(|index| index < self.literal_atoms).collect();
        for (index, &gate) in circuit.gates.iter().enumerate().filter(|&(index, _)| uses[index] > 0) {
            if !gate.kind.is_operation() {
                cost += self.model.of_class(gate.kind.class());
                continue;
            }
            is_literal[index] = is_literal[gate.a.index()] && is_literal[gate.b.index()];
            let is_two = |wire| circuit.magnitude(wire).and_then(Rational::to_i64) == Some(2);
            cost += self.model.of_class(match self.operator(circuit, gate).0 {
                _ if is_literal[index] || is_fused.get(index) == Some(&true) => Class::Nothing,
                // `2 * x` becomes `x + x`.
                Op::Mul if !self.dialect.undefined_values && (is_two(gate.a) || is_two(gate.b)) => Class::Addition,
                op => op.class(),
            });
        }
        cost
    }
}
