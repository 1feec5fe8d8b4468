//! Tells whether a function is written in old C, which allows no declaration after a statement.

use rustc_hash::FxHashSet;

use crate::syntax::{Block, Function, Kind, Statement};

/// Whether a number is declared without a value, and no declaration follows a statement.
pub(super) fn is_old_style(body: &Block, function: &Function) -> bool {
    let is_declaration = |statement: &&Statement| matches!(statement.kind, Kind::Declaration(_));
    let has_no_value = |statement: &Statement| {
        matches!(&statement.kind, Kind::Declaration(all)
            if all.iter().any(|own| own.value.is_none() && function.variables[own.var].ty.is_number()))
    };
    body.statements.iter().take_while(is_declaration).any(has_no_value)
        && !body.statements.iter().skip_while(is_declaration).any(|statement| is_declaration(&statement))
}

/// Where the statements start that follow one which is no declaration. `None` if a declaration is among them, or
/// stands in the head of a loop, since the function is then no old C.
pub(super) fn late_statements(block: &Block) -> Option<FxHashSet<usize>> {
    let is_declaration = |statement: &Statement| matches!(statement.kind, Kind::Declaration(_));
    let mut late = FxHashSet::default();
    for statement in block.statements.iter().skip_while(|statement| is_declaration(statement)).skip(1) {
        if is_declaration(statement) {
            return None;
        }
        late.insert(statement.span.start);
    }
    for statement in &block.statements {
        match &statement.kind {
            Kind::If(arms) => {
                for arm in arms {
                    late.extend(late_statements(&arm.body)?);
                }
            }
            Kind::Block(inner) => late.extend(late_statements(inner)?),
            Kind::Loop(inner) if inner.head.iter().any(is_declaration) => return None,
            Kind::Loop(inner) => late.extend(late_statements(&inner.body)?),
            _ => {}
        }
    }
    Some(late)
}
