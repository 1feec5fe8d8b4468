//! Factors a matrix of xors into additions of one row to another, or of one column to another.
//!
//! Each addition is one xor, after the rest of the circuit for a row and before it for a column. The one that leaves
//! the lightest matrix is taken again and again, as Xiang, Zeng, Lin, Bao and Zhang do (2020).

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

pub(crate) struct Parities([Side; 2]);

impl Parities {
    /// `None` unless the map is one of xors, and its lines fit a word.
    pub fn of(map: &Circuit) -> Option<Parities> {
        if map.law != Law::Xor || map.atoms.max(map.outputs.len()) > Line::BITS as usize {
            return None;
        }
        let values = map.evaluate(|atom, _| 1 << atom, |line| line, |_, a: Line, b| a ^ b);
        let rows: Vec<Line> = map.outputs.iter().map(|output| values[output.index()]).collect();
        let column = |atom: usize| rows.iter().enumerate().map(|(row, line)| (line >> atom & 1) << row).sum();
        let columns = (0..map.atoms).map(column).collect();
        (!rows.contains(&0)).then(|| Parities([Side::new(rows), Side::new(columns)]))
    }

    /// One factoring, with ties broken at random. Also returns the work that it took.
    pub fn factored(&self, random: &mut Random) -> (Circuit, Work) {
        let (mut sides, mut steps) = (self.0.clone(), [Vec::new(), Vec::new()]);
        let mut compared = 0;
        loop {
            let (mut best, mut ties) = (1, Vec::new());
            for (side, Side { overlaps, .. }) in sides.iter().enumerate() {
                compared += overlaps.len() * overlaps.len();
                for (from, shared) in overlaps.iter().enumerate() {
                    for (to, &overlap) in shared.iter().enumerate() {
                        let gain = 2 * overlap - shared[from];
                        // A line may not become zero, as it would if an equal one were added.
                        if gain >= best && to != from && (overlap < overlaps[to][to] || gain < overlap) {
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
            let added = sides[side].lines[from];
            sides[side].set(to, sides[side].lines[to] ^ added);
            ones(added).for_each(|across| sides[1 - side].set(across, sides[1 - side].lines[across] ^ 1 << to));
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
