//! Fragile programs stay accurate. The oracle is arithmetic with 600 bits, and shares no code with the optimizer.

use std::collections::HashMap;

use dagopt::{Algebra, Binary, Level, Node, Options, Program};
use dashu_float::round::mode::HalfEven;
use dashu_float::{DBig, FBig};

use crate::fragile::fragile;

type Exact = FBig<HalfEven>;

const BITS: usize = 600;
const UNIT: f64 = f64::EPSILON / 2.0;
/// A result is spoilt where its error is more than this many times the bound of the written code.
const SPOILT: f64 = 100.0;
/// How many programs are tried in each of `DAGOPT_ROUNDS` rounds.
const PROGRAMS: u64 = 200;

struct Step {
    double: f64,
    exact: Exact,
    /// The size of its rounding; NaN if it, or what it needs, is out of the range of a double.
    rounding: f64,
    /// A bound on its error that is carried forward, and what a product adds to that in the second order.
    carried: f64,
    second_order: f64,
    /// Earlier steps, each with the slope in it.
    slopes: Vec<(usize, f64)>,
}

struct Run {
    steps: Vec<Step>,
    names: HashMap<String, usize>,
}

fn exact(double: f64) -> Exact {
    Exact::try_from(double).unwrap().with_precision(BITS).value()
}

fn rounded(exact: &Exact) -> f64 {
    exact.to_f64().value()
}

fn literal(text: &str) -> Exact {
    let decimal = |text: &str| {
        text.parse::<DBig>().unwrap().with_rounding::<HalfEven>().with_base_and_precision::<2>(BITS).value()
    };
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    decimal(above) / decimal(below)
}

impl Run {
    fn new(program: &Program, point: &[f64]) -> Run {
        let input = |&double: &f64| Step {
            double,
            exact: exact(double),
            rounding: 0.0,
            carried: 0.0,
            second_order: 0.0,
            slopes: Vec::new(),
        };
        let mut run = Run { steps: point.iter().map(input).collect(), names: HashMap::new() };
        let mut places = Vec::<usize>::new();
        for node in program.nodes().unwrap() {
            places.push(match node {
                Node::Variable(name) => name[1..].parse().unwrap(),
                Node::Constant(number) => run.constant(literal(&number.to_string())),
                Node::Assign(name, value) => *run.names.entry(name).insert_entry(places[value]).get(),
                _ => {
                    let operands: Vec<usize> = node.operands().iter().map(|&operand| places[operand]).collect();
                    run.steps.push(run.apply(&node, &operands));
                    run.steps.len() - 1
                }
            });
        }
        run
    }

    fn constant(&mut self, value: Exact) -> usize {
        let double = rounded(&value);
        let rounding = if exact(double) == value { 0.0 } else { double.abs() };
        self.steps.push(Step {
            double,
            exact: value,
            rounding,
            carried: rounding,
            second_order: 0.0,
            slopes: Vec::new(),
        });
        self.steps.len() - 1
    }

    fn apply(&self, operation: &Node, operands: &[usize]) -> Step {
        let (a, b) = (&self.steps[operands[0]], &self.steps[operands[operands.len() - 1]]);
        let (x, y) = (rounded(&a.exact), rounded(&b.exact));
        let (double, exact, slopes) = match operation {
            Node::Negate(_) => (-a.double, -a.exact.clone(), [-1.0, 0.0]),
            Node::Binary(Binary::Add, ..) => (a.double + b.double, &a.exact + &b.exact, [1.0, 1.0]),
            Node::Binary(Binary::Sub, ..) => (a.double - b.double, &a.exact - &b.exact, [1.0, -1.0]),
            Node::Binary(Binary::Mul, ..) => (a.double * b.double, &a.exact * &b.exact, [y, x]),
            Node::Binary(Binary::Div, ..) if b.exact == Exact::ZERO => (f64::NAN, a.exact.clone(), [f64::NAN; 2]),
            Node::Binary(Binary::Div, ..) => (a.double / b.double, &a.exact / &b.exact, [1.0 / y, -x / y / y]),
            other => panic!("{other:?} is not arithmetic"),
        };
        let size = rounded(&exact).abs();
        let is_in_range =
            (exact == Exact::ZERO || (1e-290..1e305).contains(&size)) && (a.rounding + b.rounding).is_finite();
        let rounding = if is_in_range { size * f64::from(operands.len() == 2) } else { f64::NAN };
        let carried = rounding + slopes[0].abs() * a.carried + slopes[1].abs() * b.carried;
        let second_order =
            if matches!(operation, Node::Binary(Binary::Mul, ..)) { UNIT * a.carried * b.carried } else { 0.0 };
        Step { double, exact, rounding, carried, second_order, slopes: operands.iter().copied().zip(slopes).collect() }
    }

    /// The sum, over every rounding, of its size times the slope of the result in it. The products of two
    /// errors count too: a variance has no slope in its mean, but gains the square of the mean's error.
    fn bound(&self, result: usize) -> f64 {
        let (mut weights, mut total) = (vec![0.0; result + 1], 0.0);
        weights[result] = 1.0;
        for (place, step) in self.steps[..=result].iter().enumerate().rev() {
            let weight: f64 = weights[place];
            if weight != 0.0 && (step.rounding != 0.0 || !step.slopes.is_empty()) {
                total += (weight * (step.rounding + step.second_order)).abs();
                step.slopes.iter().for_each(|&(operand, slope)| weights[operand] += weight * slope);
            }
        }
        UNIT * total
    }
}

/// What is wrong with the optimized form of a fragile program, if anything.
fn fault(seed: u64, options: &Options) -> Option<String> {
    let source = fragile(seed);
    let program = dagopt::parse(source.text.clone(), &Default::default()).unwrap();
    let [written, optimized] = [&Level::O0.into(), options].map(|options| program.optimize(options).unwrap());
    source.points.iter().find_map(|point| {
        let (before, after) = (Run::new(&written, point), Run::new(&optimized, point));
        program.signature().outputs.iter().find_map(|name| {
            let (step, value) = (&before.steps[before.names[name]], after.steps[after.names[name]].double);
            let (bound, truth) = (before.bound(before.names[name]), rounded(&step.exact));
            let unit = bound.max((step.double - truth).abs()).max(UNIT * truth.abs());
            let is_accurate = (value - truth).abs() <= SPOILT * unit;
            ((bound + step.double).is_finite() && !is_accurate)
                .then(|| format!("seed {seed}: {name} is {value:e}, not {truth:e}, at {point:?} in\n{}", source.text))
        })
    })
}

#[test]
fn fragile_programs_stay_accurate() {
    let count = PROGRAMS * std::env::var("DAGOPT_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let options = |seed: u64| Options::from(if seed % 50 == 49 { Level::O3 } else { Level::O2 }).effort(1);
    let faults: Vec<String> = std::thread::scope(|scope| {
        let half = |first: u64| {
            scope
                .spawn(move || Vec::from_iter((first..count).step_by(2).filter_map(|seed| fault(seed, &options(seed)))))
        };
        [0, 1].map(half).into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{} of {count} are spoilt\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn the_oracle_sees_what_exact_algebra_spoils() {
    let options = Options::default().algebra(Algebra::Exact);
    assert!((0..50).filter(|&seed| fault(seed, &options).is_some()).count() >= 10);
}
