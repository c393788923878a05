//! A position on three ranks as a word: a letter for each file, as the player to move sees it.
//!
//! ```text
//! letter   | enemy in the middle | own in the middle | enemy at home | own at home |     0 to 11
//! ```

use foregone_core::rules::Side;

use super::grid::{BLACK, Grid, Occupant, Shift, Square, WHITE};

pub const LETTERS: usize = 12;
pub const OWN_HOME: usize = 1;
pub const ENEMY_HOME: usize = 2;
pub const OWN_MIDDLE: usize = 4;
pub const ENEMY_MIDDLE: usize = 8;
/// A file at the start.
pub const FULL: usize = OWN_HOME | ENEMY_HOME;

/// The same file, as the other player sees it.
pub fn flipped(letter: usize) -> usize {
    (letter & (OWN_HOME | OWN_MIDDLE)) << 1 | (letter & (ENEMY_HOME | ENEMY_MIDDLE)) >> 1
}

/// The number of moves that took pawns from this file's home squares.
pub fn plies(letter: usize) -> usize {
    (!letter & FULL).count_ones() as usize
}

/// A letter as White sees it turned into the one that `viewer` sees, or the reverse.
fn seen_by(viewer: Side, letter: usize) -> usize {
    if viewer == WHITE {
        letter
    } else {
        flipped(letter)
    }
}

/// The letter for a file's squares, from rank 1.
fn letter([near, middle, far]: [Occupant; 3], viewer: Side) -> usize {
    let mut letter = match middle {
        Some(WHITE) => OWN_MIDDLE,
        Some(BLACK) => ENEMY_MIDDLE,
        None => 0,
    };
    if near == Some(WHITE) {
        letter |= OWN_HOME;
    }
    if far == Some(BLACK) {
        letter |= ENEMY_HOME;
    }
    seen_by(viewer, letter)
}

/// What a move does to a word.
pub struct Rewrite {
    /// The first file that it changes.
    pub first: usize,
    /// The one or two letters that the opponent then sees, from that file on.
    pub letters: Vec<usize>,
}

impl Grid {
    fn file(&self, file: usize) -> [Occupant; 3] {
        [0, 1, 2].map(|rank| self.at(Square { rank, file }))
    }

    /// The word that `viewer` sees. No pawn may have crossed.
    pub(super) fn word(&self, viewer: Side) -> impl Iterator<Item = usize> {
        (0..self.files).map(move |file| letter(self.file(file), viewer))
    }

    /// The position in which the player to move sees this word.
    pub(super) fn of_word(word: &[usize], mover: Side) -> Grid {
        let files = word.len();
        let mut grid = Grid {
            files,
            squares: vec![None; 3 * files],
            mover,
            passed: None,
        };
        let pawns = [
            (OWN_HOME, 0, WHITE),
            (OWN_MIDDLE, 1, WHITE),
            (ENEMY_MIDDLE, 1, BLACK),
            (ENEMY_HOME, 2, BLACK),
        ];
        for (file, &letter) in word.iter().enumerate() {
            for (bit, rank, side) in pawns {
                if seen_by(mover, letter) & bit != 0 {
                    *grid.at_mut(Square { rank, file }) = Some(side);
                }
            }
        }
        grid
    }

    /// What a move does to the word, or `None` if it reaches the far rank.
    pub(super) fn rewrite(&self, Shift { from, to }: Shift) -> Option<Rewrite> {
        if to.rank == self.far_rank(self.mover) {
            return None;
        }
        let first = from.file.min(to.file);
        let mut letters = Vec::new();
        for file in first..=from.file.max(to.file) {
            let mut squares = self.file(file);
            if file == from.file {
                squares[from.rank] = None;
            }
            if file == to.file {
                squares[to.rank] = Some(self.mover);
            }
            letters.push(letter(squares, !self.mover));
        }
        Some(Rewrite { first, letters })
    }
}
