//! Keeps the shapes and the types of values in languages that declare neither, where an operand may be an array.

use dagopt::Binary;

use super::graph::{Op, Value};
use super::reading::Reading;

impl Reading<'_> {
    /// Where operands may be arrays, `x - x` is not `0` but `0 * x`, so a value that has lost an operand gets that
    /// added. Returns the holes that would still get another shape or type.
    pub fn keep_shapes(&mut self, values: &mut [Value]) -> Vec<usize> {
        let (graph, semantics) = (&mut self.graph, self.typing.semantics);
        if semantics.is_typed {
            return Vec::new();
        }
        // For each node, a bit for each atom that gives it its shape.
        let mut arrays: Vec<Vec<u64>> = Vec::new();
        for node in &graph.nodes {
            let mut bits = Vec::new();
            if let (Op::Atom(atom), false) = (&node.op, node.traits.is_scalar) {
                bits.resize(atom / 64, 0);
                bits.push(1 << (atom % 64));
            }
            for &operand in node.operands.iter().filter(|_| !node.traits.is_scalar) {
                bits.resize(bits.len().max(arrays[operand].len()), 0);
                bits.iter_mut().zip(&arrays[operand]).for_each(|(own, other)| *own |= other);
            }
            arrays.push(bits);
        }
        let reads =
            |value: Value, atom: usize| arrays[value].get(atom / 64).is_some_and(|bits| bits >> (atom % 64) & 1 == 1);
        let (zero, mut misfits) = (graph.constant("0"), Vec::new());
        for (index, (hole, value)) in self.found.holes.iter().zip(values).enumerate() {
            let changed: Vec<usize> =
                (0..self.memory.atoms.len()).filter(|&atom| reads(hole.value, atom) != reads(*value, atom)).collect();
            let was_float = graph[hole.value].traits.is_float;
            if semantics.has_integers && graph[*value].traits.is_float && !was_float
                || changed.iter().any(|&atom| reads(*value, atom))
            {
                misfits.push(index);
                continue;
            }
            for atom in changed {
                let nothing = graph.binary(Binary::Mul, zero, self.memory.atoms[atom].value);
                *value = if *value == zero { nothing } else { graph.binary(Binary::Add, *value, nothing) };
            }
            // A caller may pass integers for floats, and `2.0*x - x` is a float even then.
            if semantics.has_integers && was_float && !graph[*value].traits.is_float {
                let one = graph.constant("1.0");
                *value = match graph.integer(*value) {
                    Some(n) => graph.constant(&format!("{n}.0")),
                    None => graph.binary(Binary::Mul, one, *value),
                };
            }
        }
        misfits
    }

    /// In Python each hole made an array of its own, which may be changed later.
    pub fn with_own_objects(&mut self, mut values: Vec<Value>) -> Vec<Value> {
        let graph = &mut self.graph;
        let uses = graph.uses(values.iter().copied());
        for value in &mut values {
            let is_shared = uses[*value] > 1 || matches!(graph[*value].op, Op::Atom(_) | Op::Seal(_));
            if is_shared && !graph[*value].traits.is_scalar {
                let one = graph.constant("1");
                *value = graph.append(Op::Binary(Binary::Mul), vec![one, *value]);
            }
        }
        values
    }
}
