//! The table of operators. [`eval`](super::eval) gives their values.

#![deny(clippy::wildcard_enum_match_arm)]

use super::{Extreme, Math, Relation};

/// What an instruction or a node does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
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
    Compare(Relation),
    Truncate,
    ZeroExtend,
    SignExtend,
    /// The same bits as a float or as an integer.
    Reinterpret,
    /// A choice. Operands: the condition, the value where it is not zero, and the value where it is.
    Select,
    Math(Math),
    /// A call of a pure function.
    PureCall,
    /// `&x`.
    Address,
    /// Bril's `ptradd`.
    Offset,
    /// Operands: the base, then the indices.
    Load,
    /// Operands: the base, the indices, then the value.
    Store,
    LoadPointer,
    StorePointer,
    Call,
    /// `call f, n`, after `n` of [`Op::Param`]. The operand is the constant `n`.
    CallParams,
    Param,
    Property,
    /// A property that nothing in the program can change.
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
    Label,
    Goto,
    /// With one operand, or two and a relation.
    If(Option<Relation>),
    IfFalse(Option<Relation>),
    Return,
    Halt,
}

/// How many operands an operator has, and whether it stands between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Fixed(usize),
    Varies,
    Infix,
    /// Infix, and the operands may be exchanged.
    Commutative,
}

/// The operators that cost alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Addition,
    Multiplication,
    Division,
    Call,
    /// Bitwise operations, comparisons, choices, casts and addresses.
    Other,
    Negation,
    Memory,
    /// Of a variable or of a constant.
    Copy,
    /// Jumps, input and output, and whatever is only carried through.
    Control,
    /// Not even an instruction.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Behaviour {
    Pure,
    /// It reads memory or may trap.
    Pinned,
    /// It has an effect of its own.
    Ordered,
    /// It may read and write every array and every visible variable.
    Clobbers,
    /// It ends its block.
    Jumps,
}

/// What [`Head::aux`](super::Head::aux) holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aux {
    /// The name of a label, a function or a property.
    Symbol,
    OperandType,
    /// Something of the operator's own, such as the variable of an input or of an address.
    Own,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Types {
    Any,
    /// It is refused in floating point, and fails on a rational that is not whole.
    Whole,
}

/// Where an operator has no value, given operands of the right types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Never,
    ZeroDivisor,
    /// Outside its domain, or where its value is too large.
    Domain,
    /// That depends on memory, or on code that dagopt does not see.
    Unknown,
}

/// One row of the table.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    symbol: &'static str,
    arity: Arity,
    class: Class,
    pub behaviour: Behaviour,
    pub aux: Aux,
    pub types: Types,
    pub failure: Failure,
}

impl Op {
    #[rustfmt::skip]
    #[inline(always)]
    pub(super) fn definition(self) -> Definition {
        use {Arity::*, Aux::*, Behaviour::*, Class::*, Failure::*, Types::*};
        let row = |symbol, arity, class, behaviour, aux, types, failure| {
            Definition { symbol, arity, class, behaviour, aux, types, failure }
        };
        match self {
            //                       symbol      arity             cost class      behaviour aux          types  failure
            Op::Input        => row("input",    Fixed(0),         Nothing,        Pure,     Own,         Any,   Never),
            Op::Const        => row("const",    Fixed(0),         Copy,           Pure,     Own,         Any,   Never),
            Op::Copy         => row("=",        Fixed(1),         Copy,           Pure,     Own,         Any,   Never),
            Op::Neg          => row("neg",      Fixed(1),         Negation,       Pure,     Own,         Any,   Never),
            Op::Add          => row("+",        Commutative,      Addition,       Pure,     Own,         Any,   Never),
            Op::Sub          => row("-",        Infix,            Addition,       Pure,     Own,         Any,   Never),
            Op::Mul          => row("*",        Commutative,      Multiplication, Pure,     Own,         Any,   Never),
            Op::Div          => row("/",        Infix,            Division,       Pure,     Own,         Any,   ZeroDivisor),
            Op::Rem          => row("%",        Infix,            Division,       Pure,     Own,         Any,   ZeroDivisor),
            Op::Pow          => row("**",       Infix,            Call,           Pure,     Own,         Any,   Domain),
            Op::And          => row("&",        Commutative,      Other,          Pure,     Own,         Whole, Never),
            Op::Or           => row("|",        Commutative,      Other,          Pure,     Own,         Whole, Never),
            Op::Xor          => row("xor",      Commutative,      Other,          Pure,     Own,         Whole, Never),
            Op::Shl          => row("<<",       Infix,            Other,          Pure,     Own,         Whole, Never),
            Op::Shr          => row(">>",       Infix,            Other,          Pure,     Own,         Whole, Never),
            Op::UnsignedDiv  => row("udiv",     Fixed(2),         Division,       Pure,     Own,         Whole, ZeroDivisor),
            Op::UnsignedRem  => row("urem",     Fixed(2),         Division,       Pure,     Own,         Whole, ZeroDivisor),
            Op::UnsignedShr  => row("lshr",     Fixed(2),         Other,          Pure,     Own,         Whole, Never),
            Op::Compare(r)   => row(r.symbol(), Infix,            Other,          Pure,     OperandType, Any,   Never),
            Op::Truncate     => row("trunc",    Fixed(1),         Other,          Pure,     OperandType, Whole, Never),
            Op::ZeroExtend   => row("zext",     Fixed(1),         Other,          Pure,     OperandType, Whole, Never),
            Op::SignExtend   => row("sext",     Fixed(1),         Other,          Pure,     OperandType, Whole, Never),
            Op::Reinterpret  => row("bitcast",  Fixed(1),         Other,          Pure,     OperandType, Any,   Never),
            Op::Select       => row("select",   Fixed(3),         Other,          Pure,     Own,         Any,   Never),
            Op::Math(f)      => row(f.name(),   Fixed(f.arity()), Call,           Pure,     Own,         Any,   f.failure()),
            Op::PureCall     => row("call",     Varies,           Call,           Pure,     Symbol,      Any,   Unknown),
            Op::Address      => row("addr",     Fixed(0),         Other,          Pure,     Own,         Any,   Never),
            Op::Offset       => row("ptradd",   Fixed(2),         Addition,       Pure,     Own,         Any,   Never),
            Op::Load         => row("=[]",      Varies,           Memory,         Pinned,   Own,         Any,   Unknown),
            Op::Store        => row("[]=",      Varies,           Memory,         Ordered,  Own,         Any,   Unknown),
            Op::LoadPointer  => row("=*",       Fixed(1),         Memory,         Pinned,   Own,         Any,   Unknown),
            Op::StorePointer => row("*=",       Fixed(2),         Memory,         Clobbers, Own,         Any,   Unknown),
            Op::Call         => row("call",     Varies,           Call,           Clobbers, Symbol,      Any,   Unknown),
            Op::CallParams   => row("call",     Fixed(1),         Call,           Clobbers, Symbol,      Any,   Unknown),
            Op::Param        => row("param",    Fixed(1),         Control,        Ordered,  Own,         Any,   Never),
            Op::Property     => row("property", Fixed(0),         Call,           Clobbers, Symbol,      Any,   Unknown),
            Op::PureProperty => row("property", Fixed(0),         Call,           Pure,     Symbol,      Any,   Unknown),
            Op::Read         => row("read",     Fixed(0),         Control,        Ordered,  Own,         Any,   Unknown),
            Op::Write        => row("write",    Varies,           Control,        Ordered,  Own,         Any,   Never),
            Op::Alloc        => row("alloc",    Fixed(1),         Control,        Ordered,  Own,         Whole, Unknown),
            Op::Free         => row("free",     Fixed(1),         Control,        Ordered,  Own,         Any,   Unknown),
            Op::ToChar       => row("int2char", Fixed(1),         Other,          Pinned,   Own,         Whole, Unknown),
            Op::Not          => row("not",      Fixed(1),         Other,          Pure,     Own,         Whole, Never),
            Op::Opaque       => row("opaque",   Varies,           Control,        Ordered,  Own,         Any,   Unknown),
            Op::OpaqueJump   => row("opaque",   Varies,           Control,        Jumps,    Own,         Any,   Unknown),
            Op::Nop          => row("nop",      Varies,           Control,        Pure,     Own,         Any,   Never),
            Op::Label        => row("label",    Fixed(0),         Nothing,        Ordered,  Symbol,      Any,   Never),
            Op::Goto         => row("goto",     Fixed(0),         Control,        Jumps,    Symbol,      Any,   Never),
            Op::If(_)        => row("if",       Varies,           Control,        Jumps,    Symbol,      Any,   Never),
            Op::IfFalse(_)   => row("ifFalse",  Varies,           Control,        Jumps,    Symbol,      Any,   Never),
            Op::Return       => row("return",   Varies,           Control,        Jumps,    Own,         Any,   Never),
            Op::Halt         => row("halt",     Fixed(0),         Control,        Jumps,    Own,         Any,   Never),
        }
    }

    pub fn symbol(self) -> &'static str {
        self.definition().symbol
    }

    #[inline]
    pub fn class(self) -> Class {
        self.definition().class
    }

    /// Whether it can have this many operands.
    #[inline]
    pub fn takes(self, count: usize) -> bool {
        match self.definition().arity {
            Arity::Fixed(arity) => count == arity,
            Arity::Varies => true,
            Arity::Infix | Arity::Commutative => count == 2,
        }
    }

    /// Whether the plain notation writes it between two operands.
    #[inline]
    pub fn is_infix(self) -> bool {
        matches!(self.definition().arity, Arity::Infix | Arity::Commutative)
    }

    /// The operator that gives the same value with the operands exchanged.
    #[inline]
    pub fn mirrored(self) -> Option<Op> {
        if let Op::Compare(relation) = self {
            return Some(Op::Compare(relation.mirrored()));
        }
        (self.definition().arity == Arity::Commutative).then_some(self)
    }

    /// The branch that is taken exactly where this one is not.
    pub fn negated_branch(self) -> Op {
        if let Op::If(relation) = self {
            return Op::IfFalse(relation);
        }
        if let Op::IfFalse(relation) = self { Op::If(relation) } else { self }
    }

    /// `None` unless it is a minimum or a maximum.
    #[inline]
    pub fn extreme(self) -> Option<Extreme> {
        if let Op::Math(function) = self { function.extreme() } else { None }
    }

    /// The operands whose NaN it passes over, as `fmax` does.
    pub fn slots_passed_over(self) -> std::ops::Range<usize> {
        if matches!(self, Op::Math(Math::Fmin | Math::Fmax)) {
            0..2
        } else if matches!(self, Op::Math(Math::Min | Math::Max)) {
            1..2
        } else {
            0..0
        }
    }

    pub fn needs_integers(self) -> bool {
        self.definition().types == Types::Whole
    }

    #[inline]
    pub fn is_division(self) -> bool {
        self.class() == Class::Division
    }

    #[inline]
    pub fn ends_block(self) -> bool {
        self.definition().behaviour == Behaviour::Jumps
    }

    pub fn has_target(self) -> bool {
        self.ends_block() && self.has_symbol()
    }

    pub fn has_symbol(self) -> bool {
        self.definition().aux == Aux::Symbol
    }
}
