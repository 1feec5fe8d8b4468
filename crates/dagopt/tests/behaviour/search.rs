//! What the search promises beyond small results: that they repeat, that it can be stopped, and that nothing grows.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use dagopt::{Algebra, Level, Options, Program, Target};

fn parse(text: impl Into<String>) -> Program {
    dagopt::parse(text, &Default::default()).unwrap()
}

/// Rows of signs that look random.
fn signed_sums(size: u32) -> Program {
    let term = |row: u32, column: u32| match (row * 31 + column * 17 + 5).pow(2) / 7 % 3 {
        0 => String::new(),
        sign => format!(" {} x{column}", if sign == 1 { '+' } else { '-' }),
    };
    let rows =
        (0..size).map(|row| format!("y{row} = 0{}\n", (0..size).map(|column| term(row, column)).collect::<String>()));
    parse(rows.collect::<String>())
}

fn code(program: &Program, options: &Options) -> String {
    let optimized = program.optimize(options).unwrap();
    assert!(program.check(&optimized).unwrap().is_equivalent());
    optimized.emit(&Target::Tac.into()).unwrap()
}

#[test]
fn the_result_depends_on_the_seed_and_not_on_the_jobs() {
    let (program, options) = (signed_sums(24), Options::from(Level::O3).effort(1));
    let alone = code(&program, &options);
    assert_eq!(alone, code(&program, &options.clone().jobs(3)));
    assert_ne!(alone, code(&program, &options.seed(1)));
    assert!(alone.lines().count() < code(&program, &Level::O2.into()).lines().count());
}

#[test]
fn a_stopped_search_gives_its_best_so_far() {
    let (program, reports) = (signed_sums(16), Arc::new(AtomicUsize::new(0)));
    let counter = reports.clone();
    let options = Options::from(Level::O3).effort(1_000).progress(move |_| counter.fetch_add(1, Ordering::Relaxed) < 5);
    assert!(code(&program, &options).lines().count() <= code(&program, &Level::O2.into()).lines().count());
    assert!(reports.load(Ordering::Relaxed) <= 7);
}

#[test]
fn repeated_squaring_is_not_multiplied_out() {
    let program = parse("u = e + z; v = e + x; e = u * v\n".repeat(64));
    for level in [Level::O2, Level::O3] {
        assert!(program.optimize(&Options::from(level).effort(1)).unwrap().counts().operations() <= 192);
    }
}

#[test]
fn a_running_sum_and_a_long_inner_product_stay_as_they_are() {
    let count = 100_000;
    let running: String = (1..count).map(|index| format!("s{index} = s{} + x{index}\n", index - 1)).collect();
    let products: Vec<String> = (0..count).map(|index| format!("a{index} * b{index}")).collect();
    for (text, operations) in [(running, count - 1), (products.join(" + "), 2 * count - 1)] {
        assert_eq!(parse(text).optimize(&Level::O2.into()).unwrap().counts().operations(), operations);
    }
}

#[test]
fn a_determinant_is_expanded_by_shared_minors() {
    let terms = (0..5usize.pow(5)).filter_map(|number| {
        let columns: Vec<usize> = (0..5).map(|row| number / 5usize.pow(row) % 5).collect();
        let inversions: usize =
            (0..5).map(|row| columns[..row].iter().filter(|&&above| above > columns[row]).count()).sum();
        let entries: Vec<String> = columns.iter().enumerate().map(|(row, column)| format!("m{row}{column}")).collect();
        (0..5)
            .all(|column| columns.contains(&column))
            .then(|| format!(" {} {}", ["+", "-"][inversions % 2], entries.join("*")))
    });
    let program = parse(format!("det = 0{}", terms.collect::<String>()));
    assert!(parse(code(&program, &Level::O2.into())).counts().operations() <= 10 * 3 + 10 * 5 + 5 * 7 + 9);
}

#[test]
fn a_fast_transform_is_found_in_any_order_of_terms() {
    let mut columns: Vec<u32> = (0..64).collect();
    for key in [|column: &u32| column.to_string(), |column: &u32| format!("{:02}", column * 29 % 67)] {
        columns.sort_by_key(key);
        let rows = (0..64u32).map(|row| {
            let sign = |column: u32| ["+", "-"][(row & column).count_ones() as usize % 2];
            let terms: String = columns.iter().map(|&column| format!(" {} x{column}", sign(column))).collect();
            format!("y{row} = 0{terms}\n")
        });
        let options = Options::default().algebra(Algebra::Exact);
        assert_eq!(parse(code(&parse(rows.collect::<String>()), &options)).counts().operations(), 64 * 6);
    }
}
