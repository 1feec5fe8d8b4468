//! The statements of Fortran that run.

use super::declarations::Scope;
use super::read::Reader;
use super::sentence::{Sentence, Word, bracketed, names, span_of, split, text_at};
use crate::deeper;
use crate::expression::{Node, lex};
use crate::library::is_listed;
use crate::read::NESTING;
use crate::syntax::{Arm, Block, Count, Kind, Loop, Obstacle, Reach, Statement};
use crate::types::Shape;

/// These can reach only the variables that they name, and those that others see.
const ACTIONS: &str = "call print write read goto stop errorstop return continue exit cycle allocate deallocate nullify \
    open close inquire rewind backspace endfile flush pause format if do where forall";
/// These are not looked into. Each has the keyword that ends it.
const CONSTRUCTS: [[&str; 2]; 8] = [
    ["selectcase", "endselect"],
    ["selecttype", "endselect"],
    ["selectrank", "endselect"],
    ["block", "endblock"],
    ["associate", "endassociate"],
    ["critical", "endcritical"],
    ["where", "endwhere"],
    ["forall", "endforall"],
];
const UNREAD: Kind = Kind::Opaque(Reach::Assign);

pub(super) fn is_executable(sentence: &Sentence) -> bool {
    is_listed(ACTIONS, &sentence.keyword) || end_of(sentence).is_some()
}

/// The keyword that ends the construct which a statement begins.
fn end_of(sentence: &Sentence) -> Option<&'static str> {
    let [_, end] = CONSTRUCTS.iter().find(|construct| construct[0] == sentence.keyword)?;
    let is_one_line = bracketed(sentence.rest()).is_some_and(|(_, rest)| !rest.is_empty());
    if is_one_line { None } else { Some(end) }
}

impl Reader<'_> {
    /// The statements before one with a keyword of `ends`, or before the end of the unit.
    pub fn block(&mut self, scope: &mut Scope, ends: &[&str]) -> Block {
        let mut statements = Vec::new();
        // The labels at which loops end. A jump may go there, so their bodies are no blocks.
        let mut loop_ends: Vec<String> = Vec::new();
        while let Some(next) = self.pending.last()
            && !self.is_at_end()
        {
            let ends_loop = next.label.as_ref().is_some_and(|label| loop_ends.contains(&label.text));
            if ends.contains(&self.keyword()) && !ends_loop {
                break;
            }
            let Some(sentence) = self.next() else { break };
            let end_label =
                sentence.rest().first().filter(|word| sentence.keyword == "do" && word.kind == lex::Kind::Number);
            let kind = if end_label.is_some() || ends_loop && sentence.keyword == "enddo" {
                UNREAD
            } else {
                self.statement(&sentence, scope)
            };
            let span = sentence.span.start..self.end;
            match &sentence.label {
                Some(label) => {
                    statements.extend([Statement::new(Kind::Label, label.span.clone()), Statement::new(UNREAD, span)])
                }
                None => statements.push(Statement::new(kind, span)),
            }
            if let Some(label) = end_label {
                loop_ends.push(label.text.clone());
                statements.push(Statement::new(Kind::Label, label.span.clone()));
            }
        }
        Block { statements, bare_after: None }
    }

    fn statement(&mut self, sentence: &Sentence, scope: &mut Scope) -> Kind {
        self.depth += 1;
        let kind = deeper(|| match sentence.keyword.as_str() {
            _ if self.depth > NESTING => None,
            "=" => Some(self.assignment(sentence, scope)),
            "return" if sentence.rest().is_empty() => Some(Kind::Return(None)),
            "continue" => Some(Kind::Idle),
            "if" => self.branch(sentence, scope),
            "do" => self.repetition(sentence, scope),
            _ if let Some(end) = end_of(sentence) => self.skip_construct(end),
            keyword if is_listed(ACTIONS, keyword) => Some(UNREAD),
            _ => None,
        });
        self.depth -= 1;
        kind.unwrap_or_else(|| {
            self.refuse(sentence, scope);
            UNREAD
        })
    }

    fn assignment(&mut self, sentence: &Sentence, scope: &mut Scope) -> Kind {
        let Some(id) = self.unit.parse(sentence.span.clone()) else { return UNREAD };
        let (all, name) = (&self.unit.expressions, &sentence.words[0].text);
        let variable =
            scope.index.get(name).map(|&var| &scope.function.variables[var]).or(scope.function.outer.get(name));
        // `f(x) = a*x` may define a function, which reads `a` whenever it is called.
        if let Node::Assign(_, target, _) = all[id]
            && let Node::Call(callee, arguments) = &all[target]
            && all.name(*callee).is_some()
            && arguments.iter().all(|&argument| all.name(argument).is_some())
            && variable.is_none_or(|variable| variable.ty.shape == Shape::Scalar)
            && !self.unit.options.real.contains(name)
            && !(self.unit.is_pasted && scope.implicit.is_empty() && variable.is_none())
        {
            self.unit.defined.insert(name.clone());
            scope.shared.extend(names(&sentence.words).map(String::from));
            return UNREAD;
        }
        Kind::Expression(id)
    }

    fn condition(&mut self, words: &[Word]) -> Option<Statement> {
        Some(self.unit.expression_statement(span_of(words)?, Reach::Assign))
    }

    fn branch(&mut self, sentence: &Sentence, scope: &mut Scope) -> Option<Kind> {
        let (test, rest) = bracketed(sentence.rest())?;
        let mut condition = Some(self.condition(test)?);
        if rest.len() != 1 || rest[0].text != "then" {
            // `if (x) 10, 20, 30` jumps.
            if rest.first()?.kind == lex::Kind::Number {
                return Some(UNREAD);
            }
            let inner = Sentence::new(rest.to_vec())?;
            let statement = Statement::new(self.statement(&inner, scope), inner.span);
            let head_end = sentence.words[sentence.words.len() - rest.len() - 1].span.end;
            return Some(Kind::If(vec![Arm {
                condition,
                body: Block::bare(vec![statement], head_end),
                results_over: None,
            }]));
        }
        let mut arms = Vec::new();
        loop {
            arms.push(Arm { condition, body: self.block(scope, &["elseif", "else", "endif"]), results_over: None });
            if self.is_at_end() {
                return None;
            }
            let clause = self.next()?;
            if let Some(label) = &clause.label {
                self.unit.hinder(&mut scope.function, Obstacle::Rigid, &label.span);
            }
            condition = match clause.keyword.as_str() {
                "endif" => return Some(Kind::If(arms)),
                "elseif" => Some(self.condition(bracketed(clause.rest())?.0)?),
                _ => None,
            };
        }
    }

    fn repetition(&mut self, sentence: &Sentence, scope: &mut Scope) -> Option<Kind> {
        let (rest, body) = (sentence.rest(), self.block(scope, &["enddo"]));
        if self.is_at_end() {
            return None;
        }
        self.next();
        // The counters of `do concurrent` are variables of its own.
        if names(rest).next() == Some("concurrent") {
            return Some(UNREAD);
        }
        let head = vec![Statement::new(UNREAD, sentence.span.clone())];
        Some(Kind::Loop(Box::new(Loop { head, count: self.count(rest), body })))
    }

    /// `i = first, limit, step`
    fn count(&mut self, words: &[Word]) -> Option<Count> {
        if text_at(words, 1) != "=" {
            return None;
        }
        let bounds = split(&words[2..], ",").into_iter().map(|bound| self.unit.parse(span_of(bound)?));
        let bounds: Vec<_> = bounds.collect::<Option<_>>()?;
        let (first, limit, step) = (bounds.first().copied(), *bounds.get(1)?, bounds.get(2).copied());
        Some(Count { name: words[0].text.clone(), own: None, first, limit, includes_limit: true, step })
    }

    fn skip_construct(&mut self, end: &str) -> Option<Kind> {
        let (mut depth, mut reach) = (1, Reach::Assign);
        while depth > 0 {
            let next = self.pending.last()?;
            if next.ends_unit() {
                return None;
            } else if end_of(next) == Some(end) {
                depth += 1;
            } else if next.keyword == end {
                depth -= 1;
            } else if next.keyword == "include" {
                reach = Reach::Anything;
            }
            self.next();
        }
        Some(Kind::Opaque(reach))
    }
}
