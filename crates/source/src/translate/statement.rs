//! Statements: assignments, branches that become choices, and loops that are unrolled.

use dagopt::{Error, Message};
use dagopt_core::Placed;

use super::Translator;
use super::expression::Place;
use super::term::Term;
use crate::expression::{Id, Node, Operator, Unary};
use crate::syntax::{Arm, Kind, Statement, Storage};
use crate::types::{Base, Shape};
use crate::{Language, deeper, say};

/// The most statements that unrolling and branching may come to.
const MOST_STEPS: usize = 2_000_000;

impl<'a> Translator<'a> {
    /// Returns whether every path through the statements has returned.
    pub fn block(&mut self, statements: &[&'a Statement]) -> Result<bool, Error> {
        for (index, statement) in statements.iter().enumerate() {
            self.steps += 1;
            self.statement = self.unit.text.in_file(&statement.span);
            if self.steps > MOST_STEPS {
                return Err(self.unit.text.error(&statement.span, say::too_many_steps(MOST_STEPS)));
            }
            match &statement.kind {
                // What follows a branch that may return belongs to the arms that do not.
                Kind::If(arms) if returns(statement) => return deeper(|| self.branch(arms, &statements[index + 1..])),
                _ if deeper(|| self.statement(statement))? => return Ok(true),
                _ => {}
            }
        }
        Ok(false)
    }

    fn scoped(&mut self, statements: &'a [Statement], rest: &[&'a Statement]) -> Result<bool, Error> {
        let declares = self.unit.language.is_c()
            && statements.iter().any(|statement| matches!(statement.kind, Kind::Declaration(_)));
        let outer = declares.then(|| self.names.clone());
        let has_returned = self.block(&statements.iter().chain(rest.iter().copied()).collect::<Vec<_>>());
        self.names = outer.unwrap_or_else(|| std::mem::take(&mut self.names));
        has_returned
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<bool, Error> {
        let refusal = |message: Message| self.unit.text.error(&statement.span, message);
        match &statement.kind {
            Kind::Idle => {}
            Kind::Expression(id) => self.expression_statement(*id)?,
            Kind::Return(value) => {
                value.iter().try_for_each(|&value| self.assign_result(value))?;
                return Ok(true);
            }
            Kind::Declaration(declarators) => {
                if self.unit.language.is_c() {
                    for declarator in declarators.iter() {
                        let variable = &self.function.variables[declarator.var];
                        self.declare(variable);
                        let Some(value) = declarator.value else { continue };
                        if variable.storage == Storage::Shared && self.bind(&variable.name, value)? {
                            continue;
                        }
                        let place = self.variable(&variable.name);
                        self.assign_value(place, value, true)?;
                    }
                }
            }
            Kind::Block(block) => return self.scoped(&block.statements, &[]),
            Kind::If(arms) => return self.branch(arms, &[]),
            Kind::Loop(count, body) if !returns(statement) => {
                let values = count.values(|bound| self.term(bound).ok()?.constant);
                let values = values.ok_or_else(|| refusal(say::loop_not_constant()))?;
                let name = dagopt_core::Place::from(self.variable(&count.name).name.as_str());
                for value in values {
                    self.remember(name.clone(), self.terms.integer(value));
                    self.scoped(&body.statements, &[])?;
                }
                self.values.iter_mut().for_each(|values| values.retain(|known| known.place != name || !count.is_own));
                self.values.iter_mut().skip(1).for_each(|values| values.retain(|known| known.place != name));
            }
            // These only declare.
            Kind::Other(_) if self.unit.language.is_fortran() && self.is_specification(statement) => {}
            Kind::Loop(..) | Kind::Labelled | Kind::Other(_) => {
                let help = say::use_rewrite();
                return Err(refusal(say::not_straight_arithmetic()).with_help(help));
            }
        }
        Ok(false)
    }

    fn is_specification(&self, statement: &Statement) -> bool {
        let first =
            crate::text::words(&self.unit.text.code[statement.span.clone()]).next().unwrap_or_default().to_lowercase();
        ["dimension", "intrinsic", "external", "intent", "interface", "contains"].contains(&first.as_str())
    }

    /// Makes a pointer or a reference another name for the array that it is given. Returns whether it is one.
    fn bind(&mut self, name: &str, value: Id) -> Result<bool, Error> {
        let (all, ty) = (&self.unit.expressions, self.names[name].variable.ty.clone());
        if matches!(all[value], Node::List(_))
            || matches!(ty.scalar(), Some(Base::Real(_) | Base::Integer))
                && !self.unit.text.code[..all.span(value).start]
                    .rsplit([';', '{', '}'])
                    .next()
                    .is_some_and(|head| head.contains('&'))
        {
            return Ok(false);
        }
        let mut inner = all.ungrouped(value);
        match &all[inner] {
            Node::Unary(Unary::Dereference, whole) | Node::Cast(_, whole) if ty.shape != Shape::Scalar => {
                inner = all.ungrouped(*whole)
            }
            Node::Call(method, arguments)
                if arguments.is_empty() && self.unit.source(*method).to_lowercase().ends_with(".data") =>
            {
                inner = all.children(*method)[0]
            }
            _ => {}
        }
        let target = self.place(inner)?;
        let declared = self.names.get_mut(name).expect("it has been declared");
        (declared.name, declared.indices) = (target.name, target.indices);
        Ok(true)
    }

    fn expression_statement(&mut self, id: Id) -> Result<(), Error> {
        let all = &self.unit.expressions;
        match all[id] {
            Node::Assign(None, target, value) if matches!(all[target], Node::List(_)) => {
                let (targets, values) = (all.children(target), all.children(all.ungrouped(value)));
                if !matches!(all[all.ungrouped(value)], Node::List(_)) || targets.len() != values.len() {
                    // `x, y = point` takes the elements of an array.
                    if self.unit.language != Language::Python {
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
            Node::Call(callee, _) if all.name(callee) == Some("assert") => Ok(()),
            _ if !self.function.name.is_empty() => Err(self.unreadable(id)),
            _ => self.assign_result(id),
        }
    }

    /// The value of a `return`, or of a bare formula.
    fn assign_result(&mut self, value: Id) -> Result<(), Error> {
        let name = if self.function.name.is_empty() && self.results.iter().any(|name| name == "result") {
            self.fresh("result")
        } else {
            "result".into()
        };
        self.taken.insert(name.clone());
        let is_integer = self.function.returns.scalar() == Some(&Base::Integer);
        let ty = if is_integer { Base::Integer.into() } else { Default::default() };
        self.assign_value(Place { name, indices: Vec::new(), ty, is_result: true, is_local: false }, value, false)
    }

    /// Assigns a number, or the elements of a list. `is_new` says that the place has no value yet.
    fn assign_value(&mut self, whole: Place<'a>, value: Id, is_new: bool) -> Result<(), Error> {
        let (mut pending, mut assignments) = (vec![(whole.clone(), value)], Vec::new());
        while let Some((place, value)) = pending.pop() {
            let Some(items) = self.items(value) else {
                assignments.push((place, self.term(value)?));
                continue;
            };
            for (index, item) in items.into_iter().enumerate().rev() {
                let mut element = Place { ty: whole.ty.base.clone().into(), ..place.clone() };
                element.index(self.terms.integer(index as i64));
                pending.push((element, item));
            }
        }
        // `v = [v[1], v[0]]` reads both elements before it writes one.
        if !is_new && assignments.len() > 1 && assignments.iter().any(|(_, term)| term.reads(&whole.name)) {
            assignments.iter_mut().for_each(|(_, term)| *term = self.saved(*term));
        }
        assignments.into_iter().try_for_each(|(place, term)| self.assign(place, term, value))
    }

    /// The elements of a list, also of one that a call only turns into an array.
    fn items(&self, value: Id) -> Option<Vec<Id>> {
        /// Functions that take a list of results, and the place of that list among their arguments.
        const WRAPPERS: [(&str, usize); 7] = [
            ("array", 0),
            ("asarray", 0),
            ("stack", 0),
            ("tensor", 0),
            ("Matrix", 0),
            ("reshape", 0),
            ("SeriesData", 2),
        ];
        let all = &self.unit.expressions;
        match &all[all.ungrouped(value)] {
            Node::List(items) => Some(items.clone()),
            Node::Call(callee, arguments) => {
                let path = all.path(*callee)?;
                let &(_, slot) = WRAPPERS.iter().find(|wrapper| path.rsplit('.').next() == Some(wrapper.0))?;
                self.items(*arguments.get(slot)?)
            }
            _ => None,
        }
    }

    fn assign_term(&mut self, target: Id, term: Term<'a>) -> Result<(), Error> {
        let place = self.place(target)?;
        self.assign(place, term, target)
    }

    fn assign(&mut self, place: Place<'a>, mut term: Term<'a>, at: Id) -> Result<(), Error> {
        match place.ty.scalar() {
            Some(Base::Integer | Base::Unsigned) => term = self.truncated(term),
            Some(Base::Real(_)) => term = term.typed(false),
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

    fn indices(&self, place: &dagopt_core::Place) -> Vec<Term<'a>> {
        place.indices.iter().map(|&index| self.terms.integer(index)).collect()
    }

    /// Within a branch, the place itself changes only when the arms are joined.
    fn set(&mut self, place: dagopt_core::Place, term: Term<'a>) {
        if self.values.len() > 1 {
            let saved = self.saved(term);
            return self.remember(place, saved);
        }
        self.compute(&place.name, &self.indices(&place), term);
        self.values[0].retain(|known| known.place != place);
        if term.constant.is_some() && self.unit.language.is_typed() && place.indices.is_empty() {
            self.remember(place, term);
        }
    }

    fn remember(&mut self, place: dagopt_core::Place, value: Term<'a>) {
        let values = self.values.last_mut().expect("the function has one");
        values.retain(|known| known.place != place);
        values.push(Placed { place, value });
    }

    /// The value of a place, where it differs from what the block holds there.
    fn known(&self, place: &dagopt_core::Place) -> Option<Term<'a>> {
        self.values.iter().rev().find_map(|values| value_in(values, place))
    }

    /// The value that a place has now.
    pub fn current(&self, place: &Place, is_integer: bool) -> Term<'a> {
        let known = place.fixed().and_then(|fixed| self.known(&fixed));
        known.unwrap_or_else(|| self.terms.read(&place.name, &place.indices).typed(is_integer))
    }

    /// Runs every arm, each followed by `rest`, and joins what they assign by choices.
    fn branch(&mut self, arms: &'a [Arm], rest: &[&'a Statement]) -> Result<bool, Error> {
        let Some((arm, others)) = arms.split_first() else { return self.block(rest) };
        let test = match &arm.condition {
            Some((_, Some(condition))) => self.condition(*condition)?,
            Some((span, None)) => return Err(self.unit.text.error(span, say::no_real_formula())),
            None => self.terms.integer(1),
        };
        match test.constant {
            Some(0) => return deeper(|| self.branch(others, rest)),
            Some(_) => return self.scoped(&arm.body.statements, rest),
            None => {}
        }
        let (test, statement) = (self.saved(test), self.statement.clone());
        self.values.push(Vec::new());
        let first_returns = self.scoped(&arm.body.statements, rest)?;
        let first = std::mem::take(self.values.last_mut().expect("it was just added"));
        self.statement = statement.clone();
        let second_returns = deeper(|| self.branch(others, rest))?;
        let second = self.values.pop().unwrap_or_default();
        self.statement = statement;
        let only_second = second.iter().filter(|own| value_in(&first, &own.place).is_none());
        for Placed { place, value } in first.iter().chain(only_second) {
            let held = || self.terms.read(&place.name, &self.indices(place)).typed(value.is_integer);
            let [a, b] = [&first, &second].map(|arm| value_in(arm, place).or(self.known(place)).unwrap_or_else(held));
            self.set(place.clone(), test.choose(a, b));
        }
        Ok(first_returns && second_returns)
    }
}

fn value_in<'a>(values: &[Placed<Term<'a>>], place: &dagopt_core::Place) -> Option<Term<'a>> {
    values.iter().find(|known| known.place == *place).map(|known| known.value)
}

/// Whether a `return` stands within a statement.
fn returns(statement: &Statement) -> bool {
    match &statement.kind {
        Kind::Return(_) => true,
        Kind::If(arms) => arms.iter().any(|arm| arm.body.statements.iter().any(returns)),
        Kind::Block(block) | Kind::Loop(_, block) => block.statements.iter().any(returns),
        _ => false,
    }
}
