//! Writes new values as formulas of the file's language.

use dagopt::Binary;
use dagopt_core::{Precedence, Printed};
use rustc_hash::FxHashMap;

use super::edit::SPACE;
use super::graph::{Op, Value};
use super::reading::Reading;
use crate::{Language, deeper};

pub(super) struct Printer<'a> {
    pub reading: &'a Reading<'a>,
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
                if atom.needs_cast { self.cast(&text) } else { Printed::new(text, Precedence::Atom) }
            }
            Op::Constant(digits) => self.literal(digits),
            Op::Seal(_) => self.reference(operands[0]),
            Op::Negate => self.reference(operands[0]).negated(),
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
                let [test, a, b] = [0, 1, 2].map(|slot| self.reference(operands[slot]).within(Precedence::Comparison));
                let text = if language.is_c() {
                    format!("{test} ?{SPACE}{a} :{SPACE}{b}")
                } else {
                    format!("{a}{SPACE}if {test}{SPACE}else {b}")
                };
                Printed::new(text, Precedence::Loose)
            }
        }
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Printed {
        let arguments: Vec<Printed> = arguments.iter().map(|&argument| self.reference(argument)).collect();
        Printed::call(name, &arguments, &format!(",{SPACE}"))
    }

    fn binary(&self, op: Binary, a: Value, b: Value) -> Printed {
        let language = self.reading.unit.language;
        let precedence = match op {
            Binary::Add | Binary::Sub => Precedence::Sum,
            Binary::Mul | Binary::Div => Precedence::Product,
            Binary::Pow => Precedence::Power,
            _ => Precedence::Comparison,
        };
        let symbol = match (op, language) {
            (Binary::Mul, Language::Matlab) => ".*",
            (Binary::Div, Language::Matlab) => "./",
            (Binary::Pow, Language::Matlab) => ".^",
            (Binary::Ne, _) if language.is_fortran() => "/=",
            _ => op.op().symbol(),
        };
        let right = match self.reading.graph.integer(b) {
            Some(n) if op == Binary::Pow && language.is_fortran() => Printed::atom(n.to_string()),
            _ => self.reference(b),
        };
        self.reference(a).infix(&format!(" {symbol}{SPACE}"), precedence, &right)
    }

    fn cast(&self, text: &str) -> Printed {
        let name = &self.reading.precision.name;
        match (self.reading.unit.language, name.as_str()) {
            (Language::Cpp, _) if !name.contains(' ') => Printed::atom(format!("{name}({text})")),
            (Language::C | Language::Cpp, _) => Printed::new(format!("({name}){text}"), Precedence::Sign),
            (_, "") => Printed::atom(format!("real({text})")),
            (_, "8") => Printed::atom(format!("dble({text})")),
            _ => Printed::atom(format!("real({text}, {name})")),
        }
    }

    fn literal(&self, digits: &str) -> Printed {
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
        Printed::atom(text)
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
