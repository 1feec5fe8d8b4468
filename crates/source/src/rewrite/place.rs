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

/// Where a value is first needed, and how often.
#[derive(Clone)]
struct Need {
    site: Site,
    uses: usize,
}

impl Reading<'_> {
    /// A comparison has no type to declare, a seal no text, and a sign no cost once it is compiled. So they are written
    /// at each use.
    fn is_repeated(&self, value: Value) -> bool {
        let op = &self.graph[value].op;
        self.graph.is_test(value) || matches!(op, Op::Seal(_)) || *op == Op::Negate && self.typing.semantics.is_typed
    }

    /// Each value is needed in the innermost block that has run before all its uses, so work for one optional result
    /// stays under that result's guard. `None` if a value would leave a guard that it needs.
    fn needs(&self, values: &[Value]) -> Option<Vec<Option<Need>>> {
        let graph = &self.graph;
        let mut needs: Vec<Option<Need>> = vec![None; graph.nodes.len()];
        let holes = values.iter().zip(&self.found.holes);
        let mut pending: Vec<(Value, Need)> =
            holes.map(|(&value, hole)| (value, Need { site: hole.site.clone(), uses: 1 })).collect();
        for value in (0..graph.nodes.len()).rev() {
            for (read, need) in pending.drain(..).filter(|(read, _)| !graph[*read].traits.is_constant) {
                needs[read] = Some(match &needs[read] {
                    Some(known) => {
                        Need { site: self.scopes.before_both(&known.site, &need.site)?, uses: known.uses + need.uses }
                    }
                    None => need,
                });
            }
            let Some(Need { site, uses }) = &needs[value] else { continue };
            if matches!(graph[value].op, Op::Seal(scope) if !self.scopes.sees(site.scope, scope)) {
                return None;
            }
            let uses = if self.is_repeated(value) { *uses } else { 1 };
            pending.extend(graph[value].operands.iter().map(|&operand| (operand, Need { site: site.clone(), uses })));
        }
        Some(needs)
    }

    /// The temporaries, each after those that it reads.
    pub fn temporaries(&self, values: &[Value]) -> Option<Vec<Temporary>> {
        let (graph, needs) = (&self.graph, self.needs(values)?);
        let needed = || needs.iter().enumerate().filter_map(|(value, need)| Some((value, need.as_ref()?)));
        let can_raise =
            |value: Value| graph.can_fail(value) || self.price_of(value).time > 0 && graph[value].operands.is_empty();
        // Of two operations that raise different exceptions, the same one must come first.
        let mut last_shared: FxHashMap<usize, Value> = FxHashMap::default();
        if self.typing.semantics.raises && !self.typing.regroups {
            let mut raises = vec![false; graph.nodes.len()];
            for (value, need) in needed() {
                raises[value] = can_raise(value) || graph[value].operands.iter().any(|&operand| raises[operand]);
                if need.uses > 1 && raises[value] {
                    last_shared.insert(need.site.span.start, value);
                }
            }
        }
        let mut old_names = self.old_names();
        let (mut sizes, mut temporaries) = (vec![0; graph.nodes.len()], Vec::new());
        for (value, need) in needed() {
            let node = &graph[value];
            sizes[value] = usize::from(!node.operands.is_empty())
                + node.operands.iter().map(|&operand| sizes[operand]).sum::<usize>();
            let is_earlier = last_shared.get(&need.site.span.start).is_some_and(|&last| value < last);
            let is_named = match node.op {
                _ if is_earlier && can_raise(value) => true,
                Op::Atom(atom) => {
                    let atom = &self.memory.atoms[atom];
                    need.uses > 1 && (!atom.is_primary || atom.price.time > 0)
                }
                _ if self.is_repeated(value) => false,
                _ => {
                    need.uses > 1
                        || self.absorbs() && (sizes[value] > STATEMENT_OPERATIONS || old_names.contains_key(&value))
                }
            };
            if is_named {
                sizes[value] = 0;
                temporaries.push(Temporary { value, name: String::new(), site: need.site.clone() });
            }
        }
        temporaries.sort_by_key(|temporary| temporary.site.span.start);
        let mut new_names = self.new_names();
        for temporary in &mut temporaries {
            temporary.name = old_names.remove(&temporary.value).or_else(|| new_names.next())?;
        }
        Some(temporaries)
    }

    /// The names that people gave to values that are still computed. Names such as `t12` say nothing.
    fn old_names(&self) -> FxHashMap<Value, String> {
        let variables = &self.function.variables;
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        variables.iter().for_each(|variable| *counts.entry(&variable.name).or_default() += 1);
        let is_usable = |&var: &usize| {
            let name = &variables[var].name;
            let is_unique = counts[name.as_str()] == 1
                && !self.function.outer.contains_key(name)
                && !self.unit.defined.contains(name);
            self.is_removed(var) && is_unique && variables[var].ty.scalar().is_some() && !is_numbered(name)
        };
        (0..variables.len())
            .rev()
            .filter(is_usable)
            .map(|var| (self.found.assigned[&var], variables[var].name.clone()))
            .collect()
    }

    /// Names like those of the temporaries that the function had, which nothing in it uses.
    fn new_names(&self) -> impl Iterator<Item = String> {
        let (unit, function) = (self.unit, self.function);
        let removed = (0..function.variables.len()).filter(|&var| self.is_removed(var));
        let model = removed.map(|var| function.variables[var].name.as_str()).find(|name| is_numbered(name));
        let own_stem = model.map_or("t", |name| name.trim_end_matches(|c: char| c.is_ascii_digit()));
        let stem = unit.rules.style.as_ref().and_then(|style| style.stem).unwrap_or(own_stem);
        // A macro may use a name of the file that the function does not.
        let used: FxHashSet<String> =
            words(&unit.text.code[function.span.clone()]).map(|word| unit.key(word)).collect();
        let is_free = move |name: &String| {
            let is_global = [&unit.macros, &unit.defined, &unit.enumerators, &unit.type_names]
                .iter()
                .any(|names| names.contains(name));
            !used.contains(name) && !is_global && !function.outer.contains_key(name)
        };
        (1..).map(move |number| format!("{stem}{number}")).filter(is_free)
    }
}

/// Whether a name is a letter or `tmp` with a number, as generators make them.
fn is_numbered(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.len() < name.len() && ["t", "x", "a", "w", "v", "tmp", "temp"].contains(&stem.trim_matches('_'))
}
