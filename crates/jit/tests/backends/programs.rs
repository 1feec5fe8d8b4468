//! Whole functions: the interpreter against plain arithmetic, and the other back ends against the interpreter.

use dagopt_core::slopes::{Arithmetic, Doubles};
use dagopt_core::{Binary, Formulas, Mark, Node, Precision, Random};
use dagopt_jit::{Backend, Float, Routine};

use crate::formulas::{Recipe, formulas, number};
use crate::{compiled, computed, is_same};

fn rows<T: Float>(inputs: usize, points: usize, random: &mut Random) -> Vec<Vec<T>> {
    (0..inputs).map(|_| (0..points).map(|_| T::rounded(number(random))).collect()).collect()
}

fn recipe(random: &mut Random, is_exact: bool) -> Recipe {
    let operations = random.pick(&[5, 30, 300]);
    Recipe { inputs: 1 + random.below(40), operations, outputs: 1 + random.below(operations / 2), is_exact }
}

fn plainly<T: Float>(formulas: &Formulas, inputs: &[T]) -> Vec<T> {
    let (mut values, mut outputs) = (Vec::<f64>::new(), Vec::new());
    for node in &formulas.nodes {
        let operands = node.operands();
        let value = match *node {
            Node::Input(input) => inputs[input].widened(),
            Node::Constant(ref number) => number.to_f64(),
            Node::Choose(condition, a, b) => values[if values[condition] != 0.0 { a } else { b }],
            Node::Output(_, value) => {
                outputs.push(T::rounded(values[value]));
                0.0
            }
            _ => Doubles.apply(node.arithmetic().unwrap(), values[operands[0]], values[*operands.last().unwrap()]),
        };
        values.push(T::rounded(value).widened());
    }
    outputs
}

fn expect_plain_bits<T: Float>(seed: u64) {
    let random = &mut Random::new(seed);
    let recipe = recipe(random, true);
    let (formulas, inputs) = (formulas(&recipe, random), rows::<T>(recipe.inputs, 20, random));
    let outputs = computed(&compiled(&formulas, Backend::Portable), &inputs, recipe.outputs);
    for point in 0..20 {
        let expected = plainly(&formulas, &inputs.iter().map(|row| row[point]).collect::<Vec<T>>());
        assert!(outputs.iter().zip(expected).all(|(row, value)| is_same(row[point], value)), "seed {seed}");
    }
}

#[test]
fn the_interpreter_gives_the_bits_of_plain_arithmetic() {
    for seed in 0..300 {
        expect_plain_bits::<f64>(seed);
        expect_plain_bits::<f32>(seed);
    }
}

fn expect_agreement<T: Float>(formulas: &Formulas, recipe: &Recipe, random: &mut Random, seed: u64) {
    let points = 1 + random.below(40);
    let inputs = rows::<T>(recipe.inputs, points, random);
    let expected = computed(&compiled(formulas, Backend::Portable), &inputs, recipe.outputs);
    for backend in Backend::available() {
        let function = compiled(formulas, backend);
        let outputs = computed(&function, &inputs, recipe.outputs);
        let mut pairs = outputs.iter().flatten().zip(expected.iter().flatten());
        assert!(pairs.all(|(&ours, &theirs)| is_same(ours, theirs)), "seed {seed} on {backend}");

        let (point, mut alone) = (random.below(points), vec![T::default(); recipe.outputs]);
        function.at_point(&inputs.iter().map(|row| row[point]).collect::<Vec<T>>(), &mut alone).unwrap();
        assert!(outputs.iter().zip(alone).all(|(row, value)| is_same(row[point], value)), "seed {seed} on {backend}");
    }
}

#[test]
fn every_back_end_gives_the_bits_of_the_interpreter() {
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let recipe = recipe(random, seed % 3 == 0);
        let formulas = formulas(&recipe, random);
        expect_agreement::<f64>(&formulas, &recipe, random, seed);
        expect_agreement::<f32>(&formulas, &recipe, random, seed);
    }
}

/// Its rows, constants and spilled values lie further apart than an instruction of AArch64 can reach.
#[test]
fn so_does_a_function_of_a_hundred_thousand_operations() {
    let random = &mut Random::new(1);
    let recipe = Recipe { inputs: 5_000, operations: 100_000, outputs: 30_000, is_exact: true };
    expect_agreement::<f64>(&formulas(&recipe, random), &recipe, random, 1);
}

#[test]
fn a_product_is_fused_unless_it_or_its_sum_is_fragile() {
    let x = 1.0 + 2f64.powi(-30);
    for (fragile, expected) in [(None, 2f64.powi(-60)), (Some(2), 0.0), (Some(3), 0.0)] {
        let (square, difference) = (Node::Binary(Binary::Mul, 0, 0), Node::Binary(Binary::Sub, 2, 1));
        let mut formulas = Formulas::default();
        for (place, node) in [Node::Input(0), Node::Input(1), square, difference, Node::Output(0, 3)].iter().enumerate()
        {
            formulas.push_marked(node.clone(), Mark { is_fragile: fragile == Some(place), ..Mark::default() });
        }
        for backend in Backend::available() {
            assert_eq!(computed(&compiled(&formulas, backend), &[vec![x], vec![x * x]], 1), [[expected]]);
        }
    }
}

#[test]
fn what_cannot_run_is_refused() {
    let faults = [
        vec![Node::Negate(0)],
        vec![Node::Input(7)],
        vec![Node::Variable("x".into())],
        vec![Node::Input(0), Node::Binary(Binary::Xor, 0, 0)],
        vec![Node::Input(0), Node::Math(dagopt_core::Math::Atan2, vec![0])],
        vec![Node::Input(0), Node::Output(1, 0)],
        vec![Node::Input(0), Node::Output(0, 0), Node::Output(0, 0)],
    ];
    for nodes in faults {
        let mut formulas = Formulas::default();
        nodes.iter().for_each(|node| _ = formulas.push(node.clone()));
        assert!(Routine::new(&formulas, Precision::Double, Backend::best()).is_err(), "{nodes:?}");
    }
    let formulas = crate::formulas::single(Node::Binary(Binary::Add, 0, 1));
    let foreign = if cfg!(target_arch = "aarch64") { Backend::Avx2 } else { Backend::Neon };
    assert!(Routine::new(&formulas, Precision::Double, foreign).is_err());
    let function = compiled::<f64>(&formulas, Backend::best());
    assert!(function.at_point(&[1.0], &mut [0.0]).is_err());
    assert!(function.at_points(&[&[1.0]], &mut [&mut [0.0]]).is_err());
    assert!(function.at_points(&[&[1.0; 3], &[1.0; 2]], &mut [&mut [0.0; 3]]).is_err());
}
