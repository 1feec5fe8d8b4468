//! Answers those who must know more of a module than the optimizer does.

use std::borrow::Cow;

use dagopt_core::{
    Access, Attribute, Attributes, Bearer, EmitOptions, Extra, Function, Instr, Math, Op, Program, Relation, Target,
    Term, Var, Weight,
};

use super::arithmetic::read_flags;
use super::intrinsics::{skip_promises, stem};
use super::lex::{COMMA, LOCAL, Lexer, Token};
use super::phis::with_phis;
use super::types::{Argument, Type, read_argument, read_type};
use super::write::listing;
use super::{Body, FUSED, Kind, Module, attributes, lanes};

/// The predicates of `fcmp` that treat NaN as the operators of C do.
const PREDICATES: [(&str, Relation); 6] = {
    use Relation::*;
    [("oeq", Eq), ("une", Ne), ("olt", Lt), ("ole", Le), ("ogt", Gt), ("oge", Ge)]
};

impl Extra for Module {
    fn write(&self, program: &Program, options: &EmitOptions) -> Option<String> {
        matches!(options.target, Target::Same | Target::Llvm).then(|| super::write::write(program, self, options.jobs))
    }

    fn takes(&self, function: usize, new: &Function) -> bool {
        let body = &self.bodies[function];
        body.is_improved_by(new) && lanes::infer(new, body).is_some()
    }

    fn shown(&self, program: &Program) -> Option<Program> {
        let mut source = Cow::Borrowed(program.source.as_str());
        let shown = |(function, body): (&Function, &Body)| {
            let phis = with_phis(function, body, &program.source);
            if body.is_improved_by(function) { listing(&phis, body, &program.source, source.to_mut()) } else { phis }
        };
        let shown = program.with_functions(program.functions.iter().zip(&self.bodies).map(shown).collect());
        Some(if let Cow::Owned(longer) = source { Program { source: longer.into(), ..shown } } else { shown })
    }

    fn hides_functions(&self) -> bool {
        self.skipped > 0
    }

    /// It has vectors or a phi, or may flush subnormal numbers without being fast.
    fn is_unusual(&self, program: &Program, function: usize) -> bool {
        let (body, is_kept) = (&self.bodies[function], |instr: &Instr| instr.head.is_kept() && instr.head.aux != FUSED);
        let has_phi = body.statements.iter().any(|statement| statement.kind() == Kind::Leading);
        !body.lanes.is_empty() || has_phi || program.functions[function].code.iter().any(is_kept)
    }

    fn is_unaliased(&self, function: usize, parameter: Var) -> bool {
        self.bodies[function].unaliased.contains(&parameter)
    }

    fn access(&self, program: &Program, function: usize, opaque: &Instr) -> Option<Access> {
        let (body, function) = (&self.bodies[function], &program.functions[function]);
        let lexer = &mut Lexer::new(&program.source[body.text(function, opaque.head.aux)]);
        // The optimizer may have given it other operands than its text names.
        let local = |name: &str| {
            let references = body.references_of(opaque.head.aux).iter().filter(|reference| reference.is_operand);
            let mut operands = references.zip(function.operands(opaque));
            operands.find(|(reference, _)| function.name(reference.var) == name).map(|(_, &operand)| operand)
        };
        let term = |lexer: &mut Lexer, of: Type| match read_argument(lexer, of).ok()?? {
            _ if of.lanes != 0 => None,
            Argument::Local(name, _) => {
                let operand = local(name)?;
                let constant = function.value(operand).cloned().map(Term::Constant);
                Some((of.ty, operand.var().map(Term::Variable).or(constant)?))
            }
            Argument::Constant(value) => Some((of.ty, Term::Constant(value))),
        };
        let typed = |lexer: &mut Lexer| read_type(lexer).and_then(|of| term(lexer, of));
        let pointer = |lexer: &mut Lexer| {
            let name = (lexer.eat(COMMA) && lexer.eat_word("ptr")).then(|| lexer.name())?;
            lexer.eat(LOCAL).then(|| local(name)?.var())?
        };
        let opcode = lexer.word();
        let flags = read_flags(lexer, true);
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
                (!lexer.eat(COMMA) || lexer.token == Token::Sigil(b'!'))
                    .then_some(Access::Offset(base, index, bytes))?
            }
            "fcmp" => {
                let relation = PREDICATES.iter().find(|row| lexer.eat_word(row.0))?.1;
                let of = read_type(lexer)?;
                Access::Compare(relation, flags, [term(lexer, of)?, lexer.eat(COMMA).then(|| term(lexer, of))??])
            }
            _ => return None,
        })
    }

    fn attributes(&self, program: &Program, function: usize, bearer: Bearer) -> Attributes {
        let (body, function, source) = (&self.bodies[function], &program.functions[function], program.source.as_str());
        let text = match bearer {
            Bearer::Function => body.attributes.range(),
            Bearer::Result => body.result.range(),
            Bearer::Parameter(place) => body.parameters[place].range(),
            Bearer::Instruction(instr) if instr.head.op == Op::Opaque && self.has_unusual_layout => {
                let layout = Attribute { text: "target datalayout".into(), weight: Weight::Unknown };
                return Attributes { others: vec![layout], ..Attributes::default() };
            }
            Bearer::Instruction(instr) if instr.head.op == Op::Opaque => body.text(function, instr.head.aux),
            // New code is written without the attributes of calls.
            Bearer::Instruction(instr) => {
                let call = function
                    .span(instr)
                    .filter(|span| source[span.range()].contains("@llvm.") && !body.is_improved_by(function));
                return call.map_or_else(Attributes::default, |span| {
                    attributes::of_call(&source[span.range()], source, &self.groups)
                });
            }
        };
        attributes::read(&source[text], source, &self.groups)
    }

    fn intrinsic(&self, name: &str) -> Option<Op> {
        Some(match stem(name) {
            "smax" => Op::Compare(Relation::Gt),
            "smin" => Op::Compare(Relation::Lt),
            "umax" => Op::Compare(Relation::UnsignedGt),
            "umin" => Op::Compare(Relation::UnsignedLt),
            "maxnum" => Op::Math(Math::Fmax),
            "minnum" => Op::Math(Math::Fmin),
            "pow" => Op::Pow,
            "maximum" => Op::Math(Math::Maximum),
            "minimum" => Op::Math(Math::Minimum),
            name => Op::Math(Math::named(name)?),
        })
    }

    fn promises(&self, instr: &Instr, flag: &str) -> bool {
        let bit = super::arithmetic::INTEGER_FLAGS.iter().position(|&name| name == flag);
        instr.head.operand_ty().is_int() && bit.is_some_and(|bit| instr.head.flags.0 >> bit & 1 == 1)
    }
}
