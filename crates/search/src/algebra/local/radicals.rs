//! Fractional powers of one base, made from as few calls as possible.

use dagopt_core::{ACCURATE_POWER, Math, Op, Rational, Relation, Ty, Value};
use rustc_hash::FxHashMap;

use super::verify::rewrite;
use crate::dag::{Block, Dag, NodeId};

/// An exponent with more bits than this is no fraction that anyone meant.
const EXPONENT_BITS: usize = 16;

/// The base and the exponent.
fn radical(dag: &Dag, node: NodeId) -> Option<(NodeId, Rational)> {
    let head = dag.head(node);
    let exponent = match (head.op, dag.operands(node)) {
        _ if head.ty != Ty::REAL || !head.is_plain() || dag.dialect.platform.is_complex => return None,
        (Op::Math(Math::Sqrt), _) => Rational::from(2).reciprocal(),
        (Op::Pow, &[_, exponent]) => {
            dag.value(exponent)?.to_rational().filter(|x| !x.is_integer() && x.bits() <= EXPONENT_BITS)?
        }
        _ => return None,
    };
    Some((dag.operands(node)[0], exponent))
}

/// Lets one power serve all those that differ from it by a whole power. `None` if no two are so related.
pub(super) fn share_radicals(block: &Block) -> Option<Block> {
    let (dag, mut has_related) = (&block.dag, false);
    let mut radicals = dag.ids().filter_map(|node| Some((node, radical(dag, node)?))).peekable();
    radicals.peek()?;
    // `x**0.7 / x` is NaN at zero, where `x**-0.3` is infinite. And `sqrt(x) / x**3` would overflow long before
    // `x**-2.5` does. So stable algebra keeps three kinds of exponent apart.
    let kind = |exponent: &Rational| [0, -1].map(|end| dag.dialect.keeps_accuracy && *exponent < Rational::from(end));
    let class = |base: NodeId, exponent: &Rational| (base, exponent - &exponent.floor(), kind(exponent));
    // The exponent that serves each class: the least positive one, or else the greatest. Only a negative power is
    // then made by dividing, and its base cannot be zero.
    let mut served_by: FxHashMap<(NodeId, Rational, [bool; 2]), Rational> = FxHashMap::default();
    let uses = block.count_uses();
    for (_, (base, exponent)) in radicals.filter(|(node, _)| uses[node.index()] > 0) {
        let nearness = |exponent: &Rational| (exponent.is_negative(), exponent.abs());
        let entry =
            served_by.entry(class(base, &exponent)).and_modify(|_| has_related = true).or_insert(exponent.clone());
        *entry = std::cmp::min_by_key(exponent, entry.clone(), nearness);
    }
    let rebuilt = has_related.then(|| {
        rewrite(block, |out, node| {
            let (base, exponent) = radical(dag, node)?;
            let (server, head) = (&served_by[&class(base, &exponent)], dag.head(node));
            let (base, dag) = (out.copy(base), &mut out.new.dag);
            let mut power = |exponent: Rational| match exponent.reciprocal().to_i64() {
                Some(2) if dag.dialect.platform.has(Math::Sqrt) => dag.derive(head, Op::Math(Math::Sqrt), &[base]),
                _ => {
                    let exponent = dag.constant(Ty::REAL, Value::Real(exponent));
                    dag.derive(head, Op::Pow, &[base, exponent])
                }
            };
            let (root, gap) = (power(server.clone()), &exponent - server);
            let whole = (!gap.is_zero()).then(|| power(gap.abs()));
            Some(whole.map_or(root, |whole| {
                dag.derive(head, if gap.is_negative() { Op::Div } else { Op::Mul }, &[root, whole])
            }))
        })
    })?;
    Some(rebuilt.0)
}

/// The degrees of the roots that square and cube roots give, taken one after another.
const ROOTS: [(i64, &[Math]); 5] = {
    use Math::{Cbrt, Sqrt};
    [(2, &[Sqrt]), (3, &[Cbrt]), (4, &[Sqrt, Sqrt]), (6, &[Cbrt, Sqrt]), (8, &[Sqrt, Sqrt, Sqrt])]
};

/// A power as the `whole` power of its base, times the power `rest` of a root.
struct Plan {
    base: NodeId,
    roots: &'static [Math],
    whole: i64,
    rest: i64,
    is_negative: bool,
}

/// Makes powers of square and cube roots, which take far less time than `pow`: `x**(-4/3)` is `1 / (x * cbrt(x))`.
/// `None` if the block has no such power.
pub(super) fn powers_from_roots(block: &Block) -> Option<Block> {
    let dag = &block.dag;
    let plan = |node: NodeId| {
        if dag.op(node) != Op::Pow {
            return None;
        }
        let (base, exponent) = radical(dag, node)?;
        let (count, degree, roots) = ROOTS
            .into_iter()
            .find_map(|(degree, roots)| Some(((&exponent * &Rational::from(degree)).to_i64()?, degree, roots)))?;
        if (count / degree).unsigned_abs() > ACCURATE_POWER || !roots.iter().all(|&root| dag.dialect.platform.has(root))
        {
            return None;
        }
        Some(Plan { base, roots, whole: count.abs() / degree, rest: count.abs() % degree, is_negative: count < 0 })
    };
    dag.ids().find_map(plan)?;
    let (rebuilt, _) = rewrite(block, |out, node| {
        let (Plan { base, roots, whole, rest, is_negative }, head) = (plan(node)?, dag.head(node));
        let (base, dag) = (out.copy(base), &mut out.new.dag);
        let mut root = roots.iter().fold(base, |inner, &root| dag.derive(head, Op::Math(root), &[inner]));
        // A negative number has a cube root, but no such power. In an arm of a choice, `0/0` is NaN. The test
        // `x + x < x` passes over minus infinity, whose powers are numbers.
        if roots == [Math::Cbrt] && dag.dialect.keeps_accuracy {
            let zero = dag.number(Ty::REAL, 0);
            let double = dag.derive(head, Op::Add, &[base, base]);
            let is_negative = dag.derive(head, Op::Compare(Relation::Lt), &[double, base]);
            let failure = dag.derive(head, Op::Div, &[zero, zero]);
            root = dag.derive(head, Op::Select, &[is_negative, failure, root]);
        }
        let [whole, rest] = [(base, whole), (root, rest)].map(|(base, exponent)| {
            let exponent = dag.number(Ty::REAL, exponent);
            dag.derive(head, Op::Pow, &[base, exponent])
        });
        let (power, one) = (dag.derive(head, Op::Mul, &[whole, rest]), dag.number(Ty::REAL, 1));
        Some(if is_negative { dag.derive(head, Op::Div, &[one, power]) } else { power })
    });
    Some(rebuilt)
}
