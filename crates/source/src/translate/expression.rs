//! Expressions in dagopt's notation, each operator with the meaning that its language gives it.

use dagopt::{Binary, Error};

use super::Translator;
use crate::expression::literal::{self, Literal};
use crate::expression::{Id, Node, Operator, Unary, fold, is_comparison, symbol};
use crate::syntax::Storage;
use crate::types::{Base, Shape, Type};
use crate::{Language, deeper};

/// Macros that nest deeper than this are taken never to end.
const MACRO_DEPTH: usize = 32;
const FIRST_INDEX_NOTE: &str = "the first element of each array has the index 0 here";
const OPTIONAL_NOTE: &str = "every optional argument and result is taken to be there";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Loose,
    Sum,
    Product,
    Atom,
}

#[derive(Clone)]
pub(super) struct Term {
    pub text: String,
    precedence: Precedence,
    pub is_integer: bool,
    /// Its value, if it is a known integer.
    pub constant: Option<i64>,
}

/// A variable or an element.
pub(super) struct Place {
    pub text: String,
    pub ty: Type,
    pub is_result: bool,
    /// Whether it is an array that only its function sees. Each element is then a variable of its own.
    pub is_local: bool,
}

impl Term {
    pub fn atom(text: String, is_integer: bool) -> Term {
        Term { text, precedence: Precedence::Atom, is_integer, constant: None }
    }

    pub fn integer(n: i64) -> Term {
        Term {
            text: n.to_string(),
            precedence: if n < 0 { Precedence::Sum } else { Precedence::Atom },
            is_integer: true,
            constant: Some(n),
        }
    }

    fn within(self, least: Precedence) -> String {
        if self.precedence < least { format!("({})", self.text) } else { self.text }
    }

    fn call(name: &str, arguments: &[Term]) -> Term {
        Term::atom(
            format!("{name}({})", arguments.iter().map(|argument| &*argument.text).collect::<Vec<_>>().join(", ")),
            false,
        )
    }

    fn infix(self, symbol: &str, other: Term) -> Term {
        use Precedence::*;
        let (own, left, right) = match symbol {
            "+" | "-" => (Sum, Sum, Product),
            "*" | "/" | "%" => (Product, Product, Atom),
            "**" => (Product, Atom, Atom),
            _ => (Loose, Sum, Sum),
        };
        let is_integer = self.is_integer && other.is_integer;
        Term {
            text: self.within(left) + " " + symbol + " " + &other.within(right),
            precedence: own,
            is_integer,
            constant: None,
        }
    }

    pub fn choice(test: &Term, a: Term, b: Term) -> Term {
        let is_integer = a.is_integer && b.is_integer;
        let [test, a, b] = [test.clone(), a, b].map(|term| term.within(Precedence::Sum));
        Term { text: format!("{test} ? {a} : {b}"), precedence: Precedence::Loose, is_integer, constant: None }
    }

    pub fn typed(self, is_integer: bool) -> Term {
        Term { is_integer, constant: self.constant.filter(|_| is_integer), ..self }
    }
}

impl Translator<'_> {
    pub fn unreadable(&self, id: Id) -> Error {
        self.unit.error(id, "this is no formula of real numbers")
    }

    /// A term that can be written twice without being computed twice.
    fn repeatable(&mut self, term: Term) -> Term {
        if term.precedence == Precedence::Atom && !term.text.contains('(') { term } else { self.saved(term) }
    }

    /// The integer part, as a conversion gives it.
    pub fn truncated(&mut self, term: Term) -> Term {
        if term.is_integer {
            return term;
        }
        let x = self.repeatable(term);
        x.clone().infix("-", x.infix("%", Term::integer(1))).typed(true)
    }

    /// The remainder with the sign of the divisor.
    fn modulo(&mut self, a: Term, b: Term) -> Term {
        let (a, b) = (self.repeatable(a), self.repeatable(b));
        let (is_integer, quotient) =
            (a.is_integer && b.is_integer, Term::call("floor", &[a.clone().infix("/", b.clone())]));
        a.infix("-", b.infix("*", quotient)).typed(is_integer)
    }

    pub fn variable(&self, name: &str) -> Place {
        let declared = self.names.get(name);
        let ty = declared.map(|own| &own.0.ty).or(self.function.outer.get(name)).cloned().unwrap_or_default();
        let is_local = !self.function.span.is_empty()
            && self.unit.language.is_typed()
            && ty.shape != Shape::Scalar
            && declared
                .is_some_and(|own| own.0.storage == Storage::Local && !std::ptr::eq(self.function, &self.unit.script));
        Place {
            text: declared.map_or_else(|| self.plain(name), |own| own.1.clone()),
            ty,
            is_result: self.is_result(name),
            is_local,
        }
    }

    pub fn place(&mut self, id: Id) -> Result<Place, Error> {
        let (all, language) = (&self.unit.expressions, self.unit.language);
        Ok(match &all[id] {
            Node::Name(name) => self.variable(name),
            Node::Group(inner) => self.place(*inner)?,
            Node::Unary(Unary::Dereference, pointer) => {
                let place = self.place(*pointer)?;
                let is_indexed = self.unit.text.code[self.function.span.clone()]
                    .contains(&format!("{}[", self.unit.source(*pointer)));
                Place {
                    text: if is_indexed { place.text + "[0]" } else { place.text },
                    ty: place.ty.element(1),
                    is_result: true,
                    is_local: false,
                }
            }
            Node::Field(owner, field) => {
                let owner = self.place(*owner)?;
                let (stem, indices) = owner.text.split_at(owner.text.find('[').unwrap_or(owner.text.len()));
                let is_result = owner.is_result || owner.ty.shape != Shape::Scalar || language == Language::Python;
                Place {
                    text: format!("{stem}_{}{indices}", self.plain(field)),
                    ty: self.unit.field(&owner.ty, field),
                    is_result,
                    is_local: false,
                }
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
                    self.notes.extend((first != 0).then_some(FIRST_INDEX_NOTE));
                    let index = if first == 0 {
                        index
                    } else {
                        self.binary(id, Operator::Plain(Binary::Sub), index, Term::integer(first))?
                    };
                    match index.constant {
                        Some(..0) => {
                            return Err(self.unit.error(subscript, "this index lies before the first element"));
                        }
                        Some(index) if place.is_local => place.text += &format!("_{index}"),
                        _ if place.is_local => {
                            return Err(self.unit.error(subscript, "the index of a local array must be a constant"));
                        }
                        _ => place.text += &format!("[{}]", index.text),
                    }
                }
                Place { ty: place.ty.element(subscripts.len()), ..place }
            }
            _ => return Err(self.unreadable(id)),
        })
    }

    fn read(&mut self, id: Id) -> Result<Term, Error> {
        let place = self.place(id)?;
        match place.ty.scalar() {
            Some(Base::Unsigned) if self.current(&place.text, true).constant.is_none() => {
                Err(self.unit.error(id, "unsigned integers wrap around, which dagopt's numbers do not"))
            }
            Some(base @ (Base::Real(_) | Base::Unknown | Base::Integer | Base::Unsigned)) => {
                Ok(self.current(&place.text, *base == Base::Integer))
            }
            Some(Base::Record(_)) if self.unit.language.is_c() => {
                Err(self.unreadable(id).with_help("if its type is a real number, name that type with `--real`"))
            }
            _ => Err(self.unreadable(id)),
        }
    }

    /// A test for an optional argument holds.
    pub fn condition(&mut self, id: Id) -> Result<Term, Error> {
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
                return Ok(Term::atom(self.place(id)?.text, true));
            }
            _ => return self.term(id),
        };
        self.notes.insert(OPTIONAL_NOTE);
        Ok(Term::integer(holds.into()))
    }

    pub fn term(&mut self, id: Id) -> Result<Term, Error> {
        deeper(|| self.translated(id))
    }

    fn translated(&mut self, id: Id) -> Result<Term, Error> {
        let (unit, all, language) = (self.unit, &self.unit.expressions, self.unit.language);
        Ok(match &all[id] {
            Node::Number => match literal::read(unit.source(id), language).ok_or_else(|| self.unreadable(id))? {
                Literal::Integer(n) => Term::integer(n),
                Literal::Real { digits, .. } => Term::atom(digits, false),
            },
            Node::Name(name) => self.name(id, name)?,
            Node::Field(..) if let Some(value) = all.path(id).and_then(|path| unit.builtin_constant(&path)) => {
                Term::atom(value.into(), false)
            }
            Node::Index(..) | Node::Field(..) | Node::Unary(Unary::Dereference, _) => self.read(id)?,
            Node::Group(inner) | Node::Unary(Unary::Plus, inner) => self.term(*inner)?,
            Node::Unary(Unary::Minus, inner) => match self.term(*inner)? {
                Term { constant: Some(n), .. } => Term::integer(n.saturating_neg()),
                term => Term {
                    is_integer: term.is_integer,
                    text: format!("-{}", term.within(Precedence::Product)),
                    precedence: Precedence::Sum,
                    constant: None,
                },
            },
            Node::Unary(Unary::Not, inner) => {
                let test = self.condition(*inner)?;
                test.constant
                    .map_or_else(|| test.infix("==", Term::integer(0)).typed(true), |n| Term::integer((n == 0).into()))
            }
            Node::Unary(Unary::Step(_), _) | Node::Assign(..) => {
                return Err(unit
                    .error(id, "a formula cannot change a variable")
                    .with_help("write `i = i + 1` as a statement of its own"));
            }
            Node::Binary(op @ (Operator::And | Operator::Or), a, b) => {
                let (a, b) = (self.condition(*a)?, self.condition(*b)?);
                match (language, op) {
                    // Python gives one of the operands, and not 1 or 0.
                    (Language::Python, _) => {
                        let a = self.repeatable(a);
                        if *op == Operator::And {
                            Term::choice(&a.clone(), b, a)
                        } else {
                            Term::choice(&a.clone(), a, b)
                        }
                    }
                    _ if a.constant.is_some() && b.constant.is_some() => {
                        let [a, b] = [a, b].map(|side| side.constant != Some(0));
                        Term::integer(if *op == Operator::And { a && b } else { a || b }.into())
                    }
                    _ => a.infix(if *op == Operator::And { "&&" } else { "||" }, b).typed(true),
                }
            }
            Node::Binary(Operator::Plain(Binary::Pow), base, exponent)
                if language == Language::Mathematica && all.name(*base) == Some("E") =>
            {
                Term::call("exp", &[self.term(*exponent)?])
            }
            Node::Binary(op, a, b) => {
                let (a, b) = (self.term(*a)?, self.term(*b)?);
                self.binary(id, *op, a, b)?
            }
            Node::Choice([condition, a, b]) => self.choice(*condition, *a, *b)?,
            Node::Cast(ty, inner) => self.converted(id, &unit.c_type(ty), *inner)?,
            Node::Call(callee, arguments) => self.call(id, *callee, arguments)?,
            _ => return Err(self.unreadable(id)),
        })
    }

    fn choice(&mut self, condition: Id, a: Id, b: Id) -> Result<Term, Error> {
        let test = self.condition(condition)?;
        let (a, b) = (self.term(a)?, self.term(b)?);
        let is_integer = a.is_integer && b.is_integer;
        Ok(match test.constant {
            Some(n) => if n == 0 { b } else { a }.typed(is_integer),
            None => Term::choice(&test, a, b),
        })
    }

    fn converted(&mut self, id: Id, ty: &Type, inner: Id) -> Result<Term, Error> {
        let term = self.term(inner)?;
        match ty.scalar() {
            Some(Base::Real(_)) => Ok(term.typed(false)),
            Some(Base::Integer) => Ok(self.truncated(term)),
            _ => Err(self.unreadable(id)),
        }
    }

    fn name(&mut self, id: Id, name: &str) -> Result<Term, Error> {
        let (unit, language) = (self.unit, self.unit.language);
        if let Some(&(_, argument)) = self.arguments.last().and_then(|frame| frame.iter().find(|bound| bound.0 == name))
        {
            let frame = self.arguments.pop();
            let term = self.term(argument);
            self.arguments.extend(frame);
            return term;
        }
        let place = self.variable(name);
        let is_assigned = self.names.contains_key(name)
            || self
                .lines
                .iter()
                .rev()
                .any(|line| line.split(' ').next() == Some(&place.text) && matches!(name, "pi" | "eps" | "e"));
        if let Some(&value) = unit.constants.get(name).filter(|_| place.ty.shape == Shape::Scalar) {
            let term = self.expand(id, Vec::new(), value)?;
            Ok(if place.ty.base == Base::Integer { self.truncated(term) } else { term.typed(false) })
        } else if let Some(inline) = unit.inlines.get(name).filter(|inline| inline.parameters.is_none()) {
            self.expand(id, Vec::new(), inline.body)
        } else if let Some(value) = unit.builtin_constant(name).filter(|_| !is_assigned) {
            Ok(Term::atom(value.into(), false))
        } else if matches!(name, "True" | "False") && !language.is_typed()
            || matches!(name, "true" | "false") && language != Language::Python
        {
            Ok(Term::integer(name.eq_ignore_ascii_case("true").into()))
        } else if unit.macros.contains(name) || language == Language::Mathematica && matches!(name, "I" | "Infinity") {
            Err(self.unreadable(id))
        } else {
            self.read(id)
        }
    }

    pub fn binary(&mut self, id: Id, op: Operator, a: Term, b: Term) -> Result<Term, Error> {
        let language = self.unit.language;
        let are_integers = a.is_integer && b.is_integer;
        let op = match op {
            Operator::Plain(op) | Operator::Matrix(op) => op,
            Operator::FloorDivision => return Ok(Term::call("floor", &[a.infix("/", b)]).typed(are_integers)),
            _ => return Err(self.unreadable(id)),
        };
        if let Some(n) = a.constant.zip(b.constant).and_then(|(a, b)| fold(op, a, b, language)) {
            return Ok(Term::integer(n));
        }
        Ok(match op {
            Binary::Div if are_integers && language.is_typed() => {
                let (a, b) = (self.repeatable(a), self.repeatable(b));
                a.clone().infix("-", a.infix("%", b.clone())).infix("/", b)
            }
            Binary::Pow if are_integers && language.is_typed() && b.constant.is_none_or(|n| n < 0) => {
                self.truncated(a.infix("**", b).typed(false))
            }
            Binary::Div => a.infix("/", b).typed(false),
            Binary::Rem if language == Language::Python => self.modulo(a, b),
            Binary::And | Binary::Or if language == Language::Matlab => {
                a.infix(if op == Binary::And { "&&" } else { "||" }, b)
            }
            Binary::And | Binary::Or | Binary::Xor | Binary::Shl | Binary::Shr => a.infix(symbol(op), b).typed(true),
            _ => a.infix(symbol(op), b).typed(are_integers || is_comparison(op)),
        })
    }
}

impl<'a> Translator<'a> {
    fn expand(&mut self, id: Id, arguments: Vec<(&'a str, Id)>, body: Id) -> Result<Term, Error> {
        if self.arguments.len() == MACRO_DEPTH {
            return Err(self.unreadable(id));
        }
        self.arguments.push(arguments);
        let term = self.term(body);
        self.arguments.pop();
        term
    }

    fn call(&mut self, id: Id, callee: Id, arguments: &[Id]) -> Result<Term, Error> {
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
                let mut term = otherwise.first().map_or(Ok(Term::integer(0)), |&value| self.term(value))?;
                for piece in all.children(pieces).into_iter().rev() {
                    let [value, condition] = all.children(piece)[..] else { return Err(self.unreadable(piece)) };
                    term = Term::choice(&self.term(condition)?, self.term(value)?, term);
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
        let log = |term: &Term| Term::call("log", std::slice::from_ref(term));
        Ok(match (builtin, &terms[..]) {
            (Some("pow"), [a, b]) => a.clone().infix("**", b.clone()).typed(false),
            (Some("fmod"), [a, b]) => a.clone().infix("%", b.clone()).typed(are_integers && !language.is_c()),
            (Some("mod" | "modulo"), [a, b]) => self.modulo(a.clone(), b.clone()),
            (Some("trunc" | "aint"), [x]) => self.truncated(x.clone()).typed(false),
            (Some("square"), [x]) => x.clone().infix("**", Term::integer(2)),
            (Some("copysign"), [size, sign]) => {
                let size = self.saved(Term::call("abs", std::slice::from_ref(size)));
                Term::choice(
                    &sign.clone().infix("<", Term::integer(0)),
                    Term::integer(0).infix("-", size.clone()),
                    size,
                )
                .typed(are_integers && language.is_fortran())
            }
            (Some(name @ ("sec" | "csc" | "cot" | "sech" | "csch" | "coth")), [_]) => {
                let inverse = name.replace("sec", "cos").replace("csc", "sin").replace("cot", "tan");
                Term::integer(1).infix("/", Term::call(&inverse, &terms)).typed(false)
            }
            (Some("log"), [x, base]) if language == Language::Python => log(x).infix("/", log(base)),
            (Some("log"), [base, x]) if language == Language::Mathematica => log(x).infix("/", log(base)),
            (Some("atan"), [x, y]) if language == Language::Mathematica => Term::call("atan2", &[y.clone(), x.clone()]),
            (Some("atan"), [_, _]) if language.is_fortran() => Term::call("atan2", &terms),
            (Some(name), _) if crate::library::is_known(name) => {
                if !(crate::library::Builtin { name, only: None }).takes(terms.len()) {
                    return Err(self.unreadable(id));
                }
                Term::call(name, &terms)
                    .typed(are_integers && matches!(name, "abs" | "min" | "max") && !path.contains('f'))
            }
            _ => {
                // dagopt would take a function of the user's that is called `gamma` or `keep` for its own.
                let name = self.plain(&path).replace(['.', '<', '>', ' ', ','], "_");
                let is_own = dagopt::parse(format!("y = {name}(x)"), &Default::default())
                    .map_or(true, |program| program.notes().is_empty());
                let name = if is_own { name + "_call" } else { name };
                if builtin.is_some() || language == Language::Mathematica {
                    self.pure.insert(name.clone());
                }
                Term::call(&name, &terms)
            }
        })
    }
}
