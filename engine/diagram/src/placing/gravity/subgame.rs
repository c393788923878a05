//! The recursion with gravity. Its subgames are those of [`subgame`](crate::placing::subgame), but
//! it takes one cell at a time, since only one move can be made in a column.

use foregone_core::rules::Side;

use super::columns::Columns;
use crate::{
    join::Operands,
    key::{Key, Opcode},
    manager::Manager,
    node::NodeId,
    operation::{Halt, Operation, Triage},
    placing::{
        branch::{Branch, Pair},
        rules::Moves,
    },
};

const SUBGAME: Opcode = Opcode::new(0);

/// Solves subgames on the cells from `place` on, where the cells under that one are filled.
#[derive(Clone, Copy)]
pub struct Subgame<'a> {
    moves: &'a Moves,
    columns: &'a Columns,
    place: usize,
    /// Black's function and White's, either of which leaves a subgame as it is.
    decisive: [Option<NodeId>; 2],
}

impl<'a> Subgame<'a> {
    pub fn new(moves: &'a Moves, columns: &'a Columns, place: usize) -> Subgame<'a> {
        // Say that one side has its best value whenever it is to move, and that the other's moves
        // do not change that value. Then no later move is worth anything to either.
        let decisive = Side::BOTH.map(|side| {
            let best = moves.join.worst(!side);
            let steps = moves.steps.as_ref();
            let is_kept = steps.is_none_or(|steps| steps[!side].constants[best.index()] == best);
            is_kept.then_some(best)
        });
        Subgame {
            moves,
            columns,
            place,
            decisive,
        }
    }

    fn after(&self, branch: Branch) -> Subgame<'a> {
        Subgame {
            place: self.columns.next(self.place, branch),
            ..*self
        }
    }
}

/// For each pair, the better for each side of what it has and of a move. `after` has the values
/// after Black's move, and after White's.
pub fn with_move(
    moves: &Moves,
    manager: &Manager<3>,
    pairs: &[Pair],
    mut after: Vec<Pair>,
) -> Result<Vec<Pair>, Halt> {
    for (side, step) in Side::BOTH.into_iter().zip(moves.steps.iter().flatten()) {
        let is_identity = (0..)
            .zip(&step.constants)
            .all(|(old, new)| new.index() == old);
        if is_identity {
            continue;
        }
        let values: Vec<NodeId> = after.iter().map(|pair| pair[side]).collect();
        for (pair, value) in after.iter_mut().zip(manager.apply_all(step, &values)?) {
            pair[side] = value;
        }
    }
    let choices = |(pair, after): (&Pair, &Pair)| {
        Side::BOTH.map(|side| Operands::best(side, pair[side], after[side]))
    };
    let joins: Vec<[Operands; 2]> = pairs.iter().zip(&after).map(choices).collect();
    manager.apply(&moves.join, joins.as_flattened(), after.as_flattened_mut())?;
    Ok(after)
}

impl Operation<3> for Subgame<'_> {
    type Request = Pair;
    type Answer = Pair;
    type Shift = ();
    const WIDE: bool = true;
    const GRAIN: usize = 1;

    #[inline(always)]
    fn triage(&self, pair: Pair) -> Triage<Pair, Pair, ()> {
        let is_settled = (self.place == self.columns.cells())
            | (Some(pair[0]) == self.decisive[0])
            | (Some(pair[1]) == self.decisive[1]);
        Triage::Either(is_settled, pair, pair, ())
    }

    #[inline(always)]
    fn key(&self, [black, white]: Pair) -> Key {
        Key::binary(SUBGAME, black, white).with_detail(self.place as u8)
    }

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<3>, [black, white]: Pair) {
        manager.prefetch(black);
        manager.prefetch(white);
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[Pair],
        answers: &mut [Pair],
    ) -> Result<(), Halt> {
        // First solve what is left if the cell holds a white stone, and if it holds a black one.
        let mut filled = Vec::with_capacity(requests.len());
        let mut empty = Vec::with_capacity(requests.len());
        for pair in requests {
            let nodes = pair.map(|f| manager.node(f));
            let child = |branch: Branch| nodes.map(|node| node[branch]);
            filled.push([child(Branch::White), child(Branch::Black)]);
            empty.push(child(Branch::Empty));
        }
        let filled = manager.apply_all(&self.after(Branch::Black), filled.as_flattened())?;
        let filled: &[[Pair; 2]] = filled.as_chunks().0;

        // If it is empty, each side may also move there. The cell above is then empty.
        let moved = |[white, black]: &[Pair; 2]| [black[Side::Second], white[Side::First]];
        let mut after: Vec<Pair> = filled.iter().map(moved).collect();
        if !self.columns.is_top(self.place) {
            for &f in after.as_flattened() {
                manager.prefetch(f);
            }
            for f in after.as_flattened_mut() {
                *f = manager.node(*f)[Branch::Empty];
            }
        }
        let empty = with_move(self.moves, manager, &empty, after)?;
        let empty = manager.apply_all(&self.after(Branch::Empty), &empty)?;

        let parents = |([white, black], empty): (&[Pair; 2], &Pair)| {
            Side::BOTH.map(|side| [white[side], empty[side], black[side]])
        };
        let nodes: Vec<[[NodeId; 3]; 2]> = filled.iter().zip(&empty).map(parents).collect();
        let ids = answers.as_flattened_mut();
        manager.make(nodes.as_flattened(), |place, id| ids[place] = id)
    }
}
