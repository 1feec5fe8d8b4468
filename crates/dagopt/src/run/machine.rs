//! The interpreter of three-address code.

use std::collections::VecDeque;
use std::fmt;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::World;
use crate::Program;
use crate::error::Diagnostic;
use crate::ir::eval::{self, Fault};
use crate::ir::{Function, Head, Instr, Math, Op, Operand, Role, Var};
use crate::limits::RUNNING_BITS;
use crate::number::random::{combine, hash_text};
use crate::number::{Rational, Ty, Value, literal};

pub(crate) enum Stop {
    Fault(Box<Diagnostic>),
    /// The run took too long, or its output was closed.
    Cut,
}

/// An element of an array, by the array's name; with no name, an address outside every array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell {
    pub array: String,
    pub indices: Vec<Value>,
}

enum Location {
    Variable(String),
    Cell(Cell),
}

pub(crate) struct Machine<'a> {
    pub function: &'a Function,
    pub world: &'a World,
    pub ty: Ty,
    pub variables: Vec<Option<Value>>,
    /// Variables of the world that this program does not name, but has reached through a pointer.
    strangers: FxHashMap<String, Value>,
    /// Each element's value, and when it was first stored to; zero if it was only given.
    cells: FxHashMap<Cell, (Value, usize)>,
    pub input: VecDeque<Value>,
    params: Vec<Value>,
    calls: u64,
    /// In a test: each side effect, and the values that it saw.
    pub trace: Vec<(String, Vec<Value>)>,
    /// In a test: the unknown inputs that were read, with their values.
    pub inputs_read: Vec<(String, Value)>,
    pub returned: Option<Value>,
    /// Whether an irrational value has been rounded.
    pub is_inexact: bool,
    pub instructions: u64,
}

fn fault(message: impl Into<String>) -> Stop {
    Stop::Fault(Diagnostic::new(message).into())
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, world: &'a World) -> Machine<'a> {
        let function = &program.functions[0];
        let (strangers, cells, input, params, trace, inputs_read) = Default::default();
        Machine {
            function,
            world,
            strangers,
            cells,
            input,
            params,
            trace,
            inputs_read,
            ty: program.arith.ty(),
            variables: vec![None; function.variable_count()],
            calls: 0,
            returned: None,
            is_inexact: false,
            instructions: 0,
        }
    }

    pub fn run(&mut self, most_instructions: u64, output: &mut dyn fmt::Write) -> Result<(), Stop> {
        let function = self.function;
        let labels = function.code.iter().enumerate().filter(|(_, instr)| instr.head.op == Op::Label);
        let labels: FxHashMap<u32, usize> = labels.map(|(index, label)| (label.head.aux, index)).collect();
        let mut next = 0;
        while let Some(instr) = function.code.get(next) {
            next += 1;
            self.instructions += u64::from(instr.head.op != Op::Label && !instr.head.is_implicit());
            if self.instructions > most_instructions {
                return Err(Stop::Cut);
            }
            let jumps = self.step(instr, output).map_err(|stop| match stop {
                Stop::Fault(mut fault) => {
                    fault.span = function.span(instr);
                    Stop::Fault(fault)
                }
                Stop::Cut => Stop::Cut,
            })?;
            match labels.get(&instr.head.aux) {
                _ if !jumps => {}
                Some(&target) if instr.head.op.has_target() => next = target,
                _ => {
                    if instr.head.op.has_target() {
                        self.record(format!("goto {}", function.symbol(instr.head.aux)), Vec::new());
                    }
                    break;
                }
            }
        }
        Ok(())
    }

    fn record(&mut self, event: String, values: Vec<Value>) {
        if self.world.seed.is_some() {
            self.trace.push((event, values));
        }
    }

    fn operand(&mut self, operand: Operand) -> Result<Value, Stop> {
        let known = operand.var().map_or(self.function.value(operand), |var| self.variables[var.index()].as_ref());
        match known {
            Some(value) => Ok(value.clone()),
            None => self.load(&Location::Variable(self.function.name(Var(operand.into())).to_owned())),
        }
    }

    /// Returns whether control leaves the straight line.
    fn step(&mut self, instr: &Instr, output: &mut dyn fmt::Write) -> Result<bool, Stop> {
        let (head, function) = (instr.head, self.function);
        let mut values = SmallVec::<[Value; 3]>::new();
        for &operand in function.operands(instr) {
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
                let holds = relation.map_or(!values[0].is_zero(), |relation| {
                    eval::holds(relation, self.ty, &values[0], &values[values.len() - 1])
                });
                return Ok(holds == matches!(head.op, Op::If(_)));
            }
            Op::Address => Some(self.world.address_of(function.name(Var(head.aux)))),
            Op::Load | Op::LoadPointer => Some(self.load(&self.locate(&values))?),
            Op::Store | Op::StorePointer => {
                let value = values.pop().expect("a store has a value");
                self.store(self.locate(&values), value);
                None
            }
            Op::Param => {
                self.params.extend(values);
                None
            }
            Op::Write => {
                writeln!(output, "{}", self.show(&values[0])).map_err(|_| Stop::Cut)?;
                self.record("write".into(), values.into_vec());
                None
            }
            Op::Read => Some(self.read(instr.dest)?),
            Op::CallParams => {
                let count = values[0].to_i64().unwrap_or(0) as usize;
                let arguments = self.params.split_off(self.params.len().saturating_sub(count));
                let known = Math::named(function.symbol(head.aux)).filter(|math| math.arity() == arguments.len());
                Some(match known {
                    Some(math) => self.evaluate(Head::new(Op::Math(math), self.ty), &arguments)?,
                    None => self.call(function.symbol(head.aux), arguments)?,
                })
            }
            Op::Call | Op::Property => Some(self.call(function.symbol(head.aux), values.into_vec())?),
            Op::PureCall | Op::PureProperty => Some(self.unknown_function(function.symbol(head.aux), &values)?),
            _ if head.clobbers() && self.world.seed.is_some() => Some(self.call(head.op.symbol(), values.into_vec())?),
            _ => Some(self.evaluate(head, &values)?),
        };
        if let Some(dest) = instr.dest.some() {
            self.variables[dest.index()] = result;
        }
        Ok(false)
    }

    fn evaluate(&mut self, head: Head, values: &[Value]) -> Result<Value, Stop> {
        let operands: SmallVec<[&Value; 3]> = values.iter().collect();
        let result = match eval::apply(
            head,
            &operands,
            if self.world.seed.is_some() { RUNNING_BITS / 64 } else { RUNNING_BITS },
        ) {
            Err(Fault::Inexact) => {
                self.is_inexact |= self.ty == Ty::REAL;
                eval::approximate(head, &operands)
            }
            Err(Fault::Undefined) if self.ty.is_int() && self.world.seed.is_some() => {
                if let (Op::Math(Math::Cos | Math::Cosh), [Value::Int(n)]) = (head.op, values) {
                    // Whatever else they mean among integers, these two are even.
                    return self.unknown_function(head.op.symbol(), &[Value::of(self.ty, n.wrapping_abs())]);
                }
                return self.unknown_function(head.op.symbol(), values);
            }
            Err(Fault::TooLarge) if self.world.seed.is_some() => return Err(Stop::Cut),
            // Once a value has been rounded, keeping thousands of digits only costs time.
            Ok(Value::Real(x)) if self.is_inexact && x.bits() > 512 => {
                Ok(Value::Real(Rational::from_f64(x.to_f64()).unwrap_or(x)))
            }
            result => result,
        };
        result.map_err(|cause| fault(cause.describe()))
    }

    fn unknown_function(&self, name: &str, arguments: &[Value]) -> Result<Value, Stop> {
        // Arguments that differ only by rounding should give the same result.
        let hash = |value: &Value| {
            if self.is_inexact { (value.to_f64() as f32).to_bits().into() } else { hash_text(&self.show(value)) }
        };
        let key = arguments.iter().fold(hash_text(name), |key, value| combine(key, hash(value)));
        self.world.draw(key).ok_or_else(|| fault(format!("`{name}` has no definition, so it cannot be run")))
    }

    /// In a test, a call sees and then overwrites every array and every visible variable.
    fn call(&mut self, name: &str, arguments: Vec<Value>) -> Result<Value, Stop> {
        let result = self.unknown_function(name, &[Value::of(self.ty, self.calls as i64)])?;
        self.record(format!("the call of {name}"), arguments);
        for (changed, value) in self.changed_variables().into_iter().chain(self.changed_cells(|_| true)) {
            self.record(format!("{changed} at the call of {name}"), vec![value]);
        }
        for var in self.function.variables().filter(|&var| self.world.is_visible(self.function.name(var))) {
            self.variables[var.index()] = None;
        }
        self.cells.clear();
        self.strangers.clear();
        self.calls += 1;
        Ok(result)
    }

    fn changed_variables(&self) -> Vec<(String, Value)> {
        let own = self
            .function
            .variables()
            .filter_map(|var| Some((self.function.name(var), self.variables[var.index()].as_ref()?)));
        let all = own.chain(self.strangers.iter().map(|(name, value)| (name.as_str(), value)));
        let is_changed = |(name, value): &(&str, &Value)| {
            self.world.is_visible(name) && self.world.initial(name, self.calls).as_ref() != Some(value)
        };
        let mut changed: Vec<_> =
            all.filter(is_changed).map(|(name, value)| (name.to_owned(), value.clone())).collect();
        changed.sort_by(|a, b| a.0.cmp(&b.0));
        changed
    }

    pub fn changed_cells(&self, is_wanted: impl Fn(&Cell) -> bool) -> Vec<(String, Value)> {
        let changed = self
            .cells
            .iter()
            .filter(|(cell, (value, _))| is_wanted(cell) && self.initial_cell(cell).as_ref() != Some(value));
        let mut changed: Vec<_> = changed.map(|(cell, (value, _))| (self.spell(cell), value.clone())).collect();
        changed.sort_by(|a, b| a.0.cmp(&b.0));
        changed
    }

    fn read(&mut self, dest: Var) -> Result<Value, Stop> {
        let drawn = self.world.draw(combine(hash_text("read"), self.trace.len() as u64));
        self.record("read".into(), Vec::new());
        self.inputs_read.extend(drawn.clone().map(|value| (String::new(), value)));
        let value = drawn.or_else(|| self.input.pop_front()).or_else(|| self.variables.get(dest.index())?.clone());
        value.ok_or_else(|| {
            Stop::Fault(
                Diagnostic::new("there is nothing left to read")
                    .with_help("give a value for each `read`, in order")
                    .into(),
            )
        })
    }

    /// What a pointer, or a base and its indices, point to.
    fn locate(&self, values: &[Value]) -> Location {
        let (object, offset) = match self.world.locate(&values[0]) {
            Some((object, offset)) => (Some(object), offset),
            None => (None, values[0].clone()),
        };
        let mut indices = values[1..].to_vec();
        match indices.first_mut() {
            Some(first) => {
                *first = eval::apply(Head::new(Op::Add, self.ty), &[&offset, first], usize::MAX).unwrap_or(offset)
            }
            None => indices.push(offset),
        }
        match object {
            Some(object) if self.world.is_array(object.name) => {
                Location::Cell(Cell { array: object.name.to_owned(), indices })
            }
            Some(object) if indices.len() == 1 && indices[0].is_zero() && (values.len() == 1 || !object.is_foreign) => {
                Location::Variable(object.name.to_owned())
            }
            _ => Location::Cell(Cell {
                array: object.map_or(String::new(), |object| format!("(&{})", object.name)),
                indices,
            }),
        }
    }

    fn initial_cell(&self, cell: &Cell) -> Option<Value> {
        self.world.seed?;
        self.world.draw(combine(hash_text(&self.spell(cell)), self.calls))
    }

    fn load(&mut self, location: &Location) -> Result<Value, Stop> {
        let (name, known, initial) = match location {
            Location::Variable(name) => (name.clone(), self.assigned(name), self.world.initial(name, self.calls)),
            Location::Cell(cell) => {
                (self.spell(cell), self.cells.get(cell).map(|(value, _)| value), self.initial_cell(cell))
            }
        };
        if let Some(value) = known {
            return Ok(value.clone());
        }
        let Some(value) = initial else {
            return Err(Stop::Fault(
                Diagnostic::new(format!("`{name}` has no value"))
                    .with_help(format!("give it one, as in `{name}=1`"))
                    .into(),
            ));
        };
        if self.calls == 0 && self.inputs_read.len() < 10_000 && !self.world.is_array(&name) {
            self.inputs_read.push((name, value.clone()));
        }
        Ok(value)
    }

    fn assigned(&self, name: &str) -> Option<&Value> {
        self.function
            .frame
            .names
            .find(name)
            .map_or(self.strangers.get(name), |var| self.variables[var as usize].as_ref())
    }

    /// The value of a variable now.
    pub fn variable(&self, name: &str) -> Option<Value> {
        self.assigned(name).cloned().or_else(|| self.world.initial(name, self.calls))
    }

    fn store(&mut self, location: Location, value: Value) {
        match location {
            Location::Variable(name) => match self.function.frame.names.find(&name) {
                Some(var) => self.variables[var as usize] = Some(value),
                None => drop(self.strangers.insert(name, value)),
            },
            Location::Cell(cell) => {
                let now = self.instructions as usize;
                let entry = self.cells.entry(cell).or_insert((value.clone(), 0));
                *entry = (value, if entry.1 == 0 { now } else { entry.1 });
            }
        }
    }

    pub(super) fn give_element(&mut self, array: Var, indices: &[Value], value: Value) {
        let base = self.world.pointer_to(self.function.name(array));
        self.variables[array.index()] = Some(base.clone());
        if let Location::Cell(cell) = self.locate(&[&[base], indices].concat()) {
            self.cells.insert(cell, (value, 0));
        }
    }

    fn spell(&self, cell: &Cell) -> String {
        let index = |value: &Value| value.to_i64().map_or_else(|| literal::format(self.ty, value), |n| n.to_string());
        format!("{}[{}]", cell.array, cell.indices.iter().map(index).collect::<Vec<_>>().join("]["))
    }

    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Real(x) if self.is_inexact && x.bits() > 32 => format!("{:?}", x.to_f64()),
            _ => literal::format(self.ty, value).trim_matches(['(', ')']).to_owned(),
        }
    }

    pub fn is_scratch(&self, cell: &Cell) -> bool {
        self.function.frame.names.find(&cell.array).is_some_and(|var| self.function.role(Var(var)).is(Role::SCRATCH))
    }

    pub(super) fn results(&self) -> Vec<(String, String)> {
        let function = self.function;
        let is_result = |var: &Var| function.role(*var).is(Role::RESULT) && function.role(*var).is(Role::ASSIGNED);
        let variables = function.variables().filter(is_result);
        let variables =
            variables.filter_map(|var| Some((function.name(var).to_owned(), self.variables[var.index()].as_ref()?)));
        let mut cells: Vec<_> =
            self.cells.iter().filter(|(cell, (_, time))| *time > 0 && !self.is_scratch(cell)).collect();
        cells.sort_by_key(|(_, (_, time))| *time);
        let cells = cells.into_iter().map(|(cell, (value, _))| (self.spell(cell), value));
        let returned = self.returned.iter().map(|value| ("return".to_owned(), value));
        variables.chain(cells).chain(returned).map(|(name, value)| (name, self.show(value))).collect()
    }
}
