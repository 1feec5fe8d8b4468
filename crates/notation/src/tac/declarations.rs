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
        let needs_sign = operators().any(|op| heeds_sign(op) || !is_int && matches!(op, Op::Sub | Op::Neg | Op::Xor));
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
        while at.kind() != Kind::End {
            let next = at.ahead();
            // In `x * 1/2`, the product comes first.
            let is_dividend =
                !matches!(before, Kind::Operator(Op::Mul | Op::Div)) && next.kind() == Kind::Operator(Op::Div);
            if divides && is_dividend && is_whole(at) && is_whole(next.ahead()) {
                self.doubts.add(Doubt::IntegerQuotient, Span { end: next.ahead().token.span.end, ..at.token.span });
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
