//! A choice with a side effect in an arm becomes jumps, so that the effect happens only if that arm is chosen.

use rustc_hash::FxHashMap;

use super::Draft;
use crate::ir::{Effect, Head, Op, Operand, Var};
use crate::number::Ty;

/// The instructions that end the three operands of a choice.
#[derive(Clone, Copy)]
enum End {
    Condition,
    FirstArm,
    SecondArm,
}

impl Draft<'_> {
    /// For the last instruction of each operand of such a choice: which it is, and the choice.
    fn ends_of_operands(&self) -> FxHashMap<usize, (End, usize)> {
        let (mut ends, mut computed_at, mut last_effect) =
            (FxHashMap::default(), vec![0; self.frame.names.len()], None);
        for (index, instr) in self.function.code.iter().enumerate() {
            if instr.head.op == Op::Select {
                let places: Vec<usize> = self.function.reads(instr).map(|var| computed_at[var.index()]).collect();
                if last_effect > Some(places[0]) {
                    ends.extend([(places[0], (End::Condition, index)), (places[1], (End::FirstArm, index))]);
                    ends.insert(places[2], (End::SecondArm, index));
                }
            }
            last_effect = if instr.head.effect() == Effect::Ordered { Some(index) } else { last_effect };
            instr.dest.some().into_iter().for_each(|dest| computed_at[dest.index()] = index);
        }
        ends
    }

    /// `y = c ? f() : b` ==> `ifFalse c goto L1; y = f(); goto L2; L1: y = b; L2:`
    pub(super) fn branch_around_effects(&mut self) {
        let ends = self.ends_of_operands();
        if ends.is_empty() {
            return;
        }
        let (written, mut labels, mut count) =
            (std::mem::take(&mut self.function.code), FxHashMap::<usize, [u32; 2]>::default(), 0);
        let mut fresh_label = |draft: &mut Draft| loop {
            count += 1;
            let name = format!("L{count}");
            if draft.frame.symbols.find(&name).or(draft.frame.names.find(&name)).is_none() {
                return draft.frame.symbols.intern(&name);
            }
        };
        for (index, instr) in written.iter().enumerate() {
            let control = |draft: &mut Draft, op: Op, label: u32, operands: &[Operand]| {
                draft.function.push(Head::new(op, Ty::VOID).with_aux(label), Var::NONE, operands, instr.statement);
            };
            match labels.get(&index) {
                Some(&[_, end]) => control(self, Op::Label, end, &[]),
                None => self.function.code.push(*instr),
            }
            let Some(&(end, choice)) = ends.get(&index) else { continue };
            let [otherwise, after] = *labels.entry(choice).or_insert_with(|| [fresh_label(self), fresh_label(self)]);
            match (end, instr.head.op) {
                (End::Condition, Op::Compare(relation)) if !instr.head.clobbers() => {
                    let operands = self.take_last();
                    control(self, Op::IfFalse(Some(relation)), otherwise, &operands);
                }
                (End::Condition, _) => control(self, Op::IfFalse(None), otherwise, &[instr.dest.into()]),
                (End::FirstArm | End::SecondArm, _) => {
                    self.function.push(
                        self.head(Op::Copy),
                        written[choice].dest,
                        &[instr.dest.into()],
                        instr.statement,
                    );
                }
            }
            if let End::FirstArm = end {
                control(self, Op::Goto, after, &[]);
                control(self, Op::Label, otherwise, &[]);
            }
        }
    }
}
