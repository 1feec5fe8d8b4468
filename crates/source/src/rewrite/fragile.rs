//! Finds code that is written for the way in which floats round, so that an equal formula would be a wrong one.

use dagopt::Binary;

use super::graph::{Graph, Op, Value};
use super::reading::Reading;
use crate::expression::{Id, Node, Operator};
use crate::types::Base;

/// How the names of functions and macros end that round to a whole number, or give a remainder.
const STEPS: &str = "floor ceil ceiling round trunc rint nint aint dint fix mod modf modulo rem remainder astype";

impl Reading<'_> {
    /// Whether the function measures a rounding error, as Kahan's `(sum + y) - sum` does, or rounds to whole numbers,
    /// where the last bit of `275 * month / 9.0` decides the day.
    pub fn depends_on_rounding(&self) -> bool {
        let uses = self.graph.uses(self.holes.iter().map(|hole| hole.value));
        self.has_steps || (0..uses.len()).any(|value| uses[value] > 0 && undoes_a_sum(&self.graph, value))
    }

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

/// The two terms of a sum or a difference, each with whether it is subtracted.
fn terms(graph: &Graph, value: Value) -> Option<[(Value, bool); 2]> {
    let Op::Binary(op @ (Binary::Add | Binary::Sub)) = graph[value].op else { return None };
    let signed = |slot: usize, is_subtracted: bool| match graph[value].operands[slot] {
        term if graph[term].op == Op::Negate => (graph[term].operands[0], !is_subtracted),
        term => (term, is_subtracted),
    };
    Some([signed(0, false), signed(1, op == Binary::Sub)])
}

/// Whether one term of this sum cancels a term of the other.
fn undoes_a_sum(graph: &Graph, value: Value) -> bool {
    let cancels = |(sum, is_sum_subtracted): (Value, bool), (term, is_subtracted): (Value, bool)| {
        terms(graph, sum).is_some_and(|inner| inner.contains(&(term, is_sum_subtracted == is_subtracted)))
    };
    terms(graph, value).is_some_and(|[a, b]| cancels(a, b) || cancels(b, a))
}
