//! Which stores a load can see.
//!
//! Times count the changes so far. A load's version is the time of the last change that may have touched its
//! element, so two loads of one place are the same node exactly when their versions are equal.

use dagopt_core::{Effect, Function, Op, Role, Ty, Var};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Block, Dag, NodeId};

/// So many operations with constants are looked through in an index.
const INDEX_DEPTH: usize = 8;

/// `node * scale + offset`, where a constant has no node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Index {
    node: NodeId,
    scale: i64,
    offset: i64,
}

impl Index {
    fn of(dag: &Dag, node: NodeId, depth: usize) -> Index {
        let (head, whole) = (dag.head(node), Index { node, scale: 1, offset: 0 });
        let opened = || {
            let (&[a, b], true) = (dag.operands(node), depth > 0 && head.is_open() && !head.ty.is_float()) else {
                return None;
            };
            let left = || if head.op == Op::Sub { None } else { dag.integer(a).map(|constant| (b, constant)) };
            let (inner, constant) = dag.integer(b).map(|constant| (a, constant)).or_else(left)?;
            let Index { node, scale, offset } = Index::of(dag, inner, depth - 1);
            let (scale, offset) = match head.op {
                Op::Add => (scale, offset.checked_add(constant)?),
                Op::Sub => (scale, offset.checked_sub(constant)?),
                Op::Mul => (scale.checked_mul(constant)?, offset.checked_mul(constant)?),
                _ => return None,
            };
            let wrap = |n| if head.ty == Ty::REAL { n } else { head.ty.wrap(n) };
            Some(Index { node, scale: wrap(scale), offset: wrap(offset) })
        };
        dag.integer(node).map(|offset| Index { node: NodeId::NONE, scale: 0, offset }).or_else(opened).unwrap_or(whole)
    }
}

type Indices = SmallVec<[Index; 2]>;

/// The element that a load or a store names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Place {
    /// `None` where the base is computed, and so may point into any array.
    pub array: Option<Var>,
    base: NodeId,
    indices: Indices,
}

impl Place {
    /// `nodes` are the base and the indices. With `opens_indices`, `a[i]` and `a[i + 1]` are known to differ.
    pub fn new(dag: &Dag, array: Option<Var>, nodes: &[NodeId], opens_indices: bool) -> Place {
        let indices =
            nodes[1..].iter().map(|&index| Index::of(dag, index, if opens_indices { INDEX_DEPTH } else { 0 }));
        Place { array, base: nodes[0], indices: indices.collect() }
    }

    pub fn has_constant_indices(&self) -> bool {
        self.indices.iter().all(|index| index.node == NodeId::NONE)
    }

    /// Two places of one family are the same element only if they are equal.
    fn family(&self) -> Indices {
        self.indices.iter().map(|&index| Index { offset: 0, ..index }).collect()
    }
}

#[derive(Clone, Default)]
struct Array {
    stored: u32,
    /// The family of the latest stores, and the time of the last store before them.
    family: Indices,
    stored_before: u32,
    read: u32,
}

#[derive(Clone, Copy)]
struct Store {
    time: u32,
    node: NodeId,
    /// The version of what the element would hold without it.
    overwritten: u32,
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
    /// The last store to each place.
    stores: FxHashMap<Place, Store>,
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

    pub fn version(&self, place: &Place) -> u32 {
        let Some(array) = place.array else { return self.stored };
        self.clobbered.max(match self.arrays.get(&array) {
            Some(array) if array.family == place.family() => {
                array.stored_before.max(self.stores.get(place).map_or(0, |store| store.time))
            }
            array => array.map_or(0, |array| array.stored),
        })
    }

    /// The store whose value a load of `place` would certainly get.
    pub fn source(&self, place: &Place) -> Option<NodeId> {
        self.stores.get(place).filter(|store| store.time == self.version(place)).map(|store| store.node)
    }

    pub fn read(&mut self, array: Option<Var>) {
        match array {
            Some(array) => self.arrays.entry(array).or_default().read = self.now,
            None => self.read_anywhere = self.now,
        }
    }

    /// Whether nothing can have read `array` since `time`.
    pub fn is_unread(&self, array: Var, time: u32) -> bool {
        self.arrays.get(&array).map_or(0, |array| array.read).max(self.read_anywhere) < time
    }

    /// Returns the time of the store, an earlier one that it makes useless, and the version of what the element would
    /// hold without both.
    pub fn store(&mut self, place: Place, node: NodeId) -> (u32, Option<NodeId>, u32) {
        let (version, earlier) = (self.version(&place), self.stores.get(&place).copied());
        let useless = earlier.filter(|store| place.array.is_some_and(|array| self.is_unread(array, store.time)));
        let overwritten = useless.filter(|store| store.time == version).map_or(version, |store| store.overwritten);
        self.now += 1;
        self.stored = self.now;
        match place.array {
            Some(array) => {
                let (array, family) = (self.arrays.entry(array).or_default(), place.family());
                if array.family != family {
                    (array.family, array.stored_before) = (family, array.stored);
                }
                array.stored = self.now;
            }
            None => self.clobbered = self.now,
        }
        self.stores.insert(place, Store { time: self.now, node, overwritten });
        (self.now, useless.map(|store| store.node), overwritten)
    }

    pub fn is_never_written(&self, array: Var) -> bool {
        self.clobbered == 0 && self.arrays.get(&array).is_none_or(|array| array.stored == 0)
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
