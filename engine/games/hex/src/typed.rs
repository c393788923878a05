//! A whole game as it is typed: a set-up or a link, and then moves, swaps and passes, apart or run
//! together.

use std::borrow::Cow;

use foregone_core::rules::{Error, Game, Notation, Result, check_text, next_move, text};

use super::{
    game_link::GameLink,
    pasted::SetUp,
    rules::{Cell, Hex, Position},
    sheet::ScoreSheet,
    spelling::{PASS, RESIGN, SWAP_PIECES, spelling_at, split_moves},
};

/// What a player does with a turn.
pub enum Action {
    Stone(Cell),
    /// A swap or a pass, by its name in SGF.
    Other(&'static str),
}

/// The rows and columns that the link or the set-up at the start of `position` shows.
pub fn size_shown(position: &str) -> Result<Option<(usize, usize)>> {
    match GameLink::find(position)? {
        Some(link) => Ok(Some((link.rows, link.columns))),
        None => Ok(SetUp::find(position)?.map(|set_up| set_up.size())),
    }
}

impl<const W: usize> Hex<W> {
    /// Reads a position, and gives each turn to `each` with the position that it is taken in.
    pub(super) fn follow(
        &self,
        position: &str,
        mut each: impl FnMut(&Position<W>, Action) -> Result<()>,
    ) -> Result<Position<W>> {
        check_text(position)?;
        let (mut at, moves) = self.read_opening(text::trim(position))?;
        for (word, count) in text::moves(&moves).flat_map(split_moves).zip(1..) {
            let place =
                |cause| Error::Input(format!("move {count}, {}: {cause}", text::quote(word)));
            match spelling_at(word) {
                // Giving up is not a move, so the position stays as it was.
                Some((_, RESIGN)) => {}
                Some((_, name)) => {
                    let next = self.after_other(&at, name).map_err(place)?;
                    each(&at, Action::Other(name))?;
                    at = next;
                }
                None => {
                    let cell = next_move(self, &at, word).map_err(place)?;
                    each(&at, Action::Stone(cell))?;
                    at = self.play(&at, cell).next;
                }
            }
        }
        Ok(at)
    }

    /// The position before the first move, and the text of the moves.
    fn read_opening<'a>(&self, position: &'a str) -> Result<(Position<W>, Cow<'a, str>)> {
        if let Some(link) = GameLink::find(position)? {
            let GameLink {
                rows,
                columns,
                moves,
            } = link;
            if (rows, columns) != (self.rows(), self.columns()) {
                return Err(Error::Input(format!(
                    "the link is to a board of {rows}x{columns}, not {}",
                    self.name()
                )));
            }
            return Ok((self.empty_board(), moves.into()));
        }
        let (first, rest) = text::first_word(position);
        if first.eq_ignore_ascii_case("start") {
            return Ok((self.empty_board(), rest.into()));
        }
        let (at, moves) = self
            .read_set_up(position)?
            .unwrap_or((self.empty_board(), position));
        Ok((at, moves.into()))
    }

    /// The position after a swap or a pass.
    fn after_other(&self, at: &Position<W>, name: &str) -> Result<Position<W>> {
        if self.end(at).is_some() {
            return Err(Error::Input("the game is already over".into()));
        }
        if name == PASS {
            return Ok(Position::new(at.stones, !at.mover()));
        }
        if name == SWAP_PIECES && self.rows() != self.columns() {
            return Err(Error::Input(
                "pieces can be swapped only on a square board".into(),
            ));
        }
        let sheet = ScoreSheet::of(&self.show(at))?.after(name)?;
        self.read(&sheet.game().show(&sheet.position()))
    }
}
