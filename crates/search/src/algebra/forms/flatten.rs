//! From a circuit to a network: forgets how sums and products were bracketed.

use std::sync::Arc;

use dagopt_core::Rational;

use super::network::{Factor, Network, Sum, Term, collect, product};
use crate::algebra::parts::circuit::{Circuit, Gate, Kind, Law, Wire};

/// A product that grows past one of these gets a name, so that the work on each stays bounded.
const MOST_FACTORS: usize = 40;
const MOST_DEGREE: usize = 1 << 20;
const MOST_BITS: usize = 512;

fn is_too_large(term: &Term) -> bool {
    term.monomial.0.len() > MOST_FACTORS || term.monomial.degree() > MOST_DEGREE || term.coefficient.bits() > MOST_BITS
}

/// `None` if the circuit always divides by zero. With `opens_shared`, a product forgets even those of its
/// factors that are used elsewhere. `is_sealed` marks the gates whose sums stay whole, and may be empty.
pub(crate) fn flatten(circuit: &Circuit, opens_shared: bool, is_sealed: &[bool]) -> Option<Network> {
    let is_sealed = |index: usize| is_sealed.get(index) == Some(&true);
    let uses = circuit.count_uses();
    // The gates that melt into the sum which is their only user.
    let mut is_inner = vec![false; circuit.gates.len()];
    for (_, &Gate { kind, a, b }) in circuit.gates.iter().enumerate().filter(|&(index, _)| uses[index] > 0) {
        if kind == Kind::Add {
            for operand in [a, b] {
                is_inner[operand.index()] = uses[operand.index()] == 1
                    && circuit.gate(operand).kind == Kind::Add
                    && !is_sealed(operand.index());
            }
        }
    }
    let mut network = Network::new(circuit.law, circuit.atoms, circuit.may_cancel);
    let mut terms: Vec<Term> = Vec::with_capacity(circuit.gates.len());
    let signed = |terms: &[Term], wire: Wire| terms[wire.index()].clone().negated_if(wire.is_negated());
    for (index, &Gate { kind, a, b }) in circuit.gates.iter().enumerate() {
        let term = match kind {
            _ if uses[index] == 0 || is_inner[index] => Term::constant(Rational::ZERO),
            Kind::Atom => Term::symbol(index),
            Kind::Const => Term::constant(circuit.constant(Wire::to(index))?),
            Kind::Mul => terms[a.index()].times(&terms[b.index()]).negated_if(a.is_negated() != b.is_negated()),
            Kind::Div => {
                let divisor = Some(signed(&terms, b)).filter(|divisor| !divisor.coefficient.is_zero())?;
                signed(&terms, a).times(&Term {
                    coefficient: divisor.coefficient.reciprocal(),
                    monomial: divisor.monomial.reciprocal(),
                })
            }
            Kind::Add => {
                let (mut sum, mut pending) = (Vec::new(), vec![b, a]);
                while let Some(wire) = pending.pop() {
                    let gate = circuit.gate(wire);
                    match is_inner[wire.index()] {
                        true => pending.extend([gate.b, gate.a].map(|operand| operand.negated_if(wire.is_negated()))),
                        false => sum.push(signed(&terms, wire)),
                    }
                }
                let name = name_sum(&mut network, sum);
                if let (true, &[(factor, 1)]) = (is_sealed(index), &name.monomial.0[..]) {
                    let pair = factor.symbol().checked_sub(network.atoms).map(|place| network.sums[place].clone());
                    Arc::make_mut(&mut network.sealed).extend(pair);
                }
                name
            }
        };
        let stays_whole = !opens_shared && uses[index] > 1 && kind != Kind::Add && term.monomial.degree() > 1;
        // A product that only this one reads is dropped, so that its memory serves the next.
        for operand in
            [a, b].into_iter().filter(|operand| kind == Kind::Mul && uses[index] > 0 && uses[operand.index()] == 1)
        {
            terms[operand.index()] = Term::constant(Rational::ZERO);
        }
        terms.push(if stays_whole || kind.is_operation() && is_too_large(&term) {
            network.push(vec![term])
        } else {
            term
        });
    }
    network.outputs = circuit.outputs.iter().map(|&output| signed(&terms, output)).collect();
    Some(network)
}

/// Collects like terms by the network's law.
fn name_sum(network: &mut Network, sum: Sum) -> Term {
    let mut sum = collect(sum);
    if network.law.has_one_operator() {
        sum.retain(|term| network.law != Law::Xor || term.coefficient.low_bits().is_some_and(|count| count & 1 == 1));
        sum.iter_mut().for_each(|term| term.coefficient = Rational::ONE);
    }
    network.intern(sum)
}

/// Which sums `expand` writes out where they are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Those used once, and only as a term of another sum.
    Private,
    /// Any that is a term of another sum.
    Linear,
    /// Also multiplies out, all but the shared sums.
    Unshared,
    /// Multiplies out all but the shared sums of atoms, and divisors.
    Compound,
    /// Multiplies out all but the powers of sums. The terms of a square cancel far more than those of its base.
    Unsquared,
    Full,
}

impl Depth {
    pub fn multiplies(self) -> bool {
        !matches!(self, Depth::Private | Depth::Linear)
    }
}

/// `None` if that takes more than `budget` terms, or changes nothing at a depth beyond the first.
pub(crate) fn expand(old: &Network, depth: Depth, mut budget: usize) -> Option<Network> {
    let (mut uses, mut is_divisor) = (vec![0u32; old.symbols()], vec![false; old.symbols()]);
    let order = old.order();
    for term in order.iter().flat_map(|&place| &old.sums[place]).chain(&old.outputs) {
        for &(factor, _) in &term.monomial.0 {
            uses[factor.symbol()] += 1;
            is_divisor[factor.symbol()] |= factor.is_reciprocal();
        }
    }
    let is_open = |symbol: usize| match depth {
        _ if symbol < old.atoms || old.is_sealed(&old.sums[symbol - old.atoms]) => false,
        Depth::Private | Depth::Unshared => uses[symbol] == 1,
        Depth::Compound => {
            let mut factors = old.sums[symbol - old.atoms].iter().flat_map(|term| &term.monomial.0);
            uses[symbol] == 1 || !is_divisor[symbol] && factors.any(|power| power.0.symbol() >= old.atoms)
        }
        Depth::Linear | Depth::Unsquared | Depth::Full => true,
    };
    let is_open: Vec<bool> = (0..old.symbols()).map(is_open).collect();
    let mut new = old.emptied();
    // Each old sum written out, and the term that stands for it where it stays closed.
    let mut written: Vec<Sum> = vec![Vec::new(); old.symbols()];
    let mut names: Vec<Option<Term>> =
        (0..old.symbols()).map(|symbol| (symbol < old.atoms).then(|| Term::symbol(symbol))).collect();
    let mut has_opened = depth == Depth::Private;
    let multiplies = depth.multiplies();
    let sums = order.iter().map(|&place| (Some(old.atoms + place), old.sums[place].as_slice()));
    for (symbol, sum) in sums.chain(old.outputs.iter().map(|output| (None, std::slice::from_ref(output)))) {
        let mut total = Vec::new();
        for term in sum {
            let is_lone = term.monomial.degree() == 1;
            let opens = |factor: Factor| {
                let is_kept = depth == Depth::Unsquared && term.monomial.exponent(factor) > 1;
                is_open[factor.symbol()]
                    && !is_kept
                    && !factor.is_reciprocal()
                    && (multiplies || is_lone && symbol.is_some())
            };
            let mut closed = Term::constant(term.coefficient.clone());
            for &(factor, exponent) in term.monomial.0.iter().filter(|power| !opens(power.0)) {
                let name =
                    names[factor.symbol()].get_or_insert_with(|| close(&mut new, written[factor.symbol()].clone()));
                closed = Some(closed.times(&raise(name, factor, exponent)?))
                    .filter(|term| term.monomial.degree() < 1 << 30)?;
            }
            let mut terms = vec![closed];
            for &(factor, exponent) in term.monomial.0.iter().filter(|power| opens(power.0)) {
                has_opened |= symbol.is_some() || !is_lone;
                for _ in 0..exponent {
                    budget = budget.checked_sub(1 + terms.len() * written[factor.symbol()].len())?;
                    terms = product(&terms, &written[factor.symbol()]);
                    if terms.iter().any(is_too_large) {
                        return None;
                    }
                }
            }
            total.append(&mut terms);
        }
        match symbol {
            Some(symbol) => written[symbol] = collect(total),
            None => {
                let output = name_sum(&mut new, total);
                new.outputs.push(output);
            }
        }
    }
    has_opened.then_some(new)
}

/// The term that stands for a sum which is not written out.
fn close(network: &mut Network, sum: Sum) -> Term {
    if sum.len() == 1 && sum[0].monomial.degree() > 1 { network.push(sum) } else { name_sum(network, sum) }
}

/// A term with each symbol replaced by its name; `None` if one has none, or cannot be raised to its power.
pub(crate) fn renamed<'a>(term: &Term, name: impl Fn(usize) -> Option<&'a Term>) -> Option<Term> {
    term.monomial.0.iter().try_fold(Term::constant(term.coefficient.clone()), |product, &(factor, exponent)| {
        Some(product.times(&raise(name(factor.symbol())?, factor, exponent)?))
    })
}

/// `name` to the power that `factor` and `exponent` say; `None` if that divides by zero or is too large.
pub(crate) fn raise(name: &Term, factor: Factor, exponent: u32) -> Option<Term> {
    let signed = if factor.is_reciprocal() { -i64::from(exponent) } else { exponent.into() };
    let coefficient = if signed == 1 { name.coefficient.clone() } else { name.coefficient.pow(signed, MOST_BITS)? };
    let mut monomial = if factor.is_reciprocal() { name.monomial.reciprocal() } else { name.monomial.clone() };
    for power in &mut monomial.0 {
        power.1 = power.1.checked_mul(exponent).filter(|&exponent| exponent < 1 << 30)?;
    }
    Some(Term { coefficient, monomial })
}
