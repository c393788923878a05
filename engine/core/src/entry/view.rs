//! What a front end needs in order to show a position and to take moves in it. It needs no table.

use super::dynamic::{DynRules, PositionRef};
use crate::rules::{Error, Picture, Result, Telling, Terms, Turn, Verdict, text};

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
    /// The game's rules and its own words.
    pub terms: Terms,
    /// A map in which each spot is named by a position like this one, if the game has such a map.
    pub overview: Option<Picture>,
    /// The points that the player to move and the other have taken so far, where they are counted.
    pub points: Option<[u32; 2]>,
}

impl View {
    pub(super) fn new(rules: &dyn DynRules, position: &str) -> Result<View> {
        let position = rules.read(position)?;
        let at = position.as_ref();
        let moves = rules.legal_moves(at);
        let names = (0..moves.len()).map(|index| rules.show_move(at, &moves, index));
        Ok(View {
            position: rules.show(at),
            to_move: rules.mover(at),
            moves: names.collect(),
            crowded: rules.is_crowded(at),
            end: final_verdict(rules, at),
            terms: rules.terms(),
            overview: rules.overview(at),
            points: rules.points(at),
            picture: Picture {
                text: rules.draw(at),
                ..rules.picture(at)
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
    /// The move for people.
    pub telling: Telling,
}

impl Played {
    pub(super) fn new(rules: &dyn DynRules, position: &str, name: &str) -> Result<Played> {
        let position = rules.read(position)?;
        let at = position.as_ref();
        let name = text::trim(name);
        let mv = rules
            .read_move(at, name)
            .map_err(|cause| Error::Input(format!("{}: {cause}", text::quote(name))))?;
        let step = rules.play(at, &mv, 0);
        Ok(Played {
            turn: Turn::new(rules.show(at), rules.mover(at), rules.show_move(at, &mv, 0)),
            next: rules.show(step.next.as_ref()),
            again: step.again,
            telling: rules.tell(at, &mv, 0),
            end: final_verdict(rules, step.next.as_ref()),
        })
    }
}

fn final_verdict(rules: &dyn DynRules, at: PositionRef) -> Option<Verdict> {
    let end = rules.end(at)?;
    Some(rules.verdict(at, end.keeping(false)))
}
