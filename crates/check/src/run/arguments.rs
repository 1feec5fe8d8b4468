//! The inputs of three-address code, as the command line gives them.

use dagopt_core::{Diagnostic, Number, Role, Value, Var, literal, nearest};

use super::Machine;
use crate::say;

fn variable(machine: &Machine, name: &str) -> Result<Var, Diagnostic> {
    let function = machine.function;
    function.frame.names.find(name.trim()).map(Var).ok_or_else(|| {
        let fault = Diagnostic::new(say::no_such_name(name));
        match nearest(name, function.variables().map(|var| function.name(var))) {
            Some(name) => fault.with_help(say::did_you_mean(name)),
            None => fault,
        }
    })
}

/// The variable and the indices of `x`, `a[2]` or `m[1, 2]`.
fn place(machine: &Machine, text: &str) -> Result<(Var, Vec<Value>), Diagnostic> {
    let mut parts = text.split(['[', ']', ',']).filter(|part| !part.trim().is_empty());
    let var = variable(machine, parts.next().unwrap_or(text))?;
    let indices = parts.map(|index| literal::parse_signed(machine.ty, index)).collect::<Result<_, _>>();
    Ok((var, indices.map_err(Diagnostic::new)?))
}

/// An array with no index gets its first element.
fn give(machine: &mut Machine, var: Var, indices: &[Value], value: Value) {
    if !indices.is_empty() {
        machine.give_element(var, indices, value);
    } else if machine.function.role(var).is(Role::ARRAY) {
        machine.give_element(var, &[Value::of(machine.ty, 0)], value);
    } else {
        machine.variables[var.index()] = Some(value.into());
    }
}

pub(super) fn give_number(machine: &mut Machine, name: &str, number: &Number) -> Result<(), Diagnostic> {
    let ((var, indices), value) = (place(machine, name)?, number.in_type(machine.ty).map_err(Diagnostic::new)?);
    give(machine, var, &indices, value);
    Ok(())
}

pub(super) fn give_text(machine: &mut Machine, argument: &str) -> Result<(), Diagnostic> {
    let ty = machine.ty;
    let number = |text: &str| literal::parse_signed(ty, text).map_err(Diagnostic::new);
    let Some((name, text)) = argument.split_once('=') else {
        machine.input.push_back(number(argument)?);
        return Ok(());
    };
    let (var, indices) = place(machine, name)?;
    if let Some(target) = text.strip_prefix('&') {
        let (array, index) = target.trim_end_matches(']').split_once('[').unwrap_or((target, "0"));
        let index = index.trim().parse::<i32>().map_err(|_| Diagnostic::new(say::not_a_number(index)))?;
        let address = machine.world.pointer_to_element(machine.function.name(variable(machine, array)?), index.into());
        machine.variables[var.index()] = Some(address.into());
    } else if indices.is_empty() && text.contains([',', '[']) {
        for (index, item) in text.trim_matches(['[', ']']).split(',').enumerate() {
            machine.give_element(var, &[Value::of(ty, index as i64)], number(item)?);
        }
    } else {
        give(machine, var, &indices, number(text)?);
    }
    Ok(())
}
