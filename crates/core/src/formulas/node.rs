//! The operations of formulas.

use smallvec::{SmallVec, smallvec};

use super::Number;
use crate::ir::{Math, Op};

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
}

impl Binary {
    const OPS: [(Binary, Op); 17] = {
        use crate::ir::Relation as R;
        use Binary as B;
        [
            (B::Add, Op::Add),
            (B::Sub, Op::Sub),
            (B::Mul, Op::Mul),
            (B::Div, Op::Div),
            (B::Rem, Op::Rem),
            (B::Pow, Op::Pow),
            (B::And, Op::And),
            (B::Or, Op::Or),
            (B::Xor, Op::Xor),
            (B::Shl, Op::Shl),
            (B::Shr, Op::Shr),
            (B::Lt, Op::Compare(R::Lt)),
            (B::Le, Op::Compare(R::Le)),
            (B::Gt, Op::Compare(R::Gt)),
            (B::Ge, Op::Compare(R::Ge)),
            (B::Eq, Op::Compare(R::Eq)),
            (B::Ne, Op::Compare(R::Ne)),
        ]
    };

    #[doc(hidden)]
    pub fn op(self) -> Op {
        Binary::OPS[self as usize].1
    }

    fn of(op: Op) -> Option<Binary> {
        Binary::OPS.iter().find(|(_, own)| *own == op).map(|&(binary, _)| binary)
    }
}

/// One step of a block. Its operands are the places of earlier nodes in the same list.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Node {
    /// The value that a variable has at this point.
    Variable(String),
    /// A number.
    Constant(Number),
    /// `-x`.
    Negate(usize),
    /// `a op b`.
    Binary(Binary, usize, usize),
    /// `condition ? a : b`. The operand that is not chosen may have no value, as `1 / x` has none at zero.
    Choose(usize, usize, usize),
    /// A mathematical function, such as `sin`.
    Math(Math, Vec<usize>),
    /// A call of the user's function with this name.
    Call(String, Vec<usize>),
    /// An element of the array with this name, at these indices.
    Load(String, Vec<usize>),
    /// Gives such an element the last value. It has no value of its own.
    Store(String, Vec<usize>, usize),
    /// Gives a variable a value that is needed after the block, or by a call. It has no value of its own.
    Assign(String, usize),
    /// An input that only the caller knows, by a number of the caller's choice.
    Input(usize),
    /// A function without side effects that only the caller knows, likewise. The optimizer never looks into it.
    Opaque(usize, Vec<usize>),
    /// Makes the last value the result with this number. It has no value of its own.
    Output(usize, usize),
}

impl Node {
    /// The places of the nodes that it reads, from left to right.
    #[doc(hidden)]
    pub fn operands(&self) -> SmallVec<[usize; 3]> {
        match *self {
            Node::Variable(_) | Node::Constant(_) | Node::Input(_) => SmallVec::new(),
            Node::Negate(x) | Node::Assign(_, x) | Node::Output(_, x) => smallvec![x],
            Node::Binary(_, a, b) => smallvec![a, b],
            Node::Choose(condition, a, b) => smallvec![condition, a, b],
            Node::Math(_, ref all) | Node::Call(_, ref all) | Node::Load(_, ref all) | Node::Opaque(_, ref all) => {
                all[..].into()
            }
            Node::Store(_, ref indices, value) => indices.iter().copied().chain([value]).collect(),
        }
    }

    /// Its operator, if it computes a value from its operands alone by a rule that dagopt knows.
    #[doc(hidden)]
    pub fn arithmetic(&self) -> Option<Op> {
        match *self {
            Node::Negate(_) => Some(Op::Neg),
            Node::Binary(binary, ..) => Some(binary.op()),
            Node::Choose(..) => Some(Op::Select),
            Node::Math(function, _) => Some(Op::Math(function)),
            _ => None,
        }
    }

    /// The node that has this [`arithmetic`](Self::arithmetic).
    #[doc(hidden)]
    pub fn applying(op: Op, operands: &[usize]) -> Option<Node> {
        match (op, operands) {
            (Op::Neg, &[x]) => Some(Node::Negate(x)),
            (Op::Select, &[condition, a, b]) => Some(Node::Choose(condition, a, b)),
            (Op::Math(function), _) => Some(Node::Math(function, operands.to_vec())),
            (_, &[a, b]) => Some(Node::Binary(Binary::of(op)?, a, b)),
            _ => None,
        }
    }
}
