//! Runs instructions one by one, on any processor. It says what each means, and the other back ends must agree.

use std::array::from_fn;
use std::ops::Range;

use dagopt_core::Precision;

use crate::vector::{Half, Instruction, Op, Test};

const WORDS: usize = 8;
type Vector = [u64; WORDS];
pub const VECTOR_BYTES: usize = size_of::<Vector>();

pub fn packed([first, second]: [f32; 2]) -> u64 {
    u64::from(first.to_bits()) | u64::from(second.to_bits()) << 32
}

fn unpacked(word: u64) -> [f32; 2] {
    [word as u32, (word >> 32) as u32].map(f32::from_bits)
}

/// Computes each lane as a double. For floats that rounds twice, which changes no sum, product, quotient or root.
fn lanes<const N: usize>(precision: Precision, operands: [&[u64; N]; 4], f: impl Fn([f64; 4]) -> f64) -> [u64; N] {
    if precision == Precision::Double {
        return from_fn(|word| f(operands.map(|operand| f64::from_bits(operand[word]))).to_bits());
    }
    from_fn(|word| packed([0, 1].map(|half| f(operands.map(|operand| unpacked(operand[word])[half].into())) as f32)))
}

/// The value of an instruction that touches no row. It ignores the operands that it does not have.
pub fn apply<const N: usize>(op: Op, precision: Precision, operands: [&[u64; N]; 4]) -> [u64; N] {
    let [first, second, ..] = operands;
    let words = |f: &dyn Fn(u64, u64) -> u64| from_fn(|word| f(first[word], second[word]));
    match op {
        Op::Constant(bits) => [bits; N],
        Op::Load(_) | Op::Store(_) => unreachable!("these touch a row"),
        Op::Add => lanes(precision, operands, |[a, b, ..]| a + b),
        Op::Sub => lanes(precision, operands, |[a, b, ..]| a - b),
        Op::Mul => lanes(precision, operands, |[a, b, ..]| a * b),
        Op::Div => lanes(precision, operands, |[a, b, ..]| a / b),
        Op::MulAdd { negates_product, negates_addend } => lanes(precision, operands, |[a, b, c, _]| {
            let (a, c) = (if negates_product { -a } else { a }, if negates_addend { -c } else { c });
            if precision == Precision::Single { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) }
        }),
        Op::Sqrt => lanes(precision, operands, |[a, ..]| a.sqrt()),
        Op::Floor => lanes(precision, operands, |[a, ..]| a.floor()),
        Op::Ceil => lanes(precision, operands, |[a, ..]| a.ceil()),
        Op::Choose(Test::Less) => lanes(precision, operands, |[a, b, c, d]| if a < b { c } else { d }),
        Op::Choose(Test::LessOrEqual) => lanes(precision, operands, |[a, b, c, d]| if a <= b { c } else { d }),
        Op::Choose(Test::Equal) => lanes(precision, operands, |[a, b, c, d]| if a == b { c } else { d }),
        Op::And => words(&|a, b| a & b),
        Op::Or => words(&|a, b| a | b),
        Op::Xor => words(&|a, b| a ^ b),
        Op::AddWords => words(&u64::wrapping_add),
        Op::SubWords => words(&u64::wrapping_sub),
        Op::ShiftLeft(bits) => words(&|a, _| a << bits),
        Op::ShiftRight(bits) => words(&|a, _| a >> bits),
        Op::Widen(half) => words(&|a, _| f64::from(unpacked(a)[usize::from(half == Half::Second)]).to_bits()),
        Op::Narrow => words(&|a, b| packed([a, b].map(|word| f64::from_bits(word) as f32))),
        Op::Mend(function) => {
            lanes(precision, operands, |[value, x, y, _]| if value.is_nan() { function.evaluate(x, y) } else { value })
        }
    }
}

/// # Safety
///
/// As for [`Engine::run`](super::Engine::run). The frame has a vector for each instruction.
pub unsafe fn run(code: &[Instruction], rows: *const *mut u8, bytes: Range<usize>, frame: *mut u8) {
    let values = frame.cast::<Vector>();
    for offset in bytes.step_by(VECTOR_BYTES) {
        for (place, Instruction { op, precision, operands }) in code.iter().enumerate() {
            // SAFETY: operands come before their readers, so each has been written. The caller answers for the rows.
            unsafe {
                let in_row = |row: u32| rows.add(row as usize).read().wrapping_add(offset).cast::<Vector>();
                let operand = |slot: usize| operands.get(slot).map_or(&[0; WORDS], |&at| &*values.add(at as usize));
                match *op {
                    Op::Load(row) => values.add(place).write(in_row(row).read_unaligned()),
                    Op::Store(row) => in_row(row).write_unaligned(*operand(0)),
                    _ => values.add(place).write(apply(*op, *precision, from_fn(operand))),
                }
            }
        }
    }
}
