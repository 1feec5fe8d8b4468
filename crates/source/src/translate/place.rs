//! Variables, elements and fields as places of the block.

use super::Translator;
use super::term::Term;
use crate::expression::{Id, Node, Operator, Unary};
use crate::syntax::{Storage, Variable};
use crate::types::{Base, Shape, Type};
use crate::{deeper, say};
use dagopt::{Binary, Error};

/// A variable or an element.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub name: String,
    pub indices: Vec<Term<'a>>,
    pub ty: Type,
    pub is_result: bool,
    /// Whether it is an array that only its function sees. Each element is then a variable of its own.
    pub is_local: bool,
}

impl<'a> Place<'a> {
    /// The same place, if its indices are constants.
    pub fn fixed(&self) -> Option<dagopt_core::Place> {
        let indices = self.indices.iter().map(|index| index.constant).collect::<Option<_>>()?;
        Some(dagopt_core::Place { name: self.name.clone(), indices })
    }

    /// Goes on to an element. That of a local array must have a constant index.
    pub fn index(&mut self, index: Term<'a>) {
        match index.constant {
            Some(n) if self.is_local => self.name += &format!("_{n}"),
            _ => self.indices.push(index),
        }
    }
}

impl<'a> Translator<'a> {
    pub fn declared_variable(&self, name: &str) -> Option<&Variable> {
        self.names.get(name).map(|own| &own.variable).or(self.function.outer.get(name))
    }

    pub fn variable(&self, name: &str) -> Place<'a> {
        let declared = self.names.get(name);
        let variable = self.declared_variable(name);
        // Without declarations, a variable is what its uses make it.
        let ty = variable.filter(|_| self.semantics.is_typed).map(|variable| variable.ty.clone()).unwrap_or_default();
        let is_local = !self.function.span.is_empty()
            && ty.shape != Shape::Scalar
            && declared.is_some_and(|own| {
                own.variable.storage == Storage::Local && !std::ptr::eq(self.function, &self.unit.script)
            });
        Place {
            name: declared.map_or_else(|| self.plain(name), |own| own.name.clone()),
            indices: declared.map_or(Vec::new(), |own| own.indices.clone()),
            ty,
            is_result: self.is_result(name),
            is_local,
        }
    }

    pub fn place(&mut self, id: Id) -> Result<Place<'a>, Error> {
        let (all, semantics) = (&self.unit.expressions, self.semantics);
        Ok(match &all[id] {
            Node::Name(name)
                if self.unit.macros.contains(name)
                    || self.arguments.last().is_some_and(|frame| frame.iter().any(|bound| bound.0 == name)) =>
            {
                return Err(self.unreadable(id));
            }
            Node::Name(name) => self.variable(name),
            Node::Group(inner) => self.place(*inner)?,
            Node::Unary(Unary::Dereference, pointer) => {
                let mut place = self.place(*pointer)?;
                if place.is_local {
                    return Err(self.unreadable(id));
                }
                let is_indexed = self.unit.text.code[self.function.span.clone()]
                    .contains(&format!("{}[", self.unit.source(*pointer)));
                if is_indexed {
                    place.indices.push(self.terms.integer(0));
                }
                Place { ty: place.ty.element(1).unwrap_or_default(), is_result: true, is_local: false, ..place }
            }
            Node::Field(owner, field) => {
                let owner = self.place(*owner)?;

                let is_result = owner.is_result || owner.ty.shape != Shape::Scalar || semantics.shares_values;
                let name = format!("{}_{}", owner.name, self.plain(field));
                if self.is_variable(&name) || self.taken.contains(&name) {
                    return Err(self.unit.error(id, say::name_taken(name)));
                }
                Place { name, ty: self.unit.field(&owner.ty, field), is_result, is_local: false, ..owner }
            }
            Node::Index(array, subscripts) | Node::Call(array, subscripts) => {
                let mut place = deeper(|| self.place(*array))?;
                // `xyz[..., 0]` is one coordinate of every point.
                let subscripts: Vec<Id> = subscripts
                    .iter()
                    .copied()
                    .filter(|&subscript| {
                        !matches!(self.unit.source(subscript), "..." | ":")
                            || subscripts.len() == 1
                            || !semantics.shares_values
                    })
                    .collect();
                for (dimension, &subscript) in subscripts.iter().enumerate() {
                    let first = if let Shape::Array(firsts) = &place.ty.shape {
                        firsts.get(dimension).copied().flatten()
                    } else {
                        Some(semantics.first_index)
                    };
                    let (index, first) = (self.term(subscript)?, first.ok_or_else(|| self.unreadable(id))?);
                    self.has_shifted_indices |= first != 0;
                    let index = if first == 0 {
                        index
                    } else {
                        self.binary(id, Operator::Plain(Binary::Sub), index, self.terms.integer(first))?
                    };
                    match index.constant {
                        Some(..0) => {
                            return Err(self.unit.error(subscript, say::index_before_first()));
                        }
                        None if place.is_local => {
                            return Err(self.unit.error(subscript, say::local_index_computed()));
                        }
                        _ => place.index(index),
                    }
                }
                if place.is_local && self.taken.contains(&place.name) {
                    return Err(self.unit.error(id, say::name_taken(place.name)));
                }
                let ty = match place.ty.element(subscripts.len()) {
                    Some(ty) => ty,
                    // A variable that is declared as one number is a function here.
                    None if place.ty.is_number() || place.ty.base == Base::Other => return Err(self.unreadable(id)),
                    None => Type::default(),
                };
                Place { ty, ..place }
            }
            _ => return Err(self.unreadable(id)),
        })
    }

    pub fn read(&mut self, id: Id) -> Result<Term<'a>, Error> {
        let place = self.place(id)?;
        self.note_use(&place, id)?;
        self.note_access(id, false);
        // What a branch assigns is stored only when its arms are joined.
        if place.fixed().is_none() && self.values.iter().flatten().any(|known| known.place.name == place.name) {
            return Err(self.unit.error(id, say::computed_load_under_condition()));
        }
        match place.ty.scalar() {
            Some(Base::Integer(ty)) if ty.is_unsigned() && self.current(&place, true).constant.is_none() => {
                Err(self.unit.error(id, say::unsigned()))
            }
            Some(Base::Integer(ty)) if ty.is_unsigned() => {
                self.has_unsigned = true;
                Ok(self.current(&place, true))
            }
            Some(Base::Integer(_) | Base::Truth) => Ok(self.current(&place, true)),
            Some(base @ (Base::Real(_) | Base::Unknown)) => {
                Ok(self.current(&place, false).single(self.is_narrower(base)))
            }
            Some(Base::Record(_)) if self.semantics.has_block_scopes => {
                Err(self.unreadable(id).with_help(say::declare_real()))
            }
            _ => Err(self.unreadable(id)),
        }
    }

    /// In a block, the name of an array stands for its address, and not for its elements.
    pub fn note_use(&mut self, place: &Place, at: Id) -> Result<(), Error> {
        let is_array = !place.indices.is_empty();
        if *self.is_array.entry(place.name.clone()).or_insert(is_array) != is_array {
            return Err(self.unit.error(at, say::array_as_number(&place.name)));
        }
        Ok(())
    }
}
