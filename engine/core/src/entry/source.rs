//! Makes a whole answer, with its moves and its best line, from the table or the theorem that covers a position.

use std::{cmp::Reverse, collections::HashSet, time::Instant};

use super::{Answer, Basis, Detail, MoveAnswer, Oracle, oracle::Volume, order::sorted};
use crate::{
    methods::Theory,
    rules::{Error, Interruption, MAX_POSITION_BYTES, Notation, Result, Value},
};

pub(super) enum Source<'a, G: Notation> {
    Table(&'a Volume<G>),
    Theory(&'a dyn Theory<G>),
}

impl<G: Notation> Source<'_, G> {
    fn value(&self, game: &G, at: &G::Position) -> Result<Option<Value>> {
        match self {
            Source::Table(volume) => volume.value(game, at),
            Source::Theory(theory) => Ok(Some(theory.value(game, at))),
        }
    }

    /// Some best moves, if they can be had without trying every move.
    fn best_moves(&self, game: &G, at: &G::Position, value: Value) -> Result<Vec<G::Move>> {
        match self {
            _ if game.end(at).is_some() => Ok(Vec::new()),
            Source::Theory(theory) => Ok(theory.best_moves(game, at)),
            Source::Table(volume) => {
                let moves = volume.reader(game)?.shortcuts().best_moves(at)?;
                // Ranking one checks it against the table.
                moves
                    .first()
                    .map(|&first| volume.rank(game, at, value, vec![first]))
                    .transpose()?;
                Ok(moves)
            }
        }
    }

    fn ranked_moves(
        &self,
        game: &G,
        at: &G::Position,
        value: Value,
    ) -> Result<Vec<(G::Move, Value)>> {
        let theory = match self {
            Source::Table(volume) => return volume.ranked_moves(game, at, value),
            Source::Theory(theory) => theory,
        };
        let moves = if game.insight().is_crowded(at) {
            self.best_moves(game, at, value)?
        } else {
            game.legal_moves(at)
        };
        let weigh = |mv| {
            let step = game.play(at, mv);
            (mv, step.worth(theory.value(game, &step.next)))
        };
        Ok(sorted(moves.into_iter().map(weigh), |&(_, worth)| {
            Reverse(worth)
        }))
    }

    fn best_line(
        &self,
        game: &G,
        at: &G::Position,
        deadline: Option<Instant>,
    ) -> Result<Vec<String>> {
        if let Source::Table(volume) = self
            && game.end(at).is_none()
            && let Some(line) = volume.reader(game)?.shortcuts().best_line(at)?
        {
            return Ok(line);
        }
        let mut at = at.clone();
        let mut line = Vec::new();
        let mut seen = HashSet::new();
        let mut bytes = 0;
        while let Some(value) = self.value(game, &at)? {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Error::Stopped(Interruption::TimeLimit));
            }
            let quick = self.best_moves(game, &at, value)?.first().copied();
            let best = match quick {
                None => self
                    .ranked_moves(game, &at, value)?
                    .first()
                    .map(|&(mv, _)| mv),
                quick => quick,
            };
            let Some(mv) = best.filter(|_| {
                !value.endless
                    || seen.insert(
                        game.insight()
                            .show_without_history(&at)
                            .unwrap_or_else(|| game.show(&at)),
                    )
            }) else {
                break;
            };
            let name = game.show_move(&at, mv);
            // A theorem or a period covers positions of any size, so no table bounds the length of their lines.
            bytes += quick.map_or(0, |_| name.len() + 1);
            if bytes > MAX_POSITION_BYTES {
                return Err(Error::Refused(format!(
                    "a best line may be at most {MAX_POSITION_BYTES} bytes long"
                )));
            }
            line.push(name);
            at = game.play(&at, mv).next;
        }
        Ok(line)
    }
}

impl<G: Notation> Oracle<G> {
    pub(super) fn answer_by(
        &self,
        source: Source<G>,
        at: &G::Position,
        value: Value,
        detail: Detail,
        deadline: Option<Instant>,
    ) -> Result<Answer> {
        let game = &self.game;
        let basis = if let Source::Table(_) = source {
            Basis::Table
        } else {
            Basis::Theory
        };
        let mut answer = self.bare_answer(at, game.verdict(at, value), basis);
        answer.grundy = self.grundy(&source, at)?;
        if detail >= Detail::Moves {
            let name = |(mv, worth)| {
                let grundy = answer
                    .grundy
                    .map_or(Ok(None), |_| self.grundy(&source, &game.play(at, mv).next))?;
                Ok(MoveAnswer {
                    grundy,
                    ..MoveAnswer::new(game.show_move(at, mv), game.verdict(at, worth))
                })
            };
            answer.moves = Some(
                source
                    .ranked_moves(game, at, value)?
                    .into_iter()
                    .map(name)
                    .collect::<Result<_>>()?,
            );
            answer.moves_complete = !answer.crowded;
        }
        answer.best_line = (detail >= Detail::Line)
            .then(|| source.best_line(game, at, deadline))
            .transpose()?;
        Ok(answer)
    }

    /// A table of sums has no Grundy values, so the theorem and any other sound table are asked for it.
    fn grundy(&self, source: &Source<G>, at: &G::Position) -> Result<Option<u64>> {
        if !self.game.insight().has_grundy() {
            return Ok(None);
        }
        let ask = |volume: &Volume<G>| {
            let grundy = volume.reader(&self.game)?.shortcuts().grundy(at);
            volume.table.check_unchanged().and(grundy)
        };
        let own = if let Source::Table(volume) = source {
            ask(volume)?
        } else {
            None
        };
        Ok(own
            .or_else(|| self.theory.as_ref()?.grundy(&self.game, at))
            .or_else(|| self.volumes.iter().find_map(|volume| ask(volume).ok()?)))
    }
}
