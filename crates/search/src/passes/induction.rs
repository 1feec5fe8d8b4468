//! Strength reduction. A loop counts with `s = 4*i` instead of `i`, if it needs `i` only for that product and for tests.
//!
//! Setting `s` up takes instructions, so the result stands only if [`is_no_longer`] once it has been tidied.

use std::collections::BTreeMap;

use dagopt_core::{Dialect, FlowGraph, Function, Head, Instr, Op, Operand, Role, Ty, Value, Var, Walker};

use super::editor::Editor;
use super::nest::{Changes, Nest, Region};

/// The largest factor or step, which keeps their products within a word.
const LARGEST: i64 = 1 << 31;

fn integer(function: &Function, operand: Operand) -> Option<i64> {
    function.value(operand)?.to_i64().filter(|n| (-LARGEST..LARGEST).contains(n))
}

/// The variable and the constant of a plain operation on one of each, of which the constant may come first if it commutes.
fn with_constant(function: &Function, instr: &Instr) -> Option<(Var, i64)> {
    let (&[a, b], true) = (function.operands(instr), instr.head.is_plain() && !instr.head.ty.is_float()) else {
        return None;
    };
    let (a, b) = if a.var().is_none() && instr.head.op.mirrored() == Some(instr.head.op) { (b, a) } else { (a, b) };
    a.var().zip(integer(function, b))
}

/// The variable that an instruction multiplies by a constant above one, and that constant.
pub(super) fn scaling(function: &Function, instr: &Instr) -> Option<(Var, i64)> {
    let scaling = match (instr.head.op, function.operands(instr)) {
        (Op::Add, &[a, b]) if a == b && instr.head.is_plain() && !instr.head.ty.is_float() => (a.var()?, 2),
        (Op::Mul, _) => with_constant(function, instr)?,
        _ => return None,
    };
    Some(scaling).filter(|&(var, factor)| factor > 1 && var != instr.dest)
}

/// Whether an instruction adds a constant to its own variable, or subtracts one; and that constant.
fn step(function: &Function, instr: &Instr) -> Option<i64> {
    let (var, step) = with_constant(function, instr)?;
    (var == instr.dest && matches!(instr.head.op, Op::Add | Op::Sub)).then_some(step)
}

fn is_test(instr: &Instr) -> bool {
    matches!(instr.head.op, Op::If(_) | Op::IfFalse(_))
}

/// Whether anything may read `var` once the loop has ended.
fn is_live_after(walker: &mut Walker, graph: &FlowGraph, region: &Region, var: Var, role: Role) -> bool {
    let is_live_in = walker.live_in(var);
    region.blocks.iter().map(|&block| &graph.blocks[block]).any(|block| {
        let mut successors = block.successors.iter().map(|&next| next as usize);
        block.exits && role.is(Role::RESULT) || successors.any(|next| !region.contains(next) && is_live_in(next))
    })
}

/// The induction variables that the loop can do without, each with the factor of its product.
fn needless(
    function: &Function,
    graph: &FlowGraph,
    region: &Region,
    walker: &mut Walker,
    dialect: Dialect,
) -> BTreeMap<Var, i64> {
    let code = || region.indices(graph).map(|index| &function.code[index]);
    let changes = Changes::new(function, region.indices(graph));
    let mut factors: BTreeMap<Var, i64> = code().filter_map(|instr| scaling(function, instr)).collect();
    factors.retain(|&var, _| {
        changes.assignments.contains_key(&var)
            && !changes.exposes(function, var)
            && !is_live_after(walker, graph, region, var, function.role(var))
    });
    loop {
        let allows = |instr: &Instr, var: Var, factor: i64| match is_test(instr) {
            // A product that wraps does not keep the order of numbers.
            true => {
                dialect.ty == Ty::REAL
                    && function
                        .reads(instr)
                        .all(|other| factors.get(&other) == Some(&factor) || changes.keeps(function, other))
            }
            false => step(function, instr).is_some() || scaling(function, instr) == Some((var, factor)),
        };
        let mentions =
            code().flat_map(|instr| function.reads(instr).chain(instr.dest.some()).map(move |var| (instr, var)));
        let mut needed =
            mentions.filter(|&(instr, var)| factors.get(&var).is_some_and(|&factor| !allows(instr, var, factor)));
        let Some((_, var)) = needed.next() else { return factors };
        factors.remove(&var);
    }
}

/// The function with the induction variables of one loop replaced: the one after the first `skipped` that have any,
/// and a place to set them up.
pub(crate) fn reduce_strength(function: &Function, dialect: Dialect, skipped: usize) -> Option<Function> {
    let graph = dialect.immediates.then(|| FlowGraph::new(function))?;
    let nest = Nest::new(function, &graph);
    let (mut walker, ty) = (Walker::new(function, &graph), dialect.ty);
    let mut reducible = nest.loops.iter().filter_map(|region| {
        let factors = needless(function, &graph, region, &mut walker, dialect);
        let mut editor = Editor::new(function, &graph);
        let preheader = if factors.is_empty() { None } else { region.preheader(&graph, &mut editor, dialect) };
        Some((region, factors, preheader?, editor))
    });
    let (region, factors, preheader, mut editor) = reducible.nth(skipped)?;
    let mut multiples = BTreeMap::<(u32, i64), Var>::new();
    let mut scaled = |editor: &mut Editor, operand: Operand, factor: i64| {
        *multiples.entry((operand.into(), factor)).or_insert_with(|| {
            let (new, factor) = (
                editor.function.to_mut().add_variable(ty),
                editor.function.to_mut().constant(ty, Value::of(ty, factor)),
            );
            editor.insert(preheader, Head::new(Op::Mul, ty), new, &[factor, operand], Instr::GENERATED);
            new
        })
    };
    for (index, instr) in region.indices(&graph).map(|index| (index, &function.code[index])) {
        let Some((var, factor)) = function.reads(instr).find_map(|var| Some((var, *factors.get(&var)?))) else {
            continue;
        };
        let counter = scaled(&mut editor, var.into(), factor);
        if is_test(instr) {
            let operands: Vec<Operand> =
                function.operands(instr).iter().map(|&operand| scaled(&mut editor, operand, factor).into()).collect();
            editor.function.to_mut().set_operands(index, &operands);
        } else if let Some(step) = step(function, instr) {
            let step = editor.function.to_mut().constant(ty, Value::of(ty, step * factor));
            editor.replace(index, instr.head.op, counter, &[counter.into(), step]);
        } else {
            editor.replace(index, Op::Copy, instr.dest, &[counter.into()]);
        }
    }
    editor.finish()
}

/// Whether no path through `new` has more instructions than the same path through `old`. Both must have the same
/// branches in the same order.
pub(crate) fn is_no_longer(new: &Function, old: &Function) -> bool {
    // From the start, or from one way out of a branch: the instructions up to the next branch, and which that is.
    let legs = |function: &Function| {
        let (graph, code) = (FlowGraph::new(function), &function.code);
        let tests: Vec<usize> = (0..code.len()).filter(|&index| is_test(&code[index])).collect();
        let target = |jump: usize| {
            graph.labelled(code[jump].head.aux).map_or(code.len(), |block| graph.blocks[block as usize].code.start)
        };
        let follow = |mut at: usize| {
            let mut length = 0;
            while let Some(instr) = code.get(at).filter(|instr| !is_test(instr) && length <= code.len() as i64) {
                length += i64::from(instr.head.op != Op::Label);
                at = if instr.head.op == Op::Goto {
                    target(at)
                } else if instr.head.op.ends_block() {
                    code.len()
                } else {
                    at + 1
                };
            }
            (length, tests.binary_search(&at).ok())
        };
        [0].into_iter().chain(tests.iter().flat_map(|&test| [target(test), test + 1])).map(follow).collect::<Vec<_>>()
    };
    let (new, old) = (legs(new), legs(old));
    if !new.iter().map(|leg| leg.1).eq(old.iter().map(|leg| leg.1)) {
        return false;
    }
    // The most that a path has gained when it reaches each leg, by Bellman and Ford's method.
    let mut gains: Vec<Option<i64>> = (0..new.len()).map(|leg| (leg == 0).then_some(0)).collect();
    (0..=new.len()).any(|_| {
        let before = gains.clone();
        for (leg, (new, old)) in new.iter().zip(&old).enumerate() {
            let gain = gains[leg].map(|gain| gain + new.0 - old.0);
            new.1
                .into_iter()
                .flat_map(|test| [2 * test + 1, 2 * test + 2])
                .for_each(|next| gains[next] = gains[next].max(gain));
        }
        gains == before
    }) && (0..new.len())
        .all(|leg| new[leg].1.is_some() || gains[leg].is_none_or(|gain| gain + new[leg].0 <= old[leg].0))
}
