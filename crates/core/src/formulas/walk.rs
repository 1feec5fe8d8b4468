//! From a block to its formulas. Temporaries and copies disappear on the way.

use smallvec::SmallVec;

use super::{Formulas, Mark, Node, Number};
use crate::error::Span;
use crate::flow::Guarded;
use crate::ir::{Function, Head, Instr, Op, Operand, Role, Var, translate};
use crate::{Error, Program, say};

/// The first instruction of a block that is no formula. Each reader of formulas says in its own words why it minds.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    pub head: Head,
    pub span: Option<Span>,
}

struct Walk<'a> {
    function: &'a Function,
    /// Whether the nodes go to the caller who built the block, who gets its side effects and its numbered nodes back.
    is_for_caller: bool,
    /// Whether a call may read the variables, so that each needs its value in time.
    is_observed: bool,
    formulas: Formulas,
    /// The mark of the instruction in hand.
    mark: Mark,
    /// The node that each variable holds.
    held: Vec<Option<usize>>,
    /// The visible variables among those, which a call may change.
    exposed: Vec<Var>,
}

impl Formulas {
    /// The formulas of three-address code, up to the first side effect but on its arrays, or whatever else is no formula.
    #[doc(hidden)]
    pub fn of(program: &Program) -> (Formulas, Result<(), Obstacle>) {
        walk(program, false)
    }

    /// The same for the caller who built the program, with its calls and its numbered nodes.
    #[doc(hidden)]
    pub fn for_caller(program: &Program) -> Result<Formulas, Error> {
        program.expect_three_address_code()?;
        let (formulas, end) = walk(program, true);
        end.map_err(|obstacle| Error::new(say::no_node_for(obstacle.head.op.symbol())))?;
        Ok(formulas)
    }
}

fn walk(program: &Program, is_for_caller: bool) -> (Formulas, Result<(), Obstacle>) {
    let function = &*translate(&program.functions[0]);
    let guarded = Guarded::new(function, program.dialect);
    let mut walk = Walk {
        function,
        is_for_caller,
        is_observed: function.code.iter().any(|instr| instr.head.observes()),
        formulas: Formulas::default(),
        mark: Mark::default(),
        held: vec![None; function.variable_count()],
        exposed: Vec::new(),
    };
    for (index, instr) in function.code.iter().enumerate() {
        let (head, span) = (instr.head, function.span(instr));
        walk.mark = Mark {
            span,
            is_kept: head.is_kept(),
            is_fragile: head.is_fragile(),
            is_grouped: head.is_grouped(),
            is_guarded: guarded.contains(index),
        };
        match head.op {
            Op::Label | Op::Nop => {}
            Op::Return | Op::Halt if !is_for_caller => {
                walk.formulas.returned = function.operands(instr).first().map(|&value| walk.read(value));
                break;
            }
            _ => {
                if head.clobbers() && !is_for_caller || walk.instruction(instr).is_none() {
                    return (walk.formulas, Err(Obstacle { head, span }));
                }
            }
        }
    }
    (walk.formulas, Ok(()))
}

impl Walk<'_> {
    fn push(&mut self, node: Node) -> usize {
        self.formulas.push_marked(node, self.mark)
    }

    fn name(&self, var: Var) -> String {
        self.function.name(var).to_owned()
    }

    fn number(&self, var: Var) -> Option<usize> {
        if self.is_for_caller { self.function.frame.numbered_variables.get(&var).copied() } else { None }
    }

    fn hold(&mut self, var: Var, value: usize) {
        self.held[var.index()] = Some(value);
        if self.is_observed && self.function.role(var).is(Role::VISIBLE) {
            self.exposed.push(var);
        }
    }

    fn read(&mut self, operand: Operand) -> usize {
        let Some(var) = operand.var() else {
            let (ty, value) = self.function.constants.get(operand.constant().expect("it is no variable")).clone();
            return self.push(Node::Constant(Number { ty, value }));
        };
        self.held[var.index()].unwrap_or_else(|| {
            let value = self.push(self.number(var).map_or_else(|| Node::Variable(self.name(var)), Node::Input));
            self.hold(var, value);
            value
        })
    }

    /// `None` if it is no formula.
    fn instruction(&mut self, instr: &Instr) -> Option<()> {
        let (function, head) = (self.function, instr.head);
        let array = function.array(instr);
        let operands = &function.operands(instr)[usize::from(array.is_some())..];
        let operands: SmallVec<[usize; 3]> = operands.iter().map(|&operand| self.read(operand)).collect();
        let value = match head.op {
            Op::Copy => operands[0],
            Op::Load => self.push(Node::Load(self.name(array?), operands.to_vec())),
            Op::Store => {
                let (&value, indices) = operands.split_last()?;
                self.push(Node::Store(self.name(array?), indices.to_vec(), value))
            }
            Op::Call | Op::PureCall => match function.frame.numbered_functions.get(&head.aux) {
                Some(&number) if self.is_for_caller => self.push(Node::Opaque(number, operands.to_vec())),
                _ => self.push(Node::Call(function.symbol(head.aux).into(), operands.to_vec())),
            },
            op => self.push(Node::applying(op, &operands)?),
        };
        if head.clobbers() {
            self.exposed.drain(..).for_each(|var| self.held[var.index()] = None);
        }
        if let Some(dest) = instr.dest.some() {
            self.hold(dest, value);
            let role = function.role(dest);
            if let Some(number) = self.number(dest) {
                self.push(Node::Output(number, value));
            } else if role.is(Role::RESULT) || self.is_observed && role.is(Role::VISIBLE) {
                self.push(Node::Assign(self.name(dest), value));
            }
        }
        Some(())
    }
}
