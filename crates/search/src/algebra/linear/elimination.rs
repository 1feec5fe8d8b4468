//! Factors a matrix of xors into additions of one row to another, or of one column to another.
//!
//! Each addition is one xor, after the rest of the circuit for a row and before it for a column. The one that leaves
//! the lightest matrix is taken again and again, as Xiang, Zeng, Lin, Bao and Zhang do (2020). A large matrix
//! soon comes to where no addition makes it lighter. Its inverse, which changes with it, may still show the way.

use dagopt_core::Random;

use crate::algebra::Work;
use crate::algebra::parts::circuit::{Circuit, Kind, Law, Wire};

type Line = u128;

/// The pairs of lines that are compared in one unit of work.
const COMPARED: usize = 100;

/// The rows of a matrix, or its columns.
#[derive(Clone)]
struct Side {
    lines: Vec<Line>,
    /// For each two lines, how many ones they share.
    overlaps: Vec<Vec<i16>>,
}

impl Side {
    fn new(lines: Vec<Line>) -> Side {
        let overlaps = lines.iter().map(|a| lines.iter().map(|b| (a & b).count_ones() as i16).collect()).collect();
        Side { lines, overlaps }
    }

    fn set(&mut self, index: usize, line: Line) {
        self.lines[index] = line;
        for other in 0..self.lines.len() {
            let overlap = (line & self.lines[other]).count_ones() as i16;
            (self.overlaps[index][other], self.overlaps[other][index]) = (overlap, overlap);
        }
    }
}

fn ones(line: Line) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(line), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(|rest| rest.trailing_zeros() as usize)
}

/// A matrix, as its rows and as its columns.
type Sides = [Side; 2];

fn sides(rows: Vec<Line>, columns: usize) -> Sides {
    let column = |column: usize| rows.iter().enumerate().map(|(row, line)| (line >> column & 1) << row).sum();
    let columns = (0..columns).map(column).collect();
    [Side::new(rows), Side::new(columns)]
}

fn add_line(sides: &mut Sides, side: usize, from: usize, to: usize) {
    let added = sides[side].lines[from];
    sides[side].set(to, sides[side].lines[to] ^ added);
    ones(added).for_each(|across| sides[1 - side].set(across, sides[1 - side].lines[across] ^ 1 << to));
}

/// The rows of the inverse of a square matrix, if it has one.
fn inverse(mut rows: Vec<Line>) -> Option<Vec<Line>> {
    let mut inverse: Vec<Line> = (0..rows.len()).map(|row| 1 << row).collect();
    for column in 0..rows.len() {
        let pivot = (column..rows.len()).find(|&row| rows[row] >> column & 1 == 1)?;
        rows.swap(column, pivot);
        inverse.swap(column, pivot);
        for row in 0..rows.len() {
            if row != column && rows[row] >> column & 1 == 1 {
                (rows[row], inverse[row]) = (rows[row] ^ rows[column], inverse[row] ^ inverse[column]);
            }
        }
    }
    Some(inverse)
}

pub(crate) struct Parities {
    sides: Sides,
    /// An addition of a row to another is the opposite addition of the inverse's columns.
    inverse: Option<Sides>,
}

impl Parities {
    /// `None` unless the map is one of xors, and its lines fit a word.
    pub fn of(map: &Circuit) -> Option<Parities> {
        if map.law != Law::Xor || map.atoms.max(map.outputs.len()) > Line::BITS as usize {
            return None;
        }
        let values = map.evaluate(|atom, _| 1 << atom, |line| line, |_, a: Line, b| a ^ b);
        let rows: Vec<Line> = map.outputs.iter().map(|output| values[output.index()]).collect();
        let inverse = if rows.len() == map.atoms { inverse(rows.clone()) } else { None };
        let inverse = inverse.map(|inverse| sides(inverse, map.atoms));
        (!rows.contains(&0)).then(|| Parities { sides: sides(rows, map.atoms), inverse })
    }

    /// One factoring, with ties broken at random. Also returns the work that it took.
    pub fn factored(&self, weighs_inverse: bool, random: &mut Random) -> (Circuit, Work) {
        let (mut sides, mut steps) = (self.sides.clone(), [Vec::new(), Vec::new()]);
        let mut inverse = if weighs_inverse { self.inverse.clone() } else { None };
        let mut compared = 0;
        loop {
            let (mut best, mut ties) = (1, Vec::new());
            for (side, Side { overlaps, .. }) in sides.iter().enumerate() {
                compared += overlaps.len() * overlaps.len();
                let opposite = inverse.as_ref().map(|inverse| &inverse[1 - side].overlaps);
                for (from, shared) in overlaps.iter().enumerate() {
                    for (to, &overlap) in shared.iter().enumerate() {
                        let own = 2 * overlap - shared[from];
                        let gain = own + opposite.map_or(0, |opposite| 2 * opposite[from][to] - opposite[to][to]);
                        // A line may not become zero, as it would if an equal one were added.
                        if gain >= best && to != from && (overlap < overlaps[to][to] || own < overlap) {
                            best = gain;
                            ties.push((gain, side, from, to));
                        }
                    }
                }
            }
            ties.retain(|tie| tie.0 == best);
            if ties.is_empty() {
                break;
            }
            let (_, side, from, to) = random.pick(&ties);
            add_line(&mut sides, side, from, to);
            if let Some(inverse) = &mut inverse {
                add_line(inverse, 1 - side, to, from);
            }
            steps[side].push((from, to));
        }
        let [rows, columns] = &sides;
        let mut circuit = Circuit::new(Law::Xor, columns.lines.len());
        let mut inputs: Vec<Wire> = (0..circuit.atoms).map(Wire::to).collect();
        steps[1].iter().for_each(|&(from, to)| inputs[from] = circuit.push(Kind::Add, inputs[from], inputs[to]));
        let sum = |&row: &Line| ones(row).map(|input| inputs[input]).reduce(|a, b| circuit.push(Kind::Add, a, b));
        let mut outputs: Vec<Wire> = rows.lines.iter().filter_map(sum).collect();
        steps[0].iter().rev().for_each(|&(from, to)| outputs[to] = circuit.push(Kind::Add, outputs[to], outputs[from]));
        circuit.outputs = outputs;
        (circuit, (1 + compared / COMPARED) as Work)
    }
}

#[cfg(test)]
mod tests {
    use super::Parities;
    use crate::algebra::testing::Sample;
    use dagopt_core::{Arith, Random};

    #[test]
    fn both_kinds_of_factoring_compute_the_matrix() {
        // Ones on five diagonals of a circulant matrix, which makes it invertible.
        let row = |row: usize| [0, 1, 2, 4, 7].map(|step| format!("x{}", (row + step) % 16)).join(" xor ");
        let text: String = (0..16).map(|place| format!("y{place} = {}\n", row(place))).collect();
        let sample = Sample::new(&text, Arith::I32);
        let matrix = Parities::of(&sample.part().written).unwrap();
        assert!(matrix.inverse.is_some());
        for weighs_inverse in [false, true] {
            assert!(sample.is_computed_by(matrix.factored(weighs_inverse, &mut Random::new(1)).0));
        }
    }
}
