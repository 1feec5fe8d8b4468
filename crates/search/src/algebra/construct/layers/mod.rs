//! Layered Horner: splits every polynomial by one variable, merges the cofactors that are equal but for a factor,
//! drops those that are combinations of others, and goes on to the next variable.

mod dependence;
mod order;

use dagopt_core::{Class, CostModel, Rational, combine, modular};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::algebra::forms::network::{Network, Term};
use crate::algebra::forms::packed::{Exponents, Packed, Polynomial, Unpacker, Variable};
use crate::algebra::parts::circuit::Law;
use dependence::Span;

/// Elimination gives up after two steps for each of so many terms, and a few more. A longer relation would not pay.
const ELIMINATED_TERMS: usize = 64;
const SPARE_STEPS: usize = 8;
/// The longest coefficient of a relation. A residue is unlikely to look this short by chance.
const WHOLE_BITS: usize = 16;
const FRACTION_BITS: usize = 6;

/// Which combinations may stand for a cofactor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relations {
    None,
    /// Of other cofactors.
    Linear,
    /// Also of other cofactors times a variable.
    Shifted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Plan {
    /// The variables, outermost first.
    pub order: Vec<usize>,
    pub relations: Relations,
    /// Whether the common monomial of a cofactor is taken out at once.
    pub takes_content: bool,
    /// A relation is used if it has at most this many sixteenths as many terms as the cofactor.
    pub tolerance: usize,
}

/// A coefficient times a monomial, times a node unless it is a leaf.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Edge {
    coefficient: Rational,
    exponents: Exponents,
    node: Option<u32>,
}

/// A polynomial until it is split, and from then on the sum of its edges.
struct Node {
    polynomial: Polynomial,
    /// The union of its exponents' bits.
    support: Exponents,
    edges: Vec<Edge>,
}

pub(crate) struct Scheme<'a> {
    packed: &'a Packed<'a>,
    plan: &'a Plan,
    nodes: Vec<Node>,
    known: FxHashMap<u64, u32>,
    open: Vec<u32>,
    roots: Vec<Edge>,
    has_relations: bool,
    pub work: usize,
}

impl<'a> Scheme<'a> {
    pub fn new(packed: &'a Packed<'a>, plan: &'a Plan) -> Scheme<'a> {
        let (nodes, known, open, roots) = Default::default();
        let mut scheme = Scheme { packed, plan, nodes, known, open, roots, has_relations: false, work: 0 };
        scheme.roots = packed.roots.iter().map(|root| scheme.edge(root.polynomial.clone(), 0)).collect();
        let mut has_changed = true;
        for (layer, &variable) in plan.order.iter().enumerate() {
            if has_changed && plan.relations != Relations::None {
                scheme.relate(&plan.order[layer..]);
            }
            has_changed = false;
            scheme.work += scheme.open.len() / 4;
            for node in std::mem::take(&mut scheme.open) {
                if scheme.nodes[node as usize].support & packed.variables[variable].mask == 0 {
                    scheme.open.push(node);
                } else {
                    scheme.split(node as usize, packed.variables[variable]);
                    has_changed = true;
                }
            }
        }
        scheme
    }

    /// The edge for a polynomial times a monomial.
    fn edge(&mut self, mut polynomial: Polynomial, exponents: Exponents) -> Edge {
        let first = polynomial[0];
        self.work += 4 + polynomial.len();
        if polynomial.len() == 1 {
            return Edge { coefficient: first.1.into(), exponents: exponents + first.0, node: None };
        }
        let (content, scale) = self.packed.take_content(&mut polynomial, self.plan.takes_content);
        let (mut hash, mut support) = (0u64, 0);
        for term in &polynomial {
            support |= term.0;
            let mixed = u128::from(hash ^ term.0 as u64 ^ 0x243f_6a88_85a3_08d3)
                * u128::from((term.0 >> 64) as u64 ^ 0x9e37_79b9_7f4a_7c15);
            hash = combine(mixed as u64 ^ (mixed >> 64) as u64, term.1 as u64);
        }
        let node = *self.known.entry(hash).or_insert_with(|| {
            self.open.push(self.nodes.len() as u32);
            self.nodes.push(Node { polynomial, support, edges: Vec::new() });
            self.nodes.len() as u32 - 1
        });
        Edge { coefficient: scale.into(), exponents: exponents + content, node: Some(node) }
    }

    fn split(&mut self, node: usize, variable: Variable) {
        let polynomial = std::mem::take(&mut self.nodes[node].polynomial);
        let mut sizes = vec![0; variable.exponent(self.nodes[node].support) as usize + 1];
        polynomial.iter().for_each(|term| sizes[variable.exponent(term.0) as usize] += 1);
        let mut cofactors: Vec<Polynomial> = sizes.into_iter().map(Vec::with_capacity).collect();
        for (exponents, coefficient) in polynomial {
            cofactors[variable.exponent(exponents) as usize].push((exponents & !variable.mask, coefficient));
        }
        let cofactors = cofactors.into_iter().enumerate().filter(|(_, cofactor)| !cofactor.is_empty());
        self.nodes[node].edges =
            cofactors.map(|(power, cofactor)| self.edge(cofactor, (power as Exponents) << variable.shift)).collect();
    }

    /// Closes the open nodes that are cheap combinations of shorter ones.
    fn relate(&mut self, variables: &[usize]) {
        let mut open = std::mem::take(&mut self.open);
        open.sort_by_key(|&node| (self.nodes[node as usize].polynomial.len(), node));
        let mut monomials = FxHashSet::default();
        if self.plan.relations == Relations::Shifted {
            monomials.extend(open.iter().flat_map(|&node| &self.nodes[node as usize].polynomial).map(|term| term.0));
            self.work += 2 * monomials.len();
        }
        let (mut span, mut labels) = (Span::default(), Vec::new());
        for node in open {
            let polynomial = &self.nodes[node as usize].polynomial;
            let most_steps = SPARE_STEPS + 2 * polynomial.len().min(ELIMINATED_TERMS);
            let recipe = span.express(labels.len() as u32, polynomial.iter().copied(), most_steps);
            labels.push((0, node));
            for variable in
                variables.iter().map(|&variable| self.packed.variables[variable]).take_while(|_| !monomials.is_empty())
            {
                let step = 1 << variable.shift;
                let fits = |term: &(Exponents, i64)| {
                    term.0 & variable.mask != variable.mask && monomials.contains(&(term.0 + step))
                };
                span.work += 2;
                if polynomial.iter().all(fits) {
                    span.express(
                        labels.len() as u32,
                        polynomial.iter().map(|term| (term.0 + step, term.1)),
                        most_steps,
                    );
                    labels.push((step, node));
                }
            }
            let is_short = |recipe: &Vec<_>| 16 * recipe.len() <= self.plan.tolerance * polynomial.len();
            match recipe.filter(is_short).and_then(|recipe| self.edges_of(&recipe, &labels)) {
                Some(edges) => (self.nodes[node as usize].edges, self.has_relations) = (edges, true),
                None => self.open.push(node),
            }
        }
        self.work += span.work;
    }

    /// Only small coefficients are taken.
    fn edges_of(&self, recipe: &[(u32, u64)], labels: &[(Exponents, u32)]) -> Option<Vec<Edge>> {
        let edge = |&(label, residue): &(u32, u64)| {
            let is_usable = |x: &Rational| {
                x.bits()
                    <= if x.is_integer() {
                        WHOLE_BITS
                    } else {
                        FRACTION_BITS * usize::from(self.packed.network.law == Law::Field)
                    }
            };
            let (exponents, node) = labels[label as usize];
            Some(Edge { coefficient: modular::reconstruct(residue).filter(is_usable)?, exponents, node: Some(node) })
        };
        recipe.iter().map(edge).collect()
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// About what it will cost, with equal products counted once.
    pub fn estimate(&self, model: CostModel) -> usize {
        let mut products = FxHashSet::default();
        let mut additions = 0;
        for edges in self.nodes.iter().map(|node| &node.edges) {
            additions += edges.len() - 1;
            for Edge { coefficient, exponents, node } in edges {
                let size = coefficient.abs();
                let is_simple = size.is_one() && exponents.count_ones() <= 1 || *exponents == 0;
                if node.is_some() && (*exponents != 0 || !size.is_one()) {
                    products.insert((size.clone(), *exponents, *node));
                }
                if !is_simple {
                    products.insert((size, *exponents, None));
                }
            }
        }
        (model.of_class(Class::Addition).times(additions) + model.of_class(Class::Multiplication).times(products.len()))
            .total
    }

    /// `None` if a relation would make a sum depend on itself.
    pub fn network(&self) -> Option<Network> {
        let mut terms: Vec<Option<Term>> = vec![None; self.nodes.len()];
        let mut network = self.packed.rewrite(|out, root| {
            let term = |out: &Unpacker, edge: &Edge, terms: &[Option<Term>]| {
                let factor = out.term(edge.exponents, edge.coefficient.clone())?;
                edge.node.map_or(Some(factor.clone()), |node| Some(factor.times(terms[node as usize].as_ref()?)))
            };
            let mut pending = Vec::from_iter(self.roots[root].node);
            while let Some(&node) = pending.last() {
                let edges = &self.nodes[node as usize].edges;
                match edges.iter().filter_map(|edge| edge.node).find(|&inner| terms[inner as usize].is_none()) {
                    Some(inner) if pending.len() <= self.nodes.len() => pending.push(inner),
                    _ => {
                        let sum = edges.iter().map(|edge| term(out, edge, &terms)).collect::<Option<_>>()?;
                        terms[node as usize] = Some(out.network.intern(sum));
                        pending.pop();
                    }
                }
            }
            term(out, &self.roots[root], &terms)
        })?;
        network.may_cancel |= self.has_relations;
        Some(network)
    }
}
