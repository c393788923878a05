//! A perfect index of the solvable boards, with moves made directly on the indices.
//!
//! Read the tiles of the standard form row by row, without the blank, and give each a *digit*: the
//! number of later tiles that are smaller. This is the permutation's Lehmer code, a number in the
//! factorial base. The last digit is 0, and parity fixes the one before it, so:
//!
//! ```text
//! index = (Lehmer code / 2) x cells + the blank's cell
//! ```
//!
//! A move along a row changes no digit. A move along a column takes a tile past its one or two
//! neighbours in reading order.

use foregone_core::{
    methods::sweep::{Puzzle, layers::Graph},
    rules::{Advice, Error, Result},
};

use super::{
    grid::{Cells, Grid, MAX_CELLS},
    rules::{Position, Slide},
};

/// The most cells of a complete table. The next size, 14 cells, has 182 times as many positions.
const MOST_CELLS: usize = 12;

/// The digits from the last tile's back, so that the one at place `n` is at most `n`.
type Digits = [u32; MOST_CELLS - 1];
/// What each digit is worth: half the factorial of its place.
const WEIGHTS: Digits = [0, 0, 1, 3, 12, 60, 360, 2_520, 20_160, 181_440, 1_814_400];

pub struct Index {
    grid: Grid,
    /// For each cell of the blank, the parity of the sum of the digits.
    parities: [u32; MOST_CELLS],
    /// For each cell, those above, to the left, to the right and below.
    beside: Vec<[Option<usize>; 4]>,
}

impl Index {
    fn new(grid: Grid) -> Index {
        let rows_away = |cell: usize| (grid.cells() - 1).saturating_sub(cell) / grid.columns;
        let parities =
            std::array::from_fn(|cell| (rows_away(cell) * (grid.columns - 1) % 2) as u32);
        Index {
            grid,
            parities,
            beside: (0..grid.cells()).map(|cell| grid.beside(cell)).collect(),
        }
    }

    #[inline]
    fn pack(&self, digits: &Digits, blank: usize) -> usize {
        let rank: u32 = digits
            .iter()
            .zip(WEIGHTS)
            .map(|(digit, weight)| digit * weight)
            .sum();
        rank as usize * self.grid.cells() + blank
    }

    #[inline]
    fn unpack(&self, number: usize) -> (Digits, usize) {
        let cells = self.grid.cells() as u32;
        let rank = number as u32 / cells;
        let blank = (number as u32 % cells) as usize;
        let mut digits = Digits::default();
        for place in 2..digits.len() {
            digits[place] = rank / WEIGHTS[place] % (place as u32 + 1);
        }
        digits[1] = (digits.iter().sum::<u32>() + self.parities[blank]) % 2;
        (digits, blank)
    }

    fn number(&self, homes: &Cells) -> usize {
        let cells = self.grid.cells();
        let mut digits = Digits::default();
        let mut blank = 0;
        let mut place = 0;
        // The set of tiles that come later in reading order.
        let mut later = 0u32;
        for (cell, &home) in homes[..cells].iter().enumerate().rev() {
            if usize::from(home) == cells - 1 {
                blank = cell;
            } else {
                digits[place] = (later & ((1 << home) - 1)).count_ones();
                place += 1;
                later |= 1 << home;
            }
        }
        self.pack(&digits, blank)
    }

    fn homes(&self, number: usize) -> Cells {
        let (digits, blank) = self.unpack(number);
        let last = self.grid.cells() - 1;
        let mut homes = [0; MAX_CELLS];
        // The tiles that are not placed yet, four bits each, with the smallest lowest.
        let mut unused = 0xBA98_7654_3210_u64;
        for (read, digit) in digits[..last].iter().rev().enumerate() {
            let below = (1 << (4 * digit)) - 1;
            let cell = if read < blank { read } else { read + 1 };
            homes[cell] = (unused >> (4 * digit) & 15) as u8;
            unused = unused & below | unused >> 4 & !below;
        }
        homes[blank] = last as u8;
        homes
    }
}

/// Swaps the tile whose digit is at `place` with the next one in the reading. The greater has the
/// greater digit.
#[inline]
fn swap(digits: &mut Digits, place: usize) {
    let first = digits[place];
    let second = digits[place - 1];
    // The swap removes an inversion or adds one. A branch here would be unpredictable.
    let was_inverted = u32::from(first > second);
    digits[place] = second + 1 - was_inverted;
    digits[place - 1] = first - was_inverted;
}

impl Graph for Index {
    fn entries(&self) -> usize {
        (3..=self.grid.cells()).product()
    }

    fn goal(&self) -> usize {
        self.grid.cells() - 1
    }

    #[inline]
    fn neighbours(&self, number: usize, mut each: impl FnMut(usize)) {
        let (digits, blank) = self.unpack(number);
        let [above, left, right, below] = self.beside[blank];
        // The digits at `later` and above are those of the tiles before the blank.
        let later = self.grid.cells() - 1 - blank;
        if let Some(cell) = left {
            each(number - blank + cell);
        }
        if let Some(cell) = right {
            each(number - blank + cell);
        }
        if let Some(cell) = above {
            let mut digits = digits;
            for place in (later + 1..later + self.grid.columns).rev() {
                swap(&mut digits, place);
            }
            each(self.pack(&digits, cell));
        }
        if let Some(cell) = below {
            let mut digits = digits;
            for place in later + 1 - self.grid.columns..later {
                swap(&mut digits, place);
            }
            each(self.pack(&digits, cell));
        }
    }
}

impl Puzzle for Slide {
    type Index = Index;

    fn index(&self) -> Result<Index> {
        if self.grid.cells() > MOST_CELLS {
            let cause = format!(
                "a complete table has at most {MOST_CELLS} cells, and a board of {} has {}",
                self.full_name(),
                self.grid.cells()
            );
            return Err(Error::Refused(cause).advised(Advice::Search));
        }
        Ok(Index::new(self.grid.upright()))
    }

    fn number(&self, index: &Index, at: &Position) -> Option<usize> {
        at.solvable.then(|| index.number(&self.standard(at)))
    }

    fn position(&self, index: &Index, number: usize) -> Position {
        self.of_standard(&index.homes(number))
    }

    fn is_like(&self, name: &str) -> bool {
        self.has_form_of(name)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use foregone_core::rules::Game;

    #[test]
    fn numbers_read_back_and_move_as_the_rules_do() {
        for (rows, columns) in [
            (2, 2),
            (2, 3),
            (4, 2),
            (3, 3),
            (2, 5),
            (3, 4),
            (4, 3),
            (2, 6),
            (6, 2),
        ] {
            for blank_first in [false, true] {
                let game = Slide::new(rows, columns, blank_first).unwrap();
                let index = game.index().unwrap();
                assert_eq!(game.position(&index, index.goal()), game.goal());
                for number in (0..5_000).map(|draw| draw * 104_729_003 % index.entries()) {
                    let at = game.position(&index, number);
                    assert_eq!(game.number(&index, &at), Some(number));
                    let mut by_rules = BTreeSet::new();
                    for mv in game.neighbour_moves(&at) {
                        by_rules.insert(game.number(&index, &game.play(&at, mv).next).unwrap());
                    }
                    let mut by_digits = BTreeSet::new();
                    index.neighbours(number, |other| {
                        by_digits.insert(other);
                    });
                    assert_eq!(by_digits, by_rules);
                }
            }
        }
    }
}
