//! The variables and elements of a running program, and what its pointers point to.

use std::collections::BTreeSet;

use dagopt_core::{Diagnostic, Head, Op, Role, Value, Var, eval, literal};

use super::{Ball, Certainty, Machine, Stop, Unknown};
use crate::say;

/// How many of the inputs that it read a test remembers.
const REMEMBERED_INPUTS: usize = 10_000;

/// An element of an array, by the array's name; with no name, an address outside every array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub array: String,
    pub indices: Vec<Value>,
}

enum Location {
    Variable(String),
    Cell(Cell),
}

/// Those of `values` that are not certainly what they were at first, by name.
fn changed(values: impl Iterator<Item = (String, Ball, Option<Value>)>) -> Vec<(String, Ball)> {
    let is_changed = |value: &Ball, initial: &Option<Value>| {
        initial.as_ref().is_none_or(|initial| value.may_equal(&initial.clone().into()) != Some(true))
    };
    let mut changed: Vec<_> =
        values.filter(|(_, value, initial)| is_changed(value, initial)).map(|(name, value, _)| (name, value)).collect();
    changed.sort_by(|a, b| a.0.cmp(&b.0));
    changed
}

impl Machine<'_> {
    /// Takes the values out of all variables that a call can reach. Returns those that the program had changed.
    pub(super) fn take_changed_variables(&mut self) -> Vec<(String, Ball)> {
        let (function, world) = (self.function, self.world);
        let visible = self.assigned.drain(..).filter(|&var| world.is_visible(function.name(var)));
        let own = visible.filter_map(|var| Some((function.name(var).to_owned(), self.variables[var.index()].take()?)));
        let all = own.chain(std::mem::take(&mut self.strangers));
        changed(all.map(|(name, value)| (name.clone(), value, world.initial(&name, self.calls))))
    }

    pub fn changed_cells(&self, is_wanted: impl Fn(&Cell) -> bool) -> Vec<(String, Ball)> {
        let wanted = self.cells.iter().filter(|(cell, _)| is_wanted(cell));
        changed(wanted.map(|(cell, (value, _))| (self.spell(cell), value.clone(), self.initial_cell(cell))))
    }

    /// What has changed of a method's object, and of the arrays and variables that these pointers lead to.
    pub(super) fn changed_within_reach(&self, owner: Option<&str>, pointers: &[Ball]) -> Vec<(String, Ball)> {
        let objects = pointers.iter().filter_map(|pointer| Some(self.world.locate(&pointer.centre)?.0.name));
        let names: BTreeSet<&str> = objects.chain(owner).collect();
        let variables = names.iter().filter_map(|&name| {
            Some((name.to_owned(), self.current(name)?.clone(), self.world.initial(name, self.calls)))
        });
        [changed(variables), self.changed_cells(|cell| names.contains(cell.array.as_str()))].concat()
    }

    /// What a pointer, or a base and its indices, point to.
    fn locate(&mut self, values: &[Ball]) -> Location {
        let mut indices: Vec<Value> = values.iter().map(|value| value.key(&mut self.certainty)).collect();
        let base = indices.remove(0);
        if indices.first().is_some_and(|index| self.world.index_strays(&base, index)) {
            self.certainty = Certainty::Lost;
        }
        let (object, offset) = match self.world.locate(&base) {
            Some((object, offset)) => (Some(object), offset),
            None => (None, base),
        };
        match indices.first_mut() {
            Some(first) => {
                *first = eval::apply(Head::new(Op::Add, self.ty), &[&offset, first], usize::MAX).unwrap_or(offset)
            }
            None => indices.push(offset),
        }
        match object {
            Some(object) if self.world.is_array(object.name) => {
                Location::Cell(Cell { array: object.name.to_owned(), indices })
            }
            Some(object) if indices.len() == 1 && indices[0].is_zero() && (values.len() == 1 || !object.is_foreign) => {
                Location::Variable(object.name.to_owned())
            }
            _ => Location::Cell(Cell {
                array: object.map_or(String::new(), |object| format!("(&{})", object.name)),
                indices,
            }),
        }
    }

    fn initial_cell(&self, cell: &Cell) -> Option<Value> {
        self.world.seed?;
        self.world.draw(Unknown::Element { array: &cell.array, indices: &cell.indices, calls: self.calls })
    }

    pub(super) fn load(&mut self, place: &[Ball]) -> Result<Ball, Stop> {
        match self.locate(place) {
            Location::Variable(name) => self.load_variable(&name),
            Location::Cell(cell) => match self.cells.get(&cell) {
                Some((value, _)) => Ok(value.clone()),
                None => self.input(self.spell(&cell), self.initial_cell(&cell)),
            },
        }
    }

    pub(super) fn load_variable(&mut self, name: &str) -> Result<Ball, Stop> {
        match self.current(name) {
            Some(value) => Ok(value.clone()),
            None => self.input(name.to_owned(), self.world.initial(name, self.calls)),
        }
    }

    /// Takes the value that something has from outside.
    fn input(&mut self, name: String, initial: Option<Value>) -> Result<Ball, Stop> {
        let Some(value) = initial else {
            let fault = Diagnostic::new(say::no_value(&name));
            return Err(Stop::Fault(fault.with_help(say::give_a_value(name)).into()));
        };
        if self.calls == 0 && self.inputs_read.len() < REMEMBERED_INPUTS && !self.world.is_array(&name) {
            self.inputs_read.push((name, value.clone()));
        }
        Ok(value.into())
    }

    fn current(&self, name: &str) -> Option<&Ball> {
        let var = self.function.frame.names.find(name);
        var.map_or(self.strangers.get(name), |var| self.variables[var as usize].as_ref())
    }

    /// The value of a variable now.
    pub fn variable(&self, name: &str) -> Option<Ball> {
        self.current(name).cloned().or_else(|| self.world.initial(name, self.calls).map(Ball::from))
    }

    pub(super) fn store(&mut self, place: &[Ball], value: Ball) {
        match self.locate(place) {
            Location::Variable(name) => match self.function.frame.names.find(&name) {
                Some(var) => self.assign(Var(var), value),
                None => drop(self.strangers.insert(name, value)),
            },
            Location::Cell(cell) => {
                let now = self.instructions as usize;
                let entry = self.cells.entry(cell).or_insert((value.clone(), 0));
                *entry = (value, if entry.1 == 0 { now } else { entry.1 });
            }
        }
    }

    /// Before the run, when a store does not count as one.
    pub(super) fn give_element(&mut self, array: Var, indices: &[Value], value: Value) {
        let base = self.world.pointer_to(self.function.name(array));
        let place: Vec<Ball> = [base].iter().chain(indices).cloned().map(Ball::from).collect();
        self.variables[array.index()] = Some(place[0].clone());
        if let Location::Cell(cell) = self.locate(&place) {
            self.cells.insert(cell, (value.into(), 0));
        }
    }

    fn spell(&self, cell: &Cell) -> String {
        let index = |value: &Value| value.to_i64().map_or_else(|| literal::format(self.ty, value), |n| n.to_string());
        format!("{}[{}]", cell.array, cell.indices.iter().map(index).collect::<Vec<_>>().join("]["))
    }

    pub fn is_scratch(&self, cell: &Cell) -> bool {
        self.function.frame.names.find(&cell.array).is_some_and(|var| self.function.role(Var(var)).is(Role::SCRATCH))
    }

    pub fn values(&self) -> Vec<(String, &Value)> {
        let function = self.function;
        let is_result = |var: &Var| function.role(*var).is(Role::RESULT) && function.role(*var).is(Role::ASSIGNED);
        let variables = function.variables().filter(is_result);
        let variables =
            variables.filter_map(|var| Some((function.name(var).to_owned(), self.variables[var.index()].as_ref()?)));
        let mut cells: Vec<_> =
            self.cells.iter().filter(|(cell, (_, time))| *time > 0 && !self.is_scratch(cell)).collect();
        cells.sort_by_key(|(_, (_, time))| *time);
        let cells = cells.into_iter().map(|(cell, (value, _))| (self.spell(cell), value));
        let returned = self.returned.iter().map(|value| ("return".to_owned(), value));
        variables.chain(cells).chain(returned).map(|(name, value)| (name, &value.centre)).collect()
    }
}
