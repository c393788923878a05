//! Builds the functions that state a game's rules, such as "Black holds a winning set".

use super::branch::Branch;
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
        Builder { manager, constants }
    }

    /// The manager, for operations of a game's own.
    pub fn manager(&self) -> &'a Manager<'a, 3> {
        self.manager
    }

    /// The function that reads one cell, and goes on as the child for its [`Branch`]. The children
    /// must be constants, or functions that start at the next cell.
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
        let length = u64::BITS - all_places.leading_zeros();

        // A chain of nodes for each set, from the last cell up.
        let mut functions = vec![yes; sets.len()];
        for place in (0..length).rev() {
            let mut nodes = Vec::with_capacity(sets.len());
            for (set, &rest) in sets.iter().zip(&functions) {
                let passes = |branch| set >> place & 1 == 0 || test.accepts(branch);
                nodes.push(Branch::ALL.map(|branch| if passes(branch) { rest } else { no }));
            }
            functions = self.manager.make_all(&nodes)?;
        }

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

    fn join(&self) -> Join {
        Join {
            constants: self.constants,
        }
    }
}
