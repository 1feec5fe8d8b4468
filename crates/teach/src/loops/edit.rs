//! Changes to a loop: new statements before it, and others in the place of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use dagopt_core::limits::FOLDED_BITS;
use dagopt_core::{Function, Head, Instr, Op, Operand, Speller, Ty, Var, eval};

use super::site::Site;

pub(super) struct Statement {
    pub head: Head,
    pub dest: Var,
    pub operands: Vec<Operand>,
}

pub(super) struct Edit {
    /// The old code, with the new variables and constants.
    pub function: Function,
    pub preheader: Vec<Statement>,
    /// What takes the place of an instruction, and what comes after it.
    pub replaced: BTreeMap<usize, Vec<Statement>>,
    pub appended: BTreeMap<usize, Vec<Statement>>,
}

fn push(function: &mut Function, statements: &[Statement]) {
    statements.iter().for_each(|new| function.push(new.head, new.dest, &new.operands, Instr::GENERATED));
}

fn push_control(function: &mut Function, op: Op, label: u32) {
    function.push(Head::new(op, Ty::VOID).with_aux(label), Var::NONE, &[], Instr::GENERATED);
}

impl Edit {
    pub fn new(function: &Function) -> Edit {
        Edit { function: function.clone(), preheader: Vec::new(), replaced: BTreeMap::new(), appended: BTreeMap::new() }
    }

    pub fn old(&self, index: usize) -> Statement {
        let instr = &self.function.code[index];
        Statement { head: instr.head, dest: instr.dest, operands: self.function.operands(instr).to_vec() }
    }

    /// A new temporary. It gets its name at once, so that sentences can use it.
    pub fn temporary(&mut self, ty: Ty) -> Var {
        let var = self.function.add_variable(ty);
        let code = self.function.code.len();
        self.function.push(Head::new(Op::Nop, ty), var, &[], Instr::GENERATED);
        self.function.name_temporaries(|_| true);
        self.function.code.truncate(code);
        var
    }

    /// `a op b`, computed before the loop unless it folds.
    pub fn before_loop(&mut self, head: Head, operands: [Operand; 2]) -> Operand {
        let values = operands.map(|operand| self.function.value(operand).cloned());
        let is_one =
            |slot: usize| head.op == Op::Mul && values[slot].as_ref().and_then(|value| value.to_i64()) == Some(1);
        if let [Some(a), Some(b)] = &values
            && let Ok(value) = eval::apply(head, &[a, b], FOLDED_BITS)
        {
            return self.function.constant(head.ty, value);
        }
        if let Some(slot) = (0..2).find(|&slot| is_one(slot)) {
            return operands[1 - slot];
        }
        let dest = self.temporary(head.ty);
        self.preheader.push(Statement { head, dest, operands: operands.into() });
        dest.into()
    }

    pub fn spell(&self, site: &Site, statement: &Statement) -> String {
        let mut alone = self.function.emptied();
        push(&mut alone, std::slice::from_ref(statement));
        Speller::new(&alone).statement(&alone.code[0], site.outline.program.style)
    }

    pub fn name(&self, operand: impl Into<Operand>) -> String {
        Speller::new(&self.function).operand(operand)
    }

    /// The new code, if anything has changed.
    pub fn finish(self, site: &Site) -> Option<Function> {
        if self.preheader.is_empty() && self.replaced.is_empty() {
            return None;
        }
        let (old, blocks, mut new) = (&self.function, &site.outline.blocks, self.function.emptied());
        let start = blocks[site.header].code.start;
        let labels: Vec<u32> = old.code[start..]
            .iter()
            .take_while(|instr| instr.head.op == Op::Label)
            .map(|label| label.head.aux)
            .collect();
        let is_inside = |index: usize| site.indices.binary_search(&index).is_ok();
        let jumps_in = |index: &usize| {
            old.code[*index].head.op.has_target() && labels.contains(&old.code[*index].head.aux) && !is_inside(*index)
        };
        let mut entries: Vec<usize> = (0..old.code.len()).filter(jumps_in).collect();
        let falls_in = start == 0 || !matches!(old.code[start - 1].head.op, Op::Goto | Op::Return | Op::Halt);
        let falls_from_inside = falls_in && start > 0 && is_inside(start - 1);
        // If one `goto` is the only way in, the preheader stands before that, and needs no label.
        let mut place = start;
        if let [only] = entries[..]
            && old.code[only].head.op == Op::Goto
            && (!falls_in || falls_from_inside)
        {
            (place, entries) = (only, Vec::new());
        }
        let mut label = None;
        if !entries.is_empty() && !self.preheader.is_empty() {
            let frame = Arc::make_mut(&mut new.frame);
            let name = (1..)
                .map(|n| format!("P{n}"))
                .find(|name| frame.symbols.find(name).or(frame.names.find(name)).is_none())?;
            label = Some(frame.symbols.intern(&name));
        }
        for (index, instr) in old.code.iter().enumerate() {
            if index == place {
                if let Some(label) = label {
                    if falls_from_inside {
                        push_control(&mut new, Op::Goto, labels[0]);
                    }
                    push_control(&mut new, Op::Label, label);
                }
                push(&mut new, &self.preheader);
            }
            match (self.replaced.get(&index), label.filter(|_| entries.contains(&index))) {
                (Some(statements), _) => push(&mut new, statements),
                (_, Some(label)) => {
                    new.push(instr.head.with_aux(label), instr.dest, old.operands(instr), Instr::GENERATED)
                }
                _ => new.push_from(old, instr),
            }
            push(&mut new, self.appended.get(&index).map_or(&[], Vec::as_slice));
        }
        Some(new)
    }
}
