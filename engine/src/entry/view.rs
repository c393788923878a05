//! What a front end needs in order to show a position and to take moves in it. It needs no table.

use crate::rules::{Notation, Picture, Result, Verdict};

/// A position as its rules describe it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// The position as a set-up.
    pub position: String,
    /// The player to move.
    pub to_move: &'static str,
    /// The legal moves, in the game's own order.
    pub moves: Vec<String>,
    /// The result for the player to move, once the game is over.
    pub end: Option<Verdict>,
    /// Its picture, for a terminal and for a screen.
    pub picture: Picture,
}

impl View {
    pub(super) fn new<G: Notation>(game: &G, position: &str) -> Result<View> {
        let at = game.read(position)?;
        Ok(View {
            position: game.show(&at),
            to_move: game.mover(&at),
            moves: game.legal_moves(&at).into_iter().map(|mv| game.show_move(&at, mv)).collect(),
            end: game.end(&at).map(|end| game.verdict(&at, end.keeping(false))),
            picture: Picture { text: game.draw(&at), ..game.picture(&at) },
        })
    }
}
