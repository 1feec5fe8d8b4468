//! What two functions of another language must have in common, beyond their blocks.

use dagopt_core::{Error, Program, Role, Var};

use crate::say;

fn parameters(program: &Program) -> Option<&Vec<String>> {
    program.foreign.as_ref()?.parameters.as_ref()
}

pub(super) fn may_overlap(program: &Program) -> bool {
    program.foreign.as_ref().is_some_and(|foreign| foreign.may_overlap)
}

/// The results that only the second function has. A caller sees all that a function writes through its parameters or
/// to a global variable, so those names are not the second's to use.
pub(super) fn further_results<'a>(first: &Program, second: &'a Program) -> Result<Vec<&'a str>, Error> {
    let (Some(these), Some(those)) = (parameters(first), parameters(second)) else { return Ok(Vec::new()) };
    // Blocks are compared by their names, but a caller passes its arguments in order.
    if these != those {
        return Err(Error::new(say::other_parameters(these.join(", "), those.join(", "))));
    }
    let (function, other) = (&first.functions[0], &second.functions[0]);
    let mut added = Vec::new();
    for var in other.variables().filter(|&var| other.role(var).is(Role::ASSIGNED)) {
        let (name, is_result) = (other.name(var), other.role(var).is(Role::RESULT));
        let own = function.frame.names.find(name).map(|own| function.role(Var(own)));
        match own {
            Some(role) if role.is(Role::RESULT) == is_result => {}
            Some(role) if role.is(Role::ASSIGNED) => return Err(Error::new(say::local_and_result(name))),
            _ if is_result => added.push(name),
            _ => {}
        }
    }
    Ok(added)
}
