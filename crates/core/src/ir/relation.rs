//! The relations that comparisons and conditional jumps test.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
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

    /// The relation that holds where this one does not, if the operands have an order.
    pub fn negated(self) -> Relation {
        match self {
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::UnsignedLt => Self::UnsignedGe,
            Self::UnsignedLe => Self::UnsignedGt,
            Self::UnsignedGt => Self::UnsignedLe,
            Self::UnsignedGe => Self::UnsignedLt,
        }
    }

    pub fn symbol(self) -> &'static str {
        ["<", "<=", ">", ">=", "==", "!=", "u<", "u<=", "u>", "u>="][self as usize]
    }
}
