//! From a form to a circuit: Horner's rule, extraction, the placing of constants, and brackets.

pub(crate) mod assemble;
mod chain;
pub(crate) mod extract;
mod gray_order;
pub(crate) mod horner;
pub(crate) mod layers;
pub(super) mod reciprocals;
pub(crate) mod scale;
