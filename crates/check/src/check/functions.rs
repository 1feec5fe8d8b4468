//! Checks LLVM IR and Bril, one function at a time. Floats and Bril are compared as three-address code.

use dagopt_core::{Arith, Error, Options, Program};
use dagopt_notation::{Manner, Straight};

use super::Comparison;
use crate::refine::Refinement;
use crate::say;

pub(super) fn compare(
    first: &Program,
    second: &Program,
    is_thorough: bool,
    watch: &Options,
) -> Result<Comparison, Error> {
    let (old, new) = (Straight::all(first)?, Straight::all(second)?);
    let mut verdict = Comparison::Proved;
    for function in &old {
        let name = function.name();
        let is_twin = |other: &&Straight| other.name() == name || old.len() == 1 && new.len() == 1;
        let no_twin = || Error::new(say::no_twin_function(name));
        let other = new.iter().find(is_twin).ok_or_else(no_twin)?;
        if other.types() != function.types() {
            // A `ret` that is not modelled has no type, and is the truer cause.
            if first.dialect.poison {
                Refinement::new([function, other], watch)?;
            }
            return Err(no_twin());
        }
        let compare = if first.dialect.poison { compare_with_poison } else { compare_values };
        match compare([function, other], is_thorough, watch)? {
            Comparison::Proved => {}
            Comparison::ProvedUnlessUndef if verdict != Comparison::Proved => {}
            Comparison::Different(mut difference) => {
                difference.notes.extend((old.len() > 1).then(|| say::in_function(name)));
                return Ok(Comparison::Different(difference));
            }
            weaker => verdict = weaker,
        }
    }
    Ok(verdict)
}

/// Both as three-address code, with the names of the first.
fn translated(functions: [&Straight; 2], arith: Arith, hides_loose_floats: bool) -> Result<[Program; 2], Error> {
    let manner = Manner { arith, names: functions[0].names(), hides_loose_floats };
    Ok([functions[0].translate(&manner)?, functions[1].translate(&manner)?])
}

fn compare_with_poison(functions: [&Straight; 2], is_thorough: bool, watch: &Options) -> Result<Comparison, Error> {
    let refinement = Refinement::new(functions, watch)?;
    if !functions.iter().any(|function| function.has_floats()) {
        // The solver cannot multiply out, and normal forms know no poison.
        let verdict = refinement.of_integers(is_thorough, || {
            let programs = Straight::arith(&functions).and_then(|arith| translated(functions, arith, false));
            programs.is_ok_and(|[first, second]| super::is_proved(&first, &second))
        })?;
        return Ok(refinement.heeding_undef(verdict));
    }
    match compare_values(functions, is_thorough, watch)? {
        Comparison::Different(difference) => refinement.different(difference),
        verdict => refinement.adds_no_poison().map(|()| refinement.heeding_undef(verdict)),
    }
}

fn compare_values(
    functions @ [first, second]: [&Straight; 2],
    is_thorough: bool,
    watch: &Options,
) -> Result<Comparison, Error> {
    let arith = Straight::arith(&functions)?;
    let compare = |arith, hides_loose_floats| {
        let [first, second] = translated(functions, arith, hides_loose_floats)?;
        super::compare(&first, &second, is_thorough, watch)
    };
    let as_real_numbers = || match compare(Arith::Real, false)? {
        Comparison::Different(difference) if difference.is_slight() => Err(Error::new(say::differs_by_rounding())),
        verdict => Ok(verdict),
    };
    if first.is_fast() {
        return as_real_numbers();
    }
    if first.is_loose() || second.is_loose() {
        // The second may drop all flags, or else must have the same ones on the same operations.
        let verdict = compare(arith, second.is_loose())?;
        if verdict.is_equivalent() {
            return Ok(verdict);
        }
        // No flag excuses a difference that real numbers show too.
        return match (compare(arith, false)?, as_real_numbers()) {
            (verdict @ Comparison::Different(_), Ok(Comparison::Different(_))) => Ok(verdict),
            _ if !first.is_loose() => Err(Error::new(say::looser_floats())),
            _ => Err(Error::new(say::flags_may_excuse())),
        };
    }
    compare(arith, false)
}
