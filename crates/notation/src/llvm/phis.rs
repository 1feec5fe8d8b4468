//! Puts the phis, which the optimizer never sees, back into the code for those who read it.

use std::sync::Arc;

use dagopt_core::{Function, Head, Op, Operand, Role, Ty, Var};
use rustc_hash::FxHashMap;

use super::{Body, Kind};

/// The values that phis take from each block, by the block's name.
fn incoming(body: &Body, source: &str) -> FxHashMap<Var, Vec<Operand>> {
    let (mut incoming, mut first) = (FxHashMap::<Var, Vec<Operand>>::default(), 0);
    for statement in &body.statements {
        let references = &body.references[first..statement.references_end as usize];
        if statement.kind() == Kind::Leading {
            for pair in references.windows(2) {
                if source[..pair[0].span.start as usize].trim_end_matches('%').trim_end().ends_with('[') {
                    incoming.entry(pair[1].var).or_default().push(pair[0].var.into());
                }
            }
        }
        first = statement.references_end as usize;
    }
    incoming
}

/// The function, only to be shown. A phi is an opaque instruction with no operands. What it reads is live only along
/// one edge, so that is a `nop`'s operand at the end of the block which the edge leaves.
pub(super) fn with_phis(function: &Function, body: &Body, source: &str) -> Function {
    let (mut out, incoming, mut block) = (function.emptied(), incoming(body, source), None);
    Arc::make_mut(&mut out.frame).roles.iter_mut().for_each(|role| role.set(Role::RESULT, false));
    for instr in &function.code {
        if instr.head.op == Op::OpaqueJump
            && let Some(values) = block.and_then(|name| incoming.get(&name))
        {
            out.push(Head::new(Op::Nop, Ty::VOID), Var::NONE, values, instr.statement);
        }
        out.push_from(function, instr);
        if instr.head.op == Op::Label {
            block = function.frame.names.find(function.symbol(instr.head.aux)).map(Var);
            for index in body.blocks[instr.head.aux as usize].statements.clone() {
                let statement = body.statements[index as usize];
                if statement.kind() == Kind::Leading {
                    out.push(Head::new(Op::Opaque, Ty::VOID).with_aux(index), body.dest(index), &[], index);
                }
            }
        }
    }
    out
}
