//! Shows how each result of a block became what the optimized code computes, in the names of the input.
//!
//! Every formula in a line is built from values that [`number_values`] has proved equal, so no step is a guess.

use dagopt_check::{Numbered, number_values};
use dagopt_core::{Function, Op, Printed, Program, Role, Speller, Var, literal};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::view::formula::{applied, atom, set_off};

/// How deep and how large a formula may grow before it is given up.
const DEEPEST: usize = 40;
const MOST_NODES: usize = 400;

/// One of the two programs.
struct Side<'a> {
    function: &'a Function,
    numbered: Vec<Numbered>,
    /// For each instruction and operand, the instruction that last assigned that variable.
    sources: Vec<Vec<Option<usize>>>,
}

impl<'a> Side<'a> {
    fn new(program: &'a Program, numbered: Vec<Numbered>) -> Side<'a> {
        let (function, mut last) = (&program.functions[0], FxHashMap::<Var, usize>::default());
        let sources = function.code.iter().enumerate().map(|(index, instr)| {
            let sources = function.operands(instr).iter().map(|operand| last.get(&operand.var()?).copied()).collect();
            last.extend(instr.dest.some().map(|dest| (dest, index)));
            sources
        });
        Side { function, sources: sources.collect(), numbered }
    }
}

/// The input, up to the statement in hand.
struct Derivation<'a> {
    sides: [Side<'a>; 2],
    /// The value that each named variable has now, and the variables that have had each value.
    current: FxHashMap<Var, usize>,
    holders: FxHashMap<usize, Vec<Var>>,
    /// The variable whose value on entry a value is.
    initial: FxHashMap<usize, Var>,
    /// Whether elements keep their values throughout.
    has_fixed_memory: bool,
}

/// One formula in the making.
struct Writing<'a> {
    /// Whether an operand that has a name and a definition is written as the definition.
    opens: &'a dyn Fn(usize) -> bool,
    /// The values that stand in it as names.
    named: FxHashSet<usize>,
    nodes: usize,
}

impl<'a> Writing<'a> {
    fn new(opens: &'a dyn Fn(usize) -> bool) -> Writing<'a> {
        Writing { opens, named: FxHashSet::default(), nodes: 0 }
    }
}

const WRITTEN: usize = 0;
const OPTIMIZED: usize = 1;

impl Derivation<'_> {
    /// A name that has the value now, by preference `wanted`; or else a name on entry, with a subscript.
    fn name(&self, value: usize, wanted: Option<Var>) -> Option<Printed> {
        let (function, holds) = (self.sides[WRITTEN].function, |var: &Var| self.current.get(var) == Some(&value));
        let holder = wanted.into_iter().chain(self.holders.get(&value).into_iter().flatten().copied()).find(holds);
        let name = holder.map(|var| function.name(var).to_owned());
        name.or_else(|| Some(format!("{}₀", function.name(*self.initial.get(&value)?)))).map(atom)
    }

    fn operand(&self, side: usize, index: usize, slot: usize, writing: &mut Writing, depth: usize) -> Option<Printed> {
        let Side { function, numbered, sources } = &self.sides[side];
        let (operand, value) = (function.operands(&function.code[index])[slot], numbered[index].operands[slot]);
        if let Some(constant) = operand.constant() {
            let (ty, constant) = function.constants.get(constant);
            return Some(atom(literal::format(*ty, constant)));
        }
        let is_written = side == WRITTEN;
        let var = operand.var().filter(|&var| is_written && !function.name(var).is_empty());
        let is_named = !is_written || var.is_some() || sources[index][slot].is_none();
        let name = if is_named { self.name(value, var) } else { None };
        let source = if name.is_none() || (writing.opens)(value) { sources[index][slot] } else { None };
        // A call may have changed the variable since it was assigned.
        let source = source.filter(|&source| numbered[source].value == Some(value));
        let opened = source.and_then(|source| self.formula(side, source, writing, depth + 1));
        opened
            .map(|formula| if var.is_some() { set_off(formula) } else { formula })
            .or_else(|| name.inspect(|_| _ = writing.named.insert(value)))
    }

    fn formula(&self, side: usize, index: usize, writing: &mut Writing, depth: usize) -> Option<Printed> {
        let function = self.sides[side].function;
        let (instr, head) = (&function.code[index], function.code[index].head);
        writing.nodes += 1;
        if depth > DEEPEST
            || writing.nodes > MOST_NODES
            || head.clobbers()
            || head.op == Op::Load && !self.has_fixed_memory
        {
            return None;
        }
        let operands = (0..function.operands(instr).len()).map(|slot| self.operand(side, index, slot, writing, depth));
        let callee = if head.op == Op::PureCall { function.symbol(head.aux) } else { head.op.symbol() };
        applied(head.op, callee, &operands.collect::<Option<Vec<_>>>()?)
    }

    /// The value that the written instruction at `index` gives: as written, with definitions put in, and as optimized.
    fn steps(&self, index: usize, value: usize) -> Option<Vec<String>> {
        let as_written = |opens: &dyn Fn(usize) -> bool| match self.sides[WRITTEN].function.code[index].head.op {
            Op::Store | Op::Write => {
                let slot = self.sides[WRITTEN].numbered[index].operands.len() - 1;
                self.operand(WRITTEN, index, slot, &mut Writing::new(opens), 0)
            }
            _ => self.formula(WRITTEN, index, &mut Writing::new(opens), 0),
        };
        let (optimized, mut last) = (&self.sides[OPTIMIZED], Writing::new(&|_| false));
        let result = self.name(value, None).inspect(|_| _ = last.named.insert(value)).or_else(|| {
            optimized.numbered.iter().enumerate().find_map(|(place, numbered)| {
                match numbered.operands.iter().position(|&operand| operand == value) {
                    Some(slot) => self.operand(OPTIMIZED, place, slot, &mut last, 0),
                    None if numbered.value == Some(value) => self.formula(OPTIMIZED, place, &mut last, 0),
                    None => None,
                }
            })
        })?;
        let opened = as_written(&|value| !last.named.contains(&value));
        let mut steps: Vec<String> = [Some(as_written(&|_| false)?), opened, Some(result)]
            .into_iter()
            .flatten()
            .map(|formula| formula.text)
            .collect();
        steps.dedup();
        let words = |step: &String| Vec::from_iter(step.split(' ').map(str::to_owned));
        let (first, mut last) = (words(steps.first()?), words(steps.last()?));
        // `a + b = b + a` is not worth a line.
        if first != last && last.len() == 3 {
            last.reverse();
        }
        (first != last).then_some(steps)
    }

    fn attach(&mut self, var: Var, value: usize) {
        if !self.sides[WRITTEN].function.name(var).is_empty() && self.current.insert(var, value) != Some(value) {
            self.holders.entry(value).or_default().push(var);
        }
    }

    /// Gives each input its name from the start, since the optimized code may read it earlier.
    fn name_inputs(&mut self) {
        let function = self.sides[WRITTEN].function;
        for (index, instr) in function.code.iter().enumerate() {
            for (slot, operand) in function.operands(instr).iter().enumerate() {
                let (side, var) = (&self.sides[WRITTEN], operand.var());
                if let (Some(var), None) = (var, side.sources[index][slot]) {
                    let value = side.numbered[index].operands[slot];
                    self.initial.insert(value, var);
                    self.attach(var, value);
                }
            }
            if instr.head.clobbers() {
                break;
            }
        }
    }
}

/// A line such as `e = d - b = (b + c) - b = c` for each result that the optimized block computes in another way.
pub(super) fn derivations(written: &Program, optimized: &Program) -> Vec<String> {
    let Some([first, second]) = number_values([written, optimized]) else { return Vec::new() };
    let (sides, function) = ([Side::new(written, first), Side::new(optimized, second)], &written.functions[0]);
    let is_loaded = |array: Option<Var>| {
        function.code.iter().any(|instr| {
            instr.head.op == Op::Load && (array.is_none() || function.array(instr).is_none_or(|own| Some(own) == array))
        })
    };
    let has_fixed_memory = !function
        .code
        .iter()
        .any(|instr| instr.head.clobbers() || instr.head.op == Op::Store && is_loaded(function.array(instr)));
    let (current, holders, initial) = Default::default();
    let mut derivation = Derivation { sides, current, holders, initial, has_fixed_memory };
    derivation.name_inputs();
    let last: FxHashMap<Var, usize> =
        function.code.iter().enumerate().map(|(index, instr)| (instr.dest, index)).collect();
    let mut lines = Vec::new();
    for (index, instr) in function.code.iter().enumerate() {
        let Numbered { operands, value } = &derivation.sides[WRITTEN].numbered[index];
        let (operands, value) = (operands.clone(), *value);
        let read = function
            .operands(instr)
            .iter()
            .zip(&operands)
            .filter_map(|(operand, &value)| Some((operand.var()?, value)));
        read.for_each(|(var, value)| derivation.attach(var, value));
        let place = || {
            let slots = (0..operands.len() - 1)
                .map(|slot| derivation.operand(WRITTEN, index, slot, &mut Writing::new(&|_| false), 0));
            Some(format!("{} =", applied(Op::Load, "", &slots.collect::<Option<Vec<_>>>()?)?.text))
        };
        let subject = match (instr.head.op, instr.dest.some()) {
            (Op::Store, _) => place().zip(operands.last().copied()),
            (Op::Write, _) => Some("write".to_owned()).zip(operands.last().copied()),
            (_, Some(dest)) if function.role(dest).is(Role::RESULT) && last[&dest] == index => {
                Some(format!("{} =", function.name(dest))).zip(value)
            }
            _ => None,
        };
        lines.extend(
            subject.and_then(|(subject, value)| {
                Some(format!("{subject} {}", derivation.steps(index, value)?.join(" = ")))
            }),
        );
        if instr.head.clobbers() {
            derivation.current.retain(|&var, _| !function.role(var).is(Role::VISIBLE));
        }
        instr.dest.some().zip(value).into_iter().for_each(|(dest, value)| derivation.attach(dest, value));
    }
    lines
}

/// Each statement of a block whose value several others read, and how many do.
pub(super) fn shared(program: &Program) -> Vec<(String, usize)> {
    let (function, mut speller) = (&program.functions[0], Speller::new(&program.functions[0]));
    let (mut last, mut readers) = (FxHashMap::<Var, usize>::default(), vec![FxHashSet::default(); function.code.len()]);
    for (index, instr) in function.code.iter().enumerate() {
        function.reads(instr).filter_map(|var| last.get(&var)).for_each(|&source| _ = readers[source].insert(index));
        if instr.head.clobbers() {
            last.retain(|&var, _| !function.role(var).is(Role::VISIBLE));
        }
        last.extend(instr.dest.some().map(|dest| (dest, index)));
    }
    let statements = function.code.iter().map(|instr| (speller.statement(instr, program.style), instr.head.op));
    let counted = statements.zip(readers).filter(|((_, op), readers)| *op != Op::Copy && readers.len() > 1);
    counted.map(|((text, _), readers)| (text, readers.len())).collect()
}
