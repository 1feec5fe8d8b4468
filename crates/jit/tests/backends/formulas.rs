//! Seeded random formulas and numbers.

use dagopt_core::{Binary, Formulas, Mark, Math, Node, Random};

pub const EDGES: [f64; 18] = [
    0.0,
    f64::INFINITY,
    f64::NAN,
    1.0,
    0.5,
    2.0,
    3.0,
    1.0 - f64::EPSILON / 2.0,
    1.0 + f64::EPSILON,
    f64::MIN_POSITIVE,
    5e-324,
    1e-40,
    f64::MAX,
    1e30,
    709.9,
    745.1,
    1e10,
    std::f64::consts::PI,
];

const OPERATORS: [Binary; 11] = {
    use Binary::*;
    [Add, Sub, Mul, Div, Rem, Lt, Le, Gt, Ge, Eq, Ne]
};

/// The functions whose results are exact or correctly rounded.
const EXACT: [Math; 11] = {
    use Math::*;
    [Abs, Min, Max, Fmin, Fmax, Minimum, Maximum, Floor, Ceil, Sqrt, Sign]
};

pub fn number(random: &mut Random) -> f64 {
    let size = match random.below(20) {
        0 => random.pick(&EDGES),
        1 => f64::from_bits(random.bits()),
        2 | 3 => random.below(4) as f64,
        4..8 => (80.0 * random.fraction() - 40.0).exp2(),
        _ => 3.0 * random.fraction(),
    };
    if random.percent(30) { -size } else { size }
}

pub struct Recipe {
    pub inputs: usize,
    pub operations: usize,
    pub outputs: usize,
    /// Whether nothing is fused, and no function is approximated.
    pub is_exact: bool,
}

pub fn formulas(recipe: &Recipe, random: &mut Random) -> Formulas {
    let mut formulas = Formulas::default();
    (0..recipe.inputs).for_each(|input| _ = formulas.push(Node::Input(input)));
    while formulas.nodes.len() < recipe.inputs + recipe.operations {
        let count = formulas.nodes.len();
        // Near operands make chains that can be fused, and far ones keep many values alive.
        let [a, b, c] = [70, 20, 20].map(|chance| {
            let reach = if random.percent(chance) { count.min(2) } else { count };
            count - 1 - random.below(reach)
        });
        let node = match random.below(20) {
            0 | 1 => Node::Constant(number(random).into()),
            2 | 3 => Node::Negate(a),
            4 => Node::Choose(a, b, c),
            5 | 6 => Node::Binary(random.pick(&OPERATORS), a, b),
            7 if !recipe.is_exact => Node::Binary(Binary::Pow, a, b),
            7..10 => {
                let function = random.pick(if recipe.is_exact { &EXACT } else { Math::ALL });
                Node::Math(function, [a, b][..function.arity()].to_vec())
            }
            _ if random.percent(50) => Node::Binary(random.pick(&OPERATORS[..3]), a, b),
            _ => Node::Binary(random.pick(&OPERATORS[..3]), b, a),
        };
        formulas.push_marked(node, Mark { is_fragile: recipe.is_exact || random.percent(10), ..Mark::default() });
    }
    let values = formulas.nodes.len();
    (0..recipe.outputs).for_each(|output| _ = formulas.push(Node::Output(output, random.below(values))));
    formulas
}

/// One operation on the inputs.
pub fn single(operation: Node) -> Formulas {
    let mut formulas = Formulas::default();
    for node in [Node::Input(0), Node::Input(1), operation, Node::Output(0, 2)] {
        formulas.push(node);
    }
    formulas
}
