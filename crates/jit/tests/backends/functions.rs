//! The mathematical functions. `tests/tools/test_functions.py` measures their errors with mpmath.

use dagopt_core::slopes::{Arithmetic, Doubles};
use dagopt_core::{Binary, Math, Node, Random};
use dagopt_jit::{Backend, Float};

use crate::formulas::{EDGES, number, single};
use crate::{compiled, computed, is_same};

/// The scalar routines themselves are off by up to two units in the last place.
const TOLERANCE: f64 = 4.0;

fn expect_values<T: Float>(epsilon: f64, least: f64) {
    let random = &mut Random::new(0);
    let edges: Vec<f64> = EDGES.iter().flat_map(|&edge| [edge, -edge]).collect();
    let mut points: Vec<[f64; 2]> = edges.iter().flat_map(|&x| edges.iter().map(move |&y| [x, y])).collect();
    points.extend((0..3000).map(|_| [number(random), number(random)]));
    let inputs = [0, 1].map(|slot| points.iter().map(|point| T::rounded(point[slot])).collect::<Vec<T>>());
    let calls = Math::ALL.iter().map(|&function| Node::Math(function, (0..function.arity()).collect()));
    for operation in calls.chain([Binary::Pow, Binary::Rem].map(|operator| Node::Binary(operator, 0, 1))) {
        let formulas = single(operation.clone());
        let values = computed(&compiled(&formulas, Backend::Portable), &inputs, 1).remove(0);
        for (point, &value) in values.iter().enumerate() {
            let [x, y] = [0, 1].map(|slot| inputs[slot][point].widened());
            let scalar = T::rounded(Doubles.apply(operation.arithmetic().unwrap(), x, y));
            let (ours, theirs) = (value.widened(), scalar.widened());
            let is_ordinary = theirs != 0.0 && theirs.is_finite();
            let is_close = is_ordinary && (ours - theirs).abs() <= (TOLERANCE * epsilon * theirs.abs()).max(least);
            assert!(is_close || is_same(value, scalar), "{operation:?} of {x:e}, {y:e} is {ours:e}, not {theirs:e}");
        }
        for backend in Backend::available() {
            let others = computed(&compiled(&formulas, backend), &inputs, 1).remove(0);
            assert!(others.iter().zip(&values).all(|(&a, &b)| is_same(a, b)), "{operation:?} on {backend}");
        }
    }
}

#[test]
fn doubles_agree_with_the_scalar_routines_and_among_the_back_ends() {
    expect_values::<f64>(f64::EPSILON, 5e-324);
}

#[test]
fn floats_do_too() {
    expect_values::<f32>(f32::EPSILON.into(), f32::from_bits(1).into());
}
