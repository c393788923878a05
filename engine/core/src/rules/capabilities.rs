//! What a game may add to its [`Notation`](super::Notation). Every method has a default, which says
//! that it has nothing to add.

use super::{Error, Game, Picture, Result, Telling, Terms};

/// Other ways to make a position than to type it. A game hands it out from
/// [`Notation::set_ups`](super::Notation::set_ups).
pub trait SetUps<G: Game> {
    /// The same position with the player of this name to move.
    fn with_mover(&self, _at: &G::Position, _name: &str) -> Result<G::Position> {
        Err(Error::Input(
            "in this game, only the position can say who is to move".into(),
        ))
    }

    /// Where to begin in a game with no start: a position from this seed, to play or to explore.
    fn deal(&self, _seed: u64) -> Option<G::Position> {
        None
    }
}

/// What can be told of a position besides its value. A game hands it out from
/// [`Notation::insight`](super::Notation::insight).
pub trait Insight<G: Game> {
    /// The game's rules and its own words, for people.
    fn terms(&self) -> Terms {
        Terms::default()
    }

    /// A legal move, for people.
    fn tell(&self, _at: &G::Position, _mv: G::Move) -> Telling {
        Telling::default()
    }

    /// The points that the player to move and the other have taken so far, in a game that counts
    /// them as it goes.
    fn points(&self, _at: &G::Position) -> Option<[u32; 2]> {
        None
    }

    /// A map of this position and others like it, in which each spot is named by a position. A front
    /// end paints each spot with that position's result.
    fn overview(&self, _at: &G::Position) -> Option<Picture> {
        None
    }

    /// More fields for the position's JSON.
    fn facts(&self, _at: &G::Position) -> Vec<(&'static str, serde_json::Value)> {
        Vec::new()
    }

    /// How many moves have been made, where the position tells.
    fn ply(&self, _at: &G::Position) -> Option<u32> {
        None
    }

    /// How many pieces or tokens the position has, unless that is just its ply.
    fn pieces(&self, _at: &G::Position) -> Option<u64> {
        None
    }

    /// Whether some line of play leads from one position to the other, or they are the same. A game
    /// that can tell must do so for every `to`, given `from`. If it cannot, reachable positions are
    /// found by playing every move, which suits only small boards.
    fn leads_to(&self, _from: &G::Position, _to: &G::Position) -> Option<bool> {
        None
    }

    /// Whether the game's positions have Grundy values, which answers then give where they are
    /// known.
    fn has_grundy(&self) -> bool {
        false
    }

    /// Whether a position has too many moves to list. [`Game::legal_moves`] then gives only a few,
    /// and an answer only some best ones.
    fn is_crowded(&self, _at: &G::Position) -> bool {
        false
    }

    /// Whether [`Game::end`] ends this position by a theorem, not by the rules. Its answer then
    /// needs no table.
    fn ends_by_theory(&self, _at: &G::Position) -> bool {
        false
    }

    /// The position without the moves that led to it, in a game where
    /// [`Notation::show`](super::Notation::show) gives those.
    fn show_without_history(&self, _at: &G::Position) -> Option<String> {
        None
    }

    /// Whether the moves that led to a position may change its value. If not, what a search proves
    /// of it is kept for its twins too, and for the same position after any other moves.
    fn depends_on_history(&self, at: &G::Position) -> bool {
        self.show_without_history(at).is_some()
    }
}

/// The capabilities of a game that has none.
pub(super) struct Absent;

impl<G: Game> SetUps<G> for Absent {}

impl<G: Game> Insight<G> for Absent {}
