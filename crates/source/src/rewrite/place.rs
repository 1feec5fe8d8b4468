//! Chooses which new values get temporaries, where those are computed, and what they are called.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Op, Value};
use super::reading::Reading;
use super::scopes::Site;
use crate::text::words;

/// The most operations in one new statement. Fortran limits the lines of a statement, and readers their patience.
const STATEMENT_OPERATIONS: usize = 24;

pub(super) struct Temporary {
    pub value: Value,
    pub name: String,
    pub site: Site,
}

impl Reading<'_> {
    /// The temporaries, each after those that it reads. Each stands before its first use, in the innermost block that
    /// has run before all its uses, so work for one optional result stays under that result's guard.
    pub fn temporaries(&self, values: &[Value]) -> Option<Vec<Temporary>> {
        let graph = &self.graph;
        let (mut sites, mut uses): (Vec<Option<Site>>, _) =
            (vec![None; graph.nodes.len()], vec![0_usize; graph.nodes.len()]);
        let mut pending: Vec<(Value, Site, usize)> =
            values.iter().zip(&self.holes).map(|(&value, hole)| (value, hole.site.clone(), 1)).collect();
        // A comparison has no type to declare, and a seal no text, so both are written at each use.
        let is_repeated = |value: Value| graph.is_test(value) || matches!(graph[value].op, Op::Seal(_));
        for value in (0..graph.nodes.len()).rev() {
            for (read, site, count) in pending.drain(..).filter(|use_| !graph[use_.0].traits.is_constant) {
                sites[read] = Some(
                    sites[read].as_ref().map_or(Some(site.clone()), |known| self.scopes.before_both(known, &site))?,
                );
                uses[read] += count;
            }
            let Some(site) = &sites[value] else { continue };
            if matches!(graph[value].op, Op::Seal(scope) if !self.scopes.sees(site.scope, scope)) {
                return None;
            }
            pending.extend(
                graph[value]
                    .operands
                    .iter()
                    .map(|&operand| (operand, site.clone(), if is_repeated(value) { uses[value] } else { 1 })),
            );
        }
        let (mut old_names, mut new_names) = (self.old_names(), self.new_names());
        let (mut sizes, mut temporaries) = (vec![0; graph.nodes.len()], Vec::new());
        for (value, site) in sites.into_iter().enumerate().filter_map(|(value, site)| Some((value, site?))) {
            let node = &graph[value];
            sizes[value] = usize::from(!node.operands.is_empty())
                + node.operands.iter().map(|&operand| sizes[operand]).sum::<usize>();
            let is_named = match node.op {
                Op::Atom(atom) => {
                    uses[value] > 1 && (!self.memory.atoms[atom].is_primary || self.memory.atoms[atom].needs_cast)
                }
                _ => {
                    !is_repeated(value)
                        && (uses[value] > 1 || sizes[value] > STATEMENT_OPERATIONS || old_names.contains_key(&value))
                }
            };
            if is_named {
                sizes[value] = 0;
                temporaries.push(Temporary { value, name: String::new(), site });
            }
        }
        temporaries.sort_by_key(|temporary| temporary.site.span.start);
        for temporary in &mut temporaries {
            temporary.name = old_names.remove(&temporary.value).or_else(|| new_names.next())?;
        }
        Some(temporaries)
    }

    /// The names that people gave to values that are still computed. Names such as `t12` say nothing.
    fn old_names(&self) -> FxHashMap<Value, String> {
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        self.variables.iter().for_each(|variable| *counts.entry(&variable.name).or_default() += 1);
        let is_usable = |&var: &usize| {
            let variable = &self.variables[var];
            self.is_removed(var)
                && counts[&*variable.name] == 1
                && variable.ty.scalar().is_some()
                && !is_numbered(&variable.name)
                && !self.function.outer.contains_key(&variable.name)
        };
        (0..self.variables.len())
            .rev()
            .filter(is_usable)
            .map(|var| (self.assigned[&var], self.variables[var].name.clone()))
            .collect()
    }

    /// Names like those of the temporaries that the function had, which nothing in it uses.
    fn new_names(&self) -> impl Iterator<Item = String> {
        let (unit, function) = (self.unit, self.function);
        let removed =
            (0..self.variables.len()).filter(|&var| self.is_removed(var)).map(|var| self.variables[var].name.as_str());
        let stem = removed
            .into_iter()
            .find(|name| is_numbered(name))
            .map_or("t", |name| name.trim_end_matches(|c: char| c.is_ascii_digit()));
        let others = unit
            .macros
            .iter()
            .chain(&unit.in_macros)
            .chain(&unit.defined)
            .chain(function.outer.keys())
            .map(String::as_str);
        let taken: FxHashSet<String> =
            words(&unit.text.code[function.span.clone()]).chain(others).map(|word| unit.key(word)).collect();
        // A name that a module gives may not be declared again, and its name is not in the text.
        let stem = if unit.language.is_fortran() { "tmp_" } else { stem };
        (1..).map(move |number| format!("{stem}{number}")).filter(move |name| !taken.contains(name))
    }
}

/// Whether a name is a letter or `tmp` with a number, as generators make them.
fn is_numbered(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.len() < name.len() && ["t", "x", "a", "w", "v", "tmp", "temp"].contains(&stem.trim_matches('_'))
}
