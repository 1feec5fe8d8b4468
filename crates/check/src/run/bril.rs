//! The interpreter of Bril. It prints, and counts instructions, as Bril's reference interpreter does.

use std::fmt;

use dagopt_core::limits::CALL_DEPTH;
use dagopt_core::{Diagnostic, Error, Function, Instr, Message, Op, Operand, Options, Program, Ty, Value, Var, eval};
use dagopt_notation::bril::CHAR;
use rustc_hash::FxHashMap;

use super::Run;
use crate::say;

/// The most elements that may be allocated at once.
const HEAP_ELEMENTS: usize = 1 << 28;

#[derive(Clone)]
enum Slot {
    Unset,
    Number(Value),
    Pointer { allocation: u32, offset: i64 },
}

/// A call that is under way.
struct Activation {
    function: usize,
    next: usize,
    /// Where its variables begin on the stack.
    base: usize,
}

struct Machine<'a> {
    functions: &'a [Function],
    /// For each function and each of its symbols: the label's instruction, and the function of that name.
    targets: Vec<Vec<(usize, usize)>>,
    stack: Vec<Slot>,
    callers: Vec<Activation>,
    active: Activation,
    heap: FxHashMap<u32, Vec<Slot>>,
    allocations: u32,
    elements: usize,
    instructions: u64,
}

type Outcome<T> = Result<T, Message>;

fn show(ty: Ty, value: &Value) -> String {
    let x = value.to_f64();
    match (ty, value) {
        (Ty::BOOL, _) => (!value.is_zero()).to_string(),
        (CHAR, Value::Int(code)) => char::from_u32(*code as u32).unwrap_or_default().to_string(),
        (_, Value::Int(n)) => n.to_string(),
        _ if x.is_infinite() => if x < 0.0 { "-Infinity" } else { "Infinity" }.into(),
        _ if x != 0.0 && libm::log10(x.abs()).abs() >= 10.0 => {
            format!("{x:.17e}").replace('e', "e+").replace("+-", "-")
        }
        // JavaScript rounds a tie away from zero, and Rust to even. Ties are the odd multiples of 2^-18.
        _ if (x * 262_144.0).abs() % 2.0 == 1.0 => {
            let exact = format!("{x:.18}");
            format!("{}{}", &exact[..exact.len() - 2], (exact.as_bytes()[exact.len() - 2] + 1) as char)
        }
        _ => format!("{x:.17}"),
    }
}

fn argument(ty: Ty, text: &str) -> Option<Slot> {
    Some(Slot::Number(match ty {
        Ty::BOOL => Value::of(ty, text.parse::<bool>().ok()?.into()),
        CHAR => Value::of(ty, u32::from(text.parse::<char>().ok()?).into()),
        Ty::I64 => Value::Int(text.parse().ok()?),
        Ty::F64 => Value::float(ty, text.parse().ok()?),
        _ => return None,
    }))
}

pub(super) fn run(
    program: &Program,
    arguments: &[&str],
    output: &mut dyn fmt::Write,
    watch: &Options,
) -> Result<Run, Error> {
    let functions = &program.functions;
    let by_name: FxHashMap<&str, usize> =
        functions.iter().enumerate().map(|(index, function)| (function.frame.name.as_str(), index)).collect();
    let main = *by_name.get("main").ok_or_else(|| Error::new(say::no_main()))?;
    let (parameters, mut stack) =
        (&functions[main].frame.parameters, vec![Slot::Unset; functions[main].variable_count()]);
    if parameters.len() != arguments.len() {
        return Err(Error::new(say::main_arguments(parameters.len(), arguments.len())));
    }
    for (&parameter, text) in parameters.iter().zip(arguments) {
        let value = functions[main].type_of(parameter).and_then(|ty| argument(ty, text));
        stack[parameter.index()] =
            value.ok_or_else(|| Error::new(say::argument_misfit(text, functions[main].name(parameter))))?;
    }
    let targets_of = |function: &Function| {
        let callee = |symbol| by_name.get(function.symbol(symbol)).copied().unwrap_or_default();
        let mut targets: Vec<(usize, usize)> =
            (0..function.frame.symbols.len() as u32).map(|symbol| (0, callee(symbol))).collect();
        let labels = function.code.iter().enumerate().filter(|(_, instr)| instr.head.op == Op::Label);
        labels.for_each(|(index, label)| targets[label.head.aux as usize].0 = index + 1);
        targets
    };
    let (targets, active) =
        (functions.iter().map(targets_of).collect(), Activation { function: main, next: 0, base: 0 });
    let (callers, heap) = Default::default();
    let mut machine =
        Machine { functions, targets, stack, callers, active, heap, allocations: 0, elements: 0, instructions: 0 };
    machine.run(output, watch).map_err(|message| {
        let function = &functions[machine.active.function];
        let at = machine.active.next.checked_sub(1).and_then(|index| function.span(function.code.get(index)?));
        super::failure(program, Diagnostic::at(at, message))
    })?;
    watch.unless_cancelled()?;
    Ok(Run { results: Vec::new(), instructions: machine.instructions })
}

impl Machine<'_> {
    fn slot(&self, operand: Operand) -> Outcome<Slot> {
        match operand.var().map(|var| &self.stack[self.active.base + var.index()]) {
            Some(pointer @ Slot::Pointer { .. }) => Ok(pointer.clone()),
            _ => Ok(Slot::Number(self.number(operand)?.clone())),
        }
    }

    #[inline]
    fn number(&self, operand: Operand) -> Outcome<&Value> {
        let function = || &self.functions[self.active.function];
        let Some(var) = operand.var() else { return function().value(operand).ok_or_else(say::pointer_for_number) };
        match &self.stack[self.active.base + var.index()] {
            Slot::Number(value) => Ok(value),
            Slot::Pointer { .. } => Err(say::pointer_for_number()),
            Slot::Unset => Err(say::no_value(function().name(var))),
        }
    }

    fn integer(&self, operand: Operand) -> Outcome<i64> {
        Ok(self.number(operand)?.to_i64().unwrap_or_default())
    }

    fn pointer(&self, operand: Operand) -> Outcome<(u32, i64)> {
        if let Slot::Pointer { allocation, offset } = self.slot(operand)? {
            Ok((allocation, offset))
        } else {
            Err(say::not_a_pointer())
        }
    }

    fn element(&mut self, pointer: Operand) -> Outcome<&mut Slot> {
        let (allocation, offset) = self.pointer(pointer)?;
        let elements = self.heap.get_mut(&allocation).ok_or_else(say::freed_memory)?;
        usize::try_from(offset).ok().and_then(|offset| elements.get_mut(offset)).ok_or_else(say::out_of_bounds)
    }

    fn assign(&mut self, dest: Var, slot: Slot) {
        if let Some(dest) = dest.some() {
            self.stack[self.active.base + dest.index()] = slot;
        }
    }

    /// Returns `false` when `main` has returned.
    fn leave(&mut self, result: Slot) -> bool {
        let Some(caller) = self.callers.pop() else { return false };
        self.stack.truncate(std::mem::replace(&mut self.active, caller).base);
        self.assign(self.functions[self.active.function].code[self.active.next - 1].dest, result);
        true
    }

    fn run(&mut self, output: &mut dyn fmt::Write, watch: &Options) -> Outcome<()> {
        while !watch.is_cancelled() {
            let function = &self.functions[self.active.function];
            let Some(instr) = function.code.get(self.active.next) else {
                if self.leave(Slot::Unset) { continue } else { break }
            };
            let (operands, aux) = (function.operands(instr), instr.head.aux as usize);
            self.active.next += 1;
            self.instructions += u64::from(instr.head.op != Op::Label);
            match instr.head.op {
                Op::Label | Op::Nop => {}
                Op::Goto => self.active.next = self.targets[self.active.function][aux].0,
                Op::If(_) => {
                    let label = if self.number(operands[0])?.is_zero() {
                        function.code[self.active.next].head.aux as usize
                    } else {
                        aux
                    };
                    self.active.next = self.targets[self.active.function][label].0;
                }
                Op::Return => {
                    if !self.leave(operands.first().map_or(Ok(Slot::Unset), |&result| self.slot(result))?) {
                        break;
                    }
                }
                Op::Call => self.call(self.targets[self.active.function][aux].1, operands)?,
                Op::Write => {
                    let shown = |&operand: &Operand| match self.slot(operand)? {
                        Slot::Number(value) => {
                            Ok(show(operand.var().and_then(|var| function.type_of(var)).unwrap_or(Ty::I64), &value))
                        }
                        _ => Ok("[object Object]".to_owned()),
                    };
                    if writeln!(output, "{}", operands.iter().map(shown).collect::<Outcome<Vec<_>>>()?.join(" "))
                        .is_err()
                    {
                        return Ok(());
                    }
                }
                _ => {
                    let result = self.compute(instr, operands)?;
                    self.assign(instr.dest, result);
                }
            }
        }
        if self.heap.is_empty() { Ok(()) } else { Err(say::memory_not_freed()) }
    }

    fn call(&mut self, callee: usize, arguments: &[Operand]) -> Outcome<()> {
        let (function, base) = (&self.functions[callee], self.stack.len());
        if self.callers.len() >= CALL_DEPTH || base > HEAP_ELEMENTS / 4 {
            return Err(say::calls_too_deep());
        }
        self.stack.resize(base + function.variable_count(), Slot::Unset);
        for (parameter, &argument) in function.frame.parameters.iter().zip(arguments) {
            self.stack[base + parameter.index()] = self.slot(argument)?;
        }
        self.callers.push(std::mem::replace(&mut self.active, Activation { function: callee, next: 0, base }));
        Ok(())
    }

    fn compute(&mut self, instr: &Instr, operands: &[Operand]) -> Outcome<Slot> {
        Ok(match instr.head.op {
            Op::Copy => self.slot(operands[0])?,
            Op::Alloc => {
                let size = usize::try_from(self.integer(operands[0])?)
                    .ok()
                    .filter(|&size| size > 0 && size <= HEAP_ELEMENTS - self.elements);
                let size = size.ok_or_else(say::too_many_elements)?;
                (self.allocations, self.elements) = (self.allocations.wrapping_add(1), self.elements + size);
                self.heap.insert(self.allocations, vec![Slot::Unset; size]);
                Slot::Pointer { allocation: self.allocations, offset: 0 }
            }
            Op::Free => {
                let (allocation, offset) = self.pointer(operands[0])?;
                let freed = if offset == 0 { self.heap.remove(&allocation) } else { None };
                self.elements -= freed.ok_or_else(say::not_an_allocation)?.len();
                Slot::Unset
            }
            Op::Offset => {
                let (allocation, offset) = self.pointer(operands[0])?;
                Slot::Pointer { allocation, offset: offset.wrapping_add(self.integer(operands[1])?) }
            }
            Op::Load => match self.element(operands[0])? {
                Slot::Unset => return Err(say::unwritten_memory()),
                slot => slot.clone(),
            },
            Op::Store => {
                *self.element(operands[0])? = self.slot(operands[1])?;
                Slot::Unset
            }
            Op::ToChar => {
                let code = self.integer(operands[0])?;
                u32::try_from(code).ok().and_then(char::from_u32).ok_or_else(|| say::not_a_character(code))?;
                Slot::Number(Value::Int(code))
            }
            _ => {
                let (first, last) = (self.number(operands[0])?, self.number(operands[operands.len() - 1])?);
                Slot::Number(
                    eval::apply(instr.head, &[first, last][..operands.len()], 0).map_err(eval::Fault::describe)?,
                )
            }
        })
    }
}
