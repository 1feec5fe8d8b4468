//! Which stores a load can see.
//!
//! Times count the changes so far. A load's version is the time of the last change that may have touched its
//! element, so two loads of one place are the same node exactly when their versions are equal.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, NodeId, Operands};
use crate::ir::{Effect, Function, Op, Role, Var};

/// The element that a load or a store names.
pub(super) struct Place {
    /// `None` where the base is computed, and so may point into any array.
    pub array: Option<Var>,
    pub has_constant_indices: bool,
    /// The base and the indices.
    pub nodes: Operands,
}

#[derive(Clone, Copy, Default)]
struct Array {
    stored: u32,
    stored_at_unknown_index: u32,
    read: u32,
}

#[derive(Default)]
pub(super) struct Memory {
    now: u32,
    /// The last change that may have touched any array.
    clobbered: u32,
    stored: u32,
    /// The last read that may have touched any array.
    read_anywhere: u32,
    arrays: FxHashMap<Var, Array>,
    /// The last store to each place, and its time.
    stores: FxHashMap<Operands, (u32, NodeId)>,
}

impl Memory {
    /// A variable that a pointer can reach has changed.
    pub fn touch_variable(&mut self) {
        self.now += 1;
    }

    pub fn clobber(&mut self) {
        self.now += 1;
        (self.clobbered, self.stored, self.read_anywhere) = (self.now, self.now, self.now);
    }

    /// The version of `*p`, which any change may touch.
    pub fn pointer_version(&self) -> u32 {
        self.now
    }

    fn array(&self, array: Var) -> Array {
        self.arrays.get(&array).copied().unwrap_or_default()
    }

    pub fn version(&self, place: &Place) -> u32 {
        let Some(array) = place.array.map(|array| self.array(array)) else { return self.stored };
        if !place.has_constant_indices {
            return self.clobbered.max(array.stored);
        }
        let element = self.stores.get(&place.nodes).map_or(0, |&(time, _)| time);
        self.clobbered.max(array.stored_at_unknown_index).max(element)
    }

    /// The store whose value a load of `place` would certainly get.
    pub fn source(&self, place: &Place) -> Option<NodeId> {
        self.stores.get(&place.nodes).filter(|&&(time, _)| time == self.version(place)).map(|&(_, store)| store)
    }

    pub fn read(&mut self, array: Option<Var>) {
        match array {
            Some(array) => self.arrays.entry(array).or_default().read = self.now,
            None => self.read_anywhere = self.now,
        }
    }

    /// Whether nothing can have read `array` since `time`.
    pub fn is_unread(&self, array: Var, time: u32) -> bool {
        self.array(array).read.max(self.read_anywhere) < time
    }

    /// Returns the time of the store, and an earlier one that it makes useless.
    pub fn store(&mut self, place: Place, store: NodeId) -> (u32, Option<NodeId>) {
        self.now += 1;
        self.stored = self.now;
        match place.array {
            Some(array) => {
                let array = self.arrays.entry(array).or_default();
                array.stored = self.now;
                if !place.has_constant_indices {
                    array.stored_at_unknown_index = self.now;
                }
            }
            None => self.clobbered = self.now,
        }
        let earlier = self.stores.insert(place.nodes, (self.now, store));
        let useless = earlier.filter(|&(time, _)| place.array.is_some_and(|array| self.is_unread(array, time)));
        (self.now, useless.map(|(_, store)| store))
    }

    pub fn is_never_written(&self, array: Var) -> bool {
        self.clobbered == 0 && self.array(array).stored == 0
    }
}

impl Block {
    /// Drops each `*p` whose value is not needed, and with it the assignments that only it could see.
    pub fn drop_unseen_assignments(&mut self, function: &Function, is_live: impl Fn(Var) -> bool) {
        let (dag, mut is_needed) = (&self.dag, vec![false; self.dag.len()]);
        let (mut overwritten, mut is_observed, mut pending) = (FxHashSet::default(), false, Vec::new());
        self.steps.reverse();
        self.steps.retain(|step| {
            let head = dag.head(step.node);
            if step.is_effect() {
                if head.effect() != Effect::Ordered && !is_needed[step.node.index()] {
                    return head.op != Op::LoadPointer;
                }
                if head.observes() {
                    (overwritten, is_observed) = (FxHashSet::default(), true);
                }
            } else {
                let is_seen = is_observed && function.role(step.var).is(Role::VISIBLE);
                if !overwritten.insert(step.var) || !is_seen && !is_live(step.var) {
                    return false;
                }
            }
            pending.push(step.node);
            while let Some(node) = pending.pop() {
                if !std::mem::replace(&mut is_needed[node.index()], true) {
                    pending.extend(dag.operands(node));
                }
            }
            true
        });
        self.steps.reverse();
    }
}
