//! What one reading of a function learns for the next. Facts are only added, so the readings come to an end.

use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::Widest;
use crate::syntax::Var;

#[derive(Clone, Default)]
pub(super) struct Facts {
    /// The variables all of whose assignments stay, because text that stays may read any of them.
    pub kept_variables: FxHashSet<Var>,
    /// The assignments and loops that stay, by where they start.
    pub kept_assignments: FxHashSet<usize>,
    /// The variables whose declarations stay.
    pub declared: FxHashSet<Var>,
    /// The names that code can reach without naming them.
    pub exposed: FxHashSet<String>,
    pub widest: Widest,
    /// For a name that may lead to the same memory as others, the next of its class.
    aliases: FxHashMap<String, String>,
    aliased: FxHashSet<String>,
}

impl Facts {
    pub fn count(&self) -> usize {
        let Facts { kept_variables, kept_assignments, declared, exposed, widest, aliases, aliased: _ } = self;
        kept_variables.len() + kept_assignments.len() + declared.len() + exposed.len() + widest.changes + aliases.len()
    }

    /// The same knowledge of names, for another text of the same function.
    pub fn of_names(&self) -> Facts {
        let (kept_variables, kept_assignments, declared) = Default::default();
        Facts { kept_variables, kept_assignments, declared, ..self.clone() }
    }

    pub fn class<'a>(&'a self, name: &'a str) -> &'a str {
        std::iter::successors(Some(name), |&name| self.aliases.get(name).map(String::as_str)).last().unwrap_or(name)
    }

    pub fn has_aliases(&self, name: &str) -> bool {
        self.aliased.contains(name)
    }

    /// The first name stands for the class, so that a chain stays short if many are linked to one.
    pub fn link(&mut self, a: &str, b: &str) {
        let classes = [a, b].map(|name| self.class(name).to_owned());
        if classes[0] != classes[1] {
            self.aliases.insert(classes[1].clone(), classes[0].clone());
            self.aliased.extend(classes);
        }
    }
}
