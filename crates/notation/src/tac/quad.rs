//! Reads quadruples: `(op, a, b, result)`, with or without the brackets, the commas, or quotes.

use dagopt_core::{Diagnostic, Math, Message, Op, Operand, Relation, Span, Var};

use super::choices::Choice;
use super::expression::Context;
use super::foreign::Store;
use super::lex::{Kind, Lexer, is_immediate};
use super::parse::{Parsed, Parser};
use super::words::CONVERSIONS;
use crate::say;

/// A line longer than this is a formula.
const LONGEST: usize = 24_000;
const LONGEST_OPERATOR: usize = 40;

struct Quadruple {
    /// `None` if only its brackets and commas show it to be one.
    op: Option<Op>,
    sign: Span,
    /// `None` is an empty slot.
    slots: Vec<Option<Span>>,
    has_commas: bool,
    /// Whether its empty slots are left out.
    is_short: bool,
    end: usize,
}

fn relation(word: &str) -> Option<Relation> {
    Some(match word {
        "<" | "lt" | "l" => Relation::Lt,
        "<=" | "le" => Relation::Le,
        ">" | "gt" | "g" => Relation::Gt,
        ">=" | "ge" => Relation::Ge,
        "=" | "==" | "eq" | "e" => Relation::Eq,
        "!=" | "<>" | "ne" => Relation::Ne,
        _ => return None,
    })
}

pub(super) fn operator(word: &str) -> Option<Op> {
    if word.len() > 10 {
        return None;
    }
    let word = word.to_ascii_lowercase().replace(' ', "");
    Some(match word.as_str() {
        "=" | ":=" | "<-" | "assign" | "mov" => Op::Copy,
        "+" | "add" => Op::Add,
        "-" | "sub" => Op::Sub,
        "*" | "mul" => Op::Mul,
        "/" | "div" => Op::Div,
        "%" | "mod" => Op::Rem,
        "**" | "^" | "pow" => Op::Pow,
        "&" => Op::And,
        "|" => Op::Or,
        "xor" => Op::Xor,
        "<<" => Op::Shl,
        ">>" => Op::Shr,
        "@" | "minus" | "uminus" | "neg" => Op::Neg,
        "=[]" => Op::Load,
        "[]=" => Op::Store,
        "=*" => Op::LoadPointer,
        "*=" => Op::StorePointer,
        "=&" | "addr" => Op::Address,
        "j" | "jmp" | "jp" | "jump" | "goto" => Op::Goto,
        "jnz" | "jt" => Op::If(None),
        "jz" | "jf" | "jez" => Op::IfFalse(None),
        "param" | "par" => Op::Param,
        "call" => Op::CallParams,
        "read" => Op::Read,
        "write" | "print" => Op::Write,
        "return" | "ret" => Op::Return,
        "halt" | "stop" => Op::Halt,
        "label" => Op::Label,
        "program" | "nop" | "end" | "sys" => Op::Nop,
        word => match (word.strip_prefix('j').and_then(relation), word.strip_prefix("jf").and_then(relation)) {
            (Some(relation), _) => Op::If(Some(relation)),
            (_, Some(relation)) => Op::IfFalse(Some(relation)),
            _ if word.len() == 1 && word.starts_with(char::is_alphabetic) => return None,
            _ => relation(word).map(Op::Compare).or_else(|| Math::named(word).map(Op::Math))?,
        },
    })
}

/// A name that is spelled like this must stand in brackets.
pub(super) fn is_empty(slot: &str) -> bool {
    slot.bytes().all(|byte| b"_-/".contains(&byte)) || ["null", "None", "nil"].contains(&slot)
}

/// A quote that only follows a name is a prime.
pub(super) fn unquoted(slot: &str) -> &str {
    let slot = slot.trim();
    if slot.starts_with(['\'', '"']) { slot.trim_matches(['\'', '"']).trim() } else { slot.trim_end_matches('"') }
}

/// Whether a slot that only spaces set off holds one operand.
fn is_simple(slot: &str) -> bool {
    let slot = slot.strip_prefix('#').unwrap_or(slot);
    let unsigned = slot.strip_prefix('-').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(slot);
    is_empty(slot) || unsigned.chars().all(|c| c.is_alphanumeric() || "_.[]'".contains(c))
}

/// Whether a source of a quadruple must come after this much of it.
fn wants_operand(start: &str) -> bool {
    let mut words = start.split_ascii_whitespace();
    start.trim_end().ends_with(',')
        || !start.contains(',') && words.next().and_then(operator).is_some() && words.count() < 2
}

/// Finds the slots of the quadruple that begins at `start`, if one does.
fn split(text: &str, start: usize) -> Option<Quadruple> {
    let bytes = text.as_bytes();
    let bracketed =
        matches!(bytes.get(start)?, b'(' | b'{') || bytes[start] == b'[' && bytes.get(start + 1) != Some(&b']');
    let first = start + usize::from(bracketed);
    let (mut end, mut depth, mut commas, mut gaps) = (first, 0, Vec::new(), 0);
    loop {
        match bytes.get(end) {
            Some(b')' | b'}' | b']') if depth == 0 && bracketed => break,
            Some(b'#') if is_immediate(&text[end..]) && wants_operand(&text[first..end]) => {}
            None | Some(b'\n' | b'\r' | b';' | b'#') if bracketed => return None,
            None | Some(b'\n' | b'\r' | b';' | b'#') => break,
            Some(b'/') if !bracketed && matches!(bytes.get(end + 1), Some(b'/' | b'*')) => break,
            Some(b'(' | b'[') => depth += 1,
            Some(b')' | b']') => depth -= 1,
            Some(b',') if depth == 0 => commas.push(end),
            Some(b' ' | b'\t') if end > first && !bytes[end - 1].is_ascii_whitespace() => gaps += 1,
            _ => {}
        }
        end += 1;
        let longest = if commas.is_empty() && gaps == 0 { LONGEST_OPERATOR } else { LONGEST };
        if end - start > longest || depth > 3 || commas.len() > 8 || commas.is_empty() && gaps > 4 {
            return None;
        }
    }
    let inner = &text[first..end];
    let pieces: Vec<&str> = if commas.is_empty() {
        inner.split_ascii_whitespace().take(5).collect()
    } else {
        let starts = std::iter::once(first).chain(commas.iter().map(|comma| comma + 1));
        starts.zip(commas.iter().chain([&end])).map(|(from, &to)| &text[from..to]).collect()
    };
    let pieces: Vec<&str> = pieces.iter().map(|piece| unquoted(piece)).collect();
    let span = |piece: &str| {
        let inner = piece.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let piece = inner.filter(|name| is_empty(name)).unwrap_or(piece.trim_start_matches('#'));
        let from = piece.as_ptr() as usize - text.as_ptr() as usize;
        Span::new(from, from + piece.len())
    };
    let has_commas = !commas.is_empty();
    let (op, is_short) = (operator(pieces.first()?), !has_commas && pieces.len() < 4);
    let is_quadruple = match (op, &pieces[1..]) {
        (None, slots) => bytes[start] == b'(' && has_commas && slots.len() == 3,
        _ if has_commas => true,
        (_, slots) if !slots.iter().all(|slot| is_simple(slot)) => false,
        (Some(Op::Goto), [_]) => !pieces[0].eq_ignore_ascii_case("goto"),
        (Some(Op::Copy | Op::Neg | Op::Sub | Op::If(None) | Op::IfFalse(None)), [source, result]) => {
            !is_empty(source) && !is_empty(result) && !result.starts_with('-')
        }
        (_, slots) => slots.len() == 3,
    };
    let mut slots: Vec<_> = pieces[1..].iter().map(|piece| (!is_empty(piece)).then(|| span(piece))).collect();
    while is_quadruple && is_short && slots.len() < 3 {
        slots.insert(slots.len() - 1, None);
    }
    is_quadruple.then(|| Quadruple {
        op,
        sign: span(pieces[0]),
        slots,
        has_commas,
        is_short,
        end: end + usize::from(bracketed),
    })
}

impl<'a> Parser<'a> {
    fn quadruple_at(&self, at: Lexer) -> Option<Quadruple> {
        let found = split(self.text, at.token.span.start as usize)?;
        let word = &self.text[found.sign.range()];
        // `- a - b` and `write a - b` are also statements, and `- 2 x` may lack a `*`, so only their company makes them quadruples.
        let is_statement = !found.has_commas
            && found.slots[1].is_none()
            && found.slots[0].is_some()
            && found.slots[2].is_some_and(|result| !self.text[..result.start as usize].trim_end().ends_with('_'))
            && !["=", ":="].contains(&word)
            && (!found.is_short || word == "-");
        if is_statement && !self.style.quadruples {
            let next = Lexer::new(self.text, found.end);
            let next = if next.token.ends_statement() {
                self.text.len() - self.text[found.end..].trim_start().len()
            } else {
                return None;
            };
            split(self.text, next).filter(|next| next.has_commas || next.slots[1].is_some())?;
        }
        Some(found)
    }

    pub(super) fn is_quadruple(&self, at: Lexer) -> bool {
        self.quadruple_at(at).is_some()
    }

    /// Whether a quadruple ends here because another one, or the end of their list, follows.
    pub(super) fn at_next_quadruple(&mut self) -> bool {
        let mut next = self.lexer;
        next.eat(Kind::Comma);
        let follows = self.style.quadruples
            && (next.kind() == Kind::CloseSquare
                || matches!(next.kind(), Kind::Open | Kind::OpenSquare) && self.is_quadruple(next));
        if follows {
            self.lexer = next;
        }
        follows
    }

    /// Passes over the heading of a table of quadruples, or a bracket around a list of them.
    pub(super) fn skip_table_marks(&mut self) -> bool {
        let mut next = self.lexer.ahead();
        let is_mark = match self.lexer.kind() {
            Kind::CloseSquare => self.style.quadruples && next.token.ends_statement(),
            Kind::OpenSquare => {
                while next.eat(Kind::Newline) {}
                matches!(next.kind(), Kind::Open | Kind::OpenSquare) && self.is_quadruple(next)
            }
            Kind::Name if self.lexer.is_word("op") => {
                let mut columns = 1;
                while next.eat(Kind::Comma) | next.eat(Kind::Name) {
                    columns += 1;
                }
                columns == 4 && next.token.ends_statement()
            }
            _ => false,
        };
        if is_mark {
            self.lexer = next;
        }
        is_mark
    }

    /// Reads what `slot` holds, all of it, with `read`.
    pub(super) fn within<T>(&mut self, slot: Span, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.lexer = Lexer::new(&self.text[..slot.end as usize], slot.start as usize);
        let result = read(self)?;
        if self.lexer.kind() == Kind::End { Ok(result) } else { Err(self.expected_operator()) }
    }

    pub(super) fn function_name(&mut self) -> Parsed<()> {
        let is_name = self.lexer.eat(Kind::Name) || self.lexer.eat(Kind::Path);
        if is_name { Ok(()) } else { Err(self.expected(say::function_name())) }
    }

    fn values(&mut self, slots: &[Span]) -> Parsed<Vec<Operand>> {
        slots.iter().map(|&slot| self.within(slot, |parser| parser.expression(Context::Value))).collect()
    }

    pub(super) fn variable_in(&mut self, slot: Span) -> Parsed<Var> {
        let name = &self.text[slot.range()];
        if dagopt_core::is_name(name) {
            Ok(self.draft.variable(name))
        } else {
            Err(Diagnostic::at(slot, say::must_be_name()).into())
        }
    }

    /// Reads a quadruple, if one stands here.
    pub(super) fn quadruple(&mut self) -> Parsed<bool> {
        let Some(found) = self.quadruple_at(self.lexer) else { return Ok(false) };
        self.style.quadruples = true;
        let result = self.emit_quadruple(&found);
        self.seek(found.end);
        result.map(|()| true)
    }

    /// The value of a quadruple whose operator has no [`Op`] of its own.
    fn unlisted_operator(&mut self, sign: Span, sources: &[Span]) -> Parsed<Option<Operand>> {
        let word = self.text[sign.range()].to_ascii_lowercase();
        let choice = match (word.as_str(), sources.len()) {
            ("∧" | "and" | "&&", 2) => Choice::And,
            ("∨" | "or" | "||", 2) => Choice::Or,
            ("¬" | "￢" | "┐" | "not" | "!", 1) => Choice::Not,
            (word, 1) if CONVERSIONS.contains(&word) => {
                self.require_reals(sign)?;
                return Ok(Some(self.values(sources)?[0]));
            }
            _ => return Ok(None),
        };
        let operands = self.values(sources)?;
        Ok(Some(self.logical(choice, &operands)))
    }

    fn emit_quadruple(&mut self, found: &Quadruple) -> Parsed<()> {
        let sign = &self.text[found.sign.range()];
        let fault = |message: Message| Box::new(Diagnostic::at(found.sign, message).with_help(say::write_quadruple()));
        let &[first, second, result] = found.slots.as_slice() else {
            return Err(fault(say::wrong_slots(found.slots.len() + 1)));
        };
        let sources: Vec<Span> = [first, second].into_iter().flatten().collect();
        let filled: Vec<Span> = sources.iter().copied().chain(result).collect();
        if found.op.is_none()
            && let Some(result) = result
            && let Some(value) = self.unlisted_operator(found.sign, &sources)?
        {
            let place = self.within(result, Self::place)?;
            self.store(place, value);
            return Ok(());
        }
        let op = found.op.ok_or_else(|| fault(say::not_a_quadruple_operator(sign)))?;
        let op = if sign == "^" { self.caret(found.sign)? } else { self.allowed(op, found.sign)? };
        self.style.colon_equals |= sign == ":=";
        self.doubt_tuple(found.sign);
        let value = match (op, sources.as_slice(), result) {
            // Course compilers put these around a program. Only an end that more code follows does anything.
            (Op::Nop, ..) => {
                let mut rest = Lexer::new(self.text, found.end);
                while rest.eat(Kind::Newline) || rest.eat(Kind::Semicolon) {}
                if !["program", "nop"].iter().any(|word| sign.eq_ignore_ascii_case(word)) && rest.kind() != Kind::End {
                    self.effect(Op::Halt, &[]);
                }
                return Ok(());
            }
            (Op::Store, &[array, index], Some(value)) if self.draft.options.stores_array_first => {
                let (base, values) = (self.variable_in(array)?, self.values(&[index, value])?);
                self.style.stores_array_first = true;
                self.draft.effect(op, 0, &[base.into(), values[0], values[1]]);
                return Ok(());
            }
            (Op::Label, ..) if filled.len() == 1 => {
                return self.draft.define_label(&self.text[filled[0].range()], filled[0]);
            }
            (Op::Goto, ..) if filled.len() == 1 => return self.within(filled[0], |parser| parser.jump(op, &[])),
            (Op::If(relation) | Op::IfFalse(relation), _, Some(target))
                if sources.len() == 1 + usize::from(relation.is_some()) =>
            {
                let operands = self.values(&sources)?;
                return self.within(target, |parser| parser.jump(op, &operands));
            }
            (Op::Param | Op::Write | Op::Return, ..) if filled.len() == 1 => {
                return self.values(&filled).map(|operands| self.effect(op, &operands));
            }
            (Op::Return | Op::Halt, [], None) => {
                self.effect(op, &[]);
                return Ok(());
            }
            (Op::Store, &[value, index], Some(array)) => {
                let (values, base) = (self.values(&[value, index])?, self.variable_in(array)?);
                self.draft.effect(op, 0, &[base.into(), values[1], values[0]]);
                self.draft.note(say::array_stands_last());
                self.doubts.stores.push(Store { base: base.into(), value: values[0], sign: found.sign });
                return Ok(());
            }
            (Op::StorePointer, &[value], Some(pointer)) => {
                return self.values(&[pointer, value]).map(|operands| self.draft.effect(op, 0, &operands));
            }
            (Op::CallParams, [name, count @ ..], _) => {
                self.within(*name, Self::function_name)?;
                let count = count.first().map(|&slot| self.within(slot, Self::count)).transpose()?;
                let (head, count) = self.call_with_params(*name, count);
                if result.is_none() {
                    self.draft.emit(head, Var::NONE, &[count]);
                    return Ok(());
                }
                self.draft.compute(head, &[count])
            }
            (Op::Read, ..) if filled.len() == 1 => self.draft.compute(self.draft.head(op), &[]),
            (Op::Copy | Op::Add, [_], Some(_)) => self.values(&sources)?[0],
            (Op::Load | Op::Store, [_], Some(_)) if filled.iter().any(|slot| self.text[slot.range()].contains('[')) => {
                self.values(&sources)?[0]
            }
            (Op::Address | Op::And, &[name], Some(_)) => {
                let var = self.variable_in(name)?;
                self.draft.compute(self.draft.head(Op::Address).with_aux(var.0), &[])
            }
            (Op::Load, &[array, index], Some(_)) => {
                let (base, index) = (self.variable_in(array)?, self.values(&[index])?[0]);
                self.draft.compute(self.draft.head(op), &[base.into(), index])
            }
            (_, _, Some(_)) => {
                let op = match (op, sources.len()) {
                    (Op::Sub | Op::Neg, 1) => Op::Neg,
                    (Op::Mul | Op::LoadPointer, 1) => Op::LoadPointer,
                    (Op::Math(function), count) if count == function.arity() => op,
                    (_, 2) if op.is_infix() => op,
                    _ => return Err(fault(say::wrong_operands(sign))),
                };
                let operands = self.values(&sources)?;
                self.draft.compute(self.draft.head(op), &operands)
            }
            _ => return Err(fault(say::no_result_or_target())),
        };
        let place = self.within(filled[filled.len() - 1], Self::place)?;
        self.store(place, value);
        Ok(())
    }
}
