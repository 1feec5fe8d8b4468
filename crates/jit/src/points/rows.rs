//! Where the numbers of many points lie.

use smallvec::SmallVec;

type PerAxis<T> = SmallVec<[T; 4]>;

/// For each input and then for each output, an array of one shape. The points are counted with the last axis fastest.
#[derive(Debug)]
pub struct Rows {
    shape: PerAxis<usize>,
    item_bytes: usize,
    pub(crate) starts: Vec<*mut u8>,
    /// Those that are not dense, in order.
    pub(super) loose: Vec<Loose>,
}

/// A row whose numbers do not follow each other.
#[derive(Debug)]
pub(super) struct Loose {
    pub row: usize,
    /// In bytes, for each axis.
    pub strides: PerAxis<isize>,
}

impl Loose {
    /// Whether one number serves all points.
    pub fn is_uniform(&self) -> bool {
        self.strides.iter().all(|&stride| stride == 0)
    }
}

// SAFETY: it only holds the pointers. Whoever follows them answers for that.
unsafe impl Sync for Rows {}

impl Rows {
    /// It has room for so many rows, and none yet.
    pub fn new(shape: &[usize], item_bytes: usize, rows: usize) -> Rows {
        Rows { shape: PerAxis::from_slice(shape), item_bytes, starts: Vec::with_capacity(rows), loose: Vec::new() }
    }

    /// Adds a row in which each number follows the one before it.
    #[inline]
    pub fn push_dense(&mut self, start: *mut u8) {
        self.starts.push(start);
    }

    /// Adds a row that has one number for all points.
    pub fn push_uniform(&mut self, start: *mut u8) {
        self.loose.push(Loose { row: self.starts.len(), strides: PerAxis::from_elem(0, self.shape.len()) });
        self.starts.push(start);
    }

    /// Adds any row. It has a stride in bytes for each axis, which may be zero or negative.
    #[inline]
    pub fn push(&mut self, start: *mut u8, strides: &[isize]) {
        assert_eq!(strides.len(), self.shape.len());
        let (mut is_dense, mut dense_stride) = (true, self.item_bytes as isize);
        for (&length, &stride) in self.shape.iter().zip(strides).rev() {
            is_dense &= length == 1 || stride == dense_stride;
            dense_stride = dense_stride.wrapping_mul(length as isize);
        }
        if !is_dense {
            self.loose.push(Loose { row: self.starts.len(), strides: PerAxis::from_slice(strides) });
        }
        self.starts.push(start);
    }

    /// How many points there are.
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    pub(super) fn address(&self, row: usize, mut point: usize) -> *mut u8 {
        let mut address = self.starts[row];
        let Ok(place) = self.loose.binary_search_by_key(&row, |loose| loose.row) else {
            return address.wrapping_add(point * self.item_bytes);
        };
        for (&length, &stride) in self.shape.iter().zip(&self.loose[place].strides).rev() {
            address = address.wrapping_offset((point % length) as isize * stride);
            point /= length;
        }
        address
    }

    /// Gives `visit` the count and the address of each of so many numbers of a row, from the point `first` on.
    pub(super) fn walk(&self, row: &Loose, first: usize, count: usize, mut visit: impl FnMut(usize, *mut u8)) {
        let (strides, mut address) = (&row.strides[..], self.starts[row.row]);
        let Some(inner) = self.shape.iter().rposition(|&length| length != 1) else {
            unreachable!("a single point is within one vector")
        };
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
