//! Loop inversion: a loop that is tested at the top gets a second test at the bottom, in the place of its jump back.
//!
//! Its body then runs at least once whenever it is entered, so that invariants can leave it. No path gets longer.

use dagopt_core::{Dialect, FlowGraph, Function, Instr, Op};

use super::editor::Editor;
use super::induction::scaling;
use super::nest::{Changes, Nest, Region, is_second_target, last};

/// The most instructions that are copied for one loop. Where constants are instructions, tests are longer.
const MOST_COPIED: usize = 5;
const MOST_COPIED_WITHOUT_IMMEDIATES: usize = 24;

/// Where constants are operands, only a loop with an invariant is worth the longer code, or one with a plain test and a
/// product that strength reduction may remove.
pub(crate) fn rotate_loops(function: &Function, dialect: Dialect) -> Option<Function> {
    let graph = FlowGraph::new(function);
    let (nest, mut editor) = (Nest::new(function, &graph), Editor::new(function, &graph));
    for region in &nest.loops {
        let changes = Changes::new(function, region.indices(&graph));
        // The blocks that every turn passes, but for the header.
        let latch = region.predecessors(&graph, true).next();
        let passed =
            std::iter::successors(latch, |&block| nest.dominators[block]).take_while(|&block| block != region.header);
        let pays = |instr: &Instr| {
            let scales = scaling(function, instr).is_some_and(|(var, _)| !changes.keeps(function, var));
            instr.head.op != Op::Copy && changes.keeps_value(function, instr)
                || scales && graph.blocks[region.header].code.len() == 2
        };
        if !dialect.immediates || passed.flat_map(|block| graph.code(function, block)).any(pays) {
            rotate(function, &graph, region, &mut editor, dialect);
        }
    }
    editor.finish()
}

fn rotate(
    function: &Function,
    graph: &FlowGraph,
    region: &Region,
    editor: &mut Editor,
    dialect: Dialect,
) -> Option<()> {
    let (mut test, end) = last(function, graph, region.header);
    let next = Some(region.header + 1).filter(|&next| next < graph.blocks.len())?;
    let stays = graph
        .labelled(test.head.op.has_target().then_some(test.head.aux)?)
        .is_some_and(|block| region.contains(block as usize));
    if !matches!(test.head.op, Op::If(_) | Op::IfFalse(_)) || stays == region.contains(next) {
        return None;
    }
    // Either all the jumps back become tests, or the one way in does.
    let jump = |block: usize| {
        let (instr, index) = last(function, graph, block);
        (instr.head.op == Op::Goto && !is_second_target(function, graph, block, dialect)).then_some(index)
    };
    let jumps = |are_inside: bool| region.predecessors(graph, are_inside).map(jump).collect::<Option<Vec<usize>>>();
    let (start, back) = (graph.blocks[region.header].code.start + 1, jumps(true));
    let jumps = back.or_else(|| jumps(false).filter(|jumps| jumps.len() == 1 && region.header > 0))?;
    let most = if dialect.immediates { MOST_COPIED } else { MOST_COPIED_WITHOUT_IMMEDIATES };
    if jumps.len() * (end + 1 - start) > most {
        return None;
    }
    let mut otherwise =
        if dialect.two_way_branches { last(function, graph, next).0.head.aux } else { editor.label(graph, next) };
    if !stays && !dialect.two_way_branches {
        std::mem::swap(&mut test.head.aux, &mut otherwise);
        test.head.op = test.head.op.negated_branch();
    }
    for jump in jumps {
        function.code[start..end].iter().chain([&test]).for_each(|&instr| editor.duplicate(instr, jump));
        editor.function.to_mut().code[jump].head.aux = otherwise;
    }
    Some(())
}
