//! A dense matrix of doubles.

use std::ops::{Index, IndexMut};

use dagopt_core::sets::Sets;

use crate::algebra::parts::circuit::{Circuit, Kind, Wire};

#[derive(Clone)]
pub(crate) struct Matrix {
    pub rows: usize,
    pub columns: usize,
    entries: Vec<f64>,
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.entries[row * self.columns + column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.entries[row * self.columns + column]
    }
}

impl Matrix {
    pub fn new(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Matrix {
        Matrix { rows, columns, entries: (0..rows * columns).map(|at| entry(at / columns, at % columns)).collect() }
    }

    /// The matrix of a linear map, with a row for each output.
    pub fn of(map: &Circuit) -> Matrix {
        let column = |atom: usize| {
            let values = map.evaluate(
                |index, constant| constant.map_or(f64::from(index == atom), |constant| constant.to_f64()),
                |x| -x,
                |kind, a, b| if kind == Kind::Add { a + b } else { a * b },
            );
            let signed = |wire: &Wire| if wire.is_negated() { -values[wire.index()] } else { values[wire.index()] };
            map.outputs.iter().map(signed).collect::<Vec<f64>>()
        };
        Matrix { rows: map.atoms, columns: map.outputs.len(), entries: (0..map.atoms).flat_map(column).collect() }
            .transposed()
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.entries[row * self.columns..][..self.columns]
    }

    pub fn transposed(&self) -> Matrix {
        Matrix::new(self.columns, self.rows, |row, column| self[(column, row)])
    }

    pub fn largest(&self) -> f64 {
        largest(&self.entries)
    }

    pub fn largest_in_rows(&self) -> Vec<f64> {
        (0..self.rows).map(|row| largest(self.row(row))).collect()
    }

    /// For each entry, the smaller of the largest in its row and the largest in its column.
    pub fn scales(&self) -> Matrix {
        let (rows, columns) = (self.largest_in_rows(), self.transposed().largest_in_rows());
        Matrix::new(self.rows, self.columns, |row, column| rows[row].min(columns[column]))
    }

    /// The sizes of the entries of a row, but zero, in order. Those within `margin` of each other count as one.
    pub fn sizes(&self, row: usize, margin: f64) -> Vec<f64> {
        let mut sizes: Vec<f64> = self.row(row).iter().filter(|x| **x != 0.0).map(|x| x.abs()).collect();
        sizes.sort_unstable_by(f64::total_cmp);
        sizes.dedup_by(|size, kept| *size - *kept <= margin);
        sizes
    }

    /// The multiplications that it takes if each row first adds the terms that have equal coefficients.
    pub fn multiplications(&self, tolerance: f64) -> usize {
        let margin = tolerance * self.largest();
        (0..self.rows).flat_map(|row| self.sizes(row, margin)).filter(|size| (size - 1.0).abs() > tolerance).count()
    }

    /// The operations that a block takes as it stands, with the products shared within rows or within columns.
    pub fn operations(&self, tolerance: f64) -> usize {
        let additions = self.entries.iter().filter(|x| **x != 0.0).count() - self.rows;
        additions + self.multiplications(tolerance).min(self.transposed().multiplications(tolerance))
    }

    /// The blocks that share no row and no column, each with its rows and its columns. None has a line of zeros.
    pub fn blocks(&self) -> Vec<(Vec<usize>, Vec<usize>, Matrix)> {
        let mut sets = Sets::new(self.rows + self.columns);
        for at in (0..self.entries.len()).filter(|&at| self.entries[at] != 0.0) {
            sets.join((at / self.columns) as u32, (self.rows + at % self.columns) as u32);
        }
        let mut lines = vec![(Vec::new(), Vec::new()); self.rows + self.columns];
        (0..self.rows).for_each(|row| lines[sets.find(row as u32) as usize].0.push(row));
        (0..self.columns).for_each(|column| lines[sets.find((self.rows + column) as u32) as usize].1.push(column));
        let block = |(rows, columns): (Vec<usize>, Vec<usize>)| {
            let block = Matrix::new(rows.len(), columns.len(), |row, column| self[(rows[row], columns[column])]);
            (rows, columns, block)
        };
        lines.into_iter().filter(|(rows, columns)| !rows.is_empty() && !columns.is_empty()).map(block).collect()
    }
}

fn largest(entries: &[f64]) -> f64 {
    entries.iter().fold(0.0, |most, x| x.abs().max(most))
}
