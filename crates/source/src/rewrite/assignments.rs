//! Assignments, declarations and `return`: where their values go, and what they write.

use super::cells::Cell;
use super::evidence::either;
use super::fragile::Destination;
use super::memory::Location;
use super::reading::Reading;
use crate::expression::{Id, Node, Operator};
use crate::header::Origin;
use crate::syntax::{Declarator, Statement, Storage, Var};
use crate::types::{Base, Shape, Type};

impl Reading<'_> {
    /// Where a value goes that is given to a place of this type.
    fn destination(&self, root: Option<&str>, ty: Option<&Type>) -> Destination {
        // An integer rounds what it is given, and a type that is not known may be one.
        let keeps_value =
            |ty: &Type| ty.base.is_real() || ty.base == Base::Unknown && self.unit.origin >= Origin::Generated;
        match root {
            Some(root) if !self.typing.semantics.is_typed || ty.is_some_and(keeps_value) => {
                Destination::Place(self.facts.class(root).into())
            }
            _ => Destination::Unknown,
        }
    }

    /// The type of the place that is assigned, if assigning it runs no unknown code.
    fn place_type(&mut self, target: Id) -> Option<Type> {
        let all = &self.unit.expressions;
        let root = all.root(target).filter(|root| !self.unit.macros.contains(*root))?;
        match &all[all.ungrouped(target)] {
            Node::Name(_) if !self.typing.semantics.is_typed => return Some(Type::default()),
            Node::Call(callee, _) if !self.typing.is_array(*callee) => return None,
            Node::Name(_) | Node::Call(..) | Node::Index(..) | Node::Field(..) | Node::Unary(..) => {}
            _ => return None,
        }
        // A pointer that a call gives may lead anywhere.
        if self.typing.names.variable(root).is_none() && !self.unit.options.real.contains(root) {
            return None;
        }
        self.typing.type_of(target).filter(|ty| self.typing.is_plain(ty))
    }

    pub fn assign(&mut self, statement: &Statement, id: Id) {
        let all = &self.unit.expressions;
        let Node::Assign(op, target, value) = all[id] else { return };
        let key = self.cells.unrolled.unwrap_or(statement.span.start);
        if let Some(cell) = self.cell(target) {
            if self.absorb(key, cell.clone(), op.map(|op| (op, target)), value) {
                if self.cells.unrolled.is_none() {
                    self.found.absorbed.push(statement.span.clone());
                }
                return self.bind(op, target, value);
            } else if !cell.indices.is_empty() {
                self.keep_variable(cell.var);
            }
        }
        self.facts.kept_assignments.insert(key);
        let (is_typed, place) = (self.typing.semantics.is_typed, self.place_type(target));
        let given = match op {
            Some(op) => self.typing.binary(op, target, value),
            None => self.typing.type_of(value),
        };
        // Without types, the value is computed before anything is done with the target.
        let is_understood = given.is_some_and(|ty| !is_typed || place.is_some() && self.typing.is_plain(&ty));
        let destination = self.destination(all.root(target), place.as_ref());
        let operand = if is_understood { self.settle(value, false, &destination) } else { None };
        if !is_understood {
            self.leave(value);
        }
        self.leave_target(target, op.is_some());
        self.link_assignment(target, value);
        if is_understood && place.is_some() {
            self.store(target, op.is_some());
        } else {
            self.run_unknown(id, false);
        }
        self.bind(op, target, value);
        if let (None, Some(name)) = (op, all.name(target)) {
            let fits = self.typing.type_of(target).is_some_and(|ty| ty.operand() == Some(&self.domain));
            self.hold(name, Some(target), operand.filter(|_| fits));
        }
    }

    /// Notes the types that an assignment gives to variables that are not declared.
    pub fn bind(&mut self, op: Option<Operator>, target: Id, value: Id) {
        let (all, semantics) = (&self.unit.expressions, self.typing.semantics);
        if semantics.is_typed {
            return;
        }
        let mut ty = match op {
            Some(op) => self.typing.binary(op, target, value).unwrap_or_default(),
            None => self.typing.result_type(value),
        };
        if let (Base::Unknown, Some(annotation)) = (&ty.base, self.unit.annotations.get(&target)) {
            ty = annotation.clone();
        }
        let mut pending = vec![(target, ty)];
        while let Some((target, ty)) = pending.pop() {
            match &all[all.ungrouped(target)] {
                Node::Name(name) => self.typing.evidence.bind(name, ty),
                // The rows of an array of floats are floats, but the second result of a function need not be.
                Node::List(items) => {
                    let part = if ty == Type::floats() && semantics.shares_values { ty } else { Type::default() };
                    pending.extend(items.iter().map(|&item| (item, part.clone())));
                }
                // An array of MATLAB takes the type of what is put into it.
                node if !semantics.shares_values
                    && let Some(root) = all.root(target) =>
                {
                    let is_element = matches!(node, Node::Call(array, _) if all.name(*array).is_some());
                    let old = self.typing.evidence.type_of(root).filter(|_| is_element).unwrap_or_default();
                    self.typing.evidence.bind(root, either(&either(&old, &ty), &Type::floats()));
                }
                _ => {}
            }
        }
        self.typing.forget();
    }

    pub fn give_back(&mut self, value: Id) {
        let (returns, is_typed) = (&self.function.returns, self.typing.semantics.is_typed);
        let is_list = matches!(self.unit.expressions[value], Node::List(_));
        let keeps_value = !is_typed || is_list || returns.base.is_real() || returns.base == Base::Unknown;
        if self.typing.type_of(value).is_some() {
            self.settle(value, false, &if keeps_value { Destination::Caller } else { Destination::Unknown });
        } else {
            self.stay(value, false);
        }
    }

    /// Whether a variable is of a class, whose constructor and destructor may run any code.
    pub fn has_methods(&self, var: Var) -> bool {
        let (variable, semantics) = (&self.function.variables[var], self.typing.semantics);
        let ty = self.typing.deduced.get(&var).unwrap_or(&variable.ty);
        let is_simple =
            ty.base.number().is_some() || ty.base == Base::Truth || variable.is_pointer && ty.shape != Shape::Scalar;
        semantics.has_block_scopes && semantics.has_overloading && !is_simple
    }

    /// With `is_fixed`, nothing in it may change.
    pub fn declaration(&mut self, statement: &Statement, declarators: &[Declarator], is_fixed: bool) {
        let first = declarators.first().map_or(statement.span.end, |first| first.span.start);
        self.keep_words(statement.span.start..first, None);
        for declarator in declarators {
            let (var, name) = (declarator.var, &self.function.variables[declarator.var].name);
            let head = declarator.span.start
                ..declarator.value.map_or(declarator.span.end, |value| self.unit.expressions.span(value).start);
            if self.typing.semantics.has_block_scopes {
                // The length of an array may be any expression.
                if self.unit.text.code[head.clone()].contains(['(', '+', '-']) {
                    self.barrier();
                }
                // Both declarations stay, so that the name has the same meanings in the new text.
                if let Some(hidden) = self.typing.names.var(name) {
                    self.keep_variable(hidden);
                }
                if self.typing.names.declare(var) {
                    self.facts.declared.insert(var);
                    self.touch(Location::Name(name.clone()));
                }
                self.cells.forget(var);
                self.typing.forget();
            }
            self.keep_words(head, Some(var));
            if is_fixed {
                self.keep_variable(var);
            }
            match declarator.value {
                Some(value) => self.initialize(declarator, value, is_fixed),
                None if self.has_methods(var) => self.call_unknown(&[]),
                None => {}
            }
        }
    }

    fn initialize(&mut self, declarator: &Declarator, value: Id, is_fixed: bool) {
        let (var, variable) = (declarator.var, &self.function.variables[declarator.var]);
        let given = self.typing.type_of(value);
        if variable.ty.base == Base::Unknown {
            let number = given.clone().filter(|ty| ty.is_number() && variable.ty.shape == Shape::Scalar);
            self.typing.deduced.insert(var, number.unwrap_or(Base::Other.into()));
        }
        let ty = self.typing.deduced.get(&var).unwrap_or(&variable.ty).clone();
        if ty.shape != Shape::Scalar {
            self.keep_variable(var);
        } else if !self.facts.declared.contains(&var)
            && self.absorb(declarator.span.start, Cell::whole(var), None, value)
        {
            return;
        }
        let is_list = matches!(self.unit.expressions[value], Node::List(_));
        let is_bound = variable.storage == Storage::Alias;
        let is_understood = !self.has_methods(var)
            && given.is_some_and(|own| is_list || self.typing.is_plain(&own) || is_bound && own == ty);
        // The value of a static variable may have to be a constant expression.
        let mut operand = None;
        if is_understood && !is_fixed && variable.storage == Storage::Local {
            operand = self.settle(value, false, &self.destination(Some(&variable.name), Some(&ty)));
        } else {
            self.leave(value);
        }
        if is_bound || !ty.is_number() {
            self.link_binding(&variable.name, value, is_bound && !matches!(ty.shape, Shape::Array(_)));
        }
        if !is_understood {
            self.run_unknown(value, false);
        }
        self.touch(Location::Name(variable.name.clone()));
        self.hold(&variable.name, None, operand.filter(|_| ty == self.domain.clone().into()));
    }
}
