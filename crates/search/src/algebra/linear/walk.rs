//! Local search over the set of values that a linear circuit computes.
//!
//! Only the set is kept, with every triple `a + b = c` in it. Any two values of a triple give the third, so the set
//! stands for all the circuits that compute it, with and without cancellation. Two triples that share a value,
//! `a + b = x = c + d`, offer the new value `a - c = d - b`. It joins the set if some other value can then leave.

use dagopt_core::{Random, Rational};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::scaling;
use crate::algebra::Work;
use crate::algebra::parts::circuit::{Circuit, Kind, Law, Wire};

/// The filter has this many cells for each value, so that few lookups get past it.
const CELLS_PER_VALUE: usize = 128;
/// The values that a scan, or a derivation, goes through in one unit of work.
const SCANNED: usize = 64;
const DERIVED: usize = 8;
/// The moves that do nothing in one unit of work.
const IDLE_MOVES: usize = 4;
/// The chance, in percent, to try a move that can succeed only by luck.
const BOLDNESS: usize = 20;
/// The chance that a move may add a value, while the set has fewer than so many more than the best.
const HEAT: f64 = 0.001;
const SLACK: usize = 3;
/// After so many moves, one value is tested for being spare.
const MOVES_PER_TEST: usize = 50;

#[derive(Clone, Default)]
struct Member {
    /// Each pair of other members whose sum it is.
    pairs: SmallVec<[[Wire; 2]; 4]>,
    /// The members that are a constant times this one, each with the index of the constant.
    multiples: SmallVec<[(u32, u32); 1]>,
    /// An input, an output, or either end of a product.
    is_pinned: bool,
}

/// A value is a word: the atoms are random, and sums wrap. A product with a constant counts as a new atom.
#[derive(Clone)]
struct Values {
    is_xor: bool,
    /// Zero marks a free slot.
    words: Vec<u64>,
    members: Vec<Member>,
    free: Vec<usize>,
    wires: FxHashMap<u64, Wire>,
    /// How many words of `wires` have each run of high bits.
    filter: Vec<u8>,
    shift: u32,
    atoms: usize,
    /// For each member, the turn in which it was last derived.
    derived: Vec<u32>,
    turn: u32,
    queue: Vec<usize>,
    work: Work,
}

impl Values {
    fn negated(&self, word: u64) -> u64 {
        if self.is_xor { word } else { word.wrapping_neg() }
    }

    fn word(&self, wire: Wire) -> u64 {
        if wire.is_negated() { self.negated(self.words[wire.index()]) } else { self.words[wire.index()] }
    }

    fn sum(&self, a: Wire, b: Wire) -> u64 {
        if self.is_xor { self.word(a) ^ self.word(b) } else { self.word(a).wrapping_add(self.word(b)) }
    }

    fn len(&self) -> usize {
        self.words.len() - self.free.len()
    }

    #[inline]
    fn find(&self, word: u64) -> Option<Wire> {
        (self.filter[(word >> self.shift) as usize] != 0).then(|| self.wires.get(&word).copied())?
    }

    /// The pairs of different members whose sum is `word`.
    fn pairs_for(&mut self, word: u64) -> SmallVec<[[Wire; 2]; 4]> {
        let mut pairs = SmallVec::new();
        let (filter, shift, is_xor) = (self.filter.as_slice(), self.shift, self.is_xor);
        self.work += 1 + (self.words.len() * (2 - usize::from(is_xor)) / SCANNED) as Work;
        let rests =
            |first: u64| if is_xor { [word ^ first; 2] } else { [word.wrapping_sub(first), word.wrapping_add(first)] };
        // Nearly all of the time goes into this test, so it is kept apart from what follows a hit.
        let may_hit =
            |&first: &u64| rests(first).iter().fold(0, |cells, rest| cells | filter[(rest >> shift) as usize]) != 0;
        let mut start = 0;
        while let Some(index) = self.words[start..].iter().position(may_hit).map(|offset| start + offset) {
            let firsts = [Wire::to(index), -Wire::to(index)].into_iter().take(2 - usize::from(is_xor));
            for (first, rest) in firsts.zip(rests(self.words[index])) {
                if let Some(second) = self.find(rest).filter(|second| second.index() > index) {
                    pairs.push([first, second]);
                }
            }
            start = index + 1;
        }
        pairs
    }

    /// Adds a value that is neither zero nor there already.
    fn insert(&mut self, word: u64, pairs: SmallVec<[[Wire; 2]; 4]>) -> Wire {
        let index = self.free.pop().unwrap_or(self.words.len());
        if index == self.words.len() {
            self.words.push(0);
            self.members.push(Member::default());
            self.derived.push(0);
        }
        let new = Wire::to(index);
        for (own, other) in pairs.iter().flat_map(|&[a, b]| [(a, b), (b, a)]) {
            self.members[own.index()].pairs.push([new, -other].map(|wire| wire.negated_if(own.is_negated())));
        }
        (self.words[index], self.members[index].pairs) = (word, pairs);
        for wire in [-new, new] {
            let word = self.word(wire);
            self.wires.insert(word, wire);
            let cell = &mut self.filter[(word >> self.shift) as usize];
            *cell = cell.wrapping_add(1);
        }
        new
    }

    /// Removes a value, and those that are then of no use: a value needs one triple to come from and one to go to.
    fn remove(&mut self, index: usize) {
        let mut pending: SmallVec<[usize; 8]> = SmallVec::from_slice(&[index]);
        while let Some(index) = pending.pop() {
            if self.words[index] == 0 {
                continue;
            }
            for word in [Wire::to(index), -Wire::to(index)].map(|wire| self.word(wire)) {
                self.wires.remove(&word);
                let cell = &mut self.filter[(word >> self.shift) as usize];
                *cell = cell.wrapping_sub(1);
            }
            self.words[index] = 0;
            self.free.push(index);
            for other in std::mem::take(&mut self.members[index].pairs).iter().flatten().map(|wire| wire.index()) {
                let member = &mut self.members[other];
                member.pairs.retain(|pair| pair.iter().all(|wire| wire.index() != index));
                pending.extend((member.pairs.len() < 2 && !member.is_pinned).then_some(other));
            }
        }
    }

    /// Derives all that can be had from the atoms without `missing`, and tells `see` how. Returns whether every pinned
    /// value is among them.
    fn derive(&mut self, missing: usize, mut see: impl FnMut(Wire, Kind, [Wire; 2])) -> bool {
        self.turn += 1;
        let (turn, derived, queue) = (self.turn, &mut self.derived, &mut self.queue);
        queue.clear();
        queue.extend(0..self.atoms);
        derived[..self.atoms].fill(turn);
        let mut at = 0;
        while let Some(&index) = queue.get(at) {
            let (member, own) = (&self.members[index], Wire::to(index));
            for &[a, b] in &member.pairs {
                let (known, wanted) = if derived[a.index()] == turn { (a, b) } else { (b, a) };
                if derived[known.index()] == turn && derived[wanted.index()] != turn && wanted.index() != missing {
                    derived[wanted.index()] = turn;
                    queue.push(wanted.index());
                    see(wanted, Kind::Add, [own, -known]);
                }
            }
            for &(multiple, constant) in &member.multiples {
                derived[multiple as usize] = turn;
                queue.push(multiple as usize);
                see(Wire::to(multiple as usize), Kind::Mul, [Wire::to(constant as usize), own]);
            }
            at += 1;
        }
        self.work += (at / DERIVED) as Work;
        self.members.iter().zip(&self.derived).all(|(member, &last)| !member.is_pinned || last == turn)
    }

    /// Removes a value if the rest can do without it.
    fn try_removing(&mut self, index: usize) -> bool {
        let is_spare = self.words[index] != 0 && !self.members[index].is_pinned && self.derive(index, |_, _, _| ());
        if is_spare {
            for other in 0..self.words.len() {
                if self.derived[other] != self.turn {
                    self.remove(other);
                }
            }
        }
        is_spare
    }

    /// One move. With `may_grow` the new value stays even if no other can leave.
    fn step(&mut self, random: &mut Random, may_grow: bool) {
        let shared = random.below(self.words.len());
        let Member { pairs, is_pinned, .. } = &self.members[shared];
        let is_free = pairs.len() == 2 && !is_pinned;
        if pairs.len() < 2 || !is_free && !may_grow && !random.percent(BOLDNESS) {
            return;
        }
        let (first, gap) = (random.below(pairs.len()), 1 + random.below(pairs.len() - 1));
        let word = self.sum(pairs[first][0], -pairs[(first + gap) % pairs.len()][random.below(2)]);
        if word == 0 || self.find(word).is_some() {
            self.work += 1;
            if is_free || random.percent(BOLDNESS) {
                self.try_removing(shared);
            }
            return;
        }
        let pairs = self.pairs_for(word);
        if pairs.len() < 2 || pairs.len() == 2 && !is_free && !may_grow {
            return;
        }
        let mut others: SmallVec<[usize; 8]> = pairs.iter().flatten().map(|wire| wire.index()).collect();
        let (before, is_lucky, new) = (self.len(), pairs.len() > 2, self.insert(word, pairs).index());
        if is_free && self.members[shared].pairs.len() == 2 && !is_lucky {
            // The two new triples tie the same four values together as the two old ones did.
            return self.remove(shared);
        }
        if is_lucky {
            random.shuffle(&mut others);
            others.push(shared);
            for other in others {
                if self.words[new] != 0 && self.members[other].pairs.len() <= self.members[new].pairs.len() + 1 {
                    self.try_removing(other);
                }
            }
        }
        if self.len() > before && !may_grow {
            self.remove(new);
        }
    }
}

/// A circuit for the same linear map with no more operations, found in about `budget` work.
///
/// `None` if some value of the circuit is always zero.
pub(crate) fn walk(map: &Circuit, budget: Work, random: &mut Random) -> Option<Circuit> {
    let cells = (CELLS_PER_VALUE * map.gates.len()).next_power_of_two();
    let mut values = Values {
        is_xor: map.law == Law::Xor,
        words: Vec::new(),
        members: Vec::new(),
        free: Vec::new(),
        wires: FxHashMap::default(),
        filter: vec![0; cells],
        shift: u64::BITS - cells.ilog2(),
        atoms: map.atoms,
        derived: Vec::new(),
        turn: 0,
        queue: Vec::new(),
        work: 0,
    };
    let (mut wires, mut constants, uses) = (Vec::<Wire>::new(), Vec::<Rational>::new(), map.count_uses());
    for (index, &gate) in map.gates.iter().enumerate() {
        let operands = || (gate.a.through(&wires), gate.b.through(&wires));
        let product = match (gate.kind, scaling(map, gate)) {
            (Kind::Atom, _) => {
                wires.push(values.insert(random.bits(), SmallVec::new()));
                values.members[index].is_pinned = true;
                continue;
            }
            _ if uses[index] == 0 || gate.kind == Kind::Const => {
                wires.push(Wire::default());
                continue;
            }
            (_, Some((factor, scaled))) => Some((map.constant(factor)?, scaled.through(&wires))),
            _ => (operands().0 == operands().1 && !values.is_xor).then(|| (2.into(), operands().0)),
        };
        wires.push(if let Some((factor, scaled)) = product {
            let new = values.insert(random.bits(), SmallVec::new());
            values.members[scaled.index()].multiples.push((new.index() as u32, constants.len() as u32));
            [new, scaled].into_iter().for_each(|end| values.members[end.index()].is_pinned = true);
            constants.push(factor);
            new.negated_if(scaled.is_negated())
        } else {
            let word = Some(values.sum(operands().0, operands().1)).filter(|&word| word != 0)?;
            values.find(word).unwrap_or_else(|| {
                let pairs = values.pairs_for(word);
                values.insert(word, pairs)
            })
        });
    }
    let outputs: Vec<Wire> = map.outputs.iter().map(|output| output.through(&wires)).collect();
    outputs.iter().for_each(|output| values.members[output.index()].is_pinned = true);
    let circuit = |values: &mut Values| {
        let mut circuit = Circuit::new(map.law, map.atoms);
        let mut places: Vec<Wire> = (0..values.words.len()).map(Wire::to).collect();
        let is_whole = values.derive(usize::MAX, |wire, kind, [a, b]| {
            let a = if kind == Kind::Mul { circuit.push_constant(&constants[a.index()]) } else { a.through(&places) };
            places[wire.index()] = circuit.push(kind, a, b.through(&places)).negated_if(wire.is_negated());
        });
        circuit.outputs = outputs.iter().map(|output| output.through(&places)).collect();
        is_whole.then(|| circuit.without_signs_of_xor())
    };
    let (mut best, mut least) = (circuit(&mut values)?, values.len());
    for step in 0usize.. {
        values.work += Work::from(step % IDLE_MOVES == 0);
        if values.work >= budget {
            break;
        }
        let may_grow = values.len() < least + SLACK && random.fraction() < HEAT;
        let before = values.len();
        values.step(random, may_grow);
        if step % MOVES_PER_TEST == 0 {
            values.try_removing(random.below(values.words.len()));
        }
        if values.len() < before && values.len() <= least {
            (best, least) = (circuit(&mut values)?, values.len());
        }
    }
    if values.len() == least { circuit(&mut values) } else { Some(best) }
}
