//! Makes atoms of the expressions that are understood, but are no arithmetic of the function's type.

use super::evaluate::Operand;
use super::graph::{Op, Traits};
use super::memory::{Atom, Location};
use super::price::Price;
use super::reading::Reading;
use crate::deeper;
use crate::expression::{Id, Node, lex};
use crate::types::{Base, Shape, Type};

/// A variable that holds a value which has been computed.
#[derive(Clone, Copy)]
pub(super) struct Holder {
    atom: usize,
    /// The number of the statement that assigned it.
    statement: usize,
}

fn traits(ty: &Type, is_delicate: bool) -> Traits {
    let is_float = matches!(&ty.base, Base::Real(real) if !real.may_be_whole);
    Traits { is_constant: false, is_float, is_scalar: ty.shape == Shape::Scalar, is_delicate }
}

impl Reading<'_> {
    /// The same for all spellings of one atom.
    fn key_of(&self, text: &str) -> String {
        // In MATLAB `[a -b]` is not `[a - b]`.
        if text.contains(['"', '\'']) || text.contains('[') && !self.typing.semantics.is_typed {
            return text.into();
        }
        let tokens = lex::tokens(text, 0..text.len(), &self.unit.rules.lexicon);
        self.unit.key(&tokens.into_iter().map(|token| &text[token.span]).collect::<Vec<_>>().join(" "))
    }

    /// In the new text, whether an expression was an atom of the old one.
    pub fn was_atom(&mut self, id: Id) -> bool {
        let key = if self.expected.is_some() { self.spell(id).map(|text| self.key_of(&text)) } else { None };
        key.zip(self.expected.as_ref()).is_some_and(|(key, expected)| expected.atoms.contains(&key))
    }

    fn is_valid(&self, atom: usize) -> bool {
        !self.memory.atoms[atom].is_expired && self.scopes.sees(self.site.scope, self.memory.atoms[atom].scope)
    }

    /// `None` if its text cannot be evaluated before the statement in hand.
    pub fn atom(&mut self, id: Id) -> Option<Operand> {
        let all = &self.unit.expressions;
        let (ty, text) = (self.typing.type_of(id)?, self.spell(id)?);
        let (key, locations) = (self.key_of(&text), self.locations(id));
        // In `double a = 1, b = a*a;` new statements would come before the declaration of `a`.
        if self.memory.is_just_touched(&locations) {
            return None;
        }
        let price = Price::of_text(self.unit, self.function, id);
        let atom = match self.memory.by_text.get(&key).copied().filter(|&atom| self.is_valid(atom)) {
            Some(known) => known,
            // A choice may guard the read.
            None if self.formula.is_lazy && self.expected.is_none() && (all.name(id).is_none() || self.is_strict()) => {
                return None;
            }
            None => {
                let is_delicate = all.root(id).is_some_and(|name| self.is_delicate_constant(name));
                let is_primary =
                    !matches!(all[id], Node::Binary(..) | Node::Unary(..) | Node::Cast(..) | Node::Choice(_));
                let is_narrower =
                    self.typing.operand(&ty).and_then(|base| base.common(&self.domain)).as_ref() == Some(&self.domain);
                let atom = Atom {
                    is_primary,
                    needs_cast: ty.base != self.domain,
                    is_narrower,
                    price,
                    ..self.plain_atom(text)
                };
                // A compiler folds a formula of named constants, and some places need one.
                let variable = all.name(id).and_then(|name| self.typing.names.variable(name));
                let is_constant =
                    self.typing.semantics.is_typed && variable.is_some_and(|variable| variable.constant.is_some());
                self.memory.add(
                    key,
                    atom,
                    locations,
                    Traits { is_constant, ..traits(&ty, is_delicate) },
                    &mut self.graph,
                )
            }
        };
        self.leave(id);
        self.formula.atoms_read.push(atom);
        let is_derived = !self.typing.names.counters.is_empty();
        Some(self.held(Operand { value: self.memory.atoms[atom].value, price, is_derived }))
    }

    fn plain_atom(&self, text: String) -> Atom {
        let (price, scope, readers) = (Price::default(), self.site.scope, Vec::new());
        Atom {
            text,
            is_primary: true,
            needs_cast: false,
            is_narrower: false,
            price,
            scope,
            value: 0,
            readers,
            is_expired: false,
        }
    }

    /// Lets later formulas read a variable in place of the value that it has just been given.
    /// `target` is the expression that names it, if there is one.
    pub fn offer(&mut self, name: &str, target: Option<Id>, operand: Operand) {
        if self.expected.is_some() || self.graph[operand.value].traits.is_constant {
            return;
        }
        let own = self.graph[operand.value].traits;
        let mut locations = self.locations_of_name(name, target);
        locations.push(Location::SomeElement(name.into()));
        let statement = self.memory.statement;
        let atom = self.memory.add(self.key_of(name), self.plain_atom(name.into()), locations, own, &mut self.graph);
        match self.graph[operand.value].op {
            // It has become a copy, and so what is computed from it may be known too.
            Op::Atom(other) if operand.is_derived => {
                self.formula.holders.insert(self.memory.atoms[atom].value, Holder { atom: other, statement })
            }
            _ => self.formula.holders.insert(operand.value, Holder { atom, statement }),
        };
    }

    /// The variable that holds this value, if one does.
    pub fn held(&mut self, operand: Operand) -> Operand {
        let Some(&Holder { atom, statement }) = self.formula.holders.get(&operand.value) else { return operand };
        if !self.is_valid(atom) || statement == self.memory.statement {
            return operand;
        }
        Operand { value: self.memory.atoms[atom].value, is_derived: true, ..operand }
    }

    /// The text of an atom on one line, with the values of counters for their names.
    fn spell(&mut self, id: Id) -> Option<String> {
        let (unit, all) = (self.unit, &self.unit.expressions);
        let is_argument = all.name(id).is_some_and(|name| self.typing.names.argument(name).is_some());
        if is_argument || !self.typing.names.counters.is_empty() && !matches!(all[id], Node::Number) {
            match self.typing.integer(id) {
                Some(n) => return Some(if n < 0 { format!("({n})") } else { n.to_string() }),
                None if is_argument => return None,
                None => {}
            }
        }
        // The text has `?` for each byte that is not UTF-8.
        if let Node::Text | Node::Number | Node::Name(_) = all[id] {
            return Some(unit.source(id).to_owned()).filter(|text| !text.contains(['?', '\n']));
        }
        let (mut text, mut start) = (String::new(), all.span(id).start);
        let mut parts = all.children(id);
        parts.sort_by_key(|&part| all.span(part).start);
        for part in parts.into_iter().map(Some).chain([None]) {
            let end = part.map_or(all.span(id).end, |part| all.span(part).start);
            // In `a < b < c` two comparisons share a part.
            let gap = unit.text.code.get(start..end)?;
            if gap.contains(['\n', '#', '\\'])
                || gap.contains("/*")
                || gap.contains('%') && !self.typing.semantics.has_integers
            {
                return None;
            }
            text += gap;
            if let Some(part) = part {
                text += &deeper(|| self.spell(part))?;
                start = all.span(part).end;
            }
        }
        Some(text)
    }
}
