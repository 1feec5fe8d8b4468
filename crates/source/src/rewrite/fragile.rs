//! Finds code that depends on each rounding in a way that the optimizer cannot see, since no formula holds it.

use dagopt::Binary;

use super::reading::Reading;
use crate::expression::{Id, Node, Operator};
use crate::types::Base;

/// How the names of functions and macros end that round to a whole number, or give a remainder.
const STEPS: &str = "floor ceil ceiling round trunc rint nint aint dint fix mod modf modulo rem remainder astype";

impl Reading<'_> {
    /// Notes whether the function rounds to whole numbers, where the last bit of `275 * month / 9.0` decides the day.
    pub fn note_step(&mut self, id: Id) {
        let all = &self.unit.expressions;
        let is_whole = |ty: &str| matches!(self.unit.c_type(ty).scalar(), Some(Base::Integer | Base::Unsigned));
        self.has_steps |= match &all[id] {
            Node::Binary(Operator::FloorDivision, ..) => true,
            Node::Binary(Operator::Plain(Binary::Rem), ..) => !self.unit.language.is_c(),
            Node::Cast(ty, _) => is_whole(ty),
            Node::Call(callee, _) if !self.is_array(*callee) => {
                let path = all.callee(*callee).to_ascii_lowercase();
                let name = path.rsplit(['.', ':', '_']).next().unwrap_or_default();
                let cast = path.strip_prefix("static_cast<").and_then(|ty| ty.strip_suffix('>'));
                name == "int" || cast.is_some_and(is_whole) || STEPS.split(' ').any(|step| name.ends_with(step))
            }
            _ => false,
        };
    }

    /// `x + 0.0` is there to turn a negative zero into a positive one.
    pub fn adds_zero(&self, op: Binary, operands: [Id; 2]) -> bool {
        let is_zero = |id: Id| {
            let digits = self.unit.source(id);
            matches!(self.unit.expressions[id], Node::Number) && digits.contains('.') && digits.parse() == Ok(0.0)
        };
        matches!(op, Binary::Add | Binary::Sub) && operands.into_iter().any(is_zero)
    }
}
