//! Expressions as terms, each operator with the meaning that its language gives it.

use dagopt::{Binary, Error, Math};

use super::Translator;
use super::term::Term;
use crate::expression::literal::{self, Literal};
use crate::expression::{Id, Node, Operator, Unary, fold, is_comparison};
use crate::syntax::Storage;
use crate::types::{Base, Shape, Type};
use crate::{Language, deeper, say};

/// Macros that nest deeper than this are taken never to end.
const MACRO_DEPTH: usize = 32;
/// The functions that are one over another.
const RECIPROCALS: [(&str, Math); 6] = {
    use Math::*;
    [("sec", Cos), ("csc", Sin), ("cot", Tan), ("sech", Cosh), ("csch", Sinh), ("coth", Tanh)]
};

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
    pub fn unreadable(&self, id: Id) -> Error {
        self.unit.error(id, say::no_real_formula())
    }

    /// A term that can be written twice without being computed twice.
    fn repeatable(&mut self, term: Term<'a>) -> Term<'a> {
        if term.is_repeatable() { term } else { self.saved(term) }
    }

    /// The integer part, as a conversion gives it.
    pub fn truncated(&mut self, term: Term<'a>) -> Term<'a> {
        if term.is_integer {
            return term;
        }
        let x = self.repeatable(term);
        x.infix(Binary::Sub, x.with(Binary::Rem, 1)).typed(true)
    }

    /// The remainder with the sign of the divisor.
    fn modulo(&mut self, a: Term<'a>, b: Term<'a>) -> Term<'a> {
        let (a, b) = (self.repeatable(a), self.repeatable(b));
        let is_exact = self.unit.language == Language::Python || self.unit.language.is_fortran();
        if is_exact && !b.is_integer {
            // In doubles `1 % 0.1` is nearly 0.1, though `1 / 0.1` is 10.
            let rest = self.saved(a.infix(Binary::Rem, b).typed(false));
            let is_opposite = rest.infix(Binary::Mul, b.of(Math::Sign)).with(Binary::Lt, 0);
            return is_opposite.choose(rest.infix(Binary::Add, b), rest).typed(false);
        }
        a.infix(Binary::Sub, b.infix(Binary::Mul, a.infix(Binary::Div, b).of(Math::Floor)))
            .typed(a.is_integer && b.is_integer)
    }

    pub fn variable(&self, name: &str) -> Place<'a> {
        let declared = self.names.get(name);
        let ty = declared.map(|own| &own.variable.ty).or(self.function.outer.get(name)).cloned().unwrap_or_default();
        let is_local = !self.function.span.is_empty()
            && self.unit.language.is_typed()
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
        let (all, language) = (&self.unit.expressions, self.unit.language);
        Ok(match &all[id] {
            Node::Name(name) => self.variable(name),
            Node::Group(inner) => self.place(*inner)?,
            Node::Unary(Unary::Dereference, pointer) => {
                let mut place = self.place(*pointer)?;
                let is_indexed = self.unit.text.code[self.function.span.clone()]
                    .contains(&format!("{}[", self.unit.source(*pointer)));
                if is_indexed {
                    place.indices.push(self.terms.integer(0));
                }
                Place { ty: place.ty.element(1), is_result: true, is_local: false, ..place }
            }
            Node::Field(owner, field) => {
                let owner = self.place(*owner)?;

                let is_result = owner.is_result || owner.ty.shape != Shape::Scalar || language == Language::Python;
                let name = format!("{}_{}", owner.name, self.plain(field));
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
                            || language.is_fortran()
                    })
                    .collect();
                for (dimension, &subscript) in subscripts.iter().enumerate() {
                    let first = if let Shape::Array(firsts) = &place.ty.shape {
                        firsts.get(dimension).copied().flatten()
                    } else {
                        Some(language.first_index())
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
                Place { ty: place.ty.element(subscripts.len()), ..place }
            }
            _ => return Err(self.unreadable(id)),
        })
    }

    fn read(&mut self, id: Id) -> Result<Term<'a>, Error> {
        let place = self.place(id)?;
        match place.ty.scalar() {
            Some(Base::Unsigned) if self.current(&place, true).constant.is_none() => {
                Err(self.unit.error(id, say::unsigned()))
            }
            Some(base @ (Base::Real(_) | Base::Unknown | Base::Integer | Base::Unsigned)) => {
                Ok(self.current(&place, *base == Base::Integer))
            }
            Some(Base::Record(_)) if self.unit.language.is_c() => {
                Err(self.unreadable(id).with_help(say::declare_real()))
            }
            _ => Err(self.unreadable(id)),
        }
    }

    /// A test for an optional argument holds.
    pub fn condition(&mut self, id: Id) -> Result<Term<'a>, Error> {
        let all = &self.unit.expressions;
        let id = all.ungrouped(id);
        let is_null = |id: Id| matches!(all.name(id), Some("NULL" | "nullptr" | "None"));
        let holds = match &all[id] {
            Node::Binary(Operator::Plain(op @ (Binary::Ne | Binary::Eq)), _, null) if is_null(*null) => {
                *op == Binary::Ne
            }
            Node::Binary(Operator::Plain(Binary::Gt | Binary::Ge), count, _) if all.name(*count) == Some("nargout") => {
                true
            }
            Node::Call(callee, _) if all.name(*callee) == Some("present") => true,
            Node::Name(_) | Node::Index(..) | Node::Field(..)
                if self.unit.language.is_c() && self.place(id).is_ok_and(|place| place.ty.shape != Shape::Scalar) =>
            {
                true
            }
            Node::Name(_) | Node::Call(..)
                if self.unit.language.is_fortran()
                    && self.place(id).is_ok_and(|place| place.ty.scalar() == Some(&Base::Other)) =>
            {
                let place = self.place(id)?;
                return Ok(self.terms.read(&place.name, &place.indices).typed(true));
            }
            _ => return self.term(id),
        };
        self.has_optionals = true;
        Ok(self.terms.integer(holds.into()))
    }

    pub fn term(&mut self, id: Id) -> Result<Term<'a>, Error> {
        deeper(|| self.translated(id))
    }

    fn translated(&mut self, id: Id) -> Result<Term<'a>, Error> {
        let (unit, all, language) = (self.unit, &self.unit.expressions, self.unit.language);
        Ok(match &all[id] {
            Node::Number => match literal::read(unit.source(id), language).ok_or_else(|| self.unreadable(id))? {
                Literal::Integer(n) => self.terms.integer(n),
                Literal::Real { digits, .. } => {
                    let value = dagopt_core::literal::exact(&digits).map_err(|cause| unit.error(id, cause))?;
                    self.terms.number(value.into())
                }
            },
            Node::Name(name) => self.name(id, name)?,
            Node::Field(..) if let Some(value) = all.path(id).and_then(|path| unit.builtin_constant(&path)) => {
                self.terms.constant(value)
            }
            Node::Index(..) | Node::Field(..) | Node::Unary(Unary::Dereference, _) => self.read(id)?,
            Node::Group(inner) | Node::Unary(Unary::Plus, inner) => self.term(*inner)?,
            Node::Unary(Unary::Minus, inner) => self.term(*inner)?.negated(),
            Node::Unary(Unary::Not, inner) => {
                let test = self.condition(*inner)?;
                test.constant
                    .map_or_else(|| test.with(Binary::Eq, 0).typed(true), |n| self.terms.integer((n == 0).into()))
            }
            Node::Unary(Unary::Step(_), _) | Node::Assign(..) => {
                return Err(unit.error(id, say::formula_assigns()).with_help(say::increment_as_statement()));
            }
            Node::Binary(op @ (Operator::And | Operator::Or), a, b) => {
                let (a, b) = (self.condition(*a)?, self.condition(*b)?);
                match (language, op) {
                    // Python gives one of the operands, and not 1 or 0.
                    (Language::Python, _) => {
                        let a = self.repeatable(a);
                        if *op == Operator::And { a.choose(b, a) } else { a.choose(a, b) }
                    }
                    _ if a.constant.is_some() && b.constant.is_some() => {
                        let [a, b] = [a, b].map(|side| side.constant != Some(0));
                        self.terms.integer(if *op == Operator::And { a && b } else { a || b }.into())
                    }
                    _ => a.logic(*op == Operator::And, b).typed(true),
                }
            }
            Node::Binary(Operator::Plain(Binary::Pow), base, exponent)
                if language == Language::Mathematica && all.name(*base) == Some("E") =>
            {
                self.term(*exponent)?.of(Math::Exp)
            }
            Node::Binary(op, a, b) => {
                let terms = [self.term(*a)?, self.term(*b)?];
                for (slot, operand) in [*a, *b].into_iter().enumerate() {
                    // Integers and Mathematica's numbers are not rounded.
                    if let Operator::Plain(op) | Operator::Matrix(op) = *op
                        && all.orders_rounding(op, slot, operand)
                        && !terms[slot].is_integer
                        && language != Language::Mathematica
                    {
                        terms[slot].mark_grouped();
                    }
                }
                self.binary(id, *op, terms[0], terms[1])?
            }
            Node::Choice([condition, a, b]) => self.choice(*condition, *a, *b)?,
            Node::Cast(ty, inner) => self.converted(id, &unit.c_type(ty), *inner)?,
            Node::Call(callee, arguments) => self.call(id, *callee, arguments)?,
            _ => return Err(self.unreadable(id)),
        })
    }

    fn choice(&mut self, condition: Id, a: Id, b: Id) -> Result<Term<'a>, Error> {
        let test = self.condition(condition)?;
        let (a, b) = (self.term(a)?, self.term(b)?);
        let is_integer = a.is_integer && b.is_integer;
        Ok(match test.constant {
            Some(n) => if n == 0 { b } else { a }.typed(is_integer),
            None => test.choose(a, b),
        })
    }

    fn converted(&mut self, id: Id, ty: &Type, inner: Id) -> Result<Term<'a>, Error> {
        let term = self.term(inner)?;
        match ty.scalar() {
            Some(Base::Real(_)) => Ok(term.typed(false)),
            Some(Base::Integer) => Ok(self.truncated(term)),
            _ => Err(self.unreadable(id)),
        }
    }

    fn name(&mut self, id: Id, name: &str) -> Result<Term<'a>, Error> {
        let (unit, language) = (self.unit, self.unit.language);
        if let Some(&(_, argument)) = self.arguments.last().and_then(|frame| frame.iter().find(|bound| bound.0 == name))
        {
            let frame = self.arguments.pop();
            let term = self.term(argument);
            self.arguments.extend(frame);
            return term;
        }
        let place = self.variable(name);
        let is_assigned =
            self.names.contains_key(name) || self.assigned.contains(&place.name) && matches!(name, "pi" | "eps" | "e");
        if let Some(&value) = unit.constants.get(name)
            && place.ty.shape == Shape::Scalar
        {
            let term = self.expand(id, Vec::new(), value)?;
            Ok(if place.ty.base == Base::Integer { self.truncated(term) } else { term.typed(false) })
        } else if let Some(inline) = unit.inlines.get(name).filter(|inline| inline.parameters.is_none()) {
            self.expand(id, Vec::new(), inline.body)
        } else if !is_assigned && let Some(value) = unit.builtin_constant(name) {
            Ok(self.terms.constant(value))
        } else if matches!(name, "True" | "False") && !language.is_typed()
            || matches!(name, "true" | "false") && language != Language::Python
        {
            Ok(self.terms.integer(name.eq_ignore_ascii_case("true").into()))
        } else if unit.macros.contains(name) || language == Language::Mathematica && matches!(name, "I" | "Infinity") {
            Err(self.unreadable(id))
        } else {
            self.read(id)
        }
    }

    pub fn binary(&mut self, id: Id, op: Operator, a: Term<'a>, b: Term<'a>) -> Result<Term<'a>, Error> {
        let language = self.unit.language;
        let are_integers = a.is_integer && b.is_integer;
        let op = match op {
            Operator::Plain(op) | Operator::Matrix(op) => op,
            Operator::FloorDivision if b.is_integer => {
                return Ok(a.infix(Binary::Div, b).of(Math::Floor).typed(are_integers));
            }
            Operator::FloorDivision => {
                // The quotient goes with the remainder, and is nearly whole before it is rounded.
                let (a, b) = (self.repeatable(a), self.repeatable(b));
                let quotient = a.infix(Binary::Sub, self.modulo(a, b)).infix(Binary::Div, b);
                let half = self.terms.number(0.5.into());
                return Ok(quotient.infix(Binary::Add, half).of(Math::Floor).typed(false));
            }
            _ => return Err(self.unreadable(id)),
        };
        if let Some(n) = a.constant.zip(b.constant).and_then(|(a, b)| fold(op, a, b, language)) {
            return Ok(self.terms.integer(n));
        }
        Ok(match op {
            Binary::Div if are_integers && language.is_typed() => {
                let (a, b) = (self.repeatable(a), self.repeatable(b));
                a.infix(Binary::Sub, a.infix(Binary::Rem, b)).infix(Binary::Div, b)
            }
            Binary::Pow if are_integers && language.is_typed() && b.constant.is_none_or(|n| n < 0) => {
                self.truncated(a.infix(Binary::Pow, b).typed(false))
            }
            Binary::Div => a.infix(Binary::Div, b).typed(false),
            Binary::Rem if language == Language::Python => self.modulo(a, b),
            Binary::And | Binary::Or if language == Language::Matlab => a.logic(op == Binary::And, b),
            Binary::And | Binary::Or | Binary::Xor | Binary::Shl | Binary::Shr => a.infix(op, b).typed(true),
            _ => a.infix(op, b).typed(are_integers || is_comparison(op)),
        })
    }

    fn expand(&mut self, id: Id, arguments: Vec<(&'a str, Id)>, body: Id) -> Result<Term<'a>, Error> {
        if self.arguments.len() == MACRO_DEPTH {
            return Err(self.unreadable(id));
        }
        self.arguments.push(arguments);
        let term = self.term(body);
        self.arguments.pop();
        term
    }

    fn call(&mut self, id: Id, callee: Id, arguments: &[Id]) -> Result<Term<'a>, Error> {
        let (unit, all, language) = (self.unit, &self.unit.expressions, self.unit.language);
        let path = all.path(callee).unwrap_or_default();
        let is_variable = self.names.contains_key(&path) || self.function.outer.contains_key(&path);
        let is_array = match language {
            Language::Python | Language::Mathematica => false,
            // In bare statements nothing is declared, so constant subscripts tell an array from a function.
            _ if !is_variable
                && !language.is_c()
                && !unit.options.pure.contains(&path)
                && unit.builtin(&path).is_none()
                && !unit.only_reads(&path) =>
            {
                unit.options.real.contains(&path)
                    || arguments.iter().all(|&argument| self.term(argument).is_ok_and(|term| term.is_integer))
            }
            _ => self
                .place(callee)
                .is_ok_and(|place| place.ty.shape != Shape::Scalar || language == Language::Matlab && is_variable),
        };
        if is_array {
            return self.read(id);
        }
        let cast = path
            .strip_prefix("static_cast<")
            .and_then(|ty| ty.strip_suffix('>'))
            .or(unit.type_names.contains(&path).then_some(&path));
        let last = path.rsplit('.').next().unwrap_or_default();
        match (language, last, arguments) {
            (_, _, &[inner]) if let Some(ty) = cast => return self.converted(id, &unit.c_type(ty), inner),
            (Language::Fortran | Language::FixedFortran, "real" | "dble" | "float", &[inner, ..])
            | (Language::Python, "float", &[inner])
            | (Language::Mathematica, "HoldForm" | "N" | "Boole", &[inner]) => {
                return Ok(self.term(inner)?.typed(false));
            }
            (Language::Fortran | Language::FixedFortran | Language::Python, "int", &[inner])
            | (Language::Matlab, "fix", &[inner]) => return self.converted(id, &Base::Integer.into(), inner),
            (Language::Fortran | Language::FixedFortran, "merge", &[a, b, condition])
            | (Language::Python, "where", &[condition, a, b])
            | (Language::Mathematica, "If", &[condition, a, b]) => {
                return self.choice(condition, a, b);
            }
            (Language::Mathematica, "Piecewise", &[pieces, ref otherwise @ ..]) => {
                let mut term = otherwise.first().map_or(Ok(self.terms.integer(0)), |&value| self.term(value))?;
                for piece in all.children(pieces).into_iter().rev() {
                    let [value, condition] = all.children(piece)[..] else { return Err(self.unreadable(piece)) };
                    term = self.term(condition)?.choose(self.term(value)?, term);
                }
                return Ok(term);
            }
            _ => {}
        }
        if let Some(inline) = unit
            .inlines
            .get(&path)
            .filter(|inline| inline.parameters.as_ref().is_some_and(|names| names.len() == arguments.len()))
        {
            // A function converts integers to its own type, which a macro does not.
            if inline.precision.is_some()
                && arguments.iter().any(|&argument| self.term(argument).is_ok_and(|term| term.is_integer))
            {
                return Err(self.unreadable(id));
            }
            return self.expand(
                id,
                inline.parameters.iter().flatten().map(String::as_str).zip(arguments.iter().copied()).collect(),
                inline.body,
            );
        } else if path.is_empty() || unit.macros.contains(&path) {
            return Err(self.unreadable(id));
        }
        let terms = arguments.iter().map(|&argument| self.term(argument)).collect::<Result<Vec<_>, _>>()?;
        let are_integers = terms.iter().all(|term| term.is_integer);
        let builtin = unit
            .builtin(&path)
            .map(|builtin| builtin.name)
            .or((language.is_c() && path == "abs" && (are_integers || language == Language::Cpp)).then_some("abs"));
        let reciprocal = |term| self.terms.integer(1).infix(Binary::Div, term).typed(false);
        Ok(match (builtin, &terms[..]) {
            (Some("pow"), &[a, b]) => a.infix(Binary::Pow, b).typed(false),
            (Some("fmod"), &[a, b]) => a.infix(Binary::Rem, b).typed(are_integers && !language.is_c()),
            (Some("mod" | "modulo"), &[a, b]) => self.modulo(a, b),
            (Some("trunc" | "aint"), &[x]) => self.truncated(x).typed(false),
            (Some("square"), &[x]) => x.with(Binary::Pow, 2),
            (Some("copysign"), &[size, sign]) => {
                let size = self.saved(size.of(Math::Abs));
                let negated = self.terms.integer(0).infix(Binary::Sub, size);
                sign.with(Binary::Lt, 0).choose(negated, size).typed(are_integers && language.is_fortran())
            }
            (Some(name), &[x]) if let Some(&(_, function)) = RECIPROCALS.iter().find(|(own, _)| *own == name) => {
                reciprocal(x.of(function))
            }
            (Some("log"), &[x, base]) if language == Language::Python => {
                x.of(Math::Log).infix(Binary::Div, base.of(Math::Log))
            }
            (Some("log"), &[base, x]) if language == Language::Mathematica => {
                x.of(Math::Log).infix(Binary::Div, base.of(Math::Log))
            }
            (Some("atan"), &[x, y]) if language == Language::Mathematica => self.terms.math(Math::Atan2, &[y, x]),
            (Some("atan"), [_, _]) if language.is_fortran() => self.terms.math(Math::Atan2, &terms),
            (Some(name), _) if crate::library::is_known(name) => {
                let term = match (Math::named(name), &terms[..]) {
                    (Some(function), _) if function.arity() == terms.len() => self.terms.math(function, &terms),
                    (Some(function @ (Math::Min | Math::Max)), &[first, ref rest @ ..]) if !rest.is_empty() => {
                        rest.iter().fold(first, |extreme, &term| self.terms.math(function, &[extreme, term]))
                    }
                    _ => return Err(self.unreadable(id)),
                };
                term.typed(
                    are_integers
                        && matches!(name, "abs" | "min" | "max" | "minimum" | "maximum")
                        && !path.contains('f'),
                )
            }
            _ => {
                // Once it is written as three-address code, a user's `gamma` or `keep` would be read as dagopt's.
                let name = self.plain(&path).replace(['.', '<', '>', ' ', ','], "_");
                let name = if dagopt_notation::is_built_in(&name) { name + "_call" } else { name };
                if builtin.is_some() || language == Language::Mathematica {
                    self.pure.insert(name.clone());
                }
                self.terms.call(name, &terms)
            }
        })
    }
}
