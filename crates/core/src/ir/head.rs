//! An operator with its type and its flags.

use super::Op;
use super::op::{Aux, Behaviour, Failure};
use crate::number::Ty;

/// How firmly an operation is tied to its place, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// May move anywhere.
    Pure,
    /// May be shared or dropped, but keeps its place among the effects.
    Pinned,
    /// Happens exactly once, in order.
    Ordered,
}

/// Promises that an instruction makes: LLVM's poison and fast-math flags, and marks of dagopt's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(pub u8);

impl Flags {
    pub const NONE: Flags = Flags(0);
    /// On a float operation: all that LLVM needs before floats obey the laws of a field.
    pub const FIELD: Flags = Flags(0b1_1111);
    /// On an operation of integers: LLVM's `nuw`, `nsw` and `disjoint`.
    pub const NO_UNSIGNED_WRAP: Flags = Flags(1);
    pub const NO_SIGNED_WRAP: Flags = Flags(2);
    pub const DISJOINT: Flags = Flags(8);
    /// On a copy: it only fixes the moment at which an operand is read, and is not in the text.
    pub const IMPLICIT: Flags = Flags(1);
    /// On an operation of real numbers: its value must have the bits that floating point gives for it as written.
    pub const FRAGILE: Flags = Flags(2);
    /// On an operation of real numbers: a source file has it in brackets that say only in which order to round.
    pub const GROUPED: Flags = Flags(4);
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
pub struct Head {
    pub op: Op,
    /// The type of the result.
    pub ty: Ty,
    pub flags: Flags,
    /// Its meaning depends on `op`. On an arithmetic operator, [`Head::IMPURE`], zero, or if it is kept a notation's mark.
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

    #[inline]
    pub fn operand_ty(self) -> Ty {
        if self.op.definition().aux == Aux::OperandType { Ty::from_code(self.aux) } else { self.ty }
    }

    pub fn is_kept(self) -> bool {
        self.flags.contains(Flags::KEEP)
    }

    /// Whether only rules that hold bit for bit in floating point may apply, although it computes a real number.
    #[inline]
    pub fn is_fragile(self) -> bool {
        self.ty == Ty::REAL && self.flags.0 & (Flags::FRAGILE.0 | Flags::KEEP.0) != 0
    }

    /// Only arithmetic on real numbers takes the mark.
    #[inline]
    pub fn set_fragile(&mut self, is_fragile: bool) {
        if self.ty == Ty::REAL {
            self.flags.0 &= !Flags::FRAGILE.0;
            if is_fragile && self.is_arithmetic() {
                self.flags.0 |= Flags::FRAGILE.0;
            }
        }
    }

    pub fn is_grouped(self) -> bool {
        self.ty == Ty::REAL && self.flags.contains(Flags::GROUPED)
    }

    /// Takes in the flags of an equal operation, for which it is to stand too.
    #[inline]
    pub fn absorb(&mut self, other: Flags) {
        self.flags = if self.ty == Ty::REAL { Flags(self.flags.0 | other.0) } else { self.flags.merge(other) };
    }

    /// Whether it computes a value from its operands alone, by a rule that dagopt knows.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        self.op != Op::Copy && !self.op.takes(0) && self.effect() == Effect::Pure
    }

    pub fn is_implicit(self) -> bool {
        self.op == Op::Copy && self.flags.contains(Flags::IMPLICIT)
    }

    /// Whether it may read and write every array and every visible variable.
    #[inline]
    pub fn clobbers(self) -> bool {
        self.aux & Head::IMPURE != 0 || self.op.definition().behaviour == Behaviour::Clobbers
    }

    /// Whether a rule that holds bit for bit may look into it: it is neither kept nor taken as a call.
    #[inline]
    pub fn is_open(self) -> bool {
        !self.is_kept() && !self.clobbers()
    }

    /// Whether every law of its arithmetic applies.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.is_open() && !self.is_fragile()
    }

    /// Where it has no value. Floats always have one, and a rational can be no integer.
    pub fn failure(self) -> Failure {
        let definition = self.op.definition();
        match definition.failure {
            _ if self.clobbers() => Failure::Unknown,
            Failure::ZeroDivisor | Failure::Domain if self.ty.is_float() => Failure::Never,
            Failure::Never if self.op.needs_integers() && self.ty == Ty::REAL => Failure::Domain,
            failure => failure,
        }
    }

    /// Whether it may read every visible variable.
    #[inline]
    pub fn observes(self) -> bool {
        self.clobbers() || self.op == Op::LoadPointer
    }

    #[inline]
    pub fn effect(self) -> Effect {
        match self.op.definition().behaviour {
            _ if self.aux & Head::IMPURE != 0 => Effect::Ordered,
            Behaviour::Pure => Effect::Pure,
            Behaviour::Pinned => Effect::Pinned,
            Behaviour::Ordered | Behaviour::Clobbers | Behaviour::Jumps => Effect::Ordered,
        }
    }
}
