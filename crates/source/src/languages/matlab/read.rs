//! The functions and statements of MATLAB and Octave.

use dagopt::{Binary, Error};
use rustc_hash::FxHashMap;

use super::sentence::{Sentence, sentences};
use crate::deeper;
use crate::expression::{Id, Node, Operator, lex};
use crate::header::Origin;
use crate::library::is_listed;
use crate::read::NESTING;
use crate::syntax::{
    Arm, Block, Count, Function, Kind, Loop, Obstacle, Reach, Statement, Storage, Unit, Var, Variable,
};
use crate::text::words;
use crate::types::{Base, Type};

/// These reach variables by their names.
const REFLECTION: &str =
    "eval evalc evalin assignin exist who whos save load clear clearvars keyboard run source input";
/// A statement that is only a name may run a script, which shares the variables of its caller. These do not.
const NO_SCRIPTS: &str = "return break continue print_usage tic toc drawnow figure clc";
const UNREAD: Kind = Kind::Opaque(Reach::Assign);

struct Reader<'a> {
    unit: &'a mut Unit,
    sentences: &'a [Sentence],
    at: usize,
    depth: usize,
    /// Whether each function has an `end`. Only then can one lie within another.
    functions_end: bool,
    /// Whether some have one, but not all, so that one is missing.
    lacks_end: bool,
    function: Function,
    variables: FxHashMap<String, Var>,
}

pub(super) fn read(unit: &mut Unit) -> Result<(), Error> {
    let sentences = sentences(unit);
    let (function, variables) = Default::default();
    let mut reader = Reader {
        unit,
        sentences: &sentences,
        at: 0,
        depth: 0,
        functions_end: false,
        lacks_end: false,
        function,
        variables,
    };
    let opened = sentences.iter().filter(|sentence| sentence.opens() || reader.is_arguments(sentence)).count();
    let spare = sentences.iter().filter(|sentence| sentence.closes()).count().saturating_sub(opened);
    reader.functions_end = spare >= sentences.iter().filter(|sentence| sentence.keyword == "function").count();
    reader.lacks_end = spare > 0 && !reader.functions_end;
    for header in sentences.iter().filter(|sentence| sentence.keyword == "function") {
        let name = reader.signature(header).name;
        reader.unit.defined.insert(name);
    }
    let mut script = Function::default();
    while let Some(next) = sentences.get(reader.at) {
        if next.keyword == "function" {
            reader.function(next);
            continue;
        }
        reader.function = script;
        let statement = reader.statement(next);
        script = std::mem::take(&mut reader.function);
        script.body.statements.push(statement);
    }
    unit.script = script;
    Ok(())
}

struct Signature {
    name: String,
    results: Vec<String>,
    parameters: Vec<String>,
}

impl<'a> Reader<'a> {
    fn text(&self, sentence: &Sentence, at: usize) -> &str {
        sentence.tokens.get(at).map_or("", |token| &self.unit.text.code[token.span.clone()])
    }

    fn next(&self) -> Option<&'a Sentence> {
        self.sentences.get(self.at)
    }

    fn end(&self) -> usize {
        self.sentences[self.at - 1].span.end
    }

    fn is_arguments(&self, sentence: &Sentence) -> bool {
        self.text(sentence, 0) == "arguments"
            && (sentence.tokens.len() == 1 || self.text(sentence, 3) == ")" && sentence.tokens.len() == 4)
    }

    fn signature(&self, header: &Sentence) -> Signature {
        let text = &self.unit.text.code[header.rest()];
        let tokens = self.unit.tokens(header.rest());
        let place = |symbol: &str| tokens.iter().position(|token| &self.unit.text.code[token.span.clone()] == symbol);
        let open = place("(").unwrap_or(tokens.len());
        let start = place("=").filter(|&equals| equals < open).map_or(0, |equals| equals + 1);
        let names = |tokens: &[lex::Token]| -> Vec<String> {
            let names = tokens.iter().filter(|token| token.kind == lex::Kind::Name);
            names.map(|token| text[token.span.start - header.rest().start..][..token.span.len()].to_owned()).collect()
        };
        Signature {
            name: names(&tokens[start..open]).join("."),
            results: names(&tokens[..start]),
            parameters: names(&tokens[open..]),
        }
    }

    fn variable(&mut self, name: &str, storage: Storage) -> Var {
        let function = &mut self.function;
        *self
            .variables
            .entry(name.into())
            .or_insert_with(|| function.add(Variable::new(name, Type::default(), storage)))
    }

    fn function(&mut self, header: &Sentence) {
        let (first, signature) = (self.at, self.signature(header));
        self.at += 1;
        self.function = Function { name: signature.name, ..Function::default() };
        self.variables.clear();
        signature.results.iter().for_each(|name| _ = self.variable(name, Storage::Result));
        for name in &signature.parameters {
            let var = self.variable(name, Storage::Parameter);
            self.function.parameters.push(var);
            if self.unit.origin == Origin::Formulas && name != "varargin" {
                self.function.variables[var].ty = Type::floats();
            }
        }
        let mut statements = Vec::new();
        while let Some(block) = self.next().filter(|next| self.is_arguments(next)) {
            self.arguments();
            statements.push(Statement::new(Kind::Specification, block.span.start..self.end()));
        }
        statements.extend(self.block(&[]).statements);
        while self.functions_end
            && let Some(inner) = self.next().filter(|next| next.keyword == "function")
        {
            // A nested function shares the variables of this one.
            self.unit.hinder(&mut self.function, Obstacle::Hidden, &inner.span);
            self.skip_block();
            self.block(&[]);
        }
        if self.next().is_some_and(|next| next.keyword == "end") {
            self.at += 1;
        } else if self.lacks_end {
            self.unit.hinder(&mut self.function, Obstacle::Fault, &header.span);
        }
        self.function.body.statements = statements;
        self.function.span = header.span.start..self.end();
        let sentences = &self.sentences[first + 1..self.at];
        sentences.iter().for_each(|sentence| self.declare_assigned(sentence));
        sentences.iter().for_each(|sentence| self.look_for_reflection(sentence));
        if header.is_broken {
            self.unit.hinder(&mut self.function, Obstacle::Fault, &header.span);
        }
        self.unit.functions.push(std::mem::take(&mut self.function));
    }

    /// A block such as `arguments; x (1,1) double; end`, which converts what is passed.
    fn arguments(&mut self) {
        self.at += 1;
        while let Some(line) = self.next() {
            self.at += 1;
            if line.closes() {
                break;
            }
            let text: String = (1..line.tokens.len())
                .map(|at| self.text(line, at))
                .take_while(|&word| word != "{" && word != "=")
                .collect();
            if let Some(&var) = self.variables.get(self.text(line, 0)) {
                self.function.variables[var].ty = match text.strip_suffix("double") {
                    Some("(1,1)") => Base::double().into(),
                    Some(size) if !size.starts_with('.') => Type::floats(),
                    _ => Type::default(),
                };
            }
        }
    }

    /// A name is a variable in all its function if any statement may assign it.
    fn declare_assigned(&mut self, sentence: &Sentence) {
        let first = self.text(sentence, 0).to_owned();
        let is_shared = is_listed("global persistent", &first);
        let assigns = |at: &usize| is_listed("= += -= *= /= ^= |= &= .*= ./= .^=", self.text(sentence, *at));
        let end = if is_shared || first == "catch" {
            Some(sentence.tokens.len())
        } else {
            (0..sentence.tokens.len()).rfind(assigns)
        };
        let mut depth = 0;
        for at in usize::from(is_shared || !sentence.keyword.is_empty())..end.unwrap_or(0) {
            let word = self.text(sentence, at).to_owned();
            depth += i32::from(word == "(" || word == "{") - i32::from(word == ")" || word == "}");
            let is_target =
                (depth == 0 || self.text(sentence, at + 1) == "=") && (at == 0 || self.text(sentence, at - 1) != ".");
            if sentence.tokens[at].kind == lex::Kind::Name && is_target {
                let var = self.variable(&word, Storage::Local);
                if is_shared {
                    self.function.variables[var] = Variable::new(&word, Base::Other.into(), Storage::Static);
                }
            }
        }
    }

    fn look_for_reflection(&mut self, sentence: &Sentence) {
        let is_lone =
            sentence.keyword.is_empty() && matches!((sentence.tokens.len(), self.text(sentence, 2)), (1, _) | (3, ")"));
        for (at, token) in sentence.tokens.iter().enumerate().filter(|(_, token)| token.kind == lex::Kind::Name) {
            let name = self.text(sentence, at);
            let may_be_script = is_lone && at == 0 && !is_listed(NO_SCRIPTS, name) && name != "arguments";
            if (may_be_script || is_listed(REFLECTION, name))
                && !self.variables.contains_key(name)
                && !self.unit.defined.contains(name)
            {
                self.unit.hinder(&mut self.function, Obstacle::Hidden, &token.span);
            }
        }
    }

    /// The statements before an `end`, a function, or one of these keywords.
    fn block(&mut self, ends: &[&str]) -> Block {
        let mut statements = Vec::new();
        while let Some(next) = self.next()
            && !is_listed("end function", &next.keyword)
            && !ends.contains(&next.keyword.as_str())
        {
            statements.push(self.statement(next));
        }
        Block { statements, bare_after: None }
    }

    /// Reads the next statement, which begins with this sentence.
    fn statement(&mut self, first: &Sentence) -> Statement {
        self.depth += 1;
        let kind = deeper(|| match first.keyword.as_str() {
            "if" if self.depth < NESTING => self.branch(),
            "for" | "while" if self.depth < NESTING => self.repetition(first),
            _ if first.opens() => self.skip_block(),
            keyword => {
                self.at += 1;
                if !keyword.is_empty() || first.is_broken {
                    None
                } else if self.text(first, 0) == "return" {
                    Some(Kind::Return(None))
                } else {
                    Some(self.unit.parse(first.span.clone()).map_or(UNREAD, Kind::Expression))
                }
            }
        });
        self.depth -= 1;
        if kind.is_none() {
            self.unit.hinder(&mut self.function, Obstacle::Fault, &first.span);
        }
        let span = first.span.start..self.end();
        let prints = !self.unit.text.code[span.clone()].ends_with(';');
        Statement { must_stay: prints, ..Statement::new(kind.unwrap_or(UNREAD), span) }
    }

    /// Goes past the next block without looking into it. `None` if it has no end.
    fn skip_block(&mut self) -> Option<Kind> {
        let (mut depth, is_function) = (0, self.next()?.keyword == "function");
        loop {
            let next = self.next().filter(|next| is_function || next.keyword != "function")?;
            self.at += 1;
            depth += i32::from(next.opens() || next.keyword == "function" || self.is_arguments(next))
                - i32::from(next.closes());
            if depth == 0 {
                return Some(UNREAD);
            }
        }
    }

    fn branch(&mut self) -> Option<Kind> {
        let mut arms = Vec::new();
        loop {
            let head = self.next().filter(|head| head.keyword != "function")?;
            self.at += 1;
            let condition = match head.keyword.as_str() {
                "end" => return Some(Kind::If(arms)),
                "else" => None,
                _ => Some(self.unit.expression_statement(head.rest(), Reach::Assign)),
            };
            let results_over = match &condition {
                Some(Statement { kind: Kind::Expression(test), .. }) => self.results_over(*test),
                _ => None,
            };
            arms.push(Arm { condition, body: self.block(&["elseif", "else"]), results_over });
        }
    }

    fn results_over(&self, test: Id) -> Option<i64> {
        let all = &self.unit.expressions;
        let Node::Binary(Operator::Plain(op @ (Binary::Gt | Binary::Ge)), count, least) = all[all.ungrouped(test)]
        else {
            return None;
        };
        let least: i32 = self.unit.source(least).parse().ok()?;
        if all.name(count) == Some("nargout") { Some(i64::from(least) - i64::from(op == Binary::Ge)) } else { None }
    }

    fn repetition(&mut self, first: &Sentence) -> Option<Kind> {
        self.at += 1;
        let body = self.block(&[]);
        self.next().filter(|end| end.keyword == "end")?;
        self.at += 1;
        let parsed = self.unit.parse(first.rest()).map(|id| self.unit.expressions.ungrouped(id));
        let all = &self.unit.expressions;
        let part = |reach: Reach, id: Id| Statement::new(Kind::Opaque(reach), all.span(id));
        let (head, count) = match parsed.map(|id| (id, &all[id])) {
            Some((_, &Node::Assign(None, counter, values))) if first.keyword == "for" => {
                (vec![part(Reach::Read, values), part(Reach::Assign, counter)], self.count(counter, values))
            }
            Some((id, _)) => (vec![Statement::new(Kind::Expression(id), all.span(id))], None),
            None => (vec![Statement::new(UNREAD, first.span.clone())], None),
        };
        Some(Kind::Loop(Box::new(Loop { head, count, body })))
    }

    /// `for i = a:b`, or `a:step:b`.
    fn count(&self, counter: Id, values: Id) -> Option<Count> {
        let (first, step, limit) = match self.unit.expressions[values] {
            Node::Range(ref parts) if let [first, limit] = parts[..] => (first, None, limit),
            Node::Range(ref parts) if let [first, step, limit] = parts[..] => (first, Some(step), limit),
            _ => return None,
        };
        let name = words(self.unit.source(counter)).next()?.into();
        Some(Count { name, own: None, first: Some(first), limit, includes_limit: true, step })
    }
}
