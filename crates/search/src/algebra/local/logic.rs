//! Resubstitution in mixed bitwise code, as logic synthesis does it (Mishchenko and Brayton, 2006).
//!
//! A node is seen as a function of up to four earlier ones, its cut. Its truth table holds its value for each way to
//! make those all zeros or all ones. If fewer operations give that table than the node has to itself, they replace it.
//! The table also decides plain sums of such functions, so a sum can give way to a bitwise operation within other ones.

use dagopt_core::{Head, Op, Ty};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::dag::{Dag, NodeId, Rebuilder};

const MOST_LEAVES: usize = 4;
/// The most operations between a node and its cut, and the most that are made in their place.
const MOST_INNER: usize = 10;
const MOST_NEW: usize = 3;
/// How many searches for that many operations one block may have. Each takes about 0.1 ms.
const MOST_DEEP_SEARCHES: usize = 20_000;

type Rows = [i64; 1 << MOST_LEAVES];

/// Equal tables are equal functions.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Table {
    rows: Rows,
    /// Whether it is a sum that no bitwise function equals.
    is_sum: bool,
}

impl Table {
    fn bitwise(rows: Rows) -> Table {
        Table { rows, is_sum: false }
    }

    fn is_constant(&self) -> bool {
        self.rows.iter().all(|&row| row == self.rows[0])
    }

    /// Whether it is a constant, or treats all bits alike.
    fn is_uniform(&self) -> bool {
        self.rows.iter().all(|&row| row == 0 || row == -1) || self.is_constant()
    }

    /// `None` where a table no longer decides the function: for a mask under a sum, or a sum under a mask.
    fn apply(op: Op, ty: Ty, a: &Table, b: &Table) -> Option<Table> {
        // A sum in which nothing is carried is an `or`, whatever masks its terms have.
        let are_apart = !a.is_sum && !b.is_sum && a.rows.iter().zip(b.rows).all(|(a, b)| a & b == 0);
        let is_sum = op == Op::Sub || op == Op::Add && !are_apart;
        if ![a, b].iter().all(|x| if is_sum { x.is_sum || x.is_uniform() } else { !x.is_sum }) {
            return None;
        }
        let table = Table::bitwise(std::array::from_fn(|row| word(op, ty, a.rows[row], b.rows[row])));
        Some(Table { is_sum: is_sum && !table.is_uniform(), ..table })
    }
}

fn word(op: Op, ty: Ty, a: i64, b: i64) -> i64 {
    match op {
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Add => ty.wrap(a.wrapping_add(b)),
        _ => ty.wrap(a.wrapping_sub(b)),
    }
}

#[derive(Clone, Copy)]
enum Source {
    Node(NodeId),
    Constant,
    /// The operands are places among the terms.
    Gate(Op, usize, usize),
}

#[derive(Clone, Copy)]
struct Term {
    table: Table,
    source: Source,
    /// The leaves that it reads, as bits, and whether it reads one twice.
    leaves: u8,
    repeats: bool,
}

/// The terms that exist already or could be made, in the search for one table.
struct Terms<'a> {
    dag: &'a Dag,
    ty: Ty,
    ops: &'a [Op],
    all: Vec<Term>,
}

impl Terms<'_> {
    fn push(&mut self, term: Term) -> usize {
        self.all.push(term);
        self.all.len() - 1
    }

    fn constant(&mut self, value: i64) -> usize {
        self.push(Term {
            table: Table::bitwise(std::array::from_fn(|_| value)),
            source: Source::Constant,
            leaves: 0,
            repeats: false,
        })
    }

    fn gate(&self, op: Op, first: usize, second: usize) -> Option<Term> {
        let (a, b) = (&self.all[first], &self.all[second]);
        let (leaves, repeats) = (a.leaves | b.leaves, a.repeats || b.repeats || a.leaves & b.leaves != 0);
        Some(Term {
            table: Table::apply(op, self.ty, &a.table, &b.table)?,
            source: Source::Gate(op, first, second),
            leaves,
            repeats,
        })
    }

    /// Each read of an undefined value may see another one, so a new term must read it only once.
    fn is_allowed(&self, term: &Term) -> bool {
        !(term.repeats && self.dag.dialect.undefined_values)
    }

    /// Each operation on one term of `left` and one of `right`, in either order.
    fn pairs<'b>(&'b self, left: &'b [usize], right: &'b [usize]) -> impl Iterator<Item = (Op, usize, usize)> + 'b {
        let is_symmetric = std::ptr::eq(left, right);
        let pairs = left
            .iter()
            .flat_map(move |&a| right.iter().filter(move |&&b| !is_symmetric || a < b).map(move |&b| (a, b)));
        pairs.flat_map(|(a, b)| {
            self.ops
                .iter()
                .flat_map(move |&op| [(op, a, b), (op, b, a)].into_iter().take(1 + usize::from(op == Op::Sub)))
        })
    }

    fn combine(&mut self, left: &[usize], right: &[usize]) -> Vec<usize> {
        let gates = self.pairs(left, right).filter_map(|(op, a, b)| self.gate(op, a, b));
        let gates: Vec<Term> = gates.filter(|gate| self.is_allowed(gate)).collect();
        gates.into_iter().map(|gate| self.push(gate)).collect()
    }

    /// One operation that gives `target` from a term of `left` and one of `right`.
    fn find(&mut self, target: &Table, left: &[usize], right: &[usize]) -> Option<usize> {
        let fits = |&(op, a, b): &(Op, usize, usize)| {
            let (a, b) = (&self.all[a].table.rows, &self.all[b].table.rows);
            (0..a.len()).all(|row| word(op, self.ty, a[row], b[row]) == target.rows[row])
        };
        let mut gates = self.pairs(left, right).filter(fits).filter_map(|(op, a, b)| self.gate(op, a, b));
        let gate = gates.find(|gate| gate.table == *target && self.is_allowed(gate));
        drop(gates);
        Some(self.push(gate?))
    }

    /// The same with a constant for the second operand, which the target decides.
    fn find_with_constant(&mut self, target: &Table, terms: &[usize]) -> Option<usize> {
        let (any, all) = target.rows.iter().fold((0, -1), |(any, all), row| (any | row, all & row));
        for (&term, &op) in terms.iter().flat_map(|term| self.ops.iter().map(move |op| (term, op))) {
            let (wanted, own) = (target.rows[0], self.all[term].table.rows[0]);
            let constant = self.constant(match op {
                Op::And => any,
                Op::Or => all,
                Op::Xor => wanted ^ own,
                Op::Add => word(Op::Sub, self.ty, wanted, own),
                _ => word(Op::Add, self.ty, wanted, own),
            });
            let gate = if op == Op::Sub { self.gate(op, constant, term) } else { self.gate(op, term, constant) };
            if let Some(gate) = gate.filter(|gate| gate.table == *target && self.dag.dialect.immediates) {
                return Some(self.push(gate));
            }
            self.all.pop();
        }
        None
    }

    /// The cheapest term for `target` that adds at most `most` operations to `known`, and how many it adds.
    fn cheapest(&mut self, target: &Table, known: &[usize], most: usize) -> Option<(usize, usize)> {
        let same = known.iter().copied().find(|&term| self.all[term].table == *target);
        if let Some(term) = same.or_else(|| target.is_constant().then(|| self.constant(target.rows[0]))) {
            return Some((term, 0));
        }
        let (mut single, mut longer) = (Vec::new(), Vec::new());
        (1..=most).find_map(|count| {
            match count {
                1 => {}
                2 => single = self.combine(known, known),
                _ => longer = self.combine(&single, known),
            }
            let terms = [known, &single, &longer][count - 1];
            let found = self.find(target, terms, known).or_else(|| self.find_with_constant(target, terms));
            Some((found.or_else(|| (count == MOST_NEW).then(|| self.find(target, &single, &single))?)?, count))
        })
    }

    fn build(&self, term: usize, head: Head, out: &mut Rebuilder) -> NodeId {
        match self.all[term].source {
            Source::Node(node) => out.copy(node),
            Source::Constant => out.new.dag.number(head.ty, self.all[term].table.rows[0]),
            Source::Gate(op, a, b) => {
                let operands = [a, b].map(|operand| self.build(operand, head, out));
                out.new.dag.derive(head, op, &operands)
            }
        }
    }
}

pub(super) fn is_bitwise(op: Op) -> bool {
    matches!(op, Op::And | Op::Or | Op::Xor)
}

/// Whether a table can be made for a node from those of its operands.
fn is_inner(dag: &Dag, node: NodeId) -> bool {
    let head = dag.head(node);
    head.is_plain() && (is_bitwise(head.op) || matches!(head.op, Op::Add | Op::Sub) && head.ty.is_int())
}

/// The operations between a node and a cut, in order, and the leaves of that cut.
#[derive(Default)]
struct Cone {
    inner: SmallVec<[NodeId; MOST_INNER]>,
    leaves: SmallVec<[NodeId; 2 * MOST_LEAVES]>,
}

impl Cone {
    fn new_leaves(&self, dag: &Dag, node: NodeId) -> impl Iterator<Item = NodeId> {
        let is_known = |operand: &NodeId| self.inner.contains(operand) || self.leaves.contains(operand);
        dag.operands(node).iter().copied().filter(move |operand| dag.integer(*operand).is_none() && !is_known(operand))
    }

    fn open(&mut self, dag: &Dag, node: NodeId) {
        let mut new: SmallVec<[NodeId; 2]> = self.new_leaves(dag, node).collect();
        new.dedup();
        self.leaves.retain(|leaf| *leaf != node);
        self.leaves.extend(new);
        self.inner.insert(self.inner.partition_point(|&inner| inner < node), node);
    }

    /// Opens the leaf that adds the fewest others, so that paths which part come together again.
    fn grow(&mut self, dag: &Dag) -> bool {
        let choices = self.leaves.iter().filter(|&&leaf| is_inner(dag, leaf));
        let best = choices.map(|&leaf| (self.new_leaves(dag, leaf).count(), std::cmp::Reverse(leaf))).min();
        let best = best.filter(|best| self.leaves.len() + best.0 <= MOST_LEAVES + 1 && self.inner.len() < MOST_INNER);
        best.map(|best| self.open(dag, best.1.0)).is_some()
    }

    /// Only mixed operators, on a value that is read twice or on two constants, can be simpler than the parts make them.
    fn is_promising(&self, dag: &Dag) -> bool {
        let ops = || self.inner.iter().map(|&node| dag.op(node));
        let is_mixed = ops().any(is_bitwise) && ops().any(|op| op != dag.op(self.inner[0]));
        let has_constant =
            self.inner.iter().flat_map(|&node| dag.operands(node)).any(|&read| dag.value(read).is_some());
        is_mixed && self.inner.len() >= self.leaves.len() + usize::from(has_constant)
    }

    /// The operations that nothing needs once the last is gone.
    fn private(&self, dag: &Dag, uses: &[u32]) -> SmallVec<[NodeId; MOST_INNER]> {
        let mut private = SmallVec::<[NodeId; MOST_INNER]>::new();
        for &node in self.inner.iter().rev() {
            let reads = private.iter().flat_map(|&user| dag.operands(user)).filter(|&&read| read == node).count();
            private.extend((private.is_empty() || reads == uses[node.index()] as usize).then_some(node));
        }
        private
    }
}

#[derive(Default)]
pub(super) struct Logic {
    /// The operations that were saved by replacing a node.
    savings: FxHashMap<NodeId, usize>,
    deep_searches: usize,
}

impl Logic {
    /// All passes over a block share one allowance of deep searches.
    pub fn begin_pass(&mut self) {
        self.savings.clear();
    }

    /// The new node for an old one, if there is a cheaper one. `uses` are those of the old nodes.
    pub fn simplify(&mut self, out: &mut Rebuilder, node: NodeId, uses: &[u32]) -> Option<NodeId> {
        let (dag, head) = (&out.old.dag, out.old.dag.head(node));
        let reads_bits = || dag.operands(node).iter().any(|&operand| is_bitwise(dag.op(operand)));
        if !is_inner(dag, node) || !(is_bitwise(head.op) || reads_bits()) {
            return None;
        }
        let (mut cone, mut best) = (Cone::default(), None::<(usize, Terms, usize)>);
        cone.open(dag, node);
        while cone.grow(dag) {
            let private = if cone.is_promising(dag) { cone.private(dag, uses) } else { continue };
            let saved: usize = private.iter().filter_map(|inner| self.savings.get(inner)).sum();
            let Some(most) = private.len().checked_sub(saved + 1 + best.as_ref().map_or(0, |best| best.0)) else {
                continue;
            };
            let Some((mut terms, known, target)) = tables(dag, &cone, &private) else { continue };
            self.deep_searches += usize::from(most >= MOST_NEW);
            let most = most.min(MOST_NEW - usize::from(self.deep_searches > MOST_DEEP_SEARCHES));
            if let Some((term, count)) = terms.cheapest(&target, &known, most) {
                best = Some((private.len() - saved - count, terms, term));
            }
        }
        let (saving, terms, term) = best?;
        self.savings.insert(node, saving);
        Some(terms.build(term, head, out))
    }
}

/// The terms of a cone, those of them that stay in any case, and the table of its last node.
fn tables<'a>(dag: &'a Dag, cone: &Cone, private: &[NodeId]) -> Option<(Terms<'a>, Vec<usize>, Table)> {
    let has_sums = cone.inner.iter().any(|&node| !is_bitwise(dag.op(node)));
    // Bril has neither constant operands nor xor.
    let count = if !dag.dialect.immediates { 2 } else { 3 + 2 * usize::from(has_sums) };
    let ops = &[Op::And, Op::Or, Op::Xor, Op::Add, Op::Sub][..count];
    let mut terms = Terms { dag, ty: dag.head(cone.inner[0]).ty, ops, all: Vec::new() };
    let mut places = SmallVec::<[(NodeId, usize); 2 * MOST_INNER]>::new();
    for (bit, &leaf) in cone.leaves.iter().enumerate() {
        let table = Table::bitwise(std::array::from_fn(|row| -((row >> bit & 1) as i64)));
        places.push((leaf, terms.push(Term { table, source: Source::Node(leaf), leaves: 1 << bit, repeats: false })));
    }
    for &node in &cone.inner {
        let [a, b] = [0, 1].map(|slot| {
            let operand = dag.operands(node)[slot];
            places
                .iter()
                .find(|place| place.0 == operand)
                .map(|place| place.1)
                .or_else(|| Some(terms.constant(dag.integer(operand)?)))
        });
        let gate = terms.gate(dag.op(node), a?, b?)?;
        places.push((node, terms.push(Term { source: Source::Node(node), ..gate })));
    }
    let stays = places.iter().filter(|place| !private.contains(&place.0) && terms.is_allowed(&terms.all[place.1]));
    let (known, target) = (stays.map(|place| place.1).collect(), terms.all.last()?.table);
    Some((terms, known, target))
}
