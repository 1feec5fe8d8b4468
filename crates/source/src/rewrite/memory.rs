//! Atoms, the inputs of the arithmetic, and how long their text keeps its value.
//!
//! An atom is text that reads a number and changes nothing, such as `x`, `m(1, 2)` or `p->mass`. It depends on
//! locations. A statement that may write a location touches it, and the atoms that depend on it expire.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Op, Traits, Value, digest};
use super::price::Price;
use super::scopes::Scope;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Location {
    /// A variable itself.
    Name(String),
    /// Any memory behind a class of names that may lead to the same place. Writing at an unknown index touches it.
    Behind(String),
    /// One element, at constant indices.
    Element(String),
    /// Some element of this array. Reading at an unknown index depends on it.
    SomeElement(String),
    /// All memory whose names may overlap. Writing through one of those names touches it.
    Overlapping,
    /// Any memory that is not private. Every write to such memory touches it.
    AnyShared,
    /// The target of a pointer of unknown origin. Writing through such a pointer touches it.
    Unnamed,
    /// What a function elsewhere can reach without being given it.
    Global,
    /// Everything. A barrier touches it, and so ends a run of statements that are understood.
    Run,
}

pub(super) struct Atom {
    pub text: String,
    /// Whether it needs no brackets as an operand.
    pub is_primary: bool,
    /// Whether it must be converted to the type of the arithmetic.
    pub needs_cast: bool,
    /// Whether an operator converts it to that type if its other operand has that.
    pub is_narrower: bool,
    /// What its text costs.
    pub price: Price,
    pub scope: Scope,
    pub value: Value,
    /// The removed assignments that read it themselves.
    pub readers: Vec<usize>,
    pub is_expired: bool,
}

#[derive(Default)]
struct History {
    touches: u64,
    last_statement: usize,
    dependents: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Memory {
    pub atoms: Vec<Atom>,
    /// The newest atom with each text.
    pub by_text: FxHashMap<String, usize>,
    histories: FxHashMap<Location, History>,
    /// The number of the statement that is being read, from one.
    pub statement: usize,
    /// For each node that has been searched for expired atoms, how many expiries there had been.
    fresh: FxHashMap<Value, usize>,
    expiries: usize,
}

impl Memory {
    /// Whether the statement that is being read has touched one of these already.
    pub fn is_just_touched(&self, locations: &[Location]) -> bool {
        locations
            .iter()
            .filter_map(|location| self.histories.get(location))
            .any(|history| history.touches > 0 && history.last_statement == self.statement)
    }

    pub fn add(
        &mut self,
        key: String,
        mut atom: Atom,
        locations: Vec<Location>,
        traits: Traits,
        graph: &mut Graph,
    ) -> usize {
        let (index, mut version) = (self.atoms.len(), 0);
        for location in FxHashSet::from_iter(locations) {
            let history = self.histories.entry(location).or_default();
            history.dependents.push(index);
            version += history.touches;
        }
        atom.value = graph.atom(index, digest((&key, version)), traits);
        self.by_text.insert(key, index);
        self.atoms.push(atom);
        index
    }

    pub fn touches(&self, location: &Location) -> u64 {
        self.histories.get(location).map_or(0, |history| history.touches)
    }

    /// Whether touching a location would make an atom expire.
    pub fn is_read(&self, location: &Location) -> bool {
        self.histories.get(location).is_some_and(|history| !history.dependents.is_empty())
    }

    pub fn touch(&mut self, location: Location) {
        let history = self.histories.entry(location).or_default();
        history.touches += 1;
        history.last_statement = self.statement;
        self.expiries += usize::from(!history.dependents.is_empty());
        history.dependents.drain(..).for_each(|atom| self.atoms[atom].is_expired = true);
    }

    /// The assignments that must stay, so that this value can still be computed now. Each is given only once.
    pub fn readers_of_expired(&mut self, value: Value, graph: &Graph) -> Vec<usize> {
        let (mut pending, mut readers) = (Vec::from_iter((self.expiries > 0).then_some(value)), Vec::new());
        while let Some(value) = pending.pop() {
            if self.fresh.insert(value, self.expiries) == Some(self.expiries) {
                continue;
            }
            match graph[value].op {
                Op::Atom(atom) if self.atoms[atom].is_expired => readers.append(&mut self.atoms[atom].readers),
                _ => pending.extend(&graph[value].operands),
            }
        }
        readers
    }
}
