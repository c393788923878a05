//! What a front end needs in order to show a position and to take moves in it. It needs no table.

use crate::rules::{Error, Notation, Picture, Result, Turn, Verdict, next_move, text};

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
    /// Whether there are too many moves to list, so that `moves` has only the first few.
    pub crowded: bool,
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
            moves: game
                .legal_moves(&at)
                .into_iter()
                .map(|mv| game.show_move(&at, mv))
                .collect(),
            crowded: game.insight().is_crowded(&at),
            end: end(game, &at),
            picture: Picture {
                text: game.draw(&at),
                ..game.picture(&at)
            },
        })
    }
}

/// A move, and what it leaves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Played {
    /// The move as the game writes it, with the position that it was made in.
    pub turn: Turn,
    /// The position that it leaves, as a set-up.
    pub next: String,
    /// Whether the same player moves next.
    pub again: bool,
    /// The result for the player who would move next, if the move ends the game.
    pub end: Option<Verdict>,
}

impl Played {
    pub(super) fn new<G: Notation>(game: &G, position: &str, name: &str) -> Result<Played> {
        let (at, name) = (game.read(position)?, text::trim(name));
        let mv = next_move(game, &at, name)
            .map_err(|cause| Error::Input(format!("{}: {cause}", text::quote(name))))?;
        let step = game.play(&at, mv);
        Ok(Played {
            turn: Turn::new(game.show(&at), game.mover(&at), game.show_move(&at, mv)),
            next: game.show(&step.next),
            again: step.again,
            end: end(game, &step.next),
        })
    }
}

fn end<G: Notation>(game: &G, at: &G::Position) -> Option<Verdict> {
    game.end(at).map(|end| game.verdict(at, end.keeping(false)))
}
