//! Finds where C would compute something else, in text that has its declarations. `tac` itself ignores their types.

use dagopt_core::{Math, Op, Operand, Relation, Span, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::foreign::Doubt;
use super::lex::{Kind, Lexer};
use super::parse::{Parser, is_type_word};

/// What the declarations of a text say.
#[derive(Default)]
struct Declared {
    /// Each integer variable, and the place of its type.
    integers: FxHashMap<Var, Span>,
    floats: FxHashSet<Var>,
    first_integer_type: Option<Span>,
    first_unsigned_type: Option<Span>,
}

#[derive(Clone, Copy)]
enum Type {
    Integer(Span),
    Float,
}

/// A sum that is being read, and how much of it consists of integer literals alone.
struct Sum {
    is_whole: bool,
    is_term_whole: bool,
    term_start: Option<u32>,
    is_dividing: bool,
}

impl Sum {
    const NEW: Sum = Sum { is_whole: true, is_term_whole: true, term_start: None, is_dividing: false };

    /// Returns the term so far if C would divide integers in it, as in `3*1/2` but not in `x*1/2`.
    fn take_factor(&mut self, is_whole: bool, span: Span) -> Option<Span> {
        self.is_whole &= is_whole;
        self.is_term_whole &= is_whole;
        let start = *self.term_start.get_or_insert(span.start);
        if std::mem::take(&mut self.is_dividing) && self.is_term_whole { Some(Span { start, ..span }) } else { None }
    }
}

fn is_whole(at: Lexer) -> bool {
    at.kind() == Kind::Number && at.word().bytes().all(|byte| byte.is_ascii_digit())
}

/// Below 8, a leading zero changes no value.
fn is_octal(at: Lexer) -> bool {
    let digits = at.word().trim_start_matches('0');
    is_whole(at) && at.word().starts_with('0') && digits.len() > 1
}

/// Whether an operator gives other bits for an unsigned operand than for a signed one.
fn heeds_sign(op: Op) -> bool {
    match op {
        Op::Compare(relation) | Op::If(Some(relation)) | Op::IfFalse(Some(relation)) => {
            !matches!(relation, Relation::Eq | Relation::Ne)
        }
        _ => matches!(op, Op::Div | Op::Rem | Op::Shr | Op::Math(_)),
    }
}

impl Parser<'_> {
    pub(super) fn doubt_declarations(&mut self) {
        let (declared, is_int) = (self.declared(), self.draft.ty.is_int());
        let operators = || self.draft.function.code.iter().map(|instr| instr.head.op);
        let divides = !is_int && operators().any(|op| op == Op::Div);
        // Among real numbers, nothing wraps around below zero either.
        let is_negative = !is_int && self.draft.function.constants.values().any(|value| value.to_f64() < 0.0);
        let needs_sign =
            is_negative || operators().any(|op| heeds_sign(op) || !is_int && matches!(op, Op::Sub | Op::Neg | Op::Xor));
        if divides && let Some(span) = declared.first_integer_type {
            self.doubts.add(Doubt::IntegerVariable, span);
        } else if needs_sign && let Some(span) = declared.first_unsigned_type {
            self.doubts.add(Doubt::Unsigned, span);
        } else if !is_int && let Some(span) = self.truncation(declared) {
            self.doubts.add(Doubt::Truncation, span);
        }
        self.doubt_literals(divides);
    }

    fn doubt_literals(&mut self, divides: bool) {
        let (mut at, mut before) = (Lexer::new(self.text, 0), Kind::Newline);
        let (mut sum, mut outer_sums) = (Sum::NEW, Vec::new());
        while at.kind() != Kind::End {
            let next = at.ahead();

            let mut quotient = None;
            match at.kind() {
                Kind::Name | Kind::Path | Kind::Number => quotient = sum.take_factor(is_whole(at), at.token.span),
                Kind::Open | Kind::OpenSquare => outer_sums.push(std::mem::replace(&mut sum, Sum::NEW)),
                Kind::Close | Kind::CloseSquare => {
                    let inner = std::mem::replace(&mut sum, outer_sums.pop().unwrap_or(Sum::NEW));
                    quotient = sum.take_factor(inner.is_whole, at.token.span);
                }
                Kind::Operator(Op::Div) => sum.is_dividing = true,
                Kind::Operator(Op::Mul | Op::Rem) => {}
                Kind::Operator(Op::Add | Op::Sub) if !before.ends_value() => {}
                _ => sum = Sum { is_whole: sum.is_whole, ..Sum::NEW },
            }
            if divides && let Some(span) = quotient {
                self.doubts.add(Doubt::IntegerQuotient, span);
            }
            // A number that begins a line is that of its statement.
            if is_octal(at) && before != Kind::Newline {
                self.doubts.add(Doubt::Octal, at.token.span);
            }
            (before, at) = (at.kind(), next);
        }
    }

    fn declared(&self) -> Declared {
        let (mut declared, mut at) = (Declared::default(), Lexer::new(self.text, 0));
        let (mut ty, mut wants_name, mut open_brackets) = (None, false, 0usize);
        while at.kind() != Kind::End {
            let (word, span, next) = (at.word(), at.token.span, at.ahead());
            match at.kind() {
                Kind::Name if next.kind() == Kind::Name && is_type_word(at) => {
                    let is_integer = matches!(word, "int" | "long" | "unsigned" | "signed") || word.ends_with("_t");
                    if is_integer && next.word() != "double" {
                        ty = Some(Type::Integer(span));
                        declared.first_integer_type.get_or_insert(span);
                    } else if matches!(word, "double" | "float") {
                        ty = Some(Type::Float);
                    }
                    if word.starts_with('u') {
                        declared.first_unsigned_type.get_or_insert(span);
                    }
                    wants_name = true;
                }
                Kind::Name if wants_name => {
                    match (ty, self.draft.frame.names.find(word).map(Var)) {
                        (Some(Type::Integer(span)), Some(var)) => _ = declared.integers.insert(var, span),
                        (Some(Type::Float), Some(var)) => _ = declared.floats.insert(var),
                        _ => {}
                    }
                    wants_name = false;
                }
                Kind::Open | Kind::OpenSquare => open_brackets += 1,
                Kind::Close | Kind::CloseSquare => open_brackets = open_brackets.saturating_sub(1),
                Kind::Comma if open_brackets == 0 => wants_name = true,
                Kind::Semicolon | Kind::Newline if open_brackets == 0 && !wants_name => ty = None,
                _ => {}
            }
            at = next;
        }
        declared
    }

    /// The type of the first integer variable that is given a value which may have a fraction.
    fn truncation(&self, declared: Declared) -> Option<Span> {
        let (function, mut fractional) = (&self.draft.function, declared.floats);
        for instr in &function.code {
            let has_fraction = |&operand: &Operand| match operand.var() {
                Some(var) => fractional.contains(&var),
                None => function.value(operand).is_some_and(|value| value.to_f64().fract() != 0.0),
            };
            let operands = function.operands(instr);
            let is_fractional = match instr.head.op {
                Op::Compare(_) | Op::Math(Math::Floor | Math::Ceil | Math::Sign) => false,
                op @ Op::Math(function) if function != Math::Abs && op.extreme().is_none() => true,
                Op::Pow if function.value(operands[1]).is_some_and(|exponent| exponent.to_f64() < 0.0) => true,
                Op::Select => operands[1..].iter().any(has_fraction),
                _ => operands.iter().any(has_fraction),
            };
            let receiver = if instr.head.op == Op::Store { operands[0].var() } else { instr.dest.some() };
            if is_fractional && let Some(var) = receiver {
                if let Some(&span) = declared.integers.get(&var) {
                    return Some(span);
                }
                fractional.insert(var);
            }
        }
        None
    }
}
