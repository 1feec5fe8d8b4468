//! Blocks, branches that become choices, and loops that are unrolled.

use dagopt::Error;
use dagopt_core::{Place, Placed};
use rustc_hash::FxHashMap;

use super::term::Term;
use super::{Declared, Translator};
use crate::expression::{Node, Unary};
use crate::syntax::{Arm, Block, Count, Kind, Statement, Storage};
use crate::text::Span;
use crate::{deeper, say};

/// The most statements that unrolling, branching and macros may come to.
const MOST_STEPS: usize = 2_000_000;

/// Each branch that may return can double the paths through the rest.
const MOST_PATHS: usize = 10_000;

/// What is still to run after the block in hand: the rest of a block around it, with the variables that it sees.
pub(super) struct Rest<'r, 'a> {
    statements: &'a [Statement],
    names: FxHashMap<String, Declared<'a>>,
    outer: Option<&'r Rest<'r, 'a>>,
}

impl<'a> Translator<'a> {
    pub fn step(&mut self, span: &Span) -> Result<(), Error> {
        self.steps += 1;
        if self.steps > MOST_STEPS { Err(self.unit.text.error(span, say::too_many_steps(MOST_STEPS))) } else { Ok(()) }
    }

    /// Runs statements and then `rest`, until one returns.
    pub fn run(&mut self, statements: &'a [Statement], rest: Option<&Rest<'_, 'a>>) -> Result<(), Error> {
        for (index, statement) in statements.iter().enumerate() {
            self.step(&statement.span)?;
            self.statement = self.unit.text.in_file(&statement.span);
            self.has_unsigned = false;
            if !returns(statement) {
                deeper(|| self.compound(statement, None))?;
                continue;
            }
            // What follows a statement that may return belongs to the paths that do not.
            let rest = Rest { statements: &statements[index + 1..], names: self.names.clone(), outer: rest };
            return deeper(|| self.compound(statement, Some(&rest)));
        }
        self.resume(rest)
    }

    fn resume(&mut self, rest: Option<&Rest<'_, 'a>>) -> Result<(), Error> {
        let Some(rest) = rest else { return Ok(()) };
        self.paths += 1;
        if self.paths > MOST_PATHS {
            return Err(Error::new(say::too_many_paths(MOST_PATHS)).at(&self.unit.text.file, self.statement.clone()));
        }
        self.names = rest.names.clone();
        deeper(|| self.run(rest.statements, rest.outer))
    }

    fn scoped(&mut self, block: &'a Block, rest: Option<&Rest<'_, 'a>>) -> Result<(), Error> {
        let declares = block.statements.iter().any(|statement| matches!(statement.kind, Kind::Declaration(_)));
        let outer = if declares || rest.is_some() { Some(self.names.clone()) } else { None };
        self.run(&block.statements, rest)?;
        if let Some(outer) = outer {
            self.names = outer;
        }
        Ok(())
    }

    /// `rest` is there only if the statement may return.
    fn compound(&mut self, statement: &'a Statement, rest: Option<&Rest<'_, 'a>>) -> Result<(), Error> {
        match &statement.kind {
            Kind::Idle | Kind::Specification | Kind::Return(None) => Ok(()),
            Kind::Return(Some(value)) => self.assign_result(*value),
            Kind::Expression(id) => self.expression_statement(*id),
            Kind::Declaration(declarators) => {
                declarators.iter().try_for_each(|declarator| self.declaration(declarator))
            }
            Kind::Block(block) => self.scoped(block, rest),
            Kind::If(arms) => self.branch(arms, rest),
            Kind::Loop(inner) if let (Some(count), None) = (&inner.count, rest) => {
                self.unroll(statement, count, &inner.body)
            }
            Kind::Opaque(_) if self.does_not_parse(statement) => {
                Err(self.unit.text.error(&statement.span, say::no_real_formula()))
            }
            Kind::Loop(_) | Kind::Label | Kind::Opaque(_) => {
                Err(self.unit.text.error(&statement.span, say::not_straight_arithmetic()).with_help(say::use_rewrite()))
            }
        }
    }

    /// Whether a statement looks like an assignment, though it was not read as one.
    fn does_not_parse(&self, statement: &Statement) -> bool {
        self.unit
            .tokens(statement.span.clone())
            .get(1)
            .is_some_and(|second| &self.unit.text.code[second.span.clone()] == "=")
    }

    fn unroll(&mut self, statement: &Statement, count: &'a Count, body: &'a Block) -> Result<(), Error> {
        let (unit, all) = (self.unit, &self.unit.expressions);
        let values = count.values(|bound| self.term(bound).ok()?.constant);
        let values = values.ok_or_else(|| unit.text.error(&statement.span, say::loop_not_constant()))?;
        // C tests its limit again after each turn.
        let mut fixed: Vec<&str> = all.parts(count.limit).filter_map(|part| all.name(part)).collect();
        fixed.push(&count.name);
        if self.assigns_any(body, &fixed) {
            return Err(unit.text.error(&statement.span, say::counter_changed()));
        }
        let outer = count.own.map(|var| {
            let names = self.names.clone();
            self.declare(&self.function.variables[var]);
            names
        });
        let counter = self.variable(&count.name);
        let is_whole = counter.ty.base.number().is_none_or(|ty| counter.ty.is_integer() && !ty.is_narrow());
        let (turns, last) = values.split_at(values.len() - 1);
        if !is_whole || turns.is_empty() && self.semantics.counter_keeps_last {
            return Err(unit.text.error(&statement.span, say::loop_not_constant()));
        }
        let place = Place::from(counter.name.as_str());
        for &value in turns {
            self.remember(place.clone(), self.terms.integer(value));
            self.scoped(body, None)?;
        }
        match outer {
            Some(outer) => {
                self.names = outer;
                self.values.iter_mut().for_each(|values| values.retain(|known| known.place != place));
            }
            None => {
                let value = if self.semantics.counter_keeps_last { turns[turns.len() - 1] } else { last[0] };
                self.remember(place.clone(), self.terms.integer(value));
                // Within its function the counter is only remembered, unless it is seen afterwards.
                if counter.is_result {
                    self.assign(counter, self.terms.integer(value), count.limit)?;
                }
            }
        }
        Ok(())
    }

    /// Whether a block may assign a variable with one of these names.
    fn assigns_any(&self, block: &Block, names: &[&str]) -> bool {
        let (all, mut assigns) = (&self.unit.expressions, false);
        block.each(&mut |statement| match &statement.kind {
            Kind::Expression(id) => {
                for part in all.parts(*id) {
                    if let Node::Assign(_, target, _) | Node::Unary(Unary::Step(_), target) = all[part] {
                        let targets = if let Node::List(items) = &all[all.ungrouped(target)] {
                            items.clone()
                        } else {
                            vec![target]
                        };
                        assigns |= targets
                            .into_iter()
                            .filter_map(|target| all.root(target))
                            .any(|name| names.iter().any(|own| self.variable(own).name == self.variable(name).name));
                    }
                }
            }
            Kind::Loop(inner) => {
                assigns |= inner.count.as_ref().is_some_and(|count| names.contains(&count.name.as_str()))
            }
            // A reference may be another name for one of them.
            Kind::Declaration(all) => {
                assigns |= all.iter().any(|own| {
                    let variable = &self.function.variables[own.var];
                    variable.storage == Storage::Alias && !variable.ty.base.is_real()
                })
            }
            _ => {}
        });
        assigns
    }

    /// Runs every arm, each followed by `rest`, and joins what they assign by choices.
    fn branch(&mut self, arms: &'a [Arm], rest: Option<&Rest<'_, 'a>>) -> Result<(), Error> {
        let Some((arm, others)) = arms.split_first() else { return self.resume(rest) };
        let test = match &arm.condition {
            Some(Statement { kind: Kind::Expression(condition), .. }) => self.condition(*condition)?,
            Some(unread) => return Err(self.unit.text.error(&unread.span, say::no_real_formula())),
            None => self.terms.integer(1),
        };
        match test.constant {
            Some(0) => return deeper(|| self.branch(others, rest)),
            Some(_) => return self.scoped(&arm.body, rest),
            None => {}
        }
        let (test, statement) = (self.saved(test), self.statement.clone());
        self.values.push(Vec::new());
        self.scoped(&arm.body, rest)?;
        let first = std::mem::take(self.values.last_mut().expect("it was just added"));
        self.statement = statement.clone();
        deeper(|| self.branch(others, rest))?;
        let second = self.values.pop().unwrap_or_default();
        self.statement = statement;
        let only_second = second.iter().filter(|own| value_in(&first, &own.place).is_none());
        for Placed { place, value } in first.iter().chain(only_second) {
            let held = || self.terms.read(&place.name, &self.indices(place)).typed(value.is_integer);
            let [a, b] = [&first, &second].map(|arm| value_in(arm, place).or(self.known(place)).unwrap_or_else(held));
            self.set(place.clone(), test.choose(a, b));
        }
        Ok(())
    }
}

pub(super) fn value_in<'a>(values: &[Placed<Term<'a>>], place: &Place) -> Option<Term<'a>> {
    values.iter().find(|known| known.place == *place).map(|known| known.value)
}

/// Whether a `return` stands within a statement.
fn returns(statement: &Statement) -> bool {
    let any = |block: &Block| block.statements.iter().any(returns);
    match &statement.kind {
        Kind::Return(_) => true,
        Kind::If(arms) => arms.iter().any(|arm| any(&arm.body)),
        Kind::Block(block) => any(block),
        Kind::Loop(inner) => any(&inner.body),
        _ => false,
    }
}
