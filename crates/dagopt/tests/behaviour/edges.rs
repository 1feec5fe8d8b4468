//! Optimized code gives what the written code gives at the single points for which careful code is written.
//!
//! Each program is written around one point: a boundary is the very value that its formula has there. Both versions
//! then run in plain floating point, there and with an input at zero, at infinity and at NaN.

use std::collections::HashMap;

use dagopt::{Algebra, Binary, Level, Node, Objective, Options, Platform, Precision, Program};
use dagopt_core::Random;

/// How many programs are tried in each of `DAGOPT_ROUNDS` rounds.
const PROGRAMS: usize = 200;
const INPUTS: usize = 4;
/// A result is spoilt where it is off by more than this many times the bound of the written code.
const SPOILT: f64 = 100.0;

/// A value, and a bound on its rounding error in units of one rounding.
#[derive(Clone, Copy)]
pub struct Rounded {
    pub value: f64,
    pub bound: f64,
}

fn round(precision: Precision, x: f64) -> f64 {
    if precision == Precision::Single { f64::from(x as f32) } else { x }
}

fn apply(node: &Node, x: f64, y: f64) -> f64 {
    match *node {
        Node::Negate(_) => -x,
        Node::Math(function, _) => function.approximate(x, y),
        Node::Binary(op, ..) => match op {
            Binary::Add => x + y,
            Binary::Sub => x - y,
            Binary::Mul => x * y,
            Binary::Div => x / y,
            Binary::Rem => x % y,
            Binary::Pow if y == 2.0 => x * x,
            Binary::Pow => x.powf(y),
            Binary::Lt => f64::from(x < y),
            Binary::Le => f64::from(x <= y),
            Binary::Gt => f64::from(x > y),
            Binary::Ge => f64::from(x >= y),
            Binary::Eq => f64::from(x == y),
            Binary::Ne => f64::from(x != y),
            other => panic!("{other:?} is not for floats"),
        },
        ref other => panic!("{other:?} is not arithmetic"),
    }
}

pub fn run(program: &Program, precision: Precision, point: &[f64]) -> HashMap<String, Rounded> {
    let (mut values, mut results) = (Vec::<Rounded>::new(), HashMap::new());
    let exact = |x: f64| Rounded { value: round(precision, x), bound: 0.0 };
    for node in program.nodes().unwrap() {
        values.push(match node {
            Node::Variable(name) => exact(point[name[1..].parse::<usize>().unwrap()]),
            Node::Constant(number) => exact(number.to_f64()),
            Node::Assign(name, value) => *results.entry(name).insert_entry(values[value]).get(),
            Node::Choose(condition, a, b) => values[if values[condition].value == 0.0 { b } else { a }],
            _ => {
                let operands = node.operands();
                let (a, b) = (values[operands[0]], values[operands[operands.len() - 1]]);
                let value = round(precision, apply(&node, a.value, b.value));
                let carried = match node {
                    Node::Binary(Binary::Mul, ..) => a.bound * b.value.abs() + b.bound * a.value.abs(),
                    Node::Binary(Binary::Div, ..) => (a.bound + b.bound * value.abs()) / b.value.abs(),
                    Node::Binary(Binary::Pow, ..) => a.bound * (b.value * a.value.powf(b.value - 1.0)).abs(),
                    _ => a.bound + b.bound,
                };
                Rounded { value, bound: carried + value.abs() }
            }
        });
    }
    results
}

pub fn parse(text: &str) -> Program {
    dagopt::parse(text, &Default::default()).unwrap()
}

/// Writes one program. A result named `e...` must keep every bit, and one named `y...` its accuracy.
struct Writer {
    random: Random,
    precision: Precision,
    point: Vec<f64>,
    /// What has been written, which later formulas use again so that there is something to share.
    formulas: Vec<String>,
}

impl Writer {
    fn input(&mut self) -> String {
        format!("x{}", self.random.below(INPUTS))
    }

    fn constant(&mut self) -> &'static str {
        self.random.pick(&["2", "3", "7", "49", "100", "0.1", "0.7", "7.9", "1.1", "0.1*0.1", "(0.1 + 0.2)"])
    }

    /// Something that the algebra would like to change.
    fn formula(&mut self) -> String {
        if !self.formulas.is_empty() && self.random.percent(25) {
            return self.formulas[self.random.below(self.formulas.len())].clone();
        }
        let [a, b, c] = [(); 3].map(|()| self.input());
        let (k, m) = (self.constant(), self.constant());
        let formula = match self.random.below(12) {
            0 => format!("{a}/{k}"),
            1 => format!("{a}*{b} + {a}*{c}"),
            2 => format!("{a}*{k} + {b}*{k}"),
            3 => format!("{a}/{c} + {b}/{c}"),
            4 => format!("{a}*{k}*{m}"),
            5 => format!("{a}*{a}/{k}"),
            6 => format!("({a}/{k})**2"),
            7 => format!("{a} + {k} + {b} + {m}"),
            8 => format!("{a}**3 + {k}*{a}**2 + {m}*{a}"),
            9 => format!("{a}*{b}*{c}"),
            10 => format!("{k}*{a} - {m}*{a}/{b}"),
            _ => format!("{a}/{b}"),
        };
        self.formulas.push(format!("({formula})"));
        format!("({formula})")
    }

    /// A formula, and the literal that it equals at the point.
    fn boundary(&mut self) -> (String, String) {
        let formula = self.formula();
        let value = run(&parse(&format!("y = {formula}")), self.precision, &self.point)["y"].value;
        let literal = if self.precision == Precision::Single { (value as f32).to_string() } else { value.to_string() };
        (formula, format!("({literal})"))
    }

    fn fragile(&mut self) -> String {
        let ((f, at), a, b) = (self.boundary(), self.input(), self.input());
        let relation = self.random.pick(&["<", "<=", ">", ">=", "==", "!="]);
        let (edged, bounded) = (self.random.pick(&["sqrt", "log", "1/"]), self.random.pick(&["asin", "acos", "atanh"]));
        match self.random.below(14) {
            0 => format!("{f} {relation} {at}"),
            1 => format!("{f} {relation} {at} ? {a} : {b}"),
            2 => format!("{f} {relation} {f} ? 1 : {a} < {b} ? 2 : {a} >= {b} ? 3 : 4"),
            3 => format!("{}({f} - {at})", self.random.pick(&["floor", "ceil", "sign"])),
            4 => format!("{f} % {}", self.constant()),
            5 => format!("{edged}({at} - {f})"),
            6 => format!("{edged}({f} - {at} + 1e-20)"),
            7 if at != "(0)" => format!("{bounded}({f}/{at})"),
            8 if at != "(0)" => format!("acosh({f}/{at})"),
            9 => format!("atan2({})", self.random.pick(&["x0 - x1, -1", "x1 - x0, -1", "0 - x2, -x3"])),
            10 => format!("({f} + 1e-9*{a}) - {f}"),
            11 => format!("{f} - {f}/{a}*{a}"),
            12 => format!("{f} - {f} == 0"),
            _ => format!("atan2({f} - {at}, -1)"),
        }
    }
}

/// What is wrong with the optimized form of a program, if anything.
fn fault(seed: u64, algebra: Algebra) -> Option<String> {
    let (mut random, precision) = (Random::new(seed), [Precision::Double, Precision::Single][seed as usize % 2]);
    let mut draw = || round(precision, random.pick(&[1.0, 7.9, 0.1, 49.0, 70.0, -0.3, 2.7, -5.0, 1e-3, 123.456]));
    let point = (0..INPUTS).map(|_| draw()).collect();
    let (mut writer, mut text) = (Writer { random, precision, point, formulas: Vec::new() }, String::new());
    for line in 0..2 + writer.random.below(5) {
        text += &match writer.random.below(5) {
            0..3 => format!("e{line} = {}\n", writer.fragile()),
            3 => format!(
                "y{line} = {} {} {}\n",
                writer.formula(),
                writer.random.pick(&["+", "-", "*"]),
                writer.formula()
            ),
            _ => format!("y{line} = 1/(1 + {}**2)\n", writer.formula()),
        };
    }
    let level =
        if seed % 100 > 97 { Level::O3 } else { writer.random.pick(&[Level::O1, Level::O2, Level::O2, Level::O2]) };
    let options = Options::from(level)
        .effort(1)
        .algebra(algebra)
        .cost(writer.random.pick(&[Objective::Operations, Objective::Time]));
    let written = parse(&text);
    let optimized =
        written.optimize(&options.platform(Platform::ANY.floating_point(true).precision(precision))).unwrap();
    let mut points = vec![writer.point.clone()];
    for (input, end) in
        (0..INPUTS).flat_map(|input| [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(|end| (input, end)))
    {
        points.push(writer.point.clone());
        points.last_mut().unwrap()[input] = end;
    }
    let unit = if precision == Precision::Single { f64::from(f32::EPSILON) } else { f64::EPSILON } / 2.0;
    points.iter().find_map(|point| {
        let (before, after) = (run(&written, precision, point), run(&optimized, precision, point));
        let is_wrong = |name: &&String| {
            let (old, new) = (before[*name], after[*name].value);
            if name.starts_with('e') {
                return old.value != new && !(old.value.is_nan() && new.is_nan());
            }
            old.value.is_finite() && (!new.is_finite() || (new - old.value).abs() > SPOILT * unit * old.bound)
        };
        let name = before.keys().filter(is_wrong).min()?;
        let (old, new) = (before[name].value, after[name].value);
        Some(format!("seed {seed}, {precision}, -O{level}: {name} is {new:e}, not {old:e}, at {point:?} in\n{text}"))
    })
}

#[test]
fn edges_are_computed_as_written() {
    let count = PROGRAMS * std::env::var("DAGOPT_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let faults: Vec<String> = dagopt_core::parallel::map(2, 0..count, |seed| fault(seed as u64, Algebra::Stable))
        .into_iter()
        .flatten()
        .collect();
    assert!(faults.is_empty(), "{} of {count} are wrong\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn exact_algebra_spoils_them() {
    assert!((0..50).filter(|&seed| fault(seed, Algebra::Exact).is_some()).count() >= 20);
}
