//! Expressions, in one form for all languages.
//!
//! The grammars of tree-sitter are made for editors, and read `(a) - b` as a cast. So expressions are parsed here, from
//! a table of each language's operators.

pub(crate) mod lex;
pub(crate) mod literal;

mod parse;

use dagopt::Binary;
pub(crate) use parse::Parser;

use crate::text::Span;

/// An index into [`Expressions`].
pub(crate) type Id = usize;

/// How tightly an operator binds, from the loosest to the tightest. A language has only some of the levels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Sequence,
    Assignment,
    Choice,
    Or,
    And,
    Not,
    /// Python compares after its bitwise operators, and the others before.
    LooseComparison,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Comparison,
    Shift,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

impl Level {
    /// The level of the right operand of an operator that groups to the left.
    fn tighter(self) -> Level {
        use Level::*;
        let order = [
            Assignment,
            Choice,
            Or,
            And,
            Not,
            LooseComparison,
            BitOr,
            BitXor,
            BitAnd,
            Equality,
            Comparison,
            Shift,
            Sum,
            Product,
            Sign,
        ];
        order.into_iter().find(|&next| next > self).unwrap_or(Atom)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Minus,
    Plus,
    Not,
    Dereference,
    Address,
    /// `++` or `--`, on either side, with the operator that it applies.
    Step(Binary),
    Transpose,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    /// It works on numbers, or on arrays element by element.
    Plain(Binary),
    /// MATLAB's `*`, `/` and `^`.
    Matrix(Binary),
    FloorDivision,
    /// The remainder with the sign of the divisor.
    Modulo,
    /// Python's `is` and `in`.
    Relation,
    /// Mathematica's `:=`.
    Definition,
    /// The right operand of these is evaluated only if it is needed.
    And,
    Or,
    /// C's comma and Mathematica's semicolon.
    Sequence,
    Other,
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Number,
    /// In Fortran, in lower case.
    Name(String),
    /// A string.
    Text,
    /// Round brackets.
    Group(Id),
    Unary(Unary, Id),
    Binary(Operator, Id, Id),
    /// The condition, and the values where it holds and where it does not.
    Choice([Id; 3]),
    /// A call; in Fortran, MATLAB and C++ it may be an element instead.
    Call(Id, Vec<Id>),
    Index(Id, Vec<Id>),
    Field(Id, String),
    Cast(String, Id),
    /// A list, a tuple or a vector. A matrix is a list of its rows.
    List(Vec<Id>),
    /// An argument that is passed by name.
    Keyword(String, Id),
    /// A slice or a range, with those of its parts that are written.
    Range(Vec<Id>),
    /// With the operator of `+=` and its like.
    Assign(Option<Operator>, Id, Id),
}

#[derive(Default)]
pub(crate) struct Expressions {
    nodes: Vec<(Node, Span)>,
}

impl std::ops::Index<Id> for Expressions {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id].0
    }
}

impl Expressions {
    pub fn add(&mut self, node: Node, span: Span) -> Id {
        self.nodes.push((node, span));
        self.nodes.len() - 1
    }

    pub fn span(&self, id: Id) -> Span {
        self.nodes[id].1.clone()
    }

    /// Whether the operand of `op` in this slot has brackets that say only in which order to round, as in `(a + b) + c`
    /// and `a * (b / c)`. Those around a fraction such as `(1.0/3.0)` do not.
    pub fn orders_rounding(&self, op: Binary, slot: usize, operand: Id) -> bool {
        let (Node::Group(_), Node::Binary(Operator::Plain(inner) | Operator::Matrix(inner), a, b)) =
            (&self[operand], &self[self.ungrouped(operand)])
        else {
            return false;
        };
        let is_literal = |&id: &Id| match self[id] {
            Node::Unary(Unary::Minus, size) => matches!(self[size], Node::Number),
            ref node => matches!(node, Node::Number),
        };
        is_needless(op, slot, *inner) && !(is_literal(a) && is_literal(b))
    }

    pub fn ungrouped(&self, mut id: Id) -> Id {
        while let Node::Group(inner) = self[id] {
            id = inner;
        }
        id
    }

    pub fn name(&self, id: Id) -> Option<&str> {
        if let Node::Name(name) = &self[id] { Some(name) } else { None }
    }

    /// A name with its fields, as in `np.linalg.norm`.
    pub fn path(&self, mut id: Id) -> Option<String> {
        let mut parts = Vec::new();
        while let Node::Field(owner, field) = &self[id] {
            parts.push(field.as_str());
            id = *owner;
        }
        parts.push(self.name(id)?);
        parts.reverse();
        Some(parts.join("."))
    }

    /// The name that an element, a field or a pointer's target belongs to.
    pub fn root(&self, mut id: Id) -> Option<&str> {
        loop {
            id = match &self[id] {
                Node::Name(name) => return Some(name),
                Node::Call(inner, _)
                | Node::Index(inner, _)
                | Node::Field(inner, _)
                | Node::Group(inner)
                | Node::Cast(_, inner)
                | Node::Unary(_, inner) => *inner,
                _ => return None,
            };
        }
    }

    pub fn children(&self, id: Id) -> Vec<Id> {
        match &self[id] {
            Node::Number | Node::Name(_) | Node::Text => Vec::new(),
            Node::Group(inner)
            | Node::Unary(_, inner)
            | Node::Field(inner, _)
            | Node::Cast(_, inner)
            | Node::Keyword(_, inner) => vec![*inner],
            Node::Binary(_, a, b) | Node::Assign(_, a, b) => vec![*a, *b],
            Node::Choice(operands) => operands.to_vec(),
            Node::Call(first, rest) | Node::Index(first, rest) => [&[*first], &rest[..]].concat(),
            Node::List(items) | Node::Range(items) => items.clone(),
        }
    }

    /// Whether it is made of numbers and operators alone.
    pub fn is_literal(&self, id: Id) -> bool {
        self.parts(id).all(|part| {
            matches!(
                self[part],
                Node::Number | Node::Group(_) | Node::Unary(Unary::Minus | Unary::Plus, _) | Node::Binary(..)
            )
        })
    }

    /// An expression and all that it is made of.
    pub fn parts(&self, id: Id) -> impl Iterator<Item = Id> {
        let mut pending = vec![id];
        std::iter::from_fn(move || pending.pop().inspect(|&part| pending.extend(self.children(part))))
    }
}

/// Whether brackets around `inner`, as the operand of `outer` in this slot, change nothing among exact numbers.
pub(crate) fn is_needless(outer: Binary, slot: usize, inner: Binary) -> bool {
    match inner {
        Binary::Add | Binary::Sub => outer == Binary::Add || outer == Binary::Sub && slot == 0,
        Binary::Mul | Binary::Div => outer == Binary::Mul || outer == Binary::Div && slot == 0,
        _ => false,
    }
}

pub(crate) fn is_comparison(op: Binary) -> bool {
    matches!(op, Binary::Lt | Binary::Le | Binary::Gt | Binary::Ge | Binary::Eq | Binary::Ne)
}

/// The value of an operation on integer constants, if that is an integer. A quotient is one only if `is_typed`.
pub(crate) fn fold(op: Binary, a: i64, b: i64, is_typed: bool) -> Option<i64> {
    match op {
        Binary::Add => a.checked_add(b),
        Binary::Sub => a.checked_sub(b),
        Binary::Mul => a.checked_mul(b),
        Binary::Div if is_typed => a.checked_div(b),
        Binary::Rem if is_typed => a.checked_rem(b),
        Binary::Pow => a.checked_pow(b.try_into().ok()?),
        _ => None,
    }
}
