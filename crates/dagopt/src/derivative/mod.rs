//! Derivatives of a block's results, computed on its DAG.
//!
//! Each edge of the DAG is labelled with a partial derivative, and the inner nodes are eliminated one by one until
//! only edges from inputs to results are left (Griewank and Reese, 1991). Eliminating in the order of computation is
//! the forward mode, and in the opposite order the reverse mode. Several orders compete.

mod eliminate;
mod partials;

use eliminate::Order;

use crate::cost::CostModel;
use crate::dag::NodeId;
use crate::error::shorten;
use crate::formulas::{Formulas, Place};
use crate::ir::matches;
use crate::{Error, Level, Options, Program};

/// A result whose derivatives are wanted: its own name and value, and the inputs by which it is one already.
struct Entry {
    result: Place,
    by: Vec<usize>,
    value: NodeId,
}

impl Program {
    /// The same block with more results: the derivatives of each result `f` by the inputs that `wrt` names, as `df_dx`.
    /// With an `order` of 2 it also has `d2f_dx_dy`, for each `y` that does not come before `x`. The elements of an
    /// array keep their indices: `df_dx[i][j]` is the derivative of `f[i]` by `x[j]`.
    ///
    /// Of several ways to compute them, it has the one that optimizes best under `options`. It is not optimized yet.
    ///
    /// ```
    /// let program = dagopt::parse("f = x*x*y", &Default::default())?.derivatives(&["x"], 1, &Default::default())?;
    /// let results = program.run(&["x=3", "y=5"], &mut String::new())?.results;
    /// assert_eq!(results[1], ("df_dx".into(), "30".into()));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless it is one block of real arithmetic with constant indices, and each name is that of an input.
    pub fn derivatives(&self, wrt: &[&str], order: u32, options: &Options) -> Result<Program, Error> {
        if !(1..=2).contains(&order) {
            return Err(Error::new("the order of derivatives is 1 or 2"));
        }
        let mut formulas = Formulas::of(self)?;
        let mut inputs: Vec<(Place, NodeId)> = Vec::new();
        for pattern in wrt {
            let mut fitting: Vec<_> = formulas
                .inputs
                .iter()
                .filter(|input| matches(pattern, &input.0.name) || input.0.to_string() == *pattern)
                .cloned()
                .collect();
            if fitting.is_empty() {
                return Err(Error::new(format!(
                    "`{}` is no input of the program, so nothing has a derivative by it",
                    shorten(pattern)
                )));
            }
            fitting.retain(|input| inputs.iter().all(|known| known.1 != input.1));
            fitting.sort_by(|a, b| crate::ir::natural_order(&a.0.name, &b.0.name).then(a.0.indices.cmp(&b.0.indices)));
            inputs.extend(fitting);
        }
        let mut entries: Vec<Entry> = formulas
            .results
            .iter()
            .map(|(result, value)| Entry { result: result.clone(), by: Vec::new(), value: *value })
            .collect();
        for _ in 0..order {
            (formulas, entries) = self.differentiated(&formulas, &entries, &inputs, options)?;
        }
        let notes = self.notes.clone();
        Ok(Program { notes, ..formulas.program(self)? })
    }

    /// Adds the derivatives of `entries` in the cheapest way that is found.
    fn differentiated(
        &self,
        formulas: &Formulas,
        entries: &[Entry],
        inputs: &[(Place, NodeId)],
        options: &Options,
    ) -> Result<(Formulas, Vec<Entry>), Error> {
        let first_wanted = |entry: &Entry| entry.by.last().copied().unwrap_or(0);
        let wanted: Vec<(NodeId, usize)> = entries.iter().map(|entry| (entry.value, first_wanted(entry))).collect();
        let sources: Vec<NodeId> = inputs.iter().map(|input| input.1).collect();
        let (trial, mut best) = (options.clone().level(options.level.clamp(Level::O1, Level::O2)), None);
        for order in Order::ALL {
            let mut candidate = formulas.clone();
            let Some(rows) = eliminate::jacobian(&mut candidate.dag, &sources, &wanted, order)? else { continue };
            let mut derived = Vec::new();
            for (entry, row) in entries.iter().zip(rows) {
                derived.extend((first_wanted(entry)..).zip(row).map(|(by, value)| Entry {
                    result: entry.result.clone(),
                    by: [&entry.by[..], &[by]].concat(),
                    value,
                }));
            }
            for entry in &derived {
                let by: Vec<&Place> = entry.by.iter().map(|&input| &inputs[input].0).collect();
                candidate.results.push((entry.result.derivative(&by), entry.value));
                // The Hessian by one array is a matrix, which has both its halves.
                if let [x, y] = by[..]
                    && x.name == y.name
                    && x != y
                {
                    candidate.results.push((entry.result.derivative(&[y, x]), entry.value));
                }
            }
            let cost =
                candidate.program(self)?.optimize(&trial)?.cost(CostModel::new(self.dialect).minimizing(options.cost));
            if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                best = Some((cost, (candidate, derived)));
            }
        }
        best.map(|best| best.1).ok_or_else(|| {
            Error::new(format!(
                "the derivatives need more than {} operations, which is the limit",
                crate::limits::DERIVATIVE_OPERATIONS
            ))
        })
    }
}
