//! Threads jumps, drops unreachable blocks, and lays blocks out so that jumps become falls.
//!
//! An edge that cost no jump before costs none after, so no path gets longer.

use dagopt_core::{Dialect, FlowGraph, Function, Head, Instr, Op, Ty, Var};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    /// The index after the last block is the end of the function.
    Block(usize),
    Outside(u32),
}

#[derive(Clone, Copy)]
enum Exit {
    Jump(Target),
    Branch { instr: Instr, taken: Target, otherwise: Target },
    Stop(Instr),
    End,
}

struct Piece<'a> {
    label: Option<u32>,
    body: &'a [Instr],
    exit: Exit,
    /// Whether it runs into the next block with no `goto`.
    falls: bool,
}

impl Piece<'_> {
    fn successors(&self) -> impl Iterator<Item = usize> {
        let targets = match self.exit {
            Exit::Jump(target) => [Some(target), None],
            Exit::Branch { taken, otherwise, .. } => [Some(taken), Some(otherwise)],
            Exit::Stop(_) | Exit::End => [None; 2],
        };
        targets
            .into_iter()
            .filter_map(|target| if let Some(Target::Block(block)) = target { Some(block) } else { None })
    }
}

fn pieces<'a>(function: &'a Function, graph: &FlowGraph) -> Vec<Piece<'a>> {
    let target = |label| graph.labelled(label).map_or(Target::Outside(label), |block| Target::Block(block as usize));
    let piece = |block: usize| {
        let code = graph.code(function, block);
        let label = code.first().filter(|first| first.head.op == Op::Label).map(|first| first.head.aux);
        let jump = code.last().copied().filter(|last| last.head.op.ends_block());
        let next = Target::Block(block + 1);
        let (exit, falls) = match jump {
            None => (Exit::Jump(next), true),
            Some(instr) if instr.head.op == Op::Goto => (Exit::Jump(target(instr.head.aux)), false),
            Some(instr) if instr.head.op.has_target() => {
                (Exit::Branch { instr, taken: target(instr.head.aux), otherwise: next }, true)
            }
            Some(instr) => (Exit::Stop(instr), false),
        };
        Piece {
            label,
            body: &code[usize::from(label.is_some())..code.len() - usize::from(jump.is_some())],
            exit,
            falls,
        }
    };
    (0..graph.blocks.len())
        .map(piece)
        .chain([Piece { label: None, body: &[], exit: Exit::End, falls: false }])
        .collect()
}

/// Points every jump past the blocks that do nothing but jump on.
fn thread(pieces: &mut [Piece]) {
    let mut resolved: Vec<Option<Target>> = vec![None; pieces.len()];
    for first in 0..pieces.len() {
        let (mut path, mut at) = (Vec::new(), Target::Block(first));
        while let Target::Block(block) = at {
            if let Some(known) = resolved[block] {
                at = known;
                break;
            }
            // Marking it first makes a loop of empty blocks resolve to one of its own.
            resolved[block] = Some(at);
            let Exit::Jump(next) = pieces[block].exit else { break };
            if !pieces[block].body.is_empty() {
                break;
            }
            // Only the end of the function can follow an empty block and have no label; it takes this one's.
            if let Target::Block(next) = next
                && pieces[next].label.is_none()
            {
                pieces[next].label = pieces[block].label.take();
            }
            path.push(block);
            at = next;
        }
        path.into_iter().for_each(|block| resolved[block] = Some(at));
    }
    let resolve = |target| if let Target::Block(block) = target { resolved[block].unwrap_or(target) } else { target };
    for block in 0..pieces.len() {
        pieces[block].exit = match pieces[block].exit {
            Exit::Branch { instr, taken, otherwise } if resolve(taken) != resolve(otherwise) => {
                Exit::Branch { instr, taken: resolve(taken), otherwise: resolve(otherwise) }
            }
            Exit::Jump(target) | Exit::Branch { taken: target, .. } => match resolve(target) {
                Target::Block(last)
                    if !pieces[block].falls
                        && pieces[last].body.is_empty()
                        && matches!(pieces[last].exit, Exit::Stop(_)) =>
                {
                    pieces[last].exit
                }
                target => Exit::Jump(target),
            },
            exit => exit,
        };
    }
}

/// Blocks joined into runs, each of which falls into the next.
struct Chains {
    next: Vec<Option<usize>>,
    has_previous: Vec<bool>,
    /// For the first and the last block of a chain, the other one.
    other_end: Vec<usize>,
}

impl Chains {
    fn join(&mut self, from: usize, to: usize, may_close: bool) {
        let (first, last) = (self.other_end[from], self.other_end[to]);
        // The entry comes first and the end last, so one chain can hold both only if it holds everything.
        let closes = first == 0 && last == self.next.len() - 1;
        if self.next[from].is_none() && !self.has_previous[to] && to != 0 && first != to && (may_close || !closes) {
            (self.next[from], self.has_previous[to]) = (Some(to), true);
            (self.other_end[first], self.other_end[last]) = (last, first);
        }
    }
}

fn layout(pieces: &[Piece], dialect: Dialect) -> Vec<usize> {
    let (count, end) = (pieces.len(), pieces.len() - 1);
    let (mut predecessors, mut pending) = (vec![0; count], vec![0]);
    while let Some(block) = pending.pop() {
        predecessors[block] += 1;
        if predecessors[block] == 1 {
            pending.extend(pieces[block].successors());
        }
    }
    let reached: Vec<usize> = (0..count).filter(|&block| predecessors[block] > 0 || block == end).collect();
    let mut chains =
        Chains { next: vec![None; count], has_previous: vec![false; count], other_end: (0..count).collect() };
    for pair in reached.windows(2) {
        let keeps_falling = match pieces[pair[0]].exit {
            Exit::Jump(target) => target == Target::Block(pair[1]),
            Exit::Branch { .. } => {
                !dialect.two_way_branches && pieces[pair[0]].successors().any(|next| next == pair[1])
            }
            _ => false,
        };
        if keeps_falling {
            chains.join(pair[0], pair[1], true);
        }
    }
    // Backwards, so that the jump which closes a loop is the one that goes.
    for &block in reached.iter().rev() {
        if let Exit::Jump(Target::Block(target)) = pieces[block].exit
            && (dialect.two_way_branches || predecessors[target] == 1)
        {
            chains.join(block, target, false);
        }
    }
    let mut firsts: Vec<usize> = reached.into_iter().filter(|&block| !chains.has_previous[block]).collect();
    firsts.sort_by_key(|&first| chains.other_end[first] == end);
    firsts.into_iter().flat_map(|first| std::iter::successors(Some(first), |&block| chains.next[block])).collect()
}

pub(crate) fn tidy_jumps(function: &Function, dialect: Dialect) -> Function {
    let graph = FlowGraph::new(function);
    let mut pieces = pieces(function, &graph);
    thread(&mut pieces);
    let order = layout(&pieces, dialect);
    let mut out = function.emptied();
    let label_of = |target| match target {
        Target::Block(block) => pieces[block].label.expect("a block that nothing falls into has a label"),
        Target::Outside(label) => label,
    };
    let mark = |out: &mut Function, op, label| {
        out.push(Head::new(op, Ty::VOID).with_aux(label), Var::NONE, &[], Instr::GENERATED)
    };
    for (place, &block) in order.iter().enumerate() {
        let (piece, next) = (&pieces[block], order.get(place + 1).map(|&next| Target::Block(next)));
        piece.label.into_iter().for_each(|label| mark(&mut out, Op::Label, label));
        piece.body.iter().for_each(|instr| out.push_from(function, instr));
        match piece.exit {
            Exit::Jump(target) if Some(target) != next => mark(&mut out, Op::Goto, label_of(target)),
            Exit::Branch { mut instr, mut taken, mut otherwise } => {
                if Some(taken) == next && !dialect.two_way_branches {
                    (taken, otherwise) = (otherwise, taken);
                    instr.head.op = instr.head.op.negated_branch();
                }
                instr.head.aux = label_of(taken);
                out.push_from(function, &instr);
                if Some(otherwise) != next || dialect.two_way_branches {
                    mark(&mut out, Op::Goto, label_of(otherwise));
                }
            }
            Exit::Stop(instr) => {
                let is_needless =
                    dialect.two_way_branches && function.operands(&instr).is_empty() && place + 2 == order.len();
                if !is_needless {
                    out.push_from(function, &instr);
                }
            }
            Exit::Jump(_) | Exit::End => {}
        }
    }
    let mut is_used = vec![false; function.frame.symbols.len()];
    let targets = out.code.iter().filter(|instr| instr.head.op.has_target()).map(|instr| instr.head.aux);
    targets.for_each(|label| is_used[label as usize] = true);
    pieces[0].label.into_iter().for_each(|entry| is_used[entry as usize] = true);
    out.code.retain(|instr| instr.head.op != Op::Label || is_used[instr.head.aux as usize]);
    out
}
