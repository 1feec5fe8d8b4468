//! Finds the holes in an expression that is understood in full.

use super::calls::Callee;
use super::evaluate::Operand;
use super::fragile::Destination;
use super::graph::Op;
use super::reading::{Hole, Reading};
use crate::deeper;
use crate::expression::{Id, Node, Operator, Unary};
use crate::languages::Spaces;
use crate::library::Builtin;
use crate::types::Shape;

impl Reading<'_> {
    /// `is_operand` says that an operator stands beside the expression. Returns its value, if all of it is a hole.
    pub fn settle(&mut self, id: Id, is_operand: bool, destination: &Destination) -> Option<Operand> {
        let all = &self.unit.expressions;
        if self.is_expected(id) {
            return None;
        }
        let ty = self.typing.type_of(id)?;
        // In Python another name for an array is not another array.
        let has_identity = self.typing.semantics.shares_values && ty.shape != Shape::Scalar;
        let inner = all.ungrouped(id);
        if let Some(name) = all.name(inner)
            && (has_identity || !self.is_absorbed(inner))
        {
            self.leave_name(name, destination, all.span(id).end);
            return None;
        }
        if ty.operand() == Some(&self.domain)
            && let Some(operand) = self.value(id)
            && (operand.price.time > 0 || operand.is_derived)
            && !(has_identity && !operand.is_derived && matches!(self.graph[operand.value].op, Op::Atom(_)))
        {
            let (span, site, destination) = (all.span(id), self.site.clone(), destination.clone());
            let (value, stands_alone) = (operand.value, !operand.is_derived);
            self.found.price += operand.price;
            self.found.holes.push(Hole { span, site, is_operand, destination, value, stands_alone });
            return Some(operand);
        }
        deeper(|| self.settle_parts(id, destination));
        None
    }

    /// In the new text, whether a hole was filled here. It is ticked off if it holds what was planned.
    fn is_expected(&mut self, id: Id) -> bool {
        let Some(expected) = &self.expected else { return false };
        let span = self.unit.text.in_file(&self.unit.expressions.span(id));
        let Some(&planned) = expected.holes.get(&span) else { return false };
        if self.value(id).is_some_and(|operand| self.graph[operand.value].digest == planned) {
            self.expected.iter_mut().for_each(|expected| _ = expected.holes.remove(&span));
        }
        true
    }

    /// Only the parts that are always evaluated can be holes.
    fn settle_parts(&mut self, id: Id, destination: &Destination) {
        let all = &self.unit.expressions;
        let is_real = self.typing.type_of(id).is_some_and(|ty| ty.base.is_real());
        let converted = if is_real { destination } else { &Destination::Unknown };
        match &all[id] {
            Node::Group(inner) => _ = self.settle(*inner, false, destination),
            Node::Unary(Unary::Minus | Unary::Plus | Unary::Transpose, inner) | Node::Cast(_, inner) => {
                _ = self.settle(*inner, true, converted)
            }
            Node::Binary(op, a, b) if !matches!(op, Operator::And | Operator::Or) => {
                self.note_unknowns(id);
                self.settle(*a, true, &Destination::Unknown);
                self.settle(*b, true, &Destination::Unknown);
            }
            Node::List(items) => {
                // Where spaces separate elements, a new formula has spaces of its own.
                let is_spaced = self.unit.rules.grammar.spaces == Spaces::SeparateElements;
                for (index, &item) in items.iter().enumerate() {
                    let is_apart = |pair: &[Id]| {
                        self.unit.text.code[all.span(pair[0]).end..all.span(pair[1]).start].contains([',', ';'])
                    };
                    let needs_brackets = is_spaced
                        && !items[index.saturating_sub(1)..items.len().min(index + 2)].windows(2).all(is_apart);
                    self.settle(item, needs_brackets, destination);
                }
            }
            Node::Call(callee, arguments) if !self.typing.is_array(*callee) => match self
                .typing
                .callee(*callee, arguments)
            {
                Some(Callee::Builtin(Builtin::Collection { place, .. })) => {
                    self.settle(arguments[place], false, destination);
                    arguments.iter().filter(|&&other| other != arguments[place]).for_each(|&other| self.leave(other));
                }
                Some(Callee::Builtin(Builtin::Conversion(_))) => {
                    self.settle(arguments[0], false, converted);
                    arguments[1..].iter().for_each(|&kind| self.leave(kind));
                }
                Some(Callee::Builtin(Builtin::Math { .. })) => {
                    arguments.iter().for_each(|&argument| _ = self.settle(argument, false, &Destination::Unknown));
                }
                _ => self.leave(id),
            },
            _ => self.leave(id),
        }
    }
}
