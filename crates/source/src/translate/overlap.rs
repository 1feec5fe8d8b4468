//! Finds whether two of the names that a function uses may lead to the same memory.

use rustc_hash::FxHashSet;

use super::Translator;
use crate::expression::{Id, Node, Unary};
use crate::syntax::Storage;

/// What has been seen of the memory that a caller can reach too.
#[derive(Default)]
pub(super) struct SharedMemory {
    /// The variables through which it is reached.
    roots: FxHashSet<String>,
    /// Whether one of those is no global variable, and so may lead anywhere.
    has_pointer: bool,
    /// Whether an access may go through a pointer in memory, as `a[0][0]` may.
    has_nested_pointer: bool,
    is_written: bool,
}

impl SharedMemory {
    pub fn may_overlap(&self) -> bool {
        self.is_written && (self.has_pointer && self.roots.len() > 1 || self.has_nested_pointer)
    }
}

impl Translator<'_> {
    pub(super) fn note_access(&mut self, mut access: Id, is_write: bool) {
        let (all, mut steps) = (&self.unit.expressions, 0);
        loop {
            access = match all[access] {
                Node::Group(inner) => inner,
                Node::Index(inner, _)
                | Node::Call(inner, _)
                | Node::Field(inner, _)
                | Node::Unary(Unary::Dereference, inner) => {
                    steps += 1;
                    inner
                }
                _ => break,
            };
        }
        let Some(root) = all.name(access) else { return };
        let variable = self.declared_variable(root);
        let storage = variable.map_or(Storage::Static, |variable| variable.storage);
        let is_constant = variable.is_some_and(|variable| variable.is_read_only || variable.constant.is_some());
        let is_restricted = variable.is_some_and(|variable| variable.is_restricted);
        let has_pointers = self.semantics.has_pointers || self.semantics.shares_values;
        let may_point = variable.is_none_or(|variable| variable.is_pointer || self.semantics.shares_values);
        // A parameter that outlives the call is a reference.
        let is_reference = storage == Storage::Static
            && self.function.parameters.iter().any(|&var| self.function.variables[var].name == root);
        let is_pointer = is_reference || storage == Storage::Alias || has_pointers && may_point && steps > 0;
        let is_global = storage == Storage::Static && self.semantics.has_pointers;
        if is_constant || !is_pointer && !is_global || is_restricted && steps < 2 {
            return;
        }
        let memory = &mut self.shared_memory;
        if !memory.roots.contains(root) {
            memory.roots.insert(root.to_owned());
        }
        memory.has_pointer |= is_pointer;
        memory.has_nested_pointer |= is_pointer && has_pointers && steps > 1;
        memory.is_written |= is_write;
    }
}
