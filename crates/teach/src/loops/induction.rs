//! Finds the induction variables of a loop, keeps their products up by additions, and removes those that only count.

use dagopt_core::{Head, Instr, Message, Op, Operand, Role, Ty, Var};

use super::Teller;
use super::edit::{Edit, Statement};
use super::site::Site;
use crate::say;

/// Longer chains of statements are not followed.
const LONGEST_CHAIN: usize = 8;
/// Each product gets an addition after each increment, so the products that would take more than this are left.
const MOST_ADDITIONS: usize = 64;

/// An operation on the value so far and on something that the loop does not change.
#[derive(Clone, Copy, PartialEq)]
struct Link {
    head: Head,
    operand: Operand,
}

/// A linear function of a basic induction variable.
#[derive(Clone, PartialEq)]
struct Family {
    basic: Var,
    links: Vec<Link>,
}

struct Derived {
    index: usize,
    family: Family,
}

/// A variable that equals its function throughout the loop.
struct Counter {
    var: Var,
    family: Family,
}

/// The variable that changes, if an instruction adds something steady to one, or subtracts or multiplies.
fn link(site: &Site, instr: &Instr) -> Option<(Var, Link)> {
    let (head, &[a, b]) = (instr.head, site.function.operands(instr)) else { return None };
    // Sums of floats round differently from their products.
    if !matches!(head.op, Op::Add | Op::Sub | Op::Mul) || !head.is_plain() || head.ty.is_float() {
        return None;
    }
    let (changing, operand) = if head.op != Op::Sub && site.keeps(a) { (b, a) } else { (a, b) };
    (site.keeps(operand) && !site.keeps(changing)).then_some((changing.var()?, Link { head, operand }))
}

fn is_increment(site: &Site, index: usize) -> bool {
    let instr = &site.function.code[index];
    link(site, instr).is_some_and(|(var, link)| var == instr.dest && link.head.op != Op::Mul)
}

fn is_basic(site: &Site, var: Var) -> bool {
    let assignments = site.assignments(var);
    !assignments.is_empty() && !site.is_exposed(var) && assignments.iter().all(|&index| is_increment(site, index))
}

fn derived(site: &Site) -> Vec<Derived> {
    let mut found: Vec<Derived> = Vec::new();
    for &index in &site.indices {
        let instr = &site.function.code[index];
        let Some((from, link)) = link(site, instr) else { continue };
        if site.only_assignment(instr.dest).is_none() || from == instr.dest {
            continue;
        }
        // What it reads must still be that function of the basic variable.
        let is_current = |earlier: &&Derived| {
            let changes_between =
                site.assignments(earlier.family.basic).iter().any(|at| (earlier.index..index).contains(at));
            site.function.code[earlier.index].dest == from
                && site.outline.block_of(earlier.index) == site.outline.block_of(index)
                && !changes_between
        };
        let family = if is_basic(site, from) {
            Some(Family { basic: from, links: Vec::new() })
        } else {
            found.iter().find(is_current).map(|earlier| earlier.family.clone())
        };
        if let Some(mut family) = family.filter(|family| family.links.len() < LONGEST_CHAIN) {
            family.links.push(link);
            found.push(Derived { index, family });
        }
    }
    found
}

impl Family {
    fn formula(&self, edit: &Edit) -> String {
        let (mut formula, mut is_sum) = (edit.name(self.basic), false);
        for link in &self.links {
            let operand = edit.name(link.operand);
            formula = match link.head.op {
                Op::Mul if is_sum => format!("{operand} * ({formula})"),
                Op::Mul => format!("{operand} * {formula}"),
                op => format!("{formula} {} {operand}", op.symbol()),
            };
            is_sum = link.head.op != Op::Mul;
        }
        formula
    }

    fn products(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| link.head.op == Op::Mul)
    }
}

/// Applies links to a value, before the loop.
fn apply<'a>(edit: &mut Edit, value: Operand, links: impl IntoIterator<Item = &'a Link>) -> Operand {
    links.into_iter().fold(value, |value, link| edit.before_loop(link.head, link.operands(value)))
}

impl Link {
    /// The books write `4 * i`, and `i + 4`.
    fn operands(self, value: Operand) -> [Operand; 2] {
        if self.head.op == Op::Mul { [self.operand, value] } else { [value, self.operand] }
    }
}

/// `t = i + 1; i = t` becomes `i = i + 1`.
fn join_copies(site: &Site, edit: &mut Edit) -> Vec<Message> {
    let mut sentences = Vec::new();
    for pair in site.indices.windows(2).filter(|pair| pair[1] == pair[0] + 1) {
        let [sum, copy] = [pair[0], pair[1]].map(|index| &site.function.code[index]);
        let counts = link(site, sum).is_some_and(|(var, link)| var == copy.dest && link.head.op != Op::Mul);
        if counts
            && copy.head.op == Op::Copy
            && site.function.operands(copy) == [sum.dest.into()]
            && !site.is_live_after(pair[1], sum.dest)
        {
            let joined = Statement { dest: copy.dest, ..edit.old(pair[0]) };
            sentences.push(say::copy_joined(
                site.statement(pair[0]),
                site.statement(pair[1]),
                edit.spell(site, &joined),
            ));
            edit.replaced.extend([(pair[0], vec![joined]), (pair[1], Vec::new())]);
        }
    }
    sentences
}

fn list_variables(site: &Site, edit: &mut Edit) -> Vec<Message> {
    let basic = site.function.variables().filter(|&var| is_basic(site, var)).map(|var| {
        let increments: Vec<String> = site.assignments(var).iter().map(|&index| site.statement(index)).collect();
        say::basic_variable(edit.name(var), increments.join("; "))
    });
    let family = |Derived { index, family }| {
        say::derived_variable(edit.name(site.function.code[index].dest), edit.name(family.basic), family.formula(edit))
    };
    let sentences: Vec<Message> = basic.chain(derived(site).into_iter().map(family)).collect();
    match sentences.is_empty() {
        true if site.outline.program.dialect.ty.is_float() => vec![say::no_float_induction()],
        true if site.clobbers => vec![say::no_induction_variable(), say::calls_reach_variables()],
        true => vec![say::no_induction_variable()],
        false => sentences,
    }
}

fn reduce_strength(site: &Site, edit: &mut Edit, counters: &mut Vec<Counter>) -> Vec<Message> {
    let (mut sentences, mut additions_left) = (Vec::new(), MOST_ADDITIONS);
    for Derived { index, family } in derived(site) {
        let (instr, statement) = (&site.function.code[index], site.statement(index));
        let Some((last, earlier)) = family.links.split_last().filter(|(last, _)| last.head.op == Op::Mul) else {
            continue;
        };
        let copy = |counter: Var| Statement {
            head: Head::new(Op::Copy, instr.head.ty),
            dest: instr.dest,
            operands: vec![counter.into()],
        };
        if let Some(counter) = counters.iter().find(|counter| counter.family == family) {
            sentences.push(say::counter_shared(
                statement,
                edit.spell(site, &copy(counter.var)),
                edit.name(counter.var),
            ));
            edit.replaced.insert(index, vec![copy(counter.var)]);
            continue;
        }
        let increments = site.assignments(family.basic);
        if additions_left < increments.len() {
            continue;
        }
        additions_left -= increments.len();
        // The variable can count by itself, unless its old value is needed once the basic one has changed.
        let needs_old =
            site.is_live_on_entry(instr.dest) || increments.iter().any(|&at| site.is_live_after(at, instr.dest));
        let var = if needs_old { edit.temporary(instr.head.ty) } else { instr.dest };
        let operands = last.operands(apply(edit, family.basic.into(), earlier)).into();
        edit.preheader.push(Statement { head: last.head, dest: var, operands });
        let mut additions = Vec::new();
        for &at in increments {
            let (_, increment) = link(site, &site.function.code[at]).expect("the variable is basic");
            let addition = Statement {
                head: increment.head,
                dest: var,
                operands: vec![var.into(), apply(edit, increment.operand, family.products())],
            };
            additions.push(edit.spell(site, &addition));
            edit.appended.entry(at).or_default().push(addition);
        }
        let fate = if needs_old { say::becomes(statement, edit.spell(site, &copy(var))) } else { say::goes(statement) };
        edit.replaced.insert(index, Vec::from_iter(needs_old.then(|| copy(var))));
        let kept_up = say::kept_up(edit.name(var), family.formula(edit), additions.join("; "), edit.name(family.basic));
        sentences.push(say::two_sentences(kept_up, fate));
        counters.push(Counter { var, family });
    }
    sentences
}

fn remove_dead(site: &Site, edit: &mut Edit) -> Vec<Message> {
    let is_dead = |&&index: &&usize| {
        let Instr { head, dest, .. } = site.function.code[index];
        // A choice stays, since the divisions in its arms may fail only as long as it does.
        let is_arithmetic = matches!(head.op, Op::Add | Op::Sub | Op::Mul | Op::Copy) && head.is_plain();
        is_arithmetic && dest != Var::NONE && !site.is_live_after(index, dest)
    };

    let dead: Vec<usize> = site.indices.iter().filter(is_dead).copied().collect();
    edit.replaced.extend(dead.iter().map(|&index| (index, Vec::new())));
    dead.into_iter().map(|index| say::dead_in_loop(site.statement(index))).collect()
}

/// Lets a counter stand for its basic variable in the tests, and removes the basic one if nothing else needs it.
fn eliminate(site: &Site, edit: &mut Edit, counters: &[&Counter]) -> Vec<Message> {
    let (function, basic) = (site.function, counters[0].family.basic);
    let (name, ty) = (edit.name(basic), site.outline.program.dialect.ty);
    if site.is_live_on_exit(basic) {
        return vec![say::live_after_loop(name)];
    }
    let uses = site.indices.iter().copied().filter(|&index| {
        let instr = &function.code[index];
        let observes = instr.head.observes() && function.role(basic).is(Role::VISIBLE);
        instr.dest != basic && (observes || function.reads(instr).any(|var| var == basic))
    });
    let uses: Vec<usize> = uses.collect();
    let is_test = |index: usize| {
        let instr = &function.code[index];
        let is_bound = |&operand: &Operand| operand == basic.into() || site.keeps(operand);
        matches!(instr.head.op, Op::If(Some(_)) | Op::IfFalse(Some(_))) && function.operands(instr).iter().all(is_bound)
    };
    if let Some(&other) = uses.iter().find(|&&index| !is_test(index)) {
        return vec![say::still_used(name, site.statement(other))];
    }
    let is_positive = |link: &Link| {
        function
            .value(link.operand)
            .and_then(|factor| factor.to_rational())
            .is_some_and(|factor| !factor.is_negative() && !factor.is_zero())
    };
    let grows = |counter: &&&Counter| {
        ty == Ty::REAL && counter.family.products().all(is_positive) && !site.assignments(counter.var).is_empty()
    };
    let mut sentences = Vec::new();
    for index in uses {
        let Some(counter) = counters.iter().find(grows) else { return vec![say::order_not_kept(name)] };
        let mut test = edit.old(index);
        for operand in &mut test.operands {
            *operand = if *operand == basic.into() {
                counter.var.into()
            } else {
                apply(edit, *operand, &counter.family.links)
            };
        }
        sentences.push(say::test_replaced(
            site.statement(index),
            edit.spell(site, &test),
            edit.name(counter.var),
            counter.family.formula(edit),
        ));
        edit.replaced.insert(index, vec![test]);
    }
    let increments: Vec<String> = site.assignments(basic).iter().map(|&index| site.statement(index)).collect();
    edit.replaced.extend(site.assignments(basic).iter().map(|&index| (index, Vec::new())));
    sentences.push(say::eliminated(name, increments.join("; ")));
    sentences
}

pub(super) fn tell(teller: &mut Teller) {
    teller.tell(say::induction_variables(), join_copies);
    teller.tell(say::induction_variables(), list_variables);
    let mut counters = Vec::new();
    if !teller.tell(say::strength_reduction(), |site, edit| reduce_strength(site, edit, &mut counters)) {
        return;
    }
    for _ in 0..LONGEST_CHAIN {
        if !teller.tell(say::elimination(), remove_dead) {
            break;
        }
    }
    counters.sort_by_key(|counter| counter.family.basic);
    for family in counters.chunk_by(|a, b| a.family.basic == b.family.basic) {
        teller.tell(say::elimination(), |site, edit| eliminate(site, edit, &Vec::from_iter(family)));
    }
}
