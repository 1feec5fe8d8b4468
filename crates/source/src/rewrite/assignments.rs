//! Assignments, declarations and `return`: which are absorbed, and what the others write.

use rustc_hash::FxHashMap;

use super::evaluate::Operand;
use super::evidence::either;
use super::fragile::Destination;
use super::graph::{Op, Value};
use super::memory::Location;
use super::reading::Reading;
use super::scopes::Scope;
use crate::expression::{Id, Node, Operator};
use crate::header::Origin;
use crate::syntax::{Declarator, Statement, Storage, Var};
use crate::types::{Base, Shape, Type};

/// A local variable, or an element of a local array at constant indices.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    var: Var,
    indices: Vec<i64>,
}

/// What a cell was last given.
#[derive(Clone, Copy)]
struct Content {
    scope: Scope,
    /// `None` if the variable itself holds the value.
    absorbed: Option<Absorbed>,
}

#[derive(Clone, Copy)]
struct Absorbed {
    /// Where the assignment starts.
    key: usize,
    value: Value,
    /// The number of its run of statements.
    run: u64,
}

#[derive(Default)]
pub(super) struct Cells {
    contents: FxHashMap<Cell, Content>,
    /// The absorbed assignments that compute something which nothing has read yet.
    unread: FxHashMap<usize, Var>,
    /// The loop that is being unrolled, which stands for all assignments in it.
    pub unrolled: Option<usize>,
}

impl Cell {
    fn whole(var: Var) -> Cell {
        Cell { var, indices: Vec::new() }
    }
}

impl Cells {
    pub fn forget(&mut self, var: Var) {
        self.contents.remove(&Cell::whole(var));
    }
}

impl<'a> Reading<'a> {
    /// Where every bit is kept, each statement keeps its place.
    pub fn absorbs(&self) -> bool {
        self.typing.regroups && self.domain.is_real()
    }

    /// The number of the run of statements in hand. An exception must not move past a store either.
    fn run(&self) -> u64 {
        let stores = if self.typing.semantics.raises { self.memory.touches(&Location::AnyShared) } else { 0 };
        self.memory.touches(&Location::Run) + stores
    }

    /// Whether a variable's assignments can be absorbed, as far as is known.
    fn is_candidate(&self, var: Var) -> bool {
        let variable = &self.function.variables[var];
        if let Some(expected) = &self.expected {
            return expected.temporaries.contains(&variable.name);
        }
        let ty = self.typing.deduced.get(&var).unwrap_or(&variable.ty);
        let fits = !self.typing.semantics.is_typed || ty.base == self.domain && !variable.is_pointer;
        let is_free = !self.facts.kept_variables.contains(&var) && !self.unit.macros.contains(&variable.name);
        self.absorbs() && variable.storage == Storage::Local && fits && is_free
    }

    /// Whether nothing is left of a variable.
    pub fn is_removed(&self, var: Var) -> bool {
        self.found.assigned.contains_key(&var) && !self.facts.declared.contains(&var)
    }

    pub fn keep_variable(&mut self, var: Var) {
        self.facts.kept_variables.insert(var);
        self.facts.declared.insert(var);
    }

    /// A value that nothing reads may be computed for its exception, or for `errno`.
    pub fn keep_unread(&mut self) {
        for var in std::mem::take(&mut self.cells.unread).into_values() {
            self.keep_variable(var);
        }
    }

    /// Text that stays reads this name here, so the assignments that can reach it stay too.
    pub fn observe(&mut self, name: &str) {
        let Some(var) = self.typing.names.var(name).filter(|_| self.typing.names.counter(name).is_none()) else {
            return;
        };
        match self.content(&Cell::whole(var)) {
            Some(Content { absorbed: Some(absorbed), .. }) => self.keep_assignment(absorbed.key),
            Some(_) => {}
            None => self.keep_variable(var),
        }
    }

    fn keep_assignment(&mut self, key: usize) {
        self.facts.kept_assignments.insert(key);
        self.cells.unread.remove(&key);
    }

    /// What a cell holds, if only one assignment can have given that.
    fn content(&self, cell: &Cell) -> Option<Content> {
        self.cells.contents.get(cell).copied().filter(|content| self.scopes.sees(self.site.scope, content.scope))
    }

    /// The cell that an expression names, if it can be absorbed.
    fn cell(&mut self, id: Id) -> Option<Cell> {
        let (all, mut part, mut subscripts) = (&self.unit.expressions, id, Vec::new());
        while let Node::Index(inner, own) | Node::Call(inner, own) = &all[part] {
            subscripts.splice(..0, own);
            part = *inner;
        }
        let (name, names) = (all.name(part)?, &self.typing.names);
        let var = names.var(name).filter(|&var| self.is_candidate(var))?;
        let rank = if let Shape::Array(firsts) = &self.function.variables[var].ty.shape { firsts.len() } else { 0 };
        let is_other = !names.frames.is_empty() || names.counter(name).is_some() || names.is_doubted(name);
        if is_other || rank != subscripts.len() || rank == 0 && part != id {
            return None;
        }
        let indices = subscripts.into_iter().map(|&subscript| self.typing.integer(subscript)).collect::<Option<_>>()?;
        Some(Cell { var, indices })
    }

    fn absorbed(&mut self, id: Id) -> Option<Absorbed> {
        let cell = self.cell(id)?;
        self.content(&cell)?.absorbed
    }

    pub fn is_absorbed(&mut self, id: Id) -> bool {
        self.absorbed(id).is_some()
    }

    /// The value of an absorbed assignment that reaches this place, if the expression names one.
    pub fn read_cell(&mut self, id: Id) -> Option<Operand> {
        let Absorbed { key, value, run } = self.absorbed(id)?;
        self.cells.unread.remove(&key);
        if run != self.run() {
            self.facts.kept_assignments.insert(key);
        } else {
            self.facts.kept_assignments.extend(self.memory.readers_of_expired(value, &self.graph));
        }
        Some(Operand { is_derived: true, ..Operand::free(value) })
    }

    /// `update` is the operator and the target of `+=` and its like. Returns whether the assignment is absorbed.
    fn absorb(&mut self, key: usize, cell: Cell, update: Option<(Operator, Id)>, value: Id) -> bool {
        if !self.is_candidate(cell.var) || self.facts.kept_assignments.contains(&key) {
            return false;
        }
        self.formula.forget();
        let is_typed = self.typing.semantics.is_typed;
        let operand = match update {
            None if self.is_formula(value) => self.value(value),
            // In Python this may change an array that has other names.
            Some((op, target))
                if is_typed && self.typing.binary(op, target, value) == Some(self.domain.clone().into()) =>
            {
                self.binary(op, target, value)
            }
            _ => None,
        };
        // An interpreter would repeat at each use what `x = xyz[..., 0]` does once, and a copy is another name.
        let is_worthwhile = |operand: &Operand| is_typed || !matches!(self.graph[operand.value].op, Op::Atom(_));
        let Some(operand) = operand.filter(|operand| is_worthwhile(operand) || self.expected.is_some()) else {
            return false;
        };
        for atom in std::mem::take(&mut self.formula.atoms_read) {
            self.memory.atoms[atom].readers.push(key);
        }
        if cell.indices.is_empty() && operand.price.time > 0 {
            self.cells.unread.insert(key, cell.var);
        }
        self.found.price += operand.price;
        self.found.assigned.entry(cell.var).or_insert(operand.value);
        let absorbed = Some(Absorbed { key, value: operand.value, run: self.run() });
        self.cells.contents.insert(cell, Content { scope: self.site.scope, absorbed });
        true
    }

    /// Whether a value is of the type of the arithmetic, or a constant that is converted to it.
    fn is_formula(&mut self, value: Id) -> bool {
        let is_constant = self.typing.semantics.is_typed && self.unit.expressions.is_literal(value);
        let ty = self.typing.type_of(value);
        ty.is_some_and(|ty| {
            self.typing.operand(&ty).is_some_and(|base| is_constant || base == self.domain || ty.base == Base::Truth)
        })
    }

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

    /// The variable itself has its value from here on.
    fn hold(&mut self, name: &str, target: Option<Id>, operand: Option<Operand>) {
        let Some(var) = self.typing.names.var(name) else { return };
        self.facts.declared.insert(var);
        self.cells.contents.insert(Cell::whole(var), Content { scope: self.site.scope, absorbed: None });
        if let Some(operand) = operand
            && !self.absorbs()
        {
            self.offer(name, target, operand);
        }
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
