//! The size of a value's largest term, at a few points where the variables have very different sizes.
//!
//! Sizes are logarithms, so a product adds them and a sum takes the larger. `4*(2*t - 1) - t + 2` has nearly the outline
//! of `7*t - 2`, while `(a + t) - t` stands out from `a` wherever `t` is the larger.

use dagopt_core::Random;

use crate::algebra::parts::circuit::Kind;

const POINTS: usize = 16;
/// The steps in a factor of two.
const STEPS_PER_BIT: i16 = 4;
/// A variable lies within this many steps of one.
const SPREAD: i16 = 32 * STEPS_PER_BIT;
/// An outline may grow by a factor of four.
const SLACK: i16 = 2 * STEPS_PER_BIT;

#[derive(Clone, Copy)]
pub(super) struct Outline {
    sizes: [i16; POINTS],
    /// A bit for each variable that it reads. Variables share bits if there are more than 64.
    variables: u64,
}

impl Outline {
    pub fn variable(number: usize) -> Outline {
        let mut random = Random::new(number as u64);
        Outline {
            sizes: [0; POINTS].map(|_| random.below(2 * SPREAD as usize) as i16 - SPREAD),
            variables: 1 << (number % 64),
        }
    }

    pub fn constant(log2: f64) -> Outline {
        Outline { sizes: [(log2 * f64::from(STEPS_PER_BIT)) as i16; POINTS], variables: 0 }
    }

    #[inline]
    pub fn apply(kind: Kind, a: &Outline, b: &Outline) -> Outline {
        let sizes = match kind {
            Kind::Add => std::array::from_fn(|point| a.sizes[point].max(b.sizes[point])),
            Kind::Div => std::array::from_fn(|point| a.sizes[point].saturating_sub(b.sizes[point])),
            _ => std::array::from_fn(|point| a.sizes[point].saturating_add(b.sizes[point])),
        };
        Outline { sizes, variables: a.variables | b.variables }
    }

    /// Whether it reads no other variable than `old`, and is nowhere much larger.
    #[inline]
    pub fn is_within(&self, old: &Outline) -> bool {
        let is_near = |(&new, &old): (&i16, &i16)| new < i16::MAX && old > i16::MIN && new <= old.saturating_add(SLACK);
        self.variables & !old.variables == 0 && self.sizes.iter().zip(&old.sizes).all(is_near)
    }
}
