//! The local variables whose assignments are absorbed, and what makes an assignment stay after all.

use super::evaluate::Operand;
use super::graph::{Op, Value};
use super::memory::Location;
use super::reading::Reading;
use super::scopes::Scope;
use crate::expression::{Id, Node, Operator};
use crate::syntax::{Storage, Var};
use crate::types::{Base, Shape};
use rustc_hash::FxHashMap;

/// A local variable, or an element of a local array at constant indices.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub var: Var,
    pub indices: Vec<i64>,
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
    pub fn whole(var: Var) -> Cell {
        Cell { var, indices: Vec::new() }
    }
}

impl Cells {
    pub fn forget(&mut self, var: Var) {
        self.contents.remove(&Cell::whole(var));
    }
}

impl Reading<'_> {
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
    pub fn cell(&mut self, id: Id) -> Option<Cell> {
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
        // Under a choice it might not be computed at all, and so not raise its exception.
        if run != self.run() || self.formula.is_lazy && self.is_strict() {
            self.facts.kept_assignments.insert(key);
        } else {
            self.facts.kept_assignments.extend(self.memory.readers_of_expired(value, &self.graph));
        }
        Some(Operand { is_derived: true, ..Operand::free(value) })
    }

    /// `update` is the operator and the target of `+=` and its like. Returns whether the assignment is absorbed.
    pub fn absorb(&mut self, key: usize, cell: Cell, update: Option<(Operator, Id)>, value: Id) -> bool {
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
        if cell.indices.is_empty()
            && (operand.price.time > 0 || operand.is_derived && !self.graph[operand.value].traits.is_constant)
        {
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

    /// The variable itself has its value from here on.
    pub fn hold(&mut self, name: &str, target: Option<Id>, operand: Option<Operand>) {
        let Some(var) = self.typing.names.var(name) else { return };
        self.facts.declared.insert(var);
        self.cells.contents.insert(Cell::whole(var), Content { scope: self.site.scope, absorbed: None });
        if let Some(operand) = operand
            && !self.absorbs()
        {
            self.offer(name, target, operand);
        }
    }
}
