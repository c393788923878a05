//! The positions that a table of a game of stones is about, and how to list them.

use std::ops::RangeInclusive;

use foregone_core::{
    kit::subsets::{Alternations, members},
    methods::{BigUint, Listing},
    rules::{Error, Label, Notation, Result, Side},
};

use super::{
    count::Balanced,
    gravity::{Columns, Stacks},
};

/// A game whose position is a stone or none on each of some numbered cells, and the side to move.
///
/// Every colouring must be a position, with either side to move, whether play reaches it or not.
/// With gravity, that is every colouring with no stone above an empty cell.
pub trait StoneBoard: Notation {
    /// The most empty cells that a diagram covers. It cannot be above 63.
    const MOST_CELLS: usize = 63;

    /// Whether the cells stand in columns, and only the lowest empty cell of each may be filled.
    /// Then the game must give [`StoneBoard::cell_below`].
    const HAS_GRAVITY: bool = false;

    /// The number of cells.
    fn cell_count(&self) -> usize;

    /// What a user calls a cell.
    fn cell_name(&self, cell: usize) -> String {
        cell.to_string()
    }

    /// With gravity, the cell that this one stands on, unless it is the lowest of its column.
    fn cell_below(&self, _cell: usize) -> Option<usize> {
        None
    }

    /// Whether `side` has a stone on a cell.
    fn has_stone(&self, at: &Self::Position, side: Side, cell: usize) -> bool;

    /// Whose turn it is.
    fn side_to_move(&self, at: &Self::Position) -> Side;

    /// `base` with these stones on empty cells, and `mover` to move.
    fn with_stones(
        &self,
        base: &Self::Position,
        stones: impl Iterator<Item = (Side, usize)>,
        mover: Side,
    ) -> Self::Position;

    /// Whether a table from `base` covers the colourings of its empty cells. If not, it covers
    /// `base` alone, as suits a game that is over.
    fn is_open(&self, _base: &Self::Position) -> bool {
        true
    }

    /// Whether a colouring of alternate play from `base` is among the positions that are listed.
    fn is_listed(&self, _base: &Self::Position, _at: &Self::Position) -> bool {
        true
    }
}

/// What one table is about: every colouring of the cells that are empty in a base position.
#[derive(Clone)]
pub struct Region<G: StoneBoard> {
    /// The game.
    pub game: G,
    /// The start, or the position that the table was built from.
    pub base: G::Position,
    /// The cells in the order that the diagram reads them. A cell's *place* is its index here.
    pub cells: Vec<usize>,
    /// Whether values include the length of the game.
    pub distance: bool,
}

impl<G: StoneBoard> Region<G> {
    /// The region of a table with this label. Its cells are in the order of their numbers.
    pub fn new(game: &G, label: &Label) -> Result<Region<G>> {
        let base = match &label.from {
            Some(from) => game.read(from)?,
            None => game.start().ok_or_else(|| {
                Error::Refused(format!("{} has no start to solve from", game.name()))
            })?,
        };
        let mut cells = Vec::new();
        if game.is_open(&base) {
            cells.extend((0..game.cell_count()).filter(|&cell| stone(game, &base, cell).is_none()));
        }
        let most = G::MOST_CELLS.min(63);
        if cells.len() > most {
            return Err(Error::Refused(format!(
                "a diagram covers at most {most} empty cells, and {} has {}",
                game.name(),
                cells.len()
            )));
        }
        Ok(Region {
            game: game.clone(),
            base,
            cells,
            distance: label.distance,
        })
    }

    /// Whether an order of its cells reads each column in one run, from the bottom up.
    pub(super) fn keeps_columns(&self, order: &[usize]) -> bool {
        order.iter().enumerate().all(|(place, &cell)| {
            let below = self
                .game
                .cell_below(cell)
                .filter(|below| order.contains(below));
            below.is_none() || below.as_ref() == order[..place].last()
        })
    }

    /// The columns that its cells stand in, if the game has gravity.
    pub fn columns(&self) -> Option<Columns> {
        let is_stacked = |&below: &usize, &cell: &usize| self.game.cell_below(cell) == Some(below);
        let heights = self.cells.chunk_by(is_stacked).map(<[usize]>::len);
        G::HAS_GRAVITY.then(|| Columns::new(heights.collect()))
    }

    /// The number of stones in the base.
    pub fn base_stones(&self) -> usize {
        let is_filled = |&cell: &usize| stone(&self.game, &self.base, cell).is_some();
        (0..self.game.cell_count()).filter(is_filled).count()
    }

    /// What `side` still needs of a set of cells, with a bit for each place. `None` if it can never
    /// hold the whole set.
    pub fn places_needed(&self, side: Side, set: impl IntoIterator<Item = usize>) -> Option<u64> {
        let mut places = 0;
        for cell in set {
            if !self.game.has_stone(&self.base, side, cell) {
                places |= 1 << self.cells.iter().position(|&other| other == cell)?;
            }
        }
        Some(places)
    }

    /// The colourings of alternate play with `mover` to move, in a diagram where `black` is Black.
    pub fn colourings(&self, black: Side, mover: Side) -> Balanced {
        let first = self.game.side_to_move(&self.base);
        let lead = if mover == first {
            0
        } else if black == first {
            1
        } else {
            -1
        };
        Balanced {
            cells: self.cells.len(),
            lead,
            by_empty: false,
        }
    }

    /// A slot for each colouring of alternate play whose number of stones is in `plies`.
    pub fn listing(&self, plies: &RangeInclusive<u32>) -> Box<dyn Listing<G> + '_> {
        let before = self.base_stones();
        let is_wanted = |added: usize| plies.contains(&((before + added) as u32));
        if let Some(columns) = self.columns() {
            return Box::new(Stacks::new(self, columns, &is_wanted));
        }
        Box::new(Colourings {
            region: self,
            ways: Alternations::new(self.cells.len(), is_wanted),
        })
    }

    /// The colouring in which the mover at the base, and then the other side, have added stones at
    /// these sets of places, by turns.
    pub fn after(&self, added: [u128; 2]) -> G::Position {
        let first = self.game.side_to_move(&self.base);
        let stones_of =
            |side: Side, places: u128| members(places).map(move |place| (side, self.cells[place]));
        let stones = stones_of(first, added[0]).chain(stones_of(!first, added[1]));
        let plies = (added[0] | added[1]).count_ones() as usize;
        self.game
            .with_stones(&self.base, stones, Side::after(first.index() + plies))
    }
}

/// Whose stone is on a cell.
pub(super) fn stone<G: StoneBoard>(game: &G, at: &G::Position, cell: usize) -> Option<Side> {
    Side::BOTH
        .into_iter()
        .find(|&side| game.has_stone(at, side, cell))
}

/// The colourings of alternate play from a region's base.
struct Colourings<'a, G: StoneBoard> {
    region: &'a Region<G>,
    ways: Alternations,
}

impl<G: StoneBoard> Listing<G> for Colourings<'_, G> {
    fn slots(&self) -> BigUint {
        self.ways.count().into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        let Region { game, base, .. } = self.region;
        let colourings = self
            .ways
            .list(first, count)
            .map(|added| self.region.after(added));
        Ok(colourings.filter(|at| game.is_listed(base, at)).collect())
    }
}
