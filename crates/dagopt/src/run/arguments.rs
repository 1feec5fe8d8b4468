//! The inputs of three-address code, as the command line gives them.

use super::Machine;
use crate::Error;
use crate::error::{Diagnostic, nearest, shorten};
use crate::ir::{Role, Var};
use crate::number::{Value, literal};

fn variable(machine: &Machine, name: &str) -> Result<Var, Diagnostic> {
    let function = machine.function;
    function.frame.names.find(name.trim()).map(Var).ok_or_else(|| {
        let fault = Diagnostic::new(format!("`{}` does not occur in the program", shorten(name)));
        match nearest(name, function.variables().map(|var| function.name(var))) {
            Some(name) => fault.with_help(format!("did you mean `{name}`?")),
            None => fault,
        }
    })
}

fn apply_one(machine: &mut Machine, argument: &str) -> Result<(), Diagnostic> {
    let ty = machine.ty;
    let number = |text: &str| literal::parse_signed(ty, text).map_err(Diagnostic::new);
    let Some((place, text)) = argument.split_once('=') else {
        machine.input.push_back(number(argument)?);
        return Ok(());
    };
    let mut parts = place.split(['[', ']', ',']).filter(|part| !part.trim().is_empty());
    let var = variable(machine, parts.next().unwrap_or(place))?;
    let indices = parts.map(number).collect::<Result<Vec<Value>, _>>()?;
    if let Some(target) = text.strip_prefix('&') {
        let address = machine.world.pointer_to(machine.function.name(variable(machine, target)?));
        machine.variables[var.index()] = Some(address.into());
    } else if indices.is_empty() && !machine.function.role(var).is(Role::ARRAY) && !text.contains([',', '[']) {
        machine.variables[var.index()] = Some(number(text)?.into());
    } else if indices.is_empty() {
        for (index, item) in text.trim_matches(['[', ']']).split(',').enumerate() {
            machine.give_element(var, &[Value::of(ty, index as i64)], number(item)?);
        }
    } else {
        machine.give_element(var, &indices, number(text)?);
    }
    Ok(())
}

pub(super) fn apply(machine: &mut Machine, arguments: &[&str]) -> Result<(), Error> {
    let faults: Vec<Diagnostic> = arguments.iter().filter_map(|argument| apply_one(machine, argument).err()).collect();
    if faults.is_empty() { Ok(()) } else { Err(Error::in_source(faults, &Default::default())) }
}
