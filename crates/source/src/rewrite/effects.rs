//! Text that stays as it is: what it reads, what it lets others reach, and what it may do.

use dagopt::Binary;

use super::fragile::Destination;
use super::memory::Location;
use super::reading::Reading;
use crate::expression::lex::is_word;
use crate::expression::{Id, Node, Operator, Unary};
use crate::header::Origin;
use crate::library::is_listed;
use crate::syntax::{Reach, Var};
use crate::text::{Span, words};
use crate::types::{Base, Shape, Type};

/// Into how many pieces blanks and card ends may break a name of fixed form.
const MOST_PIECES: usize = 32;

/// What is done with a part of an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    /// It is a condition.
    Tested,
    /// One of its elements or fields is read.
    Selected,
    /// Only its place in memory matters, as that of a target or of a pointer that is compared.
    Located,
}

/// The names in an expression that is not understood.
#[derive(Default)]
struct Unknown<'a> {
    /// Those that may be macros.
    macros: Vec<&'a str>,
    /// Those whose variables unknown code may change.
    given: Vec<&'a str>,
}

impl<'a> Reading<'a> {
    pub fn touch(&mut self, location: Location) {
        self.memory.touch(location);
        self.formula.forget();
    }

    /// Ends the run of statements that are understood.
    pub fn barrier(&mut self) {
        self.touch(Location::Run);
    }

    /// From now on, code can reach a variable without naming it.
    pub fn expose(&mut self, name: &str) {
        if let Some(var) = self.typing.names.var(name) {
            self.keep_variable(var);
        }
        if !self.facts.exposed.contains(name) {
            self.facts.exposed.insert(name.into());
        }
    }

    fn read(&mut self, name: &str, at: usize) {
        self.flow.read(self.facts.class(name), at);
    }

    /// The names that text may use.
    fn mentioned(&self, span: Span) -> Vec<String> {
        let text = self.unit.key(&self.unit.text.code[span]);
        let mut names: Vec<String> = words(&text).map(String::from).collect();
        if self.unit.rules.lexicon.ignores_blanks {
            // A name that is broken shows as several words with only blanks between them.
            for run in text.split(|c: char| !c.is_whitespace() && !is_word(c)) {
                let pieces: Vec<&str> = run.split_whitespace().collect();
                names.extend((2..=MOST_PIECES).flat_map(|count| pieces.windows(count)).map(<[&str]>::concat));
            }
        }
        names
    }

    /// The variables that text names keep all their assignments.
    pub fn keep_words(&mut self, span: Span, except: Option<Var>) {
        for name in self.mentioned(span.clone()) {
            if let Some(var) = self.typing.names.var(&name).filter(|&var| Some(var) != except) {
                self.keep_variable(var);
                self.read(&name, span.start);
            }
        }
    }

    /// Text that was not parsed.
    pub fn leave_text(&mut self, span: Span, reach: Reach) {
        let (names, semantics) = (self.mentioned(span.clone()), self.typing.semantics);
        self.keep_words(span.clone(), None);
        let variables: Vec<&str> =
            names.iter().map(String::as_str).filter(|name| self.typing.names.variable(name).is_some()).collect();
        self.link_all(&variables);
        for &name in &variables {
            self.read(name, span.start);
            if semantics.has_pointers {
                self.expose(name);
            }
            if reach != Reach::Read && !semantics.is_typed {
                self.typing.evidence.bind(name, Type::default());
            }
        }
        let macros: Vec<&str> =
            names.iter().map(String::as_str).filter(|name| self.typing.names.may_be_macro(name)).collect();
        if reach == Reach::Anything || !macros.is_empty() && !self.are_hygienic(&macros) {
            return self.reach_anything(span.start, true);
        }
        self.call_unknown(&variables);
    }

    /// A macro can read, assign and take the address of any variable in scope. As a statement it can declare others.
    fn reach_anything(&mut self, at: usize, is_statement: bool) {
        for name in self.typing.names.take_new() {
            self.expose(name);
        }
        self.flow.read_all(at);
        if is_statement {
            self.typing.names.doubt();
        }
        self.barrier();
    }

    /// An expression in which nothing changes. With `is_statement`, it is there only for what it does.
    pub fn stay(&mut self, id: Id, is_statement: bool) {
        if let Node::Assign(op, target, value) = self.unit.expressions[id] {
            self.leave(value);
            self.leave(target);
            self.link_assignment(target, value);
            self.run_unknown(id, false);
            return self.bind(op, target, value);
        }
        self.leave(id);
        if self.typing.type_of(id).is_none() {
            self.run_unknown(id, is_statement);
        }
    }

    /// The condition of a branch.
    pub fn test(&mut self, id: Id) {
        self.leave_parts(id, Use::Tested);
        if self.typing.type_of(id).is_none_or(|ty| !self.typing.is_plain(&ty)) {
            self.run_unknown(id, false);
        }
    }

    /// A name whose value goes somewhere unchanged.
    pub fn leave_name(&mut self, name: &str, destination: &Destination, end: usize) {
        self.observe(name);
        self.flow.transfer(self.facts.class(name), destination, end);
        self.expose_if_array(name);
    }

    /// An array that is named without its subscripts is a pointer, which can be kept.
    fn expose_if_array(&mut self, name: &str) {
        let is_array = self.typing.names.variable(name).is_some_and(|variable| variable.ty.shape != Shape::Scalar);
        if self.typing.semantics.has_pointers && is_array {
            self.expose(name);
        }
    }

    /// Notes what an expression reads, where it stays as it is written.
    pub fn leave(&mut self, id: Id) {
        self.leave_parts(id, Use::Read);
    }

    /// The same for the target of an assignment, whose own value it does not read.
    pub fn leave_target(&mut self, target: Id, is_update: bool) {
        let all = &self.unit.expressions;
        match all.name(target) {
            Some(name) if is_update => self.observe(name),
            Some(_) => {}
            None => return self.leave_parts(target, Use::Located),
        }
        // A pointer that is moved may lead anywhere.
        all.name(target).into_iter().for_each(|name| self.expose_if_array(name));
    }

    fn leave_parts(&mut self, id: Id, usage: Use) {
        let all = &self.unit.expressions;
        let mut pending = vec![(id, usage)];
        while let Some((part, mut usage)) = pending.pop() {
            if usage == Use::Tested && self.is_pointer(part) {
                usage = Use::Located;
            }
            // It is the use of the first operand, and the others are read.
            let mut first = Use::Read;
            match all[part] {
                Node::Name(ref name) => self.leave_word(name, all.span(part).start, usage),
                // A string may hold formulas that are evaluated by name.
                Node::Text if !self.typing.semantics.is_typed => self.keep_words(all.span(part), None),
                Node::Unary(Unary::Address, place) => {
                    // `&x[i]` gives access to `x`, and not to `i`.
                    let names = all.parts(place).filter_map(|inner| all.name(inner));
                    names
                        .filter(|&name| all.root(place).is_none_or(|root| root == name))
                        .for_each(|name| self.expose(name));
                }
                Node::Index(..) | Node::Field(..) | Node::Unary(Unary::Dereference, _) | Node::Call(..) => {
                    // A row of a table is an array too.
                    let is_row = matches!(usage, Use::Read | Use::Tested)
                        && all.root(part).is_some_and(|name| self.owns_elements(name))
                        && self.typing.type_of(part).is_none_or(|ty| matches!(ty.shape, Shape::Array(_)));
                    if usage == Use::Located {
                        first = Use::Located;
                    } else if !is_row {
                        first = Use::Selected;
                    }
                }
                Node::Group(_) => first = usage,
                Node::Choice(_) | Node::Unary(Unary::Not, _) => first = Use::Tested,
                Node::Binary(Operator::And | Operator::Or, a, b) => {
                    pending.extend([(a, Use::Tested), (b, Use::Tested)]);
                    continue;
                }
                Node::Binary(Operator::Plain(Binary::Eq | Binary::Ne), a, b)
                    if self.is_pointer(a) || self.is_pointer(b) =>
                {
                    pending.extend([(a, Use::Located), (b, Use::Located)]);
                    continue;
                }
                Node::Assign(_, target, value) => {
                    self.link_assignment(target, value);
                    self.forget_types(target);
                }
                Node::Binary(..) => self.note_unknowns(part),
                _ => {}
            }
            for inner in all.children(part) {
                pending.push((inner, std::mem::replace(&mut first, Use::Read)));
            }
        }
    }

    fn is_pointer(&mut self, id: Id) -> bool {
        self.typing.semantics.has_pointers
            && self.typing.type_of(id).is_some_and(|ty| matches!(ty.shape, Shape::Array(_) | Shape::Matrix(1..)))
    }

    fn leave_word(&mut self, name: &str, at: usize, usage: Use) {
        // A name of C++ may hold others, as the arguments of its template.
        for word in words(name) {
            self.observe(word);
            if usage != Use::Located {
                self.read(word, at);
            }
        }
        if matches!(usage, Use::Read | Use::Tested) {
            self.expose_if_array(name);
        }
    }

    fn forget_types(&mut self, target: Id) {
        let all = &self.unit.expressions;
        if !self.typing.semantics.is_typed {
            all.parts(target)
                .filter_map(|part| all.name(part))
                .for_each(|name| self.typing.evidence.bind(name, Type::default()));
        }
    }

    /// Notes the operands of arithmetic that the caller could declare real.
    pub fn note_unknowns(&mut self, id: Id) {
        let all = &self.unit.expressions;
        let Node::Binary(Operator::Plain(op) | Operator::Matrix(op), a, b) = all[id] else { return };
        if !matches!(op, Binary::Add | Binary::Sub | Binary::Mul | Binary::Div | Binary::Pow) {
            return;
        }
        for operand in [a, b].map(|operand| all.ungrouped(operand)) {
            let name = match (&all[operand], self.typing.type_of(operand).unwrap_or_default().base) {
                (Node::Name(_) | Node::Index(..), Base::Record(name)) => Some(name),
                (Node::Field(_, field), Base::Unknown) => Some(field.clone()),
                (Node::Name(_) | Node::Index(..), Base::Unknown) => all.root(operand).map(String::from),
                _ => None,
            };
            self.found.unknowns.operands.extend(name);
        }
    }

    /// What an expression that is not understood may do. Its parts have been left already.
    pub fn run_unknown(&mut self, id: Id, is_statement: bool) {
        let Unknown { macros, given } = self.unknown_parts(id, is_statement);
        self.link_all(&given);
        if self.typing.semantics.has_references {
            let variables: Vec<&str> =
                given.iter().copied().filter(|name| self.typing.names.variable(name).is_some()).collect();
            variables.into_iter().for_each(|name| self.expose(name));
        }
        if macros.is_empty() || !is_statement && self.are_hygienic(&macros) {
            return self.call_unknown(&given);
        }
        self.reach_anything(self.unit.expressions.span(id).start, is_statement);
    }

    fn unknown_parts(&mut self, id: Id, is_statement: bool) -> Unknown<'a> {
        let (unit, all) = (self.unit, &self.unit.expressions);
        let has_overloading = self.typing.semantics.has_overloading;
        // Each part is paired with whether unknown code is given it.
        let (mut unknown, mut pending) = (Unknown::default(), vec![(id, has_overloading)]);
        while let Some((part, is_given)) = pending.pop() {
            let ty = self.typing.type_of(part);
            match &all[part] {
                // A formula of numbers is only a value, but a variable, an element or a pointer can be changed.
                Node::Binary(..) | Node::Unary(Unary::Minus, _) if ty.as_ref().is_some_and(Type::is_number) => {}
                _ if ty.is_some() && !is_given => {}
                _ if ty.is_some() => unknown.given.extend(all.parts(part).filter_map(|inner| all.name(inner))),
                Node::Name(name) if self.typing.names.may_be_macro(name) => unknown.macros.push(name),
                Node::Name(name) => unknown.given.push(name),
                Node::Field(owner, field) => {
                    unknown.macros.extend(unit.macros.get(field).map(String::as_str));
                    pending.push((*owner, true));
                }
                Node::Call(callee, arguments) => {
                    let is_macro = all.name(*callee).is_some_and(|name| unit.macros.contains(name));
                    if is_macro || self.typing.callee(*callee, arguments).is_none() {
                        let path = all.path(*callee).filter(|path| !is_listed(unit.rules.library.standard, path));
                        if !is_statement && !self.typing.is_array(*callee) {
                            self.found.unknowns.calls.extend(path);
                        }
                        // A method is given its object.
                        pending.push((if let Node::Field(owner, _) = all[*callee] { owner } else { *callee }, true));
                    }
                    pending.extend(arguments.iter().map(|&argument| (argument, true)));
                }
                Node::Assign(_, target, value) => {
                    pending.extend([(*target, true), (*value, is_given || has_overloading)])
                }
                Node::Unary(Unary::Step(_) | Unary::Address, inner) => pending.push((*inner, true)),
                _ => pending.extend(all.children(part).into_iter().map(|inner| (inner, is_given || has_overloading))),
            }
        }
        unknown
    }

    /// A generator numbers its variables anew each time, so a macro from another file cannot name one.
    fn are_hygienic(&self, macros: &[&str]) -> bool {
        self.trusts_calls() && macros.iter().all(|name| !self.unit.macros.contains(*name))
    }

    /// Whether an unknown call is taken to change only what it is given, and what other functions can reach.
    fn trusts_calls(&self) -> bool {
        self.unit.origin >= Origin::Generated && !self.is_strict() && self.typing.semantics.is_typed
    }

    /// Unknown code runs, and is given these names.
    pub fn call_unknown(&mut self, names: &[&str]) {
        if !self.trusts_calls() {
            return self.barrier();
        }
        self.touch(Location::Global);
        for &name in names {
            if self.typing.names.variable(name).is_some_and(|variable| variable.is_read_only) {
                continue;
            }
            self.touch(Location::Name(name.into()));
            self.touch(Location::Behind(self.facts.class(name).into()));
        }
    }
}
