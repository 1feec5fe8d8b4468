//! Where the numbers of many points lie.

use smallvec::SmallVec;

type PerAxis<T> = SmallVec<[T; 4]>;

/// For each input and then for each output, an array of one shape. The points are counted with the last axis fastest.
#[derive(Debug)]
pub struct Rows {
    shape: PerAxis<usize>,
    pub(crate) starts: Vec<*mut u8>,
    /// In bytes, for each row and then for each axis.
    strides: Vec<isize>,
}

// SAFETY: it only holds the pointers. Whoever follows them answers for that.
unsafe impl Sync for Rows {}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// Each number follows the one before it.
    Dense,
    /// One number serves all points.
    Uniform,
    Strided,
}

impl Rows {
    /// It has room for so many rows, and none yet.
    pub fn new(shape: &[usize], rows: usize) -> Rows {
        let (starts, strides) = (Vec::with_capacity(rows), Vec::with_capacity(rows * shape.len()));
        Rows { shape: shape.into(), starts, strides }
    }

    /// Adds a row. Its strides are in bytes, and may be zero or negative. Those that it lacks at the front are zero.
    #[inline]
    pub fn push(&mut self, start: *mut u8, strides: impl ExactSizeIterator<Item = isize>) {
        self.starts.push(start);
        let missing = self.shape.len().checked_sub(strides.len()).expect("a row has no more axes than the shape");
        self.strides.extend(std::iter::repeat_n(0, missing).chain(strides));
    }

    /// How many points there are.
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    fn strides(&self, row: usize) -> &[isize] {
        &self.strides[row * self.shape.len()..][..self.shape.len()]
    }

    pub(super) fn layout(&self, row: usize, item_bytes: usize) -> Layout {
        let (mut is_dense, mut is_uniform, mut dense_stride) = (true, true, item_bytes as isize);
        for (&length, &stride) in self.shape.iter().zip(self.strides(row)).rev() {
            if length != 1 {
                is_dense &= stride == dense_stride;
                is_uniform &= stride == 0;
                dense_stride = dense_stride.wrapping_mul(length as isize);
            }
        }
        match (is_uniform, is_dense) {
            (true, _) => Layout::Uniform,
            (false, true) => Layout::Dense,
            (false, false) => Layout::Strided,
        }
    }

    /// Gives `visit` the count and the address of each of so many numbers of a row, from the point `first` on.
    pub(super) fn walk(&self, row: usize, first: usize, count: usize, mut visit: impl FnMut(usize, *mut u8)) {
        let (strides, mut address) = (self.strides(row), self.starts[row]);
        let Some(inner) = self.shape.iter().rposition(|&length| length != 1) else { return visit(0, address) };
        let (mut index, mut rest) = (PerAxis::from_elem(0, inner + 1), first);
        for axis in (0..=inner).rev() {
            (index[axis], rest) = (rest % self.shape[axis], rest / self.shape[axis]);
            address = address.wrapping_offset(index[axis] as isize * strides[axis]);
        }
        let mut done = 0;
        while done < count {
            let run = (self.shape[inner] - index[inner]).min(count - done);
            for _ in 0..run {
                visit(done, address);
                done += 1;
                address = address.wrapping_offset(strides[inner]);
            }
            index[inner] += run;
            let mut axis = inner;
            while axis > 0 && index[axis] == self.shape[axis] {
                let back = strides[axis].wrapping_mul(self.shape[axis] as isize);
                address = address.wrapping_offset(strides[axis - 1].wrapping_sub(back));
                index[axis] = 0;
                axis -= 1;
                index[axis] += 1;
            }
        }
    }
}
