//! The bitwise terms of a sum, by their variables.

use std::collections::BTreeMap;

use super::functions::MOST_VARIABLES;
use super::sum::{Cone, Leaves};

/// A group looks among so many others for one that has a variable in common with it.
const NEIGHBOURS: usize = 16;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    count: usize,
    variables: Leaves,
}

impl From<Leaves> for Key {
    fn from(variables: Leaves) -> Key {
        Key { count: variables.len(), variables }
    }
}

#[derive(Default)]
pub(super) struct Groups(BTreeMap<Key, Vec<Cone>>);

impl Groups {
    pub fn add(&mut self, cone: Cone) {
        self.0.entry(cone.leaves.clone().into()).or_default().push(cone);
    }

    /// The variables of a term that has the most.
    pub fn widest(&self) -> Option<Leaves> {
        self.0.last_key_value().map(|(key, _)| key.variables.clone())
    }

    /// These variables and those of a term that has some of them, if that is not too many.
    pub fn with_neighbour(&self, variables: &Leaves) -> Option<Leaves> {
        self.0.keys().rev().take(NEIGHBOURS).find_map(|other| {
            let mut all = variables.clone();
            all.extend(other.variables.iter().copied().filter(|leaf| !variables.contains(leaf)));
            all.sort_unstable();
            let new = all.len() - variables.len();
            (new > 0 && new < other.count && all.len() <= MOST_VARIABLES).then_some(all)
        })
    }

    /// Takes out the terms that have no other variables than these.
    pub fn take_within(&mut self, variables: &Leaves) -> Vec<Cone> {
        let mut group = Vec::new();
        for set in 0..1 << variables.len() {
            let places = (0..variables.len()).filter(|place| set >> place & 1 == 1);
            let subset: Leaves = places.map(|place| variables[place]).collect();
            group.extend(self.0.remove(&subset.into()).unwrap_or_default());
        }
        group
    }
}
