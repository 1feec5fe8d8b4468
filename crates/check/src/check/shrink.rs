//! Makes the numbers of a counterexample small, so that a person can follow it by hand.

use dagopt_core::{Random, Rational, Ty, Value};

/// The largest whole number that counts as small.
const SMALL: i64 = 9;
/// How many random small inputs are tried with whole numbers, and then with tenths.
const ROUNDS: usize = 32;
/// Beyond so many unknowns, nobody follows a counterexample by hand.
const MOST_UNKNOWNS: usize = 64;

fn is_small(value: &Value) -> bool {
    value.to_i64().is_some_and(|whole| (-SMALL..=SMALL).contains(&whole))
}

/// Offers `differs` ever simpler inputs in place of `values`. The last one that it accepts is the result.
pub(crate) fn shrink(ty: Ty, mut values: Vec<Value>, mut differs: impl FnMut(&[Value]) -> bool) {
    if values.len() > MOST_UNKNOWNS || values.iter().all(is_small) {
        return;
    }

    // All change at once, since two inputs may have to stay equal. Tenths show how floats round.
    let mut random = Random::new(0);
    let denominators: &[i64] = if ty.is_int() { &[1] } else { &[1, 10] };
    for &denominator in denominators {
        for _ in 0..ROUNDS {
            let mut draw = |old: &Value| {
                let numerator = random.below(2 * SMALL as usize + 1) as i64 - SMALL;
                let new = Value::from_rational(ty, &(&Rational::from(numerator) / &Rational::from(denominator)));
                if is_small(old) { old.clone() } else { new.expect("every type has these numbers") }
            };
            if differs(&values.iter().map(&mut draw).collect::<Vec<_>>()) {
                return;
            }
        }
    }

    for place in 0..values.len() {
        let old = values[place].clone();
        let mut accepts = |whole: i64| {
            let kept = std::mem::replace(&mut values[place], Value::of(ty, whole));
            let is_accepted = differs(&values);
            if !is_accepted {
                values[place] = kept;
            }
            is_accepted
        };
        if is_small(&old) || (1..=SMALL).flat_map(|size| [size, -size]).chain([0]).any(&mut accepts) {
            continue;
        }
        // Bisection finds a threshold, such as the 1001 of `a > 1000`.
        let Some(mut differing) = old.to_rational().and_then(|exact| exact.truncate().to_i64()) else { continue };
        let mut agreeing = 0;
        while differing.abs_diff(agreeing) > 1 {
            let middle = agreeing + (differing - agreeing) / 2;
            if accepts(middle) {
                differing = middle;
            } else {
                agreeing = middle;
            }
        }
    }
}
