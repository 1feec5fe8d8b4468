//! From formulas to a block.

use smallvec::SmallVec;

use super::{Formulas, Mark, Node, Number};
use crate::error::Diagnostic;
use crate::ir::{Draft, Flags, Head, Op, Operand, Var, is_name};
use crate::limits::LITERAL_DIGITS;
use crate::{Error, Message, ParseOptions, Program, Ty, Value, say};

/// A larger constant could be written, but not read again.
const LITERAL_BITS: usize = (LITERAL_DIGITS as f64 * std::f64::consts::LOG2_10) as usize + 1;

struct Drafter<'a> {
    draft: Draft<'a>,
    /// Whether the nodes are the trees of statements.
    has_statements: bool,
    /// The value of each node so far.
    values: Vec<Option<Operand>>,
    /// The leaves of a statement that no instruction has read yet.
    waiting: Vec<usize>,
}

impl Formulas {
    /// The options give the arithmetic, the live names and the pure functions.
    #[doc(hidden)]
    pub fn program(&self, options: &ParseOptions) -> Result<Program, Error> {
        let (source, has_statements) = (self.source.clone().unwrap_or_default(), self.source.is_some());
        let mut drafter = Drafter { draft: Draft::new(options), has_statements, values: vec![], waiting: vec![] };
        let mut is_first = true;
        for (index, node) in self.nodes.iter().enumerate() {
            // Names are listed as they stand in the text, where a target comes before its formula.
            if has_statements
                && is_first
                && let Some(Node::Assign(name, _) | Node::Store(name, ..)) =
                    self.nodes[index..].iter().find(|node| is_statement(node))
            {
                drafter.draft.variable(name);
            }
            is_first = is_statement(node);
            let mark = self.marks.get(index).copied().unwrap_or_default();
            let placed = |cause| Error::in_source(vec![Diagnostic::at(mark.span, cause)], &source);
            let value = drafter.node(node, mark).map_err(placed)?;
            drafter.values.push(value);
            if is_statement(node) {
                drafter.draft.end_statement(mark.span.unwrap_or_default());
            }
        }
        if has_statements && self.nodes.is_empty() {
            drafter.draft.note(say::no_code());
        }
        drafter.copy_overwritten_values();
        let program = drafter.draft.finish(&source, |name| name.trim().to_owned());
        let mut program = program.map_err(|faults| Error::in_source(faults, &source))?;
        program.is_quoted = false;
        program.foreign = self.foreign.clone();
        program.dialect.is_floating_point = true;
        Ok(program)
    }
}

fn is_statement(node: &Node) -> bool {
    matches!(node, Node::Assign(..) | Node::Store(..) | Node::Output(..))
}

fn checked(name: &str) -> Result<&str, Message> {
    if is_name(name) {
        return Ok(name);
    }
    Err(say::not_a_name(name))
}

impl Drafter<'_> {
    /// A numbered node gets a name that no other can have. It only serves to show the node.
    fn numbered(&mut self, kind: &str, number: usize) -> Var {
        let var = self.draft.variable(&format!("{kind}#{number}"));
        self.draft.frame.numbered_variables.insert(var, number);
        var
    }

    fn variable(&mut self, name: &str) -> Result<Var, Message> {
        self.expect_one_role(self.draft.frame.symbols.find(name), name)?;
        Ok(self.draft.variable(checked(name)?))
    }

    /// In a statement `x(i)` may be an element or a call, so a name that is both has been misread.
    fn expect_one_role(&self, other_role: Option<u32>, name: &str) -> Result<(), Message> {
        if self.has_statements && other_role.is_some() {
            return Err(say::variable_and_function(name));
        }
        Ok(())
    }

    /// Fixes the moment at which an operand is read.
    fn snapshot(&mut self, value: Operand) -> Operand {
        self.draft.compute(Head { flags: Flags::IMPLICIT, ..self.draft.head(Op::Copy) }, &[value])
    }

    fn leaf(&mut self, value: Operand) -> Operand {
        if self.has_statements {
            self.waiting.push(self.values.len());
        } else if value.var().is_some() {
            return self.snapshot(value);
        }
        value
    }

    /// Operands are read from left to right, so the leaves that wait for a later node are read before this one runs.
    /// Each operand of a choice ends with an instruction of its own, which shows where its arms begin.
    fn operands(&mut self, node: &Node) -> Result<SmallVec<[Operand; 4]>, Message> {
        let places = node.operands();
        for leaf in std::mem::take(&mut self.waiting) {
            if matches!(node, Node::Choose(..)) || !places.contains(&leaf) {
                self.values[leaf] = self.values[leaf].map(|value| self.snapshot(value));
            }
        }
        let values = places.iter().map(|&place| *self.values.get(place)?).collect::<Option<_>>();
        values.ok_or_else(say::bad_operand)
    }

    fn node(&mut self, node: &Node, mark: Mark) -> Result<Option<Operand>, Message> {
        let leaf = match node {
            Node::Variable(name) => Some(self.variable(name)?.into()),
            Node::Input(number) => Some(self.numbered("input", *number).into()),
            Node::Constant(number) if !number.value.is_finite() => return Err(say::not_finite(number)),
            Node::Constant(Number { value: Value::Real(x), .. }) if x.bits() > LITERAL_BITS => {
                return Err(say::too_many_digits(LITERAL_DIGITS));
            }
            Node::Constant(number) => Some(self.draft.constant(number.in_type(self.draft.ty)?)),
            // A sign belongs to its literal.
            Node::Negate(x) if self.waiting.last() == Some(x) => {
                let size = self.values[*x].and_then(|x| self.draft.function.value(x));
                size.map(|size| size.negated(self.draft.ty)).map(|negated| {
                    self.waiting.pop();
                    self.draft.constant(negated)
                })
            }
            _ => None,
        };
        if let Some(leaf) = leaf {
            return Ok(Some(self.leaf(leaf)));
        }
        let mut operands = self.operands(node)?;
        let mut head = self.draft.head(node.arithmetic().unwrap_or(Op::Call));
        match node {
            Node::Assign(name, _) => return self.variable(name).map(|dest| self.assign(dest, operands[0])),
            Node::Output(number, _) => {
                let dest = self.numbered("output", *number);
                return Ok(self.assign(dest, operands[0]));
            }
            Node::Load(array, indices) | Node::Store(array, indices, _) => {
                if indices.is_empty() {
                    return Err(say::needs_index(array));
                }
                operands.insert(0, self.variable(array)?.into());
                if let Node::Store(..) = node {
                    self.draft.effect(Op::Store, 0, &operands);
                    return Ok(None);
                }
                head.op = Op::Load;
            }
            Node::Call(name, _) => {
                self.expect_one_role(self.draft.frame.names.find(name), name)?;
                head.aux = self.draft.frame.symbols.intern(checked(name)?);
            }
            Node::Opaque(number, _) => {
                (head.op, head.aux) = (Op::PureCall, self.draft.frame.symbols.intern(&format!("opaque#{number}")));
                self.draft.frame.numbered_functions.insert(head.aux, *number);
            }
            Node::Choose(..) => self.draft.has_lazy_arms = self.has_statements,
            _ if self.draft.ty.is_float() && head.op.needs_integers() => {
                return Err(say::bitwise_on_floats());
            }
            Node::Math(function, _) if function.arity() != operands.len() => {
                let (name, wanted, given) = (function.name(), function.arity(), operands.len());
                let plural = if wanted == 1 { "" } else { "s" };
                return Err(say::wrong_arity(name, wanted, plural, given));
            }
            _ => {}
        }
        if mark.is_kept {
            head.flags = Flags::KEEP;
        } else if mark.is_grouped && head.ty == Ty::REAL {
            head.flags = Flags::GROUPED;
        }
        Ok(Some(self.draft.compute(head, &operands)))
    }

    /// An assignment has no value.
    fn assign(&mut self, dest: Var, value: Operand) -> Option<Operand> {
        if self.has_statements && self.draft.last_for(value).is_some() {
            self.draft.redirect_last(dest);
        } else {
            self.draft.emit(self.draft.head(Op::Copy), dest, &[value]);
        }
        None
    }

    /// A value that is used after its variable has been assigned again needs a real copy.
    fn copy_overwritten_values(&mut self) {
        let function = &mut self.draft.function;
        let mut assigned_at: Vec<Option<usize>> = vec![None; self.draft.frame.names.len()];
        for index in 0..function.code.len() {
            let instr = function.code[index];
            for read in function.reads(&instr).collect::<SmallVec<[Var; 4]>>() {
                let Some(at) = assigned_at[read.index()] else { continue };
                let copy = &function.code[at];
                if copy.head.is_implicit() && function.reads(copy).any(|var| assigned_at[var.index()] > Some(at)) {
                    function.code[at].head.flags = Flags::NONE;
                }
            }
            if let Some(dest) = instr.dest.some() {
                assigned_at[dest.index()] = Some(index);
            }
        }
    }
}
