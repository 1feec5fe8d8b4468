//! Feeds a routine from the caller's arrays.
//!
//! The machine code reads and writes dense rows where they lie. Any other row passes through a small buffer, a block of
//! points at a time. Where the points do not fill their last vector, that is moved back so that it ends with them, and
//! a few are computed twice. So no byte outside a row is touched.

mod rows;

use std::mem::MaybeUninit;
use std::ops::Range;

use dagopt_core::Error;

use self::rows::Layout;
pub use self::rows::Rows;
use crate::{Float, Routine, say};

/// The buffers of a block take about this much, so that they stay in the first cache.
const BLOCK_BYTES: usize = 24 << 10;
/// One buffer has at least so many bytes, since a block has a cost for each row, and at most so many.
const BUFFER_BYTES: Range<usize> = 512..4096;
const LINE_BYTES: usize = 64;

/// The memory of one call on one thread: a pointer for each row, the frame, and the buffers.
struct Workspace {
    /// The pointers point into it.
    _memory: Vec<MaybeUninit<usize>>,
    pointers: *mut *mut u8,
    frame: *mut u8,
    buffers: *mut u8,
}

impl Workspace {
    fn new(routine: &Routine, buffer_bytes: usize) -> Result<Workspace, Error> {
        let pointer_bytes = (routine.inputs + routine.outputs) * size_of::<usize>();
        let frame_bytes = routine.engine.frame_vectors() * routine.backend.vector_bytes();
        let mut memory = Vec::<MaybeUninit<usize>>::new();
        let words = (pointer_bytes + LINE_BYTES + frame_bytes + buffer_bytes) / size_of::<usize>();
        memory.try_reserve_exact(words).map_err(|_| Error::new(say::out_of_memory()))?;
        let pointers = memory.as_mut_ptr().cast::<*mut u8>();
        let frame = pointers.cast::<u8>().wrapping_add(pointer_bytes).map_addr(|at| at.next_multiple_of(LINE_BYTES));
        Ok(Workspace { _memory: memory, pointers, frame, buffers: frame.wrapping_add(frame_bytes) })
    }
}

/// A row that the machine code does not reach itself.
struct Buffered<T> {
    row: usize,
    layout: Layout,
    buffer: *mut T,
}

/// Computes one point. There must be a number for each input, and a place for each output.
pub fn at_point<T: Float, U: Float>(routine: &Routine, inputs: &[U], outputs: &mut [U]) -> Result<(), Error> {
    if inputs.len() != routine.inputs || outputs.len() != routine.outputs {
        return Err(Error::new(say::wrong_rows(routine.inputs, routine.outputs)));
    }
    let (rows, vector_bytes) = (inputs.len() + outputs.len(), routine.backend.vector_bytes());
    let workspace = Workspace::new(routine, rows * vector_bytes)?;
    let buffer = |row: usize| workspace.buffers.wrapping_add(row * vector_bytes);
    // SAFETY: each row has a pointer and one vector in the workspace. The routine writes every output.
    unsafe {
        (0..rows).for_each(|row| workspace.pointers.add(row).write(buffer(row)));
        for (row, input) in inputs.iter().enumerate() {
            let lanes = buffer(row).cast::<T>();
            (0..vector_bytes / size_of::<T>()).for_each(|lane| lanes.add(lane).write(T::rounded(input.widened())));
        }
        routine.engine.run(workspace.pointers, 0..vector_bytes, workspace.frame);
        for (row, output) in outputs.iter_mut().enumerate() {
            *output = U::rounded(buffer(inputs.len() + row).cast::<T>().read().widened());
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
    let mut buffered = Vec::new();
    for row in 0..rows.starts.len() {
        let layout = rows.layout(row, item_bytes);
        if layout != Layout::Dense || points.len() < lanes {
            buffered.push(Buffered::<T> { row, layout, buffer: std::ptr::null_mut() });
        }
    }
    let mut block = points.len().next_multiple_of(lanes);
    if !buffered.is_empty() {
        // With an odd number of lines, the buffers do not all compete for a few sets of the cache.
        let lines = (BLOCK_BYTES / buffered.len()).clamp(BUFFER_BYTES.start, BUFFER_BYTES.end) / LINE_BYTES | 1;
        block = block.min(lines * LINE_BYTES / item_bytes);
    }
    let workspace = Workspace::new(routine, buffered.len() * block * item_bytes)?;
    for (place, row) in buffered.iter_mut().enumerate() {
        row.buffer = workspace.buffers.cast::<T>().wrapping_add(place * block);
    }
    let (inputs, outputs) = buffered.split_at(buffered.partition_point(|row| row.row < routine.inputs));

    // SAFETY: the workspace has a pointer for each row, and a block for each buffer. Only `points` of a row are touched.
    unsafe {
        workspace.pointers.copy_from_nonoverlapping(rows.starts.as_ptr(), rows.starts.len());
        for input in inputs.iter().filter(|input| input.layout == Layout::Uniform) {
            let number = rows.starts[input.row].cast::<T>().read_unaligned();
            (0..block).for_each(|place| input.buffer.add(place).write(number));
        }
        let mut next = points.start;
        while next < points.end {
            let first = next.min(points.end.saturating_sub(lanes)).max(points.start);
            let count = (points.end - first).min(block);
            let computed = (count - count % lanes).max(lanes);
            let count = count.min(computed);
            for input in inputs.iter().filter(|input| input.layout != Layout::Uniform) {
                let buffer = input.buffer;
                rows.walk(input.row, first, count, |place, at| {
                    buffer.add(place).write(at.cast::<T>().read_unaligned())
                });
                // A lane that is left over must not hold a number that is slow to compute with.
                (count..computed).for_each(|place| buffer.add(place).write(buffer.add(count - 1).read()));
            }
            for row in &buffered {
                workspace.pointers.add(row.row).write(row.buffer.wrapping_sub(first).cast());
            }
            routine.engine.run(
                workspace.pointers,
                first * item_bytes..(first + computed) * item_bytes,
                workspace.frame,
            );
            for &Buffered { row, buffer, .. } in outputs {
                rows.walk(row, first, count, |place, at| at.cast::<T>().write_unaligned(buffer.add(place).read()));
            }
            next = first + count;
        }
    }
    Ok(())
}
