//! Refuses two functions whose attributes differ in a way that is not modelled.

use dagopt_core::{Attribute, Attributes, Bearer, Error, Weight};
use dagopt_notation::Straight;

use crate::say;

/// Those of the function, of its result, and of each parameter.
fn attributes(code: &Straight) -> Vec<Attributes> {
    let parameters = (0..code.function.frame.parameters.len()).map(Bearer::Parameter);
    let of = |bearer| Some(code.program.extra.as_ref()?.attributes(code.program, code.index, bearer));
    [Bearer::Function, Bearer::Result].into_iter().chain(parameters).filter_map(of).collect()
}

/// The second may drop a promise, but neither add one nor change anything else.
pub(super) fn compare(first: &Straight, second: &Straight) -> Result<(), Error> {
    for (place, (old, new)) in attributes(first).iter().zip(&attributes(second)).enumerate() {
        let may_go = |attribute: &Attribute| matches!(attribute.weight, Weight::Address | Weight::Floats);
        let mut dropped = old.others.iter().filter(|attribute| !new.others.contains(attribute) && !may_go(attribute));
        let added = new.others.iter().find(|attribute| !old.others.contains(attribute));
        if let Some(attribute) = added.or(dropped.next()) {
            return Err(Error::new(say::attribute_on_one_side(&attribute.text)));
        }
        // On the function itself, an alignment is that of its code.
        if place > 0 && new.alignment > old.alignment {
            return Err(Error::new(say::attribute_on_one_side("align")));
        }
    }
    Ok(())
}

/// Refuses a difference that an attribute of the first might allow.
pub(super) fn admit_difference(first: &Straight) -> Result<(), Error> {
    // Fast floats are compared as real numbers, which are neither NaN nor rounded.
    let frees_floats = first.has_floats() && !first.is_fast();
    let mut all = attributes(first).into_iter().flat_map(|attributes| attributes.others);
    match all
        .find(|attribute| attribute.weight == Weight::Unknown || attribute.weight == Weight::Floats && frees_floats)
    {
        Some(attribute) => Err(Error::new(say::attribute_may_excuse(attribute.text))),
        None => Ok(()),
    }
}
