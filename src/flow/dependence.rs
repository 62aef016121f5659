//! Control dependence, from post-dominators.
//!
//! A block depends on a branch that decides whether it runs. It also depends on a jump without which
//! it would run on other paths than it does: Kumar and Horwitz's treatment of jumps in slices.

use petgraph::algo::{dominators, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

use super::blocks::{BlockId, Blocks};
use super::steps::EdgeKind;
use super::{TooLarge, Work};

const MAX_DEPENDENCES: usize = 1 << 24;
const DECIDERS: &[EdgeKind] = &[EdgeKind::Flow, EdgeKind::Handling];

pub(super) struct ControlDependence {
    /// For each block, those whose last step it depends on.
    controllers: Vec<Vec<u32>>,
    dependents: Vec<Vec<u32>>,
}

impl ControlDependence {
    pub fn new(blocks: &Blocks) -> Result<ControlDependence, TooLarge> {
        let tree = PostDominators::new(blocks);
        let empty = vec![Vec::new(); blocks.count()];
        let mut found = ControlDependence { controllers: empty.clone(), dependents: empty };
        let mut work = Work(MAX_DEPENDENCES);
        for block in 0..blocks.count() {
            for mut runner in blocks.successors(block, DECIDERS) {
                while runner != tree.parents[block] && found.add(block, runner) {
                    runner = tree.parents[runner];
                }
            }
            for mut skipped in blocks.successors(block, &[EdgeKind::Skipped]) {
                let mut taken = tree.parents[block];
                while skipped != taken {
                    let deeper =
                        if tree.depths[skipped] > tree.depths[taken] { &mut skipped } else { &mut taken };
                    found.add(block, *deeper);
                    *deeper = tree.parents[*deeper];
                }
            }
            work.spend(found.dependents[block].len())?;
        }
        Ok(found)
    }

    /// Says whether the dependence is new.
    fn add(&mut self, controller: BlockId, dependent: BlockId) -> bool {
        let is_new = self.controllers[dependent].last() != Some(&(controller as u32));
        if is_new {
            self.controllers[dependent].push(controller as u32);
            self.dependents[controller].push(dependent as u32);
        }
        is_new
    }

    pub fn controllers(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.controllers[block].iter().map(|&id| id as BlockId)
    }

    pub fn dependents(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.dependents[block].iter().map(|&id| id as BlockId)
    }
}

/// The tree's root is one past the last block.
struct PostDominators {
    parents: Vec<BlockId>,
    depths: Vec<usize>,
}

impl PostDominators {
    fn new(blocks: &Blocks) -> PostDominators {
        let (reversed, root) = reversed_graph(blocks);
        let found = dominators::simple_fast(&reversed, root);
        let parent = |node| found.immediate_dominator(node).unwrap_or(root).index();
        let parents: Vec<BlockId> = reversed.node_indices().map(parent).collect();
        let mut depths = vec![0; parents.len()];
        depths[root.index()] = 1;
        for block in 0..blocks.count() {
            let ancestors = std::iter::successors(Some(block), |&it| Some(parents[it]));
            let unknown: Vec<_> = ancestors.take_while(|&it| depths[it] == 0).collect();
            unknown.into_iter().rev().for_each(|it| depths[it] = depths[parents[it]] + 1);
        }
        PostDominators { parents, depths }
    }
}

/// The exit leads to the root, and so does the end of a round of each loop that nothing leaves.
fn reversed_graph(blocks: &Blocks) -> (DiGraph<(), ()>, NodeIndex) {
    let mut graph = DiGraph::new();
    (0..blocks.count()).for_each(|_| _ = graph.add_node(()));
    for block in 0..blocks.count() {
        for next in blocks.successors(block, DECIDERS) {
            graph.add_edge(NodeIndex::new(next), NodeIndex::new(block), ());
        }
    }
    let components = kosaraju_scc(&graph);
    let root = graph.add_node(());
    for mut members in components {
        members.sort_unstable();
        let mut next = members.iter().flat_map(|block| blocks.successors(block.index(), DECIDERS));
        if next.all(|next| members.binary_search(&NodeIndex::new(next)).is_ok()) {
            let goes_round = |block: &&NodeIndex| {
                members.len() == 1
                    || blocks.successors(block.index(), DECIDERS).any(|it| it == members[0].index())
            };
            members.iter().filter(goes_round).for_each(|&end| _ = graph.add_edge(root, end, ()));
        }
    }
    (graph, root)
}
