//! Collects changes to a function while its flow graph still describes it.

use std::sync::Arc;

use super::FlowGraph;
use crate::ir::{Function, Head, Instr, Op, Operand, Var};
use crate::number::Ty;

/// The instructions keep their indices until it is finished.
pub(super) struct Editor {
    pub function: Function,
    /// Each instruction that is new or has moved, and the one that it comes to stand before.
    moves: Vec<(usize, usize)>,
    /// The same for new labels of blocks, which come before all else that is inserted there.
    leading: Vec<(usize, usize)>,
    /// The label that each block has been given.
    labels: Vec<Option<u32>>,
    has_changed: bool,
}

impl Editor {
    pub fn new(function: Function, graph: &FlowGraph) -> Editor {
        Editor {
            function,
            moves: Vec::new(),
            leading: Vec::new(),
            labels: vec![None; graph.blocks.len()],
            has_changed: false,
        }
    }

    pub fn insert(&mut self, place: usize, head: Head, dest: Var, operands: &[Operand], statement: u32) {
        self.function.push(head, dest, operands, statement);
        self.move_to(self.function.code.len() - 1, place);
    }

    /// Inserts a label, or a jump to one.
    pub fn mark(&mut self, place: usize, op: Op, label: u32) {
        self.insert(place, Head::new(op, Ty::VOID).with_aux(label), Var::NONE, &[], Instr::GENERATED);
    }

    pub fn duplicate(&mut self, instr: Instr, place: usize) {
        self.function.code.push(instr);
        self.move_to(self.function.code.len() - 1, place);
    }

    pub fn move_to(&mut self, index: usize, place: usize) {
        self.moves.push((index, place));
        self.has_changed = true;
    }

    pub fn replace(&mut self, index: usize, op: Op, dest: Var, operands: &[Operand]) {
        let instr = &mut self.function.code[index];
        (instr.head, instr.dest, self.has_changed) = (Head::new(op, instr.head.ty), dest, true);
        self.function.set_operands(index, operands);
    }

    pub fn delete(&mut self, index: usize) {
        self.replace(index, Op::Nop, Var::NONE, &[]);
    }

    /// A label that the function does not have yet, such as `L7`.
    pub fn new_label(&mut self) -> u32 {
        let symbols = &mut Arc::make_mut(&mut self.function.frame).symbols;
        let mut names = (symbols.len() + 1..).map(|number| format!("L{number}"));
        let name = names.find(|name| symbols.find(name).is_none()).unwrap_or_default();
        symbols.intern(&name)
    }

    /// The label of a block, which gets one if it has none.
    pub fn label(&mut self, graph: &FlowGraph, block: usize) -> u32 {
        let start = graph.blocks[block].code.start;
        let own = Some(self.function.code[start].head).filter(|head| head.op == Op::Label).map(|head| head.aux);
        own.or(self.labels[block]).unwrap_or_else(|| {
            let label = self.new_label();
            self.mark(start, Op::Label, label);
            self.leading.extend(self.moves.pop());
            *self.labels[block].insert(label)
        })
    }

    /// The new function, and whether it differs from the old.
    pub fn finish(mut self) -> (Function, bool) {
        if self.has_changed {
            let code = &self.function.code;
            let mut order: Vec<_> = (0..code.len()).map(|index| (index, usize::MAX, index)).collect();
            self.leading
                .iter()
                .chain(&self.moves)
                .enumerate()
                .for_each(|(turn, &(index, place))| order[index] = (place, turn, index));
            order.sort_unstable();
            let kept = order.into_iter().map(|(.., index)| code[index]).filter(|instr| instr.head.op != Op::Nop);
            self.function.code = kept.collect();
        }
        (self.function, self.has_changed)
    }
}
