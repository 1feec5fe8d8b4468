//! Where optimized code will run.

use super::Precision;
use crate::ir::Math;

/// What the place where the code will run allows. The optimizer keeps to it, so that nothing must be undone afterwards.
///
/// What the optimizer must not look into at all is said in the formulas, with [`Node::Opaque`](crate::Node::Opaque).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    #[doc(hidden)]
    pub precision: Precision,
    /// One bit for each function that is there.
    functions: u64,
    #[doc(hidden)]
    pub is_complex: bool,
    #[doc(hidden)]
    pub is_floating_point: Option<bool>,
}

const _: () = assert!(Math::ALL.len() <= u64::BITS as usize);

impl Platform {
    /// Real numbers in double precision, and every function.
    pub const ANY: Platform =
        Platform { precision: Precision::Double, functions: u64::MAX, is_complex: false, is_floating_point: None };

    /// The number format, in which stable algebra judges range and accuracy.
    #[must_use]
    pub fn precision(self, precision: Precision) -> Platform {
        Platform { precision, ..self }
    }

    /// Whether the result will run in floating point. Stable algebra then rounds constants as they are written where
    /// that matters, and leaves `(a + b) - a` alone. By default that holds for formulas, but not for three-address code.
    #[must_use]
    pub fn floating_point(self, is_floating_point: bool) -> Platform {
        Platform { is_floating_point: Some(is_floating_point), ..self }
    }

    /// The only functions of which the optimizer may bring in new calls.
    #[must_use]
    pub fn functions(self, functions: impl IntoIterator<Item = Math>) -> Platform {
        Platform { functions: functions.into_iter().fold(0, |bits, function| bits | 1 << function as u32), ..self }
    }

    /// Whether values may be complex. Only the laws that hold for complex numbers then apply.
    #[must_use]
    pub fn complex(self, is_complex: bool) -> Platform {
        Platform { is_complex, ..self }
    }

    /// Whether it has this function.
    pub fn has(self, function: Math) -> bool {
        self.functions >> function as u32 & 1 == 1
    }

    /// Whether the identities of a function hold for its values. Among complex numbers only those of the functions
    /// without a branch cut do: `log(exp(z))` need not be `z`.
    #[doc(hidden)]
    pub fn knows(self, function: Math) -> bool {
        use Math::*;
        !self.is_complex || matches!(function, Exp | Sin | Cos | Tan | Sinh | Cosh | Tanh)
    }
}
