//! The operators that a generated function can have. Each language matches them exhaustively.

use dagopt_core::{Extreme, Failure, Math, Op, Relation, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum IntegerOp {
    Neg,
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
    Abs,
    Min,
    Max,
    Compare(Relation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum FloatOp {
    Neg,
    Add,
    Sub,
    Mul,
    Div,
    Compare(Relation),
    /// A minimum or a maximum, with its name.
    Extreme(Extreme, &'static str),
    Sign,
    Library(Library),
}

/// A function of C's library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Library {
    Fmod,
    Pow,
    Math(Math),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Integer(IntegerOp),
    Float(FloatOp),
}

impl Operator {
    /// `None` if no generated function has it for numbers of this type.
    pub fn new(op: Op, ty: Ty) -> Option<Operator> {
        use {FloatOp as F, IntegerOp as I};
        let (integer, float) = match op {
            Op::Neg => (Some(I::Neg), Some(F::Neg)),
            Op::Add => (Some(I::Add), Some(F::Add)),
            Op::Sub => (Some(I::Sub), Some(F::Sub)),
            Op::Mul => (Some(I::Mul), Some(F::Mul)),
            Op::Div => (Some(I::Div), Some(F::Div)),
            Op::Rem => (Some(I::Rem), Some(F::Library(Library::Fmod))),
            Op::Pow => (Some(I::Pow), Some(F::Library(Library::Pow))),
            Op::And => (Some(I::And), None),
            Op::Or => (Some(I::Or), None),
            Op::Xor => (Some(I::Xor), None),
            Op::Shl => (Some(I::Shl), None),
            Op::Shr => (Some(I::Shr), None),
            Op::Compare(relation) => (Some(I::Compare(relation)), Some(F::Compare(relation))),
            Op::Math(Math::Abs) => (Some(I::Abs), Some(F::Library(Library::Math(Math::Abs)))),
            Op::Math(Math::Sign) => (None, Some(F::Sign)),
            Op::Math(function) => match function.extreme() {
                Some(extreme) => {
                    let integer = if extreme.relation == Relation::Lt { I::Min } else { I::Max };
                    (Some(integer), Some(F::Extreme(extreme, function.name())))
                }
                None => (None, Some(F::Library(Library::Math(function)))),
            },
            // These are steps of another kind, or are refused.
            Op::Input
            | Op::Const
            | Op::Copy
            | Op::UnsignedDiv
            | Op::UnsignedRem
            | Op::UnsignedShr
            | Op::Truncate
            | Op::ZeroExtend
            | Op::SignExtend
            | Op::Reinterpret
            | Op::Select
            | Op::PureCall
            | Op::Address
            | Op::Offset
            | Op::Load
            | Op::Store
            | Op::LoadPointer
            | Op::StorePointer
            | Op::Call
            | Op::CallParams
            | Op::Param
            | Op::Property
            | Op::PureProperty
            | Op::Read
            | Op::Write
            | Op::Alloc
            | Op::Free
            | Op::ToChar
            | Op::Not
            | Op::Opaque
            | Op::OpaqueJump
            | Op::Nop
            | Op::Label
            | Op::Goto
            | Op::If(_)
            | Op::IfFalse(_)
            | Op::Return
            | Op::Halt => (None, None),
        };
        if ty.is_int() { integer.map(Operator::Integer) } else { float.map(Operator::Float) }
    }

    /// Whether it traps for some operands, or raises an exception of floating point.
    pub fn may_fail(self) -> bool {
        use {FloatOp as F, IntegerOp as I};
        if let Operator::Float(F::Library(Library::Math(function))) = self {
            return function.failure() != Failure::Never;
        }
        matches!(self, Operator::Integer(I::Div | I::Rem | I::Pow) | Operator::Float(F::Div | F::Library(_)))
    }

    /// The relation, if it is a comparison.
    pub fn relation(self) -> Option<Relation> {
        let (Operator::Integer(IntegerOp::Compare(relation)) | Operator::Float(FloatOp::Compare(relation))) = self
        else {
            return None;
        };
        Some(relation)
    }

    /// A word for it, which names its helper function.
    pub fn word(self) -> &'static str {
        use {FloatOp as F, IntegerOp as I, Operator::*};
        match self {
            Integer(I::Neg) | Float(F::Neg) => "neg",
            Integer(I::Add) | Float(F::Add) => "add",
            Integer(I::Sub) | Float(F::Sub) => "sub",
            Integer(I::Mul) | Float(F::Mul) => "mul",
            Integer(I::Div) | Float(F::Div) => "div",
            Integer(I::Rem) | Float(F::Library(Library::Fmod)) => "rem",
            Integer(I::Pow) | Float(F::Library(Library::Pow)) => "pow",
            Integer(I::And) => "and",
            Integer(I::Or) => "or",
            Integer(I::Xor) => "xor",
            Integer(I::Shl) => "shl",
            Integer(I::Shr) => "shr",
            Integer(I::Abs) => "abs",
            Integer(I::Min) => "min",
            Integer(I::Max) => "max",
            Float(F::Extreme(_, name)) => name,
            Integer(I::Compare(relation)) | Float(F::Compare(relation)) => relation_word(relation),
            Float(F::Sign) => "sign",
            Float(F::Library(Library::Math(function))) => function.name(),
        }
    }
}

impl FloatOp {
    /// The operator from which it was made.
    pub fn op(self) -> Op {
        match self {
            FloatOp::Neg => Op::Neg,
            FloatOp::Add => Op::Add,
            FloatOp::Sub => Op::Sub,
            FloatOp::Mul => Op::Mul,
            FloatOp::Div => Op::Div,
            FloatOp::Compare(relation) => Op::Compare(relation),
            FloatOp::Extreme(_, name) => Op::Math(Math::named(name).expect("it is the name of a function")),
            FloatOp::Sign => Op::Math(Math::Sign),
            FloatOp::Library(Library::Fmod) => Op::Rem,
            FloatOp::Library(Library::Pow) => Op::Pow,
            FloatOp::Library(Library::Math(function)) => Op::Math(function),
        }
    }
}

pub(super) fn relation_word(relation: Relation) -> &'static str {
    ["lt", "le", "gt", "ge", "eq", "ne"][relation as usize]
}

impl Library {
    /// Every one that generated code may call.
    pub fn all() -> impl Iterator<Item = Library> {
        let is_called = |&&function: &&Math| {
            matches!(Operator::new(Op::Math(function), Ty::F64), Some(Operator::Float(FloatOp::Library(_))))
        };
        Math::ALL.iter().filter(is_called).map(|&function| Library::Math(function)).chain([Library::Fmod, Library::Pow])
    }

    pub fn name(self) -> &'static str {
        match self {
            Library::Fmod => "fmod",
            Library::Pow => "pow",
            Library::Math(Math::Abs) => "fabs",
            Library::Math(Math::Gamma) => "tgamma",
            Library::Math(function) => function.name(),
        }
    }

    pub fn arity(self) -> usize {
        if let Library::Math(function) = self { function.arity() } else { 2 }
    }
}
