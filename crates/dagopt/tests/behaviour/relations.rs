//! Relations among atoms shorten models with rotations, and cost no accuracy where their terms cancel.

use std::f64::consts::{FRAC_PI_2, PI};

use dagopt::{Algebra, Level, Options, Platform, Precision};

use crate::edges::{parse, run};

/// The inertia of point masses at the joints of an arm, about its first axis. Each joint turns about one of `axes`.
/// Joint `k` has the angle, the length and the mass `x(3k)`, `x(3k + 1)` and `x(3k + 2)`.
fn arm(axes: &[usize]) -> String {
    let (mut text, mut terms) = (String::new(), Vec::new());
    for last in 0..axes.len() {
        let mut place = ["0", "0", "0"].map(String::from);
        for (joint, &axis) in axes.iter().enumerate().take(last + 1).rev() {
            place[joint % 2] = format!("({} + x{})", place[joint % 2], 3 * joint + 1);
            let (u, v, angle) = ((axis + 1) % 3, (axis + 2) % 3, format!("(x{})", 3 * joint));
            let name = format!("t{last}{joint}");
            text += &format!("{name}0 = {}*cos{angle} - {}*sin{angle}\n", place[u], place[v]);
            text += &format!("{name}1 = {}*sin{angle} + {}*cos{angle}\n", place[u], place[v]);
            (place[u], place[v]) = (format!("{name}0"), format!("{name}1"));
        }
        terms.push(format!("x{}*({}**2 + {}**2)", 3 * last + 2, place[(axes[0] + 1) % 3], place[(axes[0] + 2) % 3]));
    }
    format!("{text}y = {}", terms.join(" + "))
}

/// Whether `y` stays within a hundred times the bound of its written form at each point.
fn stays_accurate(text: &str, options: Options, points: &[Vec<f64>]) -> bool {
    let written = parse(text);
    let optimized = written.optimize(&options.effort(1).platform(Platform::ANY.floating_point(true))).unwrap();
    points.iter().all(|point| {
        let [old, new] = [&written, &optimized].map(|program| run(program, Precision::Double, point)["y"]);
        (new.value - old.value).abs() <= 50.0 * f64::EPSILON * old.bound
    })
}

#[test]
fn the_first_angle_of_an_arm_drops_out() {
    for axes in [&[2, 0, 1][..], &[2, 1, 1, 0], &[0, 2, 1, 2, 0]] {
        let text = arm(axes);
        let optimized = parse(&text).optimize(&Level::O2.into()).unwrap();
        let code = optimized.emit(&dagopt::Target::Tac.into()).unwrap();
        assert!(!code.contains("(x0)"), "{code}");
        assert!(3 * optimized.counts().operations() < 2 * parse(&text).counts().operations(), "{code}");
        let at = |angle: f64| Vec::from_iter((0..3 * axes.len()).map(|input| if input % 3 == 0 { angle } else { 0.7 }));
        let points = [0.9, 1e-9, FRAC_PI_2, PI - 1e-7].map(at);
        assert!(stays_accurate(&text, Level::O2.into(), &points) && stays_accurate(&text, Level::O3.into(), &points));
    }
}

#[test]
fn only_exact_algebra_lets_the_terms_of_a_relation_cancel() {
    let cases = [
        ("y = x1*sin(x0)**2 + x2*cos(x0)**2", vec![FRAC_PI_2 - 1e-7, 1e-20, 1.1]),
        ("y = (x1 + x2*cos(x0))**2 + (x2*sin(x0))**2", vec![PI - 1e-7, 1.1, 1.1]),
        ("y = (x1 - x2*sin(x0))**2 + (x2*cos(x0))**2", vec![FRAC_PI_2 - 1e-7, 1.1, 1.1]),
        ("y = (x1 + x2*sin(x0 + x3))**2 + (x2*cos(x0 + x3))**2", vec![-FRAC_PI_2 - 1e-7, 1.1, 1.1, 0.0]),
        ("y = x2*x2 + (x1*cos(x0) + x1)**2 + (x1*sin(x0))**2", vec![PI - 1e-8, 1.0, 1e-9]),
        ("y = (x1 - sqrt(x0))*(x1 - sqrt(x0)) + 2*x2*x1*sqrt(x0)", vec![1.21 + 1e-9, 1.1, 0.0]),
    ];
    for (place, (text, point)) in cases.into_iter().enumerate() {
        let points = [point];
        for level in [Level::O2, Level::O3] {
            assert!(stays_accurate(text, level.into(), &points), "{text}");
        }
        assert!(
            place > 2 || !stays_accurate(text, Options::from(Level::O2).algebra(Algebra::Exact), &points),
            "{text}"
        );
    }
}

#[test]
fn a_check_of_rounding_looks_at_right_angles() {
    let rounding = parse("y = cos(x)**2").rounding(&parse("y = 1 - sin(x)**2")).unwrap();
    assert!(rounding.loss.is_some());
}
