//! Checks Bril's records, and turns them into a program.

use std::sync::Arc;

use dagopt_core::{
    Diagnostic, Dialect, Frame, Function, Head, Message, Notation, Op, Operand, Program, Span, Ty, Value, Var, literal,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BASES, CHAR, Definition, GENERIC, Instruction, Literal, OPERATORS, Type, Types};
use crate::say;

type Checked<T> = Result<T, Diagnostic>;

/// How deeply pointer types may nest.
const MOST_POINTERS: usize = 100;

impl Types {
    fn intern(&mut self, ty: &Type, span: Span) -> Checked<Ty> {
        let base = BASES.iter().find(|(name, _)| *name == ty.base);
        let base = base.ok_or_else(|| Diagnostic::at(span, say::unsupported_type(&ty.base)))?;
        if ty.pointers == 0 {
            return Ok(base.1);
        }
        let index = self.0.iter().position(|known| known == ty).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push(ty.clone());
        }
        let listed = if ty.pointers <= MOST_POINTERS { Ty::listed(index) } else { None };
        listed.ok_or_else(|| Diagnostic::at(span, say::too_many_pointer_types()))
    }
}

struct Lowering<'a> {
    signatures: &'a FxHashMap<&'a str, &'a Definition>,
    types: &'a mut Types,
    frame: Frame,
    function: Function,
    labels: FxHashSet<&'a str>,
}

fn constant(literal: &Literal, ty: Ty) -> Option<Value> {
    match (literal, ty) {
        (Literal::Bool(value), Ty::BOOL) => Some(Value::of(ty, (*value).into())),
        (Literal::Char(c), CHAR) => Some(Value::of(ty, u32::from(*c).into())),
        (Literal::Number(text), Ty::I64 | Ty::F64) => literal::parse_signed(ty, text).ok().filter(Value::is_finite),
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    fn declare(&mut self, name: &str, ty: &Type, span: Span) -> Checked<Var> {
        let (var, ty) = (Var(self.frame.names.intern(name)), self.types.intern(ty, span)?);
        if var.index() == self.frame.types.len() {
            self.frame.types.push(ty);
        }
        if self.frame.types[var.index()] != ty {
            return Err(Diagnostic::at(span, say::two_types(name)).with_help(say::use_two_variables()));
        }
        Ok(var)
    }

    fn variable(&self, name: &str, span: Span) -> Checked<Var> {
        self.frame.names.find(name).map(Var).ok_or_else(|| Diagnostic::at(span, say::untyped(name)))
    }

    fn label(&mut self, name: &str, span: Span) -> Checked<u32> {
        if !self.labels.contains(name) {
            return Err(Diagnostic::at(span, say::no_such_label(name)));
        }
        Ok(self.frame.symbols.intern(name))
    }

    fn definition(mut self, definition: &'a Definition) -> Checked<Function> {
        self.frame.name = definition.name.clone();
        self.frame.returns =
            definition.returns.as_ref().map(|ty| self.types.intern(ty, definition.span)).transpose()?;
        for (name, ty) in &definition.parameters {
            let parameter = self.declare(name, ty, definition.span)?;
            self.frame.parameters.push(parameter);
        }
        for instruction in &definition.body {
            if let Some((name, Some(ty))) = &instruction.dest {
                self.declare(name, ty, instruction.span)?;
            } else if instruction.op.is_empty() && !self.labels.insert(&instruction.labels[0]) {
                return Err(Diagnostic::at(instruction.span, say::label_twice()));
            }
        }
        for instruction in &definition.body {
            self.instruction(instruction)?;
            self.frame.statements.push(instruction.span);
        }
        self.function.frame = Arc::new(self.frame);
        Ok(self.function)
    }

    fn push(&mut self, head: Head, dest: Var, operands: &[Operand]) {
        self.function.push(head, dest, operands, self.frame.statements.len() as u32);
    }

    fn instruction(&mut self, instruction: &Instruction) -> Checked<()> {
        let Instruction { op: name, args, labels, funcs, span, .. } = instruction;
        let fault = |message: Message| Err(Diagnostic::at(*span, message));
        let dest = instruction.dest.as_ref().map_or(Ok(Var::NONE), |(name, _)| self.variable(name, *span))?;
        let ty = dest.some().map_or(Ty::VOID, |dest| self.frame.types[dest.index()]);
        let vars = args.iter().map(|name| self.variable(name, *span)).collect::<Checked<Vec<Var>>>()?;
        let given: Vec<Ty> = vars.iter().map(|var| self.frame.types[var.index()]).collect();
        let is_pointer = |ty: Ty| ty.list_index().is_some();
        let typed = OPERATORS.iter().find(|row| row.0 == name);
        let op = match (name.as_str(), typed, GENERIC.iter().find(|row| row.0 == name)) {
            ("", ..) => Op::Label,
            ("br", ..) => Op::If(None),
            ("const", ..) => {
                let Some(value) = instruction.value.as_ref().and_then(|literal| constant(literal, ty)) else {
                    return fault(say::constant_misfit());
                };
                let value = self.function.constant(ty, value);
                self.push(Head::new(Op::Copy, ty), dest, &[value]);
                return Ok(());
            }
            (_, Some(row), _) => row.1,
            (_, _, Some(row)) => row.1,
            _ => {
                return fault(say::unsupported_operation(name));
            }
        };
        let mut head = Head::new(op, ty);
        let is_well_typed = match (op, typed, given.as_slice()) {
            (Op::Nop | Op::Label | Op::Goto, _, []) | (Op::Write, ..) | (Op::If(_), _, [Ty::BOOL]) => ty == Ty::VOID,
            (_, Some(&(_, _, operand, result)), _) => {
                if matches!(op, Op::Compare(_) | Op::ZeroExtend | Op::Reinterpret) {
                    head.aux = operand.code();
                }
                op != Op::Nop && ty == result && given == vec![operand; 1 + usize::from(op.is_infix())]
            }
            (Op::Copy, _, &[source]) => source == ty,
            (Op::Return, ..) => ty == Ty::VOID && given == Vec::from_iter(self.frame.returns),
            (Op::Alloc, _, [Ty::I64]) => is_pointer(ty),
            (Op::Offset, _, &[pointer, Ty::I64]) => is_pointer(pointer) && ty == pointer,
            (Op::Load, _, &[pointer]) => is_pointer(pointer) && ty != Ty::VOID,
            (Op::Free, _, &[pointer]) | (Op::Store, _, &[pointer, _]) => is_pointer(pointer) && ty == Ty::VOID,
            (Op::Call, ..) if funcs.len() == 1 => {
                let Some(callee) = self.signatures.get(funcs[0].as_str()) else {
                    return fault(say::no_such_function(&funcs[0]));
                };
                head.aux = self.frame.symbols.intern(&funcs[0]);
                let wanted = callee
                    .parameters
                    .iter()
                    .map(|(_, ty)| self.types.intern(ty, callee.span))
                    .collect::<Checked<Vec<Ty>>>()?;
                let returns = callee.returns.as_ref().map(|ty| self.types.intern(ty, callee.span)).transpose()?;
                wanted == given && (ty == Ty::VOID || returns == Some(ty))
            }
            _ => false,
        };
        let label_count = if let Op::If(_) = op { 2 } else { usize::from(matches!(op, Op::Goto | Op::Label)) };
        if !is_well_typed || labels.len() != label_count {
            return fault(say::wrong_signature(name));
        }
        if let Some(label) = labels.first() {
            head.aux = self.label(label, *span)?;
        }
        self.push(head, dest, &vars.into_iter().map(Operand::from).collect::<Vec<_>>());
        if let Some(otherwise) = labels.get(1) {
            let head = Head::new(Op::Goto, Ty::VOID).with_aux(self.label(otherwise, *span)?);
            self.push(head, Var::NONE, &[]);
        }
        Ok(())
    }
}

pub(super) fn lower(definitions: &[Definition], source: &Arc<String>, notation: Notation) -> Checked<Program> {
    let (mut signatures, mut types) = (FxHashMap::default(), Types::default());
    for definition in definitions {
        if signatures.insert(definition.name.as_str(), definition).is_some() {
            return Err(Diagnostic::at(definition.span, say::function_twice()));
        }
    }
    let lower_one = |definition| {
        let (frame, function, labels) = Default::default();
        Lowering { signatures: &signatures, types: &mut types, frame, function, labels }.definition(definition)
    };
    let functions = definitions.iter().map(lower_one).collect::<Checked<_>>()?;
    let dialect = Dialect {
        immediates: false,
        largest_integer: 1 << f64::MANTISSA_DIGITS,
        division_traps: true,
        has_negation: false,
        bare_calls: false,
        two_way_branches: true,
        ..Dialect::plain(Ty::I64)
    };
    Ok(Program { extra: Some(Arc::new(types)), ..Program::new(functions, notation, dialect, source) })
}
