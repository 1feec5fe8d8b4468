//! Random classroom blocks.

pub const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

/// With `has_memory`, it also has elements of `m` and `write`.
pub fn random_block(seed: u64, has_memory: bool) -> Vec<String> {
    let mut state = seed;
    let mut pick = |choices: &[&'static str]| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        choices[(state >> 33) as usize % choices.len()]
    };
    let statement = |_| {
        let [target, x, y, z] = [(); 4].map(|()| pick(&NAMES));
        let [first, second, number] =
            [pick(&["+", "-", "+", "*"]), pick(&["+", "-"]), pick(&["2", "3", "10", "-7", "15"])];
        match (pick(&["copy", "number", "long", "plain", "plain", "plain", "load", "store", "write"]), has_memory) {
            ("copy", _) => format!("{target} = {x}"),
            ("number", _) => format!("{target} = {x} {first} {number}"),
            ("long", _) => format!("{target} = ({x} {second} {y}) {first} {z}"),
            ("load", true) => format!("{target} = m[{x} & 1]"),
            ("store", true) => format!("m[{x} & 1] = {y}"),
            ("write", true) => format!("write {x}"),
            _ => format!("{target} = {x} {first} {y}"),
        }
    };
    (0..3 + seed % 8).map(statement).collect()
}
