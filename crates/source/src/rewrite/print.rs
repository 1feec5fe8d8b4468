//! Writes new values as formulas of the file's language.

use dagopt::Binary;
use rustc_hash::FxHashMap;

use super::edit::SPACE;
use super::graph::{Op, Value};
use super::reading::Reading;
use crate::expression::symbol;
use crate::{Language, deeper};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Choice,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

pub(super) struct Printer<'a> {
    pub reading: &'a Reading<'a>,
    pub names: FxHashMap<Value, &'a str>,
}

impl Printer<'_> {
    /// The value as an operand that must bind at least so tightly.
    pub fn operand(&self, value: Value, least: Precedence) -> String {
        let (text, precedence) = self.reference(value);
        if precedence < least { format!("({text})") } else { text }
    }

    fn reference(&self, value: Value) -> (String, Precedence) {
        self.names
            .get(&value)
            .map_or_else(|| deeper(|| self.formula(value)), |name| (name.to_string(), Precedence::Atom))
    }

    /// Whether the formula of a value names a temporary.
    pub fn reads_temporary(&self, value: Value) -> bool {
        self.names.contains_key(&value)
            || self.reading.graph[value].operands.iter().any(|&operand| deeper(|| self.reads_temporary(operand)))
    }

    pub fn formula(&self, value: Value) -> (String, Precedence) {
        let (graph, language) = (&self.reading.graph, self.reading.unit.language);
        let operands = &graph[value].operands;
        match &graph[value].op {
            Op::Atom(atom) => {
                let atom = &self.reading.memory.atoms[*atom];
                let text = if atom.is_primary || atom.needs_cast && !language.is_c() {
                    atom.text.clone()
                } else {
                    format!("({})", atom.text)
                };
                if atom.needs_cast { self.cast(&text) } else { (text, Precedence::Atom) }
            }
            Op::Constant(digits) => self.literal(digits),
            Op::Seal(_) => self.reference(operands[0]),
            Op::Negate => (format!("-{}", self.operand(operands[0], Precedence::Power)), Precedence::Sign),
            Op::Call(callee) => self.call(&graph.callees[*callee].spelling, operands),
            Op::Binary(Binary::Pow) if language.is_c() => self.call(
                graph
                    .callees
                    .iter()
                    .find(|callee| callee.known_as == Some("pow"))
                    .map_or("pow", |callee| &callee.spelling),
                operands,
            ),
            Op::Binary(op) => self.binary(*op, operands[0], operands[1]),
            Op::Choice if language.is_fortran() => self.call("merge", &[operands[1], operands[2], operands[0]]),
            Op::Choice => {
                let [test, a, b] = [0, 1, 2].map(|slot| self.operand(operands[slot], Precedence::Comparison));
                (
                    if language.is_c() {
                        format!("{test} ?{SPACE}{a} :{SPACE}{b}")
                    } else {
                        format!("{a}{SPACE}if {test}{SPACE}else {b}")
                    },
                    Precedence::Choice,
                )
            }
        }
    }

    fn call(&self, name: &str, arguments: &[Value]) -> (String, Precedence) {
        let arguments: Vec<String> =
            arguments.iter().map(|&argument| self.operand(argument, Precedence::Choice)).collect();
        (format!("{name}({})", arguments.join(&format!(",{SPACE}"))), Precedence::Atom)
    }

    fn binary(&self, op: Binary, a: Value, b: Value) -> (String, Precedence) {
        use Precedence::*;
        let language = self.reading.unit.language;
        let (own, left, right) = match op {
            Binary::Add | Binary::Sub => (Sum, Sum, Product),
            Binary::Mul | Binary::Div => (Product, Product, Power),
            Binary::Pow => (Power, Atom, Atom),
            _ => (Comparison, Sum, Sum),
        };
        let symbol = match (op, language) {
            (Binary::Mul, Language::Matlab) => ".*",
            (Binary::Div, Language::Matlab) => "./",
            (Binary::Pow, Language::Matlab) => ".^",
            (Binary::Ne, _) if language.is_fortran() => "/=",
            _ => symbol(op),
        };
        let right = match self.reading.graph.integer(b) {
            Some(n) if op == Binary::Pow && language.is_fortran() => n.to_string(),
            _ => self.operand(b, right),
        };
        // Fortran allows no sign after an operator.
        let right = if right.starts_with('-') { format!("({right})") } else { right };
        (format!("{} {symbol}{SPACE}{right}", self.operand(a, left)), own)
    }

    fn cast(&self, text: &str) -> (String, Precedence) {
        let name = &self.reading.precision.name;
        match (self.reading.unit.language, name.as_str()) {
            (Language::Cpp, _) if !name.contains(' ') => (format!("{name}({text})"), Precedence::Atom),
            (Language::C | Language::Cpp, _) => (format!("({name}){text}"), Precedence::Sign),
            (_, "") => (format!("real({text})"), Precedence::Atom),
            (_, "8") => (format!("dble({text})"), Precedence::Atom),
            _ => (format!("real({text}, {name})"), Precedence::Atom),
        }
    }

    fn literal(&self, digits: &str) -> (String, Precedence) {
        let (precision, language) = (&self.reading.precision, self.reading.unit.language);
        let float = if digits.contains(['.', 'e']) { digits.into() } else { format!("{digits}.0") };
        let text = match (precision.bits(), precision.name.as_str()) {
            _ if !language.is_typed() => digits.into(),
            (_, "") if language.is_fortran() => float,
            (_, "8") if language.is_fortran() => {
                if float.contains('e') {
                    float.replace('e', "d")
                } else {
                    float + "d0"
                }
            }
            (_, kind) if language.is_fortran() => format!("{float}_{kind}"),
            (Some(32), _) => float + "f",
            (Some(64), _) => float,
            (Some(_), _) => float + "L",
            (None, _) => return self.cast(&float),
        };
        (text, Precedence::Atom)
    }

    /// The type in a declaration.
    pub fn type_name(&self) -> String {
        match self.reading.precision.name.as_str() {
            name if self.reading.unit.language.is_c() => name.into(),
            "" => "real".into(),
            "8" => "double precision".into(),
            kind => format!("real(kind={kind})"),
        }
    }
}
