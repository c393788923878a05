//! Boards as people paste them: on one line or on several, with bars, rules, coordinates or a
//! title.
//!
//! [`picture`] finds where a board ends, and [`rows`] lays its cells out. Whether they make a
//! position is for the game.

mod picture;
mod rows;
pub mod words;

use super::sides;
use crate::rules::{Error, Notation, Result, text};
use picture::Picture;

/// How a game's boards are written, with a character for each cell.
#[derive(Clone, Copy)]
pub struct Marks {
    /// The characters for a cell that holds something, in lower case.
    pub filled: &'static str,
    /// The characters for an empty cell.
    pub empty: &'static str,
    /// The names of the players, one of which follows a board.
    pub sides: &'static [[&'static str; 2]],
    /// Whether row 1 is the lowest.
    pub counts_upwards: bool,
    /// Whether a row may leave out the empty cells at its end.
    pub is_ragged: bool,
}

/// A board's rows and columns.
pub type Size = (usize, usize);

/// The board at the start of a text.
pub struct Pasted<'a> {
    /// At least one, from the top, with a dot for an empty cell. They may differ in length, and
    /// hold what is no mark.
    pub rows: Vec<String>,
    /// The text after the board.
    pub rest: &'a str,
}

impl Pasted<'_> {
    /// The size that its top row suggests.
    pub fn size(&self) -> Size {
        (self.rows.len(), self.rows[0].chars().count())
    }
}

impl Marks {
    /// Whether the word is all cells.
    fn spell(&self, word: &str) -> bool {
        word.chars()
            .all(|c| self.filled.contains(c.to_ascii_lowercase()) || self.empty.contains(c))
    }

    /// Whether the text starts with a player's name.
    pub fn starts_with_mover(&self, text: &str) -> bool {
        sides::read_mover(text, self.sides).is_ok()
    }

    /// Reads the board that `position` starts with, if it does. `size` settles what the picture
    /// leaves open.
    pub fn read<'a>(&self, position: &'a str, size: Option<Size>) -> Result<Option<Pasted<'a>>> {
        let Some(mut board) = self.find(position, size)? else {
            return Ok(None);
        };
        let padded_size = size.filter(|&size| self.is_ragged && size == board.size());
        for row in &mut board.rows {
            let missing =
                padded_size.map_or(0, |(_, width)| width.saturating_sub(row.chars().count()));
            let cells = row
                .chars()
                .map(|cell| if self.empty.contains(cell) { '.' } else { cell });
            *row = cells.chain(std::iter::repeat_n('.', missing)).collect();
        }
        Ok(Some(board))
    }

    fn find<'a>(&self, position: &'a str, size: Option<Size>) -> Result<Option<Pasted<'a>>> {
        // The form that is printed is one word, and is the one that comes by the million.
        let (first, rest) = text::first_word(position);
        let is_plain = first
            .split('/')
            .all(|row| !row.is_empty() && !row.contains(words::is_decoration));
        let is_only_row =
            || self.spell(first) && size.map_or(rest.is_empty(), |size| size == (1, first.len()));
        if is_plain && (first.contains('/') || is_only_row()) {
            return Ok(Some(Pasted {
                rows: first.split('/').map(String::from).collect(),
                rest,
            }));
        }
        let Some(mut picture) = Picture::find(position, self) else {
            return Ok(None);
        };

        // A player's initial may also be a mark. It is the mover unless the board needs it as its
        // last cell.
        let is_whole = |rows: Vec<String>| {
            let (height, width) =
                size.unwrap_or((rows.len().max(2), rows[0].chars().count().max(2)));
            !self.is_ragged
                && rows.len() == height
                && rows.iter().all(|row| row.chars().count() == width)
        };
        if !self.starts_with_mover(picture.rest)
            && picture
                .last_word()
                .is_some_and(|word| self.starts_with_mover(word))
            && !rows::lay_out(&picture, self, size).is_ok_and(is_whole)
        {
            picture.give_back_last_word(position);
        }
        Ok(Some(Pasted {
            rows: rows::lay_out(&picture, self, size)?,
            rest: picture.rest,
        }))
    }
}

/// Reads all that the `draw` command prints: a picture, a line with the game and the position, and
/// a line that lists the legal moves. Returns the position, and the text after those lines.
pub fn read_drawn<'a, G: Notation>(
    game: &G,
    text: &'a str,
) -> Result<Option<(G::Position, &'a str)>> {
    let parts = || {
        let (before, listing) = text.split_once(" to move: ")?;
        let (above, mover) = before.rsplit_once(words::ends_line)?;
        let (picture, caption) = above
            .trim_end()
            .rsplit_once(words::ends_line)
            .unwrap_or(("", above));
        let (name, position) = text::first_word(caption);
        let is_ours = name.split_once(':')?.0 == game.name().split_once(':')?.0;
        is_ours.then_some((picture, position, mover, listing))
    };
    let Some((picture, position, mover, listing)) = parts() else {
        return Ok(None);
    };
    let at = game.read(position)?;
    let agrees = picture.is_empty()
        || picture
            .split_whitespace()
            .eq(game.draw(&at).split_whitespace());
    if !agrees || mover.trim() != game.mover(&at) {
        return Err(Error::Input(
            "the picture and the lines under it differ; keep only one position".into(),
        ));
    }
    Ok(Some((
        at,
        listing
            .split_once(words::ends_line)
            .map_or("", |(_, rest)| rest),
    )))
}
