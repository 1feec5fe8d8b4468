//! Writes new values as formulas of the file's language.

use dagopt::Binary;
use dagopt_core::{Precedence, Printed};
use rustc_hash::FxHashMap;

use super::edit::SPACE;
use super::graph::{Op, Value};
use super::memory::Atom;
use super::reading::Reading;
use crate::deeper;
use crate::expression::is_needless;
use crate::languages::Style;
use crate::types::NumberType;

pub(super) struct Printer<'a> {
    pub reading: &'a Reading<'a>,
    pub style: &'a Style,
    /// The type in which the new code computes.
    pub ty: NumberType,
    pub names: FxHashMap<Value, &'a str>,
}

impl Printer<'_> {
    /// The value by its name, if it has one.
    pub fn reference(&self, value: Value) -> Printed {
        self.names.get(&value).map_or_else(|| deeper(|| self.formula(value)), |&name| Printed::atom(name))
    }

    /// Whether the formula of a value names a temporary.
    pub fn reads_temporary(&self, value: Value) -> bool {
        self.names.contains_key(&value)
            || self.reading.graph[value].operands.iter().any(|&operand| deeper(|| self.reads_temporary(operand)))
    }

    pub fn formula(&self, value: Value) -> Printed {
        let graph = &self.reading.graph;
        let operands = &graph[value].operands;
        match &graph[value].op {
            Op::Atom(atom) => {
                let text = self.atom(&self.reading.memory.atoms[*atom]);
                if self.needs_cast(value) { (self.style.cast)(&self.ty, &text) } else { text }
            }
            Op::Constant(digits) if self.reading.domain.is_integer() => Printed::atom(digits),
            Op::Constant(digits) => (self.style.literal)(&self.ty, digits),
            Op::Seal(_) => self.reference(operands[0]),
            Op::Negate => self.reference(operands[0]).negated(),
            Op::Call(callee) => self.call(&graph.callees[*callee].spelling, operands),
            Op::Binary(Binary::Pow) if self.style.power_is_call => {
                let pow = graph.callees.iter().find(|callee| callee.is_known && callee.name == "pow");
                self.call(&pow.expect("a power came from that call").spelling, operands)
            }
            Op::Binary(op) => self.binary(*op, operands[0], operands[1]),
            Op::Choice => {
                let [test, a, b] = [0, 1, 2].map(|slot| self.reference(operands[slot]));
                self.style.choice.expect("the language has choices")(&test, &a, &b)
            }
        }
    }

    fn atom(&self, atom: &Atom) -> Printed {
        Printed::new(&atom.text, if atom.is_primary { Precedence::Atom } else { Precedence::Loose })
    }

    /// Whether a value is an atom that is written with a cast.
    fn needs_cast(&self, value: Value) -> bool {
        let Op::Atom(atom) = self.reading.graph[value].op else { return false };
        self.reading.memory.atoms[atom].needs_cast || self.ty != *self.reading.number_type()
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Printed {
        let arguments: Vec<Printed> = arguments.iter().map(|&argument| self.reference(argument)).collect();
        Printed::call(name, &arguments, &format!(",{SPACE}"))
    }

    fn binary(&self, op: Binary, a: Value, b: Value) -> Printed {
        let graph = &self.reading.graph;
        let precedence = match op {
            Binary::Add | Binary::Sub => Precedence::Sum,
            Binary::Mul | Binary::Div => Precedence::Product,
            Binary::Pow => Precedence::Power,
            _ => Precedence::Comparison,
        };
        let symbol =
            self.style.operators.iter().find(|(own, _)| *own == op).map_or(op.op().symbol(), |(_, symbol)| symbol);
        let mut operands = [self.reference(a), self.reference(b)];
        if op == Binary::Pow && self.style.has_integer_powers && graph.is_written_whole(b) {
            operands[1] = Printed::atom(graph.integer(b).unwrap_or_default().to_string());
        }
        // An operator converts a narrower number by itself, if its other operand has the type.
        let is_bare = |value: Value| self.needs_cast(value) && !self.names.contains_key(&value);
        if self.reading.domain.is_real()
            && op != Binary::Pow
            && let Some(slot) = [a, b].iter().position(|&value| is_bare(value))
            && let Op::Atom(atom) = graph[[a, b][slot]].op
            && self.reading.memory.atoms[atom].is_narrower
        {
            operands[slot] = self.atom(&self.reading.memory.atoms[atom]);
        }
        // Brackets that say in which order to round must say so to the next reader too.
        for (slot, value) in [a, b].into_iter().enumerate() {
            let says_order = matches!(graph[value].op, Op::Binary(inner) if is_needless(op, slot, inner))
                && graph.grouped.contains(&value);
            if says_order
                && self.reading.domain.is_real()
                && (self.reading.typing.regroups || !self.names.contains_key(&value))
            {
                operands[slot] = Printed::atom(format!("({})", operands[slot].text));
            }
        }
        operands[0].infix(&format!(" {symbol}{SPACE}"), precedence, &operands[1])
    }
}
