//! The definitions and statements of Mathematica, all of which are expressions.

use dagopt::Error;
use rustc_hash::FxHashMap;

use crate::expression::{Id, Node, Operator, Parser};
use crate::syntax::{Function, Kind, Obstacle, Statement, Storage, Unit, Variable};
use crate::text::words;
use crate::types::Type;

pub(super) fn read(unit: &mut Unit) -> Result<(), Error> {
    let code = &unit.text.code;
    let mut script = Function::default();
    match Parser::new(code, 0..code.len(), unit.rules, &unit.type_names, &mut unit.expressions).lines() {
        Ok(lines) => unit.mathematica_statements(&lines, false, &mut script),
        Err(span) => unit.hinder(&mut script, Obstacle::Fault, &span),
    }
    unit.script = script;
    Ok(())
}

impl Unit {
    /// Adds the statements of these expressions. With `returns`, the last one gives the function its value.
    fn mathematica_statements(&mut self, lines: &[Id], returns: bool, function: &mut Function) {
        let uses = self.uses(lines);
        let mut pending: Vec<Id> = lines.iter().rev().copied().collect();
        while let Some(id) = pending.pop().map(|id| self.expressions.ungrouped(id)) {
            let kind = match self.expressions[id].clone() {
                Node::Binary(Operator::Sequence, first, second) => {
                    pending.extend([second, first]);
                    continue;
                }
                Node::Call(head, arguments)
                    if matches!(self.expressions.name(head), Some("Module" | "Block" | "With"))
                        && let [locals, body] = arguments[..] =>
                {
                    pending.push(body);
                    pending.extend(self.mathematica_locals(locals, body, &uses, function).into_iter().rev());
                    continue;
                }
                Node::Assign(None, target, body) | Node::Binary(Operator::Definition, target, body)
                    if !returns
                        && matches!(self.expressions[target], Node::Call(..))
                        && self.source(target).contains('_') =>
                {
                    self.mathematica_function(target, body);
                    continue;
                }
                // An association describes the results, and computes nothing.
                Node::Text => Kind::Idle,
                _ if returns && pending.is_empty() => Kind::Return(Some(id)),
                _ => Kind::Expression(id),
            };
            function.body.statements.push(Statement::new(kind, self.expressions.span(id)));
        }
    }

    /// How often each name stands in these expressions.
    fn uses(&self, roots: &[Id]) -> FxHashMap<String, usize> {
        let mut uses = FxHashMap::default();
        for name in roots.iter().flat_map(|&root| words(self.source(root))) {
            *uses.entry(name.to_owned()).or_default() += 1;
        }
        uses
    }

    /// Declares the locals of a `Module`, and returns the assignments among them. A block has one variable for each
    /// name, so a local is read only if its name means nothing else.
    fn mathematica_locals(
        &self,
        locals: Id,
        body: Id,
        uses: &FxHashMap<String, usize>,
        function: &mut Function,
    ) -> Vec<Id> {
        let (all, within) = (&self.expressions, self.uses(&[body]));
        let mut assignments = Vec::new();
        for local in all.children(locals) {
            let mut name = local;
            if let Node::Assign(None, target, _) = all[local] {
                name = target;
                assignments.push(local);
            }
            let word = words(self.source(name)).next().unwrap_or_default();
            let is_hiding = function.variables.iter().any(|variable| variable.name == self.source(name));
            if is_hiding || uses.get(word) != Some(&(1 + within.get(word).unwrap_or(&0))) {
                self.hinder(function, Obstacle::Hidden, &all.span(name));
            }
            function.add(Variable::new(self.source(name), Type::default(), Storage::Local));
        }
        assignments
    }

    /// `f[x_, y_] := body`
    fn mathematica_function(&mut self, head: Id, body: Id) {
        let parts = self.expressions.children(head);
        let mut function =
            Function { name: self.source(parts[0]).into(), span: self.expressions.span(head), ..Function::default() };
        for &pattern in &parts[1..] {
            let Some((name, _)) = self.expressions.name(pattern).and_then(|pattern| pattern.split_once('_')) else {
                self.hinder(&mut function, Obstacle::Fault, &self.expressions.span(pattern));
                continue;
            };
            let var = function.add(Variable::new(name, Type::default(), Storage::Parameter));
            function.parameters.push(var);
        }
        self.mathematica_statements(&[body], true, &mut function);
        self.functions.push(function);
    }
}
