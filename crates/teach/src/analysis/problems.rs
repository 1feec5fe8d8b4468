//! Live variables, reaching definitions and available expressions, each as what one instruction generates and kills.

use dagopt_core::{Effect, Function, Instr, Op, Operand, Role, Speller, Var};
use fixedbitset::FixedBitSet as Set;

use super::framework::{Problem, Transfer};
use crate::view::Outline;

fn set_of(items: usize, has: impl Fn(usize) -> bool) -> Set {
    let mut set = Set::with_capacity(items);
    set.extend((0..items).filter(|&item| has(item)));
    set
}

fn is_named(function: &Function, var: Var) -> bool {
    !function.name(var).is_empty()
}

/// The items are the variables, by their indices.
pub(crate) fn live_variables(outline: &Outline) -> Problem {
    let (function, count) = (outline.function, outline.function.variable_count());
    let with_role = |role| set_of(count, |var| function.role(Var(var as u32)).is(role));
    let visible = with_role(Role::VISIBLE);
    let transfer = |instr: &Instr| {
        let mut transfer = Transfer::nothing(count);
        transfer.generated.extend(function.reads(instr).filter(|&var| is_named(function, var)).map(Var::index));
        transfer.killed.extend(instr.dest.some().filter(|&var| is_named(function, var)).map(Var::index));
        if instr.head.observes() {
            transfer.generated.union_with(&visible);
        }
        transfer
    };
    Problem {
        items: function.variables().map(|var| outline.name(var)).collect(),
        is_forward: false,
        needs_all_paths: false,
        boundary: with_role(Role::RESULT),
        transfers: function.code.iter().map(transfer).collect(),
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Definition {
    /// The instruction at this index assigns its result.
    Assignment(usize),
    /// The call or the store through a pointer at this index may assign any variable that it can reach.
    Possible(usize),
    /// The value that a variable has on entry.
    Entry(Var),
}

pub(crate) struct Definitions(pub Vec<Definition>);

impl Definitions {
    pub fn new(function: &Function) -> Definitions {
        let mut definitions = Vec::new();
        for (index, instr) in function.code.iter().enumerate() {
            definitions.extend(function.may_change_all(instr).then_some(Definition::Possible(index)));
            if instr.dest.some().is_some_and(|dest| is_named(function, dest)) {
                definitions.push(Definition::Assignment(index));
            }
        }
        Definitions(definitions)
    }

    /// The items are the definitions: `d1`, `d2` and so on, and `c1`, `c2` for those that are only possible.
    pub fn reaching(&self, function: &Function) -> Problem {
        let (count, mut assignments, mut possible) = (self.0.len(), 0, 0);
        let mut transfers = vec![Transfer::nothing(count); function.code.len()];
        let (mut items, mut of_variable) = (Vec::new(), vec![Vec::new(); function.variable_count()]);
        for (item, &definition) in self.0.iter().enumerate() {
            items.push(match definition {
                Definition::Assignment(index) => {
                    of_variable[function.code[index].dest.index()].push(item);
                    transfers[index].generated.insert(item);
                    assignments += 1;
                    format!("d{assignments}")
                }
                Definition::Possible(index) => {
                    transfers[index].generated.insert(item);
                    possible += 1;
                    format!("c{possible}")
                }
                Definition::Entry(var) => {
                    of_variable[var.index()].push(item);
                    "ENTRY".to_owned()
                }
            });
        }
        for (instr, transfer) in function.code.iter().zip(&mut transfers).filter(|(instr, _)| instr.dest != Var::NONE) {
            transfer.killed.extend(of_variable[instr.dest.index()].iter().copied());
            transfer.killed.difference_with(&transfer.generated);
        }
        let boundary = set_of(count, |item| matches!(self.0[item], Definition::Entry(_)));
        Problem { items, is_forward: true, needs_all_paths: false, boundary, transfers }
    }
}

/// An operation, or an element of an array. A call with side effects is none, and neither is the test of a jump.
fn is_expression(function: &Function, instr: &Instr) -> bool {
    let computes = instr.head.effect() == Effect::Pure && instr.head.is_arithmetic() || instr.head.op == Op::PureCall;
    let is_element = instr.head.op == Op::Load && function.array(instr).is_some();
    (computes || is_element) && instr.dest != Var::NONE && function.reads(instr).all(|var| is_named(function, var))
}

fn spelled(outline: &Outline, instr: &Instr) -> String {
    let (function, op) = (outline.function, instr.head.op);
    let spell = |&operand: &Operand| {
        operand.var().map_or_else(|| Speller::new(function).operand(operand), |var| outline.name(var))
    };
    match (op, &function.operands(instr).iter().map(spell).collect::<Vec<_>>()[..]) {
        (Op::Neg, [a]) => format!("-{a}"),
        (Op::Select, [condition, a, b]) => format!("{condition} ? {a} : {b}"),
        (Op::Load, [array, indices @ ..]) => format!("{array}[{}]", indices.join("][")),
        (_, [a, b]) if op.is_infix() => format!("{a} {} {b}", op.symbol()),
        (_, operands) => format!(
            "{}({})",
            if op.has_symbol() { function.symbol(instr.head.aux) } else { op.symbol() },
            operands.join(", ")
        ),
    }
}

/// Whether an instruction may change the value of an expression.
fn kills(function: &Function, instr: &Instr, expression: &Instr) -> bool {
    let is_changed =
        |var: Var| var == instr.dest || function.may_change_all(instr) && function.role(var).is(Role::VISIBLE);
    let is_stored = |array: Var| {
        function.may_change_all(instr)
            || instr.head.op == Op::Store && function.array(instr).is_none_or(|own| own == array)
    };
    function.reads(expression).any(is_changed) || function.array(expression).is_some_and(is_stored)
}

/// The items are the expressions, as they are written: `a + b` and `b + a` are two.
pub(crate) fn available_expressions(outline: &Outline) -> Problem {
    let function = outline.function;
    let is_same = |a: &Instr, b: &Instr| {
        (a.head.op, a.head.ty, a.head.aux, function.operands(a))
            == (b.head.op, b.head.ty, b.head.aux, function.operands(b))
    };
    let mut expressions: Vec<&Instr> = Vec::new();
    for instr in function.code.iter().filter(|instr| is_expression(function, instr)) {
        if !expressions.iter().any(|known| is_same(known, instr)) {
            expressions.push(instr);
        }
    }
    let count = expressions.len();
    let transfer = |instr: &Instr| {
        let killed = set_of(count, |item| kills(function, instr, expressions[item]));
        Transfer { generated: set_of(count, |item| is_same(instr, expressions[item]) && !killed[item]), killed }
    };
    Problem {
        items: expressions.iter().map(|expression| spelled(outline, expression)).collect(),
        is_forward: true,
        needs_all_paths: true,
        boundary: Set::with_capacity(count),
        transfers: function.code.iter().map(transfer).collect(),
    }
}
