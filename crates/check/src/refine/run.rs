//! Runs a function of LLVM IR on words of gates, with its poison and its undefined behaviour.
//!
//! On constants the gates fold, so the same code is an interpreter. An operation on floats is an unknown function.

use dagopt_core::{
    Access, Attributes, Bearer, Diagnostic, Error, Extra, Flags, Head, Instr, Math, Message, Op, Operand, Relation,
    Term, Ty, Value, Var, Weight,
};
use dagopt_notation::Straight;
use rustc_hash::FxHashMap;

use super::flags::{is_outside, is_poison, is_undefined};
use super::sources::{Source, Sources};
use crate::circuit::{Bit, Word, constant, value_of};
use crate::say;

type Step<T> = Result<T, Message>;

const ADDRESS_BITS: usize = 64;
/// `nnan` and `ninf`, which make poison.
const NO_NAN_OR_INFINITY: u8 = 0b110;

#[derive(Clone)]
pub(super) struct Datum {
    pub word: Word,
    pub is_poison: Bit,
    /// Whether an operation on floats has a share in it.
    pub is_computed_float: bool,
}

impl Datum {
    pub fn new(word: Word, is_poison: Bit) -> Datum {
        Datum { word, is_poison, is_computed_float: false }
    }
}

/// A flag or metadata, with the offset and the index of which it speaks.
#[derive(Clone, PartialEq)]
pub(super) struct Promise {
    text: String,
    about: Vec<Word>,
}

#[derive(Clone)]
struct Pointer {
    parameter: usize,
    /// In bytes.
    offset: Datum,
    /// The offset is a multiple of two to this power.
    zero_bits: u32,
    promises: Vec<Promise>,
}

/// A load or a store.
pub(super) struct Touch {
    pub parameter: usize,
    pub ty: Ty,
    pub offset: Word,
    pub stored: Option<Datum>,
    pub alignment: Option<i64>,
    pub promises: Vec<Promise>,
}

impl Touch {
    /// Whether its address is known to be as aligned as that of `other` must be.
    pub fn is_as_aligned_as(&self, other: &Touch) -> bool {
        // Without `align`, the target decides. Some align numbers of eight bytes to four.
        let size = self.ty.bytes().expect("it has been accessed");
        self.alignment == other.alignment || self.alignment.unwrap_or(size.min(4)) >= other.alignment.unwrap_or(size)
    }
}

pub(super) struct Outcome {
    pub is_undefined: Bit,
    pub returned: Option<Datum>,
    pub touches: Vec<Touch>,
}

fn width(ty: Ty) -> Step<usize> {
    let bits = ty.width().map(i64::from).or(ty.bytes().map(|bytes| 8 * bytes));
    Ok(bits.ok_or_else(say::instruction_not_modelled)? as usize)
}

impl Outcome {
    /// What an element holds after the stores so far.
    pub fn element(&self, sources: &mut Sources, place: &Touch) -> Datum {
        let bits = width(place.ty).expect("it has been accessed");
        let mut datum = sources.datum(Source::Element(place.parameter), std::slice::from_ref(&place.offset), bits);
        let gates = &mut sources.circuit.gates;
        for touch in self.touches.iter().filter(|touch| touch.parameter == place.parameter && touch.ty == place.ty) {
            gates.requests += 1;
            if let Some(stored) = &touch.stored
                && let meets = gates.equal(&touch.offset, &place.offset)
                && meets != Bit::FALSE
            {
                let word = gates.choose(meets, &stored.word, &datum.word);
                let is_poison = gates.choice(meets, stored.is_poison, datum.is_poison);
                datum = Datum {
                    word,
                    is_poison,
                    is_computed_float: stored.is_computed_float || datum.is_computed_float && meets != Bit::TRUE,
                };
            }
        }
        datum
    }
}

struct Runner<'a, 'b> {
    code: &'a Straight<'a>,
    extra: &'a dyn Extra,
    sources: &'a mut Sources<'b>,
    data: FxHashMap<Var, Datum>,
    pointers: FxHashMap<Var, Pointer>,
    outcome: Outcome,
}

/// The outcome is incomplete if the gates are full.
pub(super) fn run(code: &Straight, sources: &mut Sources) -> Result<Outcome, Error> {
    let extra = code.program.extra.as_deref().expect("LLVM IR has one");
    let outcome = Outcome { is_undefined: Bit::FALSE, returned: None, touches: Vec::new() };
    let mut runner =
        Runner { code, extra, sources, data: FxHashMap::default(), pointers: FxHashMap::default(), outcome };
    runner.parameters();
    for (index, instr) in code.function.code.iter().enumerate() {
        runner.instruction(index, instr).map_err(|cause| {
            Error::in_source(vec![Diagnostic::at(code.function.span(instr), cause)], &code.program.source)
        })?;
        if instr.head.op.ends_block() || runner.sources.circuit.gates.is_full() {
            break;
        }
    }
    Ok(runner.outcome)
}

impl Runner<'_, '_> {
    fn attributes(&self, bearer: Bearer) -> Attributes {
        self.extra.attributes(self.code.program, self.code.index, bearer)
    }

    fn undefined_where(&mut self, condition: Bit) {
        self.outcome.is_undefined = self.sources.circuit.gates.or(self.outcome.is_undefined, condition);
    }

    fn with_attributes(&mut self, mut datum: Datum, attributes: &Attributes) -> Datum {
        if let Some(range) = attributes.range {
            let gates = &mut self.sources.circuit.gates;
            let is_outside = is_outside(gates, &datum.word, range);
            datum.is_poison = gates.or(datum.is_poison, is_outside);
        }
        if attributes.is_defined {
            self.undefined_where(datum.is_poison);
        }
        datum
    }

    fn parameters(&mut self) {
        let function = self.code.function;
        for (place, &var) in function.frame.parameters.iter().enumerate() {
            let (attributes, bits) =
                (self.attributes(Bearer::Parameter(place)), function.type_of(var).and_then(|ty| width(ty).ok()));
            let datum = self.sources.datum(Source::Parameter(place), &[], bits.unwrap_or(1));
            let datum = self.with_attributes(datum, &attributes);
            if bits.is_some() {
                self.data.insert(var, datum);
            } else {
                let offset = Datum { word: constant(0, ADDRESS_BITS), ..datum };
                self.pointers
                    .insert(var, Pointer { parameter: place, offset, zero_bits: u32::MAX, promises: Vec::new() });
            }
        }
    }

    fn term(&self, (ty, term): &(Ty, Term)) -> Step<Datum> {
        match term {
            Term::Variable(var) => self.data.get(var).cloned().ok_or_else(say::instruction_not_modelled),
            Term::Constant(value) => {
                let bits = match value {
                    Value::Int(bits) => *bits,
                    _ if *ty == Ty::F32 => (value.to_f64() as f32).to_bits().into(),
                    _ => value.to_f64().to_bits() as i64,
                };
                Ok(Datum::new(constant(bits, width(*ty)?), Bit::FALSE))
            }
        }
    }

    fn operand(&self, operand: Operand) -> Step<Datum> {
        self.term(&match operand.constant().map(|index| self.code.function.constants.get(index)) {
            Some((ty, value)) => (*ty, Term::Constant(value.clone())),
            None => (Ty::OTHER, Term::Variable(Var(operand.into()))),
        })
    }

    fn pointer(&self, var: Var) -> Step<Pointer> {
        self.pointers.get(&var).cloned().ok_or_else(say::instruction_not_modelled)
    }

    fn offset(&mut self, mut pointer: Pointer, index: Datum, step: i64, attributes: &Attributes) -> Pointer {
        let gates = &mut self.sources.circuit.gates;
        let wide = gates.extended(&index.word, ADDRESS_BITS, true);
        let bytes = gates.product(&wide, &constant(step, ADDRESS_BITS));
        pointer.zero_bits = pointer.zero_bits.min(value_of(&bytes).unwrap_or(step).trailing_zeros());
        let word = gates.sum(&pointer.offset.word, &bytes);
        pointer.offset = Datum::new(word, gates.or(pointer.offset.is_poison, index.is_poison));
        // A small constant counts only by where it leads, so that two steps of four bytes are eight of one.
        let is_small = value_of(&wide).is_some_and(|index| index.checked_mul(step).is_some());
        let about = [pointer.offset.word.clone(), if is_small { bytes } else { wide }].to_vec();
        pointer
            .promises
            .extend(attributes.others.iter().map(|flag| Promise { text: flag.text.clone(), about: about.clone() }));
        pointer
    }

    fn touch(&mut self, pointer: Var, ty: Ty, stored: Option<Datum>, attributes: &Attributes) -> Step<Touch> {
        let Pointer { parameter, offset, zero_bits, mut promises } = self.pointer(pointer)?;
        if ty.bytes().is_none_or(|size| size.trailing_zeros() > zero_bits) {
            return Err(say::instruction_not_modelled());
        }
        let bounds = [Bearer::Function, Bearer::Parameter(parameter)].map(|bearer| self.attributes(bearer));
        let is_forbidden =
            bounds.iter().any(|bound| if stored.is_some() { bound.forbids_writes } else { bound.forbids_reads });
        self.undefined_where(if is_forbidden { Bit::TRUE } else { offset.is_poison });
        promises.extend(attributes.others.iter().map(|other| Promise { text: other.text.clone(), about: Vec::new() }));
        let offset = self.sources.merged(offset.word);
        Ok(Touch { parameter, ty, offset, stored, alignment: attributes.alignment, promises })
    }

    fn access(&mut self, access: &Access, dest: Var, attributes: &Attributes) -> Step<Option<Datum>> {
        match access {
            Access::Return(None) => {}
            Access::Return(Some(value)) => {
                let returned = self.with_attributes(self.term(value)?, &self.attributes(Bearer::Result));
                for (place, parameter) in self.code.function.frame.parameters.iter().enumerate() {
                    let is_other = self.data.get(parameter).is_none_or(|datum| datum.word != returned.word);
                    if is_other && self.attributes(Bearer::Parameter(place)).is_returned {
                        return Err(say::not_modelled("returned"));
                    }
                }
                self.outcome.returned = Some(returned);
            }
            Access::Offset(base, index, step) => {
                let pointer = self.offset(self.pointer(*base)?, self.term(index)?, *step, attributes);
                self.pointers.insert(dest, pointer);
            }
            &Access::Load(pointer, ty) => {
                let touch = self.touch(pointer, ty, None, attributes)?;
                let loaded = self.outcome.element(self.sources, &touch);
                self.outcome.touches.push(touch);
                return Ok(Some(loaded));
            }
            Access::Store(pointer, value) => {
                let touch = self.touch(*pointer, value.0, Some(self.term(value)?), attributes)?;
                self.outcome.touches.push(touch);
            }
            Access::Compare(relation, _, [a, b]) => {
                let operands = [self.term(a)?, self.term(b)?];
                return Ok(Some(self.float_operation(Op::Compare(*relation), &operands, 1)));
            }
        }
        Ok(None)
    }

    fn float_operation(&mut self, op: Op, operands: &[Datum], bits: usize) -> Datum {
        let poisons: Vec<Bit> = operands.iter().map(|operand| operand.is_poison).collect();
        let words = operands.iter().map(|operand| operand.word.clone()).collect();
        Datum {
            word: self.sources.word(Source::Float(op, words), &[], bits),
            is_poison: self.sources.circuit.gates.any(&poisons),
            is_computed_float: true,
        }
    }

    /// `has` tells which flags the operation has.
    fn integer_operation(&mut self, head: Head, operands: &[Datum], has: &dyn Fn(&str) -> bool) -> Step<Datum> {
        let is_computed_float = operands.iter().any(|operand| operand.is_computed_float);
        let gates = &mut self.sources.circuit.gates;
        if let (Op::Select, [condition, a, b]) = (head.op, operands) {
            let is_chosen_poison = gates.choice(condition.word[0], a.is_poison, b.is_poison);
            let word = gates.choose(condition.word[0], &a.word, &b.word);
            return Ok(Datum { word, is_poison: gates.or(condition.is_poison, is_chosen_poison), is_computed_float });
        }
        let words: Vec<&[Bit]> = operands.iter().map(|operand| &operand.word[..]).collect();
        let word = gates.apply(head, &words).ok_or_else(say::instruction_not_modelled)?;
        let mut causes: Vec<Bit> = operands.iter().map(|operand| operand.is_poison).collect();
        causes.push(is_poison(gates, head, &words, &word, has).ok_or_else(say::instruction_not_modelled)?);
        let (is_poison, is_undefined) = (gates.any(&causes), is_undefined(gates, head.op, operands));
        self.undefined_where(is_undefined);
        Ok(Datum { word, is_poison, is_computed_float })
    }

    fn integer_intrinsic(&mut self, head: Head, operands: &[Datum]) -> Step<Datum> {
        match (self.extra.intrinsic(self.code.function.symbol(head.aux)), operands) {
            (Some(Op::Compare(relation)), [a, b]) => {
                let prefers_first = self.comparison(relation, head.ty, operands)?;
                self.integer_operation(Head::new(Op::Select, head.ty), &[prefers_first, a.clone(), b.clone()], &|_| {
                    false
                })
            }
            (Some(op @ Op::Math(Math::Abs)), [_, least_is_poison]) => {
                let has = |flag: &str| flag == "nsw" && least_is_poison.word == [Bit::TRUE];
                self.integer_operation(Head::new(op, head.ty), &operands[..1], &has)
            }
            _ => Err(say::instruction_not_modelled()),
        }
    }

    fn comparison(&mut self, relation: Relation, ty: Ty, operands: &[Datum]) -> Step<Datum> {
        self.integer_operation(Head { ty: Ty::BOOL, ..Head::new(Op::Compare(relation), ty) }, operands, &|_| false)
    }

    fn instruction(&mut self, index: usize, instr: &Instr) -> Step<()> {
        let (head, extra, access) = (instr.head, self.extra, self.code.accesses.get(&index));
        let float_flags = self.code.float_operation(index).map_or(Flags::NONE, |(_, flags)| flags);
        let attributes = match access {
            None if head.op == Op::OpaqueJump => return Err(say::function_has_jumps()),
            None if head.op == Op::Opaque => return Err(say::instruction_not_modelled()),
            None if matches!(head.op, Op::Label | Op::Nop) => return Ok(()),
            Some(Access::Compare(..) | Access::Return(_)) => Attributes::default(),
            _ => self.attributes(Bearer::Instruction(instr)),
        };
        let is_followed =
            |weight| weight == Weight::Address || weight == Weight::Floats && float_flags.contains(Flags::FIELD);
        if let Some(other) = attributes.others.iter().find(|other| !is_followed(other.weight)) {
            return Err(say::not_modelled(&other.text));
        }
        let mut datum = if let Some(access) = access {
            let Some(datum) = self.access(access, instr.dest, &attributes)? else { return Ok(()) };
            datum
        } else {
            let operands = self.code.function.operands(instr).iter().map(|&operand| self.operand(operand));
            let operands = operands.collect::<Step<Vec<Datum>>>()?;
            match head.op {
                Op::Copy => operands[0].clone(),
                op if head.ty.is_float() && op != Op::Select => {
                    let function = if op == Op::PureCall {
                        extra.intrinsic(self.code.function.symbol(head.aux))
                    } else {
                        Some(op)
                    };
                    self.float_operation(
                        function.ok_or_else(say::instruction_not_modelled)?,
                        &operands,
                        width(head.ty)?,
                    )
                }
                Op::PureCall => self.integer_intrinsic(head, &operands)?,
                _ => self.integer_operation(head, &operands, &|flag| extra.promises(instr, flag))?,
            }
        };
        if float_flags.0 & NO_NAN_OR_INFINITY != 0 {
            let is_broken = self.sources.word(Source::BrokenFloatFlag, &[], 1)[0];
            datum.is_poison = self.sources.circuit.gates.or(datum.is_poison, is_broken);
        }
        datum.word = self.sources.merged(datum.word);
        let datum = self.with_attributes(datum, &attributes);
        self.data.insert(instr.dest, datum);
        Ok(())
    }
}
