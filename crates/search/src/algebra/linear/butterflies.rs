//! Factors a matrix of rounded numbers into sparse ones, as fast transforms do. No transform is known by name.
//!
//! Two columns that are equal but for their signs become the sum and the difference of two inputs, a butterfly, and
//! each row then reads only one of those. Two rows do the same for outputs. Where no butterfly is left, a rotation of
//! pairs of inputs often makes way for more. What remains falls into independent blocks, each factored on its own.

use dagopt_core::combine;
use rustc_hash::FxHashMap;

use super::matrix::Matrix;
use crate::algebra::Work;

/// How many ways to pair the lines are tried, for butterflies and for rotations.
const BUTTERFLY_CHOICES: usize = 4;
const ROTATION_CHOICES: usize = 2;
/// The most steps from a matrix to one of its blocks.
const MOST_DEPTH: usize = 40;
/// Entries that agree in this many parts of the largest have the same fingerprint.
const FINGERPRINT_STEPS: f64 = 1e5;

/// The matrix is `core` after `sparse`, or with `is_last`, `sparse` after `core`.
struct Step {
    sparse: Matrix,
    core: Matrix,
    is_last: bool,
    is_rotation: bool,
}

/// Two columns, and how the first input of the core and the second are made from theirs.
type Pair = ([usize; 2], [[f64; 2]; 2]);

pub(crate) struct Factoring {
    /// Entries are equal if they differ by this share of the largest.
    tolerance: f64,
    /// The fewest operations found for a block, by its fingerprint.
    costs: FxHashMap<(u64, bool), usize>,
    /// In entries that are read.
    budget: Work,
}

impl Factoring {
    pub fn new(tolerance: f64, budget: Work) -> Factoring {
        Factoring { tolerance, costs: FxHashMap::default(), budget }
    }

    /// The outputs of the matrix for these inputs. `sparse` multiplies by a factor that is not factored further.
    pub fn apply<T: Copy>(
        &mut self,
        matrix: &Matrix,
        inputs: &[Option<T>],
        (depth, may_rotate): (usize, bool),
        sparse: &mut impl FnMut(&Matrix, &[Option<T>]) -> Vec<Option<T>>,
    ) -> Vec<Option<T>> {
        let mut outputs = vec![None; matrix.rows];
        for (rows, columns, block) in matrix.blocks() {
            let inputs: Vec<Option<T>> = columns.iter().map(|&column| inputs[column]).collect();
            let made = match self.best_step(&block, depth, may_rotate).1 {
                None => sparse(&block, &inputs),
                Some(step) => {
                    let inputs = if step.is_last { inputs } else { sparse(&step.sparse, &inputs) };
                    let middle = self.apply(&step.core, &inputs, (depth + 1, !step.is_rotation), sparse);
                    if step.is_last { sparse(&step.sparse, &middle) } else { middle }
                }
            };
            rows.into_iter().zip(made).for_each(|(row, output)| outputs[row] = output);
        }
        outputs
    }

    fn cost(&mut self, matrix: &Matrix, depth: usize, may_rotate: bool) -> usize {
        let cost = |(.., block): (_, _, Matrix)| {
            let key = (fingerprint(&block), may_rotate);
            self.costs.get(&key).copied().unwrap_or_else(|| {
                let is_affordable = self.budget > 0;
                let cost = if is_affordable {
                    self.best_step(&block, depth, may_rotate).0
                } else {
                    block.operations(self.tolerance)
                };
                *self.costs.entry(key).or_insert(cost)
            })
        };
        matrix.blocks().into_iter().map(cost).sum()
    }

    /// The operations of a block, and the first step towards them unless it is best left whole.
    fn best_step(&mut self, block: &Matrix, depth: usize, may_rotate: bool) -> (usize, Option<Step>) {
        let mut best = (block.operations(self.tolerance), None);
        let (margin, turned) = (self.tolerance * block.largest(), block.transposed());
        let sides = [(block, false), (&turned, true)];
        for (matrix, is_last) in
            sides.into_iter().filter(|side| depth < MOST_DEPTH && side.0.rows > 1 && side.0.columns > 1)
        {
            let butterflies = butterflies(matrix, margin).into_iter().map(|pairs| (pairs, false));
            let rotations = if may_rotate { rotations(matrix, margin) } else { Vec::new() };
            for (pairs, is_rotation) in butterflies.chain(rotations.into_iter().map(|pairs| (pairs, true))) {
                self.budget = self.budget.saturating_sub((matrix.rows * matrix.columns) as Work);
                let [sparse, core] =
                    split(matrix, &pairs, margin).map(|part| if is_last { part.transposed() } else { part });
                let own: usize = sparse.blocks().iter().map(|(.., block)| block.operations(self.tolerance)).sum();
                let cost = own + self.cost(&core, depth + 1, !is_rotation);
                if cost < best.0 {
                    best = (cost, Some(Step { sparse, core, is_last, is_rotation }));
                }
            }
        }
        best
    }
}

/// It is the same for matrices that differ only in order and in signs.
fn fingerprint(block: &Matrix) -> u64 {
    let scale = FINGERPRINT_STEPS / block.largest();
    let line = |row: usize| {
        block.row(row).iter().fold(0u64, |sum, x| sum.wrapping_add(combine(0, (x.abs() * scale).round() as u64)))
    };
    let size = combine(block.columns as u64, (FINGERPRINT_STEPS * libm::log(block.largest())).round() as i64 as u64);
    (0..block.rows).fold(size, |sum, row| sum.wrapping_add(combine(1, line(row))))
}

/// The sparse factor that `pairs` make, and the core that is left.
fn split(matrix: &Matrix, pairs: &[Pair], margin: f64) -> [Matrix; 2] {
    let (mut sparse, mut core) =
        (Matrix::new(matrix.columns, matrix.columns, |i, j| f64::from(i == j)), matrix.clone());
    for &([j, k], [[a, b], [c, d]]) in pairs {
        (sparse[(j, j)], sparse[(j, k)], sparse[(k, j)], sparse[(k, k)]) = (a, b, c, d);
        let determinant = a * d - b * c;
        for row in 0..matrix.rows {
            let (x, y) = (matrix[(row, j)], matrix[(row, k)]);
            let entries = [(x * d - y * c) / determinant, (y * a - x * b) / determinant];
            [core[(row, j)], core[(row, k)]] = entries.map(|entry| if entry.abs() > margin { entry } else { 0.0 });
        }
    }
    // An input of the core that no row reads is not made.
    for column in (0..core.columns).filter(|&column| (0..core.rows).all(|row| core[(row, column)] == 0.0)) {
        (0..sparse.columns).for_each(|input| sparse[(column, input)] = 0.0);
    }
    [sparse, core]
}

/// Sets of butterflies that agree on which rows read sums and which read differences, so that the core falls apart.
fn butterflies(matrix: &Matrix, margin: f64) -> Vec<Vec<Pair>> {
    let columns = matrix.transposed();
    let largest = columns.largest_in_rows();
    // Two columns, the ratio of their sizes, and for each row whether their signs agree, differ, or both are zero.
    let alike = |(j, k): (usize, usize)| {
        let (ratio, entries) = (largest[j] / largest[k], || columns.row(j).iter().zip(columns.row(k)));
        let are_alike =
            entries().all(|(x, y)| (x.abs() - ratio * y.abs()).abs() <= margin && (*x == 0.0) == (*y == 0.0));
        let signs = || entries().map(|(x, y)| if *x == 0.0 { 0 } else { (x * y).signum() as i8 }).collect::<Vec<i8>>();
        are_alike.then(|| ([j, k], if (largest[j] - largest[k]).abs() <= margin { 1.0 } else { ratio }, signs()))
    };
    let mut pairs: Vec<_> =
        (0..columns.rows).flat_map(|j| (j + 1..columns.rows).map(move |k| (j, k))).filter_map(alike).collect();
    pairs.sort_by_cached_key(|(_, ratio, signs)| (*ratio != 1.0, signs.iter().filter(|&&sign| sign == 0).count()));
    let (mut is_tried, mut sets) = (vec![false; pairs.len()], Vec::new());
    while let Some(seed) = is_tried.iter().position(|tried| !tried)
        && sets.len() < BUTTERFLY_CHOICES
    {
        let (mut colours, mut is_taken, mut set) = (vec![0; matrix.rows], vec![false; matrix.columns], Vec::new());
        for index in std::iter::once(seed).chain(0..pairs.len()) {
            let &([j, k], ratio, ref signs) = &pairs[index];
            if is_taken[j] || is_taken[k] {
                continue;
            }
            let fits = |flip: &i8| signs.iter().zip(&colours).all(|(sign, colour)| flip * sign * colour >= 0);
            if let Some(flip) = [1, -1].into_iter().find(fits) {
                colours
                    .iter_mut()
                    .zip(signs)
                    .filter(|(_, sign)| **sign != 0)
                    .for_each(|(colour, sign)| *colour = flip * sign);
                (is_tried[index], is_taken[j], is_taken[k]) = (true, true, true);
                set.push(([j, k], [[ratio, 1.0], [ratio, -1.0]]));
            }
        }
        sets.push(set);
    }
    sets
}

/// Sets of pairs of columns that two rows read as rotations, or as blocks `[a b; b a]`, which a butterfly on each side
/// makes diagonal.
fn rotations(matrix: &Matrix, margin: f64) -> Vec<Vec<Pair>> {
    let first = (0..matrix.rows).max_by_key(|&row| matrix.sizes(row, margin).len()).unwrap_or(0);
    let (p, is_near) = (matrix.row(first), |x: f64, y: f64| (x - y).abs() <= margin);
    let set = |(q, is_symmetric): (&[f64], bool)| {
        let is_plain =
            |j: usize| if is_symmetric { is_near(p[j].abs(), q[j].abs()) } else { p[j] == 0.0 || q[j] == 0.0 };
        let (mut is_taken, mut set): (Vec<bool>, Vec<Pair>) = ((0..p.len()).map(is_plain).collect(), Vec::new());
        while let Some(j) = is_taken.iter().position(|taken| !taken) {
            let mut partners = (j + 1..p.len()).filter(|&k| !is_taken[k]).flat_map(|k| [(k, 1.0), (k, -1.0)]);
            let turn = if is_symmetric { 1.0 } else { -1.0 };
            let (k, sign) =
                partners.find(|&(k, sign)| is_near(q[j], sign * p[k]) && is_near(q[k], turn * sign * p[j]))?;
            (is_taken[j], is_taken[k]) = (true, true);
            set.push(([j, k], if is_symmetric { [[1.0, sign], [1.0, -sign]] } else { [[p[j], p[k]], [q[j], q[k]]] }));
        }
        Some(set).filter(|set| !set.is_empty())
    };
    let others = || (0..matrix.rows).filter(|&row| row != first).map(|row| matrix.row(row));
    let sets = |is_symmetric| others().map(move |q| (q, is_symmetric)).filter_map(set).take(ROTATION_CHOICES);
    sets(false).chain(sets(true)).collect()
}
