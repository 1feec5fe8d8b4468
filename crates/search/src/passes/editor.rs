//! Collects changes to a function while its flow graph still describes it.

use std::borrow::Cow;
use std::sync::Arc;

use dagopt_core::{FlowGraph, Function, Head, Instr, Op, Operand, Ty, Var};

/// The instructions keep their indices until it is finished.
pub(super) struct Editor<'a> {
    /// It is copied at the first change.
    pub function: Cow<'a, Function>,
    /// Each instruction that is new or has moved, and the one that it comes to stand before.
    moves: Vec<(usize, usize)>,
    /// The same for new labels of blocks, which come before all else that is inserted there.
    leading: Vec<(usize, usize)>,
    /// The label that each block has been given.
    labels: Vec<Option<u32>>,
    has_changed: bool,
}

impl<'a> Editor<'a> {
    pub fn new(function: &'a Function, graph: &FlowGraph) -> Editor<'a> {
        Editor {
            function: Cow::Borrowed(function),
            moves: Vec::new(),
            leading: Vec::new(),
            labels: vec![None; graph.blocks.len()],
            has_changed: false,
        }
    }

    pub fn insert(&mut self, place: usize, head: Head, dest: Var, operands: &[Operand], statement: u32) {
        self.function.to_mut().push(head, dest, operands, statement);
        self.move_to(self.function.code.len() - 1, place);
    }

    pub fn insert_label(&mut self, place: usize, label: u32) {
        self.insert(place, Head::new(Op::Label, Ty::VOID).with_aux(label), Var::NONE, &[], Instr::GENERATED);
    }

    pub fn duplicate(&mut self, instr: Instr, place: usize) {
        self.function.to_mut().code.push(instr);
        self.move_to(self.function.code.len() - 1, place);
    }

    pub fn move_to(&mut self, index: usize, place: usize) {
        self.moves.push((index, place));
        self.has_changed = true;
    }

    pub fn replace(&mut self, index: usize, op: Op, dest: Var, operands: &[Operand]) {
        let instr = &mut self.function.to_mut().code[index];
        (instr.head, instr.dest, self.has_changed) = (Head::new(op, instr.head.ty), dest, true);
        self.function.to_mut().set_operands(index, operands);
    }

    pub fn delete(&mut self, index: usize) {
        self.replace(index, Op::Nop, Var::NONE, &[]);
    }

    /// A label that the function does not have yet, such as `L7`.
    pub fn new_label(&mut self) -> u32 {
        let symbols = &mut Arc::make_mut(&mut self.function.to_mut().frame).symbols;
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
            self.insert_label(start, label);
            self.leading.extend(self.moves.pop());
            *self.labels[block].insert(label)
        })
    }

    /// The new function, if it differs from the old.
    pub fn finish(self) -> Option<Function> {
        if !self.has_changed {
            return None;
        }
        let mut function = self.function.into_owned();
        let mut order: Vec<_> = (0..function.code.len()).map(|index| (index, usize::MAX, index)).collect();
        for (turn, &(index, place)) in self.leading.iter().chain(&self.moves).enumerate() {
            order[index] = (place, turn, index);
        }
        order.sort_unstable();
        let code = order.into_iter().map(|(.., index)| function.code[index]);
        function.code = code.filter(|instr| instr.head.op != Op::Nop).collect();
        Some(function)
    }
}
