//! The program units of Fortran.

use std::rc::Rc;

use dagopt::Error;
use rustc_hash::FxHashSet;

use super::declarations::{Scope, real_type};
use super::sentence::{Sentence, bracketed, names, sentences, split, text_at};
use crate::deeper;
use crate::expression::Node;
use crate::library::is_listed;
use crate::read::NESTING;
use crate::syntax::{Function, Kind, Obstacle, Statement, Storage, Unit, agree};
use crate::text::{Span, words};
use crate::types::Base;

/// These may stand before `function`, beside its type.
const PREFIXES: &str = "pure impure elemental recursive module";

pub(super) struct Reader<'a> {
    pub unit: &'a mut Unit,
    /// The statements that have not been read, the next one last.
    pub pending: Vec<Sentence>,
    /// Where the last statement that was read ends.
    pub end: usize,
    pub depth: usize,
}

pub(super) fn read(unit: &mut Unit) -> Result<(), Error> {
    for line in unit.text.file.lines().filter(|line| line.trim_start().starts_with('#')) {
        let mut parts = words(line);
        match parts.next() {
            Some("define") => unit.macros.extend(parts.next().map(str::to_ascii_lowercase)),
            Some("include") => unit.has_hidden_macros = true,
            _ => {}
        }
    }
    let mut pending = sentences(unit);
    let is_script = !pending.iter().any(|sentence| sentence.ends_unit() || sentence.header().is_some());
    pending.reverse();
    let mut file = Scope::default();
    if !is_script {
        let real = Base::Real(real_type(unit, &file.function, ""));
        let base = |letter| if ('i'..='n').contains(&letter) { Base::int() } else { real.clone() };
        file.implicit = ('a'..='z').map(|letter| (letter, base(letter))).collect();
    }
    let mut reader = Reader { unit, pending, end: 0, depth: 0 };
    while !reader.pending.is_empty() {
        reader.program_unit(&file);
    }
    if is_script {
        unit.script = unit.functions.pop().unwrap_or_default();
    }
    Ok(())
}

impl Reader<'_> {
    pub fn keyword(&self) -> &str {
        self.pending.last().map_or("", |next| &next.keyword)
    }

    pub fn next(&mut self) -> Option<Sentence> {
        self.pending.pop().inspect(|sentence| self.end = sentence.span.end)
    }

    /// Whether the statements of the unit in hand have ended.
    pub fn is_at_end(&self) -> bool {
        self.pending.last().is_none_or(|next| next.ends_unit() || next.keyword == "contains" || next.header().is_some())
    }

    /// Reads at least one statement. `host` has what the unit sees of those around it.
    fn program_unit(&mut self, host: &Scope) {
        let Some(first) = self.pending.last().cloned() else { return };
        let function =
            Function { outer: host.function.outer.clone(), is_open: host.function.is_open, ..Function::default() };
        let (implicit, has_unknown_names) = (host.implicit.clone(), host.has_unknown_names);
        let mut scope = Scope { function, implicit, has_unknown_names, ..Scope::default() };
        let kind = first.header().map_or("", |at| text_at(&first.words, at));
        scope.function.declares_first = true;
        scope.function.preamble_end = first.span.end;
        match first.header() {
            Some(at) => self.header(&first, at, &mut scope),
            None => self.unit.hinder(&mut scope.function, Obstacle::Rigid, &first.words[0].span),
        }
        self.specification_part(&mut scope);
        if kind == "function" {
            self.result_type(&first, &mut scope);
        }
        let specification = first.span.start..self.pending.last().map_or(self.end, |next| next.span.start);
        let body = self.block(&mut scope, &[]);
        scope.function.body.statements.extend(body.statements);
        self.declare_implicitly(&mut scope);
        if self.keyword() == "contains" {
            self.contained(&mut scope, &specification);
        }
        if self.pending.last().is_some_and(Sentence::ends_unit) {
            self.next();
        } else if !kind.is_empty() {
            self.unit.hinder(&mut scope.function, Obstacle::Fault, &first.span);
        }
        scope.function.span = first.span.start..self.end;
        for result in scope.function.variables.iter().filter(|variable| variable.storage == Storage::Result) {
            // The name of a kind that is not known may mean another one where the function is called.
            let is_known = result.ty.base.number().is_some_and(|ty| !ty.meaning.starts_with("kind ")) || self.depth > 0;
            agree(
                &mut self.unit.returns,
                &scope.function.name,
                if is_known { result.ty.clone() } else { Base::Other.into() },
            );
        }
        for var in scope.shared.iter().filter_map(|name| scope.index.get(name)) {
            let variable = &mut scope.function.variables[*var];
            if variable.storage != Storage::Alias {
                variable.storage = Storage::Static;
            }
        }
        if !is_listed("module submodule blockdata", kind) {
            self.unit.functions.push(scope.function);
        }
    }

    fn header(&mut self, header: &Sentence, at: usize, scope: &mut Scope) {
        self.next();
        let name = text_at(&header.words, at + 1);
        scope.function.name = name.into();
        self.unit.defined.insert(name.into());
        if name == "procedure" || header.keyword == "submodule" {
            // Its declarations stand in another unit.
            self.unit.hinder(&mut scope.function, Obstacle::Hidden, &header.span);
        }
        let (list, rest) = bracketed(header.words.get(at + 2..).unwrap_or_default()).unwrap_or_default();
        for name in names(list) {
            let var = scope.variable(name);
            scope.function.variables[var].storage = Storage::Parameter;
            scope.function.parameters.push(var);
        }
        if text_at(&header.words, at) == "function" {
            let result = rest.iter().position(|word| word.text == "result").map(|at| text_at(rest, at + 2));
            let var = scope.variable(result.unwrap_or(name));
            scope.function.variables[var].storage = Storage::Result;
        }
    }

    /// The type before `function` may have a kind that only the specification part gives.
    fn result_type(&mut self, header: &Sentence, scope: &mut Scope) {
        let before = header.words.iter().take_while(|word| word.text != "function");
        let words: Vec<_> = before.filter(|word| !is_listed(PREFIXES, &word.text)).cloned().collect();
        if words.is_empty() {
            return;
        }
        let base =
            scope.base(self.unit, &words).filter(|(_, rest)| rest.is_empty()).map_or(Base::Other, |(base, _)| base);
        let results = scope.function.variables.iter_mut().filter(|variable| variable.storage == Storage::Result);
        results.for_each(|result| result.ty.base = base.clone());
    }

    fn specification_part(&mut self, scope: &mut Scope) {
        while !self.is_at_end()
            && let Some(sentence) = self.pending.last().cloned()
        {
            let is_definition = sentence.keyword == "type" && text_at(sentence.rest(), 0) != "(";
            let kind = if is_definition {
                self.record(&sentence, scope)
            } else if sentence.keyword.ends_with("interface") {
                self.interface(scope)
            } else if let Some(kind) = scope.specification(self.unit, &sentence) {
                self.next();
                kind
            } else if sentence.keyword == "=" || super::statements::is_executable(&sentence) {
                return;
            } else {
                self.refuse(&sentence, scope);
                self.next();
                continue;
            };
            scope.function.preamble_end = self.end;
            scope.function.body.statements.push(Statement::new(kind, sentence.span.start..self.end));
        }
    }

    /// A statement that is not known may give any name another meaning.
    pub fn refuse(&self, sentence: &Sentence, scope: &mut Scope) {
        let is_valid =
            is_listed("include equivalence entry namelist save enum enumerator endenum data bind", &sentence.keyword);
        self.unit.hinder(
            &mut scope.function,
            if is_valid { Obstacle::Hidden } else { Obstacle::Fault },
            &sentence.span,
        );
    }

    /// The definition of a derived type.
    fn record(&mut self, header: &Sentence, scope: &Scope) -> Kind {
        self.next();
        let name = split(header.rest(), "::").last().map_or("", |rest| text_at(rest, 0)).to_owned();
        let mut fields = Scope { function: visible(scope), ..Scope::default() };
        while !self.pending.last().is_none_or(Sentence::ends_unit)
            && let Some(sentence) = self.next()
            && sentence.keyword != "endtype"
        {
            fields.specification(self.unit, &sentence);
        }
        let is_sure = self.unit.text.obstacles_in(&(header.span.start..self.end)).is_empty();
        for field in fields.function.variables {
            // Another unit may use the name of a kind for another one.
            let has_known_kind = field.ty.base.number().is_none_or(|ty| !ty.meaning.starts_with("kind "));
            self.unit.add_field(
                &name,
                &field.name,
                if is_sure && has_known_kind { field.ty } else { Base::Other.into() },
            );
        }
        Kind::Specification
    }

    /// An interface block only makes names those of procedures.
    fn interface(&mut self, scope: &mut Scope) -> Kind {
        let mut depth = 0;
        while let Some(sentence) = self.next() {
            let at = if sentence.keyword == "interface" { Some(0) } else { sentence.header() };
            if let Some(name) = at.and_then(|at| sentence.words.get(at + 1)) {
                self.unit.defined.insert(name.text.clone());
                scope
                    .index
                    .get(&name.text)
                    .into_iter()
                    .for_each(|&var| scope.function.variables[var].ty.base = Base::Other);
            }
            if sentence.keyword.ends_with("interface") {
                depth += if sentence.keyword == "endinterface" { -1 } else { 1 };
            }
            if depth <= 0 {
                break;
            }
        }
        Kind::Specification
    }

    /// Gives undeclared names the types of their first letters.
    fn declare_implicitly(&mut self, scope: &mut Scope) {
        let all = &self.unit.expressions;
        let mut used = Vec::new();
        scope.function.body.each(&mut |statement| match &statement.kind {
            Kind::Expression(id) => {
                let callees: FxHashSet<_> = all
                    .parts(*id)
                    .filter_map(|part| if let Node::Call(callee, _) = all[part] { Some(callee) } else { None })
                    .collect();
                let names = all.parts(*id).filter(|part| !callees.contains(part)).filter_map(|part| all.name(part));
                used.extend(
                    names
                        .filter(|name| name.starts_with(char::is_alphabetic) && !self.unit.macros.contains(*name))
                        .map(String::from),
                );
            }
            Kind::Loop(inner) => used.extend(inner.count.as_ref().map(|count| count.name.clone())),
            _ => {}
        });
        if !scope.has_unknown_names && !self.unit.has_hidden_macros && !scope.implicit.is_empty() {
            for name in used {
                if !scope.function.outer.contains_key(&name) {
                    scope.variable(&name);
                }
            }
        }
        for variable in scope.function.variables.iter_mut().filter(|variable| variable.ty.base == Base::Unknown) {
            let base = variable.name.chars().next().and_then(|letter| scope.implicit.get(&letter));
            variable.ty.base = base.cloned().unwrap_or_default();
        }
    }

    /// Reads the procedures after `contains`, which see the variables of their host.
    fn contained(&mut self, scope: &mut Scope, specification: &Span) {
        self.next();
        let start = self.end;
        let mut host = Scope { function: visible(scope), implicit: scope.implicit.clone(), ..Scope::default() };
        // A procedure may have implicit variables that no assignment shows.
        host.has_unknown_names =
            scope.has_unknown_names || !scope.function.parameters.is_empty() || has_statements(scope);
        let is_unsure = |obstacle: &Obstacle| !matches!(obstacle, Obstacle::Rigid(_));
        if scope.function.obstacle.iter().chain(self.unit.text.obstacles_in(specification)).any(is_unsure) {
            (host.function.outer, host.function.is_open, host.has_unknown_names) = (Rc::default(), true, true);
            host.implicit.clear();
        }
        self.unit.defined.extend(scope.function.variables.iter().map(|variable| variable.name.clone()));
        self.depth += 1;
        while self.depth < NESTING && self.pending.last().is_some_and(|next| !next.ends_unit()) {
            deeper(|| self.program_unit(&host));
        }
        self.depth -= 1;
        scope.shared.extend(words(&self.unit.text.code[start..self.end]).map(str::to_ascii_lowercase));
    }
}

fn has_statements(scope: &Scope) -> bool {
    !scope
        .function
        .body
        .statements
        .iter()
        .all(|statement| matches!(statement.kind, Kind::Specification | Kind::Declaration(_)))
}

/// A function with no variables of its own, that sees all that a scope sees.
fn visible(scope: &Scope) -> Function {
    let mut outer = (*scope.function.outer).clone();
    for variable in &scope.function.variables {
        let mut seen = variable.clone();
        if seen.storage != Storage::Alias {
            seen.storage = Storage::Static;
        }
        outer.insert(seen.name.clone(), seen);
    }
    Function { outer: Rc::new(outer), is_open: scope.function.is_open, ..Function::default() }
}
