//! A match in the terminal or the explorer: its moves, whose turn it is, and where it was lost.

use std::{sync::Arc, time::Duration};

use foregone_engine::{
    AnyGame, Book, Error, Outcome, Result,
    entry::{Mistake, Played, Review},
    rules::Record,
};

use crate::search::TimedSearch;

/// The most moves that a summary offers in place of a mistake.
const MAX_BETTER_MOVES: usize = 3;

/// One of the two players, by who had the match's first move, whatever the game calls that side.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seat {
    First = 0,
    Second = 1,
}

impl Seat {
    pub fn other(self) -> Seat {
        match self {
            Seat::First => Seat::Second,
            Seat::Second => Seat::First,
        }
    }
}

/// A move of a match, and who made it.
pub struct MatchMove {
    pub seat: Seat,
    pub played: Played,
}

/// How a finished match went.
pub struct Summary {
    pub words: String,
    /// The number of the move that decided it, if one did.
    pub ply: Option<usize>,
}

/// What a summary calls the players and the moves.
pub struct Names<'a> {
    /// By seat, as each would stand in the middle of a sentence.
    pub players: [&'a str; 2],
    /// The number of the match's first move.
    pub first_number: usize,
}

impl Names<'_> {
    /// The number of a move that is counted from 1.
    fn number(&self, ply: usize) -> usize {
        self.first_number + ply - 1
    }
}

/// One game, as it is played.
pub struct Match {
    pub game: AnyGame,
    /// The first position, as a set-up.
    pub first: String,
    pub moves: Vec<MatchMove>,
}

impl Match {
    /// With an empty position, it begins at the game's start. A game that has no start is dealt
    /// one from the seed.
    pub fn new(game: AnyGame, position: &str, seed: u64) -> Result<Match> {
        let dealt = if position.trim().is_empty() && !game.has_start() {
            game.deal(seed)
        } else {
            None
        };
        let first = game.view(dealt.as_deref().unwrap_or(position))?.position;
        Ok(Match {
            game,
            first,
            moves: Vec::new(),
        })
    }

    /// The current position.
    pub fn position(&self) -> &str {
        match self.moves.last() {
            Some(last) => &last.played.next,
            None => &self.first,
        }
    }

    /// Who is to move.
    pub fn seat(&self) -> Seat {
        match self.moves.last() {
            Some(last) if last.played.again => last.seat,
            Some(last) => last.seat.other(),
            None => Seat::First,
        }
    }

    /// Makes a move.
    pub fn play(&mut self, name: &str) -> Result<()> {
        let seat = self.seat();
        let played = self.game.play(self.position(), name)?;
        self.moves.push(MatchMove { seat, played });
        Ok(())
    }

    /// The seat that has lost, if the game is over and is neither a tie nor a draw.
    pub fn loser(&self) -> Option<Seat> {
        match self.moves.last()?.played.end?.outcome {
            Outcome::Loss => Some(self.seat()),
            Outcome::Win => Some(self.seat().other()),
            _ => None,
        }
    }

    /// Reviews a finished match, within about `time`.
    pub fn summarise(
        &self,
        search: &mut TimedSearch,
        book: &Arc<Book>,
        time: Duration,
        names: &Names,
    ) -> Result<Summary> {
        let last = self.moves.last();
        if last.is_none_or(|last| last.played.end.is_none()) {
            return Err(Error::Input("the game is not over".into()));
        }
        // In a puzzle the turn never passes, and there is no loser.
        if self.moves.iter().all(|mv| mv.played.again) {
            let best = search.prove(book, &self.first, false, Some(time))?;
            let mut words = format!("Moves made: {}.", self.moves.len());
            if let Some(fewest) = best.verdict.distance {
                words += &format!(" The fewest possible: {fewest}.");
            }
            return Ok(Summary { words, ply: None });
        }
        let review = search.review(book, &self.record()?, time)?;
        Ok(self.turning_point(&review, names))
    }

    /// The moves so far, as a saved game.
    pub fn record(&self) -> Result<Record> {
        let mut record = Record::default();
        for mv in &self.moves {
            record.push(mv.played.turn.clone())?;
        }
        Ok(record.ending_at(self.position().into()))
    }

    /// Finds the loser's last mistake or, if nobody lost, the last move that gave up a win.
    fn turning_point(&self, review: &Review, names: &Names) -> Summary {
        let loser = self.loser();
        let is_decisive = |mistake: &&Mistake| {
            loser.is_none_or(|loser| self.moves[mistake.ply - 1].seat == loser)
        };
        if let Some(mistake) = review.mistakes.iter().rfind(is_decisive) {
            return Summary {
                words: self.describe_mistake(mistake, names),
                ply: Some(mistake.ply),
            };
        }
        let words = match (review.reviewed_from, loser) {
            (1, Some(loser)) => format!(
                "The game was lost from the start for {}: against the moves played, there was no \
                 chance to turn it.",
                names.players[loser as usize]
            ),
            (1, None) => "Neither side made a mistake.".into(),
            (first, _) => format!(
                "The result was settled before move {}, but there was no time to prove where.",
                names.number(first)
            ),
        };
        Summary { words, ply: None }
    }

    fn describe_mistake(&self, mistake: &Mistake, names: &Names) -> String {
        let what = match self.loser() {
            Some(_) => "The game was lost",
            None => "A win was given up",
        };
        let MatchMove { seat, played } = &self.moves[mistake.ply - 1];
        let in_words = |name: &String| {
            let played = self.game.play(&played.turn.position, name).ok();
            let words = played.map(|played| played.telling.to_do);
            words
                .filter(|words| !words.is_empty())
                .map_or(name.clone(), |words| format!("\"{words}\""))
        };
        let shown: Vec<_> = mistake
            .better
            .iter()
            .take(MAX_BETTER_MOVES)
            .map(in_words)
            .collect();
        let mut better = shown.join(" or ");
        if shown.len() < mistake.better.len() {
            better += ", among others,";
        }
        format!(
            "{what} by {} at move {}, {}: {better} would have kept the {}.",
            names.players[*seat as usize],
            names.number(mistake.ply),
            in_words(&mistake.name),
            mistake.had
        )
    }
}
