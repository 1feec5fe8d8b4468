//! The definitions and statements of Mathematica, all of which are expressions.

use dagopt::Error;

use crate::expression::{Id, Node, Operator, Parser};
use crate::syntax::{Function, Kind, Statement, Storage, Unit};
use crate::types::Type;

pub(super) fn read(unit: &mut Unit) -> Result<(), Error> {
    let code = &unit.text.code;
    let lines = Parser::new(code, 0..code.len(), unit.language, &unit.type_names, &mut unit.expressions).lines();
    let mut script = Function::default();
    for line in lines.map_err(|span| unit.syntax_error(span))? {
        unit.mathematica_statements(line, false, &mut script);
    }
    unit.script = script;
    Ok(())
}

impl Unit {
    /// Adds the statements of an expression. With `returns`, the last one gives the function its value.
    fn mathematica_statements(&mut self, expression: Id, returns: bool, function: &mut Function) {
        let mut pending = vec![expression];
        while let Some(id) = pending.pop().map(|id| self.expressions.ungrouped(id)) {
            let kind = match self.expressions[id].clone() {
                Node::Binary(Operator::Sequence, first, second) => {
                    pending.extend([second, first]);
                    continue;
                }
                Node::Call(head, arguments)
                    if matches!(self.expressions.name(head), Some("Module" | "Block" | "With"))
                        && arguments.len() == 2 =>
                {
                    pending.push(arguments[1]);
                    for local in self.expressions.children(arguments[0]).into_iter().rev() {
                        let name = if let Node::Assign(_, name, _) = self.expressions[local] { name } else { local };
                        pending.extend((name != local).then_some(local));
                        self.expressions
                            .name(name)
                            .into_iter()
                            .for_each(|name| _ = function.add(name, Type::default(), Storage::Local));
                    }
                    continue;
                }
                Node::Assign(None, target, body)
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
            function.body.statements.push(Statement { kind, span: self.expressions.span(id) });
        }
    }

    /// `f[x_, y_] := body`
    fn mathematica_function(&mut self, head: Id, body: Id) {
        let parts = self.expressions.children(head);
        let mut function =
            Function { name: self.source(parts[0]).into(), span: self.expressions.span(head), ..Function::default() };
        function.parameters = parts[1..]
            .iter()
            .map(|&pattern| {
                function.add(
                    self.source(pattern).split('_').next().unwrap_or_default(),
                    Type::default(),
                    Storage::Parameter,
                )
            })
            .collect();
        self.mathematica_statements(body, true, &mut function);
        self.functions.push(function);
    }
}
