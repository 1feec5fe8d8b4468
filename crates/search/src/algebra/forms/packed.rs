//! Sums with each monomial packed into one integer, so that splitting them is fast.

use std::collections::BTreeMap;

use dagopt_core::{Rational, gcd};

use super::flatten::renamed;
use super::network::{Factor, Monomial, Network, Term};

/// The exponents, each in a field of its own. Multiplying monomials is adding these, and keeps their order.
pub(crate) type Exponents = u128;

/// Terms in the order of their exponents.
pub(crate) type Polynomial = Vec<(Exponents, i64)>;

#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub factor: Factor,
    pub shift: u32,
    pub mask: Exponents,
}

impl Variable {
    pub fn exponent(&self, exponents: Exponents) -> u32 {
        ((exponents & self.mask) >> self.shift) as u32
    }
}

/// A sum of the network: a whole polynomial times a scale.
pub(crate) struct Root {
    pub place: usize,
    pub scale: Rational,
    pub polynomial: Polynomial,
}

pub(crate) struct Packed<'a> {
    pub network: &'a Network,
    pub variables: Vec<Variable>,
    pub roots: Vec<Root>,
    /// The spare bit above each field, if there are any.
    pub guards: Exponents,
}

impl<'a> Packed<'a> {
    /// `None` if the exponents or the coefficients do not fit. With `is_guarded`, each field has a spare bit.
    pub fn new(network: &'a Network, is_guarded: bool) -> Option<Packed<'a>> {
        let order = network.order();
        let mut highest: BTreeMap<Factor, u32> = BTreeMap::new();
        for &(factor, exponent) in
            order.iter().flat_map(|&place| &network.sums[place]).flat_map(|term| &term.monomial.0)
        {
            let known = highest.entry(factor).or_default();
            *known = exponent.max(*known);
            if highest.len() > Exponents::BITS as usize || exponent > 255 {
                return None;
            }
        }
        let (mut variables, mut shift, mut shifts) = (Vec::new(), 0, vec![0; 2 * network.symbols()]);
        let mut guards = 0;
        for (factor, exponent) in highest {
            let width = exponent.ilog2() + 1;
            if shift + width + u32::from(is_guarded) > Exponents::BITS {
                return None;
            }
            variables.push(Variable { factor, shift, mask: ((1 << width) - 1) << shift });
            shifts[factor.0 as usize] = shift;
            guards |= Exponents::from(is_guarded) << (shift + width - 1) << 1;
            shift += width + u32::from(is_guarded);
        }
        let root = |place: usize| {
            let sum = &network.sums[place];
            let scale = sum.iter().try_fold(sum.first()?.coefficient.abs(), |scale, term| {
                Some(scale.gcd(&term.coefficient)).filter(|scale| scale.bits() < 64)
            })?;
            let pack = |term: &Term| {
                let exponents = term
                    .monomial
                    .0
                    .iter()
                    .map(|&(factor, exponent)| Exponents::from(exponent) << shifts[factor.0 as usize]);
                Some((exponents.sum(), (&term.coefficient / &scale).to_i64()?))
            };
            let mut polynomial = sum.iter().map(pack).collect::<Option<Polynomial>>()?;
            polynomial.sort_unstable();
            Some(Root { place, scale, polynomial })
        };
        Some(Packed { network, variables, guards, roots: order.into_iter().map(root).collect::<Option<_>>()? })
    }

    /// Divides a polynomial by the greatest number, and if asked the greatest monomial, that divides it, so that its
    /// last coefficient is positive. Returns them.
    pub fn take_content(&self, polynomial: &mut Polynomial, takes_monomial: bool) -> (Exponents, i64) {
        let (first, last) = (polynomial[0], polynomial[polynomial.len() - 1]);
        let gcd = |so_far, term: &(Exponents, i64)| Some(gcd(term.1.unsigned_abs(), so_far)).filter(|&gcd| gcd > 1);
        let scale = polynomial.iter().try_fold(0, gcd).unwrap_or(1) as i64 * last.1.signum();
        let mut content = 0;
        for variable in self.variables.iter().take_while(|_| takes_monomial && first.0 != 0) {
            if first.0 & variable.mask != 0 && last.0 & variable.mask != 0 {
                let least = |least: Exponents, term: &(Exponents, i64)| {
                    Some(least.min(term.0 & variable.mask)).filter(|&least| least > 0)
                };
                content += polynomial.iter().try_fold(variable.mask, least).unwrap_or(0);
            }
        }
        if (content, scale) != (0, 1) {
            polynomial.iter_mut().for_each(|term| {
                *term = (term.0 - content, if scale.abs() == 1 { term.1 * scale } else { term.1 / scale })
            });
        }
        (content, scale)
    }

    /// A new network, in which `express` gives the term for each root's polynomial.
    pub fn rewrite(&self, mut express: impl FnMut(&mut Unpacker, usize) -> Option<Term>) -> Option<Network> {
        let old = self.network;
        let symbols = (0..old.symbols()).map(|symbol| (symbol < old.atoms).then(|| Term::symbol(symbol))).collect();
        let mut unpacker = Unpacker { variables: &self.variables, network: old.emptied(), symbols };
        for (index, root) in self.roots.iter().enumerate() {
            unpacker.symbols[old.atoms + root.place] = Some(express(&mut unpacker, index)?.scaled(&root.scale));
        }
        unpacker.network.outputs =
            old.outputs.iter().map(|output| unpacker.translate(output.clone())).collect::<Option<_>>()?;
        Some(unpacker.network)
    }
}

pub(crate) struct Unpacker<'a> {
    variables: &'a [Variable],
    pub network: Network,
    /// The new term for each old symbol, once there is one.
    symbols: Vec<Option<Term>>,
}

impl Unpacker<'_> {
    /// `None` if it holds a sum that has no new term yet.
    pub fn term(&self, exponents: Exponents, coefficient: Rational) -> Option<Term> {
        let powers = self.variables.iter().filter(|variable| exponents & variable.mask != 0);
        let monomial = Monomial(powers.map(|variable| (variable.factor, variable.exponent(exponents))).collect());
        self.translate(Term { coefficient, monomial })
    }

    fn translate(&self, term: Term) -> Option<Term> {
        if term.monomial.0.last().is_none_or(|power| power.0.symbol() < self.network.atoms) {
            return Some(term);
        }
        renamed(&term, |symbol| self.symbols[symbol].as_ref())
    }
}
