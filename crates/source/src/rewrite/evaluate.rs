//! Turns expressions that are understood into values of the graph.

use dagopt::Binary;
use rustc_hash::FxHashMap;

use super::atoms::Holder;
use super::calls::{Callee, KEEP_TYPE};
use super::graph::{self, Op, Value};
use super::price::Price;
use super::reading::Reading;
use super::scopes::Scope;
use crate::deeper;
use crate::expression::literal::{self, Literal};
use crate::expression::{Id, Node, Operator, Unary, is_comparison, is_needless};
use crate::library::{Builtin, Takes, is_listed};
use crate::types::{Base, Shape};

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Value,
    /// What its text costs.
    pub price: Price,
    /// Whether its text must change, since it reads an absorbed variable or repeats what a variable holds.
    pub is_derived: bool,
}

impl Operand {
    pub fn free(value: Value) -> Operand {
        Operand { value, price: Price::default(), is_derived: false }
    }
}

/// An operand on which an operation can fail, as a value that exists only where it was first used so.
#[derive(Clone, Copy)]
struct Seal {
    value: Value,
    scope: Scope,
}

#[derive(Default)]
pub(super) struct Formula {
    known: FxHashMap<Id, Option<Operand>>,
    /// Whether the expression that is being read may not be evaluated at all.
    pub is_lazy: bool,
    /// The atoms that the statement has read so far.
    pub atoms_read: Vec<usize>,
    pub holders: FxHashMap<Value, Holder>,
    seals: FxHashMap<(Op, Value), Seal>,
}

impl Formula {
    /// Must be called whenever the same text may have got another value.
    pub fn forget(&mut self) {
        self.known = FxHashMap::default();
        self.atoms_read.clear();
    }
}

impl Reading<'_> {
    fn constant(&mut self, digits: &str) -> Operand {
        Operand::free(self.graph.constant(digits))
    }

    /// Whether an operator or an assignment would convert the expression to the type of the arithmetic.
    fn is_convertible(&mut self, id: Id) -> bool {
        let Some(base) = self.typing.type_of(id).and_then(|ty| self.typing.operand(&ty)) else { return false };
        match (self.typing.semantics.is_typed, &self.domain) {
            (true, Base::Integer(_)) => base.is_integer(),
            (true, _) => true,
            (false, _) => base.is_real() || self.typing.integer(id).is_some(),
        }
    }

    /// The expression as a number of the type of the arithmetic. `None` if it must stay where it is.
    pub fn value(&mut self, id: Id) -> Option<Operand> {
        let is_plain = self.typing.names.frames.is_empty() && !self.formula.is_lazy;
        if is_plain && let Some(&known) = self.formula.known.get(&id) {
            return known;
        }
        let operand = deeper(|| self.evaluate(id));
        if is_plain {
            self.formula.known.insert(id, operand);
        }
        operand
    }

    fn evaluate(&mut self, id: Id) -> Option<Operand> {
        let all = &self.unit.expressions;
        if let Some(n) = self.typing.integer(id) {
            return Some(self.constant(&n.to_string()));
        } else if let Node::Group(inner) = all[id] {
            return self.value(inner);
        } else if let Some(argument) = all.name(id).and_then(|name| self.typing.names.argument(name)) {
            let frame = self.typing.names.frames.pop();
            let operand = self.value(argument);
            self.typing.names.frames.extend(frame);
            return operand;
        } else if !self.is_convertible(id) {
            return None;
        } else if self.typing.type_of(id)?.base != self.domain && !self.typing.adapts(id, &self.domain) {
            return self.converted(id);
        } else if let Some(operand) = self.read_cell(id) {
            return Some(operand);
        }
        match &all[id] {
            Node::Number => self.literal(id).map(|digits| self.constant(&digits)),
            Node::Unary(Unary::Minus, inner) => self.value(*inner).and_then(|x| self.apply(Op::Negate, &[x])),
            Node::Binary(op, a, b) if self.operator(*op, *a, *b).is_some() => self.binary(*op, *a, *b),
            Node::Choice(parts) => self.choice(id, *parts),
            Node::Cast(_, inner) if self.is_convertible(*inner) => self.value(*inner),
            Node::Call(callee, arguments) if !self.typing.is_array(*callee) => self.call(id, *callee, arguments),
            _ => self.atom(id),
        }
    }

    fn literal(&self, id: Id) -> Option<String> {
        let Node::Number = self.unit.expressions[id] else { return None };
        match (self.unit.rules.lexicon.literal)(self.unit.source(id))? {
            // A decimal beyond the range of doubles may not even be one that can be read.
            Literal::Real { digits, .. } => dagopt_core::literal::exact(&digits).is_ok().then_some(digits),
            Literal::Integer { .. } => None,
        }
    }

    /// A number of another type.
    fn converted(&mut self, id: Id) -> Option<Operand> {
        let all = &self.unit.expressions;
        let (sign, size) = if let Node::Unary(Unary::Minus, inner) = all[id] { ("-", inner) } else { ("", id) };
        if let Some(digits) = self.literal(size).filter(|digits| literal::is_exact_in_any_precision(digits)) {
            return Some(self.constant(&format!("{sign}{digits}")));
        }
        match self.comparison(id) {
            Some(test) => {
                let [one, zero] = ["1", "0"].map(|digits| self.constant(digits));
                self.apply(Op::Choice, &[test, one, zero])
            }
            None => self.atom(id),
        }
    }

    /// `None` for an operation that may fail and that only a choice protects.
    fn apply(&mut self, op: Op, operands: &[Operand]) -> Option<Operand> {
        let mut values: Vec<Value> = operands.iter().map(|operand| operand.value).collect();
        let is_small_power =
            |exponent: Value| !self.is_strict() && self.graph.integer(exponent).is_some_and(|n| n >= 0);
        let fragile = match op {
            Op::Binary(Binary::Div) => 1..2,
            Op::Binary(Binary::Pow) if !is_small_power(values[1]) => 0..2,
            Op::Call(_) => 0..values.len(),
            _ => 0..0,
        };
        if self.expected.is_none() {
            for value in &mut values[fragile] {
                *value = self.sealed(&op, *value)?;
            }
        }
        let value = self.graph.add(op, values);
        let price = operands.iter().fold(self.price_of(value), |sum, operand| sum + operand.price);
        Some(self.held(Operand { value, price, is_derived: operands.iter().any(|operand| operand.is_derived) }))
    }

    /// An operand on which `op` can fail, so that the operation stays under its guard.
    fn sealed(&mut self, op: &Op, mut value: Value) -> Option<Value> {
        let (scope, key) = (self.site.scope, (op.clone(), value));
        if let Some(seal) = self.formula.seals.get(&key).filter(|seal| self.scopes.sees(scope, seal.scope)) {
            return Some(seal.value);
        } else if self.graph[value].traits.is_constant && self.graph.integer(value) != Some(0) {
            return Some(value);
        } else if self.formula.is_lazy {
            return None;
        }
        // Where a division by zero raises an exception, no algebra may cancel the divisor.
        let is_divisor =
            *op == Op::Binary(Binary::Div) && self.typing.semantics.raises && self.graph[value].traits.is_scalar;
        if (self.scopes.0[scope].parent.is_some() || is_divisor) && !self.graph[value].traits.is_constant {
            value = self.graph.add(Op::Seal(scope), vec![value]);
        }
        self.formula.seals.insert(key, Seal { value, scope });
        Some(value)
    }

    /// The operation of the graph that an operator is on these operands.
    fn operator(&mut self, op: Operator, a: Id, b: Id) -> Option<Binary> {
        let [x, y] = [self.typing.type_of(a)?, self.typing.type_of(b)?].map(|ty| ty.shape == Shape::Scalar);
        let op = match op {
            Operator::Plain(op) => op,
            Operator::Matrix(Binary::Mul) if x || y => Binary::Mul,
            Operator::Matrix(Binary::Div) if y => Binary::Div,
            Operator::Matrix(Binary::Pow) if x && y => Binary::Pow,
            _ => return None,
        };
        let fits = match op {
            Binary::Add | Binary::Sub | Binary::Mul => true,
            Binary::Div => self.domain.is_real(),
            // Fortran raises a negative number to an integer power, but not to the same power as a real number.
            Binary::Pow => {
                self.domain.is_real() && (self.typing.integer(b).is_some() || !self.typing.type_of(b)?.is_integer())
            }
            _ => false,
        };
        if fits && self.is_convertible(a) && self.is_convertible(b) { Some(op) } else { None }
    }

    pub fn binary(&mut self, op: Operator, a: Id, b: Id) -> Option<Operand> {
        let (all, op) = (&self.unit.expressions, self.operator(op, a, b)?);
        let operands = [self.value(a)?, self.value(b)?];
        for (slot, id) in [a, b].into_iter().enumerate() {
            // In `(t) + c` the brackets stand for those around the formula that `t` was given.
            let is_named = matches!(all[id], Node::Group(inner) if all.name(inner).is_some())
                && self.typing.names.frames.is_empty();
            let value = operands[slot].value;
            if all.orders_rounding(op, slot, id)
                || is_named && matches!(self.graph[value].op, Op::Binary(inner) if is_needless(op, slot, inner))
            {
                self.graph.grouped.insert(value);
            }
        }
        self.apply(Op::Binary(op), &operands)
    }

    /// A comparison of two numbers of the type of the arithmetic.
    fn comparison(&mut self, id: Id) -> Option<Operand> {
        let all = &self.unit.expressions;
        let Node::Binary(Operator::Plain(op), a, b) = all[all.ungrouped(id)] else { return None };
        let is_scalar = self.typing.type_of(id)?.shape == Shape::Scalar;
        if !is_comparison(op) || !is_scalar || !self.domain.is_real() || self.typing.common(a, b)? != self.domain {
            return None;
        }
        let operands = [self.value(a)?, self.value(b)?];
        self.apply(Op::Binary(op), &operands)
    }

    /// A choice whose arms cannot be computed beforehand is an atom.
    fn choice(&mut self, id: Id, [condition, a, b]: [Id; 3]) -> Option<Operand> {
        let is_number =
            self.typing.type_of(condition)? == self.domain.clone().into() && self.typing.semantics.truth_is_integer;
        let test = if self.was_atom(id) || !self.domain.is_real() || self.typing.type_of(id)?.shape != Shape::Scalar {
            None
        } else if is_number {
            let operands = self.value(condition).map(|x| [x, self.constant("0")]);
            operands.and_then(|operands| self.apply(Op::Binary(Binary::Ne), &operands))
        } else {
            self.comparison(condition)
        };
        let Some(test) = test else { return self.atom(id) };
        let was_lazy = std::mem::replace(&mut self.formula.is_lazy, true);
        let arms = [self.value(a), self.value(b)];
        self.formula.is_lazy = was_lazy;
        match arms {
            [Some(x), Some(y)] => self.apply(Op::Choice, &[test, x, y]),
            _ => self.atom(id),
        }
    }

    fn call(&mut self, id: Id, callee: Id, arguments: &[Id]) -> Option<Operand> {
        let semantics = self.typing.semantics;
        let are_numbers = self.domain.is_real() && arguments.iter().all(|&argument| self.is_convertible(argument));
        let (name, gives_scalar) = match self.typing.callee(callee, arguments) {
            Some(Callee::Inline(inline)) => {
                // A function evaluates an argument even if its value is not used.
                let operands: Vec<Operand> = arguments.iter().filter_map(|&argument| self.value(argument)).collect();
                self.typing.expand(inline, arguments)?;
                let operand = self.value(inline.body);
                self.typing.names.frames.pop();
                let is_derived = operands.iter().any(|operand| operand.is_derived);
                return operand
                    .map(|operand| Operand { is_derived: is_derived || operand.is_derived, ..operand })
                    .or_else(|| self.atom(id));
            }
            Some(Callee::Builtin(Builtin::Choice(places))) => {
                return self.choice(id, places.map(|place| arguments[place]));
            }
            Some(Callee::Builtin(Builtin::Conversion(_)))
                if semantics.is_typed && self.is_convertible(arguments[0]) =>
            {
                arguments[1..].iter().for_each(|&kind| self.leave(kind));
                return self.value(arguments[0]);
            }
            Some(Callee::Builtin(Builtin::Math { name, takes })) if are_numbers => {
                (name, matches!(takes, Takes::Anything))
            }
            // Another overload may take an integer.
            Some(Callee::Pure) if are_numbers && arguments.iter().all(|&argument| self.is_as_passed(argument)) => {
                ("", false)
            }
            _ => return self.atom(id),
        };
        let operands: Vec<Operand> = arguments.iter().map(|&argument| self.value(argument)).collect::<Option<_>>()?;
        let callee = self.callee(self.unit.expressions.path(callee)?, name, gives_scalar);
        let is_power = name == "pow" && self.graph.callees[callee].is_known;
        self.apply(if is_power { Op::Binary(Binary::Pow) } else { Op::Call(callee) }, &operands)
    }

    /// Whether an argument is the same to its function when it is written as a number of the type of the arithmetic.
    fn is_as_passed(&mut self, argument: Id) -> bool {
        let is_literal = self.typing.semantics.is_typed && self.unit.expressions.is_literal(argument);
        // A macro may paste a literal, or put an operator beside it.
        !is_literal && self.typing.type_of(argument).is_some_and(|ty| ty.base == self.domain)
    }

    fn callee(&mut self, spelling: String, name: &'static str, gives_scalar: bool) -> usize {
        let (callees, is_typed) = (&mut self.graph.callees, self.typing.semantics.is_typed);
        if let Some(known) = callees.iter().position(|callee| callee.spelling == spelling) {
            return known;
        }
        // These differ among languages for NaN or for complex numbers, so the optimizer must not look into them.
        let keeps_type = is_listed(KEEP_TYPE, name) && !gives_scalar;
        let is_opaque =
            is_listed("fmod min max fmin fmax minimum maximum", name) || !is_typed && is_listed(KEEP_TYPE, name);
        let is_taken = callees.iter().any(|callee| callee.is_known && callee.name == name);
        let is_known = (name == "pow" || dagopt::Math::named(name).is_some()) && !is_opaque && !is_taken;
        callees.push(graph::Callee {
            spelling,
            name,
            is_known,
            keeps_type,
            gives_scalar,
            is_folded: is_typed && !name.is_empty(),
        });
        callees.len() - 1
    }
}
