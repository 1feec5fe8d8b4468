//! Orders the steps so that few values are alive at once, and drops those that nothing needs.
//!
//! The best order is NP-hard to find, so a few cheap ones compete.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::kernel::{Action, Step, Term};

type List = SmallVec<[usize; 2]>;

pub(super) fn arrange(mut steps: Vec<Step>) -> Vec<Step> {
    let written = needed(&mut steps);
    let graph = Graph::new(&steps, &written);
    let deep = graph.depth_first(&written);
    let (eager_deep, eager_written) = (graph.eager(&deep), graph.eager(&written));
    let best = [deep, eager_deep, eager_written].into_iter().min_by_key(|order| graph.lifetimes(order));
    let mut position = vec![0; steps.len()];
    let renumber = |(index, old): (usize, usize)| {
        position[old] = index;
        let renumbered =
            |term: &Term| if let Term::Step(step) = term { Term::Step(position[*step]) } else { term.clone() };
        steps[old].mapped(&renumbered)
    };
    best.into_iter().flatten().enumerate().map(renumber).collect()
}

/// The steps that a store or an output depends on. The chain of accesses is closed over the others.
fn needed(steps: &mut [Step]) -> Vec<usize> {
    let mut is_needed = vec![false; steps.len()];
    for (index, step) in steps.iter().enumerate().rev() {
        if is_needed[index] || !step.action.has_value() {
            is_needed[index] = true;
            step.reads().for_each(|operand| is_needed[operand] = true);
        }
    }
    for index in 0..steps.len() {
        if let Some(dropped) = steps[index].after.filter(|&before| !is_needed[before]) {
            steps[index].after = steps[dropped].after;
        }
    }
    (0..steps.len()).filter(|&index| is_needed[index]).collect()
}

struct Graph<'a> {
    steps: &'a [Step],
    /// The steps that each one reads, and that read it; each once.
    operands: Vec<List>,
    users: Vec<List>,
    next_access: Vec<Option<usize>>,
}

impl<'a> Graph<'a> {
    fn new(steps: &'a [Step], needed: &[usize]) -> Graph<'a> {
        let empty = || vec![List::new(); steps.len()];
        let mut graph = Graph { steps, operands: empty(), users: empty(), next_access: vec![None; steps.len()] };
        for &index in needed {
            for operand in steps[index].reads() {
                if graph.users[operand].last() != Some(&index) {
                    graph.users[operand].push(index);
                    graph.operands[index].push(operand);
                }
            }
            if let Some(before) = steps[index].after {
                graph.next_access[before] = Some(index);
            }
        }
        graph
    }

    /// Finishes one result after another. As in Sethi and Ullman's method, the operand that needs the most
    /// registers comes first.
    fn depth_first(&self, needed: &[usize]) -> Vec<usize> {
        let mut registers = vec![0; self.steps.len()];
        let mut ranked = self.operands.clone();
        for &index in needed {
            ranked[index].sort_by_key(|&operand| Reverse(registers[operand]));
            let held = ranked[index].iter().enumerate().map(|(rank, &operand)| rank + registers[operand]);
            registers[index] = held.max().unwrap_or(1);
        }
        let mut is_visited = vec![false; self.steps.len()];
        let mut order = Vec::with_capacity(needed.len());
        let roots = needed.iter().rev().filter(|&&index| !self.steps[index].action.has_value());
        let mut stack: Vec<(usize, bool)> = roots.map(|&root| (root, false)).collect();
        while let Some((index, is_ready)) = stack.pop() {
            if is_ready {
                order.push(index);
            } else if !std::mem::replace(&mut is_visited[index], true) {
                stack.push((index, true));
                stack.extend(ranked[index].iter().rev().chain(&self.steps[index].after).map(|&first| (first, false)));
            }
        }
        order
    }

    /// Follows `base`, but runs a step as soon as it can if it ends the life of a value or delivers a result.
    fn eager(&self, base: &[usize]) -> Vec<usize> {
        let mut uses_left: Vec<usize> = self.users.iter().map(List::len).collect();
        let awaited = |(operands, step): (&List, &Step)| operands.len() + usize::from(step.after.is_some());
        let mut waits: Vec<usize> = self.operands.iter().zip(self.steps).map(awaited).collect();
        let mut is_done = vec![false; self.steps.len()];
        let (mut order, mut candidates) = (Vec::with_capacity(base.len()), Vec::new());
        for &due in base {
            candidates.push(due);
            while let Some(index) = candidates.pop() {
                let pays = || {
                    matches!(self.steps[index].action, Action::Store(_) | Action::Output(_))
                        || self.operands[index].iter().any(|&operand| uses_left[operand] == 1)
                };
                if is_done[index] || waits[index] > 0 || index != due && !pays() {
                    continue;
                }
                is_done[index] = true;
                order.push(index);
                for &operand in &self.operands[index] {
                    uses_left[operand] -= 1;
                    if uses_left[operand] == 1 {
                        candidates.extend(self.users[operand].iter().find(|&&user| !is_done[user]));
                    }
                }
                for &next in self.next_access[index].iter().chain(self.users[index].iter().rev()) {
                    waits[next] -= 1;
                    candidates.push(next);
                }
            }
        }
        order
    }

    /// The number of live values, summed over all steps.
    fn lifetimes(&self, order: &[usize]) -> u64 {
        let mut position = vec![0; self.steps.len()];
        order.iter().enumerate().for_each(|(place, &index)| position[index] = place as u64);
        let life = |&index: &usize| self.users[index].iter().map(|&user| position[user] - position[index]).max();
        order.iter().filter_map(life).sum()
    }
}
