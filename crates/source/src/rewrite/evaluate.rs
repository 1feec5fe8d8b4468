//! What an expression is: arithmetic in the function's precision, or something else.

use dagopt::Binary;

use super::graph::{Callee, Op, Value};
use super::reading::Reading;
use crate::expression::literal::{self, Literal};
use crate::expression::{Id, Node, Operator, Unary, fold, is_comparison};
use crate::library::Builtin;
use crate::types::{Base, Precision, Shape, Type};
use crate::{Language, deeper};

/// Macros that nest deeper than this are not expanded.
const MACRO_DEPTH: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Value,
    /// The operations in its text.
    pub cost: usize,
    /// Whether its text reads an absorbed variable.
    pub is_derived: bool,
}

#[derive(Clone)]
pub(super) enum Found {
    Integer(i64),
    Real(Operand),
    /// A comparison of real numbers.
    Test(Operand),
    /// It only reads, and so can be an atom if it is a number.
    Pure(Type),
    Unknown,
}

impl From<Option<Operand>> for Found {
    fn from(operand: Option<Operand>) -> Found {
        operand.map_or(Found::Unknown, Found::Real)
    }
}

impl Found {
    pub fn into_operand(self) -> Option<Operand> {
        if let Found::Real(operand) = self { Some(operand) } else { None }
    }

    pub fn is_in(&self, precision: &Precision) -> bool {
        matches!(self, Found::Real(_))
            || matches!(self, Found::Pure(ty) if matches!(ty.scalar(), Some(Base::Real(own)) if own == precision))
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Found::Integer(_))
            || matches!(self, Found::Pure(ty) if matches!(ty.scalar(), Some(Base::Integer | Base::Unsigned)))
    }

    pub fn is_number(&self) -> bool {
        self.is_integer()
            || matches!(self, Found::Real(_))
            || matches!(self, Found::Pure(ty) if matches!(ty.scalar(), Some(Base::Real(_))))
    }
}

impl Reading<'_> {
    pub fn integer(&mut self, id: Id) -> Option<i64> {
        if let Found::Integer(n) = self.eval(id) { Some(n) } else { None }
    }

    pub fn real_type(&self) -> Type {
        Base::Real(self.precision.clone()).into()
    }

    pub fn eval(&mut self, id: Id) -> Found {
        let is_plain = self.arguments.is_empty() && !self.is_lazy;
        if is_plain && let Some(found) = self.found.get(&id) {
            return found.clone();
        }
        let found = deeper(|| self.classify(id));
        if is_plain {
            self.found.insert(id, found.clone());
        }
        found
    }

    pub fn constant(&mut self, digits: &str) -> Operand {
        Operand { value: self.graph.constant(digits), cost: 0, is_derived: false }
    }

    /// `None` for an operation that may fail and that only a choice protects, since Python would raise an exception.
    pub fn apply(&mut self, op: Op, operands: &[Operand]) -> Option<Operand> {
        let mut values: Vec<Value> = operands.iter().map(|operand| operand.value).collect();
        let fragile = match op {
            Op::Binary(Binary::Div) => 1..2,
            Op::Binary(Binary::Pow) if self.graph.integer(values[1]).is_none_or(|n| n < 0) => 0..1,
            Op::Call(_) => 0..values.len(),
            _ => 0..0,
        };
        if self.expected.is_none() {
            for value in values[fragile].iter_mut() {
                let (scope, key) = (self.site.scope, (op.clone(), *value));
                match self.seals.get(&key).filter(|seal| self.scopes.sees(scope, seal.1)) {
                    Some(seal) => *value = seal.0,
                    None if self.graph[*value].traits.is_constant => {}
                    None if self.is_lazy && self.unit.language == Language::Python => return None,
                    None => {
                        if self.scopes.0[scope].parent.is_some() {
                            *value = self.graph.add(Op::Seal(scope), vec![*value]);
                        }
                        self.seals.insert(key, (*value, scope));
                    }
                }
            }
        }
        let value = self.graph.add(op, values);
        let cost = self.graph.cost(value) + operands.iter().map(|operand| operand.cost).sum::<usize>();
        Some(Operand { value, cost, is_derived: operands.iter().any(|operand| operand.is_derived) })
    }

    fn classify(&mut self, id: Id) -> Found {
        let (all, language) = (&self.unit.expressions, self.unit.language);
        self.note_step(id);
        if let Some(found) = self.read_cell(id) {
            return found;
        }
        match &all[id] {
            Node::Number => self.literal(id),
            Node::Name(name) => self.name(name),
            Node::Text => {
                if language == Language::Python {
                    Found::Unknown
                } else {
                    Found::Pure(Base::Other.into())
                }
            }
            Node::Group(inner) => self.eval(*inner),
            Node::Unary(op @ (Unary::Minus | Unary::Plus), inner) => match self.eval(*inner) {
                Found::Integer(n) => Found::Integer(if *op == Unary::Minus { n.saturating_neg() } else { n }),
                found if found.is_in(&self.precision) || !language.is_typed() => self
                    .number(*inner)
                    .and_then(|x| if *op == Unary::Minus { self.apply(Op::Negate, &[x]) } else { Some(x) })
                    .into(),
                found @ Found::Pure(_) => found,
                _ => Found::Unknown,
            },
            Node::Unary(Unary::Dereference, pointer) => self.element(id, *pointer, &[]),
            Node::Binary(op, a, b) => self.binary(*op, *a, *b),
            Node::Choice(parts) => self.choice(*parts),
            Node::Index(array, subscripts) => self.element(id, *array, subscripts),
            Node::Call(array, subscripts) if self.is_array(*array) => self.element(id, *array, subscripts),
            Node::Call(callee, arguments) => all
                .path(*callee)
                .filter(|path| !self.names.contains_key(path))
                .map_or(Found::Unknown, |path| self.call(&path, arguments)),
            Node::Field(..) if all.path(id).is_some_and(|path| self.unit.builtin_constant(&path).is_some()) => {
                Found::Pure(self.real_type())
            }
            Node::Field(owner, field) => match self.eval(*owner) {
                Found::Pure(ty) if language.is_fortran() && ty.shape != Shape::Scalar => {
                    Found::Pure(Base::Other.into())
                }
                Found::Pure(ty) => Found::Pure(self.declared_real(self.unit.field(&ty, field), id)),
                _ => Found::Unknown,
            },
            Node::Cast(ty, inner) => self.convert(self.unit.c_type(ty), *inner),
            Node::Range(parts) if parts.iter().all(|&part| !matches!(self.eval(part), Found::Unknown)) => {
                Found::Pure(Base::Other.into())
            }
            _ => Found::Unknown,
        }
    }

    fn literal(&mut self, id: Id) -> Found {
        let language = self.unit.language;
        match literal::read(self.unit.source(id), language) {
            Some(Literal::Integer(n)) => Found::Integer(n),
            Some(Literal::Real { digits, kind }) => {
                let own =
                    if language.is_fortran() { self.unit.fortran_precision(&kind) } else { Precision::named(&kind) };
                // Code for a template's scalar writes its constants as doubles.
                let is_generic = language.is_c() && kind == "double" && self.precision.bits().is_none();
                if own == self.precision || is_generic || !language.is_typed() {
                    Found::Real(self.constant(&digits))
                } else {
                    Found::Pure(Base::Real(own).into())
                }
            }
            None => Found::Pure(Base::Other.into()),
        }
    }

    pub fn binary(&mut self, op: Operator, a: Id, b: Id) -> Found {
        let language = self.unit.language;
        let (op, is_matrix) = match op {
            Operator::Plain(op) => (op, language == Language::Python && self.unit.has_other_numbers),
            Operator::Matrix(op) => (op, true),
            _ => return Found::Unknown,
        };
        let (left, right) = (self.eval(a), self.eval(b));
        if let (Found::Integer(a), Found::Integer(b)) = (&left, &right)
            && let Some(n) = fold(op, *a, *b, language)
        {
            return Found::Integer(n);
        }
        let is_test = is_comparison(op) && language != Language::Matlab;
        let is_arithmetic =
            is_test || matches!(op, Binary::Add | Binary::Sub | Binary::Mul | Binary::Div | Binary::Pow);
        // Fortran raises a negative number to an integer power, but not to the same power as a real number.
        let is_whole_power =
            op == Binary::Pow && language.is_fortran() && matches!(right, Found::Pure(_)) && right.is_integer();
        if !is_arithmetic
            || is_whole_power
            || language.is_typed() && !left.is_in(&self.precision) && !right.is_in(&self.precision)
        {
            return if is_whole_power { Found::Unknown } else { self.pure_operation(op, left, right) };
        }
        if self.adds_zero(op, [a, b]) {
            return Found::Unknown;
        }
        let (x, y) = (self.operand(a), self.operand(b));
        let Some((x, y)) = x.zip(y) else { return Found::Unknown };
        let [x_is_scalar, y_is_scalar] = [x, y].map(|operand| self.graph[operand.value].traits.is_scalar);
        let is_elementwise = match op {
            Binary::Mul => x_is_scalar || y_is_scalar,
            Binary::Div => y_is_scalar,
            Binary::Pow => x_is_scalar && y_is_scalar,
            _ => true,
        };
        if is_matrix && !is_elementwise {
            [a, b].into_iter().for_each(|side| self.note_unknown(side));
            return Found::Unknown;
        }
        for (slot, (id, operand)) in [(a, x), (b, y)].into_iter().enumerate() {
            if self.unit.expressions.orders_rounding(op, slot, id) {
                self.graph.grouped.insert(operand.value);
            }
        }
        self.apply(Op::Binary(op), &[x, y]).map_or(Found::Unknown, if is_test { Found::Test } else { Found::Real })
    }

    /// An operand of arithmetic. If it is no known number, the user can say that it is one.
    fn operand(&mut self, id: Id) -> Option<Operand> {
        let operand = self.number(id);
        if operand.is_none() {
            self.note_unknown(id);
        }
        operand
    }

    fn note_unknown(&mut self, id: Id) {
        let all = &self.unit.expressions;
        let id = all.ungrouped(id);
        let name = match (&all[id], self.eval(id)) {
            (_, Found::Pure(Type { base: Base::Record(name), .. })) => Some(name),
            (_, Found::Pure(ty)) if ty.base != Base::Unknown => None,
            (Node::Field(_, field), _) => Some(field.clone()),
            (Node::Name(_) | Node::Index(..), _) | (Node::Call(..), Found::Pure(_)) => all.root(id).map(String::from),
            _ => None,
        };
        self.unknowns.operands.extend(name);
    }

    /// An operation on integers, or on numbers of another precision, which stays as it is written.
    fn pure_operation(&self, op: Binary, left: Found, right: Found) -> Found {
        let base = |found: &Found| match found {
            Found::Integer(_) => Some(Base::Integer),
            Found::Pure(ty) => ty.scalar().filter(|base| !matches!(base, Base::Record(_) | Base::Other)).cloned(),
            _ => None,
        };
        Found::Pure(Type::from(match base(&left).zip(base(&right)) {
            _ if !self.unit.language.is_typed() || matches!(op, Binary::Shl | Binary::Shr) && !left.is_integer() => {
                return Found::Unknown;
            }
            None => return Found::Unknown,
            Some(_) if is_comparison(op) => Base::Other,
            Some((Base::Integer | Base::Unsigned, other)) | Some((other, Base::Integer | Base::Unsigned)) => other,
            Some((a, b)) => {
                if a == b {
                    a
                } else {
                    Base::Unknown
                }
            }
        }))
    }

    fn choice(&mut self, [condition, a, b]: [Id; 3]) -> Found {
        let language = self.unit.language;
        let test = match self.eval(condition) {
            Found::Test(test) => Some(test),
            found if found.is_in(&self.precision) && language.is_c() => {
                let zero = self.constant("0");
                self.number(condition).and_then(|x| self.apply(Op::Binary(Binary::Ne), &[x, zero]))
            }
            _ => None,
        };
        let Some(test) = test else { return Found::Unknown };
        let was_lazy = self.is_lazy;
        // Fortran's `merge` is a function, which gets both values.
        self.is_lazy |= !language.is_fortran();
        let (x, y) = (self.eval(a), self.eval(b));
        let is_real = x.is_in(&self.precision) || y.is_in(&self.precision) || !language.is_typed();
        let arms = is_real.then(|| self.convert_found(a, x).zip(self.convert_found(b, y))).flatten();
        self.is_lazy = was_lazy;
        arms.and_then(|(x, y)| self.apply(Op::Choice, &[test, x, y])).into()
    }

    fn convert(&mut self, ty: Type, inner: Id) -> Found {
        let found = self.eval(inner);
        match (ty == self.real_type()).then(|| self.number(inner)).flatten() {
            Some(operand) => Found::Real(operand),
            None if matches!(found, Found::Pure(_) | Found::Integer(_)) => Found::Pure(ty),
            None => Found::Unknown,
        }
    }

    fn call(&mut self, path: &str, arguments: &[Id]) -> Found {
        let (unit, language) = (self.unit, self.unit.language);
        let cast = path
            .strip_prefix("static_cast<")
            .and_then(|ty| ty.strip_suffix('>'))
            .or(unit.type_names.contains(path).then_some(path));
        let kind = |id: Id| unit.key(unit.source(id).rsplit('=').next().unwrap_or_default().trim());
        match (path, arguments) {
            (_, &[inner]) if let Some(ty) = cast => self.convert(unit.c_type(ty), inner),
            ("dble" | "real", &[inner, ref rest @ ..]) if language.is_fortran() && rest.len() < 2 => {
                let kind = rest.first().map_or(if path == "dble" { "8" } else { "" }.into(), |&id| kind(id));
                self.convert(Base::Real(unit.fortran_precision(&kind)).into(), inner)
            }
            ("merge", &[a, b, condition]) if language.is_fortran() => self.choice([condition, a, b]),
            _ if unit.options.pure.contains(path) => self.pure_call(path, arguments),
            _ if let Some(inline) = unit.inlines.get(path) => {
                let Some(parameters) = inline
                    .parameters
                    .as_ref()
                    .filter(|names| names.len() == arguments.len() && self.arguments.len() < MACRO_DEPTH)
                else {
                    return Found::Unknown;
                };
                // A function converts its arguments, so only those that need no conversion can be put in.
                if inline.precision.as_ref().is_some_and(|own| {
                    *own != self.precision || !arguments.iter().all(|&argument| self.eval(argument).is_in(own))
                }) {
                    return Found::Unknown;
                }
                self.arguments.push(parameters.iter().map(String::as_str).zip(arguments.iter().copied()).collect());
                let found = self.eval(inline.body);
                self.arguments.pop();
                match found {
                    Found::Real(operand) => Found::Real(Operand { is_derived: true, ..operand }),
                    _ => Found::Unknown,
                }
            }
            _ => unit.builtin(path).map_or(Found::Unknown, |builtin| self.builtin_call(path, builtin, arguments)),
        }
    }

    fn builtin_call(&mut self, path: &str, builtin: Builtin, arguments: &[Id]) -> Found {
        let language = self.unit.language;
        let found: Vec<Found> = arguments.iter().map(|&argument| self.eval(argument)).collect();
        let is_double = self.precision.bits().is_none_or(|bits| bits == 64);
        let is_in_precision = match builtin.only {
            Some(only) => only == self.precision.meaning || only == "double" && is_double,
            None => {
                !language.is_typed()
                    || found.iter().any(|found| found.is_in(&self.precision))
                    || language.is_c()
                        && is_double
                        && !["abs", "min", "max"].contains(&builtin.name)
                        && found.iter().all(Found::is_integer)
            }
        };
        // MATLAB's `max(a, b, 2)` is no function of three numbers.
        let takes = builtin.takes(arguments.len()) && (language != Language::Matlab || arguments.len() <= 2);
        let operands = arguments.iter().zip(found).map(|(&id, found)| {
            let operand = self.convert_found(id, found);
            if is_in_precision && takes { operand } else { None }
        });
        let Some(operands) = operands.collect::<Option<Vec<Operand>>>() else { return Found::Unknown };
        // These differ among languages for NaN or for complex numbers, so the optimizer must not look into them.
        let is_opaque = builtin.name == "fmod"
            || builtin.is_extreme()
            || !language.is_typed() && matches!(builtin.name, "abs" | "floor" | "ceil" | "sign" | "pow");
        let is_taken = |callee: &Callee| callee.known_as == Some(builtin.name) && callee.spelling != path;
        let known_as =
            (builtin.is_known() && !is_opaque && !self.graph.callees.iter().any(is_taken)).then_some(builtin.name);
        let callee = self.callee(path, known_as, is_opaque || !builtin.is_known());
        self.apply(
            if builtin.name == "pow" && !is_opaque { Op::Binary(Binary::Pow) } else { Op::Call(callee) },
            &operands,
        )
        .into()
    }

    fn pure_call(&mut self, path: &str, arguments: &[Id]) -> Found {
        let found: Vec<Found> = arguments.iter().map(|&argument| self.eval(argument)).collect();
        let language = self.unit.language;
        let is_real = |found: &Found| {
            found.is_in(&self.precision)
                || !language.is_typed()
                || language.is_c() && matches!(found, Found::Integer(_))
        };
        if found.iter().all(is_real)
            && let Some(operands) = arguments.iter().map(|&argument| self.number(argument)).collect::<Option<Vec<_>>>()
        {
            let callee = self.callee(path, None, false);
            return self.apply(Op::Call(callee), &operands).into();
        }
        if found.iter().any(|found| matches!(found, Found::Unknown)) {
            Found::Unknown
        } else {
            Found::Pure(self.real_type())
        }
    }

    fn callee(&mut self, spelling: &str, known_as: Option<&'static str>, keeps_type: bool) -> usize {
        self.graph.callees.iter().position(|callee| callee.spelling == spelling).unwrap_or_else(|| {
            self.graph.callees.push(Callee { spelling: spelling.into(), known_as, keeps_type });
            self.graph.callees.len() - 1
        })
    }
}
