//! Expressions as terms, each operator with the meaning that its language gives it.

use dagopt::{Binary, Error, Math};

use super::Translator;
use super::term::Term;
use crate::expression::literal::Literal;
use crate::expression::{Id, Node, Operator, Unary, fold, is_comparison};
use crate::library::{Builtin, E, is_listed};
use crate::syntax::Variable;
use crate::types::{Base, NumberType, Shape};
use crate::{deeper, say};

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
    pub fn modulo(&mut self, a: Term<'a>, b: Term<'a>) -> Term<'a> {
        let (a, b) = (self.repeatable(a), self.repeatable(b));
        if self.semantics.has_exact_modulo && !b.is_integer {
            // In doubles `1 % 0.1` is nearly 0.1, though `1 / 0.1` is 10.
            let rest = self.saved(a.infix(Binary::Rem, b).typed(false));
            let is_opposite = rest.infix(Binary::Mul, b.of(Math::Sign)).with(Binary::Lt, 0);
            return is_opposite.choose(rest.infix(Binary::Add, b), rest).typed(false);
        }
        a.infix(Binary::Sub, b.infix(Binary::Mul, a.infix(Binary::Div, b).of(Math::Floor)))
            .typed(a.is_integer && b.is_integer)
    }

    /// Whether giving an integer this type may drop its high bits.
    pub fn may_narrow(&self, ty: &NumberType, term: Term) -> bool {
        let is_other = |own: &Variable| matches!(&own.ty.base, Base::Integer(other) if other != ty && !other.is_narrow() && !other.is_unsigned());
        let is_wide = ty.meaning.starts_with("long") || ty.meaning == "int64_t";
        ty.is_narrow()
            || term.is_integer && term.constant.is_none() && !is_wide && self.function.variables.iter().any(is_other)
    }

    /// Whether a real type has fewer bits than those in which the function computes.
    pub fn is_narrower(&self, base: &Base) -> bool {
        self.is_double && matches!(base, Base::Real(ty) if ty.bits() == Some(32))
    }

    /// The value of a constant of single precision among doubles, such as `0.1f` or Fortran's `1.0/3`.
    pub fn single(&self, id: Id) -> Option<f32> {
        let (unit, all) = (self.unit, &self.unit.expressions);
        let literal =
            |id: Id| if let Node::Number = all[id] { (unit.rules.lexicon.literal)(unit.source(id)) } else { None };
        let operand = |id: Id| match literal(all.ungrouped(id)) {
            Some(Literal::Integer { value, .. }) => Some(value as f32),
            _ => deeper(|| self.single(id)),
        };
        match all[id] {
            Node::Number => match literal(id)? {
                Literal::Real { digits, kind }
                    if self.is_narrower(&Base::Real((unit.rules.library.real_type)(unit, self.function, &kind))) =>
                {
                    digits.parse().ok()
                }
                _ => None,
            },
            Node::Group(inner) => deeper(|| self.single(inner)),
            Node::Unary(Unary::Minus, inner) => deeper(|| self.single(inner)).map(|x| -x),
            Node::Binary(Operator::Plain(op), a, b)
                if literal(all.ungrouped(a))
                    .zip(literal(all.ungrouped(b)))
                    .is_none_or(|pair| !matches!(pair, (Literal::Integer { .. }, Literal::Integer { .. }))) =>
            {
                let (y, x) = (operand(b)?, operand(a)?);
                match op {
                    Binary::Add => Some(x + y),
                    Binary::Sub => Some(x - y),
                    Binary::Mul => Some(x * y),
                    Binary::Div => Some(x / y),
                    _ => None,
                }
            }
            _ => None,
        }
        .filter(|x| x.is_finite())
    }

    /// A test for an optional argument holds.
    pub fn condition(&mut self, id: Id) -> Result<Term<'a>, Error> {
        let all = &self.unit.expressions;
        let id = all.ungrouped(id);
        let is_null = |id: Id| all.name(id).is_some_and(|name| is_listed(self.unit.rules.library.nulls, name));
        let holds = match &all[id] {
            Node::Binary(Operator::Plain(op @ (Binary::Ne | Binary::Eq)), _, null) if is_null(*null) => {
                *op == Binary::Ne
            }
            Node::Binary(Operator::Plain(Binary::Gt | Binary::Ge), count, _) if all.name(*count) == Some("nargout") => {
                true
            }
            Node::Call(callee, arguments) if matches!(self.builtin(*callee, arguments), Some(Builtin::Presence)) => {
                true
            }
            Node::Name(_) | Node::Index(..) | Node::Field(..)
                if self.semantics.has_pointers && self.place(id).is_ok_and(|place| place.ty.shape != Shape::Scalar) =>
            {
                true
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
        let (unit, all, semantics) = (self.unit, &self.unit.expressions, self.semantics);
        if let Some(x) = self.single(id) {
            return Ok(self.terms.number(f64::from(x).into()).single(true));
        }
        Ok(match &all[id] {
            Node::Number => match (unit.rules.lexicon.literal)(unit.source(id)).ok_or_else(|| self.unreadable(id))? {
                Literal::Integer { ty, .. } if ty.is_unsigned() => return Err(unit.error(id, say::unsigned())),
                Literal::Integer { value, .. } => self.terms.integer(value),
                Literal::Real { digits, .. } => {
                    let value = dagopt_core::literal::exact(&digits).map_err(|cause| unit.error(id, cause))?;
                    self.terms.number(value.into())
                }
            },
            Node::Name(name) => self.name(id, name)?,
            Node::Field(..) if let Some(value) = all.path(id).and_then(|path| unit.builtin_constant(&path)) => {
                self.terms.constant(value)
            }
            Node::Field(..) if all.path(id).is_some_and(|path| is_listed(unit.rules.library.unreal, &path)) => {
                return Err(self.unreadable(id));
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
            // In Mathematica `a != b != c` says that all three differ.
            Node::Binary(Operator::And, a, b)
                if semantics.is_exact
                    && all.span(*b).start < all.span(*a).end
                    && matches!(all[*b], Node::Binary(Operator::Plain(Binary::Ne), ..)) =>
            {
                return Err(self.unreadable(id));
            }
            Node::Binary(op @ (Operator::And | Operator::Or), a, b) => {
                let (a, b) = (self.condition(*a)?, self.condition(*b)?);
                match op {
                    _ if semantics.logic_gives_operand => {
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
                if semantics.is_exact && all.name(*base).and_then(|name| unit.builtin_constant(name)) == Some(E) =>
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
                        && !semantics.is_exact
                    {
                        terms[slot].mark_grouped();
                    }
                }
                self.binary(id, *op, terms[0], terms[1])?
            }
            Node::Choice(parts) => self.choice(*parts)?,
            Node::Cast(ty, inner) => {
                self.converted(id, &(unit.rules.library.cast_type)(unit, ty, all.span(id).start), *inner)?
            }
            Node::Call(callee, arguments) => self.call(id, *callee, arguments)?,
            _ => return Err(self.unreadable(id)),
        })
    }

    pub fn choice(&mut self, [condition, a, b]: [Id; 3]) -> Result<Term<'a>, Error> {
        let test = self.condition(condition)?;
        let (a, b) = (self.term(a)?, self.term(b)?);
        let is_integer = a.is_integer && b.is_integer;
        Ok(match test.constant {
            Some(n) => if n == 0 { b } else { a }.typed(is_integer),
            None => test.choose(a, b),
        })
    }

    fn name(&mut self, id: Id, name: &str) -> Result<Term<'a>, Error> {
        let (unit, library) = (self.unit, &self.unit.rules.library);
        if let Some(&(_, argument)) = self.arguments.last().and_then(|frame| frame.iter().find(|bound| bound.0 == name))
        {
            let frame = self.arguments.pop();
            let term = self.term(argument);
            self.arguments.extend(frame);
            return term;
        }
        let place = self.variable(name);
        let is_own = self.is_variable(name)
            || self.assigned.contains(&place.name)
            || self.known(&place.name.as_str().into()).is_some();
        // A constant of a block has been assigned where it was declared.
        let own = self.names.get(name).map(|own| &own.variable);
        let constant = match own {
            Some(_) if self.semantics.has_block_scopes => None,
            _ => own.or(self.function.outer.get(name)).and_then(|variable| variable.constant),
        };
        if let Some(value) = constant
            && place.ty.shape == Shape::Scalar
            && self.semantics.is_typed
        {
            let all = &unit.expressions;
            // The constant of a host means the host's names.
            if own.is_none()
                && all.parts(value).filter_map(|part| all.name(part)).any(|name| self.names.contains_key(name))
            {
                return Err(self.unreadable(id));
            }
            let term = self.expand(id, Vec::new(), value)?;
            if self.is_narrower(&place.ty.base) && !term.is_single && !term.is_integer {
                return Err(unit.error(value, say::rounds_to_single()));
            }
            Ok(if place.ty.base.is_integer() {
                self.truncated(term)
            } else {
                term.typed(false).single(self.is_narrower(&place.ty.base))
            })
        } else if let Some(inline) =
            unit.inline(name, unit.expressions.span(id).start).filter(|inline| inline.parameters.is_none())
        {
            self.expand(id, Vec::new(), inline.body)
        } else if is_own {
            self.read(id)
        } else if let Some(value) = unit.builtin_constant(name) {
            Ok(self.terms.constant(value))
        } else if let Some(truth) = library.truths.iter().position(|truth| *truth == name) {
            Ok(self.terms.integer(truth as i64))
        } else if is_listed(library.unreal, name) || unit.enumerators.contains(name) {
            Err(self.unreadable(id))
        } else {
            self.read(id)
        }
    }

    pub fn binary(&mut self, id: Id, op: Operator, a: Term<'a>, b: Term<'a>) -> Result<Term<'a>, Error> {
        let is_typed = self.semantics.is_typed;
        let are_integers = a.is_integer && b.is_integer;
        let op = match op {
            Operator::Plain(op) | Operator::Matrix(op) => op,
            Operator::Modulo => {
                return Ok(match a.constant.zip(b.constant) {
                    Some((a, b @ 1..)) => self.terms.integer(a.rem_euclid(b)),
                    _ => self.modulo(a, b),
                });
            }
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
        if are_single(&[a, b]) && !is_comparison(op) {
            return Err(self.unit.error(id, say::rounds_to_single()));
        }
        if let Some(n) = a.constant.zip(b.constant).and_then(|(a, b)| fold(op, a, b, is_typed)) {
            if n < 0 && self.has_unsigned {
                return Err(self.unit.error(id, say::unsigned()));
            }
            return Ok(self.terms.integer(n));
        }
        Ok(match op {
            Binary::Div if are_integers && is_typed => {
                let (a, b) = (self.repeatable(a), self.repeatable(b));
                a.infix(Binary::Sub, a.infix(Binary::Rem, b)).infix(Binary::Div, b)
            }
            Binary::Pow if are_integers && is_typed && b.constant.is_none_or(|n| n < 0) => {
                self.truncated(a.infix(Binary::Pow, b).typed(false))
            }
            Binary::Div => a.infix(Binary::Div, b).typed(false),

            Binary::And | Binary::Or | Binary::Xor | Binary::Shl | Binary::Shr => a.infix(op, b).typed(true),
            _ => a.infix(op, b).typed(are_integers || is_comparison(op)),
        })
    }
}

/// Whether an operation on these is done in single precision, among doubles.
pub(super) fn are_single(terms: &[Term]) -> bool {
    terms.iter().any(|term| term.is_single) && terms.iter().all(|term| term.is_single || term.is_integer)
}
