//! What one reading of a function learns for the next. Facts are only added, so the readings come to an end.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::Var;

#[derive(Clone, Default)]
pub(super) struct Facts {
    /// The variables all of whose assignments stay, because code that is not understood may read any of them.
    pub kept_variables: FxHashSet<Var>,
    /// The assignments and loops that stay, by where they start.
    pub kept_assignments: FxHashSet<usize>,
    /// The variables whose declarations stay.
    pub declared: FxHashSet<Var>,
    /// The names that unknown code can reach.
    pub exposed: FxHashSet<String>,
    /// The atoms that nothing shows to be numbers.
    pub doubtful: FxHashSet<String>,
    /// For a name that may lead to the same memory as others, the next of its class.
    aliases: FxHashMap<String, String>,
    aliased: FxHashSet<String>,
}

impl Facts {
    pub fn count(&self) -> usize {
        let Facts { kept_variables, kept_assignments, declared, exposed, doubtful, aliases, aliased: _ } = self;
        kept_variables.len() + kept_assignments.len() + declared.len() + exposed.len() + doubtful.len() + aliases.len()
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

    pub fn add_alias(&mut self, a: &str, b: &str) {
        let classes = [a, b].map(|name| self.class(name).to_owned());
        if classes[0] != classes[1] {
            self.aliases.insert(classes[0].clone(), classes[1].clone());
            self.aliased.extend(classes);
        }
    }
}
