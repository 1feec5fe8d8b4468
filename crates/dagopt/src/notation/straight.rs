//! A function of LLVM IR or Bril that has no branch, as three-address code in one arithmetic.
//!
//! A narrower integer is held sign-extended in that arithmetic, and a truth value is 0 or 1.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::integers::{Integers, Number};
use crate::error::{Diagnostic, Span};
use crate::ir::{Access, Draft, Flags, Function, Instr, Math, Op, Operand, Term, Var};
use crate::number::{Ty, Value};
use crate::{Arith, Error, ParseOptions, Program};

type Step<T> = Result<T, &'static str>;

const UNKNOWN: &str = "three-address code has nothing that does the same";

/// One function of a program as it was read.
pub(crate) struct Straight<'a> {
    program: &'a Program,
    index: usize,
    function: &'a Function,
    /// What the opaque instructions do, by their index.
    accesses: FxHashMap<usize, Access>,
}

/// How a function is translated.
pub(crate) struct Manner {
    pub arith: Arith,
    /// The names of the parameters.
    pub names: Vec<String>,
    /// Whether the run fails if a result is poison.
    pub models_poison: bool,
}

impl<'a> Straight<'a> {
    pub fn new(program: &'a Program, index: usize) -> Straight<'a> {
        let (function, module) = (&program.functions[index], program.extra.as_deref());
        let opaque =
            function.code.iter().enumerate().filter(|(_, instr)| matches!(instr.head.op, Op::Opaque | Op::OpaqueJump));
        let accesses = opaque.filter_map(|(at, instr)| Some((at, module?.access(program, index, instr)?)));
        Straight { program, index, function, accesses: accesses.collect() }
    }

    pub fn name(&self) -> &str {
        &self.function.frame.name
    }

    /// The types of its parameters, and of what it returns and accesses.
    pub fn types(&self) -> Vec<Ty> {
        let parameters = self.function.frame.parameters.iter().filter_map(|&var| self.function.type_of(var));
        let returned = self
            .accesses
            .values()
            .filter_map(|access| if let Access::Return(Some((ty, _))) = access { Some(*ty) } else { None });
        parameters.chain(returned).collect()
    }

    /// The types of all that it computes, reads and writes, but for indices.
    fn computed_types(&self) -> Vec<Ty> {
        let accessed = self.accesses.values().filter_map(|access| match access {
            Access::Load(_, ty) | Access::Store(_, (ty, _)) => Some(*ty),
            Access::Return(_) | Access::Offset(..) | Access::Compare(..) => None,
        });
        let computed = self.function.code.iter().flat_map(|instr| [instr.head.ty, instr.head.operand_ty()]);
        self.types()
            .into_iter()
            .chain(accessed)
            .chain(computed)
            .filter(|&ty| ty != Ty::BOOL && (ty.is_int() || ty.is_float()))
            .collect()
    }

    fn floats(&self) -> impl Iterator<Item = &Instr> {
        self.function
            .code
            .iter()
            .filter(|instr| instr.head.ty.is_float() && !matches!(instr.head.op, Op::Opaque | Op::Select | Op::Copy))
    }

    /// Whether it has float operations, and all of them obey the laws of real numbers.
    pub fn is_fast(&self) -> bool {
        self.floats().next().is_some() && self.floats().all(|instr| instr.head.flags.contains(Flags::FIELD))
    }

    /// Whether some float operation may give more than one result.
    pub fn is_loose(&self) -> bool {
        self.floats().any(|instr| instr.head.flags != Flags::NONE)
    }

    pub fn float_flags(&self) -> Vec<Flags> {
        let mut flags: Vec<Flags> = self.floats().map(|instr| instr.head.flags).collect();
        flags.sort_unstable_by_key(|flags| flags.0);
        flags.dedup();
        flags
    }

    /// The one arithmetic that holds the numbers of all these functions.
    pub fn arith(functions: &[&Straight]) -> Result<Arith, Error> {
        let types: Vec<Ty> = functions.iter().flat_map(|function| function.computed_types()).collect();
        match [Arith::I32, Arith::F32, Arith::F64].into_iter().find(|arith| types.iter().all(|&ty| ty == arith.ty())) {
            Some(arith) => Ok(arith),
            None if types.iter().all(|ty| ty.is_int()) => Ok(Arith::I64),
            None => Err(Error::new(format!("`{}` mixes floats with numbers of another type", functions[0].name()))),
        }
    }

    /// The names of its parameters, as three-address code and C can spell them.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for name in self.function.frame.parameters.iter().map(|&var| self.function.name(var)) {
            let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
                name.insert(0, 'x');
            }
            while names.contains(&name) || name.starts_with(PRINTED) {
                name.insert(0, 'x');
            }
            names.push(name);
        }
        names
    }

    pub fn translate(&self, manner: &Manner) -> Result<Program, Error> {
        let placed =
            |span: Option<Span>, cause: &str| Error::in_source(vec![Diagnostic::at(span, cause)], &self.program.source);
        if self.program.extra.as_ref().is_some_and(|extra| extra.is_unusual(self.program, self.index)) {
            return Err(Error::new(format!("`{}` has vectors, a phi or its own rules for floats", self.name())));
        }
        let options = ParseOptions::default().arith(manner.arith).live([format!("{PRINTED}*")]);
        let mut out = Translation {
            from: self,
            to: Integers::new(Draft::new(&options), manner.models_poison),
            values: FxHashMap::default(),
            pointers: FxHashMap::default(),
            arrays: FxHashMap::default(),
            prints: 0,
        };
        let mut inputs = Vec::new();
        for (&parameter, name) in self.function.frame.parameters.iter().zip(&manner.names) {
            let (var, ty) = (out.to.draft.variable(name), self.function.type_of(parameter).unwrap_or(Ty::OTHER));
            if ty.is_int() || ty.is_float() {
                out.values.insert(parameter, out.to.input(var.into(), ty));
                inputs.push(var);
            } else {
                out.pointers.insert(parameter, (parameter, var, None, 0));
            }
        }
        for (index, instr) in self.function.code.iter().enumerate() {
            out.instruction(index, instr).map_err(|cause| placed(self.function.span(instr), cause))?;
            out.to.draft.end_statement(self.function.span(instr).unwrap_or_default());
            if instr.head.op.ends_block() {
                break;
            }
        }
        let is_shared = |parameter: &Var| {
            self.program.extra.as_ref().is_some_and(|extra| !extra.is_unaliased(self.index, *parameter))
        };
        let shared: Vec<bool> = out.arrays.iter().filter(|array| is_shared(array.0)).map(|array| array.1.1).collect();
        if shared.len() > 1 && shared.contains(&true) {
            return Err(Error::new(format!("the arrays of `{}` may overlap", self.name()))
                .with_help("declare them `restrict` in C, or `noalias`"));
        }
        let mut program = out
            .to
            .draft
            .finish(&self.program.source, str::to_owned)
            .map_err(|faults| Error::in_source(faults, &self.program.source))?;
        let frame = Arc::make_mut(&mut program.functions[0].frame);
        (frame.interface.inputs, frame.interface.has_ordered_inputs) = (inputs, true);
        Ok(program)
    }
}

/// What Bril prints becomes results with this name and a number.
const PRINTED: &str = "printed";

/// The parameter that a pointer comes from, its array, a computed index with the bytes of each step, and more bytes.
type Pointer = (Var, Var, Option<(Number, i64)>, i64);

struct Translation<'a> {
    from: &'a Straight<'a>,
    to: Integers<'a>,
    values: FxHashMap<Var, Number>,
    pointers: FxHashMap<Var, Pointer>,
    /// For each parameter that is accessed, the type of its elements and whether any is written.
    arrays: FxHashMap<Var, (Ty, bool)>,
    prints: usize,
}

impl Translation<'_> {
    fn term(&mut self, (ty, term): &(Ty, Term)) -> Step<Number> {
        match term {
            Term::Variable(var) => self.values.get(var).copied().ok_or(UNKNOWN),
            Term::Constant(value) => self.to.constant(*ty, value).ok_or(UNKNOWN),
        }
    }

    fn operand(&mut self, operand: Operand) -> Step<Number> {
        let constant = operand.constant().map(|index| self.from.function.constants.get(index).clone());
        self.term(&match constant {
            Some((ty, value)) => (ty, Term::Constant(value)),
            None => (Ty::OTHER, Term::Variable(operand.var().ok_or(UNKNOWN)?)),
        })
    }

    /// The array and the index of an access.
    fn element(&mut self, pointer: Var, ty: Ty, is_written: bool) -> Step<[Operand; 2]> {
        let &(parameter, array, computed, bytes) = self.pointers.get(&pointer).ok_or(UNKNOWN)?;
        let (known, size) = (self.arrays.entry(parameter).or_insert((ty, false)), ty.bytes().ok_or(UNKNOWN)?);
        known.1 |= is_written;
        let is_own_type = ty == self.to.draft.ty || self.to.draft.ty == Ty::REAL;
        (known.0 == ty && is_own_type && bytes % size == 0 && computed.is_none_or(|index| index.1 == size))
            .then_some(())
            .ok_or(UNKNOWN)?;
        let offset = self.to.number(bytes / size);
        let index = computed.map(|(index, _)| self.to.defined(index));
        Ok([array.into(), index.map_or(offset, |index| self.to.apply(Op::Add, &[index, offset]))])
    }

    fn access(&mut self, access: &Access, dest: Var) -> Step<Option<Number>> {
        match access {
            Access::Return(value) => {
                let value =
                    value.as_ref().map(|value| self.term(value)).transpose()?.map(|value| self.to.defined(value));
                value.into_iter().for_each(|value| self.to.draft.effect(Op::Return, 0, &[value]));
            }
            Access::Offset(base, index, step) => {
                let mut pointer = *self.pointers.get(base).ok_or(UNKNOWN)?;
                match index {
                    (_, Term::Constant(Value::Int(n))) => {
                        pointer.3 =
                            n.checked_mul(*step).and_then(|bytes| bytes.checked_add(pointer.3)).ok_or(UNKNOWN)?
                    }
                    _ if pointer.2.is_none() => pointer.2 = Some((self.term(index)?, *step)),
                    _ => return Err(UNKNOWN),
                }
                self.pointers.insert(dest, pointer);
            }
            &Access::Load(pointer, ty) => {
                let element = self.element(pointer, ty, false)?;
                let loaded = self.to.apply(Op::Load, &element);
                return Ok(Some(self.to.input(loaded, ty)));
            }
            Access::Store(pointer, value) => {
                let ([array, index], value) = (self.element(*pointer, value.0, true)?, self.term(value)?);
                let value = self.to.defined(value);
                self.to.draft.effect(Op::Store, 0, &[array, index, value]);
            }
            Access::Compare(relation, [a, b]) => {
                let operands = [self.term(a)?, self.term(b)?];
                return Ok(self.to.operation(Op::Compare(*relation), Ty::BOOL, &operands, &|_| false));
            }
        }
        Ok(None)
    }

    fn instruction(&mut self, index: usize, instr: &Instr) -> Step<()> {
        let (function, head) = (self.from.function, instr.head);
        let operands = |this: &mut Self| {
            function.operands(instr).iter().map(|&operand| this.operand(operand)).collect::<Step<Vec<Number>>>()
        };
        let extra = self.from.program.extra.as_deref().ok_or(UNKNOWN)?;
        let promises = |flag: &str| extra.promises(instr, flag);
        let value = match (head.op, self.from.accesses.get(&index)) {
            (_, Some(access)) => self.access(access, instr.dest)?,
            (Op::Label | Op::Nop, _) => None,
            (Op::Write | Op::Return, _) => {
                for Number { value, .. } in operands(self)? {
                    self.prints += usize::from(head.op == Op::Write);
                    let dest = if head.op == Op::Write {
                        self.to.draft.variable(&format!("{PRINTED}{}", self.prints))
                    } else {
                        Var::NONE
                    };
                    match dest.some() {
                        Some(dest) => self.to.draft.emit(self.to.draft.head(Op::Copy), dest, &[value]),
                        None => self.to.draft.effect(Op::Return, 0, &[value]),
                    }
                }
                None
            }
            (op, _) if op.ends_block() => {
                return Err("only a function without jumps can be checked or written in another language");
            }
            (Op::PureCall, _) => {
                let (op, mut operands) = (extra.intrinsic(function.symbol(head.aux)).ok_or(UNKNOWN)?, operands(self)?);
                // The two extremes of floats differ from those of three-address code on NaN.
                (!matches!(op, Op::Math(Math::Min | Math::Max)) || head.flags.contains(Flags::FIELD))
                    .then_some(())
                    .ok_or(UNKNOWN)?;
                let is_poison_at_least = op == Op::Math(Math::Abs)
                    && function
                        .operands(instr)
                        .get(1)
                        .and_then(|&flag| function.value(flag))
                        .is_some_and(|flag| !flag.is_zero());
                if let Op::Compare(_) = op {
                    operands.insert(0, self.to.operation(op, Ty::BOOL, &operands, &|_| false).ok_or(UNKNOWN)?);
                }
                operands.truncate(if op == Op::Math(Math::Abs) { 1 } else { 3 });
                let op = if let Op::Compare(_) = op { Op::Select } else { op };
                Some(
                    self.to
                        .operation(op, head.ty, &operands, &|flag| flag == "nsw" && is_poison_at_least)
                        .ok_or(UNKNOWN)?,
                )
            }
            (op, _) => {
                let operands = operands(self)?;
                Some(self.to.operation(op, head.ty, &operands, &promises).ok_or(UNKNOWN)?)
            }
        };
        self.values.extend(value.map(|value| (instr.dest, value)));
        Ok(())
    }
}
