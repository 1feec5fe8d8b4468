//! Runs through a function's statements, and finds the arithmetic that can be computed in another way.
//!
//! An assignment to a local variable is *absorbed* if all its readers are arithmetic too: it is removed, and its value
//! becomes part of theirs. Every other statement stays where it is. Its largest arithmetic parts are *holes*, which
//! get new formulas.

use std::collections::BTreeSet;

use dagopt::Binary;
use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::{Found, Operand};
use super::facts::Facts;
use super::graph::{Graph, Value};
use super::memory::{Location, Memory};
use super::scopes::{Entry, Scope, Scopes, Site};
use crate::expression::{Id, Node, Operator};
use crate::syntax::{Arm, Block, Count, Declarator, Function, Kind, Statement, Storage, Unit, Var, Variable};
use crate::text::Span;
use crate::types::{Base, Precision, Shape, Type};
use crate::{Language, deeper};

/// A function that needs more readings than this to settle is left alone.
const MOST_READINGS: usize = 50;

/// What stands around an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// An operator, so that a new formula needs brackets.
    Operand,
    /// Something that uses up the value.
    Whole,
    /// Something that holds on to it. In Python it must then be an object of its own.
    Kept,
}

pub(super) struct Hole {
    pub span: Span,
    pub site: Site,
    pub context: Context,
    pub value: Value,
    /// Whether its text would still be right after the absorbed assignments have gone.
    pub stands_alone: bool,
}

/// What a local variable, or an element of a local array, was last given.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub scope: Scope,
    /// The absorbed assignment and its value. `None` if the variable itself holds the value.
    pub absorbed: Option<(usize, Value)>,
}

/// What to look for in the new text of a function.
#[derive(Default)]
pub(super) struct Expected {
    pub temporaries: FxHashSet<String>,
    /// The digest of each hole that has not been found yet, by its bytes in the file.
    pub holes: FxHashMap<Span, u64>,
}

/// What kept arithmetic from being understood.
#[derive(Default)]
pub(super) struct Unknowns {
    pub calls: BTreeSet<String>,
    pub operands: BTreeSet<String>,
    /// The functions that depend on each rounding.
    pub fragile: BTreeSet<String>,
}

pub(super) struct Reading<'a> {
    pub unit: &'a Unit,
    pub function: &'a Function,
    /// The type in which the arithmetic is done. Operations in any other are left alone.
    pub precision: Precision,
    pub facts: Facts,
    pub expected: Option<Expected>,
    pub unknowns: Unknowns,

    pub graph: Graph,
    pub memory: Memory,
    pub scopes: Scopes,
    pub holes: Vec<Hole>,
    /// The absorbed statements, and the variables that they assign with the first value of each.
    pub absorbed: Vec<Span>,
    pub assigned: FxHashMap<Var, Value>,
    pub declarations: Vec<(&'a Statement, &'a [Declarator])>,
    /// The operations in the holes and the absorbed assignments.
    pub cost: usize,

    pub variables: Vec<Variable>,
    pub names: FxHashMap<String, Var>,
    pub cells: FxHashMap<(Var, Vec<i64>), Cell>,
    pub site: Site,
    /// The counters of the loops that are being unrolled.
    pub counters: Vec<(&'a str, i64)>,
    /// The arguments of the macros that are being expanded.
    pub arguments: Vec<Vec<(&'a str, Id)>>,
    /// Whether the expression that is being read may not be evaluated at all.
    pub is_lazy: bool,
    /// Whether a number may be rounded to a whole one.
    pub has_steps: bool,
    pub found: FxHashMap<Id, Found>,
    /// The atoms that the statement has read so far.
    pub atoms_read: Vec<usize>,
    /// For an operand on which an operation can fail: its sealed value, and where it was first used so.
    pub seals: FxHashMap<(super::graph::Op, Value), (Value, Scope)>,
    /// The loop that is being unrolled, which stands for all assignments in it.
    unrolled: Option<usize>,
    /// The last `if nargout > k`: its `k` and its block, which has run whenever one with a larger `k` does.
    last_optional: Option<(i64, Scope)>,
}

/// The precision of most of a function's variables.
pub(super) fn precision_of(function: &Function) -> Precision {
    let types = function.variables.iter().map(|variable| &variable.ty).chain([&function.returns]);
    let mut counts: Vec<(&Precision, usize)> = Vec::new();
    for precision in types.filter_map(|ty| if let Base::Real(precision) = &ty.base { Some(precision) } else { None }) {
        match counts.iter_mut().find(|known| known.0 == precision) {
            Some(known) => known.1 += 1,
            None => counts.push((precision, 1)),
        }
    }
    counts.into_iter().rev().max_by_key(|known| known.1).map_or(Precision::named("double"), |known| known.0.clone())
}

impl<'a> Reading<'a> {
    /// Reads a function again and again, until a reading learns nothing new.
    pub fn settled(unit: &'a Unit, function: &'a Function) -> Option<Reading<'a>> {
        let (mut facts, mut precision) = (Facts::default(), precision_of(function));
        if unit.language.is_fortran() && precision.name == "double" {
            precision = unit.fortran_precision("8");
        }
        for _ in 0..MOST_READINGS {
            let known = facts.count();
            let mut reading = Reading::new(unit, function, precision.clone(), facts, None);
            if unit.language == Language::Python {
                reading.doubt_numbers();
            }
            if reading.facts.count() == known {
                return Some(reading);
            }
            facts = reading.facts;
        }
        None
    }

    pub fn new(
        unit: &'a Unit,
        function: &'a Function,
        precision: Precision,
        facts: Facts,
        expected: Option<Expected>,
    ) -> Reading<'a> {
        let (unknowns, graph, memory, scopes, holes, absorbed, assigned, declarations, cost) = Default::default();
        let (names, cells, site, counters, arguments, is_lazy, found, atoms_read, seals, unrolled, last_optional) =
            Default::default();
        #[rustfmt::skip]
        let mut reading = Reading {
            has_steps: false,
            unit, function, precision, facts, expected, unknowns, graph, memory, scopes, holes, absorbed, assigned,
            declarations, cost, names, cells, site, counters, arguments, is_lazy, found, atoms_read, seals, unrolled,
            last_optional, variables: function.variables.clone(),
        };
        let visible =
            if unit.language.is_c() { function.parameters.clone() } else { (0..function.variables.len()).collect() };
        reading.names.extend(visible.into_iter().map(|var| (function.variables[var].name.clone(), var)));
        reading.block(&function.body, None);
        reading
    }

    /// Whether a variable's assignments can be absorbed, as far as is known.
    pub fn is_candidate(&self, var: Var) -> bool {
        let Variable { name, ty, storage } = &self.variables[var];
        let is_number = match &ty.base {
            Base::Real(precision) => *precision == self.precision && !matches!(ty.shape, Shape::Matrix(_)),
            base => *base == Base::Unknown && ty.shape == Shape::Scalar && !self.unit.language.is_fortran(),
        };
        let is_free = match &self.expected {
            Some(expected) => expected.temporaries.contains(name),
            None => !self.facts.kept_variables.contains(&var) && !self.unit.in_macros.contains(name),
        };
        *storage == Storage::Local && is_number && is_free
    }

    /// Whether nothing is left of a variable.
    pub fn is_removed(&self, var: Var) -> bool {
        self.assigned.contains_key(&var) && !self.facts.declared.contains(&var)
    }

    fn block(&mut self, block: &'a Block, parent: Option<Scope>) -> Scope {
        let (outer, mut hidden) = (self.site.clone(), Vec::new());
        let scope = self.scopes.add(Entry { parent, site: outer.clone(), bare_after: block.bare_after });
        self.site.scope = scope;
        for (index, statement) in block.statements.iter().enumerate() {
            self.site.span = statement.span.clone();
            self.begin_statement();
            // Python allows no empty block, and a bare one holds exactly one statement.
            let is_needed = block.bare_after.is_some()
                || self.unit.language == Language::Python && index + 1 == block.statements.len();
            if is_needed
                || self.unit.language == Language::Matlab
                    && matches!(statement.kind, Kind::Expression(_))
                    && !self.unit.text.code[statement.span.clone()].ends_with(';')
            {
                self.facts.kept_assignments.insert(statement.span.start);
            }
            deeper(|| self.statement(statement, &mut hidden));
        }
        hidden.into_iter().rev().for_each(|(var, other)| self.leave_scope_of(var, other));
        self.site = outer;
        scope
    }

    fn begin_statement(&mut self) {
        self.memory.statement += 1;
        self.found = FxHashMap::default();
    }

    /// Makes a name stand for a variable. Returns the one that it hides.
    fn enter_scope_of(&mut self, var: Var) -> Option<Var> {
        self.names.insert(self.variables[var].name.clone(), var).inspect(|_| self.rebind(var))
    }

    fn leave_scope_of(&mut self, var: Var, hidden: Option<Var>) {
        match hidden {
            Some(hidden) => self.names.insert(self.variables[var].name.clone(), hidden),
            None => self.names.remove(&self.variables[var].name),
        };
        if hidden.is_some() {
            self.rebind(var);
        }
    }

    /// A name that comes to mean another variable no longer gives the atoms that it did.
    fn rebind(&mut self, var: Var) {
        self.facts.declared.insert(var);
        self.touch(Location::Name(self.variables[var].name.clone()));
    }

    fn statement(&mut self, statement: &'a Statement, hidden: &mut Vec<(Var, Option<Var>)>) {
        let scope = self.site.scope;
        match &statement.kind {
            Kind::Idle | Kind::Return(None) => {}
            Kind::Return(Some(value)) => self.settle(*value, Context::Kept),
            Kind::Expression(id) => match self.unit.expressions[*id] {
                Node::Assign(op, target, value) => {
                    if self.assign(statement.span.start, op, target, value) {
                        self.absorbed.extend(self.unrolled.is_none().then(|| statement.span.clone()));
                    }
                }
                _ => self.settle(*id, Context::Whole),
            },
            Kind::Declaration(declarators) => {
                self.declarations.push((statement, declarators));
                declarators.iter().for_each(|declarator| self.declare(declarator, hidden));
                if self.unit.language.is_fortran() {
                    self.leave_declaration(statement, declarators);
                }
            }
            Kind::Block(block) => _ = self.block(block, Some(scope)),
            Kind::If(arms) => self.branch(arms),
            Kind::Labelled => {
                self.leave_text(statement.span.clone());
                self.site.scope =
                    self.scopes.add(Entry { parent: None, site: self.scopes.0[scope].site.clone(), bare_after: None });
            }
            Kind::Other(blocks) => self.repeat(statement, blocks),
            Kind::Loop(count, body) if self.unroll(statement, count, body) => {
                self.absorbed.push(statement.span.clone())
            }
            Kind::Loop(count, body) if count.is_own => {
                self.variables.push(Variable {
                    name: count.name.clone(),
                    ty: Base::Integer.into(),
                    storage: Storage::Parameter,
                });
                let counter = self.variables.len() - 1;
                let other = self.enter_scope_of(counter);
                self.repeat(statement, std::slice::from_ref(body));
                self.leave_scope_of(counter, other);
            }
            Kind::Loop(_, body) => self.repeat(statement, std::slice::from_ref(body)),
        }
    }

    /// A statement whose blocks may run any number of times. Each block is optimized alone.
    fn repeat(&mut self, statement: &Statement, blocks: &'a [Block]) {
        let mut start = statement.span.start;
        for block in blocks {
            if let Some((first, last)) = block.statements.first().zip(block.statements.last()) {
                self.leave_text(start..first.span.start);
                start = last.span.end;
            }
            self.block(block, None);
        }
        self.leave_text(start..statement.span.end);
    }

    fn branch(&mut self, arms: &'a [Arm]) {
        let (all, scope) = (&self.unit.expressions, self.site.scope);
        for arm in arms {
            match &arm.condition {
                Some((_, Some(condition))) => self.leave(*condition),
                Some((span, None)) => self.leave_text(span.clone()),
                None => {}
            }
            let is_alone = arms.len() == 1 && scope == 0;
            let condition = if is_alone { arm.condition.as_ref().and_then(|condition| condition.1) } else { None };
            let outputs = condition.and_then(|condition| match all[all.ungrouped(condition)] {
                Node::Binary(Operator::Plain(op @ (Binary::Gt | Binary::Ge)), count, least)
                    if all.name(count) == Some("nargout") && !self.names.contains_key("nargout") =>
                {
                    self.integer(least).map(|least| least - i64::from(op == Binary::Ge))
                }
                _ => None,
            });
            let outputs = outputs.filter(|&outputs| {
                self.unit.language == Language::Matlab && self.last_optional.is_none_or(|last| last.0 <= outputs)
            });
            let parent = outputs.and(self.last_optional).map_or(scope, |last| last.1);
            let inner = self.block(&arm.body, Some(parent));
            self.last_optional = outputs.map(|outputs| (outputs, inner)).or(self.last_optional);
        }
    }

    /// Absorbs a short loop whose statements can all be absorbed.
    fn unroll(&mut self, statement: &Statement, count: &'a Count, body: &'a Block) -> bool {
        let key = self.unrolled.unwrap_or(statement.span.start);
        let counter = if count.is_own { None } else { self.names.get(&count.name).copied() };
        let is_private =
            |var: Var| self.variables[var].storage == Storage::Local && !self.facts.kept_variables.contains(&var);
        let is_simple = |inner: &Statement| {
            matches!(inner.kind, Kind::Loop(..))
                || matches!(inner.kind, Kind::Expression(id) if matches!(self.unit.expressions[id], Node::Assign(..)))
        };
        let is_possible = self.expected.is_none()
            && !self.facts.kept_assignments.contains(&key)
            && (count.is_own || counter.is_some_and(is_private))
            && body.statements.iter().all(is_simple);
        let values = if is_possible { count.values(|bound| self.integer(bound)) } else { None };
        let values = match values {
            Some(values) if self.counters.len() < Count::MOST_NESTED => values,
            _ => {
                self.facts.kept_assignments.insert(key);
                return false;
            }
        };
        let (outer, absorbed) = (self.unrolled.replace(key), self.absorbed.len());
        for value in values {
            self.counters.push((&count.name, value));
            for inner in &body.statements {
                self.begin_statement();
                self.statement(inner, &mut Vec::new());
            }
            self.counters.pop();
        }
        self.absorbed.truncate(absorbed);
        self.unrolled = outer;
        if let Some(counter) = counter {
            self.cells.remove(&(counter, Vec::new()));
            self.assigned.insert(counter, self.graph.constant("0"));
        }
        true
    }

    fn declare(&mut self, declarator: &Declarator, hidden: &mut Vec<(Var, Option<Var>)>) {
        let (var, key) = (declarator.var, declarator.span.start);
        if self.unit.language.is_c() {
            if self.function.outer.contains_key(&self.variables[var].name) {
                self.rebind(var);
            }
            hidden.push((var, self.enter_scope_of(var)));
            let length = declarator.value.map_or(declarator.span.end, |value| self.unit.expressions.span(value).start);
            self.keep_words(key..length, Some(var));
        }
        let Some(value) = declarator.value else { return };
        let is_number = self.eval(value).is_in(&self.precision);
        let variable = &mut self.variables[var];
        let is_deduced = variable.ty == Type::default();
        if is_deduced {
            variable.ty.base = if is_number { Base::Real(self.precision.clone()) } else { Base::Other };
        }
        let is_scalar = variable.ty.shape == Shape::Scalar;
        if self.facts.declared.contains(&var) || !is_scalar || !self.absorb(key, (var, Vec::new()), None, value) {
            if !is_scalar {
                self.keep_variable(var);
            }
            let name = self.variables[var].name.clone();
            // The value of a static variable may have to be a constant expression.
            if self.variables[var].storage == Storage::Shared {
                self.leave(value)
            } else {
                self.settle_into(Some(var), value, Context::Kept)
            }
            self.hold(var);
            self.note_aliases(&name, value);
            self.touch(Location::Name(name));
        }
    }

    /// Returns whether the assignment was absorbed.
    fn assign(&mut self, key: usize, op: Option<Operator>, target: Id, value: Id) -> bool {
        let key = self.unrolled.unwrap_or(key);
        if self.cell(target).is_some_and(|cell| self.absorb(key, cell, op.map(|op| (op, target)), value)) {
            return true;
        }
        self.facts.kept_assignments.insert(key);
        let all = &self.unit.expressions;
        let var = all.name(target).and_then(|name| self.names.get(name)).copied();
        if self.is_statement_function(target) {
            self.leave_text(self.site.span.clone());
            return false;
        }
        self.settle_into(
            var,
            value,
            if op.is_some() || matches!(all[target], Node::Index(..)) { Context::Whole } else { Context::Kept },
        );
        if let Some(var) = var
            && !self.unit.language.is_typed()
            && matches!(all[value], Node::Text | Node::List(_))
        {
            self.facts.doubtful.extend(
                (self.unit.language == Language::Python || matches!(all[value], Node::Text))
                    .then(|| self.variables[var].name.clone()),
            );
        }
        all.root(target).into_iter().for_each(|root| self.note_aliases(root, value));
        match var {
            Some(var) if op.is_none() => self.hold(var),
            _ => self.leave(target),
        }
        self.store(target, op.is_some());
        false
    }

    /// A real number that is given to an integer variable is rounded.
    fn settle_into(&mut self, var: Option<Var>, value: Id, context: Context) {
        let holes = self.holes.len();
        self.settle(value, context);
        let is_whole = |var: Var| matches!(self.variables[var].ty.base, Base::Integer | Base::Unsigned);
        self.has_steps |= self.holes.len() > holes && var.is_some_and(is_whole);
    }

    /// Fortran's `f(x) = x*x` may define a function, whose `x` is no variable.
    fn is_statement_function(&mut self, target: Id) -> bool {
        let all = &self.unit.expressions;
        let Node::Call(callee, arguments) = &all[target] else { return false };
        self.unit.language.is_fortran()
            && arguments.iter().all(|&argument| all.name(argument).is_some())
            && !self.is_array(*callee)
    }

    /// The variable itself has its value from here on.
    fn hold(&mut self, var: Var) {
        self.facts.declared.insert(var);
        self.cells.insert((var, Vec::new()), Cell { scope: self.site.scope, absorbed: None });
    }

    /// `update` is the operator and the target of `+=` and its like.
    fn absorb(&mut self, key: usize, cell: (Var, Vec<i64>), update: Option<(Operator, Id)>, value: Id) -> bool {
        if !self.is_candidate(cell.0) || self.facts.kept_assignments.contains(&key) {
            if !cell.1.is_empty() {
                self.keep_variable(cell.0);
            }
            return false;
        }
        self.atoms_read.clear();
        self.found = FxHashMap::default();
        let operand = match update {
            None => self.number(value),
            // In Python this may change an array that has other names.
            Some((op, target)) if self.unit.language.is_typed() => self.binary(op, target, value).into_operand(),
            Some(_) => None,
        };
        let Some(Operand { value: computed, cost, .. }) =
            operand.filter(|operand| self.is_worth_absorbing(operand, value))
        else {
            self.facts.kept_assignments.insert(key);
            return false;
        };
        self.atoms_read.iter().for_each(|&atom| self.memory.atoms[atom].readers.push(key));
        self.cost += cost;
        self.assigned.entry(cell.0).or_insert(computed);
        self.cells.insert(cell, Cell { scope: self.site.scope, absorbed: Some((key, computed)) });
        true
    }

    /// An interpreter would repeat at each use what `x = xyz[..., 0]` or `r = sqrt(2)` does once.
    fn is_worth_absorbing(&self, operand: &Operand, value: Id) -> bool {
        let (all, node) = (&self.unit.expressions, &self.graph[operand.value]);
        let is_repeated = node.traits.is_constant || matches!(node.op, super::graph::Op::Atom(_));
        self.unit.language.is_typed()
            || !is_repeated
            || all.parts(value).all(|part| !matches!(all[part], Node::Call(..) | Node::Index(..) | Node::Field(..)))
    }
}
