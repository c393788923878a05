//! A position on three ranks as a word: a letter for each file, as the player to move sees it.
//!
//! ```text
//! letter   | enemy in the middle | own in the middle | enemy at home | own at home |     0 to 11
//! ```

use super::grid::{Grid, Shift, Square, WHITE, pawn};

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

/// The letter for a file's squares, from rank 1.
fn letter([near, middle, far]: [Square; 3], viewer: usize) -> usize {
    let (white, black) = (pawn(WHITE), pawn(1 - WHITE));
    let parts = [
        (near == white, OWN_HOME),
        (far == black, ENEMY_HOME),
        (middle == white, OWN_MIDDLE),
        (middle == black, ENEMY_MIDDLE),
    ];
    let letter = parts
        .into_iter()
        .map(|(there, bit)| usize::from(there) * bit)
        .sum();
    if viewer == WHITE {
        letter
    } else {
        flipped(letter)
    }
}

impl Grid {
    fn file(&self, file: usize) -> [Square; 3] {
        [0, 1, 2].map(|rank| self.at((rank, file)))
    }

    /// The word that `viewer` sees. No pawn may have crossed.
    pub(super) fn word(&self, viewer: usize) -> impl Iterator<Item = usize> {
        (0..self.files).map(move |file| letter(self.file(file), viewer))
    }

    /// The position in which the player to move sees this word.
    pub(super) fn of_word(word: &[usize], mover: usize) -> Grid {
        let as_white = || {
            word.iter().map(move |&letter| {
                if mover == WHITE {
                    letter
                } else {
                    flipped(letter)
                }
            })
        };
        let rank = |own: usize, enemy: usize| {
            as_white()
                .map(move |letter| (letter & (own | enemy) != 0).then_some(letter & enemy != 0))
        };
        let squares = rank(OWN_HOME, 0)
            .chain(rank(OWN_MIDDLE, ENEMY_MIDDLE))
            .chain(rank(0, ENEMY_HOME))
            .collect();
        Grid {
            files: word.len(),
            squares,
            mover,
        }
    }

    /// The first file that a move changes, and what the opponent then sees there and in any other file that it
    /// changes. `None`: it reaches the far rank.
    pub(super) fn rewrite(&self, Shift { from, to }: Shift) -> Option<(usize, Vec<usize>)> {
        let files = from.1.min(to.1)..from.1.max(to.1) + 1;
        let after = |file: usize| {
            let mut squares = self.file(file);
            [(from, None), (to, pawn(self.mover))]
                .into_iter()
                .filter(|(at, _)| at.1 == file)
                .for_each(|(at, now)| squares[at.0] = now);
            letter(squares, 1 - self.mover)
        };
        (to.0 != self.far_rank(self.mover)).then(|| (files.start, files.map(after).collect()))
    }
}
