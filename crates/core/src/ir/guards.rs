//! Under which conditions each value of a graph is needed.
//!
//! A guard is a path of conditions: in `c ? (d ? a : b) : e`, that of `b` is "`c`, and not `d`". The guards form a
//! tree, and a value's demand is the set of guards under which it is used.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most guards that a demand tells apart.
const MOST_CASES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Guard(u32);

impl Guard {
    pub const ALWAYS: Guard = Guard(0);
}

/// The last step of a guard's path.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Branch {
    pub outer: Guard,
    /// The value that is tested.
    pub condition: usize,
    pub holds: bool,
}

#[derive(Clone, Default)]
pub struct Demand {
    /// The value is certainly needed under each of these. None lies within another.
    pub cases: SmallVec<[Guard; 2]>,
    /// It is also needed somewhere within this guard, in too many cases to list.
    pub rest: Option<Guard>,
}

impl Demand {
    pub fn is_always(&self) -> bool {
        self.cases[..] == [Guard::ALWAYS]
    }
}

pub struct Guards {
    /// For each guard, its last step and the length of its path. The first entry stands for [`Guard::ALWAYS`].
    tree: Vec<(Branch, u32)>,
    known: FxHashMap<Branch, Guard>,
    pub demands: Vec<Demand>,
}

impl Guards {
    /// Operands come before their users. `operands` gives those of a value, each with its condition and the
    /// outcome that chooses it if it is the arm of a choice.
    pub fn new<I>(count: usize, roots: impl Iterator<Item = usize>, operands: impl Fn(usize) -> I) -> Guards
    where
        I: Iterator<Item = (usize, Option<(usize, bool)>)>,
    {
        let tree = vec![(Branch { outer: Guard::ALWAYS, condition: 0, holds: true }, 0)];
        let mut guards = Guards { tree, known: FxHashMap::default(), demands: vec![Demand::default(); count] };
        roots.for_each(|root| guards.need(root, Guard::ALWAYS));
        for value in (0..count).rev() {
            let Demand { cases, rest } = &guards.demands[value];
            let (cases, rest) = (cases.clone(), rest.filter(|&rest| guards.case_for(value, rest).is_none()));
            guards.demands[value].rest = rest;
            for (operand, arm) in operands(value) {
                for &outer in &cases {
                    let guard =
                        arm.map_or(outer, |(condition, holds)| guards.within(Branch { outer, condition, holds }));
                    guards.need(operand, guard);
                }
                rest.into_iter().for_each(|rest| guards.need_somewhere(operand, rest));
            }
        }
        guards
    }

    pub fn within(&mut self, branch: Branch) -> Guard {
        *self.known.entry(branch).or_insert_with(|| {
            self.tree.push((branch, self.tree[branch.outer.0 as usize].1 + 1));
            Guard(self.tree.len() as u32 - 1)
        })
    }

    /// `None` for [`Guard::ALWAYS`].
    pub fn branch(&self, guard: Guard) -> Option<Branch> {
        (guard != Guard::ALWAYS).then(|| self.tree[guard.0 as usize].0)
    }

    /// The innermost guard within which both lie.
    fn common(&self, mut a: Guard, mut b: Guard) -> Guard {
        while a != b && a.min(b) != Guard::ALWAYS {
            let [(first, first_depth), (second, second_depth)] = [a, b].map(|guard| self.tree[guard.0 as usize]);
            if first_depth >= second_depth { a = first.outer } else { b = second.outer }
        }
        a.min(b)
    }

    /// The case of a value's demand within which `guard` lies.
    pub fn case_for(&self, value: usize, guard: Guard) -> Option<Guard> {
        self.demands[value].cases.iter().copied().find(|&case| self.common(case, guard) == case)
    }

    /// The innermost guard within which all uses of a value lie. `None` if it has none.
    pub fn scope(&self, value: usize) -> Option<Guard> {
        let demand = &self.demands[value];
        demand.cases.iter().copied().chain(demand.rest).reduce(|a, b| self.common(a, b))
    }

    fn need(&mut self, value: usize, mut guard: Guard) {
        if self.case_for(value, guard).is_some() {
            return;
        }
        // What both arms need is needed whichever is chosen.
        while let Some(branch) = self.branch(guard)
            && let Some(other) = self.known.get(&Branch { holds: !branch.holds, ..branch })
            && self.demands[value].cases.contains(other)
        {
            guard = branch.outer;
        }
        let mut cases = std::mem::take(&mut self.demands[value].cases);
        cases.retain(|case| self.common(*case, guard) != guard);
        if cases.len() < MOST_CASES {
            cases.push(guard)
        } else {
            self.need_somewhere(value, guard)
        }
        self.demands[value].cases = cases;
    }

    fn need_somewhere(&mut self, value: usize, guard: Guard) {
        self.demands[value].rest = Some(self.demands[value].rest.map_or(guard, |rest| self.common(rest, guard)));
    }
}
