//! NEON, on AArch64.

#![allow(clippy::useless_conversion, reason = "`dynasm!` converts the number of each register")]

use std::io;

use dagopt_core::Precision;
use dynasmrt::aarch64::Assembler as Encoder;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::Backend;
use super::allocate::{Assembler, Place, allocate};
use super::machine::{FIRST_SLOT, Machine, SAVED_REGISTERS, mend, number_of};
use crate::math::Function;
use crate::vector::{Half, Instruction, Op, Test};

pub type Executable = dynasmrt::ExecutableBuffer;

// The arguments stay in the registers in which they come.
const ROWS: u8 = 0;
const OFFSET: u8 = 1;
const END: u8 = 2;
const FRAME: u8 = 3;
const CONSTANTS: u8 = 4;
/// These two hold a number or a vector within the code for one instruction.
const NUMBER: u8 = 9;
const SCRATCH: u8 = 31;

const VECTOR_BYTES: u32 = 16;
const POINTER_BYTES: u32 = 8;
/// A load or a store can name so many items after its base.
const NEAR_ITEMS: u32 = 4096;

macro_rules! emit {
    ($neon:expr; $($instructions:tt)*) => {
        dynasmrt::dynasm!($neon.encoder; .arch aarch64; $($instructions)*)
    };
}

/// An instruction whose operands are all vectors of doubles, or all of floats.
macro_rules! on_lanes {
    ($neon:expr, $precision:expr; $mnemonic:ident $($register:expr),*) => {
        if $precision == Precision::Single {
            emit!($neon; $mnemonic $(V($register).s4),*)
        } else {
            emit!($neon; $mnemonic $(V($register).d2),*)
        }
    };
}

struct Neon {
    encoder: Encoder,
    mending_routine: DynamicLabel,
}

pub fn assemble(code: &[Instruction], _: Backend) -> io::Result<Machine> {
    let mut encoder = Encoder::new()?;
    let body = encoder.new_dynamic_label();
    let mut neon = Neon { mending_routine: encoder.new_dynamic_label(), encoder };
    neon.mending_routine();
    let entry = neon.encoder.offset().0;
    emit!(neon
        ; stp x29, x30, [sp, -80]!
        ; mov x29, sp
        ; stp d8, d9, [sp, 16]
        ; stp d10, d11, [sp, 32]
        ; stp d12, d13, [sp, 48]
        ; stp d14, d15, [sp, 64]
        ; =>body
    );
    let allocation = allocate(code, &mut neon);
    // A conditional branch would not reach the start of a long body.
    emit!(neon
        ; add XSP(OFFSET), XSP(OFFSET), VECTOR_BYTES
        ; cmp X(OFFSET), X(END)
        ; b.hs >done
        ; b =>body
        ; done:
        ; ldp d14, d15, [sp, 64]
        ; ldp d12, d13, [sp, 48]
        ; ldp d10, d11, [sp, 32]
        ; ldp d8, d9, [sp, 16]
        ; ldp x29, x30, [sp], 80
        ; ret
    );
    neon.encoder.commit().map_err(io::Error::other)?;
    Ok(Machine {
        executable: neon.encoder.finalize().expect("nobody else has the code"),
        entry,
        streaming_entry: None,
        constants: allocation.constants.iter().flat_map(|&bits| [bits; 2]).collect(),
        frame_vectors: (FIRST_SLOT + allocation.slots) as usize,
    })
}

impl Neon {
    /// Puts a number into `NUMBER`.
    fn number(&mut self, number: u64) {
        let part = |index: u32| (number >> (16 * index)) as u32 & 0xffff;
        emit!(self; movz X(NUMBER), part(0));
        for index in (1..4).filter(|&index| part(index) != 0) {
            emit!(self; movk X(NUMBER), part(index), lsl 16 * index);
        }
    }

    fn load(&mut self, target: u8, base: u8, vector: u32) {
        if vector < NEAR_ITEMS {
            emit!(self; ldr Q(target), [XSP(base), vector * VECTOR_BYTES]);
        } else {
            self.number(vector.into());
            emit!(self; ldr Q(target), [XSP(base), X(NUMBER), lsl 4]);
        }
    }

    fn store_in_frame(&mut self, vector: u32, source: u8) {
        if vector < NEAR_ITEMS {
            emit!(self; str Q(source), [XSP(FRAME), vector * VECTOR_BYTES]);
        } else {
            self.number(vector.into());
            emit!(self; str Q(source), [XSP(FRAME), X(NUMBER), lsl 4]);
        }
    }

    /// Puts the pointer to a row into `NUMBER`.
    fn row(&mut self, row: u32) {
        if row < NEAR_ITEMS {
            emit!(self; ldr X(NUMBER), [XSP(ROWS), row * POINTER_BYTES]);
        } else {
            self.number(row.into());
            emit!(self; ldr X(NUMBER), [XSP(ROWS), X(NUMBER), lsl 3]);
        }
    }

    /// The instructions add to their target, so that must first be the addend.
    fn mul_add(&mut self, op: Op, precision: Precision, target: u8, [a, b, addend]: [u8; 3]) {
        let Op::MulAdd { negates_product, negates_addend } = op else { unreachable!("the caller has matched it") };
        let keeps_factors = target != a && target != b || target == addend && !negates_addend;
        let sum = if keeps_factors { target } else { SCRATCH };
        if negates_addend {
            on_lanes!(self, precision; fneg sum, addend);
        } else {
            self.copy(sum, Place::Register(addend));
        }
        if negates_product {
            on_lanes!(self, precision; fmls sum, a, b);
        } else {
            on_lanes!(self, precision; fmla sum, a, b);
        }
        self.copy(target, Place::Register(sum));
    }

    fn choose(&mut self, test: Test, precision: Precision, target: u8, [a, b, then, otherwise]: [u8; 4]) {
        let mask = if target == then || target == otherwise { SCRATCH } else { target };
        match test {
            Test::Less => on_lanes!(self, precision; fcmgt mask, b, a),
            Test::LessOrEqual => on_lanes!(self, precision; fcmge mask, b, a),
            Test::Equal => on_lanes!(self, precision; fcmeq mask, a, b),
        }
        if target == then {
            emit!(self; bif V(target).b16, V(otherwise).b16, V(mask).b16);
        } else if target == otherwise {
            emit!(self; bit V(target).b16, V(then).b16, V(mask).b16);
        } else {
            emit!(self; bsl V(target).b16, V(then).b16, V(otherwise).b16);
        }
    }

    /// Calls `mend` for the function whose number is in `NUMBER`, and keeps every register.
    fn mending_routine(&mut self) {
        let start = self.mending_routine;
        emit!(self
            ; =>start
            ; stp X(CONSTANTS), x30, [sp, -48]!
            ; stp X(ROWS), X(OFFSET), [sp, 16]
            ; stp X(END), X(FRAME), [sp, 32]
        );
        (0..SCRATCH).for_each(|register| self.store_in_frame(SAVED_REGISTERS + u32::from(register), register));
        emit!(self; mov x0, X(FRAME); movz x1, VECTOR_BYTES / size_of::<f64>() as u32; mov x2, X(NUMBER));
        self.number(mend as *const () as u64);
        emit!(self
            ; blr X(NUMBER)
            ; ldp X(END), X(FRAME), [sp, 32]
            ; ldp X(ROWS), X(OFFSET), [sp, 16]
            ; ldp X(CONSTANTS), x30, [sp], 48
        );
        (0..SCRATCH).for_each(|register| self.load(register, FRAME, SAVED_REGISTERS + u32::from(register)));
        emit!(self; ret);
    }

    fn mend(&mut self, function: Function, target: u8, [value, x, y]: [u8; 3]) {
        let routine = self.mending_routine;
        // The greater of the two lanes is NaN if either is.
        emit!(self; fmaxp D(SCRATCH), V(value).d2; fcmp D(SCRATCH), D(SCRATCH); b.vc >whole);
        (0..3).zip([value, x, y]).for_each(|(vector, source)| self.store_in_frame(vector, source));
        self.number(number_of(function).into());
        emit!(self; bl =>routine; ldr Q(target), [XSP(FRAME)]; b >mended; whole:);
        self.copy(target, Place::Register(value));
        emit!(self; mended:);
    }
}

impl Assembler for Neon {
    fn registers(&self) -> u8 {
        SCRATCH
    }

    fn reads_memory(&self, _: Op) -> bool {
        false
    }

    fn copy(&mut self, target: u8, source: Place) {
        match source {
            Place::Register(source) if source == target => {}
            Place::Register(source) => emit!(self; mov V(target).b16, V(source).b16),
            Place::Slot(slot) => self.load(target, FRAME, FIRST_SLOT + slot),
            Place::Constant(number) => self.load(target, CONSTANTS, number),
        }
    }

    fn spill(&mut self, slot: u32, source: u8) {
        self.store_in_frame(FIRST_SLOT + slot, source);
    }

    fn instruction(&mut self, op: Op, precision: Precision, target: u8, sources: &[Place]) {
        let [a, b, c, d] = std::array::from_fn(|slot| match sources.get(slot) {
            Some(&Place::Register(register)) => register,
            Some(_) => unreachable!("no instruction reads memory"),
            None => 0,
        });
        match op {
            Op::Constant(_) => unreachable!("a constant is read where it is needed"),
            Op::Load(row) => {
                self.row(row);
                emit!(self; ldr Q(target), [XSP(NUMBER), X(OFFSET)]);
            }
            Op::Store(row) => {
                self.row(row);
                emit!(self; str Q(a), [XSP(NUMBER), X(OFFSET)]);
            }
            Op::Add => on_lanes!(self, precision; fadd target, a, b),
            Op::Sub => on_lanes!(self, precision; fsub target, a, b),
            Op::Mul => on_lanes!(self, precision; fmul target, a, b),
            Op::Div => on_lanes!(self, precision; fdiv target, a, b),
            Op::MulAdd { .. } => self.mul_add(op, precision, target, [a, b, c]),
            Op::Sqrt => on_lanes!(self, precision; fsqrt target, a),
            Op::Floor => on_lanes!(self, precision; frintm target, a),
            Op::Ceil => on_lanes!(self, precision; frintp target, a),
            Op::Choose(test) => self.choose(test, precision, target, [a, b, c, d]),
            Op::And => emit!(self; and V(target).b16, V(a).b16, V(b).b16),
            Op::Or => emit!(self; orr V(target).b16, V(a).b16, V(b).b16),
            Op::Xor => emit!(self; eor V(target).b16, V(a).b16, V(b).b16),
            Op::AddWords => emit!(self; add V(target).d2, V(a).d2, V(b).d2),
            Op::SubWords => emit!(self; sub V(target).d2, V(a).d2, V(b).d2),
            Op::ShiftLeft(bits) => emit!(self; shl V(target).d2, V(a).d2, u32::from(bits)),
            Op::ShiftRight(bits) => emit!(self; ushr V(target).d2, V(a).d2, u32::from(bits)),
            Op::Widen(Half::First) => emit!(self; fcvtl V(target).d2, V(a).s2),
            Op::Widen(Half::Second) => emit!(self; fcvtl2 V(target).d2, V(a).s4),
            Op::Narrow => {
                emit!(self; fcvtn V(SCRATCH).s2, V(a).d2; fcvtn2 V(SCRATCH).s4, V(b).d2);
                self.copy(target, Place::Register(SCRATCH));
            }
            Op::Mend(function) => self.mend(function, target, [a, b, c]),
        }
    }
}
