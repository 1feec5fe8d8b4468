//! Immediate dominators, by the simple form of Lengauer and Tarjan's algorithm.

use super::FlowGraph;

const NONE: usize = usize::MAX;

/// The forest of processed vertices. All its indices are depth-first numbers.
struct Forest {
    ancestor: Vec<usize>,
    best: Vec<usize>,
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The vertex with the least semidominator on the path from `vertex` up to its root.
    fn evaluate(&mut self, vertex: usize) -> usize {
        let mut at = vertex;
        while self.ancestor[at] != NONE && self.ancestor[self.ancestor[at]] != NONE {
            self.path.push(at);
            at = self.ancestor[at];
        }
        while let Some(at) = self.path.pop() {
            let above = self.ancestor[at];
            if self.semi[self.best[above]] < self.semi[self.best[at]] {
                self.best[at] = self.best[above];
            }
            self.ancestor[at] = self.ancestor[above];
        }
        self.best[vertex]
    }
}

/// `None` for the entry and for blocks that cannot be reached.
pub fn immediate_dominators(graph: &FlowGraph) -> Vec<Option<usize>> {
    let mut number = vec![NONE; graph.blocks.len()];
    let (mut blocks, mut parent, mut stack) = (Vec::new(), Vec::new(), vec![(0, 0)]);
    while let Some((block, from)) = stack.pop() {
        if number[block] == NONE {
            number[block] = blocks.len();
            stack.extend(graph.blocks[block].successors.iter().map(|&next| (next as usize, blocks.len())));
            blocks.push(block);
            parent.push(from);
        }
    }
    let count = blocks.len();
    let mut forest = Forest {
        ancestor: vec![NONE; count],
        best: (0..count).collect(),
        semi: (0..count).collect(),
        path: Vec::new(),
    };
    let (mut buckets, mut dominator) = (vec![Vec::new(); count], vec![0; count]);
    for vertex in (1..count).rev() {
        for &before in &graph.blocks[blocks[vertex]].predecessors {
            if number[before as usize] != NONE {
                let least = forest.evaluate(number[before as usize]);
                forest.semi[vertex] = forest.semi[vertex].min(forest.semi[least]);
            }
        }
        buckets[forest.semi[vertex]].push(vertex);
        forest.ancestor[vertex] = parent[vertex];
        for waiting in std::mem::take(&mut buckets[parent[vertex]]) {
            let least = forest.evaluate(waiting);
            dominator[waiting] = if forest.semi[least] < forest.semi[waiting] { least } else { parent[vertex] };
        }
    }
    let mut result = vec![None; graph.blocks.len()];
    for vertex in 1..count {
        if dominator[vertex] != forest.semi[vertex] {
            dominator[vertex] = dominator[dominator[vertex]];
        }
        result[blocks[vertex]] = Some(blocks[dominator[vertex]]);
    }
    result
}
