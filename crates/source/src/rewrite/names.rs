//! What each name stands for at the place that is being read.

use rustc_hash::FxHashMap;

use crate::expression::Id;
use crate::library::is_listed;
use crate::syntax::{Function, Unit, Var, Variable};

#[derive(Clone, Copy)]
struct Binding {
    var: Var,
    /// How many blocks lie around its declaration.
    depth: usize,
}

/// What must be undone at the end of a block.
#[derive(Default)]
struct Level {
    /// The variables that it declares, each with the one that it hides.
    declared: Vec<(Var, Option<Binding>)>,
    doubted: usize,
}

/// What a macro's parameter stands for.
pub(super) struct Argument<'a> {
    pub name: &'a str,
    pub id: Id,
}

/// The counter of a loop that is being unrolled.
pub(super) struct Counter<'a> {
    pub name: &'a str,
    pub value: i64,
}

pub(super) struct Names<'a> {
    unit: &'a Unit,
    function: &'a Function,
    visible: FxHashMap<&'a str, Binding>,
    levels: Vec<Level>,
    /// The variables that have come into scope since they were last asked for.
    new: Vec<Var>,
    /// A macro may have declared any name again that was declared in fewer blocks than this.
    doubted: usize,
    pub counters: Vec<Counter<'a>>,
    /// The arguments of the macros that are being expanded, the innermost last.
    pub frames: Vec<Vec<Argument<'a>>>,
}

impl<'a> Names<'a> {
    pub fn new(unit: &'a Unit, function: &'a Function) -> Names<'a> {
        let all = 0..function.variables.len();
        let at_start = if unit.rules.semantics.has_block_scopes { function.parameters.clone() } else { all.collect() };
        // The parameters belong to the function's outermost block.
        let new = at_start.clone();
        let visible =
            at_start.into_iter().map(|var| (function.variables[var].name.as_str(), Binding { var, depth: 1 }));
        Names {
            unit,
            function,
            visible: visible.collect(),
            levels: Vec::new(),
            new,
            doubted: 0,
            counters: Vec::new(),
            frames: Vec::new(),
        }
    }

    /// The function's own variable with this name.
    pub fn var(&self, name: &str) -> Option<Var> {
        self.visible.get(name).map(|binding| binding.var)
    }

    pub fn variable(&self, name: &str) -> Option<&'a Variable> {
        self.var(name).map(|var| &self.function.variables[var]).or(self.function.outer.get(name))
    }

    /// The names of the variables in scope, but for those that an earlier call has given.
    pub fn take_new(&mut self) -> Vec<&'a str> {
        let (function, new) = (self.function, std::mem::take(&mut self.new));
        // One that is hidden now may be seen again later.
        let (seen, hidden): (Vec<Var>, Vec<Var>) =
            new.into_iter().partition(|&var| self.var(&function.variables[var].name) == Some(var));
        self.new = hidden.into_iter().filter(|&var| self.var(&function.variables[var].name).is_some()).collect();
        seen.into_iter().map(|var| function.variables[var].name.as_str()).collect()
    }

    pub fn counter(&self, name: &str) -> Option<i64> {
        self.counters.iter().rfind(|counter| counter.name == name).map(|counter| counter.value)
    }

    pub fn argument(&self, name: &str) -> Option<Id> {
        self.frames.last()?.iter().find(|argument| argument.name == name).map(|argument| argument.id)
    }

    pub fn is_doubted(&self, name: &str) -> bool {
        self.visible.get(name).map_or(0, |binding| binding.depth) < self.doubted
    }

    /// Text that is not understood may have declared names in the block in hand.
    pub fn doubt(&mut self) {
        if self.unit.rules.semantics.has_block_scopes {
            self.doubted = self.levels.len();
        }
    }

    /// Whether a name may stand for any text at all.
    pub fn may_be_macro(&self, name: &str) -> bool {
        let (unit, library) = (self.unit, &self.unit.rules.library);
        let is_known = || {
            self.variable(name).is_some()
                || name.contains("::")
                || [&unit.defined, &unit.type_names, &unit.enumerators].iter().any(|names| names.contains(name))
                || is_listed(library.standard, name)
                || unit.options.pure.contains(name)
        };
        unit.macros.contains(name) || unit.has_hidden_macros && !is_known()
    }

    pub fn enter_block(&mut self) {
        self.levels.push(Level { declared: Vec::new(), doubted: self.doubted });
    }

    /// Returns whether the variable hides another.
    pub fn declare(&mut self, var: Var) -> bool {
        let name = self.function.variables[var].name.as_str();
        let is_hiding = self.variable(name).is_some();
        self.new.push(var);
        let hidden = self.visible.insert(name, Binding { var, depth: self.levels.len() });
        self.levels.last_mut().expect("a declaration stands in a block").declared.push((var, hidden));
        is_hiding
    }

    /// Returns the variables that go out of scope.
    pub fn leave_block(&mut self) -> Vec<Var> {
        let level = self.levels.pop().unwrap_or_default();
        self.doubted = level.doubted;
        for &(var, hidden) in level.declared.iter().rev() {
            let name = self.function.variables[var].name.as_str();
            match hidden {
                Some(hidden) => self.visible.insert(name, hidden),
                None => self.visible.remove(name),
            };
        }
        level.declared.into_iter().map(|(var, _)| var).collect()
    }
}
