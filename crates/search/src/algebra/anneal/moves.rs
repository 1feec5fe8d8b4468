//! The moves: each gives one node another definition with the same value.

use dagopt_core::modular;
use smallvec::SmallVec;

use super::graph::{Graph, Node};
use crate::algebra::parts::circuit::{Kind, Law, Wire};

pub(super) type Definition = (Kind, Wire, Wire);

/// A factor, and whether it divides.
type Power = (Wire, bool);

/// Random choices, cut from one number.
pub(super) struct Dice(pub u64);

impl Dice {
    #[inline]
    pub fn roll(&mut self, bits: u32) -> usize {
        let face = self.0 & ((1 << bits) - 1);
        self.0 >>= bits;
        face as usize
    }

    #[inline]
    fn shuffled<T>(&mut self, a: T, b: T) -> (T, T) {
        if self.roll(1) == 0 { (a, b) } else { (b, a) }
    }
}

impl Graph<'_> {
    #[inline]
    pub fn propose(&mut self, index: usize, dice: &mut Dice) -> Option<Definition> {
        let Node { kind, a, b, .. } = self.nodes[index];
        // Of 32 moves, most regroup or factor, since those are the likeliest to be accepted.
        let (choice, wire) = (dice.roll(5), Wire::to(index));
        if kind == Kind::Add {
            let (u, v) = dice.shuffled(a, b);
            return match choice {
                0..14 => self.regroup_terms(u, v, dice).or_else(|| self.factor(u, v, dice)),
                14..22 => self.factor(u, v, dice).or_else(|| self.regroup_terms(u, v, dice)),
                22..26 => self.rescale(u, v),
                26..29 => self.cancel(u, v, dice),
                _ => self.reuse(wire, dice),
            };
        }
        self.pass_down_inverse(index);
        let (u, v) = dice.shuffled((a, false), (b, kind == Kind::Div));
        match choice {
            0..20 => self.regroup_factors(u, v, dice).or_else(|| self.regroup_factors(v, u, dice)),
            20..29 => self.distribute(u, v, dice).or_else(|| self.distribute(v, u, dice)),
            _ => self.reuse(wire, dice),
        }
    }

    #[inline]
    fn terms(&self, wire: Wire, dice: &mut Dice) -> Option<(Wire, Wire)> {
        let &Node { kind, a, b, .. } = self.node(wire);
        (kind == Kind::Add).then(|| dice.shuffled(a.negated_if(wire.is_negated()), b.negated_if(wire.is_negated())))
    }

    #[inline]
    fn factors(&self, (wire, divides): Power, dice: &mut Dice) -> Option<(Power, Power)> {
        let &Node { kind, a, b, .. } = self.node(wire);
        let powers = || ((a.negated_if(wire.is_negated()), divides), (b, divides != (kind == Kind::Div)));
        matches!(kind, Kind::Mul | Kind::Div).then(powers).map(|(a, b)| dice.shuffled(a, b))
    }

    #[inline]
    fn product(&mut self, a: Power, b: Power) -> Option<Power> {
        match (a.1, b.1) {
            (false, true) => Some((self.div(a.0, b.0)?, false)),
            (true, false) => Some((self.div(b.0, a.0)?, false)),
            _ => Some((self.mul(a.0, b.0)?, a.1)),
        }
    }

    #[inline]
    fn define_product(&self, a: Power, b: Power) -> Option<Definition> {
        match (a.1, b.1) {
            (false, false) => Some((Kind::Mul, a.0, b.0)),
            (false, true) => self.is_divisor(b.0).then_some((Kind::Div, a.0, b.0)),
            (true, false) => self.is_divisor(a.0).then_some((Kind::Div, b.0, a.0)),
            (true, true) => None,
        }
    }

    /// `(a + b) + v ==> (a + v) + b`, and `(a + b) + (c + d) ==> (a + c) + (b + d)`
    #[inline]
    fn regroup_terms(&mut self, u: Wire, v: Wire, dice: &mut Dice) -> Option<Definition> {
        let (u, v) = if self.node(u).kind == Kind::Add { (u, v) } else { (v, u) };
        let (a, b) = self.terms(u, dice)?;
        match self.terms(v, dice) {
            Some((c, d)) if dice.roll(2) == 0 => Some((Kind::Add, self.add(a, c)?, self.add(b, d)?)),
            _ => Some((Kind::Add, self.add(a, v)?, b)),
        }
    }

    /// The same for products and quotients.
    #[inline]
    fn regroup_factors(&mut self, u: Power, v: Power, dice: &mut Dice) -> Option<Definition> {
        let (a, b) = self.factors(u, dice)?;
        let (first, second) = match self.factors(v, dice) {
            Some((c, d)) if dice.roll(2) == 0 => (self.product(a, c)?, self.product(b, d)?),
            // `(a * b) / v ==> b / (v / a)`
            _ if a.1 != v.1 && !b.1 && self.is_divisor(a.0) && self.is_divisor(v.0) && dice.roll(1) == 0 => {
                ((self.product((a.0, !a.1), (v.0, !v.1))?.0, true), b)
            }
            _ => (self.product(a, v)?, b),
        };
        self.define_product(first, second)
    }

    /// Ways to see a wire as one factor times one or two others.
    #[inline]
    fn views(&self, wire: Wire, dice: &mut Dice) -> SmallVec<[[Power; 3]; 5]> {
        let one = (self.one, false);
        let mut views = SmallVec::new();
        views.push([(wire, false), one, one]);
        if let Some((a, b)) = self.factors((wire, false), dice) {
            views.extend([[a, b, one], [b, a, one]]);
            if let Some((c, d)) = self.factors(a, dice) {
                views.extend([[c, d, b], [d, c, b]]);
            }
        }
        views
    }

    /// `a * b + a * c ==> a * (b + c)`
    #[inline]
    fn factor(&mut self, u: Wire, v: Wire, dice: &mut Dice) -> Option<Definition> {
        let (left, right) = (self.views(u, dice), self.views(v, dice));
        let is_shared = |a: Power, b: Power| a.0.plain() == b.0.plain() && a.1 == b.1 && a.0.plain() != self.one;
        let (left, right) =
            left.iter().find_map(|left| Some((left, right.iter().find(|right| is_shared(left[0], right[0]))?)))?;
        let mut rest = |view: &[Power; 3]| {
            let (wire, divides) = if view[2].0 == self.one { view[1] } else { self.product(view[1], view[2])? };
            Some(if divides { self.div(self.one, wire)? } else { wire }.negated_if(view[0].0.is_negated()))
        };
        let (b, c) = (rest(left)?, rest(right)?);
        let sum = self.add(b, c)?;
        self.define_product((left[0].0.plain(), left[0].1), (sum, false))
    }

    /// A wire as a constant times the rest.
    #[inline]
    fn coefficient(&self, wire: Wire) -> Option<(Wire, Wire)> {
        let &Node { kind, a, b, .. } = self.node(wire);
        let (a, b) = if self.is_constant(b) { (b, a) } else { (a, b) };
        (kind == Kind::Mul && self.is_constant(a)).then(|| (a.negated_if(wire.is_negated()), b))
    }

    /// Multiplies a wire by a factor, into its coefficient if both are constants.
    #[inline]
    fn scale(&mut self, wire: Wire, factor: Power) -> Option<Wire> {
        match self.coefficient(wire) {
            Some((coefficient, rest)) if self.is_constant(factor.0) => {
                self.product((coefficient, false), factor).and_then(|scaled| self.mul(scaled.0, rest))
            }
            _ => self.product((wire, false), factor).map(|product| product.0),
        }
    }

    /// `2 * a + 6 * b ==> 2 * (a + 3 * b)`
    #[inline]
    fn rescale(&mut self, u: Wire, v: Wire) -> Option<Definition> {
        let ((coefficient, a), v) =
            self.coefficient(u).map(|split| (split, v)).or_else(|| Some((self.coefficient(v)?, u)))?;
        let b = self.scale(v, (coefficient, true))?;
        Some((Kind::Mul, coefficient, self.add(a, b)?))
    }

    /// `(a + b) * v ==> a * v + b * v`
    #[inline]
    fn distribute(&mut self, u: Power, v: Power, dice: &mut Dice) -> Option<Definition> {
        let (a, b) = self.terms(u.0, dice)?;
        if u.1 {
            return None;
        }
        // The factor may join one factor of a term instead of the whole.
        let first = match self.factors((a, false), dice) {
            Some((c, d)) if dice.roll(1) == 0 => {
                self.product(c, v).and_then(|inner| self.product(inner, d)).filter(|power| !power.1)?.0
            }
            _ => self.scale(a, v)?,
        };
        Some((Kind::Add, first, self.scale(b, v)?))
    }

    /// With `s = u + t` at hand, `u + v ==> s + (v - t)`.
    #[inline]
    fn cancel(&mut self, u: Wire, v: Wire, dice: &mut Dice) -> Option<Definition> {
        let user = Wire::to(self.node(u).user as usize);
        let (first, second) = self.terms(user, dice)?;
        if self.node(user).uses == 0 {
            return None;
        }
        let (same, other) = if first.plain() == u.plain() { (first, second) } else { (second, first) };
        let is_opposite = same != u;
        let rest = (same.plain() == u.plain()).then(|| self.add(v, other.negated_if(!is_opposite)))??;
        Some((Kind::Add, user.negated_if(is_opposite), rest))
    }

    /// Looks for the node as the sum or the product of some other node and a third.
    #[inline]
    fn reuse(&mut self, wire: Wire, dice: &mut Dice) -> Option<Definition> {
        let other = match dice.roll(1) {
            0 => Wire::to(((dice.roll(24) as u64 * self.nodes.len() as u64) >> 24) as usize),
            _ => {
                let mut below = wire;
                for _ in 0..1 + dice.roll(1) + dice.roll(1) {
                    let node = self.node(below);
                    below = if node.kind.is_operation() { dice.shuffled(node.a, node.b).0 } else { below };
                }
                let user = self.node(below).user as usize;
                Wire::to(if dice.roll(1) == 0 { user } else { self.nodes[user].user as usize })
            }
        };
        if self.node(other).uses == 0 || other == wire {
            return None;
        }
        let (value, theirs) = (self.value(wire), self.value(other));
        let sum = |other: Wire| Some((Kind::Add, other, self.find(modular::sub(value, self.value(other)))?));
        let quotient =
            || (self.law == Law::Field && self.is_divisor(other) && !self.is_constant(other)).then_some(Kind::Div);
        sum(other)
            .or_else(|| sum(-other))
            .or_else(|| Some((quotient()?, self.find(modular::mul(value, theirs))?, other)))
    }
}
