//! The calls that are understood in full, and their types.

use super::evidence::either;
use super::names::Argument;
use super::typing::{Typing, shape};
use crate::expression::{Id, Node};
use crate::library::{Builtin, Takes, is_listed};
use crate::syntax::Inline;
use crate::types::{Base, NumberType, Shape, Type};

/// Macros that nest deeper than this are not expanded.
const MACRO_DEPTH: usize = 8;
/// Nor are more than this many in one statement, since each level may multiply their number.
const MOST_EXPANSIONS: usize = 100_000;
/// These give an integer for integers.
pub(super) const KEEP_TYPE: &str =
    "abs sign min max minimum maximum fmin fmax floor ceil trunc round fmod mod pow square";

/// What is called.
pub(super) enum Callee<'a> {
    /// The caller declares that it has no side effects.
    Pure,
    Inline(&'a Inline),
    Builtin(Builtin),
}

impl<'a> Typing<'a> {
    pub fn callee(&self, callee: Id, arguments: &[Id]) -> Option<Callee<'a>> {
        let (unit, all) = (self.unit, &self.unit.expressions);
        let (path, root) = (all.path(callee)?, all.root(callee)?);
        if unit.options.pure.contains(&path) && !unit.open_macros.contains(&path) {
            Some(Callee::Pure)
        } else if self.names.variable(root).is_some() || self.names.argument(root).is_some() {
            None
        } else if let Some(inline) = unit.inline(&path, self.function.span.start) {
            let fits = inline.parameters.as_ref().is_some_and(|names| names.len() == arguments.len());
            if fits { Some(Callee::Inline(inline)) } else { None }
        } else {
            unit.builtin(self.function, &path, arguments).map(Callee::Builtin)
        }
    }

    /// Makes the parameters of a macro stand for these arguments, until its frame is popped.
    pub fn expand(&mut self, inline: &'a Inline, arguments: &[Id]) -> Option<()> {
        self.expansions += 1;
        if self.names.frames.len() == MACRO_DEPTH || self.expansions > MOST_EXPANSIONS {
            return None;
        }
        let pairs = inline.parameters.iter().flatten().zip(arguments);
        self.names.frames.push(pairs.map(|(name, &id)| Argument { name, id }).collect());
        Some(())
    }

    fn types_of(&mut self, arguments: &[Id]) -> Option<Vec<Type>> {
        arguments.iter().map(|&argument| self.type_of(argument)).collect()
    }

    pub fn call(&mut self, callee: Id, arguments: &[Id]) -> Option<Type> {
        if let Node::Field(owner, method) = &self.unit.expressions[callee]
            && is_listed(self.unit.rules.library.methods, method)
            && self.type_of(*owner) == Some(Type::floats())
        {
            return self.types_of(arguments).map(|_| Type::floats());
        }
        match self.callee(callee, arguments)? {
            Callee::Pure => {
                // An array or a pointer would let it read memory that no name in the call stands for.
                let types = self.types_of(arguments)?;
                let is_number = |ty: &Type| matches!(ty.shape, Shape::Scalar | Shape::Elementwise) && self.is_plain(ty);
                if types.iter().all(is_number) { self.pure_type(callee) } else { None }
            }
            Callee::Inline(inline) => self.inline(inline, arguments),
            Callee::Builtin(builtin) => self.builtin(builtin, arguments),
        }
    }

    /// The type of a pure function's value: the one that the file declares, and else the function's own precision.
    fn pure_type(&self, callee: Id) -> Option<Type> {
        let path = self.unit.expressions.path(callee)?;
        let variable = self.names.variable(&path).map(|variable| &variable.ty).filter(|ty| ty.base != Base::Unknown);
        match self.unit.returns.get(&path).or(variable) {
            _ if !self.semantics.is_typed => Some(self.declared_real()),
            Some(ty) if ty.is_number() => Some(ty.clone()),
            None if !self.unit.defined.contains(&path) => Some(self.declared_real()),
            _ => None,
        }
    }

    fn inline(&mut self, inline: &'a Inline, arguments: &[Id]) -> Option<Type> {
        let types = self.types_of(arguments)?;
        // A function converts its arguments and its value, so it is put in only where that changes nothing.
        if inline.ty.as_ref().is_some_and(|own| types.iter().any(|ty| ty != own)) {
            return None;
        }
        self.expand(inline, arguments)?;
        let ty = self.type_of(inline.body);
        self.names.frames.pop();
        ty.filter(|ty| ty.is_number() && inline.ty.as_ref().is_none_or(|own| own == ty))
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[Id]) -> Option<Type> {
        let all = &self.unit.expressions;
        match builtin {
            Builtin::Math { name, takes } => self.math(name, takes, arguments),
            Builtin::Conversion(base) => {
                let ty = self.type_of(arguments[0])?;
                let converts = ty.is_number() || !self.semantics.is_typed && all.name(arguments[0]).is_some();
                if converts { Some(base.into()) } else { None }
            }
            Builtin::Choice(places) => self.choice(places.map(|place| arguments[place])),
            Builtin::Collection { .. } => {
                let mut positional = arguments.iter().filter(|&&argument| !matches!(all[argument], Node::Keyword(..)));
                positional.try_for_each(|&argument| self.type_of(argument).map(drop))?;
                let mut named = arguments.iter().filter_map(|&argument| match all[argument] {
                    Node::Keyword(_, value) => Some(value),
                    _ => None,
                });
                if named.all(|value| all.is_literal(value) || all.path(value).is_some()) {
                    Some(Base::Other.into())
                } else {
                    None
                }
            }
            Builtin::Filled => {
                // A further argument that is no number may name another type.
                let types = self.types_of(arguments)?;
                let is_size = matches!(arguments, &[only] if !matches!(all[only], Node::Text))
                    || types.iter().all(Type::is_number);
                if is_size { Some(Type::floats()) } else { None }
            }
            Builtin::Presence => self.types_of(arguments).map(|_| Base::Truth.into()),
            Builtin::Inquiry(base) => self.types_of(arguments).map(|_| base.into()),
            Builtin::Piecewise => None,
        }
    }

    fn math(&mut self, name: &str, takes: Takes, arguments: &[Id]) -> Option<Type> {
        let types = self.types_of(arguments)?;
        let are_numbers = types.iter().all(|ty| ty.operand().is_some());
        let is_name = matches!(arguments, &[only] if self.unit.expressions.name(only).is_some());
        match takes {
            Takes::Anything if are_numbers || is_name => Some(Base::double().into()),
            Takes::AnyArrays if is_name && types[0].base == Base::Unknown => Some(Type::floats()),
            _ if !are_numbers && !self.semantics.has_overloading => Some(Type::default()),
            _ if !are_numbers => None,
            Takes::Converted(ty) => Some(Base::Real(ty).into()),
            Takes::Alike if self.semantics.is_typed => {
                if types.iter().all(|ty| *ty == types[0]) {
                    Some(types[0].clone())
                } else {
                    None
                }
            }
            Takes::Alike | Takes::Floats if is_listed(KEEP_TYPE, name) => {
                // Python's own `min` and `max` give one of their arguments, and no new array.
                let ty = types.iter().fold(types[0].clone(), |all, ty| either(&all, ty));
                if matches!(name, "min" | "max") && ty.shape != Shape::Scalar { None } else { Some(ty) }
            }
            Takes::Doubles | Takes::Promoted => {
                Some(self.promoted(&types, arguments, matches!(takes, Takes::Promoted))?.into())
            }
            Takes::Alike | Takes::Floats | Takes::AnyArrays | Takes::Anything => {
                Some(Type { base: Base::double(), shape: shape(&types) })
            }
        }
    }

    /// The type of a function of `math.h`. It is overloaded under `std::`, and elsewhere perhaps.
    fn promoted(&mut self, types: &[Type], arguments: &[Id], is_overloaded: bool) -> Option<Base> {
        let open = types.iter().map(|ty| &ty.base).find(|base| matches!(base, Base::Real(ty) if ty.bits().is_none()));
        if let Some(open) = open
            && self.regroups
            && types
                .iter()
                .zip(arguments)
                .all(|(ty, &argument)| ty.base == *open || self.unit.expressions.is_literal(argument))
        {
            return Some(open.clone());
        }
        let mut bases = types.iter().map(|ty| if ty.base.is_real() { ty.base.clone() } else { Base::double() });
        if !is_overloaded {
            return Some(if bases.all(|base| base == Base::double()) {
                Base::double()
            } else {
                Base::Real(NumberType::untracked())
            });
        }
        let first = bases.next()?;
        bases.try_fold(first, |widest, base| widest.common(&base))
    }

    /// The type of a value, even if unknown code runs to give it. `math.sin` gives a float whatever it is given.
    pub fn result_type(&mut self, id: Id) -> Type {
        let all = &self.unit.expressions;
        if let Some(ty) = self.type_of(id) {
            return ty;
        }
        let Node::Call(callee, arguments) = &all[all.ungrouped(id)] else { return Type::default() };
        match self.callee(*callee, arguments) {
            Some(Callee::Builtin(Builtin::Math { takes: Takes::Anything, .. })) => Base::double().into(),
            Some(Callee::Builtin(Builtin::Conversion(base))) => base.into(),
            Some(Callee::Builtin(Builtin::Math { takes: Takes::AnyArrays, .. }) | Callee::Pure) => Type::floats(),
            _ => Type::default(),
        }
    }
}
