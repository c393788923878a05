//! How a game is written and read. Text becomes a valid position here, once; inner code trusts the type.

use serde::Serialize;

use super::{
    Error, Game, Insight, Outcome, Picture, Record, Result, SetUps, Turn, Value,
    capabilities::Absent, text,
};

/// The longest text that is read as one position, moves included.
pub const MAX_POSITION_BYTES: usize = 1 << 20;

/// A value in the terms of its game. They are ordered by outcome, then score, then distance, for listing;
/// to choose a move, compare [`Value`]s, since a misère player wants a low score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Verdict {
    /// Who wins.
    pub outcome: Outcome,
    /// The mover's score, in a game that keeps one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<i32>,
    /// Plies to the end, where known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<u32>,
}

impl Verdict {
    /// What a stopped search has to say.
    pub const UNKNOWN: Verdict = Verdict {
        outcome: Outcome::Unknown,
        score: None,
        distance: None,
    };

    /// The outcome and distance of `value`, with no score.
    pub fn of(value: Value) -> Verdict {
        Verdict {
            outcome: value.outcome(),
            score: None,
            distance: value.plies,
        }
    }

    /// The same, with the margin as the score.
    pub fn scored(value: Value) -> Verdict {
        Verdict {
            score: Some(value.margin.into()),
            ..Verdict::of(value)
        }
    }
}

impl Ord for Verdict {
    fn cmp(&self, other: &Verdict) -> std::cmp::Ordering {
        let preference = |verdict: &Verdict| {
            let patience = if verdict.outcome == Outcome::Loss {
                1
            } else {
                -1
            };
            (
                verdict.outcome,
                verdict.score,
                verdict.distance.map(|plies| i64::from(plies) * patience),
            )
        };
        preference(self).cmp(&preference(other))
    }
}

impl PartialOrd for Verdict {
    fn partial_cmp(&self, other: &Verdict) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}", self.outcome)?;
        self.score
            .iter()
            .try_for_each(|score| write!(f, ", score {score}"))?;
        self.distance
            .iter()
            .try_for_each(|plies| write!(f, ", distance {plies}"))
    }
}

/// The text of a game's positions, moves and values. Whatever it prints, it reads back.
pub trait Notation: Game {
    /// The game's full name, such as `hex:5x5+misere`.
    fn name(&self) -> String;

    /// A short mark of the rules, stored in each table. A table with another mark is not used.
    fn revision(&self) -> String {
        "1".into()
    }

    /// Reads the set-up that `text` starts with, and returns it with the rest. `None`: it starts with a move.
    fn read_set_up<'a>(&self, text: &'a str) -> Result<Option<(Self::Position, &'a str)>>;

    /// Reads one legal move of an unfinished position.
    fn read_move(&self, at: &Self::Position, word: &str) -> Result<Self::Move> {
        let found = self
            .legal_moves(at)
            .into_iter()
            .find(|&mv| self.show_move(at, mv).eq_ignore_ascii_case(word));
        found.ok_or_else(|| Error::Input("it is not a legal move".into()))
    }

    /// Writes a position as a set-up.
    fn show(&self, at: &Self::Position) -> String;

    /// Writes a move.
    fn show_move(&self, at: &Self::Position, mv: Self::Move) -> String;

    /// The player to move, in lower case.
    fn mover(&self, at: &Self::Position) -> &'static str;

    /// Draws a position for a terminal.
    fn draw(&self, at: &Self::Position) -> String {
        self.show(at)
    }

    /// Draws a position for a screen, with the clicks that make its moves. With no shapes, [`Notation::draw`] is shown.
    fn picture(&self, _at: &Self::Position) -> Picture {
        Picture::default()
    }

    /// The set-up that these clicks on the picture make in the editor. `None`: it takes another click.
    fn edit(&self, _at: &Self::Position, _spots: &[&str]) -> Result<Option<Self::Position>> {
        Err(Error::Input(format!(
            "a set-up of {} can only be typed",
            self.name()
        )))
    }

    /// What `value` means at this position.
    fn verdict(&self, _at: &Self::Position, value: Value) -> Verdict {
        Verdict::of(value)
    }

    /// Other ways to make a position than to type it.
    fn set_ups(&self) -> &dyn SetUps<Self> {
        &Absent
    }

    /// What can be told of a position besides its value.
    fn insight(&self) -> &dyn Insight<Self> {
        &Absent
    }

    /// Reads a position: a set-up, moves from the start, or a set-up and then moves.
    fn read(&self, position: &str) -> Result<Self::Position> {
        self.replay(position, |_, _| Ok(()))
    }

    /// The game that a position's text goes through: its set-up, and then each move.
    fn record(&self, position: &str) -> Result<Record> {
        let mut record = Record::default();
        let end = self.replay(position, |at, mv| {
            record.push(Turn::new(
                self.show(at),
                self.mover(at),
                self.show_move(at, mv),
            ))
        })?;
        Ok(record.ending_at(self.show(&end)))
    }

    /// [`Notation::read`], giving each move to `each` with the position that it is made in.
    fn replay(
        &self,
        position: &str,
        mut each: impl FnMut(&Self::Position, Self::Move) -> Result<()>,
    ) -> Result<Self::Position> {
        check_text(position)?;
        let position = text::trim(position);
        let (first, after_first) = text::first_word(position);
        let set_up = if first.is_empty() || first.eq_ignore_ascii_case("start") {
            Err(after_first)
        } else {
            self.read_set_up(position)?.ok_or(position)
        };
        let (mut at, moves) = set_up.or_else(|moves| {
            let no_start = || {
                Error::Input(format!(
                    "{} has no start position, so give a set-up",
                    self.name()
                ))
            };
            Ok((self.start().ok_or_else(no_start)?, moves))
        })?;
        for (count, word) in text::moves(moves).enumerate() {
            let place = |cause| {
                Error::Input(format!(
                    "move {}, {}: {cause}",
                    count + 1,
                    text::quote(word)
                ))
            };
            let mv = next_move(self, &at, word).map_err(place)?;
            each(&at, mv)?;
            at = self.play(&at, mv).next;
        }
        Ok(at)
    }
}

/// Refuses text that is too long to be a position of any game.
pub fn check_text(position: &str) -> Result<()> {
    if position.len() > MAX_POSITION_BYTES {
        return Err(Error::Refused(format!(
            "a position may be at most {MAX_POSITION_BYTES} bytes long"
        )));
    }
    Ok(())
}

/// [`Notation::read_move`] in a position that may be finished.
pub fn next_move<G: Notation>(game: &G, at: &G::Position, word: &str) -> Result<G::Move> {
    match game.end(at) {
        Some(_) => Err(Error::Input("the game is already over".into())),
        None => game.read_move(at, word),
    }
}
