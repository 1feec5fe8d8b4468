//! Minima and maxima that are regrouped for floating point keep their values, also at NaN.

use dagopt::{Level, Options, Platform, Precision};
use dagopt_core::Random;

use crate::edges::{parse, run};

const PROGRAMS: u64 = 300;
const INPUTS: u32 = 4;
/// All sums of these are exact.
const VALUES: [f64; 4] = [-2.0, 1.0, 3.0, f64::NAN];

fn formula(random: &mut Random, functions: [&str; 2], depth: usize) -> String {
    let input = format!("x{}", random.below(INPUTS as usize));
    if depth == 0 || random.percent(15) {
        return input;
    }
    let function = if random.percent(70) { functions[0] } else { functions[1] };
    let step = random.pick(&["_", "_", "_", "_", "(_ + x0)", "(7 - _)", "(-2*_)", "(x2*_)", "sqrt(_)", "exp(_/64)"]);
    let [a, b] = [(); 2].map(|()| step.replace('_', &formula(random, functions, depth - 1)));
    format!("{function}({a}, {b})")
}

#[test]
fn regrouping_keeps_each_meaning_at_nan() {
    let (options, mut saved) = (Options::from(Level::O2).platform(Platform::ANY.floating_point(true)), 0);
    for seed in 0..PROGRAMS {
        let random = &mut Random::new(seed);
        let functions = random.pick(&[["min", "max"], ["fmax", "fmin"], ["minimum", "maximum"], ["max", "fmax"]]);
        let text: String = (0..2).map(|line| format!("y{line} = {}\n", formula(random, functions, 3))).collect();
        let written = parse(&text);
        let optimized = written.optimize(&options).unwrap();
        saved += written.optimize(&Level::O1.into()).unwrap().counts().operations() - optimized.counts().operations();
        for number in (0..VALUES.len().pow(INPUTS)).skip(random.below(5)).step_by(5) {
            let point =
                Vec::from_iter((0..INPUTS).map(|input| VALUES[number / VALUES.len().pow(input) % VALUES.len()]));
            let [before, after] = [&written, &optimized].map(|program| run(program, Precision::Double, &point));
            for (name, old) in &before {
                let (old, new) = (old.value, after[name].value);
                let is_same = (new - old).abs() <= 1e-12 * old.abs() || old.is_nan() && new.is_nan();
                assert!(is_same, "{name} is {new}, not {old}, at {point:?} in\n{text}");
            }
        }
    }
    assert!(saved as u64 > PROGRAMS);
}

#[test]
fn nans_infinities_and_zeros_are_chosen_as_written() {
    let options = Options::from(Level::O2).platform(Platform::ANY.floating_point(true));
    for (text, point) in [
        ("y = fmax(x1*sqrt(x0)*x2*sqrt(x0), -9)", [-1.0, 1.0, 1.0]),
        ("y = min(x1, x2*exp(log(x0)))", [-1.0, 1.0, 1.0]),
        ("y = min(x1, sin(x0)**2 + cos(x0)**2)", [f64::NAN, 3.0, 1.0]),
        ("y = max(x1, x0 - x0)", [f64::INFINITY, -3.0, 1.0]),
        ("y = fmin(x0/x0 + 0*x2, x1)", [0.0, 3.0, 1.0]),
        ("y = min(x0*max(-1, x2*x2 + 1), x1*max(-1, x2*x2 + 1))", [1.0, 2.0, f64::NAN]),
        ("y = fmin(minimum(x0, maximum(x0, x1)), x2)", [1.0, f64::NAN, 5.0]),
        ("y = tanh(fmin(x0*cosh(x2), x1*cosh(x2)))", [0.0, 1.0, 800.0]),
        ("y = exp(max(x0 - x2, x1 - x2))", [1.0, f64::INFINITY, f64::INFINITY]),
        ("y = exp(-1/fmax(fmax(x0, x1), x2)); z = fmax(x0, x2)", [0.0, -0.0, -1.0]),
        ("y = fmin(x0 + 2**52, x1 + 2**52) - 2**52", [0.3, 2.7, 0.0]),
    ] {
        let written = parse(text);
        let [old, new] =
            [&written, &written.optimize(&options).unwrap()].map(|form| run(form, Precision::Double, &point));
        assert_eq!(new["y"].value, old["y"].value, "{text}");
    }
}

#[test]
fn among_real_numbers_no_nan_counts_as_a_loss() {
    let [written, regrouped] = ["y = max(x0, max(x1, x2))", "y = max(max(x1, x2), x0)"].map(parse);
    assert!(written.rounding_on(&regrouped, Platform::ANY).unwrap().loss.is_none());
    assert!(written.rounding(&regrouped).unwrap().loss.is_some());
}
