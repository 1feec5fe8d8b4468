//! Reuses a value that every path to an instruction has computed, though no one instruction does so on all of them.

use dagopt_core::{Budget, Dialect, Effect, FlowGraph, Function, Guarded, Head, Instr, Op, Var};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::editor::Editor;
use super::nest::Changes;

/// The work that each question may take, beyond the budget of the function.
const QUESTION_WORK: usize = 256;

type Expression = (Op, u32, SmallVec<[u32; 3]>);

fn expression(function: &Function, instr: &Instr) -> Option<Expression> {
    let (head, operands) = (instr.head, function.operands(instr));
    let is_shared = head.is_open() && head.op != Op::Copy && (head.effect() == Effect::Pure || head.op == Op::Load);
    let mut operands: SmallVec<[u32; 3]> = operands.iter().map(|&operand| operand.into()).collect();
    if head.op.mirrored() == Some(head.op) {
        operands.sort_unstable();
    }
    (is_shared && instr.dest != Var::NONE).then_some((head.op, head.aux, operands))
}

/// The paths back from an instruction to the last computations of its expression.
#[derive(Default)]
struct Paths {
    /// Those computations, each with its block.
    sources: Vec<(usize, usize)>,
    /// The blocks whose tops the paths pass.
    crossed: FxHashSet<usize>,
    changes: Changes,
    /// Whether they read the variable that the instruction assigns.
    reads_dest: bool,
}

fn paths(
    function: &Function,
    graph: &FlowGraph,
    (block, index): (usize, usize),
    is_source: impl Fn(usize) -> bool,
    budget: &mut Budget,
) -> Option<Paths> {
    let (instr, mut paths) = (&function.code[index], Paths::default());
    let (mut pending, mut seen) = (vec![(block, index)], FxHashSet::default());
    while let Some((block, end)) = pending.pop() {
        let (start, predecessors) = (graph.blocks[block].code.start, &graph.blocks[block].predecessors);
        let source = (start..end).rfind(|&at| is_source(at));
        if !budget.spend(end - start + predecessors.len()) {
            return None;
        }
        for between in &function.code[source.map_or(start, |source| source + 1)..end] {
            paths.changes.add(function, between);
            paths.reads_dest |= function.reads(between).any(|var| var == instr.dest);
        }
        if !paths.changes.keeps_value(function, instr) || source == Some(index) || source.is_none() && block == 0 {
            return None;
        }
        match source {
            Some(source) => paths.sources.push((block, source)),
            None => {
                paths.crossed.insert(block);
                let new = predecessors.iter().map(|&before| before as usize).filter(|&before| seen.insert(before));
                pending.extend(new.map(|before| (before, graph.blocks[before].code.end)));
            }
        }
    }
    (paths.sources.len() > 1 && !paths.crossed.is_empty()).then_some(paths)
}

/// `None` if nothing has changed.
pub(crate) fn reuse_at_joins(function: &Function, dialect: Dialect) -> Option<Function> {
    let graph = FlowGraph::new(function);
    let (guarded, mut budget) = (Guarded::new(function, dialect), Budget::new(function));
    let mut places = FxHashMap::<Expression, Vec<usize>>::default();
    for (index, instr) in function.code.iter().enumerate().filter(|&(index, _)| !guarded.contains(index)) {
        expression(function, instr)
            .into_iter()
            .for_each(|expression| places.entry(expression).or_default().push(index));
    }
    // No later question may rest on what an earlier one has changed, so each variable is touched once.
    let (mut editor, mut touched) = (Editor::new(function, &graph), FxHashSet::default());
    for (block, index) in
        (0..graph.blocks.len()).flat_map(|block| graph.blocks[block].code.clone().map(move |index| (block, index)))
    {
        let instr = &function.code[index];
        let Some(others) =
            expression(function, instr).and_then(|own| places.get(&own)).filter(|others| others.len() > 2)
        else {
            continue;
        };
        let is_source = |at: usize| {
            others.binary_search(&at).is_ok() && function.reads(instr).all(|var| var != function.code[at].dest)
        };
        budget.allow(QUESTION_WORK);
        if guarded.contains(index) || function.reads(instr).chain([instr.dest]).any(|var| touched.contains(&var)) {
            continue;
        }
        let Some(paths) = paths(function, &graph, (block, index), is_source, &mut budget) else { continue };
        let holders: Vec<Var> = paths.sources.iter().map(|source| function.code[source.1].dest).collect();

        // A copy after each source takes the instruction's place, if each of them leads nowhere else.
        let leads_here = |from: usize| {
            let mut successors = graph.blocks[from].successors.iter();
            !graph.blocks[from].exits && successors.all(|&next| paths.crossed.contains(&(next as usize)))
        };
        let mut passed = paths
            .sources
            .iter()
            .map(|source| source.0)
            .chain(paths.crossed.iter().copied().filter(|&other| other != block));
        let is_unused = !paths.reads_dest
            && paths.changes.keeps(function, instr.dest)
            && function.reads(instr).all(|var| var != instr.dest);
        if holders.iter().any(|holder| touched.contains(holder)) {
            continue;
        } else if holders.iter().all(|&holder| holder == holders[0]) && paths.changes.keeps(function, holders[0]) {
            editor.replace(index, Op::Copy, instr.dest, &[holders[0].into()]);
            touched.insert(holders[0]);
        } else if is_unused && passed.all(leads_here) {
            for (&(_, source), &holder) in paths.sources.iter().zip(&holders) {
                editor.insert(
                    source + 1,
                    Head::new(Op::Copy, instr.head.ty),
                    instr.dest,
                    &[holder.into()],
                    instr.statement,
                );
            }
            editor.delete(index);
            touched.insert(instr.dest);
        }
    }
    editor.finish()
}
