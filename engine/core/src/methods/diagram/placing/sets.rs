//! The diagram of whether a player holds any of some sets of cells.

use super::EMPTY;
use crate::methods::diagram::{Halt, Join, Manager, NodeId, Operands};

/// One such question.
#[derive(Clone, Copy)]
pub struct AnySet {
    /// The branch of the player's stones.
    pub stone: usize,
    /// Whether empty cells count as the player's too.
    pub with_empty: bool,
    /// The constants for no and for yes.
    pub values: [NodeId; 2],
}

impl AnySet {
    /// The function, where a set has a bit for each place in the word.
    pub fn build(&self, sets: &[u64], join: &Join, manager: &Manager<3>) -> Result<NodeId, Halt> {
        let [no, yes] = self.values;
        // A chain of nodes for each set, from its last cell up.
        let mut functions = vec![yes; sets.len()];
        for place in
            (0..u64::BITS - sets.iter().fold(0, |all, set| all | set).leading_zeros()).rev()
        {
            let node = |(set, &rest): (&u64, &NodeId)| {
                let passes = |branch| {
                    set >> place & 1 == 0
                        || branch == self.stone
                        || (self.with_empty && branch == EMPTY)
                };
                std::array::from_fn(|branch| if passes(branch) { rest } else { no })
            };
            functions =
                manager.make_all(&sets.iter().zip(&functions).map(node).collect::<Vec<_>>())?;
        }
        while functions.len() > 1 {
            let pair = |pair: &[NodeId]| {
                (if yes < no {
                    Operands::min
                } else {
                    Operands::max
                })(pair[0], pair[pair.len() - 1])
            };
            functions =
                manager.apply_all(join, &functions.chunks(2).map(pair).collect::<Vec<_>>())?;
        }
        Ok(functions.pop().unwrap_or(no))
    }
}
