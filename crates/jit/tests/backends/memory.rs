//! Rows at any stride and alignment, between pages that must not be touched.

use dagopt_core::{Binary, Node, Random};
use dagopt_jit::{Backend, Float, Routine, Rows};

use crate::formulas::single;

/// A multiple of the size of a page on every system.
const PAGE: usize = 1 << 16;
const UNTOUCHED: u8 = 0xa5;

/// A row that begins or ends at the edge of what is mapped, or a few bytes from there.
struct Fenced {
    mapping: *mut u8,
    open_bytes: usize,
    start: *mut u8,
    strides: Vec<isize>,
}

impl Fenced {
    fn new(shape: &[usize], item_bytes: usize, may_broadcast: bool, random: &mut Random) -> Fenced {
        let mut axes: Vec<usize> = (0..shape.len()).rev().collect();
        let is_dense = random.percent(50);
        if !is_dense {
            random.shuffle(&mut axes);
        }
        let (mut strides, mut bytes, mut first) = (vec![0; shape.len()], item_bytes, 0);
        for axis in axes {
            if !is_dense && may_broadcast && random.percent(30) {
                continue;
            }
            let stride = bytes + if is_dense { 0 } else { random.pick(&[0, 0, 1, item_bytes]) };
            let is_reversed = !is_dense && random.percent(30);
            strides[axis] = if is_reversed { -(stride as isize) } else { stride as isize };
            first += if is_reversed { stride * (shape[axis] - 1) } else { 0 };
            bytes += stride * (shape[axis] - 1);
        }
        let (gap, open_bytes) = (random.pick(&[0, 0, 0, 1, 3]), (bytes + 3).next_multiple_of(PAGE));
        let lowest = PAGE + if random.percent(50) { gap } else { open_bytes - bytes - gap };
        // SAFETY: the mapping is new, and only its inner pages are written.
        unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
            let mapping = libc::mmap(std::ptr::null_mut(), open_bytes + 2 * PAGE, libc::PROT_NONE, flags, -1, 0);
            assert_eq!(libc::mprotect(mapping.add(PAGE), open_bytes, libc::PROT_READ | libc::PROT_WRITE), 0);
            let mapping = mapping.cast::<u8>();
            mapping.add(PAGE).write_bytes(UNTOUCHED, open_bytes);
            Fenced { mapping, open_bytes, start: mapping.add(lowest + first), strides }
        }
    }

    fn at<T>(&self, shape: &[usize], mut point: usize) -> *mut T {
        let mut address = self.start;
        for (&length, &stride) in shape.iter().zip(&self.strides).rev() {
            address = address.wrapping_offset((point % length) as isize * stride);
            point /= length;
        }
        address.cast()
    }
}

impl Drop for Fenced {
    fn drop(&mut self) {
        // SAFETY: nothing else has the mapping.
        unsafe { libc::munmap(self.mapping.cast(), self.open_bytes + 2 * PAGE) };
    }
}

fn expect_differences<T: Float>(routine: &Routine, shape: &[usize], random: &mut Random) {
    let [a, b, out] = [true, true, false].map(|is_input| Fenced::new(shape, size_of::<T>(), is_input, random));
    let mut rows = Rows::new(shape, size_of::<T>(), 3);
    [&a, &b, &out].iter().for_each(|row| rows.push(row.start, &row.strides));
    // SAFETY: each row has all its points within its open pages.
    unsafe {
        for point in 0..rows.count() {
            for row in [&a, &b] {
                row.at::<T>(shape, point).write_unaligned(T::rounded(random.below(1000) as f64));
            }
        }
        routine.run(&rows, || 3).unwrap();
        for point in 0..rows.count() {
            let [a, b, difference] = [&a, &b, &out].map(|row| row.at::<T>(shape, point).read_unaligned().widened());
            assert_eq!(difference, a - b, "point {point} of {shape:?} on {}", routine.backend());
            out.at::<u8>(shape, point).write_bytes(UNTOUCHED, size_of::<T>());
        }
        assert!(
            std::slice::from_raw_parts(out.mapping.add(PAGE), out.open_bytes).iter().all(|&byte| byte == UNTOUCHED)
        );
    }
}

fn expect_all_layouts<T: Float>() {
    let random = &mut Random::new(0);
    for backend in Backend::available() {
        let routine = Routine::new(&single(Node::Binary(Binary::Sub, 0, 1)), T::PRECISION, backend).unwrap();
        for length in (1..70).cycle().take(300) {
            expect_differences::<T>(&routine, &[length], random);
        }
        for _ in 0..100 {
            let shape: Vec<usize> = (0..random.below(5)).map(|_| random.pick(&[1, 2, 3, 7, 17])).collect();
            expect_differences::<T>(&routine, &shape, random);
        }
        // These have work for several threads, and some are aligned so that their stores are streamed.
        for shape in [[1001, 1099], [1024, 1040]] {
            expect_differences::<T>(&routine, &shape, random);
        }
    }
}

#[test]
fn doubles_may_lie_anywhere_and_no_other_byte_is_touched() {
    expect_all_layouts::<f64>();
}

#[test]
fn so_may_floats() {
    expect_all_layouts::<f32>();
}
