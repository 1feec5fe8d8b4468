//! Declarations and assignments, and the values that variables have.

use dagopt::Error;
use dagopt_core::Placed;

use super::Translator;
use super::control::value_in;
use super::place::Place;
use super::term::Term;
use crate::expression::{Id, Node, Operator, Unary};
use crate::library::Builtin;
use crate::syntax::{Declarator, Storage, Variable};
use crate::types::{Base, NumberType, Shape};
use crate::{deeper, say};

impl<'a> Translator<'a> {
    pub fn declaration(&mut self, declarator: &Declarator) -> Result<(), Error> {
        if !self.semantics.has_block_scopes {
            return Ok(());
        }
        let mut variable = self.function.variables[declarator.var].clone();
        let Some(value) = declarator.value else {
            self.declare(&variable);
            return Ok(());
        };
        if variable.storage == Storage::Static && variable.constant.is_none() {
            return Err(self.unit.error(value, say::keeps_state()));
        }
        if variable.storage == Storage::Alias && !matches!(self.unit.expressions[value], Node::List(_)) {
            return self.bind(variable, value);
        }
        if variable.ty.base == Base::Unknown {
            // `auto` gives it the type of its value.
            variable.ty.base = match self.term(value)? {
                term if term.is_truth => Base::Truth,
                term if term.is_single => Base::Real(NumberType::named("float")),
                term if term.is_integer => Base::int(),
                _ => Base::double(),
            };
        }
        // A constant is the same in each call, and no result.
        variable.storage = Storage::Local;
        self.declare(&variable);
        self.assign_value(self.variable(&variable.name), value, true)
    }

    /// Makes a pointer or a reference another name for the place that it is given.
    fn bind(&mut self, mut variable: Variable, value: Id) -> Result<(), Error> {
        let all = &self.unit.expressions;
        let mut inner = all.ungrouped(value);
        match &all[inner] {
            Node::Unary(Unary::Dereference, whole) if variable.ty.shape == Shape::Matrix(0) => {
                inner = all.ungrouped(*whole)
            }
            Node::Cast(_, whole) if matches!(variable.ty.base, Base::Record(_)) => inner = all.ungrouped(*whole),
            Node::Call(method, arguments)
                if arguments.is_empty() && self.unit.source(*method).to_lowercase().ends_with(".data") =>
            {
                inner = all.children(*method)[0]
            }
            _ => {}
        }
        let target = self.place(inner)?;
        if variable.ty.base == Base::Unknown {
            variable.ty = target.ty.clone();
        }
        // A reference of another type names a converted copy, and a local array is no array in the block.
        if target.is_local || variable.ty.is_number() && variable.ty != target.ty && target.ty.base != Base::Unknown {
            return Err(self.unreadable(value));
        }
        if !target.is_result && variable.ty.shape == Shape::Scalar {
            variable.storage = Storage::Local;
        }
        // The index may be assigned later, and the place stays the same.
        let indices = target.indices.into_iter().map(|index| self.saved(index)).collect();
        self.names.insert(variable.name.clone(), super::Declared { variable, name: target.name, indices });
        Ok(())
    }

    pub fn expression_statement(&mut self, id: Id) -> Result<(), Error> {
        let all = &self.unit.expressions;
        match all[id] {
            Node::Assign(None, target, value) if matches!(all[target], Node::List(_)) => {
                let (targets, values) = (all.children(target), all.children(all.ungrouped(value)));
                if !matches!(all[all.ungrouped(value)], Node::List(_)) || targets.len() != values.len() {
                    // `x, y = point` takes the elements of an array.
                    if !self.semantics.shares_values {
                        return Err(self.unreadable(id));
                    }
                    let array = self.place(value).map_err(|_| self.unreadable(id))?;
                    return targets.into_iter().zip(0..).try_for_each(|(target, index)| {
                        let indices = [&array.indices[..], &[self.terms.integer(index)]].concat();
                        self.assign_term(target, self.terms.read(&array.name, &indices))
                    });
                }
                let terms = values
                    .into_iter()
                    .map(|value| self.term(value).map(|term| self.saved(term)))
                    .collect::<Result<Vec<_>, _>>()?;
                targets.into_iter().zip(terms).try_for_each(|(target, term)| self.assign_term(target, term))
            }
            Node::Assign(None, target, value) if matches!(all[value], Node::Assign(..)) => {
                self.expression_statement(value)?;
                let term = self.term(all.children(value)[0])?;
                self.assign_term(target, term)
            }
            Node::Assign(None, target, value) => {
                let place = self.place(target)?;
                self.note_access(target, true);
                self.assign_value(place, value, false)
            }
            Node::Assign(Some(op), target, value) => {
                let (old, change) = (self.term(target)?, self.term(value)?);
                let term = self.binary(id, op, old, change)?;
                self.assign_term(target, term)
            }
            Node::Unary(Unary::Step(op), target) => {
                let old = self.term(target)?;
                let term = self.binary(id, Operator::Plain(op), old, self.terms.integer(1))?;
                self.assign_term(target, term)
            }
            Node::Binary(Operator::Sequence, first, second) => {
                [first, second].into_iter().try_for_each(|part| deeper(|| self.expression_statement(part)))
            }
            Node::Call(callee, ref arguments)
                if all.name(callee) == Some("assert") && arguments.iter().all(|&test| self.condition(test).is_ok()) =>
            {
                Ok(())
            }
            _ if !self.function.name.is_empty() => Err(self.unreadable(id)),
            _ => self.assign_result(id),
        }
    }

    /// The value of a `return`, or of a bare formula.
    pub fn assign_result(&mut self, value: Id) -> Result<(), Error> {
        let name = if self.function.name.is_empty() && self.results.iter().any(|name| name == "result") {
            self.fresh("result")
        } else {
            "result".into()
        };
        self.taken.insert(name.clone());
        let returns = &self.function.returns;
        let ty = if returns.is_number() || returns.base == Base::Truth { returns.clone() } else { Default::default() };
        self.assign_value(Place { name, indices: Vec::new(), ty, is_result: true, is_local: false }, value, false)
    }

    /// Assigns a number, or the elements of a list. `is_new` says that the place has no value yet.
    fn assign_value(&mut self, whole: Place<'a>, value: Id, is_new: bool) -> Result<(), Error> {
        let (mut pending, mut assignments) = (vec![(whole.clone(), value)], Vec::new());
        while let Some((place, value)) = pending.pop() {
            let Some(items) = self.items(value) else {
                let term = self.term(value)?;
                if self.is_narrower(&place.ty.base) && !term.is_integer && !term.is_single {
                    return Err(self.unit.error(value, say::rounds_to_single()));
                }
                assignments.push((place, term));
                continue;
            };
            // `double x{1}` is no array.
            if place.ty.is_number() && place.indices.is_empty() && place.name == whole.name {
                return Err(self.unreadable(value));
            }
            for (index, item) in items.into_iter().enumerate().rev() {
                let mut element = Place { ty: whole.ty.base.clone().into(), ..place.clone() };
                element.index(self.terms.integer(index as i64));
                pending.push((element, item));
            }
        }
        // An array of NumPy that is made of integers rounds what is stored in it later.
        let is_array = matches!(self.unit.expressions[value], Node::Call(..))
            && self.items(value).is_some()
            && self.semantics.shares_values;
        if is_array && !whole.is_result && assignments.iter().all(|(_, term)| term.is_integer) {
            return Err(self.unreadable(value));
        }
        // `v = [v[1], v[0]]` reads both elements before it writes one.
        if !is_new && assignments.len() > 1 && assignments.iter().any(|(_, term)| term.reads(&whole.name)) {
            assignments.iter_mut().for_each(|(_, term)| *term = self.saved(*term));
        }
        assignments.into_iter().try_for_each(|(place, term)| self.assign(place, term, value))
    }

    /// The elements of a list, also of one that a call only turns into an array.
    pub fn items(&self, value: Id) -> Option<Vec<Id>> {
        let all = &self.unit.expressions;
        match &all[all.ungrouped(value)] {
            Node::List(items) => Some(items.clone()),
            Node::Call(callee, arguments) => match self.builtin(*callee, arguments)? {
                Builtin::Collection { place, keeps_rows } => {
                    let is_flat = |items: &Vec<Id>| items.iter().all(|&item| self.items(item).is_none());
                    self.items(arguments[place]).filter(|items| keeps_rows || is_flat(items))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn assign_term(&mut self, target: Id, term: Term<'a>) -> Result<(), Error> {
        let place = self.place(target)?;
        self.note_access(target, true);
        self.assign(place, term, target)
    }

    pub fn assign(&mut self, place: Place<'a>, mut term: Term<'a>, at: Id) -> Result<(), Error> {
        self.note_use(&place, at)?;
        match place.ty.scalar() {
            Some(Base::Integer(ty)) if self.may_narrow(ty, term) => {
                return Err(self.unit.error(at, say::rounds_to_single()));
            }
            Some(Base::Integer(ty)) if ty.is_unsigned() && term.constant.is_none_or(|n| n < 0) => {
                return Err(self.unit.error(at, say::unsigned()));
            }
            Some(Base::Integer(_)) => term = self.truncated(term),
            Some(Base::Truth) => term = term.truth(),
            Some(base @ Base::Real(_)) => term = term.typed(false).single(self.is_narrower(base)),
            Some(Base::Unknown) => {}
            _ => return Err(self.unit.error(at, say::no_single_number())),
        }
        if place.is_result && place.indices.is_empty() && !self.results.contains(&place.name) {
            self.results.push(place.name.clone());
        }
        match place.fixed() {
            Some(fixed) => self.set(fixed, term),
            None if self.values.len() == 1 => self.compute(&place.name, &place.indices, term),
            None => {
                return Err(self.unit.error(at, say::computed_store_under_condition()));
            }
        }
        Ok(())
    }

    pub fn indices(&self, place: &dagopt_core::Place) -> Vec<Term<'a>> {
        place.indices.iter().map(|&index| self.terms.integer(index)).collect()
    }

    /// Within a branch, the place itself changes only when the arms are joined.
    pub fn set(&mut self, place: dagopt_core::Place, term: Term<'a>) {
        if self.values.len() > 1 {
            let saved = self.saved(term);
            return self.remember(place, saved);
        }
        self.compute(&place.name, &self.indices(&place), term);
        self.values[0].retain(|known| known.place != place);
        if term.constant.is_some() && self.semantics.is_typed && place.indices.is_empty() {
            self.remember(place, term);
        }
    }

    pub fn remember(&mut self, place: dagopt_core::Place, value: Term<'a>) {
        let values = self.values.last_mut().expect("the function has one");
        values.retain(|known| known.place != place);
        values.push(Placed { place, value });
    }

    /// The value of a place, where it differs from what the block holds there.
    pub fn known(&self, place: &dagopt_core::Place) -> Option<Term<'a>> {
        self.values.iter().rev().find_map(|values| value_in(values, place))
    }

    /// The value that a place has now.
    pub fn current(&self, place: &Place, is_integer: bool) -> Term<'a> {
        let known = place.fixed().and_then(|fixed| self.known(&fixed));
        known.unwrap_or_else(|| self.terms.read(&place.name, &place.indices).typed(is_integer))
    }
}
