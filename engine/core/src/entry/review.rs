//! Goes through a saved game from its end, and finds the moves that threw a result away.

use serde::Serialize;

use super::{answer::Answer, searcher::Searcher};
use crate::{
    job::Job,
    rules::{Error, Interruption, Outcome, Record, Result, Turn},
};

/// What a search made of a saved game.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// The game's full name.
    pub game: String,
    /// The number of moves played.
    pub plies: usize,
    /// The first move that was judged, counting from 1. So was every later one.
    pub reviewed_from: usize,
    /// The moves that changed the outcome, in the order of play.
    pub mistakes: Vec<Mistake>,
    /// What stopped the review before it reached the first move.
    #[serde(skip)]
    pub stopped: Option<Interruption>,
}

/// A move that left its maker with a worse outcome than best play would have.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mistake {
    /// Its number, counting from 1.
    pub ply: usize,
    /// Its maker.
    pub player: &'static str,
    /// The move.
    #[serde(rename = "move")]
    pub name: String,
    /// The position that it was made in.
    pub position: String,
    /// The outcome that its maker could have had.
    pub had: Outcome,
    /// The outcome that it left its maker.
    pub left: Outcome,
    /// Moves that would have kept the outcome: all of them where a table covers the position, and
    /// else one.
    pub better: Vec<String>,
}

impl Searcher {
    /// Judges a game's moves from the last to the first, or until the job is told to stop or a
    /// position is past the search's reach. A move that the game's own rules lack, such as a swap,
    /// is passed over.
    pub fn review(&mut self, record: &Record, job: &Job) -> Result<Review> {
        let plies = record.turns().len();
        let mut review = Review {
            game: self.game().name().into(),
            plies,
            reviewed_from: plies + 1,
            mistakes: Vec::new(),
            stopped: None,
        };
        for (index, turn) in record.turns().iter().enumerate().rev() {
            let ply = index + 1;
            match self.judge(ply, turn, job) {
                Ok(Some(mistake)) => review.mistakes.push(mistake),
                Ok(None) => {}
                Err(error) => {
                    match error.root() {
                        Error::Stopped(why) => review.stopped = Some(*why),
                        Error::NotCovered { .. } => {}
                        _ => return Err(error),
                    }
                    break;
                }
            }
            review.reviewed_from = ply;
        }
        review.mistakes.reverse();
        Ok(review)
    }

    /// Proves a position. It is an error if the result stays unknown.
    fn settle(&mut self, position: &str, job: &Job) -> Result<Answer> {
        let answer = self.prove(position, false, job)?;
        if answer.is_unsettled() {
            return Err(Error::NotCovered {
                game: answer.game,
                position: Some(answer.position),
            });
        }
        match answer.stopped {
            Some(why) => Err(Error::Stopped(why)),
            None => Ok(answer),
        }
    }

    fn judge(&mut self, ply: usize, turn: &Turn, job: &Job) -> Result<Option<Mistake>> {
        let played = match self.game().play(&turn.position, &turn.name) {
            Err(error) if matches!(error.root(), Error::Input(_)) => return Ok(None),
            played => played?,
        };
        let left = match self.settle(&played.next, job)?.verdict.outcome {
            Outcome::Win if !played.again => Outcome::Loss,
            Outcome::Loss if !played.again => Outcome::Win,
            outcome => outcome,
        };
        if left == Outcome::Win {
            return Ok(None);
        }
        let before = self.settle(&turn.position, job)?;
        let had = before.verdict.outcome;
        if left >= had {
            return Ok(None);
        }
        let moves = before.moves.into_iter().flatten();
        let better = moves.filter(|mv| mv.verdict.outcome == had);
        Ok(Some(Mistake {
            ply,
            player: turn.player,
            name: turn.name.clone(),
            position: turn.position.clone(),
            had,
            left,
            better: better.map(|mv| mv.name).collect(),
        }))
    }
}
