//! Decides which expressions are understood in full, and what type each has.
//!
//! An expression has a type only if evaluating it changes nothing, and reads only what its names lead to. Every form
//! that is not listed here has none, and is taken to run unknown code.

use dagopt::Binary;
use rustc_hash::FxHashMap;

use super::evidence::{Evidence, Widest, either};
use super::names::Names;
use crate::deeper;
use crate::expression::literal::Literal;
use crate::expression::{Id, Node, Operator, Unary, fold, is_comparison};
use crate::languages::Semantics;
use crate::library::is_listed;
use crate::syntax::{Function, Unit, Var};
use crate::types::{Base, NumberType, Shape, Type};

pub(super) struct Typing<'a> {
    pub unit: &'a Unit,
    pub function: &'a Function,
    pub semantics: &'a Semantics,
    pub names: Names<'a>,
    pub evidence: Evidence,
    /// The types of the variables that were declared with `auto`.
    pub deduced: FxHashMap<Var, Type>,
    /// Whether the last bits of a result may change.
    pub regroups: bool,
    /// The type of what the caller declares to be real.
    real: Base,
    known: FxHashMap<Id, Option<Type>>,
    /// How many macros the statement in hand has expanded.
    pub expansions: usize,
}

/// The types in which a function may compute, the commonest among its variables first.
pub(super) fn number_types(unit: &Unit, function: &Function) -> Vec<Base> {
    let types = function.variables.iter().map(|variable| &variable.ty).chain([&function.returns]);
    let mut counts: Vec<(&Base, usize)> = Vec::new();
    for base in types.map(|ty| &ty.base).filter(|base| base.number().is_some_and(NumberType::is_tracked)) {
        match counts.iter_mut().find(|(known, _)| *known == base) {
            Some((_, count)) => *count += 1,
            None => counts.push((base, 1)),
        }
    }
    counts.sort_by_key(|&(base, count)| (base.is_integer(), std::cmp::Reverse(count)));
    let mut all: Vec<Base> = counts.into_iter().map(|(base, _)| base.clone()).collect();
    all.retain(|base| base.is_real() || unit.rules.semantics.has_wrapping_integers);
    // A variable may hide the name of a type.
    all.retain(|base| {
        function.variables.iter().all(|variable| {
            !unit.rules.semantics.has_block_scopes || base.number().is_some_and(|ty| ty.name != variable.name)
        })
    });
    // Its members and the file's variables may be doubles, though none of its own is.
    if !all.iter().any(Base::is_real) {
        all.insert(0, Base::Real((unit.rules.library.real_type)(unit, function, unit.rules.library.double)));
    }
    all
}

impl<'a> Typing<'a> {
    pub fn new(unit: &'a Unit, function: &'a Function, widest: Widest, regroups: bool) -> Typing<'a> {
        let (semantics, mut evidence) = (&unit.rules.semantics, Evidence::new(widest));
        if !semantics.is_typed {
            for parameter in function.parameters.iter().map(|&var| &function.variables[var]) {
                evidence.bind(&parameter.name, parameter.ty.clone());
            }
        }
        let real = if semantics.is_typed { number_types(unit, function).remove(0) } else { Base::double() };
        let (names, deduced, known) = (Names::new(unit, function), FxHashMap::default(), FxHashMap::default());
        Typing { unit, function, semantics, names, evidence, deduced, regroups, real, known, expansions: 0 }
    }

    /// Must be called whenever a name may have got another type.
    pub fn forget(&mut self) {
        self.known = FxHashMap::default();
        self.expansions = 0;
    }

    pub fn type_of(&mut self, id: Id) -> Option<Type> {
        let is_in_macro = !self.names.frames.is_empty();
        if !is_in_macro && let Some(known) = self.known.get(&id) {
            return known.clone();
        }
        let ty = deeper(|| self.classify(id));
        if !is_in_macro {
            self.known.insert(id, ty.clone());
        }
        ty
    }

    /// Runs `read` on the argument that a macro's parameter stands for, where the macro was called.
    fn on_argument<T>(&mut self, argument: Id, read: impl FnOnce(&mut Self, Id) -> T) -> T {
        let frame = self.names.frames.pop();
        let result = read(self, argument);
        self.names.frames.extend(frame);
        result
    }

    /// Whether the language itself defines the operators of this type, and how it is tested and copied.
    pub fn is_plain(&self, ty: &Type) -> bool {
        let is_simple = ty.base.number().is_some() || ty.base == Base::Truth;
        match ty.shape {
            _ if !self.semantics.has_overloading => true,
            Shape::Scalar | Shape::Elementwise => is_simple,
            Shape::Array(_) => self.semantics.has_pointers,
            Shape::Matrix(pointers) => pointers > 0,
        }
    }

    /// The type of what the caller declares to be real.
    pub fn declared_real(&self) -> Type {
        Type {
            base: self.real.clone(),
            shape: if self.semantics.is_typed { Shape::Scalar } else { Shape::Elementwise },
        }
    }

    /// Whether the caller declares the name or the field real that an element belongs to.
    fn is_declared_real(&self, mut id: Id) -> bool {
        let (all, real) = (&self.unit.expressions, &self.unit.options.real);
        while let Node::Index(inner, _) | Node::Call(inner, _) | Node::Group(inner) | Node::Unary(_, inner) = all[id] {
            id = inner;
        }
        let last = if let Node::Field(_, field) = &all[id] { Some(field.as_str()) } else { all.name(id) };
        !real.is_empty()
            && (last.is_some_and(|name| real.contains(name)) || all.path(id).is_some_and(|path| real.contains(&path)))
    }

    /// The value of an integer constant.
    pub fn integer(&mut self, id: Id) -> Option<i64> {
        let value = match self.unit.expressions[id] {
            Node::Number => match (self.unit.rules.lexicon.literal)(self.unit.source(id))? {
                Literal::Integer { value, .. } => return Some(value),
                Literal::Real { .. } => return None,
            },
            Node::Name(ref name) => match self.names.argument(name) {
                Some(argument) => return self.on_argument(argument, Self::integer),
                None => return self.names.counter(name),
            },
            Node::Group(inner) | Node::Unary(Unary::Plus, inner) => return deeper(|| self.integer(inner)),
            Node::Unary(Unary::Minus, inner) => deeper(|| self.integer(inner))?.checked_neg()?,
            // A long sum is deep on its left, so its right operand ends the search sooner.
            Node::Binary(Operator::Plain(op) | Operator::Matrix(op), a, b) => {
                let b = deeper(|| self.integer(b))?;
                fold(op, deeper(|| self.integer(a))?, b, self.semantics.is_typed)?
            }
            _ => return None,
        };
        // Unsigned numbers wrap around, and a float has a negative zero.
        let is_exact = if self.semantics.has_integers { self.type_of(id)? == Base::int().into() } else { value != 0 };
        if is_exact && i32::try_from(value).is_ok() { Some(value) } else { None }
    }

    fn classify(&mut self, id: Id) -> Option<Type> {
        let unit = self.unit;
        match &unit.expressions[id] {
            Node::Number => Some(match (unit.rules.lexicon.literal)(unit.source(id))? {
                Literal::Integer { ty, .. } if self.semantics.has_integers => Base::Integer(ty).into(),
                Literal::Integer { .. } => Base::double().into(),
                Literal::Real { kind, .. } => {
                    Base::Real((unit.rules.library.real_type)(unit, self.function, &kind)).into()
                }
            }),
            Node::Name(name) => self.name(name),
            Node::Text => Some(Base::Other.into()),
            Node::Group(inner) => self.type_of(*inner),
            Node::Unary(Unary::Dereference, pointer) => self.element(*pointer, &[]),
            Node::Unary(op, inner) => self.unary(*op, *inner),
            Node::Binary(op, a, b) => self.binary(*op, *a, *b),
            Node::Choice(parts) => self.choice(*parts),
            Node::Index(array, subscripts) => self.element(*array, subscripts),
            Node::Call(array, subscripts) if self.is_array(*array) => self.element(*array, subscripts),
            Node::Call(callee, arguments) => self.call(*callee, arguments),
            Node::Field(owner, field) => self.field(id, *owner, field),
            Node::Cast(ty, inner) => {
                let (ty, own) =
                    ((unit.rules.library.cast_type)(unit, ty, self.function.span.start), self.type_of(*inner)?);
                if self.is_plain(&ty) && self.is_plain(&own) { Some(ty) } else { None }
            }
            Node::List(items) | Node::Range(items) => {
                items.iter().try_for_each(|&item| self.type_of(item).map(drop))?;
                Some(Base::Other.into())
            }
            Node::Keyword(..) | Node::Assign(..) => None,
        }
    }

    fn name(&mut self, name: &str) -> Option<Type> {
        let (unit, library) = (self.unit, &self.unit.rules.library);
        let is_real = unit.options.real.contains(name);
        if let Some(argument) = self.names.argument(name) {
            return self.on_argument(argument, Self::type_of);
        } else if let Some(inline) = unit.inline(name, self.function.span.start)
            && inline.parameters.is_none()
            && unit.expressions.is_literal(inline.body)
        {
            return self.type_of(inline.body);
        } else if unit.macros.contains(name) {
            return if is_real { Some(self.declared_real()) } else { None };
        } else if self.names.variable(name).is_some() || self.names.counter(name).is_some() {
            // A macro that names a variable reads it where no text shows that.
            return if self.names.frames.is_empty() { self.variable(name, is_real) } else { None };
        }
        let is_call = self.semantics.calls_index && !self.semantics.is_typed;
        Some(if unit.builtin_constant(name).is_some() {
            Base::double().into()
        } else if library.truths.contains(&name) {
            Base::Truth.into()
        } else if is_listed(library.nulls, name) {
            Type::from(Base::Other).pointer()
        } else if is_listed(library.counts, name) {
            Base::double().into()
        } else if unit.enumerators.contains(name) {
            Base::Integer(NumberType::untracked()).into()
        } else if is_call || unit.imports.contains_key(name) {
            return None;
        } else if is_real && !is_listed(library.standard, name) {
            self.declared_real()
        } else if unit.has_hidden_macros {
            return None;
        } else {
            Type::default()
        })
    }

    fn variable(&self, name: &str, is_real: bool) -> Option<Type> {
        if self.names.counter(name).is_some() {
            return Some(Base::int().into());
        } else if self.names.is_doubted(name) {
            return None;
        }
        let (declared, var) = (&self.names.variable(name)?.ty, self.names.var(name));
        let ty = match var {
            Some(var) if self.semantics.is_typed => self.deduced.get(&var).unwrap_or(declared).clone(),
            Some(_) if declared.base != Base::Other => {
                self.evidence.type_of(name).or(if is_real { Some(Type::default()) } else { None })?
            }
            _ => declared.clone(),
        };
        Some(match ty.base {
            Base::Unknown if is_real && ty.shape != Shape::Scalar => Type { base: self.real.clone(), ..ty },
            Base::Unknown if is_real => self.declared_real(),
            _ => ty,
        })
    }

    /// Whether round brackets after this select an element.
    pub fn is_array(&mut self, id: Id) -> bool {
        let name = self.unit.expressions.name(id);
        if !self.semantics.is_typed {
            return self.semantics.calls_index && name.is_some_and(|name| self.names.var(name).is_some());
        }
        let Some(ty) = self.type_of(id) else { return false };
        let is_function = |name: &str| {
            let takes = |count: usize| self.unit.builtin(self.function, name, &[id; 3][..count]).is_some();
            self.unit.defined.contains(name) || self.unit.options.pure.contains(name) || (1..=3).any(takes)
        };
        let is_undeclared =
            name.and_then(|name| self.names.variable(name)).is_none_or(|own| own.ty.base == Base::Unknown);
        match ty.shape {
            Shape::Matrix(pointers) => pointers == 0,
            Shape::Scalar if !is_undeclared || name.is_some_and(is_function) => false,
            Shape::Scalar => self.semantics.calls_index && self.is_declared_real(id),
            Shape::Array(_) | Shape::Elementwise => self.semantics.calls_index,
        }
    }

    /// With no subscripts, the target of a pointer.
    fn element(&mut self, array: Id, subscripts: &[Id]) -> Option<Type> {
        let ty = self.type_of(array)?;
        let types: Vec<Type> = subscripts.iter().map(|&subscript| self.type_of(subscript)).collect::<Option<_>>()?;
        // C itself converts any index to an integer.
        let is_single = types.iter().all(Type::is_number) || !self.semantics.has_overloading;
        match ty.shape {
            Shape::Elementwise if !ty.base.is_real() => None,
            Shape::Elementwise if self.semantics.calls_index && is_single && !types.is_empty() => Some(ty.base.into()),
            Shape::Elementwise => Some(ty),
            Shape::Scalar if self.semantics.is_typed && is_single && self.is_declared_real(array) => {
                Some(self.declared_real())
            }
            Shape::Scalar if !self.semantics.has_overloading => Some(Type::default()),
            Shape::Array(_) | Shape::Matrix(_) if is_single => ty.element(subscripts.len().max(1)),
            // It is a section, or has an array of indices.
            Shape::Array(_) if !self.semantics.has_pointers => Some(Base::Other.into()),
            _ => None,
        }
    }

    fn field(&mut self, id: Id, owner: Id, field: &str) -> Option<Type> {
        let all = &self.unit.expressions;
        let is_variable = all.root(id).is_some_and(|root| self.names.variable(root).is_some());
        if !is_variable && all.path(id).is_some_and(|path| self.unit.builtin_constant(&path).is_some()) {
            return Some(Base::double().into());
        }
        let whole = self.type_of(owner)?;
        let ty = self.unit.field(&whole, field);
        if whole.shape == Shape::Elementwise && is_listed(self.unit.rules.library.properties, field) {
            Some(Type::from(Base::Integer(NumberType::untracked())).pointer())
        } else if self.semantics.is_typed
            && !self.semantics.has_pointers
            && !matches!(whole.scalar(), Some(Base::Record(_) | Base::Unknown | Base::Real(_)))
        {
            // The field of an array is an array.
            Some(Base::Other.into())
        } else if self.unit.macros.contains(field) {
            None
        } else if ty.base == Base::Unknown && self.is_declared_real(id) {
            Some(self.declared_real())
        } else if self.semantics.is_typed {
            Some(ty)
        } else {
            None
        }
    }

    /// What a value counts as in arithmetic.
    pub fn operand(&self, ty: &Type) -> Option<Base> {
        match ty.operand() {
            Some(Base::Integer(integer)) if integer.is_narrow() => Some(Base::int()),
            None if self.semantics.truth_is_integer && ty.scalar() == Some(&Base::Truth) => Some(Base::int()),
            base => base.cloned(),
        }
    }

    fn unary(&mut self, op: Unary, inner: Id) -> Option<Type> {
        let ty = self.type_of(inner)?;
        match (op, self.operand(&ty)) {
            (Unary::Address | Unary::Step(_), _) => None,
            (Unary::Not, _) if self.is_plain(&ty) => Some(truth([&ty, &ty])),
            (_, Some(base)) => Some(Type { base, ..ty }),
            _ if !self.semantics.has_overloading => Some(Type::default()),
            _ => None,
        }
    }

    /// Code for a type of unknown precision writes its constants as doubles. Where the last bits may change, they
    /// count as constants of that type.
    pub fn adapts(&mut self, id: Id, to: &Base) -> bool {
        let is_open = matches!(to, Base::Real(ty) if ty.is_tracked() && ty.bits().is_none());
        self.regroups
            && is_open
            && self.unit.expressions.is_literal(id)
            && self.type_of(id) == Some(Base::double().into())
    }

    /// The type in which two numbers are combined.
    pub fn common(&mut self, a: Id, b: Id) -> Option<Base> {
        let [x, y] = [self.type_of(a)?, self.type_of(b)?].map(|ty| self.operand(&ty));
        let (x, y) = (x?, y?);
        if self.adapts(b, &x) {
            Some(x)
        } else if self.adapts(a, &y) {
            Some(y)
        } else {
            x.common(&y)
        }
    }

    pub fn binary(&mut self, op: Operator, a: Id, b: Id) -> Option<Type> {
        let (x, y) = (self.type_of(a)?, self.type_of(b)?);
        if !self.is_plain(&x) || !self.is_plain(&y) {
            return None;
        }
        let op = match op {
            Operator::And | Operator::Or if self.semantics.logic_gives_operand => return Some(either(&x, &y)),
            Operator::And | Operator::Or => return Some(truth([&x, &y])),
            Operator::Plain(op) if is_comparison(op) => return Some(truth([&x, &y])),
            Operator::Plain(op) | Operator::Matrix(op) => op,
            Operator::FloorDivision | Operator::Modulo => Binary::Rem,
            Operator::Sequence | Operator::Relation | Operator::Definition | Operator::Other => return None,
        };
        // A negated integer has lost the sign of its zero.
        let is_negated =
            matches!(self.unit.expressions[a], Node::Unary(Unary::Minus, _)) && matches!(op, Binary::Mul | Binary::Div);
        if self.unit.rules.grammar.has_loose_sign
            && is_negated
            && x.is_integer()
            && (y.is_integer() || self.integer(a).is_none_or(|n| n == 0))
        {
            return None;
        }
        // It works on pointers, or on types of C that are not known.
        let Some(base) = self.common(a, b) else {
            return if self.semantics.has_pointers { Some(Type::default()) } else { None };
        };
        let base = match (op, base) {
            (Binary::Shl | Binary::Shr, _) => self.operand(&x)?,
            (Binary::Div, _) if !self.semantics.is_typed => Base::double(),
            // A negative exponent would give a float.
            (Binary::Pow, Base::Integer(_)) if !self.semantics.is_typed && self.integer(b).is_none_or(|n| n < 0) => {
                Base::Other
            }
            (_, base) => base,
        };
        Some(Type { base, shape: shape([&x, &y]) })
    }

    pub fn choice(&mut self, [condition, a, b]: [Id; 3]) -> Option<Type> {
        let (test, x, y) = (self.type_of(condition)?, self.type_of(a)?, self.type_of(b)?);
        if ![&test, &x, &y].iter().all(|ty| self.is_plain(ty)) {
            return None;
        }
        Some(if self.semantics.is_typed { self.common(a, b).unwrap_or_default().into() } else { either(&x, &y) })
    }
}

pub(super) fn shape<'t>(types: impl IntoIterator<Item = &'t Type>) -> Shape {
    if types.into_iter().any(|ty| ty.shape == Shape::Elementwise) { Shape::Elementwise } else { Shape::Scalar }
}

fn truth(operands: [&Type; 2]) -> Type {
    Type { base: Base::Truth, shape: shape(operands) }
}
