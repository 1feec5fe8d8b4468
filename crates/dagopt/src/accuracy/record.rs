//! Turns two programs into tapes with the same inputs and outputs.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::error::shorten;
use crate::ir::{Function, Interval, Op, Operand, Role, Var, eval, translate};
use crate::limits::FOLDED_BITS;
use crate::number::{Rational, Ty, Value, literal};
use crate::rounding::Tape;
use crate::{Arith, Error, Notation, Program};

pub(super) struct Recording {
    pub tape: Tape,
    /// What each constant has more than its double.
    pub constant_errors: Vec<f64>,
    /// The names of the inputs and of the outputs.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

/// Constants are computed exactly and rounded once, as in generated code.
#[derive(Clone)]
enum Known {
    Constant(Value),
    Step(u32),
}

struct Recorder<'a> {
    function: &'a Function,
    recording: Recording,
    variables: Vec<Option<Known>>,
    /// The inputs by name, and the elements that have been stored to.
    inputs: &'a mut BTreeMap<String, (u32, Interval)>,
    stored: BTreeMap<String, (Var, Known)>,
}

fn refusal(what: &str) -> Error {
    Error::new(format!("rounding errors cannot be measured in code with {what}"))
}

/// The outputs are the results of the first.
pub(super) fn record(programs: [&Program; 2]) -> Result<[Recording; 2], Error> {
    if programs.iter().any(|program| program.notation != Notation::Tac || program.arith != Arith::Real) {
        return Err(Error::new("rounding errors are measured only in three-address code under `--arith real`"));
    }
    let (functions, mut inputs) = (programs.map(|program| translate(&program.functions[0])), BTreeMap::new());
    // The first pass only finds the inputs, which must come first on a tape.
    functions.iter().try_for_each(|function| Recorder::new(function, &mut inputs).run(&[]).map(drop))?;
    inputs.values_mut().zip(0..).for_each(|(input, step)| input.0 = step);
    let first = Recorder::new(&functions[0], &mut inputs).run(&[])?;
    let second = Recorder::new(&functions[1], &mut inputs).run(&first.outputs)?;
    Ok([first, second])
}

impl<'a> Recorder<'a> {
    fn new(function: &'a Function, inputs: &'a mut BTreeMap<String, (u32, Interval)>) -> Recorder<'a> {
        let mut tape = Tape::default();
        inputs.values().for_each(|input| _ = tape.input(input.1, false));
        let recording = Recording {
            tape,
            constant_errors: Vec::new(),
            inputs: inputs.keys().cloned().collect(),
            outputs: Vec::new(),
        };
        Recorder {
            function,
            recording,
            variables: vec![None; function.variable_count()],
            inputs,
            stored: BTreeMap::new(),
        }
    }

    fn input(&mut self, name: &str, var: Option<Var>) -> Known {
        let range = var.and_then(|var| self.function.frame.ranges.get(&var)).copied().unwrap_or(Interval::ALL);
        Known::Step(self.inputs.entry(name.to_owned()).or_insert((0, range)).0)
    }

    fn known(&mut self, operand: Operand) -> Known {
        let Some(var) = operand.var() else {
            return Known::Constant(self.function.value(operand).expect("it is a constant").clone());
        };
        let known =
            self.variables[var.index()].clone().unwrap_or_else(|| self.input(self.function.name(var), Some(var)));
        self.variables[var.index()].insert(known).clone()
    }

    fn step(&mut self, known: &Known) -> u32 {
        let value = match known {
            Known::Step(step) => return *step,
            Known::Constant(value) => value.to_rational().expect("it is rational"),
        };
        let (double, is_rounded) = (value.to_f64(), !value.fits(Ty::F64));
        let error = Rational::from_f64(double).filter(|_| is_rounded).map(|double| (&value - &double).to_f64());
        self.recording.constant_errors.push(error.unwrap_or(0.0));
        self.recording.tape.constant(double, is_rounded)
    }

    /// The name of an element, given the array and the indices.
    fn element(&mut self, array: Option<Var>, indices: &[Operand]) -> Result<(Var, String), Error> {
        let array = array.ok_or_else(|| refusal("a computed array"))?;
        let index = |&operand: &Operand| match self.known(operand) {
            Known::Constant(index) => Ok(format!("[{}]", literal::format(Ty::REAL, &index))),
            Known::Step(_) => Err(refusal("a computed index")),
        };
        let indices: String = indices.iter().map(index).collect::<Result<_, _>>()?;
        Ok((array, format!("{}{indices}", self.function.name(array))))
    }

    /// The outputs are `wanted`, or with none wanted the program's own results.
    fn run(mut self, wanted: &[String]) -> Result<Recording, Error> {
        let (function, mut returned) = (self.function, None);
        for instr in &function.code {
            let (head, operands) = (instr.head, function.operands(instr));
            let value = match head.op {
                Op::Label | Op::Nop => continue,
                Op::Return | Op::Halt => {
                    returned = operands.first().map(|&operand| self.known(operand));
                    break;
                }
                _ if head.clobbers() => return Err(refusal("side effects")),
                Op::Copy => self.known(operands[0]),
                Op::Load => {
                    let (array, name) = self.element(function.array(instr), &operands[1..])?;
                    self.stored
                        .get(&name)
                        .map(|stored| stored.1.clone())
                        .unwrap_or_else(|| self.input(&name, Some(array)))
                }
                Op::Store => {
                    let (array, name) = self.element(function.array(instr), &operands[1..operands.len() - 1])?;
                    let value = self.known(operands[operands.len() - 1]);
                    self.stored.insert(name, (array, value));
                    continue;
                }
                Op::Neg
                | Op::Add
                | Op::Sub
                | Op::Mul
                | Op::Div
                | Op::Rem
                | Op::Pow
                | Op::Compare(_)
                | Op::Select
                | Op::Math(_) => {
                    let values: SmallVec<[Known; 3]> = operands.iter().map(|&operand| self.known(operand)).collect();
                    let constants: Option<SmallVec<[&Value; 3]>> = values
                        .iter()
                        .map(|known| if let Known::Constant(value) = known { Some(value) } else { None })
                        .collect();
                    let folded = constants.and_then(|constants| eval::apply(head, &constants, FOLDED_BITS).ok());
                    folded.map(Known::Constant).unwrap_or_else(|| {
                        let steps: SmallVec<[u32; 3]> = values.iter().map(|known| self.step(known)).collect();
                        Known::Step(self.recording.tape.push(head.op, &steps))
                    })
                }
                op if op.has_target() => return Err(refusal("a jump")),
                op => return Err(refusal(&format!("`{}`", op.symbol()))),
            };
            self.variables[instr.dest.index()] = Some(value);
        }
        let variables = function.frame.interface.outputs.iter().map(|&var| function.name(var).to_owned());
        let elements = self.stored.iter().filter(|(_, stored)| !function.role(stored.0).is(Role::SCRATCH));
        let own =
            variables.chain(elements.map(|(name, _)| name.clone())).chain(returned.as_ref().map(|_| "return".into()));
        self.recording.outputs = if wanted.is_empty() { own.collect() } else { wanted.to_vec() };
        for name in self.recording.outputs.clone() {
            let var = function.frame.names.find(&name).map(Var);
            let known = self.stored.get(&name).map(|stored| stored.1.clone()).or(var.map(|var| self.known(var.into())));
            let known = returned.clone().filter(|_| name == "return").or(known);
            let step = match known.or_else(|| Some(Known::Step(self.inputs.get(&name)?.0))) {
                Some(known) => self.step(&known),
                None => return Err(Error::new(format!("the second program gives `{}` no value", shorten(&name)))),
            };
            self.recording.tape.outputs.push(step);
        }
        Ok(self.recording)
    }
}
