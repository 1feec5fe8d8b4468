//! A function of LLVM IR or Bril that has no branch, as three-address code in one arithmetic.
//!
//! A narrower integer is held sign-extended in that arithmetic, and a truth value is 0 or 1.

mod integers;

use std::sync::Arc;

use dagopt_core::{
    Access, Arith, Diagnostic, Draft, Error, Flags, Function, Instr, Math, Message, Op, Operand, ParseOptions, Program,
    Relation, Span, Term, Ty, Value, Var,
};
use rustc_hash::FxHashMap;

use crate::say;
use integers::{Integers, Number};

type Step<T> = Result<T, Message>;

/// One function of a program as it was read.
pub struct Straight<'a> {
    pub program: &'a Program,
    pub index: usize,
    pub function: &'a Function,
    /// What the opaque instructions do, by their index.
    pub accesses: FxHashMap<usize, Access>,
}

/// How a function is translated.
pub struct Manner {
    pub arith: Arith,
    /// The names of the parameters.
    pub names: Vec<String>,
    /// Whether a float operation with flags is an unknown function, which only the same operation and flags equal.
    pub hides_loose_floats: bool,
}

impl<'a> Straight<'a> {
    /// Each function of a program.
    pub fn all(program: &'a Program) -> Result<Vec<Straight<'a>>, Error> {
        if program.functions.is_empty() || program.extra.as_ref().is_some_and(|extra| extra.hides_functions()) {
            return Err(Error::new(say::no_readable_function()));
        }
        Ok((0..program.functions.len()).map(|index| Straight::new(program, index)).collect())
    }

    /// The only function, or the one with this name, as three-address code; and the name that it gets.
    pub fn chosen(program: &Program, name: Option<&str>) -> Result<(String, Program), Error> {
        let all = Straight::all(program)?;
        let function = all.iter().find(|function| all.len() == 1 || Some(function.name()) == name);
        let function =
            function.ok_or_else(|| Error::new(say::several_functions()).with_help(say::choose_function()))?;
        let manner =
            Manner { arith: Straight::arith(&[function])?, names: function.names(), hides_loose_floats: false };
        let own = function.name();
        let is_usable = own != "main" && own.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        Ok((name.unwrap_or(if is_usable { own } else { "compute" }).to_owned(), function.translate(&manner)?))
    }

    fn new(program: &'a Program, index: usize) -> Straight<'a> {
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

    /// The operator and the flags of an instruction that computes with floats, or compares them.
    pub fn float_operation(&self, index: usize) -> Option<(Op, Flags)> {
        let head = self.function.code[index].head;
        match (self.accesses.get(&index), head.op) {
            (Some(Access::Compare(relation, flags, _)), _) => Some((Op::Compare(*relation), *flags)),
            (_, Op::Opaque | Op::Copy) => None,
            (_, Op::Select) if head.flags == Flags::NONE => None,
            (_, op) => head.ty.is_float().then_some((op, head.flags)),
        }
    }

    fn float_operations(&self) -> impl Iterator<Item = (Op, Flags)> {
        (0..self.function.code.len()).filter_map(|index| self.float_operation(index))
    }

    /// Whether it computes floats, and all its float operations obey the laws of real numbers. A fast comparison or
    /// choice alone gives no leave to round.
    pub fn is_fast(&self) -> bool {
        self.float_operations().any(|(op, _)| !matches!(op, Op::Compare(_) | Op::Select))
            && self.float_operations().all(|(_, flags)| flags.contains(Flags::FIELD))
    }

    pub fn has_floats(&self) -> bool {
        self.float_operations().next().is_some() || self.computed_types().iter().any(|ty| ty.is_float())
    }

    /// Whether some float operation may give more than one result, or poison.
    pub fn is_loose(&self) -> bool {
        self.float_operations().any(|(_, flags)| flags != Flags::NONE)
    }

    /// The one arithmetic that holds the numbers of all these functions.
    pub fn arith(functions: &[&Straight]) -> Result<Arith, Error> {
        let types: Vec<Ty> = functions.iter().flat_map(|function| function.computed_types()).collect();
        match [Arith::I32, Arith::F32, Arith::F64].into_iter().find(|arith| types.iter().all(|&ty| ty == arith.ty())) {
            Some(arith) => Ok(arith),
            None if types.iter().all(|ty| ty.is_int()) => Ok(Arith::I64),
            None => Err(Error::new(say::mixed_types(functions[0].name()))),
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
        let placed = |span: Option<Span>, cause: Message| {
            Error::in_source(vec![Diagnostic::at(span, cause)], &self.program.source)
        };
        if self.program.extra.as_ref().is_some_and(|extra| extra.is_unusual(self.program, self.index)) {
            return Err(Error::new(say::unusual_function(self.name())));
        }
        let options = ParseOptions::default().arith(manner.arith).live([format!("{PRINTED}*")]);
        let mut out = Translation {
            from: self,
            to: Integers { draft: Draft::new(&options) },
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
                out.pointers.insert(parameter, Pointer { parameter, array: var, index: None, bytes: 0 });
            }
        }
        for (index, instr) in self.function.code.iter().enumerate() {
            let loose =
                self.float_operation(index).filter(|&(_, flags)| manner.hides_loose_floats && flags != Flags::NONE);
            let step = match loose {
                Some((op, flags)) => out.unknown_function(index, instr, op, flags),
                None => out.instruction(index, instr),
            };
            step.map_err(|cause| placed(self.function.span(instr), cause))?;
            out.to.draft.end_statement(self.function.span(instr).unwrap_or_default());
            if instr.head.op.ends_block() {
                break;
            }
        }
        let is_shared = |parameter: &Var| {
            self.program.extra.as_ref().is_some_and(|extra| !extra.is_unaliased(self.index, *parameter))
        };
        let shared = out.arrays.iter().filter(|(parameter, _)| is_shared(parameter));
        let shared: Vec<bool> = shared.map(|(_, array)| array.is_written).collect();
        if shared.len() > 1 && shared.contains(&true) {
            return Err(Error::new(say::arrays_may_overlap(self.name())).with_help(say::declare_restrict()));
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

#[derive(Clone, Copy)]
struct Pointer {
    /// The parameter that it comes from, and the array that stands for that.
    parameter: Var,
    array: Var,
    /// A computed index, with the bytes of each of its steps.
    index: Option<(Number, i64)>,
    bytes: i64,
}

/// How a parameter is accessed.
struct Array {
    elements: Ty,
    is_written: bool,
}

struct Translation<'a> {
    from: &'a Straight<'a>,
    to: Integers<'a>,
    values: FxHashMap<Var, Number>,
    pointers: FxHashMap<Var, Pointer>,
    arrays: FxHashMap<Var, Array>,
    prints: usize,
}

impl Translation<'_> {
    fn term(&mut self, (ty, term): &(Ty, Term)) -> Step<Number> {
        match term {
            Term::Variable(var) => self.values.get(var).copied().ok_or_else(say::no_tac_equivalent),
            Term::Constant(value) => self.to.constant(*ty, value).ok_or_else(say::no_tac_equivalent),
        }
    }

    fn operand(&mut self, operand: Operand) -> Step<Number> {
        let constant = operand.constant().map(|index| self.from.function.constants.get(index).clone());
        self.term(&match constant {
            Some((ty, value)) => (ty, Term::Constant(value)),
            None => (Ty::OTHER, Term::Variable(operand.var().ok_or_else(say::no_tac_equivalent)?)),
        })
    }

    fn operation(&mut self, op: Op, ty: Ty, operands: &[Number]) -> Step<Number> {
        self.to.operation(op, ty, operands).ok_or_else(say::no_tac_equivalent)
    }

    /// The array and the index of an access.
    fn element(&mut self, pointer: Var, ty: Ty, is_written: bool) -> Step<[Operand; 2]> {
        let &Pointer { parameter, array, index: computed, bytes } =
            self.pointers.get(&pointer).ok_or_else(say::no_tac_equivalent)?;
        let known = self.arrays.entry(parameter).or_insert(Array { elements: ty, is_written });
        known.is_written |= is_written;
        let size = ty.bytes().ok_or_else(say::no_tac_equivalent)?;
        let is_own_type = ty == self.to.draft.ty || self.to.draft.ty == Ty::REAL;
        if known.elements != ty || !is_own_type || bytes % size != 0 || computed.is_some_and(|(_, step)| step != size) {
            return Err(say::no_tac_equivalent());
        }
        let offset = self.to.number(bytes / size);
        let index = computed.map(|(index, _)| index.value);
        Ok([array.into(), index.map_or(offset, |index| self.to.apply(Op::Add, &[index, offset]))])
    }

    fn access(&mut self, access: &Access, dest: Var) -> Step<Option<Number>> {
        match access {
            Access::Return(value) => {
                if let Some(value) = value {
                    let value = self.term(value)?.value;
                    self.to.draft.effect(Op::Return, 0, &[value]);
                }
            }
            Access::Offset(base, index, step) => {
                let mut pointer = *self.pointers.get(base).ok_or_else(say::no_tac_equivalent)?;
                match index {
                    (_, Term::Constant(Value::Int(n))) => {
                        pointer.bytes = n
                            .checked_mul(*step)
                            .and_then(|bytes| bytes.checked_add(pointer.bytes))
                            .ok_or_else(say::no_tac_equivalent)?
                    }
                    _ if pointer.index.is_none() => pointer.index = Some((self.term(index)?, *step)),
                    _ => return Err(say::no_tac_equivalent()),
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
                self.to.draft.effect(Op::Store, 0, &[array, index, value.value]);
            }
            Access::Compare(relation, _, [a, b]) => {
                let operands = [self.term(a)?, self.term(b)?];
                return Ok(self.to.operation(Op::Compare(*relation), Ty::BOOL, &operands));
            }
        }
        Ok(None)
    }

    fn unknown_function(&mut self, index: usize, instr: &Instr, op: Op, flags: Flags) -> Step<()> {
        let function = self.from.function;
        let operands: Step<Vec<Number>> = match self.from.accesses.get(&index) {
            Some(Access::Compare(.., terms)) => terms.iter().map(|term| self.term(term)).collect(),
            _ => function.operands(instr).iter().map(|&operand| self.operand(operand)).collect(),
        };
        let operands: Vec<Operand> = operands?.iter().map(|operand| operand.value).collect();
        let name = if op == Op::PureCall { function.symbol(instr.head.aux) } else { op.symbol() };
        let symbol = self.to.draft.frame.symbols.intern(&format!("{name} {}", flags.0));
        let call = self.to.draft.head(Op::PureCall).with_aux(symbol);
        let mut value = self.to.draft.compute(call, &operands);
        if let [a, b] = operands[..]
            && op.mirrored() == Some(op)
        {
            // `f(a, b) + f(b, a)` is as unknown as `f`, and commutes as the operation does.
            let swapped = self.to.draft.compute(call, &[b, a]);
            value = self.to.draft.compute(self.to.draft.head(Op::Add), &[value, swapped]);
        }
        let mut ty = instr.head.ty;
        if let Op::Compare(_) = op {
            let zero = self.to.number(0);
            (value, ty) = (self.to.apply(Op::Compare(Relation::Lt), &[value, zero]), Ty::BOOL);
        }
        self.values.insert(instr.dest, self.to.input(value, ty));
        Ok(())
    }

    fn instruction(&mut self, index: usize, instr: &Instr) -> Step<()> {
        let (function, head) = (self.from.function, instr.head);
        let operands = |this: &mut Self| {
            function.operands(instr).iter().map(|&operand| this.operand(operand)).collect::<Step<Vec<Number>>>()
        };
        let extra = self.from.program.extra.as_deref().ok_or_else(say::no_tac_equivalent)?;

        let value = match (head.op, self.from.accesses.get(&index)) {
            (_, Some(access)) => self.access(access, instr.dest)?,
            (Op::Label | Op::Nop, _) => None,
            (Op::Write | Op::Return, _) => {
                for Number { value, .. } in operands(self)? {
                    if head.op == Op::Return {
                        self.to.draft.effect(Op::Return, 0, &[value]);
                    } else {
                        self.prints += 1;
                        let dest = self.to.draft.variable(&format!("{PRINTED}{}", self.prints));
                        self.to.draft.emit(self.to.draft.head(Op::Copy), dest, &[value]);
                    }
                }
                None
            }
            (op, _) if op.ends_block() => {
                return Err(say::function_has_jumps());
            }
            (Op::PureCall, _) => {
                let (op, mut operands) =
                    (extra.intrinsic(function.symbol(head.aux)).ok_or_else(say::no_tac_equivalent)?, operands(self)?);
                // Of two zeros, LLVM's `maxnum` may give either, and its `maximum` gives the positive one.
                if op.extreme().is_some() && !head.flags.contains(Flags::FIELD) {
                    return Err(say::no_tac_equivalent());
                }

                if let Op::Compare(_) = op {
                    operands.insert(0, self.operation(op, Ty::BOOL, &operands)?);
                }
                operands.truncate(if op == Op::Math(Math::Abs) { 1 } else { 3 });
                let op = if let Op::Compare(_) = op { Op::Select } else { op };
                Some(self.operation(op, head.ty, &operands)?)
            }
            (op, _) => {
                let operands = operands(self)?;
                Some(self.operation(op, head.ty, &operands)?)
            }
        };
        self.values.extend(value.map(|value| (instr.dest, value)));
        Ok(())
    }
}
