//! In which order to compute a block's values, and how many registers each takes.

use super::Values;

/// The textbooks' heuristic listing, reversed. As far as it can, it computes a value right after its left operand,
/// which is then still in a register.
pub fn heuristic_order(values: &Values) -> Vec<usize> {
    let before = |value: usize| values.all[value].operands.iter().chain(&values.all[value].after).copied();
    let (mut parents, mut is_listed, mut listing) =
        (vec![0; values.all.len()], vec![false; values.all.len()], Vec::new());
    values.operations().flat_map(before).for_each(|child| parents[child] += 1);
    // Parents come later, so the last value that is not listed has no parent that is not.
    for root in values.operations().rev() {
        let mut next = Some(root);
        while let Some(value) =
            next.filter(|&value| parents[value] == 0 && !is_listed[value] && !values.all[value].is_leaf())
        {
            is_listed[value] = true;
            listing.push(value);
            before(value).for_each(|child| parents[child] -= 1);
            next = values.all[value].operands.first().copied();
        }
    }
    listing.reverse();
    listing
}

/// The registers that each value takes as a tree, with no spill. `right_leaf` is what a leaf takes as a right operand:
/// 1 for Ershov's numbers, and 0 where an instruction can read it from memory.
pub fn ershov_numbers(values: &Values, right_leaf: usize) -> Vec<usize> {
    let mut numbers: Vec<usize> = Vec::new();
    for value in &values.all {
        numbers.push(match value.operands[..] {
            [left, right] => {
                let (a, b) = (numbers[left], if values.all[right].is_leaf() { right_leaf } else { numbers[right] });
                a.max(b) + usize::from(a == b)
            }
            [only] => numbers[only],
            _ => 1,
        });
    }
    numbers
}
