//! `--digits`: relations among constants that were rounded before dagopt saw them.

use dagopt_core::{CostModel, Error, Op, Options, Rational, Ty, Value, literal};

use super::linear::butterflies::Factoring;
use super::linear::matrix::Matrix;
use super::linear::{joined, maps};
use super::lower::{Lowering, lower};
use super::parts::Partition;
use super::parts::circuit::{Circuit, Law, Wire, Wiring};
use super::{Work, local};
use crate::dag::{Block, Dag, NodeId, rebuild};

/// A constant is taken for a fraction that it lies near, up to this denominator.
const LARGEST_DENOMINATOR: i64 = 12;
/// Every large number lies near a fraction, so a numerator must be known at least this closely.
const WIDEST_MARGIN: f64 = 0.01;
/// A matrix with more rows or columns than this is left alone.
const MOST_LINES: usize = 512;
/// How many times its entries the factoring of a matrix may read.
const READINGS: Work = 100;

/// Gives constants that agree within a tolerance one value.
struct Pool {
    tolerance: f64,
    /// In order of size.
    known: Vec<(f64, Rational)>,
}

impl Pool {
    /// The constant that stands for `x`, whose own exact value is `exact`.
    fn constant(&mut self, x: f64, exact: impl FnOnce() -> Option<Rational>) -> Option<Rational> {
        let (size, margin) = (x.abs(), self.tolerance * x.abs());
        let place = self.known.partition_point(|known| known.0 < size - margin);
        if self.known.get(place).is_none_or(|known| known.0 > size + margin) {
            let fraction = (1..=LARGEST_DENOMINATOR).find_map(|denominator| {
                let (scaled, numerator) = (size * denominator as f64, (size * denominator as f64).round());

                let is_near =
                    (scaled - numerator).abs() <= self.tolerance * scaled && self.tolerance * scaled < WIDEST_MARGIN;
                is_near.then(|| &Rational::from(numerator as i64) / &denominator.into())
            });
            self.known.insert(place, (size, fraction.or_else(exact)?.abs()));
        }
        Some(if x < 0.0 { -&self.known[place].1 } else { self.known[place].1.clone() })
    }

    /// The same for a number that was computed.
    fn computed(&mut self, x: f64) -> Option<Rational> {
        self.constant(x, || literal::parse_signed(Ty::REAL, &format!("{x:e}")).ok()?.to_rational())
    }
}

/// The simplified block in which real factors that agree in `digits` significant digits are equal, and linear maps are factored.
pub(super) fn relate_constants(block: &Block, model: CostModel, options: &Options) -> Result<Block, Error> {
    let digits = options.digits;
    let pool = &mut Pool { tolerance: libm::pow(10.0, 1.0 - f64::from(digits)), known: Vec::new() };
    // A product of constants may have been left for the marks to decide about.
    let block = &rebuild(block, |_, _| None).block;
    let pooled = rebuild(block, |out, node| {
        let (slot, factor) = rounded_factor(&block.dag, node)?;
        let factor = Value::Real(pool.constant(factor.to_f64(), || Some(factor.clone()))?);
        let mut operands = [0, 1].map(|slot| out.copy(block.dag.operands(node)[slot]));
        operands[slot] = out.new.dag.constant(Ty::REAL, factor);
        Some(out.new.dag.insert(block.dag.head(node), &operands))
    });
    let block = local::simplify(&pooled.block, options)?;
    let partition = Partition::new(&block);
    let factored = |index: usize| {
        let part = Some(partition.part(&block, index, model)).filter(|part| part.head.ty == Ty::REAL)?;
        let mut maps = (part.written.law == Law::Field).then(|| maps(&part.written))?;
        for map in &mut maps {
            options.unless_cancelled().ok()?;
            let shorter = factor(&map.circuit, pool).filter(|new| new.operations() < map.circuit.operations());
            shorter.into_iter().for_each(|shorter| map.circuit = shorter);
        }
        let circuit = joined(&part.written, &maps);
        (part.admits(&circuit) && part.cost_of(&circuit) < part.cost).then(|| Box::new(Lowering::new(part, circuit)))
    };
    let lowerings: Vec<Box<Lowering>> = (0..partition.members.len()).filter_map(factored).collect();
    Ok(lower(&block, &lowerings).block)
}

/// The place and the value of the constant in a real product or quotient, unless it is whole.
fn rounded_factor(dag: &Dag, node: NodeId) -> Option<(usize, Rational)> {
    let head = dag.head(node);
    if !matches!(head.op, Op::Mul | Op::Div) || head.ty != Ty::REAL || !head.is_plain() {
        return None;
    }
    let constant = |slot: usize| Some((slot, dag.value(dag.operands(node)[slot])?.to_rational()?));
    (0..2).find_map(constant).filter(|(_, factor)| !factor.is_integer() && factor.to_f64().is_normal())
}

/// A circuit whose matrix is that of `map` within the tolerance. A map whose coefficients are whole stays exact.
fn factor(map: &Circuit, pool: &mut Pool) -> Option<Circuit> {
    let is_rounded = map.constants().iter().any(|constant| !constant.is_integer());
    if !is_rounded || map.atoms.max(map.outputs.len()) > MOST_LINES {
        return None;
    }
    let (written, tolerance) = (Matrix::of(map), pool.tolerance);
    let (rows, columns, scales) = (written.rows, written.columns, written.scales());
    let is_negligible = |at: (usize, usize), x: f64| x.abs() <= tolerance * scales[at];
    let matrix =
        Matrix::new(rows, columns, |i, j| if is_negligible((i, j), written[(i, j)]) { 0.0 } else { written[(i, j)] });
    if !matrix.largest().is_normal() {
        return None;
    }
    let mut wiring = Wiring::new(map.law, map.atoms);
    let inputs: Vec<Option<Wire>> = (0..map.atoms).map(|atom| Some(Wire::to(atom))).collect();
    let mut sparse = |matrix: &Matrix, inputs: &[Option<Wire>]| multiply(matrix, inputs, pool, &mut wiring);
    let outputs =
        Factoring::new(tolerance, READINGS * (rows * columns) as Work).apply(&matrix, &inputs, (0, true), &mut sparse);
    let circuit = wiring.finish(outputs.into_iter().collect::<Option<_>>()?, true);
    let made = Matrix::of(&circuit);
    let mut entries = (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
    entries.all(|at| is_negligible(at, made[at] - written[at])).then_some(circuit)
}

/// Multiplies by a matrix as it stands. `None` is zero.
fn multiply(matrix: &Matrix, inputs: &[Option<Wire>], pool: &mut Pool, wiring: &mut Wiring) -> Vec<Option<Wire>> {
    let mut outputs = vec![None; matrix.rows];
    for (rows, columns, block) in matrix.blocks() {
        let adds_first = block.multiplications(pool.tolerance) <= block.transposed().multiplications(pool.tolerance);
        for (row, &output) in rows.iter().enumerate() {
            let entries = block.row(row).iter().zip(&columns).filter(|(x, _)| **x != 0.0);
            let term =
                |(&x, &column): (&f64, &usize)| Some((pool.computed(x.abs())?, inputs[column]?.negated_if(x < 0.0)));
            let mut terms: Vec<(Rational, Wire)> = entries.filter_map(term).collect();
            terms.sort();
            for like in terms.chunk_by(|a, b| adds_first && a.0 == b.0) {
                let sum = like[1..].iter().fold(like[0].1, |sum, term| wiring.add(sum, term.1));
                let factor = wiring.constant(&like[0].0);
                let product = wiring.mul(factor, sum);
                outputs[output] = Some(outputs[output].map_or(product, |sum| wiring.add(sum, product)));
            }
        }
    }
    outputs
}
