//! Reads ILOC, the notation of Cooper and Torczon: `add r1, r2 => r3`. Its memory is one array.

use dagopt_core::{Diagnostic, Op, Operand, Relation, Span};

use super::expression::Context;
use super::foreign::line_end;
use super::lex::{Kind, Lexer};
use super::parse::{Parsed, Parser};
use crate::say;

/// No more tokens than this stand before the arrow.
const LONGEST_SOURCES: usize = 8;

#[derive(Clone, Copy)]
enum Form {
    Plain(Op),
    /// The immediate is the left operand, as in `rsubI`.
    Reversed(Op),
    /// With so many operands in its address.
    Load(usize),
    Store(usize),
    Branch,
    Jump,
}

fn form(opcode: &str) -> Option<Form> {
    use Form::*;
    Some(match opcode.to_ascii_lowercase().as_str() {
        "add" | "addi" => Plain(Op::Add),
        "sub" | "subi" => Plain(Op::Sub),
        "mult" | "multi" | "mul" | "muli" => Plain(Op::Mul),
        "div" | "divi" => Plain(Op::Div),
        "rsubi" => Reversed(Op::Sub),
        "rdivi" => Reversed(Op::Div),
        "lshift" | "lshifti" => Plain(Op::Shl),
        "rshift" | "rshifti" => Plain(Op::Shr),
        "and" | "andi" => Plain(Op::And),
        "or" | "ori" => Plain(Op::Or),
        "xor" | "xori" => Plain(Op::Xor),
        "loadi" | "i2i" => Plain(Op::Copy),
        "cmp_lt" => Plain(Op::Compare(Relation::Lt)),
        "cmp_le" => Plain(Op::Compare(Relation::Le)),
        "cmp_eq" => Plain(Op::Compare(Relation::Eq)),
        "cmp_ne" => Plain(Op::Compare(Relation::Ne)),
        "cmp_ge" => Plain(Op::Compare(Relation::Ge)),
        "cmp_gt" => Plain(Op::Compare(Relation::Gt)),
        "load" => Load(1),
        "loadai" | "loadao" => Load(2),
        "store" => Store(1),
        "storeai" | "storeao" => Store(2),
        "cbr" => Branch,
        "jumpi" | "br" => Jump,
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    /// Whether a word and its operands stand before an arrow here. `add -> f` and `add += 1` are something else.
    pub(super) fn is_iloc(&self, mut at: Lexer<'a>) -> bool {
        let opcode = at.word();
        if at.advance().kind != Kind::Name {
            return false;
        }
        for count in 0..LONGEST_SOURCES {
            if at.kind() == Kind::Yields {
                return count > 0;
            }
            if self.is_thin_arrow(at) {
                return match form(opcode) {
                    Some(Form::Jump) => count == 0 && at.ahead().ahead().ahead().token.ends_statement(),
                    Some(Form::Branch) => count == 1,
                    _ => false,
                };
            }
            if !matches!(
                at.advance().kind,
                Kind::Name | Kind::Number | Kind::Comma | Kind::At | Kind::Operator(Op::Sub)
            ) {
                break;
            }
        }
        false
    }

    fn is_thin_arrow(&self, at: Lexer) -> bool {
        self.text[at.token.span.start as usize..].starts_with("->")
    }

    /// A register, a number, or `@a`: the offset of `a`, which is an input.
    fn iloc_operand(&mut self) -> Parsed<Operand> {
        if self.lexer.eat(Kind::At) && self.lexer.kind() == Kind::Name {
            let name = self.lexer.advance();
            return Ok(self.draft.variable(&format!("offset_{}", self.lexer.spelling(name))).into());
        }
        let start = self.lexer.token.span.start;
        self.lexer.eat(Kind::Operator(Op::Sub));
        if !self.lexer.eat(Kind::Name) && !self.lexer.eat(Kind::Number) {
            return Err(self.expected(say::a_value()));
        }
        let after = self.lexer;
        let value = self.within(Span { start, end: after.previous_end }, |parser| parser.expression(Context::Value));
        self.lexer = after;
        value
    }

    fn iloc_operands(&mut self) -> Parsed<Vec<Operand>> {
        let mut operands = vec![self.iloc_operand()?];
        while self.lexer.eat(Kind::Comma) {
            operands.push(self.iloc_operand()?);
        }
        Ok(operands)
    }

    /// The array and the index that an address stands for.
    fn iloc_element(&mut self, address: &[Operand]) -> [Operand; 2] {
        self.draft.note(say::iloc_memory());
        let index = if let [base] = address { *base } else { self.draft.compute(self.draft.head(Op::Add), address) };
        [self.draft.variable("memory").into(), index]
    }

    /// Reads an operation of ILOC, if one stands here.
    pub(super) fn iloc(&mut self) -> Parsed<bool> {
        if !self.is_iloc(self.lexer) {
            return Ok(false);
        }
        self.doubts.has_iloc = true;
        self.iloc_operation()?;
        // As in an assembler, a `;` may begin a remark.
        let next = self.lexer.ahead();
        if self.lexer.kind() == Kind::Semicolon
            && !self.is_iloc(next)
            && !self.is_lone_keyword(next)
            && next.ahead().kind() != Kind::Colon
        {
            let end = self.lexer.previous_end;
            self.seek(line_end(self.text, self.lexer.token.span.end as usize));
            self.lexer.previous_end = end;
        }
        Ok(true)
    }

    fn iloc_operation(&mut self) -> Parsed<()> {
        let (word, opcode) = (self.lexer.word(), self.lexer.advance().span);
        let form = form(word).ok_or_else(|| Diagnostic::at(opcode, say::unknown_iloc(word)))?;
        let sources = if let Form::Jump = form { Vec::new() } else { self.iloc_operands()? };
        if self.is_thin_arrow(self.lexer) {
            self.lexer = self.lexer.ahead().ahead();
        } else if !self.lexer.eat(Kind::Yields) {
            return Err(self.expected(say::code("=>")));
        }
        let wrong_operands = || Err(Diagnostic::at(opcode, say::wrong_operands(word)).into());
        let value = match (form, &sources[..]) {
            (Form::Jump, _) => return self.jump(Op::Goto, &[]),
            (Form::Branch, [_]) => {
                self.jump(Op::If(None), &sources)?;
                if !self.lexer.eat(Kind::Comma) {
                    return wrong_operands();
                }
                return self.jump(Op::Goto, &[]);
            }
            (Form::Store(count), &[value]) => {
                let address = self.iloc_operands()?;
                if address.len() != count {
                    return wrong_operands();
                }
                let [memory, index] = self.iloc_element(&address);
                self.effect(Op::Store, &[memory, index, value]);
                return Ok(());
            }
            (Form::Load(count), _) if sources.len() == count => {
                let element = self.iloc_element(&sources);
                self.draft.compute(self.draft.head(Op::Load), &element)
            }
            (Form::Plain(Op::Copy), &[value]) => value,
            (Form::Plain(Op::Div), &[a, b]) | (Form::Reversed(Op::Div), &[b, a]) => self.whole_quotient(a, b),
            (Form::Plain(op), &[a, b]) | (Form::Reversed(op), &[b, a]) if op.is_infix() => {
                self.draft.compute(self.draft.head(self.allowed(op, opcode)?), &[a, b])
            }
            _ => return wrong_operands(),
        };
        let dest = self.variable_in(self.lexer.token.span)?;
        self.lexer.advance();
        self.assign(dest, value);
        Ok(())
    }
}
