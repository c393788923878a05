//! Takes a function one move forwards or back, with gravity, in one pass over its diagram.

use foregone_core::rules::Side;

use super::columns::Columns;
use crate::{
    join::{Join, Operands},
    key::{Key, Opcode},
    manager::Manager,
    node::NodeId,
    operation::{Halt, Operation, Triage},
    placing::branch::Branch,
};

const ONE_MOVE: Opcode = Opcode::new(3);

/// Which neighbours of a colouring [`OneMove`] looks at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// Those that a move leads to. The result is the best for the mover, as in a back-up.
    Successors,
    /// Those from which a move leads here. The result is the greatest, so a set of positions gives
    /// the set that is one move on.
    Predecessors,
}

/// At each colouring, the best of a function over the neighbours by a move of `side` in the cells
/// from `place` on. With no such neighbour, it is the worst value.
#[derive(Clone, Copy)]
pub struct OneMove<'a> {
    pub join: &'a Join,
    pub columns: &'a Columns,
    pub side: Side,
    pub direction: Direction,
    pub place: usize,
}

impl OneMove<'_> {
    /// The side whose best is taken.
    #[inline(always)]
    fn chooser(&self) -> Side {
        match self.direction {
            Direction::Successors => self.side,
            Direction::Predecessors => Side::First,
        }
    }

    /// The functions of the later cells at the neighbours that differ in this cell.
    fn across(&self, manager: &Manager<3>, nodes: &[[NodeId; 3]]) -> Result<Vec<NodeId>, Halt> {
        let source = match self.direction {
            Direction::Successors => Branch::of(Some(self.side)),
            Direction::Predecessors => Branch::Empty,
        };
        let children = nodes.iter().map(|node| node[source]);
        if self.columns.is_top(self.place) {
            return Ok(children.collect());
        }
        // The colouring with the stone has one more letter, for the empty cell above it.
        if self.direction == Direction::Successors {
            return Ok(children.map(|f| manager.node(f)[Branch::Empty]).collect());
        }
        let none = self.join.worst(self.chooser());
        manager.make_all(&children.map(|f| [none, f, none]).collect::<Vec<_>>())
    }
}

impl Operation<3> for OneMove<'_> {
    type Request = NodeId;
    type Answer = NodeId;
    type Shift = ();
    const WIDE: bool = false;
    const GRAIN: usize = 2;

    #[inline(always)]
    fn triage(&self, f: NodeId) -> Triage<NodeId, NodeId, ()> {
        let worst = self.join.worst(self.chooser());
        if self.place == self.columns.cells() || f == worst {
            Triage::Known(worst)
        } else {
            Triage::Ask(f, ())
        }
    }

    #[inline(always)]
    fn key(&self, f: NodeId) -> Key {
        let parameter = self.place << 2 | self.side.index() << 1 | self.direction as usize;
        Key::unary(ONE_MOVE, parameter as u32, f)
    }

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
        let later = |branch| OneMove {
            place: self.columns.next(self.place, branch),
            ..*self
        };

        // Whatever this cell holds, the move may be in a later one.
        let nodes: Vec<[NodeId; 3]> = requests.iter().map(|&f| manager.node(f)).collect();
        let stones = |node: &[NodeId; 3]| [node[Branch::White], node[Branch::Black]];
        let filled: Vec<[NodeId; 2]> = nodes.iter().map(stones).collect();
        let filled = manager.apply_all(&later(Branch::Black), filled.as_flattened())?;
        let empty: Vec<NodeId> = nodes.iter().map(|node| node[Branch::Empty]).collect();
        let empty = manager.apply_all(&later(Branch::Empty), &empty)?;
        let in_order = |(&[white, black], empty): (&[NodeId; 2], NodeId)| [white, empty, black];
        let mut best: Vec<_> = filled
            .as_chunks()
            .0
            .iter()
            .zip(empty)
            .map(in_order)
            .collect();

        // On one branch it may also be here.
        let branch = match self.direction {
            Direction::Successors => Branch::Empty,
            Direction::Predecessors => Branch::of(Some(self.side)),
        };
        let mut choices = Vec::with_capacity(nodes.len());
        for (node, here) in best.iter().zip(self.across(manager, &nodes)?) {
            choices.push(Operands::best(self.chooser(), node[branch], here));
        }
        for (node, chosen) in best.iter_mut().zip(manager.apply_all(self.join, &choices)?) {
            node[branch] = chosen;
        }
        manager.make(&best, |place, id| answers[place] = id)
    }
}
