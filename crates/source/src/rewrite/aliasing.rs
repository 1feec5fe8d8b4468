//! Which memory a name may lead to, and so which reads a write can change.

use super::memory::Location;
use super::reading::Reading;
use crate::expression::{Id, Node, Operator, Unary};
use crate::library::is_listed;
use crate::syntax::{Storage, Variable};
use crate::types::Shape;

const THIS: &str = "this";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Region {
    /// Only a statement of this function that names it can reach it.
    Private,
    /// The language or the caller says that no other name leads to it.
    Exclusive,
    /// It came from outside, so other such names may lead to it.
    Overlapping,
    /// It may be any memory that is not private.
    Unknown,
}

fn is_by_value(variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Local | Storage::Parameter | Storage::Result)
}

impl Reading<'_> {
    /// Whether the elements of an array lie in the variable itself.
    pub fn owns_elements(&self, name: &str) -> bool {
        self.typing.names.variable(name).is_some_and(|variable| !variable.is_pointer)
    }

    /// Whether an expression reads or writes memory that its root only leads to.
    fn is_indirect(&mut self, id: Id) -> bool {
        let (all, semantics) = (&self.unit.expressions, self.typing.semantics);
        if all.name(id).is_some() {
            return semantics.shares_values && self.typing.type_of(id).is_none_or(|ty| ty.shape != Shape::Scalar);
        }
        let mut part = id;
        while let Node::Index(inner, _)
        | Node::Call(inner, _)
        | Node::Group(inner)
        | Node::Unary(Unary::Dereference, inner) = all[part]
        {
            part = inner;
        }
        // A field may be a pointer, and an object of MATLAB a handle.
        all.name(part).is_none_or(|name| !self.owns_elements(name))
    }

    /// The region of the variable itself, or with `access` of what that expression reaches through it.
    fn region(&mut self, name: &str, access: Option<Id>) -> Region {
        let is_indirect = access.is_some_and(|access| self.is_indirect(access));
        let (variable, is_exposed) = (self.typing.names.variable(name), self.facts.exposed.contains(name));
        let is_element = access.is_some_and(|access| match self.unit.expressions[access] {
            Node::Index(inner, _) | Node::Unary(Unary::Dereference, inner) => {
                self.unit.expressions.name(inner).is_some()
            }
            _ => false,
        });
        // A local pointer is itself a local variable.
        let is_own = |variable: &Variable| {
            is_by_value(variable)
                || variable.storage == Storage::Alias
                    && matches!(variable.ty.shape, Shape::Array(_))
                    && variable.is_pointer
                    && access.is_none()
        };
        match variable {
            Some(variable) if variable.is_read_only || variable.constant.is_some() => Region::Private,
            None if self.typing.names.counter(name).is_some() || self.unit.inlines.contains_key(name) => {
                Region::Private
            }
            Some(variable) if is_own(variable) && !is_indirect && !is_exposed => Region::Private,
            // The members of a class have names of their own.
            _ if self.facts.class(name) == self.facts.class(THIS) => Region::Unknown,
            _ if !self.unit.options.may_overlap => Region::Exclusive,
            Some(variable) if is_exposed || variable.storage == Storage::Alias => Region::Unknown,
            Some(variable) if variable.is_restricted && is_element && variable.storage == Storage::Parameter => {
                Region::Exclusive
            }
            // A pointer that was read from memory may have been copied from one with `restrict`.
            _ if is_indirect && !is_element => Region::Unknown,
            _ => Region::Overlapping,
        }
    }

    fn depend(&mut self, name: &str, access: Option<Id>, locations: &mut Vec<Location>) {
        // Unknown code may have kept the address of a variable. A pointer's target has only the pointer's name.
        let is_own =
            self.typing.names.var(name).is_some() && !(self.facts.exposed.contains(name) && self.owns_elements(name));
        match self.region(name, access) {
            Region::Private => {}
            Region::Exclusive if is_own => locations.push(Location::Unnamed),
            Region::Exclusive => locations.extend([Location::Unnamed, Location::Global]),
            Region::Overlapping => locations.extend([Location::Unnamed, Location::Global, Location::Overlapping]),
            Region::Unknown => locations.extend([Location::Unnamed, Location::Global, Location::AnyShared]),
        }
    }

    /// All on which the value of a variable's name depends.
    pub fn locations_of_name(&mut self, name: &str, access: Option<Id>) -> Vec<Location> {
        let mut locations =
            vec![Location::Run, Location::Name(name.into()), Location::Behind(self.facts.class(name).into())];
        self.depend(name, None, &mut locations);
        if access.is_some() {
            self.depend(name, access, &mut locations);
        }
        locations
    }

    /// All on which the value of an expression depends.
    pub fn locations(&mut self, id: Id) -> Vec<Location> {
        let all = &self.unit.expressions;
        let element = self.constant_element(id);
        let mut locations = vec![Location::Run];
        for part in all.parts(id) {
            let is_access = match all[part] {
                Node::Name(_) | Node::Index(..) | Node::Field(..) | Node::Unary(Unary::Dereference, _) => true,
                Node::Call(callee, _) => self.typing.is_array(callee) || matches!(all[callee], Node::Field(..)),
                _ => false,
            };
            match all.root(part) {
                _ if !is_access => {}
                // It is a function or a constant of the library.
                Some(name)
                    if self.typing.names.variable(name).is_none()
                        && !self.unit.options.real.contains(name)
                        && self.is_library(name) => {}
                Some(name) => {
                    locations.extend(self.locations_of_name(name, Some(part)));
                    if element.is_none() {
                        locations.push(Location::SomeElement(name.into()));
                    }
                }
                None => locations.extend([Location::Unnamed, Location::Global, Location::AnyShared]),
            }
        }
        locations.extend(element.map(Location::Element));
        locations
    }

    fn is_library(&self, name: &str) -> bool {
        let semantics = self.typing.semantics;
        semantics.has_block_scopes || self.unit.builtin_constant(name).is_some() || self.unit.imports.contains_key(name)
    }

    /// The text of an element of a plain array at constant indices, which no other such element overlaps.
    fn constant_element(&mut self, id: Id) -> Option<String> {
        let all = &self.unit.expressions;
        let (Node::Index(array, subscripts) | Node::Call(array, subscripts)) = &all[id] else { return None };
        let name = all.name(*array).filter(|name| !self.facts.has_aliases(name))?;
        let indices: Vec<i64> =
            subscripts.iter().map(|&subscript| self.typing.integer(subscript)).collect::<Option<_>>()?;
        let is_plain =
            matches!(self.typing.type_of(*array)?.shape, Shape::Array(firsts) if firsts.len() == indices.len());
        if is_plain { Some(format!("{name}{indices:?}")) } else { None }
    }

    /// An assignment that is understood writes to this place.
    pub fn store(&mut self, target: Id, is_update: bool) {
        let all = &self.unit.expressions;
        let target = all.ungrouped(target);
        let Some(root) = all.root(target) else { return self.barrier() };
        let is_whole = all.name(target).is_some();
        // In Python `x += 1` changes the array that `x` names, and `x = 1` does not.
        let region = self.region(root, if is_whole && !is_update { None } else { Some(target) });
        if is_whole {
            self.touch(Location::Name(root.into()));
        }
        if let Some(element) = self.constant_element(target) {
            self.touch(Location::Element(element));
            self.touch(Location::SomeElement(root.into()));
        } else if !is_whole || region != Region::Private {
            self.touch(Location::Behind(self.facts.class(root).into()));
        }
        let touched = match region {
            Region::Private => return,
            Region::Exclusive => Location::AnyShared,
            Region::Overlapping => Location::Overlapping,
            Region::Unknown => Location::Unnamed,
        };
        self.found.unknowns.has_overlap |= self.unit.options.may_overlap && self.memory.is_read(&touched);
        self.touch(touched);
        self.touch(Location::AnyShared);
    }

    /// Whether a name may lead to memory that another name leads to as well.
    fn may_be_shared(&self, name: &str) -> bool {
        let library = &self.unit.rules.library;
        let Some(variable) = self.typing.names.variable(name) else {
            let is_known =
                self.unit.imports.contains_key(name) || self.unit.defined.contains(name) || name.contains("::");
            return !is_known
                && !is_listed(library.nulls, name)
                && !is_listed(library.standard, name)
                && !library.truths.contains(&name);
        };
        if self.typing.semantics.shares_values {
            return self.typing.evidence.type_of(name).is_none_or(|ty| !ty.is_number());
        }
        let is_plain_number = variable.ty.is_number() && is_by_value(variable) && !self.facts.exposed.contains(name);
        variable.storage == Storage::Alias || self.typing.semantics.has_pointers && !is_plain_number
    }

    /// Unknown code that is given these names may make each lead to the memory of the others.
    pub fn link_all(&mut self, names: &[&str]) {
        let shared: Vec<&str> = names
            .iter()
            .copied()
            .filter(|name| self.typing.names.variable(name).is_some() && self.may_be_shared(name))
            .collect();
        shared.iter().for_each(|name| self.facts.link(shared[0], name));
    }

    /// After an assignment, its target may lead to the memory of any array in its value.
    pub fn link_assignment(&mut self, target: Id, value: Id) {
        let (all, semantics) = (&self.unit.expressions, self.typing.semantics);
        let is_copy = if semantics.shares_values {
            let is_new = matches!(
                all[all.ungrouped(value)],
                Node::Binary(Operator::Plain(_), ..) | Node::Unary(Unary::Minus, _)
            );
            self.typing.type_of(value).is_some_and(|ty| is_new || ty.is_number())
        } else {
            !semantics.has_pointers
                || [target, value].iter().any(|&side| self.typing.type_of(side).is_some_and(|ty| ty.is_number()))
        };
        if is_copy {
            return;
        }
        let targets = if let Node::List(items) = &all[all.ungrouped(target)] { items.clone() } else { vec![target] };
        for root in targets.into_iter().filter_map(|target| all.root(target)) {
            self.link_binding(root, value, false);
        }
    }

    /// Makes a name lead to what the names in a value lead to. A reference leads to those variables themselves.
    pub fn link_binding(&mut self, name: &str, value: Id, is_reference: bool) {
        let all = &self.unit.expressions;
        let callees: Vec<Id> = all
            .parts(value)
            .filter_map(|part| if let Node::Call(callee, _) = all[part] { Some(callee) } else { None })
            .collect();
        // A method may give a pointer to a member.
        if !callees.is_empty() && self.typing.names.variable(THIS).is_some() && self.may_be_shared(name) {
            self.facts.link(THIS, name);
        }
        for part in all.parts(value) {
            let Some(other) = all.name(part) else { continue };
            let variable = self.typing.names.variable(other);
            if is_reference && variable.is_some_and(|variable| is_by_value(variable) && !variable.is_pointer) {
                self.expose(other);
            }
            if self.may_be_shared(other) && (variable.is_some() || !callees.contains(&part)) {
                self.facts.link(other, name);
            }
        }
    }
}
