//! The values at which two programs are likeliest to part: their own constants, and the ends of the range.

use dagopt_core::{Function, Random, Rational, Ty, Value};
use rustc_hash::FxHashSet;

use super::Difference;
use super::trial::Tester;

/// How many unknowns take each value in turn.
const BREADTH: usize = 8;
/// A near neighbour of a real number lies so many bits below its last one.
const NEAR_BITS: usize = 64;
/// A real number has no ends, so those of a double stand in for them.
const DOUBLE_EXPONENT: i64 = 1023;

const SMALL_FACTOR: f64 = 0.125;

fn next_float(ty: Ty, x: f64, is_up: bool) -> f64 {
    match (ty, is_up) {
        (Ty::F32, true) => (x as f32).next_up().into(),
        (Ty::F32, false) => (x as f32).next_down().into(),
        (_, true) => x.next_up(),
        (_, false) => x.next_down(),
    }
}

/// A value, and those on each side of it: one away, half as far, and very near.
pub(crate) fn around(ty: Ty, centre: &Rational) -> Vec<Value> {
    let mut steps = vec![Rational::ONE];
    if !ty.is_int() {
        steps.push(Rational::power_of_two(-1));
    }
    if ty == Ty::REAL {
        steps.push(Rational::power_of_two(-((centre.bits() + NEAR_BITS) as i64)));
    }
    let neighbours = steps.iter().flat_map(|step| [centre + step, centre - step]);
    let mut values: Vec<Value> =
        [centre.clone()].into_iter().chain(neighbours).filter_map(|x| Value::from_rational(ty, &x)).collect();
    if ty.is_float() {
        values.extend([true, false].map(|is_up| Value::float(ty, next_float(ty, centre.to_f64(), is_up))));
    }
    values
}

/// The largest and the smallest sizes, of one sign.
fn ends(ty: Ty) -> Vec<Value> {
    let floats = |largest: f64, least_normal: f64| {
        let least = next_float(ty, 0.0, true);
        let sizes = [
            largest,
            largest / 2.0,
            least_normal,
            next_float(ty, least_normal, true),
            next_float(ty, least_normal, false),
        ];
        sizes
            .into_iter()
            .chain([1.5 * largest.sqrt(), least, 3.0 * least, 11.0 * least, 0.0, f64::INFINITY, f64::NAN])
            .map(|x| Value::float(ty, x))
            .collect()
    };
    match (ty, ty.width()) {
        (Ty::F32, _) => floats(f32::MAX.into(), f32::MIN_POSITIVE.into()),
        (Ty::F64, _) => floats(f64::MAX, f64::MIN_POSITIVE),
        (_, Some(width)) => [i64::MIN, i64::MAX, i64::MIN / 2].map(|end| Value::Int(end >> (64 - width))).into(),
        _ => [DOUBLE_EXPONENT, -DOUBLE_EXPONENT].map(|exponent| Value::Real(Rational::power_of_two(exponent))).into(),
    }
}

/// Each once, with both signs.
pub(crate) fn special_values(ty: Ty, functions: [&Function; 2]) -> Vec<Value> {
    let constants =
        functions.into_iter().flat_map(|function| function.constants.values()).filter_map(Value::to_rational);
    let mut values = around(ty, &Rational::ZERO);
    values.extend(ends(ty));
    values.extend(constants.flat_map(|constant| around(ty, &constant)));
    let mut met = FxHashSet::default();
    values
        .into_iter()
        .flat_map(|value| [value.clone(), value.negated(ty)])
        .filter(|value| met.insert(value.clone()))
        .collect()
}

/// Gives each special value to one unknown after another, and to all at once.
pub(super) fn search(tester: &mut Tester) -> Option<Difference> {
    let ty = tester.programs[0].program.arith.ty();
    let mut random = Random::new(0);
    for (round, value) in (0..).zip(special_values(ty, tester.programs.map(|code| code.function()))) {
        if tester.fuel == 0 {
            break;
        }
        tester.world.chosen.clear();
        tester.world.seed_simply(round);
        tester.world.drawn.replace(Some(Default::default()));
        if let Some(found) = tester.trial() {
            return Some(found);
        }
        let mut keys: Vec<u64> = tester.world.drawn.take()?.into_keys().collect();
        random.shuffle(&mut keys);
        // A product can overflow in one order and not in another only if some factor is small.
        let backgrounds = [None, Some(Value::float(ty, SMALL_FACTOR))];
        for background in &backgrounds[..if ty.is_float() { 2 } else { 1 }] {
            for chosen in keys.chunks(1).take(BREADTH).chain([&keys[..]]) {
                tester.world.chosen = keys.iter().filter_map(|&key| Some((key, background.clone()?))).collect();
                tester.world.chosen.extend(chosen.iter().map(|&key| (key, value.clone())));
                if tester.fuel > 0
                    && let Some(found) = tester.trial()
                {
                    return Some(found);
                }
            }
        }
    }
    None
}
