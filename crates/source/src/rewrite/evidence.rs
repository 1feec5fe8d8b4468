//! What shows that a variable is a float, in a language that declares no types.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::types::{Base, NumberType, Shape, Type};

/// For each variable, a type that fits every value that it is ever given. Types only widen, so readings come to an end.
#[derive(Clone, Default)]
pub(super) struct Widest {
    types: FxHashMap<String, Type>,
    pub changes: usize,
}

#[derive(Default)]
pub(super) struct Evidence {
    pub widest: Widest,
    /// The type of the last value, where only one assignment can have given that.
    latest: FxHashMap<String, Type>,
    /// The variables that were given values, in order.
    history: Vec<String>,
    has_value: FxHashSet<String>,
}

/// A type that fits the values of both.
pub(super) fn either(a: &Type, b: &Type) -> Type {
    let (Some(x), Some(y)) = (a.operand(), b.operand()) else {
        let is_unknown = a.base == Base::Unknown || b.base == Base::Unknown;
        return if is_unknown { Type::default() } else { Base::Other.into() };
    };
    if !x.is_real() && !y.is_real() {
        return a.clone();
    }
    let may_be_whole = [x, y].iter().any(|base| base.is_integer() || base.number().is_some_and(|ty| ty.may_be_whole));
    let shape = if a.shape == b.shape { a.shape.clone() } else { Shape::Elementwise };
    Type { base: Base::Real(NumberType { may_be_whole, ..NumberType::named("double") }), shape }
}

impl Evidence {
    pub fn new(widest: Widest) -> Evidence {
        Evidence { widest, ..Evidence::default() }
    }

    pub fn bind(&mut self, name: &str, ty: Type) {
        let may_be_whole = |ty: &Type| ty.base.number().is_some_and(|ty| ty.may_be_whole);
        let known = self.widest.types.get(name);
        let widest = known.map_or(ty.clone(), |known| either(known, &ty));
        if known.is_none_or(|known| *known != widest || may_be_whole(known) != may_be_whole(&widest)) {
            self.widest.types.insert(name.into(), widest);
            self.widest.changes += 1;
        }
        self.latest.insert(name.into(), ty);
        self.history.push(name.into());
        self.has_value.insert(name.into());
    }

    /// `None` before the first assignment, where MATLAB calls the function with that name.
    pub fn type_of(&self, name: &str) -> Option<Type> {
        self.has_value.get(name)?;
        self.latest.get(name).or(self.widest.types.get(name)).cloned()
    }

    /// A later statement of the body may have run before an earlier one.
    pub fn enter_loop(&mut self) {
        self.latest.clear();
    }

    pub fn mark(&self) -> usize {
        self.history.len()
    }

    /// The assignments since this mark may not have run.
    pub fn leave_block(&mut self, mark: usize) {
        for name in &self.history[mark..] {
            self.latest.remove(name);
        }
    }
}
