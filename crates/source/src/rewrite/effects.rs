//! The statements that stay: their holes, what else they read, and what they may write.

use super::evaluate::Found;
use super::memory::Location;
use super::reading::{Context, Hole, Reading};
use crate::expression::{Id, Node, Operator, Unary};
use crate::syntax::{Declarator, Statement, Storage, Var};
use crate::text::{Span, words};
use crate::types::{Base, Shape};
use crate::{Language, deeper};

impl Reading<'_> {
    pub fn touch(&mut self, location: Location) {
        self.memory.touch(location);
        self.found.clear();
    }

    pub fn keep_variable(&mut self, var: Var) {
        self.facts.kept_variables.insert(var);
        self.facts.declared.insert(var);
    }

    /// Text that stays reads this name here, so the assignments that can reach it stay too.
    pub fn observe(&mut self, name: &str) {
        let Some(&var) = self.names.get(name) else { return };
        if self.counters.iter().any(|counter| counter.0 == name) {
            return;
        }
        match self.cells.get(&(var, Vec::new())).filter(|cell| self.scopes.sees(self.site.scope, cell.scope)) {
            Some(cell) => self.facts.kept_assignments.extend(cell.absorbed.map(|absorbed| absorbed.0)),
            None => self.keep_variable(var),
        }
    }

    pub fn keep_words(&mut self, span: Span, except: Option<Var>) {
        for word in words(&self.unit.text.code[span]) {
            self.names
                .get(&self.unit.key(word))
                .copied()
                .filter(|&var| Some(var) != except)
                .into_iter()
                .for_each(|var| self.keep_variable(var));
        }
    }

    /// The bounds and the kinds in a declaration of Fortran read other variables, and pointers may reach a target.
    pub fn leave_declaration(&mut self, statement: &Statement, declarators: &[Declarator]) {
        self.keep_words(
            statement.span.start..declarators.first().map_or(statement.span.end, |first| first.span.start),
            None,
        );
        declarators.iter().for_each(|declarator| self.keep_words(declarator.span.clone(), Some(declarator.var)));
        if words(&self.unit.text.code[statement.span.clone()])
            .any(|word| word.eq_ignore_ascii_case("target") || word.eq_ignore_ascii_case("pointer"))
        {
            declarators.iter().for_each(|declarator| self.facts.add_alias(&self.variables[declarator.var].name, "=>"));
        }
    }

    /// Text that is not understood may do anything to the names in it, now or later.
    pub fn leave_text(&mut self, span: Span) {
        self.keep_words(span.clone(), None);
        let names: Vec<String> = words(&self.unit.text.code[span]).map(|word| self.unit.key(word)).collect();
        for name in &names {
            self.touch_behind(name);
            // A loop's head names its bounds, and changing those needs no unknown code.
            let is_counted = self
                .names
                .get(name)
                .is_some_and(|&var| matches!(self.variables[var].ty.scalar(), Some(Base::Integer | Base::Unsigned)));
            self.facts.exposed.extend((!is_counted).then(|| name.clone()));
        }
        self.touch(Location::World);
    }

    fn touch_behind(&mut self, name: &str) {
        self.touch(Location::Behind(self.facts.class(name).into()));
    }

    /// An expression that stays as it is written.
    pub fn leave(&mut self, id: Id) {
        let all = &self.unit.expressions;
        for part in all.parts(id) {
            self.note_step(part);
            match &all[part] {
                Node::Name(name) => words(name).for_each(|word| self.observe(word)),
                // A string of Python may hold formulas.
                Node::Text if self.unit.language == Language::Python => self.keep_words(all.span(part), None),
                Node::Assign(op, target, value) => {
                    all.root(*target).into_iter().for_each(|root| self.note_aliases(root, *value));
                    self.store(*target, op.is_some());
                }
                Node::Unary(Unary::Step(_), target) => self.store(*target, true),
                Node::Unary(Unary::Address, target) => all.root(*target).into_iter().for_each(|root| self.expose(root)),
                _ => self.apply_effects(part),
            }
        }
    }

    fn expose(&mut self, name: &str) {
        self.names.get(name).copied().into_iter().for_each(|var| self.keep_variable(var));
        self.facts.exposed.insert(name.into());
    }

    /// What a call, or an operator of a class, may write.
    fn apply_effects(&mut self, id: Id) {
        let (all, language) = (&self.unit.expressions, self.unit.language);
        match &all[id] {
            Node::Call(callee, arguments) if !self.is_array(*callee) => {
                let path = all.callee(*callee);
                let has_output =
                    arguments.iter().any(|&argument| matches!(&all[argument], Node::Keyword(name, _) if name == "out"));
                let is_expanded = self.unit.inlines.get(&path).is_some_and(|inline| inline.precision.is_some());
                let is_harmless = is_expanded
                    || self.unit.type_names.contains(&path)
                    || path.contains("_cast<")
                    || self.unit.only_reads(&path) && !self.names.contains_key(&path);
                if is_harmless
                    && !has_output
                    && self.unit.builtin(&path).is_none_or(|builtin| builtin.takes(arguments.len()))
                {
                    return;
                }
                self.touch(Location::World);
                if language == Language::Matlab {
                    return;
                }
                let in_macros = if self.unit.macros.contains(&path) {
                    self.unit.in_macros.iter().map(String::as_str).collect()
                } else {
                    Vec::new()
                };
                for name in all.parts(id).filter_map(|part| all.name(part)).chain(in_macros) {
                    self.touch_behind(name);
                }
            }
            // `m << 1, 2` fills a matrix.
            Node::Binary(Operator::Plain(dagopt::Binary::Shl | dagopt::Binary::Shr), a, b)
                if language == Language::Cpp =>
            {
                [a, b].into_iter().filter_map(|side| all.root(*side)).for_each(|name| self.touch_behind(name));
            }
            _ => {}
        }
    }

    /// After `name = value`, the name may lead to the memory of any array in the value.
    pub fn note_aliases(&mut self, name: &str, value: Id) {
        let (all, language) = (&self.unit.expressions, self.unit.language);
        let is_number = |reading: &Self, name: &str| {
            let variable = reading.names.get(name).map(|&var| &reading.variables[var]);
            variable.is_some_and(|variable| {
                variable.storage != Storage::Shared
                    && matches!(variable.ty.scalar(), Some(Base::Real(_) | Base::Integer | Base::Unsigned))
            })
        };
        let holds_numbers = self
            .names
            .get(name)
            .is_some_and(|&var| self.unit.language.is_c() && self.variables[var].ty.shape != Shape::Scalar)
            && self.is_stored_into(value);
        if language == Language::Matlab
            || language.is_fortran()
            || is_number(self, name)
            || holds_numbers
            || matches!(self.eval(value), Found::Real(operand) if operand.cost > 0)
        {
            return;
        }
        let is_bound = all.root(value);
        for other in all.parts(value).filter_map(|part| all.name(part)) {
            let is_variable = self.names.contains_key(other)
                || self.function.outer.contains_key(other)
                || is_bound == Some(other) && !self.unit.imports.contains_key(other);
            if is_variable && (!is_number(self, other) || is_bound == Some(other)) {
                self.facts.add_alias(name, other);
                if is_number(self, other) {
                    self.expose(other);
                }
            }
        }
    }

    /// Whether the statement stores this value, which is a number, into an element.
    fn is_stored_into(&mut self, value: Id) -> bool {
        let before = &self.unit.text.code[self.site.span.start..self.unit.expressions.span(value).start];
        !before.contains('&') && self.eval(value).is_number()
    }

    pub fn store(&mut self, target: Id, is_update: bool) {
        let (all, language) = (&self.unit.expressions, self.unit.language);
        let target = all.ungrouped(target);
        if let Node::List(items) = &all[target] {
            return items.iter().for_each(|&item| self.store(item, is_update));
        }
        let Some(root) = all.root(target) else { return self.leave_text(all.span(target)) };
        let is_shared = self.names.get(root).is_none_or(|&var| self.variables[var].storage == Storage::Shared);
        let is_whole = all.name(target).is_some();
        if is_whole {
            self.touch(Location::Name(root.into()));
        }
        if let Some(element) = self.constant_element(target) {
            self.touch(Location::Element(element));
            self.touch(Location::SomeElement(root.into()));
        } else if !is_whole
            || language.is_typed() && self.facts.has_aliases(root)
            || language == Language::Python && is_update
        {
            self.touch_behind(root);
        }
        if self.unit.options.may_overlap
            && (!is_whole || is_shared || is_update && language == Language::Python || language.is_fortran())
        {
            self.touch(Location::Arrays);
        }
        if self.unit.macros.contains(root) {
            self.unit.in_macros.iter().for_each(|name| self.touch_behind(name));
        }
    }

    /// Finds the holes in an expression that stays.
    pub fn settle(&mut self, id: Id, context: Context) {
        let (all, language) = (&self.unit.expressions, self.unit.language);
        let in_file = self.expected.as_ref().map(|_| self.unit.text.in_file(&all.span(id)));
        if let Some(span) =
            in_file.filter(|span| self.expected.as_ref().is_some_and(|expected| expected.holes.contains_key(span)))
        {
            let digest = self.number(id).map(|operand| self.graph[operand.value].digest);
            self.expected
                .iter_mut()
                .filter(|expected| expected.holes.get(&span).copied() == digest)
                .for_each(|expected| _ = expected.holes.remove(&span));
            return;
        }
        // In Python another name for an array is not another array.
        let is_object =
            language == Language::Python && context == Context::Kept && all.name(all.ungrouped(id)).is_some();
        match self.eval(id) {
            Found::Real(operand) if !is_object && (operand.cost > 0 || operand.is_derived) => {
                self.cost += operand.cost;
                let stands_alone = !operand.is_derived;
                self.holes.push(Hole {
                    span: all.span(id),
                    site: self.site.clone(),
                    context,
                    value: operand.value,
                    stands_alone,
                });
            }
            Found::Real(_) | Found::Integer(_) | Found::Pure(_) => self.leave(id),
            Found::Test(_) | Found::Unknown => deeper(|| self.settle_parts(id, context)),
        }
    }

    fn settle_parts(&mut self, id: Id, context: Context) {
        let (all, language) = (&self.unit.expressions, self.unit.language);
        // `(real) -x` is a cast if `real` is a type that the text does not define.
        let may_be_cast = |reading: &Self, part: Id| {
            language.is_c()
                && matches!(all[part], Node::Group(inner) if all.name(inner).is_some_and(|name| !reading.names.contains_key(name)))
        };
        match &all[id] {
            Node::Group(inner) | Node::Keyword(_, inner) => {
                self.settle(*inner, if context == Context::Kept { context } else { Context::Whole })
            }
            Node::Unary(Unary::Minus | Unary::Plus | Unary::Transpose, inner)
            | Node::Cast(_, inner)
            | Node::Field(inner, _) => self.settle(*inner, Context::Operand),
            Node::Binary(op, a, b) if !matches!(op, Operator::And | Operator::Or) && !may_be_cast(self, *a) => {
                // A stream may read into a variable.
                let is_target = |op: &Operator| *op == Operator::Plain(dagopt::Binary::Shr);
                self.settle(*a, Context::Operand);
                if is_target(op) {
                    self.leave(*b)
                } else {
                    self.settle(*b, Context::Operand)
                }
                self.apply_effects(id);
            }
            Node::List(items) => {
                let inner =
                    if language == Language::Matlab && items.len() > 1 && !self.unit.source(id).contains([',', ';']) {
                        Context::Operand
                    } else {
                        context
                    };
                let is_spaced = |item: Id| {
                    language == Language::Matlab
                        && self.unit.text.code[..all.span(item).start]
                            .trim_end_matches([' ', '\t'])
                            .ends_with(|c| !"[{,;".contains(c))
                };
                items
                    .iter()
                    .for_each(|&item| self.settle(item, if is_spaced(item) { Context::Operand } else { inner }));
            }
            Node::Call(callee, arguments) if !self.is_array(*callee) => {
                let path = all.callee(*callee);
                let reads =
                    self.unit.only_reads(&path) || self.unit.type_names.contains(&path) || path.contains("_cast<");
                if !reads && !path.is_empty() && self.expected.is_none() {
                    self.unknowns.calls.insert(path.clone());
                }
                // A macro may use its arguments as text, so that even brackets change what it means.
                let is_function = self.unit.defined.contains(&path)
                    || path.contains([':', '.'])
                    || self.unit.builtin(&path).is_some()
                    || self.unit.type_names.contains(&path);
                if language.is_c() && (!is_function || self.unit.macros.contains(&path)) {
                    return self.leave(id);
                }
                self.settle(*callee, Context::Operand);
                for &argument in arguments {
                    let is_place = all.root(argument).is_some()
                        && !matches!(all[argument], Node::Unary(Unary::Minus, _))
                        && !matches!(all[argument], Node::Call(inner, _) if !self.is_array(inner));
                    if is_place && !reads && language != Language::Matlab {
                        self.leave(argument);
                    } else {
                        self.settle(argument, if self.unit.copies(&path) { Context::Whole } else { Context::Kept });
                    }
                }
                self.apply_effects(id);
            }
            _ => self.leave(id),
        }
    }
}
