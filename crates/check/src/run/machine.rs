//! The interpreter of three-address code.

use std::collections::VecDeque;
use std::fmt;

use dagopt_core::limits::RUNNING_BITS;
use dagopt_core::{
    Diagnostic, Fault, Function, Guarded, Head, Instr, Math, Message, Op, Operand, Program, Rational, Relation, Ty,
    Value, Var, eval, literal,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::Cell;
use super::{Ball, Certainty, Unknown, World};
use crate::say;

/// Once a value has been rounded to a double, keeping more bits than this only costs time.
const ROUNDED_BITS: usize = 512;
/// A rounded value with more bits than this is shown as a decimal.
const SHOWN_BITS: usize = 32;
/// A run is given up once its pure calls have looked through this many elements in all, as each looks through all.
const MOST_CELLS_OFFERED: usize = 4_096;

#[derive(Clone)]
pub enum Stop {
    Fault(Box<Diagnostic>),
    /// The run took too long.
    Cut,
    /// What it prints is no longer taken.
    Unheard,
    /// In a test: a number grew too large.
    TooLarge,
}

/// A program, and what all its runs share.
pub struct Code<'a> {
    pub program: &'a Program,
    labels: FxHashMap<u32, usize>,
    pub guarded: Guarded,
}

impl<'a> Code<'a> {
    pub fn new(program: &'a Program) -> Code<'a> {
        let function = &program.functions[0];
        let labels = function.code.iter().enumerate().filter(|(_, instr)| instr.head.op == Op::Label);
        let labels = labels.map(|(index, label)| (label.head.aux, index)).collect();
        Code { program, labels, guarded: Guarded::new(function, program.dialect) }
    }

    pub fn function(&self) -> &'a Function {
        &self.program.functions[0]
    }

    /// Where a label stands, if it is in the program.
    pub fn labelled(&self, label: u32) -> Option<usize> {
        self.labels.get(&label).copied()
    }
}

pub struct Machine<'a> {
    code: &'a Code<'a>,
    pub function: &'a Function,
    pub world: &'a World,
    pub ty: Ty,
    /// The instruction that runs next.
    pub next: usize,
    pub variables: Vec<Option<Ball>>,
    /// The variables that have been given a value since the last call. Some are listed twice.
    pub(super) assigned: Vec<Var>,
    /// Why a guarded statement gave its variable no value.
    failures: FxHashMap<Var, Stop>,
    /// Variables of the world that this program does not name, but has reached through a pointer.
    pub(super) strangers: FxHashMap<String, Ball>,
    /// Each element's value, and when it was first stored to; zero if it was only given.
    pub(super) cells: FxHashMap<Cell, (Ball, usize)>,
    pub input: VecDeque<Value>,
    params: Vec<Ball>,
    pub(super) calls: u64,
    reads: u64,
    cells_offered: usize,
    /// In a test: each side effect, and the values that it saw.
    pub trace: Vec<(Message, Vec<Ball>)>,
    /// In a test: the unknown inputs that were read, with their values.
    pub inputs_read: Vec<(String, Value)>,
    pub returned: Option<Ball>,
    /// Whether an irrational value has been rounded.
    pub is_inexact: bool,
    /// Whether a function other than a root has been.
    pub is_transcendental: bool,
    pub certainty: Certainty,
    pub instructions: u64,
}

fn fault(message: Message) -> Stop {
    Stop::Fault(Diagnostic::new(message).into())
}

impl<'a> Machine<'a> {
    pub fn new(code: &'a Code, world: &'a World) -> Machine<'a> {
        let function = &code.program.functions[0];
        let (assigned, failures, strangers, cells, input, params, trace, inputs_read) = Default::default();
        Machine {
            code,
            function,
            world,
            assigned,
            failures,
            strangers,
            cells,
            input,
            params,
            trace,
            inputs_read,
            ty: code.program.arith.ty(),
            next: 0,
            variables: vec![None; function.variable_count()],
            calls: 0,
            reads: 0,
            cells_offered: 0,
            returned: None,
            is_inexact: false,
            is_transcendental: false,
            certainty: Certainty::Certain,
            instructions: 0,
        }
    }

    /// Runs until the program ends, or has run `most_instructions` in all. After that it can go on.
    pub fn run(&mut self, most_instructions: u64, output: &mut dyn fmt::Write) -> Result<(), Stop> {
        let function = self.function;
        while let Some(instr) = function.code.get(self.next) {
            let counts = instr.head.op != Op::Label && !instr.head.is_implicit();
            if counts && self.instructions >= most_instructions {
                return Err(Stop::Cut);
            }
            (self.instructions, self.next) = (self.instructions + u64::from(counts), self.next + 1);
            let stop = match self.step(instr, output) {
                Ok(false) => continue,
                Ok(true) => {
                    self.jump(instr.head);
                    continue;
                }
                Err(Stop::Fault(mut fault)) => {
                    fault.span = fault.span.or(function.span(instr));
                    Stop::Fault(fault)
                }
                Err(stop) => stop,
            };
            if !self.code.guarded.contains(self.next - 1) {
                return Err(stop);
            }
            self.variables[instr.dest.index()] = None;
            self.failures.insert(instr.dest, stop);
        }
        Ok(())
    }

    fn jump(&mut self, head: Head) {
        let target = if head.op.has_target() { self.code.labelled(head.aux) } else { None };
        if head.op.has_target() && self.world.is_destination(self.code, head.aux) {
            self.record(say::verbatim(format_args!("goto {}", self.function.symbol(head.aux))), Vec::new());
        }
        self.next = target.unwrap_or(usize::MAX);
    }

    fn record(&mut self, event: Message, values: Vec<Ball>) {
        if self.world.seed.is_some() {
            self.trace.push((event, values));
        }
    }

    pub fn operand(&mut self, operand: Operand) -> Result<Ball, Stop> {
        let Some(var) = operand.var() else {
            return Ok(self.function.value(operand).expect("it is a constant").clone().into());
        };
        match (&self.variables[var.index()], self.failures.get(&var)) {
            (Some(value), _) => Ok(value.clone()),
            (None, Some(stop)) => Err(stop.clone()),
            (None, None) => self.load_variable(self.function.name(var)),
        }
    }

    pub(super) fn assign(&mut self, var: Var, value: Ball) {
        if self.variables[var.index()].replace(value).is_none() {
            self.assigned.push(var);
            self.failures.remove(&var);
        }
    }

    fn holds(&mut self, relation: Relation, sides: &[Ball]) -> Result<bool, Stop> {
        let zero = Value::of(self.ty, 0).into();
        let sides = [sides[0].clone(), sides.get(1).cloned().unwrap_or(zero)];
        Ok(!self.evaluate(Head::new(Op::Compare(relation), self.ty), &sides)?.centre.is_zero())
    }

    /// Returns whether control leaves the straight line.
    fn step(&mut self, instr: &Instr, output: &mut dyn fmt::Write) -> Result<bool, Stop> {
        let (head, function, operands) = (instr.head, self.function, self.function.operands(instr));
        let mut values = SmallVec::<[Ball; 3]>::new();
        for &operand in if head.op == Op::Select { &operands[..1] } else { operands } {
            values.push(self.operand(operand)?);
        }
        let result = match head.op {
            Op::Label | Op::Nop => None,
            Op::Goto | Op::Halt => return Ok(true),
            Op::Return => {
                self.returned = values.pop();
                return Ok(true);
            }
            Op::If(relation) | Op::IfFalse(relation) => {
                return Ok(self.holds(relation.unwrap_or(Relation::Ne), &values)? == matches!(head.op, Op::If(_)));
            }
            Op::Select => {
                let is_first = self.holds(Relation::Ne, &values)?;
                Some(self.operand(operands[if is_first { 1 } else { 2 }])?)
            }
            Op::Address => Some(self.world.address_of(function.name(Var(head.aux))).into()),
            Op::Load | Op::LoadPointer => Some(self.load(&values)?),
            Op::Store | Op::StorePointer => {
                let value = values.pop().expect("a store has a value");
                self.store(&values, value);
                None
            }
            Op::Param => {
                self.params.extend(values);
                None
            }
            Op::Write => {
                writeln!(output, "{}", self.show(&values[0].centre)).map_err(|_| Stop::Unheard)?;
                self.record(say::verbatim("write"), values.into_vec());
                None
            }
            Op::Read => Some(self.read(instr.dest)?),
            Op::CallParams => {
                let count = values[0].centre.to_i64().unwrap_or(0) as usize;
                let arguments = self.params.split_off(self.params.len().saturating_sub(count));
                let known = Math::named(function.symbol(head.aux)).filter(|math| math.arity() == arguments.len());
                Some(match known {
                    Some(math) => self.evaluate(Head::new(Op::Math(math), self.ty), &arguments)?,
                    None if function.only_reads(instr) => self.pure_call(function.symbol(head.aux), arguments)?,
                    None => self.call(function.symbol(head.aux), arguments)?,
                })
            }
            Op::Call | Op::Property if !function.only_reads(instr) => {
                Some(self.call(function.symbol(head.aux), values.into_vec())?)
            }
            // An array stands for its address already.
            Op::PureCall if function.takes_address(instr) => values.pop(),
            Op::Call | Op::Property | Op::PureCall | Op::PureProperty => {
                Some(self.pure_call(function.symbol(head.aux), values.into_vec())?)
            }
            _ if head.clobbers() && self.world.seed.is_some() => Some(self.call(head.op.symbol(), values.into_vec())?),
            _ => Some(self.evaluate(head, &values)?),
        };
        if let Some((dest, result)) = instr.dest.some().zip(result) {
            self.assign(dest, result);
        }
        Ok(false)
    }

    fn evaluate(&mut self, head: Head, values: &[Ball]) -> Result<Ball, Stop> {
        if self.world.seed.is_none() {
            return self.approximate(head, values).map(Ball::from).map_err(|cause| fault(cause.describe()));
        }
        match self.world.balls.apply(head, values, &mut self.certainty) {
            Err(Fault::Undefined) if self.ty.is_int() => {
                // Whatever else they mean among integers, these two are even.
                let is_even = matches!(head.op, Op::Math(Math::Cos | Math::Cosh));
                let size =
                    is_even.then(|| self.evaluate(Head::new(Op::Math(Math::Abs), self.ty), values)).transpose()?;
                self.unknown_function(head.op.symbol(), size.as_ref().map_or(values, std::slice::from_ref))
            }
            Err(Fault::TooLarge) => Err(Stop::TooLarge),
            Err(cause) => Err(fault(cause.describe())),
            Ok(value) => {
                self.is_inexact |= !value.is_exact();
                let is_algebraic = !matches!(head.op, Op::Pow | Op::Math(_))
                    || matches!(head.op, Op::Math(Math::Sqrt | Math::Cbrt | Math::Hypot));
                self.is_transcendental |= !is_algebraic && !value.is_exact();
                if matches!(head.op, Op::Add | Op::Sub) && self.world.leaves_array(values, &value) {
                    self.certainty = Certainty::Lost;
                }
                Ok(value)
            }
        }
    }

    /// Outside a test, an irrational value is rounded to double precision.
    fn approximate(&mut self, head: Head, values: &[Ball]) -> Result<Value, Fault> {
        let operands: SmallVec<[&Value; 3]> = values.iter().map(|value| &value.centre).collect();
        match eval::apply(head, &operands, RUNNING_BITS) {
            Err(Fault::Inexact) => {
                self.is_inexact |= self.ty == Ty::REAL;
                eval::approximate(head, &operands)
            }
            Ok(Value::Real(x)) if self.is_inexact && x.bits() > ROUNDED_BITS => {
                Ok(Value::Real(Rational::from_f64(x.to_f64()).unwrap_or(x)))
            }
            result => result,
        }
    }

    fn unknown_function(&mut self, name: &str, arguments: &[Ball]) -> Result<Ball, Stop> {
        let arguments: Vec<Value> = arguments.iter().map(|value| value.key(&mut self.certainty)).collect();
        self.value_of_call(name, Unknown::Function(name, &arguments))
    }

    /// A pure function depends on its arguments, and on what has changed in the memory that they lead to.
    fn pure_call(&mut self, name: &str, mut arguments: Vec<Ball>) -> Result<Ball, Stop> {
        let reads_memory = self.world.reads_memory(name);
        self.cells_offered += if reads_memory { self.cells.len() } else { 0 };
        let is_given_up = self.cells_offered > MOST_CELLS_OFFERED;
        if is_given_up {
            self.certainty = Certainty::Lost;
        }
        if is_given_up || !reads_memory {
            return self.unknown_function(name, &arguments);
        }
        let (mut variant, owner) = (name.to_owned(), name.split_once('.').map(|(owner, _)| owner));
        let leads_anywhere =
            owner.is_some() || arguments.iter().any(|argument| self.world.locate(&argument.centre).is_some());
        if leads_anywhere && self.calls > 0 {
            variant += &format!(" {}", self.calls);
        }
        for (place, value) in self.changed_within_reach(owner, &arguments) {
            variant += &format!(" {place}");
            arguments.push(value);
        }
        self.unknown_function(&variant, &arguments)
    }

    fn value_of_call(&self, name: &str, unknown: Unknown) -> Result<Ball, Stop> {
        self.world.draw(unknown).map(Ball::from).ok_or_else(|| fault(say::undefined_function(name)))
    }

    /// In a test, a call sees and then overwrites every array and every visible variable.
    fn call(&mut self, name: &str, arguments: Vec<Ball>) -> Result<Ball, Stop> {
        let result = self.value_of_call(name, Unknown::Returned(self.calls))?;
        self.record(say::the_call(name), arguments);
        for (changed, value) in self.take_changed_variables().into_iter().chain(self.changed_cells(|_| true)) {
            self.record(say::changed_at_call(changed, name), vec![value]);
        }
        self.cells = FxHashMap::default();
        self.calls += 1;
        Ok(result)
    }

    fn read(&mut self, dest: Var) -> Result<Ball, Stop> {
        let drawn = self.world.draw(Unknown::Read(self.reads));
        self.reads += 1;
        self.record(say::verbatim("read"), Vec::new());
        self.inputs_read.extend(drawn.clone().map(|value| (String::new(), value)));
        let given = drawn.or_else(|| self.input.pop_front()).map(Ball::from);
        given.or_else(|| self.variables.get(dest.index())?.clone()).ok_or_else(|| {
            let fault = Diagnostic::new(say::nothing_to_read());
            Stop::Fault(fault.with_help(say::give_values_to_read()).into())
        })
    }

    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Real(x) if self.is_inexact && x.bits() > SHOWN_BITS && x.to_f64().is_normal() => {
                format!("{:?}", x.to_f64())
            }
            _ => literal::format(self.ty, value).trim_matches(['(', ')']).to_owned(),
        }
    }
}
