//! Reads triples: numbered rows such as `(1) (*, (0), c)`, in which `(0)` is the value of another row.
//!
//! A row such as `= a b` is also a short quadruple, so a text is taken for triples only if it cannot be read otherwise.

use dagopt_core::{Diagnostic, Op, Operand, Span, Var};
use rustc_hash::FxHashMap;

use super::expression::Context;
use super::parse::{Parsed, Parser};
use super::quad::{is_empty, operator, unquoted};
use crate::say;

pub(super) struct Triple {
    number: u32,
    op: Op,
    sign: Span,
    /// The slots that are not empty.
    slots: Vec<Span>,
    span: Span,
}

/// What the number of a triple stands for.
enum Meaning {
    Value(Var),
    /// The array and the index of `[]=`.
    Element([Operand; 2]),
}

fn reference(slot: &str) -> Option<u32> {
    slot.strip_prefix('(')?.strip_suffix(')')?.trim().parse().ok()
}

/// `None` unless every line is a triple, a heading or a comment.
pub(super) fn triples(text: &str) -> Option<Vec<Triple>> {
    let span = |piece: &str| {
        let start = piece.as_ptr() as usize - text.as_ptr() as usize;
        Span::new(start, start + piece.len())
    };
    let code =
        |line| ["#", "//", "```"].iter().fold(line, |line: &str, mark| line.split(mark).next().unwrap_or(line)).trim();
    let is_heading = |line: &str| line.to_ascii_lowercase().contains("arg1");
    let lines = text.split(['\n', '\r', ';']).map(code).filter(|line| !line.is_empty() && !is_heading(line));
    let triple = |line: &str| {
        let unmarked = line.trim_start_matches(['(', '[']);
        let (digits, rest) = unmarked.split_at(unmarked.find(|c: char| !c.is_ascii_digit())?);
        let rest = rest.strip_prefix([')', ']', '.', ':']).unwrap_or(rest).trim();
        let rest = rest.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(rest);
        let pieces: Vec<&str> = if rest.contains(',') {
            rest.split(',').map(unquoted).collect()
        } else {
            rest.split_whitespace().collect()
        };
        let op = if *pieces.first()? == "?:" { Op::Select } else { operator(pieces[0])? };
        let slots = pieces[1..].iter().filter(|slot| !is_empty(slot)).map(|slot| span(slot)).collect();
        (pieces.len() <= 3 || op == Op::Select).then_some(Triple {
            number: digits.parse().ok()?,
            op,
            sign: span(pieces[0]),
            slots,
            span: span(line),
        })
    };
    lines.map(triple).collect::<Option<Vec<_>>>().filter(|triples| !triples.is_empty())
}

impl Parser<'_> {
    pub(super) fn read_triples(&mut self, triples: &[Triple]) -> Parsed<()> {
        let mut prefix = "t".to_owned();
        let slots = || triples.iter().flat_map(|triple| &triple.slots).map(|slot| &self.text[slot.range()]);
        while slots().any(|slot| slot.strip_prefix(&prefix).is_some_and(|rest| rest.parse::<u32>().is_ok())) {
            prefix.push('0');
        }
        let mut meanings = FxHashMap::default();
        for triple in triples {
            self.numbering.begin_line(triple.span.start);
            self.numbering.begin(triple.number, triple.span, self.draft.function.code.len());
            let meaning = self.triple(triple, &meanings, &format!("{prefix}{}", triple.number))?;
            meanings.extend(meaning.map(|meaning| (triple.number, meaning)));
            self.draft.end_statement(triple.span);
        }
        Ok(())
    }

    fn slot(&mut self, slot: Span, meanings: &FxHashMap<u32, Meaning>) -> Parsed<Operand> {
        match reference(&self.text[slot.range()]).map(|number| meanings.get(&number)) {
            None => self.within(slot, |parser| parser.expression(Context::Value)),
            Some(Some(Meaning::Value(var))) => Ok((*var).into()),
            Some(_) => Err(Diagnostic::at(slot, say::no_earlier_triple()).into()),
        }
    }

    /// Emits one triple. A value that it computes is called `name`.
    fn triple(&mut self, triple: &Triple, meanings: &FxHashMap<u32, Meaning>, name: &str) -> Parsed<Option<Meaning>> {
        let meaning = |slot: Span| reference(&self.text[slot.range()]).and_then(|number| meanings.get(&number));
        let values = |parser: &mut Self, slots: &[Span]| {
            slots.iter().map(|&slot| parser.slot(slot, meanings)).collect::<Parsed<Vec<_>>>()
        };
        let op = self.allowed(triple.op, triple.span)?;
        self.doubt_tuple(triple.sign);
        let value = match (op, &triple.slots[..]) {
            (Op::Copy, &[first, second]) => {
                // Some books put the value first, which shows where it is another triple's.
                let (place, value) =
                    if let Some(Meaning::Value(_)) = meaning(first) { (second, first) } else { (first, second) };
                let (element, value) = (meaning(place), self.slot(value, meanings)?);
                if let Some(&Meaning::Element([array, index])) = element {
                    self.draft.effect(Op::Store, 0, &[array, index, value]);
                } else {
                    let place = self.within(place, Self::place)?;
                    self.store(place, value);
                }
                return Ok(None);
            }
            (Op::Store, &[array, index]) => {
                let (array, index) = (self.variable_in(array)?, self.slot(index, meanings)?);
                return Ok(Some(Meaning::Element([array.into(), self.snapshot(index)])));
            }
            (Op::Goto | Op::If(None) | Op::IfFalse(None), [tested @ .., target])
                if tested.len() == usize::from(op != Op::Goto) =>
            {
                let operands = values(self, tested)?;
                return self.within(*target, |parser| parser.jump(op, &operands)).map(|()| None);
            }
            (Op::Param | Op::Write | Op::Return, slots @ [_]) | (Op::Return | Op::Halt, slots @ []) => {
                let operands = values(self, slots)?;
                self.effect(op, &operands);
                return Ok(None);
            }
            (Op::CallParams, &[function, count]) => {
                self.within(function, Self::function_name)?;
                let count = self.within(count, Self::count)?;
                let (head, count) = self.call_with_params(function, Some(count));
                self.draft.compute(head, &[count])
            }
            (Op::Load, &[array, index]) => {
                let operands = [self.variable_in(array)?.into(), self.slot(index, meanings)?];
                self.draft.compute(self.draft.head(op), &operands)
            }
            (_, slots) => {
                let op = match (op, slots.len()) {
                    (Op::Sub | Op::Neg, 1) => Op::Neg,
                    (Op::Read, 0) | (Op::LoadPointer, 1) | (Op::Select, 3) => op,
                    (Op::Math(function), count) if count == function.arity() => op,
                    (_, 2) if op.is_infix() => op,
                    _ => return Err(Diagnostic::at(triple.span, say::wrong_triple_operands()).into()),
                };
                let operands = values(self, slots)?;
                self.draft.compute(self.draft.head(op), &operands)
            }
        };
        let var = self.draft.variable(name);
        self.assign(var, value);
        Ok(Some(Meaning::Value(var)))
    }
}
