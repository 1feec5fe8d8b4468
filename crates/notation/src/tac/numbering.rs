//! Statement numbers: the order that they give, and jumps to them.

use std::ops::Range;

use dagopt_core::{Diagnostic, Draft, Head, Instr, Op, Span, Ty, Var};
use rustc_hash::FxHashMap;

use super::parse::Parsed;
use crate::say;

struct Numbered {
    number: u32,
    span: Span,
    /// Its instructions run from here to the next numbered statement in the text.
    start: usize,
    /// How far from the start of its line it stands.
    indent: u32,
    /// Whether another follows it on its line.
    has_neighbour: bool,
}

/// A label or a statement that no number comes before on its line.
struct Unnumbered {
    span: Span,
    is_label: bool,
    indent: u32,
    /// The index of the next numbered statement in the text.
    next: usize,
}

#[derive(Default)]
pub(super) struct Numbering {
    statements: Vec<Numbered>,
    /// The stand-in symbol of each number that is jumped to.
    targets: FxHashMap<u32, u32>,
    line_is_numbered: bool,
    in_columns: bool,
    /// The last labels that no number came before. They belong to the statement after them.
    labels: Range<usize>,
    unnumbered: Vec<Unnumbered>,
    line_start: u32,
}

impl Numbering {
    pub fn begin(&mut self, number: u32, span: Span, start: usize) {
        if self.line_is_numbered
            && let Some(left) = self.statements.last_mut()
        {
            (self.in_columns, left.has_neighbour) = (true, true);
        }
        self.line_is_numbered = true;
        let labels = std::mem::take(&mut self.labels);
        let start = if labels.end == start { labels.start } else { start };
        self.statements.push(Numbered {
            number,
            span,
            start,
            indent: span.start - self.line_start,
            has_neighbour: false,
        });
    }

    pub fn add_label(&mut self, place: usize, span: Span) {
        if !self.line_is_numbered {
            self.add_unnumbered(span, true);
            self.labels = if self.labels.end == place { self.labels.start } else { place }..place + 1;
        }
    }

    pub fn add_statement(&mut self, span: Span) {
        if self.has_begun() && !self.line_is_numbered {
            self.add_unnumbered(span, false);
        }
    }

    fn add_unnumbered(&mut self, span: Span, is_label: bool) {
        self.unnumbered.push(Unnumbered {
            span,
            is_label,
            indent: span.start - self.line_start,
            next: self.statements.len(),
        });
    }

    pub fn begin_line(&mut self, line_start: u32) {
        (self.line_is_numbered, self.line_start) = (false, line_start);
    }

    pub fn in_columns(&self) -> bool {
        self.in_columns
    }

    pub fn numbers(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.statements.iter().map(|numbered| numbered.number)
    }

    pub fn line_is_numbered(&self) -> bool {
        self.line_is_numbered
    }

    pub fn has_begun(&self) -> bool {
        !self.statements.is_empty()
    }

    pub fn target(&mut self, number: u32, draft: &mut Draft) -> u32 {
        *self.targets.entry(number).or_insert_with(|| draft.frame.symbols.add_nameless())
    }

    /// The first thing without a number that could belong to either column.
    fn between_columns(&self) -> Option<Span> {
        // For each place in the text, the greatest number before it.
        let mut greatest = vec![0];
        self.numbers().for_each(|number| greatest.push(number.max(greatest[greatest.len() - 1])));
        let is_clear = |item: &Unnumbered| match self.statements.get(item.next) {
            Some(next) => {
                let is_on_the_left = next.has_neighbour || next.number < greatest[item.next];
                item.is_label && is_on_the_left && item.indent <= next.indent
            }
            None => self.numbers().next_back() == Some(greatest[item.next]),
        };
        self.unnumbered.iter().find(|item| !is_clear(item)).map(|item| item.span)
    }

    /// The statements in the order in which they run.
    fn order(&self, draft: &mut Draft) -> Parsed<Vec<usize>> {
        let written: Vec<usize> = (0..self.statements.len()).collect();
        let mut sorted = written.clone();
        sorted.sort_by_key(|&index| self.statements[index].number);
        for pair in sorted.windows(2) {
            let (first, second) = (&self.statements[pair[0]], &self.statements[pair[1]]);
            if first.number == second.number && (self.in_columns || self.targets.contains_key(&first.number)) {
                let fault = Diagnostic::at(second.span, say::number_twice(first.number));
                return Err(fault.with_help(say::number_each_statement()).into());
            }
        }
        if self.in_columns {
            return match self.between_columns() {
                Some(span) => {
                    Err(Diagnostic::at(span, say::between_columns()).with_help(say::label_after_number()).into())
                }
                None => Ok(sorted),
            };
        }
        let number = |place: usize| self.statements[sorted[place]].number as usize;
        if sorted != written && (1..sorted.len()).all(|place| number(place) == number(0) + place) {
            draft.notes.push(say::numbers_out_of_order());
        }
        Ok(written)
    }

    /// Puts the code in order, and turns the numbers that are jumped to into labels.
    pub fn apply(&self, draft: &mut Draft) -> Parsed<()> {
        if self.statements.is_empty() && self.targets.is_empty() {
            return Ok(());
        }
        let order = self.order(draft)?;
        let mut targets: Vec<(u32, u32)> = self.targets.iter().map(|(&number, &symbol)| (number, symbol)).collect();
        targets.sort_unstable();
        let (mut labels, mut renamed) = (FxHashMap::default(), FxHashMap::default());
        for (number, stand_in) in targets {
            let mut name = format!("L{number}");
            while draft.frame.symbols.find(&name).is_some() {
                name.push('_');
            }
            let symbol = draft.frame.symbols.intern(&name);
            labels.insert(number, symbol);
            renamed.insert(stand_in, symbol);
        }
        let mut written = std::mem::take(&mut draft.function.code);
        for jump in written.iter_mut().filter(|instr| instr.head.op.has_target()) {
            jump.head.aux = renamed.get(&jump.head.aux).copied().unwrap_or(jump.head.aux);
        }
        let start = |index: usize| self.statements.get(index).map_or(written.len(), |numbered| numbered.start);
        let function = &mut draft.function;
        function.code.extend_from_slice(&written[..start(0)]);
        let after_last = self.numbers().max().and_then(|last| last.checked_add(1));
        let numbered = order.iter().map(|&index| (self.statements[index].number, start(index)..start(index + 1)));
        for (number, code) in numbered.chain(after_last.map(|number| (number, 0..0))) {
            if let Some(symbol) = labels.remove(&number) {
                function.push(Head::new(Op::Label, Ty::VOID).with_aux(symbol), Var::NONE, &[], Instr::GENERATED);
            }
            function.code.extend_from_slice(&written[code]);
        }
        if let Some(number) = labels.keys().min() {
            draft.notes.push(say::no_such_statement(*number));
        }
        Ok(())
    }
}
