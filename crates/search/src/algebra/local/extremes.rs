//! Takes what the operands of a minimum or a maximum have in common out of it, as a factor is taken out of a sum.
//!
//! `min(a + k, b + k)` is `min(a, b) + k`, and the same goes for every step that is monotone. Rounding is monotone
//! too, so this costs no accuracy.

use dagopt_core::{Head, Interval, Math, Op, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use super::verify::rewrite;
use crate::algebra::parts::is_semilattice;
use crate::dag::{Block, Dag, NodeId, Rebuilder};
use crate::ranges::ranges;

/// Whether a function rises or falls, if it does only one of the two.
fn rises(function: Math) -> Option<bool> {
    use Math::*;
    match function {
        Sqrt | Cbrt | Exp | Exp2 | Expm1 | Log | Log2 | Log10 | Log1p | Floor | Ceil => Some(true),
        Asin | Atan | Sinh | Tanh | Asinh | Acosh | Atanh | Erf => Some(true),
        Acos | Erfc => Some(false),
        _ => None,
    }
}

/// The maximum that treats NaN as this minimum does, and the other way round.
fn opposite(function: Math) -> Math {
    use Math::*;
    match function {
        Min => Max,
        Max => Min,
        Fmin => Fmax,
        Fmax => Fmin,
        Minimum => Maximum,
        _ => Minimum,
    }
}

/// An operation of which one operand is open, such as `_ + k`, `k - _` or `sqrt(_)`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    op: Op,
    other: Option<NodeId>,
    is_other_first: bool,
    rises: bool,
}

/// The operands of a minimum that take one step, by their places.
struct Group {
    step: Step,
    places: Vec<usize>,
}

struct Extremes<'a> {
    dag: &'a Dag,
    uses: Vec<u32>,
    /// They hold for all inputs, whatever ranges the user has given.
    ranges: Vec<Interval>,
    /// Whether each node only goes on into a longer minimum or maximum.
    is_inner: Vec<bool>,
}

/// `None` if nothing can be taken out.
pub(super) fn simplify(block: &Block) -> Option<Block> {
    let dag = &block.dag;
    dag.ids().find_map(|node| dag.op(node).extreme())?;
    let (uses, mut is_inner) = (block.count_uses(), vec![false; dag.len()]);
    for node in dag.ids().filter(|&node| uses[node.index()] > 0 && is_semilattice(dag, node)) {
        for &operand in dag.operands(node) {
            is_inner[operand.index()] =
                uses[operand.index()] == 1 && dag.op(operand) == dag.op(node) && is_semilattice(dag, operand);
        }
    }
    let extremes = Extremes { dag, uses, ranges: ranges(dag, &|_| Interval::ALL), is_inner };
    let (simpler, has_changed) = rewrite(block, |out, node| extremes.factor(out, node));
    has_changed.then_some(simpler)
}

fn chain(dag: &mut Dag, function: Math, ty: Ty, operands: impl IntoIterator<Item = NodeId>) -> Option<NodeId> {
    operands.into_iter().reduce(|a, b| dag.insert(Head::new(Op::Math(function), ty), &[a, b]))
}

impl Extremes<'_> {
    fn heeds_nan(&self, ty: Ty) -> bool {
        ty == Ty::REAL && self.dag.dialect.heeds_nan()
    }

    /// The operands of a minimum or a maximum without its brackets, from left to right.
    fn members(&self, node: NodeId) -> Vec<NodeId> {
        let (mut members, mut pending) = (Vec::new(), vec![node]);
        while let Some(next) = pending.pop() {
            if next == node || self.is_inner[next.index()] {
                pending.extend(self.dag.operands(next).iter().rev());
            } else {
                members.push(next);
            }
        }
        members
    }

    /// Whether `member` is a maximum that distributes over the minimum `node`, or the other way round. At NaN,
    /// `fmin(fmax(a, y), fmax(b, y))` is `y`, and `fmax(fmin(a, b), y)` is not.
    fn is_opposite(&self, node: NodeId, function: Math, member: NodeId) -> bool {
        let skips_nan = matches!(function, Math::Fmin | Math::Fmax) && self.heeds_nan(self.dag.head(node).ty);
        self.dag.op(member) == Op::Math(opposite(function))
            && is_semilattice(self.dag, node)
            && is_semilattice(self.dag, member)
            && !skips_nan
    }

    /// Each monotone step with which a real value ends.
    fn steps(&self, member: NodeId) -> Vec<Step> {
        let (head, dialect) = (self.dag.head(member), self.dag.dialect);
        let step = |other, is_other_first, rises| Step { op: head.op, other, is_other_first, rises };
        let by_sign = |factor: NodeId| {
            let range = self.ranges[factor.index()];
            (!range.contains(0.0)).then(|| step(Some(factor), false, range.low > 0.0))
        };
        match (head.op, self.dag.operands(member)) {
            _ if head.ty != Ty::REAL || !head.is_plain() => Vec::new(),
            (Op::Neg, _) => vec![step(None, false, false)],
            (Op::Add, &[a, b]) => vec![step(Some(b), false, true), step(Some(a), false, true)],
            (Op::Sub, &[a, b]) => vec![step(Some(b), false, true), step(Some(a), true, false)],
            (Op::Mul, &[a, b]) => [b, a].into_iter().filter_map(by_sign).collect(),
            (Op::Div, &[_, b]) => Vec::from_iter(by_sign(b)),
            // `sqrt(x*x)` does better as `abs(x)`.
            (Op::Math(Math::Sqrt), &[x])
                if self.dag.op(x) == Op::Mul && self.dag.operands(x)[0] == self.dag.operands(x)[1] =>
            {
                Vec::new()
            }
            (Op::Math(function), &[x]) => {
                // `min(sqrt(4), sqrt(-1))` is 2.
                let range = self.ranges[x.index()];
                let has_value = [range.low, range.high].iter().all(|&end| !function.approximate(end, end).is_nan());
                let direction = rises(function).filter(|_| has_value || !dialect.heeds_nan());
                Vec::from_iter(direction.map(|rises| step(None, false, rises)))
            }
            _ => Vec::new(),
        }
    }

    /// The groups of at least two members, the largest first. No member is in two.
    fn groups(&self, node: NodeId, function: Math, members: &[NodeId]) -> Vec<Group> {
        let (mut groups, mut numbers) = (Vec::<Group>::new(), FxHashMap::default());
        for (place, &member) in members.iter().enumerate().filter(|(_, member)| self.uses[member.index()] == 1) {
            let mut steps = self.steps(member);
            steps.retain(|step| step.rises || self.dag.dialect.platform.has(opposite(function)));
            // With an infinite `k`, `a - k` may be a NaN that was passed over, and `max(a, b)` would pick just that `a`.
            if self.dag.dialect.heeds_nan() && !self.dag.op(node).slots_passed_over().is_empty() {
                steps.retain(|step| {
                    step.other.is_none_or(|other| self.ranges[other.index()].largest_size().is_finite())
                });
            }
            if self.is_opposite(node, function, member) {
                let step =
                    |other| Step { op: self.dag.op(member), other: Some(other), is_other_first: false, rises: true };
                steps.extend(self.members(member).into_iter().map(step));
            }
            for step in steps {
                let number = *numbers.entry(step).or_insert(groups.len());
                if number == groups.len() {
                    groups.push(Group { step, places: Vec::new() });
                }
                if groups[number].places.last() != Some(&place) {
                    groups[number].places.push(place);
                }
            }
        }
        groups.sort_by_key(|group| std::cmp::Reverse(group.places.len()));
        let mut is_taken = vec![false; members.len()];
        groups.retain_mut(|group| {
            group.places.retain(|&place| !is_taken[place]);
            let is_shared = group.places.len() > 1;
            group.places.iter().for_each(|&place| is_taken[place] = is_shared);
            is_shared
        });
        groups
    }

    fn factor(&self, out: &mut Rebuilder, node: NodeId) -> Option<NodeId> {
        let head = self.dag.head(node);
        let Op::Math(function) = head.op else { return None };
        let is_known = head.ty == Ty::REAL && !self.dag.dialect.platform.is_complex || head.ty.is_int();
        if function.extreme().is_none() || !is_known || !head.is_plain() || self.is_inner[node.index()] {
            return None;
        }
        let mut members = self.members(node);
        let (count, all) = (members.len(), FxHashSet::from_iter(members.iter().copied()));
        // min(a, max(a, b)) ==> a, unless `b` may be NaN
        members.retain(|&member| {
            // One that others read too is not gone through for each of them.
            let inner = || {
                if self.uses[member.index()] == 1 { self.members(member) } else { self.dag.operands(member).to_vec() }
            };
            self.heeds_nan(head.ty)
                || !self.is_opposite(node, function, member)
                || !inner().iter().any(|inner| all.contains(inner))
        });
        let groups = self.groups(node, function, &members);
        if groups.is_empty() && members.len() == count {
            return None;
        }
        let mut new: Vec<Option<NodeId>> = members.iter().map(|&member| Some(out.copy(member))).collect();
        for Group { step, places } in groups {
            let grouped: Vec<NodeId> = places.iter().map(|&place| members[place]).collect();
            places.iter().for_each(|&place| new[place] = None);
            new[places[0]] = match step.op.extreme() {
                Some(_) => self.take_out_members(out, function, head.ty, &grouped),
                None => self.take_out_step(out, function, step, &grouped),
            };
        }
        chain(&mut out.new.dag, function, head.ty, new.into_iter().flatten())
    }

    /// `min(k - a, k - b)` ==> `k - max(a, b)`
    fn take_out_step(&self, out: &mut Rebuilder, function: Math, step: Step, group: &[NodeId]) -> Option<NodeId> {
        let open = |&member: &NodeId| match *self.dag.operands(member) {
            [_, b] if step.is_other_first || step.other != Some(b) => b,
            ref operands => operands[0],
        };
        let inner: Vec<NodeId> = group.iter().map(open).map(|inner| out.copy(inner)).collect();
        let other = step.other.map(|other| out.copy(other));
        let (dag, function) = (&mut out.new.dag, if step.rises { function } else { opposite(function) });
        let mut operands = Vec::from_iter(chain(dag, function, Ty::REAL, inner).into_iter().chain(other));
        if step.is_other_first {
            operands.reverse();
        }
        // The marks did not see `(min(a, b) + k) - k` as a sum that is undone.
        let mut head = Head::new(step.op, Ty::REAL);
        head.set_fragile(dag.dialect.heeds_nan() && matches!(step.op, Op::Add | Op::Sub));
        Some(dag.insert(head, &operands))
    }

    /// `min(max(a, y, z), max(b, y, z))` ==> `max(min(a, b), y, z)`
    fn take_out_members(&self, out: &mut Rebuilder, function: Math, ty: Ty, group: &[NodeId]) -> Option<NodeId> {
        let mut lists: Vec<Vec<NodeId>> = group.iter().map(|&member| self.members(member)).collect();
        let mut common = lists[0].clone();
        for list in &lists[1..] {
            let own = FxHashSet::from_iter(list);
            common.retain(|member| own.contains(member));
        }
        let all = FxHashSet::from_iter(common.iter().copied());
        // A member of which nothing is left would absorb the others, and their NaNs.
        if self.heeds_nan(ty) && lists.iter().any(|list| list.iter().all(|member| all.contains(member))) {
            let last = common[common.len() - 1];
            common.retain(|&member| member != last);
        }
        let taken = FxHashSet::from_iter(&common);
        lists.iter_mut().for_each(|list| list.retain(|member| !taken.contains(member)));
        let mut rest = |list: &Vec<NodeId>| {
            let members: Vec<NodeId> = list.iter().map(|&member| out.copy(member)).collect();
            chain(&mut out.new.dag, opposite(function), ty, members)
        };

        let rests: Option<Vec<NodeId>> = lists.iter().map(&mut rest).collect();
        let (common, dag) = (rest(&common), &mut out.new.dag);
        let inner = rests.and_then(|rests| chain(dag, function, ty, rests));
        chain(dag, opposite(function), ty, inner.into_iter().chain(common))
    }
}
