//! Keeps the shapes and the types of values in languages that declare neither, where an operand may be an array.

use dagopt::Binary;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Op, Value};
use super::reading::{Context, Hole, Reading};
use crate::Language;

impl Reading<'_> {
    /// Where operands may be arrays, `x - x` is not `0` but `0 * x`, so a value that has lost an operand gets that
    /// added. Returns the holes that would still get another shape or type.
    pub fn keep_shapes(&mut self, values: &mut [Value]) -> Vec<usize> {
        let (graph, language) = (&mut self.graph, self.unit.language);
        if language.is_typed() {
            return Vec::new();
        }
        let mut arrays: Vec<Vec<u64>> = Vec::new();
        for node in &graph.nodes {
            let mut bits = Vec::new();
            if let (Op::Atom(atom), false) = (&node.op, node.traits.is_scalar) {
                bits.resize(atom / 64, 0);
                bits.push(1 << (atom % 64));
            }
            for &operand in &node.operands {
                bits.resize(bits.len().max(arrays[operand].len()), 0);
                bits.iter_mut().zip(&arrays[operand]).for_each(|(own, other)| *own |= other);
            }
            arrays.push(bits);
        }
        let (zero, mut misfits) = (graph.constant("0"), Vec::new());
        for (index, (hole, value)) in self.holes.iter().zip(values).enumerate() {
            let reads = |value: Value, atom: usize| {
                arrays[value].get(atom / 64).is_some_and(|bits| bits >> (atom % 64) & 1 == 1)
            };
            let is_widened =
                language == Language::Python && graph[*value].traits.is_float && !graph[hole.value].traits.is_float;
            let changed: Vec<usize> =
                (0..self.memory.atoms.len()).filter(|&atom| reads(hole.value, atom) != reads(*value, atom)).collect();
            if is_widened || changed.iter().any(|&atom| reads(*value, atom)) {
                misfits.push(index);
                continue;
            }
            for atom in changed {
                let nothing = graph.binary(Binary::Mul, zero, self.memory.atoms[atom].value);
                *value = if *value == zero { nothing } else { graph.binary(Binary::Add, *value, nothing) };
            }
        }
        misfits
    }

    /// Keeps Python's types. A float stays a float, a new array stays one of its own, and no new operation can
    /// overflow an array of small integers: `0.5*a + 0.5*b` must not become `0.5*(a + b)`.
    pub fn with_python_types(&mut self, values: Vec<Value>, written: usize) -> Vec<Value> {
        let (graph, holes) = (&mut self.graph, &self.holes);
        let uses = graph.uses(values.iter().copied());
        let in_integers = graph.uses(
            values.iter().zip(holes).filter(|(_, hole)| !graph[hole.value].traits.is_float).map(|(&value, _)| value),
        );
        let (mut typed, mut floats): (Vec<Value>, FxHashMap<Value, Value>) =
            ((0..uses.len()).collect(), FxHashMap::default());
        let float = |graph: &mut Graph, value: Value| match graph.integer(value) {
            Some(n) => graph.constant(&format!("{n}.0")),
            None => {
                let one = graph.constant("1.0");
                graph.binary(Binary::Mul, one, value)
            }
        };
        for value in
            (0..uses.len()).filter(|&value| uses[value] > 0 && !graph[value].operands.is_empty()).collect::<Vec<_>>()
        {
            let (op, mut operands) = (
                graph[value].op.clone(),
                graph[value].operands.iter().map(|&operand| typed[operand]).collect::<Vec<_>>(),
            );
            let can_overflow =
                matches!(op, Op::Negate | Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Pow))
                    && !graph[value].traits.is_constant;
            // The written `x**2` overflows where `x * x` does.
            let two = graph.constant("2");
            let is_square = op == Op::Binary(Binary::Mul) && operands[0] == operands[1];
            let is_new = value >= written && !(is_square && graph.binary(Binary::Pow, operands[0], two) < written);
            if can_overflow
                && is_new
                && in_integers[value] == 0
                && operands.iter().all(|&operand| !graph[operand].traits.is_float)
            {
                let is_free = |operand: &Value| {
                    graph[*operand].traits.is_constant && op != Op::Binary(Binary::Pow) || floats.contains_key(operand)
                };
                let slot = operands.iter().position(is_free).unwrap_or(0);
                operands[slot] = *floats.entry(operands[slot]).or_insert(float(graph, operands[slot]));
            }
            typed[value] = graph.add(op, operands);
        }
        let typed_hole = |(&value, hole): (&Value, &Hole)| {
            if graph[hole.value].traits.is_float && !graph[typed[value]].traits.is_float {
                float(graph, typed[value])
            } else {
                typed[value]
            }
        };
        let values: Vec<Value> = values.iter().zip(holes).map(typed_hole).collect();
        let uses = graph.uses(values.iter().copied());
        let own = |(value, hole): (Value, &Hole)| {
            let is_shared = uses[value] > 1 || matches!(graph[value].op, Op::Atom(_) | Op::Seal(_));
            if hole.context == Context::Kept && is_shared && !graph[value].traits.is_scalar {
                let one = graph.constant("1");
                return graph.append(Op::Binary(Binary::Mul), vec![one, value]);
            }
            value
        };
        values.into_iter().zip(holes).map(own).collect()
    }
}
