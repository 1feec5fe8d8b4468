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
        use Relation::*;
        [Gt, Ge, Lt, Le, Eq, Ne, UnsignedGt, UnsignedGe, UnsignedLt, UnsignedLe][self as usize]
    }

    /// The relation that holds where this one does not, if the operands have an order.
    pub fn negated(self) -> Relation {
        use Relation::*;
        [Ge, Gt, Le, Lt, Ne, Eq, UnsignedGe, UnsignedGt, UnsignedLe, UnsignedLt][self as usize]
    }

    pub fn symbol(self) -> &'static str {
        ["<", "<=", ">", ">=", "==", "!=", "u<", "u<=", "u>", "u>="][self as usize]
    }
}
