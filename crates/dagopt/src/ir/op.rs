//! The operators and their properties.

use std::cmp::Ordering;

use super::Math;
use crate::number::Ty;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
    UnsignedLt,
    UnsignedLe,
    UnsignedGt,
    UnsignedGe,
}

impl Relation {
    pub const SIGNED: [Relation; 6] = [Self::Lt, Self::Le, Self::Gt, Self::Ge, Self::Eq, Self::Ne];

    pub fn is_unsigned(self) -> bool {
        !Self::SIGNED.contains(&self)
    }

    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Lt | Self::UnsignedLt => ordering.is_lt(),
            Self::Le | Self::UnsignedLe => ordering.is_le(),
            Self::Gt | Self::UnsignedGt => ordering.is_gt(),
            Self::Ge | Self::UnsignedGe => ordering.is_ge(),
            Self::Eq => ordering.is_eq(),
            Self::Ne => ordering.is_ne(),
        }
    }

    /// The relation that holds with the operands exchanged.
    pub fn mirrored(self) -> Relation {
        match self {
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            Self::UnsignedLt => Self::UnsignedGt,
            Self::UnsignedLe => Self::UnsignedGe,
            Self::UnsignedGt => Self::UnsignedLt,
            Self::UnsignedGe => Self::UnsignedLe,
            Self::Eq | Self::Ne => self,
        }
    }

    pub fn symbol(self) -> &'static str {
        ["<", "<=", ">", ">=", "==", "!=", "u<", "u<=", "u>", "u>="][self as usize]
    }
}

/// What an instruction or a node does. "Symbol" and "variable" say what [`Head::aux`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// A node only: the initial value of a variable.
    Input,
    /// A node only.
    Const,
    Copy,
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
    UnsignedDiv,
    UnsignedRem,
    UnsignedShr,
    /// This and the four casts keep their operands' type in `aux`.
    Compare(Relation),
    Truncate,
    ZeroExtend,
    SignExtend,
    /// The same bits as a float or as an integer.
    Reinterpret,
    Select,
    Math(Math),
    /// A call of a pure function; symbol.
    PureCall,
    /// `&x`; variable.
    Address,
    /// Bril's `ptradd`.
    Offset,
    /// Operands: the base, then the indices.
    Load,
    /// Operands: the base, the indices, then the value.
    Store,
    LoadPointer,
    StorePointer,
    /// Symbol.
    Call,
    /// `call f, n`, after `n` of [`Op::Param`]; symbol. The operand is the constant `n`.
    CallParams,
    Param,
    /// Symbol.
    Property,
    /// A property that nothing in the program can change; symbol.
    PureProperty,
    Read,
    Write,
    Alloc,
    Free,
    /// Bril's `int2char`, which can fail.
    ToChar,
    /// Bril's `not`.
    Not,
    /// An LLVM instruction that is carried through as text; `aux` says which.
    Opaque,
    /// The same, at the end of a block.
    OpaqueJump,
    Nop,
    /// Symbol, as for the jumps.
    Label,
    Goto,
    /// With one operand, or two and a relation.
    If(Option<Relation>),
    IfFalse(Option<Relation>),
    Return,
    Halt,
}

/// How firmly an operation is tied to its place, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    /// May move anywhere.
    Pure,
    /// May be shared or dropped, but keeps its place among the effects.
    Pinned,
    /// Happens exactly once, in order.
    Ordered,
}

impl Op {
    pub fn symbol(self) -> &'static str {
        match self {
            Op::Input => "input",
            Op::Const => "const",
            Op::Copy => "=",
            Op::Neg => "neg",
            Op::Add => "+",
            Op::Sub => "-",
            Op::Mul => "*",
            Op::Div => "/",
            Op::Rem => "%",
            Op::Pow => "**",
            Op::And => "&",
            Op::Or => "|",
            Op::Xor => "xor",
            Op::Shl => "<<",
            Op::Shr => ">>",
            Op::UnsignedDiv => "udiv",
            Op::UnsignedRem => "urem",
            Op::UnsignedShr => "lshr",
            Op::Compare(relation) => relation.symbol(),
            Op::Truncate => "trunc",
            Op::ZeroExtend => "zext",
            Op::SignExtend => "sext",
            Op::Reinterpret => "bitcast",
            Op::Select => "select",
            Op::Math(function) => function.name(),
            Op::PureCall | Op::Call | Op::CallParams => "call",
            Op::Address => "addr",
            Op::Offset => "ptradd",
            Op::Load => "=[]",
            Op::Store => "[]=",
            Op::LoadPointer => "=*",
            Op::StorePointer => "*=",
            Op::Param => "param",
            Op::Property | Op::PureProperty => "property",
            Op::Read => "read",
            Op::Write => "write",
            Op::Alloc => "alloc",
            Op::Free => "free",
            Op::ToChar => "int2char",
            Op::Not => "not",
            Op::Opaque | Op::OpaqueJump => "opaque",
            Op::Nop => "nop",
            Op::Label => "label",
            Op::Goto => "goto",
            Op::If(_) => "if",
            Op::IfFalse(_) => "ifFalse",
            Op::Return => "return",
            Op::Halt => "halt",
        }
    }

    /// Whether the plain notation writes it between two operands.
    pub fn is_infix(self) -> bool {
        use Op::*;
        matches!(self, Add | Sub | Mul | Div | Rem | Pow | And | Or | Xor | Shl | Shr | Compare(_))
    }

    /// The operator that gives the same value with the operands exchanged.
    pub fn mirrored(self) -> Option<Op> {
        match self {
            Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor => Some(self),
            Op::Compare(relation) => Some(Op::Compare(relation.mirrored())),
            _ => None,
        }
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr)
    }

    pub fn is_division(self) -> bool {
        matches!(self, Op::Div | Op::Rem | Op::UnsignedDiv | Op::UnsignedRem)
    }

    pub fn ends_block(self) -> bool {
        self.has_target() || matches!(self, Op::Return | Op::Halt | Op::OpaqueJump)
    }

    pub fn has_target(self) -> bool {
        matches!(self, Op::Goto | Op::If(_) | Op::IfFalse(_))
    }

    pub fn has_symbol(self) -> bool {
        self.has_target()
            || matches!(self, Op::PureCall | Op::Call | Op::CallParams | Op::Property | Op::PureProperty | Op::Label)
    }
}

/// Promises that an instruction makes: LLVM's poison and fast-math flags, and marks of dagopt's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags(pub u8);

impl Flags {
    pub const NONE: Flags = Flags(0);
    /// On a float operation: all that LLVM needs before floats obey the laws of a field.
    pub const FIELD: Flags = Flags(0b1_1111);
    /// On a copy: it only fixes the moment at which an operand is read, and is not in the text.
    pub const IMPLICIT: Flags = Flags(1);
    /// The operation stands inside `keep(...)`.
    pub const KEEP: Flags = Flags(0x80);

    pub fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }

    /// The flags of one node that stands for two.
    pub fn merge(self, other: Flags) -> Flags {
        Flags(self.0 & other.0 | (self.0 | other.0) & Flags::KEEP.0)
    }
}

/// All of an instruction or a node but its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Head {
    pub op: Op,
    /// The type of the result.
    pub ty: Ty,
    pub flags: Flags,
    /// Its meaning depends on `op`. On an arithmetic operator, [`Head::IMPURE`] or zero.
    pub aux: u32,
}

impl Head {
    /// Marks an operator that `--impure` names. It then counts as a call.
    pub const IMPURE: u32 = 1 << 31;

    pub fn new(op: Op, ty: Ty) -> Head {
        Head { op, ty, flags: Flags::NONE, aux: if let Op::Compare(_) = op { ty.code() } else { 0 } }
    }

    pub fn with_aux(self, aux: u32) -> Head {
        Head { aux, ..self }
    }

    pub fn operand_ty(self) -> Ty {
        match self.op {
            Op::Compare(_) | Op::Truncate | Op::ZeroExtend | Op::SignExtend | Op::Reinterpret => {
                Ty::from_code(self.aux)
            }
            _ => self.ty,
        }
    }

    pub fn is_kept(self) -> bool {
        self.flags.contains(Flags::KEEP)
    }

    pub fn is_implicit(self) -> bool {
        self.op == Op::Copy && self.flags.contains(Flags::IMPLICIT)
    }

    /// Whether it may read and write every array and every visible variable.
    pub fn clobbers(self) -> bool {
        self.aux & Head::IMPURE != 0 || matches!(self.op, Op::StorePointer | Op::Call | Op::CallParams | Op::Property)
    }

    /// Whether algebra may look into it: it is neither kept nor taken as a call.
    pub fn is_plain(self) -> bool {
        !self.is_kept() && !self.clobbers()
    }

    /// Whether it may read every visible variable.
    pub fn observes(self) -> bool {
        self.clobbers() || self.op == Op::LoadPointer
    }

    pub fn effect(self) -> Effect {
        use Op::*;
        match self.op {
            _ if self.clobbers() || self.op.ends_block() => Effect::Ordered,
            Store | Param | Read | Write | Alloc | Free | Opaque | Label => Effect::Ordered,
            Load | LoadPointer | ToChar => Effect::Pinned,
            _ => Effect::Pure,
        }
    }
}
