//! A game as it is played, in the terminal or the explorer: its moves, whose turn it is, and where it was lost.

use std::{sync::Arc, time::Duration};

use foregone_engine::{
    AnyGame, Book, Error, Outcome, Result,
    entry::{Played, Review},
    rules::Record,
};

use crate::thinker::Thinker;

/// One of the two who play. Seat 0 has the first move, whatever the game calls that side.
pub type Seat = usize;

pub struct Sitting {
    pub game: AnyGame,
    /// The first position, as a set-up.
    pub first: String,
    pub moves: Vec<(Seat, Played)>,
}

impl Sitting {
    /// With no position, it begins at the start, or at one that is dealt from the seed.
    pub fn new(game: AnyGame, position: &str, seed: u64) -> Result<Sitting> {
        let dealt = (position.trim().is_empty() && !game.has_start())
            .then(|| game.deal(seed))
            .flatten();
        let first = game.view(dealt.as_deref().unwrap_or(position))?.position;
        Ok(Sitting {
            game,
            first,
            moves: Vec::new(),
        })
    }

    pub fn position(&self) -> &str {
        self.moves
            .last()
            .map_or(&self.first, |(_, played)| &played.next)
    }

    /// Who is to move.
    pub fn seat(&self) -> Seat {
        self.moves
            .last()
            .map_or(0, |(seat, played)| seat ^ usize::from(!played.again))
    }

    pub fn play(&mut self, name: &str) -> Result<()> {
        let played = self.game.play(self.position(), name)?;
        self.moves.push((self.seat(), played));
        Ok(())
    }

    /// The seat that has lost, if the game is over and not level.
    pub fn loser(&self) -> Option<Seat> {
        match self.moves.last()?.1.end?.outcome {
            Outcome::Loss => Some(self.seat()),
            Outcome::Win => Some(1 - self.seat()),
            _ => None,
        }
    }

    /// Says how a finished game went, in about this time at most, with the number of the move that lost it if one did.
    pub fn look_back(
        &self,
        thinker: &mut Thinker,
        book: &Arc<Book>,
        time: Duration,
    ) -> Result<(String, Option<usize>)> {
        if self
            .moves
            .last()
            .is_none_or(|(_, played)| played.end.is_none())
        {
            return Err(Error::Input("the game is not over".into()));
        }
        // In a puzzle the turn never passes, and there is no loser.
        if self.moves.iter().all(|(_, played)| played.again) {
            let best = thinker.within(book, Some(time), |searcher, job| {
                searcher.prove(&self.first, false, job)
            })?;
            let fewest = best.verdict.distance.map_or(String::new(), |moves| {
                format!(" The fewest possible: {moves}.")
            });
            return Ok((format!("Moves made: {}.{fewest}", self.moves.len()), None));
        }
        let mut record = Record::default();
        self.moves
            .iter()
            .try_for_each(|(_, played)| record.push(played.turn.clone()))?;
        let record = record.ending_at(self.position().into());
        Ok(
            self.turning_point(&thinker.within(book, Some(time), |searcher, job| {
                searcher.review(&record, job)
            })?),
        )
    }

    /// That is the loser's last mistake; in a level game, it is the last move that gave up a win.
    fn turning_point(&self, review: &Review) -> (String, Option<usize>) {
        let loser = self.loser();
        let mut mistakes = review.mistakes.iter().rev();
        if let Some(mistake) =
            mistakes.find(|it| loser.is_none_or(|loser| self.moves[it.ply - 1].0 == loser))
        {
            let (ply, name, had) = (mistake.ply, &mistake.name, mistake.had);
            let better: Vec<_> = mistake.better.iter().take(3).map(String::as_str).collect();
            let more = if mistake.better.len() > better.len() {
                ", among others,"
            } else {
                ""
            };
            let what = if loser.is_some() {
                "The game was lost"
            } else {
                "A win was given up"
            };
            return (
                format!(
                    "{what} at move {ply}, {name}: {}{more} would have kept the {had}.",
                    better.join(" or ")
                ),
                Some(ply),
            );
        }
        let words = match (review.reviewed_from, loser) {
            (1, Some(_)) => {
                "The game was lost from the start: against the moves played, there was no chance to turn it.".into()
            }
            (1, None) => "Neither side made a mistake.".into(),
            (first, _) => format!("The result was settled before move {first}, but there was no time to prove where."),
        };
        (words, None)
    }
}
