//! From a network to a circuit: brackets every sum and product.

use dagopt_core::Rational;
use rustc_hash::FxHashMap;

use super::chain::addition_chain;
use crate::algebra::forms::network::{Network, Term};
use crate::algebra::parts::circuit::{Circuit, Wire, Wiring};

/// A wire, and whether it holds the reciprocal of the value. That saves a division by itself.
type Value = (Wire, bool);

struct Assembly {
    wiring: Wiring,
    symbols: Vec<Value>,
    powers: FxHashMap<(usize, u32), Wire>,
}

pub(crate) fn assemble(network: &Network) -> Circuit {
    let order = network.order();
    let mut exponents: FxHashMap<usize, Vec<u32>> = FxHashMap::default();
    for term in order.iter().flat_map(|&place| &network.sums[place]).chain(&network.outputs) {
        let powers = term.monomial.0.iter().filter(|power| power.1 > 1);
        powers.for_each(|&(factor, exponent)| exponents.entry(factor.symbol()).or_default().push(exponent));
    }
    let symbols = (0..network.symbols()).map(|symbol| (Wire::to(symbol), false)).collect();
    let mut assembly =
        Assembly { wiring: Wiring::new(network.law, network.atoms), symbols, powers: FxHashMap::default() };
    for symbol in (0..network.atoms).chain(order.iter().map(|place| network.atoms + place)) {
        if let Some(place) = symbol.checked_sub(network.atoms) {
            assembly.symbols[symbol] = assembly.sum(&network.sums[place]);
        }
        for (a, b) in exponents.remove(&symbol).map(addition_chain).unwrap_or_default() {
            let product = assembly.wiring.mul(assembly.power(symbol, a), assembly.power(symbol, b));
            assembly.powers.insert((symbol, a + b), product);
        }
    }
    let outputs = network.outputs.iter().map(|output| assembly.upright(output, &output.coefficient)).collect();
    assembly.wiring.finish(outputs, network.may_cancel)
}

impl Assembly {
    fn power(&self, symbol: usize, exponent: u32) -> Wire {
        if exponent == 1 { self.symbols[symbol].0 } else { self.powers[&(symbol, exponent)] }
    }

    /// The monomial of `term`, times `coefficient`.
    fn product(&mut self, term: &Term, coefficient: &Rational) -> Value {
        let mut sides: [Option<Wire>; 2] = [None; 2];
        for &(factor, exponent) in &term.monomial.0 {
            let (wire, side) =
                (self.power(factor.symbol(), exponent), self.symbols[factor.symbol()].1 != factor.is_reciprocal());
            sides[usize::from(side)] =
                Some(sides[usize::from(side)].map_or(wire, |so_far| self.wiring.mul(so_far, wire)));
        }
        let wire = match sides {
            [None, Some(below)] if coefficient.is_unit() => return (below.negated_if(coefficient.is_negative()), true),
            [None, below] => {
                let constant = self.wiring.constant(coefficient);
                return (below.map_or(constant, |below| self.wiring.div(constant, below)), false);
            }
            [Some(above), None] => above,
            [Some(above), Some(below)] => self.wiring.div(above, below),
        };
        (self.scaled(wire, coefficient), false)
    }

    fn scaled(&mut self, wire: Wire, coefficient: &Rational) -> Wire {
        if coefficient.is_unit() {
            return wire.negated_if(coefficient.is_negative());
        }
        let constant = self.wiring.constant(coefficient);
        self.wiring.mul(constant, wire)
    }

    fn upright(&mut self, term: &Term, coefficient: &Rational) -> Wire {
        match self.product(term, coefficient) {
            (wire, true) => {
                let one = self.wiring.constant(&Rational::ONE);
                self.wiring.div(one, wire)
            }
            (wire, false) => wire,
        }
    }

    fn sum(&mut self, sum: &[Term]) -> Value {
        if let [term] = sum {
            return self.product(term, &term.coefficient);
        }
        let mut total = None;
        for term in sum {
            let wire = self.upright(term, &term.coefficient);
            total = Some(total.map_or(wire, |total| self.wiring.add(total, wire)));
        }
        (total.unwrap_or_else(|| self.wiring.constant(&Rational::ZERO)), false)
    }
}
