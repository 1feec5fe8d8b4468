//! Linear maps: circuits of xors, and transforms whose constants were rounded.

use std::f64::consts::PI;

use dagopt::{Algebra, Arith, Level, Number, Options, ParseOptions, Program};

fn rows(count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| format!("y{index} = {}\n", row(index))).collect()
}

fn transform(size: usize, entry: impl Fn(f64, f64) -> f64) -> Program {
    let term = |row: usize, column: usize| format!("({:e})*x{column}", entry(row as f64, column as f64));
    let text = rows(size, |row| (0..size).map(|column| term(row, column)).collect::<Vec<_>>().join(" + "));
    dagopt::parse(text, &Default::default()).unwrap()
}

/// The operations that are left, once the results have been compared.
fn operations(program: &Program, digits: u32) -> usize {
    let optimized = program.optimize(&Options::default().digits(digits)).unwrap();
    let names = program.signature().inputs;
    let inputs: Vec<(&str, Number)> =
        names.iter().zip(1..).map(|(name, n)| (&**name, f64::from(n).sin().into())).collect();
    let mut results = [program, &optimized].map(|program| program.evaluate(&inputs).unwrap());
    results.iter_mut().for_each(|results| results.sort_by(|a, b| a.0.cmp(&b.0)));
    for (old, new) in results[0].iter().zip(&results[1]) {
        assert!((old.1.to_f64() - new.1.to_f64()).abs() < 10f64.powi(2 - digits as i32), "{old:?} {new:?}");
    }
    optimized.counts().operations()
}

#[test]
fn fast_transforms_are_found_from_rounded_constants() {
    assert!(operations(&transform(8, |k, j| (PI * (j + 0.5) * k / 8.0).cos()), 13) <= 41);
    assert!(operations(&transform(8, |k, j| (PI * (j + 0.5) * (k + 1.0) / 8.0).sin()), 13) <= 41);
    let hartley = transform(16, |k, j| (PI * j * k / 8.0).cos() + (PI * j * k / 8.0).sin());
    assert!(operations(&hartley, 12) <= 80);
    let printed = transform(8, |k, j| ((PI * (j + 0.5) * k / 8.0).cos() * 1e6).round() / 1e6);
    assert!(operations(&printed, 6) <= 41);
}

#[test]
fn digits_keep_what_is_small_but_matters() {
    let program =
        dagopt::parse("y = 1e-20*a + 1.5*b; z = 3e-20*a; w = 0.33333333333*c*3", &Default::default()).unwrap();
    let optimized = program.optimize(&Options::default().digits(10)).unwrap();
    let results = optimized.evaluate(&[("a", 1e20.into()), ("b", 0.into()), ("c", 7.into())]).unwrap();
    assert_eq!(results, [("y".into(), 1.into()), ("z".into(), 3.into()), ("w".into(), 7.into())]);
}

#[test]
fn xors_cancel() {
    // Each output lacks one input. Without cancellation that takes 3n - 6 xors, and with it 2n - 2.
    let others =
        |row: usize| (0..10).filter(|&column| column != row).map(|column| format!("x{column}")).collect::<Vec<_>>();
    let program =
        dagopt::parse(rows(10, |row| others(row).join(" xor ")), &ParseOptions::default().arith(Arith::I32)).unwrap();
    let options = Options::from(Level::O3).algebra(Algebra::Exact).effort(1);
    let optimized = program.optimize(&options).unwrap();
    assert!(program.check(&optimized).unwrap().is_equivalent());
    assert!(optimized.counts().operations() <= 18);
    assert_eq!(optimized.nodes().unwrap(), program.optimize(&options.jobs(3)).unwrap().nodes().unwrap());
}

#[test]
fn a_sum_and_a_difference_at_hand_spare_two_products() {
    let text = "u = (a + b)**2; v = (a - b)**2; y = 2*(a*c - b*d); z = 2*(a*d - b*c)";
    let program = dagopt::parse(text, &Default::default()).unwrap();
    let optimized = program.optimize(&Options::from(Level::O3).algebra(Algebra::Exact).effort(1)).unwrap();
    assert!(program.check(&optimized).unwrap().is_equivalent());
    assert!(optimized.counts().operations() <= 10);
}
