//! What code costs, as written and as it will be written.

use std::ops::{Add, AddAssign};

use dagopt::{Binary, Math, Number, Objective};
use dagopt_core::{Class, CostModel, Dialect, Ty};

use super::graph::{Op, Value};
use super::reading::Reading;
use crate::expression::{Id, Node, Operator};
use crate::header::Origin;
use crate::library::Builtin;
use crate::syntax::{Function, Kind, Unit};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Price {
    /// As `--stats` counts them.
    pub operations: usize,
    pub time: usize,
}

impl Add for Price {
    type Output = Price;

    /// Macros within macros can double the count at each level.
    fn add(self, other: Price) -> Price {
        Price {
            operations: self.operations.saturating_add(other.operations),
            time: self.time.saturating_add(other.time),
        }
    }
}

impl AddAssign for Price {
    fn add_assign(&mut self, other: Price) {
        *self = *self + other;
    }
}

impl Price {
    fn by(cost: impl Fn(CostModel) -> usize) -> Price {
        let model = CostModel::new(Dialect::plain(Ty::REAL));
        Price { operations: cost(model), time: cost(model.minimizing(Objective::Time)) }
    }

    fn of_operator(op: Binary, exponent: Option<i64>) -> Price {
        let last = exponent.map(|n| Number::from(n).value);
        Price::by(|model| model.of(op.op(), last.as_ref()).total)
    }

    fn of_call(name: &str, exponent: Option<i64>) -> Price {
        match Math::named(name) {
            _ if name == "pow" => Price::of_operator(Binary::Pow, exponent),
            Some(function) => Price::by(|model| model.of(dagopt_core::Op::Math(function), None).total),
            None => Price::by(|model| model.of_class(Class::Call).total),
        }
    }

    fn of_choice() -> Price {
        Price::by(|model| model.of_class(Class::Other).total)
    }

    /// The operators and the calls in an expression, but not in its subscripts.
    pub fn of_text(unit: &Unit, function: &Function, id: Id) -> Price {
        let all = &unit.expressions;
        let exponent =
            |id: Id| unit.source(all.ungrouped(id)).parse::<f64>().ok().filter(|x| x.fract() == 0.0).map(|x| x as i64);
        let (mut price, mut pending) = (Price::default(), vec![id]);
        while let Some(part) = pending.pop() {
            match &all[part] {
                Node::Index(..) => continue,
                Node::Binary(..) if all.is_literal(part) => continue,
                Node::Binary(Operator::Plain(op) | Operator::Matrix(op), _, b)
                | Node::Assign(Some(Operator::Plain(op) | Operator::Matrix(op)), _, b) => {
                    price += Price::of_operator(*op, exponent(*b))
                }
                Node::Choice(_) => price += Price::of_choice(),
                Node::Call(callee, arguments) => {
                    match all.path(*callee).and_then(|path| unit.builtin(function, &path, arguments)) {
                        // In C the exponent may be a cast of a constant, which the compiler sees through.
                        Some(Builtin::Math { name: "pow", .. }) if let Node::Call(_, inner) = &all[arguments[1]] => {
                            price += Price::of_call("pow", inner.first().and_then(|&inner| exponent(inner)));
                        }
                        Some(Builtin::Math { name, .. }) => {
                            price += Price::of_call(name, arguments.last().and_then(|&last| exponent(last)))
                        }
                        Some(_) => {}
                        None if is_unknown_call(unit, function, *callee) => price += Price::of_call("", None),
                        None => continue,
                    }
                }
                _ => {}
            }
            pending.extend(all.children(part));
        }
        price
    }

    /// All the arithmetic that a function shows, whether it is understood or not.
    pub fn of_function(unit: &Unit, function: &Function) -> Price {
        let mut price = Price::default();
        function.body.each(&mut |statement| match &statement.kind {
            Kind::Expression(id) | Kind::Return(Some(id)) => price += Price::of_text(unit, function, *id),
            Kind::Declaration(all) => {
                all.iter().filter_map(|own| own.value).for_each(|id| price += Price::of_text(unit, function, id))
            }
            _ => {}
        });
        price
    }
}

/// In a generated file, what looks like an unknown call is nearly always a cheap macro, or an array from a module.
fn is_unknown_call(unit: &Unit, function: &Function, callee: Id) -> bool {
    let is_variable =
        |name: &str| function.outer.contains_key(name) || function.variables.iter().any(|own| own.name == name);
    let is_cheap =
        |name: &str| unit.inlines.contains_key(name) || unit.options.real.contains(name) || is_variable(name);
    unit.origin == Origin::Written && unit.expressions.name(callee).is_some_and(|name| !is_cheap(name))
}

impl Reading<'_> {
    /// What one node costs, without its operands.
    pub fn price_of(&self, value: Value) -> Price {
        let (graph, node) = (&self.graph, &self.graph[value]);
        let exponent = node.operands.last().and_then(|&last| graph.integer(last));
        match node.op {
            _ if node.traits.is_constant => Price::default(),
            Op::Constant(_) | Op::Negate | Op::Seal(_) => Price::default(),
            Op::Atom(atom) => self.memory.atoms[atom].price,
            Op::Binary(op) => Price::of_operator(op, exponent),
            Op::Call(callee) => Price::of_call(graph.callees[callee].name, exponent),
            // A comparison that is used as a number is one operation.
            Op::Choice if graph.integer(node.operands[1]) == Some(1) && exponent == Some(0) => Price::default(),
            Op::Choice => Price::of_choice(),
        }
    }

    /// What the holes cost with these values, when each value that is shared has a temporary.
    pub fn price_with(&self, values: &[Value]) -> Price {
        let mut price = Price::default();
        for (value, uses) in self.graph.uses(values.iter().copied()).into_iter().enumerate() {
            let copies = if self.graph.is_test(value) { uses } else { uses.min(1) };
            (0..copies).for_each(|_| price += self.price_of(value));
        }
        price
    }
}
