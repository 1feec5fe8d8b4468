//! Parts: connected stretches of operations under one set of laws.
//!
//! Whatever a part reads is an atom, of which it knows nothing. Whatever is read of it is an output.

pub(crate) mod circuit;
mod partition;
mod price;
mod scopes;
pub(crate) mod signs;

use std::sync::OnceLock;

use dagopt_core::field::{Field, Fraction};
use dagopt_core::{Cost, CostModel, Dialect, Head, modular};
use rustc_hash::FxHashMap;

use crate::dag::NodeId;
use circuit::{Circuit, Wire};

pub(crate) use partition::{Partition, is_always_available, is_semilattice};

pub(crate) struct Part {
    /// The type, and the flags that all its operations have.
    pub head: Head,
    pub dialect: Dialect,
    pub model: CostModel,
    /// Its operations, in order.
    pub nodes: Vec<NodeId>,
    /// In a part with one operator, constants are atoms too, and come first.
    pub atoms: Vec<NodeId>,
    pub literal_atoms: usize,
    /// For each atom, the first node that may read it.
    pub ranks: Vec<u32>,
    pub roots: Vec<NodeId>,
    /// For each root, whether a logarithm, a root or a power reads it, which may be steep where it is small.
    pub is_steep: Vec<bool>,
    /// The size of the largest integer constant that may be made.
    pub largest_integer: u64,
    /// Whether to multiply by a power of two with a shift.
    pub shifts: bool,
    pub written: Circuit,
    /// The wire of each of `nodes` in `written`.
    wires: Vec<Wire>,
    nodes_by_residue: OnceLock<FxHashMap<u64, NodeId>>,
    /// The field in which results are checked, and the outputs there.
    check: OnceLock<(Field, Vec<Fraction>)>,
    pub cost: Cost,
}

impl Part {
    fn check(&self) -> &(Field, Vec<Fraction>) {
        self.check.get_or_init(|| {
            let field = Field::avoiding(self.written.digest(), self.written.constants().iter());
            (field, self.written.outputs_in(field))
        })
    }

    /// A field whose prime is not the search's, and has nothing to do with the part's constants.
    pub fn field(&self) -> Field {
        self.check().0
    }

    /// Whether a circuit has the part's values. The search knows values only modulo its fixed prime, so a constant
    /// such as that prime itself can mislead it.
    pub fn is_computed_by(&self, circuit: &Circuit) -> bool {
        circuit.law.has_one_operator() || {
            let (field, written) = self.check();
            written.iter().zip(circuit.outputs_in(*field)).all(|(&old, new)| field.are_equal(old, new))
        }
    }

    /// Its operations, by their values at the point of [`Circuit::residues`].
    pub fn nodes_by_residue(&self) -> &FxHashMap<u64, NodeId> {
        self.nodes_by_residue.get_or_init(|| {
            let residues = self.written.residues();
            let value = |wire: &Wire| modular::negated_if(residues[wire.index()], wire.is_negated());
            self.wires.iter().map(value).zip(self.nodes.iter().copied()).collect()
        })
    }
}
