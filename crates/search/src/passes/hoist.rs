//! Moves what a loop does not change out of it.
//!
//! Only the blocks that run before the loop can end or repeat give anything up, so no path gets longer.

use dagopt_core::{Dialect, Effect, FlowGraph, Function, Guarded, Liveness, Op, Operand, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::Editor;
use super::nest::{Changes, Nest, Region};

/// A value in a longer block keeps its variable, since each renaming reads the rest of the block.
const LONGEST_RENAMED_BLOCK: usize = 1000;

/// The blocks of a loop in an order in which they can first run, each with whether it runs in every turn.
fn in_turn(graph: &FlowGraph, nest: &Nest, region: &Region) -> Vec<(usize, bool)> {
    let ends_turn = |&block: &usize| {
        let mut successors = graph.blocks[block].successors.iter().map(|&next| next as usize);
        graph.blocks[block].exits || successors.any(|next| next == region.header || !region.contains(next))
    };
    let mut children = FxHashMap::<usize, Vec<usize>>::default();
    for &block in region.blocks.iter().filter(|&&block| block != region.header) {
        children.entry(nest.dominators[block].unwrap_or(region.header)).or_default().push(block);
    }
    // The blocks that dominate an end of the turn. All ends lie below a block while just one child is among them.
    let mut leads_to_end = FxHashSet::default();
    for end in region.blocks.iter().copied().filter(ends_turn) {
        let mut above = Some(end);
        while let Some(block) = above.filter(|&block| leads_to_end.insert(block) && block != region.header) {
            above = nest.dominators[block];
        }
    }
    let (mut order, mut pending) = (Vec::new(), vec![(region.header, true)]);
    while let Some((block, always)) = pending.pop() {
        order.push((block, always));
        let (leading, others): (Vec<usize>, _) =
            children.remove(&block).unwrap_or_default().into_iter().partition(|child| leads_to_end.contains(child));
        let goes_on = always && leading.len() == 1 && !ends_turn(&block);
        pending.extend(
            leading.into_iter().map(|child| (child, goes_on)).chain(others.into_iter().map(|child| (child, false))),
        );
    }
    order
}

/// Gives the value of an instruction a variable of its own, unless it is needed after `end`, the end of its block.
fn rename(function: &mut Function, index: usize, end: usize, is_live: bool) -> Option<()> {
    let old = function.code[index].dest;
    let overwritten = (index + 1..end).find(|&later| function.code[later].dest == old);
    if overwritten.is_none() && is_live {
        return None;
    }
    let new = function.add_variable(function.code[index].head.ty);
    for reader in index + 1..overwritten.map_or(end, |later| later + 1) {
        let renamed = |&operand: &Operand| if operand == old.into() { new.into() } else { operand };
        let operands: Vec<Operand> = function.operands(&function.code[reader]).iter().map(renamed).collect();
        function.set_operands(reader, &operands);
    }
    function.code[index].dest = new;
    Some(())
}

/// `None` if nothing has moved.
pub(crate) fn hoist(function: &Function, dialect: Dialect) -> Option<Function> {
    let graph = FlowGraph::new(function);
    let nest = Nest::new(function, &graph);
    if nest.loops.is_empty() {
        return None;
    }
    let (guarded, mut liveness) = (Guarded::new(function, dialect), Liveness::new(function, &graph, dialect));
    let variables = function.variable_count();
    let (mut has_moved, mut editor) = (vec![false; function.code.len()], Editor::new(function, &graph));
    'loops: for region in &nest.loops {
        let mut changes = Changes::new(&editor.function, region.indices(&graph).filter(|&index| !has_moved[index]));
        let (mut read, mut has_effect, mut preheader) = (FxHashSet::<Var>::default(), false, None);
        for (block, always) in in_turn(&graph, &nest, region) {
            let code = graph.blocks[block].code.clone();
            for index in code.clone() {
                let (function, instr) = (&editor.function, editor.function.code[index]);
                read.extend(function.reads(&instr));
                has_effect |=
                    instr.head.effect() == Effect::Ordered && instr.head.op != Op::Label && !instr.head.op.ends_block();
                // What can fail stays behind the effects that came before it.
                let may_fail = instr.head.op.is_division() && !instr.head.ty.is_float() || instr.head.op == Op::Load;
                let is_held = guarded.contains(index) || may_fail && has_effect && dialect.division_traps;
                let is_free = always && !has_moved[index] && !is_held;
                if !is_free || !changes.keeps_value(function, &instr) || changes.exposes(function, instr.dest) {
                    continue;
                }
                let is_alone = changes.assignments[&instr.dest] == 1 && !read.contains(&instr.dest);
                let is_live = instr.dest.index() >= variables || liveness.after(block)(instr.dest);
                let may_rename = code.len() <= LONGEST_RENAMED_BLOCK;
                if is_alone || may_rename && rename(editor.function.to_mut(), index, code.end, is_live).is_some() {
                    let Some(place) = *preheader.get_or_insert_with(|| region.preheader(&graph, &mut editor, dialect))
                    else {
                        continue 'loops;
                    };
                    changes.assignments.entry(instr.dest).and_modify(|count| *count -= 1);
                    editor.move_to(index, place);
                    has_moved[index] = true;
                }
            }
        }
    }
    editor.finish()
}
