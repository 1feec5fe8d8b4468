//! What must be known of all the formulas before the first is lowered.

use dagopt_core::{Binary, Formulas, Node, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use super::operator::Operator;

/// Whether a sum reads a product that must be rounded, so that the two may not be fused.
pub(super) fn adds_fragile_product(formulas: &Formulas) -> bool {
    let mut is_product: Vec<bool> = Vec::with_capacity(formulas.nodes.len());
    for (node, mark) in formulas.nodes.iter().zip(&formulas.marks) {
        if let Node::Binary(Binary::Add | Binary::Sub, a, b) = *node
            && (is_product[a] || is_product[b])
        {
            return true;
        }
        let passes_on = matches!(node, Node::Negate(_) | Node::Choose(..))
            && node.operands().iter().any(|&operand| is_product[operand]);
        is_product.push(passes_on || mark.is_fragile && matches!(node, Node::Binary(Binary::Mul | Binary::Pow, ..)));
    }
    false
}

pub(super) fn fragile_calls(formulas: &Formulas) -> FxHashSet<Operator> {
    let fragile = formulas.nodes.iter().zip(&formulas.marks).filter(|(_, mark)| mark.is_fragile);
    fragile.filter_map(|(node, _)| Operator::new(node.arithmetic()?, Ty::F64)).collect()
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
