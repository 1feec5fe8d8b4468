//! What must be known of all the formulas before the first is lowered.

use dagopt_core::{Binary, Formulas, Node};
use rustc_hash::FxHashMap;

/// Whether a sum reads a product that must be rounded, so that the two may not be fused.
pub(super) fn adds_fragile_product(formulas: &Formulas) -> bool {
    let mut is_product: Vec<bool> = Vec::with_capacity(formulas.nodes.len());
    for (node, mark) in formulas.nodes.iter().zip(&formulas.marks) {
        is_product.push(match node {
            &Node::Binary(Binary::Add | Binary::Sub, a, b) if is_product[a] || is_product[b] => return true,
            &Node::Negate(x) => is_product[x],
            &Node::Choose(_, a, b) => is_product[a] || is_product[b],
            node => mark.is_fragile && matches!(node, Node::Binary(Binary::Mul | Binary::Pow, ..)),
        });
    }
    false
}

/// For each array, one more than the largest literal subscript in each place among the accesses that always happen.
pub(super) fn sure_extents(formulas: &Formulas) -> FxHashMap<&str, Vec<u64>> {
    let mut all = FxHashMap::<&str, Vec<u64>>::default();
    for (node, mark) in formulas.nodes.iter().zip(&formulas.marks) {
        let (Node::Load(array, indices) | Node::Store(array, indices, _), false) = (node, mark.is_guarded) else {
            continue;
        };
        let extents = all.entry(array).or_insert_with(|| vec![0; indices.len()]);
        for (extent, &index) in extents.iter_mut().zip(indices) {
            if let Node::Constant(number) = &formulas.nodes[index]
                && let Some(index @ 0..) = number.to_i64()
            {
                *extent = (index as u64 + 1).max(*extent);
            }
        }
    }
    all
}
