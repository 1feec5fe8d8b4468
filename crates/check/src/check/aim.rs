//! Finds the inputs that chance misses: those at which a comparison is on its edge, a divisor is zero, or two
//! indices meet.
//!
//! Each of these is a gap between two values that must close. One unknown is nudged to see how the gaps move, and
//! the secant method does the rest.

use dagopt_core::{Function, Guarded, Head, Math, Op, Operand, Program, Random, Rational, Ty, Value, Var};

use super::Difference;
use super::special::around;
use super::trial::{Tester, effort, execute};
use crate::run::Code;

const ROUNDS: u64 = 48;
/// How many hits may be built upon one another, to get past nested conditions.
const DEPTH: u64 = 4;
const SECANT_STEPS: usize = 24;
/// How many unknowns, and how many gaps for each, a round tries.
const BREADTH: usize = 12;
/// How many earlier accesses to memory each one is paired with.
const NEIGHBOURS: usize = 4;
/// A guess that needs more bits than this, beside those of the constants, will never be exact.
const GUESS_BITS: usize = 33;

/// A copy of a program that keeps the two sides of each gap in variables of their own.
struct Probe<'a> {
    code: Code<'a>,
    gaps: &'a [[Var; 2]],
    /// The longest guess that is not rounded.
    guess_bits: usize,
}

/// The program of a probe, and its gaps.
fn with_gaps(program: &Program) -> (Program, Vec<[Var; 2]>) {
    let (function, ty) = (&program.functions[0], program.arith.ty());
    let mut out = function.emptied();
    let zero = out.constant(ty, Value::of(ty, 0));
    let guarded = Guarded::new(function, program.dialect);
    let (mut gaps, mut indices) = (Vec::new(), Vec::new());
    for (place, instr) in function.code.iter().enumerate() {
        let keep = |out: &mut Function, operand: Operand| {
            let copy = out.add_variable(ty);
            out.push(Head::new(Op::Copy, ty), copy, &[operand], 0);
            if guarded.contains(place) {
                // A choice that passes the copy by lets it fail without harm, as its operand may.
                let unused = out.add_variable(ty);
                out.push(Head::new(Op::Select, ty), unused, &[zero, copy.into(), zero], 0);
            }
            copy
        };
        let sides = match (instr.head.op, function.operands(instr)) {
            (Op::Compare(_) | Op::If(_) | Op::IfFalse(_), &[a, b]) => Some([a, b]),
            (op, &[a, b]) if op.extreme().is_some() => Some([a, b]),
            (Op::If(_) | Op::IfFalse(_) | Op::Math(Math::Abs | Math::Sign | Math::Sqrt | Math::Log), &[a])
            | (Op::Div | Op::Rem, &[_, a])
            | (Op::Select, &[a, ..])
            | (Op::Pow, &[a, _]) => Some([a, zero]),
            (Op::Load | Op::Store, &[_, index, ..]) => {
                let index = keep(&mut out, index);
                gaps.extend(indices.iter().rev().take(NEIGHBOURS).map(|&earlier| [earlier, index]));
                indices.push(index);
                None
            }
            _ => None,
        };
        gaps.extend(sides.map(|sides| sides.map(|side| keep(&mut out, side))));
        out.push_from(function, instr);
    }
    (program.with_functions(vec![out]), gaps)
}

impl Probe<'_> {
    /// The width of each gap that the run reaches.
    fn measure(&self, tester: &mut Tester) -> Vec<Option<Rational>> {
        let (machine, _) = execute(&self.code, &tester.world, 1);
        let value = |var: Var| machine.variables[var.index()].as_ref()?.centre.to_rational();
        let widths = self.gaps.iter().map(|&[a, b]| Some(&value(a)? - &value(b)?)).collect();
        tester.spend(effort(&machine) + self.gaps.len() as u64);
        widths
    }

    /// A value of the unknown `key` that closes a gap, or comes near to, from two points (value, width). A guess that
    /// would be too long is rounded to a whole number, or else to a double.
    fn solve(
        &self,
        tester: &mut Tester,
        key: u64,
        gap: usize,
        mut points: [(Rational, Rational); 2],
        is_whole: bool,
    ) -> Option<Rational> {
        let ty = self.code.program.arith.ty();
        for _ in 0..SECANT_STEPS {
            let [(x0, y0), (x1, y1)] = &points;
            if y1.is_zero() || y0 == y1 || tester.fuel == 0 {
                break;
            }
            let exact = x1 - &(&(y1 * &(x1 - x0)) / &(y1 - y0));
            let guess = match ty {
                Ty::REAL if exact.bits() <= self.guess_bits => exact,
                _ if is_whole => exact.round(),
                _ => Rational::from_f64(exact.to_f64())?,
            };
            let guess =
                choose(tester, key, &guess).filter(|guess| ty.is_float() || guess.bits() <= 4 * self.guess_bits)?;
            let Some(width) = self.measure(tester).swap_remove(gap) else { return Some(guess) };
            points = [points[1].clone(), (guess, width)];
        }
        let [_, (value, _)] = points;
        Some(value)
    }
}

/// A root that has been rounded to a double may lie on either side of the true one.
fn near_root(ty: Ty, root: &Rational) -> Vec<Value> {
    let mut values = around(ty, root);
    if ty == Ty::REAL && !root.is_integer() {
        let beside = [root.to_f64().next_up(), root.to_f64().next_down()];
        values.extend(beside.into_iter().filter_map(Rational::from_f64).map(Value::Real));
    }
    values
}

/// Sets an unknown to the nearest value that it can have, and returns that.
fn choose(tester: &mut Tester, key: u64, value: &Rational) -> Option<Rational> {
    let value = Value::from_rational(tester.programs[0].program.arith.ty(), value)?;
    tester.world.chosen.insert(key, value.clone());
    value.to_rational()
}

pub(super) fn search(tester: &mut Tester) -> Option<Difference> {
    let programs = tester.programs.map(|code| with_gaps(code.program));
    let guess_bits = GUESS_BITS + 2 * tester.world.longest_constant;
    let probes = programs.each_ref().map(|(program, gaps)| Probe { code: Code::new(program), gaps, guess_bits });
    let mut random = Random::new(0);
    for round in 0..ROUNDS {
        if round % DEPTH == 0 {
            tester.world.chosen.clear();
            tester.world.seed_simply(round);
        }
        let mut hits = Vec::new();
        for probe in probes.iter().filter(|probe| !probe.gaps.is_empty()) {
            if let Some(found) = aim(tester, probe, &mut random, &mut hits) {
                return Some(found);
            }
        }
        if !hits.is_empty() {
            let (key, value) = &hits[random.below(hits.len())];
            choose(tester, *key, value);
        }
    }
    None
}

/// Tries to close each gap with each unknown. `hits` gets the values that led a run to a gap not reached before.
fn aim(tester: &mut Tester, probe: &Probe, random: &mut Random, hits: &mut Vec<(u64, Rational)>) -> Option<Difference> {
    if tester.fuel == 0 {
        return None;
    }
    tester.world.drawn.replace(Some(Default::default()));
    let (widths, ty) = (probe.measure(tester), probe.code.program.arith.ty());
    let mut unknowns: Vec<(u64, Value)> = tester.world.drawn.take()?.into_iter().collect();
    random.shuffle(&mut unknowns);
    for (key, start) in unknowns.into_iter().take(BREADTH) {
        if tester.fuel == 0 {
            break;
        }
        let Some(from) = start.to_rational() else { continue };
        let Some(to) = choose(tester, key, &(&from + &Rational::ONE)) else { continue };
        let moved = widths.iter().zip(probe.measure(tester)).enumerate();
        let moved = moved.filter_map(|(gap, (before, after))| Some((gap, before.clone()?, after?)));
        let mut moved: Vec<_> = moved.filter(|(_, before, after)| before != after).collect();
        random.shuffle(&mut moved);
        for (gap, before, after) in moved.into_iter().take(BREADTH) {
            let points = [(from.clone(), before), (to.clone(), after)];
            let mut roots = Vec::new();
            for is_whole in
                [true, false].into_iter().filter(|&is_whole| if is_whole { !ty.is_float() } else { !ty.is_int() })
            {
                roots.extend(probe.solve(tester, key, gap, points.clone(), is_whole));
            }
            roots.dedup();
            for value in roots.iter().flat_map(|root| near_root(ty, root)) {
                let Some(value) = value.to_rational().and_then(|value| choose(tester, key, &value)) else { continue };
                if tester.fuel == 0 {
                    continue;
                }
                if let Some(found) = tester.trial() {
                    return Some(found);
                }
                let news = widths.iter().zip(probe.measure(tester)).any(|(before, now)| match (before, now) {
                    (Some(before), Some(now)) => now.is_zero() && !before.is_zero(),
                    (before, now) => before.is_none() && now.is_some(),
                });
                hits.extend(news.then_some((key, value)));
            }
        }
        tester.world.chosen.insert(key, start);
    }
    None
}
