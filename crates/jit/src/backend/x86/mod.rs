//! AVX-512 and AVX2.

mod codes;

use std::io;

use dagopt_core::Precision;
use iced_x86::{Code, Encoder, IcedError, Instruction as Encoded, MemoryOperand, Register};
use memmap2::MmapMut;

use self::codes::Codes;
use super::allocate::{Allocation, Assembler, Place, allocate};
use super::machine::{FIRST_SLOT, Machine, SAVED_REGISTERS, mend, number_of};
use super::{Backend, Stores};
use crate::math::Function;
use crate::vector::{Half, Instruction, Op, Test};

pub type Executable = memmap2::Mmap;

// The arguments stay in the registers in which they come.
const ROWS: Register = Register::RDI;
const OFFSET: Register = Register::RSI;
const END: Register = Register::RDX;
const FRAME: Register = Register::RCX;
const CONSTANTS: Register = Register::R8;
const ROW: Register = Register::RAX;
const MASK: Register = Register::K1;

/// `FRAME` points so many vectors into the frame, from where one byte of displacement reaches the most slots.
const FRAME_BIAS: i64 = FIRST_SLOT as i64 + 128;
/// A processor follows only a few rows by itself, so each access asks for the bytes that lie this far ahead.
const PREFETCH_BYTES: i64 = 192;

/// A loop of more instructions gets no twin with streamed stores.
const LONGEST_STREAMED: usize = 20_000;

// The immediates of `vcmppd` and of `vroundpd`.
const EQUAL: u32 = 0x00;
const UNORDERED: u32 = 0x03;
const LESS: u32 = 0x11;
const LESS_OR_EQUAL: u32 = 0x12;
const GREATER_OR_EQUAL: u32 = 0x1d;
const GREATER: u32 = 0x1e;
/// Flipping this bit negates a predicate.
const NEGATED: u32 = 0x04;
const DOWN: u32 = 0x09;
const UP: u32 = 0x0a;

struct X86 {
    is_wide: bool,
    vector_bytes: i64,
    encoder: Encoder,
    /// How many bytes have been encoded. The code refers to no address of its own, so it can be put anywhere.
    length: u64,
    /// That of the instruction in hand.
    precision: Precision,
    stores: Stores,
}

pub fn assemble(code: &[Instruction], backend: Backend) -> io::Result<Machine> {
    let mut x86 = X86::new(backend == Backend::Avx512, backend.vector_bytes() as i64);
    x86.mending_routine();
    let entry = x86.length as usize;
    let allocation = x86.whole_loop(code, Stores::Cached);
    // Only a whole line is worth streaming, and a long loop does not wait for memory.
    let mut streaming_entry = None;
    if x86.is_wide && code.len() <= LONGEST_STREAMED {
        streaming_entry = Some(x86.length as usize);
        x86.whole_loop(code, Stores::Streamed);
    }

    let mut memory = MmapMut::map_anon(x86.length as usize)?;
    memory.copy_from_slice(&x86.encoder.take_buffer());
    let copies = x86.constant_bytes() as usize / size_of::<u64>();
    Ok(Machine {
        executable: memory.make_exec()?,
        entry,
        streaming_entry,
        constants: allocation.constants.iter().flat_map(|&bits| std::iter::repeat_n(bits, copies)).collect(),
        frame_vectors: (FIRST_SLOT + allocation.slots) as usize,
    })
}

fn register_of(place: Place) -> u8 {
    let Place::Register(register) = place else {
        unreachable!("only one operand is in memory, and only where allowed")
    };
    register
}

fn is_in_memory(place: Place) -> bool {
    !matches!(place, Place::Register(_))
}

/// The encoder takes a displacement of one byte wherever that is enough.
fn address(base: Register, displacement: i64) -> MemoryOperand {
    MemoryOperand::with_base_displ(base, displacement)
}

impl X86 {
    fn new(is_wide: bool, vector_bytes: i64) -> X86 {
        X86 {
            is_wide,
            vector_bytes,
            encoder: Encoder::new(64),
            length: 0,
            precision: Precision::Double,
            stores: Stores::Cached,
        }
    }

    /// The allocation is the same for either kind of stores.
    fn whole_loop(&mut self, code: &[Instruction], stores: Stores) -> Allocation {
        self.stores = stores;
        self.emit(Encoded::with2(Code::Add_rm64_imm32, FRAME, (FRAME_BIAS * self.vector_bytes) as i32));
        let body = self.length;
        let allocation = allocate(code, self);
        self.emit(Encoded::with2(Code::Add_rm64_imm8, OFFSET, self.vector_bytes as i32));
        self.emit(Encoded::with2(Code::Cmp_r64_rm64, OFFSET, END));
        self.emit(Encoded::with_branch(Code::Jb_rel32_64, body));
        if stores == Stores::Streamed {
            self.emit(Ok(Encoded::with(Code::Sfence)));
        }
        self.emit(Ok(Encoded::with(Code::VEX_Vzeroupper)));
        self.emit(Ok(Encoded::with(Code::Retnq)));
        allocation
    }

    fn emit(&mut self, instruction: Result<Encoded, IcedError>) {
        let length = instruction.and_then(|instruction| self.encoder.encode(&instruction, self.length));
        self.length += length.expect("the operands fit the instruction") as u64;
    }

    fn code(&self, codes: Codes) -> Code {
        let codes = if self.is_wide { codes.wide } else { codes.narrow };
        codes[usize::from(self.precision == Precision::Single)]
    }

    fn vector(&self, register: u8) -> Register {
        u32::from(register) + if self.is_wide { Register::ZMM0 } else { Register::YMM0 }
    }

    fn half_vector(&self, register: u8) -> Register {
        u32::from(register) + if self.is_wide { Register::YMM0 } else { Register::XMM0 }
    }

    /// The register that holds a value within the code for one instruction.
    fn scratch(&self) -> u8 {
        self.registers()
    }

    fn mask(&self) -> Register {
        if self.is_wide { MASK } else { self.vector(self.scratch()) }
    }

    /// AVX-512 spreads a word over a vector as it reads it.
    fn constant_bytes(&self) -> i64 {
        if self.is_wide { size_of::<u64>() as i64 } else { self.vector_bytes }
    }

    fn in_frame(&self, vector: u32) -> MemoryOperand {
        address(FRAME, (i64::from(vector) - FRAME_BIAS) * self.vector_bytes)
    }

    fn memory(&self, place: Place) -> MemoryOperand {
        match place {
            Place::Slot(slot) => self.in_frame(FIRST_SLOT + slot),
            Place::Constant(number) => MemoryOperand {
                is_broadcast: self.is_wide,
                ..address(CONSTANTS, i64::from(number) * self.constant_bytes())
            },
            Place::Register(_) => unreachable!("a register has no address"),
        }
    }

    /// The operand at the current points of a row.
    fn in_row(&mut self, row: u32, prefetches: bool) -> MemoryOperand {
        let pointer = address(ROWS, i64::from(row) * size_of::<usize>() as i64);
        self.emit(Encoded::with2(Code::Mov_r64_rm64, ROW, pointer));
        if prefetches {
            let ahead = MemoryOperand::with_base_index_scale_displ_size(ROW, OFFSET, 1, PREFETCH_BYTES, 1);
            self.emit(Encoded::with1(Code::Prefetcht0_m8, ahead));
        }
        MemoryOperand::with_base_index(ROW, OFFSET)
    }

    fn load(&mut self, target: u8, source: MemoryOperand) {
        self.emit(Encoded::with2(self.code(codes::LOAD), self.vector(target), source));
    }

    fn store(&mut self, target: MemoryOperand, source: u8) {
        self.emit(Encoded::with2(self.code(codes::STORE), target, self.vector(source)));
    }

    /// Only the last operand can be in memory.
    fn three_operands(&mut self, codes: Codes, target: u8, a: u8, b: Place) {
        let (code, target, a) = (self.code(codes), self.vector(target), self.vector(a));
        self.emit(match b {
            Place::Register(b) => Encoded::with3(code, target, a, self.vector(b)),
            _ => Encoded::with3(code, target, a, self.memory(b)),
        });
    }

    fn commutative(&mut self, codes: Codes, target: u8, a: Place, b: Place) {
        let (a, b) = if is_in_memory(a) { (b, a) } else { (a, b) };
        self.three_operands(codes, target, register_of(a), b);
    }

    fn ordered(&mut self, codes: Codes, target: u8, mut a: Place, b: Place) {
        if is_in_memory(a) {
            self.copy(self.scratch(), a);
            a = Place::Register(self.scratch());
        }
        self.three_operands(codes, target, register_of(a), b);
    }

    fn with_immediate(&mut self, codes: Codes, target: u8, source: Place, immediate: u32) {
        self.emit(Encoded::with3(self.code(codes), self.vector(target), self.vector(register_of(source)), immediate));
    }

    /// Each form overwrites one of its operands, so the target must first be one.
    fn mul_add(&mut self, forms: &codes::MulAdd, target: u8, mut sources: [Place; 3]) {
        let own = Place::Register(target);
        if !sources.contains(&own) {
            let slot = sources.iter().position(|&source| is_in_memory(source)).unwrap_or(2);
            self.copy(target, sources[slot]);
            sources[slot] = own;
        }
        let [a, b, addend] = sources;
        let factor = if a == own { b } else { a };
        if addend == own {
            self.commutative(forms.form_231, target, a, b);
        } else if is_in_memory(factor) {
            self.three_operands(forms.form_132, target, register_of(addend), factor);
        } else {
            self.three_operands(forms.form_213, target, register_of(factor), addend);
        }
    }

    fn compare(&mut self, predicate: u32, a: u8, b: Place) {
        let (code, mask, a) = (self.code(codes::COMPARE), self.mask(), self.vector(a));
        self.emit(match b {
            Place::Register(b) => Encoded::with4(code, mask, a, self.vector(b), predicate),
            _ => Encoded::with4(code, mask, a, self.memory(b), predicate),
        });
    }

    fn choose(&mut self, test: Test, target: u8, [mut a, mut b, mut then, mut otherwise]: [Place; 4]) {
        // Both instructions give their second operand unless their test holds, as a choice does.
        if test == Test::Less && [then, otherwise] == [a, b] {
            return self.ordered(codes::MIN, target, a, b);
        }
        if test == Test::Less && [then, otherwise] == [b, a] {
            return self.ordered(codes::MAX, target, b, a);
        }
        let is_mirrored = is_in_memory(a);
        if is_mirrored {
            std::mem::swap(&mut a, &mut b);
        }
        let mut predicate = match (test, is_mirrored) {
            (Test::Less, false) => LESS,
            (Test::Less, true) => GREATER,
            (Test::LessOrEqual, false) => LESS_OR_EQUAL,
            (Test::LessOrEqual, true) => GREATER_OR_EQUAL,
            (Test::Equal, _) => EQUAL,
        };
        if is_in_memory(otherwise) {
            std::mem::swap(&mut then, &mut otherwise);
            predicate ^= NEGATED;
        }
        self.compare(predicate, register_of(a), b);
        let (code, target, otherwise) =
            (self.code(codes::BLEND), self.vector(target), self.vector(register_of(otherwise)));
        let blend = match (then, self.is_wide) {
            (Place::Register(then), true) => Encoded::with3(code, target, otherwise, self.vector(then)),
            (Place::Register(then), false) => Encoded::with4(code, target, otherwise, self.vector(then), self.mask()),
            (_, true) => Encoded::with3(code, target, otherwise, self.memory(then)),
            (_, false) => Encoded::with4(code, target, otherwise, self.memory(then), self.mask()),
        };
        let mask = if self.is_wide { MASK } else { Register::None };
        self.emit(blend.map(|mut blend| {
            blend.set_op_mask(mask);
            blend
        }));
    }

    fn widen(&mut self, half: Half, target: u8, mut source: u8) {
        if half == Half::Second {
            let code = self.code(codes::EXTRACT_HALF);
            self.emit(Encoded::with3(code, self.half_vector(target), self.vector(source), 1));
            source = target;
        }
        self.emit(Encoded::with2(self.code(codes::WIDEN), self.vector(target), self.half_vector(source)));
    }

    fn narrow(&mut self, target: u8, first: u8, second: u8) {
        let (code, scratch) = (self.code(codes::NARROW), self.half_vector(self.scratch()));
        self.emit(Encoded::with2(code, scratch, self.vector(second)));
        self.emit(Encoded::with2(code, self.half_vector(target), self.vector(first)));
        self.emit(Encoded::with4(self.code(codes::INSERT_HALF), self.vector(target), self.vector(target), scratch, 1));
    }

    /// Calls `mend` for the function whose number is in `eax`, and keeps every register. It stands at address 0.
    fn mending_routine(&mut self) {
        // An even number of pushes keeps the stack aligned.
        const KEPT: [Register; 6] = [ROWS, OFFSET, END, FRAME, CONSTANTS, ROW];
        (0..self.registers())
            .for_each(|register| self.store(self.in_frame(SAVED_REGISTERS + u32::from(register)), register));
        KEPT.iter().for_each(|&register| self.emit(Encoded::with1(Code::Push_r64, register)));
        self.emit(Encoded::with2(Code::Lea_r64_m, Register::RDI, self.in_frame(0)));
        self.emit(Encoded::with2(
            Code::Mov_r32_imm32,
            Register::ESI,
            self.vector_bytes as u32 / size_of::<f64>() as u32,
        ));
        self.emit(Encoded::with2(Code::Mov_r32_rm32, Register::EDX, Register::EAX));
        self.emit(Encoded::with2(Code::Mov_r64_imm64, Register::RAX, mend as *const () as u64));
        self.emit(Ok(Encoded::with(Code::VEX_Vzeroupper)));
        self.emit(Encoded::with1(Code::Call_rm64, Register::RAX));
        KEPT.iter().rev().for_each(|&register| self.emit(Encoded::with1(Code::Pop_r64, register)));
        (0..self.registers())
            .for_each(|register| self.load(register, self.in_frame(SAVED_REGISTERS + u32::from(register))));
        self.emit(Ok(Encoded::with(Code::Retnq)));
    }

    fn mend(&mut self, function: Function, target: u8, sources: &[Place]) {
        let copy = |x86: &mut X86| x86.copy(target, sources[0]);
        let detour = |x86: &mut X86| {
            (0..3).for_each(|slot| x86.store(x86.in_frame(slot), register_of(sources[slot as usize])));
            x86.emit(Encoded::with2(Code::Mov_r32_imm32, Register::EAX, number_of(function)));
            x86.emit(Encoded::with_branch(Code::Call_rel32_64, 0));
            x86.load(target, x86.in_frame(0));
            if sources[0] != Place::Register(target) {
                x86.skip(Code::Jmp_rel8_64, &copy);
            }
        };
        self.compare(UNORDERED, register_of(sources[0]), sources[0]);
        self.emit(Encoded::with2(self.code(codes::TEST_MASK), self.mask(), self.mask()));
        self.skip(Code::Je_rel8_64, &detour);
        detour(self);
        copy(self);
    }

    /// A short jump over what `skipped` will emit next.
    fn skip(&mut self, jump: Code, skipped: &dyn Fn(&mut X86)) {
        const JUMP_BYTES: u64 = 2;
        let mut trial = X86::new(self.is_wide, self.vector_bytes);
        skipped(&mut trial);
        self.emit(Encoded::with_branch(jump, self.length + JUMP_BYTES + trial.length));
    }
}

impl Assembler for X86 {
    fn registers(&self) -> u8 {
        if self.is_wide { 31 } else { 15 }
    }

    fn reads_memory(&self, op: Op) -> bool {
        let is_bitwise = matches!(op, Op::And | Op::Or | Op::Xor | Op::AddWords | Op::SubWords);
        is_bitwise || matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div | Op::MulAdd { .. } | Op::Choose(_))
    }

    fn copy(&mut self, target: u8, source: Place) {
        match source {
            Place::Register(source) if source == target => {}
            Place::Register(source) => {
                self.emit(Encoded::with2(self.code(codes::LOAD), self.vector(target), self.vector(source)));
            }
            Place::Slot(_) => self.load(target, self.memory(source)),
            Place::Constant(_) => {
                let word = MemoryOperand { is_broadcast: false, ..self.memory(source) };
                self.emit(Encoded::with2(self.code(codes::LOAD_CONSTANT), self.vector(target), word));
            }
        }
    }

    fn spill(&mut self, slot: u32, source: u8) {
        self.store(self.memory(Place::Slot(slot)), source);
    }

    fn instruction(&mut self, op: Op, precision: Precision, target: u8, sources: &[Place]) {
        self.precision = precision;
        match op {
            Op::Constant(_) => unreachable!("a constant is read where it is needed"),
            Op::Load(row) => {
                let source = self.in_row(row, true);
                self.load(target, source);
            }
            Op::Store(row) if self.stores == Stores::Streamed => {
                let (place, source) = (self.in_row(row, false), self.vector(register_of(sources[0])));
                self.emit(Encoded::with2(Code::EVEX_Vmovntps_m512_zmm, place, source));
            }
            Op::Store(row) => {
                let place = self.in_row(row, true);
                self.store(place, register_of(sources[0]));
            }
            Op::Add => self.commutative(codes::ADD, target, sources[0], sources[1]),
            Op::Sub => self.ordered(codes::SUB, target, sources[0], sources[1]),
            Op::Mul => self.commutative(codes::MUL, target, sources[0], sources[1]),
            Op::Div => self.ordered(codes::DIV, target, sources[0], sources[1]),
            Op::MulAdd { negates_product, negates_addend } => {
                let forms = match (negates_product, negates_addend) {
                    (false, false) => &codes::MUL_ADD,
                    (false, true) => &codes::MUL_SUB,
                    (true, false) => &codes::NEGATED_MUL_ADD,
                    (true, true) => &codes::NEGATED_MUL_SUB,
                };
                self.mul_add(forms, target, [sources[0], sources[1], sources[2]]);
            }
            Op::Sqrt => {
                let source = self.vector(register_of(sources[0]));
                self.emit(Encoded::with2(self.code(codes::SQRT), self.vector(target), source));
            }
            Op::Floor => self.with_immediate(codes::ROUND, target, sources[0], DOWN),
            Op::Ceil => self.with_immediate(codes::ROUND, target, sources[0], UP),
            Op::Choose(test) => self.choose(test, target, [sources[0], sources[1], sources[2], sources[3]]),
            Op::And => self.commutative(codes::AND, target, sources[0], sources[1]),
            Op::Or => self.commutative(codes::OR, target, sources[0], sources[1]),
            Op::Xor => self.commutative(codes::XOR, target, sources[0], sources[1]),
            Op::AddWords => self.commutative(codes::ADD_WORDS, target, sources[0], sources[1]),
            Op::SubWords => self.ordered(codes::SUB_WORDS, target, sources[0], sources[1]),
            Op::ShiftLeft(bits) => self.with_immediate(codes::SHIFT_LEFT, target, sources[0], bits.into()),
            Op::ShiftRight(bits) => self.with_immediate(codes::SHIFT_RIGHT, target, sources[0], bits.into()),
            Op::Widen(half) => self.widen(half, target, register_of(sources[0])),
            Op::Narrow => self.narrow(target, register_of(sources[0]), register_of(sources[1])),
            Op::Mend(function) => self.mend(function, target, sources),
        }
    }
}
