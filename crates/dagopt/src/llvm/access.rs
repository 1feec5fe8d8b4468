//! What the simplest opaque instructions do, for those who must know more of a function than the optimizer does.

use super::arithmetic::read_flags;
use super::intrinsics::{skip_promises, stem};
use super::lex::{COMMA, LOCAL, Lexer, Token};
use super::types::{Argument, Type, read_argument, read_type};
use super::{Body, FUSED, Module};
use crate::ir::{Function, Instr, Math, Op, Relation, Var};
use crate::number::{Ty, Value};

#[derive(Clone)]
pub(crate) enum Term {
    Variable(Var),
    Constant(Value),
}

pub(crate) enum Access {
    Return(Option<(Ty, Term)>),
    /// A pointer, plus an index times this many bytes.
    Offset(Var, (Ty, Term), i64),
    Load(Var, Ty),
    Store(Var, (Ty, Term)),
    Compare(Relation, [(Ty, Term); 2]),
}

/// The predicates of `fcmp` that treat NaN as the operators of C do.
const PREDICATES: [(&str, Relation); 6] = {
    use Relation::*;
    [("oeq", Eq), ("une", Ne), ("olt", Lt), ("ole", Le), ("ogt", Gt), ("oge", Ge)]
};

impl Module {
    /// How many functions the text defines beyond those of the program.
    pub(crate) fn skipped(&self) -> usize {
        self.skipped
    }

    /// Whether a function has vectors or a phi, or may flush subnormal numbers without being fast.
    pub(crate) fn is_unusual(&self, index: usize, function: &Function) -> bool {
        let body: &Body = &self.bodies[index];
        let is_kept = |instr: &Instr| instr.head.is_kept() && instr.head.aux != FUSED;
        !body.lanes.is_empty() || body.statements.iter().any(|statement| statement.kind == super::Kind::Leading) || function.code.iter().any(is_kept)
    }

    /// Whether a parameter is `noalias`.
    pub(crate) fn is_unaliased(&self, index: usize, parameter: Var) -> bool {
        self.bodies[index].unaliased.contains(&parameter)
    }

    /// What an opaque instruction does, as it was read.
    pub(crate) fn access(&self, index: usize, function: &Function, instr: &Instr, source: &str) -> Option<Access> {
        let lexer = &mut Lexer::new(&source[self.bodies[index].statements[instr.head.aux as usize].text.range()]);
        let local = |name: &str| function.frame.names.find(name).map(Var);
        let term = |lexer: &mut Lexer, of: Type| match read_argument(lexer, of).ok()?.filter(|_| of.lanes == 0)? {
            Argument::Local(name, _) => Some((of.ty, Term::Variable(local(name)?))),
            Argument::Constant(value) => Some((of.ty, Term::Constant(value))),
        };
        let typed = |lexer: &mut Lexer| read_type(lexer).and_then(|of| term(lexer, of));
        let pointer = |lexer: &mut Lexer| {
            let name = (lexer.eat(COMMA) && lexer.eat_word("ptr")).then(|| lexer.name())?;
            lexer.eat(LOCAL).then(|| local(name))?
        };
        let opcode = lexer.word();
        read_flags(lexer, true);
        while ["inbounds", "nuw", "nusw"].iter().any(|word| lexer.eat_word(word)) {}
        skip_promises(lexer);
        Some(match opcode {
            "ret" if lexer.word() == "void" => Access::Return(None),
            "ret" => Access::Return(Some(typed(lexer)?)),
            "load" => {
                let of = read_type(lexer).filter(|of| of.lanes == 0)?;
                Access::Load(pointer(lexer)?, of.ty)
            }
            "store" => {
                let value = typed(lexer)?;
                Access::Store(pointer(lexer)?, value)
            }
            "getelementptr" => {
                let bytes = read_type(lexer).filter(|of| of.lanes == 0)?.ty.bytes()?;
                let (base, index) = (pointer(lexer)?, lexer.eat(COMMA).then(|| typed(lexer))??);
                (!lexer.eat(COMMA) || lexer.token == Token::Sigil(b'!')).then_some(Access::Offset(base, index, bytes))?
            }
            "fcmp" => {
                let relation = PREDICATES.iter().find(|row| lexer.eat_word(row.0))?.1;
                let of = read_type(lexer)?;
                Access::Compare(relation, [term(lexer, of)?, lexer.eat(COMMA).then(|| term(lexer, of))??])
            }
            _ => return None,
        })
    }
}

/// What an intrinsic computes: a function, or for the extremes of integers the relation that prefers the first.
pub(crate) fn intrinsic(name: &str) -> Option<Op> {
    Some(match stem(name) {
        "smax" => Op::Compare(Relation::Gt),
        "smin" => Op::Compare(Relation::Lt),
        "umax" => Op::Compare(Relation::UnsignedGt),
        "umin" => Op::Compare(Relation::UnsignedLt),
        "maxnum" => Op::Math(Math::Max),
        "minnum" => Op::Math(Math::Min),
        "pow" => Op::Pow,
        "maximum" | "minimum" => return None,
        name => Op::Math(Math::named(name)?),
    })
}

/// Whether an integer instruction has this flag, such as `nsw`.
pub(crate) fn promises(instr: &Instr, flag: &str) -> bool {
    let bit = super::arithmetic::INTEGER_FLAGS.iter().position(|&name| name == flag);
    instr.head.operand_ty().is_int() && bit.is_some_and(|bit| instr.head.flags.0 >> bit & 1 == 1)
}
