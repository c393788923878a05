//! The first columns of a game with gravity, whose colourings are listed and solved in steps, so
//! that a long solve has places to stop.
//!
//! A column's *state* is a 1 and then a bit for each stone from the bottom up, which is set if it is
//! black. A colouring's index is the states of its columns side by side, the first one lowest.

use std::ops::Range;

use foregone_core::rules::Side;

use super::{
    columns::Columns,
    subgame::{Subgame, with_move},
};
use crate::{
    manager::Manager,
    operation::Halt,
    placing::{
        branch::{Branch, Pair},
        rules::Moves,
    },
};

/// The most bits in a colouring's index, unless one column needs more.
const MOST_INDEX_BITS: usize = 16;
/// The state of an empty column.
const EMPTY: usize = 1;

/// Where a column's state is in an index.
#[derive(Clone, Copy)]
struct Field {
    shift: usize,
    height: usize,
}

impl Field {
    fn state(self, index: usize) -> usize {
        index >> self.shift & ((2 << self.height) - 1)
    }

    fn is_full(self, index: usize) -> bool {
        self.state(index) >> self.height != 0
    }

    /// The index after `side` drops a stone in this column.
    fn dropped(self, index: usize, side: Side) -> usize {
        index + ((self.state(index) + usize::from(side == Side::First)) << self.shift)
    }
}

/// The colourings of the first columns, listed.
pub struct FirstColumns {
    pub columns: Columns,
    fields: Vec<Field>,
    /// The index of every colouring, by its number of empty cells and then its index.
    pub prefixes: Vec<u32>,
    /// The ranges of `prefixes` with 0, 1, 2, ... empty cells.
    pub tiers: Vec<Range<usize>>,
}

/// The fields of the columns that are listed: at most a third of all, and at least one if there is
/// any.
fn fields(columns: &Columns) -> Vec<Field> {
    let heights = columns.heights();
    let mut fields = Vec::new();
    let mut shift = 0;
    for &height in heights.iter().take(heights.len().div_ceil(3)) {
        if shift > 0 && shift + height + 1 > MOST_INDEX_BITS {
            break;
        }
        fields.push(Field { shift, height });
        shift += height + 1;
    }
    fields
}

impl FirstColumns {
    pub fn new(columns: Columns) -> FirstColumns {
        let fields = fields(&columns);
        let empty_cells = |&index: &u32| -> Option<usize> {
            let room = |field: &Field| {
                let stones = field.state(index as usize).checked_ilog2()?;
                Some(field.height - stones as usize)
            };
            fields.iter().map(room).sum()
        };
        let indexes = 0..FirstColumns::slots(&columns) as u32;
        let mut prefixes: Vec<u32> = indexes
            .filter(|index| empty_cells(index).is_some())
            .collect();
        prefixes.sort_by_cached_key(empty_cells);

        let start = |tier| prefixes.partition_point(|index| empty_cells(index) < Some(tier));
        let cells = fields.iter().map(|field| field.height).sum();
        let tiers = (0..=cells)
            .map(|tier| start(tier)..start(tier + 1))
            .collect();
        FirstColumns {
            columns,
            fields,
            prefixes,
            tiers,
        }
    }

    /// The number of indexes. Some are of no colouring.
    pub fn slots(columns: &Columns) -> usize {
        fields(columns)
            .iter()
            .map(|field| 2 << field.height)
            .product()
    }

    /// The number of cells in these columns.
    pub fn cells(&self) -> usize {
        self.tiers.len() - 1
    }

    fn all_empty(&self) -> usize {
        self.fields.iter().map(|field| EMPTY << field.shift).sum()
    }

    /// The pair that is left after each colouring, by its index.
    pub fn spread(&self, manager: &Manager<3>, whole: Pair) -> Vec<Pair> {
        let mut pairs = vec![Pair::default(); FirstColumns::slots(&self.columns)];
        let mut waiting = vec![(whole, 0, self.all_empty())];
        while let Some((pair, column, index)) = waiting.pop() {
            match self.fields.get(column) {
                None => pairs[index] = pair,
                Some(field) if field.is_full(index) => waiting.push((pair, column + 1, index)),
                Some(field) => {
                    for branch in Branch::ALL {
                        let child = pair.map(|f| manager.node(f)[branch]);
                        waiting.push(match branch.stone() {
                            Some(side) => (child, column, field.dropped(index, side)),
                            None => (child, column + 1, index),
                        });
                    }
                }
            }
        }
        pairs
    }

    /// The inverse of [`FirstColumns::spread`].
    pub fn gather(&self, manager: &Manager<3>, pairs: &[Pair]) -> Result<Pair, Halt> {
        self.gather_from(manager, pairs, 0, self.all_empty())
    }

    /// The functions that are left once the stones of `index` have been read, in `column`.
    fn gather_from(
        &self,
        manager: &Manager<3>,
        pairs: &[Pair],
        column: usize,
        index: usize,
    ) -> Result<Pair, Halt> {
        let Some(field) = self.fields.get(column) else {
            return Ok(pairs[index]);
        };
        let empty = self.gather_from(manager, pairs, column + 1, index)?;
        if field.is_full(index) {
            return Ok(empty);
        }
        let with = |side| self.gather_from(manager, pairs, column, field.dropped(index, side));
        let black = with(Side::First)?;
        let white = with(Side::Second)?;
        let nodes = Side::BOTH.map(|side| [white[side], empty[side], black[side]]);
        let mut parents = Pair::default();
        manager.make(&nodes, |side, id| parents[side] = id)?;
        Ok(parents)
    }

    /// Replaces the pairs at these prefixes of one tier by their solutions. The earlier tiers must
    /// be solved. If it halts, nothing has changed.
    pub fn solve_prefixes(
        &self,
        moves: &Moves,
        manager: &Manager<3>,
        prefixes: Range<usize>,
        pairs: &mut [Pair],
    ) -> Result<(), Halt> {
        let indexes: Vec<usize> = self.prefixes[prefixes]
            .iter()
            .map(|&index| index as usize)
            .collect();
        let mut subgames: Vec<Pair> = indexes.iter().map(|&index| pairs[index]).collect();
        for field in &self.fields {
            let is_open = |&place: &usize| !field.is_full(indexes[place]);
            let open: Vec<usize> = (0..indexes.len()).filter(is_open).collect();
            let moved = |&place: &usize| {
                Side::BOTH.map(|side| pairs[field.dropped(indexes[place], side)][!side])
            };
            let before: Vec<Pair> = open.iter().map(|&place| subgames[place]).collect();
            let best = with_move(moves, manager, &before, open.iter().map(moved).collect())?;
            for (place, pair) in open.into_iter().zip(best) {
                subgames[place] = pair;
            }
        }
        let rest = Subgame::new(moves, &self.columns, self.cells());
        for (index, solution) in indexes
            .into_iter()
            .zip(manager.apply_all(&rest, &subgames)?)
        {
            pairs[index] = solution;
        }
        Ok(())
    }
}
