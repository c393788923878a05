//! A game of placing stones as the recursion sees it: functions of a word, and no positions.

use super::{
    branch::{Branch, Pair},
    builder::Builder,
    gravity::Columns,
};
use crate::{
    join::{Join, Relabel},
    node::NodeId,
    operation::Halt,
};

/// One function to solve, in which Black maximises and White minimises.
///
/// Most games implement [`StoneGame`](super::StoneGame) instead, which supplies this.
pub trait Placing: Sync {
    /// The number of cells, below 64.
    fn cells(&self) -> usize;

    /// The columns, if the game has gravity.
    fn columns(&self) -> Option<Columns> {
        None
    }

    /// The number of values.
    fn constants(&self) -> u32;

    /// What each side has without a move: the result where the game is over, and elsewhere no more
    /// than any move gives it.
    fn ends(&self, builder: &Builder) -> Result<Pair, Halt>;

    /// What a move by Black, and by White, makes of each value. `None` if moves change no value.
    fn steps(&self) -> Option<[Vec<NodeId>; 2]>;

    /// Whether an extra stone never harms its owner, every empty cell is a legal move, and values
    /// do not depend on the number of moves left.
    fn is_monotone(&self) -> bool;

    /// About how many nodes a solve makes, with a mirror or without.
    fn expected_nodes(&self, is_mirrored: bool) -> f64;
}

/// Whether a move by White does to the values, in White's view, what one by Black does in Black's.
pub fn allows_mirror(game: &dyn Placing) -> bool {
    let top = u64::from(game.constants() - 1);
    game.steps().is_none_or(|[black, white]| {
        let negated = white.iter().rev().map(|value| top - value.get());
        black.iter().map(|value| value.get()).eq(negated)
    })
}

/// The operations by which a game's moves are backed up.
pub struct Moves {
    pub join: Join,
    /// What a move by each side does to a function, if anything.
    pub steps: Option<[Relabel<3>; 2]>,
    pub is_monotone: bool,
}

impl Moves {
    pub fn new(game: &dyn Placing) -> Moves {
        let relabel = |mark, constants| Relabel {
            mark,
            constants,
            branches: Branch::ALL.map(Branch::index),
        };
        Moves {
            join: Join {
                constants: game.constants(),
            },
            steps: game
                .steps()
                .map(|[black, white]| [relabel(0, black), relabel(1, white)]),
            is_monotone: game.is_monotone(),
        }
    }
}
