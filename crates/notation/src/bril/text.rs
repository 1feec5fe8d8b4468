//! Bril's text form.

use std::fmt::Write;

use dagopt_core::{Diagnostic, Message, Span};

use super::{Definition, Instruction, Literal, Type};
use crate::say;

const ESCAPES: [(char, char); 8] =
    [('0', '\0'), ('a', '\x07'), ('b', '\x08'), ('t', '\t'), ('n', '\n'), ('v', '\x0b'), ('f', '\x0c'), ('r', '\r')];

struct Reader<'a> {
    text: &'a str,
    /// The current token; empty at the end.
    token: &'a str,
    start: usize,
    previous_end: usize,
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || "_%.".contains(c)
}

fn is_identifier(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || "_%".contains(c))
}

impl<'a> Reader<'a> {
    fn advance(&mut self) -> &'a str {
        self.previous_end = self.start + self.token.len();
        let mut rest =
            self.text[self.previous_end..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        while rest.starts_with('#') {
            rest = rest.trim_start_matches(|c| c != '\n' && c != '\r').trim_start();
        }
        let mut chars = rest.char_indices();
        let end = match chars.next() {
            Some((_, '\'')) => chars.skip(1).take(2).find(|&(_, c)| c == '\'').map(|(at, _)| at + 1).or(Some(1)),
            Some((_, first)) if is_word_char(first) || "@+-".contains(first) => {
                let is_number =
                    first.is_ascii_digit() || "+-.".contains(first) && !rest[1..].starts_with(char::is_alphabetic);
                let is_exponent_sign = |at: usize, c| is_number && "+-".contains(c) && rest[..at].ends_with(['e', 'E']);
                chars.find(|&(at, c)| !is_word_char(c) && !is_exponent_sign(at, c)).map(|(at, _)| at)
            }
            first => first.map(|(_, c)| c.len_utf8()),
        };
        self.start = self.text.len() - rest.len();
        std::mem::replace(&mut self.token, &rest[..end.unwrap_or(rest.len())])
    }

    fn expected(&self, what: Message) -> Diagnostic {
        let found = if self.token.is_empty() { say::text_ends() } else { say::found(self.token) };
        Diagnostic::at(Span::new(self.start, self.start + self.token.len()), say::expected(what, found))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.token == token && !self.advance().is_empty()
    }

    fn expect(&mut self, token: &str) -> Result<(), Diagnostic> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(say::code(token))) }
    }

    fn identifier(&mut self, what: Message) -> Result<String, Diagnostic> {
        if is_identifier(self.token) { Ok(self.advance().to_owned()) } else { Err(self.expected(what)) }
    }

    fn ty(&mut self) -> Result<Type, Diagnostic> {
        let mut pointers = 0;
        while self.eat("ptr") {
            self.expect("<")?;
            pointers += 1;
        }
        let base = self.identifier(say::a_type())?;
        (0..pointers).try_for_each(|_| self.expect(">"))?;
        Ok(Type { base, pointers })
    }

    fn literal(&mut self) -> Result<Literal, Diagnostic> {
        let chars: Vec<char> = self.token.chars().take(5).collect();
        let literal = match chars[..] {
            ['\'', c, '\''] => Some(Literal::Char(c)),
            ['\'', '\\', escape, '\''] => {
                ESCAPES.iter().find(|pair| pair.0 == escape).map(|pair| Literal::Char(pair.1))
            }
            _ => self.token.parse().map(Literal::Bool).ok().or(self
                .token
                .parse::<f64>()
                .ok()
                .map(|_| Literal::Number(self.token.into()))),
        };
        let literal = literal.ok_or_else(|| self.expected(say::a_literal()))?;
        self.advance();
        Ok(literal)
    }

    fn instruction(&mut self) -> Result<Instruction, Diagnostic> {
        let (start, mut instruction) = (self.start, Instruction::default());
        if let Some(label) = self.token.strip_prefix('.').filter(|label| !label.is_empty()) {
            instruction.labels.push(label.to_owned());
            self.advance();
            self.expect(":")?;
            return Ok(Instruction { span: Span::new(start, self.previous_end), ..instruction });
        }
        instruction.op = self.identifier(say::instruction_or_label())?;
        if self.token == ":" || self.token == "=" {
            let ty = if self.eat(":") { Some(self.ty()?) } else { None };
            self.expect("=")?;
            instruction.dest =
                Some((std::mem::replace(&mut instruction.op, self.identifier(say::an_operation())?), ty));
        }
        if instruction.op == "const" {
            instruction.value = Some(self.literal()?);
        }
        while !self.eat(";") {
            let (list, name) = match self.token.split_at_checked(1) {
                Some(("@", name)) if !name.is_empty() => (&mut instruction.funcs, name),
                Some((".", name)) if !name.is_empty() => (&mut instruction.labels, name),
                _ if is_identifier(self.token) => (&mut instruction.args, self.token),
                _ => return Err(self.expected(say::variable_or_end())),
            };
            list.push(name.to_owned());
            self.advance();
        }
        Ok(Instruction { span: Span::new(start, self.previous_end), ..instruction })
    }

    fn definition(&mut self) -> Result<Definition, Diagnostic> {
        let name = self.token.strip_prefix('@').ok_or_else(|| self.expected(say::a_function()))?;
        let span = Span::new(self.start, self.start + self.token.len());
        let mut definition = Definition { name: name.to_owned(), span, ..Definition::default() };
        self.advance();
        if self.eat("(") {
            while !self.eat(")") {
                if !definition.parameters.is_empty() {
                    self.expect(",")?;
                }
                let name = self.identifier(say::a_parameter())?;
                self.expect(":")?;
                definition.parameters.push((name, self.ty()?));
            }
        }
        if self.eat(":") {
            definition.returns = Some(self.ty()?);
        }
        self.expect("{")?;
        while !self.eat("}") {
            definition.body.push(self.instruction()?);
        }
        Ok(definition)
    }
}

pub(super) fn read(text: &str) -> Result<Vec<Definition>, Diagnostic> {
    let mut reader = Reader { text, token: "", start: 0, previous_end: 0 };
    reader.advance();
    std::iter::from_fn(|| (!reader.token.is_empty()).then(|| reader.definition())).collect()
}

fn annotation(ty: Option<&Type>) -> String {
    ty.map_or(String::new(), |ty| format!(": {}{}{}", "ptr<".repeat(ty.pointers), ty.base, ">".repeat(ty.pointers)))
}

pub(super) fn write(definitions: &[Definition]) -> String {
    let mut out = String::new();
    for definition in definitions {
        let parameters: Vec<String> =
            definition.parameters.iter().map(|(name, ty)| name.clone() + &annotation(Some(ty))).collect();
        let parameters = if parameters.is_empty() { String::new() } else { format!("({})", parameters.join(", ")) };
        let _ = writeln!(out, "@{}{parameters}{} {{", definition.name, annotation(definition.returns.as_ref()));
        for instruction in &definition.body {
            if instruction.op.is_empty() {
                let _ = writeln!(out, ".{}:", instruction.labels[0]);
                continue;
            }
            out.push_str("  ");
            if let Some((dest, ty)) = &instruction.dest {
                let _ = write!(out, "{dest}{} = ", annotation(ty.as_ref()));
            }
            out.push_str(&instruction.op);
            for (sigil, names) in [(" @", &instruction.funcs), (" ", &instruction.args), (" .", &instruction.labels)] {
                names.iter().for_each(|name| out.extend([sigil, name]));
            }
            let _ = match &instruction.value {
                Some(Literal::Bool(value)) => writeln!(out, " {value};"),
                Some(Literal::Number(value)) => writeln!(out, " {value};"),
                Some(Literal::Char(c)) => match ESCAPES.iter().find(|pair| pair.1 == *c) {
                    Some((escape, _)) => writeln!(out, " '\\{escape}';"),
                    None => writeln!(out, " '{c}';"),
                },
                None => writeln!(out, ";"),
            };
        }
        out.push_str("}\n");
    }
    out
}
