//! Gives values registers. When none is free, the value whose next use is furthest goes to memory, as in Belady's rule.

use dagopt_core::Precision;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::schedule::schedule;
use crate::vector::{Instruction, Op};

const NEVER: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(u8),
    /// This vector of the frame.
    Slot(u32),
    /// This one of the constants.
    Constant(u32),
}

/// What a processor's instructions are written with.
pub trait Assembler {
    /// How many registers there are, not counting those that it keeps for itself.
    fn registers(&self) -> u8;
    /// Whether one operand of such an instruction, in any position, may be in memory.
    fn reads_memory(&self, op: Op) -> bool;
    fn copy(&mut self, target: u8, source: Place);
    fn spill(&mut self, slot: u32, source: u8);
    /// The target may be the register of any source. A store has no use for it.
    fn instruction(&mut self, op: Op, precision: Precision, target: u8, sources: &[Place]);
}

/// The memory that the code needs.
#[derive(Default)]
pub struct Allocation {
    pub slots: u32,
    pub constants: Vec<u64>,
}

#[derive(Clone, Copy)]
struct State {
    register: Option<u8>,
    /// Where it is in memory.
    home: Option<Place>,
    next_use: u32,
}

struct Allocator<'a, A> {
    assembler: &'a mut A,
    values: Vec<State>,
    /// The value in each register.
    holders: Vec<Option<u32>>,
    free_slots: Vec<u32>,
    allocation: Allocation,
}

pub fn allocate(code: &[Instruction], assembler: &mut impl Assembler) -> Allocation {
    let mut values = vec![State { register: None, home: None, next_use: NEVER }; code.len()];
    let order = schedule(code, assembler.registers().into());
    // For each operand of each instruction, when it is read next.
    let mut later_uses = vec![[NEVER; 4]; code.len()];
    for (time, &place) in order.iter().enumerate().rev() {
        let operands = &code[place as usize].operands;
        for (slot, &operand) in operands.iter().enumerate() {
            later_uses[place as usize][slot] = values[operand as usize].next_use;
        }
        operands.iter().for_each(|&operand| values[operand as usize].next_use = time as u32);
    }
    let holders = vec![None; assembler.registers().into()];
    let mut allocator =
        Allocator { assembler, values, holders, free_slots: Vec::new(), allocation: Default::default() };
    let mut constants = FxHashMap::default();
    for (place, instruction) in code.iter().enumerate() {
        if let Op::Constant(bits) = instruction.op {
            let number = *constants.entry(bits).or_insert_with(|| {
                allocator.allocation.constants.push(bits);
                allocator.allocation.constants.len() as u32 - 1
            });
            allocator.values[place].home = Some(Place::Constant(number));
        }
    }
    for place in order {
        allocator.instruction(place, &code[place as usize], later_uses[place as usize]);
    }
    allocator.allocation
}

impl<A: Assembler> Allocator<'_, A> {
    fn state(&mut self, value: u32) -> &mut State {
        &mut self.values[value as usize]
    }

    fn instruction(&mut self, place: u32, instruction: &Instruction, later_uses: [u32; 4]) {
        let operands = &instruction.operands[..];
        let left_in_memory = self.memory_operand(instruction, later_uses);
        for &operand in operands {
            if let State { register: None, home: Some(home), .. } = *self.state(operand)
                && Some(operand) != left_in_memory
            {
                let register = self.free_register(&[]);
                self.assembler.copy(register, home);
                self.assign(register, operand);
            }
        }
        let source = |&operand: &u32| {
            let state = self.values[operand as usize];
            state.register.map(Place::Register).or(state.home).expect("a live value is somewhere")
        };
        let sources: SmallVec<[Place; 4]> = operands.iter().map(source).collect();

        // The last operand that dies gives up its register, since some instructions overwrite their addend.
        let mut target = None;
        for (&operand, later_use) in operands.iter().zip(later_uses) {
            self.state(operand).next_use = later_use;
            if later_use == NEVER
                && let Some(register) = self.state(operand).register.take()
            {
                self.holders[usize::from(register)] = None;
                target = Some(register);
            }
        }
        if !matches!(instruction.op, Op::Store(_)) {
            let register = target.unwrap_or_else(|| self.free_register(&sources));
            self.assign(register, place);
            target = Some(register);
        }
        self.assembler.instruction(instruction.op, instruction.precision, target.unwrap_or(0), &sources);
        for &operand in operands {
            if self.state(operand).next_use == NEVER
                && let Some(Place::Slot(slot)) = self.state(operand).home.take()
            {
                self.free_slots.push(slot);
            }
        }
    }

    /// The operand that is read straight from memory. It is the one that is needed again last.
    fn memory_operand(&self, instruction: &Instruction, later_uses: [u32; 4]) -> Option<u32> {
        if !self.assembler.reads_memory(instruction.op) {
            return None;
        }
        let operands = &instruction.operands;
        let is_candidate = |&slot: &usize| {
            self.values[operands[slot] as usize].register.is_none()
                && operands.iter().filter(|&&other| other == operands[slot]).count() == 1
        };
        let slot = (0..operands.len()).filter(is_candidate).max_by_key(|&slot| later_uses[slot])?;
        Some(operands[slot])
    }

    fn assign(&mut self, register: u8, value: u32) {
        self.holders[usize::from(register)] = Some(value);
        self.state(value).register = Some(register);
    }

    /// Takes none of those in `kept`. Nor does it take an operand whose use is still due, since no use is nearer.
    fn free_register(&mut self, kept: &[Place]) -> u8 {
        if let Some(free) = self.holders.iter().position(Option::is_none) {
            return free as u8;
        }
        let candidates = self.holders.iter().flatten().map(|&value| (value, self.values[value as usize]));
        let (value, state) = candidates
            .filter(|(_, state)| !state.register.is_some_and(|register| kept.contains(&Place::Register(register))))
            .max_by_key(|(_, state)| state.next_use)
            .expect("there are more registers than operands");
        let register = state.register.expect("it is held");
        if state.home.is_none() {
            let slot = self.free_slots.pop().unwrap_or(self.allocation.slots);
            self.allocation.slots = self.allocation.slots.max(slot + 1);
            self.assembler.spill(slot, register);
            self.state(value).home = Some(Place::Slot(slot));
        }
        self.state(value).register = None;
        register
    }
}
