//! A game's open tables, asked with the game's own types.

use std::{
    cmp::Reverse,
    sync::{Arc, OnceLock},
    time::Instant,
};

use super::{Answer, Basis, Detail, Entry, order::sorted, source::Source};
use crate::{
    methods::{Reader, Solver, Theory, search::Prover},
    rules::{Error, Notation, Result, Value, Verdict, text},
    table::Table,
};

/// Answers each position from the first table that covers it: those with distances first, then complete ones.
/// A game may have a theorem for the rest.
pub struct Oracle<G: Notation> {
    pub(super) game: G,
    name: String,
    pub(super) prover: Arc<dyn Prover<G>>,
    pub(super) theory: Option<Arc<dyn Theory<G>>>,
    pub(super) volumes: Vec<Volume<G>>,
    /// A table that might have served could not be opened.
    pub(super) damage: Option<Error>,
}

/// A table, whose reader is opened on first use.
pub(super) struct Volume<G: Notation> {
    pub table: Table,
    solver: Arc<dyn Solver<G>>,
    reader: OnceLock<Result<Box<dyn Reader<G>>>>,
}

impl<G: Notation> Volume<G> {
    pub fn reader(&self, game: &G) -> Result<&dyn Reader<G>> {
        let open = || {
            let reader = self.solver.open(game, &self.table);
            self.table.check_unchanged().and(reader)
        };
        self.reader
            .get_or_init(open)
            .as_deref()
            .map_err(Error::clone)
    }

    pub fn is_partial(&self) -> bool {
        !self.table.label().is_complete()
    }

    /// Every move with its worth, best first; in a crowded position, some best ones.
    pub fn ranked_moves(
        &self,
        game: &G,
        at: &G::Position,
        value: Value,
    ) -> Result<Vec<(G::Move, Value)>> {
        let moves = if game.insight().is_crowded(at) {
            self.reader(game)?.shortcuts().best_moves(at)?
        } else {
            game.legal_moves(at)
        };
        self.rank(game, at, value, moves)
    }

    /// These moves with their worth, best first. The best must be worth `value`, or the table is damaged.
    pub fn rank(
        &self,
        game: &G,
        at: &G::Position,
        value: Value,
        moves: Vec<G::Move>,
    ) -> Result<Vec<(G::Move, Value)>> {
        let distance = self.table.label().distance;
        let worths = self.reader(game)?.move_values(game, at, &moves)?;
        self.table.check_unchanged()?;
        let ranked: Option<Vec<_>> = moves
            .into_iter()
            .zip(worths)
            .map(|(mv, worth)| Some((mv, worth?.keeping(distance))))
            .collect();
        let ranked = ranked.map(|ranked| sorted(ranked, |&(_, worth)| Reverse(worth)));
        ranked
            .filter(|ranked| ranked.first().is_none_or(|best| best.1 == value))
            .ok_or_else(|| {
                self.table.damaged(format!(
                    "its value for {} is not that of its best move",
                    text::quote(&game.show(at))
                ))
            })
    }

    /// The value of a position, taken from the rules if the game is over.
    #[inline]
    pub fn value(&self, game: &G, at: &G::Position) -> Result<Option<Value>> {
        let value = match game.end(at) {
            Some(end) => Some(end),
            None => self.reader(game)?.value(at)?,
        };
        self.table.check_unchanged()?;
        Ok(value.map(|value| value.keeping(self.table.label().distance)))
    }
}

impl<G: Notation> Oracle<G> {
    pub(super) fn new(
        entry: &Entry<G>,
        tables: Vec<Table>,
        damage: Option<Error>,
    ) -> Result<Oracle<G>> {
        let (game, name) = (entry.game.clone(), entry.game.name());
        let volume = |table: Table| match entry
            .reader_of(table.label())
            .filter(|_| table.header().rules == game.revision())
        {
            Some(place) => Ok((
                place,
                Volume {
                    table,
                    solver: entry.solvers[place].clone(),
                    reader: OnceLock::new(),
                },
            )),
            None => {
                let (path, other) = (table.path().display(), text::quote(&table.label().game));
                Err(Error::Input(format!(
                    "{path} is a table of {other}, which does not serve {name} under its present rules"
                )))
            }
        };
        let volumes = tables.into_iter().map(volume).collect::<Result<Vec<_>>>()?;
        let volumes = sorted(volumes, |(place, volume)| {
            let label = volume.table.label();
            (
                !label.distance,
                volume.is_partial(),
                label.game != name,
                *place,
            )
        });
        Ok(Oracle {
            game,
            name,
            prover: entry.prover.clone(),
            theory: entry.theory.clone(),
            volumes: volumes.into_iter().map(|(_, volume)| volume).collect(),
            damage,
        })
    }

    /// The value of a position.
    #[inline]
    pub fn value(&self, at: &G::Position) -> Result<Value> {
        self.first_that_covers(at, |_, value| Ok(value))
            .or_else(|failure| Ok(self.theory.as_ref().ok_or(failure)?.value(&self.game, at)))
    }

    /// The result of a position, in as much detail as is asked for.
    pub fn answer(&self, at: &G::Position, detail: Detail) -> Result<Answer> {
        self.answer_until(at, detail, None)
    }

    /// [`Oracle::answer`], which gives up on a best line at the deadline.
    pub(super) fn answer_until(
        &self,
        at: &G::Position,
        detail: Detail,
        deadline: Option<Instant>,
    ) -> Result<Answer> {
        if let Some(end) = self
            .game
            .insight()
            .ends_by_theory(at)
            .then(|| self.game.end(at))
            .flatten()
        {
            let moves = (detail >= Detail::Moves).then(Vec::new);
            let bare = self.bare_answer(at, self.game.verdict(at, end), Basis::Theory);
            return Ok(Answer {
                moves_complete: moves.is_some(),
                moves,
                ..bare
            });
        }
        let from_table = |volume: &Volume<G>, value| {
            let answer = self.answer_by(Source::Table(volume), at, value, detail, deadline);
            volume.table.check_unwritten().and(answer)
        };
        self.first_that_covers(at, from_table).or_else(|failure| {
            let theory = self.theory.as_deref().ok_or(failure)?;
            self.answer_by(
                Source::Theory(theory),
                at,
                theory.value(&self.game, at),
                detail,
                deadline,
            )
        })
    }

    /// A damaged table is passed over, and reported if no other covers the position.
    #[inline]
    fn first_that_covers<T>(
        &self,
        at: &G::Position,
        with: impl Fn(&Volume<G>, Value) -> Result<T>,
    ) -> Result<T> {
        let mut failure = None;
        for volume in &self.volumes {
            match volume
                .value(&self.game, at)
                .and_then(|value| value.map(|value| with(volume, value)).transpose())
            {
                Ok(Some(found)) => return Ok(found),
                Ok(None) => {}
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        Err(failure.unwrap_or_else(|| self.uncovered(Some(self.game.show(at)))))
    }

    /// The error for something that no sound table covers.
    pub(super) fn uncovered(&self, position: Option<String>) -> Error {
        self.damage.clone().unwrap_or_else(|| Error::NotCovered {
            game: self.name.clone(),
            position,
        })
    }

    pub(super) fn answer_from(
        &self,
        volume: &Volume<G>,
        at: &G::Position,
        value: Value,
        detail: Detail,
    ) -> Result<Answer> {
        self.answer_by(Source::Table(volume), at, value, detail, None)
    }

    /// An answer that says nothing of the moves.
    pub(super) fn bare_answer(&self, at: &G::Position, verdict: Verdict, basis: Basis) -> Answer {
        Answer {
            game: self.name.clone(),
            position: self.game.show(at),
            to_move: self.game.mover(at),
            verdict,
            grundy: None,
            facts: self
                .game
                .insight()
                .facts(at)
                .into_iter()
                .map(|(name, fact)| (name.into(), fact))
                .collect(),
            basis,
            moves: None,
            moves_complete: false,
            crowded: self.game.insight().is_crowded(at),
            best_line: None,
            work: None,
            stopped: None,
        }
    }
}
