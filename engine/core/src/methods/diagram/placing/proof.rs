//! Proves a solved pair on the diagram itself: at every colouring, each value must equal its one-move back-up.
//!
//! Every move fills a cell, so only the true values have that property. The back-up is built in one pass over the
//! finished functions; it uses no subgames, no strides and none of the facts about monotone games.

use serde::{Deserialize, Serialize};

use super::{BLACK, EMPTY, Moves, Pair, Placing, WHITE};
use crate::methods::diagram::{
    CacheShape, Halt, Join, Manager, Next, NodeId, Opcode, Operands, Operation, Roots, Shape,
    SolvePlan, Triage, key,
};
use crate::rules::Side;

/// The solve plan. Its store starts with the table's nodes.
pub struct Proof<'a, P> {
    game: &'a P,
    moves: Moves,
    roots: Pair,
    nodes: usize,
}

impl<'a, P: Placing> Proof<'a, P> {
    /// The proof of `roots`, in a diagram of so many nodes.
    pub fn new(game: &'a P, roots: Pair, nodes: usize) -> Proof<'a, P> {
        Proof {
            game,
            moves: Moves::new(game),
            roots,
            nodes,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    roots: Pair,
    proved_sides: usize,
    /// The side to move and the colouring at which a value is not its back-up.
    pub fault: Option<(usize, Vec<usize>)>,
}

impl Roots for Finding {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.roots.iter_mut()
    }
}

impl<P: Placing> SolvePlan<3> for Proof<'_, P> {
    type State = Finding;

    fn shape(&self) -> Shape {
        Shape {
            branches: 3,
            constants: self.moves.constants,
            expected_nodes: 3.0 * self.nodes as f64,
            // The table's own pages are resident too.
            state_bytes: 12 * self.nodes as u64,
            narrow: CacheShape {
                per_node: 4.0,
                bits: |id| (2 * id + 3, id),
            },
            wide: CacheShape::UNUSED,
        }
    }

    fn begin(&self) -> Finding {
        Finding {
            roots: self.roots,
            proved_sides: 0,
            fault: None,
        }
    }

    fn accepts(&self, _: &Finding) -> bool {
        false
    }

    fn step(&self, manager: &Manager<3>, state: &mut Finding, _: usize) -> Result<Next, Halt> {
        let (side, cells) = (state.proved_sides, self.game.cells());
        let best = &self.moves.join;
        let after = state.roots[1 - side];
        let after = self
            .moves
            .steps
            .as_ref()
            .map_or(Ok(after), |steps| manager.apply_one(&steps[side], after))?;
        let by_a_move = manager.apply_one(
            &BestMove {
                best,
                side,
                cells: cells as u32,
            },
            after,
        )?;
        let (mut expected, mut stored) = (
            manager.apply_one(
                best,
                Operands::best(Side::after(side), self.game.ends(manager)?[side], by_a_move),
            )?,
            state.roots[side],
        );
        if expected != stored {
            let differ = |_| {
                let (a, b) = (manager.node(expected), manager.node(stored));
                let branch = (0..3)
                    .find(|&branch| a[branch] != b[branch])
                    .unwrap_or(EMPTY);
                (expected, stored) = (a[branch], b[branch]);
                branch
            };
            state.fault = Some((side, (0..cells).map(differ).collect()));
            return Ok(Next::Done);
        }
        state.proved_sides += 1;
        Ok(if side == 0 {
            Next::Step("proving".into(), 0.5)
        } else {
            Next::Done
        })
    }
}

/// The best that `side` gets by filling one of the last `cells` cells, given the function after the move.
struct BestMove<'a> {
    best: &'a Join,
    side: usize,
    cells: u32,
}

impl Operation<3> for BestMove<'_> {
    type Request = NodeId;
    type Answer = NodeId;
    type Shift = ();
    const WIDE: bool = false;
    const GRAIN: usize = 2;

    #[inline(always)]
    fn triage(&self, f: NodeId) -> Triage<NodeId, NodeId, ()> {
        if self.cells == 0 || f == self.best.worst(Side::after(self.side)) {
            Triage::Known(self.best.worst(Side::after(self.side)))
        } else {
            Triage::Ask(f, ())
        }
    }

    #[inline(always)]
    fn key(&self, f: NodeId, bits: u32) -> u128 {
        key(2 * self.cells + self.side as u32, Opcode::new(3), f, bits)
    }

    ids_are_answers!();

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<3>, f: NodeId) {
        manager.prefetch(f);
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[NodeId],
        answers: &mut [NodeId],
    ) -> Result<(), Halt> {
        let nodes: Vec<[NodeId; 3]> = requests.iter().map(|&f| manager.node(f)).collect();
        let mut later = nodes.clone();
        manager.apply(
            &BestMove {
                cells: self.cells - 1,
                ..*self
            },
            nodes.as_flattened(),
            later.as_flattened_mut(),
        )?;
        let stone = [BLACK, WHITE][self.side];
        let options: Vec<_> = nodes
            .iter()
            .zip(&later)
            .map(|(node, later)| Operands::best(Side::after(self.side), node[stone], later[EMPTY]))
            .collect();
        later
            .iter_mut()
            .zip(manager.apply_all(self.best, &options)?)
            .for_each(|(node, best)| node[EMPTY] = best);
        manager.make(&later, |place, id| answers[place] = id)
    }
}
