//! Lists the colourings of alternate play in a game with gravity.

use foregone_core::{
    kit::subsets::{self, binomial, lowest, members},
    methods::{BigUint, Listing},
    rules::Result,
};

use super::columns::Columns;
use crate::placing::region::{Region, StoneBoard};

/// A slot for each colouring in which the players have dropped as many stones as alternate play
/// gives them. It holds a position if the game [lists](StoneBoard::is_listed) it.
///
/// The slots are in order of their number of stones, then of the heights of the columns, and then
/// of who has which stone.
pub struct Stacks<'a, G: StoneBoard> {
    region: &'a Region<G>,
    columns: Columns,
    /// For each column, the ways to stack each number of stones in it and in the later ones.
    shapes: Vec<Vec<u128>>,
    /// The numbers of stones that are listed, each with its number of slots.
    layers: Vec<(usize, u128)>,
}

/// The ways to give the first player its half of so many stones.
fn colourings(stones: usize) -> u128 {
    binomial(stones, stones.div_ceil(2))
}

impl<'a, G: StoneBoard> Stacks<'a, G> {
    /// The colourings whose number of added stones is `wanted`.
    pub fn new(region: &'a Region<G>, columns: Columns, wanted: &dyn Fn(usize) -> bool) -> Self {
        let cells = columns.cells();
        let mut shapes = vec![vec![0; cells + 1]; columns.heights().len() + 1];
        shapes[columns.heights().len()][0] = 1;
        for (column, &height) in columns.heights().iter().enumerate().rev() {
            for stones in 0..=cells {
                let left = stones.saturating_sub(height)..=stones;
                shapes[column][stones] = shapes[column + 1][left].iter().sum();
            }
        }
        let layers = (0..=cells)
            .filter(|&stones| wanted(stones))
            .map(|stones| (stones, shapes[0][stones] * colourings(stones)))
            .collect();
        Stacks {
            region,
            columns,
            shapes,
            layers,
        }
    }

    /// The places of the first player's stones and of the second's, in a slot.
    fn colouring(&self, mut slot: u128) -> Option<[u128; 2]> {
        for &(stones, slots) in &self.layers {
            if slot >= slots {
                slot -= slots;
                continue;
            }
            let filled = self.shape(stones, slot / colourings(stones));
            let chosen = subsets::nth(stones, stones.div_ceil(2), slot % colourings(stones));
            let mut first = 0;
            for (rank, place) in members(filled).enumerate() {
                first |= (chosen >> rank & 1) << place;
            }
            return Some([first, filled ^ first]);
        }
        None
    }

    /// The filled places in the stacking of so many stones that has this number.
    fn shape(&self, mut stones: usize, mut number: u128) -> u128 {
        let mut filled = 0;
        let mut bottom = 0;
        for (&room, later) in self.columns.heights().iter().zip(&self.shapes[1..]) {
            let mut height = 0;
            while number >= later[stones - height] {
                number -= later[stones - height];
                height += 1;
            }
            filled |= lowest(height) << bottom;
            stones -= height;
            bottom += room;
        }
        filled
    }
}

impl<G: StoneBoard> Listing<G> for Stacks<'_, G> {
    fn slots(&self) -> BigUint {
        self.layers
            .iter()
            .map(|&(_, slots)| slots)
            .sum::<u128>()
            .into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        let first = u128::try_from(first).unwrap_or(u128::MAX);
        let Region { game, base, .. } = self.region;
        let positions = (first..first.saturating_add(count as u128))
            .map_while(|slot| self.colouring(slot))
            .map(|stones| self.region.after(stones));
        Ok(positions.filter(|at| game.is_listed(base, at)).collect())
    }
}
