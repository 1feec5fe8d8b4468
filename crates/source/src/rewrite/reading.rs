//! Runs through a function's statements, and finds the arithmetic that can be computed in another way.
//!
//! A statement that is understood in full keeps its place, but its largest arithmetic parts are *holes*, which get new
//! formulas. Any other statement is a *barrier*: it stays as it is, and no value is carried across it. Where formulas
//! may be regrouped, an assignment to a local variable is *absorbed* if all its readers are arithmetic too. It is
//! removed, and its value becomes part of theirs.

use std::collections::BTreeSet;

use dagopt::Binary;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::Cells;
use super::evaluate::Formula;
use super::facts::Facts;
use super::fragile::{Destination, Flow};
use super::graph::{Graph, Value};
use super::memory::{Location, Memory};
use super::names::Counter;
use super::price::Price;
use super::scopes::{Entry, Scope, Scopes, Site};
use super::typing::Typing;
use crate::deeper;
use crate::expression::{Node, Operator, Unary};
use crate::syntax::{Arm, Block, Count, Declarator, Function, Kind, Loop, Reach, Statement, Storage, Unit, Var};
use crate::text::Span;
use crate::types::{Base, NumberType};

/// A function that needs more readings than this to settle is left alone.
const MOST_READINGS: usize = 50;

/// What is read, and how.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub unit: &'a Unit,
    pub function: &'a Function,
    /// Whether the last bits of a result may change.
    pub regroups: bool,
    /// The parts of the file that must not be touched.
    pub off: &'a [Span],
}

pub(super) struct Hole {
    pub span: Span,
    pub site: Site,
    /// Whether an operator stands beside it, so that a new formula needs brackets.
    pub is_operand: bool,
    pub destination: Destination,
    pub value: Value,
    /// Whether its text would still be right after the absorbed assignments have gone.
    pub stands_alone: bool,
}

/// What to look for in the new text of a function.
#[derive(Default)]
pub(super) struct Expected {
    pub temporaries: FxHashSet<String>,
    /// The atoms of the old text. A choice among them must be one again.
    pub atoms: FxHashSet<String>,
    /// The digest of each hole that has not been found yet, by its bytes in the file.
    pub holes: FxHashMap<Span, u64>,
}

/// What kept arithmetic from being understood, and what the caller could declare.
#[derive(Default)]
pub(super) struct Unknowns {
    pub calls: BTreeSet<String>,
    pub operands: BTreeSet<String>,
    /// Whether something had to be read again after a store that may have changed it.
    pub has_overlap: bool,
}

/// The text that can change.
#[derive(Default)]
pub(super) struct Found<'a> {
    pub holes: Vec<Hole>,
    /// The absorbed statements, and the variables that they assign with the first value of each.
    pub absorbed: Vec<Span>,
    pub assigned: FxHashMap<Var, Value>,
    pub declarations: Vec<(&'a Statement, &'a [Declarator])>,
    /// What the holes and the absorbed assignments cost.
    pub price: Price,
    pub unknowns: Unknowns,
}

pub(super) struct Reading<'a> {
    pub unit: &'a Unit,
    pub function: &'a Function,
    off: &'a [Span],
    /// The type in which the arithmetic is done. Operations in any other are left alone.
    pub domain: Base,
    pub facts: Facts,
    pub expected: Option<Expected>,
    pub found: Found<'a>,

    pub typing: Typing<'a>,
    pub graph: Graph,
    pub memory: Memory,
    pub scopes: Scopes,
    pub site: Site,
    pub cells: Cells,
    pub formula: Formula,
    pub flow: Flow,
    /// The last `if nargout > k`: its `k` and its block, which has run whenever one with a larger `k` does.
    last_optional: Option<(i64, Scope)>,
}

impl<'a> Reading<'a> {
    /// Reads a function again and again, until a reading learns nothing new.
    pub fn settled(task: Task<'a>, domain: &Base) -> Option<Reading<'a>> {
        let mut facts = Facts::default();
        for _ in 0..MOST_READINGS {
            let known = facts.count();
            let reading = Reading::new(task, domain.clone(), facts, None);
            if reading.facts.count() == known {
                return Some(reading);
            }
            facts = reading.facts;
        }
        None
    }

    pub fn new(task: Task<'a>, domain: Base, facts: Facts, expected: Option<Expected>) -> Reading<'a> {
        let Task { unit, function, regroups, off } = task;
        let mut reading = Reading {
            unit,
            function,
            off,
            domain,
            typing: Typing::new(unit, function, facts.widest.clone(), regroups),
            facts,
            expected,
            found: Found::default(),
            graph: Graph::default(),
            memory: Memory::default(),
            scopes: Scopes::default(),
            site: Site::default(),
            cells: Cells::default(),
            formula: Formula::default(),
            flow: Flow::default(),
            last_optional: None,
        };
        reading.block(&function.body, None);
        reading.keep_unread();
        reading.facts.widest = reading.typing.evidence.widest.clone();
        reading
    }

    pub fn number_type(&self) -> &NumberType {
        self.domain.number().expect("arithmetic is done in numbers")
    }

    /// Whether an operation must run only where it did: it could raise an exception, or overflow as an integer.
    pub fn is_strict(&self) -> bool {
        self.typing.semantics.raises || self.domain.is_integer()
    }

    /// Whether any of a span of the code lies in a part that must not be touched.
    pub fn is_off(&self, span: &Span) -> bool {
        let span = self.unit.text.in_file(span);
        self.off.get(self.off.partition_point(|off| off.end <= span.start)).is_some_and(|off| off.start < span.end)
    }

    fn block(&mut self, block: &'a Block, parent: Option<Scope>) -> Scope {
        let (outer, mark) = (self.site.clone(), self.typing.evidence.mark());
        let scope = self.scopes.add(Entry { parent, site: outer.clone(), bare_after: block.bare_after });
        self.site.scope = scope;
        self.typing.names.enter_block();
        for statement in &block.statements {
            self.site.span = statement.span.clone();
            if statement.must_stay {
                self.facts.kept_assignments.insert(statement.span.start);
            }
            deeper(|| self.statement(statement));
        }
        self.leave_block();
        self.typing.evidence.leave_block(mark);
        self.site = outer;
        scope
    }

    fn leave_block(&mut self) {
        for var in self.typing.names.leave_block() {
            let variable = &self.function.variables[var];
            // The name now means another variable.
            if self.typing.names.variable(&variable.name).is_some() {
                self.touch(Location::Name(variable.name.clone()));
            }
            // Its destructor runs.
            if self.has_methods(var) {
                self.call_unknown(&[]);
            }
        }
    }

    fn begin_statement(&mut self) {
        self.memory.statement += 1;
        self.typing.forget();
        self.formula.forget();
    }

    fn statement(&mut self, statement: &'a Statement) {
        self.begin_statement();
        let (scope, start) = (self.site.scope, statement.span.start);
        let is_compound = matches!(statement.kind, Kind::If(_) | Kind::Loop(_) | Kind::Block(_));
        if self.is_off(&if is_compound { start..start + 1 } else { statement.span.clone() }) {
            self.fixed(statement);
            return self.barrier();
        }
        match &statement.kind {
            Kind::Idle | Kind::Return(None) => {}
            Kind::Return(Some(value)) => self.give_back(*value),
            Kind::Expression(id) => match self.unit.expressions[*id] {
                Node::Assign(..) => self.assign(statement, *id),
                _ => self.stay(*id, true),
            },
            Kind::Declaration(declarators) => {
                self.found.declarations.push((statement, declarators));
                self.declaration(statement, declarators, false);
            }
            Kind::Specification => self.keep_words(statement.span.clone(), None),
            Kind::Block(block) => _ = self.block(block, Some(scope)),
            Kind::If(arms) => self.branch(arms),
            Kind::Loop(inner) => self.repeat(statement, inner),
            Kind::Label => {
                self.barrier();
                self.flow.loop_end = Some(usize::MAX);
                self.site.scope =
                    self.scopes.add(Entry { parent: None, site: self.scopes.0[scope].site.clone(), bare_after: None });
            }
            Kind::Opaque(reach) => self.leave_text(statement.span.clone(), *reach),
        }
    }

    /// A statement in which nothing may change.
    fn fixed(&mut self, statement: &'a Statement) {
        self.begin_statement();
        match &statement.kind {
            Kind::Idle => {}
            Kind::Expression(id) => self.stay(*id, true),
            Kind::Declaration(declarators) => self.declaration(statement, declarators, true),
            Kind::Opaque(reach) => self.leave_text(statement.span.clone(), *reach),
            Kind::Label => {
                self.facts.kept_variables.extend(0..self.function.variables.len());
                self.flow.loop_end = Some(usize::MAX);
            }
            _ => self.leave_text(statement.span.clone(), Reach::Assign),
        }
    }

    fn branch(&mut self, arms: &'a [Arm]) {
        let scope = self.site.scope;
        for arm in arms {
            match &arm.condition {
                Some(Statement { kind: Kind::Expression(test), .. }) => {
                    self.begin_statement();
                    self.test(*test);
                }
                Some(condition) => self.fixed(condition),
                None => {}
            }
            if self.is_strict() {
                self.barrier();
                self.block(&arm.body, None);
                self.barrier();
                continue;
            }
            let follows =
                |&over: &i64| arms.len() == 1 && scope == 0 && self.last_optional.is_none_or(|(last, _)| last <= over);
            let over = arm.results_over.filter(follows).filter(|_| self.typing.names.var("nargout").is_none());
            let parent = over.and(self.last_optional).map_or(scope, |(_, block)| block);
            let inner = self.block(&arm.body, Some(parent));
            if let Some(over) = over {
                self.last_optional = Some((over, inner));
            }
        }
    }

    /// The body of a loop is optimized alone, unless the loop is absorbed.
    fn repeat(&mut self, statement: &'a Statement, inner: &'a Loop) {
        if inner.count.as_ref().is_some_and(|count| self.unroll(statement, count, &inner.body)) {
            return;
        }
        let outer_end = self.flow.loop_end;
        self.flow.loop_end = outer_end.or(Some(statement.span.end));
        self.typing.names.enter_block();
        self.typing.evidence.enter_loop();
        self.barrier();
        // The head runs again after the body, so it sees no single assignment.
        let (outer, mark) = (self.site.clone(), self.typing.evidence.mark());
        self.site.scope = self.scopes.add(Entry { parent: None, site: outer.clone(), bare_after: None });
        inner.head.iter().for_each(|part| self.fixed(part));
        self.site = outer;
        self.block(&inner.body, None);
        self.barrier();
        self.typing.evidence.leave_block(mark);
        self.leave_block();
        if self.flow.loop_end != Some(usize::MAX) {
            self.flow.loop_end = outer_end;
        }
    }

    /// Absorbs a short loop whose statements can all be absorbed.
    fn unroll(&mut self, statement: &'a Statement, count: &'a Count, body: &'a Block) -> bool {
        let key = self.cells.unrolled.unwrap_or(statement.span.start);
        let Some(values) = self.turns(key, statement, count, body) else {
            self.facts.kept_assignments.insert(key);
            return false;
        };
        let outer = self.cells.unrolled.replace(key);
        for &value in &values[..values.len() - 1] {
            self.typing.names.counters.push(Counter { name: &count.name, value });
            body.statements.iter().for_each(|inner| self.statement(inner));
            self.typing.names.counters.pop();
        }
        self.cells.unrolled = outer;
        if outer.is_none() {
            self.found.absorbed.push(statement.span.clone());
        }
        if let (None, Some(counter)) = (count.own, self.typing.names.var(&count.name)) {
            self.cells.forget(counter);
            self.found.assigned.insert(counter, self.graph.constant("0"));
        }
        true
    }

    /// The values of the counter, if the loop may be unrolled.
    fn turns(&mut self, key: usize, statement: &Statement, count: &Count, body: &Block) -> Option<Vec<i64>> {
        let all = &self.unit.expressions;
        let var = count.own.or(self.typing.names.var(&count.name))?;
        let counter = &self.function.variables[var];
        let is_private =
            counter.storage == Storage::Local && (count.own.is_some() || !self.facts.kept_variables.contains(&var));
        let ty = counter.ty.base.number().filter(|ty| counter.ty.is_integer() && ty.is_tracked())?;
        // The value of an unsigned counter stands for it only where nothing can wrap around.
        let subtracts = |id| {
            all.parts(id).any(|part| {
                matches!(
                    all[part],
                    Node::Binary(Operator::Plain(Binary::Sub), ..) | Node::Unary(Unary::Minus | Unary::Other, _)
                )
            })
        };
        let is_simple = |inner: &Statement| match inner.kind {
            Kind::Expression(id) => matches!(all[id], Node::Assign(..)) && !(ty.is_unsigned() && subtracts(id)),
            Kind::Loop(_) => !ty.is_unsigned(),
            _ => false,
        };
        let may_go = self.absorbs()
            && self.expected.is_none()
            && !self.facts.kept_assignments.contains(&key)
            && !self.is_off(&statement.span);
        if !may_go
            || !is_private
            || !body.statements.iter().all(is_simple)
            || self.typing.names.counters.len() == Count::MOST_NESTED
        {
            return None;
        }
        count.values(|bound| self.typing.integer(bound).filter(|&n| n >= 0 || !ty.is_unsigned()))
    }
}
