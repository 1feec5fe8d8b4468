//! Sums of bitwise functions, such as `2*(a | b) - (a xor b)`, which is `a + b`.
//!
//! Each such sum is one combination of the conjunctions of its variables, and no other (Zhou et al., 2007). So the
//! terms that have a few variables in common are brought to that normal form, and are written anew as its variables and
//! one function, or else as the conjunctions themselves.

mod functions;
mod groups;
mod sum;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use dagopt_core::{Flags, Head, Op, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use super::verify::rewrite;
use crate::dag::{Block, Dag, NodeId, Rebuilder};
use functions::{Formula, Function, MOST_VARIABLES, NormalForm, normal_form, variable};
use groups::Groups;
use sum::{Cone, Leaf, Leaves, Sum, is_bitwise, linear};

/// A second try opens so many operations that others read too.
const MOST_SHARED: usize = 4;

/// A multiple of a function, by its place in the list for these variables.
#[derive(Clone)]
struct Made {
    coefficient: i64,
    function: usize,
    variables: Leaves,
}

/// A sum written anew: some of its terms have given way to `made`.
struct Plan {
    sum: Sum,
    made: Vec<Made>,
}

/// A way to write a normal form: multiples of functions, and the `rest`, which has only variables and a constant.
struct Split {
    made: Vec<Made>,
    rest: NormalForm,
}

struct Mixed<'a> {
    dag: &'a Dag,
    uses: Vec<u32>,
    /// Whether each node is a sum with a bitwise term.
    holds_bits: Vec<bool>,
    /// By the number of variables.
    functions: [OnceCell<Vec<Function>>; MOST_VARIABLES + 1],
}

/// `None` if no sum gets shorter.
pub(super) fn simplify(block: &Block) -> Option<Block> {
    let (dag, uses) = (&block.dag, block.count_uses());
    // A sum is looked at where it ends, if it holds a bitwise operation.
    let (mut holds_bits, mut is_inner) = (vec![false; dag.len()], vec![false; dag.len()]);
    for node in dag.ids().filter(|node| uses[node.index()] > 0) {
        for (operand, _) in linear(dag, node).map(|linear| linear.operands).unwrap_or_default() {
            holds_bits[node.index()] |= holds_bits[operand.index()] || is_bitwise(dag, operand);
            is_inner[operand.index()] = uses[operand.index()] == 1;
        }
    }
    let mixed = Mixed { dag, uses, holds_bits, functions: Default::default() };
    let ends = dag.ids().filter(|node| mixed.holds_bits[node.index()] && !is_inner[node.index()]);
    let plans: FxHashMap<NodeId, Plan> = ends.filter_map(|node| Some((node, mixed.best_plan(node)?))).collect();
    if plans.is_empty() {
        return None;
    }
    let (simpler, has_changed) = rewrite(block, |out, node| Some(mixed.build(out, plans.get(&node)?)));
    has_changed.then_some(simpler)
}

/// The operations that a term with this coefficient takes in a sum, beside its own.
fn price(coefficient: i64) -> usize {
    usize::from(coefficient != 0) + usize::from(coefficient.unsigned_abs() > 1)
}

fn is_conjunction(row: usize) -> bool {
    row.count_ones() > 1
}

/// One function by itself is left to [`Logic`](super::logic::Logic). It must meet another, or a term for one of its
/// variables, or a constant that its complement or its mask would give.
fn is_promising(sum: &Sum, group: &[Cone]) -> bool {
    let [cone] = group else { return true };
    let coefficient = sum.coefficient(Leaf::Node(cone.nodes[0]));
    let is_constant =
        |factor: i64| sum.ty.wrap(coefficient.wrapping_mul(factor)).unsigned_abs() == sum.constant.unsigned_abs();
    let is_met = |&leaf: &Leaf| match leaf {
        Leaf::Mask(mask) => is_constant(mask) || is_constant(!mask),
        Leaf::Node(_) => sum.coefficient(leaf) != 0,
    };
    is_constant(1) || cone.leaves.iter().any(is_met)
}

impl Mixed<'_> {
    fn functions(&self, variables: usize) -> &[Function] {
        self.functions[variables].get_or_init(|| functions::list(variables))
    }

    fn function(&self, made: &Made) -> &Function {
        &self.functions(made.variables.len())[made.function]
    }

    fn best_plan(&self, root: NodeId) -> Option<Plan> {
        // What is opened loses its flags, so a term that has some is left whole unless that saves less.
        let has_flags = |node: NodeId| !self.holds_bits[node.index()] && self.dag.head(node).flags != Flags::NONE;
        let mut sums = vec![Sum::of(self.dag, &self.uses, root, MOST_SHARED, |_| false)];
        if sums[0].has_shared {
            sums.push(Sum::of(self.dag, &self.uses, root, 0, |_| false));
        }
        if sums[sums.len() - 1].nodes.iter().copied().any(has_flags) {
            sums.push(Sum::of(self.dag, &self.uses, root, 0, has_flags));
        }
        sums.dedup_by_key(|sum| sum.nodes.len());
        let plans = sums.into_iter().filter_map(|sum| self.plan(sum));
        plans.max_by_key(|&(saving, _)| saving).map(|(_, plan)| plan)
    }

    /// Also returns how many operations it saves, which is at least one.
    fn plan(&self, sum: Sum) -> Option<(usize, Plan)> {
        let mut groups = Groups::default();
        sum.terms.keys().filter_map(|&term| Cone::of(self.dag, term)).for_each(|cone| groups.add(cone));
        let (mut opened, mut plan) = (sum.nodes.clone(), Plan { sum, made: Vec::new() });
        for takes_neighbour in [false, true] {
            let mut waiting = std::mem::take(&mut groups);
            while let Some(mut variables) = waiting.widest() {
                if takes_neighbour {
                    variables = waiting.with_neighbour(&variables).unwrap_or(variables);
                }
                let group = waiting.take_within(&variables);
                let is_new = !takes_neighbour || group.iter().all(|cone| cone.leaves != variables);
                if is_new && is_promising(&plan.sum, &group) && self.rewrite_group(&mut plan, &group, &variables) {
                    opened.extend(group.iter().flat_map(|cone| &cone.nodes));
                } else {
                    group.into_iter().for_each(|cone| groups.add(cone));
                }
            }
        }
        // Without a new group or a complement, it is a plain sum, of which the search makes more.
        if opened.len() == plan.sum.nodes.len() && opened.iter().all(|&node| self.dag.op(node) != Op::Xor) {
            return None;
        }
        let leaves = plan.made.iter().flat_map(|made| &made.variables);
        let leaves = leaves.filter_map(|&leaf| if let Leaf::Node(node) = leaf { Some(node) } else { None });

        let freed = self.count_private(opened, &leaves.chain(plan.sum.terms.keys().copied()).collect());
        let cost = self.cost(&plan)?;
        (cost < freed).then(|| (freed - cost, plan))
    }

    /// How many of `nodes` are read only for the sake of the last of them. Those that are `kept` are read in any case.
    fn count_private(&self, mut nodes: Vec<NodeId>, kept: &FxHashSet<NodeId>) -> usize {
        nodes.sort_unstable();
        nodes.dedup();
        let (mut reads, mut count) = (FxHashMap::<NodeId, u32>::default(), 0);
        for node in nodes.iter().rev() {
            if count == 0 || reads.get(node) == Some(&self.uses[node.index()]) && !kept.contains(node) {
                count += 1;
                self.dag.operands(*node).iter().for_each(|&operand| *reads.entry(operand).or_default() += 1);
            }
        }
        count
    }

    /// Puts the cheapest split of a group's normal form in the place of its terms, unless they are cheaper.
    fn rewrite_group(&self, plan: &mut Plan, group: &[Cone], variables: &Leaves) -> bool {
        let (sum, mut form, mut written) = (&mut plan.sum, NormalForm::default(), 0);
        for cone in group {
            let coefficient = sum.coefficient(Leaf::Node(cone.nodes[0]));
            written += price(coefficient) + cone.nodes.len();
            for (total, own) in form.iter_mut().zip(normal_form(cone.table(self.dag, variables))) {
                *total = sum.ty.wrap(total.wrapping_add(coefficient.wrapping_mul(own)));
            }
        }
        // With the rest, the terms that the sum has already for the variables, and its constant, may grow or go.
        let linear_price = |rest: &NormalForm| {
            let (mut constant, mut total) = (sum.constant.wrapping_sub(rest[0]), 0);
            for (number, &leaf) in variables.iter().enumerate() {
                match leaf {
                    Leaf::Mask(mask) => constant = constant.wrapping_add(mask.wrapping_mul(rest[1 << number])),
                    Leaf::Node(_) => total += price(sum.coefficient_plus(leaf, rest[1 << number])),
                }
            }
            total + usize::from(sum.ty.wrap(constant) != 0)
        };
        let split_price = |split: &Split| {
            let made = split.made.iter().map(|made| price(made.coefficient) + self.function(made).operations);
            made.sum::<usize>() + linear_price(&split.rest)
        };
        let splits = self.splits(&form, variables, sum).filter(|split| self.is_allowed(split, variables, sum));
        let best = splits.min_by_key(split_price);
        let Some(best) = best.filter(|best| split_price(best) < written + linear_price(&NormalForm::default())) else {
            return false;
        };
        for cone in group {
            sum.terms.remove(&cone.nodes[0]);
        }
        sum.add_constant(best.rest[0].wrapping_neg());
        variables.iter().enumerate().for_each(|(number, &leaf)| sum.add(leaf, best.rest[1 << number]));
        plan.made.extend(best.made);
        true
    }

    /// The conjunctions themselves, and each function of which one multiple accounts for them all.
    fn splits(&self, form: &NormalForm, variables: &Leaves, sum: &Sum) -> impl Iterator<Item = Split> {
        let (functions, ty) = (self.functions(variables.len()), sum.ty);
        let made = |coefficient, function| Made { coefficient, function, variables: variables.clone() };
        let conjunction = |row: usize| {
            let table = (0..MOST_VARIABLES).filter(|number| row >> number & 1 == 1).map(variable).reduce(|a, b| a & b);
            Some(made(form[row], functions.iter().position(|function| Some(function.table) == table)?))
        };
        let rows = (0..form.len()).filter(|&row| is_conjunction(row) && form[row] != 0);
        let plain = rows.map(conjunction).collect::<Option<_>>().map(|made| Split { made, rest: *form });
        let single = move |(place, function): (usize, &Function)| {
            let own = &function.form;
            let coefficient = match (0..form.len()).find(|&row| is_conjunction(row) && own[row] != 0) {
                Some(row) => form[row].wrapping_div(own[row]),
                // A complement can take up the constant.
                None => ty.wrap(form[0].wrapping_sub(sum.constant).wrapping_mul(own[0])),
            };
            let left = |row: usize| ty.wrap(form[row].wrapping_sub(coefficient.wrapping_mul(own[row])));
            let fits = coefficient != 0 && (0..form.len()).all(|row| !is_conjunction(row) || left(row) == 0);
            fits.then(|| Split { made: vec![made(coefficient, place)], rest: std::array::from_fn(left) })
        };
        plain.into_iter().chain(functions.iter().enumerate().filter_map(single))
    }

    /// Each read of an undefined value may see another one, so the new terms must read it only once.
    fn is_allowed(&self, split: &Split, variables: &Leaves, sum: &Sum) -> bool {
        let is_term = |&number: &usize| {
            let leaf = variables[number];
            matches!(leaf, Leaf::Node(_)) && sum.coefficient_plus(leaf, split.rest[1 << number]) != 0
        };
        let mut reads = (0..variables.len()).filter(is_term).fold(0, |reads, number| reads | 1 << number);
        !self.dag.dialect.undefined_values
            || split.made.iter().map(|made| self.function(made)).all(|function| {
                let is_first = !function.repeats && reads & function.reads == 0;
                reads |= function.reads;
                is_first
            })
    }

    /// The operations that `build` makes; `None` if it would need a constant that may not be made.
    fn cost(&self, plan: &Plan) -> Option<usize> {
        let mut coefficients: Vec<i64> =
            plan.sum.terms.values().copied().chain(plan.made.iter().map(|made| made.coefficient)).collect();
        let largest = coefficients.iter().chain([&plan.sum.constant]).map(|number| number.unsigned_abs()).max();
        let has_constant = plan.sum.constant != 0;
        let sums = (coefficients.len() + usize::from(has_constant)).saturating_sub(1);
        let negations = usize::from(!has_constant && coefficients.iter().all(|&coefficient| coefficient == -1));
        coefficients.sort_unstable_by_key(|coefficient| coefficient.unsigned_abs());
        coefficients.dedup_by_key(|coefficient| coefficient.unsigned_abs());
        let products = coefficients.iter().filter(|coefficient| coefficient.unsigned_abs() > 1).count();
        let functions: usize = plan.made.iter().map(|made| self.function(made).operations).sum();
        (largest <= Some(self.dag.dialect.largest_integer)).then_some(sums + negations + products + functions)
    }

    fn build(&self, out: &mut Rebuilder, plan: &Plan) -> NodeId {
        let ty = plan.sum.ty;
        let mut terms: Vec<(NodeId, i64)> = plan.sum.terms.iter().map(|(&node, &k)| (out.copy(node), k)).collect();
        terms.extend(plan.made.iter().map(|made| (self.formula(out, ty, made, made.function), made.coefficient)));
        let (dag, mut by_size) = (&mut out.new.dag, BTreeMap::<u64, Vec<(NodeId, i64)>>::new());
        terms.into_iter().for_each(|term| by_size.entry(term.1.unsigned_abs()).or_default().push(term));
        let mut terms = by_size.remove(&1).unwrap_or_default();
        for alike in by_size.into_values() {
            let (total, factor) = signed_sum(dag, ty, alike);
            terms.push((scaled(dag, ty, total, factor), 1));
        }
        terms.push((dag.number(ty, plan.sum.constant), 1));
        if plan.sum.constant == 0 && terms.len() > 1 {
            terms.pop();
        }
        let (total, sign) = signed_sum(dag, ty, terms);
        scaled(dag, ty, total, sign)
    }

    /// It recurses no deeper than the longest listed formula.
    fn formula(&self, out: &mut Rebuilder, ty: Ty, made: &Made, place: usize) -> NodeId {
        let (op, operands) = match self.functions(made.variables.len())[place].formula {
            Formula::Variable(number) => match made.variables[number] {
                Leaf::Node(node) => return out.copy(node),
                Leaf::Mask(mask) => return out.new.dag.number(ty, mask),
            },
            Formula::Not(a) => (Op::Xor, [self.formula(out, ty, made, a), out.new.dag.number(ty, -1)]),
            Formula::Gate(op, a, b) => (op, [a, b].map(|operand| self.formula(out, ty, made, operand))),
        };
        out.new.dag.insert(Head::new(op, ty), &operands)
    }
}

/// Adds terms whose coefficients differ only in their signs. Returns a node and its coefficient.
fn signed_sum(dag: &mut Dag, ty: Ty, mut terms: Vec<(NodeId, i64)>) -> (NodeId, i64) {
    terms.sort_by_key(|&(_, coefficient)| coefficient < 0);
    let (mut total, factor) = terms[0];
    for &(term, coefficient) in &terms[1..] {
        total = dag.insert(Head::new(if coefficient == factor { Op::Add } else { Op::Sub }, ty), &[total, term]);
    }
    (total, factor)
}

fn scaled(dag: &mut Dag, ty: Ty, node: NodeId, factor: i64) -> NodeId {
    let (op, constant) = match factor {
        -1 => return dag.insert(Head::new(Op::Neg, ty), &[node]),
        2.. if dag.dialect.prefers_shifts && factor.count_ones() == 1 => (Op::Shl, factor.ilog2().into()),
        _ => (Op::Mul, factor),
    };
    let constant = dag.number(ty, constant);
    dag.insert(Head::new(op, ty), &[node, constant])
}
