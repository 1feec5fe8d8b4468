//! Gives everything a name that is legal in the target and that nothing else has.

use rustc_hash::{FxHashMap, FxHashSet};

use super::kernel::Kernel;

/// Where a name is seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Local,
    /// A function that the generated code defines.
    Global,
    /// A function that it calls, with this many arguments.
    External(usize),
}

/// What a language allows, beyond ASCII letters, digits and `_`.
pub(super) struct Rules {
    /// Keywords, and the names that the generated code itself uses. Adding `_` to a name must soon free it.
    pub is_reserved: fn(&str, Scope) -> bool,
    pub allows_letter: fn(char) -> bool,
    pub allows_leading_underscore: bool,
    pub ignores_case: bool,
    pub longest: usize,
}

pub(super) fn is_listed(words: &str, name: &str) -> bool {
    words.contains(name) && words.split_ascii_whitespace().any(|word| word == name)
}

const GREEK: &str = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho \
    varsigma sigma tau upsilon phi chi psi omega";

fn greek_name(letter: char) -> Option<String> {
    let named = |first: char| GREEK.split(' ').nth((letter as usize).checked_sub(first as usize)?);
    named('α').map(String::from).or_else(|| named('Α').map(|name| name[..1].to_uppercase() + &name[1..]))
}

pub(super) struct Namer {
    rules: &'static Rules,
    taken: FxHashSet<String>,
    /// How many variants of each stem have been tried.
    attempts: FxHashMap<String, usize>,
    temporaries: Vec<String>,
    last_temporary: usize,
}

impl Namer {
    pub fn new(rules: &'static Rules) -> Namer {
        let (taken, attempts, temporaries) = Default::default();
        Namer { rules, taken, attempts, temporaries, last_temporary: 0 }
    }

    /// The nearest spelling that has only legal characters, in legal places.
    fn stem(&self, name: &str) -> String {
        let mut stem = String::new();
        for letter in name.chars() {
            match letter {
                _ if letter.is_ascii_alphanumeric() || (self.rules.allows_letter)(letter) => stem.push(letter),
                _ if letter.is_ascii() => stem.push('_'),
                _ => stem.push_str(&greek_name(letter).unwrap_or_else(|| format!("u{:04x}", letter as u32))),
            }
        }
        let is_underscored = self.rules.allows_leading_underscore && stem.contains(|letter| letter != '_');
        if !stem.starts_with(|first: char| first.is_alphabetic() || first == '_' && is_underscored) {
            stem.insert(0, 'v');
        }
        stem.chars().take(self.rules.longest).collect()
    }

    fn take(&mut self, name: &str, scope: Scope) -> bool {
        let key = if self.rules.ignores_case { name.to_ascii_lowercase() } else { name.to_owned() };
        !(self.rules.is_reserved)(&key, scope) && self.taken.insert(key)
    }

    /// `wanted`, or else `wanted_`, `wanted_2_`, and so on.
    pub fn claim(&mut self, wanted: &str, scope: Scope) -> String {
        let stem = self.stem(wanted);
        let mut name = stem.clone();
        while !self.take(&name, scope) {
            let attempts = self.attempts.entry(stem.clone()).or_default();
            *attempts += 1;
            let suffix = if *attempts == 1 { "_".into() } else { format!("_{attempts}_") };
            name = stem.chars().take(self.rules.longest - suffix.len()).chain(suffix.chars()).collect();
        }
        name
    }

    /// The name of a temporary. Each routine has the same ones.
    pub fn temporary(&mut self, index: usize) -> &str {
        while self.temporaries.len() <= index {
            self.last_temporary += 1;
            let name = format!("t{}", self.last_temporary);
            if self.take(&name, Scope::Local) {
                self.temporaries.push(name);
            }
        }
        &self.temporaries[index]
    }

    /// Returns the old and the new spelling of each of the user's names that had to change.
    pub fn rename(&mut self, kernel: &mut Kernel) -> Vec<(String, String)> {
        let inputs: FxHashSet<String> = kernel.inputs.iter().cloned().collect();
        let (users, own): (Vec<_>, Vec<_>) = kernel.arrays.iter_mut().partition(|array| array.is_users());
        let (updated, outputs): (Vec<_>, Vec<_>) = kernel.outputs.iter_mut().partition(|name| inputs.contains(*name));
        let variables = kernel.inputs.iter_mut().chain(users.into_iter().map(|array| &mut array.name)).chain(outputs);
        let mut names = vec![(&mut kernel.name, Scope::Global)];
        names.extend(kernel.callees.iter_mut().map(|callee| (&mut callee.name, Scope::External(callee.arity))));
        names.extend(variables.map(|name| (name, Scope::Local)));
        // Names that can stay are taken first, so that no new name displaces one.
        names.retain(|(name, scope)| self.stem(name) != **name || !self.take(name, *scope));
        let mut renamed = Vec::new();
        for (name, scope) in names {
            let new = self.claim(name, scope);
            renamed.push((std::mem::replace(name, new.clone()), new));
        }
        updated.into_iter().for_each(|name| *name = self.claim(&format!("{name}_out"), Scope::Local));
        own.into_iter().for_each(|array| array.name = self.claim(&array.name, Scope::Local));
        for name in kernel.batch.iter_mut().flat_map(|batch| [&mut batch.count, &mut batch.index]) {
            *name = self.claim(name, Scope::Local);
        }
        kernel.parts.iter_mut().for_each(|part| part.name = self.claim(&part.name, Scope::Global));
        renamed
    }
}
