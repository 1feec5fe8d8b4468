//! Checks LLVM IR and Bril, one function at a time, as three-address code.

use super::{Comparison, Difference};
use crate::notation::{Manner, Straight};
use crate::number::{Ty, literal};
use crate::{Arith, Error, Program};

/// Fast floats are compared as real numbers. A smaller relative difference may come from a rounded constant.
const ROUNDING: f64 = 1e-4;

pub(super) fn compare(first: &Program, second: &Program, is_thorough: bool) -> Result<Comparison, Error> {
    let (first, second) = (first.as_read()?, second.as_read()?);
    let [old, new] = [&first, &second]
        .map(|program| (0..program.functions.len()).map(|index| Straight::new(program, index)).collect::<Vec<_>>());
    let mut verdict = Comparison::Proved;
    for function in &old {
        let name = function.name();
        let is_twin = |other: &&Straight| other.name() == name || old.len() == 1 && new.len() == 1;
        let other = new.iter().find(is_twin).filter(|other| other.types() == function.types());
        let other = other
            .ok_or_else(|| Error::new(format!("the second program has no function `{name}` with the same types")))?;
        match compare_functions([function, other], first.dialect.poison, is_thorough)? {
            Comparison::Proved => {}
            Comparison::Different(mut difference) => {
                difference.notes.extend((old.len() > 1).then(|| format!("this is in the function `{name}`")));
                return Ok(Comparison::Different(difference));
            }
            tested => verdict = tested,
        }
    }
    Ok(verdict)
}

fn is_slight(difference: &Difference) -> bool {
    let [a, b] = [&difference.first, &difference.second].map(|text| literal::parse_signed(Ty::F64, text));
    a.is_ok_and(|a| b.is_ok_and(|b| (a.to_f64() - b.to_f64()).abs() <= ROUNDING * a.to_f64().abs()))
}

/// The second may be anything where the first is poison, and may be poison only there.
fn compare_functions(
    functions @ [first, second]: [&Straight; 2],
    has_poison: bool,
    is_thorough: bool,
) -> Result<Comparison, Error> {
    let arith = Straight::arith(&functions)?;
    if !first.is_fast() && second.is_loose() && first.float_flags() != second.float_flags() {
        return Err(Error::new("the second program lets floats round in ways that the first may not"));
    }
    let (arith, names) = (if first.is_fast() { Arith::Real } else { arith }, first.names());
    let compare = |models_poison: [bool; 2]| {
        let [first, second] = [0, 1].map(|side| {
            functions[side].translate(&Manner { arith, names: names.clone(), models_poison: models_poison[side] })
        });
        first?.compare(&second?, is_thorough)
    };
    // Most proofs do not need to know where the first is poison, and are easier without it.
    match compare([false, has_poison])? {
        Comparison::Different(_) if has_poison && arith.ty().is_int() => Ok(match compare([true, true])? {
            Comparison::Different(difference) if difference.subject == "the run" => {
                let notes = vec!["a result that is poison counts as a division by zero".into()];
                Comparison::Different(Difference { notes, ..difference })
            }
            verdict => verdict,
        }),
        Comparison::Different(difference) if arith == Arith::Real && is_slight(&difference) => {
            Err(Error::new("the two differ only as much as rounding their constants would explain"))
        }
        verdict => Ok(verdict),
    }
}
