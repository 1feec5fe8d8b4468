//! Names, elements and fields: their types, and the atoms that they become.

use dagopt::Binary;

use super::evaluate::{Found, Operand};
use super::graph::{Op, Traits};
use super::memory::{Atom, Location};
use super::reading::Reading;
use crate::expression::lex::tokens;
use crate::expression::literal::{self, Literal};
use crate::expression::{Id, Node, Unary};
use crate::syntax::{Storage, Var};
use crate::types::{Base, Precision, Shape, Type};
use crate::{Language, deeper};

impl Reading<'_> {
    /// Runs `read` on the argument that a macro's parameter stands for, where the macro was called.
    fn with_argument<T>(&mut self, name: &str, read: impl FnOnce(&mut Self, Id) -> T) -> Option<T> {
        let &(_, argument) = self.arguments.last()?.iter().find(|bound| bound.0 == name)?;
        let frame = self.arguments.pop();
        let result = read(self, argument);
        self.arguments.extend(frame);
        Some(result)
    }

    pub fn name(&mut self, name: &str) -> Found {
        let (unit, language) = (self.unit, self.unit.language);
        if let Some(found) = self.with_argument(name, Self::eval) {
            return found;
        } else if let Some(counter) = self.counters.iter().rfind(|counter| counter.0 == name) {
            return Found::Integer(counter.1);
        }
        let declared = self.names.get(name).map(|&var| &self.variables[var].ty).or(self.function.outer.get(name));
        Found::Pure(match declared {
            _ if unit.options.real.contains(name) && declared.is_none_or(|ty| ty.base == Base::Unknown) => {
                self.real_type()
            }
            Some(ty) if !unit.macros.contains(name) => ty.clone(),
            // A constant macro keeps its name, since it is there to be changed.
            _ if let Some(inline) = unit.inlines.get(name).filter(|inline| inline.parameters.is_none()) => {
                let is_literal = |part| {
                    matches!(
                        unit.expressions[part],
                        Node::Number | Node::Group(_) | Node::Unary(Unary::Minus, _) | Node::Binary(..)
                    )
                };
                match unit.expressions.parts(inline.body).all(is_literal).then(|| self.eval(inline.body)) {
                    Some(Found::Integer(_)) => Base::Integer.into(),
                    Some(Found::Real(_)) => self.real_type(),
                    Some(Found::Pure(ty)) => ty,
                    _ => return Found::Unknown,
                }
            }
            _ if unit.builtin_constant(name).is_some() => Base::Real(Precision::named("double")).into(),
            _ if language == Language::Matlab && matches!(name, "end" | "nargin" | "nargout") => Base::Integer.into(),
            // In C it may be a macro, and in MATLAB a call.
            _ if language.is_c() || language == Language::Matlab => return Found::Unknown,
            _ => Type::default(),
        })
    }

    /// The type of an element or a field, which is real if the caller says so.
    pub fn declared_real(&self, ty: Type, id: Id) -> Type {
        let (all, real) = (&self.unit.expressions, &self.unit.options.real);
        let mut part = id;
        while let Node::Index(inner, _) | Node::Call(inner, _) | Node::Group(inner) | Node::Unary(_, inner) = all[part]
        {
            part = inner;
        }
        let name = if let Node::Field(_, field) = &all[part] { Some(field.as_str()) } else { all.name(part) };
        let is_declared =
            || name.is_some_and(|name| real.contains(name)) || all.path(part).is_some_and(|path| real.contains(&path));
        if ty.base == Base::Unknown && !real.is_empty() && is_declared() { self.real_type() } else { ty }
    }

    /// Whether round brackets after this select an element.
    pub fn is_array(&mut self, id: Id) -> bool {
        let (all, language) = (&self.unit.expressions, self.unit.language);
        let is_declared = all.name(id).is_some_and(|name| self.unit.options.real.contains(name))
            && self.unit.builtin(all.name(id).unwrap_or_default()).is_none();
        match language {
            Language::Matlab => all.name(id).is_some_and(|name| self.names.contains_key(name)),
            Language::Python => false,
            _ => {
                matches!(self.eval(id), Found::Pure(ty) if ty.shape == Shape::Matrix(0) || language.is_fortran() && (ty.shape != Shape::Scalar || is_declared))
            }
        }
    }

    /// With no subscripts, the target of a pointer.
    pub fn element(&mut self, id: Id, array: Id, subscripts: &[Id]) -> Found {
        let Found::Pure(ty) = self.eval(array) else { return Found::Unknown };
        let (mut are_integers, mut are_constant) = (true, true);
        for &subscript in subscripts {
            let found = if matches!(self.unit.expressions[subscript], Node::Text) {
                Found::Pure(Base::Other.into())
            } else {
                self.eval(subscript)
            };
            if matches!(found, Found::Unknown) {
                return found;
            }
            are_integers &= found.is_integer() || self.unit.language.is_c() && matches!(ty.shape, Shape::Array(_));
            are_constant &= matches!(found, Found::Integer(_));
        }
        Found::Pure(match self.unit.language {
            Language::Matlab
                if are_constant && !subscripts.is_empty() && matches!(self.unit.expressions[id], Node::Call(..)) =>
            {
                self.real_type()
            }
            // Such a subscript may select many elements.
            language if language.is_typed() && !are_integers && language != Language::C => Base::Other.into(),
            _ => self.declared_real(ty.element(subscripts.len().max(1)), id),
        })
    }

    /// The local variable, or the element of a local array at constant indices, that an expression names.
    pub fn cell(&mut self, id: Id) -> Option<(Var, Vec<i64>)> {
        let (all, mut part, mut subscripts) = (&self.unit.expressions, id, Vec::new());
        while let Node::Index(inner, own) | Node::Call(inner, own) = &all[part] {
            subscripts.splice(..0, own);
            part = *inner;
        }
        let name = all.name(part).filter(|&name| {
            self.arguments.last().is_none_or(|frame| frame.iter().all(|bound| bound.0 != name))
                && self.counters.iter().all(|counter| counter.0 != name)
        })?;
        let var = *self.names.get(name).filter(|&&var| self.is_candidate(var))?;
        let rank = if let Shape::Array(firsts) = &self.variables[var].ty.shape { firsts.len() } else { 0 };
        let indices = (rank == subscripts.len() && (rank > 0 || part == id))
            .then(|| subscripts.into_iter().map(|&subscript| self.integer(subscript)).collect::<Option<_>>());
        Some((var, indices.flatten()?))
    }

    /// The value of an absorbed assignment that reaches this place, if the expression names one.
    pub fn read_cell(&mut self, id: Id) -> Option<Found> {
        let cell = self.cell(id)?;
        let (_, value) = self.cells.get(&cell).filter(|cell| self.scopes.sees(self.site.scope, cell.scope))?.absorbed?;
        let readers = self.memory.readers_of_expired(value, &self.graph);
        self.facts.kept_assignments.extend(readers);
        Some(Found::Real(Operand { value, cost: 0, is_derived: true }))
    }

    /// The expression as a number in the function's precision, as an assignment or an operator would convert it.
    pub fn number(&mut self, id: Id) -> Option<Operand> {
        let found = self.eval(id);
        self.convert_found(id, found)
    }

    pub fn convert_found(&mut self, id: Id, found: Found) -> Option<Operand> {
        let (all, language) = (&self.unit.expressions, self.unit.language);
        let ty = match found {
            Found::Real(operand) => return Some(operand),
            Found::Integer(n) => return Some(self.constant(&n.to_string())),
            Found::Test(test) if language.is_c() => {
                let [one, zero] = ["1", "0"].map(|digits| self.constant(digits));
                return self.apply(Op::Choice, &[test, one, zero]);
            }
            Found::Test(_) | Found::Unknown => return None,
            Found::Pure(ty) => ty,
        };
        let id = all.ungrouped(id);
        if let Some(operand) = all.name(id).and_then(|name| self.with_argument(name, Self::number)) {
            return operand;
        }
        let needs_cast = match ty.scalar()? {
            Base::Real(own) if *own == self.precision || !language.is_typed() => false,
            Base::Real(own) => {
                let (bits, own_bits) = (self.precision.bits(), own.bits()?);
                if let Some(digits) = self.exact_literal(id)
                    && bits.is_none_or(|bits| own_bits < bits)
                {
                    return Some(self.constant(&digits));
                }
                (own_bits < bits.unwrap_or(if language.is_c() { u8::MAX } else { 64 })).then_some(true)?
            }
            Base::Integer | Base::Unsigned => language.is_typed(),
            // C has no operators of its own making, so what can be multiplied by a double is a number.
            Base::Unknown
                if language == Language::C && !self.unit.has_other_numbers && self.precision.bits() != Some(32) =>
            {
                true
            }
            Base::Unknown if !language.is_typed() => false,
            _ => return None,
        };
        let is_real = matches!(ty.base, Base::Real(_));
        self.atom(id, needs_cast, Traits { is_constant: false, is_float: is_real, is_scalar: is_real })
    }

    fn exact_literal(&self, id: Id) -> Option<String> {
        let all = &self.unit.expressions;
        let (sign, id) = if let Node::Unary(Unary::Minus, inner) = all[id] { ("-", inner) } else { ("", id) };
        let Node::Number = all[id] else { return None };
        match literal::read(self.unit.source(id), self.unit.language)? {
            Literal::Real { digits, .. } if literal::is_exact_in_any_precision(&digits) => {
                Some(format!("{sign}{digits}"))
            }
            _ => None,
        }
    }

    /// The same for all spellings of one atom.
    fn key_of(&self, text: &str) -> String {
        if text.contains(['"', '\'']) { text.into() } else { self.unit.key(text).replace(' ', "") }
    }

    fn atom(&mut self, id: Id, needs_cast: bool, traits: Traits) -> Option<Operand> {
        let all = &self.unit.expressions;
        let text = self.spell(id)?;
        let key = self.key_of(&text);
        if self.facts.doubtful.contains(&key) {
            return None;
        }
        let names: Vec<&str> = all.parts(id).filter_map(|part| all.name(part)).collect();
        names.iter().for_each(|name| self.observe(name));
        let is_valid = |&atom: &usize| {
            !self.memory.atoms[atom].is_expired && self.scopes.sees(self.site.scope, self.memory.atoms[atom].scope)
        };
        let atom = match self.memory.by_text.get(&key).copied().filter(is_valid) {
            Some(known) => known,
            None => {
                let locations = self.locations(id, &names);
                // New statements go before this one, where a choice has not guarded the read, nor a call come before it.
                if self.is_lazy && all.name(id).is_none() || self.memory.is_just_touched(&locations) {
                    return None;
                }
                let is_primary = !matches!(all[id], Node::Binary(..) | Node::Unary(..) | Node::Cast(..));
                let atom = Atom {
                    text,
                    is_primary,
                    needs_cast,
                    scope: self.site.scope,
                    value: 0,
                    readers: Vec::new(),
                    is_expired: false,
                };
                self.memory.add(key, atom, locations, traits, &mut self.graph)
            }
        };
        self.atoms_read.push(atom);
        Some(Operand { value: self.memory.atoms[atom].value, cost: 0, is_derived: !self.counters.is_empty() })
    }

    /// All on which the value of an atom's text depends.
    fn locations(&mut self, id: Id, names: &[&str]) -> Vec<Location> {
        let (all, language) = (&self.unit.expressions, self.unit.language);
        let is_indirect = all.parts(id).any(|part| {
            matches!(all[part], Node::Index(..) | Node::Call(..) | Node::Field(..) | Node::Unary(Unary::Dereference, _))
        });
        let mut locations = Vec::from_iter(self.constant_element(id).map(Location::Element));
        let is_element = !locations.is_empty();
        for &name in names.iter().filter(|&&name| self.counters.iter().all(|counter| counter.0 != name)) {
            let variable = self.names.get(name).map(|&var| &self.variables[var]);
            let is_constant = variable.is_none()
                && (self.unit.inlines.contains_key(name)
                    || self.unit.constants.contains_key(name)
                    || self.unit.builtin_constant(name).is_some());
            let is_shared = variable.is_none_or(|variable| variable.storage == Storage::Shared)
                || self.facts.exposed.contains(name);
            let is_parameter = variable.is_some_and(|variable| variable.storage == Storage::Parameter);
            let is_mutable = match language {
                Language::Python => variable.is_none_or(|variable| !matches!(variable.ty.base, Base::Real(_))),
                Language::Matlab => all.parts(id).any(|part| matches!(all[part], Node::Field(..))),
                _ => is_indirect && language.is_c(),
            };
            locations.extend([Location::Name(name.into()), Location::Behind(self.facts.class(name).into())]);
            locations.extend((!is_element).then(|| Location::SomeElement(name.into())));
            if !is_constant
                && (is_shared || is_mutable || language.is_fortran() && is_parameter && self.unit.options.may_overlap)
            {
                locations.extend([Location::World, Location::Arrays]);
            }
        }
        locations
    }

    /// The text of an element of a plain array at constant indices, which no other such element overlaps.
    pub fn constant_element(&mut self, id: Id) -> Option<String> {
        let (all, mut part, mut indices) = (&self.unit.expressions, id, Vec::new());
        while let Node::Index(inner, subscripts) | Node::Call(inner, subscripts) = &all[part] {
            for &subscript in subscripts {
                indices.push(self.integer(subscript)?);
            }
            part = *inner;
        }
        let name = all.name(part).filter(|name| !self.facts.has_aliases(name))?;
        let is_plain = matches!(self.name(name), Found::Pure(ty) if matches!(&ty.shape, Shape::Array(firsts) if firsts.len() == indices.len() && (firsts.len() == 1 || self.unit.language.is_fortran())));
        is_plain.then(|| format!("{name}{indices:?}"))
    }

    /// The text of an atom on one line, with the values of counters for their names.
    fn spell(&mut self, id: Id) -> Option<String> {
        let (unit, all) = (self.unit, &self.unit.expressions);
        if all
            .name(id)
            .is_some_and(|name| self.arguments.last().is_some_and(|frame| frame.iter().any(|bound| bound.0 == name)))
        {
            return self.integer(id).filter(|&n| n >= 0).map(|n| n.to_string());
        } else if !self.counters.is_empty()
            && let Some(n) = self.integer(id)
        {
            return Some(if n < 0 { format!("({n})") } else { n.to_string() });
        }
        let (mut text, mut start, end) = (String::new(), all.span(id).start, all.span(id).end);
        let mut parts = all.children(id);
        parts.sort_by_key(|&part| all.span(part).start);
        for part in parts.into_iter().map(Some).chain([None]) {
            let gap = start..part.map_or(end, |part| all.span(part).start);
            for token in tokens(
                &unit.text.code,
                gap,
                if unit.language == Language::Matlab { Language::Python } else { unit.language },
            ) {
                text.extend(token.follows_space.then_some(' '));
                text.push_str(&unit.text.code[token.span]);
            }
            if let Some(part) = part {
                text += &deeper(|| self.spell(part))?;
                start = all.span(part).end;
            }
        }
        Some(text).filter(|text| !text.contains('\n') && (unit.language != Language::Matlab || !text.contains("...")))
    }

    /// Learns which atoms of Python nothing shows to be numbers. `s + t` may join strings, and `a / b` paths.
    pub fn doubt_numbers(&mut self) {
        let graph = &self.graph;
        let is_op = |value: usize, ops: &[Binary]| matches!(graph[value].op, Op::Binary(op) if ops.contains(&op));
        let proves = |node: &super::graph::Node| {
            let any = |holds: &dyn Fn(usize) -> bool| node.operands.iter().any(|&operand| holds(operand));
            match node.op {
                Op::Atom(_) => node.traits.is_float,
                Op::Call(callee) => !graph.callees[callee].keeps_type,
                Op::Negate | Op::Binary(Binary::Pow) => true,
                Op::Binary(Binary::Mul) => {
                    node.operands[0] == node.operands[1]
                        || any(&|x| graph[x].traits.is_constant && graph[x].traits.is_float)
                }
                Op::Binary(Binary::Add) => any(&|x| graph[x].traits.is_constant),
                Op::Binary(Binary::Sub | Binary::Div) => {
                    any(&|x| graph[x].traits.is_constant || is_op(x, &[Binary::Mul, Binary::Add]))
                }
                _ => false,
            }
        };
        let mut neighbours = vec![Vec::new(); graph.nodes.len()];
        for (value, node) in graph.nodes.iter().enumerate() {
            for &operand in node.operands.iter().filter(|&&operand| !graph[operand].traits.is_constant) {
                neighbours[value].push(operand);
                neighbours[operand].push(value);
            }
        }
        let is_used: Vec<bool> = neighbours.iter().map(|others| !others.is_empty()).collect();
        let mut is_number = vec![false; graph.nodes.len()];
        let mut pending: Vec<usize> = (0..graph.nodes.len()).filter(|&value| proves(&graph[value])).collect();
        while let Some(value) = pending.pop() {
            is_number[value] = true;
            pending.append(&mut neighbours[value]);
        }
        for atom in self.memory.atoms.iter().filter(|atom| !is_number[atom.value] && is_used[atom.value]) {
            self.facts.doubtful.insert(self.key_of(&atom.text));
        }
    }
}
