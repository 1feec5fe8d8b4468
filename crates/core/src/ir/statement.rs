//! An instruction as a statement of three-address code, which is also how those of other notations are shown.

#![deny(clippy::wildcard_enum_match_arm)]

use super::{Instr, Op, Operand, Speller, Var};

/// How three-address code was written, so that it can be written back the same way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub colon_equals: bool,
    /// Whether a quadruple that stores names the array first.
    pub stores_array_first: bool,
    /// Whether operators stood without spaces, as in `A:=T1*T2`.
    pub tight: bool,
    pub quadruples: bool,
}

/// The statements of three-address code.
impl Speller<'_> {
    fn push_list(&mut self, out: &mut String, operands: &[Operand], separator: &str) {
        for (index, &operand) in operands.iter().enumerate() {
            out.push_str(if index == 0 { "" } else { separator });
            self.push_operand(out, operand);
        }
    }

    /// `a[i]` or `m[i][j]`.
    pub fn push_element(&mut self, out: &mut String, operands: &[Operand]) {
        self.push_operand(out, operands[0]);
        out.push('[');
        self.push_list(out, &operands[1..], "][");
        out.push(']');
    }

    #[inline]
    fn push_infix(&mut self, out: &mut String, op: Op, operands: &[Operand], tight: bool) {
        let start = out.len();
        self.push_operand(out, operands[0]);
        if op == Op::Pow && out[start..].starts_with('-') {
            out.insert(start, '(');
            out.push(')');
        }
        // Without spaces, `a<-1` would be an assignment and `a--1` hard to read.
        let is_negative = |operand| self.function.value(operand).is_some_and(|value| value.to_f64().is_sign_negative());
        let spaced = !tight || op == Op::Xor || is_negative(operands[1]);
        if spaced {
            out.push(' ');
        }
        out.push_str(op.symbol());
        if spaced {
            out.push(' ');
        }
        self.push_operand(out, operands[1]);
    }

    /// Appends one statement, with no line break.
    pub fn push_statement(&mut self, out: &mut String, instr: &Instr, style: Style) {
        use Op::*;
        let function = self.function;
        let (op, operands) = (instr.head.op, function.operands(instr));
        let symbol = || function.symbol(instr.head.aux);
        let sign = [[" = ", "="], [" := ", ":="]][usize::from(style.colon_equals)][usize::from(style.tight)];
        if instr.dest != Var::NONE && op != Op::Read {
            self.push_name(out, instr.dest);
            out.push_str(sign);
        }
        match op {
            Add | Sub | Mul | Div | Rem | Pow | And | Or | Xor | Shl | Shr | Compare(_) => {
                self.push_infix(out, op, operands, style.tight)
            }
            Copy => self.push_operand(out, operands[0]),
            Neg | LoadPointer => {
                out.push(if op == Neg { '-' } else { '*' });
                self.push_operand(out, operands[0]);
            }
            Select => {
                for (before, &operand) in ["", " ? ", " : "].into_iter().zip(operands) {
                    out.push_str(before);
                    self.push_operand(out, operand);
                }
            }
            Address => {
                out.push('&');
                self.push_name(out, Var(instr.head.aux));
            }
            Load => self.push_element(out, operands),
            Store | StorePointer => {
                let (place, value) = operands.split_at(operands.len() - 1);
                if op == Store {
                    self.push_element(out, place);
                } else {
                    out.push('*');
                    self.push_operand(out, place[0]);
                }
                out.push_str(sign);
                self.push_operand(out, value[0]);
            }
            Property | PureProperty => out.push_str(symbol()),
            CallParams => {
                let count = function.value(operands[0]).and_then(|count| count.to_i64()).unwrap_or(0);
                out.push_str(&format!("call {}, {count}", symbol()));
            }
            Read => {
                out.push_str("read ");
                self.push_name(out, instr.dest);
            }
            Label => out.extend([symbol(), ":"]),
            Goto => out.extend(["goto ", symbol()]),
            If(relation) | IfFalse(relation) => {
                out.extend([op.symbol(), " "]);
                match relation {
                    Some(relation) => self.push_infix(out, Compare(relation), operands, style.tight),
                    None => self.push_operand(out, operands[0]),
                }
                out.extend([" goto ", symbol()]);
            }
            Param | Write | Return | Halt => {
                out.extend([op.symbol(), if operands.is_empty() { "" } else { " " }]);
                self.push_list(out, operands, ", ");
            }
            // Calls, and what only other notations have, which is shown as a call.
            Math(_) | PureCall | Call | Input | Const | UnsignedDiv | UnsignedRem | UnsignedShr | Truncate
            | ZeroExtend | SignExtend | Reinterpret | Offset | Alloc | Free | ToChar | Not | Opaque | OpaqueJump
            | Nop => {
                out.extend([if op.has_symbol() { symbol() } else { op.symbol() }, "("]);
                self.push_list(out, operands, ", ");
                out.push(')');
            }
        }
    }

    pub fn statement(&mut self, instr: &Instr, style: Style) -> String {
        let mut text = String::new();
        self.push_statement(&mut text, instr, style);
        text
    }
}
