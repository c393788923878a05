//! Builds the functions that state a game's rules, such as "Black holds a winning set".

use foregone_core::rules::Side;

use super::{
    branch::Branch,
    gravity::{Columns, Direction, OneMove},
};
use crate::{
    join::{Join, Operands},
    manager::Manager,
    node::NodeId,
    operation::Halt,
};

/// Makes and combines functions of a word of cells.
#[derive(Clone, Copy)]
pub struct Builder<'a> {
    manager: &'a Manager<'a, 3>,
    constants: u32,
    columns: Option<&'a Columns>,
}

/// The test of whether a player holds every cell of at least one of some sets.
#[derive(Clone, Copy)]
pub struct AnySet {
    /// The branch of the player's stones.
    pub stone: Branch,
    /// Whether empty cells count as the player's too.
    pub with_empty: bool,
    /// The constants for no and for yes.
    pub values: [NodeId; 2],
}

impl AnySet {
    fn accepts(&self, branch: Branch) -> bool {
        branch == self.stone || (self.with_empty && branch == Branch::Empty)
    }
}

impl<'a> Builder<'a> {
    pub(super) fn new(manager: &'a Manager<'a, 3>, constants: u32) -> Builder<'a> {
        Builder {
            manager,
            constants,
            columns: None,
        }
    }

    /// The same for a word with these columns, if there are any.
    pub(super) fn with_gravity(self, columns: Option<&'a Columns>) -> Builder<'a> {
        Builder { columns, ..self }
    }

    /// The manager, for operations of a game's own.
    pub fn manager(&self) -> &'a Manager<'a, 3> {
        self.manager
    }

    /// The function that reads one cell, and goes on as the child for its [`Branch`]. The children
    /// must be constants, or functions that start at the next cell. With gravity, the child for an
    /// empty cell starts at the next column.
    pub fn node(&self, children: [NodeId; 3]) -> Result<NodeId, Halt> {
        Ok(self.manager.make_all(&[children])?[0])
    }

    /// The lesser of two functions at each word.
    pub fn min(&self, f: NodeId, g: NodeId) -> Result<NodeId, Halt> {
        self.manager.apply_one(&self.join(), Operands::min(f, g))
    }

    /// The greater of two functions at each word.
    pub fn max(&self, f: NodeId, g: NodeId) -> Result<NodeId, Halt> {
        self.manager.apply_one(&self.join(), Operands::max(f, g))
    }

    /// The function of a test on these sets. A set has a bit for each place in the word.
    pub fn any_set(&self, test: AnySet, sets: &[u64]) -> Result<NodeId, Halt> {
        let [no, yes] = test.values;
        let all_places = sets.iter().fold(0, |all, set| all | set);
        let length = (u64::BITS - all_places.leading_zeros()) as usize;

        // A chain of nodes for each set, from the last cell up.
        let mut chains = vec![vec![yes; sets.len()]; length + 1];
        for place in (0..length).rev() {
            let child = |number: usize, branch| {
                let next = self
                    .columns
                    .map_or(place + 1, |columns| columns.next(place, branch));
                // The letter stands for every cell that it passes over.
                let is_free = sets[number] >> place & ((1 << (next - place)) - 1) == 0;
                if is_free || test.accepts(branch) {
                    chains[next.min(length)][number]
                } else {
                    no
                }
            };
            let nodes: Vec<_> = (0..sets.len())
                .map(|number| Branch::ALL.map(|branch| child(number, branch)))
                .collect();
            chains[place] = self.manager.make_all(&nodes)?;
        }
        let mut functions = chains.swap_remove(0);

        // Join them in pairs, so that each round is one batch.
        let either = if yes < no {
            Operands::min
        } else {
            Operands::max
        };
        while functions.len() > 1 {
            let pairs = functions.chunks(2);
            let requests: Vec<_> = pairs
                .map(|pair| either(pair[0], pair[pair.len() - 1]))
                .collect();
            functions = self.manager.apply_all(&self.join(), &requests)?;
        }
        Ok(functions.pop().unwrap_or(no))
    }

    /// In a game with gravity, the best for `side` that a function has after one of that side's
    /// moves. On a full board it is the worst value.
    ///
    /// # Panics
    /// If the game has no gravity.
    pub fn after_best_drop(&self, side: Side, f: NodeId) -> Result<NodeId, Halt> {
        self.over_moves(side, Direction::Successors, f)
    }

    /// [`OneMove`] on the whole word.
    pub(super) fn over_moves(
        &self,
        side: Side,
        direction: Direction,
        f: NodeId,
    ) -> Result<NodeId, Halt> {
        let one_move = OneMove {
            join: &self.join(),
            columns: self.columns.expect("only a game with gravity drops stones"),
            side,
            direction,
            place: 0,
        };
        self.manager.apply_one(&one_move, f)
    }

    fn join(&self) -> Join {
        Join {
            constants: self.constants,
        }
    }
}
