//! Calls as terms: the library's functions, macros, and the user's own.

use dagopt::{Binary, Error, Math};

use super::Translator;
use super::expression::are_single;
use super::term::Term;
use crate::expression::Id;
use crate::library::{Builtin, Takes, is_listed};
use crate::say;
use crate::types::{Base, Shape, Type};

/// Macros that nest deeper than this are taken never to end.
const MACRO_DEPTH: usize = 32;
/// The functions that are one over another.
const RECIPROCALS: [(&str, Math); 6] = {
    use Math::*;
    [("sec", Cos), ("csc", Sin), ("cot", Tan), ("sech", Cosh), ("csch", Sinh), ("coth", Tanh)]
};

impl<'a> Translator<'a> {
    pub fn expand(&mut self, id: Id, arguments: Vec<(&'a str, Id)>, body: Id) -> Result<Term<'a>, Error> {
        self.step(&self.unit.expressions.span(id))?;
        if self.arguments.len() == MACRO_DEPTH {
            return Err(self.unreadable(id));
        }
        self.arguments.push(arguments);
        let term = self.term(body);
        self.arguments.pop();
        term
    }

    pub fn is_variable(&self, name: &str) -> bool {
        self.names.contains_key(name) || self.function.outer.contains_key(name)
    }

    pub fn builtin(&self, callee: Id, arguments: &[Id]) -> Option<Builtin> {
        let all = &self.unit.expressions;
        if self.is_variable(all.root(callee)?) {
            return None;
        }
        self.unit.builtin(self.function, &all.path(callee)?, arguments)
    }

    /// Whether round brackets after this select an element.
    fn is_array(&mut self, callee: Id, arguments: &[Id]) -> bool {
        let (unit, semantics) = (self.unit, self.semantics);
        let path = unit.expressions.path(callee).unwrap_or_default();
        if !semantics.calls_index && !semantics.is_typed {
            return false;
        }
        let is_function = unit.options.pure.contains(&path)
            || unit.defined.contains(&path)
            || self.builtin(callee, arguments).is_some();
        if semantics.calls_index && !self.is_variable(&path) && !is_function {
            // In bare statements nothing is declared, so constant subscripts tell an array from a function.
            let is_constant = |&argument: &Id| self.term(argument).is_ok_and(|term| term.is_integer);
            return unit.options.real.contains(&path) || !arguments.is_empty() && arguments.iter().all(is_constant);
        }
        self.place(callee)
            .is_ok_and(|place| place.ty.shape != Shape::Scalar || !semantics.is_typed && self.is_variable(&path))
    }

    pub fn call(&mut self, id: Id, callee: Id, arguments: &[Id]) -> Result<Term<'a>, Error> {
        let unit = self.unit;
        if self.is_array(callee, arguments) {
            return self.read(id);
        }
        let path = unit.expressions.path(callee).ok_or_else(|| self.unreadable(id))?;
        let inline = unit.inline(&path, unit.expressions.span(id).start).filter(|_| !self.is_variable(&path));
        if let Some(inline) =
            inline.filter(|inline| inline.parameters.as_ref().is_some_and(|names| names.len() == arguments.len()))
        {
            let names: Vec<&str> = inline.parameters.iter().flatten().map(String::as_str).collect();
            if inline.ty.is_some() {
                // A function converts integers, computes each argument once, and does not see its caller's variables.
                let all = &unit.expressions;
                let mut free =
                    all.parts(inline.body).filter_map(|part| all.name(part)).filter(|name| !names.contains(name));
                let is_hidden = free.any(|name| self.names.contains_key(name));
                if is_hidden
                    || arguments
                        .iter()
                        .any(|&argument| self.term(argument).is_ok_and(|term| term.is_integer || term.calls()))
                {
                    return Err(self.unreadable(id));
                }
            }
            let term = self.expand(id, names.into_iter().zip(arguments.iter().copied()).collect(), inline.body)?;
            return Ok(if inline.ty.is_some() { term.typed(false) } else { term });
        }
        match self.builtin(callee, arguments) {
            Some(Builtin::Math { name, takes }) => {
                let terms = self.terms_of(arguments)?;
                let is_single = match &takes {
                    Takes::Converted(ty) => self.is_narrower(&Base::Real(ty.clone())),
                    Takes::Doubles => false,
                    _ => are_single(&terms),
                };
                if is_single {
                    return Err(unit.error(id, say::rounds_to_single()));
                }
                // In C, `abs` drops the fraction first.
                if path == "abs"
                    && self.semantics.has_pointers
                    && !self.semantics.has_overloading
                    && !terms[0].is_integer
                {
                    return Err(self.unreadable(id));
                }
                Ok(self.math(name, &takes, &terms).unwrap_or_else(|| {
                    let name = self.callee_name(&path);
                    self.pure.insert(name.clone());
                    self.terms.call(name, &terms)
                }))
            }
            Some(Builtin::Conversion(base)) => self.converted(id, &base.into(), arguments[0]),
            Some(Builtin::Choice(places)) => self.choice(places.map(|place| arguments[place])),
            Some(Builtin::Piecewise) => self.piecewise(arguments),
            Some(_) => Err(self.unreadable(id)),
            None if unit.macros.contains(&path) || is_listed(unit.rules.library.unreal, &path) => {
                Err(self.unreadable(id))
            }
            None => {
                let (terms, name) = (self.terms_of(arguments)?, self.callee_name(&path));
                if self.semantics.is_exact {
                    self.pure.insert(name.clone());
                } else if self.values.len() > 1 && ![&path, &name].iter().any(|own| unit.options.pure.contains(own)) {
                    // Both arms of a branch are computed.
                    return Err(unit.error(id, say::call_under_condition(path)));
                }
                Ok(self.terms.call(name, &terms))
            }
        }
    }

    fn terms_of(&mut self, arguments: &[Id]) -> Result<Vec<Term<'a>>, Error> {
        arguments.iter().map(|&argument| self.term(argument)).collect()
    }

    /// Once it is written as three-address code, a user's `gamma` or `keep` would be read as dagopt's.
    fn callee_name(&self, path: &str) -> String {
        let name = self.plain(path).replace(['.', '<', '>', ' ', ','], "_");
        if dagopt_notation::is_built_in(&name) { name + "_call" } else { name }
    }

    fn piecewise(&mut self, arguments: &[Id]) -> Result<Term<'a>, Error> {
        let all = &self.unit.expressions;
        let mut term = arguments.get(1).map_or(Ok(self.terms.integer(0)), |&value| self.term(value))?;
        for piece in self.items(arguments[0]).ok_or_else(|| self.unreadable(arguments[0]))?.into_iter().rev() {
            let [value, condition] = all.children(piece)[..] else { return Err(self.unreadable(piece)) };
            term = self.term(condition)?.choose(self.term(value)?, term);
        }
        Ok(term)
    }

    /// `None` for a function that dagopt does not look into.
    fn math(&mut self, name: &str, takes: &Takes, terms: &[Term<'a>]) -> Option<Term<'a>> {
        let keeps_integers = matches!(takes, Takes::Alike | Takes::Floats) && terms.iter().all(|term| term.is_integer);
        let term = match (name, terms) {
            ("pow", &[a, b]) => return Some(a.infix(Binary::Pow, b).typed(false)),
            ("fmod", &[a, b]) => a.infix(Binary::Rem, b),
            ("mod", &[a, b]) => self.modulo(a, b),
            ("trunc", &[x]) => self.truncated(x),
            ("square", &[x]) => x.with(Binary::Pow, 2),
            ("double", &[x]) => x,
            ("copysign", &[size, sign]) => {
                let size = self.saved(size.of(Math::Abs));
                // No comparison tells the two zeros apart, but the angle of a point on the negative axis does.
                let side =
                    if sign.is_integer { sign } else { self.terms.math(Math::Atan2, &[sign, self.terms.integer(-1)]) };
                side.with(Binary::Lt, 0).choose(size.negated(), size)
            }
            ("log_to_base", &[x, base]) | ("log_base_first", &[base, x]) => {
                x.of(Math::Log).infix(Binary::Div, base.of(Math::Log))
            }
            ("angle", &[x, y]) => self.terms.math(Math::Atan2, &[y, x]),
            (_, &[x]) if let Some(&(_, function)) = RECIPROCALS.iter().find(|(own, _)| *own == name) => {
                self.terms.integer(1).infix(Binary::Div, x.of(function))
            }
            ("min" | "max", &[first, ref rest @ ..]) => {
                let function = Math::named(name)?;
                rest.iter().fold(first, |extreme, &term| self.terms.math(function, &[extreme, term]))
            }
            _ => self.terms.math(Math::named(name)?, terms),
        };
        Some(term.typed(keeps_integers && is_listed("abs min max minimum maximum fmod mod copysign square", name)))
    }

    pub fn converted(&mut self, id: Id, ty: &Type, inner: Id) -> Result<Term<'a>, Error> {
        let term = self.term(inner)?;
        // In bare statements of C, a cast is the only sign of a float.
        let is_bare = self.semantics.has_block_scopes && self.function.variables.is_empty();
        match ty.scalar() {
            Some(Base::Real(real))
                if real.bits() == Some(32) && (self.is_double || is_bare) && !term.is_integer && !term.is_single =>
            {
                Err(self.unit.error(id, say::rounds_to_single()))
            }
            Some(Base::Real(_)) => Ok(term.typed(false).single(self.is_narrower(&ty.base))),
            Some(Base::Integer(integer)) if integer.is_unsigned() => Err(self.unit.error(id, say::unsigned())),
            Some(Base::Integer(integer)) if !self.may_narrow(integer, term) => Ok(self.truncated(term)),
            _ => Err(self.unreadable(id)),
        }
    }
}
