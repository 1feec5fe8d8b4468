//! Feeds a routine from the caller's arrays.
//!
//! The machine code reads and writes dense rows where they lie. Any other row passes through a small buffer, a block of
//! points at a time. Where the points do not fill their last vector, that is moved back so that it ends with them, and
//! a few are computed twice. So no byte outside a row is touched.

mod rows;

use std::ops::Range;

use dagopt_core::Error;
use smallvec::SmallVec;

use self::rows::Loose;
pub use self::rows::Rows;
use crate::backend::Stores;
use crate::{Float, Routine, say};

/// The buffers of a block take about this much, so that they stay in the first cache.
const BLOCK_BYTES: usize = 24 << 10;
/// One buffer has at least so many bytes, since a block has a cost for each row, and at most so many.
const BUFFER_BYTES: Range<usize> = 512..4096;
const LINE_BYTES: usize = 64;
/// A workspace of up to so many words lies on the stack.
const STACK_WORDS: usize = 2048;
/// From so many bytes on, results would only push each other out of the caches, and are stored past them.
const STREAMED_BYTES: usize = 4 << 20;

type Memory = SmallVec<[usize; STACK_WORDS]>;

/// The memory of one call on one thread: a pointer for each row, the frame, and the buffers.
struct Workspace {
    pointers: *mut *mut u8,
    frame: *mut u8,
    buffers: *mut u8,
}

impl Workspace {
    /// It lies in `memory`, which must not move meanwhile.
    fn new(memory: &mut Memory, routine: &Routine, buffer_bytes: usize) -> Result<Workspace, Error> {
        let pointer_bytes = (routine.inputs + routine.outputs) * size_of::<usize>();
        let frame_bytes = routine.engine.frame_vectors() * routine.backend.vector_bytes();
        let words = (pointer_bytes + LINE_BYTES + frame_bytes + buffer_bytes) / size_of::<usize>();
        memory.try_reserve_exact(words).map_err(|_| Error::new(say::out_of_memory()))?;
        let pointers = memory.as_mut_ptr().cast::<*mut u8>();
        let frame = pointers.cast::<u8>().wrapping_add(pointer_bytes).map_addr(|at| at.next_multiple_of(LINE_BYTES));
        Ok(Workspace { pointers, frame, buffers: frame.wrapping_add(frame_bytes) })
    }
}

/// Computes one point. There must be a number for each input, and a place for each output.
pub fn at_point<T: Float, U: Float>(routine: &Routine, inputs: &[U], outputs: &mut [U]) -> Result<(), Error> {
    if inputs.len() != routine.inputs || outputs.len() != routine.outputs {
        return Err(Error::new(say::wrong_rows(routine.inputs, routine.outputs)));
    }
    let input = |row: usize, _| T::rounded(inputs[row].widened());
    within_one_vector(routine, 1, input, |row, _, value| outputs[row] = U::rounded(value.widened()))
}

/// Computes no more points than a vector has lanes. `input` and `output` are given a row and a point.
fn within_one_vector<T: Float>(
    routine: &Routine,
    count: usize,
    input: impl Fn(usize, usize) -> T,
    mut output: impl FnMut(usize, usize, T),
) -> Result<(), Error> {
    let (rows, lanes) = (routine.inputs + routine.outputs, LINE_BYTES / size_of::<T>());
    let mut memory = Memory::new();
    let workspace = Workspace::new(&mut memory, routine, rows * LINE_BYTES)?;
    let buffer = |row: usize| workspace.buffers.cast::<T>().wrapping_add(row * lanes);
    // SAFETY: each row has a pointer and a line in the workspace, and no vector is longer. Every output is written.
    unsafe {
        (0..rows).for_each(|row| workspace.pointers.add(row).write(buffer(row).cast()));
        for row in 0..routine.inputs {
            // A lane that is left over must not hold a number that is slow to compute with.
            let first = input(row, 0);
            (0..lanes).for_each(|lane| buffer(row).add(lane).write(first));
            (1..count).for_each(|point| buffer(row).add(point).write(input(row, point)));
        }
        routine.engine.run(workspace.pointers, 0..routine.backend.vector_bytes(), workspace.frame, Stores::Cached);
        for row in 0..routine.outputs {
            (0..count).for_each(|point| output(row, point, buffer(routine.inputs + row).add(point).read()));
        }
    }
    Ok(())
}

/// Computes these points, of which there is at least one.
///
/// # Safety
///
/// As for [`Routine::run`].
pub unsafe fn at_points<T: Float>(routine: &Routine, rows: &Rows, points: Range<usize>) -> Result<(), Error> {
    let (item_bytes, lanes) = (size_of::<T>(), routine.backend.vector_bytes() / size_of::<T>());
    if points.len() < lanes {
        let address = |row: usize, point: usize| rows.address(row, points.start + point).cast::<T>();
        // SAFETY: these are among the points.
        let input = |row, point| unsafe { address(row, point).read_unaligned() };
        // SAFETY: so are these.
        let output = |row, point, value| unsafe { address(routine.inputs + row, point).write_unaligned(value) };
        return within_one_vector(routine, points.len(), input, output);
    }
    let mut block = points.len() - points.len() % lanes;
    if !rows.loose.is_empty() {
        // With an odd number of lines, the buffers do not all compete for a few sets of the cache.
        let lines = ((BLOCK_BYTES / rows.loose.len()).clamp(BUFFER_BYTES.start, BUFFER_BYTES.end) / LINE_BYTES) | 1;
        block = block.min(lines * LINE_BYTES / item_bytes);
    }
    let mut memory = Memory::new();
    let workspace = Workspace::new(&mut memory, routine, rows.loose.len() * block * item_bytes)?;
    let buffered = || (0..).map(|place| workspace.buffers.cast::<T>().wrapping_add(place * block)).zip(&rows.loose);
    let is_input = |loose: &Loose| loose.row < routine.inputs;
    let may_stream = rows.count().saturating_mul(routine.outputs * item_bytes) >= STREAMED_BYTES
        && rows.loose.iter().all(is_input)
        && rows.starts[routine.inputs..].iter().all(|start| start.addr() % LINE_BYTES == 0);

    // SAFETY: the workspace has a pointer for each row, and a block for each buffer. Only `points` of a row are
    // touched.
    unsafe {
        workspace.pointers.copy_from_nonoverlapping(rows.starts.as_ptr(), rows.starts.len());
        for (buffer, loose) in buffered().filter(|(_, loose)| is_input(loose) && loose.is_uniform()) {
            let number = rows.starts[loose.row].cast::<T>().read_unaligned();
            (0..block).for_each(|place| buffer.add(place).write(number));
        }
        let mut next = points.start;
        while next < points.end {
            let first = next.min(points.end - lanes);
            let count = ((points.end - first) / lanes * lanes).min(block);
            for (buffer, loose) in buffered() {
                workspace.pointers.add(loose.row).write(buffer.wrapping_sub(first).cast());
                if is_input(loose) && !loose.is_uniform() {
                    rows.walk(loose, first, count, |place, at| {
                        buffer.add(place).write(at.cast::<T>().read_unaligned())
                    });
                }
            }
            let bytes = first * item_bytes..(first + count) * item_bytes;
            let stores = if may_stream && bytes.start % LINE_BYTES == 0 { Stores::Streamed } else { Stores::Cached };
            routine.engine.run(workspace.pointers, bytes, workspace.frame, stores);
            for (buffer, loose) in buffered().filter(|(_, loose)| !is_input(loose)) {
                rows.walk(loose, first, count, |place, at| at.cast::<T>().write_unaligned(buffer.add(place).read()));
            }
            next = first + count;
        }
    }
    Ok(())
}
