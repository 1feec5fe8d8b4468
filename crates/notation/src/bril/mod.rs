//! Bril, as text and as JSON: the core language with its float, memory, char and bitcast extensions.
//!
//! Both forms are read into, and written from, the records below.

mod json;
mod lower;
mod raise;
mod text;

use std::sync::Arc;

use dagopt_core::{Diagnostic, EmitOptions, Error, Extra, Notation, Op, Program, Relation, Span, Target, Ty};

pub const CHAR: Ty = Ty::I32;

/// A base type under some number of `ptr<...>`.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Type {
    base: String,
    pointers: usize,
}

/// The pointer types of a program, in the order of [`Ty::listed`].
#[derive(Debug, Default)]
pub(crate) struct Types(Vec<Type>);

impl Extra for Types {
    fn write(&self, program: &Program, options: &EmitOptions) -> Option<String> {
        let write = match (options.target, program.notation) {
            (Target::Bril, _) | (Target::Same, Notation::Bril) => text::write,
            (Target::BrilJson | Target::Same, _) => json::write,
            _ => return None,
        };
        Some(write(&raise::raise(&program.functions, self)))
    }
}

const BASES: [(&str, Ty); 4] = [("int", Ty::I64), ("bool", Ty::BOOL), ("float", Ty::F64), ("char", CHAR)];

#[derive(Clone, Debug)]
enum Literal {
    Bool(bool),
    Number(String),
    Char(char),
}

/// An instruction, or with an empty `op` the label `labels[0]`.
#[derive(Default)]
struct Instruction {
    op: String,
    dest: Option<(String, Option<Type>)>,
    args: Vec<String>,
    funcs: Vec<String>,
    labels: Vec<String>,
    value: Option<Literal>,
    span: Span,
}

#[derive(Default)]
struct Definition {
    name: String,
    parameters: Vec<(String, Type)>,
    returns: Option<Type>,
    body: Vec<Instruction>,
    span: Span,
}

/// The operators whose operands have fixed types: name, operator, the operands' type, the result's type.
const OPERATORS: [(&str, Op, Ty, Ty); 31] = {
    use Op::Compare;
    use Relation::*;
    let (int, float, bool) = (Ty::I64, Ty::F64, Ty::BOOL);
    [
        ("add", Op::Add, int, int),
        ("sub", Op::Sub, int, int),
        ("mul", Op::Mul, int, int),
        ("div", Op::Div, int, int),
        ("eq", Compare(Eq), int, bool),
        ("lt", Compare(Lt), int, bool),
        ("gt", Compare(Gt), int, bool),
        ("le", Compare(Le), int, bool),
        ("ge", Compare(Ge), int, bool),
        ("and", Op::And, bool, bool),
        ("or", Op::Or, bool, bool),
        ("not", Op::Not, bool, bool),
        ("fadd", Op::Add, float, float),
        ("fsub", Op::Sub, float, float),
        ("fmul", Op::Mul, float, float),
        ("fdiv", Op::Div, float, float),
        ("feq", Compare(Eq), float, bool),
        ("flt", Compare(Lt), float, bool),
        ("fgt", Compare(Gt), float, bool),
        ("fle", Compare(Le), float, bool),
        ("fge", Compare(Ge), float, bool),
        ("ceq", Compare(Eq), CHAR, bool),
        ("clt", Compare(Lt), CHAR, bool),
        ("cgt", Compare(Gt), CHAR, bool),
        ("cle", Compare(Le), CHAR, bool),
        ("cge", Compare(Ge), CHAR, bool),
        ("char2int", Op::ZeroExtend, CHAR, int),
        ("int2char", Op::ToChar, int, CHAR),
        ("float2bits", Op::Reinterpret, float, int),
        ("bits2float", Op::Reinterpret, int, float),
        ("nop", Op::Nop, Ty::VOID, Ty::VOID),
    ]
};

/// The operators that take values of any type.
const GENERIC: [(&str, Op); 10] = [
    ("id", Op::Copy),
    ("print", Op::Write),
    ("call", Op::Call),
    ("ret", Op::Return),
    ("jmp", Op::Goto),
    ("alloc", Op::Alloc),
    ("free", Op::Free),
    ("load", Op::Load),
    ("store", Op::Store),
    ("ptradd", Op::Offset),
];

fn parse(
    source: &Arc<String>,
    notation: Notation,
    definitions: Result<Vec<Definition>, Diagnostic>,
) -> Result<Program, Error> {
    definitions
        .and_then(|definitions| lower::lower(&definitions, source, notation))
        .map_err(|fault| Error::in_source(vec![fault], source))
}

pub(crate) fn parse_text(source: &Arc<String>) -> Result<Program, Error> {
    parse(source, Notation::Bril, text::read(source))
}

pub(crate) fn parse_json(source: &Arc<String>) -> Result<Program, Error> {
    parse(source, Notation::BrilJson, json::read(source))
}
