//! How results are returned, which depends on the kinds of the inputs. Python decides that once for each list of kinds.

use std::sync::{Arc, Mutex};

use pyo3::intern;
use pyo3::prelude::*;

use super::arguments::Kind;

/// So many decisions are remembered.
const MOST_DECISIONS: usize = 16;

/// The last three say what a single number is returned as, if not as Python's float.
pub enum Finish {
    Nothing,
    Call(Py<PyAny>),
    NumpyFloat,
    Integer,
    Array,
}

/// The class of this name in `_compiled.py`.
pub struct Returns {
    /// One for each block.
    pub finishes: Vec<Finish>,
    pub may_turn_complex: bool,
}

struct Decision {
    kinds: Vec<Kind>,
    returns: Option<Arc<Returns>>,
}

#[derive(Default)]
pub struct Decisions(Mutex<Vec<Decision>>);

impl Decisions {
    /// `None` if machine code cannot do such a call. No kinds stand for so many plain floats.
    pub fn of(&self, function: &Bound<PyAny>, kinds: &[Kind], inputs: usize) -> PyResult<Option<Arc<Returns>>> {
        // Nothing waits for the lock, so it cannot hang a process that has forked. The kinds are compared one by one,
        // since `memcmp` can be very slow on empty slices.
        if let Ok(decisions) = self.0.try_lock()
            && let Some(decision) = decisions.iter().find(|decision| decision.kinds.iter().eq(kinds))
        {
            return Ok(decision.returns.clone());
        }
        let all = if kinds.is_empty() { vec![0; inputs] } else { kinds.to_vec() };
        let answer: Option<(Vec<Bound<PyAny>>, bool)> =
            function.call_method1(intern!(function.py(), "_returns"), (all,))?.extract()?;
        let returns = answer.map(|(finishes, may_turn_complex)| {
            Arc::new(Returns { finishes: finishes.into_iter().map(finish).collect(), may_turn_complex })
        });
        if let Ok(mut decisions) = self.0.try_lock() {
            decisions.insert(0, Decision { kinds: kinds.to_vec(), returns: returns.clone() });
            decisions.truncate(MOST_DECISIONS);
        }
        Ok(returns)
    }
}

fn finish(given: Bound<PyAny>) -> Finish {
    match given.extract::<&str>() {
        Ok("float64") => Finish::NumpyFloat,
        Ok("int") => Finish::Integer,
        Ok("ndarray") => Finish::Array,
        _ if given.is_none() => Finish::Nothing,
        _ => Finish::Call(given.unbind()),
    }
}
