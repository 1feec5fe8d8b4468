//! Checks LLVM IR and Bril, one function at a time, as three-address code.

use dagopt_core::{Arith, Error, Options, Program};
use dagopt_notation::{Manner, Straight};

use super::{Comparison, Difference};
use crate::say;

/// Fast floats are compared as real numbers. A smaller relative difference may come from a rounded constant.
const ROUNDING: f64 = 1e-4;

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
        let other = new.iter().find(is_twin).filter(|other| other.types() == function.types());
        let other = other.ok_or_else(|| Error::new(say::no_twin_function(name)))?;
        match compare_functions([function, other], first.dialect.poison, is_thorough, watch)? {
            Comparison::Proved => {}
            Comparison::Different(mut difference) => {
                difference.notes.extend((old.len() > 1).then(|| say::in_function(name)));
                return Ok(Comparison::Different(difference));
            }
            tested => verdict = tested,
        }
    }
    Ok(verdict)
}

fn is_slight(difference: &Difference) -> bool {
    difference.values.as_ref().is_some_and(|[a, b]| (a.to_f64() - b.to_f64()).abs() <= ROUNDING * a.to_f64().abs())
}

/// The second may be anything where the first is poison, and may be poison only there.
fn compare_functions(
    functions @ [first, second]: [&Straight; 2],
    has_poison: bool,
    is_thorough: bool,
    watch: &Options,
) -> Result<Comparison, Error> {
    let arith = Straight::arith(&functions)?;
    let compare = |arith, models_poison: [bool; 2], hides_loose_floats| {
        let manner = |side: usize| Manner {
            arith,
            names: first.names(),
            models_poison: models_poison[side],
            hides_loose_floats,
        };
        super::compare(&first.translate(&manner(0))?, &second.translate(&manner(1))?, is_thorough, watch)
    };
    let as_real_numbers = || match compare(Arith::Real, [false; 2], false)? {
        Comparison::Different(difference) if is_slight(&difference) => Err(Error::new(say::differs_by_rounding())),
        verdict => Ok(verdict),
    };
    if first.is_fast() {
        return as_real_numbers();
    }
    if first.is_loose() || second.is_loose() {
        // The second may drop all flags, or else must have the same ones on the same operations.
        let verdict = compare(arith, [false; 2], second.is_loose())?;
        if verdict.is_equivalent() {
            return Ok(verdict);
        }
        // No flag excuses a difference that real numbers show too.
        return match (compare(arith, [false; 2], false)?, as_real_numbers()) {
            (verdict @ Comparison::Different(_), Ok(Comparison::Different(_))) => Ok(verdict),
            _ if !first.is_loose() => Err(Error::new(say::looser_floats())),
            _ => Err(Error::new(say::flags_may_excuse())),
        };
    }
    // Most proofs do not need to know where the first is poison, and are easier without it.
    Ok(match compare(arith, [false, has_poison], false)? {
        Comparison::Different(_) if has_poison && arith.ty().is_int() => match compare(arith, [true; 2], false)? {
            Comparison::Different(difference) if difference.subject == say::the_run() => {
                Comparison::Different(Difference { notes: vec![say::poison_is_failure()], ..difference })
            }
            verdict => verdict,
        },
        verdict => verdict,
    })
}
