//! Grundy values. Elements that no chain of comparisons joins are played apart, so a position is
//! the sum of its connected components.

use foregone_core::{
    kit::subsets::members,
    rules::{Notation, Result},
};
use foregone_partizan::{Impartial, Moves, Parts, Piece, Player, Splitting, Workspace};

use super::rules::Poset;

impl Poset {
    /// Adds the components of a set of elements.
    fn split(&self, left: u128, components: &mut Vec<Piece<u128>>) {
        let first = components.len();
        let mut unplaced = left;
        // Each element brings all above it, and joins the components that have any of those.
        while let Some(element) = members(unplaced).next() {
            let mut joined = self.order.above[element] & left;
            unplaced &= !joined;
            for index in (first..components.len()).rev() {
                if components[index].part & joined != 0 {
                    joined |= components.swap_remove(index).part;
                }
            }
            components.push(joined.into());
        }
    }
}

impl Splitting for Poset {
    type Part = u128;

    fn list_moves(&self, left: u128, _: Player, moves: &mut Moves<u128>) {
        for element in members(left) {
            moves.add(|components| self.split(left & !self.order.above[element], components));
        }
    }
}

/// The values of the components of one poset.
#[derive(Default)]
struct Components(Parts<u128>);

impl Impartial for Poset {
    fn grundy(&self, &left: &u128, workspace: &Workspace) -> Result<Option<u64>> {
        let mut components = Vec::new();
        self.split(left, &mut components);
        let known = workspace.memory::<Components>(&self.revision());
        known.0.grundy(self, &components, workspace).map(Some)
    }
}
