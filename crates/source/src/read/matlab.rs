//! The functions and statements of MATLAB and Octave.

use dagopt::Error;
use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::{child, children, descendants, tree};
use crate::deeper;
use crate::expression::Node as Expression;
use crate::syntax::{Arm, Block, Count, Function, Kind, Storage, Unit};
use crate::text::words;
use crate::types::Type;

/// The first of these reach variables by their names, and the others make numbers that are no doubles.
const OBSTACLES: &str = "eval evalc evalin assignin exist who whos save load clear keyboard run \
    single int8 int16 int32 int64 uint8 uint16 uint32 uint64 imread cast sym";

pub(super) fn read(unit: &mut Unit) -> Result<(), Error> {
    let tree = tree(&unit.text.code, tree_sitter_matlab::LANGUAGE);
    let root = tree.root_node();
    unit.check_syntax(root, |_| false)?;
    let is_function = |node: &Node| node.kind() == "function_definition";
    let functions: Vec<Node> = descendants(root, |node| !is_function(&node)).filter(is_function).collect();
    unit.defined =
        functions.iter().filter_map(|node| node.child_by_field_name("name")).map(|name| unit.spelling(name)).collect();
    functions.into_iter().for_each(|node| unit.matlab_function(node));
    unit.script.body = unit.matlab_block(Some(root));
    Ok(())
}

impl Unit {
    fn matlab_function(&mut self, node: Node) {
        let name = node.child_by_field_name("name").map_or(String::new(), |name| self.spelling(name));
        let mut function = Function {
            name,
            span: node.byte_range(),
            body: self.matlab_block(child(node, "block")),
            ..Function::default()
        };
        let [outputs, inputs] = ["function_output", "function_arguments"]
            .map(|kind| child(node, kind).map_or(String::new(), |list| self.spelling(list)));
        let mut known = FxHashSet::default();
        for (list, storage) in [(&outputs, Storage::Result), (&inputs, Storage::Parameter)] {
            words(list)
                .filter(|&name| known.insert(name.to_owned()))
                .for_each(|name| _ = function.add(name, Type::default(), storage));
        }
        function.parameters = words(&inputs)
            .filter_map(|name| function.variables.iter().position(|variable| variable.name == name))
            .collect();
        let mut locals = Vec::new();
        self.each_assigned(&function.body, &mut |name| {
            locals.extend(known.insert(name.to_owned()).then(|| name.to_owned()))
        });
        for part in descendants(node, |_| true).skip(1) {
            let is_word = matches!(part.kind(), "identifier" | "command_name");
            let word = if is_word { &self.text.code[part.byte_range()] } else { "" };
            if part.kind() == "function_definition" {
                function.obstacle = Some("function".into());
            } else if part.kind() == "command"
                || OBSTACLES.split(' ').any(|obstacle| is_word && obstacle == word) && !known.contains(word)
            {
                // A command may be a script, which shares the variables of its caller.
                function.obstacle = words(&self.text.code[part.byte_range()]).next().map(String::from);
            } else if let Some(target) = part.child_by_field_name("left")
                && part.kind() == "assignment"
            {
                let text = self.spelling(target);
                let names = words(&text).take(if target.kind() == "multioutput_variable" { usize::MAX } else { 1 });
                locals.extend(names.filter(|&name| known.insert(name.to_owned())).map(String::from));
            }
        }
        locals.iter().for_each(|name| _ = function.add(name, Type::default(), Storage::Local));
        self.functions.push(function);
    }

    fn matlab_block(&mut self, node: Option<Node>) -> Block {
        let statement = |part: Node| {
            let kind = deeper(|| self.matlab_statement(part)).unwrap_or(Kind::Other(Vec::new()));
            let mut statement = self.statement(kind, part);
            let rest = &self.text.code[statement.span.end..];
            if let Some(after) = rest.trim_start_matches([' ', '\t']).strip_prefix(';') {
                statement.span.end += rest.len() - after.len();
            }
            statement
        };
        let parts =
            node.map(children).unwrap_or_default().into_iter().filter(|part| part.kind() != "line_continuation");
        Block { statements: parts.map(statement).collect(), bare_after: None }
    }

    fn matlab_statement(&mut self, node: Node) -> Option<Kind> {
        Some(match node.kind() {
            "return_statement" => Kind::Return(None),
            "if_statement" => {
                let clauses =
                    children(node).into_iter().filter(|part| matches!(part.kind(), "elseif_clause" | "else_clause"));
                let arm = |clause: Node| Arm {
                    condition: clause.child_by_field_name("condition").and_then(|test| self.condition(test)),
                    body: self.matlab_block(child(clause, "block")),
                };
                Kind::If(std::iter::once(node).chain(clauses).map(arm).collect())
            }
            "for_statement" | "while_statement" => {
                let body = self.matlab_block(child(node, "block"));
                match child(node, "iterator").and_then(|head| self.matlab_count(head)) {
                    Some(count) => Kind::Loop(count, body),
                    None => Kind::Other(vec![body]),
                }
            }
            kind if kind.ends_with("_statement") || kind.ends_with("_definition") => return None,
            _ => self.expression_statement(node),
        })
    }

    /// `for i = a:b`, or `a:step:b`.
    fn matlab_count(&mut self, head: Node) -> Option<Count> {
        let parsed = self.parse(head.byte_range())?;
        let Expression::Assign(None, counter, range) = self.expressions[parsed] else { return None };
        let Expression::Range(parts) = &self.expressions[range] else { return None };
        let (name, step) = (self.expressions.name(counter)?.into(), (parts.len() == 3).then(|| parts[1]));
        Some(Count {
            name,
            is_own: false,
            first: parts.first().copied(),
            limit: *parts.last()?,
            includes_limit: true,
            step,
        })
    }
}
