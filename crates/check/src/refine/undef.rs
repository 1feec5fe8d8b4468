//! Whether a proof, which knows only numbers and poison, also holds where an input is `undef`.
//!
//! Each use of `undef` may be another number, so `add x, x` can be odd where `mul x, 2` cannot. The first function is
//! free to take one number for all its uses. So the proof holds for a result of the second that uses each such input at
//! most once, and also for one that the first computes by the same operations.

use dagopt_core::{Access, Attributes, Bearer, Flags, Instr, Op, Term, Ty, Value, Var};
use dagopt_notation::Straight;
use rustc_hash::{FxHashMap, FxHashSet};

/// Equal numbers stand for values that are computed by the same operations.
type Shape = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Kind {
    Parameter(usize),
    Constant(Value),
    Operation { op: Op, aux: u32 },
    Intrinsic(String),
    Offset { step: i64 },
    Load,
    Store,
    Range([i64; 2]),
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    kind: Kind,
    ty: Ty,
    operands: Vec<Shape>,
}

/// Where a pointer leads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    parameter: usize,
    /// In bytes. `None` if it is computed.
    offset: Option<i64>,
}

#[derive(Clone, Copy)]
struct Trace {
    shape: Shape,
    /// A bit for each input in it that may be `undef`. Inputs may share a bit, which can only lose a proof.
    inputs: u128,
    /// Whether it uses one of those twice.
    repeats: bool,
}

/// What the first function has shown.
#[derive(Default)]
struct Known {
    shapes: FxHashMap<Key, Shape>,
    /// For each shape, the flags that the first has on all its instructions.
    flags: Vec<Flags>,
    /// The behaviour of the first is undefined if one of these is `undef`.
    defined: FxHashSet<Shape>,
    /// How many shapes the first has, once it has been walked.
    of_first: Option<usize>,
    bits: FxHashMap<Place, u32>,
}

impl Known {
    fn shape(&mut self, key: Key, flags: Flags) -> Shape {
        let fresh = self.flags.len();
        let shape = *self.shapes.entry(key).or_insert(fresh);
        let adds_flags = shape != fresh && flags.0 & !self.flags[shape].0 != 0;
        if shape == fresh || adds_flags && self.of_first.is_some() {
            self.flags.push(flags);
            return fresh;
        }
        if self.of_first.is_none() {
            self.flags[shape].0 &= flags.0;
        }
        shape
    }

    fn bit(&mut self, place: Place) -> u128 {
        let next = self.bits.len() as u32;
        1 << (*self.bits.entry(place).or_insert(next) % u128::BITS)
    }
}

struct Walk<'a> {
    code: &'a Straight<'a>,
    known: &'a mut Known,
    traces: FxHashMap<Var, Trace>,
    places: FxHashMap<Var, Place>,
    /// All that has been stored so far, by parameter.
    memory: FxHashMap<usize, Trace>,
    outcome: Outcome,
}

#[derive(Default)]
struct Outcome {
    returned: Option<Trace>,
    /// The shapes of the stores, in order.
    stores: Vec<Shape>,
    stores_repeat: bool,
    /// Whether `undef` may make the behaviour undefined in a way that the first lacks.
    adds_undefined_behaviour: bool,
}

/// Both functions must have been run, so that each instruction is known to be modelled.
pub(super) fn proof_holds([first, second]: [&Straight; 2]) -> bool {
    let mut known = Known::default();
    let old = Walk::outcome(first, &mut known);
    known.of_first = Some(known.flags.len());
    let new = Walk::outcome(second, &mut known);
    let returns_alike = match (old.returned, new.returned) {
        (Some(old), Some(new)) => !new.repeats || old.shape == new.shape,
        _ => true,
    };
    returns_alike && (!new.stores_repeat || old.stores == new.stores) && !new.adds_undefined_behaviour
}

impl<'a> Walk<'a> {
    fn outcome(code: &'a Straight<'a>, known: &'a mut Known) -> Outcome {
        let mut walk = Walk {
            code,
            known,
            traces: FxHashMap::default(),
            places: FxHashMap::default(),
            memory: FxHashMap::default(),
            outcome: Outcome::default(),
        };
        for (parameter, &var) in code.function.frame.parameters.iter().enumerate() {
            let attributes = walk.attributes(Bearer::Parameter(parameter));
            let mut trace = walk.trace(Kind::Parameter(parameter), Ty::OTHER, Flags::NONE, &[]);
            // The second accesses only arrays that the first does, so no pointer to one is `undef`.
            if code.function.type_of(var).is_some_and(|ty| ty.is_int() || ty.is_float()) {
                trace.inputs = walk.known.bit(Place { parameter, offset: None });
            }
            let trace = walk.with_attributes(trace, &attributes);
            walk.traces.insert(var, trace);
            walk.places.insert(var, Place { parameter, offset: Some(0) });
        }
        for (index, instr) in code.function.code.iter().enumerate() {
            walk.instruction(index, instr);
            if instr.head.op.ends_block() {
                break;
            }
        }
        walk.outcome
    }

    fn attributes(&self, bearer: Bearer) -> Attributes {
        let extra = self.code.program.extra.as_deref().expect("LLVM IR has one");
        extra.attributes(self.code.program, self.code.index, bearer)
    }

    fn trace(&mut self, kind: Kind, ty: Ty, flags: Flags, operands: &[Trace]) -> Trace {
        let mut shapes: Vec<Shape> = operands.iter().map(|operand| operand.shape).collect();
        if matches!(kind, Kind::Operation { op, .. } if op.mirrored() == Some(op)) {
            shapes.sort_unstable();
        }
        let shape = self.known.shape(Key { kind, ty, operands: shapes }, flags);
        let mut trace = Trace { shape, inputs: 0, repeats: false };
        for operand in operands {
            trace.repeats |= operand.repeats || trace.inputs & operand.inputs != 0;
            trace.inputs |= operand.inputs;
        }
        trace
    }

    fn with_attributes(&mut self, mut trace: Trace, attributes: &Attributes) -> Trace {
        if attributes.is_defined {
            self.require_defined(trace);
        }
        if self.known.defined.contains(&trace.shape) {
            trace = Trace { inputs: 0, repeats: false, ..trace };
        }
        match attributes.range {
            Some(range) => self.trace(Kind::Range(range), Ty::OTHER, Flags::NONE, &[trace]),
            None => trace,
        }
    }

    fn is_new(&self, shape: Shape) -> bool {
        self.known.of_first.is_some_and(|count| shape >= count)
    }

    fn require_defined(&mut self, trace: Trace) {
        if self.known.of_first.is_none() {
            self.known.defined.insert(trace.shape);
        } else if trace.inputs != 0 && !self.known.defined.contains(&trace.shape) {
            self.outcome.adds_undefined_behaviour = true;
        }
    }

    fn term(&mut self, (ty, term): &(Ty, Term)) -> Trace {
        match term {
            Term::Variable(var) => self.traces[var],
            Term::Constant(value) => self.trace(Kind::Constant(value.clone()), *ty, Flags::NONE, &[]),
        }
    }

    fn instruction(&mut self, index: usize, instr: &Instr) {
        let (head, function) = (instr.head, self.code.function);
        if let Some(access) = self.code.accesses.get(&index) {
            return self.access(access, instr);
        }
        if matches!(head.op, Op::Label | Op::Nop) {
            return;
        }
        let mut operands = Vec::new();
        for &operand in function.operands(instr) {
            let term = match operand.constant().map(|index| function.constants.get(index)) {
                Some((ty, value)) => (*ty, Term::Constant(value.clone())),
                None => (Ty::OTHER, Term::Variable(Var(operand.into()))),
            };
            operands.push(self.term(&term));
        }
        let kind = match head.op {
            Op::PureCall => Kind::Intrinsic(function.symbol(head.aux).to_owned()),
            op => Kind::Operation { op, aux: head.aux },
        };
        let trace = self.trace(kind, head.ty, head.flags, &operands);
        if head.op.is_division() && head.ty.is_int() && trace.repeats && self.is_new(trace.shape) {
            self.outcome.adds_undefined_behaviour = true;
        }
        self.define(instr, trace);
    }

    fn define(&mut self, instr: &Instr, trace: Trace) {
        let trace = self.with_attributes(trace, &self.attributes(Bearer::Instruction(instr)));
        self.traces.insert(instr.dest, trace);
    }

    /// The trace of a pointer that is accessed, which must not be `undef`.
    fn address(&mut self, pointer: Var) -> Trace {
        let trace = self.traces[&pointer];
        self.require_defined(trace);
        Trace { inputs: 0, repeats: false, ..trace }
    }

    fn access(&mut self, access: &Access, instr: &Instr) {
        match access {
            Access::Return(None) => {}
            Access::Return(Some(value)) => {
                let trace = self.term(value);
                self.outcome.returned = Some(self.with_attributes(trace, &self.attributes(Bearer::Result)));
            }
            Access::Compare(relation, flags, [a, b]) => {
                let operands = [self.term(a), self.term(b)];
                let trace = self.trace(Kind::Operation { op: Op::Compare(*relation), aux: 0 }, a.0, *flags, &operands);
                self.traces.insert(instr.dest, trace);
            }
            Access::Offset(base, index, step) => {
                let (place, operands) = (self.places[base], [self.traces[base], self.term(index)]);
                let offset = match (&index.1, place.offset) {
                    (Term::Constant(Value::Int(index)), Some(offset)) => {
                        Some(offset.wrapping_add(index.wrapping_mul(*step)))
                    }
                    _ => None,
                };
                let trace = self.trace(Kind::Offset { step: *step }, Ty::OTHER, Flags::NONE, &operands);
                self.traces.insert(instr.dest, trace);
                self.places.insert(instr.dest, Place { offset, ..place });
            }
            &Access::Load(pointer, ty) => {
                let place = self.places[&pointer];
                let mut operands = vec![self.address(pointer)];
                operands.extend(self.memory.get(&place.parameter));
                let mut trace = self.trace(Kind::Load, ty, Flags::NONE, &operands);
                // An element with a computed index may be any other.
                trace.inputs |= if place.offset.is_some() { self.known.bit(place) } else { u128::MAX };
                self.define(instr, trace);
            }
            Access::Store(pointer, value) => {
                let parameter = self.places[pointer].parameter;
                let mut operands = vec![self.address(*pointer), self.term(value)];
                operands.extend(self.memory.get(&parameter));
                let mut memory = self.trace(Kind::Store, value.0, Flags::NONE, &operands);
                // A load gives only one of the stored values.
                memory.repeats = operands.iter().any(|operand| operand.repeats);
                self.memory.insert(parameter, memory);
                self.outcome.stores.push(memory.shape);
                self.outcome.stores_repeat |= memory.repeats;
            }
        }
    }
}
